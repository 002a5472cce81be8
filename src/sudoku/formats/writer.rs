//! Writes results in each output format, and puzzles a line each.

use std::io::{self, Write};

use compact_str::ToCompactString;
use serde::Serialize;

use super::Tag;
use crate::Grid;
use crate::family::{Counting, Writer};
use crate::output::{Destination, Format, csv_field, printable};
use crate::race::Outcome;
use crate::record::Record;
use crate::render::write_pictures;
use crate::sudoku::picture::Picture;
use crate::sudoku::{Puzzle, Sudoku};

pub(crate) struct AnswerWriter {
    format: Format,
    counting: Counting,
    is_started: bool,
    line: Vec<u8>,
    /// A picture states its size before anything else, so its parts wait here.
    pictures: Vec<Picture>,
}

impl Writer<Sudoku> for AnswerWriter {
    fn new(format: Format, counting: Counting) -> Self {
        Self { format, counting, is_started: false, line: Vec::new(), pictures: Vec::new() }
    }

    fn write(
        &mut self,
        out: &mut Destination,
        tag: &Tag,
        puzzle: Option<&Puzzle>,
        outcome: &Outcome<Grid>,
    ) -> io::Result<()> {
        self.line.clear();
        let spelt = || tag.unreadable.as_deref().unwrap_or_default();
        match (self.format, puzzle) {
            (Format::Jsonl, _) => {
                let details = puzzle.map(Details::new);
                Record::new::<Sudoku>(&tag.label, outcome, self.counting.wanted, details)
                    .write(out)?;
            }
            (Format::Txt, Some(puzzle)) => self.spell_line(puzzle, outcome),
            (Format::Txt, None) => {
                writeln!(self.line, "{}:?:", printable(spelt()).replace(':', " "))?
            }
            (Format::Csv, _) => {
                if !self.is_started {
                    self.line.extend(b"puzzle,solution\n");
                }
                match puzzle {
                    Some(puzzle) => self.spell_rows(puzzle, outcome),
                    None => writeln!(self.line, "{},", csv_field(&printable(spelt())))?,
                }
            }
            (_, Some(puzzle)) => self.pictures.push(Picture::new(puzzle, outcome)),
            (_, None) => return Ok(()),
        }
        self.is_started = true;
        out.write_all(&self.line)
    }

    fn finish(self, out: &mut Destination) -> io::Result<bool> {
        if self.is_started {
            write_pictures(out, self.format, &self.pictures)?;
        }
        Ok(self.is_started)
    }
}

impl AnswerWriter {
    /// Listed solutions follow the first, each after a colon.
    fn spell_line(&mut self, puzzle: &Puzzle, outcome: &Outcome<Grid>) {
        puzzle.append_to(&mut self.line);
        self.line.push(b':');
        self.line.extend_from_slice(outcome.solutions.to_compact_string().as_bytes());
        self.line.extend((!outcome.exhausted).then_some(b'+'));
        for solution in shown(outcome, self.counting) {
            self.line.push(b':');
            puzzle.notation.write(&mut self.line, solution);
        }
        self.line.push(b'\n');
    }

    fn spell_rows(&mut self, puzzle: &Puzzle, outcome: &Outcome<Grid>) {
        for solution in shown(outcome, self.counting) {
            puzzle.append_to(&mut self.line);
            self.line.push(b',');
            puzzle.notation.write(&mut self.line, solution);
            self.line.push(b'\n');
        }
    }
}

/// The first solution, which is empty if there is none, and the others if they are to be listed.
fn shown(outcome: &Outcome<Grid>, counting: Counting) -> impl Iterator<Item = &[u8]> {
    let first = outcome.best.as_ref().map_or(&[][..], |best| best.answer().cells());
    let others = if counting.lists { &outcome.others[..] } else { &[] };
    std::iter::once(first).chain(others.iter().map(|other| other.answer().cells()))
}

/// A sudoku's own field of a record.
#[derive(Serialize)]
struct Details {
    /// The rows and columns of a box, where they differ.
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    boxes: Option<[usize; 2]>,
}

impl Details {
    fn new(puzzle: &Puzzle) -> Self {
        let boxes = [puzzle.shape().box_height(), puzzle.shape().box_width()];
        Self { boxes: Some(boxes).filter(|[rows, columns]| rows != columns) }
    }
}

pub(crate) fn write_puzzles(
    out: &mut impl Write,
    mut puzzles: impl Iterator<Item = Puzzle>,
) -> io::Result<()> {
    puzzles.try_for_each(|puzzle| writeln!(out, "{puzzle}"))
}
