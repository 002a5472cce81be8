//! `solve` and `merge`, with their settings and their report.

use std::num::NonZeroU64;

use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::{QUESTION_HEADING, ResultOptions, option};
use portfolio_race::Options;

use super::event::{Event, Reporter};
use super::input::Input;
use super::output::Output;
use super::prior::Prior;
use super::selection::MethodSelection;
use super::session::{Task, run};
use super::summary::Summary;

/// The settings of [`solve`] and [`merge`]. Start from the default, and assign to the fields.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct SolveOptions {
    /// The limits, threads, seed and interrupt. The time limit covers the whole call. By default the call does not return
    /// until all its threads and child processes have ended.
    #[command(flatten)]
    pub race: Options,
    /// The methods to race. A merge ignores this field.
    #[command(flatten)]
    pub methods: MethodSelection,
    /// Count each instance's solutions, up to N or all of them. By default the search stops at the first solution. In a
    /// search for the smallest or the densest, list the best N.
    #[arg(long, value_name = "N|all", value_parser = parse_solutions, help_heading = QUESTION_HEADING)]
    pub solutions: Option<NonZeroU64>,
    /// Check whether each instance has exactly one solution, by counting up to two.
    #[arg(long, help_heading = QUESTION_HEADING)]
    pub unique: bool,
    /// When counting solutions, write all of them instead of only the first two.
    #[arg(long, help_heading = QUESTION_HEADING)]
    pub list: bool,
    /// Find the cells that are the same in every solution.
    #[arg(long, help_heading = QUESTION_HEADING)]
    pub forced: bool,
    /// Sudoku: find the digits that each cell has in some solution.
    #[arg(long, help_heading = QUESTION_HEADING)]
    pub candidates: bool,
    /// Life: whether pattern files and pictures show every generation from the start to the target.
    #[arg(skip)]
    pub history: bool,
    /// The store and other earlier results to start from.
    #[command(flatten)]
    pub prior: Prior,
}

pub(super) fn parse_solutions(text: &str) -> Result<NonZeroU64, String> {
    match text {
        "all" => Ok(NonZeroU64::MAX),
        _ => text.parse().map_err(|_| "expected a number above 0, or \"all\"".into()),
    }
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            race: Options::waiting_for_threads(),
            methods: MethodSelection::default(),
            solutions: None,
            unique: false,
            list: false,
            forced: false,
            candidates: false,
            history: false,
            prior: Prior::default(),
        }
    }
}

impl SolveOptions {
    /// Returns what each result must contain besides one answer: a count of solutions, forced cells and so on.
    pub(super) fn result_options(&self) -> Result<ResultOptions, Error> {
        let &Self { solutions, unique, list, forced, candidates, history, ref race, .. } = self;
        require!(
            !unique || solutions.is_none(),
            "give {} or {}, but not both",
            option("unique"),
            option("solutions")
        );
        let wanted = solutions
            .or(NonZeroU64::new(2).filter(|_| unique))
            .or(Some(race.solutions).filter(|count| count.get() > 1));
        Ok(ResultOptions { wanted, lists: list || race.list, forced, candidates, history })
    }
}

/// The result of [`solve`] or [`merge`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// A summary for each kind of puzzle in the input.
    pub summaries: Vec<Summary>,
    /// The number of [`Event::Error`] events that were sent.
    pub errors: usize,
    /// False if a limit or the interrupt left some of the input unread.
    pub read_everything: bool,
    /// In a merge, the number of instances that no source has an answer to, apart from those known to be unsolvable.
    pub unanswered: usize,
}

/// Races methods on every instance, and writes each instance's best verified answer to every output.
///
/// Returns when all instances are settled, at the time limit, or soon after the interrupt is raised. A Life board may
/// never be settled, so set a limit for Life.
///
/// # Errors
/// If the call cannot start, or an output or the store cannot be completed. An instance that cannot
/// be read is reported as an [`Event::Error`], and does not fail the call.
pub fn solve<'a>(
    input: &Input,
    outputs: impl IntoIterator<Item = Output<'a>>,
    options: &SolveOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Report, Error> {
    run(input, Vec::from_iter(outputs), options, Task::Solve, Reporter::new(&mut on_event))
}

/// Writes each instance's best verified answer from the sources in [`SolveOptions::prior`], without searching.
///
/// # Errors
/// As for [`solve`]. A source that cannot be read is reported as an event, and fails the call only if no source can be
/// read.
pub fn merge<'a>(
    input: &Input,
    outputs: impl IntoIterator<Item = Output<'a>>,
    options: &SolveOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Report, Error> {
    run(input, Vec::from_iter(outputs), options, Task::Merge, Reporter::new(&mut on_event))
}
