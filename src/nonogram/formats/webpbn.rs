//! webpbn's XML: any number of `<puzzle>`s.

use std::io::{self, Write};

use roxmltree::Node;

use super::clues::{Fault, Found, NamedBlock, NamedClue, Palette, look};
use crate::input::Xml;
use crate::nonogram::{Block, Puzzle};
use crate::render::hex;

pub(super) fn read(text: &str) -> Result<Vec<Found>, Fault> {
    let xml = Xml::new(text);
    let document = xml.parse().map_err(|(line, cause)| Fault::new(line, cause))?;
    let line_of = |node: Node<'_, '_>| xml.line_of(node);
    let found = |node: Node<'_, '_>| Found {
        id: children(node, "id")
            .find_map(|id| Some(id.text()?.trim().to_owned()))
            .filter(|id| !id.is_empty()),
        line: line_of(node),
        puzzle: puzzle(node, &line_of),
    };
    let puzzles: Vec<Found> =
        document.descendants().filter(|node| node.has_tag_name("puzzle")).map(found).collect();
    if puzzles.is_empty() { Err(Fault::new(1, "there is no <puzzle>")) } else { Ok(puzzles) }
}

fn children<'a, 'text>(
    node: Node<'a, 'text>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'text>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

fn puzzle(node: Node<'_, '_>, line_of: &impl Fn(Node<'_, '_>) -> usize) -> Result<Puzzle, Fault> {
    if let Some(kind) = node.attribute("type").filter(|&kind| kind != "grid") {
        return Err(Fault::new(
            line_of(node),
            format!("puzzles of type \"{kind:.20}\" are not supported"),
        ));
    }
    let background = node.attribute("backgroundcolor").unwrap_or("white");
    let default =
        node.attribute("defaultcolor").filter(|&name| name != background).unwrap_or("black");
    let mut palette = Palette::new();
    let declared = children(node, "color")
        .filter_map(|colour| Some((colour.attribute("name")?, colour.text().unwrap_or_default())));
    for (name, value) in [("black", "black"), ("white", "white")].into_iter().chain(declared) {
        if name == background {
            palette.background = look(value)
        } else {
            palette.declare(name, look(value))
        }
    }

    let block = |count: Node<'_, '_>| {
        let (text, line) = (count.text().unwrap_or_default().trim(), line_of(count));
        let length = text.parse().map_err(|_| {
            Fault::new(line, format!("\"{text:.20}\" is not the length of a block"))
        })?;
        match count.attribute("color").unwrap_or(default) {
            colour if colour == background => {
                Err(Fault::new(line, "a block cannot have the background's colour"))
            }
            colour => Ok(NamedBlock { length, colour: colour.into(), line }),
        }
    };
    let clues = |kind: &str| -> Result<Vec<NamedClue>, Fault> {
        let section = children(node, "clues").find(|clues| clues.attribute("type") == Some(kind));
        let section = section.ok_or_else(|| {
            Fault::new(line_of(node), format!("there is no <clues type=\"{kind}\">"))
        })?;
        children(section, "line").map(|line| children(line, "count").map(block).collect()).collect()
    };
    palette.puzzle(&clues("rows")?, &clues("columns")?, line_of(node))
}

pub(super) fn write(out: &mut impl Write, puzzles: impl Iterator<Item = Puzzle>) -> io::Result<()> {
    const SYMBOLS: &str = ".XabcdefghijklmnopqrstuvwxyzABCD";
    let name = |colour: u8| match colour {
        0 => "white".to_owned(),
        1 => "black".to_owned(),
        _ => format!("colour{colour}"),
    };
    writeln!(out, "<?xml version=\"1.0\"?>\n<puzzleset>")?;
    for (number, puzzle) in (1..).zip(puzzles) {
        writeln!(out, "<puzzle type=\"grid\" defaultcolor=\"black\">\n<id>{number}</id>")?;
        for (colour, symbol) in (0..puzzle.colours() as u8).zip(SYMBOLS.chars()) {
            writeln!(
                out,
                "<color name=\"{}\" char=\"{symbol}\">{}</color>",
                name(colour),
                hex(puzzle.rgb(colour))
            )?;
        }
        for (kind, clues) in [("columns", puzzle.columns()), ("rows", puzzle.rows())] {
            writeln!(out, "<clues type=\"{kind}\">")?;
            for clue in clues {
                let count = |block: &Block| {
                    format!(
                        "<count color=\"{}\">{}</count>",
                        name(block.colour),
                        block.length.unwrap_or(0)
                    )
                };
                writeln!(out, "<line>{}</line>", clue.iter().map(count).collect::<String>())?;
            }
            writeln!(out, "</clues>")?;
        }
        writeln!(out, "</puzzle>")?;
    }
    writeln!(out, "</puzzleset>")
}
