use std::collections::BTreeSet;

use portfolio_race::Stop;
use portfolio_sudoku::cover::{ExactCoverSearch, SearchResult};
use portfolio_sudoku::generate::minimal;
use portfolio_sudoku::sliced::BatchSolver;

use super::*;
use crate::{explainer, solve_each};

#[test]
fn a_9x9_gets_the_same_rating_and_first_step_as_from_the_explainer() {
    let (stop, mut seen) = (Stop::default(), BTreeSet::new());
    let puzzles = Vec::from_iter(minimal(Shape::CLASSIC, 3000, 5, None, Stop::default()));
    let clues = Vec::from_iter(puzzles.iter().map(|puzzle| puzzle.as_classic().unwrap()));
    for (puzzle, unique) in
        puzzles.iter().zip(solve_each(&mut BatchSolver::new(Stop::default()), &clues))
    {
        let unique = unique.unwrap();
        let expected =
            explainer::rate(&unique, MAX_RATING, &stop).ok().map(|ratings| ratings.explainer);
        let found = solve(Shape::CLASSIC, puzzle.givens()).map(|(ratings, _)| ratings.explainer);
        assert_eq!(found, expected, "{puzzle}");
        seen.extend(found);

        if let Ok(Some(first)) = explainer::SolvingPath::new(&unique, 15, &stop).advance() {
            let (first, ours) =
                (first.describe(), steps(Shape::CLASSIC, puzzle.givens()).remove(0));
            assert_eq!((first.placed, first.units), (ours.placed, ours.units), "{puzzle}");
        }
    }
    assert!(seen.len() >= 14, "{seen:?}");
}

#[test]
fn no_step_contradicts_the_solution_at_any_size() {
    let mut techniques = BTreeSet::new();
    for (height, width, count) in [(2, 2, 50), (2, 3, 500), (3, 2, 200), (2, 4, 300), (3, 4, 30)] {
        let shape = Shape::new(height, width).unwrap();
        for puzzle in minimal(shape, count, 1, None, Stop::default()) {
            let search =
                ExactCoverSearch::new(shape, &puzzle.allowed(), 0).advance(&mut { u64::MAX });
            let SearchResult::Solution(solution) = search else { panic!("{puzzle}") };
            let is_true =
                |&(cell, digit): &(usize, usize)| usize::from(solution.cells()[cell]) == digit;
            for step in steps(shape, puzzle.givens()) {
                assert!(
                    step.placed.iter().all(is_true) && !step.removed.iter().any(is_true),
                    "{puzzle} {step:?}"
                );
                assert_eq!(step.units.is_empty(), step.technique.starts_with("XY"));
                techniques.insert(step.technique);
            }
        }
    }
    assert!(techniques.len() >= 15, "{techniques:?}");
}

#[test]
fn no_4x4_is_harder_than_the_limit_that_the_generator_assumes() {
    let shape = Shape::new(2, 2).unwrap();
    let mut search = ExactCoverSearch::new(shape, &[15; 16], 0);
    let next = || match search.advance(&mut { u64::MAX }) {
        SearchResult::Solution(grid) => Some(grid),
        _ => None,
    };
    let (grids, geometry) = (Vec::from_iter(std::iter::from_fn(next)), Geometry::new(shape));
    assert_eq!(grids.len(), 288);
    // Renaming digits changes no rating, and nor does a further clue raise one that singles decide.
    for grid in grids.iter().filter(|grid| grid.cells().starts_with(&[1, 2, 3, 4])) {
        let differing = |other: &Grid| {
            (0..16).filter(|&k| grid.cells()[k] != other.cells()[k]).map(|k| 1 << k).sum()
        };
        let differences =
            Vec::<u16>::from_iter(grids.iter().filter(|&other| other != grid).map(differing));
        let is_unique = Vec::from_iter(
            (0..=u16::MAX).map(|given| differences.iter().all(|cells| cells & given != 0)),
        );
        let is_minimal = |&given: &usize| {
            is_unique[given] && (0..16).all(|k| given >> k & 1 == 0 || !is_unique[given ^ 1 << k])
        };
        for given in (0..1 << 16).filter(is_minimal) {
            let givens = Vec::from_iter((0..16).map(|k| grid.cells()[k] * (given >> k & 1) as u8));
            assert!(
                Solver::new(&geometry, &givens, generator::MAX_4X4_RATING).finish().is_some(),
                "{givens:?}"
            );
        }
    }
}
