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
