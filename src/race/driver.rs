//! The calling thread's part: admits input, watches the clock, and hands out results in order.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{io, vec};

use crossbeam::channel::{Receiver, TryRecvError, bounded, unbounded};
use crossbeam::sync::Parker;

use super::checker::Competitor;
use super::first_pass::{self, Place};
use super::intake::{Chunk, End, Entry, Intake, entry_bytes};
use super::limits::GRACE;
use super::scheduler::Scheduler;
use super::slot::InstanceState;
use super::workers::Workers;
use super::{Cost, Incident, Options, Outcome, Problem, Statistics, Stop};
use crate::threads::{ThreadPool, join_within};

/// The longest that the driver sleeps, and that a part-filled chunk waits for more input.
const TICK: Duration = Duration::from_millis(5);

/// How long to wait for the thread that reads the input. It may be blocked on a silent pipe.
const READER_TIMEOUT: Duration = Duration::from_millis(200);

/// Receives a race's results, on the thread that runs it. `L` is the caller's label for an entry.
pub trait Observer<P: Problem, L> {
    /// Called once for each entry, in input order. An invalid entry has no instance.
    fn finished(&mut self, label: L, instance: Option<&P::Instance>, outcome: Outcome<P::Answer>);

    /// Called every few milliseconds, after the results that were ready.
    fn progress(&mut self, _progress: Progress) {}

    /// Called when something goes wrong with a method.
    fn incident(&mut self, _incident: Incident) {}

    /// Called once, after the last result, with each method's totals.
    fn statistics(&mut self, _methods: &[Statistics]) {}
}

/// Where a race stands.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The entries that have had their first pass.
    pub entered: usize,
    /// Those that are still being worked on.
    pub open: usize,
    /// The sum of the open instances' costs, each counted as 1 at least.
    pub cost: Cost,
}

/// How a race ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Ending {
    /// Whether the input was read to its end. Each entry that was taken in has had its result.
    pub read_everything: bool,
}

/// A chunk's instances after the first pass, and their places.
type Placed<P> = (Vec<Result<<P as Problem>::Instance, String>>, Vec<Place<P>>);

/// What is left of a chunk whose results are being handed out.
struct Waiting<P: Problem, L> {
    labels: vec::IntoIter<L>,
    instances: vec::IntoIter<Result<P::Instance, String>>,
    places: vec::IntoIter<Place<P>>,
}

pub(super) struct Driver<P: Problem, L> {
    interrupt: Stop,
    scheduler: Arc<Scheduler<P>>,
    intake: Arc<Intake<P, L>>,
    pool: ThreadPool,
    /// `None` once they have been joined.
    threads: Option<(Workers, JoinHandle<()>)>,
    join_timeout: Duration,
    wins: Vec<(&'static str, usize)>,
    parker: Parker,
    incidents: Receiver<Incident>,
    /// The chunks in the first pass, oldest first.
    passing: VecDeque<(Vec<L>, Receiver<Placed<P>>)>,
    /// The chunks that await a result.
    line: VecDeque<Waiting<P, L>>,
    /// The size of `passing` and `line` together.
    bytes: usize,
    entered: usize,
    last_take: Instant,
    /// Whether the last chunk was full, in which case more input is likely to be ready.
    input_is_ready: bool,
    end: Option<End>,
}

impl<P: Problem, L: Send + 'static> Driver<P, L> {
    pub(super) fn start(
        competitors: Vec<Competitor<P>>,
        options: &Options,
        input: impl Iterator<Item = Entry<P, L>> + Send + 'static,
    ) -> io::Result<Self> {
        let (parker, (report, incidents)) = (Parker::new(), unbounded());
        let pool = ThreadPool::new(options.threads.get())?;
        let scheduler =
            Arc::new(Scheduler::new(competitors, options, report, parker.unparker().clone()));
        let (intake, reader) = Intake::start(input, parker.unparker().clone())?;
        let mut driver = Self {
            interrupt: Stop::default().or_when(&options.interrupt).or_when(&options.abort),
            pool,
            threads: None,
            join_timeout: options.join_timeout,
            wins: scheduler.statistics().iter().map(|own| (own.method, 0)).collect(),
            scheduler,
            intake,
            parker,
            incidents,
            passing: VecDeque::new(),
            line: VecDeque::new(),
            bytes: 0,
            entered: 0,
            last_take: Instant::now(),
            input_is_ready: false,
            end: None,
        };
        driver.threads =
            Some((Workers::start(Arc::clone(&driver.scheduler), driver.stop())?, reader));
        Ok(driver)
    }

