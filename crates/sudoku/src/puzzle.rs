//! A sudoku: its givens, its pencil marks, or the rules of a variant.

use std::sync::Arc;

use portfolio_puzzle::Grid;

use super::formats::Notation;
use super::sliced::CELLS;
use super::variant::Extras;
use super::{Classic, Shape};

/// A sudoku from 4x4 to 36x36. It can be parsed from any one-line format that `solve` reads, including
/// the link of a variant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    shape: Shape,
    givens: Grid,
    /// For a pencil-mark puzzle, the mask of digits that each cell allows.
    marks: Option<Box<[u16; CELLS]>>,
    /// A variant's rules. They are behind a pointer, because a puzzle of over 128 bytes is measurably slower to move.
    extras: Option<Arc<Extras>>,
    /// The notation of the puzzle's file, which is also used to write its solutions.
    pub(super) notation: Notation,
}

/// The error from building or parsing a malformed puzzle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidPuzzle(pub(super) String);

impl Puzzle {
    /// Creates a puzzle from its givens, where 0 is a blank. Givens may clash, which makes the puzzle unsolvable.
    ///
    /// # Errors
    /// If the grid does not have the shape's size, or holds a number above the shape's side.
    pub fn new(shape: Shape, givens: Grid) -> Result<Self, InvalidPuzzle> {
        let (side, height, width) = (shape.side(), givens.height(), givens.width());
        if (height, width) != (side, side) {
            return Err(InvalidPuzzle(format!(
                "the grid is {height}x{width}, but its box size needs a {side}x{side} grid"
            )));
        }
        if let Some(given) = givens.cells().iter().find(|&&given| usize::from(given) > side) {
            return Err(InvalidPuzzle(format!(
                "this sudoku has no digit {given}: use 1 to {side}, or 0 for a blank"
            )));
        }
        Ok(Self::unchecked(shape, givens))
    }

    /// Like [`Puzzle::new`], for givens that are known to fit the shape.
    pub(super) fn unchecked(shape: Shape, givens: Grid) -> Self {
        Self { shape, givens, marks: None, extras: None, notation: Notation::usual(shape) }
    }

    /// Creates a 9x9 pencil-mark puzzle from a mask of allowed digits for each cell, with digit 1 as the lowest bit.
    pub fn from_marks(marks: [u16; 81]) -> Self {
        let marks = marks.map(|allowed| allowed & Shape::CLASSIC.all_digits() as u16);
        let given = |allowed: u16| if allowed.is_power_of_two() { allowed.ilog2() + 1 } else { 0 };
        let givens = marks.map(|allowed| given(allowed) as u8);
        Self { marks: Some(Box::new(marks)), ..Self::classic(&givens) }
    }

    pub(super) fn with_extras(self, extras: Option<Arc<Extras>>) -> Self {
        Self { extras, ..self }
    }

    #[inline]
    pub(super) fn extras(&self) -> Option<&Extras> {
        self.extras.as_deref()
    }

    /// Returns whether the shape and [`Puzzle::allowed`] describe the whole puzzle.
    #[inline]
    pub(super) fn has_standard_rules(&self) -> bool {
        // Every field is named, so that a new one does not compile until it is considered here.
        let Self { shape: _, givens: _, marks: _, notation: _, extras } = self;
        extras.is_none()
    }

    /// Creates a plain 9x9. The caller must ensure that no given is above 9.
    #[inline]
    pub(super) fn classic(givens: &[u8; CELLS]) -> Self {
        let givens = Grid::from_cells(9, givens);
        Self {
            shape: Shape::CLASSIC,
            givens,
            marks: None,
            extras: None,
            notation: Notation::FromOne,
        }
    }

    /// Returns the size of the grid and of its boxes. A variant's irregular regions take the place of these boxes.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Returns a grid with the digit of each cell that allows only one, and 0 elsewhere.
    #[inline]
    pub fn givens(&self) -> &Grid {
        &self.givens
    }

    /// Returns the number of [givens](Puzzle::givens).
    pub fn given_count(&self) -> usize {
        self.givens.cells().iter().filter(|&&digit| digit != 0).count()
    }

    /// Returns the puzzle as a plain 9x9, unless it has another size, pencil marks or further rules.
    #[inline]
    #[doc(hidden)]
    pub fn as_classic(&self) -> Option<Classic> {
        self.givens.cells().try_into().ok().filter(|_| self.is_classic()).map(Classic)
    }

    #[inline]
    pub(crate) fn is_classic(&self) -> bool {
        self.shape == Shape::CLASSIC && self.marks.is_none() && self.has_standard_rules()
    }

    /// Returns whether the puzzle is given as the digits that each cell allows, rather than as givens.
    pub fn has_pencil_marks(&self) -> bool {
        self.marks.is_some()
    }

    #[inline]
    pub(super) fn marks(&self) -> Option<&[u16; CELLS]> {
        self.marks.as_deref()
    }

    /// Returns a mask of each cell's allowed digits, before any propagation, with digit 1 as the lowest bit.
    #[doc(hidden)]
    pub fn allowed(&self) -> Vec<u64> {
        let of_given =
            |&given: &u8| given.checked_sub(1).map_or(self.shape.all_digits(), |d| 1 << d);
        match self.marks() {
            Some(marks) => marks.map(u64::from).into(),
            None => self.givens.cells().iter().map(of_given).collect(),
        }
    }
}
