//! Instances and answers as pictures.

use crate::race::{Outcome, Problem};
use crate::render::Sheet;

/// A puzzle that can be drawn.
pub(crate) trait Draw: Problem {
    type Sheet: Sheet;

    /// The first answer or, failing that, the instance, on squared paper. It may mark where the second differs.
    fn sheet(instance: &Self::Instance, answers: [Option<&Self::Answer>; 2])
    -> Option<Self::Sheet>;

    /// The result on a terminal that has this many columns, if it fits.
    fn picture(
        instance: &Self::Instance,
        outcome: &Outcome<Self::Answer>,
        columns: usize,
    ) -> Option<String>;
}
