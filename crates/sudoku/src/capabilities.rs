//! Connects sudokus to the store, the file formats and the pictures.

use std::io;
use std::path::Path;

use anyhow::Context;
use portfolio_puzzle::FormatUse::{Read, WriteAnswers, WriteInstances};
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::{Converter, Json, Label, Lines};
use portfolio_puzzle::render::{Sheet, count_noun};
use portfolio_puzzle::{
    Capabilities, Claim, Entries, Evidence, Finished, Format, Grid, Persist, Resources,
    ResultOptions, SatSupport, TextContext, WithSat, describe_difference,
};
use portfolio_race::{Method, Outcome, Stop};
use portfolio_variants::{Rule, Variant};
use serde::Serialize;
use serde_json::from_value;

use super::formats::{self, Tag};
use super::picture::Picture;
use super::{Options, Puzzle, Shape, Sudoku, generate};

impl Persist for Sudoku {
    const NAME: &'static str = "sudoku";

    const NOUN: &'static str = "sudoku";

    fn content(puzzle: &Puzzle) -> serde_json::Value {
        if let Some(variant) = puzzle.variant() {
            return serde_json::json!({ "variant": variant });
        }
        let boxes = [puzzle.shape().box_height(), puzzle.shape().box_width()];
        let marks = puzzle.marks().map(|marks| &marks[..]);
        serde_json::json!({ "box": boxes, "givens": puzzle.givens(), "marks": marks })
    }

    fn to_grid(answer: &Grid) -> Grid {
        answer.clone()
    }

    fn from_grid(grid: &Grid) -> Result<Grid, String> {
        Ok(grid.clone())
    }
}

impl Capabilities for Sudoku {
    type Options = Options;
    type Settings = Options;
    type Tag = Tag;

