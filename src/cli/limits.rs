//! The flags that every race takes.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use super::values;
use crate::race::{Options, Stop};

#[derive(clap::Args)]
pub(super) struct LimitFlags {
    /// Wall time of the whole command: 60 (seconds), 0.5, 90s, 10m, 2h, 2d
    #[arg(short, long, value_name = "T", value_parser = values::duration, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Time spent on any one instance, queueing excluded
    #[arg(long, value_name = "T", value_parser = values::duration, allow_negative_numbers = true)]
    instance_time_limit: Option<Duration>,
    /// Busy threads and child processes together [default: all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// Seeds all randomness; timing still decides a race [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl LimitFlags {
    pub(super) fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            time_limit: self.time_limit,
            instance_time_limit: self.instance_time_limit,
            threads: self.threads.unwrap_or(defaults.threads),
            seed: values::seed_or_random(self.seed),
            ..defaults
        }
    }
}

/// Is due when the command, which started at `began`, must end.
pub(super) fn whole_stop(options: &Options, began: Instant) -> Stop {
    let deadline = options.time_limit.and_then(|limit| began.checked_add(limit));
    Stop::default().or_when(&options.interrupt).or_at(deadline)
}

/// The options of the next race. Each gets an equal part of the time that is left.
pub(super) fn share_of_time(options: &Options, began: Instant, races_left: u32) -> Options {
    let part = |limit: Duration| limit.saturating_sub(began.elapsed()) / races_left;
    Options { time_limit: options.time_limit.map(part), ..options.clone() }
}
