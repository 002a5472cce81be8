//! Finishes a nearly right start by SAT. It needs no parent, so it need not stay natural.

use super::chain::{Chain, StepConstraints};
use super::tuning::{FEW_BREAKS, REACH};
use crate::life::methods::lns::{self, Neighbourhood, Repair};
use crate::life::{Board, Boundary, Instance};
use crate::race::Stop;

/// The chain with one break less, where its few breaks are all in its first step.
pub(super) fn finish(
    own: &StepConstraints<'_>,
    chain: &Chain,
    seed: u64,
    stop: &Stop,
) -> Option<Chain> {
    let last = chain
        .breaks
        .last()
        .filter(|last| last.generation == 0 && chain.breaks.len() <= FEW_BREAKS)?;
    let (start, later) = chain.generations.split_first()?;
    let step = Instance::new(later[0].clone(), 1, Boundary::Torus)
        .ok()?
        .with_rule(own.instance.rule())
        .ok()?;
    let step = own.matters(1).cloned().into_iter().try_fold(step, Instance::with_mask).ok()?;

    let window =
        Neighbourhood { centre: (last.cell.0 as isize, last.cell.1 as isize), reach: REACH as u32 };
    let may_live = |row, column| own.may_live(0).is_none_or(|mask: &Board| mask.at(row, column));
    let (Repair::Better(start), _) = lns::repair(&step, start, window, may_live, seed, stop) else {
        return None;
    };
    Some(Chain::new(own, [&[start], later].concat()))
}
