//! The lock around the dispatcher. It hands out turns, and the permits that keep the number of busy
//! threads within the limit.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam::channel::Sender;
use crossbeam::sync::Unparker;
use parking_lot::{Condvar, Mutex};

use super::checker::{Competitor, ResultChecker};
use super::dispatcher::{Assignment, Dispatcher, TurnResult};
use super::incumbent::{Goal, Stage};
use super::limits::Limits;
use super::queue::QueueEntry;
use super::slot::{InstanceState, Slot, Totals};
use super::{Bid, Flag, Incident, IncidentKind, Journal, Options, Pace, Problem, Statistics};

pub(super) struct Scheduler<P: Problem> {
    pub(super) threads: usize,
    pub(super) limits: Limits,
    /// Raised when the race is over, for whatever reason.
    pub(super) halted: Flag,
    pub(super) totals: Arc<Totals>,
    competitors: Vec<Competitor<P>>,
    pub(super) goal: Goal,
    incidents: Sender<Incident>,
    refusals_reported: Mutex<HashSet<(&'static str, IncidentKind)>>,
    state: Mutex<State<P>>,
    changed: Condvar,
}

struct State<P: Problem> {
    dispatcher: Dispatcher<P>,
    /// A turn or a chunk of the first pass needs one of these.
    free_permits: usize,
    /// While more input is ready, the first pass has the permits to itself.
    turns_held: bool,
}

impl<P: Problem> Scheduler<P> {
    pub(super) fn new(
        competitors: Vec<Competitor<P>>,
        options: &Options,
        incidents: Sender<Incident>,
        driver: Unparker,
    ) -> Self {
        let threads = options.threads.get();
        let totals = Arc::new(Totals::new(driver));
        let profiles = competitors.iter().map(|competitor| competitor.profile).collect();
        let dispatcher = Dispatcher::new(profiles, threads, options.seed, Arc::clone(&totals));
        Self {
            threads,
            limits: Limits::new(options),
            halted: Flag::default(),
            totals,
            competitors,
            goal: options.goal(),
            incidents,
            refusals_reported: Mutex::default(),
            state: Mutex::new(State { dispatcher, free_permits: threads, turns_held: true }),
            changed: Condvar::new(),
        }
    }

    pub(super) fn checker(&self, method: usize) -> ResultChecker<'_, P> {
        ResultChecker::new(&self.competitors[method], self.goal, &self.incidents)
    }

