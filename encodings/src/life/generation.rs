//! The literals of one generation's cells.

use super::{Outside, Region};
use crate::Lit;

pub(super) struct Generation {
    region: Region,
    outside: Outside,
    /// `None` for a cell that does not matter.
    cells: Vec<Option<Lit>>,
}

impl Generation {
    pub(super) fn new(
        region: Region,
        outside: Outside,
        mut literal: impl FnMut(isize, isize) -> Option<Lit>,
    ) -> Self {
        let cells = region.cells().map(|(row, column)| literal(row, column)).collect();
        Self { region, outside, cells }
    }

    /// The row, column and literal of each cell that matters.
    pub(super) fn cells(&self) -> impl Iterator<Item = (isize, isize, Lit)> {
        let cells = self.region.cells().zip(&self.cells);
        cells.filter_map(|((row, column), &literal)| Some((row, column, literal?)))
    }

    /// Any cell of the plane, inside the region or not.
    pub(super) fn cell(&self, row: isize, column: isize) -> Lit {
        self.literal(row, column).unwrap_or(Lit::FALSE)
    }

    /// Whether this cell of the generation before has a say in one that matters.
    pub(super) fn depends_on(&self, row: isize, column: isize) -> bool {
        (0..9).any(|k| self.literal(row + k / 3 - 1, column + k % 3 - 1).is_some())
    }

    fn literal(&self, row: isize, column: isize) -> Option<Lit> {
        let Region { top, left, height, width } = self.region;
        self.cells[self.place(row - top, height)? * width + self.place(column - left, width)?]
    }

    fn place(&self, offset: isize, length: usize) -> Option<usize> {
        let offset = match self.outside {
            Outside::Wrapped => offset.checked_rem_euclid(length as isize)?,
            Outside::Dead => offset,
        };
        usize::try_from(offset).ok().filter(|&offset| offset < length)
    }
}
