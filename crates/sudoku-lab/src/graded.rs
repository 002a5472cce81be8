//! Generates 9x9 puzzles with a required rating, number of clues and symmetry, by hill climbing with restarts.
//!
//! Each of many independent *walkers* removes clues from a random full grid. If the result misses the requirements, the
//! walker puts a few clues back, removes clues again, and keeps the new puzzle unless it is further from the
//! requirements. This reaches ratings and clue counts that random puzzles seldom have.

use std::ops::{ControlFlow, RangeInclusive};

use portfolio_race::Stop;
use portfolio_sudoku::Shape;
use portfolio_sudoku::generate::full_grid;
use portfolio_sudoku::sliced::{BatchSolver, CELLS, Marks, SearchTask};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::explainer::{self, RatingTenths};
use super::{Classic, Symmetry, solve_each};

const SIDE: usize = 9;

/// The number of walkers. It does not depend on the thread count, so a seed gives the same puzzles on any machine.
const WALKERS: usize = 512;
const WALKERS_PER_TASK: usize = 64;
/// A walker restarts from a new grid after this many consecutive tries without improvement.
const MAX_FAILED_TRIES: u32 = 300;

/// The requirements that generated puzzles must meet.
#[derive(Clone, Debug)]
pub struct Requirements {
    /// The allowed range of Sudoku Explainer's rating (ER).
    pub rating: RangeInclusive<RatingTenths>,
    /// The allowed numbers of clues.
    pub clues: RangeInclusive<usize>,
    /// The symmetry of the clues.
    pub symmetry: Symmetry,
}

/// How far a puzzle is from the requirements: its excess clues, then its rating's shortfall. Compared in that order.
type Distance = (usize, RatingTenths);

struct Walker {
    random: Xoshiro256PlusPlus,
    grid: Classic,
    /// The puzzle from `grid` that is closest to the requirements so far, or `None` if a new grid is needed.
    nearest: Option<(Distance, Classic)>,
    failures: u32,
}

/// A deterministic generator of puzzles that meet a set of requirements.
pub struct Generator {
    requirements: Requirements,
    walkers: Vec<Walker>,
}

impl Generator {
    /// Creates a generator whose output is determined by `requirements` and `seed`.
    pub fn new(requirements: Requirements, seed: u64) -> Self {
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed);
        let walker = |_| Walker {
            random: Xoshiro256PlusPlus::seed_from_u64(seeds.next_u64()),
            grid: Classic([0; CELLS]),
            nearest: None,
            failures: 0,
        };
        Self { requirements, walkers: (0..WALKERS).map(walker).collect() }
    }

    /// Gives each walker one try, on the current rayon pool. Returns the puzzles that meet the requirements.
    pub fn advance(&mut self, stop: &Stop) -> Vec<Classic> {
        let requirements = &self.requirements;
        let advance_chunk = |walkers: &mut [Walker]| {
            let mut solver = BatchSolver::new(stop.clone());
            let tries = walkers.iter_mut().map(|walker| walker.next_try(requirements));
            let thinned = solver.map(tries, |thinning| thinning.clues);
            let puzzles = solve_each(&mut solver, &thinned);
            if stop.is_due() {
                return Vec::new();
            }
            let accepted = walkers.par_iter_mut().zip(puzzles).filter_map(|(walker, puzzle)| {
                let puzzle = puzzle.ok()?;
                let distance = match puzzle.clues.count().saturating_sub(*requirements.clues.end())
                {
                    0 => (0, explainer::shortfall(&puzzle, &requirements.rating, stop)?),
                    excess => (excess, 0),
                };
                walker.record(puzzle.clues, distance)
            });
            accepted.collect()
        };
        self.walkers
            .par_chunks_mut(WALKERS_PER_TASK)
            .with_max_len(1)
            .flat_map_iter(advance_chunk)
            .collect()
    }
}

impl Walker {
    /// Returns the task for the next try: thinning either a new grid, or the nearest puzzle with a few orbits restored.
    fn next_try(
        &mut self,
        Requirements { clues: counts, symmetry, .. }: &Requirements,
    ) -> OrbitThinning {
        let mut clues = match self.nearest {
            Some((_, clues)) => clues,
            None => {
                let digits = full_grid(Shape::CLASSIC, self.random.next_u64());
                self.grid = Classic(digits.try_into().unwrap_or([0; CELLS]));
                self.grid
            }
        };
        let (mut untried, blank): (Vec<usize>, Vec<usize>) =
            symmetry.representatives(SIDE).partition(|&cell| clues.0[cell] != 0);
        untried.shuffle(&mut self.random);
        // The restored clues are tried last. Otherwise they would simply be removed again.
        let count = self.random.random_range(1..=3);
        for &first in blank.sample(&mut self.random, count) {
            for cell in symmetry.orbit(SIDE, first) {
                clues.0[cell] = self.grid.0[cell];
            }
            untried.insert(0, first);
        }
        OrbitThinning {
            clues,
            trial: None,
            untried,
            symmetry: *symmetry,
            min_clues: *counts.start(),
        }
    }

    /// Records the result of a try. Returns the puzzle if it meets the requirements.
    fn record(&mut self, clues: Classic, distance: Distance) -> Option<Classic> {
        let before = self.nearest.map(|(distance, _)| distance);
        self.failures =
            if before.is_some_and(|before| before <= distance) { self.failures + 1 } else { 0 };
        if distance == (0, 0) || self.failures >= MAX_FAILED_TRIES {
            self.nearest = None;
        } else if before.is_none_or(|before| distance <= before) {
            self.nearest = Some((distance, clues));
        }
        (distance == (0, 0)).then_some(clues)
    }
}

/// A task that removes orbits of clues, as long as the solution stays unique and at least `min_clues` clues remain.
struct OrbitThinning {
    clues: Classic,
    /// While an orbit is being tested: the puzzle without the orbit's cells tested so far, and the next cell to test.
    trial: Option<(Classic, usize)>,
    /// The first cell of each untested orbit, used as a stack.
    untried: Vec<usize>,
    symmetry: Symmetry,
    min_clues: usize,
}

impl SearchTask for OrbitThinning {
    fn next_search(&mut self) -> Option<Marks> {
        while self.trial.is_none() {
            let cell = self.untried.pop()?;
            let is_removable =
                self.clues.count() >= self.min_clues + self.symmetry.orbit(SIDE, cell).count();
            self.trial = is_removable.then_some((self.clues, cell));
        }
        self.trial.map(|(clues, cell)| clues.marks().inverted(cell))
    }

    fn solution(&mut self, _: &Marks) -> ControlFlow<()> {
        self.trial = None;
        ControlFlow::Break(())
    }

    fn exhausted(&mut self) {
        let Some((clues, cell)) = self.trial.take() else { return };
        let (clues, next) = (clues.without(cell), self.symmetry.image(SIDE, cell));
        match clues.0[next] {
            0 => self.clues = clues,
            _ => self.trial = Some((clues, next)),
        }
    }
}
