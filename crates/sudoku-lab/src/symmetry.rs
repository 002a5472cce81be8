//! The symmetries that the pattern of a sudoku's clues can have.

/// The symmetry of the pattern of a sudoku's clues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Symmetry {
    /// No symmetry
    #[default]
    None,
    /// The same after a half turn
    Rotate180,
    /// The same after a quarter turn
    Rotate90,
    /// The left half mirrors the right
    Mirror,
    /// The top half mirrors the bottom
    Flip,
    /// Mirrored in the diagonal from top left to bottom right
    Diagonal,
}

impl Symmetry {
    /// Returns the cell that `cell` maps to, in a grid with `side` rows.
    pub(crate) fn image(self, side: usize, cell: usize) -> usize {
        let (row, column, last) = (cell / side, cell % side, side - 1);
        let (row, column) = match self {
            Self::None => (row, column),
            Self::Rotate180 => (last - row, last - column),
            Self::Rotate90 => (column, last - row),
            Self::Mirror => (row, last - column),
            Self::Flip => (last - row, column),
            Self::Diagonal => (column, row),
        };
        side * row + column
    }

    /// Returns `cell` and its distinct images under the symmetry.
    pub(crate) fn orbit(self, side: usize, cell: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(cell), move |&last| {
            Some(self.image(side, last)).filter(|&image| image != cell)
        })
    }

    /// Returns the lowest cell of each orbit.
    pub(crate) fn representatives(self, side: usize) -> impl Iterator<Item = usize> {
        (0..side * side).filter(move |&cell| self.orbit(side, cell).all(|other| other >= cell))
    }

    /// Returns whether a pattern of `clues` clues can have this symmetry. Cells come in groups of two or four, except
    /// those that are their own image.
    #[doc(hidden)]
    pub fn allows(self, side: usize, clues: usize) -> bool {
        let fixed = (0..side * side).filter(|&cell| self.image(side, cell) == cell).count();
        clues % self.orbit(side, 1).count() <= fixed
    }
}
