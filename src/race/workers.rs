//! The worker pool: the threads that take turns, and the watchdog that replaces one that hangs.

use std::any::Any;
use std::io;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use super::dispatcher::{Assignment, TurnResult};
use super::queue::QueueEntry;
use super::scheduler::Scheduler;
use super::slot::Slot;
use super::{IncidentKind, Job, Problem, Stop, Turn};
use crate::threads::join_within;

const WATCHDOG_INTERVAL: Duration = Duration::from_millis(20);

/// An instance this near its time limit is not worth another turn.
const NEARLY_ALL: f64 = 0.99;

/// The watchdog's thread, which returns those of the workers.
pub(super) struct Workers(JoinHandle<Vec<JoinHandle<()>>>);

impl Workers {
    /// They run until the halt. `interrupt` halts the race even while the driver is stuck in a write.
    pub(super) fn start<P: Problem>(
        scheduler: Arc<Scheduler<P>>,
        interrupt: Stop,
    ) -> io::Result<Self> {
        Builder::new()
            .name("watchdog".into())
            .spawn(move || watch(&scheduler, &interrupt))
            .map(Self)
    }

    /// Call it after the halt. A worker that was abandoned is not waited for.
    pub(super) fn join(self, timeout: Duration) {
        self.0.thread().unpark();
        join_within(timeout, self.0.join().unwrap_or_default());
    }
}

fn watch<P: Problem>(scheduler: &Arc<Scheduler<P>>, interrupt: &Stop) -> Vec<JoinHandle<()>> {
    let (mut missing, mut needs_device) = (scheduler.threads, scheduler.has_device());
    let mut threads = Vec::new();
    while !scheduler.halted.is_raised() && !interrupt.is_due() {
        // If the system has no thread to spare, the next round asks again.
        let mut spawn = |is_for_device| {
            let (scheduler, worker) = (Arc::clone(scheduler), scheduler.add_worker(is_for_device));
            let thread =
                Builder::new().name("worker".into()).spawn(move || work(&scheduler, worker));
            thread.map(|thread| threads.push((worker, thread))).is_ok()
        };
        while missing > 0 && spawn(false) {
            missing -= 1;
        }
        needs_device = needs_device && !spawn(true);
        std::thread::park_timeout(WATCHDOG_INTERVAL);
        missing += scheduler.watchdog(WATCHDOG_INTERVAL);
    }
    scheduler.halt();
    threads.retain(|&(worker, _)| !scheduler.is_abandoned(worker));
    threads.into_iter().map(|(_, thread)| thread).collect()
}

/// A search that a method has paused on this thread.
struct Paused<P: Problem> {
    slot: Arc<Slot<P>>,
    state: Box<dyn Any>,
}

fn work<P: Problem>(scheduler: &Scheduler<P>, worker: usize) {
    let mut paused: Vec<Option<Paused<P>>> = scheduler.checkers().map(|_| None).collect();
    while let Some(assignment) = scheduler.next_turn(worker) {
        for search in &mut paused {
            search.take_if(|search| search.slot.is_closed());
        }
        let paused = &mut paused[assignment.method];
        if !scheduler.end_turn(worker, take_turn(scheduler, assignment, paused)) {
            break;
        }
    }
}

fn take_turn<P: Problem>(
    scheduler: &Scheduler<P>,
    assignment: Assignment<P>,
    paused: &mut Option<Paused<P>>,
) -> TurnResult<P> {
    let Assignment { method, is_on_device, slots, entries, deadline, seed } = assignment;
    let checker = scheduler.checker(method);
    let shares = shares_by_remaining_cost(&slots);
    let began = Instant::now();

    let start_job = |slot: &Slot<P>, share: f64| {
        let mut clock = slot.clock.lock();
        clock.add_share(share, Instant::now());
        let time_up = scheduler.limits.each.and_then(|limit| clock.reaches(limit));
        let closed = slot.closed_to(&checker.competitor.profile);
        Stop::default()
            .or_when(&scheduler.halted)
            .or_when(closed)
            .or_at(time_up)
            .or_at(scheduler.limits.deadline(0))
    };
    let jobs: Vec<Job<'_, P>> = (slots.iter().zip(&shares))
        .map(|(slot, &share)| {
            Job::new(slot, &checker, &scheduler.limits, start_job(slot, share), deadline)
        })
        .collect();

    let is_resumed = |search: &Paused<P>| slots.iter().any(|slot| Arc::ptr_eq(slot, &search.slot));
    let state = paused.take().filter(is_resumed).map(|search| search.state);
    let mut turn = Turn { jobs: &jobs, seed, paused: state, is_on_device };
    let result =
        if jobs.is_empty() { Some(Ok(())) } else { checker.metered(|m| m.turn(&mut turn)) };
    let went_well = result == Some(Ok(()));
    if let Some(Err(detail)) = result {
        checker.fault(IncidentKind::Failed, detail);
    }
    let kept = turn.paused.filter(|_| went_well).zip(slots.first());
    *paused = kept.map(|(state, slot)| Paused { slot: Arc::clone(slot), state });

    let time = began.elapsed();
    for (slot, share) in slots.iter().zip(&shares) {
        slot.clock.lock().add_share(-share, Instant::now());
        let is_used_up = |limit: Duration| slot.spent() >= limit.mul_f64(NEARLY_ALL);
        if scheduler.limits.each.is_some_and(is_used_up) {
            slot.close();
        }
    }
    let charge = |((mut entry, job), share): ((QueueEntry<P>, &Job<'_, P>), &f64)| {
        entry.spent += time.mul_f64(*share);
        if entry.claim.is_some() {
            entry.claim = checker.claim(job.instance(), &job.hint());
        }
        (went_well && !job.has_given_up()).then_some(entry)
    };
    let entries = entries.into_iter().zip(&jobs).zip(&shares).filter_map(charge).collect();
    TurnResult { method, entries, time, gain: checker.gain() }
}

/// Each instance of a batch is charged for a part of the turn, in proportion to its cost.
fn shares_by_remaining_cost<P: Problem>(slots: &[Arc<Slot<P>>]) -> Vec<f64> {
    let costs: Vec<f64> = slots.iter().map(|slot| slot.remaining_cost().max(1) as f64).collect();
    let total: f64 = costs.iter().sum();
    costs.iter().map(|remaining_cost| remaining_cost / total).collect()
}
