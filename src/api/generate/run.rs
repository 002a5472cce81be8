//! Counts the instances that a call to `generate` has made, reports its progress, and decides when to give up.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use portfolio_puzzle::error::{Error, ErrorKind};
use portfolio_puzzle::output::Destination;
use portfolio_race::Stop;

use super::{Change, GenerateReport, Preview};
use crate::api::event::{Event, PROGRESS_INTERVAL, ProgressUpdate};
use crate::api::registry::{Builtin, Instance};
use crate::api::runner::Runner;

/// How long a search without a time limit continues after it last found an instance.
const MAX_TIME_WITHOUT_FIND: Duration = Duration::from_secs(60);

/// The state of one call to `generate`.
pub(super) struct Generation<'r, 'o> {
    pub(super) runner: Runner<'r, 'o>,
    pub(super) seed: u64,
    pub(super) wanted: usize,
    pub(super) changes: Vec<Change>,
    pub(super) preview: Option<Preview>,
    /// The instances so far, if they are to be returned instead of written.
    pub(super) kept: Option<Vec<Instance>>,
    last_find: Instant,
    last_progress: Instant,
}

impl<'r, 'o> Generation<'r, 'o> {
    pub(super) fn new(mut runner: Runner<'r, 'o>, wanted: usize, seed: u64) -> Self {
        runner.reporter.send(Event::Ready);
        Self {
            seed,
            wanted,
            changes: Vec::new(),
            preview: None,
            kept: None,
            last_find: runner.began,
            last_progress: runner.began,
            runner,
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.runner.written >= self.wanted
    }

    /// Returns the stop condition for the next round of a search, or `None` if the work is complete or time is up.
    pub(super) fn next_search(&mut self) -> Option<Stop> {
        self.show_progress();
        let stop = &self.runner.stop;
        let giving_up = stop.time_left().is_none().then(|| self.last_find + MAX_TIME_WITHOUT_FIND);
        Some(stop.clone().or_at(giving_up)).filter(|stop| !self.is_complete() && !stop.is_due())
    }

    fn show_progress(&mut self) {
        if self.last_progress.elapsed() >= PROGRESS_INTERVAL {
            self.last_progress = Instant::now();
            let Runner { out, reporter, written, began, .. } = &mut self.runner;
            // A closed pipe is ignored here, because the next write reports it.
            let _ = out.flush();
            let (done, total) = (*written as u64, Some(self.wanted as u64));
            reporter.send(Event::Progress(&ProgressUpdate {
                elapsed: began.elapsed(),
                done,
                total,
                remark: None,
            }));
        }
    }

    /// Writes or keeps as many instances as are still wanted. The stop is not checked here, so `instances` must respect
    /// it.
    pub(super) fn write_each<P: Builtin>(
        &mut self,
        mut instances: impl Iterator<Item = P::Instance>,
        mut write: impl FnMut(&mut Destination<'o>, P::Instance) -> io::Result<()>,
    ) -> Result<(), Error> {
        while !self.is_complete()
            && let Some(instance) = instances.next()
        {
            match &mut self.kept {
                Some(kept) => kept.push(P::wrap(instance)),
                None => write(&mut self.runner.out, instance).map_err(Error::output)?,
            }
            self.runner.written += 1;
            self.last_find = Instant::now();
            self.show_progress();
        }
        Ok(())
    }

    /// Completes the output. Then fails if the search gave up after [`MAX_TIME_WITHOUT_FIND`].
    pub(super) fn finish(mut self) -> Result<GenerateReport, Error> {
        let written = self.runner.written;
        let is_complete = self.is_complete();
        let was_stopped = self.runner.stop.is_due();
        let shortfall = format!("only {written} of {} were found before", self.wanted);
        if !is_complete && was_stopped {
            self.runner.reporter.warning(&format!("{shortfall} the run was stopped"));
        }
        self.runner.close(is_complete)?;
        if !is_complete && !was_stopped {
            return Err(ErrorKind::TimeLimit.error(format!(
                "{shortfall} the search gave up, after a minute without a new one"
            )));
        }
        Ok(GenerateReport { written, is_complete, changes: self.changes, preview: self.preview })
    }
}
