//! Reads and checks the TOML file that describes a book.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use itertools::Itertools;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::{Label, Source};
use portfolio_puzzle::render::{Font, PageSetup, Paper, parse_binding_margin};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use xxhash_rust::xxh3::xxh3_64;

use super::contents::MAX_PUZZLES;
use crate::api::convert::MAX_PUZZLES_PER_PAGE;
use crate::{Input, Keywords, PuzzleKind, Recipe};

/// The longest title, name, heading or label.
const MAX_LINE_CHARACTERS: usize = 120;
/// The binding margin of a book that states none, in millimetres.
const DEFAULT_BINDING_MARGIN: f32 = 6.0;

const BOOK_KEYS: [&str; 7] =
    ["title", "subtitle", "author", "paper", "binding_margin", "seed", "section"];
/// The keys of every section. It must also have exactly one of [`SOURCE_KEYS`].
const SECTION_KEYS: [&str; 4] = ["heading", "text", "per_page", "label"];
const SOURCE_KEYS: [&str; 3] = ["puzzles", "generate", "pictures"];
/// The options for reading files that a section with `puzzles` may have.
const INPUT_KEYS: [&str; 4] = ["input_format", "box", "saved", "ignore_drawings"];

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

/// Where some of a section's puzzles come from.
pub(super) enum PuzzleSource {
    Files(Box<Input>),
    Recipe { place: Label, recipe: Box<Recipe>, count: usize, seed: u64 },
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

type Value<'a> = Spanned<DeValue<'a>>;

#[derive(Clone, Copy)]
struct Table<'a> {
    /// The table's offset in the file.
    start: usize,
    entries: &'a DeTable<'a>,
}

/// Returns the items of a list. Any other value stands for a list of one.
fn items<'a>(value: &'a Value<'a>) -> &'a [Value<'a>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items)
}

struct Reader<'a> {
    name: Arc<str>,
    content: &'a str,
    /// The folder that the file's paths are relative to.
    folder: &'a Path,
}

impl<'a> Reader<'a> {
    fn place(&self, offset: usize) -> Label {
        Label::at_line(
            &self.name,
            1 + self.content.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
        )
    }

    fn error(&self, offset: usize, cause: impl Display) -> Error {
        Error::input(self.place(offset).locate(cause))
    }

    fn check_keys(&self, table: Table<'a>, known: &[impl AsRef<str>]) -> Result<(), Error> {
        let known = known.iter().map(AsRef::as_ref).collect_vec();
        let unknown = table.entries.keys().filter(|key| !known.contains(&&**key.get_ref()));
        unknown.min_by_key(|key| key.span().start).map_or(Ok(()), |key| {
            let cause = format!(
                "`{}` is not a key here: expected one of {}",
                key.get_ref(),
                known.join(", ")
            );
            Err(self.error(key.span().start, cause))
        })
    }

