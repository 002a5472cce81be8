//! `portfolio sudoku rate`.

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use itertools::Itertools;

use super::feed::in_parallel;
use super::{Kit, Paths};
use crate::sudoku::extreme::rating::{Rating, depth};
use crate::sudoku::extreme::{Proper, are_minimal, weight};
use crate::sudoku::sliced::BatchSolver;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Only these columns, after the puzzle. With few clues, weight takes seconds [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<Column>,
    #[command(flatten)]
    paths: Paths,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Column {
    /// How many are given
    Clues,
    /// Whether none is redundant
    Minimal,
    /// The mean number of solutions when one clue is removed
    Weight,
    /// The weak score: under 0 for most puzzles, and 150 or more for the hardest
    Score,
    /// Whether cell forcing chains leave it unsolved
    ResistsCells,
    /// Whether chains from two cells of a unit do too
    ResistsPairs,
    /// Whether nothing can then be struck out with any box and its lines ignored
    ResistsBoxes,
    /// The depth of trial and error
    Depth,
}

pub(super) fn run(kit: &mut Kit<'_>, flags: &Flags) -> Result<()> {
    let columns = if flags.columns.is_empty() { Column::value_variants() } else { &flags.columns };
    let names = columns
        .iter()
        .filter_map(Column::to_possible_value)
        .map(|value| value.get_name().to_owned());
    writeln!(kit.out, "puzzle,{}", names.format(","))?;
    kit.each_wave(&flags.paths, 256, |kit, feed, wave| {
        let (wave, puzzles) = feed.proper(wave);
        let rows = in_parallel(&puzzles, 2, &kit.stop, |solver, part| {
            part.iter()
                .map_while(|puzzle| (!solver.is_stopped()).then(|| row(solver, puzzle, columns)))
                .collect()
        });
        feed.note_done(&wave, rows.len());
        Ok(rows.iter().try_for_each(|row| writeln!(kit.out, "{row}"))?)
    })
}

fn row(solver: &mut BatchSolver, puzzle: &Proper, columns: &[Column]) -> String {
    let mut rating = None;
    let mut rate = |filters: usize| {
        let rating = rating.get_or_insert_with(|| Rating::new(puzzle));
        while rating.resisted < filters && rating.resists_next() {}
        (rating.weak_score, rating.resisted >= filters)
    };
    let field = |column: &Column| match column {
        Column::Clues => puzzle.clues.count().to_string(),
        Column::Minimal => (are_minimal(solver, [puzzle.clues]) == [true]).to_string(),
        Column::Weight => format!("{:.2}", weight(solver, puzzle)),
        Column::Score => rate(0).0.to_string(),
        Column::ResistsCells => rate(1).1.to_string(),
        Column::ResistsPairs => rate(2).1.to_string(),
        Column::ResistsBoxes => rate(3).1.to_string(),
        Column::Depth => depth(puzzle).to_string(),
    };
    format!("{},{}", puzzle.clues, columns.iter().map(field).format(","))
}
