//! Checks the commands on variant sudokus.

use serde_json::{Value, json};

use crate::harness::*;
use crate::public_data::folder_with_data;

/// A 4x4 with one solution.
const DRAFT: &str = ".Shape~4x4\n.Thermo~R1C1~R1C2~R1C3~R1C4\n.Cage~5~R2C1~R3C1\n.~R4C3_1\n";

fn empty_grid(side: usize) -> Value {
    json!({ "size": side, "grid": vec![vec![json!({}); side]; side] })
}

#[test]
fn every_kind_of_generated_variant_is_unique_in_every_format() {
    let folder = Folder::new();
    for kind in ["killer", "jigsaw", "diagonal", "antiknight", "thermo", "arrow", "kropki"] {
        let recipe = format!("generate sudoku --variant {kind} --size 6 --count 2 --seed 1");
        folder.run(&format!("{recipe} -o in.json")).exits(0);
        let links = folder.run(&recipe).exits(0).stdout;
        assert_eq!(folder.run("convert in.json").exits(0).stdout, links);
        assert_eq!(
            folder.pipe(&*links, "solve --unique --json").exits(0).field("unique"),
            json!([true, true]),
            "{kind}"
        );
        folder.run("convert in.json -o in.csv").exits(0);
        for answers in ["out.txt", "out.csv", "out.jsonl"] {
            folder.run(&format!("solve in.json -o {answers}")).exits(0);
            folder.run(&format!("verify in.json --answers {answers}")).exits(0);
        }
        folder.run("verify in.csv --answers out.txt").exits(0);
        let link = links.lines().next().unwrap();
        assert_eq!(
            folder.run(&format!("solve {link} --json")).exits(0).field("problem"),
            json!(["sudoku"])
        );
    }
    folder.run("generate sudoku --variant killer --seed 1 -o one.json").exits(0);
    assert!(
        serde_json::from_str::<Value>(&folder.read("one.json")).unwrap()["killercage"].is_array()
    );
    folder.run("generate sudoku --variant killer --clues 20").exits(2).says("only with --size");
    folder.run("convert one.json -o one.sdk").exits(2).says("cannot hold a variant");
}

#[test]
fn a_conflict_is_named_and_certified() {
    let folder = Folder::with("in.iss", format!("{DRAFT}.~R4C1_1"));
    let run = folder.run("prove in.iss --minimize -o proofs --json").exits(0);
    let conflict = run.records()[0]["conflict"].as_array().unwrap().clone();
    assert!(
        conflict.contains(&json!({ "rule": "given", "cells": ["R4C1"], "values": [1] })),
        "{conflict:?}"
    );
    folder.run("verify in.iss --certificate proofs").exits(0);
    folder.write("other.iss", format!("{DRAFT}.~R4C2_2"));
    folder.run("verify other.iss --certificate proofs").exits(1);
}

#[test]
fn stores_and_certificates_of_variants_from_version_1_still_open() {
    let folder = Folder::with_fixture("variants-1");
    folder.run("verify broken.json --certificate proofs").exits(0);
    let run = folder.run("merge unique.json --from best.db --json").exits(0);
    assert_eq!(run.field("status"), json!(["solved"]));
}

#[test]
fn minimize_names_and_removes_the_clues_that_are_not_needed() {
    let folder = Folder::with("in.iss", format!("{DRAFT}.~R1C1_1"));
    folder.run("sudoku minimize in.iss --check").exits(1).says("does not need the given at R1C1");
    folder.run("sudoku minimize in.iss -o out.txt").exits(0).says("the given at R1C1");
    folder.run("sudoku minimize out.txt --check").exits(0);
    let answer = |file: &str| {
        folder.run(&format!("solve {file} --unique --json")).exits(0).records().remove(0)
    };
    assert_eq!(
        (&answer("out.txt")["answer"], &answer("out.txt")["unique"]),
        (&answer("in.iss")["answer"], &json!(true))
    );
    for tool in ["explain", "canon"] {
        folder.run(&format!("sudoku {tool} in.iss")).exits(2).says("this puzzle is a variant");
    }
}

#[test]
fn drawings_are_accepted_only_if_the_known_rules_give_one_solution() {
    let folder = Folder::with("in.iss", DRAFT);
    folder.run("convert in.iss -o in.json").exits(0);
    let line = json!([{ "lines": [["R1C1", "R2C2"]], "outlineC": "#ff0000", "width": 0.2 }]);
    let (mut unique, mut open) =
        (serde_json::from_str::<Value>(&folder.read("in.json")).unwrap(), empty_grid(4));
    (unique["line"], open["line"]) = (line.clone(), line);
    folder.write("both.json", json!([unique, open]).to_string());
    let run = folder
        .run("solve both.json --json")
        .exits(2)
        .says("1 of kind \"line\"")
        .says("--ignore-drawings");
    assert_eq!(run.field("status"), json!(["solved", "invalid"]));
    let run = folder.run("solve both.json --ignore-drawings --solutions all --json").exits(0);
    assert_eq!(run.field("solutions"), json!([1, 288]));
}

