//! Cancellation: flags and deadlines that a search polls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError};

/// A switch that any thread may raise, for good. Clones share it.
#[derive(Clone, Debug, Default)]
#[doc(alias("cancellation token", "cancel"))]
pub struct Flag(Arc<AtomicBool>);

impl Flag {
    /// Raises the flag.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Release);
    }

    /// Whether it has been raised.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}

/// Is due as soon as any of its conditions holds. The default never is.
#[derive(Clone, Debug, Default)]
#[doc(alias("termination condition", "deadline"))]
pub struct Stop {
    flags: Vec<Flag>,
    deadline: Option<Instant>,
}

impl Stop {
    /// Also stops when the flag is raised.
    #[must_use]
    pub fn or_when(mut self, flag: &Flag) -> Self {
        self.flags.push(flag.clone());
        self
    }

    /// Also stops at the deadline, if there is one.
    #[must_use]
    pub fn or_at(mut self, deadline: Option<Instant>) -> Self {
        self.deadline = self.deadline.into_iter().chain(deadline).min();
        self
    }

    /// Whether to stop now. It reads the clock, so poll it no more than once a microsecond.
    pub fn is_due(&self) -> bool {
        self.flags.iter().any(Flag::is_raised)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The time until its deadline, if it has one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Waits for a message. `None` if the stop comes first, or the sender is gone.
    pub(crate) fn receive<T>(&self, receiver: &Receiver<T>) -> Option<T> {
        const POLL_INTERVAL: Duration = Duration::from_millis(2);
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) if !self.is_due() => {}
                message => return message.ok(),
            }
        }
    }
}