    /// Returns a string, a number or a boolean as text.
    fn scalar(&self, key: &str, value: &Value<'a>) -> Result<String, Error> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str().into()),
            DeValue::Float(number) => Ok(number.as_str().into()),
            DeValue::Boolean(switch) => Ok(switch.to_string()),
            _ => Err(self.error(
                value.span().start,
                format!("`{key}` must be text in quotes, or a decimal number"),
            )),
        }
    }

    /// Parses the value of `key`, if the table has it.
    fn get<T>(
        &self,
        table: Table<'a>,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        let Some(value) = table.entries.get(key) else { return Ok(None) };
        let parsed = match value.get_ref() {
            DeValue::Boolean(_) => Err("expected text or a number, not true or false".into()),
            _ => parse(&self.scalar(key, value)?),
        };
        parsed
            .map(Some)
            .map_err(|cause| self.error(value.span().start, format!("`{key}`: {cause}")))
    }

    fn require<T>(
        &self,
        table: Table<'a>,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Error> {
        self.get(table, key, parse)?
            .ok_or_else(|| self.error(table.start, format!("`{key}` is missing")))
    }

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
        let mut seeds = Seeds { of_book: seed, uses: HashMap::new() };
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
        let given = SOURCE_KEYS.into_iter().filter_map(|key| Some((key, table.entries.get(key)?)));
        let (key, value) = given.exactly_one().map_err(|_| {
            self.error(
                table.start,
                "a section needs exactly one of `puzzles`, `generate` and `pictures`",
            )
        })?;
        let check_keys =
            |more: &[&str]| self.check_keys(table, &[&SECTION_KEYS[..], &[key], more].concat());
        let sources = match key {
            "puzzles" => {
                check_keys(&INPUT_KEYS)?;
                let keywords =
                    self.keywords(table, &INPUT_KEYS, |alone| alone.parse::<Input>().map(drop))?;
                let paths = items(value)
                    .iter()
                    .map(|path| Ok::<_, Error>(self.folder.join(self.scalar(key, path)?)));
                let input = Input {
                    paths: paths.try_collect()?,
                    stdin_by_default: false,
                    ..keywords.parse()?
                };
                vec![PuzzleSource::Files(input.into())]
            }
            "generate" => {
                let kind = self.require(table, key, parse_kind)?;
                let options = recipe_keys(kind);
                let options = options
                    .iter()
                    .map(String::as_str)
                    .filter(|&name| name != "picture")
                    .collect_vec();
                check_keys(&[&["count"], &options[..]].concat())?;
                let count =
                    self.require(table, "count", |text| parse_count(text, 1..=MAX_PUZZLES))?;
                let keywords = self.recipe_keywords(table, kind, &options)?;
                vec![self.recipe(
                    table.start,
                    kind,
                    keywords.clone(),
                    count,
                    seeds.next(kind, &keywords),
                )?]
            }
            _ => {
                let options = recipe_keys(PuzzleKind::Nonogram);
                let options = options.iter().map(String::as_str).collect_vec();
                let shared = options
                    .iter()
                    .copied()
                    .filter(|name| !["picture", "title"].contains(name))
                    .collect_vec();
                check_keys(&shared)?;
                let shared = self.recipe_keywords(table, PuzzleKind::Nonogram, &shared)?;
                items(value)
                    .iter()
                    .map(|item| self.picture(item, &options, &shared))
                    .try_collect()?
            }
        };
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

    /// Reads one item of `pictures`: a path, or a table whose options override the section's `shared` ones.
    fn picture(
        &self,
        item: &'a Value<'a>,
        options: &[&str],
        shared: &Keywords,
    ) -> Result<PuzzleSource, Error> {
        let (start, mut keywords) = (item.span().start, shared.clone());
        let path = match item.get_ref().as_table() {
            None => self.scalar("pictures", item)?,
            Some(entries) => {
                let table = Table { start, entries };
                self.check_keys(table, options)?;
                self.get(table, "title", parse_line)?;
                keywords.0.extend(self.recipe_keywords(table, PuzzleKind::Nonogram, options)?.0);
                self.require(table, "picture", |text| Ok(text.to_owned()))?
            }
        };
        let path = self.folder.join(path);
        keywords.0.entry("title".into()).or_insert_with(|| vec![title_from(&path)]);
        keywords.0.insert("picture".into(), vec![path.into()]);
        self.recipe(start, PuzzleKind::Nonogram, keywords, 1, 0)
    }

    /// Returns the table's values for `names`. Each is passed to `check` alone, so that an error can give its line.
    fn keywords(
        &self,
        table: Table<'a>,
        names: &[&str],
        check: impl Fn(&Keywords) -> Result<(), Error>,
    ) -> Result<Keywords, Error> {
        let mut all = Keywords::default();
        for (name, value) in names.iter().filter_map(|&name| Some((name, table.entries.get(name)?)))
        {
            let alone =
                Keywords(BTreeMap::from([(name.into(), vec![self.scalar(name, value)?.into()])]));
            check(&alone).map_err(|error| self.error(value.span().start, error))?;
            all.0.extend(alone.0);
        }
        Ok(all)
    }

    fn recipe_keywords(
        &self,
        table: Table<'a>,
        kind: PuzzleKind,
        names: &[&str],
    ) -> Result<Keywords, Error> {
        self.keywords(table, names, |alone| Recipe::from_keywords(kind, alone).map(drop))
    }

    fn recipe(
        &self,
        offset: usize,
        kind: PuzzleKind,
        mut keywords: Keywords,
        count: usize,
        seed: u64,
    ) -> Result<PuzzleSource, Error> {
        // A reader expects to solve a printed nonogram without guessing.
        if kind == PuzzleKind::Nonogram {
            keywords.0.entry("logic".into()).or_insert(vec!["line".into()]);
        }
        let recipe =
            Recipe::from_keywords(kind, &keywords).map_err(|error| self.error(offset, error))?;
        Ok(PuzzleSource::Recipe { place: self.place(offset), recipe: recipe.into(), count, seed })
    }
}

/// Gives each recipe a seed that stays the same when sections are added, moved or renamed.
struct Seeds {
    of_book: u64,
    /// How often each recipe has occurred, so that a repeated one gets other puzzles.
    uses: HashMap<String, usize>,
}

impl Seeds {
    fn next(&mut self, kind: PuzzleKind, keywords: &Keywords) -> u64 {
        let options = keywords
            .0
            .iter()
            .map(|(name, values)| format!("{name}={}", values.join(" ".as_ref()).display()));
        let recipe = format!("{} {kind} {}", self.of_book, options.format(" "));
        let uses = self.uses.entry(recipe.clone()).or_default();
        *uses += 1;
        xxh3_64(format!("{recipe} {uses}").as_bytes())
    }
}

/// Returns the options of a recipe, without those that give up the unique solution.
fn recipe_keys(kind: PuzzleKind) -> Vec<String> {
    let names = Recipe::keywords(kind).into_iter().map(|keyword| keyword.name);
    names
        .filter(|name| !["spoil", "givens", "allow_ambiguous", "unique"].contains(&name.as_str()))
        .collect()
}

/// Makes a title such as "Sailing boat" from a path such as `art/sailing-boat.png`.
fn title_from(path: &Path) -> OsString {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
    super::contents::capitalised(&name).into()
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

fn parse_line(text: &str) -> Result<String, String> {
    if text.chars().count() > MAX_LINE_CHARACTERS {
        return Err(format!("it has over {MAX_LINE_CHARACTERS} characters"));
    }
    parse_text(&text.split_whitespace().join(" "))
}

fn parse_paper(text: &str) -> Result<Paper, String> {
    Paper::from_str(text, true).map_err(|_| "expected a4, a5, letter or 6x9".into())
}

fn parse_kind(text: &str) -> Result<PuzzleKind, String> {
    let kind = PuzzleKind::from_str(text, true).ok().filter(|kind| kind.expects_unique_solution());
    kind.ok_or_else(|| "expected \"sudoku\" or \"nonogram\"".into())
}

fn parse_count(text: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| range.contains(count));
    count
        .ok_or_else(|| format!("expected a whole number from {} to {}", range.start(), range.end()))
}