#[test]
fn candidates_of_classic_puzzles_appear_in_each_output() {
    let folder = Folder::with("open.txt", "12343412........\n");
    let run =
        folder.run("solve open.txt --candidates --forced --json -o out.txt -o out.svg").exits(0);
    assert_eq!(run.records()[0]["candidates"][2], json!([[2, 4], [1, 3], [2, 4], [1, 3]]));
    assert_eq!(run.records()[0]["forced"][2], json!([null, null, null, null]));
    assert!(folder.read("out.txt").ends_with("# 24  13  24  13\n"), "{}", folder.read("out.txt"));
    assert_eq!(folder.read("out.svg").matches("</text>").count(), 8 + 16);
    folder.run("solve open.txt --candidates -o out.csv").exits(2).says("cannot show candidates");
    folder.run("solve xs4_33 --candidates").exits(2).says("only for sudokus");

    // The propagating search does not take a grid of this size, so CaDiCaL works alone.
    folder.run("generate sudoku --size 18 --givens 0.7 --seed 1 -o large.txt").exits(0);
    let record = folder
        .run("solve large.txt --candidates --solutions all --list --json")
        .exits(0)
        .records()
        .remove(0);
    let solutions =
        Vec::from_iter(record["others"].as_array().unwrap().iter().chain([&record["answer"]]));
    for (row, column) in itertools::iproduct!(0..18, 0..18) {
        let digits = std::collections::BTreeSet::from_iter(
            solutions.iter().map(|grid| grid[row][column].as_u64()),
        );
        assert_eq!(record["candidates"][row][column], json!(digits));
    }
}

#[test]
fn a_search_that_threads_share_counts_each_solution_once() {
    // A 6x6 has 28,200,960 solutions, and each of the 720 first rows has equally many.
    let folder = Folder::with("in.iss", ".Shape~6x6.Thermo~R1C1~R1C2~R1C3~R1C4~R1C5~R1C6");
    for flags in ["--threads 1", "--threads 3", "--threads 2 --work-limit 100"] {
        let run = folder
            .run(&format!("solve in.iss --solutions all --methods exact --json {flags}"))
            .exits(0);
        assert_eq!(
            (run.field("solutions"), run.field("exhausted")),
            (json!([28_200_960 / 720]), json!([true]))
        );
    }
}

#[test]
fn pictures_show_the_clues_and_state_the_rules() {
    let folder = Folder::new();
    let mut puzzle = empty_grid(6);
    puzzle["title"] = json!("<b>Six</b> & more");
    puzzle["killercage"] = json!([{ "cells": ["R1C1", "R1C2"], "value": "11" }]);
    puzzle["sandwichsum"] = json!([{ "cell": "R0C3", "value": "14" }]);
    folder.write("in.json", puzzle.to_string());
    for format in ["svg", "png", "pdf"] {
        folder.run(&format!("convert in.json --with-solutions -o out.{format}")).exits(0);
    }
    let svg = folder.read("out.svg");
    for part in [">11</text>", ">14</text>", "stroke-dasharray", "digits 1 to 6", "&lt;b&gt;Six"] {
        assert!(svg.contains(part), "{part}");
    }
    assert!(
        folder.snapshot()["out.png"].starts_with(b"\x89PNG")
            && folder.snapshot()["out.pdf"].starts_with(b"%PDF")
    );
}

#[test]
fn bench_takes_variants() {
    let folder = Folder::with("in.iss", DRAFT);
    folder.run("bench in.iss --methods exact,cadical -t 20 -o out").exits(0);
    let runs = folder.read("out/runs.jsonl");
    assert!(
        runs.matches("\"status\":\"solved\"").count() >= 2 && !runs.contains("crashed"),
        "{runs}"
    );
}

#[test]
#[ignore = "needs PORTFOLIO_DATA"]
fn published_variants_in_public_data_have_their_published_solutions() {
    let folder = folder_with_data();
    let lines = |name: &str| {
        let text = folder.read(&format!("data/sudoku/variants/{name}.jsonl"));
        Vec::from_iter(text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()))
    };
    let published = lines("fpuzzles");
    folder.write(
        "links.txt",
        String::from_iter(
            published.iter().map(|entry| format!("{}\n", entry["data"].as_str().unwrap())),
        ),
    );
    folder.run("convert links.txt -o again.json").exits(0);
    for file in ["data/sudoku/variants/fpuzzles.jsonl", "links.txt", "again.json"] {
        let records = folder.run(&format!("solve {file} --unique --json")).exits(0).records();
        assert_eq!(records.len(), published.len());
        for (record, entry) in records.iter().zip(&published) {
            let digits = record["answer"].to_string().replace(['[', ']', ','], "");
            assert_eq!(
                (json!(digits), &record["unique"]),
                (entry["solution"].clone(), &json!(true)),
                "{}",
                entry["title"]
            );
        }
    }
    // Each hard puzzle is given in two formats, and a puzzle's line in a file of answers states all its rules.
    for entry in lines("hard").iter().step_by(3) {
        folder.write("in.iss", entry["iss"].as_str().unwrap());
        folder.write("in.json", entry["puzzle"].to_string());
        let rules = |file: &str| {
            let mut puzzle: Value = serde_json::from_str(
                &folder.run(&format!("convert {file} --output-format json")).exits(0).stdout,
            )
            .unwrap();
            puzzle["title"].take();
            puzzle
        };
        assert_eq!(rules("in.iss"), rules("in.json"), "{}", entry["title"]);
    }
}
