//! Connects nonograms to the shared code for files, stores and pictures.

use std::collections::BTreeMap;
use std::io;

use anyhow::Context;
use clap::ValueEnum;
use portfolio_puzzle::FormatUse::{Read, WriteAnswers, WriteInstances};
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::{Json, Label, Lines};
use portfolio_puzzle::render::{Rgb, Sheet};
use portfolio_puzzle::{
    Capabilities, Claim, Entries, Evidence, Finished, Format, Grid, Persist, Resources,
    ResultOptions, SatSupport, TextContext, WithSat, describe_difference,
};
use portfolio_race::{Method, Outcome};
use serde::{Deserialize, Serialize};

use super::formats::{self, PuzzleFormat};
use super::picture::Picture;
use super::puzzle::{Credit, Logic};
use super::{Block, Clue, Nonogram, Options, Puzzle, generate};

/// The parts of a puzzle that do not affect its solutions.
#[derive(Serialize, Deserialize)]
struct Presentation {
    palette: Vec<Rgb>,
    credits: BTreeMap<Credit, String>,
    /// The saved cells, unless they count as givens.
    saved: Option<Vec<u32>>,
}

impl Persist for Nonogram {
    const NAME: &'static str = "nonogram";

    const NOUN: &'static str = "nonogram";

    /// Writes each block as `[length, colour]`, with length 0 if it is blotted, and any givens as a colour set per
    /// cell.
    fn content(puzzle: &Puzzle) -> serde_json::Value {
        let clue =
            |clue: &Clue| Vec::from_iter(clue.iter().map(|b| (b.length.unwrap_or(0), b.colour)));
        let [rows, columns] =
            [puzzle.rows(), puzzle.columns()].map(|clues| Vec::from_iter(clues.iter().map(clue)));
        let mut content = serde_json::json!({ "rows": rows, "columns": columns });
        if let Some(givens) = puzzle.givens() {
            content["givens"] = givens.into();
        }
        content
    }

    fn to_grid(answer: &Grid) -> Grid {
        answer.clone()
    }

    fn from_grid(grid: &Grid) -> Result<Grid, String> {
        Ok(grid.clone())
    }

    fn grade(puzzle: &Puzzle) -> Option<String> {
        serde_json::to_value(puzzle.logic.get()?).ok()?.as_str().map(Into::into)
    }

    fn restore_grade(puzzle: &Puzzle, grade: &str) {
        if let Ok(logic) = serde_json::from_value(grade.into()) {
            puzzle.logic.get_or_init(|| logic);
        }
    }
}

impl Capabilities for Nonogram {
    type Options = Options;
    type Settings = Options;
    type Tag = Label;

    const FORMATS: &'static [Format] = &[
        Format::new("xml", &[Read, WriteInstances]),
        Format::new("non", &[Read, WriteInstances]),
        Format::new("nonpack", &[Read, WriteInstances]),
        Format::new("txt", &[WriteInstances, WriteAnswers]),
        Format::new("json", &[WriteInstances]),
        Format::new("nin", &[Read, WriteInstances]),
        Format::new("mk", &[Read, WriteInstances]),
        Format::new("cwd", &[Read, WriteInstances]),
        Format::new("g", &[Read]),
        Format::new("dzn", &[Read]),
        Format::new("toml", &[Read]),
        Format::new("tournament", &[Read, WriteInstances]),
        Format::new("nonogram-json", &[Read, WriteInstances]),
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

