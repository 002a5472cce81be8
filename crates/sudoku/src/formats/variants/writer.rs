//! Writes f-puzzles JSON and links.

use std::io::{self, Write};

use itertools::Itertools;
use portfolio_puzzle::render::hex;
use portfolio_variants::geometry::{cell_name, usual_boxes};
use portfolio_variants::{Clue, Layout, Rule, Variant};
use serde_json::{Value, json};

use super::fpuzzles::DIRECTIONS;
use super::link;
use crate::Puzzle;
use crate::drawing::line_colour;

/// The lines that f-puzzles draws by itself. Every other line is also saved as a drawing, so that any viewer shows it.
const NATIVE_LINES: [Rule; 5] =
    [Rule::Thermometer, Rule::Palindrome, Rule::Between, Rule::Arrow, Rule::Clone];

/// Returns the compressed part of a link, without the title and the author. Files of answers identify the puzzle by it.
pub(crate) fn data(variant: &Variant) -> String {
    lz_str::compress_to_base64(&rules(variant).to_string())
}

/// Returns an f-puzzles link to the puzzle, with its title and author. Fails if the puzzle has more than 16 rows.
pub fn to_link(puzzle: &Puzzle) -> io::Result<String> {
    Ok(format!("{}{}", link::PREFIX, lz_str::compress_to_base64(&document(puzzle)?.to_string())))
}

/// Writes one puzzle as an object, and any other number as a list with one puzzle on each line.
pub(crate) fn write_json(
    out: &mut dyn Write,
    puzzles: impl Iterator<Item = Puzzle>,
) -> io::Result<()> {
    let mut documents = puzzles.map(|puzzle| document(&puzzle)).peekable();
    let Some(first) = documents.next() else { return writeln!(out, "[]") };
    if documents.peek().is_none() {
        return writeln!(out, "{}", first?);
    }
    write!(out, "[\n{}", first?)?;
    documents.try_for_each(|document| write!(out, ",\n{}", document?))?;
    writeln!(out, "\n]")
}

fn document(puzzle: &Puzzle) -> io::Result<Value> {
    let variant = puzzle.to_variant().map_err(io::Error::other)?;
    let (mut document, notes) = (rules(&variant), puzzle.notes().cloned().unwrap_or_default());
    for (key, text) in
        [("title", notes.title), ("author", notes.author), ("ruleset", notes.ruleset)]
    {
        if !text.is_empty() {
            document[key] = text.into();
        }
    }
    for clue in variant.clues().iter().filter(|clue| !NATIVE_LINES.contains(&clue.rule)) {
        if let Some(colour) = line_colour(clue, variant.side()) {
            let (cells, colour) = (names(variant.side(), &clue.cells), format!("#{}", hex(colour)));
            let line = json!({ "lines": [cells], "outlineC": colour, "width": 0.3, "fromConstraint": clue.rule.key() });
            append(&mut document["line"], line);
        }
    }
    Ok(document)
}

fn rules(variant: &Variant) -> Value {
    let side = variant.side();
    let mut cells = vec![json!({}); side * side];
    for ((cell, region), usual) in cells.iter_mut().zip(variant.regions()).zip(usual_boxes(side)) {
        if *region != usual {
            cell["region"] = json!(region);
        }
    }
    let mut document = json!({ "size": side });
    for clue in variant.clues() {
        let key = clue.rule.key();
        match (clue.rule, key.strip_prefix("negative ")) {
            (Rule::Given, _) => {
                cells[clue.cells[0]]["value"] = clue.value().into();
                cells[clue.cells[0]]["given"] = true.into();
            }
            (Rule::Candidates, _) => cells[clue.cells[0]]["givenPencilMarks"] = json!(clue.values),
            (_, Some(name)) => append(&mut document["negative"], name.into()),
            (rule, _) if rule.layout() == Layout::Grid => document[key] = true.into(),
            _ => append(&mut document[key], entry(side, clue)),
        }
    }
    document["grid"] = json!(cells.chunks(side).collect_vec());
    document
}

fn entry(side: usize, clue: &Clue) -> Value {
    let (cells, value) = (names(side, &clue.cells), clue.value().to_string());
    match (clue.rule, clue.rule.layout(), clue.ray(side)) {
        (Rule::Difference, ..) if clue.values == [1] => json!({ "cells": cells }),
        (Rule::Ratio, ..) if clue.values == [2] => json!({ "cells": cells }),
        (Rule::Xv, ..) => {
            json!({ "cells": cells, "value": if clue.value() == 10 { "X" } else { "V" } })
        }
        (Rule::Quadruple, ..) => json!({ "cells": cells, "values": clue.values }),
        (Rule::Clone, ..) => {
            json!({ "cells": cells[..cells.len() / 2], "cloneCells": cells[cells.len() / 2..] })
        }
        (Rule::Arrow, ..) => {
            let (bulb, line) = clue.bulb_and_line();
            json!({ "cells": names(side, bulb), "lines": [names(side, line)] })
        }
        (Rule::Whispers, ..) => json!({ "lines": [cells], "value": value }),
        (Rule::Odd | Rule::Even | Rule::Minimum | Rule::Maximum, ..) => json!({ "cell": cells[0] }),
        (_, Layout::Line, _) => json!({ "lines": [cells] }),
        (_, Layout::Outside, Some(ray)) => {
            let cell = format!("R{}C{}", ray.origin.0 + 1, ray.origin.1 + 1);
            match DIRECTIONS.iter().find(|(_, step)| *step == ray.step) {
                Some((direction, _)) => {
                    json!({ "cell": cell, "cells": cells, "direction": direction, "value": value })
                }
                None => json!({ "cell": cell, "value": value }),
            }
        }
        _ if clue.values.is_empty() => json!({ "cells": cells }),
        _ => json!({ "cells": cells, "value": value }),
    }
}

fn names(side: usize, cells: &[usize]) -> Vec<String> {
    cells.iter().map(|&cell| cell_name(side, cell)).collect()
}

fn append(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        _ => *list = json!([item]),
    }
}
