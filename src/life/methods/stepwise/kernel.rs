//! The inner loop: anneals a parent in each byte lane.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Bytes as _, Simd};
use rand::{Rng, RngExt};

use super::energy::{Bytes, Change, HIGHEST_SCORE, Long, STEPS, UNIT};
use super::step::Task;
use crate::life::Board;
use crate::life::methods::torus::{around, neighbourhood};

const THRESHOLDS: usize = 1 << 13;

/// Bumps are kept in finer steps than weights, by this many bits.
const BUMP_BITS: u32 = 1;

/// What a sweep reads. Masks are all ones or all zeros in each lane.
#[derive(Clone, Copy)]
struct Cell<S: Simd> {
    code: Bytes<S>,
    weight: Bytes<S>,
    /// The child should live.
    is_wanted: Bytes<S>,
    is_movable: Bytes<S>,
}

/// What no sweep reads.
#[derive(Clone, Copy)]
struct ColdCell<S: Simd> {
    is_scored: Bytes<S>,
    bump: Bytes<S>,
    kept: Bytes<S>,
}

/// A lane's wrong cells, and how unnatural it is.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) wrong: u32,
    pub(super) score: u32,
}

pub(super) struct Kernel<S: Simd> {
    simd: S,
    size: (usize, usize),
    cells: Vec<Cell<S>>,
    notes: Vec<ColdCell<S>>,
    /// The rows and the columns in which some lane may flip a cell.
    active: [Range<usize>; 2],
    /// Exponential variates, and the Metropolis thresholds that they give at this temperature.
    variates: Vec<f32>,
    thresholds: Vec<i8>,
}

