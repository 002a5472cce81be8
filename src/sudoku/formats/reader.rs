//! Streams the puzzles of any text: lines, tables and grids, among titles and remarks.

use std::collections::VecDeque;

use super::Tag;
use super::block::{Block, Numbered};
use super::line::{self, Spelling};
use super::row::{self, Row};
use super::table::Table;
use crate::input::{Label, Lines, UniqueIds, text};
use crate::puzzle::Entry;
use crate::sudoku::{Puzzle, Shape, Sudoku};

pub(super) struct Reader {
    lines: Lines,
    /// The shape that the user asked for.
    boxes: Option<Shape>,
    table: Option<Table>,
    ids: UniqueIds,
    block: Block,
    ready: VecDeque<Entry<Sudoku>>,
    /// The shape of the last puzzle, if it was on one line. Among those, every line must be one.
    one_line_shape: Option<Shape>,
    /// The first word of the last prose before any puzzle. Such titles may come again.
    title: Option<String>,
    /// In a section of a `.sdk` file that holds a player's progress.
    is_skipping: bool,
    /// So many of the next lines open with pandas' index.
    indexed_rows: usize,
    has_found: bool,
    has_ended: bool,
}

impl Iterator for Reader {
    type Item = Entry<Sudoku>;

    fn next(&mut self) -> Option<Entry<Sudoku>> {
        while self.ready.is_empty() && !self.has_ended {
            match self.lines.advance() {
                Ok(true) if self.expects_plain_line() => match line::plain(self.lines.line()) {
                    Some(puzzle) => return Some((self.lines.label().into(), Ok(puzzle))),
                    None => self.take_line(),
                },
                Ok(true) => self.take_line(),
                Ok(false) => self.end(None),
                Err(cause) => self.end(Some(cause.to_string())),
            }
        }
        self.ready.pop_front()
    }
}

impl Reader {
    pub(super) fn new(lines: Lines, boxes: Option<Shape>) -> Self {
        Self {
            lines,
            boxes,
            table: None,
            ids: UniqueIds::default(),
            block: Block::default(),
            ready: VecDeque::new(),
            one_line_shape: None,
            title: None,
            is_skipping: false,
            indexed_rows: 0,
            has_found: false,
            has_ended: false,
        }
    }

    fn expects_plain_line(&self) -> bool {
        self.one_line_shape == Some(Shape::CLASSIC)
            && !self.is_skipping
            && self.table.as_ref().is_none_or(Table::starts_with_puzzle)
            && self.block.is_empty()
    }

    fn take_line(&mut self) {
        let bytes = self.lines.line();
        let mut line = text(&bytes[..bytes.len().min(line::LONGEST)]).into_owned();
        if let Some(count) = row::counts_indexed_columns(&line) {
            self.indexed_rows = count;
            return self.end_block();
        }
        if self.indexed_rows > 0 && !line.trim().is_empty() {
            line.drain(..line.find(row::DELIMITERS).map_or(0, |end| end + 1));
            self.indexed_rows -= 1;
        }
        if let Some(section) = section_named_by(&line) {
            self.end_block();
            self.is_skipping = !section.eq_ignore_ascii_case("puzzle");
        } else if self.is_skipping || line::is_comment(&line) {
        } else if line.trim().is_empty() && !line.contains("\t\t\t") {
            if !self.block.add_gap() {
                self.end_block();
            }
        } else if is_faint(&line) || !self.take_table_row(&line) {
            self.take_text(&line);
        }
    }

    fn take_table_row(&mut self, line: &str) -> bool {
        let Some(fields) = self.table.as_mut().and_then(|table| table.split(line.as_bytes()))
        else {
            return false;
        };
        // A title with a comma can pass for a header, and the rows of a grid are short.
        if line.len() < 32 && self.one_line_shape.is_none() && fields.puzzle.len() < 16 {
            return false;
        }
        let id = Some(text(fields.id).into_owned()).filter(|id| !id.is_empty());
        let (field, plain) = (text(fields.puzzle).into_owned(), line::plain(fields.puzzle));
        if plain.is_none() && Table::from_header(line.as_bytes()).is_some() {
            return false;
        }
        let label = self.lines.label().named(id);
        let puzzle = plain.filter(|_| self.boxes.is_none()).map(Ok);
        let puzzle = puzzle.unwrap_or_else(|| self.read_alone(&Spelling::of_field(&field)));
        self.add_alone(label, &field, puzzle);
        true
    }

