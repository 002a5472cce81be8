//! Reads the links of f-puzzles and SudokuPad, which hold compressed f-puzzles JSON.

use std::io::Cursor;

use portfolio_puzzle::input::{Json, Lines};

use super::{fpuzzles, lz_string};
use crate::Puzzle;

/// What a link that we write starts with.
pub(crate) const PREFIX: &str = "https://www.f-puzzles.com/?load=";

/// The texts that directly precede the data in a link. They are tried in order, so `fpuzzles` precedes `fpuz`.
const MARKERS: [&str; 4] = ["f-puzzles.com/?load=", "f-puzzles.com?load=", "fpuzzles", "fpuz"];
/// What the data starts with if the JSON starts with `{"`, as it always does in practice.
const DATA_START: &str = "N4Ig";
/// The fewest characters in the data of any puzzle.
const MIN_DATA_BYTES: usize = 30;
/// The sites whose other links hold a key on a server, or a puzzle in another schema.
const SITES: [&str; 5] =
    ["f-puzzles.com", "sudokupad.app", "crackingthecryptic.com", "sudokumaker.app", "tinyurl.com"];

const CANNOT_DECODE: &str = "this link does not contain an f-puzzles puzzle, so it cannot be read offline. Open the puzzle in \
    f-puzzles or Sudoku Maker, export it as an f-puzzles link or as JSON, and use that. A full link has \"?load=\" or \"/fpuz\" in it";

/// Returns whether `text` has a link with data, or is nothing but a link to a puzzle site.
pub(crate) fn is_in(text: &str) -> bool {
    data_in(text).next().is_some() || is_foreign(text)
}

fn is_foreign(text: &str) -> bool {
    let text = text.trim();
    !text.contains(char::is_whitespace)
        && text.contains('/')
        && SITES.iter().any(|site| text.contains(site))
}

/// Returns the text from the start of each link's data to the end of `text`. A URL decoder may have turned each `+`
/// into a space, so the data can span several words. The decompressor stops at its end.
fn data_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`,;<>()[]".contains(c));
    words.filter(|word| word.len() > DATA_START.len()).filter_map(move |word| {
        let after = |marker: &&str| {
            let (before, data) = word.split_once(marker)?;
            let is_link = marker.ends_with('=')
                || data.starts_with(DATA_START) && (before.is_empty() || before.ends_with('/'));
            is_link.then_some(data)
        };

        let data =
            MARKERS.iter().find_map(after).or(word.starts_with(DATA_START).then_some(word))?;
        let rest = &text[data.as_ptr().addr() - text.as_ptr().addr()..];
        (data.len() < word.len() || rest.len() >= MIN_DATA_BYTES).then_some(rest)
    })
}

/// Reads each link in `text`.
pub(super) fn read_all(text: &str, ignores_drawings: bool) -> Vec<Result<Puzzle, String>> {
    let mut puzzles = Vec::from_iter(data_in(text).map(|data| read(data, ignores_drawings)));
    if puzzles.is_empty() && is_foreign(text) {
        puzzles.push(Err(CANNOT_DECODE.into()));
    }
    puzzles
}

fn read(data: &str, ignores_drawings: bool) -> Result<Puzzle, String> {
    let repairs =
        [("%2B", "+"), ("%2b", "+"), ("%20", "+"), (" ", "+"), ("%2F", "/"), ("%2f", "/")];
    let data = repairs
        .iter()
        .fold(data.to_owned(), |data, (damaged, original)| data.replace(damaged, original));
    let text = lz_string::decompress(&data).map_err(|cause| cause.to_string())?;
    let mut lines = Lines::new("link".into(), Cursor::new(text));
    let json = lines.advance().ok().and_then(|_| Json::read(&mut lines)?.ok());
    let json = json.ok_or_else(|| lz_string::Failure::Damaged.to_string())?;
    if !fpuzzles::is_puzzle(&json) {
        return Err(CANNOT_DECODE.into());
    }
    fpuzzles::read(&json, ignores_drawings).map_err(|error| error.to_string())
}
