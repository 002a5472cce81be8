//! Writes each puzzle's solving path, as text or as JSON records.

use std::io::Write;

use itertools::Itertools;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::output::escape_controls;
use portfolio_race::Options;
use portfolio_sudoku::Puzzle;
use portfolio_sudoku_lab::deduction::{Candidate, Deduction};
use portfolio_sudoku_lab::difficulty::Explanation;
use portfolio_sudoku_lab::explainer::{Ratings, rating_of};
use serde::Serialize;

use super::feed::Line;
use super::tool::ToolReport;
use crate::api::event::{Event, Reporter};
use crate::api::input::Input;
use crate::api::output::Output;
use crate::api::runner::Runner;

/// The number of puzzles that each thread gets in one batch.
const PUZZLES_PER_THREAD: usize = 16;

/// Writes the steps by which Sudoku Explainer's techniques solve each puzzle, or only the first `steps` steps.
///
/// Each puzzle gets a heading and one line per step. In the `jsonl` format, each step is one record. Sizes other than
/// 9x9 use only the basic techniques, and a warning says if those do not finish a puzzle. A variant is an
/// [`Event::Error`].
pub fn explain(
    input: &Input,
    output: Output<'_>,
    steps: Option<usize>,
    options: &Options,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<ToolReport, Error> {
    let is_json = output.wants_records();
    let extensions = if is_json { &crate::RECORD_FORMATS[..] } else { &["txt"] };
    output.choose_format(extensions)?;
    let runner = Runner::new(output, options, Reporter::new(&mut on_event))?;
    run(runner, input, steps.unwrap_or(usize::MAX), is_json)
}

fn run(
    runner: Runner<'_, '_>,
    input: &Input,
    max_steps: usize,
    is_json: bool,
) -> Result<ToolReport, Error> {
    runner.for_each_batch_of(input, PUZZLES_PER_THREAD, |runner, feed, mut batch| {
        let cause = "this command takes only classic sudokus, and this puzzle is a variant";
        runner.refuse_unless(&mut batch, |puzzle| puzzle.variant().is_none(), cause);
        let (batch, puzzles) = runner.keep_proper(batch, feed);
        let paths = runner.map_each(&puzzles, |puzzle, stop| puzzle.explain(max_steps, stop));
        feed.note_done(&batch, paths.len());
        batch.iter().zip(paths).try_for_each(|(line, Explanation { steps, ratings, is_stuck })| {
            if is_stuck {
                let cause =
                    format!("the basic techniques get no further than step {}", steps.len());
                runner.reporter.warning(&line.label.locate(cause));
            }
            let gap = if runner.written > 0 { "\n" } else { "" };
            runner.written += 1;
            let (out, side) = (&mut runner.out, line.clues.shape().side());
            let mut numbered = (1..).zip(&steps);
            let written = if is_json {
                numbered.try_for_each(|(number, step)| {
                    serde_json::to_writer(&mut *out, &StepRecord::new(line, number, step))?;
                    writeln!(out)
                })
            } else {
                writeln!(out, "{gap}{}", heading(line, ratings)).and_then(|()| {
                    numbered.try_for_each(|(number, step)| {
                        writeln!(
                            out,
                            "{number:3}  {:4.1}  {}",
                            rating_of(step.rating),
                            describe(step, side)
                        )
                    })
                })
            };
            written.map_err(Error::output)
        })
    })
}

fn heading(Line { label, clues, .. }: &Line<Puzzle>, ratings: Option<Ratings>) -> String {
    let ratings = ratings.map(|ratings| format!("  ER/EP/ED {ratings}")).unwrap_or_default();
    format!("{}{ratings}", escape_controls(&label.locate(clues)))
}

/// Formats a step's technique, units, cells and effect, as in `pointing in box 1 and row 2, at r2c1 r2c3: r2c8 <> 5`.
fn describe(step: &Deduction, side: usize) -> String {
    let name = |cell: usize| format!("r{}c{}", cell / side + 1, cell % side + 1);
    let placed = step.placed.map(|(cell, digit)| format!("{} = {digit}", name(cell)));
    let separator = if side > 9 { "/" } else { "" };
    let removed = step.removed.chunk_by(|a, b| a.0 == b.0).map(|of_cell| {
        format!(
            "{} <> {}",
            name(of_cell[0].0),
            of_cell.iter().map(|(_, digit)| digit).format(separator)
        )
    });
    let cells = step.cells.iter().copied().map(name).join(" ");
    let units = match &step.units[..] {
        [] => None,
        [only] => Some(only.to_string()),
        [others @ .., last] => Some(format!("{} and {last}", others.iter().format(", "))),
    };
    let place = match units {
        None => cells,
        Some(units) if step.cells.len() == 1 => units,
        Some(units) => format!("{units}, at {cells}"),
    };
    format!("{} in {place}: {}", step.technique, placed.into_iter().chain(removed).format(", "))
}

/// A step as a JSON record. A cell is `[row, column]` and a candidate `[row, column, digit]`, all counted from 1.
#[derive(Serialize)]
struct StepRecord<'a> {
    id: &'a str,
    source: &'a str,
    step: usize,
    technique: &'a str,
    rating: f64,
    units: Vec<String>,
    cells: Vec<[usize; 2]>,
    placed: Vec<[usize; 3]>,
    removed: Vec<[usize; 3]>,
    text: String,
}

impl<'a> StepRecord<'a> {
    fn new(Line { label, clues, .. }: &'a Line<Puzzle>, number: usize, step: &Deduction) -> Self {
        let side = clues.shape().side();
        let coordinates = |&(cell, digit): &Candidate| [cell / side + 1, cell % side + 1, digit];
        Self {
            id: label.id(),
            source: label.source(),
            step: number,
            technique: step.technique,
            rating: rating_of(step.rating),
            units: step.units.iter().map(ToString::to_string).collect(),
            cells: step.cells.iter().map(|cell| [cell / side + 1, cell % side + 1]).collect(),
            placed: step.placed.iter().map(coordinates).collect(),
            removed: step.removed.iter().map(coordinates).collect(),
            text: describe(step, side),
        }
    }
}
