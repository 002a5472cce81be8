//! Shares one depth-first search between any number of threads.
//!
//! The threads share a stack of unfinished tasks. Whenever it is empty, a thread puts its largest open alternative there.
//! At the end of a turn a thread puts back all that it has left, so any thread can resume the search.

use std::time::Duration;

use crate::{Job, Problem};

/// How long a thread sleeps when another has all the remaining work.
const IDLE_DURATION: Duration = Duration::from_micros(100);

/// The unfinished parts of a search. It is kept in the instance's hint.
#[derive(Debug)]
pub struct TaskStack<T> {
    /// The tasks that no thread is running. The last is the next in depth-first order.
    waiting: Vec<T>,
    /// The number of tasks that threads are running.
    running: usize,
}

impl<T> TaskStack<T> {
    /// Creates a stack that holds the whole search.
    pub fn new(root: T) -> Self {
        Self { waiting: vec![root], running: 0 }
    }

    /// Takes the next task from the stack that `select` finds in the job's hint. The caller must call
    /// [`TaskStack::finish`] before its turn ends. If there is none, this waits briefly for other threads, or gives the job
    /// up if the search is over.
    pub fn take<P: Problem>(
        job: &Job<'_, P>,
        select: impl FnOnce(&mut P::Hint) -> &mut Self,
    ) -> Option<T> {
        let (task, running) = {
            let mut hint = job.hint();
            let stack = select(&mut hint);
            (stack.waiting.pop().inspect(|_| stack.running += 1), stack.running)
        };
        match task {
            None if running == 0 => job.give_up(),
            None => job.wait(IDLE_DURATION),
            Some(_) => {}
        }
        task
    }

    /// Adds the task that `split` gives away, if no task is waiting for an idle thread.
    pub fn share(&mut self, split: impl FnOnce() -> Option<T>) {
        if self.waiting.is_empty() {
            self.waiting.extend(split());
        }
    }

    /// Ends a running task, and puts back the parts of it that are left. Returns whether the whole search is over.
    pub fn finish(&mut self, remaining: impl IntoIterator<Item = T>) -> bool {
        self.waiting.extend(remaining);
        self.running -= 1;
        self.running == 0 && self.waiting.is_empty()
    }
}
