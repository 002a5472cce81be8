//! `dfs`: the complete search by the [`Backtracker`], on any number of threads, which share a [`TaskStack`].

use std::sync::{Arc, Weak};
use std::time::Duration;

use portfolio_race::{Bid, FirstPass, Job, Method, Pace, Profile, TaskStack, Turn};

use super::backtracker::{Backtracker, Halt, Task};
use super::memo::{BYTES_PER_SLOT, Memo, SharedTable};
use super::plan::Plan;
use super::table::Table;
use super::{
    BYTES_PER_CELL, SETUP_WORK_PER_CELL, STEPS_PER_POLL, WORK_PER_STEP, cell_count, is_roomy,
    wanted_populations, wants_every_form,
};
use crate::{Instance, LifeSearch, describe};

/// The size limit of the table of dead ends.
const MAX_MEMO_SLOTS: usize = 1 << 21;

/// The progress of all the threads.
pub(super) struct Ledger {
    tasks: TaskStack<Task>,
    /// The number of solutions that have been offered.
    solutions: u64,
    /// Whether some task has skipped the solutions that do not improve on those already known.
    has_pruned: bool,
    /// The table of dead ends. It is freed once no thread has a paused search that uses it.
    memo: Weak<SharedTable>,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            tasks: TaskStack::new(Task::default()),
            solutions: 0,
            has_pruned: false,
            memo: Weak::new(),
        }
    }
}

pub(super) struct Dfs;

impl Method<LifeSearch> for Dfs {
    fn profile(&self) -> Profile {
        Profile::complete("dfs", Pace::Resumable)
            .with_reserve(8.0)
            .with_patience(Duration::from_millis(500))
            .counting_work()
            .optimizing()
            .cooperating()
    }

    fn first_pass(&self, chunk: &mut FirstPass<'_, LifeSearch>) {
        chunk.each(|job| {
            if let Some(solution) = job.instance().known_solution.clone() {
                job.offer(solution);
            }
        });
    }

    fn bid(&self, instance: &Instance) -> Result<Bid, String> {
        let cells = cell_count(instance.definition());
        let is_suited = instance.definition().cells.is_empty() && !is_roomy(instance.definition());
        let promise = if is_suited { 1.0 } else { 0.3 };
        Ok(Bid::new(promise)
            .with_memory((cells * BYTES_PER_CELL + MAX_MEMO_SLOTS * BYTES_PER_SLOT) as u64)
            .with_start_time(Duration::from_secs_f64(cells as f64 * SETUP_WORK_PER_CELL)))
    }

    fn turn(&self, turn: &mut Turn<'_, LifeSearch>) -> Result<(), String> {
        let job = &turn.jobs()[0];
        let mut worker = turn.resume().unwrap_or_else(|| Box::new(Worker::new(job)));
        // The first task is taken even if the setup has used up the turn, so that every turn makes progress.
        loop {
            if let Some(task) = TaskStack::take(job, |hint| &mut hint.dfs.tasks) {
                worker.run(job, &task);
            }
            if job.is_stopped() {
                break;
            }
        }
        turn.pause(worker);
        Ok(())
    }
}

/// One thread's part of the search.
struct Worker {
    plan: Plan,
    backtracker: Backtracker,
}

impl Worker {
    fn new(job: &Job<'_, LifeSearch>) -> Self {
        let definition = job.instance().definition();
        let memo = {
            let ledger = &mut job.hint().dfs;
            // What a shared table holds depends on the threads' speeds, so a repeatable race does not share it.
            let shared = ledger.memo.upgrade().filter(|_| !job.is_repeatable());
            let memo = shared.unwrap_or_else(|| SharedTable::new(MAX_MEMO_SLOTS));
            ledger.memo = Arc::downgrade(&memo);
            Memo::new(memo)
        };
        job.count_work(cell_count(definition) as f64 * SETUP_WORK_PER_CELL);
        let table = Arc::new(Table::new(definition.rule));
        let (plan, backtracker) = Plan::new(definition.clone(), table, memo, wants_every_form(job));
        Self { plan, backtracker }
    }

    /// Searches until the task is finished or the turn ends.
    fn run(&mut self, job: &Job<'_, LifeSearch>, task: &Task) {
        let (definition, backtracker) = (job.instance().definition(), &mut self.backtracker);
        let to_beat = || definition.objective.and_then(|_| job.objective_to_beat());
        backtracker.range = wanted_populations(definition, to_beat());
        backtracker.begin(task);
        let mut is_stopped = false;
        loop {
            let to_beat = to_beat();
            backtracker.range = wanted_populations(definition, to_beat);
            let steps = backtracker.steps();
            let halt = backtracker.run(if is_stopped { 0 } else { STEPS_PER_POLL });
            job.count_work((backtracker.steps() - steps) as f64 * WORK_PER_STEP);
            let solutions =
                if halt == Halt::Solution { self.plan.solutions(backtracker) } else { Vec::new() };
            is_stopped = job.is_stopped();
            let mut state = job.hint();
            let ledger = &mut state.dfs;
            ledger.has_pruned |= to_beat.is_some();
            match halt {
                Halt::Solution => {
                    // The lock is held, so that the solutions reach the race in the order of their numbers.
                    for solution in solutions {
                        ledger.solutions += 1;
                        job.offer_numbered(solution, ledger.solutions);
                    }
                }
                Halt::Paused if is_stopped => {
                    ledger.tasks.finish([backtracker.remaining_task()]);
                    return;
                }
                Halt::Paused => ledger.tasks.share(|| backtracker.split()),
                Halt::Exhausted => {
                    if ledger.tasks.finish([]) {
                        conclude(job, ledger);
                    }
                    return;
                }
            }
        }
    }
}

/// Reports what follows from having finished every task.
fn conclude(job: &Job<'_, LifeSearch>, ledger: &Ledger) {
    let definition = job.instance().definition();
    match ledger.solutions {
        _ if ledger.has_pruned => job.conclude_optimal(),
        0 => job.refute(&describe::verdict(definition)),
        // Only one form of each pattern has been offered, so this is not the number of solutions.
        _ if job.solutions_wanted() == 1 => job.conclude_optimal(),
        total => job.conclude(total),
    }
}
