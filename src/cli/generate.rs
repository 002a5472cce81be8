//! `portfolio generate`.

use anyhow::Result;

use super::console::Console;
use super::exit::Exit;
use super::limits::TimeThreadsAndSeed;
use super::stdout::SingleOutput;
use crate::{Event, GenerateOptions, ProgressUpdate, Recipe};

/// The width of a preview that goes to a file, or to a terminal that does not report its size.
const UNKNOWN_WIDTH: usize = 200;

const EXAMPLES: &str = "\
The same seed gives the same instances. With --picture, the default seed is 0.
Without --time-limit, the command gives up if it finds no new instance for a minute.

Examples:
  portfolio generate life --count 100 --seed 1 -o boards.csv
  portfolio generate nonogram --size 30x20 --colours 3 -o puzzle.non
  portfolio generate nonogram --picture cat.jpg --size 30 --logic line -o cat.non
  portfolio generate sudoku --count 1000 --size 12
  portfolio generate sudoku --count 20 --rating hard --symmetry rotate180
  portfolio generate sudoku --count 20 --size 6 --rating easy --clues 16";

#[derive(clap::Args)]
#[command(subcommand_value_name = "PUZZLE", subcommand_help_heading = "Puzzles")]
#[command(after_help = EXAMPLES)]
pub(super) struct Flags {
    #[command(subcommand)]
    recipe: Recipe,
    /// The number of instances to generate
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    count: usize,
    #[command(flatten)]
    output: SingleOutput,
    #[command(flatten)]
    limits: TimeThreadsAndSeed,
}

pub(super) fn run(
    Flags { recipe, count, output, limits }: Flags,
    console: &mut Console,
) -> Result<()> {
    let mut options = limits.options;
    options.interrupt = console.interrupt.clone();
    match recipe.default_seed() {
        _ if limits.is_seed_given => {}
        Some(seed) => options.seed = seed,
        None => console.note(format!("seed {}", options.seed)),
    }
    let output = output.open(console);
    let show = |event: Event<'_>| match event {
        Event::Progress(&ProgressUpdate { done, total: Some(total), .. }) => {
            console.show_bar(done, total)
        }
        other => console.show(other),
    };
    let report = crate::generate(&recipe, count, GenerateOptions::new(options, show), output)?;
    let terminal = console::Term::stderr();
    if let Some(preview) =
        report.preview.filter(|_| terminal.is_term() || !report.changes.is_empty())
    {
        let columns = terminal.size_checked().map_or(UNKNOWN_WIDTH, |(_, columns)| columns.into());
        console.note(preview.text(columns, console::colors_enabled_stderr()));
    }
    console.exit_if(!report.is_complete, Exit::Unfinished);
    Ok(())
}
