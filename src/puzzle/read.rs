//! Instances from text.

use crate::input::{Label, Lines};
use crate::race::Problem;

/// An instance, or the message that names its file, line and fault.
pub(crate) type Entry<P> = (<P as ReadInstances>::Tag, Result<<P as Problem>::Instance, String>);
pub(crate) type Entries<P> = Box<dyn Iterator<Item = Entry<P>> + Send>;

/// How well one line shows what its file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// It stands unless one of the next few lines proves otherwise.
    Hint,
    Proof,
}

/// A puzzle that has file formats.
pub(crate) trait ReadInstances: Problem {
    const INPUT_FORMATS: &'static [&'static str];

    /// An instance's label, and whatever else its writers need to know of its origin.
    type Tag: AsRef<Label> + From<Label> + Send + 'static;
    /// What the user may say in place of the file.
    type Overrides: Default + Send + 'static;

    /// Whether this line shows that its file holds such puzzles. Blank lines are not asked about.
    fn recognises(line: &[u8], is_first: bool) -> Option<Evidence>;

    /// Whether a file that looks like puzzles holds their answers instead. Consumes nothing.
    fn holds_answers(_lines: &mut Lines) -> bool {
        false
    }

    /// `format` is the layout that the user named, if any.
    fn read(lines: Lines, format: Option<&str>, overrides: &Self::Overrides) -> Entries<Self>;

    /// A file of a few quick instances.
    fn sample() -> Vec<u8>;
}
