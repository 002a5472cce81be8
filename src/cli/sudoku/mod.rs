//! `portfolio sudoku`: the search for extreme 9x9s, whole or as parts of a pipe.

mod evolve;
mod feed;
mod neighbours;
mod rate;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, Subcommand};

use super::inputs::Inputs;
use super::results::refuse_to_replace;
use super::{Exit, Messages, signals, values};
use crate::output::{Destination, is_closed_pipe};
use crate::race::{Flag, Stop};
use crate::sudoku::extreme::{Clues, are_minimal, canon, thinned};
use feed::{Feed, in_parallel};

const EXAMPLES: &str = "\
Examples:
  portfolio generate sudoku --count 10 | portfolio sudoku rate
  portfolio sudoku neighbours seeds.txt --remove 1 --add 2 --minimal | portfolio sudoku canon
  portfolio sudoku evolve --goal hardest --time-limit 10m --store hunt.db -o best.txt";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Flags {
    #[command(subcommand)]
    tool: Tool,
    /// The file to write, or - for standard output
    #[arg(short, long, global = true, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Wall time of the whole command: 60 (seconds), 0.5, 90s, 10m, 2h, 2d
    #[arg(short, long, global = true, value_name = "T", value_parser = values::duration, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Busy threads and child processes together [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// Seeds the random puzzles that a hunt starts from [default: random]
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Subcommand)]
enum Tool {
    /// Print the least form of each puzzle, which all equivalent ones share
    Canon(Paths),
    /// Print the puzzles with one solution that differ from a seed in a few clues
    #[command(alias = "neighbors")]
    Neighbours(neighbours::Flags),
    /// Drop redundant clues, or check that none is
    #[command(alias = "minimise")]
    Minimize {
        /// Print only the puzzles that are minimal as they stand, and exit with 1 if any is not
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        paths: Paths,
    },
    /// Print each puzzle's clues, minimality, weight and difficulty as CSV
    Rate(rate::Flags),
    /// Hunt for puzzles with the most clues, the fewest, or the greatest difficulty
    Evolve(evolve::Flags),
}

#[derive(Args)]
struct Paths {
    /// Files of 9x9 sudokus (gzip too), folders, or - for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// What the tools share.
struct Kit<'a> {
    flags: &'a Flags,
    messages: &'a Messages,
    stop: Stop,
    out: Destination,
    exit: Exit,
}

impl Kit<'_> {
    fn threads(&self) -> usize {
        self.flags.threads.unwrap_or(crate::race::Options::default().threads).get()
    }

    fn feed(&self, paths: &[PathBuf]) -> Result<Feed> {
        let inputs = Inputs::of_sudokus(paths, self.messages)?;
        refuse_to_replace(&self.flags.output, &inputs.sources)?;
        Ok(Feed::start(inputs, self.stop.clone(), self.messages.clone()))
    }

    /// Hands the input to `work` in waves of about `each` puzzles a thread, until it ends or the stop comes.
    fn each_wave(
        &mut self,
        paths: &Paths,
        each: usize,
        mut work: impl FnMut(&mut Self, &mut Feed, Vec<feed::Line>) -> Result<()>,
    ) -> Result<()> {
        let (mut feed, threads) = (self.feed(&paths.paths)?, self.threads());
        use_threads(threads)?;
        while let Some(wave) = feed.wave(each * threads) {
            work(self, &mut feed, wave)?;
            self.out.flush()?;
        }
        self.exit.raise_to(feed.finish());
        Ok(())
    }

    fn print(&mut self, clues: &Clues) -> std::io::Result<()> {
        self.out.write_all(&clues.spelt()).and_then(|()| self.out.write_all(b"\n"))
    }
}

fn use_threads(threads: usize) -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
}

pub(super) fn run(flags: &Flags, began: Instant, messages: &Messages) -> Result<Exit> {
    let interrupt = Flag::default();
    let deadline = flags.time_limit.and_then(|limit| began.checked_add(limit));
    let stop = Stop::default().or_when(&interrupt).or_at(deadline);
    let out = Destination::create(&flags.output)?;
    let (signal, mut kit) =
        (signals::watch(interrupt)?, Kit { flags, messages, stop, out, exit: Exit::Done });
    let ran = match &flags.tool {
        Tool::Canon(paths) => print_canons(&mut kit, paths),
        Tool::Neighbours(own) => neighbours::run(&mut kit, own),
        Tool::Minimize { check, paths } => minimize(&mut kit, paths, *check),
        Tool::Rate(own) => rate::run(&mut kit, own),
        Tool::Evolve(own) => evolve::run(&mut kit, own),
    };
    match ran.and_then(|()| Ok(kit.out.commit()?)) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => Err(error),
        _ => Ok(signal.get().copied().unwrap_or(kit.exit)),
    }
}

fn print_canons(kit: &mut Kit<'_>, paths: &Paths) -> Result<()> {
    kit.each_wave(paths, 4096, |kit, feed, wave| {
        let forms = in_parallel(&wave, 256, &kit.stop, |solver, part| {
            part.iter()
                .take_while(|_| !solver.is_stopped())
                .map(|line| canon(&line.clues))
                .collect()
        });
        feed.note_done(&wave, forms.len());
        Ok(forms.iter().try_for_each(|form| kit.print(form))?)
    })
}

fn minimize(kit: &mut Kit<'_>, paths: &Paths, only_checks: bool) -> Result<()> {
    kit.each_wave(paths, 4096, |kit, feed, wave| {
        let (wave, seeds) = feed.proper(wave);
        let results = in_parallel(&seeds, 512, &kit.stop, |solver, part| {
            let puzzles = part.iter().map(|seed| seed.clues);
            match only_checks {
                true => are_minimal(solver, puzzles.clone())
                    .into_iter()
                    .zip(puzzles)
                    .map(|(is, own)| is.then_some(own))
                    .collect(),
                false => thinned(solver, puzzles).into_iter().map(Some).collect(),
            }
        });
        feed.note_done(&wave, results.len());
        for (line, result) in wave.iter().zip(results) {
            let Some(clues) = result else {
                feed.complain(&line.label, "it has a redundant clue");
                kit.exit.raise_to(Exit::FalseClaim);
                continue;
            };
            kit.print(&clues)?;
        }
        Ok(())
    })
}
