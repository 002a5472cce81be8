//! New chains, from the target back. A board that has several lanes keeps its best at each step.

use rand::Rng;

use super::chain::{Chain, StepConstraints, harm};
use super::step::{Stepper, Task};
use super::tuning::{PRIOR_ENERGY, THINNING};
use crate::life::Board;

/// The generations so far, the target first.
#[derive(Clone)]
struct BeamEntry {
    board: usize,
    generations: Vec<Board>,
    cost: f32,
    /// With the unnaturalness of the earliest counted in.
    rank: f32,
}

/// `deal` has a board for each lane, in order. Returns each board with its best chain.
pub(super) fn grow(
    stepper: &Stepper<'_>,
    constraints: &[StepConstraints<'_>],
    deal: &[usize],
    random: &mut impl Rng,
) -> Vec<(usize, Chain)> {
    let begin = |&board: &usize| BeamEntry {
        board,
        generations: vec![constraints[board].canvas.target.clone()],
        cost: 0.0,
        rank: 0.0,
    };
    let mut beam = Vec::from_iter(deal.iter().map(begin));
    let delta = constraints[0].delta();
    for generation in (0..delta).rev() {
        let task = |entry: &BeamEntry| Task {
            child: entry.generations[delta - 1 - generation].clone(),
            scored: constraints[entry.board].matters(generation + 1).cloned(),
            parent: None,
            movable: constraints[entry.board].may_live(generation).cloned(),
        };
        let parents = stepper.step_back(
            &Vec::from_iter(beam.iter().map(task)),
            generation,
            random.next_u64(),
        );
        for (entry, parent) in beam.iter_mut().zip(parents) {
            entry.cost += harm(delta - 1 - generation) * parent.wrong as f32;
            entry.rank =
                entry.cost + if generation > 0 { PRIOR_ENERGY * parent.energy } else { 0.0 };
            entry.generations.push(parent.board);
        }
        for rivals in beam.chunk_by_mut(|a, b| a.board == b.board) {
            rivals.sort_by(|a, b| a.rank.total_cmp(&b.rank));
            let survivors = rivals.len().div_ceil(THINNING);
            (survivors..rivals.len())
                .for_each(|lane| rivals[lane] = rivals[lane % survivors].clone());
        }
    }
    beam.dedup_by_key(|entry| entry.board);
    let finish = |BeamEntry { board, mut generations, .. }: BeamEntry| {
        generations.reverse();
        (board, Chain::new(&constraints[board], generations))
    };
    beam.into_iter().map(finish).collect()
}