impl<S: Simd> Kernel<S> {
    /// There is a task for each of the first lanes, and their boards have one size, of at least 3x3.
    #[inline(always)]
    pub(super) fn new(simd: S, tasks: &[Task], random: &mut impl Rng) -> Self {
        let (size, zero) = (tasks[0].child.size(), Bytes::<S>::splat(simd, 0));
        let layer = |board: fn(&Task) -> Option<&Board>, otherwise: bool| {
            let mut layer = vec![zero; size.0 * size.1];
            for (lane, task) in tasks.iter().enumerate() {
                match board(task) {
                    Some(board) => {
                        board.live_cells().for_each(|(y, x)| layer[y * size.1 + x][lane] = -1)
                    }
                    None => layer.iter_mut().for_each(|cell| cell[lane] = -i8::from(otherwise)),
                }
            }
            layer
        };
        let (child, parent) =
            (layer(|task| Some(&task.child), false), layer(|task| task.parent.as_ref(), false));
        let (scored, movable) =
            (layer(|task| task.scored.as_ref(), true), layer(|task| task.movable.as_ref(), true));

        let (mut cells, mut notes) = (Vec::new(), Vec::new());
        for cell in 0..child.len() {
            let mut code = zero;
            for (other, kind) in
                neighbourhood(size, cell).into_iter().zip([0, 1, 1, 1, 1, 2, 2, 2, 2])
            {
                code += parent[other] & STEPS[kind];
            }
            cells.push(Cell {
                code,
                weight: zero,
                is_wanted: child[cell] & scored[cell],
                is_movable: movable[cell],
            });
            notes.push(ColdCell { is_scored: scored[cell], bump: zero, kept: code });
        }
        let may_move = Vec::from_iter(
            (0..movable.len()).filter(|&cell| movable[cell].as_slice().contains(&-1)),
        );
        let span = |place: &dyn Fn(usize) -> usize| {
            let places = may_move.iter().map(|&cell| place(cell));
            places.clone().min().unwrap_or(0)..places.max().map_or(0, |last| last + 1)
        };
        let active = [span(&|cell| cell / size.1), span(&|cell| cell % size.1)];
        let variates = (0..THRESHOLDS + size.1 * Bytes::<S>::LEN)
            .map(|_| -(1.0 - random.random::<f32>()).ln());
        Self {
            simd,
            size,
            cells,
            notes,
            active,
            variates: variates.collect(),
            thresholds: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn set_temperature(&mut self, temperature: f32) {
        self.thresholds.clear();
        self.thresholds
            .extend(self.variates.iter().map(|variate| (UNIT * temperature * variate) as i8));
    }

    /// Tries to flip each cell once.
    #[inline(always)]
    pub(super) fn sweep(&mut self, changes: &[Change<S>; 3], random: &mut impl Rng) {
        let ((height, width), [rows, columns]) = (self.size, self.active.clone());
        for row in rows {
            let [up, _, down] = around(row, height);
            let cells = |row: usize| row * width..(row + 1) * width;
            let Ok([above, here, below]) =
                self.cells.get_disjoint_mut([cells(up), cells(row), cells(down)])
            else {
                return;
            };
            let mut thresholds = self.thresholds[random.next_u64() as usize % THRESHOLDS..]
                .chunks_exact(Bytes::<S>::LEN);

            // Cells three apart share no neighbourhood, so the processor overlaps their work.
            let (first, end) = (columns.start.saturating_sub(1), width.min(columns.end + 1));
            for first in first..end.min(first + 3) {
                let thirds = |row| <[Cell<S>]>::as_chunks_mut::<3>(row).0;
                let squares = thirds(&mut above[first..end])
                    .iter_mut()
                    .zip(thirds(&mut here[first..end]))
                    .zip(thirds(&mut below[first..end]));
                for ((above, here), below) in squares {
                    let Some(threshold) = thresholds.next() else { return };
                    try_flip(
                        self.simd,
                        [above.each_mut(), here.each_mut(), below.each_mut()],
                        changes,
                        threshold,
                    );
                }
            }
            for (column, threshold) in
                [0, width - 1].into_iter().filter(|edge| columns.contains(edge)).zip(thresholds)
            {
                let columns = around(column, width);
                if let (Ok(above), Ok(here), Ok(below)) = (
                    above.get_disjoint_mut(columns),
                    here.get_disjoint_mut(columns),
                    below.get_disjoint_mut(columns),
                ) {
                    try_flip(self.simd, [above, here, below], changes, threshold);
                }
            }
        }
    }

    /// Raises the weights of the wrong cells, and lets the others sink to `resting`.
    #[inline(always)]
    pub(super) fn reweigh(&mut self, children: &Long<S>, resting: i8, bump: f32) {
        let (zero, bump) =
            (Bytes::<S>::splat(self.simd, 0), (UNIT * bump * (1 << BUMP_BITS) as f32) as i8);
        for (cell, notes) in self.cells.iter_mut().zip(&mut self.notes) {
            let is_wrong = (children.get(cell.code) ^ cell.is_wanted) & notes.is_scored;
            // A bump loses a little over an eighth, and so fades to nothing.
            let faded = (notes.bump - shifted::<S>(notes.bump, 3) - 1).max(zero);
            notes.bump = faded.saturating_add(is_wrong & bump);
            let weight = (shifted::<S>(notes.bump, BUMP_BITS) + resting) & notes.is_scored;
            cell.weight = (weight ^ cell.is_wanted) - cell.is_wanted;
        }
    }

    #[inline(always)]
    pub(super) fn tally(&self, children: &Long<S>, scores: &Long<S>, tallies: &mut [Tally]) {
        const BETWEEN_CARRIES: usize = (u8::MAX / HIGHEST_SCORE as u8) as usize;
        let (zero, mut all_wrong, mut all_scores) =
            (Bytes::<S>::splat(self.simd, 0), [0u32; 64], [0u32; 64]);
        for (cells, notes) in
            self.cells.chunks(BETWEEN_CARRIES).zip(self.notes.chunks(BETWEEN_CARRIES))
        {
            let (mut wrong, mut score) = (zero, zero);
            for (cell, notes) in cells.iter().zip(notes) {
                wrong -= (children.get(cell.code) ^ cell.is_wanted) & notes.is_scored;
                score += scores.get(cell.code);
            }
            for (sums, part) in [(&mut all_wrong, wrong), (&mut all_scores, score)] {
                for (sum, &part) in sums.iter_mut().zip(part.as_slice()) {
                    *sum += u32::from(part as u8);
                }
            }
        }
        for (lane, tally) in tallies.iter_mut().enumerate() {
            *tally = Tally { wrong: all_wrong[lane], score: all_scores[lane] };
        }
    }

    /// Notes the present parent of each lane that `is_better`.
    #[inline(always)]
    pub(super) fn keep(&mut self, is_better: impl Fn(usize) -> bool) {
        let lanes = Bytes::<S>::from_fn(self.simd, |lane| -i8::from(is_better(lane)));
        for (cell, notes) in self.cells.iter().zip(&mut self.notes) {
            notes.kept ^= (notes.kept ^ cell.code) & lanes;
        }
    }

    pub(super) fn kept(&self, lane: usize) -> Board {
        let (height, width) = self.size;
        Board::from_fn(height, width, |row, column| {
            self.notes[row * width + column].kept[lane] & 1 == 1
        })
    }
}

/// Which of the [`STEPS`] a cell adds to the codes of its own row, and of the rows above and below.
const OWN_ROW: [usize; 3] = [1, 0, 1];
const NEXT_ROW: [usize; 3] = [2, 1, 2];

/// The Metropolis step for the middle one of nine cells. The rows are spelt out: with AVX2 the compiler
/// does not unroll a loop over them, which then takes far longer.
#[inline(always)]
fn try_flip<S: Simd>(
    simd: S,
    [above, here, below]: [[&mut Cell<S>; 3]; 3],
    changes: &[Change<S>; 3],
    threshold: &[i8],
) {
    let (zero, Cell { code, is_movable, .. }) = (Bytes::<S>::splat(simd, 0), *here[1]);
    let (was_alive, mut sums) = (zero - (code & 1), [zero; 2]);
    add_changes(&mut sums, &above, NEXT_ROW, was_alive, changes);
    add_changes(&mut sums, &here, OWN_ROW, was_alive, changes);
    add_changes(&mut sums, &below, NEXT_ROW, was_alive, changes);

    // A live cell dies if that costs at most the threshold: inverting it does for both.
    let threshold = Bytes::<S>::from_slice(simd, threshold) ^ was_alive;
    let is_alive = sums[0].saturating_add(sums[1]).simd_gt(threshold).select(zero, !zero);
    let is_alive = was_alive ^ ((is_alive ^ was_alive) & is_movable);
    for (row, kinds) in [(above, NEXT_ROW), (here, OWN_ROW), (below, NEXT_ROW)] {
        for (cell, kind) in row.into_iter().zip(kinds) {
            cell.code += (is_alive & STEPS[kind]) - (was_alive & STEPS[kind]);
        }
    }
}

/// Adds what a row's energies gain by the middle cell of the nine being alive rather than dead.
#[inline(always)]
fn add_changes<S: Simd>(
    sums: &mut [Bytes<S>; 2],
    row: &[&mut Cell<S>; 3],
    kinds: [usize; 3],
    was_alive: Bytes<S>,
    changes: &[Change<S>; 3],
) {
    for (cell, kind) in row.iter().zip(kinds) {
        let without = cell.code - (was_alive & STEPS[kind]);
        let change = changes[kind].of(without, cell.weight, cell.is_wanted);
        *sums = [sums[0].saturating_add(change[0]), sums[1].saturating_add(change[1])];
    }
}

/// For bytes that are not negative. There is no signed shift of bytes, and this one is cheaper.
#[inline(always)]
fn shifted<S: Simd>(bytes: Bytes<S>, bits: u32) -> Bytes<S> {
    (bytes.bitcast::<S::u8s>() >> bits).bitcast()
}
