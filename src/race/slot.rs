//! An instance in the race: what the threads share about it, and when it closes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crossbeam::sync::Unparker;
use parking_lot::Mutex;

use super::checker::ResultChecker;
use super::clock::Clock;
use super::incumbent::{Incumbent, Stage, Submission};
use super::pool::Pool;
use super::{Cost, Flag, Journal, Outcome, Problem, Profile, Verified};

/// Sums over the open slots.
pub(super) struct Totals {
    open: AtomicUsize,
    remaining_cost: AtomicU64,
    /// Woken when a slot closes, since a result may then be ready to write.
    pub(super) driver: Unparker,
}

impl Totals {
    pub(super) fn new(driver: Unparker) -> Self {
        Self { open: AtomicUsize::new(0), remaining_cost: AtomicU64::new(0), driver }
    }

    pub(super) fn open(&self) -> usize {
        self.open.load(Ordering::Relaxed)
    }

    pub(super) fn remaining_cost(&self) -> Cost {
        self.remaining_cost.load(Ordering::Relaxed)
    }
}

/// What is known of an instance, before it has any state in the race.
pub(super) struct InstanceState<P: Problem> {
    pub(super) hint: P::Hint,
    pub(super) incumbent: Incumbent<P::Answer>,
    pub(super) spent: Duration,
    /// The incumbent began with an answer or a verdict of an earlier race.
    pub(super) is_resumed: bool,
}

pub(super) struct Slot<P: Problem> {
    pub(super) instance: P::Instance,
    pub(super) hint: Mutex<P::Hint>,
    pub(super) clock: Mutex<Clock>,
    pub(super) pool: Mutex<Pool<P::Answer>>,
    incumbent: Mutex<Incumbent<P::Answer>>,
    journal: Option<Box<dyn Journal<P>>>,
    /// Its part of [`Totals::remaining_cost`], which is 0 once it is closed. Written under `incumbent`'s lock.
    remaining_cost: AtomicU64,
    /// How many methods still want turns on it.
    contenders: AtomicUsize,
    closed: Flag,
    closed_to_complete_methods: Flag,
    totals: Arc<Totals>,
}

impl<P: Problem> Slot<P> {
    pub(super) fn open(
        instance: P::Instance,
        state: InstanceState<P>,
        journal: Option<Box<dyn Journal<P>>>,
        contenders: usize,
        totals: Arc<Totals>,
    ) -> Self {
        let remaining_cost = state.incumbent.remaining_cost();
        totals.open.fetch_add(1, Ordering::Relaxed);
        totals.remaining_cost.fetch_add(remaining_cost, Ordering::Relaxed);
        Self {
            instance,
            hint: Mutex::new(state.hint),
            clock: Mutex::new(Clock::new(state.spent, Instant::now())),
            pool: Mutex::new(Pool::new()),
            incumbent: Mutex::new(state.incumbent),
            journal,
            remaining_cost: AtomicU64::new(remaining_cost),
            contenders: AtomicUsize::new(contenders),
            closed: Flag::default(),
            closed_to_complete_methods: Flag::default(),
            totals,
        }
    }

    pub(super) fn best(&self) -> Option<Verified<P::Answer>> {
        self.incumbent.lock().best().cloned()
    }

    pub(super) fn solutions(&self) -> u64 {
        self.incumbent.lock().solutions()
    }

    pub(super) fn remaining_cost(&self) -> Cost {
        self.remaining_cost.load(Ordering::Relaxed)
    }

    pub(super) fn share_of_remaining_cost(&self) -> f64 {
        (self.remaining_cost() as f64 / self.totals.remaining_cost().max(1) as f64).min(1.0)
    }

    pub(super) fn spent(&self) -> Duration {
        self.clock.lock().read(Instant::now())
    }

    /// Enters a checked claim, cancels the methods that it makes needless, and returns the gain.
    pub(super) fn record(
        &self,
        checker: &ResultChecker<'_, P>,
        claim: Submission<P::Answer>,
    ) -> Cost {
        if let Submission::Answer(answer) = &claim
            && answer.cost() > 0
        {
            self.pool.lock().add(answer, P::POOL_SIZE);
        }
        let time = self.spent();
        let mut incumbent = self.incumbent.lock();
        let revision = incumbent.revision();
        checker.record(&mut incumbent, claim, time);
        if let Some(journal) = self.journal.as_ref().filter(|_| incumbent.revision() != revision) {
            journal.note(&self.instance, incumbent.findings(), Duration::ZERO);
        }
        match incumbent.stage(checker.goal) {
            Stage::Settled => return self.lower_remaining_cost(0),
            Stage::Improving => self.closed_to_complete_methods.raise(),
            Stage::Open => {}
        }
        self.lower_remaining_cost(incumbent.remaining_cost())
    }

    pub(super) fn close(&self) {
        let _incumbent = self.incumbent.lock();
        self.lower_remaining_cost(0);
    }

    fn lower_remaining_cost(&self, remaining_cost: Cost) -> Cost {
        let gain = self
            .remaining_cost
            .fetch_min(remaining_cost, Ordering::Relaxed)
            .saturating_sub(remaining_cost);
        self.totals.remaining_cost.fetch_sub(gain, Ordering::Relaxed);
        if remaining_cost == 0 && gain > 0 {
            self.totals.open.fetch_sub(1, Ordering::Relaxed);
            self.closed_to_complete_methods.raise();
            self.closed.raise();
            self.totals.driver.unpark();
        }
        gain
    }

    /// One method is done with it for good.
    pub(super) fn withdraw(&self) {
        if self.contenders.fetch_sub(1, Ordering::AcqRel) == 1 {
            self.close();
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.is_raised()
    }

    /// The flag that cancels this method's work on the instance.
    pub(super) fn closed_to(&self, profile: &Profile) -> &Flag {
        if profile.complete { &self.closed_to_complete_methods } else { &self.closed }
    }

    /// The incumbent is copied and not taken, so that a late answer that contradicts it is still noticed.
    pub(super) fn outcome(&self) -> Outcome<P::Answer> {
        let spent = self.spent();
        let incumbent = self.incumbent.lock().clone();
        if let Some(journal) = self.journal.as_ref().filter(|_| !spent.is_zero()) {
            journal.note(&self.instance, incumbent.findings(), spent);
            journal.checkpoint(&self.hint.lock());
        }
        incumbent.into_outcome(spent)
    }
}
