//! Mends a chain where it is broken, and leaves the rest of it alone.
//!
//! A break usually means that the generation after it has no natural parent just there. So a window
//! of a later generation is annealed into something else, and then ever wider windows of those before.

use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};

use super::chain::{Break, Chain, StepConstraints};
use super::effort::deal;
use super::step::{Stepper, Task};
use super::tuning::{DEEPEST_BACKTRACK, REACH, WIDENING};
use crate::life::Board;
use crate::life::methods::torus::Window;

/// One lane's work on one break.
struct Patch {
    board: usize,
    centre: (usize, usize),
    /// The new cells of each generation so far, the latest first.
    tiles: Vec<(Window, Board)>,
}

/// Rebuilds the chains around some of their breaks, and keeps each patch that does no harm. Returns
/// the boards that got one.
pub(super) fn mend(
    stepper: &Stepper<'_>,
    constraints: &[StepConstraints<'_>],
    chains: &mut [Chain],
    random: &mut impl Rng,
) -> Vec<usize> {
    let Some(example) = chains.iter().flat_map(|chain| &chain.breaks).choose(random) else {
        return Vec::new();
    };
    let latest = (example.generation + random.random_range(0..=DEEPEST_BACKTRACK))
        .min(constraints[0].delta() - 1);
    let is_within = |each: &&Break| each.generation <= latest;
    let weights =
        Vec::from_iter(chains.iter().map(|chain| chain.breaks.iter().filter(is_within).count()));
    let aim = |board: usize| {
        let centre = chains[board].breaks.iter().filter(is_within).choose(random)?.cell;
        Some(Patch { board, centre, tiles: Vec::new() })
    };
    let mut patches = Vec::from_iter(deal(&weights, stepper.lanes()).into_iter().filter_map(aim));

    for generation in (0..=latest).rev() {
        let reach = REACH + WIDENING * (latest - generation);
        let task = |patch: &Patch| {
            patch.task(&constraints[patch.board], &chains[patch.board], generation, reach)
        };
        let (tiles, tasks): (Vec<Window>, Vec<Task>) = patches.iter().map(task).unzip();
        let parents = stepper.step_back(&tasks, generation, random.next_u64());
        for ((patch, tile), parent) in patches.iter_mut().zip(tiles).zip(parents) {
            patch.tiles.push((tile, parent.board));
        }
    }

    let apply = |Patch { board, tiles, .. }: Patch| {
        let mut generations = chains[board].generations.clone();
        for ((tile, cells), generation) in tiles.iter().rev().zip(&mut generations) {
            tile.paste(cells, generation);
        }
        let chain = Chain::new(&constraints[board], generations);
        (chain.cost() <= chains[board].cost()).then(|| chains[board] = chain).map(|()| board)
    };
    patches.into_iter().filter_map(apply).collect()
}

impl Patch {
    /// A window has a say in one ring of cells around it, which depend on a second. The tile has both.
    fn task(
        &self,
        own: &StepConstraints<'_>,
        chain: &Chain,
        generation: usize,
        reach: usize,
    ) -> (Window, Task) {
        let (parent, mut child) =
            (&chain.generations[generation], chain.generations[generation + 1].clone());
        self.tiles.last().into_iter().for_each(|(tile, cells)| tile.paste(cells, &mut child));
        let [movable, scored, tile] =
            [0, 1, 2].map(|rings| Window::around(parent.size(), self.centre, reach + rings));
        let within = |window: Window, mask: Option<&Board>| {
            tile.board(|y, x| window.contains(y, x) && mask.is_none_or(|mask| mask.get(y, x)))
        };
        let task = Task {
            child: tile.cut(&child),
            scored: Some(within(scored, own.matters(generation + 1))),
            parent: Some(tile.board(|y, x| !movable.contains(y, x) && parent.get(y, x))),
            movable: Some(within(movable, own.may_live(generation))),
        };
        (tile, task)
    }
}
