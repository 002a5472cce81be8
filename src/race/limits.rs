//! The two time limits.

use std::time::{Duration, Instant};

use super::Options;

/// How long a result waits, after a time limit, for the turns under way to offer what they hold.
pub(super) const GRACE: Duration = Duration::from_millis(50);

/// The time set aside, out of the whole, for each byte that is still to be written.
const WRITING_A_BYTE: Duration = Duration::from_nanos(8);

const SAVING_A_BYTE: Duration = Duration::from_nanos(6);

pub(super) struct Limits {
    ending_a_byte: Duration,
    began: Instant,
    threads: usize,
    whole: Option<Duration>,
    pub(super) each: Option<Duration>,
}

impl Limits {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            ending_a_byte: WRITING_A_BYTE + SAVING_A_BYTE * options.is_journalled.into(),
            began: Instant::now(),
            threads: options.threads.get(),
            whole: options.time_limit,
            each: options.instance_time_limit,
        }
    }

    /// When the search must end for so many bytes of results to be written in time.
    pub(super) fn deadline(&self, bytes: usize) -> Option<Instant> {
        self.began.checked_add(self.whole?.saturating_sub(self.ending_a_byte.mul_f64(bytes as f64)))
    }

    /// As [`Job::fair_time`](super::Job::fair_time).
    pub(super) fn fair_time(&self, share: f64, is_on_device: bool) -> Option<Duration> {
        let workers = if is_on_device { 1 } else { self.threads };
        let part = |whole: Duration| whole.as_secs_f64() * share * workers as f64;
        let of_whole = self.whole.and_then(|whole| Duration::try_from_secs_f64(part(whole)).ok());
        of_whole.into_iter().chain(self.each).min()
    }

    /// As [`Job::time_due`](super::Job::time_due). `spent` is from the instance's own clock.
    pub(super) fn time_due(&self, share: f64, spent: Duration) -> Option<Duration> {
        let part = |whole: Duration| {
            whole.saturating_sub(self.began.elapsed()).as_secs_f64() * share * self.threads as f64
        };
        let of_whole = self.whole.and_then(|whole| Duration::try_from_secs_f64(part(whole)).ok());
        of_whole.into_iter().chain(self.each.map(|each| each.saturating_sub(spent))).min()
    }

    /// As [`Job::lateness`](super::Job::lateness). `spent` reads the instance's own clock.
    pub(super) fn lateness(&self, spent: impl FnOnce() -> Duration) -> f64 {
        let age = self.began.elapsed();
        let of_whole = self.whole.map(|limit| age.div_duration_f64(limit));
        let of_each = self.each.map(|limit| spent().div_duration_f64(limit));
        of_whole.into_iter().chain(of_each).reduce(f64::max).unwrap_or(age.as_secs_f64() / 60.0)
    }
}
