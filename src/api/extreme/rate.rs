//! Writes each puzzle's clue count, minimality, weight and difficulty, as CSV or as JSON records.

use std::cell::LazyCell;
use std::io::Write;

use clap::ValueEnum;
use itertools::Itertools;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::setting;
use portfolio_race::{Options, Stop};
use portfolio_sudoku::Puzzle;
use portfolio_sudoku::sliced::BatchSolver;
use portfolio_sudoku_lab::difficulty::ProperPuzzle;
use portfolio_sudoku_lab::explainer::{RatingTenths, Ratings, rating_of};
use portfolio_sudoku_lab::rating::{FilterRating, depth};
use portfolio_sudoku_lab::{are_minimal, weight};
use serde_json::json;

use super::feed::Line;
use super::tool::ToolReport;
use crate::api::event::{Event, Reporter};
use crate::api::input::Input;
use crate::api::output::Output;
use crate::api::runner::Runner;

/// A column in the output of [`rate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Column {
    /// The number of clues
    Clues,
    /// Whether no clue is redundant
    Minimal,
    /// The mean number of solutions when one clue is removed
    Weight,
    /// A cheap estimate of extreme difficulty: under 0 for most puzzles, and 150 or more for the hardest
    Score,
    /// Whether cell forcing chains leave the puzzle unsolved
    ResistsCells,
    /// Whether chains from any two cells of a unit also leave it unsolved
    ResistsPairs,
    /// Whether, in addition, a full search that ignores any one box and its six lines removes no candidate
    ResistsBoxes,
    /// The trial-and-error depth: 0 if singles solve the puzzle
    Depth,
    /// Sudoku Explainer's rating (ER): the rating of the hardest step
    Explainer,
    /// The pearl rating (EP): the hardest step up to the first placement
    Pearl,
    /// The diamond rating (ED): the first step
    Diamond,
    /// The grade of ER: easy, medium, hard, diabolical or extreme
    Grade,
}

impl Column {
    fn needs_classic_9x9(self) -> bool {
        !matches!(self, Self::Clues | Self::Explainer | Self::Pearl | Self::Diamond | Self::Grade)
    }
}

/// The default columns if the first puzzle is a variant, or is not a 9x9.
const GENERAL_COLUMNS: [Column; 3] = [Column::Clues, Column::Explainer, Column::Grade];

const DEFAULT_COLUMNS: [Column; 8] = {
    use Column::*;
    [Clues, Minimal, Weight, Score, ResistsCells, ResistsPairs, ResistsBoxes, Depth]
};

/// Rating is slow, so batches are small to keep the rows coming steadily.
const PUZZLES_PER_THREAD: usize = 64;

