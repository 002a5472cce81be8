//! The dispatcher: keeps the queues and the workers' state, and carries out what [`policy`] decides.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::limits::GRACE;
use super::policy::{self, Candidate, Load, Usage};
use super::queue::{Queue, QueueEntry};
use super::slot::{Slot, Totals};
use super::{Cost, Pace, Problem, Profile};

/// How long a stopped turn may go on before its thread is abandoned.
const OVERSTAY_ALLOWED: Duration = Duration::from_secs(3);

/// A turn, as handed to a thread.
pub(super) struct Assignment<P: Problem> {
    pub(super) method: usize,
    pub(super) is_on_device: bool,
    pub(super) slots: Vec<Arc<Slot<P>>>,
    /// One for each slot, or none where the turn joins another thread's.
    pub(super) entries: Vec<QueueEntry<P>>,
    pub(super) deadline: Option<Instant>,
    pub(super) seed: u64,
}

/// A turn, as handed back. It holds the entries that the method has not given up.
pub(super) struct TurnResult<P: Problem> {
    pub(super) method: usize,
    pub(super) entries: Vec<QueueEntry<P>>,
    pub(super) time: Duration,
    pub(super) gain: Cost,
}

/// One worker thread's state.
struct Worker<P: Problem> {
    /// For each method, the instance whose paused search this thread holds.
    pinned: Vec<Option<QueueEntry<P>>>,
    running: Option<Running<P>>,
    is_for_device: bool,
}

struct Running<P: Problem> {
    method: usize,
    slots: Vec<Arc<Slot<P>>>,
    prospect: Prospect,
    length: Duration,
    deadline: Option<Instant>,
    /// How long it has run since it should have stopped.
    overstay: Duration,
}

impl<P: Problem> Running<P> {
    fn is_wanted(&self, profile: &Profile) -> bool {
        self.slots.iter().any(|slot| !slot.closed_to(profile).is_raised())
    }

    fn is_abandoned(&self) -> bool {
        self.overstay >= OVERSTAY_ALLOWED
    }
}

/// The turn that a method would take if it were chosen.
#[derive(Clone, Copy)]
struct Prospect {
    source: Source,
    promise: f64,
    spent: Duration,
    is_planned: bool,
}

#[derive(Clone, Copy)]
enum Source {
    Pinned,
    Queue,
    /// The instances of the turn that runs in this other worker.
    Joining(usize),
}

pub(super) struct Dispatcher<P: Problem> {
    pub(super) admissions_ended: bool,
    profiles: Vec<Profile>,
    queues: Vec<Queue<P>>,
    workers: Vec<Worker<P>>,
    usage: Usage,
    threads: usize,
    seeds: Xoshiro256PlusPlus,
    totals: Arc<Totals>,
}

impl<P: Problem> Dispatcher<P> {
    pub(super) fn new(
        profiles: Vec<Profile>,
        threads: usize,
        seed: u64,
        totals: Arc<Totals>,
    ) -> Self {
        Self {
            admissions_ended: false,
            queues: profiles.iter().copied().map(Queue::new).collect(),
            usage: Usage::new(profiles.len()),
            profiles,
            workers: Vec::new(),
            threads,
            seeds: Xoshiro256PlusPlus::seed_from_u64(seed),
            totals,
        }
    }

    pub(super) fn add_worker(&mut self, is_for_device: bool) -> usize {
        let pinned = self.profiles.iter().map(|_| None).collect();
        self.workers.push(Worker { pinned, running: None, is_for_device });
        self.workers.len() - 1
    }

    pub(super) fn is_for_device(&self, worker: usize) -> bool {
        self.workers[worker].is_for_device
    }

    pub(super) fn is_abandoned(&self, worker: usize) -> bool {
        self.workers[worker].running.as_ref().is_some_and(Running::is_abandoned)
    }

    pub(super) fn set_profile(&mut self, method: usize, profile: Profile) {
        self.profiles[method] = profile;
    }

    pub(super) fn enqueue(&mut self, method: usize, entry: QueueEntry<P>) {
        self.queues[method].push(entry);
    }

