//! Solves and generates sudokus of any size by the basic techniques, from singles to XYZ-wings.
//!
//! The techniques have the same order and ratings as in [`explainer`](crate::explainer), so a grade means the same at
//! every size. That module is kept separate because its fixed-size tables make it much faster on 9x9s.

mod generator;
mod patterns;
mod position;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

pub use generator::{can_generate, generate};
use patterns::{Finding, TECHNIQUES};
use portfolio_puzzle::Grid;
use portfolio_sudoku::Shape;
use position::{Geometry, Position};

use crate::deduction::Deduction;
use crate::explainer::{Grade, RatingTenths, Ratings, tenths_in};

/// The rating of the hardest basic technique.
pub const MAX_RATING: RatingTenths = 44;

/// Returns whether `range` includes a puzzle that the basic techniques cannot solve. Such a puzzle has no rating, and
/// counts as diabolical, so the range must cover all of that grade.
pub(crate) fn includes_unrated(range: &RangeInclusive<RatingTenths>) -> bool {
    tenths_in(&Grade::Diabolical.ratings()).all(|rating| range.contains(&rating))
}

/// Solves a puzzle one step at a time.
pub(crate) struct Solver<'a> {
    position: Position<'a>,
    ceiling: RatingTenths,
    ratings: Ratings,
    has_placed: bool,
}

impl<'a> Solver<'a> {
    /// Starts from `givens`, in which 0 is a blank. Only steps that are rated `ceiling` or lower are used.
    fn new(geometry: &'a Geometry, givens: &[u8], ceiling: RatingTenths) -> Self {
        Self {
            position: Position::new(geometry, givens),
            ceiling,
            ratings: Ratings::default(),
            has_placed: false,
        }
    }

    /// Applies the easiest step that there is, and returns it with its technique's name and rating.
    fn advance(&mut self) -> Option<(&'static str, RatingTenths, Finding)> {
        let allowed = TECHNIQUES.iter().take_while(|&&(_, rating, _)| rating <= self.ceiling);
        let (name, rating, finding) = allowed
            .take_while(|_| !self.position.is_full())
            .find_map(|&(name, rating, find)| Some((name, rating, find(&self.position)?)))?;
        finding.removed.iter().for_each(|&mark| self.position.remove(mark));
        if let Some(mark) = finding.placed {
            self.position.place(mark);
        }
        self.ratings.add_step(rating, self.has_placed);
        self.has_placed |= finding.placed.is_some();
        Some((name, rating, finding))
    }

    /// Takes every step, and returns the ratings if they fill the grid.
    fn finish(&mut self) -> Option<Ratings> {
        while self.advance().is_some() {}
        self.position.is_full().then_some(self.ratings)
    }
}

/// Returns the puzzle's ratings and the grid that the basic techniques fill in, or `None` if they do not fill it.
pub(crate) fn solve(shape: Shape, givens: &Grid) -> Option<(Ratings, Grid)> {
    let geometry = Geometry::new(shape);
    let mut solver = Solver::new(&geometry, givens.cells(), MAX_RATING);
    Some((solver.finish()?, Grid::from_cells(shape.side(), solver.position.digits())))
}

/// Returns every step that the basic techniques can take.
pub(crate) fn steps(shape: Shape, givens: &Grid) -> Vec<Deduction> {
    let geometry = Geometry::new(shape);
    let mut solver = Solver::new(&geometry, givens.cells(), MAX_RATING);
    let candidate = |mark: usize| (mark / shape.side(), mark % shape.side() + 1);
    let describe = |(technique, rating, Finding { groups, cells, placed, removed })| Deduction {
        technique,
        rating,
        units: geometry.units_of(&groups),
        cells,
        placed: placed.map(candidate),
        removed: removed.into_iter().map(candidate).collect(),
    };
    std::iter::from_fn(|| solver.advance()).map(describe).collect()
}
