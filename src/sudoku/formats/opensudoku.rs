//! OpenSudoku's XML: a `<game>` for each puzzle.

use super::Tag;
use super::line::Spelling;
use crate::input::{Label, Lines, Xml, text};
use crate::puzzle::Entry;
use crate::sudoku::{Shape, Sudoku};

pub(super) fn read(mut lines: Lines) -> Vec<Entry<Sudoku>> {
    let source = lines.label().source;
    games(&mut lines).unwrap_or_else(|(line, cause)| {
        let label = Label::at_line(&source, line);
        let message = label.blame(cause);
        vec![(label.into(), Err(message))]
    })
}

fn games(lines: &mut Lines) -> Result<Vec<Entry<Sudoku>>, (usize, String)> {
    let mut all = String::new();
    lines.allow(Xml::MOST_MEBIBYTES);
    while lines.advance().map_err(|cause| (lines.label().line, cause.to_string()))? {
        all.extend([&text(lines.line()), "\n"]);
    }
    let (xml, source) = (Xml::new(&all), lines.label().source);
    let document = xml.parse().map_err(|(line, cause)| (line, cause.to_string()))?;
    let mut entries: Vec<Entry<Sudoku>> = Vec::new();
    for game in document.descendants().filter(|node| node.has_tag_name("game")) {
        let label = Label::at_line(&source, xml.line_of(game));
        let shares_line = entries.last().is_some_and(|(last, _)| last.label.line == label.line);
        let id = shares_line.then(|| format!("{}.{}", label.line, entries.len() + 1));
        let data = givens(game.attribute("data").unwrap_or_default());
        let puzzle = Spelling::of_field(&data).read(Some(Shape::CLASSIC));
        let puzzle = puzzle.map_err(|cause| label.blame(cause));
        let unreadable = puzzle.is_err().then(|| data.into());
        entries.push((Tag { label: label.named(id), unreadable }, puzzle));
    }
    if entries.is_empty() { Err((1, "there is no <game>".into())) } else { Ok(entries) }
}

/// A saved game opens with its version, and has `value|notes|editable|` for each cell. Only the
/// cells that cannot be edited are givens.
fn givens(data: &str) -> String {
    let Some(versioned) = data.strip_prefix("version:") else { return data.into() };
    let cells = versioned.trim_start().split_once(char::is_whitespace).unwrap_or_default().1;
    let fields: Vec<&str> = cells.split('|').map(str::trim).collect();
    let given = |cell: &[&'_ str; 3]| if cell[2] == "0" { cell[0].to_owned() } else { ".".into() };
    fields.as_chunks().0.iter().map(given).collect()
}
