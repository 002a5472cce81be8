//! Reads and checks the TOML file that describes a book.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use itertools::Itertools;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::{Label, Source};
use portfolio_puzzle::render::{Font, PageSetup, Paper, parse_binding_margin};
use toml::de::DeTable;
use xxhash_rust::xxh3::xxh3_64;

use super::sources::{PuzzleSource, Seeds};
use super::table::{Reader, Table, Value, items};
use crate::api::convert::MAX_PUZZLES_PER_PAGE;

/// The longest title, name, heading or label.
const MAX_LINE_CHARACTERS: usize = 120;
/// The binding margin of a book that states none, in millimetres.
const DEFAULT_BINDING_MARGIN: f32 = 6.0;

const BOOK_KEYS: [&str; 7] =
    ["title", "subtitle", "author", "paper", "binding_margin", "seed", "section"];

/// The description of a book.
pub(super) struct BookFile {
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) author: String,
    pub(super) setup: PageSetup,
    pub(super) seed: u64,
    pub(super) sections: Vec<Section>,
}

/// The description of one section.
pub(super) struct Section {
    /// The file and line where the section starts.
    pub(super) place: Label,
    pub(super) heading: String,
    /// The paragraphs under the heading.
    pub(super) text: String,
    pub(super) per_page: usize,
    /// The label that replaces each puzzle's grade.
    pub(super) label: Option<String>,
    pub(super) sources: Vec<PuzzleSource>,
}

impl BookFile {
    pub(super) fn read(path: &Path) -> Result<Self, Error> {
        let content = Source::read_text(path).map_err(|cause| Error::unreadable(path, &cause))?;
        let reader = Reader {
            name: path.to_string_lossy().into(),
            content: &content,
            folder: path.parent().unwrap_or(Path::new("")),
        };
        let root = DeTable::parse(&content).map_err(|error| {
            reader.error(error.span().map_or(0, |span| span.start), error.message())
        })?;
        reader.book(Table { start: 0, entries: root.get_ref() })
    }

    /// Returns the files and folders that the book is made from.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.sections.iter().flat_map(|section| &section.sources).flat_map(|source| match source {
            PuzzleSource::Files(input) => input.paths.iter().map(PathBuf::as_path).collect(),
            PuzzleSource::Recipe { recipe, .. } => Vec::from_iter(recipe.picture()),
        })
    }
}

impl<'a> Reader<'a> {
    fn book(&self, root: Table<'a>) -> Result<BookFile, Error> {
        self.check_keys(root, &BOOK_KEYS)?;
        let title = self.require(root, "title", parse_line)?;
        let subtitle = self.get(root, "subtitle", parse_line)?.unwrap_or_default();
        let author = self.get(root, "author", parse_line)?.unwrap_or_default();
        let seed = self
            .get(root, "seed", |text| text.parse().map_err(|_| "expected a whole number".into()))?;
        // Thirty-two bits are enough, and are short enough to copy into the file.
        let seed = seed.unwrap_or(xxh3_64(format!("{title}\n{subtitle}").as_bytes()) >> 32);
        let setup = PageSetup {
            paper: self.get(root, "paper", parse_paper)?.unwrap_or_default(),
            binding_margin: self
                .get(root, "binding_margin", parse_binding_margin)?
                .unwrap_or(DEFAULT_BINDING_MARGIN),
        };
        let mut seeds = Seeds::new(seed);
        let section = |value: &'a Value<'a>| {
            let start = value.span().start;
            let entries = value
                .get_ref()
                .as_table()
                .ok_or_else(|| self.error(start, "start each section with [[section]]"))?;
            self.section(Table { start, entries }, &mut seeds)
        };
        let sections: Vec<_> =
            root.entries.get("section").map_or(&[][..], items).iter().map(section).try_collect()?;
        if sections.is_empty() {
            return Err(self.error(0, "the book has no [[section]]"));
        }

        Ok(BookFile { title, subtitle, author, setup, seed, sections })
    }

    fn section(&self, table: Table<'a>, seeds: &mut Seeds) -> Result<Section, Error> {
        let sources = self.sources(table, seeds)?;
        Ok(Section {
            place: self.place(table.start),
            heading: self.require(table, "heading", parse_line)?,
            text: self.get(table, "text", parse_text)?.unwrap_or_default(),
            per_page: self
                .get(table, "per_page", |text| parse_count(text, 1..=MAX_PUZZLES_PER_PAGE))?
                .unwrap_or(1),
            label: self.get(table, "label", parse_line)?,
            sources,
        })
    }
}

fn parse_text(text: &str) -> Result<String, String> {
    let letters = text.replace(char::is_whitespace, "");
    match [Font::Regular, Font::Bold].into_iter().find_map(|font| font.first_missing(&letters)) {
        _ if text.contains(char::REPLACEMENT_CHARACTER) => {
            Err("it is not valid UTF-8: save the file in that encoding".into())
        }
        Some(letter) => Err(format!("the book's font, DejaVu Sans, has no character {letter:?}")),
        None => Ok(text.into()),
    }
}

pub(super) fn parse_line(text: &str) -> Result<String, String> {
    if text.chars().count() > MAX_LINE_CHARACTERS {
        return Err(format!("it has over {MAX_LINE_CHARACTERS} characters"));
    }
    parse_text(&text.split_whitespace().join(" "))
}

fn parse_paper(text: &str) -> Result<Paper, String> {
    Paper::from_str(text, true).map_err(|_| "expected a4, a5, letter or 6x9".into())
}

pub(super) fn parse_count(text: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| range.contains(count));
    count
        .ok_or_else(|| format!("expected a whole number from {} to {}", range.start(), range.end()))
}
