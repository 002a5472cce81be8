//! `portfolio sudoku`: tools for sudokus that can be chained with pipes, and the search for extreme puzzles.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use portfolio_race::Options;

use super::console::{Console, HOW_TO_STOP};
use super::exit::Exit;
use super::limits::TimeThreadsAndSeed;
use super::stdout::SingleOutput;
use crate::extreme::{self, Column, Criteria, EvolveOptions, Neighbourhood, ToolReport};
use crate::{Error, Event, Input, Output, ProgressUpdate, RECORD_FORMATS};

/// The interval between `evolve`'s progress lines when standard error is not a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

const EXAMPLES: &str = "\
Examples:
  portfolio generate sudoku --count 10 | portfolio sudoku rate --columns explainer,grade
  portfolio sudoku filter puzzles.txt --rating 7..8.5 --distinct | portfolio sudoku explain
  portfolio sudoku neighbours seeds.txt --remove 1 --add 2 --minimal | portfolio sudoku canon
  portfolio sudoku evolve --goal hardest --time-limit 10m --store hunt.db -o best.txt";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Flags {
    #[command(subcommand)]
    tool: Tool,
    #[command(flatten)]
    output: SingleOutput,
    #[command(flatten)]
    limits: TimeThreadsAndSeed,
}

#[derive(Subcommand)]
enum Tool {
    /// Print each puzzle's canonical form, which is the same for all equivalent puzzles
    Canon(Paths),
    /// Print the puzzles that differ from an input puzzle in a few clues and have a unique solution
    #[command(alias = "neighbors")]
    Neighbours {
        #[command(flatten)]
        neighbourhood: Neighbourhood,
        #[command(flatten)]
        paths: Paths,
    },
    /// Remove redundant clues, or check that there are none. This also works on variants
    #[command(alias = "minimise")]
    Minimize {
        /// Remove nothing. Print only the puzzles that have no redundant clue, and exit with 1 if any puzzle has one
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        paths: Paths,
    },
    /// Print each puzzle's number of clues, difficulty and other measures as CSV
    Rate(RateFlags),
    /// Print the steps that solve each puzzle, with their techniques and Sudoku Explainer's ratings
    Explain(ExplainFlags),
    /// Select puzzles by rating or by number of clues, or drop duplicates
    Filter {
        #[command(flatten)]
        criteria: Criteria,
        #[command(flatten)]
        paths: Paths,
    },
    /// Search for puzzles with the most clues, the fewest clues, or the greatest difficulty
    Evolve(EvolveOptions),
}

#[derive(Args)]
struct Paths {
    /// Files of sudokus, which may be gzipped, or folders of them. Use - for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Args)]
struct RateFlags {
    /// The columns to print after the puzzle. For a puzzle with few clues, weight takes seconds to compute [default:
    /// those from clues to depth, or clues, explainer and grade for variants and sizes other than 9x9]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<Column>,
    /// Print one JSON object per puzzle, instead of CSV
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    paths: Paths,
}

#[derive(Args)]
struct ExplainFlags {
    /// Print only the first N steps of each puzzle
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    /// Print one JSON object per step
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    paths: Paths,
}

pub(super) fn run(flags: Flags, console: &mut Console) -> Result<()> {
    let options = Options { interrupt: console.interrupt.clone(), ..flags.limits.options };
    let mut output = flags.output.open(console);
    if let Tool::Rate(RateFlags { json: true, .. })
    | Tool::Explain(ExplainFlags { json: true, .. }) = flags.tool
    {
        output = output.with_format(RECORD_FORMATS[0]);
    }
    console.watch_signals();
    let input = |paths: &Paths| Input { stdin_by_default: true, ..Input::files(&paths.paths) };
    let show = |event: Event<'_>| console.show(event);
    let report = match &flags.tool {
        Tool::Canon(paths) => extreme::canon(&input(paths), output, &options, show),
        Tool::Neighbours { neighbourhood, paths } => {
            extreme::neighbours(&input(paths), output, *neighbourhood, &options, show)
        }
        Tool::Minimize { check: true, paths } => {
            extreme::check_minimal(&input(paths), output, &options, show)
        }
        Tool::Minimize { paths, .. } => extreme::minimize(&input(paths), output, &options, show),
        Tool::Rate(RateFlags { columns, paths, .. }) => {
            extreme::rate(&input(paths), output, columns, &options, show)
        }
        Tool::Explain(ExplainFlags { steps, paths, .. }) => {
            extreme::explain(&input(paths), output, *steps, &options, show)
        }
        Tool::Filter { criteria, paths } => {
            extreme::filter(&input(paths), output, criteria, &options, show)
        }
        Tool::Evolve(hunt) => evolve(hunt, output, &options, console),
    }?;
    console.exit_if(!report.read_everything, Exit::Unfinished);
    console.exit_if(report.redundant > 0, Exit::FalseClaim);
    Ok(())
}

fn evolve(
    hunt: &EvolveOptions,
    output: Output<'_>,
    options: &Options,
    console: &mut Console,
) -> Result<ToolReport, Error> {
    let mut next_log = LOG_INTERVAL;
    extreme::evolve(output, hunt, options, |event| match event {
        Event::Ready if options.time_limit.is_none() && hunt.generations.is_none() => {
            console.note(format!("There is no time limit: {HOW_TO_STOP}."));
        }
        Event::Progress(ProgressUpdate { elapsed, done, remark: Some(remark), .. }) => {
            let line = format!("{} s, generation {done}: {remark}", elapsed.as_secs());
            console.detail(&line);
            if console.progress.is_hidden() && *elapsed >= next_log {
                console.note(&line);
                next_log = *elapsed + LOG_INTERVAL;
            }
            console.progress.set_message(line);
        }
        other => console.show(other),
    })
}
