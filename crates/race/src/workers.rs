//! The worker threads, which run turns, and the watchdog thread, which enforces the memory limit and replaces any
//! worker that hangs.

use std::any::Any;
use std::io;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use portfolio_platform::{is_short_of_memory, join_within, release_freed_memory};

use super::dispatcher::{Assignment, TurnResult};
use super::job::TurnContext;
use super::scheduler::{Scheduler, WorkerCommand};
use super::slot::Slot;
use super::timeline::Access;
use super::{Flag, IncidentKind, Job, Problem, Stop, Turn};

const WATCHDOG_INTERVAL: Duration = Duration::from_millis(20);

/// An instance that has used this fraction of its time limit is closed, since another turn would be too short to help.
const TIME_USED_UP_FRACTION: f64 = 0.99;

/// The work units charged for the overhead of scheduling one instance in one turn.
const WORK_PER_JOB: f64 = 10e-6;

/// The workers' threads, each with its worker's index.
type WorkerThreads = Vec<(usize, JoinHandle<()>)>;

/// A handle to the watchdog thread, which returns the workers' handles when it exits.
pub(super) struct Workers(JoinHandle<WorkerThreads>);

impl Workers {
    /// Starts the workers and the watchdog, which run until the race is halted. The watchdog polls `interrupt`, so that
    /// the race halts even while the driver is blocked in a write.
    pub(super) fn start<P: Problem>(
        scheduler: Arc<Scheduler<P>>,
        interrupt: Stop,
    ) -> io::Result<Self> {
        let spawned = (0..scheduler.race.threads).map_while(|_| spawn_worker(&scheduler, false));
        let mut threads = Vec::from_iter(spawned);
        let missing = scheduler.race.threads - threads.len();
        if scheduler.has_device() {
            threads.extend(spawn_worker(&scheduler, true));
        }
        let watchdog = Builder::new().name("watchdog".into());
        watchdog.spawn(move || run_watchdog(&scheduler, &interrupt, threads, missing)).map(Self)
    }

    /// Waits up to `timeout` for the workers, except for abandoned ones. The race must have been halted.
    pub(super) fn join(self, timeout: Duration) {
        self.0.thread().unpark();
        let threads = self.0.join().unwrap_or_default();
        join_within(timeout, threads.into_iter().map(|(_, thread)| thread));
    }
}

fn spawn_worker<P: Problem>(
    scheduler: &Arc<Scheduler<P>>,
    is_for_device: bool,
) -> Option<(usize, JoinHandle<()>)> {
    let shared = Arc::clone(scheduler);
    scheduler.add_worker(is_for_device, |worker| {
        let thread =
            Builder::new().name("worker".into()).spawn(move || run_worker(&shared, worker));
        Some((worker, thread.ok()?))
    })
}

/// Watches the workers until the halt, and returns the threads to join. `missing` is the number still to be started.
fn run_watchdog<P: Problem>(
    scheduler: &Arc<Scheduler<P>>,
    interrupt: &Stop,
    mut threads: WorkerThreads,
    mut missing: usize,
) -> WorkerThreads {
    let is_short = || is_short_of_memory(scheduler.race.limits.memory);
    loop {
        std::thread::park_timeout(WATCHDOG_INTERVAL);
        if scheduler.race.halted.is_raised() || interrupt.is_due() {
            break;
        }
        if scheduler.has_reserved_memory() && is_short() {
            release_freed_memory();
            if is_short() {
                scheduler.evict_largest_search();
            }
        }
        missing += scheduler.watchdog(WATCHDOG_INTERVAL);
        // If the system refuses a thread, the next round tries again.
        while missing > 0
            && let Some(thread) = spawn_worker(scheduler, false)
        {
            threads.push(thread);
            missing -= 1;
        }
    }
    scheduler.halt();
    threads.retain(|&(worker, _)| !scheduler.is_abandoned(worker));
    threads
}

/// A search that a method has paused on this thread.
struct PausedSearch<P: Problem> {
    slot: Arc<Slot<P>>,
    evicted: Flag,
    state: Box<dyn Any>,
}

