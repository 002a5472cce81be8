//! `exact-variant`: the propagating search of a variant, on any number of threads.
//!
//! The threads share a [`TaskStack`], in which each task is a domain for every cell.

use std::sync::Arc;
use std::time::Duration;

use portfolio_puzzle::Grid;
use portfolio_race::{Bid, FirstPass, FirstPassJob, Job, Method, Pace, Profile, TaskStack, Turn};
use portfolio_variants::Variant;
use portfolio_variants::solver::{Network, Search, Step};

use crate::{Puzzle, Sudoku};

/// The first pass's limit on steps, which is a few milliseconds of search.
const MAX_FIRST_STEPS: u64 = 40_000;
/// The number of steps between checks of whether to stop or to share work.
pub(super) const STEPS_PER_POLL: u64 = 4000;
/// The work of building a network, in nominal CPU-seconds.
pub(super) const WORK_PER_NETWORK: f64 = 1e-3;

/// The progress of all the threads on one variant.
pub struct Ledger {
    /// The first search, from which each thread copies the network and what has been learned.
    pioneer: Search,
    tasks: TaskStack<Vec<u16>>,
    /// The number of solutions that have been offered.
    solutions: u64,
}

impl Ledger {
    /// Returns the ledger in an instance's hint, and creates it if there is none yet.
    pub(super) fn of<'a>(hint: &'a mut Option<Box<Self>>, variant: &Variant) -> &'a mut Self {
        hint.get_or_insert_with(|| {
            let network = Arc::new(Network::new(variant));
            let tasks = TaskStack::new(network.domains().to_vec());
            Box::new(Self { pioneer: Search::new(network), tasks, solutions: 0 })
        })
    }

    /// Returns a search that starts with what the first search has learned.
    pub(super) fn new_search(&self) -> Search {
        let mut search = Search::new(Arc::clone(self.pioneer.network()));
        search.learn_from(&self.pioneer);
        search
    }
}

pub(super) struct VariantSearch;

impl Method<Sudoku> for VariantSearch {
    fn profile(&self) -> Profile {
        Profile::complete("exact-variant", Pace::Resumable)
            .with_reserve(10.0)
            .with_patience(Duration::from_millis(500))
            .counting_work()
            .cooperating()
    }

    fn first_pass(&self, chunk: &mut FirstPass<'_, Sudoku>) {
        let mut work = 0.0;
        chunk.each(|job| work += first_pass(job));
        chunk.count_work(work);
    }

    fn bid(&self, puzzle: &Puzzle) -> Result<Bid, String> {
        Ok(if puzzle.variant().is_some() { Bid::new(1.0) } else { Bid::PASS })
    }

    fn turn(&self, turn: &mut Turn<'_, Sudoku>) -> Result<(), String> {
        let job = &turn.jobs()[0];
        let variant = job.instance().variant().ok_or("the puzzle is not a variant")?;
        let mut search = turn
            .resume()
            .unwrap_or_else(|| Box::new(Ledger::of(&mut job.hint(), variant).new_search()));
        while !job.is_stopped() {
            if let Some(domains) = TaskStack::take(job, |hint| &mut Ledger::of(hint, variant).tasks)
            {
                run_task(job, variant, &mut search, &domains);
            }
        }
        turn.pause(search);
        Ok(())
    }
}

/// Searches briefly, and returns the work done. If that does not settle the puzzle, the turns start again from the root,
/// where the weights that were learned here lead to better first decisions.
fn first_pass(job: &mut FirstPassJob<'_, Sudoku>) -> f64 {
    let Some(variant) = job.instance().variant().filter(|_| !job.is_stopped()) else { return 0.0 };
    let mut hint = job.hint().take();
    let search = &mut Ledger::of(&mut hint, variant).pioneer;
    search.start(Arc::clone(search.network()).domains());
    let (mut found, mut is_settled) = (0, false);
    while !is_settled && search.steps() < MAX_FIRST_STEPS {
        match search.advance(MAX_FIRST_STEPS - search.steps()) {
            Step::Solution(digits) => {
                found += 1;
                job.offer_numbered(Grid::from_cells(variant.side(), &digits), found);
                is_settled = found == job.solutions_wanted();
            }
            Step::Exhausted => {
                job.conclude(found);
                is_settled = true;
            }
            Step::Paused => {}
        }
    }
    let work = WORK_PER_NETWORK + search.steps() as f64 * Search::WORK_PER_STEP;
    *job.hint() = hint.filter(|_| !is_settled);
    work
}

/// Searches until the task is finished or the turn ends.
fn run_task(job: &Job<'_, Sudoku>, variant: &Variant, search: &mut Search, domains: &[u16]) {
    search.start(domains);
    loop {
        let steps = search.steps();
        let step = search.advance(STEPS_PER_POLL);
        job.count_work((search.steps() - steps) as f64 * Search::WORK_PER_STEP);
        let is_stopped = job.is_stopped();
        let mut hint = job.hint();
        let ledger = Ledger::of(&mut hint, variant);
        if let Step::Solution(digits) = &step {
            // The lock is held, so that the solutions reach the race in the order of their numbers.
            ledger.solutions += 1;
            job.offer_numbered(Grid::from_cells(variant.side(), digits), ledger.solutions);
        }
        if step == Step::Exhausted || is_stopped {
            if ledger.tasks.finish(search.take_remaining()) {
                job.conclude(ledger.solutions);
            }
            return;
        }
        ledger.tasks.share(|| search.split());
    }
}
