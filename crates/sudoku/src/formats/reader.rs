//! Streams the puzzles of a text file, which may mix one-line puzzles, tables and grids with titles and remarks.
//!
//! After a one-line 9x9, each line first tries the fast path, [`line::parse_plain`]. Any other line is classified as
//! JSON, a heading, a comment, a table row, whole puzzles, a grid row or prose. Grid rows collect in a [`Block`]. Every
//! puzzle then passes through [`Sections`], because later lines may declare that it is a variant.

use std::sync::Arc;

use portfolio_puzzle::input::{
    Json, Label, Lines, ParseError, Splitter, UniqueIds, error_value, is_divider, is_prose,
    split_cells, text,
};
use portfolio_puzzle::{Entry, Evidence};

use super::block::{Block, GridLine, Interpretation};
use super::line::{self, PuzzleText};
use super::notation::Symbol;
use super::row::{self, Row};
use super::sections::{Sections, heading_in, is_extension};
use super::table::Table;
use super::variants::declared::{self, RegionMap};
use super::{Options, OriginalLine, Tag, candidates, json, variants};
use crate::{Puzzle, Shape, Sudoku};

const SKIPPED_WARNING: &str =
    "this may be a sudoku, or part of one, but it could not be read and is skipped";

pub(super) struct Reader {
    lines: Lines,
    /// The shape that the user asked for.
    boxes: Option<Shape>,
    keep_lines: bool,
    ignores_drawings: bool,
    table: Option<Table>,
    header: Option<Arc<[u8]>>,
    /// Whether the current line has more than one puzzle.
    is_line_shared: bool,
    ids: UniqueIds,
    block: Block,
    sections: Sections,
    /// The shape of the last puzzle, if it was on one line.
    one_line_shape: Option<Shape>,
    /// The number of coming lines that start with a pandas index, which must be stripped.
    indexed_rows: usize,
    /// Whether the last puzzle was a grid, and only rows and dividers have followed it.
    follows_grid: bool,
    has_ended: bool,
}

impl Iterator for Reader {
    type Item = Entry<Sudoku>;

    fn next(&mut self) -> Option<Entry<Sudoku>> {
        loop {
            // If reading from a pipe could block, do not keep the held puzzle waiting for the next line.
            if self.lines.may_block() && !self.sections.is_in_sections() {
                self.sections.release();
            }
            match self.sections.pop() {
                None if !self.has_ended => {}
                entry => return entry,
            }
            match self.lines.advance() {
                Ok(true)
                    if self.expects_plain_line()
                        && let Some(puzzle) =
                            line::parse_plain(self.lines.line(), self.table.is_some()) =>
                {
                    if let Some(earlier) =
                        self.sections.replace_held((self.tag(self.lines.label()), Ok(puzzle)))
                    {
                        return Some(earlier);
                    }
                }
                Ok(true) => self.take_line(),
                Ok(false) => self.end(None),
                Err(cause) => self.end(Some(cause.to_string())),
            }
        }
    }
}