fn run_worker<P: Problem>(scheduler: &Scheduler<P>, worker: usize) {
    let mut paused: Vec<Option<PausedSearch<P>>> =
        scheduler.methods_with_checkers().map(|_| None).collect();
    while let Some(command) = scheduler.next_command(worker) {
        for search in &mut paused {
            search.take_if(|search| search.evicted.is_raised());
        }
        if let WorkerCommand::RunTurn(assignment) = command {
            let paused = &mut paused[assignment.method];
            scheduler.end_turn(worker, take_turn(scheduler, worker, assignment, paused));
        }
    }
}

/// Runs one turn, and charges its time to its instances. `paused` is the method's paused search on this thread: it is
/// resumed if it belongs to one of the turn's instances, and is replaced by whatever the turn pauses.
fn take_turn<P: Problem>(
    scheduler: &Scheduler<P>,
    worker: usize,
    assignment: Assignment<P>,
    paused: &mut Option<PausedSearch<P>>,
) -> TurnResult<P> {
    let Assignment {
        method,
        is_on_device,
        slots,
        entries,
        length,
        budget,
        method_share,
        evicted,
        shares,
        seed,
    } = assignment;
    let checker = scheduler.checker(method);
    let meter = Arc::new(scheduler.meter(worker));
    let context = TurnContext {
        checker: &checker,
        meter: &meter,
        budget,
        method_share,
        reserve_memory: &|bytes| scheduler.reserve(worker, method, bytes),
        demand: &|instance, hint| scheduler.method(method).demand(instance, hint),
    };
    let mut stop = Stop::for_turn(&meter).or_when(&scheduler.race.halted).or_when(&evicted);
    if let Some(left) = budget.left {
        stop = stop.or_after(left);
    }
    let jobs = Vec::from_iter(slots.iter().zip(&shares).map(|(slot, &share)| {
        let mut clock = slot.clock.lock();
        clock.add_share(share, Instant::now());
        let deadline = scheduler.race.limits.instance_time.and_then(|limit| clock.reaches(limit));
        Job::new(slot, &context, stop.clone().or_at(deadline), length)
    }));

    let is_resumed =
        |search: &PausedSearch<P>| slots.iter().any(|slot| Arc::ptr_eq(slot, &search.slot));
    let state = paused.take().filter(is_resumed).map(|search| search.state);
    let mut turn = Turn { jobs: &jobs, seed, paused: state, is_on_device, length };
    let result = checker.run_metered(|| scheduler.method(method).turn(&mut turn));
    let succeeded = result == Some(Ok(()));
    let state = turn.paused.filter(|_| succeeded && !evicted.is_raised());
    *paused = state.map(|state| PausedSearch { slot: Arc::clone(&slots[0]), evicted, state });

    if scheduler.is_repeatable() {
        meter.count(WORK_PER_JOB * jobs.len() as f64);
    }
    checker.count_work(meter.work(), Duration::ZERO);
    meter.wait_for(Access::Race);
    if let Some(Err(detail)) = result {
        checker.count_fault(IncidentKind::Failed, detail);
    }
    let time = meter.elapsed();
    for (slot, share) in slots.iter().zip(&shares) {
        slot.clock.lock().add_share(-share, Instant::now());
        let is_used_up = |limit: Duration| slot.spent() >= limit.mul_f64(TIME_USED_UP_FRACTION);
        if scheduler.race.limits.instance_time.is_some_and(is_used_up) {
            slot.close();
        }
    }
    // An entry that is not kept is dropped here, which ends the method's work on that instance.
    let mut kept = Vec::new();
    for ((mut entry, job), &share) in entries.into_iter().zip(&jobs).zip(&shares) {
        entry.spent += time.mul_f64(share);
        entry.bid.memory = entry.bid.memory.max(job.memory_wanted());
        if entry.demand.is_some() {
            entry.demand =
                scheduler.register_demand(method, job.instance(), &job.hint()).map(Box::new);
        }
        if succeeded && !job.has_given_up() {
            kept.push(entry);
        }
    }
    TurnResult {
        method,
        entries: kept,
        time,
        achievement: checker.achievement(),
        has_paused: paused.is_some(),
    }
}
