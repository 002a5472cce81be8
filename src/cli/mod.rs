//! The command line. Each command parses its flags, makes one library call, and prints the result.
//!
//! Most flags are the fields of the library's option structs. This module is public only so that both the executable
//! and the Python package can run it.

mod bench;
mod book;
mod children;
mod console;
mod convert;
mod decode;
mod encode;
mod exit;
mod generate;
mod limits;
mod manual;
mod merge;
mod methods;
mod output;
mod prove;
mod search;
mod solve;
mod stdout;
mod sudoku;
mod verify;
mod watcher;

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
pub use children::{bench_worker, launch_with, splr};
use clap::{CommandFactory, Parser, Subcommand};
use exit::Exit;
use portfolio_platform::{configure_allocator, current_program, survive_file_size_limits};
use portfolio_puzzle::{QUESTION_HEADING, use_flag_names};

use self::console::Console;

const EXAMPLES: &str = "\
Examples:
  portfolio solve --time-limit 60
  portfolio generate life --count 100 --seed 1 > boards.csv
  portfolio solve boards.csv --time-limit 10 -o submission.csv
  portfolio verify boards.csv --answers submission.csv
  portfolio search --size 16x5 --period 3 --dy 1 -o ship.rle
  portfolio prove eden.rle --boundary free -o proofs
  portfolio solve puzzle.non --unique -o picture.svg
  portfolio generate sudoku --count 1000 --seed 1 | portfolio solve --unique
  portfolio book book.toml -o book.pdf
  portfolio sudoku evolve --goal most-clues --time-limit 60 -o best.txt

Run `portfolio COMMAND --help` for a command's flags and more examples.";

/// Races complete and stochastic methods on Game of Life problems, nonograms and sudoku, and keeps
/// the best verified answer for each instance.
#[derive(Parser)]
#[command(name = "portfolio", bin_name = "portfolio", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    verbosity: Verbosity,
}

/// A parser for `portfolio solve` alone. Building the flags of every command takes longer than solving an easy puzzle.
#[derive(Parser)]
struct SolveCli {
    #[command(flatten)]
    flags: solve::Flags,
    #[command(flatten)]
    verbosity: Verbosity,
}

impl Cli {
    /// Parses `arguments`, or exits with an error or the help text. Those always come from the full parser.
    fn parse_or_exit(arguments: Vec<OsString>) -> Self {
        if arguments.get(1).is_some_and(|name| name == "solve")
            && let Ok(SolveCli { flags, verbosity }) = SolveCli::try_parse_from(&arguments[1..])
        {
            return Self { command: Command::Solve(flags), verbosity };
        }
        Self::parse_from(arguments)
    }
}

// The flags that all commands share. A doc comment here would replace the program's own help text.
#[derive(clap::Args)]
#[group(skip)]
struct Verbosity {
    /// Print only errors and warnings on standard error
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
    /// Also print the settings, and a line for each result and for each method that skips an instance
    #[arg(short, long, global = true, display_order = 100, conflicts_with = "quiet")]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Solve Life boards, nonograms or sudokus by racing several methods, and keep the best verified answers
    Solve(solve::Flags),
    /// Search a box for a still life, an oscillator or a spaceship
    Search(search::Flags),
    /// Prove instances unsolvable, and write certificates
    Prove(prove::Flags),
    /// Check answers and print their score, or check certificates
    Verify(verify::Flags),
    /// Compare the methods on your instances, each alone and all in a race, and write a report
    Bench(bench::Flags),
    /// Combine the results of several runs, keeping the best verified answer to each instance
    Merge(merge::Flags),
    /// Generate new Life boards, nonograms or sudokus
    Generate(generate::Flags),
    /// Convert puzzles to another format, or to SVG, PNG or PDF for printing
    Convert(convert::Flags),
    /// Make a puzzle book that is ready for a printer, from a TOML file that lists its sections
    Book(book::Flags),
    /// Write an instance as a formula for another SAT or SMT solver
    Encode(encode::Flags),
    /// Turn another solver's model of an encoded formula into a verified answer
    Decode(decode::Flags),
    /// Rate, explain and filter sudokus, and search for extreme ones
    Sudoku(sudoku::Flags),
    /// List the methods, and say whether each is available
    Methods(methods::Flags),
    /// Print a completion script for a shell
    Completions(manual::CompletionsFlags),
    /// Print the man page
    Man(manual::ManFlags),
    #[command(name = children::SPLR, hide = true)]
    SplrChild,
    #[command(name = children::BENCH, hide = true)]
    BenchChild,
}

/// Runs the command line in `arguments`, which start with the program's name, and then ends the process.
pub fn main(arguments: Vec<OsString>) -> ! {
    configure_allocator();
    use_flag_names();
    launch_with(Vec::from_iter(current_program().map(Into::into)));
    let Cli { command, verbosity: Verbosity { quiet, verbose } } = Cli::parse_or_exit(arguments);
    let mut console = Console::new(quiet, verbose);
    survive_file_size_limits();
    #[cfg(feature = "gpu")]
    portfolio_life::gpu::silence_drivers();
    match catch_unwind(AssertUnwindSafe(|| run(command, &mut console))) {
        Ok(Ok(())) => {}
        Ok(Err(error)) => match error.downcast_ref() {
            Some(error) => console.failure(error),
            None => console.error(
                portfolio_puzzle::output::escape_controls(&error.to_string()),
                Exit::BadInput,
            ),
        },
        Err(_) => console.exit_if(true, Exit::InternalFault),
    }
    console.exit()
}

fn run(command: Command, console: &mut Console) -> Result<()> {
    match command {
        Command::Solve(flags) => solve::run(flags, console),
        Command::Search(flags) => search::run(flags, console),
        Command::Prove(flags) => prove::run(flags, console),
        Command::Merge(flags) => merge::run(flags, console),
        Command::Convert(flags) => convert::run(flags, console),
        Command::Book(flags) => book::run(flags, console),
        Command::Encode(flags) => encode::run(flags, console),
        Command::Decode(flags) => decode::run(flags, console),
        Command::Verify(flags) => verify::run(flags, console),
        Command::Bench(flags) => bench::run(flags, console),
        Command::Generate(flags) => generate::run(flags, console),
        Command::Sudoku(flags) => sudoku::run(flags, console),
        Command::Methods(flags) => methods::run(&flags, console),
        Command::Completions(flags) => manual::completions(&flags, Cli::command(), console),
        Command::Man(flags) => manual::man(&flags, Cli::command(), console),
        Command::SplrChild => Ok(portfolio_sat::serve_splr()?),
        Command::BenchChild => {
            Ok(crate::serve_bench(BufReader::new(io::stdin()), io::stdout(), children::splr())?)
        }
    }
}

/// Hides `flag` if it is under the "Question" heading, as `--smallest` is. For commands that seek no optimum.
fn hide_question_flag(flag: clap::Arg) -> clap::Arg {
    // `--unformed` is a question too, but it changes which boards are unsolvable.
    let is_question =
        flag.get_help_heading() == Some(QUESTION_HEADING) && flag.get_id() != "unformed";
    if is_question { flag.hide(true) } else { flag }
}
