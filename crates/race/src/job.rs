//! A method's view of one instance during a turn.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::MutexGuard;

use super::checker::ResultChecker;
use super::incumbent::Submission;
use super::limits::ThreadBudget;
use super::meter::{ClockFreeze, Meter};
use super::slot::Slot;
use super::timeline::Access;
use super::{Backbone, Cost, Demand, Flag, IncidentKind, Problem, Stop, Verified};

/// The work units charged for each [`Job::is_stopped`], so that even a loop that counts nothing ends under a work
/// limit.
const WORK_PER_POLL: f64 = 20e-9;

type DemandFn<'a, P> =
    dyn Fn(&<P as Problem>::Instance, &<P as Problem>::Hint) -> Option<Demand> + 'a;

/// What the jobs of one turn share.
pub(super) struct TurnContext<'a, P: Problem> {
    pub(super) checker: &'a ResultChecker<'a>,
    pub(super) meter: &'a Arc<Meter>,
    pub(super) budget: ThreadBudget,
    /// The fraction of all threads' remaining time that the method can expect.
    pub(super) method_share: f64,
    /// Resizes the turn's memory reservation to the given number of bytes, and returns whether there was room.
    pub(super) reserve_memory: &'a dyn Fn(u64) -> bool,
    /// Calls [`Method::demand`](super::Method::demand).
    pub(super) demand: &'a DemandFn<'a, P>,
}

/// One instance in a turn. Under a work limit, its durations measure work, at one second per unit.
pub struct Job<'a, P: Problem> {
    slot: &'a Slot<P>,
    pub(super) context: &'a TurnContext<'a, P>,
    stop: Stop,
    last_stop: Stop,
    /// Raised when the instance no longer needs this method, for example because another has solved it. Under a work
    /// limit, the flag is updated only when this job accesses `slot`, the instance's shared state, so that the moment
    /// of cancellation does not depend on another thread's speed.
    cancelled: Flag,
    given_up: Cell<bool>,
    /// The size in bytes of a reservation that was refused, or 0.
    memory_wanted: Cell<u64>,
}

/// A lock on a hint.
struct HintGuard<'a, H> {
    // Under a work limit, `_freeze` holds back this turn's logical clock, so that no other turn gets to run into the
    // held lock. It must therefore be dropped after `hint`, and fields are dropped in declaration order.
    hint: MutexGuard<'a, H>,
    _freeze: ClockFreeze<'a>,
}

impl<H> Deref for HintGuard<'_, H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.hint
    }
}

impl<H> DerefMut for HintGuard<'_, H> {
    fn deref_mut(&mut self) -> &mut H {
        &mut self.hint
    }
}

impl<'a, P: Problem> Job<'a, P> {
    pub(super) fn new(
        slot: &'a Slot<P>,
        context: &'a TurnContext<'a, P>,
        limits: Stop,
        length: Option<Duration>,
    ) -> Self {
        let closed = slot.cancellation_flag(&context.checker.method.profile);
        let cancelled =
            if context.meter.measures_work() { Flag::default() } else { closed.clone() };
        let last_stop = limits.or_when(&cancelled);
        let mut stop = last_stop.clone();
        if let Some(length) = length {
            stop = stop.or_after(length);
        }
        Self {
            slot,
            context,
            stop,
            last_stop,
            cancelled,
            given_up: Cell::new(false),
            memory_wanted: Cell::new(0),
        }
    }

