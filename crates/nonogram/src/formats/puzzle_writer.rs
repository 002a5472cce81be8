//! Writes puzzles in each of the supported output formats.

use std::io::{self, Write};

use itertools::Itertools;
use portfolio_puzzle::output::{escape_controls, escape_markup};
use portfolio_puzzle::render::{BLACK, WHITE, hex};
use serde_json::{Value, json};

use super::{non, tournament, webpbn};
use crate::puzzle::Credit;
use crate::{Block, Clue, Puzzle};

/// A file format that nonograms can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum PuzzleFormat {
    /// The .non format: one puzzle
    Non,
    /// A tournament set: square puzzles in black and white
    #[value(alias = "tournament")]
    Txt,
    /// webpbn's XML: any number of puzzles
    Xml,
    /// Any number of puzzles in the .non format
    Nonpack,
    /// A line of JSON for each puzzle
    #[value(alias = "nonogram-json")]
    Json,
    /// Wilk's format: one puzzle in black and white
    Nin,
    /// Olšák's format: one puzzle in black and white
    Mk,
    /// webpbn's .cwd export: one puzzle in black and white
    Cwd,
}

impl PuzzleFormat {
    /// Returns whether one file can hold `count` puzzles of this shape. `colours` includes the background.
    pub fn holds(self, count: usize, (height, width, colours): (usize, usize, usize)) -> bool {
        match self {
            Self::Non => count == 1,
            Self::Txt => height == width && colours == 2,
            Self::Xml | Self::Nonpack | Self::Json => true,
            Self::Nin | Self::Mk | Self::Cwd => count == 1 && colours == 2,
        }
    }

    /// Returns whether the format stores the title, the colours and the saved cells.
    pub fn has_metadata(self) -> bool {
        matches!(self, Self::Non | Self::Nonpack | Self::Xml)
    }

    /// Names the parts of `puzzle` that would be lost by writing it in this format.
    pub(crate) fn losses(self, puzzle: &Puzzle) -> Vec<&'static str> {
        let is_non = matches!(self, Self::Non | Self::Nonpack);
        let has_metadata = self.has_metadata();
        let lost =
            |credit: &&Credit| !has_metadata || (self == Self::Xml && **credit == Credit::License);
        let credits = puzzle.credits.keys().filter(lost).map(|credit| match credit {
            Credit::Title => "the title",
            Credit::Author => "the author",
            Credit::Copyright => "the copyright",
            Credit::License => "the licence",
            Credit::Catalogue => "the source",
            Credit::Description => "the description",
        });
        let is_partial = |&set: &u32| set != puzzle.all_colours() && !set.is_power_of_two();
        let loses_saved = puzzle
            .saved()
            .is_some_and(|saved| !has_metadata || is_non && saved.iter().any(is_partial));
        let loses_colours = !has_metadata && puzzle.palette() != [WHITE, BLACK];
        let others = [(loses_colours, "how the colours look"), (loses_saved, "saved cells")];
        credits
            .chain(others.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)))
            .collect()
    }

    /// Writes a whole file, given each puzzle with its id.
    pub(crate) fn write(
        self,
        out: &mut impl Write,
        puzzles: impl Iterator<Item = (String, Puzzle)>,
    ) -> io::Result<()> {
        out.write_all(self.opening())?;
        for (number, (id, puzzle)) in (1..).zip(puzzles) {
            self.write_one(out, number, &id, &puzzle)?;
        }
        out.write_all(self.ending())
    }

    /// Returns the text that goes before the first puzzle of a file.
    pub fn opening(self) -> &'static [u8] {
        if self == Self::Xml { b"<?xml version=\"1.0\"?>\n<puzzleset>\n" } else { b"" }
    }

    /// Returns the text that goes after the last puzzle of a file.
    pub fn ending(self) -> &'static [u8] {
        if self == Self::Xml { b"</puzzleset>\n" } else { b"" }
    }

    /// Writes one puzzle of a file. `number` counts from 1.
    pub fn write_one(
        self,
        out: &mut impl Write,
        number: usize,
        id: &str,
        puzzle: &Puzzle,
    ) -> io::Result<()> {
        let (height, width) = (puzzle.height(), puzzle.width());
        let [rows, columns] =
            [puzzle.rows(), puzzle.columns()].map(|clues| format_clues(clues, " ", false));
        match self {
            Self::Non | Self::Nonpack => {
                out.write_all(if number > 1 { b"====\n" } else { b"" })?;
                write_non(out, puzzle)
            }
            Self::Xml => write_xml(out, id, puzzle),
            Self::Txt => tournament::write_puzzle(out, number, puzzle),
            Self::Json => writeln!(out, "{}", as_json(id, puzzle)),
            Self::Nin => write!(out, "{width} {height}\n{rows}{columns}"),
            Self::Mk => write!(out, "{height} {width}\n{rows}#\n{columns}"),
            Self::Cwd => write!(out, "{height}\n{width}\n{rows}\n{columns}"),
        }
    }
}

/// The letter for each colour number. The readers number undeclared letters in this same order.
const COLOUR_LETTERS: &str = " abcdefghijklmnopqrstuvwxyzàáâãä";

