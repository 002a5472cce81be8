//! Selects input lines by their puzzle's rating or number of clues, and drops equivalent puzzles.

use std::io::Write;
use std::ops::RangeInclusive;

use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::option;
use portfolio_race::Options;
use portfolio_sudoku::Puzzle;
use portfolio_sudoku_lab::canon;
use portfolio_sudoku_lab::explainer::tenths_in;
use rustc_hash::FxHashSet;

use super::feed::{Feed, Line};
use super::tool::ToolReport;
use crate::api::event::{Event, Reporter};
use crate::api::input::Input;
use crate::api::output::Output;
use crate::api::ranges::{parse_counts, parse_ratings};
use crate::api::runner::Runner;

const PUZZLES_PER_THREAD: usize = 256;

/// The conditions that a puzzle must meet to pass [`filter`]. The default accepts every puzzle.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Criteria {
    /// A range of Sudoku Explainer's ratings, or a grade such as hard. Both ends are included, and either may be left
    /// out.
    #[arg(long, value_name = "A..B", value_parser = parse_ratings)]
    pub rating: Option<RangeInclusive<f64>>,
    /// The number of clues, or a range of them.
    #[arg(long, value_name = "A..B", value_parser = parse_counts)]
    pub clues: Option<RangeInclusive<usize>>,
    /// Keep only the first of any equivalent puzzles. This uses up to 40 bytes of memory per puzzle kept.
    #[arg(long)]
    pub distinct: bool,
}

/// Writes the input lines that meet `criteria`, unchanged, after their table's header if they have one.
///
/// A puzzle that did not have an input line of its own is written as one line. A puzzle is rated only as far as is
/// needed to decide whether it is in the range.
pub fn filter(
    input: &Input,
    output: Output<'_>,
    criteria: &Criteria,
    options: &Options,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<ToolReport, Error> {
    require!(
        criteria.rating.as_ref().is_none_or(|range| !range.is_empty()),
        "{} is an empty range",
        option("rating")
    );
    require!(
        criteria.clues.as_ref().is_none_or(|range| !range.is_empty()),
        "{} is an empty range",
        option("clues")
    );
    run(Runner::for_puzzles(output, options, Reporter::new(&mut on_event))?, input, criteria)
}

fn run(runner: Runner<'_, '_>, input: &Input, criteria: &Criteria) -> Result<ToolReport, Error> {
    let (mut seen, mut last_header) = (FxHashSet::default(), None);
    let mut input = input.clone();
    input.options.sudoku.keep_lines = true;
    runner.for_each_batch_of(
        &input,
        PUZZLES_PER_THREAD,
        |runner, feed, mut batch: Vec<Line<Puzzle>>| {
            if let Some(counts) = &criteria.clues {
                batch.retain(|line| counts.contains(&line.clues.given_count()));
            }
            if criteria.distinct {
                let cause = format!("{} takes only classic 9x9s", option("distinct"));
                runner.refuse_unless(&mut batch, |puzzle| puzzle.as_classic().is_some(), &cause);
                let forms = runner.map_each(&batch, |line, _| {
                    Some(canon(&line.clues.as_classic()?).fingerprint())
                });
                batch = keep_passing(batch, forms.into_iter().map(|form| seen.insert(form)), feed);
            }
            if let Some(range) = criteria.rating.as_ref().map(tenths_in) {
                let (lines, puzzles) = runner.keep_proper(batch, feed);
                let verdicts =
                    runner.map_each(&puzzles, |puzzle, stop| puzzle.is_rated_in(&range, stop));
                batch = keep_passing(lines, verdicts.into_iter(), feed);
            }
            batch.into_iter().try_for_each(|Line { clues, original, .. }| {
                let Some(original) = original else {
                    return runner.write_line(clues.to_string().as_bytes());
                };
                if let Some(header) =
                    original.header.filter(|header| last_header.as_ref() != Some(header))
                {
                    runner.out.write_all(&[&header[..], b"\n"].concat()).map_err(Error::output)?;
                    last_header = Some(header);
                }
                runner.write_line(&original.line)
            })
        },
    )
}

/// Returns the lines whose verdict is true. If the run was stopped, the last lines may have no verdict, and are
/// recorded as unprocessed.
fn keep_passing(
    batch: Vec<Line<Puzzle>>,
    verdicts: impl ExactSizeIterator<Item = bool>,
    feed: &mut Feed<Puzzle>,
) -> Vec<Line<Puzzle>> {
    feed.note_done(&batch, verdicts.len());
    batch.into_iter().zip(verdicts).filter_map(|(line, passes)| passes.then_some(line)).collect()
}
