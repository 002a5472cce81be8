//! Checks every rule of variant sudoku, with each complete method, against brute force on random small puzzles.

use itertools::Itertools;
use portfolio::Grid;
use portfolio::race::Problem;
use portfolio::sudoku::{Clue, Puzzle, Rule, Shape, Sudoku};
use portfolio_variants::Layout;
use portfolio_variants::geometry::{self, CORNER_STEPS, EDGE_STEPS, Ray};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;
use serde_json::json;

use crate::harness::*;

/// Appends every way to complete `digits`, in which 0 is a blank, so that no row, column or region repeats a digit.
fn complete(digits: &mut [u8], regions: &[Option<u8>], grids: &mut Vec<Grid>) {
    let side = digits.len().isqrt();
    let Some(cell) = digits.iter().position(|&digit| digit == 0) else {
        return grids.push(Grid::from_cells(side, digits));
    };
    let is_peer = |other: usize| {
        other / side == cell / side
            || other % side == cell % side
            || regions[other] == regions[cell]
    };
    for digit in 1..=side as u8 {
        if !(0..digits.len()).any(|other| digits[other] == digit && is_peer(other)) {
            digits[cell] = digit;
            complete(digits, regions, grids);
            digits[cell] = 0;
        }
    }
}

/// Returns a puzzle that has only givens, and all its solutions, of which there are from 10 to 60.
fn draft(side: usize, is_jigsaw: bool, random: &mut Random) -> (Puzzle, Vec<Grid>) {
    let kind = if is_jigsaw {
        portfolio::sudoku::VariantKind::Jigsaw
    } else {
        portfolio::sudoku::VariantKind::Thermo
    };
    loop {
        let generated =
            portfolio_variants::generate::generate(kind, side, None, random.random(), &|| false)
                .unwrap();
        let limits =
            portfolio_variants::minimal::Limits { max_steps: u64::MAX, is_stopped: &|| false };
        let mut digits = limits.solve(&generated, 1).unwrap().remove(0);
        let mut cells = (0..digits.len()).collect_vec();
        cells.shuffle(random);
        for cell in cells {
            let mut grids = Vec::new();
            digits[cell] = 0;
            complete(&mut digits, generated.regions(), &mut grids);
            if grids.len() > 60 {
                break;
            } else if grids.len() >= 10 {
                let puzzle =
                    Puzzle::new(Shape::of_side(side).unwrap(), Grid::from_cells(side, &digits))
                        .unwrap();
                return (puzzle.with_regions(generated.regions()).unwrap(), grids);
            }
        }
    }
}

/// Returns random clues that use `rule`. They may be malformed.
fn random_clues(rule: Rule, side: usize, random: &mut Random) -> Vec<Clue> {
    let mut path = vec![random.random_range(0..side * side)];
    let length = match rule.layout() {
        Layout::Grid | Layout::Cell | Layout::Outside => 1,
        Layout::Pair => 2,
        _ => random.random_range(2..=6),
    };
    for _ in 1..length {
        let steps = EDGE_STEPS.into_iter().chain(CORNER_STEPS.into_iter().filter(|_| length > 2));
        let next = steps.filter_map(|step| geometry::moved(side, path[path.len() - 1], step));
        path.extend(next.filter(|cell| !path.contains(cell)).choose(random));
    }
    let mut number = |max: usize| random.random_range(1..=max as u32);
    let values = match rule {
        Rule::Given => vec![number(side)],
        Rule::Candidates | Rule::Quadruple => (0..number(3)).map(|_| number(side)).collect(),
        Rule::Difference | Rule::Ratio | Rule::Whispers => vec![number(3)],
        Rule::Xv => vec![5 * number(2)],
        Rule::Cage => Vec::from_iter(Some(number(3 * side) - 1).filter(|&sum| sum > 2)),
        Rule::Arrow => vec![number(2)],
        Rule::Skyscraper => vec![number(side)],
        _ if rule.layout() == Layout::Outside => vec![number(3 * side) - 1],
        _ => Vec::new(),
    };
    let cells = match rule.layout() {
        Layout::Grid => Vec::new(),
        Layout::Outside => {
            let steps = if rule == Rule::LittleKiller { CORNER_STEPS } else { EDGE_STEPS };
            let border = (-1..=side as isize).cartesian_product(-1..=side as isize);
            let origins =
                border.filter(|&(row, column)| geometry::cell_at(side, row, column).is_none());
            let rays = origins
                .cartesian_product(steps)
                .map(|(origin, step)| Ray { origin, step }.cells(side));
            rays.filter(|cells| !cells.is_empty()).choose(random).unwrap()
        }
        _ if rule == Rule::Arrow && path.len() > 2 => {
            [&path[..values[0] as usize], &path[values[0] as usize - 1..]].concat()
        }
        _ => path,
    };
    vec![Clue::new(rule, cells, values)]
}

