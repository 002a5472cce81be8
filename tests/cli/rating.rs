//! Tests of the commands that use Sudoku Explainer ratings: `rate`, `explain`, `filter` and `generate --rating`.

use serde_json::{Value, json};

use crate::harness::*;

const RATED: &str = include_str!("../fixtures/rated.txt");

fn puzzle_with_rating(rating: &str) -> &'static str {
    &RATED.lines().find(|line| line.ends_with(&format!(" {rating}"))).unwrap()[..81]
}

fn rate_column(folder: &Folder, puzzles: &str, name: &str) -> Vec<Value> {
    let run = folder.pipe(puzzles, &format!("sudoku rate --json --columns {name}")).exits(0);
    run.records().iter().map(|record| record[name].clone()).collect()
}

#[test]
fn ratings_have_one_decimal_and_an_improper_puzzle_has_none() {
    let (folder, puzzle) = (Folder::new(), puzzle_with_rating("2.0"));
    let input = format!("{puzzle}\n{}\n11{}\n", ".".repeat(80) + "1", &puzzle[2..]);
    let run = folder.pipe(input, "sudoku rate --columns explainer,grade").exits(0);
    assert_eq!(run.stdout, format!("puzzle,explainer,grade\n{puzzle},2.0,medium\n"));
    run.says("-:2: skipped: it has several solutions").says("-:3: skipped: it has no solution");
    assert_eq!(rate_column(&folder, puzzle_with_rating("7.2"), "explainer"), [json!(7.2)]);
}

#[test]
fn explained_steps_solve_the_puzzle_and_agree_with_its_ratings() {
    let (folder, puzzle) = (Folder::new(), puzzle_with_rating("9.0"));
    let steps = folder.pipe(puzzle, "sudoku explain --json").exits(0).records();
    let mut grid = puzzle.as_bytes().to_vec();
    for placed in steps.iter().flat_map(|step| step["placed"].as_array().unwrap()) {
        let [row, column, digit]: [usize; 3] = serde_json::from_value(placed.clone()).unwrap();
        grid[9 * row + column - 10] = b'0' + digit as u8;
    }
    let solved = folder.pipe(puzzle, "solve --output-format txt").exits(0).stdout;
    assert!(solved.contains(&String::from_utf8(grid).unwrap()));

    let first_placement = steps.iter().position(|step| step["placed"] != json!([])).unwrap();
    for (name, count) in
        [("explainer", steps.len()), ("pearl", first_placement + 1), ("diamond", 1)]
    {
        let ratings = steps[..count].iter().map(|step| step["rating"].as_f64().unwrap());
        assert_eq!(rate_column(&folder, puzzle, name), [json!(ratings.fold(0.0, f64::max))]);
    }
    let text = folder.pipe(puzzle, "sudoku explain --steps 2").exits(0).stdout;
    assert!(text.lines().count() == 3 && text.contains(steps[1]["technique"].as_str().unwrap()));
}

#[test]
fn filter_prints_matching_lines_unchanged() {
    let [easy, hard] = [puzzle_with_rating("1.2"), puzzle_with_rating("7.2")];
    let rotated = String::from_iter(hard.chars().rev());
    let lines = [
        format!("{easy} a\n"),
        format!("  {}\tcafé\n", hard.replace('.', "0")),
        format!("{rotated};b\n"),
    ];
    let passed = |flags: &str| {
        Folder::new().pipe(lines.concat(), &format!("sudoku filter {flags}")).exits(0).stdout
    };
    assert_eq!(passed("--rating 7.."), lines[1..].concat());
    assert_eq!(passed("--rating ..7.1"), lines[0]);
    assert_eq!(passed("--distinct --clues 17..80"), lines[..2].concat());
    assert_eq!(passed("--clues ..17"), "");

    let table = format!("id,puzzle\nx,{easy}\ny,{hard}\n");
    let run = Folder::new().pipe(table, "sudoku filter --rating diabolical").exits(0);
    assert_eq!(run.stdout, format!("id,puzzle\ny,{hard}\n"));
    let run =
        Folder::new().pipe(format!("{easy} {hard}\n"), "sudoku filter --rating easy").exits(0);
    assert_eq!(run.stdout, format!("{easy}\n"));
}