    pub(super) fn run(mut self, observer: &mut impl Observer<P, L>) -> Ending {
        while !self.stop().is_due() {
            self.collect_chunks(false);
            self.deliver(observer, false);
            self.admit();
            let totals = &self.scheduler.totals;
            observer.progress(Progress {
                entered: self.entered,
                open: totals.open(),
                cost: totals.remaining_cost(),
            });
            if self.end.is_some() && self.passing.is_empty() && self.line.is_empty() {
                break;
            }
            self.parker.park_timeout(TICK);
        }
        self.scheduler.halt();
        let grace_ends = Instant::now() + GRACE;
        self.pass(self.intake.take(true));
        self.collect_chunks(true);
        while !self.scheduler.is_idle() && Instant::now() < grace_ends {
            self.parker.park_deadline(grace_ends);
        }
        self.deliver(observer, true);
        self.join_threads();
        let mut statistics = self.scheduler.statistics();
        statistics.iter_mut().zip(&self.wins).for_each(|(own, &(_, wins))| own.wins = wins);
        observer.statistics(&statistics);
        Ending { read_everything: self.end == Some(End::AllRead) }
    }

    fn join_threads(&mut self) {
        if let Some((workers, reader)) = self.threads.take() {
            workers.join(self.join_timeout);
            join_within(self.join_timeout.min(READER_TIMEOUT), [reader]);
        }
    }

    fn stop(&self) -> Stop {
        self.interrupt.clone().or_at(self.scheduler.limits.deadline(self.bytes))
    }

    fn admit(&mut self) {
        let has_room = self.end.is_none() && self.bytes < P::WINDOW_BYTES;
        let is_due = self.intake.has_chunk() || self.last_take.elapsed() >= TICK;
        // Spare chunks keep the pool busy while results go out. A single thread does one or the other.
        let most_passing = 2 * self.scheduler.threads - 1;
        if has_room && is_due && self.passing.len() < most_passing {
            self.pass(self.intake.take(false));
        }
        self.scheduler.hold_turns(!self.passing.is_empty() || (has_room && self.input_is_ready));
        if self.end.is_some() && self.passing.is_empty() {
            self.scheduler.end_admissions();
        }
    }

    fn pass(&mut self, chunk: Chunk<P, L>) {
        self.last_take = Instant::now();
        self.input_is_ready = chunk.is_full();
        self.end = self.end.or(chunk.end);
        self.bytes += chunk.bytes;
        let Chunk { labels, mut instances, warm_starts, .. } = chunk;
        if labels.is_empty() {
            return;
        }
        let (scheduler, (sender, receiver)) = (Arc::clone(&self.scheduler), bounded(1));
        self.passing.push_back((labels, receiver));
        self.pool.spawn_fifo(move || {
            let places =
                scheduler.with_permit(|| first_pass::run(&scheduler, &mut instances, warm_starts));
            // The driver is gone only if the observer has panicked.
            let _ = sender.send((instances, places));
            scheduler.totals.driver.unpark();
        });
    }

    fn collect_chunks(&mut self, wait: bool) {
        while let Some((labels, oldest)) = self.passing.front_mut() {
            match if wait { oldest.recv().map_err(Into::into) } else { oldest.try_recv() } {
                Ok((instances, places)) => {
                    self.entered += places.len();
                    self.line.push_back(Waiting {
                        labels: std::mem::take(labels).into_iter(),
                        instances: instances.into_iter(),
                        places: places.into_iter(),
                    });
                }
                Err(TryRecvError::Empty) => return,
                // Only a bug outside every method can lose a chunk.
                Err(TryRecvError::Disconnected) => self.end = Some(End::Abandoned),
            }
            self.passing.pop_front();
        }
    }

    /// Hands over the results that are ready or, with `all`, every one as it stands.
    fn deliver(&mut self, observer: &mut impl Observer<P, L>, all: bool) {
        let is_ready = |place: &Place<P>| match place {
            Place::Racing(slot) => all || slot.is_closed(),
            _ => true,
        };
        while let Some(Waiting { labels, instances, places }) = self.line.front_mut() {
            while places.as_slice().first().is_some_and(is_ready)
                && let (Some(label), Some(place)) = (labels.next(), places.next())
                && let Some(entry) = instances.next()
            {
                let finish = |instance: Option<&P::Instance>, outcome: Outcome<P::Answer>| {
                    if let Some((_, wins)) =
                        self.wins.iter_mut().find(|(name, _)| Some(*name) == outcome.method)
                    {
                        *wins += 1;
                    }
                    self.bytes -= entry_bytes::<P>(instance);
                    observer.finished(label, instance, outcome);
                };
                match (place, &entry) {
                    (Place::Racing(slot), _) => finish(Some(&slot.instance), slot.outcome()),
                    (Place::Passed(InstanceState { incumbent, spent, .. }), Ok(instance)) => {
                        finish(Some(instance), incumbent.into_outcome(spent));
                    }
                    (Place::Flawed(flaw), Ok(instance)) => {
                        finish(Some(instance), Outcome::flawed(flaw))
                    }
                    _ => finish(None, Outcome::invalid(entry.err().unwrap_or_default())),
                }
            }
            if self.line.pop_front_if(|chunk| chunk.places.len() == 0).is_none() {
                break;
            }
        }
        self.incidents.try_iter().for_each(|incident| observer.incident(incident));
    }
}

/// No thread is left working, even if the observer panics.
impl<P: Problem, L> Drop for Driver<P, L> {
    fn drop(&mut self) {
        self.scheduler.halt();
    }
}
