//! Tests of `portfolio book`.

use std::process::Command;

use crate::harness::*;

const SUDOKUS: &str =
    "[[section]]\nheading = 'Small'\ngenerate = 'sudoku'\nsize = 6\ncount = 3\nrating = 'easy'\n";
const CORNER: &str = "title \"Corner & <co>\"\nwidth 2\nheight 2\nrows\n2\n1\ncolumns\n2\n1\n";

fn book(sections: &str) -> Folder {
    Folder::with("book.toml", format!("title = 'T'\n{sections}"))
}

/// Returns the texts on one SVG page.
fn texts(folder: &Folder, name: &str) -> Vec<String> {
    let page = folder.read(name);
    let page = roxmltree::Document::parse(&page).unwrap();
    page.descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .map(Into::into)
        .collect()
}

fn output_of(program: &str, arguments: &[&str], folder: &Folder) -> String {
    String::from_utf8(
        Command::new(program).args(arguments).current_dir(folder.path("")).output().unwrap().stdout,
    )
    .unwrap()
}

#[test]
fn puzzles_are_numbered_and_graded_and_a_picture_is_named_only_with_its_answer() {
    let folder = Folder::with("in/corner.non", CORNER);
    folder.write("in/book.toml", format!("title = 'A <b>'\n{SUDOKUS}per_page = 2\n[[section]]\nheading = 'Art'\npuzzles = 'corner.non'\n"));
    folder.run("book in/book.toml -o p.svg").exits(0).says("4 puzzles on 6 pages");
    assert_eq!(texts(&folder, "p.svg"), ["A <b>"]);
    assert_eq!(
        texts(&folder, "p-2.svg"),
        ["2", "Contents", "Small", "3", "Art", "5", "Answers", "6"]
    );
    assert!(texts(&folder, "p-4.svg").starts_with(&["4".into(), "Small".into()]));
    assert!(texts(&folder, "p-4.svg").ends_with(&["3".into(), "Easy".into()]));
    assert_eq!(texts(&folder, "p-5.svg"), ["5", "Art", "2", "1", "2", "1", "4", "2 × 2"]);
    let answers = texts(&folder, "p-6.svg");
    assert!(answers.join(" ").ends_with("Art 4. Corner & <co>"), "{answers:?}");
    assert_eq!(answers.iter().filter(|text| *text == "5").count(), 18);
}

#[test]
fn the_file_in_the_manual_makes_a_book() {
    let page = include_str!("../../docs/books.md");
    let folder = Folder::with(
        "book.toml",
        page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap(),
    );
    std::os::unix::fs::symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples"),
        folder.path("examples"),
    )
    .unwrap();
    folder.write("puzzles.txt", "1.....2..3.....4");
    folder.run("book book.toml -o out.pdf").exits(0).says("19 puzzles");
}

#[test]
fn rules_that_a_section_shares_are_printed_once() {
    let folder = book(
        "paper = 'a5'\n[[section]]\nheading = 'K'\ngenerate = 'sudoku'\nvariant = 'killer'\ncount = 3\nper_page = 2\n",
    );
    folder.run("book book.toml -o p.svg").exits(0);
    let mentions = ["p-3.svg", "p-4.svg"]
        .map(|page| texts(&folder, page).join(" ").matches("in a cage").count());
    assert_eq!(mentions, [1, 0]);
}

#[test]
fn the_binding_margin_is_on_the_inner_edge() {
    let folder = book(&format!("paper = 'a5'\nbinding_margin = '1in'\n{SUDOKUS}"));
    folder.run("book book.toml -o p.svg").exits(0);
    assert!(
        folder.read("p-3.svg").contains("translate(108.00 36.00)")
            && folder.read("p-4.svg").contains("translate(36.00 58.00)")
    );
}

#[test]
fn puzzles_stay_the_same_when_sections_are_added_and_differ_when_a_recipe_repeats() {
    let digits = |folder: &Folder, page: &str| {
        let texts = texts(folder, page);
        texts[2..texts.len() - 2].to_vec()
    };
    let (short, long) = (
        book(SUDOKUS),
        book(&format!("{}{SUDOKUS}{SUDOKUS}", SUDOKUS.replace("size = 6", "size = 4"))),
    );
    short.run("book book.toml -o p.svg --threads 1").exits(0);
    assert!(!long.run("book book.toml -o p.svg").exits(0).stderr.contains("the same as"));
    assert_eq!(digits(&short, "p-3.svg"), digits(&long, "p-6.svg"));
    assert_ne!(digits(&short, "p-3.svg"), digits(&long, "p-9.svg"));
}

#[test]
fn a_puzzle_without_exactly_one_solution_stops_the_book() {
    let folder = book("[[section]]\nheading = 'Mine'\npuzzles = ['in.txt']\n");
    folder.write("in.txt", "1.....2..3.....4\n1...............\n11..............\n");
    folder.write("out.pdf", "old");
    let run = folder.run("book book.toml -o out.pdf").exits(1);
    run.says("in.txt:2: the puzzle has several")
        .says("in.txt:3: the puzzle has no solution")
        .says("book.toml:2: ");
    folder.write("in.txt", "1.....2..3.....4\n1.....2..3....\n");
    folder.run("book book.toml -o out.pdf").exits(2).says("in.txt:2: ");
    assert_eq!(folder.read("out.pdf"), "old");

    folder.write("in.txt", "1.....2..3.....4\n".repeat(2));
    folder
        .run("book book.toml -o out.pdf")
        .exits(0)
        .says("in.txt:2: puzzle 2 is the same as puzzle 1");
}