#[test]
fn generated_puzzles_have_the_requested_grade_clue_count_and_symmetry() {
    type CellMap = fn(usize, usize) -> (usize, usize);
    let cases: [(&str, CellMap, &str); 5] = [
        ("rotate180", |row, column| (8 - row, 8 - column), "easy"),
        ("rotate90", |row, column| (column, 8 - row), "medium"),
        ("mirror", |row, column| (row, 8 - column), "hard"),
        ("flip", |row, column| (8 - row, column), "diabolical"),
        ("diagonal", |row, column| (column, row), "medium"),
    ];
    let folder = Folder::new();
    for (symmetry, map_cell, grade) in cases {
        let recipe = format!(
            "generate sudoku --count 4 --seed 1 --symmetry {symmetry} --rating {grade} --clues 28..29"
        );
        let puzzles = folder.run(&recipe).exits(0).stdout;
        assert_eq!(rate_column(&folder, &puzzles, "grade"), vec![json!(grade); 4]);
        for line in puzzles.lines() {
            let is_given =
                |(row, column): (usize, usize)| line.as_bytes()[9 * row + column] != b'.';
            assert!((0..81).all(|k| is_given((k / 9, k % 9)) == is_given(map_cell(k / 9, k % 9))));
            assert!((28..=29).contains(&(81 - line.matches('.').count())));
        }
        assert_eq!(folder.run(&format!("{recipe} --threads 1")).stdout, puzzles);
    }
}

#[test]
fn generate_reports_a_request_it_cannot_meet_and_keeps_partial_results() {
    let folder = Folder::new();
    for flags in
        ["--rating 2.1..2.2", "--rating 12..", "--clues ..16", "--clues 26..27 --symmetry rotate90"]
    {
        folder.run(&format!("generate sudoku {flags}")).exits(2).says("no puzzle has");
    }
    let run =
        folder.run("generate sudoku --count 99999999 --rating medium -t 3 -o out.txt").exits(3);
    run.says(&format!("only {} of 99999999", folder.read("out.txt").lines().count()));
}

#[test]
fn a_hunt_ranks_by_rating_and_its_store_keeps_the_ratings() {
    let folder = Folder::with(
        "seeds.txt",
        [puzzle_with_rating("9.0"), puzzle_with_rating("11.3"), puzzle_with_rating("7.2")]
            .join("\n"),
    );
    let hunt = "sudoku evolve --goal hardest --store hunt.db --keep 6 --seed 1 --generations";
    let run = folder.run(&format!("{hunt} 1 --from seeds.txt")).exits(0).says("ER/EP/ED 1");
    let ratings = rate_column(&folder, &run.stdout, "explainer");
    assert!(
        ratings.is_sorted_by_key(|rating| -rating.as_f64().unwrap())
            && ratings[0].as_f64() > Some(10.8)
    );
    let store = rusqlite::Connection::open(folder.path("hunt.db")).unwrap();
    let highest: f64 =
        store.query_row("SELECT max(explainer) FROM ratings", [], |row| row.get(0)).unwrap();
    assert_eq!(json!(highest), ratings[0]);
    assert_eq!(folder.run(&format!("{hunt} 0")).exits(0).stdout, run.stdout);
}