/// Returns a mark for each pair of neighbours in `grid` that a negative rule would forbid.
fn exemptions(rule: Rule, grid: &Grid) -> Vec<Clue> {
    let mark = |pair: [usize; 2]| {
        let [low, high]: [u32; 2] =
            pair.map(|cell| grid.cells()[cell].into()).into_iter().sorted().collect_array()?;
        match rule {
            Rule::NonConsecutive if high == low + 1 => Some(Clue::new(Rule::Difference, pair, [1])),
            Rule::NegativeDifference if high == low + 3 => {
                Some(Clue::new(Rule::Difference, pair, [3]))
            }
            Rule::NegativeRatio if high == 2 * low => Some(Clue::new(Rule::Ratio, pair, [2])),
            Rule::NegativeXv if [5, 10].contains(&(low + high)) => {
                Some(Clue::new(Rule::Xv, pair, [low + high]))
            }
            _ => None,
        }
    };
    geometry::pairs(grid.width(), &EDGE_STEPS[..2]).into_iter().filter_map(mark).collect()
}

/// Returns puzzles with their solutions. For each rule and size, it tries to keep some solutions and to remove others.
fn cases(per_rule: usize) -> Vec<(Puzzle, Vec<Grid>)> {
    let mut random = Random::seed_from_u64(35);
    let drafts = [4, 6]
        .map(|side| (0..8).map(|index| draft(side, index % 2 == 1, &mut random)).collect_vec());
    let mut cases = Vec::new();
    for ((&rule, drafts), number) in
        Rule::ALL.iter().cartesian_product(&drafts).cartesian_product(0..per_rule)
    {
        let attempts = (0..200).filter_map(|_| {
            let (draft, grids) = drafts.choose(&mut random)?;
            let side = draft.shape().side();
            let mut clues = exemptions(rule, grids.choose(&mut random)?);
            // Later cases add clues of other rules too.
            let rules = [rule, rule, *Rule::ALL.choose(&mut random)?];
            clues.extend(
                rules[..=number % 3].iter().flat_map(|&rule| random_clues(rule, side, &mut random)),
            );
            let puzzle = draft.clone().with_clues(clues).ok()?;
            let solutions = grids
                .iter()
                .filter(|grid| Sudoku::verify(&puzzle, grid).is_ok())
                .cloned()
                .collect_vec();
            Some((
                number % 4 == 3 || (1..grids.len()).contains(&solutions.len()),
                (puzzle, solutions),
            ))
        });
        cases.push(attempts.into_iter().find_or_last(|(is_wanted, _)| *is_wanted).unwrap().1);
    }
    cases
}

fn folder_of(cases: &[(Puzzle, Vec<Grid>)]) -> Folder {
    let line =
        |(puzzle, _): &(Puzzle, _)| portfolio_sudoku::formats::to_link(puzzle).unwrap() + "\n";
    Folder::with("in.txt", String::from_iter(cases.iter().map(line)))
}

fn assert_counts_agree(method: &str, per_rule: usize) {
    let cases = cases(per_rule);
    let records = folder_of(&cases)
        .run(&format!("solve in.txt --methods {method} --solutions all --json"))
        .exits(0)
        .records();
    assert_eq!(records.len(), cases.len());
    for (record, (puzzle, solutions)) in records.iter().zip(&cases) {
        assert_eq!(
            (&record["solutions"], &record["exhausted"]),
            (&json!(solutions.len()), &json!(true)),
            "{:?}",
            puzzle.clues()
        );
    }
    assert!(
        3 * cases.iter().filter(|(_, solutions)| !solutions.is_empty()).count() > 2 * cases.len()
    );
}

#[test]
fn the_propagating_search_counts_as_brute_force_does() {
    assert_counts_agree("exact", 12);
}

#[test]
fn cadical_counts_as_brute_force_does() {
    assert_counts_agree("cadical", 4);
}

#[test]
fn splr_counts_as_brute_force_does() {
    assert_counts_agree("splr", 1);
}

#[test]
fn z3_counts_as_brute_force_does() {
    assert_counts_agree("z3", 1);
}

#[test]
fn the_plain_formula_is_refuted_exactly_if_there_is_no_solution() {
    let cases = cases(4);
    let run = folder_of(&cases).run("prove in.txt --methods cadical -o proofs --minimize --json");
    let expected = cases
        .iter()
        .map(|(_, solutions)| if solutions.is_empty() { "unsolvable" } else { "solved" });
    assert_eq!(run.field("status"), json!(expected.collect_vec()));
}

#[test]
fn annealing_finds_a_solution_under_every_rule() {
    let mut cases = cases(1);
    cases.retain(|(_, solutions)| !solutions.is_empty());
    let run = folder_of(&cases)
        .run("solve in.txt --methods anneal --work-limit 300 --seed 1 --json")
        .exits(0);
    assert_eq!(run.field("status"), json!(vec!["solved"; cases.len()]));
}

#[test]
fn candidates_are_the_digits_of_all_the_solutions() {
    let cases = cases(3);
    let records = folder_of(&cases).run("solve in.txt --candidates --json").exits(0).records();
    for (record, (puzzle, solutions)) in
        records.iter().zip(&cases).filter(|(_, case)| !case.1.is_empty())
    {
        let side = puzzle.shape().side();
        let digits = |cell: usize| {
            solutions.iter().map(|grid| grid.cells()[cell]).sorted().dedup().collect_vec()
        };
        let expected = (0..side * side).map(digits).collect_vec();
        assert_eq!(
            record["candidates"],
            json!(expected.chunks(side).collect_vec()),
            "{:?}",
            puzzle.clues()
        );
        assert_eq!(record["candidates_complete"], true);
    }
}
