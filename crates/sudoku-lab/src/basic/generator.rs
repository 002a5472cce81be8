//! Generates a puzzle of any size with a required rating, number of clues and symmetry.
//!
//! Clues are removed from a random full grid for as long as the allowed techniques can still restore them. If the result
//! is too easy or has too many clues, a few are put back and others are removed, as in [`graded`](crate::graded).

use std::ops::RangeInclusive;

use itertools::Itertools;
use portfolio_puzzle::Grid;
use portfolio_race::Stop;
use portfolio_sudoku::cover::{ExactCoverSearch, SearchResult};
use portfolio_sudoku::generate::{MAX_SIDE, full_grid};
use portfolio_sudoku::{Puzzle, Shape};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::patterns::TECHNIQUES;
use super::{Geometry, MAX_RATING, Solver, includes_unrated};
use crate::explainer::RatingTenths;
use crate::graded::Requirements;

/// A grid is given up after this many consecutive tries without improvement.
const MAX_FAILED_TRIES: u32 = 60;
/// The most guesses in one search for a second solution. A clue stays if its test needs more.
const MAX_GUESSES_PER_TEST: u64 = 2000;
/// The highest rating of a 4x4, which never needs more than a hidden single in a box.
pub(super) const MAX_4X4_RATING: RatingTenths = 12;

/// Returns whether a puzzle with `side` rows can be given a rating or a grade that lies in `range`.
pub fn can_generate(side: usize, range: &RangeInclusive<RatingTenths>) -> bool {
    let max_rating = if side == 4 { MAX_4X4_RATING } else { MAX_RATING };
    TECHNIQUES.iter().any(|&(_, rating, _)| rating <= max_rating && range.contains(&rating))
        || side > 4 && includes_unrated(range)
}

/// Returns the puzzle for a seed. Returns `None` if `stop` is due, or if this seed's grid leads to no suitable puzzle.
pub fn generate(
    shape: Shape,
    requirements: &Requirements,
    seed: u64,
    stop: &Stop,
) -> Option<Puzzle> {
    let Requirements { rating, symmetry, .. } = requirements;
    let (side, mut random) = (shape.side(), Xoshiro256PlusPlus::seed_from_u64(seed));
    let setter = Setter {
        shape,
        geometry: Geometry::new(shape),
        solution: full_grid(shape, random.next_u64()),
        requirements,
        // Searching a large grid is slow, so it is done only if the basic techniques must fail.
        allows_search: includes_unrated(rating)
            && (side <= MAX_SIDE || *rating.start() > MAX_RATING),
        stop,
    };
    let (mut nearest, mut nearest_distance) = (setter.solution.clone(), (usize::MAX, 0));
    let mut failures = 0;
    while failures < MAX_FAILED_TRIES {
        let (mut order, blank): (Vec<_>, Vec<_>) =
            symmetry.representatives(side).partition(|&cell| nearest[cell] != 0);
        order.shuffle(&mut random);
        // The restored clues are tried last. Otherwise they would simply be removed again.
        let (mut givens, count) = (nearest.clone(), random.random_range(1..=side / 2));
        for &first in blank.sample(&mut random, count) {
            symmetry.orbit(side, first).for_each(|cell| givens[cell] = setter.solution[cell]);
            order.push(first);
        }
        let givens = setter.remove_clues(givens, &order)?;
        let distance = setter.distance_from_requirements(&givens);
        if distance == (0, 0) {
            return Puzzle::new(shape, Grid::from_cells(side, &givens)).ok();
        }
        failures = if distance < nearest_distance { 0 } else { failures + 1 };
        if distance <= nearest_distance {
            (nearest, nearest_distance) = (givens, distance);
        }
    }
    None
}

struct Setter<'a> {
    shape: Shape,
    geometry: Geometry,
    solution: Vec<u8>,
    requirements: &'a Requirements,
    /// Whether a clue may be removed even if only a search can restore it.
    allows_search: bool,
    stop: &'a Stop,
}

fn clue_count(givens: &[u8]) -> usize {
    givens.iter().filter(|&&digit| digit != 0).count()
}

impl Setter<'_> {
    /// Tries to remove the orbit of each cell in `order`. Returns `None` if it is stopped.
    fn remove_clues(&self, mut givens: Vec<u8>, order: &[usize]) -> Option<Vec<u8>> {
        for &first in order {
            if self.stop.is_due() {
                return None;
            }
            let orbit = self.requirements.symmetry.orbit(self.shape.side(), first).collect_vec();
            let mut fewer = givens.clone();
            orbit.iter().for_each(|&cell| fewer[cell] = 0);
            if clue_count(&fewer) >= *self.requirements.clues.start()
                && self.can_restore(&fewer, &orbit)
            {
                givens = fewer;
            }
        }
        Some(givens)
    }

    /// Returns whether the givens force the digits of the `removed` cells. If so, the solution is still unique.
    fn can_restore(&self, givens: &[u8], removed: &[usize]) -> bool {
        if self.allows_search {
            return removed.iter().all(|&cell| self.is_forced(givens, cell));
        }
        let mut solver = Solver::new(&self.geometry, givens, *self.requirements.rating.end());
        while removed.iter().any(|&cell| solver.position.digits()[cell] == 0) {
            if solver.advance().is_none() {
                return false;
            }
        }
        true
    }

    /// Returns whether a limited search proves that no solution has another digit in `cell`.
    fn is_forced(&self, givens: &[u8], cell: usize) -> bool {
        let all_digits = (1 << self.shape.side()) - 1;
        let mask = |digit: &u8| digit.checked_sub(1).map_or(all_digits, |bit| 1 << bit);
        let mut allowed = givens.iter().map(mask).collect_vec();
        allowed[cell] ^= mask(&self.solution[cell]);
        let result =
            ExactCoverSearch::new(self.shape, &allowed, 0).advance(&mut { MAX_GUESSES_PER_TEST });
        matches!(result, SearchResult::Exhausted)
    }

    /// Returns the number of excess clues, and how far the rating is below its range.
    fn distance_from_requirements(&self, givens: &[u8]) -> (usize, RatingTenths) {
        let Requirements { rating: range, clues, .. } = self.requirements;
        let shortfall = match Solver::new(&self.geometry, givens, *range.end()).finish() {
            Some(ratings) => range.start().saturating_sub(ratings.explainer),
            None if includes_unrated(range) => 0,
            None => RatingTenths::MAX,
        };
        (clue_count(givens).saturating_sub(*clues.end()), shortfall)
    }
}
