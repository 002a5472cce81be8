//! Tests the library's top-level functions through the public API.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use portfolio::life::{self, Board, Boundary};
use portfolio::race::Status;
use portfolio::{
    EncodeOptions, ErrorKind, Event, Input, Instance, LifeRecipe, Output, ProveOptions, PuzzleKind,
    Recipe, SolveOptions,
};

const SUDOKUS: &str = "1.....2..3.....4\n1..2\n11..............\n";

fn file(name: &str, text: &str) -> (tempfile::TempDir, Input) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let input = Input::file(folder.path().join(name));
    (folder, input)
}

#[test]
fn reading_reports_a_bad_line_and_continues() {
    let (_folder, input) = file("in.txt", SUDOKUS);
    let entries = Vec::from_iter(portfolio::read(&input).unwrap());
    let [Ok(first), Err(error), Ok(last)] = entries.as_slice() else { panic!("{entries:?}") };
    assert_eq!((first.instance.puzzle(), last.label.line()), (PuzzleKind::Sudoku, 3));
    assert_eq!((error.kind(), error.label().unwrap().line()), (ErrorKind::Input, 2));
    assert!(error.to_string().contains("in.txt:2: "));
}

#[test]
fn events_come_in_order_and_records_match_the_output() {
    let (_folder, input) = file("in.txt", SUDOKUS);
    let (mut written, mut records, mut kinds) = (Vec::new(), String::new(), Vec::new());
    let output = Output::stream("memory", &mut written).with_format("jsonl");
    let report =
        portfolio::solve(&input, [output], &SolveOptions::default(), |event| match event {
            Event::Finished(record) => {
                records += &record.json();
                kinds.push(format!("{:?}", record.outcome().status));
            }
            Event::Progress(_) => {}
            other => kinds.push(format!("{other:?}").split('(').next().unwrap().into()),
        });
    let report = report.unwrap();
    assert_eq!(kinds, ["Ready", "Started", "Solved", "Error", "Invalid", "Unsolvable", "Summary"]);
    assert_eq!(records.as_bytes(), written);
    assert_eq!((report.errors, report.summaries[0].count(Status::Solved)), (1, 1));
    assert_eq!(report.summaries[0].statistics.iter().map(|method| method.wins).sum::<usize>(), 1);
}

#[test]
fn solve_then_merge_gives_a_submission_that_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let [boards, store, submission] =
        ["in.csv", "best.db", "out.csv"].map(|name| folder.path().join(name));
    let mut recipe = LifeRecipe::default();
    (recipe.size, recipe.delta) = (8, Some(1));
    portfolio::generate(&Recipe::Life(recipe), 5, 1, Output::file(&boards)).unwrap();
    let (input, mut options) = (Input::file(boards), SolveOptions::default());
    options.prior.store = Some(store);
    assert_eq!(portfolio::merge(&input, [], &options, |_| ()).unwrap().unanswered, 5);
    portfolio::solve(&input, [], &options, |_| ()).unwrap();
    let merged = portfolio::merge(&input, [Output::file(&submission)], &options, |_| ()).unwrap();
    let checked = portfolio::verify_answers(&input, submission, |_| ()).unwrap();
    assert_eq!((merged.unanswered, checked.errors, checked.results[0].exact()), (0, 0, 5));
}

#[test]
fn an_instance_in_memory_is_proved_verified_and_encoded() {
    let full = life::Instance::new(Board::from_fn(1, 3, |_, _| true), 1, Boundary::Dead).unwrap();
    let (input, folder) = (Input::instances([Instance::Life(full)]), tempfile::tempdir().unwrap());
    let report = portfolio::prove(&input, folder.path(), &ProveOptions::default(), |_| ()).unwrap();
    assert_eq!(report.certificates, [folder.path().join("memory-1")]);
    assert!(
        portfolio::verify_certificates(&input, folder.path(), |_| ()).unwrap().results[0].verified
    );
    let mut text = Vec::new();
    portfolio::encode(
        &input,
        Output::stream("memory", &mut text),
        &EncodeOptions::default(),
        |_| (),
    )
    .unwrap();
    assert!(String::from_utf8(text).unwrap().contains("\np cnf "));
}

#[test]
fn errors_have_kinds() {
    let (folder, input) = file("in.txt", SUDOKUS);
    let kind = |input: &Input, output: &str, change: fn(&mut SolveOptions)| {
        let mut options = SolveOptions::default();
        change(&mut options);
        portfolio::solve(input, [Output::file(folder.path().join(output))], &options, |_| ())
            .unwrap_err()
            .kind()
    };
    assert_eq!(kind(&Input::default(), "out.txt", |_| ()), ErrorKind::Options);
    assert_eq!(
        kind(&Input::file(folder.path().join("absent")), "out.txt", |_| ()),
        ErrorKind::Input
    );
    assert_eq!(kind(&input, "absent/out.txt", |_| ()), ErrorKind::Output);
    assert_eq!(
        kind(&input, "out.txt", |options| options.methods.names.push("guess".into())),
        ErrorKind::Options
    );
    assert_eq!(
        kind(&input, "out.txt", |options| options.prior.store = Some("Cargo.toml".into())),
        ErrorKind::Store
    );
}

#[test]
fn a_sudoku_with_a_constraint_is_never_solved_as_a_classic_one() {
    use portfolio::sudoku::{Clue, Puzzle, Rule};

    let diagonals = [Rule::RisingDiagonal, Rule::FallingDiagonal].map(Clue::global);
    let plain: Puzzle = ".".repeat(16).parse().unwrap();
    let input = Input::instances(
        [plain.clone(), plain.with_clues(diagonals).unwrap()].map(Instance::Sudoku),
    );
    let folder = tempfile::tempdir().unwrap();
    let mut options = SolveOptions::default();
    options.solutions = Some(std::num::NonZeroU64::MAX);
    options.prior.store = Some(folder.path().join("store.db"));
    for _ in 0..2 {
        let mut counts = Vec::new();
        let count = |event: Event<'_>| {
            if let Event::Finished(record) = event {
                counts.push((record.outcome().solutions, record.outcome().exhausted));
            }
        };
        portfolio::solve(&input, [], &options, count).unwrap();
        assert_eq!(counts, [(288, true), (48, true)]);
    }
}

#[test]
fn errors_name_fields_rather_than_flags() {
    let mut input = Input::file("xs4_33");
    (input.options.life.margin, input.options.life.boundary) =
        (Some(1), Some(portfolio::life::Boundary::Torus));
    let error = portfolio::solve(&input, [], &SolveOptions::default(), |_| ()).unwrap_err();
    assert_eq!(error.to_string(), "`margin` needs `boundary` = infinite");
}

#[test]
fn saved_instances_of_version_1_still_open_whole() {
    let saved = include_str!("fixtures/instances-1.jsonl");
    for line in saved.lines() {
        let instance = Instance::from_json(line).unwrap();
        assert_eq!(instance.to_json(), line);
        assert_eq!(
            saved.lines().filter(|other| Instance::from_json(other).unwrap() == instance).count(),
            1
        );
        let later = Instance::from_json(
            &line.replace(r#"{"version":1,"problem""#, r#"{"version":2,"problem""#),
        );
        assert!(later.unwrap_err().to_string().contains("later release"));
    }
    for problem in ["life", "life-search", "nonogram", "sudoku"] {
        for content in ["3", "{}", r#"{"variant":3}"#] {
            let damaged = format!(
                r#"{{"version":1,"problem":"{problem}","content":{content},"presentation":3}}"#
            );
            assert_eq!(Instance::from_json(&damaged).unwrap_err().kind(), ErrorKind::Input);
        }
    }
}