    fn sat() -> Option<&'static dyn SatSupport<Self>> {
        Some(&WithSat)
    }

    fn from_content(mut content: serde_json::Value) -> anyhow::Result<Puzzle> {
        let mut clues = |side: &str| -> serde_json::Result<Vec<Clue>> {
            let clues: Vec<Vec<(u32, u8)>> = serde_json::from_value(content[side].take())?;
            let block = |(length, colour)| Block::new(length, colour);
            Ok(clues.into_iter().map(|clue| clue.into_iter().map(block).collect()).collect())
        };
        let puzzle = Puzzle::new(clues("rows")?, clues("columns")?)?;
        match serde_json::from_value::<Option<Vec<u32>>>(content["givens"].take())? {
            Some(givens) => {
                puzzle.with_saved(&givens, true).context("the givens do not fit the clues")
            }
            None => Ok(puzzle),
        }
    }

    fn presentation(puzzle: &Puzzle) -> serde_json::Value {
        let saved = puzzle.saved().filter(|_| puzzle.givens().is_none()).map(<[_]>::to_vec);
        let credits = puzzle.credits.clone();
        serde_json::json!(Presentation { palette: puzzle.palette(), credits, saved })
    }

    fn with_presentation(puzzle: Puzzle, value: serde_json::Value) -> anyhow::Result<Puzzle> {
        let Presentation { palette, credits, saved } = serde_json::from_value(value)?;
        let mut puzzle = puzzle.with_palette(palette)?;
        puzzle.credits = credits;
        match saved {
            Some(saved) => {
                puzzle.with_saved(&saved, false).context("the saved cells do not fit the clues")
            }
            None => Ok(puzzle),
        }
    }

    fn recognises(line: &[u8], is_first: bool) -> Option<Evidence> {
        formats::recognises(line, is_first)
    }

    fn recognises_json(json: &Json) -> Option<Evidence> {
        formats::recognises_json(json)
    }

    fn holds_answers(lines: &mut Lines) -> bool {
        formats::holds_answers(lines)
    }

    fn read(lines: Lines, format: Option<&str>, options: &Options) -> Entries<Self> {
        formats::read(lines, format, *options)
    }

    fn sample() -> Option<Vec<u8>> {
        let designs = generate::random(1, (20, 20), 0.5, 1).take(5);
        let puzzles = designs.filter_map(|design| Some((String::new(), design.puzzle()?)));
        let mut text = Vec::new();
        // Writing to memory cannot fail.
        let _ = PuzzleFormat::Txt.write(&mut text, puzzles);
        Some(text)
    }
    fn recognises_answers(line: &[u8]) -> bool {
        line.starts_with(b"$")
    }

    fn read_answers(lines: Lines) -> Result<Vec<Claim>, String> {
        formats::read_answers(lines)
    }

    fn details(
        puzzle: &Puzzle,
        outcome: &Outcome<Grid>,
        options: ResultOptions,
    ) -> Option<impl Serialize> {
        Some(formats::Details::new(puzzle, outcome, options.wanted))
    }

    fn write_answer(
        text: &mut Vec<u8>,
        _: TextContext<'_>,
        result: &Finished<'_, Self>,
    ) -> io::Result<()> {
        if result.instance.is_none() {
            return Ok(());
        }
        formats::write_answer(text, result.tag, result.outcome, result.counting)
    }

    fn sheet(puzzle: &Puzzle, answers: [Option<&Grid>; 2]) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::new(puzzle, answers)))
    }

    fn outcome_sheet(puzzle: &Puzzle, outcome: &Outcome<Grid>) -> Option<Box<dyn Sheet>> {
        let picture = Picture::new(puzzle, outcome.first_two());
        Some(Box::new(picture.with_backbone(outcome.backbone.as_deref())))
    }

    fn compact_answer(puzzle: &Puzzle, answer: &Grid) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::new(puzzle, [Some(answer), None]).without_clues()))
    }

    const TITLE_SPOILS_ANSWER: bool = true;

    fn title(puzzle: &Puzzle) -> Option<String> {
        let title = puzzle.title()?;
        Some(match puzzle.credits.get(&Credit::Author) {
            Some(author) => format!("{title}, by {author}"),
            None => title.into(),
        })
    }

    fn check_fit(format: &str, count: usize, puzzle: &Puzzle) -> Result<Vec<&'static str>, String> {
        let format = PuzzleFormat::from_str(format, true)?;
        let shape = (puzzle.height(), puzzle.width(), puzzle.colours());
        if format.holds(count, shape) {
            Ok(format.losses(puzzle))
        } else if format.holds(1, shape) {
            Err("this format holds only one puzzle: use .xml or .nonpack".into())
        } else {
            Err("this format cannot hold the puzzle's colours or shape: use .xml".into())
        }
    }

    fn write_instances(
        mut out: &mut dyn io::Write,
        format: &str,
        puzzles: &mut dyn Iterator<Item = (Label, Puzzle)>,
    ) -> io::Result<()> {
        let format = PuzzleFormat::from_str(format, true).map_err(io::Error::other)?;
        format.write(&mut out, puzzles.map(|(label, puzzle)| (label.id.to_string(), puzzle)))
    }

    fn caption(puzzle: &Puzzle) -> String {
        format!("{}x{}", puzzle.width(), puzzle.height())
    }

    fn remark(puzzle: &Puzzle, outcome: &Outcome<Grid>) -> Option<String> {
        if !outcome.others.is_empty() {
            return describe_difference(outcome);
        }
        let logic = match puzzle.logic.get().filter(|_| outcome.exhausted)? {
            Logic::Line => "line logic is enough",
            Logic::Probe => "needs probing",
            Logic::Search => "needs search",
        };
        Some(logic.into())
    }
}
