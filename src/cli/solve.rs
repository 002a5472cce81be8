//! `portfolio solve`.

use std::num::NonZeroU64;
use std::time::Instant;

use anyhow::Result;

use super::inputs::{InputFlags, Inputs};
use super::limits::LimitFlags;
use super::lineup::Lineup;
use super::results::{Output, OutputFlags};
use super::session::Session;
use super::{Exit, Messages, signals, values};
use crate::race::Options;

#[derive(clap::Args)]
#[command(
    after_help = "With no PATH, a pipe or file on standard input is read; failing that, a built-in sample."
)]
pub(super) struct Flags {
    #[command(flatten)]
    limits: LimitFlags,

    #[command(flatten)]
    lineup: Lineup,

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
        let solutions = self.wanted().unwrap_or(NonZeroU64::MIN);
        Options { solutions, list: self.list, ..self.limits.options() }
    }
}

pub(super) fn run(flags: &Flags, began: Instant, messages: &Messages) -> Result<Exit> {
    let options = flags.options();
    flags.lineup.check()?;
    let inputs = Inputs::new(&flags.input, messages)?;
    let outputs = Output::open_all(&flags.output, &inputs.sources)?;
    let signal = signals::watch(options.interrupt.clone())?;
    let session = Session::new(&flags.lineup, options, flags.wanted(), began, messages, outputs);
    let exit = session.run(inputs)?;
    Ok(signal.get().copied().unwrap_or(exit))
}
