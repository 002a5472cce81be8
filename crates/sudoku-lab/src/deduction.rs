//! One step of a solving path, in a form that suits a sudoku of any size.

use std::fmt;

use super::explainer::RatingTenths;

/// A row, a column or a box, with its index from 0. Boxes are counted row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Unit {
    Row(usize),
    Column(usize),
    Box(usize),
}

/// Names the unit as a person would, counting from 1.
impl fmt::Display for Unit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, index) = match self {
            Self::Row(index) => ("row", index),
            Self::Column(index) => ("column", index),
            Self::Box(index) => ("box", index),
        };
        write!(formatter, "{kind} {}", index + 1)
    }
}

/// A cell's index, and a digit counted from 1.
pub type Candidate = (usize, usize);

/// One application of a technique, which places a digit or removes candidates.
#[derive(Clone, Debug)]
pub struct Deduction {
    /// The technique's name.
    pub technique: &'static str,
    /// The step's difficulty.
    pub rating: RatingTenths,
    /// The units that the technique works in. Wings, loops and chains have none, because they span the grid.
    pub units: Vec<Unit>,
    /// The cells that the deduction is based on, in order.
    pub cells: Vec<usize>,
    /// The digit that the step places, if any.
    pub placed: Option<Candidate>,
    /// The candidates that the step removes, in order. Those that merely conflict with `placed` are not listed.
    pub removed: Vec<Candidate>,
}
