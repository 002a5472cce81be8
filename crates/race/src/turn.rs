//! A method's view of the race during one turn.

use std::any::Any;
use std::time::Duration;

use super::job::Job;
use super::{IncidentKind, Problem};

/// One time slice on one thread, and the instances to spend it on.
pub struct Turn<'a, P: Problem> {
    pub(super) jobs: &'a [Job<'a, P>],
    pub(super) seed: u64,
    pub(super) paused: Option<Box<dyn Any>>,
    /// Whether the turn runs on the GPU's worker thread.
    #[doc(hidden)]
    pub is_on_device: bool,
    /// The turn's planned length, or `None` if it may run until the race's limits end it.
    #[doc(hidden)]
    pub length: Option<Duration>,
}

impl<'a, P: Problem> Turn<'a, P> {
    /// Returns the turn's jobs. There is only one, except under [`Pace::Batch`](super::Pace::Batch), where there may be
    /// several whose bids have the same [`kind`](super::Bid::kind).
    pub fn jobs(&self) -> &'a [Job<'a, P>] {
        self.jobs
    }

    /// Returns a seed for this turn, derived from the race's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Reports a failure that the method has recovered from. Unlike an error returned from the turn, it does not count
    /// towards disabling the method, and the method keeps getting turns on these instances.
    #[doc(hidden)]
    pub fn report_failure(&self, detail: String) {
        if let Some(job) = self.jobs.first() {
            job.context.checker.report(IncidentKind::Failed, detail);
        }
    }

    /// Keeps a search's state on this thread, for the method's next turn on the same instance.
    pub fn pause<S: 'static>(&mut self, state: Box<S>) {
        self.paused = Some(state);
    }

    /// Takes the state that [`Turn::pause`] kept. Returns `None` if there is none, or if it has been discarded.
    pub fn resume<S: 'static>(&mut self) -> Option<Box<S>> {
        self.paused.take()?.downcast().ok()
    }
}
