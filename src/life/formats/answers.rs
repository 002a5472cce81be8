//! Reads answers back from records, submissions and RLE, whichever the text turns out to be.

use std::io;

use super::columns::{HeaderError, Row, Table};
use super::rle;
use crate::input::{Label, Lines, text};
use crate::life::Board;
use crate::race::{Cost, Status};
use crate::record::{Grid, StoredRecord};

/// What a file of answers says about one board. Nothing in it is trusted.
#[derive(Debug)]
pub(crate) struct Claim {
    /// The board's id, and the place in the file of answers.
    pub(crate) label: Label,
    /// The file that the board came from.
    pub(crate) source: Option<String>,
    /// The answer and then any further solutions, or why they cannot be read.
    pub(crate) starts: Result<Vec<Board>, String>,
    pub(crate) status: Option<Status>,
    pub(crate) errors: Option<Cost>,
    pub(crate) delta: Option<u32>,
}

impl Claim {
    fn bare(label: Label, start: Result<Board, String>) -> Self {
        let starts = start.map(|start| vec![start]);
        Self { label, source: None, starts, status: None, errors: None, delta: None }
    }
}

/// The error names the file, the line and the cause.
pub(crate) fn read_answers(mut lines: Lines) -> Result<Vec<Claim>, String> {
    let claims = match (lines.peek_text(), lines.line().trim_ascii()) {
        (Err(error), _) => Err(error),
        (Ok(false), _) | (_, [b'{', ..]) => read_records(&mut lines),
        (_, [b'#', b'N' | b'C' | b'O', b' ', ..] | [b'x', b' ' | b'=', ..]) => {
            read_patterns(&mut lines)
        }
        _ => return read_submission(lines),
    };
    claims.map_err(|cause| lines.label().blame(cause))
}

fn read_submission(lines: Lines) -> Result<Vec<Claim>, String> {
    let claim = |Row { label, content }| Claim::bare(label, content.map(|(start, _)| start));
    match Table::open(lines, "start", None) {
        Ok(table) => Ok(table.map(claim).collect()),
        Err((label, HeaderError::Malformed(cause))) => Err(label.blame(cause)),
        Err((label, HeaderError::Absent)) => {
            Err(label
                .blame("expected records, RLE, or a submission with the header id,start_0,..."))
        }
    }
}

fn read_patterns(lines: &mut Lines) -> io::Result<Vec<Claim>> {
    let patterns = std::iter::from_fn(|| rle::read(lines).transpose());
    patterns.map(|pattern| pattern.map(|(label, start)| Claim::bare(label, Ok(start)))).collect()
}

fn read_records(lines: &mut Lines) -> io::Result<Vec<Claim>> {
    let mut claims = Vec::new();
    while lines.advance_to_text()? {
        let label = lines.label();
        claims.push(match serde_json::from_str::<StoredRecord>(&text(lines.line())) {
            Ok(record) => Claim {
                label: Label { id: record.id().into_owned(), ..label },
                starts: record.answer.iter().chain(&record.others).map(board).collect(),
                source: record.source,
                status: record.status,
                errors: record.errors,
                delta: record.delta,
            },
            // An empty id matches no board.
            Err(error) => Claim::bare(
                Label { id: String::new(), ..label },
                Err(format!("not a record: {error}")),
            ),
        });
    }
    Ok(claims)
}

fn board(grid: &Grid) -> Result<Board, String> {
    let width = grid.first().map_or(0, Vec::len);
    if grid.iter().any(|row| row.len() != width || row.iter().any(|&cell| cell > 1)) {
        return Err("the answer is not a rectangle of 0s and 1s".into());
    }
    Ok(Board::from_fn(grid.len(), width, |row, column| grid[row][column] == 1))
}