#[test]
fn other_sizes_have_the_requested_grade_clue_count_and_symmetry() {
    let folder = Folder::new();
    for (side, grade, clues) in [
        (4, "easy", 8),
        (6, "easy", 16),
        (6, "medium", 12),
        (8, "hard", 22),
        (10, "diabolical", 36),
        (16, "easy", 130),
        (25, "easy", 401),
    ] {
        let recipe = format!(
            "generate sudoku --size {side} --count 2 --seed 1 --symmetry rotate180 --rating {grade} --clues {clues}"
        );
        let puzzles = folder.run(&recipe).exits(0).stdout;
        assert_eq!(rate_column(&folder, &puzzles, "grade"), vec![json!(grade); 2]);
        assert_eq!(rate_column(&folder, &puzzles, "clues"), vec![json!(clues); 2]);
        assert_eq!(
            folder.pipe(&*puzzles, "solve --unique --json").field("unique"),
            json!([true, true])
        );
        for line in puzzles.lines() {
            let is_given = Vec::from_iter(
                line.parse::<portfolio::sudoku::Puzzle>()
                    .unwrap()
                    .givens()
                    .cells()
                    .iter()
                    .map(|&digit| digit != 0),
            );
            assert!(is_given.iter().eq(is_given.iter().rev()), "{line}");
        }
        assert_eq!(
            folder.pipe(&*puzzles, &format!("sudoku filter --rating {grade}")).stdout,
            puzzles
        );
        assert_eq!(folder.pipe(&*puzzles, "sudoku filter --rating extreme").exits(0).stdout, "");
        assert_eq!(folder.run(&format!("{recipe} --threads 1")).stdout, puzzles);
    }
    for flags in [
        "4 --rating medium",
        "16 --rating extreme",
        "16 --rating 7..8",
        "6 --clues 7",
        "6 --clues 15 --symmetry mirror",
    ] {
        folder.run(&format!("generate sudoku --size {flags}")).exits(2).says("no puzzle has");
    }
}

#[test]
fn a_puzzle_beyond_the_basic_techniques_has_a_grade_but_no_rating() {
    let folder = Folder::new();
    let puzzle =
        folder.run("generate sudoku --size 8 --rating diabolical --clues 20 --seed 1").stdout;
    let run = folder.pipe(format!("{puzzle}1{}\n", ".".repeat(63)), "sudoku rate").exits(0);
    assert_eq!(
        run.stdout,
        format!("puzzle,clues,explainer,grade\n{},20,,diabolical\n", puzzle.trim())
    );
    run.says("-:2: skipped: it has several solutions");
    folder.pipe(&*puzzle, "sudoku explain").exits(0).says("get no further");
    folder.pipe(&*puzzle, "sudoku rate --columns depth").exits(2).says("only classic 9x9s");
}

#[test]
fn variants_are_generated_and_graded_alike() {
    let folder = Folder::new();
    for (kind, grade) in
        [("killer", "easy"), ("killer", "medium"), ("jigsaw", "hard"), ("diagonal", "diabolical")]
    {
        let puzzles = folder
            .run(&format!("generate sudoku --variant {kind} --rating {grade} --seed 1"))
            .exits(0)
            .stdout;
        assert_eq!(rate_column(&folder, &puzzles, "grade"), [json!(grade)]);
        assert_eq!(folder.pipe(&*puzzles, "solve --unique --json").field("unique"), json!([true]));
    }
    folder.run("generate sudoku --variant killer --rating 2..3").exits(2).says("must be easy");
}

#[test]
fn each_step_names_units_that_hold_its_cells() {
    let folder = Folder::new();
    for (side, box_height) in [(6, 2), (9, 3), (12, 3)] {
        let puzzles = folder
            .run(&format!("generate sudoku --size {side} --rating 2.6..4 --count 5 --seed 1"))
            .exits(0)
            .stdout;
        for step in folder.pipe(&*puzzles, "sudoku explain --json").exits(0).records() {
            let units: Vec<String> = serde_json::from_value(step["units"].clone()).unwrap();
            assert!(
                !units.is_empty()
                    && units.iter().all(|unit| step["text"].as_str().unwrap().contains(unit)),
                "{step}"
            );
            for [row, column] in
                serde_json::from_value::<Vec<[usize; 2]>>(step["cells"].clone()).unwrap()
            {
                let in_box =
                    (row - 1) / box_height * box_height + (column - 1) / (side / box_height) + 1;
                let cell_units =
                    [format!("row {row}"), format!("column {column}"), format!("box {in_box}")];
                let is_fish = ["X-wing", "swordfish"].map(Value::from).contains(&step["technique"]);
                let holding = units.iter().filter(|unit| cell_units.contains(unit)).count();
                assert_eq!(holding, if is_fish { 2 } else { units.len() }, "{step}");
            }
        }
    }
}