#[test]
fn a_layout_that_is_too_small_is_refused_with_the_number_that_fits() {
    let with = |per_page: usize| book(&format!("paper = 'a5'\n{SUDOKUS}per_page = {per_page}\n"));
    with(13)
        .run("book book.toml -o out.pdf")
        .exits(2)
        .says("book.toml:3: ")
        .says("too small to read")
        .says("to 12 or less");
    with(12).run("book book.toml -o out.pdf").exits(0);
    Folder::with("in.txt", format!("1{}", ".".repeat(80)))
        .run("convert in.txt --per-page 100 -o out.pdf")
        .exits(0)
        .says("too small to read");
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (text, message) in [
        ("", "book.toml:1: the book has no [[section]]"),
        ("papr = 'a4'", "book.toml:2: `papr` is not a key"),
        ("paper = 'b5'", "book.toml:2: `paper`: expected a4"),
        ("binding_margin = '9in'", "book.toml:2: `binding_margin`: expected"),
        ("author = '数独'", "book.toml:2: `author`: the book's font"),
        ("author = false", "book.toml:2: `author`: expected text"),
        ("author = 'open", "book.toml:2: "),
        ("[[section]]\nheading = 'H'", "book.toml:2: a section needs exactly one"),
        ("[[section]]\npuzzles = 'in.txt'", "book.toml:2: `heading` is missing"),
        ("[[section]]\nheading = 'H'\npuzzles = 'in.txt'", "book.toml:2: in.txt: No such file"),
        ("[[section]]\nheading = 'H'\npuzzles = 'xq4_153'", "only sudokus and nonograms"),
        ("[[section]]\nheading = 'H'\npictures = [\n'a.png']", "book.toml:5: a.png: No such file"),
        ("[[section]]\nheading = 'H'\npictures = []", "book.toml:2: the section has no puzzles"),
        ("[[section]]\nheading = 'H'\ngenerate = 'life'", "book.toml:4: `generate`: expected"),
        (&format!("{SUDOKUS}symmetry = 'round'"), "book.toml:8: "),
        (&format!("{SUDOKUS}spoil = true"), "book.toml:8: `spoil` is not a key"),
        (&format!("{SUDOKUS}per_page = 0"), "book.toml:8: `per_page`: expected"),
        (
            &format!("{SUDOKUS}per_page = 12\nlabel = '{}'", "m".repeat(60)),
            "too small to read: shorten",
        ),
        (&SUDOKUS.replace("Small", &"W".repeat(99)), "the heading is too long"),
        (&format!("{SUDOKUS}clues = 3"), "book.toml:2: no puzzle has"),
    ] {
        let folder = book(text);
        folder.run("book book.toml -o out.pdf").exits(2).says(message);
        assert_eq!(folder.listing(), ["book.toml"]);
    }
    let folder = book("[[section]]\nheading = 'H'\npictures = 'p-2.png'");
    image::GrayImage::new(2, 2).save(folder.path("p-2.png")).unwrap();
    for name in ["p-2.png", "p.png"] {
        folder.run(&format!("book book.toml -o {name}")).exits(2).says("p-2.png is an input");
    }
}

#[test]
#[ignore = "needs the programs pdftotext and pdfinfo"]
fn the_example_is_a_40_page_book_whose_black_is_one_ink() {
    let folder = Folder::new();
    std::os::unix::fs::symlink(
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples/book"),
        folder.path("in"),
    )
    .unwrap();
    folder.run("book in/book.toml -o out.pdf").exits(0);
    assert!(output_of("pdfinfo", &["out.pdf"], &folder).contains("432 x 648 pts"));
    let text = output_of("pdftotext", &["out.pdf", "-"], &folder);
    assert_eq!(text.matches('\u{c}').count(), 40);
    assert!(text.find("Sailing boat").unwrap() > text.rfind("20 × 20").unwrap());

    // In a page's content, `g` and `G` set a shade of grey, and `rg` and `RG` an RGB colour.
    let pdf = folder.snapshot().remove("out.pdf").unwrap();
    let mut colours = std::collections::BTreeSet::new();
    for start in (0..pdf.len()).filter(|&start| pdf[..start].ends_with(b"stream\n")) {
        let content = std::io::read_to_string(flate2::read::ZlibDecoder::new(&pdf[start..]))
            .unwrap_or_default();
        for words in Vec::from_iter(content.split_whitespace()).windows(4) {
            let is_neutral = words[0] == words[1] && words[1] == words[2];
            assert!(!(is_neutral && words[3].eq_ignore_ascii_case("rg")), "{words:?}");
            colours.insert(words[3].to_owned());
        }
    }
    assert!(["g", "G", "rg"].iter().all(|operator| colours.contains(*operator)));
}
