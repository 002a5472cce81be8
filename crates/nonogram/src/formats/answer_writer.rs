//! Writes answers as text.

use std::io::{self, Write};
use std::num::NonZeroU64;

use portfolio_puzzle::input::Label;
use portfolio_puzzle::render::{BLACK, WHITE, hex};
use portfolio_puzzle::{Grid, ResultOptions, named_answers};
use portfolio_race::{Outcome, Status};
use serde::Serialize;

use super::tournament;
use crate::Puzzle;
use crate::puzzle::Logic;

pub(crate) fn write_answer(
    out: &mut impl Write,
    label: &Label,
    outcome: &Outcome<Grid>,
    options: ResultOptions,
) -> io::Result<()> {
    if outcome.best.is_none() {
        return tournament::write_answer(out, &label.id, None, None);
    }
    let mut backbone = options.forced_cells(outcome);
    named_answers(&label.id, outcome).try_for_each(|(name, grid)| {
        tournament::write_answer(out, &name, Some(grid), backbone.take())
    })
}

/// The nonogram-specific fields of a JSON result record.
#[derive(Serialize)]
pub(crate) struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    logic: Option<Logic>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    palette: Vec<String>,
}

impl Details {
    pub(crate) fn new(
        puzzle: &Puzzle,
        outcome: &Outcome<Grid>,
        wanted: Option<NonZeroU64>,
    ) -> Self {
        let is_counting =
            wanted.is_some_and(|wanted| wanted.get() > 1) && outcome.status != Status::Unknown;
        // If the solutions came from a file, no method has set `logic`. But a puzzle with several always needs search.
        let logic_if_ambiguous = (outcome.solutions > 1).then_some(Logic::Search);
        let is_black_and_white = puzzle.palette() == [WHITE, BLACK];
        let colours = (0..puzzle.colours() as u8).filter(|_| !is_black_and_white);
        Self {
            logic: puzzle.logic.get().copied().or(logic_if_ambiguous).filter(|_| is_counting),
            palette: colours.map(|colour| format!("#{}", hex(puzzle.rgb(colour)))).collect(),
        }
    }
}
