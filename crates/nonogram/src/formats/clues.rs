//! Code that the readers share: numbered lines, clue parsing and colour numbering.

use std::collections::HashSet;
use std::fmt::Display;

use itertools::Itertools;
use portfolio_puzzle::input::{Lines, ParseError, text};
use portfolio_puzzle::render::{self, BLACK, Rgb, WHITE, distinct_colour};

use crate::puzzle::MAX_COLOURS;
use crate::{Block, Clue, Puzzle};

/// The maximum size of one puzzle's text. A puzzle of the largest size, with a block in every cell, takes 6 MiB.
pub(super) const MAX_MEBIBYTES: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub(super) number: usize,
    pub(super) text: String,
    /// Whether the file ends in this line, with no line ending.
    is_unterminated: bool,
}

impl Line {
    pub(super) fn next(lines: &mut Lines) -> Result<Option<Self>, ParseError> {
        Ok(lines.advance()?.then(|| Self {
            number: lines.number(),
            text: text(lines.line()).into(),
            is_unterminated: lines.is_unterminated(),
        }))
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub(super) fn is_fence(&self) -> bool {
        self.text == "```"
    }

    pub(super) fn error(&self, cause: impl Display) -> ParseError {
        ParseError::new(self.number, cause)
    }
}

/// Returns an error if the totals of the rows and the columns differ because the file seems to be damaged, so that it
/// is not reported as unsolvable. The signs are that one of `last_lines`, which end the sections, is blank or has no
/// line ending, or that the file does not state its size and some clue is too long for the lines that remain.
pub(super) fn refuse_if_damaged(
    puzzle: Puzzle,
    last_lines: [&Line; 2],
    is_sized: bool,
) -> Result<Puzzle, ParseError> {
    let filled = |clue: &Clue| {
        clue.iter().map(|block| block.length.map(|_| block.min_length())).sum::<Option<usize>>()
    };
    let totals = [puzzle.rows(), puzzle.columns()]
        .map(|clues| clues.iter().map(filled).sum::<Option<usize>>());
    let [Some(rows), Some(columns)] = totals else { return Ok(puzzle) };
    let exceeds = |clues: &[Clue], length| clues.iter().any(|clue| filled(clue) > Some(length));
    let is_cut = !is_sized
        && (exceeds(puzzle.rows(), puzzle.width()) || exceeds(puzzle.columns(), puzzle.height()));
    match last_lines.into_iter().rfind(|line| is_cut || line.is_blank() || line.is_unterminated) {
        Some(line) if rows != columns => Err(line.error(format!(
            "a clue seems to be missing or truncated: the rows have {rows} filled cells, and the columns {columns}"
        ))),
        _ => Ok(puzzle),
    }
}

pub(super) fn without_trailing_blanks(lines: &[Line]) -> &[Line] {
    &lines[..lines.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1)]
}

/// Returns the `count` clue lines of a section. Blank lines count as empty clues, unless exactly `count` lines are not
/// blank. An error points at line number `heading`, and calls the clues `noun`.
pub(super) fn clue_lines(
    count: usize,
    noun: &str,
    heading: usize,
    lines: &[Line],
) -> Result<Vec<Line>, ParseError> {
    let non_blank: Vec<Line> = lines.iter().filter(|line| !line.is_blank()).cloned().collect();
    let used = without_trailing_blanks(lines).len();
    match lines.get(..count) {
        _ if non_blank.len() == count => Ok(non_blank),
        Some(section) if used <= count => Ok(section.to_vec()),
        _ => Err(ParseError::new(heading, format!("expected {count} {noun}, and found {used}"))),
    }
}

/// A block whose colour has not been numbered yet. An empty name means the default colour.
pub(super) struct NamedBlock {
    /// The length in cells, or 0 if the block is blotted.
    pub(super) length: u32,
    pub(super) colour: String,
    pub(super) line: usize,
}

pub(super) type NamedClue = Vec<NamedBlock>;

/// The row clues and the column clues.
pub(super) type Clues = [Vec<NamedClue>; 2];

/// Splits `text` at whitespace, commas and semicolons. It also drops the quotes and `.0` suffixes that spreadsheets
/// add.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| matches!(c, ',' | ';' | '"') || c.is_whitespace());
    words.map(|word| word.strip_suffix(".0").unwrap_or(word)).filter(|word| !word.is_empty())
}

