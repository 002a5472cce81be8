//! How long a turn lasts, what it does, and which board gets each lane.
//!
//! A chain's errors fall about as the root of its sweeps, and a new chain owes nothing to the last.
//! So a few short ones settle the easy boards and show how hard the rest are, and then each batch puts
//! most of its fair time into one long one. What time is left goes to mending.

use std::collections::BinaryHeap;
use std::time::Duration;

use super::progress;
use super::tuning::*;
use crate::life::Life;
use crate::life::methods::canvas::Canvas;
use crate::race::Job;

/// What a board has had.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Effort {
    /// That of its longest chain.
    length: Duration,
    /// The turns of mending since the last new chain.
    mendings: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TurnPlan {
    /// Otherwise it grows new chains.
    pub(super) mends: bool,
    pub(super) length: Duration,
}

impl Effort {
    pub(super) fn add(&mut self, plan: TurnPlan) {
        match plan.mends {
            true => self.mendings += 1,
            false => *self = Self { length: plan.length.max(self.length), mendings: 0 },
        }
    }
}

impl TurnPlan {
    /// A batch is treated as its middle board would be.
    pub(super) fn new(jobs: &[Job<'_, Life>], can_mend: bool, is_on_gpu: bool) -> Self {
        let mut efforts =
            Vec::from_iter(jobs.iter().map(|job| progress(&mut job.hint(), is_on_gpu).effort));
        efforts.sort_by_key(|effort| effort.length);
        let Effort { length: last, mendings } = efforts[efforts.len() / 2];

        let add = |sum: Duration, job: &Job<'_, Life>| sum.checked_add(job.fair_time()?);
        let fair = jobs.iter().try_fold(Duration::ZERO, add).map(|fair| fair.mul_f32(OF_FAIR_TIME));
        let left = jobs.iter().filter_map(|job| job.last_stop().time_left()).min();
        let limits = fair.into_iter().chain(left.map(|left| left.mul_f32(OF_TIME_LEFT)));
        let most = limits.fold(LONGEST_TURN, Duration::min);

        let (cells, delta) =
            (Canvas::extent(jobs[0].instance()).area(), jobs[0].instance().delta());
        let next = (FIRST_LENGTH * cells as u32 * delta).max(last * GROWTH);
        let is_spacious = cells >= SPACIOUS;
        let length = if next * LAST_JUMP > most && !is_spacious { most } else { next.min(most) };
        match can_mend && mendings < MENDINGS && (is_spacious || length <= 2 * last) {
            true if is_spacious => Self { mends: true, length },
            true => Self { mends: true, length: most.min(last.mul_f32(MENDING_SHARE)) },
            false => Self { mends: false, length },
        }
    }
}

/// A board for each lane, in order: one lane for each that has a weight, and the rest by weight.
pub(super) fn deal(weights: &[usize], all_lanes: usize) -> Vec<usize> {
    let mut lanes = Vec::from_iter(weights.iter().map(|&weight| weight.min(1)));
    let need = |board: usize, lanes: usize| (1000 * weights[board] / (lanes + 1), board);
    let mut needs = BinaryHeap::from_iter(
        (0..weights.len()).filter(|&board| weights[board] > 0).map(|board| need(board, 1)),
    );
    for _ in lanes.iter().sum()..all_lanes {
        let Some((_, board)) = needs.pop() else { break };
        lanes[board] += 1;
        needs.push(need(board, lanes[board]));
    }
    lanes.iter().enumerate().flat_map(|(board, &count)| std::iter::repeat_n(board, count)).collect()
}
