//! A method's view of the race during one turn.

use std::any::Any;
use std::cell::Cell;
use std::ops::DerefMut;
use std::time::{Duration, Instant};

use super::checker::ResultChecker;
use super::incumbent::Submission;
use super::limits::Limits;
use super::slot::Slot;
use super::{IncidentKind, Problem, Stop, Verified};

/// A stretch of one thread's time, and the instances to spend it on.
#[doc(alias = "time slice")]
pub struct Turn<'a, P: Problem> {
    pub(super) jobs: &'a [Job<'a, P>],
    pub(super) seed: u64,
    pub(super) paused: Option<Box<dyn Any>>,
    pub(crate) is_on_device: bool,
}

impl<'a, P: Problem> Turn<'a, P> {
    /// One job or, for [`Pace::Batch`](super::Pace::Batch), several of one kind.
    pub fn jobs(&self) -> &'a [Job<'a, P>] {
        self.jobs
    }

    /// A fresh seed, drawn from the race's.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Reports a failure that the method has got over, and so costs it no instance.
    pub(crate) fn report_failure(&self, detail: String) {
        self.jobs.first().inspect(|job| job.checker.report(IncidentKind::Failed, detail));
    }

    /// Keeps heavy state on this thread for the method's next turn on the same instance.
    pub fn pause<S: 'static>(&mut self, state: Box<S>) {
        self.paused = Some(state);
    }

    /// What [`Turn::pause`] kept, unless it has been evicted.
    pub fn resume<S: 'static>(&mut self) -> Option<Box<S>> {
        self.paused.take()?.downcast().ok()
    }
}

/// One instance in a turn.
pub struct Job<'a, P: Problem> {
    slot: &'a Slot<P>,
    checker: &'a ResultChecker<'a, P>,
    limits: &'a Limits,
    stop: Stop,
    last_stop: Stop,

    given_up: Cell<bool>,
}

impl<'a, P: Problem> Job<'a, P> {
    pub(super) fn new(
        slot: &'a Slot<P>,
        checker: &'a ResultChecker<'a, P>,
        limits: &'a Limits,
        last_stop: Stop,
        turn_ends: Option<Instant>,
    ) -> Self {
        let stop = last_stop.clone().or_at(turn_ends);
        Self { slot, checker, limits, stop, last_stop, given_up: Cell::new(false) }
    }

    /// The puzzle to work on.
    pub fn instance(&self) -> &'a P::Instance {
        &self.slot.instance
    }

    /// How many different solutions settle the instance.
    pub fn solutions_wanted(&self) -> u64 {
        self.checker.goal.solutions
    }

    /// How many different solutions all the methods have found.
    pub fn solutions_found(&self) -> u64 {
        self.slot.solutions()
    }

    /// The best answer that any method has found.
    #[doc(alias = "incumbent")]
    pub fn best(&self) -> Option<Verified<P::Answer>> {
        self.slot.best()
    }

    /// The best few inexact answers that methods have offered in their turns, the cheapest first and no
    /// two alike. [`Problem::POOL_SIZE`] says how many. To share an answer, offer it.
    #[doc(alias("solution pool", "elite"))]
    pub fn pool(&self) -> Vec<Verified<P::Answer>> {
        self.slot.pool.lock().answers()
    }

    /// Adds to the method's [`Statistics::work`](super::Statistics::work). A unit is about one CPU-second
    /// on a recent core, reckoned from a count of steps and not from a clock.
    pub fn count_work(&self, units: f64) {
        self.checker.count_work(units, Duration::ZERO);
    }

    /// Adds the CPU time of a child process that has ended.
    pub(crate) fn count_child_time(&self, time: Duration) {
        self.checker.count_work(0.0, time);
    }

    /// The instance's light state. Other threads wait while it is held.
    pub fn hint(&self) -> impl DerefMut<Target = P::Hint> + 'a {
        self.slot.hint.lock()
    }

    /// Puts an answer to the verifier. A complete method must offer solutions only.
    pub fn offer(&self, answer: P::Answer) {
        self.submit(self.checker.check_answer(self.instance(), answer));
    }

    /// [`Job::offer`] for a complete search that never repeats a solution, and numbers its own
    /// from 1. The race then counts them in constant memory.
    pub fn offer_numbered(&self, solution: P::Answer, number: u64) {
        self.submit(self.checker.check_numbered(self.instance(), solution, number));
    }

    /// States that the instance has exactly `total` solutions, all of which this method has
    /// offered: 0 means unsolvable. Only a complete search of the whole instance may say so.
    pub fn conclude(&self, total: u64) {
        self.submit(self.checker.check_verdict(Submission::Total(total)));
        self.give_up();
    }

    /// States that the instance is unsolvable, and in plain words what was shown. A complete search
    /// of a relaxation, which keeps every solution of the instance, may say so too.
    pub fn refute(&self, reason: &str) {
        self.submit(self.checker.check_verdict(Submission::Refutation(reason.into())));
        self.give_up();
    }

    /// Notes that a method which is not trusted calls the instance unsolvable. It sets no status,
    /// and stops no other method.
    pub fn allege_unsolvable(&self) {
        self.submit(Some(Submission::UntrustedRefutation));
        self.give_up();
    }

    /// Asks for no more turns on this instance.
    pub fn give_up(&self) {
        self.given_up.set(true);
    }

    /// Whether work on this job should end: the turn is over, or the instance needs no more.
    pub fn is_stopped(&self) -> bool {
        self.given_up.get() || self.stop.is_due()
    }

    /// The same condition, for a solver that polls on its own.
    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    /// The same, but for the end of the turn. Work that cannot pause may go on until this, within the
    /// method's [`leeway`](super::Profile::leeway). It is charged for the time that it takes.
    pub fn last_stop(&self) -> &Stop {
        &self.last_stop
    }

    /// The instance's part of all the threads' time, over the whole of the time limit, if that were
    /// divided as the open instances' costs now are. `None` with no limit.
    #[doc(alias = "time budget")]
    pub fn fair_time(&self) -> Option<Duration> {
        self.limits.fair_time(
            self.slot.share_of_remaining_cost(),
            self.checker.competitor.profile.is_on_device,
        )
    }

    /// The instance's part of all the threads' time that is left, by its [`Demand`](super::Demand) among
    /// those of the method's other instances. `None` with no limit, or no demand.
    pub fn time_due(&self) -> Option<Duration> {
        let competitor = self.checker.competitor;
        let demand = competitor.method.demand(self.instance(), &self.hint())?;
        self.limits.time_due(competitor.claims.share(demand.weight), self.slot.spent())
    }

    /// How much of the nearer time limit is used up, rising from 0 to 1, for a method that paces
    /// itself. With no limit it is the race's age in minutes.
    #[doc(alias = "elapsed fraction")]
    pub fn lateness(&self) -> f64 {
        self.limits.lateness(|| self.slot.spent())
    }

    fn submit(&self, claim: Option<Submission<P::Answer>>) {
        match claim {
            // A search that has been wrong once has no say in the verdict or the count.
            Some(Submission::Total(_) | Submission::Refutation(_) | Submission::Numbered(..))
                if self.given_up.get() => {}
            Some(claim) => self.checker.count_gain(self.slot.record(self.checker, claim)),
            None => self.give_up(),
        }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.given_up.get()
    }
}
