//! Reads answers back from a submission or from patterns.

use super::columns::names_cells;
use super::columns::{HeaderError, Row, Table};
use super::pattern::Syntax;
use super::writer::is_remark;
use crate::input::{Label, Lines};
use crate::life::{Board, Life};
use crate::puzzle::Claim;
use crate::puzzle::Persist;

/// Whether the patterns are ones that `solve` wrote.
pub(crate) fn holds_answers(lines: &mut Lines) -> bool {
    let verdict = |line: &[u8], _| match line {
        [b'#', b'C', b' ', remark @ ..] | [b'!', remark @ ..] => is_remark(remark).then_some(true),
        [b'#', ..] => None,
        _ => Some(false),
    };
    lines.look_ahead(verdict) == Some(true)
}

/// The first line must be held. The error names the file, the line and the cause.
pub(crate) fn read_answers(lines: Lines) -> Result<Vec<Claim>, String> {
    let Some(syntax) = syntax_opened_by(lines.line().trim_ascii()) else {
        return read_submission(lines);
    };
    let claims =
        syntax.read(lines).map(|read| read.map(|start| claim(start.label, Ok(start.alive))));
    claims.collect::<Result<_, _>>().map_err(|(label, cause)| label.blame(cause))
}

pub(crate) fn recognises_answers(line: &[u8]) -> bool {
    names_cells(line, "start") || syntax_opened_by(line).is_some()
}

fn syntax_opened_by(line: &[u8]) -> Option<Syntax> {
    match line {
        [b'#', b'N' | b'C' | b'O', b' ' | b'X', ..] => Some(Syntax::Rle),
        _ => Some(Syntax::shown_by(line, true)?.0),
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
