//! A rectangle on the plane.

use serde::{Deserialize, Serialize};

use super::Board;

/// Rows and columns count from the target's first cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Region {
    pub(crate) top: isize,
    pub(crate) left: isize,
    pub(crate) height: usize,
    pub(crate) width: usize,
}

impl Region {
    pub(crate) fn of(board: &Board) -> Self {
        Self { top: 0, left: 0, height: board.height(), width: board.width() }
    }

    /// Larger by so many cells on each side.
    pub(crate) fn grown(self, cells: u32) -> Self {
        let (shift, more) = (cells as isize, 2 * cells as usize);
        let Self { top, left, height, width } = self;
        Self { top: top - shift, left: left - shift, height: height + more, width: width + more }
    }

    /// The cells that the two share, if any.
    pub(crate) fn within(self, other: Self) -> Self {
        let (top, left) = (self.top.max(other.top), self.left.max(other.left));
        let height = (self.bottom().min(other.bottom()) - top).max(0) as usize;
        Self { top, left, height, width: (self.right().min(other.right()) - left).max(0) as usize }
    }

    /// The same cells, counted from the first cell of `frame`.
    pub(crate) fn seen_from(self, frame: Self) -> Self {
        Self { top: self.top - frame.top, left: self.left - frame.left, ..self }
    }

    pub(crate) fn contains(self, row: isize, column: isize) -> bool {
        (self.top..self.bottom()).contains(&row) && (self.left..self.right()).contains(&column)
    }

    /// The row after the last.
    pub(crate) fn bottom(self) -> isize {
        self.top + self.height as isize
    }

    /// The column after the last.
    pub(crate) fn right(self) -> isize {
        self.left + self.width as isize
    }

    pub(crate) fn size(self) -> (usize, usize) {
        (self.height, self.width)
    }

    pub(crate) fn area(self) -> usize {
        self.height.saturating_mul(self.width)
    }

    /// A board of this size, from what `is_alive` says of each cell's place on the plane.
    pub(crate) fn board(self, is_alive: impl Fn(isize, isize) -> bool) -> Board {
        Board::from_fn(self.height, self.width, |row, column| {
            is_alive(self.top + row as isize, self.left + column as isize)
        })
    }
}
