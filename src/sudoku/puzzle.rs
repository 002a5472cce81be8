//! A sudoku: its givens, or its pencil marks.

use super::Shape;
use super::formats::Notation;
use super::sliced::CELLS;
use crate::Grid;

/// A sudoku from 4x4 to 36x36. It can be parsed from any one-line layout that `solve` reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    shape: Shape,
    givens: Grid,
    marks: Option<Box<[u16; CELLS]>>,
    /// How its file spelt it, and so how its solutions are spelt.
    pub(super) notation: Notation,
}

/// Why there is no such puzzle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidPuzzle(pub(super) String);

impl Puzzle {
    /// In `givens`, 0 is a blank. Givens that clash make a puzzle that is unsolvable.
    ///
    /// # Errors
    /// If the grid does not have the shape's size, or holds too high a number.
    pub fn new(shape: Shape, givens: Grid) -> Result<Self, InvalidPuzzle> {
        let (side, height, width) = (shape.side(), givens.height(), givens.width());
        if (height, width) != (side, side) {
            return Err(InvalidPuzzle(format!(
                "the grid has {height} rows of {width}, and its boxes need {side} of {side}"
            )));
        }
        match givens.cells().iter().find(|&&given| usize::from(given) > side) {
            Some(given) => Err(InvalidPuzzle(format!("{given} is no digit from 1 to {side}"))),
            None => Ok(Self { shape, givens, marks: None, notation: Notation::usual(shape) }),
        }
    }

    /// A 9x9 pencil-mark puzzle: the digits that each cell allows, with 1 as the lowest bit.
    pub fn from_marks(marks: [u16; 81]) -> Self {
        let marks = marks.map(|allowed| allowed & Shape::CLASSIC.all_digits() as u16);
        let given = |allowed: u16| if allowed.is_power_of_two() { allowed.ilog2() + 1 } else { 0 };
        let givens = marks.map(|allowed| given(allowed) as u8);
        Self { marks: Some(Box::new(marks)), ..Self::classic(&givens) }
    }

    /// No given may be above 9.
    #[inline]
    pub(super) fn classic(givens: &[u8; CELLS]) -> Self {
        let givens = Grid::from_cells(9, givens);
        Self { shape: Shape::CLASSIC, givens, marks: None, notation: Notation::FromOne }
    }

    /// Its size and its boxes.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The digit of each cell that allows only one, and 0 elsewhere.
    #[inline]
    pub fn givens(&self) -> &Grid {
        &self.givens
    }

    /// The givens, if it is a 9x9 with no pencil marks.
    #[inline]
    pub(super) fn as_classic(&self) -> Option<&[u8; CELLS]> {
        self.givens.cells().try_into().ok().filter(|_| self.marks.is_none())
    }

    #[inline]
    pub(super) fn marks(&self) -> Option<&[u16; CELLS]> {
        self.marks.as_deref()
    }

    /// The digits that each cell allows by itself, with 1 as the lowest bit.
    pub(super) fn allowed(&self) -> Vec<u64> {
        let of_given =
            |&given: &u8| given.checked_sub(1).map_or(self.shape.all_digits(), |d| 1 << d);
        match self.marks() {
            Some(marks) => marks.map(u64::from).into(),
            None => self.givens.cells().iter().map(of_given).collect(),
        }
    }
}
