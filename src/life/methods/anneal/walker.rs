//! One board's current start, and how a lane's work is cut from it and merged back.

use rand::{Rng, RngExt};

use super::kernel::Tiles;
use super::schedule::SCATTER;
use super::tile::{self, Axis, Corner, Frame, SIDE, column_mask};
use crate::life::board::low_bits;
use crate::life::{Board, Instance};

/// Every board is held as a torus. A dead boundary is one more row and column that cannot live.
pub(super) fn canvas(instance: &Instance) -> (usize, usize) {
    let ((height, width), wall) = (instance.target().size(), usize::from(!instance.wraps()));
    (height + wall, width + wall)
}

/// All its boards have the size of the canvas.
#[derive(Clone, Debug)]
pub(crate) struct Walker {
    start: Board,
    target: Board,
    is_bounded: bool,
    wrong: Board,
    errors: usize,
    /// The fewest errors known for this board, and a start that has beaten the earlier figure.
    record: usize,
    record_start: Option<Board>,
}

impl Walker {
    /// Cells that `start` lacks are dead.
    pub(crate) fn new(instance: &Instance, start: &Board) -> Self {
        let (height, width) = canvas(instance);
        let mut walker = Self {
            start: start.resized(height, width),
            target: instance.target().resized(height, width),
            is_bounded: !instance.wraps(),
            wrong: Board::blank(height, width),
            errors: 0,
            record: usize::MAX,
            record_start: None,
        };
        if let Some(largest) = Frame::new((height, width), SIDE, instance.delta() as usize) {
            walker.find_errors(&largest);
        }
        walker
    }

    fn find_errors(&mut self, frame: &Frame) {
        let Frame { rows, columns, .. } = frame;
        for row in (0..self.start.height()).step_by(rows.scored.len()) {
            for column in (0..self.start.width()).step_by(columns.scored.len()) {
                let corner = Corner { row, column };
                let wrong = self.wrong_cells(frame, corner, cut(&self.start, frame, corner));
                corner.paste(&mut self.wrong, &rows.scored, &columns.scored, &wrong);
            }
        }
        self.errors = self.wrong.population();
    }

    pub(super) fn errors(&self) -> usize {
        self.errors
    }

    pub(super) fn record(&self) -> usize {
        self.record
    }

    pub(super) fn set_record(&mut self, errors: usize) {
        self.record = errors;
        self.note_record();
    }

    pub(super) fn note_record(&mut self) {
        if self.errors < self.record {
            (self.record, self.record_start) = (self.errors, Some(self.start.clone()));
        }
    }

    /// The start that set the record, at the board's own size, unless it has been taken already.
    pub(super) fn take_record(&mut self) -> Option<Board> {
        let (start, wall) = (self.record_start.take()?, usize::from(self.is_bounded));
        Some(start.resized(start.height() - wall, start.width() - wall))
    }

    /// A tile whose window is centred near a random wrong cell.
    #[inline(always)]
    pub(super) fn aim(&self, frame: &Frame, random: &mut impl Rng) -> Corner {
        let rank = random.random_range(0..self.errors.max(1));
        let (row, column) = self.wrong.nth_alive(rank).unwrap_or_default();
        let mut place = |error: usize, axis: &Axis, length: usize| {
            let centre = axis.window.start.midpoint(axis.window.end);
            let shift = centre + random.random_range(0..=2 * SCATTER);
            ((error + SCATTER) as i32 - shift as i32).rem_euclid(length as i32) as usize
        };
        Corner {
            row: place(row, &frame.rows, self.start.height()),
            column: place(column, &frame.columns, self.start.width()),
        }
    }

    #[inline(always)]
    pub(super) fn fill_lane(&self, frame: &Frame, corner: Corner, tiles: &mut Tiles, lane: usize) {
        let (height, width) = (frame.rows.length, frame.columns.length);
        let rows = lane * height..(lane + 1) * height;
        corner.cut(&self.start, width, &mut tiles.starts[rows.clone()]);
        corner.cut(&self.target, width, &mut tiles.targets[rows.clone()]);
        if self.is_bounded {
            self.cut_inside(corner, width, &mut tiles.insides[rows]);
        }
    }

    /// Takes over a lane's window if that adds at most `tolerance` errors. Other lanes may have
    /// changed the board since this one was filled, so the window is judged afresh.
    #[inline(always)]
    pub(super) fn merge(
        &mut self,
        frame: &Frame,
        corner: Corner,
        annealed: &[u64],
        tolerance: usize,
    ) {
        let Frame { rows, columns, .. } = frame;
        let (mut start, mut is_changed) = (cut(&self.start, frame, corner), false);
        for row in rows.window.clone() {
            let changes = (start[row] ^ annealed[row]) & column_mask(&columns.window);
            start[row] ^= changes;
            is_changed |= changes != 0;
        }
        if !is_changed || self.errors == 0 {
            return;
        }
        let wrong = self.wrong_cells(frame, corner, start);
        let before = count_scored(frame, &cut(&self.wrong, frame, corner));
        let after = count_scored(frame, &wrong);
        if after <= before + tolerance {
            corner.paste(&mut self.start, &rows.window, &columns.window, &start);
            corner.paste(&mut self.wrong, &rows.scored, &columns.scored, &wrong);
            self.errors = self.errors + after - before;
        }
    }

    #[inline(always)]
    fn wrong_cells(&self, frame: &Frame, corner: Corner, mut tile: [u64; SIDE]) -> [u64; SIDE] {
        let (height, width) = (frame.rows.length, frame.columns.length);
        let mut other = [0; SIDE];
        self.cut_inside(corner, width, &mut other[..height]);
        tile::run(&mut tile[..height], &other, width, frame.delta);
        corner.cut(&self.target, width, &mut other[..height]);
        tile.iter_mut().zip(&other[..height]).for_each(|(cells, target)| *cells ^= target);
        tile
    }

    #[inline(always)]
    fn cut_inside(&self, corner: Corner, width: usize, tile: &mut [u64]) {
        tile.fill(low_bits(width));
        if self.is_bounded {
            let wall_row = self.start.height() - 1 - corner.row;
            let wall_column = self.start.width() - 1 - corner.column;
            let wall = if wall_column < width { 1 << wall_column } else { 0 };
            tile.fill(low_bits(width) ^ wall);
            if let Some(row) = tile.get_mut(wall_row) {
                *row = 0;
            }
        }
    }
}

#[inline(always)]
fn cut(board: &Board, frame: &Frame, corner: Corner) -> [u64; SIDE] {
    let mut tile = [0; SIDE];
    corner.cut(board, frame.columns.length, &mut tile[..frame.rows.length]);
    tile
}

#[inline(always)]
fn count_scored(frame: &Frame, tile: &[u64; SIDE]) -> usize {
    let columns = column_mask(&frame.columns.scored);
    let mut count = 0;
    for row in &tile[frame.rows.scored.clone()] {
        count += (row & columns).count_ones() as usize;
    }
    count
}
