//! Reads answers back from a submission or from RLE.

use std::io;

use super::columns::{HeaderError, Row, Table};
use super::rle;
use crate::claim::Claim;
use crate::family::Family;
use crate::input::{Label, Lines};
use crate::life::{Board, Life};

/// The first line must be held. The error names the file, the line and the cause.
pub(crate) fn read_answers(mut lines: Lines) -> Result<Vec<Claim>, String> {
    match lines.line().trim_ascii() {
        [b'#', b'N' | b'C' | b'O', b' ', ..] | [b'x', b' ' | b'=', ..] => {
            read_patterns(&mut lines).map_err(|cause| lines.label().blame(cause))
        }
        _ => read_submission(lines),
    }
}

fn claim(label: Label, start: Result<Board, String>) -> Claim {
    Claim::bare(label, start.map(|start| vec![Life::to_grid(&start)]))
}

fn read_submission(lines: Lines) -> Result<Vec<Claim>, String> {
    match Table::open(lines, "start", None) {
        Ok(table) => Ok(table
            .map(|Row { label, content }| claim(label, content.map(|(start, _)| start)))
            .collect()),
        Err((label, HeaderError::Malformed(cause))) => Err(label.blame(cause)),
        Err((label, HeaderError::Absent)) => {
            Err(label.blame("expected records, or answers in a layout that solve writes"))
        }
    }
}

fn read_patterns(lines: &mut Lines) -> io::Result<Vec<Claim>> {
    let patterns = std::iter::from_fn(|| rle::read(lines).transpose());
    patterns.map(|pattern| pattern.map(|(label, start)| claim(label, Ok(start)))).collect()
}
