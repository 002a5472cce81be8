//! Turns puzzles and their solutions into titled sheets. A sheet is the picture of one grid.

use itertools::Itertools;
use portfolio_puzzle::Grid;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::output::escape_controls;
use portfolio_puzzle::render::{Captioned, Font, Sheet};
use portfolio_race::{Options, Outcome, Status};

use super::{Losses, warn_of};
use crate::api::event::{Event, Reporter};
use crate::api::input::Input;
use crate::api::picture::answered;
use crate::api::read::Entry;
use crate::api::registry::{Builtin, with_puzzle};
use crate::api::solve::{SolveOptions, solve};

/// The maximum number of warnings about puzzles that do not have exactly one solution.
const MAX_WARNINGS: usize = 20;

pub(super) struct Sheets {
    pub(super) puzzles: Vec<Captioned>,
    /// The solutions that were found. Empty unless solutions were asked for.
    pub(super) answers: Vec<Captioned>,
}

impl Sheets {
    /// Builds a sheet for each puzzle, which shows its entry in `shown_answers` if it has one. If `search_limits` is
    /// given, also solves the puzzles and builds sheets for the solutions.
    pub(super) fn draw(
        entries: &[Entry],
        shown_answers: &[Option<Grid>],
        format: &str,
        search_limits: Option<Options>,
        reporter: &mut Reporter<'_>,
    ) -> Result<Self, Error> {
        let outcomes =
            search_limits.map(|limits| solve_all(entries, limits, reporter)).transpose()?;
        let (mut puzzles, mut answers, mut losses) = (Vec::new(), Vec::new(), Losses::new());
        let mut faulty = 0;
        for (index, Entry { label, instance }) in entries.iter().enumerate() {
            let outcome = outcomes.as_ref().and_then(|outcomes| outcomes.get(index));
            let shown = shown_answers.get(index).and_then(Option::as_ref);
            let drawn = with_puzzle!(instance.puzzle(), P => P::unwrap(instance).and_then(|instance| drawn::<P>(instance, shown, outcome)));
            let cause = if shown.is_some() {
                "the answer is wrong"
            } else {
                "pencil marks cannot be drawn"
            };
            let Drawn { title, puzzle, answer } =
                drawn.ok_or_else(|| Error::options(label.locate(cause)))?;
            if format != "svg"
                && title.as_ref().is_some_and(|title| Font::Bold.first_missing(title).is_some())
            {
                *losses.entry("some letters of the title").or_default() += 1;
            }
            let number = (entries.len() > 1).then(|| (index + 1).to_string());
            let title = escape_controls(&number.into_iter().chain(title).join(". ")).into_owned();
            if let Some(fault) = fault_of(outcome).filter(|_| outcomes.is_some()) {
                faulty += 1;
                if faulty <= MAX_WARNINGS {
                    reporter.warning(&label.locate(fault));
                }
            }
            let captioned = |caption, sheet| Captioned { caption, label: String::new(), sheet };
            answers.extend(answer.map(|sheet| captioned(format!("Answer {title}"), sheet)));
            puzzles.push(captioned(title, puzzle));
        }
        if faulty > MAX_WARNINGS {
            let more = faulty - MAX_WARNINGS;
            reporter.warning(&format!(
                "and {more} more without a unique solution: `portfolio solve --unique` lists them"
            ));
        }
        warn_of(losses, format, reporter);
        Ok(Self { puzzles, answers })
    }
}

struct Drawn {
    title: Option<String>,
    puzzle: Box<dyn Sheet>,
    answer: Option<Box<dyn Sheet>>,
}

fn drawn<P: Builtin>(
    instance: &P::Instance,
    shown: Option<&Grid>,
    outcome: Option<&Outcome<Grid>>,
) -> Option<Drawn> {
    let solved = outcome.filter(|outcome| outcome.status == Status::Solved);
    let best = solved.and_then(|outcome| outcome.best.as_ref());
    let answer = best.and_then(|best| answered::<P>(instance, best.answer()));
    let puzzle =
        shown.map_or_else(|| P::unsolved(instance), |grid| answered::<P>(instance, grid))?;
    Some(Drawn { title: P::title(instance), puzzle, answer })
}

/// Solves the puzzles within the limits in `race`, and returns their outcomes in order. Nonograms and sudokus are also
/// checked for a second solution, which their author would want to know about.
fn solve_all(
    entries: &[Entry],
    race: Options,
    reporter: &mut Reporter<'_>,
) -> Result<Vec<Outcome<Grid>>, Error> {
    let unique = entries.iter().all(|entry| entry.instance.puzzle().expects_unique_solution());
    let options = SolveOptions { race, unique, ..SolveOptions::default() };
    let mut outcomes = Vec::new();
    let input = Input::instances(entries.iter().map(|entry| entry.instance.clone()));
    solve(&input, [], &options, |event| match event {
        Event::Finished(record) => outcomes.push(record.outcome()),
        Event::Ready | Event::Progress(_) | Event::Incident(_) => reporter.send(event),
        _ => {}
    })?;
    Ok(outcomes)
}

/// Returns a warning about a puzzle, unless exactly one solution was found.
fn fault_of(outcome: Option<&Outcome<Grid>>) -> Option<&'static str> {
    match outcome.map(|outcome| (outcome.status, outcome.solutions)) {
        Some((Status::Solved, 2..)) => Some("it has several solutions, of which one is shown"),
        Some((Status::Solved, _)) => None,
        Some((Status::Unsolvable, _)) => Some("it has no solution to show"),
        _ => Some("no solution was found in the time allowed"),
    }
}
