//! `portfolio solve`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::inputs::{InputFlags, Inputs};
use super::results::{Output, OutputFlags};
use super::session::Session;
use super::{Exit, Messages, methods, signals, values};
use crate::race::Options;

#[derive(clap::Args)]
#[command(
    after_help = "With no PATH, a pipe or file on standard input is read; failing that, a built-in sample."
)]
pub(super) struct Flags {
    /// Wall time of the whole command: 60 (seconds), 0.5, 90s, 10m, 2h, 2d
    #[arg(short, long, value_name = "T", value_parser = values::duration, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Time spent on any one instance, queueing excluded
    #[arg(long, value_name = "T", value_parser = values::duration, allow_negative_numbers = true)]
    instance_time_limit: Option<Duration>,
    /// Busy threads and child processes together [default: all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// Only these methods; `portfolio methods` lists them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    methods: Vec<String>,
    /// Seeds all randomness; timing still decides a race [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Count up to this many different solutions [default: 1]
    #[arg(long, value_name = "N|all", value_parser = values::solutions)]
    solutions: Option<NonZeroU64>,
    /// The same as --solutions 2
    #[arg(long, conflicts_with = "solutions")]
    unique: bool,
    /// Keep every solution that is counted
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Flags {
    fn wanted(&self) -> Option<NonZeroU64> {
        self.solutions.or(NonZeroU64::new(2).filter(|_| self.unique))
    }

    fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            time_limit: self.time_limit,
            instance_time_limit: self.instance_time_limit,
            threads: self.threads.unwrap_or(defaults.threads),
            seed: values::seed_or_random(self.seed),
            solutions: self.wanted().unwrap_or(defaults.solutions),
            list: self.list,
            ..defaults
        }
    }
}

pub(super) fn run(flags: &Flags, began: Instant, messages: &Messages) -> Result<Exit> {
    let options = flags.options();
    methods::check_names(&flags.methods)?;
    let inputs = Inputs::new(&flags.input, messages)?;
    let outputs = Output::open_all(&flags.output, &inputs.sources)?;
    let signal = signals::watch(options.interrupt.clone())?;
    let session = Session::new(&flags.methods, options, flags.wanted(), began, messages, outputs);
    let exit = session.run(inputs)?;
    Ok(signal.get().copied().unwrap_or(exit))
}