fn letter(colour: u8) -> char {
    COLOUR_LETTERS.chars().nth(colour.into()).unwrap_or('?')
}

fn format_clues(clues: &[Clue], separator: &str, has_letters: bool) -> impl std::fmt::Display {
    let word = move |block: &Block| {
        if has_letters { format!("{block}{}", letter(block.colour)) } else { block.to_string() }
    };
    clues.iter().format_with("", move |clue, write| {
        if clue.is_empty() {
            return write(&"0\n");
        }
        write(&format_args!("{}\n", clue.iter().map(word).format(separator)))
    })
}

fn write_non(out: &mut impl Write, puzzle: &Puzzle) -> io::Result<()> {
    for (key, credit) in non::CREDITS.iter().unique_by(|(_, credit)| *credit as u8) {
        if let Some(text) = puzzle.credits.get(credit) {
            let text = escape_controls(&text.split_whitespace().join(" "))
                .replace('\\', r"\\")
                .replace('"', "\\\"");
            // A reader decodes HTML's entities, so an ampersand that looks like one must be escaped.
            let has_entity = html_escape::decode_html_entities(&text) != text;
            let text = if has_entity { text.replace('&', "&amp;") } else { text };
            writeln!(out, "{key} \"{text}\"")?;
        }
    }
    writeln!(out, "width {}\nheight {}", puzzle.width(), puzzle.height())?;
    let palette = puzzle.palette();
    let has_letters = puzzle.colours() > 2 || puzzle.rgb(1) != BLACK;
    if palette[0] != WHITE {
        writeln!(out, "color background #{}", hex(palette[0]))?;
    }
    for (colour, &rgb) in (0..).zip(&palette).skip(1).filter(|_| has_letters) {
        writeln!(out, "color {} #{}", letter(colour), hex(rgb))?;
    }
    let [rows, columns] =
        [puzzle.rows(), puzzle.columns()].map(|clues| format_clues(clues, ",", has_letters));
    write!(out, "\nrows\n{rows}\ncolumns\n{columns}")?;
    let symbol = |&colours: &u32| match colours {
        1 => '0',
        2 if !has_letters => '1',
        _ if colours.is_power_of_two() => letter(colours.ilog2() as u8),
        _ => '?',
    };
    if let Some(saved) = puzzle.saved() {
        writeln!(out, "\nsaved \"{}\"", saved.iter().map(symbol).format(""))?;
    }
    Ok(())
}

fn write_xml(out: &mut impl Write, id: &str, puzzle: &Puzzle) -> io::Result<()> {
    const SYMBOLS: &[u8] = b".XabcdefghijklmnopqrstuvwxyzABCD";
    let symbol = |colour: usize| char::from(SYMBOLS[colour]);
    let name = |colour: u8| match colour {
        0 => "white".to_owned(),
        1 => "black".to_owned(),
        _ => format!("colour{colour}"),
    };
    writeln!(out, "<puzzle type=\"grid\" defaultcolor=\"black\">\n<id>{}</id>", escape_markup(id))?;
    for (element, credit) in webpbn::CREDITS {
        if let Some(text) = puzzle.credits.get(&credit) {
            writeln!(out, "<{element}>{}</{element}>", escape_markup(text))?;
        }
    }
    for (colour, rgb) in (0..).zip(puzzle.palette()) {
        let (name, symbol, rgb) = (name(colour), symbol(colour.into()), hex(rgb));
        writeln!(out, "<color name=\"{name}\" char=\"{symbol}\">{rgb}</color>")?;
    }
    for (kind, clues) in [("columns", puzzle.columns()), ("rows", puzzle.rows())] {
        writeln!(out, "<clues type=\"{kind}\">")?;
        for clue in clues {
            let count = |block: &Block| {
                let length = block.length.unwrap_or(0);
                format!("<count color=\"{}\">{length}</count>", name(block.colour))
            };
            writeln!(out, "<line>{}</line>", clue.iter().map(count).format(""))?;
        }
        writeln!(out, "</clues>")?;
    }
    if let Some(saved) = puzzle.saved() {
        let cell = |&colours: &u32| match colours {
            _ if colours == puzzle.all_colours() => "?".into(),
            _ if colours.is_power_of_two() => symbol(colours.ilog2() as usize).into(),
            _ => format!(
                "[{}]",
                (0..32).filter(|colour| colours >> colour & 1 == 1).map(symbol).format("")
            ),
        };
        let rows = saved
            .chunks(puzzle.width())
            .map(|row| format!("|{}|\n", row.iter().map(cell).format("")));
        writeln!(out, "<solution type=\"saved\"><image>\n{}</image></solution>", rows.format(""))?;
    }
    writeln!(out, "</puzzle>")
}

fn as_json(id: &str, puzzle: &Puzzle) -> Value {
    let block = |block: &Block| match block.length {
        _ if puzzle.colours() > 2 => json!(format!("{block}{}", letter(block.colour))),
        Some(length) => json!(length),
        None => json!("?"),
    };
    let clues = |clues: &[Clue]| {
        Value::from_iter(clues.iter().map(|clue| Value::from_iter(clue.iter().map(block))))
    };
    json!({ "id": id, "rows": clues(puzzle.rows()), "columns": clues(puzzle.columns()) })
}
