//! `portfolio book`.

use std::path::PathBuf;

use anyhow::Result;
use portfolio_puzzle::render::count_noun;
use portfolio_race::Options;

use super::console::Console;
use super::limits::TimeAndThreads;
use crate::{BookReport, Event, Output, ProgressUpdate};

const EXAMPLES: &str = r#"A short book file:
  title = "Puzzles for a rainy day"
  paper = "a5"              # a4, a5, letter or 6x9
  binding_margin = "8mm"

  [[section]]
  heading = "Easy sudokus"
  per_page = 2
  generate = "sudoku"       # the other keys are the flags of `portfolio generate`
  count = 20
  rating = "easy"

  [[section]]
  heading = "Picture puzzles"
  pictures = ["house.png", "cat.jpg"]
  size = 20

  [[section]]
  heading = "Our own puzzles"
  puzzles = ["killers.json", "nonograms/"]

Examples:
  portfolio book book.toml -o book.pdf"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Flags {
    /// The TOML file that describes the book
    #[arg(value_name = "BOOK.toml")]
    file: PathBuf,
    /// The PDF to write. With .svg or .png, each page gets a file of its own, named NAME-2.png and so on
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    limits: TimeAndThreads,
}

pub(super) fn run(Flags { file, output, limits }: Flags, console: &mut Console) -> Result<()> {
    let options = Options { interrupt: console.interrupt.clone(), ..limits.options };
    let output = if output.as_os_str() == "-" {
        super::stdout::stdout(console)
    } else {
        Output::file(output)
    };
    let BookReport { pages, puzzles, seed } =
        crate::book(file, output, &options, |event| match event {
            Event::Progress(&ProgressUpdate { done, total: Some(total), .. }) => {
                console.show_bar(done, total)
            }
            other => console.show(other),
        })?;
    console.end_progress();
    console.note(format!(
        "{} on {pages} pages; every solution is unique; seed {seed}",
        count_noun(puzzles, "puzzle")
    ));
    Ok(())
}
