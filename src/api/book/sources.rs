//! Reads the keys that say where a section's puzzles come from.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::Path;

use clap::ValueEnum;
use itertools::Itertools;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::Label;
use xxhash_rust::xxh3::xxh3_64;

use super::contents::MAX_PUZZLES;
use super::file::{parse_count, parse_line};
use super::table::{Reader, Table, Value, items};
use crate::{Input, Keywords, PuzzleKind, Recipe};

/// The keys of every section. It must also have exactly one of [`SOURCE_KEYS`].
const SECTION_KEYS: [&str; 4] = ["heading", "text", "per_page", "label"];
const SOURCE_KEYS: [&str; 3] = ["puzzles", "generate", "pictures"];
/// The options for reading files that a section with `puzzles` may have.
const INPUT_KEYS: [&str; 4] = ["input_format", "box", "saved", "ignore_drawings"];

/// Where some of a section's puzzles come from.
pub(super) enum PuzzleSource {
    Files(Box<Input>),
    Recipe { place: Label, recipe: Box<Recipe>, count: usize, seed: u64 },
}

impl<'a> Reader<'a> {
    /// Returns the sources of a section, and checks that it has no unknown key.
    pub(super) fn sources(
        &self,
        table: Table<'a>,
        seeds: &mut Seeds,
    ) -> Result<Vec<PuzzleSource>, Error> {
        let given = SOURCE_KEYS.into_iter().filter_map(|key| Some((key, table.entries.get(key)?)));
        let (key, value) = given.exactly_one().map_err(|_| {
            self.error(
                table.start,
                "a section needs exactly one of `puzzles`, `generate` and `pictures`",
            )
        })?;
        let check_keys =
            |more: &[&str]| self.check_keys(table, &[&SECTION_KEYS[..], &[key], more].concat());
        Ok(match key {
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
                    .filter(|name| !["picture", "threshold", "background"].contains(name))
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
                let options = options
                    .iter()
                    .map(String::as_str)
                    .filter(|&name| name != "density")
                    .collect_vec();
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

/// Derives the seed of a recipe, which is a kind of puzzle with its generator's options. It depends only on the book's
/// seed, the recipe, and the number of identical recipes before it.
pub(super) struct Seeds {
    of_book: u64,
    /// How often each recipe has occurred, so that a repeated one gets other puzzles.
    uses: HashMap<String, usize>,
}

impl Seeds {
    pub(super) fn new(of_book: u64) -> Self {
        Self { of_book, uses: HashMap::new() }
    }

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

/// Returns the names of the generator's options, except those that allow a puzzle without exactly one solution.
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

fn parse_kind(text: &str) -> Result<PuzzleKind, String> {
    let kind = PuzzleKind::from_str(text, true).ok().filter(|kind| kind.expects_unique_solution());
    kind.ok_or_else(|| "expected \"sudoku\" or \"nonogram\"".into())
}
