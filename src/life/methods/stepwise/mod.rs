//! `stepwise`: steps back one generation at a time, keeping each parent natural.
//!
//! Most parents have no parent themselves, and those that look like real Life nearly always do. So
//! each step anneals a parent under a prior that was learnt from soups. A board first gets new chains
//! of such steps, each with more sweeps than the last, and then has its best chain mended. The annealer
//! polishes every chain within the turn, so this method is credited with what that gains.

mod backtrack;
mod beam;
mod chain;
mod device;
mod effort;
mod energy;
mod finish;
mod kernel;
mod step;
mod tables;
#[cfg(test)]
mod tests;
mod trained;
mod tuning;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fearless_simd::Level;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub use tables::{NEIGHBOURHOODS, Tables};
pub use trained::TRAINED;

use super::canvas::Canvas;
use super::device::OnGpu;
use super::{Notes, anneal, solvability};
use crate::gpu::Gpu;
use crate::life::{Instance, Life, Rule};
use crate::race::{Bid, Job, Method, Pace, Profile, Turn};
use chain::{Chain, StepConstraints};
use effort::{Effort, TurnPlan};
use step::{Stepper, lanes_at};
use tuning::{LONGEST_TURN, MENDING_SWEEPS, POLISH_SHARE, WORTH_A_SOLVER};

/// Each cell takes seven vectors.
const MOST_CELLS: usize = 300 * 300;

/// Beyond this no parent stays natural.
const MOST_STEPS: u32 = 32;

/// Where the stepper stands on one board.
#[derive(Debug, Default)]
pub(crate) struct ChainState {
    chain: Option<Chain>,
    effort: Effort,
}

/// A GPU plans its turns apart from the CPU, since it does so much more in the same time.
fn progress(notes: &mut Notes, is_on_gpu: bool) -> &mut ChainState {
    if is_on_gpu { notes.stepwise_on_gpu.get_or_insert_default() } else { &mut notes.stepwise }
}

#[derive(Clone, Copy)]
pub(crate) struct Stepwise;

impl Method<Life> for Stepwise {
    fn profile(&self) -> Profile {
        let pace = Pace::Batch(lanes_at(Level::new()));
        Profile::incomplete("stepwise", pace).with_reserve(16.0).with_leeway(2 * LONGEST_TURN)
    }

    fn bid(&self, instance: &Instance) -> Result<Bid, String> {
        let (canvas, delta) = (Canvas::extent(instance), instance.delta());
        if canvas.area() > MOST_CELLS || canvas.height.min(canvas.width) < 3 || delta > MOST_STEPS {
            return Err(format!(
                "it takes boards from 3x3 to {MOST_CELLS} cells, and delta up to {MOST_STEPS}"
            ));
        }
        // At delta 1, and on small boards, the SAT solvers are its match.
        let lead = (canvas.area() as f64 / 400.0).powi(2).min(if delta == 1 { 0.25 } else { 1.0 });
        Ok(Bid::new(lead * solvability::solvable(instance).powi(2)).of_kind(Canvas::kind(instance)))
    }

    fn turn(&self, turn: &mut Turn<'_, Life>) -> Result<(), String> {
        take_turn(None, turn);
        Ok(())
    }
}

impl OnGpu for Stepwise {
    const LONGEST_TURN: Duration = LONGEST_TURN.saturating_mul(2);

    fn fits(gpu: &Gpu, instance: &Instance) -> Result<(), String> {
        let (cells, most) = (Canvas::extent(instance).area(), device::most_cells(gpu));
        let refusal = || {
            format!("a board of {cells} cells is too large for {}, which takes {most}", gpu.name)
        };
        (cells <= most).then_some(()).ok_or_else(refusal)
    }

    fn turn_on(&self, gpu: &Gpu, turn: &Turn<'_, Life>) {
        take_turn(Some(gpu), turn);
    }
}

fn take_turn(gpu: Option<&Gpu>, turn: &Turn<'_, Life>) {
    let (jobs, began, is_on_gpu) = (turn.jobs(), Instant::now(), gpu.is_some());
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(turn.seed());
    let constraints = Vec::from_iter(jobs.iter().map(|job| StepConstraints::new(job.instance())));
    let held: Option<Vec<Chain>> =
        jobs.iter().map(|job| progress(&mut job.hint(), is_on_gpu).chain.clone()).collect();
    let plan = TurnPlan::new(jobs, held.is_some(), is_on_gpu);
    let stepper = Stepper {
        gpu,
        longest: (plan.length / jobs[0].instance().delta()).max(Duration::from_micros(1)),
        stops: jobs.iter().map(|job| job.last_stop().clone()).collect(),
        ..Stepper::new(
            jobs[0].instance().rule(),
            if plan.mends { MENDING_SWEEPS } else { usize::MAX },
        )
    };
    let chains = match held.filter(|_| plan.mends) {
        Some(chains) => mend_until(began + plan.length, &stepper, &constraints, chains, random),
        None => {
            let stake =
                |job: &Job<'_, Life>| job.best().map_or(1, |best| best.cost().max(1) as usize);
            let deal = effort::deal(&Vec::from_iter(jobs.iter().map(stake)), stepper.lanes());
            beam::grow(&stepper, &constraints, &deal, random)
        }
    };
    jobs.iter().for_each(|job| progress(&mut job.hint(), is_on_gpu).effort.add(plan));
    jobs[0].count_work(stepper.work.get());
    hand_over(jobs, &constraints, chains, gpu, began.elapsed(), random.next_u64());
}