/// Parses a clue made of words such as `3`, `2r` (with a colour) or `?` (blotted). The word `0` adds no block.
pub(super) fn parse_clue(text: &str, line: usize) -> Result<NamedClue, ParseError> {
    let mut clue = Vec::new();
    for word in words(text) {
        let digits = word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len());
        let (length, colour) = match (word.strip_prefix('?'), word[..digits].parse()) {
            (Some(colour), _) => (0, colour),
            (None, Ok(0)) if digits == word.len() => continue,
            (None, Ok(length @ 1..)) if !word.contains(char::REPLACEMENT_CHARACTER) => {
                (length, &word[digits..])
            }
            _ => {
                let cause = format!("\"{word:.20}\" is not the length of a block");
                return Err(ParseError::new(line, cause));
            }
        };
        clue.push(NamedBlock { length, colour: colour.into(), line });
    }
    Ok(clue)
}

pub(super) fn parse_clues(lines: &[Line]) -> Result<Vec<NamedClue>, ParseError> {
    lines.iter().map(|line| parse_clue(&line.text, line.number)).collect()
}

/// Returns the name of each block's colour.
pub(super) fn colour_names(clues: &Clues) -> impl Iterator<Item = &str> {
    clues.iter().flatten().flatten().map(|block| &*block.colour)
}

/// The colours that a file declares, in order of declaration.
pub(super) struct Palette {
    pub(super) background: Rgb,
    declared: Vec<(String, Rgb)>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { background: WHITE, declared: vec![(String::new(), BLACK)] }
    }
}

impl Palette {
    pub(super) fn declare(&mut self, name: &str, rgb: Rgb) {
        self.declared.push((name.into(), rgb));
    }

    /// Declares each undeclared colour in `clues` whose name is a single letter or a CSS colour name.
    pub(super) fn declare_implicit_colours(&mut self, clues: &Clues) {
        let names = colour_names(clues).unique().sorted();
        for name in names.filter(|name| name.chars().all(char::is_alphabetic)).take(2 * MAX_COLOURS)
        {
            if self.declared.iter().all(|(known, _)| known != name) {
                match name.chars().count() {
                    1 => self.declare(name, distinct_colour(self.declared.len() - 1)),
                    _ if csscolorparser::NAMED_COLORS.contains_key(name.into()) => {
                        self.declare(name, parse_colour(name))
                    }
                    _ => {}
                }
            }
        }
    }

    /// Returns the colours that the clues use, in order of declaration. The last declaration of a name wins.
    pub(super) fn in_use(&self, clues: &Clues) -> Vec<&(String, Rgb)> {
        let names: HashSet<&str> = colour_names(clues).collect();
        let latest = self.declared.iter().rev().filter(|(name, _)| names.contains(&**name));
        let mut used = Vec::from_iter(latest.unique_by(|(name, _)| name));
        used.reverse();
        used
    }

    /// Builds the puzzle, numbering the colours in use from 1. An error about the puzzle as a whole points at `line`.
    pub(super) fn puzzle(&self, clues: &Clues, line: usize) -> Result<Puzzle, ParseError> {
        let used = self.in_use(clues);
        if used.len() >= MAX_COLOURS {
            let (count, max) = (used.len(), MAX_COLOURS - 1);
            let cause = format!("the puzzle has {count} colours, and the limit is {max}");
            return Err(ParseError::new(line, cause));
        }
        let block = |NamedBlock { length, colour, line }: &NamedBlock| {
            let index = used.iter().position(|(name, _)| name == colour).ok_or_else(|| {
                ParseError::new(*line, format!("the colour \"{colour:.20}\" is not declared"))
            })?;
            Ok(Block::new(*length, index as u8 + 1))
        };
        let numbered = |clues: &[NamedClue]| -> Result<Vec<Clue>, ParseError> {
            clues.iter().map(|clue| clue.iter().map(block).collect()).collect()
        };
        let puzzle = Puzzle::new(numbered(&clues[0])?, numbered(&clues[1])?)
            .map_err(|cause| ParseError::new(line, cause))?;
        let palette = std::iter::once(self.background).chain(used.iter().map(|&&(_, rgb)| rgb));
        puzzle.with_palette(palette.collect()).map_err(|cause| ParseError::new(line, cause))
    }
}

/// Parses a CSS colour name, hexadecimal digits with or without `#`, or `r, g, b`. Anything else becomes grey rather
/// than an error, because a colour's appearance does not affect the puzzle.
pub(super) fn parse_colour(description: &str) -> Rgb {
    render::parse_colour(description).unwrap_or([128; 3])
}
