//! Tests of solving, verifying and drawing sudokus on the command line.

use serde_json::json;

use crate::harness::*;

fn generated(count: usize) -> Vec<String> {
    let run = Folder::new().run(&format!("generate sudoku --count {count} --seed 1")).exits(0);
    run.stdout.lines().map(str::to_owned).collect()
}

fn pad_with_blanks(start: &str) -> String {
    format!("{start:.<81}")
}

/// Returns the colon-separated field number `index` of each line.
fn column(text: &str, index: usize) -> Vec<&str> {
    text.lines().map(|line| line.split(':').nth(index).unwrap()).collect()
}

#[test]
fn many_chunks_stream_through_in_order() {
    let puzzles = generated(1500);
    assert_eq!(generated(3), puzzles[..3]);
    let input = (puzzles.join("\n") + "\n").repeat(4);
    let run = Folder::new().pipe(input.clone(), "solve --unique --threads 3").exits(0);
    assert_eq!(column(&run.stdout, 0), Vec::from_iter(input.lines()));
    assert_eq!(column(&run.stdout, 1), ["1"; 6000]);
}

#[test]
fn every_kind_of_result_appears_in_text_and_json_output() {
    let good = &generated(1)[0];
    let hidden_conflict = pad_with_blanks("12345678.........9");
    let lines =
        [good, &good[..80], &pad_with_blanks("5..5"), &hidden_conflict, &pad_with_blanks("")];
    let folder = Folder::with("in.txt", lines.join("\n"));
    let run = folder.run("solve in.txt --solutions 3").exits(2).says("in.txt:2: the puzzle has 80");
    assert_eq!(column(&run.stdout, 0), lines);
    assert_eq!(column(&run.stdout, 1), ["1", "?", "0", "0", "3+"]);
    assert_eq!(Vec::from_iter(column(&run.stdout, 2).iter().map(|s| s.len())), [81, 0, 0, 0, 81]);

    let run = folder.run("solve in.txt --unique --json").exits(2);
    assert_eq!(
        run.field("status"),
        json!(["solved", "invalid", "unsolvable", "unsolvable", "solved"])
    );
    assert_eq!(run.field("unique"), json!([true, null, false, false, false]));
    assert_eq!(run.field("method"), json!(["exact", null, null, "exact", "exact"]));
    assert_eq!(
        run.field("message")[2],
        "two 5s in row 1: at row 1, column 1 and at row 1, column 4"
    );
}

#[test]
fn solutions_are_counted_past_the_first_pass_and_listed() {
    let folder = Folder::with("nine.txt", pad_with_blanks(""));
    let run = folder.run("solve nine.txt --solutions 50000").exits(0);
    assert_eq!(column(&run.stdout, 1), ["50000+"]);

    folder.write("four.txt", "................");
    let run = folder.run("solve four.txt --solutions all --list -o all.txt --json").exits(0);
    assert_eq!(run.records()[0]["others"].as_array().unwrap().len(), 287);
    assert!(folder.read("all.txt").starts_with("................:288:"));
    assert_eq!(folder.read("all.txt").split(':').count(), 290);
    folder.run("verify four.txt --answers all.txt").exits(0);
}

#[test]
fn each_method_solves_alone() {
    let small = Folder::new().run("generate sudoku --size 6 --seed 1").exits(0).stdout;
    let folder = Folder::with("in/nine.txt", &generated(1)[0]);
    folder.write("in/six.txt", small);
    for method in ["exact", "anneal", "cadical", "splr"] {
        let run = folder.run(&format!("solve in --methods {method} --seed 1 --json")).exits(0);
        assert_eq!(run.field("method"), json!([method, method]));
        assert_eq!(run.field("box"), json!([null, [2, 3]]));
    }
}

#[test]
fn answers_verify_in_every_text_format_and_wrong_digits_are_rejected() {
    let mut puzzles = generated(3);
    puzzles.extend([pad_with_blanks("12345678.........9"), "123456789".repeat(81)]);
    let folder = Folder::with("in.txt", format!("# mine\n{}", puzzles.join("\n")));
    for name in ["out.txt", "out.csv", "out.jsonl"] {
        folder.run(&format!("solve in.txt -o {name}")).exits(0);
        let run = folder.run(&format!("verify in.txt --answers {name} --json")).exits(0);
        assert_eq!(run.field("exact"), json!([4]));
    }
    assert!(folder.read("out.csv").starts_with("puzzle,solution\n"));
    let mut wrong = folder.read("out.txt").into_bytes();
    wrong.swap(90, 91);
    folder.write("wrong.txt", wrong);
    folder.run("verify in.txt --answers wrong.txt").exits(1).says("wrong.txt:1: sudoku 2:");
    folder.write("few.txt", folder.read("out.txt").split_once('\n').unwrap().1);
    folder.run("verify in.txt --answers few.txt").exits(1).says("sudoku 2 has no answer");
}

#[test]
fn a_file_starting_with_a_number_is_detected_as_nonogram_or_sudoku() {
    let folder = Folder::with("a.txt", "2\n1\n1\n1\n\n2\n");
    folder.write("b.txt", "2\n1\n1 -1 -1 -1\n-1 -1 2 -1\n-1 3 -1 -1\n-1 -1 -1 4\n");
    let run = folder.run("solve a.txt b.txt --json").exits(0);
    assert_eq!(run.field("problem"), json!(["nonogram", "sudoku"]));
    assert_eq!(run.field("status"), json!(["solved", "solved"]));
}

#[test]
fn the_box_flag_sets_the_orientation_of_rectangular_boxes() {
    let folder = Folder::with("six.txt", format!("{:.<36}", "1.......1"));
    assert_eq!(folder.run("solve six.txt --json").exits(0).field("status"), json!(["unsolvable"]));
    let run = folder.run("solve six.txt --json --box 3x2").exits(0);
    assert_eq!((run.field("status"), run.field("box")), (json!(["solved"]), json!([[3, 2]])));
    folder.run("solve six.txt --box 3x3").exits(2).says("six.txt:1:");
}

#[test]
fn a_picture_has_every_digit_and_the_lines_of_the_boxes() {
    let folder = Folder::with("in.txt", &generated(1)[0]);
    folder.run("solve in.txt -o out.svg").exits(0);
    assert_eq!(folder.read("out.svg").matches("</text>").count(), 81);
    assert!(folder.read("out.svg").contains("M0 0H9M0 3H9M0 6H9M0 9H9M0 0V9M3 0V9"));
    folder.run("solve in.txt -o out.png").exits(0);
    let file = std::io::BufReader::new(std::fs::File::open(folder.path("out.png")).unwrap());
    let reader = png::Decoder::new(file).read_info().unwrap();
    assert_eq!(reader.info().size(), (1760, 1760));
    // A resolution of 300 pixels per inch is 11,811 pixels per metre.
    assert_eq!(reader.info().pixel_dims.unwrap().xppu, 11_811);
}
