//! The stepper against the plain rule, within budgets of sweeps.

use rand::RngExt;

use super::step::Task;
use super::*;
use crate::life::methods::torus;
use crate::life::{Board, Boundary, Soups};
use crate::race::{Problem, Stop};
use crate::simd::levels;

fn random() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(1)
}

fn dense(delta: u32, count: usize) -> Vec<Instance> {
    Soups::new(1)
        .with_delta(delta)
        .filter(|board| board.target().population() > 90)
        .take(count)
        .collect()
}

fn grown(constraints: &[StepConstraints<'_>], sweeps: usize) -> Vec<Chain> {
    let (stepper, deal) = (
        Stepper::new(constraints[0].instance.rule(), sweeps),
        Vec::from_iter(0..constraints.len()),
    );
    beam::grow(&stepper, constraints, &deal, &mut random())
        .into_iter()
        .map(|(_, chain)| chain)
        .collect()
}

fn errors(own: &StepConstraints<'_>, chain: &Chain) -> u64 {
    Life::verify(own.instance, &own.canvas.answer(own.instance, &chain.generations[0])).unwrap()
}

#[test]
fn every_level_counts_wrong_cells_as_the_rule_does_and_moves_only_what_it_may() {
    let random = &mut random();
    for ((name, level), rule) in
        levels().into_iter().flat_map(|level| ["B3/S23", "B0368/S1478"].map(|rule| (level, rule)))
    {
        for (height, width) in [(3, 3), (4, 11), (13, 8)] {
            let rule: Rule = rule.parse().unwrap();
            let mut noise =
                |density| Board::from_fn(height, width, |_, _| random.random_bool(density));
            let mut task = |_| Task {
                child: noise(0.3),
                scored: Some(noise(0.8)),
                parent: Some(noise(0.7)),
                movable: Some(noise(0.6)),
            };
            let tasks = Vec::from_iter((0..70).map(&mut task));
            let parents = Stepper { level, ..Stepper::new(rule, 80) }.step_back(&tasks, 1, 2);

            let mut gain = 0;
            for (Task { child, scored, parent: before, movable }, parent) in
                tasks.iter().zip(parents)
            {
                let (before, scored) = (before.as_ref().unwrap(), scored.clone().unwrap());
                let step = Instance::new(child.clone(), 1, Boundary::Torus).unwrap();
                let step = step.with_rule(rule).unwrap().with_mask(scored).unwrap();
                assert_eq!(Life::verify(&step, &parent.board), Ok(parent.wrong.into()), "{name}");
                let moved = parent.board.combined(before, |a, b| a ^ b);
                assert!(
                    moved.live_cells().all(|(y, x)| movable.as_ref().unwrap().get(y, x)),
                    "{name}"
                );
                gain += Life::verify(&step, before).unwrap() as i64 - i64::from(parent.wrong);
            }
            assert!(gain > 0, "{name}");
        }
    }
}

#[test]
fn every_level_finds_parents_that_are_nearly_right_and_sparse() {
    let boards = dense(1, 16);
    let task = |board: &Instance| Task {
        child: board.target().clone(),
        scored: None,
        parent: None,
        movable: None,
    };
    for (name, level) in
        levels().into_iter().filter(|(name, _)| !["portable", "sse2"].contains(name))
    {
        let stepper = Stepper { level, ..Stepper::new(Rule::CONWAY, 2000) };
        let parents = stepper.step_back(&Vec::from_iter(boards.iter().map(task)), 3, 1);
        assert!(parents.iter().map(|parent| parent.wrong).sum::<u32>() < 5 * 16, "{name}");
        assert!(parents.iter().all(|parent| parent.board.population() < 220), "{name}");
    }
}

#[test]
fn an_unbroken_chain_is_a_solution_on_every_boundary() {
    for boundary in [Boundary::Torus, Boundary::Dead, Boundary::Free, Boundary::Infinite] {
        let glider = Board::from_fn(8, 9, |row, column| {
            [(2, 3), (3, 4), (4, 2), (4, 3), (4, 4)].contains(&(row, column))
        });
        let instance = Instance::new(glider, 3, boundary).unwrap();
        let constraints = Vec::from_iter((0..16).map(|_| StepConstraints::new(&instance)));
        let whole = Vec::from_iter(
            grown(&constraints, 2000).into_iter().filter(|chain| chain.breaks.is_empty()),
        );
        assert!(
            !whole.is_empty() && whole.iter().all(|chain| errors(&constraints[0], chain) == 0),
            "{boundary}"
        );
    }
}

#[test]
fn mending_lowers_the_cost_and_never_raises_it() {
    let boards = dense(2, 4);
    let constraints = Vec::from_iter(boards.iter().map(StepConstraints::new));
    let (before, random) = (grown(&constraints, 160), &mut random());
    let mut chains = before.clone();
    (0..4).for_each(|_| {
        drop(backtrack::mend(&Stepper::new(Rule::CONWAY, 400), &constraints, &mut chains, random))
    });
    for ((before, after), own) in before.iter().zip(&chains).zip(&constraints) {
        assert!(after.cost() < before.cost() && after.generations[2] == own.canvas.target);
    }
}

#[test]
fn sat_finishes_a_start_that_is_one_cell_out() {
    let blinker = Board::from_fn(12, 12, |row, column| row == 0 && column < 3);
    let (parent, instance) = (
        torus::step(Rule::CONWAY, &blinker),
        Instance::new(blinker.clone(), 1, Boundary::Torus).unwrap(),
    );
    let mut spoilt = parent;
    [(5, 4), (5, 6), (7, 5)]
        .into_iter()
        .for_each(|(row, column)| spoilt.set_bits(row, column, 1, 1));
    let own = StepConstraints::new(&instance);
    let chain = Chain::new(&own, vec![spoilt, blinker]);
    assert_eq!(errors(&own, &chain), 1);
    assert_eq!(errors(&own, &finish::finish(&own, &chain, 0, &Stop::default()).unwrap()), 0);
}

#[test]
fn the_trained_prior_beats_a_plain_one() {
    let boards = dense(3, 16);
    assert!(
        mean_cost(&TRAINED, &boards, 800, 1) < 0.7 * mean_cost(&TRAINED.plain(), &boards, 800, 1)
    );
}