impl Reader {
    pub(super) fn new(
        lines: Lines,
        Options { r#box: boxes, ignore_drawings, keep_lines }: Options,
    ) -> Self {
        Self {
            lines,
            boxes,
            keep_lines,
            ignores_drawings: ignore_drawings,
            table: None,
            header: None,
            is_line_shared: false,
            ids: UniqueIds::default(),
            block: Block::default(),
            sections: Sections::default(),
            one_line_shape: None,
            indexed_rows: 0,
            follows_grid: false,
            has_ended: false,
        }
    }

    #[inline]
    fn tag(&self, label: Label) -> Tag {
        // At the end of the file, the last line's number remains but its text is gone.
        let is_current = || label.line == self.lines.label().line && !self.lines.line().is_empty();
        let is_kept = self.keep_lines && !self.is_line_shared && is_current();
        let original =
            || OriginalLine { line: self.lines.line().into(), header: self.header.clone() };
        Tag { original: is_kept.then(original).map(Box::new), ..label.into() }
    }

    fn expects_plain_line(&self) -> bool {
        self.one_line_shape == Some(Shape::CLASSIC)
            && self.sections.allows_fast_path()
            && self.table.as_ref().is_none_or(Table::starts_with_puzzle)
            && self.block.is_empty()
    }

    fn take_line(&mut self) {
        if let Some(value) = Json::read(&mut self.lines) {
            self.end_paragraph();
            return self.take_json(value);
        }
        self.join_record();
        let mut line = text(self.lines.line()).into_owned();
        if self.table.is_none() && self.take_labels(&mut line) {
            return self.end_paragraph();
        }
        // In a table, an id such as `#12` does not start a comment.
        let is_table_row = || {
            self.table.as_ref().is_some_and(|table| !table.starts_with_puzzle())
                && line.chars().nth(1).is_some_and(char::is_alphanumeric)
                && line::has_cells(&line)
        };
        if self.lines.is_fence() {
            self.end_paragraph();
        } else if let Some(heading) = heading_in(&line) {
            self.end_paragraph();
            self.sections.apply_heading(heading);
        } else if line::is_comment(&line) && !is_table_row() {
            self.follows_grid &= !self.block.is_empty();
            match declared::declared_by(line::scanned_prefix(&line)) {
                Some(rules) => self.sections.declare(rules),
                None => self.sections.note_prose(),
            }
        } else if line.trim().is_empty() && !line.contains("\t\t\t") {
            if !self.block.add_gap() {
                self.end_paragraph();
            }
        } else if self.sections.take_cage(&line, || PuzzleText::find(&line).is_some()) {
        } else if is_dashes_or_delimiters(&line)
            || !self.take_table_row(&line)
                && !self.take_variants(&line)
                && !self.take_whole_puzzles(&line)
        {
            self.take_row(line::scanned_prefix(&line));
        }
    }

    /// Extends the current line to the end of its CSV record, if it is a row of a table or may be a header.
    fn join_record(&mut self) {
        let line = self.lines.line();
        let Some(quote) = memchr::memchr(b'"', line) else { return };
        if let Some(table) = &mut self.table {
            table.splitter.split_record(&mut self.lines);
        } else if let [b'a'..=b'z' | b'A'..=b'Z', .., delimiter @ (b',' | b';' | b'\t')] =
            line[..quote]
        {
            Splitter::new(delimiter).split_record(&mut self.lines);
        }
    }

    /// Returns true if `line` holds column labels. Otherwise removes its index, if the last labels announced one.
    fn take_labels(&mut self, line: &mut String) -> bool {
        if let Some(labels) = row::column_labels(line::scanned_prefix(line)) {
            // Up to 36 columns are one grid. More are a table with a puzzle in each row.
            let rows = if labels.count <= Shape::MAX_SIDE { labels.count } else { usize::MAX };
            self.indexed_rows = if labels.has_index { rows } else { 0 };
            return true;
        }
        if self.indexed_rows > 0 && line.contains(char::is_alphanumeric) && !line::is_comment(line)
        {
            let cells = split_cells(line).get(1..).unwrap_or_default().join(",");
            // A final comma keeps an empty last cell between walls from being taken for a trailing delimiter.
            *line = if cells.ends_with(',') && line.contains('|') { cells + "," } else { cells };
            self.indexed_rows -= 1;
        }
        false
    }

    fn take_json(&mut self, value: Result<Json, ParseError>) {
        let (source, mut last) = (self.lines.label().source, None);
        for parsed in
            json::SCHEMA.read(value, |found| json::read(found, self.boxes, self.ignores_drawings))
        {
            // In a list of pairs, a solution follows its puzzle with no key.
            let is_solution = |(last, full): (&Puzzle, &Puzzle)| {
                last != full
                    && is_extension(last, full)
                    && !full.givens().cells().contains(&0)
                    && full.has_standard_rules()
            };
            if !last.as_ref().zip(parsed.puzzle.as_ref().ok()).is_some_and(is_solution) {
                last = parsed.puzzle.clone().ok();
                let (label, puzzle) = self.ids.admit_parsed(&source, parsed);
                self.sections.add((label.into(), puzzle));
            }
        }
    }

    /// Reads `line` as a row of the current table. Returns false if it is not one.
    fn take_table_row(&mut self, line: &str) -> bool {
        let Some(fields) = self.table.as_mut().and_then(|table| table.split(line.as_bytes()))
        else {
            return false;
        };
        let field = text(fields.puzzle).into_owned();
        // A title with a comma can be mistaken for a header. A short line after it is more likely a row of a grid.
        let is_short = line.len() < 32 && self.one_line_shape.is_none() && field.len() < 16;
        if is_short && !line::is_rounded_number(&field) && error_value(&field).is_none() {
            return false;
        }
        let id = Some(text(fields.id).into_owned()).filter(|id| !id.is_empty());
        let plain = line::parse_plain(fields.puzzle, true);
        let rules = fields.rules;
        if plain.is_none() && Table::from_header(line.as_bytes()).is_some() {
            return false;
        }
        let label = self.lines.label().named(id);
        let puzzle = plain.filter(|_| self.boxes.is_none()).map(Ok);
        let puzzle = puzzle.or_else(|| variants::read_field(&field, self.ignores_drawings));
        let puzzle = puzzle.unwrap_or_else(|| self.parse_one_line(&PuzzleText::of_field(&field)));
        let rounded =
            line::is_zero_padded(field.as_bytes()).then(|| line::TURNED_INTO_NUMBER.into());
        self.add_one_line(
            label,
            &field,
            rounded.map_or(puzzle, Err).and_then(|puzzle| rules.apply(puzzle)),
        );
        true
    }

    /// Reads the links or the other one-line variants in `line`. Returns false if there are none.
    fn take_variants(&mut self, line: &str) -> bool {
        let puzzles = variants::read_line(line, self.ignores_drawings);
        let has_any = !puzzles.is_empty();
        for (index, puzzle) in puzzles.into_iter().enumerate() {
            self.end_paragraph();
            let label = self.lines.label().numbered(index + 1);
            let puzzle = puzzle.map_err(|cause| label.locate(cause));
            let unreadable = puzzle.is_err().then(|| line.trim().into());
            self.sections.add((Tag { unreadable, ..label.into() }, puzzle));
        }
        has_any
    }

    /// Reads the one-line puzzles in `line`. Returns false if there are none.
    fn take_whole_puzzles(&mut self, line: &str) -> bool {
        let label = self.lines.label();
        let start = line::scanned_prefix(line);
        let marks = candidates::marks_in(start).filter(|marks| candidates::has_choice(marks));
        let is_lost = || {
            line::is_rounded_number(start) && PuzzleText::find(start).is_none() && !is_prose(start)
        };
        let special = match marks.map(<[u16; 81]>::try_from) {
            Some(Ok(marks)) => Some(Ok(Puzzle::from_marks(marks))),
            Some(Err(_)) => return false,
            None => candidates::library_line(start)
                .or_else(|| is_lost().then(|| Err(line::TURNED_INTO_NUMBER.into()))),
        };
        if let Some(puzzle) = special {
            self.end_block();
            self.add_one_line(label, start, puzzle);
            return true;
        }
        let Some(first) =
            PuzzleText::find(line).filter(|first| !is_divider(start) && !first.is_decoration())
        else {
            return false;
        };
        // Set the shape before ending the block, so that the pending lines are read as neighbours of this puzzle.
        self.one_line_shape =
            self.parse_one_line(&first).ok().map(|puzzle| puzzle.shape()).or(self.one_line_shape);
        self.end_block();
        let further = first.later_grids(line);
        if further.is_empty() && first.map().is_some_and(|map| self.sections.apply_map(&map)) {
            return true;
        }
        let (mut last, mut number): (Option<Puzzle>, usize) = (None, 0);
        let rules = declared::declared_by(start).unwrap_or_default();
        self.is_line_shared = !further.iter().all(PuzzleText::is_full);
        for puzzle_text in std::iter::once(first).chain(further) {
            let puzzle = self.parse_one_line(&puzzle_text);
            match (puzzle_text.map(), &last, &puzzle) {
                (Some(map), Some(_), _) => drop(self.sections.apply_map(&map)),
                // A full grid after a puzzle is normally its solution, and is ignored.
                (None, Some(last), Ok(full))
                    if puzzle_text.is_full() && is_extension(last, full) => {}
                (None, None, _) if puzzle_text.is_full() && number > 0 => {}
                (None, Some(_), _) if puzzle_text.is_full() => self
                    .lines
                    .warn("skipped a full grid that is not a solution of the puzzle before it"),
                (map, ..) => {
                    (last, number) = (puzzle.clone().ok(), number + 1);
                    let puzzle = map
                        .map(lone_map_error)
                        .map_or(puzzle, Err)
                        .and_then(|puzzle| rules.apply(puzzle));
                    self.add_one_line(label.clone().numbered(number), puzzle_text.text, puzzle);
                }
            }
        }
        self.is_line_shared = false;
        true
    }

    fn take_row(&mut self, line: &str) {
        let may_be_divider = is_dashes_or_delimiters(line);
        if may_be_divider && line.contains('-') && line.contains('|') {
            self.block.drop_markdown_header();
        }
        if is_divider(line) && (!may_be_divider || line.contains(':')) {
            return self.block.add_divider();
        }
        let Some(row) = Row::read(line) else {
            return if may_be_divider { self.block.add_divider() } else { self.take_prose(line) };
        };
        // A lone number is not a truncated puzzle: it is a puzzle count, a puzzle's number, or a box size.
        let is_truncated = self.one_line_shape.is_some() && !is_number(line);
        let line = GridLine { line: self.lines.number(), text: line.into(), row, may_be_divider };
        if line.row.symbols.len() >= 4 || is_truncated || !self.block.is_empty() {
            self.block.add(line);
        } else if !may_be_divider {
            self.take_stray(&line);
        }
        while let Some(title) = self.block.take_title() {
            self.take_stray(&title);
        }
        if self.block.is_complete() {
            let spare = self.block.take_spare_row(self.boxes);
            self.end_block();
            if let Some(row) = spare {
                self.block.add(row);
            }
        }
    }

    fn take_prose(&mut self, line: &str) {
        self.end_paragraph();
        if let Some(table) = Table::from_header(line.as_bytes()) {
            (self.table, self.header) = (Some(table), Some(self.lines.line().into()));
        } else if let Some(rules) = declared::declared_by(line) {
            self.sections.declare(rules);
        } else if error_value(line.trim()).is_some() || line.starts_with('#') {
            let cause = format!("expected a puzzle, but found \"{line:.20}\"");
            self.add_one_line(self.lines.label(), line, Err(cause));
        } else if line::has_cells(line) {
            self.lines.warn(SKIPPED_WARNING);
        } else {
            self.sections.note_prose();
        }
    }

    /// Reads a row that belongs to no grid. It is a small puzzle, a truncated puzzle, or a remark such as a date.
    fn take_stray(&mut self, GridLine { line, text, row, .. }: &GridLine) {
        let puzzle_text = PuzzleText { text, symbols: row.symbols.clone() };
        let count = row.symbols.len();
        let has_only_cells = text.trim().chars().all(|c| c.is_ascii_digit() || c == '.');
        let is_among_lines = self.one_line_shape.is_some();
        let label = Label::at_line(&self.lines.label().source, *line);
        let is_remark = count < 9 && (is_number(text) || !is_among_lines);
        let error = row.symbols.iter().find(|symbol| matches!(symbol, Symbol::Error(_)));
        if let Some(Symbol::Error(value)) = error {
            self.add_one_line(label, text, Err(format!("\"{value}\" is not a digit or a blank")));
        } else if puzzle_text.is_decoration() || is_remark {
            if (self.table.is_some()
                || *line == self.lines.number() && self.lines.is_unterminated())
                && !is_divider(text)
            {
                self.lines.warnings.at(*line, SKIPPED_WARNING);
            }
        } else if count >= 16 || has_only_cells && is_among_lines {
            let puzzle = self.parse_one_line(&puzzle_text);
            self.add_one_line(label, text, puzzle);
        } else if row.evidence(text, false) == Some(Evidence::Proof) {
            let message = label.locate("this row of a sudoku belongs to no complete grid");
            if !(self.follows_grid && self.sections.invalidate_held(message.clone())) {
                self.sections.add((label.into(), Err(message)));
            }
        } else if has_only_cells || line::has_cells(text) || row.evidence(text, true).is_some() {
            self.lines.warnings.at(*line, SKIPPED_WARNING);
        }
    }

    /// Parses a one-line puzzle. After a 9x9, a shorter line is reported as truncated, even if it has a 4x4's length.
    fn parse_one_line(&self, puzzle_text: &PuzzleText<'_>) -> Result<Puzzle, String> {
        let is_truncated =
            |shape: &Shape| *shape == Shape::CLASSIC && puzzle_text.symbols.len() < shape.area();
        let has_bad_length = |_: &Shape| Shape::of_area(puzzle_text.symbols.len()).is_none();
        let expected =
            self.one_line_shape.filter(|shape| is_truncated(shape) || has_bad_length(shape));
        puzzle_text.read(self.boxes.or(expected))
    }

    fn add_one_line(&mut self, label: Label, source_text: &str, puzzle: Result<Puzzle, String>) {
        self.one_line_shape = puzzle.as_ref().ok().map(Puzzle::shape).or(self.one_line_shape);
        let puzzle = puzzle.map_err(|cause| label.locate(cause));
        let (label, puzzle) = match &self.table {
            Some(table) if !table.starts_with_puzzle() => self.ids.admit(label, puzzle),
            _ => (label, puzzle),
        };
        let unreadable = puzzle.is_err().then(|| source_text.trim().into());
        self.sections.add((Tag { unreadable, ..self.tag(label) }, puzzle));
    }

    /// Ends the block at a line that separates puzzles, such as a blank line or a title.
    fn end_paragraph(&mut self) {
        self.end_block();
        self.follows_grid = false;
    }

    fn end_block(&mut self) {
        let block = std::mem::take(&mut self.block);
        let Some(first) = block.rows().next() else { return };
        let label = Label::at_line(&self.lines.label().source, first.line);
        match block.interpret(self.boxes, self.one_line_shape, &self.lines.warnings) {
            Interpretation::Rows => block.rows().for_each(|row| self.take_stray(row)),
            Interpretation::RegionMap(map) if self.sections.apply_map(&map) => {}
            Interpretation::RegionMap(map) => {
                let error = ParseError::new(first.line, lone_map_error(map));
                self.sections.add(error.entry(&label.source));
            }
            Interpretation::Grid(grid) => {
                let grid = grid.map_err(|error| error.locate(&label.source));
                (self.one_line_shape, self.follows_grid) = (None, true);
                self.sections.add((label.into(), grid));
            }
        }
    }

    fn end(&mut self, failure: Option<String>) {
        self.end_block();
        self.sections.end();
        self.has_ended = true;
        let if_empty =
            (!self.sections.has_entries).then(|| "there is no sudoku in the file".into());
        if let Some(cause) = failure.or(if_empty) {
            let Label { source, line, .. } = self.lines.label();
            self.sections.add(ParseError::new(line, cause).entry(&source));
            self.sections.release();
        }
    }
}

fn lone_map_error(map: RegionMap) -> String {
    match map {
        RegionMap::Boxes => "this is a map of the boxes, not a puzzle".into(),
        RegionMap::Jigsaw(_) | RegionMap::Cages => {
            "this is a map of regions, and no puzzle comes before it".into()
        }
    }
}

/// Returns whether the line is a single number, such as a count, a year or a rating.
fn is_number(line: &str) -> bool {
    line.trim().starts_with(|c| matches!(c, '1'..='9')) && line.trim().parse::<f64>().is_ok()
}

/// Returns whether the line has only dashes and delimiters, so that it could be a divider or a row of blanks.
fn is_dashes_or_delimiters(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || "-|,;:".contains(c))
}