    /// Returns the instance's shared state. Under a work limit, it first waits for other turns to catch up in counted
    /// work, so that accesses happen in the same order in every run.
    fn wait_for_slot(&self, access: Access) -> &'a Slot<P> {
        self.context.meter.wait_for(access);
        self.poll_cancellation();
        self.slot
    }

    fn poll_cancellation(&self) {
        if self.slot.cancellation_flag(&self.context.checker.method.profile).is_raised() {
            self.cancelled.raise();
        }
    }

    /// Returns the puzzle to work on.
    pub fn instance(&self) -> &'a P::Instance {
        &self.slot.instance
    }

    /// Returns the number of distinct solutions that settles the instance.
    pub fn solutions_wanted(&self) -> u64 {
        self.context.checker.goal.solutions
    }

    /// Returns the number of distinct solutions that all methods together have found.
    pub fn solutions_found(&self) -> u64 {
        self.wait_for_slot(Access::Instance).solutions()
    }

    /// Returns the best answer that any method has found.
    pub fn best(&self) -> Option<Verified<P::Answer>> {
        self.wait_for_slot(Access::Instance).best()
    }

    /// Returns the objective that a new solution must beat to be kept, or `None` if any solution will do. It is the best
    /// solution's or, if the race lists the best N and has found that many, the Nth best's.
    #[doc(hidden)]
    pub fn objective_to_beat(&self) -> Option<Cost> {
        self.wait_for_slot(Access::Instance).objective_to_beat(self.context.checker.goal)
    }

    /// Returns up to [`Problem::POOL_SIZE`] of the best distinct answers that methods have offered in their turns, best
    /// first. To share an answer with other methods, offer it.
    pub fn pool(&self) -> Vec<Verified<P::Answer>> {
        self.wait_for_slot(Access::Instance).pool.lock().answers()
    }

    /// Adds to the method's [`Statistics::work`](super::Statistics::work). A unit is about one CPU-second on a recent
    /// core, estimated from a count of steps and not from a clock. Under a work limit, only counted work ends the turn
    /// and lets other threads proceed, so count at least once per millisecond if that is cheap.
    pub fn count_work(&self, units: f64) {
        self.context.meter.count(units);
    }

    /// Returns how long the turn has lasted.
    pub fn elapsed(&self) -> Duration {
        self.context.meter.elapsed()
    }

    /// Returns a stop that is due after `length`, even if this job is stopped earlier.
    #[doc(hidden)]
    pub fn timer(&self, length: Duration) -> Stop {
        Stop::for_turn(self.context.meter).or_after(length)
    }

    /// Sleeps for `length` or, under a work limit, counts that much work so that other threads can proceed.
    #[doc(hidden)]
    pub fn wait(&self, length: Duration) {
        if self.context.meter.measures_work() {
            self.count_work(length.as_secs_f64());
        } else {
            std::thread::sleep(length);
        }
    }

    /// Replaces the estimate in [`Bid::memory`](super::Bid::memory) for the current search. If this returns false, free
    /// the search and end the turn. The method gets another turn once there is room, unless `bytes` can never fit.
    #[must_use]
    pub fn reserve_memory(&self, bytes: u64) -> bool {
        let checker = self.context.checker;
        self.wait_for_slot(Access::Race);
        let is_granted = (self.context.reserve_memory)(bytes);
        if !is_granted {
            self.memory_wanted.set(bytes);
        }
        if let Err(reason) = checker.race.check_memory(bytes) {
            checker.report_once(IncidentKind::Abstained, reason);
        }
        is_granted
    }

    pub(super) fn memory_wanted(&self) -> u64 {
        self.memory_wanted.get()
    }

    /// Returns the extra data that the race's caller supplied with the instance in `WarmStart::attachment`, if there is
    /// any and it has type `T`.
    #[doc(hidden)]
    pub fn attachment<T: 'static>(&self) -> Option<&'a T> {
        self.wait_for_slot(Access::Instance).attachment.as_ref()?.downcast_ref()
    }

    /// Returns state that all turns on this instance share, creating it on first use. Returns `None` if it was created
    /// with another type.
    #[doc(hidden)]
    pub fn common<T: Default + Send + Sync + 'static>(&self) -> Option<&'a T> {
        self.wait_for_slot(Access::Instance)
            .common
            .get_or_init(|| Box::new(T::default()))
            .downcast_ref()
    }

    /// Returns whether the race has a work limit, so that results must not depend on thread speed.
    #[doc(hidden)]
    pub fn is_repeatable(&self) -> bool {
        self.context.meter.measures_work()
    }

    /// Ends every method's work on the instance.
    #[doc(hidden)]
    pub fn close(&self) {
        self.wait_for_slot(Access::Race).close();
        self.give_up();
    }

    /// Adds the CPU time of a child process that has ended.
    #[doc(hidden)]
    pub fn count_child_time(&self, time: Duration) {
        self.context.checker.count_work(Duration::ZERO, time);
    }

    /// Locks the instance's [hint](Problem::Hint). Other threads that need it wait until the guard is dropped.
    pub fn hint(&self) -> impl DerefMut<Target = P::Hint> + 'a {
        HintGuard {
            hint: self.wait_for_slot(Access::Instance).hint.lock(),
            _freeze: self.context.meter.freeze_clock(),
        }
    }

    /// Submits an answer to the verifier. A complete method must offer only exact answers.
    pub fn offer(&self, answer: P::Answer) {
        self.submit(self.context.checker.check_answer::<P>(self.instance(), answer));
    }

    /// Like [`Job::offer`], for a complete search that never repeats a solution and numbers its solutions from 1. The
    /// race then counts them in constant memory.
    pub fn offer_numbered(&self, solution: P::Answer, number: u64) {
        if P::counts_classes(self.instance()) {
            return self.offer(solution);
        }
        self.submit(self.context.checker.check_numbered::<P>(self.instance(), solution, number));
    }

    /// States that the instance has exactly `total` solutions, all of which this method has
    /// offered: 0 means unsolvable. Only a complete search of the whole instance may say so.
    pub fn conclude(&self, mut total: u64) {
        if total > 0 && P::counts_classes(self.instance()) {
            // The race stops counting once it has enough classes. A total above that is not recorded.
            let classes = self.solutions_found();
            total = if classes < self.solutions_wanted() { classes } else { u64::MAX };
        }
        self.submit(self.context.checker.check_verdict(Submission::Total(total)));
        self.give_up();
    }

    /// States that this method has offered every solution that beats [`Job::objective_to_beat`]. Only a complete search
    /// may say so.
    #[doc(hidden)]
    pub fn conclude_optimal(&self) {
        self.submit(self.context.checker.check_verdict(Submission::Optimal));
        self.give_up();
    }

    /// States that the instance is unsolvable, with a reason for the user. Only a complete search may say so, either of
    /// the instance or of a relaxation that keeps all its solutions.
    pub fn refute(&self, reason: &str) {
        self.submit(self.context.checker.check_verdict(Submission::Refutation(reason.into())));
        self.give_up();
    }

    /// States that no solution has a better [`Problem::objective`]: a lower one or, if it is maximised, a higher one.
    /// Only a complete search may say so.
    pub fn raise_bound(&self, bound: Cost) {
        let shortfall = P::sense(self.instance()).shortfall(bound);
        self.submit(self.context.checker.check_verdict(Submission::Bound(shortfall)));
    }

    /// Merges `part` into the instance's backbone, and returns the result.
    #[doc(hidden)]
    pub fn extend_backbone(&self, part: Backbone) -> Backbone {
        self.submit(self.context.checker.check_verdict(Submission::Backbone(part)));
        self.wait_for_slot(Access::Instance).backbone()
    }

    /// Records that an untrusted method reports the instance unsolvable, and gives up the job. This neither sets the
    /// status nor stops other methods.
    pub fn allege_unsolvable(&self) {
        self.submit(Some(Submission::UntrustedRefutation));
        self.give_up();
    }

    /// Asks for no more turns on this instance.
    pub fn give_up(&self) {
        self.given_up.set(true);
    }

    /// Returns whether work on this job should end, because the turn is over or the instance no longer needs it.
    pub fn is_stopped(&self) -> bool {
        if self.context.meter.measures_work() {
            self.count_work(WORK_PER_POLL);
        }
        self.given_up.get() || self.memory_wanted() > 0 || self.stop.is_due()
    }

    /// Returns a stop that is due when the turn ends or the job is cancelled, for a solver that does its own polling.
    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    /// Like [`Job::stop`], but ignores the end of the turn. Work that cannot pause may continue until this stop, within
    /// the method's [`leeway`](super::Profile::leeway). The method is charged for the extra time.
    pub fn last_stop(&self) -> &Stop {
        &self.last_stop
    }

    /// Returns the number of threads that the method can expect to have on average, as the scheduler now sees it.
    #[doc(hidden)]
    pub fn expected_threads(&self) -> f64 {
        let checker = self.context.checker;
        let threads = if checker.method.profile.is_on_device { 1 } else { checker.race.threads };
        self.context.method_share * threads as f64
    }

    /// Returns the instance time limit, but not under a work limit, where a plan must not depend on the wall clock.
    fn instance_limit(&self) -> Option<Duration> {
        self.context
            .checker
            .race
            .limits
            .instance_time
            .filter(|_| !self.context.meter.measures_work())
    }

    /// Returns the instance's fair share of the time that the method can still expect, or `None` without a limit. The
    /// share is proportional to the [`Demand::weight`] that the method has stated for the instance or, if it has stated
    /// none, to the instance's remaining cost. It never exceeds what is left of the instance time limit.
    pub fn time_due(&self) -> Option<Duration> {
        let slot = self.wait_for_slot(Access::Race);
        let share = match (self.context.demand)(self.instance(), &self.hint()) {
            Some(demand) => self.context.checker.method.demand_total.share(demand.weight),
            None => slot.share_of_remaining_cost(),
        };
        let thread_left = self.context.budget.left.map(|left| left.saturating_sub(self.elapsed()));
        let fair_share = thread_left.map(|left| {
            let seconds = left.as_secs_f64() * self.expected_threads() * share;
            Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
        });
        let instance_left = self.instance_limit().map(|limit| limit.saturating_sub(slot.spent()));
        fair_share.into_iter().chain(instance_left).min()
    }

    /// Returns the fraction of the race's or the instance's limit that is used up, whichever is greater, for a method
    /// that paces itself. It rises from 0 to 1. With no limit, returns the race's age in minutes.
    pub fn lateness(&self) -> f64 {
        let ThreadBudget { used, left } = self.context.budget;
        let age = used.saturating_add(self.elapsed());
        let of_race = left.map(|left| age.div_duration_f64(used.saturating_add(left)));
        let of_instance =
            self.instance_limit().map(|limit| self.slot.spent().div_duration_f64(limit));
        of_race.into_iter().chain(of_instance).reduce(f64::max).unwrap_or(age.as_secs_f64() / 60.0)
    }

    /// Records a submission. `None` means that the checker has rejected it.
    fn submit(&self, submission: Option<Submission<P::Answer>>) {
        match submission {
            // Counts, refutations, bounds and backbones cannot be verified. They are ignored once the job has been
            // given up, because the reason may be that the method offered a wrong answer and cannot be trusted.
            Some(
                Submission::Total(_)
                | Submission::Refutation(_)
                | Submission::Numbered(..)
                | Submission::Bound(_)
                | Submission::Optimal
                | Submission::Backbone(_),
            ) if self.given_up.get() => {}
            Some(submission) => {
                let checker = self.context.checker;
                checker.count_gain(self.wait_for_slot(Access::Race).record(checker, submission));
                self.poll_cancellation();
            }
            None => self.give_up(),
        }
    }

    /// Returns whether the job has been given up, explicitly or through a verdict or a rejected submission.
    #[doc(hidden)]
    pub fn has_given_up(&self) -> bool {
        self.given_up.get()
    }
}