    pub(super) fn checkers(&self) -> impl Iterator<Item = ResultChecker<'_, P>> {
        (0..self.competitors.len()).map(|method| self.checker(method))
    }

    /// The methods that want turns on an instance after its first pass.
    pub(super) fn bids(
        &self,
        instance: &P::Instance,
        state: &InstanceState<P>,
    ) -> Vec<(usize, Bid)> {
        let stage = state.incumbent.stage(self.goal);
        if stage == Stage::Settled {
            return Vec::new();
        }
        let (mut bids, mut refusals) = (Vec::new(), Vec::new());
        for (method, checker) in self.checkers().enumerate() {
            let Competitor { profile, is_fallback, .. } = checker.competitor;
            let takes_turns = profile.pace != Pace::FirstPassOnly && !is_fallback;
            let is_needed = stage == Stage::Open || !profile.complete;
            if takes_turns && is_needed && !checker.competitor.is_dropped() {
                match checker.guard(|method| method.bid(instance)) {
                    Some(Ok(bid)) => {
                        bids.extend((bid.promise != Bid::PASS.promise).then_some((method, bid)))
                    }
                    Some(Err(reason)) => refusals.push((checker, reason)),
                    None => {}
                }
            }
        }
        let kind = if bids.is_empty() { IncidentKind::Declined } else { IncidentKind::Abstained };
        for (checker, reason) in refusals {
            if self.refusals_reported.lock().insert((checker.competitor.profile.name, kind)) {
                checker.report(kind, reason);
            }
        }
        bids
    }

    pub(super) fn admit(
        &self,
        instance: P::Instance,
        state: InstanceState<P>,
        journal: Option<Box<dyn Journal<P>>>,
        bids: &[(usize, Bid)],
    ) -> Arc<Slot<P>> {
        let slot =
            Arc::new(Slot::open(instance, state, journal, bids.len(), Arc::clone(&self.totals)));
        let entry = |&(method, bid): &(usize, Bid)| {
            let claim = self.checker(method).claim(&slot.instance, &slot.hint.lock());
            (method, QueueEntry::new(Arc::clone(&slot), bid, claim))
        };
        // The methods are asked before the lock is taken, since their code may be slow.
        let entries = Vec::from_iter(bids.iter().map(entry));
        let mut state = self.state.lock();
        for (method, entry) in entries {
            state.dispatcher.enqueue(method, entry);
        }
        slot
    }

    /// Runs `work` under a permit. After the halt it waits for none: a straggler may hold them.
    pub(super) fn with_permit<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut state = self.state.lock();
        while state.free_permits == 0 && !self.halted.is_raised() {
            self.changed.wait(&mut state);
        }
        let taken = state.free_permits.min(1);
        state.free_permits -= taken;
        drop(state);
        let result = work();
        self.change(|state| state.free_permits += taken);
        result
    }

    pub(super) fn hold_turns(&self, held: bool) {
        if self.state.lock().turns_held != held {
            self.change(|state| state.turns_held = held);
        }
    }

    pub(super) fn end_admissions(&self) {
        self.state.lock().dispatcher.admissions_ended = true;
    }

    pub(super) fn halt(&self) {
        self.change(|_| self.halted.raise());
    }

    pub(super) fn has_device(&self) -> bool {
        self.competitors.iter().any(|competitor| competitor.profile.is_on_device)
    }

    pub(super) fn add_worker(&self, is_for_device: bool) -> usize {
        self.state.lock().dispatcher.add_worker(is_for_device)
    }

    /// Waits for this worker's next turn. `None` means that the race is over.
    pub(super) fn next_turn(&self, worker: usize) -> Option<Assignment<P>> {
        let mut state = self.state.lock();
        while !self.halted.is_raised() {
            for method in (0..self.competitors.len()).filter(|&m| self.competitors[m].is_dropped())
            {
                state.dispatcher.drop_method(method);
            }
            let permits = usize::from(!state.dispatcher.is_for_device(worker));
            if state.free_permits >= permits
                && !state.turns_held
                && let Some(assignment) = state.dispatcher.begin_turn(worker)
            {
                state.free_permits -= permits;
                // An idle thread may be able to join this turn.
                self.changed.notify_all();
                return Some(assignment);
            }
            self.changed.wait(&mut state);
        }
        None
    }

    /// Returns false if the worker was abandoned in the meantime, and its thread should end.
    pub(super) fn end_turn(&self, worker: usize, result: TurnResult<P>) -> bool {
        let in_time = self.change(|state| {
            let (method, is_for_device) = (result.method, state.dispatcher.is_for_device(worker));
            let in_time = state.dispatcher.end_turn(worker, result);
            if is_for_device {
                state.dispatcher.set_profile(method, self.competitors[method].method.profile());
            }
            state.free_permits += usize::from(in_time && !is_for_device);
            in_time
        });
        self.totals.driver.unpark();
        in_time
    }

    /// Looks for turns that have overstayed, `interval` after the last look. Returns how many
    /// workers it abandoned. Their permits are free again.
    pub(super) fn watchdog(&self, interval: Duration) -> usize {
        let overdue =
            self.state.lock().dispatcher.watchdog(Instant::now(), interval, self.limits.each);
        for &method in &overdue {
            let detail = "the race goes on without that thread".to_owned();
            self.checker(method).report(IncidentKind::Overdue, detail);
            self.change(|state| state.free_permits += 1);
        }
        overdue.len()
    }

    pub(super) fn is_abandoned(&self, worker: usize) -> bool {
        self.state.lock().dispatcher.is_abandoned(worker)
    }

    /// One for each name, in the methods' order. The wins are left to the driver.
    pub(super) fn statistics(&self) -> Vec<Statistics> {
        let mut all: Vec<Statistics> = Vec::new();
        for own in self.competitors.iter().map(Competitor::statistics) {
            match all.iter_mut().find(|other| other.method == own.method) {
                Some(other) => other.add(&own),
                None => all.push(own),
            }
        }
        all
    }

    pub(super) fn is_idle(&self) -> bool {
        self.state.lock().dispatcher.is_idle()
    }

    fn change<T>(&self, edit: impl FnOnce(&mut State<P>) -> T) -> T {
        let result = edit(&mut self.state.lock());
        self.changed.notify_all();
        result
    }
}
