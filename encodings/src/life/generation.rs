//! The literals of one generation's cells.

use super::{Outside, Region};
use crate::Lit;

pub(super) struct Generation {
    pub(super) region: Region,
    outside: Outside,
    cells: Vec<Lit>,
}

impl Generation {
    pub(super) fn new(
        region: Region,
        outside: Outside,
        mut literal: impl FnMut(isize, isize) -> Lit,
    ) -> Self {
        let cells = region.cells().map(|(row, column)| literal(row, column)).collect();
        Self { region, outside, cells }
    }

    /// Any cell of the plane, inside the region or not.
    pub(super) fn cell(&self, row: isize, column: isize) -> Lit {
        let Region { top, left, height, width } = self.region;
        match (self.place(row - top, height), self.place(column - left, width)) {
            (Some(row), Some(column)) => self.cells[row * width + column],
            _ => Lit::FALSE,
        }
    }

    fn place(&self, offset: isize, length: usize) -> Option<usize> {
        let offset = match self.outside {
            Outside::Wrapped => offset.checked_rem_euclid(length as isize)?,
            Outside::Dead => offset,
        };
        usize::try_from(offset).ok().filter(|&offset| offset < length)
    }

    pub(super) fn into_cells(self) -> Vec<Lit> {
        self.cells
    }
}
