//! Edits a few cells of a grid, so that a given level of logic shows its clues to have a unique solution.
//!
//! A greedy search adds edits until line logic solves the puzzle, each time choosing the edit that leaves the fewest
//! cells undecided, or *open*. It then prunes the edits that the requested level of logic does not need.
//!
//! For a picture, every edit does harm, so smaller sets of edits are then tried exhaustively while the budget allows.
//! If that does not prove a minimum, a large neighbourhood search repeatedly undoes a few edits and completes the rest
//! greedily. Ties go to edits on an outline, which are the least visible. In a line drawing the cheapest edits
//! would erase the lines, so there the search thickens them instead.

#[cfg(test)]
mod tests;
mod uniqueness;

use itertools::Itertools;
use portfolio_puzzle::Grid;
use portfolio_race::Stop;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use uniqueness::{is_proved_unique, open_cells};

use super::Logic;

/// The number of candidate edits that each greedy step compares, for a random grid.
const QUICK_SAMPLE_SIZE: usize = 24;
/// The number of candidate edits that each greedy step compares, when minimising the edits.
const CAREFUL_SAMPLE_SIZE: usize = 160;

/// The budget of the exhaustive search, and separately of the neighbourhood search. Solving a grid by line logic costs
/// its number of cells.
const BUDGET_CELLS: f64 = 2e7;
/// The cost of checking a grid by probing or search, relative to line logic.
const PROBING_COST_FACTOR: f64 = 20.0;
const EDITS_UNDONE_PER_ROUND: usize = 3;

/// On larger random grids the greedy search takes many seconds, so cells are filled in bulk instead.
const MAX_CELLS_FOR_GREEDY_SEARCH: usize = 2500;

/// A cell's index, counting row by row, and its new colour.
pub type Edit = (usize, u8);

/// A search for edits that give a grid's puzzle a unique solution.
pub struct Repair<'a> {
    original: &'a Grid,
    colours: u8,
    logic: Logic,
    stop: &'a Stop,
    random: Xoshiro256PlusPlus,
    keeps_strokes: bool,
    /// The work done so far, measured in grids solved by line logic.
    work: f64,
}

/// The result of [`Repair::find_fewest_edits`].
pub struct Repaired {
    /// The edits to apply to the original grid.
    pub edits: Vec<Edit>,
    /// Whether the edits make the solution unique. It is false if the search was stopped too early.
    pub is_settled: bool,
    /// Whether no smaller set of edits would be enough.
    pub is_minimum: bool,
}

/// Returns a copy of `grid` with `edits` applied.
pub fn edited(grid: &Grid, edits: &[Edit]) -> Grid {
    let mut cells = grid.cells().to_vec();
    for &(cell, colour) in edits {
        cells[cell] = colour;
    }
    Grid::from_cells(grid.width(), &cells)
}

impl<'a> Repair<'a> {
    /// Prepares a search. It runs on the current rayon pool, and its result does not depend on the number of threads.
    pub fn new(original: &'a Grid, logic: Logic, seed: u64, stop: &'a Stop) -> Self {
        let colours = original.cells().iter().max().map_or(1, |&max| max.max(1)) + 1;
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { original, colours, logic, stop, random, keeps_strokes: false, work: 0.0 }
    }

    /// Restricts the search to edits that move an outline and spare the thin lines. If none of those helps, any open cell
    /// may still be filled.
    #[must_use]
    pub fn keeping_strokes(self, keeps_strokes: bool) -> Self {
        Self { keeps_strokes, ..self }
    }

    /// Quickly finds enough edits without minimising them, which suits a random grid. Returns `None` if it is stopped
    /// first.
    pub fn find_any_edits(mut self) -> Option<Vec<Edit>> {
        if self.original.cells().len() > MAX_CELLS_FOR_GREEDY_SEARCH {
            return self.fill_in_bulk();
        }
        let edits = self.extend_greedily(Vec::new(), QUICK_SAMPLE_SIZE).ok()?;
        // Prune by probing at most, because checking by search would take far longer than everything else.
        self.logic = if self.logic == Logic::Search { Logic::Probe } else { self.logic };
        Some(self.prune(edits))
    }

