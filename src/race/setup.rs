//! Setting a race up and starting it.

use std::io;
use std::num::{NonZeroU64, NonZeroUsize};
use std::time::{Duration, Instant};

use super::checker::Competitor;
use super::driver::Driver;
use super::incumbent::Goal;
use super::intake::Entry;
use super::{Ending, Flag, Method, Observer, Outcome, Problem, Stop};

/// The settings of a race. Start from [`Options::default`] and assign to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Wall time for the whole race, reading and handing out the results included.
    pub time_limit: Option<Duration>,
    /// Time spent on any one instance, queueing excluded.
    pub instance_time_limit: Option<Duration>,
    /// Busy threads and child processes together. All cores by default.
    pub threads: NonZeroUsize,
    /// Seeds every method. Timing still decides a race.
    pub seed: u64,
    /// How many different solutions settle an instance. One by default.
    pub solutions: NonZeroU64,
    /// Whether to keep every solution, and not just two.
    pub list: bool,
    /// Raising it ends the race, with the best answers so far.
    pub interrupt: Flag,
    /// Whether, under a time limit, incomplete methods go on lowering the cost of an instance that
    /// is known to be unsolvable. True by default.
    pub improves_unsolvable: bool,
    /// How long the race waits, once its results are out, for its threads and child processes to end.
    /// They usually take milliseconds. One second by default; a program that exits next can set zero.
    pub join_timeout: Duration,
    /// The library's own reasons to end the race. It never raises the caller's flag.
    pub(crate) abort: Flag,
    /// Whether the time limit must also leave time for the journals' last notes to be saved.
    pub(crate) is_journalled: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            time_limit: None,
            instance_time_limit: None,
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            seed: 0,
            solutions: NonZeroU64::MIN,
            list: false,
            interrupt: Flag::default(),
            improves_unsolvable: true,
            join_timeout: Duration::from_secs(1),
            abort: Flag::default(),
            is_journalled: false,
        }
    }
}

impl Options {
    /// The default for a call that leaves nothing behind, however long that takes.
    pub(crate) fn joining() -> Self {
        Self { join_timeout: Duration::MAX, ..Self::default() }
    }

    /// Is due when a call that began then must end.
    pub(crate) fn stop(&self, began: Instant) -> Stop {
        let deadline = self.time_limit.and_then(|limit| began.checked_add(limit));
        Stop::default().or_when(&self.interrupt).or_when(&self.abort).or_at(deadline)
    }

    /// The options of the next of a call's races. Each gets an equal part of the time that is left.
    pub(crate) fn share_of_time(&self, began: Instant, races_left: usize) -> Self {
        let part = |limit: Duration| limit.saturating_sub(began.elapsed()) / races_left as u32;
        Self { time_limit: self.time_limit.map(part), ..self.clone() }
    }

    pub(super) fn goal(&self) -> Goal {
        Goal {
            solutions: self.solutions.get(),
            list: self.list,
            improves_unsolvable: self.improves_unsolvable
                && self.time_limit.or(self.instance_time_limit).is_some(),
        }
    }
}

/// Methods and settings, ready to be run on instances.
#[doc(alias = "portfolio")]
pub struct Race<P: Problem> {
    competitors: Vec<Competitor<P>>,
    options: Options,
}

impl<P: Problem> Race<P> {
    /// A race between those of the methods that are available.
    pub fn new(methods: impl IntoIterator<Item = Box<dyn Method<P>>>, options: Options) -> Self {
        let available = methods.into_iter().filter(|method| method.unavailable().is_none());
        Self {
            competitors: available.map(|method| Competitor::new(method, false)).collect(),
            options,
        }
    }

    /// Adds a method that stays out of the race. The answers of its first pass are used only
    /// where the race ends without one as good.
    #[must_use]
    pub fn with_fallback(mut self, method: Box<dyn Method<P>>) -> Self {
        self.competitors.push(Competitor::new(method, true));
        self
    }

    /// Races a stream of labelled entries, each an instance or the reason that it is invalid.
    ///
    /// It returns when every instance is settled or given up, at the time limit, or when
    /// interrupted. Results never wait for a method that is slow to stop. The race's threads and
    /// child processes are gone when it returns, unless a method outlasts [`Options::join_timeout`]
    /// or `input` is blocked: that thread ends when it can.
    ///
    /// # Errors
    /// If the system refuses to start a thread.
    pub fn run<L: Send + 'static>(
        self,
        input: impl Iterator<Item = (L, Result<P::Instance, String>)> + Send + 'static,
        observer: &mut impl Observer<P, L>,
    ) -> io::Result<Ending> {
        self.resume(input.map(|(label, instance)| (label, instance, None)), observer)
    }

    pub(crate) fn expect_journals(&mut self) {
        self.options.is_journalled = true;
    }

    /// [`Race::run`] for instances that may each come with a warm start.
    pub(crate) fn resume<L: Send + 'static>(
        self,
        input: impl Iterator<Item = Entry<P, L>> + Send + 'static,
        observer: &mut impl Observer<P, L>,
    ) -> io::Result<Ending> {
        Ok(Driver::start(self.competitors, &self.options, input)?.run(observer))
    }

    /// [`Race::run`] for instances in memory: their outcomes in order, less any at the end that a
    /// limit left unread.
    ///
    /// # Errors
    /// If the system refuses to start a thread.
    pub fn solve(self, instances: Vec<P::Instance>) -> io::Result<Vec<Outcome<P::Answer>>> {
        let mut outcomes = Vec::new();
        self.run(instances.into_iter().map(|instance| ((), Ok(instance))), &mut outcomes)?;
        Ok(outcomes)
    }
}

impl<P: Problem, L> Observer<P, L> for Vec<Outcome<P::Answer>> {
    fn finished(&mut self, _: L, _: Option<&P::Instance>, outcome: Outcome<P::Answer>) {
        self.push(outcome);
    }
}
