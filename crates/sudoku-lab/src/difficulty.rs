//! Grades and explains any sudoku that has exactly one solution, with the best means that its size and rules allow.

use std::ops::RangeInclusive;

use portfolio_race::{Problem, Stop};
use portfolio_sudoku::cover::{ExactCoverSearch, SearchResult};
use portfolio_sudoku::sliced::BatchSolver;
use portfolio_sudoku::{Puzzle, Sudoku};
use portfolio_variants::minimal::Limits;
use portfolio_variants::solver::{Reasoning, reasoning_needed};

use crate::deduction::Deduction;
use crate::explainer::{self, Grade, RatingTenths, Ratings, SolvingPath, tenths_in};
use crate::{UniquePuzzle, basic, solve_each};

/// The number of guesses between checks of whether to stop.
const GUESSES_PER_POLL: u64 = 10_000;

/// The reasoning that a variant of each grade needs. No variant is graded as extreme.
pub const VARIANT_GRADES: [(Grade, Reasoning); 4] = [
    (Grade::Easy, Reasoning::SingleClues),
    (Grade::Medium, Reasoning::CombinedClues),
    (Grade::Hard, Reasoning::Trials),
    (Grade::Diabolical, Reasoning::Search),
];

/// How hard a puzzle is.
#[derive(Clone, Copy, Debug)]
pub struct Difficulty {
    /// The ratings. A variant has none, and nor does a puzzle other than a 9x9 if the basic techniques cannot solve it.
    pub ratings: Option<Ratings>,
    /// The grade.
    pub grade: Grade,
}

/// The steps that solve a puzzle, or as many as were asked for or could be found.
pub struct Explanation {
    /// The steps, in order.
    pub steps: Vec<Deduction>,
    /// The ratings, if the steps fill the grid.
    pub ratings: Option<Ratings>,
    /// Whether the steps end early because no known technique applies.
    pub is_stuck: bool,
}

/// A *proper* puzzle, which is one that has exactly one solution.
pub enum ProperPuzzle {
    /// A 9x9 with the standard rules.
    Classic(UniquePuzzle),
    /// A puzzle of another size, or a variant.
    Other(Puzzle),
}

impl ProperPuzzle {
    /// Checks a puzzle that has no pencil marks. Returns `None` if it is stopped. An error is a phrase that completes the
    /// sentence "it has ...". For many 9x9s, [`solve_each`] is faster.
    pub fn new(puzzle: &Puzzle, stop: &Stop) -> Option<Result<Self, &'static str>> {
        if let Some(clues) = puzzle.as_classic() {
            return Some(
                solve_each(&mut BatchSolver::new(Stop::default()), &[clues])
                    .pop()?
                    .map(Self::Classic),
            );
        }
        Some(match count_to_two(puzzle, stop)? {
            0 => Err("no solution"),
            1 => Ok(Self::Other(puzzle.clone())),
            _ => Err("several solutions"),
        })
    }

    /// Returns the puzzle's difficulty, or `None` if it is stopped.
    pub fn difficulty(&self, stop: &Stop) -> Option<Difficulty> {
        let ratings = match self {
            Self::Classic(puzzle) => Some(explainer::rate(puzzle, RatingTenths::MAX, stop).ok()?),
            Self::Other(puzzle) => match puzzle.variant() {
                None => basic::solve(puzzle.shape(), puzzle.givens()).map(|(ratings, _)| ratings),
                Some(variant) => {
                    let needed = reasoning_needed(variant, &|| stop.is_due())?;
                    let &(grade, _) =
                        VARIANT_GRADES.iter().find(|&&(_, reasoning)| reasoning == needed)?;
                    return Some(Difficulty { ratings: None, grade });
                }
            },
        };
        let grade = ratings.map_or(Grade::Diabolical, |ratings| Grade::of(ratings.explainer));
        Some(Difficulty { ratings, grade })
    }

    /// Returns whether the puzzle's rating is in `range`, or `None` if it is stopped. For a puzzle that has only a grade,
    /// the range must cover all of that grade.
    pub fn is_rated_in(&self, range: &RangeInclusive<RatingTenths>, stop: &Stop) -> Option<bool> {
        if let Self::Classic(puzzle) = self {
            return Some(explainer::shortfall(puzzle, range, stop)? == 0);
        }
        let Difficulty { ratings, grade } = self.difficulty(stop)?;
        Some(match ratings {
            Some(ratings) => range.contains(&ratings.explainer),
            None => tenths_in(&grade.ratings()).all(|rating| range.contains(&rating)),
        })
    }

    /// Returns up to `max_steps` steps, or `None` if it is stopped. The techniques ignore a variant's further rules, so
    /// a variant gets no steps.
    pub fn explain(&self, max_steps: usize, stop: &Stop) -> Option<Explanation> {
        let (mut steps, ratings) = match self {
            Self::Other(puzzle) if puzzle.variant().is_some() => (Vec::new(), None),
            Self::Other(puzzle) => {
                (basic::steps(puzzle.shape(), puzzle.givens()), self.difficulty(stop)?.ratings)
            }
            Self::Classic(puzzle) => {
                let (mut path, mut steps) =
                    (SolvingPath::new(puzzle, RatingTenths::MAX, stop), Vec::new());
                while steps.len() < max_steps
                    && let Some(step) = path.advance().ok()?
                {
                    steps.push(step.describe());
                }
                (steps, Some(path.ratings))
            }
        };
        let has_ended = steps.len() < max_steps;
        steps.truncate(max_steps);
        Some(Explanation {
            steps,
            ratings: ratings.filter(|_| has_ended),
            is_stuck: has_ended && ratings.is_none(),
        })
    }
}

/// Counts the puzzle's solutions, up to two. Returns `None` if it is stopped.
fn count_to_two(puzzle: &Puzzle, stop: &Stop) -> Option<usize> {
    if let Some(variant) = puzzle.variant() {
        let limits = Limits { max_steps: u64::MAX, is_stopped: &|| stop.is_due() };
        return Some(limits.solve(variant, 2)?.len());
    }
    // Every step of the basic techniques is forced, so a grid that they fill is the only possible solution.
    if let Some((_, grid)) = basic::solve(puzzle.shape(), puzzle.givens()) {
        return Some(Sudoku::verify(puzzle, &grid).is_ok().into());
    }
    let (mut search, mut count) = (ExactCoverSearch::new(puzzle.shape(), &puzzle.allowed(), 0), 0);
    while count < 2 {
        match search.advance(&mut { GUESSES_PER_POLL }) {
            SearchResult::Solution(_) => count += 1,
            SearchResult::Exhausted => break,
            SearchResult::Paused if stop.is_due() => return None,
            SearchResult::Paused => {}
        }
    }
    Some(count)
}