    pub(super) fn drop_method(&mut self, method: usize) {
        self.queues[method].clear();
        for worker in &mut self.workers {
            worker.pinned[method] = None;
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.workers.iter().all(|worker| worker.running.is_none())
    }

    pub(super) fn begin_turn(&mut self, worker: usize) -> Option<Assignment<P>> {
        let is_on_device = self.is_for_device(worker);
        let prospects: Vec<(usize, Prospect)> = (0..self.profiles.len())
            .filter_map(|method| Some((method, self.prospect(worker, method)?)))
            .collect();
        let candidate =
            |&(method, Prospect { source, promise, spent, is_planned }): &(usize, Prospect)| {
                Candidate {
                    method,
                    profile: self.profiles[method],
                    promise,
                    spent,
                    is_planned,
                    is_shared: matches!(source, Source::Joining(_)),
                    running: self.running(method).count(),
                    running_time: self.running(method).map(|(_, turn)| turn.length).sum(),
                }
            };
        let (open, remaining_cost) = (self.totals.open(), self.totals.remaining_cost());
        let load = Load { threads: self.threads, open, remaining_cost };
        let slice = policy::next_slice(
            &self.usage,
            load,
            &Vec::from_iter(prospects.iter().map(candidate)),
        )?;
        let ((method, prospect), length) = (prospects[slice.candidate], slice.length);
        let profile = self.profiles[method];

        let entries = match prospect.source {
            Source::Pinned => Vec::from_iter(self.workers[worker].pinned[method].take()),
            Source::Queue => self.queues[method].take(slice.instances),
            Source::Joining(_) => Vec::new(),
        };
        let slots: Vec<Arc<Slot<P>>> = match prospect.source {
            Source::Joining(other) => self.workers[other].running.as_ref()?.slots.clone(),
            _ => entries.iter().map(|entry| Arc::clone(&entry.slot)).collect(),
        };

        let is_cut = profile.pace != Pace::Restarting || !self.has_no_rival(method);
        let deadline = Instant::now().checked_add(length).filter(|_| is_cut);
        let overstay = Duration::ZERO;
        self.workers[worker].running =
            Some(Running { method, slots: slots.clone(), prospect, length, deadline, overstay });
        Some(Assignment {
            method,
            is_on_device,
            slots,
            entries,
            deadline,
            seed: self.seeds.next_u64(),
        })
    }

    fn prospect(&mut self, worker: usize, method: usize) -> Option<Prospect> {
        let profile = Some(self.profiles[method])
            .filter(|own| own.is_on_device == self.is_for_device(worker))?;
        let of_entry = |source, entry: &QueueEntry<P>| Prospect {
            source,
            promise: entry.bid.promise,
            spent: entry.spent,
            is_planned: entry.claim.is_some(),
        };
        let pinned = &mut self.workers[worker].pinned[method];
        pinned.take_if(|entry| entry.is_obsolete(&profile));
        if let Some(entry) = pinned {
            return Some(of_entry(Source::Pinned, entry));
        }
        if let Some(entry) = self.queues[method].peek() {
            return Some(of_entry(Source::Queue, entry));
        }
        let (other, running) = self.running(method).find(|(_, running)| {
            let is_own = !matches!(running.prospect.source, Source::Joining(_));
            let may_join = profile.pace != Pace::Restarting && !running.is_abandoned();
            is_own && may_join && running.is_wanted(&profile)
        })?;
        Some(Prospect { source: Source::Joining(other), ..running.prospect })
    }

    fn running(&self, method: usize) -> impl Iterator<Item = (usize, &Running<P>)> {
        let turns = self.workers.iter().map(|worker| worker.running.as_ref()).enumerate();
        turns.filter_map(move |(worker, turn)| Some((worker, turn.filter(|t| t.method == method)?)))
    }

    /// Whether nothing else could ever want the thread, so that a restart would be pure loss.
    fn has_no_rival(&mut self, method: usize) -> bool {
        let racers = self.profiles.iter().filter(|profile| profile.pace != Pace::FirstPassOnly);
        racers.count() == 1 && self.admissions_ended && self.queues[method].peek().is_none()
    }

    /// Returns false if the worker has been abandoned.
    pub(super) fn end_turn(&mut self, worker: usize, result: TurnResult<P>) -> bool {
        let TurnResult { method, entries, time, gain } = result;
        let (worker, profile) = (&mut self.workers[worker], self.profiles[method]);
        let in_time = worker.running.take().is_some_and(|running| !running.is_abandoned());
        self.usage.record(method, time, gain);
        for entry in entries.into_iter().filter(|entry| !entry.is_obsolete(&profile)) {
            let stay = entry.spent - entry.spent_before_stay;
            let may_leave = policy::may_evict(&profile, stay, entry.spent_before_stay);
            let is_evicted = !in_time || (may_leave && self.queues[method].outranks(&entry));
            if profile.pace == Pace::Resumable && !is_evicted {
                worker.pinned[method] = Some(entry);
            } else {
                self.queues[method].push(entry);
            }
        }
        if !in_time {
            for (queue, pinned) in self.queues.iter_mut().zip(&mut worker.pinned) {
                pinned.take().into_iter().for_each(|entry| queue.push(entry));
            }
        }
        in_time
    }

    /// Closes the instances whose time a straggler is using up, and abandons the workers that
    /// have overstayed. Returns their methods.
    ///
    /// Overstays grow by `interval` and not by the clock, so that suspending the process is safe.
    pub(super) fn watchdog(
        &mut self,
        now: Instant,
        interval: Duration,
        instance_limit: Option<Duration>,
    ) -> Vec<usize> {
        let mut overdue = Vec::new();
        for Worker { running, is_for_device, .. } in &mut self.workers {
            let Some(running) = running else { continue };
            if let Some(limit) = instance_limit {
                let is_late = |slot: &&Arc<Slot<P>>| slot.spent() >= limit.saturating_add(GRACE);
                running.slots.iter().filter(is_late).for_each(|slot| slot.close());
            }
            let leeway = self.profiles[running.method].leeway;
            let is_past =
                running.deadline.is_some_and(|end| now.saturating_duration_since(end) > leeway);
            let is_stopped = is_past || !running.is_wanted(&self.profiles[running.method]);
            // A device that hangs has a timeout of its own, and holds no permit.
            if is_stopped && !running.is_abandoned() && !*is_for_device {
                running.overstay += interval;
                overdue.extend(running.is_abandoned().then_some(running.method));
            }
        }
        overdue
    }
}
