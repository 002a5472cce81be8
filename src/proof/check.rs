//! A certificate's two large files, checked against a fresh formula. Errors name file and line.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use portfolio_encodings::{Cnf, Lit};

use crate::input::{Source, text};
use crate::sat::lrat;

/// The stored formula must have the same clauses in the same order. Comments do not count.
pub(super) fn formula(path: &Path, cnf: &Cnf) -> Result<(), String> {
    let mut lines =
        Source::new(path).open().map_err(|cause| format!("{}: {cause}", path.display()))?;
    let header = format!("p cnf {} {}", cnf.variable_count(), cnf.clause_count());
    let (mut has_header, mut clauses) = (false, cnf.clauses());
    while lines.advance_to_text().map_err(|cause| lines.label().blame(cause))? {
        let line = text(lines.line());
        let words = line.split_ascii_whitespace();
        let is_clause = |clause: &[Lit]| {
            let due = clause.iter().map(|literal| literal.dimacs()).chain([0]);
            words.clone().map(|word| word.parse().ok()).eq(due.map(Some))
        };
        let is_right = match has_header {
            _ if line.starts_with('c') => continue,
            false => words.clone().eq(header.split(' ')),
            true => clauses.next().is_some_and(is_clause),
        };
        if !is_right {
            return Err(lines.label().blame("this is not the formula of the instance"));
        }
        has_header = true;
    }
    match clauses.next() {
        None if has_header => Ok(()),
        _ => Err(lines.label().blame("the formula is cut short")),
    }
}

/// Returns the proof's length up to its end.
pub(super) fn proof(path: &Path, cnf: &Cnf) -> Result<u64, String> {
    let file = File::open(path)
        .map(BufReader::new)
        .map_err(|cause| format!("{}: {cause}", path.display()))?;
    let clauses = cnf.clauses().map(|clause| clause.iter().map(|l| l.dimacs()).collect());
    lrat::check(cnf.variable_count(), clauses, file)
        .map_err(|lrat::Flaw { line, cause }| format!("{}:{line}: {cause}", path.display()))
}