    /// Fills random open cells, many at a time, until line logic solves the grid. Returns `None` if it is stopped
    /// first.
    fn fill_in_bulk(mut self) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        while !self.stop.is_due() {
            let grid = edited(self.original, &edits);
            let mut open = open_cells(&grid);
            if open.is_empty() {
                return Some(edits);
            }
            let is_nearly_solved = open.len() < grid.cells().len() / 10;
            let count = open.len().div_ceil(if is_nearly_solved { 12 } else { 60 });
            // Fill blank cells first, and then change other colours to colour 1, so that the loop always terminates.
            open.retain(|&cell| grid.cells()[cell] != 1);
            open.shuffle(&mut self.random);
            open.sort_by_key(|&cell| grid.cells()[cell] != 0);
            for &cell in open.iter().take(count) {
                let is_blank = grid.cells()[cell] == 0;
                let colour = if is_blank { self.random.random_range(1..self.colours) } else { 1 };
                edits.push((cell, colour));
            }
        }
        None
    }

    /// Finds as small a set of edits as the budget allows, which suits a picture.
    pub fn find_fewest_edits(mut self) -> Repaired {
        if self.is_enough(&[]) {
            return Repaired { edits: Vec::new(), is_settled: true, is_minimum: true };
        }
        let mut edits = match self.extend_greedily(Vec::new(), CAREFUL_SAMPLE_SIZE) {
            Ok(edits) => self.prune(edits),
            Err(edits) => return Repaired { edits, is_settled: false, is_minimum: false },
        };
        let is_minimum = self.search_exhaustively(&mut edits);
        let work_limit = self.work + BUDGET_CELLS / self.original.cells().len() as f64;
        while !is_minimum && self.work < work_limit && !self.stop.is_due() {
            let mut kept = edits.clone();
            kept.shuffle(&mut self.random);
            kept.truncate(edits.len().saturating_sub(EDITS_UNDONE_PER_ROUND));
            if let Ok(rebuilt) = self.extend_greedily(kept, CAREFUL_SAMPLE_SIZE) {
                let rebuilt = self.prune(rebuilt);
                if self.cost(&rebuilt) <= self.cost(&edits) {
                    edits = rebuilt;
                }
            }
        }
        edits.sort_unstable();
        // A restricted search says nothing about the edits that it left out.
        let is_minimum = is_minimum && (!self.keeps_strokes || edits.len() == 1);
        Repaired { edits, is_settled: true, is_minimum }
    }

    fn is_enough(&self, edits: &[Edit]) -> bool {
        is_proved_unique(&edited(self.original, edits), self.logic, self.stop)
    }

    fn cost_per_check(&self) -> f64 {
        if self.logic == Logic::Line { 1.0 } else { PROBING_COST_FACTOR }
    }

    /// Returns whether the edited cell has a neighbour of its new colour, so that the edit only moves an outline.
    fn is_on_outline(&self, (cell, colour): Edit) -> bool {
        let (width, cells) = (self.original.width(), self.original.cells());
        let beside =
            [(cell % width > 0).then(|| cell - 1), (cell % width + 1 < width).then_some(cell + 1)];
        let mut neighbours =
            beside.into_iter().chain([cell.checked_sub(width), Some(cell + width)]).flatten();
        neighbours.any(|other| cells.get(other) == Some(&colour))
    }

    /// Returns the key to minimise: the number of edits, and then the number that are not on an outline.
    fn cost(&self, edits: &[Edit]) -> (usize, usize) {
        (edits.len(), edits.iter().filter(|&&edit| !self.is_on_outline(edit)).count())
    }

    fn edits_of(&self, cell: usize) -> impl Iterator<Item = Edit> + use<'_, 'a> {
        let current = self.original.cells()[cell];
        let may_change = !self.keeps_strokes || self.is_in_block(cell);
        let edits = (0..self.colours).filter(move |&colour| may_change && colour != current);
        edits
            .map(move |colour| (cell, colour))
            .filter(|&edit| !self.keeps_strokes || self.is_on_outline(edit))
    }

    /// Returns whether the cell is background, or is part of a 2x2 block of its colour.
    fn is_in_block(&self, cell: usize) -> bool {
        let (height, width, cells) =
            (self.original.height(), self.original.width(), self.original.cells());
        let starts =
            |index: usize, length: usize| index.saturating_sub(1)..(index + 1).min(length - 1);
        let mut corners =
            starts(cell / width, height).cartesian_product(starts(cell % width, width));
        cells[cell] == 0
            || corners.any(|(row, column)| {
                [0, 1, width, width + 1]
                    .iter()
                    .all(|offset| cells[row * width + column + offset] == cells[cell])
            })
    }

    /// Adds edits until line logic solves the grid. If it is stopped first, the error holds the edits made so far.
    fn extend_greedily(
        &mut self,
        mut edits: Vec<Edit>,
        sample_size: usize,
    ) -> Result<Vec<Edit>, Vec<Edit>> {
        loop {
            let grid = edited(self.original, &edits);
            let open = open_cells(&grid);
            if open.is_empty() {
                return Ok(edits);
            }
            if self.stop.is_due() {
                return Err(edits);
            }
            let candidates = self.candidate_edits(&grid, &open, &edits, sample_size);
            let score = |&edit: &Edit| {
                if self.stop.is_due() {
                    return (usize::MAX, true);
                }
                (open_cells(&edited(&grid, &[edit])).len(), !self.is_on_outline(edit))
            };
            let scored = candidates.par_iter().map(|edit| (score(edit), *edit));
            let best = scored.min_by_key(|(score, _)| *score);
            self.work += candidates.len() as f64;
            // If no edit helps immediately, fill a cell. That helps eventually, because a full line is always decided.
            let fillings =
                open.iter().filter(|&&cell| grid.cells()[cell] != 1).map(|&cell| (cell, 1));
            let filling = fillings
                .min_by_key(|edit| self.keeps_strokes && !self.edits_of(edit.0).contains(edit));
            let helpful = best.filter(|&((left, _), _)| left < open.len()).map(|(_, edit)| edit);
            let Some((cell, colour)) = helpful.or(filling) else { return Err(edits) };
            edits.retain(|&(other, _)| other != cell);
            edits.extend((self.original.cells()[cell] != colour).then_some((cell, colour)));
        }
    }

    /// Returns a random sample of edits, preferring open cells to the other cells in their lines. An edit anywhere else
    /// could not help.
    fn candidate_edits(
        &mut self,
        grid: &Grid,
        open: &[usize],
        edits: &[Edit],
        sample_size: usize,
    ) -> Vec<Edit> {
        let (width, area) = (grid.width(), grid.cells().len());
        let mut is_changed = vec![false; area];
        for &(cell, _) in edits {
            is_changed[cell] = true;
        }
        let lines_of = |cell: usize| [cell / width, grid.height() + cell % width];
        let mut has_open = vec![false; grid.height() + width];
        for line in open.iter().flat_map(|&cell| lines_of(cell)) {
            has_open[line] = true;
        }
        let cells = (0..area)
            .filter(|&cell| !is_changed[cell] && lines_of(cell).iter().any(|&line| has_open[line]));
        let mut candidates = Vec::from_iter(cells.flat_map(|cell| self.edits_of(cell)));
        candidates.shuffle(&mut self.random);
        candidates
            .sort_by_key(|&edit| (open.binary_search(&edit.0).is_err(), !self.is_on_outline(edit)));
        candidates.truncate(sample_size);
        candidates
    }

    /// Removes each edit that is not needed, trying the newest first.
    fn prune(&mut self, mut edits: Vec<Edit>) -> Vec<Edit> {
        for index in (0..edits.len()).rev().take_while(|_| !self.stop.is_due()) {
            let others = [&edits[..index], &edits[index + 1..]].concat();
            self.work += self.cost_per_check();
            if self.is_enough(&others) {
                edits = others;
            }
        }
        edits
    }

    /// Tries every set of one edit, then of two, and so on while the budget lasts, and replaces `edits` if it finds a
    /// better set. Returns whether `edits` is now known to have the minimum size.
    fn search_exhaustively(&self, edits: &mut Vec<Edit>) -> bool {
        let area = self.original.cells().len();
        let mut all = Vec::from_iter((0..area).flat_map(|cell| self.edits_of(cell)));
        all.sort_by_key(|&edit| !self.is_on_outline(edit));
        // On a tiny grid, probing and search cost little more than line logic.
        let check_cost = self.cost_per_check().min(1.0 + area as f64 / 16.0);
        let mut checks_left = BUDGET_CELLS / area as f64 / check_cost;
        let mut set_count = 1.0;
        for size in 1..=edits.len() {
            set_count *= (all.len() + 1).saturating_sub(size) as f64 / size as f64;
            checks_left -= set_count;
            let is_last = size == edits.len();
            if checks_left < 0.0 || is_last && self.cost(edits).1 == 0 {
                return is_last;
            }
            let first_from = |first: usize| {
                let sets = all[first + 1..].iter().copied().combinations(size - 1);
                let sets = sets
                    .map(|rest| [&[all[first]], &rest[..]].concat())
                    .take_while(|_| !self.stop.is_due());
                sets.filter(|set| set.iter().map(|(cell, _)| cell).all_unique())
                    .find(|set| self.is_enough(set))
            };
            if let Some(found) = (0..all.len()).into_par_iter().find_map_first(first_from) {
                *edits = std::cmp::min_by_key(std::mem::take(edits), found, |set| self.cost(set));
                return true;
            }
            if self.stop.is_due() {
                return false;
            }
        }
        true
    }
}