    fn take_text(&mut self, line: &str) {
        let (is_rule, label) = (row::is_rule(line), self.lines.label());
        let is_faint = is_faint(line);
        if is_rule && !is_faint {
            return self.block.add_rule();
        }
        if let Some(spelling) = Spelling::find(line).filter(|_| !is_faint) {
            let puzzle = self.read_alone(&spelling);
            // The lines before it are judged as lines among one-line puzzles.
            self.one_line_shape = puzzle.as_ref().ok().map(Puzzle::shape).or(self.one_line_shape);
            self.end_block();
            return self.add_alone(label, spelling.text, puzzle);
        }
        let Some(row) = Row::read(line) else {
            return if is_faint { self.block.add_rule() } else { self.take_prose(line) };
        };
        // A number alone counts the puzzles, numbers the next, or gives the size of its boxes.
        if row.symbols.len() >= 4 || !self.block.is_empty() || self.one_line_shape.is_some() {
            let (text, may_be_a_rule) = (line.to_owned(), is_faint);
            self.block.add(Numbered { line: label.line, text, row, may_be_a_rule });
        }
        if self.block.is_complete() {
            self.end_block();
        }
    }

    fn take_prose(&mut self, line: &str) {
        self.end_block();
        let first_word = line.split_whitespace().next().map(str::to_owned);
        if let Some(table) = Table::from_header(line.as_bytes()) {
            self.table = Some(table);
        } else if !self.has_found {
            self.title = first_word;
        } else if self.one_line_shape.is_some() && first_word != self.title {
            self.add_alone(self.lines.label(), line, Err("there is no sudoku on this line".into()));
        }
    }

    /// Among 9x9s, a shorter line is one that was cut, whatever its length.
    fn read_alone(&self, spelling: &Spelling<'_>) -> Result<Puzzle, String> {
        let is_cut =
            |shape: &Shape| *shape == Shape::CLASSIC && spelling.symbols.len() < shape.area();
        let is_misfit = |_: &Shape| Shape::of_area(spelling.symbols.len()).is_none();
        let expected = self.one_line_shape.filter(|shape| is_cut(shape) || is_misfit(shape));
        spelling.read(self.boxes.or(expected))
    }

    fn add_alone(&mut self, label: Label, spelt: &str, puzzle: Result<Puzzle, String>) {
        self.one_line_shape = puzzle.as_ref().ok().map(Puzzle::shape).or(self.one_line_shape);
        let puzzle = puzzle.map_err(|cause| label.blame(cause));
        let (label, puzzle) = match &self.table {
            Some(table) if !table.starts_with_puzzle() => self.ids.admit(label, puzzle),
            _ => (label, puzzle),
        };
        let unreadable = puzzle.is_err().then(|| spelt.trim().into());
        self.add((Tag { label, unreadable }, puzzle));
    }

    fn add(&mut self, entry: Entry<Sudoku>) {
        self.has_found = true;
        self.ready.push_back(entry);
    }

    fn end_block(&mut self) {
        let block = std::mem::take(&mut self.block);
        let source = self.lines.label().source;
        let Some(first) = block.rows().next() else { return };
        let grid = block.read(self.boxes);
        if block.holds_small_puzzles() || (self.one_line_shape.is_some() && grid.is_err()) {
            for Numbered { line, text, row, .. } in block.rows() {
                let is_count =
                    !self.has_found && text.trim().len() < 9 && text.trim().parse::<u32>().is_ok();
                if !is_count {
                    let puzzle = self.read_alone(&Spelling { text, symbols: row.symbols.clone() });
                    self.add_alone(Label::at_line(&source, *line), text, puzzle);
                }
            }
        } else {
            self.one_line_shape = None;
            let grid = grid.map_err(|(line, cause)| Label::at_line(&source, line).blame(cause));
            self.add((Label::at_line(&source, first.line).into(), grid));
        }
    }

    fn end(&mut self, failure: Option<String>) {
        self.end_block();
        self.has_ended = true;
        if let Some(cause) =
            failure.or((!self.has_found).then(|| "there is no sudoku in it".into()))
        {
            let label = self.lines.label();
            let message = label.blame(cause);
            self.add((label.into(), Err(message)));
        }
    }
}

fn is_faint(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || "-|,;".contains(c))
}

fn section_named_by(line: &str) -> Option<&str> {
    let name = line.trim().strip_prefix('[')?.strip_suffix(']')?;
    (name.len() > 1 && name.chars().all(char::is_alphabetic)).then_some(name)
}
