//! One step back, for a batch of boards.

use std::cell::Cell;
use std::time::{Duration, Instant};

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::energy::{Bytes, Energy, SCORE_UNIT, UNIT};
use super::kernel::{Kernel, Tally};
use super::tuning::WORK_A_FLIP;
use super::{TRAINED, Tables, device};
use crate::gpu::{Gpu, Lost};
use crate::life::{Board, Rule};
use crate::race::Stop;

const SWEEPS_A_REWEIGHING: usize = 2;

/// The lanes are searched for better parents, and the clock is read, this often.
const SWEEPS_A_TALLY: usize = 4;

/// The tables are rounded anew this often, or once a short step has come so much further.
const SWEEPS_A_STAGE: usize = 80;
const PROGRESS_A_STAGE: f32 = 0.02;

/// A step is easy, and ends, once every lane is right and none has improved for this share of it.
const SETTLED: f32 = 0.3;

/// A child on a torus. Each mask is `None` where it would have every cell.
pub(super) struct Task {
    pub(super) child: Board,
    pub(super) scored: Option<Board>,
    /// Where the search starts: `None` for blank. Only its movable cells change.
    pub(super) parent: Option<Board>,
    pub(super) movable: Option<Board>,
}

impl Task {
    pub(super) fn whole(child: &Board) -> Self {
        Self { child: child.clone(), scored: None, parent: None, movable: None }
    }
}

pub(super) struct Parent {
    pub(super) board: Board,
    pub(super) wrong: u32,
    /// How unnatural it is, with its wrong cells counted in.
    pub(super) energy: f32,
}

pub(super) struct Stepper<'a> {
    pub(super) gpu: Option<&'a Gpu>,
    pub(super) level: Level,
    pub(super) tables: Tables,
    pub(super) rule: Rule,
    pub(super) sweeps: usize,
    /// A step cools faster if it would otherwise take longer than this.
    pub(super) longest: Duration,
    /// It ends early when all of these are due.
    pub(super) stops: Vec<Stop>,
    /// The units of work so far.
    pub(super) work: Cell<f64>,
}

pub(super) fn lanes_at(level: Level) -> usize {
    fn lanes<S: Simd>(_: S) -> usize {
        Bytes::<S>::LEN
    }
    dispatch!(level, simd => lanes(simd))
}

impl Stepper<'_> {
    /// One that takes all its sweeps, however long they last.
    pub(super) fn new(rule: Rule, sweeps: usize) -> Self {
        let tables = if rule == Rule::CONWAY { TRAINED } else { TRAINED.plain() };
        Self {
            gpu: None,
            level: Level::new(),
            tables,
            rule,
            sweeps,
            longest: Duration::MAX,
            stops: vec![Stop::default()],
            work: Cell::new(0.0),
        }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.stops.iter().all(Stop::is_due) || self.gpu.is_some_and(|gpu| gpu.loss().is_some())
    }

    /// How many tasks it takes at once.
    pub(super) fn lanes(&self) -> usize {
        self.gpu.map_or(lanes_at(self.level), Gpu::groups)
    }

    pub(super) fn energy(&self, generation: usize) -> Energy {
        Energy::new(
            &self.tables,
            self.rule,
            self.tables.prior_shares.get(generation).copied().unwrap_or(1.0),
        )
    }

    /// How far a step has come, from 0 to 1.
    pub(super) fn progress(&self, sweeps: usize, began: Instant) -> f32 {
        (sweeps as f32 / self.sweeps as f32).max(began.elapsed().div_duration_f32(self.longest))
    }

    /// `is_right` says that every lane has had a parent with no wrong cell.
    pub(super) fn is_over(
        &self,
        generation: usize,
        is_right: bool,
        progress: f32,
        last_gain: f32,
    ) -> bool {
        let is_settled = is_right && (generation == 0 || progress > last_gain + SETTLED);
        progress >= 1.0 || is_settled || self.is_cancelled()
    }

    /// The best parent that each task has come to. One of generation 0 ends as soon as it is right.
    pub(super) fn step_back(&self, tasks: &[Task], generation: usize, seed: u64) -> Vec<Parent> {
        if let Some(gpu) = self.gpu {
            let guess = |task: &Task| Parent {
                board: task.parent.as_ref().unwrap_or(&task.child).clone(),
                wrong: u32::MAX,
                energy: 0.0,
            };
            let stepped = device::step_back(gpu, self, tasks, generation, seed);
            return stepped
                .map_or_else(|Lost| tasks.iter().map(guess).collect(), |(parents, _)| parents);
        }
        let batches = tasks.chunks(lanes_at(self.level)).zip(0..);
        let anneal = |(tasks, k)| dispatch!(self.level, simd => self.anneal(simd, tasks, generation, seed ^ k));
        batches.flat_map(anneal).collect()
    }

    #[inline(always)]
    fn anneal<S: Simd>(
        &self,
        simd: S,
        tasks: &[Task],
        generation: usize,
        seed: u64,
    ) -> Vec<Parent> {
        let (tables, began, random) =
            (&self.tables, Instant::now(), &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let energy = self.energy(generation);
        let (children, scores) = (energy.children(simd), energy.scores(simd));
        let mut kernel = Kernel::new(simd, tasks, random);
        let worth =
            |tally: Tally| tables.wrong_cell * tally.wrong as f32 + tally.score as f32 / SCORE_UNIT;
        let mut now = vec![Tally::default(); tasks.len()];
        let mut best = vec![Tally { wrong: u32::MAX, score: 0 }; tasks.len()];

        let (mut sweeps, mut progress, mut last_gain, mut heated) = (0, 0.0, 0.0, f32::MIN);
        loop {
            let between = |pair| tables.between(pair, progress);
            if progress >= heated + PROGRESS_A_STAGE {
                kernel.set_temperature(between(tables.temperature));
                heated = progress;
            }
            let changes = energy.changes(simd, between(tables.weight), random);
            let resting = (UNIT * between(tables.weight) + random.random::<f32>()).min(63.0) as i8;
            let bump = between(tables.bump) + random.random::<f32>() / 10.0;
            let stage_end = (progress + PROGRESS_A_STAGE).min(1.0);
            for _ in 0..SWEEPS_A_STAGE / SWEEPS_A_TALLY {
                for sweep in 0..SWEEPS_A_TALLY {
                    if sweep % SWEEPS_A_REWEIGHING == 0 {
                        kernel.reweigh(&children, resting, bump);
                    }
                    kernel.sweep(&changes, random);
                }
                sweeps += SWEEPS_A_TALLY;
                progress = self.progress(sweeps, began);

                kernel.tally(&children, &scores, &mut now);
                let is_better =
                    |lane: usize| lane < now.len() && worth(now[lane]) < worth(best[lane]);
                if (0..now.len()).any(is_better) {
                    kernel.keep(is_better);
                    best.iter_mut()
                        .zip(&now)
                        .filter(|(best, now)| worth(**now) < worth(**best))
                        .for_each(|(best, now)| *best = *now);
                    last_gain = progress;
                }
                if progress >= stage_end {
                    break;
                }
            }
            if self.is_over(
                generation,
                best.iter().all(|tally| tally.wrong == 0),
                progress,
                last_gain,
            ) {
                break;
            }
        }
        self.work.set(self.work.get() + WORK_A_FLIP * (sweeps * tasks[0].child.area()) as f64);
        let parent = |(lane, &tally): (usize, &Tally)| Parent {
            board: kernel.kept(lane),
            wrong: tally.wrong,
            energy: worth(tally),
        };
        best.iter().enumerate().map(parent).collect()
    }
}
