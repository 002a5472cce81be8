//! Ratings on Sudoku Explainer's scale, and the grades that they fall into.

use std::fmt;
use std::ops::RangeInclusive;

/// A rating multiplied by ten, so that 72 stands for 7.2.
pub type RatingTenths = u8;

/// Converts a range of ratings to the range of whole tenths that lie within it.
pub fn tenths_in(range: &RangeInclusive<f64>) -> RangeInclusive<RatingTenths> {
    const TOLERANCE: f64 = 1e-6;
    let (min, max) = (10.0 * range.start() - TOLERANCE, 10.0 * range.end() + TOLERANCE);
    min.ceil() as RatingTenths..=max.floor() as RatingTenths
}

/// Converts tenths to a rating.
pub fn rating_of(tenths: RatingTenths) -> f64 {
    f64::from(tenths) / 10.0
}

/// Returns whether any puzzle is known to have this rating. Some values belong to no technique.
pub fn is_known(tenths: RatingTenths) -> bool {
    matches!(tenths, 10 | 12 | 15 | 17 | 19 | 20 | 23 | 25 | 26 | 45..=62 | 65..=119)
        || (28..=44).contains(&tenths) && tenths.is_multiple_of(2)
}

/// Sudoku Explainer's three ratings of a puzzle. All are 0 for a full grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ratings {
    /// ER: the rating of the hardest step.
    pub explainer: RatingTenths,
    /// EP: the rating of the hardest step up to and including the first placement.
    pub pearl: RatingTenths,
    /// ED: the rating of the first step.
    pub diamond: RatingTenths,
}

impl Ratings {
    /// Takes account of one more step. `has_placed` is whether an earlier step placed a digit.
    pub(crate) fn add_step(&mut self, rating: RatingTenths, has_placed: bool) {
        self.explainer = rating.max(self.explainer);
        self.diamond = if self.diamond == 0 { rating } else { self.diamond };
        self.pearl = if has_placed { self.pearl } else { self.explainer };
    }
}

/// Formats the ratings as `ER/EP/ED`.
impl fmt::Display for Ratings {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [er, ep, ed] = [self.explainer, self.pearl, self.diamond].map(rating_of);
        write!(formatter, "{er:.1}/{ep:.1}/{ed:.1}")
    }
}

/// A named range of Sudoku Explainer's ratings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Grade {
    /// Under 1.5: hidden singles in boxes
    Easy,
    /// Under 2.5: needs no pencil marks
    Medium,
    /// Under 5: subsets, fish, wings and unique rectangles
    Hard,
    /// Under 9: chains
    Diabolical,
    /// 9 and up: chains with other techniques or chains nested in them
    Extreme,
}

/// Writes the grade's name in lower case.
impl fmt::Display for Grade {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Grade {
    /// Returns the range of ratings that have this grade.
    pub fn ratings(self) -> RangeInclusive<f64> {
        match self {
            Self::Easy => 0.0..=1.4,
            Self::Medium => 1.5..=2.4,
            Self::Hard => 2.5..=4.9,
            Self::Diabolical => 5.0..=8.9,
            Self::Extreme => 9.0..=f64::INFINITY,
        }
    }

    /// Returns the grade of a rating.
    #[doc(hidden)]
    pub fn of(tenths: RatingTenths) -> Self {
        let mut grades = <Self as clap::ValueEnum>::value_variants().iter().copied();
        grades.find(|grade| tenths_in(&grade.ratings()).contains(&tenths)).unwrap_or(Self::Extreme)
    }
}