/// Writes a CSV header, and then a row for each puzzle with the puzzle and the given columns.
///
/// If `columns` is empty, those from [`Column::Clues`] to [`Column::Depth`] are written. Most of those need a classic
/// 9x9, so if the first puzzle is not one, the default is the clues, the rating and the grade. A puzzle that has a grade
/// but no rating has an empty field. In the `jsonl` format, each row is a record that also has `id` and `source`.
pub fn rate(
    input: &Input,
    output: Output<'_>,
    columns: &[Column],
    options: &Options,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<ToolReport, Error> {
    let is_json = output.wants_records();
    let extensions = if is_json { &crate::RECORD_FORMATS[..] } else { &["csv"] };
    output.choose_format(extensions)?;
    let runner = Runner::new(output, options, Reporter::new(&mut on_event))?;
    run(runner, input, columns, is_json)
}

fn run(
    mut runner: Runner<'_, '_>,
    input: &Input,
    columns: &[Column],
    is_json: bool,
) -> Result<ToolReport, Error> {
    let start = |runner: &mut Runner<'_, '_>, columns: &[Column]| {
        let names = Vec::from_iter(columns.iter().map(name_of));
        if !is_json {
            writeln!(runner.out, "puzzle,{}", names.join(",")).map_err(Error::output)?;
        }
        Ok::<_, Error>((columns.to_vec(), names))
    };
    let mut table = (!columns.is_empty()).then(|| start(&mut runner, columns)).transpose()?;
    runner.for_each_batch_of(
        input,
        PUZZLES_PER_THREAD,
        |runner, feed, mut batch: Vec<Line<Puzzle>>| {
            let (columns, names) = match &mut table {
                Some(table) => table,
                None if batch[0].clues.as_classic().is_some() => {
                    table.insert(start(runner, &DEFAULT_COLUMNS)?)
                }
                None => table.insert(start(runner, &GENERAL_COLUMNS)?),
            };
            if let Some(column) = columns.iter().find(|column| column.needs_classic_9x9()) {
                let cause = format!(
                    "the column {} takes only classic 9x9s: use {}",
                    name_of(column),
                    setting("columns", "explainer,grade")
                );
                runner.refuse_unless(&mut batch, |puzzle| puzzle.as_classic().is_some(), &cause);
            }
            let (batch, puzzles) = runner.keep_proper(batch, feed);
            let rows = runner.map_each(&puzzles, |puzzle, stop| fields(puzzle, columns, stop));
            feed.note_done(&batch, rows.len());
            batch.iter().zip(rows).try_for_each(|(Line { label, clues, .. }, fields)| {
                let row = if is_json {
                    let (id, source) = (json!(label.id()), json!(label.source()));
                    let fields = names.iter().zip(fields).unique_by(|(name, _)| *name);
                    let fields =
                        fields.map(|(name, field)| format!(r#""{name}":{field}"#)).format(",");
                    format!(r#"{{"id":{id},"source":{source},"puzzle":"{clues}",{fields}}}"#)
                } else {
                    let unquoted = fields
                        .iter()
                        .map(|field| field.trim_start_matches("null").trim_matches('"'));
                    format!("{clues},{}", unquoted.format(","))
                };
                runner.write_line(row.as_bytes())
            })
        },
    )
}

fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// Returns the value of each column as JSON text, or `None` if stopped.
fn fields(proper: &ProperPuzzle, columns: &[Column], stop: &Stop) -> Option<Vec<String>> {
    let (classic, clues) = match proper {
        ProperPuzzle::Classic(puzzle) => (Some(puzzle), puzzle.clues.count()),
        ProperPuzzle::Other(puzzle) => (None, puzzle.given_count()),
    };
    let (mut solver, mut rating) = (None, None);
    let mut run_filters = |puzzle, filters: usize| {
        let rating = rating.get_or_insert_with(|| FilterRating::new(puzzle));
        while rating.resisted < filters && rating.resists_next() {}
        (rating.weak_score, rating.resisted >= filters)
    };
    let difficulty = LazyCell::new(|| proper.difficulty(stop));
    let rated = |select: fn(Ratings) -> RatingTenths| {
        let ratings = (*difficulty)?.ratings;
        Some(ratings.map_or("null".into(), |ratings| format!("{:.1}", rating_of(select(ratings)))))
    };
    let new_solver = || BatchSolver::new(stop.clone());
    let field = |column: &Column| {
        Some(match column {
            Column::Clues => clues.to_string(),
            Column::Minimal => {
                let solver = solver.get_or_insert_with(new_solver);
                (are_minimal(solver, [classic?.clues]) == [true]).to_string()
            }
            Column::Weight => {
                format!("{:.2}", weight(solver.get_or_insert_with(new_solver), classic?))
            }
            Column::Score => run_filters(classic?, 0).0.to_string(),
            Column::ResistsCells => run_filters(classic?, 1).1.to_string(),
            Column::ResistsPairs => run_filters(classic?, 2).1.to_string(),
            Column::ResistsBoxes => run_filters(classic?, 3).1.to_string(),
            Column::Depth => depth(classic?).to_string(),
            Column::Explainer => rated(|ratings| ratings.explainer)?,
            Column::Pearl => rated(|ratings| ratings.pearl)?,
            Column::Diamond => rated(|ratings| ratings.diamond)?,
            Column::Grade => json!((*difficulty)?.grade.to_string()).to_string(),
        })
    };
    columns.iter().map(field).collect::<Option<_>>().filter(|_| !stop.is_due())
}