/// Returns the chains that have changed, with their boards.
fn mend_until(
    end: Instant,
    stepper: &Stepper<'_>,
    constraints: &[StepConstraints<'_>],
    mut chains: Vec<Chain>,
    random: &mut impl Rng,
) -> Vec<(usize, Chain)> {
    let mut changed = BTreeSet::new();
    loop {
        changed.extend(backtrack::mend(stepper, constraints, &mut chains, random));
        if Instant::now() >= end
            || stepper.is_cancelled()
            || chains.iter().all(|c| c.breaks.is_empty())
        {
            return chains
                .into_iter()
                .enumerate()
                .filter(|(board, _)| changed.contains(board))
                .collect();
        }
    }
}

/// Keeps each chain that is its board's best, and offers its start, polished. `spent` is what the
/// chains took.
fn hand_over(
    jobs: &[Job<'_, Life>],
    constraints: &[StepConstraints<'_>],
    chains: Vec<(usize, Chain)>,
    gpu: Option<&Gpu>,
    spent: Duration,
    seed: u64,
) {
    let (mut rough, share) = (Vec::new(), spent / jobs.len() as u32);
    for (board, mut chain) in chains {
        let (job, own) = (&jobs[board], &constraints[board]);
        if share >= WORTH_A_SOLVER && gpu.is_none() {
            let stop = job
                .last_stop()
                .clone()
                .or_at(Some(Instant::now() + share.min(50 * WORTH_A_SOLVER)));
            chain = finish::finish(own, &chain, seed, &stop).unwrap_or(chain);
        }
        let start = own.canvas.answer(own.instance, &chain.generations[0]);
        job.offer(start.clone());
        if chain.breaks.is_empty() {
            job.give_up()
        } else {
            rough.push((job, start))
        }
        let mut notes = job.hint();
        let held = &mut progress(&mut notes, gpu.is_some()).chain;
        if held.as_ref().is_none_or(|held| chain.cost() <= held.cost()) {
            *held = Some(chain);
        }
    }
    anneal::polish(&rough, gpu, spent.mul_f32(POLISH_SHARE), seed);
}

/// The mean cost of new chains for these boards, which have one size and delta. For the trainer.
pub fn mean_cost(tables: &Tables, boards: &[Instance], sweeps: usize, seed: u64) -> f32 {
    let stepper = Stepper { tables: tables.clone(), ..Stepper::new(Rule::CONWAY, sweeps) };
    let (constraints, deal) =
        (Vec::from_iter(boards.iter().map(StepConstraints::new)), Vec::from_iter(0..boards.len()));
    let chains =
        beam::grow(&stepper, &constraints, &deal, &mut Xoshiro256PlusPlus::seed_from_u64(seed));
    chains.iter().map(|(_, chain)| chain.cost()).sum::<f32>() / boards.len() as f32
}

/// Takes the board one step back in every lane, and returns the flips tried. For the benchmark.
pub(crate) fn sweep(level: Level, board: &Instance, sweeps: usize) -> usize {
    let tasks = Vec::from_iter((0..lanes_at(level)).map(|_| step::Task::whole(board.target())));
    let parents = Stepper { level, ..Stepper::new(Rule::CONWAY, sweeps) }.step_back(&tasks, 2, 0);
    parents.len() * board.target().area() * sweeps
}

/// The same on a GPU, for about so long.
pub(crate) fn sweep_on(gpu: &Gpu, board: &Instance, longest: Duration) -> Option<usize> {
    let tasks = Vec::from_iter((0..gpu.groups()).map(|_| step::Task::whole(board.target())));
    let stepper = Stepper { longest, ..Stepper::new(Rule::CONWAY, usize::MAX) };
    let (_, sweeps) = device::step_back(gpu, &stepper, &tasks, 2, 0).ok()?;
    Some(tasks.len() * device::flips(board.target().size()) * sweeps)
}
