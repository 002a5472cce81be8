//! Puzzle-independent input: opens files, and reads them as lines, tables, JSON, XML or images.

mod cells;
mod decode;
mod ids;
mod json;
mod lines;
mod literal;
mod markup;
mod picture;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod warnings;
mod xml;

use std::sync::{Arc, LazyLock};

pub use cells::{ColumnLabels, WALLS, error_value, is_comment, is_divider, is_prose, split_cells};
use compact_str::{CompactString, ToCompactString};
pub use ids::UniqueIds;
pub use json::{Found, Json, Schema};
pub use lines::{Lines, text};
pub use picture::read_image;
pub use source::{Converter, Source, extension};
pub use table::{DELIMITERS, Splitter, whole_number};
pub use warnings::{Listener, Warnings};
pub use xml::Element;

/// An error in a file. It is displayed as its cause alone.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct ParseError {
    /// The line of the error, counted from 1.
    pub line: usize,
    /// What is wrong.
    pub cause: String,
}

impl ParseError {
    /// Creates an error about `line`.
    pub fn new(line: usize, cause: impl std::fmt::Display) -> Self {
        Self { line, cause: cause.to_string() }
    }

    /// Formats `source:line: cause`.
    pub fn locate(self, source: &Arc<str>) -> String {
        Label::at_line(source, self.line).locate(self.cause)
    }

    /// Returns the invalid entry that stands for this error.
    pub fn entry<T: From<Label>, I>(self, source: &Arc<str>) -> (T, Result<I, String>) {
        (Label::at_line(source, self.line).into(), Err(self.locate(source)))
    }
}

/// The result of reading one puzzle.
pub struct Parsed<T> {
    /// The puzzle's id, if the file gives it one.
    pub id: Option<String>,
    /// The line where the puzzle starts.
    pub line: usize,
    /// The puzzle, or the reason why it is invalid.
    pub puzzle: Result<T, ParseError>,
}

impl<T> From<ParseError> for Parsed<T> {
    fn from(error: ParseError) -> Self {
        Self { id: None, line: error.line, puzzle: Err(error) }
    }
}

impl From<ParseError> for std::io::Error {
    fn from(error: ParseError) -> Self {
        Self::other(error)
    }
}

/// Identifies an instance by where it came from. No two instances have both the same id and the same source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// See [`Label::id`].
    #[doc(hidden)]
    pub id: CompactString,
    /// See [`Label::source`].
    #[doc(hidden)]
    pub source: Arc<str>,
    /// See [`Label::line`].
    #[doc(hidden)]
    pub line: usize,
}

impl AsRef<Self> for Label {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Label {
    /// Returns the instance's id in its file, or the number of its first line if the file gives it no id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns the file's path, or `-` for standard input.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Returns the line where the instance starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Creates a label whose id is the line number.
    #[doc(hidden)]
    #[inline]
    pub fn at_line(source: &Arc<str>, line: usize) -> Self {
        Self { id: line.to_compact_string(), source: Arc::clone(source), line }
    }

    /// The source of the instances that come from no file.
    #[doc(hidden)]
    pub const MEMORY: &str = "memory";

    /// Returns the label of an instance in memory: its entry in `labels`, or else one that gives its position.
    #[doc(hidden)]
    pub fn of_instance(labels: &[Option<Self>], index: usize) -> Self {
        static SOURCE: LazyLock<Arc<str>> = LazyLock::new(|| Label::MEMORY.into());
        labels.get(index).cloned().flatten().unwrap_or_else(|| Self::at_line(&SOURCE, index + 1))
    }

    /// Returns whether the instance comes from no file. If so, `line` is its position among the instances, from 1.
    #[doc(hidden)]
    pub fn is_in_memory(&self) -> bool {
        *self.source == *Self::MEMORY && self.is_unnamed()
    }

    /// Returns whether the id is just the line number.
    pub(crate) fn is_unnamed(&self) -> bool {
        self.id.parse() == Ok(self.line)
    }

    /// Labels the `number`th instance on one line, counted from 1. The second and later ones get the id `LINE.NUMBER`.
    #[doc(hidden)]
    pub fn numbered(self, number: usize) -> Self {
        let id = (number > 1).then(|| format!("{}.{number}", self.line));
        self.named(id)
    }

    /// Replaces the id with `id`, if that is `Some`.
    #[doc(hidden)]
    pub fn named(self, id: Option<impl Into<CompactString>>) -> Self {
        Self { id: id.map_or(self.id, Into::into), ..self }
    }

    /// Formats `file:line: cause`, as compilers do.
    #[doc(hidden)]
    pub fn locate(&self, cause: impl std::fmt::Display) -> String {
        format!("{}:{}: {cause}", self.source, self.line)
    }
}
