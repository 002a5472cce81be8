//! Tests of nonograms on the command line: verdicts, pictures and generated puzzles.

use serde_json::json;

use crate::harness::*;

const LINE_SOLVABLE: &str = "width 3\nheight 2\nrows\n3\n1\ncolumns\n1\n2\n1\ngoal \"000000\"\n";
const NEEDS_PROBING: &str = "rows\n1,1\n2\ncolumns\n1\n1\n1\n1\n";
const AMBIGUOUS: &str = "rows\n1\n1\ncolumns\n1\n1\n";

#[test]
fn unique_reports_the_required_logic_level_with_any_method() {
    let folder = Folder::with("1.non", LINE_SOLVABLE);
    folder.write("2.non", NEEDS_PROBING);
    folder.write("3.non", AMBIGUOUS);
    for method in ["dfs", "cadical"] {
        let run =
            folder.run(&format!("solve 1.non 2.non 3.non --unique --json -v --methods {method}"));
        let run = run.exits(0).says("two differ in 4 cells, from row 1, column 1");
        assert_eq!(run.field("unique"), json!([true, true, false]));
        assert_eq!(run.field("logic"), json!(["line", "probe", "search"]));
        assert_eq!(run.field("method"), json!(vec![method; 3]));
        assert_eq!(run.field("answer")[0], json!([[1, 1, 1], [0, 1, 0]]));
    }
}

#[test]
fn contradictory_clues_are_reported_as_unsolvable_with_a_reason() {
    for (text, message) in [
        ("rows\n1,2\ncolumns\n1\n1\n1\n", "the clue of row 1 needs 4 cells, and there are 3"),
        (
            "rows\n1\ncolumns\n1\n1\n",
            "the totals disagree: the rows have 1 filled cells, and the columns 2",
        ),
    ] {
        let run = Folder::new().pipe(text, "solve --json --methods anneal").exits(0);
        assert_eq!(
            (run.field("status"), run.field("message")),
            (json!(["unsolvable"]), json!([message]))
        );
    }
}

#[test]
fn a_malformed_file_is_invalid_and_the_others_are_solved() {
    let folder = Folder::with("bad.non", LINE_SOLVABLE.replace("\n2\n", "\n2x!\n"));
    folder.write("good.non", LINE_SOLVABLE);
    folder.write("junk.nin", "prose");
    let run = folder
        .run("solve bad.non junk.nin good.non --json")
        .exits(2)
        .says("bad.non:8: ")
        .says("junk.nin:1: ");
    assert_eq!(run.field("status"), json!(["invalid", "invalid", "solved"]));
}

#[test]
fn generated_sets_are_solved_and_verify_in_every_text_format() {
    let folder = Folder::new();
    for recipe in ["--size 12", "--size 9x5 --colours 3"] {
        folder.write(
            "set",
            folder.run(&format!("generate nonogram --count 4 --seed 1 {recipe}")).exits(0).stdout,
        );
        for output in ["out.txt", "out.jsonl"] {
            folder.run(&format!("solve set -o {output}")).exits(0).says("4 solved");
            assert_eq!(
                folder
                    .run(&format!("verify set --answers {output} --json"))
                    .exits(0)
                    .field("exact"),
                json!([4])
            );
        }
    }
}

#[test]
fn verify_exits_1_on_a_wrong_or_missing_grid() {
    let folder = Folder::with("in.non", LINE_SOLVABLE);
    assert_eq!(folder.run("solve in.non").exits(0).stdout, "$1\n1\t1\t1\n0\t1\t0\n");
    folder
        .pipe("$1\n1 1 1\n1 0 0\n", "verify in.non --answers -")
        .exits(1)
        .says("column 1 does not fit its clue");
    folder
        .pipe("$1\n1 1 1\n", "verify in.non --answers -")
        .exits(1)
        .says("needs 2 rows and 3 columns");
    folder.pipe("$1\n", "verify in.non --answers -").exits(1).says("has no answer");
}

#[test]
fn mixed_puzzles_keep_their_order() {
    let folder = Folder::with("set/a.non", LINE_SOLVABLE);
    folder.write("set/b.csv", two_boards());
    folder.write("set/c.non", AMBIGUOUS);
    let run = folder.run("solve set --json -o out.jsonl").exits(0);
    assert_eq!(run.field("problem"), json!(["nonogram", "life", "life", "nonogram"]));
    folder.run("verify set --answers out.jsonl").exits(0);
    assert_eq!(
        folder.run("solve set --json --problem life").exits(0).field("id"),
        json!(["a", "b"])
    );
}

#[test]
fn an_svg_shows_the_clues_and_marks_where_two_solutions_differ() {
    let folder = Folder::with("in.non", AMBIGUOUS);
    folder.run("solve in.non --unique -o out.svg").exits(0);
    let text = folder.read("out.svg");
    let svg = roxmltree::Document::parse(&text).unwrap();
    let letters: String = svg
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .collect();
    assert_eq!(letters, "111??1??");
    // Filled and blank cells are both tinted.
    assert_eq!(["#7f5f14", "#ffde93"].map(|tint| text.matches(tint).count()), [2, 2]);
}

#[test]
fn a_puzzle_generated_from_a_png_solves_to_the_same_picture() {
    let (red, blue, transparent) = ([200, 0, 0, 255], [0, 0, 90, 255], [9, 9, 9, 0]);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 2);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .unwrap()
        .write_image_data([red, red, blue, transparent, blue, transparent].as_flattened())
        .unwrap();
    let folder = Folder::with("in.png", file);
    folder.run("generate nonogram --picture in.png -o in.non").exits(0);
    let run = folder.run("solve in.non --json -o out.png").exits(0);
    assert_eq!(run.field("answer"), json!([[[2, 2, 1], [0, 1, 0]]]));
    assert_eq!(run.field("palette"), json!([["#ffffff", "#00005a", "#c80000"]]));

    // Squares are 160 pixels wide. After one square of border and two of clues, the first cell's centre is at pixel 560.
    let file = std::io::Cursor::new(std::fs::read(folder.path("out.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let centre = |row: usize, column: usize| {
        &pixels[3 * ((560 + 160 * row) * width + 560 + 160 * column)..][..3]
    };
    assert_eq!([centre(0, 0), centre(1, 1), centre(1, 2)], [&red[..3], &blue[..3], &[255; 3]]);
    folder.run("generate nonogram --picture in.non").exits(2).says("in.non: ");
}

#[test]
fn extra_solutions_in_a_text_file_are_matched_to_the_right_puzzle() {
    let folder = Folder::with("set/a.non", AMBIGUOUS);
    folder.write("set/b.non", LINE_SOLVABLE);
    folder.run("solve set --unique -o out.txt").exits(0);
    assert!(folder.read("out.txt").contains("\n$1 solution 2\n"));
    assert_eq!(folder.run("verify set --answers out.txt").exits(0).stderr.lines().count(), 1);

    folder.write("set/answers.txt", folder.read("out.txt"));
    folder.run("solve set").exits(0).says("Skipped set/answers.txt").says("2 solved");
}
