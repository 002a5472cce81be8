//! Reads the input of the sudoku tools in batches, and tracks how much of it has been processed.

use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::Label;
use portfolio_race::Stop;
use portfolio_sudoku::formats::OriginalLine;
use portfolio_sudoku::{Puzzle, Sudoku};
use portfolio_sudoku_lab::Classic;

use crate::api::event::{Message, Reporter};
use crate::api::sources::Sources;

/// The kind of puzzle that a tool takes.
pub(super) trait Subject: Sized + Send + 'static {
    /// Converts a puzzle, or says why the tool cannot take it.
    fn admit(puzzle: Puzzle) -> Result<Self, &'static str>;
}

impl Subject for Classic {
    fn admit(puzzle: Puzzle) -> Result<Self, &'static str> {
        puzzle.as_classic().ok_or(match puzzle.variant() {
            Some(_) => "this command takes only classic sudokus, and this puzzle is a variant",
            None => "this command takes 9x9s with no pencil marks",
        })
    }
}

impl Subject for Puzzle {
    fn admit(puzzle: Self) -> Result<Self, &'static str> {
        if puzzle.has_pencil_marks() {
            Err("this command takes no pencil marks")
        } else {
            Ok(puzzle)
        }
    }
}

/// One puzzle of the input.
pub(super) struct Line<T = Classic> {
    pub(super) label: Label,
    pub(super) clues: T,
    /// The text that the puzzle was read from, if it was kept.
    pub(super) original: Option<Box<OriginalLine>>,
}

/// A stream of puzzles that remembers where processing stopped.
pub(super) struct Feed<T = Classic> {
    lines: crate::api::feed::Feed<Line<T>>,
    first_unprocessed: Option<Label>,
}

impl<T: Subject> Feed<T> {
    pub(super) fn start(
        sources: Sources,
        stop: Stop,
        report: impl Fn(Message) + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let groups = std::iter::once_with(move || sources.groups_telling(report)).flatten();
        let lines = groups.flat_map(|group| group.entries::<Sudoku>()).map(|(mut tag, puzzle)| {
            let original = tag.original.take();
            let label: &Label = tag.as_ref();
            let clues =
                puzzle.and_then(|puzzle| T::admit(puzzle).map_err(|cause| label.locate(cause)));
            let clues = clues.map_err(|message| Error::input(message).about(label))?;
            Ok(Line { label: label.clone(), clues, original })
        });
        Ok(Self { lines: crate::api::feed::Feed::start(lines, stop)?, first_unprocessed: None })
    }

    /// Returns up to `max_size` puzzles, or `None` once the input has ended or the run has stopped. Unreadable lines
    /// are reported.
    pub(super) fn batch(
        &mut self,
        max_size: usize,
        reporter: &mut Reporter<'_>,
    ) -> Option<Vec<Line<T>>> {
        self.lines.batch(max_size, reporter)
    }

    /// Records that only the first `count` lines of `batch` were processed.
    pub(super) fn note_done(&mut self, batch: &[Line<T>], count: usize) {
        self.first_unprocessed =
            self.first_unprocessed.take().or(batch.get(count).map(|line| line.label.clone()));
    }

    /// Returns whether the whole input was processed, and warns if it was not.
    pub(super) fn finish(mut self, reporter: &mut Reporter<'_>) -> bool {
        let first_unprocessed = self
            .first_unprocessed
            .take()
            .or_else(|| self.lines.first_unread().map(|line| line.label));
        match first_unprocessed {
            None if self.lines.is_exhausted() => return true,
            None => reporter.warning("stopped before the end of the input"),
            Some(label) => reporter.warning(&format!(
                "stopped early: the input from {}:{} onwards was not processed",
                label.source, label.line
            )),
        }
        false
    }
}
