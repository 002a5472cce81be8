//! Rates a 9x9 sudoku on the scale of Sudoku Explainer 1.2.1.
//!
//! Each solving technique has a rating. The puzzle is solved step by step, always with the first technique that
//! applies, and its rating (ER) is that of the hardest step. `PATTERNS` lists the techniques up to 6.2, and `chains`
//! has the rest. The scale is from the SukakuExplainer wiki's "Difficulty ratings in Sudoku Explainer v1.2.1".
//!
//! For speed, this differs from Explainer in two ways. All the chains from one search that would not raise ER are
//! applied before the next search, so a step need not be the easiest chain available. And of the dynamic chains, only
//! those that end in a contradiction are nested.

mod aligned;
mod chains;
mod graves;
mod loops;
mod position;
mod scale;
mod singles;
mod step;
mod subsets;
#[cfg(test)]
mod tests;
mod wings;

use std::ops::RangeInclusive;

use portfolio_race::Stop;
use portfolio_sudoku::sliced::Marks;
use position::Position;
pub use scale::{Grade, RatingTenths, Ratings, is_known, rating_of, tenths_in};
pub use step::Step;
use subsets::Family::{Claiming, Fish, Hidden, Naked, Pointing};

use super::UniquePuzzle;

type Technique = fn(&Position) -> Option<Step>;

/// The techniques that are tried before any chain, in order, each with its lowest rating.
const PATTERNS: [(RatingTenths, Technique); 22] = [
    (10, singles::hidden),
    (17, |position| singles::direct(position, Pointing, "direct pointing", 17)),
    (19, |position| singles::direct(position, Claiming, "direct claiming", 19)),
    (20, |position| singles::direct(position, Hidden(2), "direct hidden pair", 20)),
    (23, singles::naked),
    (25, |position| singles::direct(position, Hidden(3), "direct hidden triplet", 25)),
    (26, |position| subsets::find(position, Pointing, "pointing", 26)),
    (28, |position| subsets::find(position, Claiming, "claiming", 28)),
    (30, |position| subsets::find(position, Naked(2), "naked pair", 30)),
    (32, |position| subsets::find(position, Fish(2), "X-wing", 32)),
    (34, |position| subsets::find(position, Hidden(2), "hidden pair", 34)),
    (36, |position| subsets::find(position, Naked(3), "naked triplet", 36)),
    (38, |position| subsets::find(position, Fish(3), "swordfish", 38)),
    (40, |position| subsets::find(position, Hidden(3), "hidden triplet", 40)),
    (42, wings::xy),
    (44, wings::xyz),
    (45, loops::find),
    (50, |position| subsets::find(position, Naked(4), "naked quad", 50)),
    (52, |position| subsets::find(position, Fish(4), "jellyfish", 52)),
    (54, |position| subsets::find(position, Hidden(4), "hidden quad", 54)),
    (56, graves::find),
    (62, aligned::pair),
];

/// The reason why a puzzle was not solved to the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfinished {
    /// The next step is rated above the ceiling.
    TooHard,
    /// The [`Stop`] became due.
    Stopped,
}

/// Solves a puzzle one step at a time, and tracks its ratings.
pub struct SolvingPath<'a> {
    position: Position,
    solution: Marks,
    stop: &'a Stop,
    ceiling: RatingTenths,
    /// Steps left over from the last chain search, the easiest last. None of them raises the puzzle's rating, and using
    /// them saves a search for each.
    pending: Vec<Step>,
    /// The ratings of the steps taken so far.
    pub ratings: Ratings,
    has_placed: bool,
}

impl<'a> SolvingPath<'a> {
    /// Starts solving `puzzle`, using only steps that are rated `ceiling` or lower.
    pub fn new(puzzle: &UniquePuzzle, ceiling: RatingTenths, stop: &'a Stop) -> Self {
        Self {
            position: Position::new(&puzzle.clues),
            solution: puzzle.solution,
            stop,
            ceiling,
            pending: Vec::new(),
            ratings: Ratings::default(),
            has_placed: false,
        }
    }

    /// Applies the next step and returns it, or returns `None` if the puzzle is solved.
    pub fn advance(&mut self) -> Result<Option<Step>, Unfinished> {
        if self.position.marks() == Marks::NONE {
            return Ok(None);
        }
        let step = self.next_step()?;
        if step.rating > self.ceiling {
            return Err(Unfinished::TooHard);
        }
        step.removed.iter().for_each(|mark| self.position.remove(mark));
        if let Some(mark) = step.placed {
            self.position.place(mark);
        }

        self.ratings.add_step(step.rating, self.has_placed);
        self.has_placed |= step.placed.is_some();
        Ok(Some(step))
    }

    fn next_step(&mut self) -> Result<Step, Unfinished> {
        for (lowest, technique) in PATTERNS {
            if lowest > self.ceiling {
                return Err(Unfinished::TooHard);
            }
            if let Some(step) = technique(&self.position) {
                return Ok(step);
            }
        }
        loop {
            let remaining = self.position.marks();
            while let Some(mut step) = self.pending.pop() {
                step.removed = step.removed & remaining;
                if step.removed != Marks::NONE
                    || step.placed.is_some_and(|mark| remaining.has(mark))
                {
                    return Ok(step);
                }
            }
            let range = self.ratings.explainer..=self.ceiling;
            self.pending = chains::find(&self.position, &self.solution, range, self.stop)?;
        }
    }
}

/// Returns the puzzle's ratings. Fails as soon as a step above `ceiling` is needed.
pub fn rate(
    puzzle: &UniquePuzzle,
    ceiling: RatingTenths,
    stop: &Stop,
) -> Result<Ratings, Unfinished> {
    let mut path = SolvingPath::new(puzzle, ceiling, stop);
    while path.advance()?.is_some() {}
    Ok(path.ratings)
}

/// Returns how far the puzzle's ER is below `range`: 0 if it is in the range, and `RatingTenths::MAX` if it is above.
/// Solves only as far as is needed to decide. Returns `None` if stopped.
pub fn shortfall(
    puzzle: &UniquePuzzle,
    range: &RangeInclusive<RatingTenths>,
    stop: &Stop,
) -> Option<RatingTenths> {
    let is_open_ended = *range.end() == RatingTenths::MAX;
    let ceiling = match range.start().checked_sub(1) {
        None if is_open_ended => return Some(0),
        Some(below) if is_open_ended => below,
        _ => *range.end(),
    };
    match rate(puzzle, ceiling, stop) {
        Ok(ratings) => Some(range.start().saturating_sub(ratings.explainer)),
        Err(Unfinished::TooHard) => Some(if is_open_ended { 0 } else { RatingTenths::MAX }),
        Err(Unfinished::Stopped) => None,
    }
}