    const FORMATS: &'static [Format] = &[
        Format::new("txt", &[WriteInstances, WriteAnswers]),
        Format::new("sdm", &[Read, WriteInstances]),
        Format::new("csv", &[WriteInstances, WriteAnswers]),
        Format::new("sdk", &[Read, WriteInstances]),
        Format::new("ss", &[Read, WriteInstances]),
        Format::new("opensudoku", &[Read, WriteInstances]),
        Format::new("iss", &[Read]),
        Format::new("json", &[WriteInstances]),
        Format::new("svg", &[WriteAnswers]),
        Format::new("png", &[WriteAnswers]),
    ];

    const EXPECTS_UNIQUE_SOLUTION: bool = true;

    fn settings(options: &Options) -> Result<Options, Error> {
        Ok(*options)
    }

    fn methods(resources: &Resources) -> Vec<Box<dyn Method<Self>>> {
        super::methods(resources.splr.clone())
    }

    fn candidate_methods() -> Vec<Box<dyn Method<Self>>> {
        super::methods::candidates::methods()
    }

    fn converter(path: &Path, _: bool) -> Option<Converter> {
        let as_text: Converter = |link| Ok(Some(link.as_os_str().as_encoded_bytes().into()));
        (path.to_str().is_some_and(formats::is_link) && !path.exists()).then_some(as_text)
    }

    fn sat() -> Option<&'static dyn SatSupport<Self>> {
        Some(&WithSat)
    }

    fn from_content(mut content: serde_json::Value) -> anyhow::Result<Puzzle> {
        if let Some(variant) = content.get_mut("variant").filter(|variant| variant.is_object()) {
            let regions: Vec<_> = from_value(variant["regions"].take())?;
            let variant = Variant::new(
                from_value(variant["side"].take())?,
                &regions,
                from_value(variant["clues"].take())?,
            );
            return Ok(Puzzle::from_variant(variant.map_err(anyhow::Error::msg)?));
        }
        Ok(match from_value::<Option<Vec<u16>>>(content["marks"].take())? {
            Some(marks) => Puzzle::from_marks(marks[..].try_into()?),
            None => {
                let [height, width] = from_value(content["box"].take())?;
                let shape =
                    Shape::new(height, width).context("the box size is not valid for a sudoku")?;
                Puzzle::new(shape, from_value(content["givens"].take())?)?
            }
        })
    }
    fn presentation(puzzle: &Puzzle) -> serde_json::Value {
        serde_json::json!((puzzle.notation, puzzle.notes()))
    }

    fn with_presentation(puzzle: Puzzle, value: serde_json::Value) -> anyhow::Result<Puzzle> {
        let (notation, notes): (_, Option<_>) = from_value(value)?;
        let mut puzzle = puzzle.with_notes(notes.unwrap_or_default());
        puzzle.notation = notation;
        Ok(puzzle)
    }

    fn recognises(line: &[u8], is_first: bool) -> Option<Evidence> {
        formats::recognises(line, is_first)
    }

    fn recognises_json(json: &Json) -> Option<Evidence> {
        formats::recognises_json(json)
    }

    fn read(lines: Lines, format: Option<&str>, options: &Options) -> Entries<Self> {
        formats::read(lines, format, *options)
    }

    fn sample() -> Option<Vec<u8>> {
        let mut text = Vec::new();
        let puzzles = generate::minimal(Shape::CLASSIC, 5, 1, None, Stop::default());
        // Writing to memory cannot fail.
        let _ = formats::write_puzzles(&mut text, puzzles);
        Some(text)
    }

    fn recognises_answers(line: &[u8]) -> bool {
        formats::recognises_answers(line)
    }

    fn read_answers(lines: Lines) -> Result<Vec<Claim>, String> {
        formats::read_answers(lines)
    }

    fn answer_key(puzzle: &Puzzle) -> Option<String> {
        Some(puzzle.to_string())
    }

    fn details(
        puzzle: &Puzzle,
        outcome: &Outcome<Grid>,
        options: ResultOptions,
    ) -> Option<impl Serialize> {
        Some(formats::Details::new(puzzle, outcome, options))
    }

    fn write_answer(
        text: &mut Vec<u8>,
        page: TextContext<'_>,
        result: &Finished<'_, Self>,
    ) -> io::Result<()> {
        formats::write_answer(text, page, result)
    }

    fn sheet(puzzle: &Puzzle, answers: [Option<&Grid>; 2]) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::new(puzzle, answers)))
    }

    fn outcome_sheet(puzzle: &Puzzle, outcome: &Outcome<Grid>) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::of_outcome(puzzle, outcome)))
    }

    fn unsolved(puzzle: &Puzzle) -> Option<Box<dyn Sheet>> {
        // The picture shows only givens, so it would misrepresent pencil marks.
        puzzle.marks().is_none().then(|| Box::new(Picture::new(puzzle, [None; 2])) as _)
    }

    fn separate_rules(puzzle: &Puzzle) -> Option<(String, Box<dyn Sheet>)> {
        let rules = crate::drawing::rules_text(puzzle.variant()?);
        Some((rules, Box::new(Picture::new(puzzle, [None; 2]).without_rules())))
    }

    fn compact_answer(puzzle: &Puzzle, answer: &Grid) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::compact(puzzle, answer)))
    }

    const MIN_SQUARE_MILLIMETRES: f32 = 5.0;

    fn title(puzzle: &Puzzle) -> Option<String> {
        let notes = puzzle.notes().filter(|notes| !notes.title.is_empty())?;
        Some(if notes.author.is_empty() {
            notes.title.clone()
        } else {
            format!("{}, by {}", notes.title, notes.author)
        })
    }

    fn picture(puzzle: &Puzzle, outcome: &Outcome<Grid>, columns: usize) -> Option<String> {
        match outcome.backbone.as_deref().filter(|backbone| backbone.has_values()) {
            Some(backbone) => Some(formats::candidate_grid(puzzle, backbone, "")),
            None => Picture::of_outcome(puzzle, outcome).to_text(columns),
        }
    }

    fn check_fit(format: &str, _: usize, puzzle: &Puzzle) -> Result<Vec<&'static str>, String> {
        formats::layouts::check_fit(format, puzzle)
    }

    fn write_instances(
        out: &mut dyn io::Write,
        format: &str,
        puzzles: &mut dyn Iterator<Item = (Label, Puzzle)>,
    ) -> io::Result<()> {
        formats::layouts::write(out, format, puzzles)
    }

    fn caption(puzzle: &Puzzle) -> String {
        let side = puzzle.shape().side();
        match puzzle.marks() {
            None if !puzzle.has_standard_rules() => {
                let (givens, others): (Vec<_>, Vec<_>) =
                    puzzle.clues().iter().partition(|clue| clue.rule == Rule::Given);
                format!(
                    "{side}x{side} variant, {} given, {}",
                    givens.len(),
                    count_noun(others.len(), "other clue")
                )
            }
            Some(marks) => format!("{} marks", marks.iter().map(|m| m.count_ones()).sum::<u32>()),
            None => format!("{side}x{side}, {} given", puzzle.given_count()),
        }
    }

    fn remark(_: &Puzzle, outcome: &Outcome<Grid>) -> Option<String> {
        describe_difference(outcome)
    }
}
