//! From sources to instances, in order. What cannot be read becomes an entry that says why.

use std::collections::HashMap;

use super::columns::{HeaderError, Row, Table};
use super::{Contest, Layout};
use crate::input::{Label, Lines, whole_number};
use crate::life::{Boundary, Instance};

/// What the command line says in place of the file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Overrides {
    pub(crate) contest: Option<Contest>,
    pub(crate) delta: Option<u32>,
    pub(crate) boundary: Option<Boundary>,
}

/// What an answer's writer needs to know about a board's origin.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub(crate) label: Label,
    /// `None` where the file has no readable header.
    pub(crate) layout: Option<Layout>,
}

pub(crate) type Entry = (Tag, Result<Instance, String>);

/// The boards of one file.
pub(crate) struct Boards {
    table: Result<Table, Option<Entry>>,
    overrides: Overrides,
    is_recognised: bool,
    has_rows: bool,
    /// The line of each readable board, by id.
    ids: HashMap<String, usize>,
}

impl Boards {
    pub(crate) fn read(lines: Lines, overrides: Overrides) -> Self {
        let table = Table::open(lines, "stop", overrides.contest);
        let is_recognised = !matches!(table, Err((_, HeaderError::Absent)));
        let refuse = |(label, error): (Label, HeaderError)| {
            let message = label.blame(match &error {
                HeaderError::Malformed(cause) => cause,
                HeaderError::Absent => {
                    "no puzzle recognised: a Life file starts with the header id,delta,stop_0,... \
                    or id,delta,stop.1,... (--input-format reads one that has no header)"
                }
            });
            Some((Tag { label, layout: None }, Err(message)))
        };
        Self {
            table: table.map_err(refuse),
            overrides,
            is_recognised,
            has_rows: false,
            ids: HashMap::new(),
        }
    }

    /// Whether the file looks as if it was meant to hold boards.
    pub(crate) fn is_recognised(&self) -> bool {
        self.is_recognised
    }

    fn entry(&mut self, Row { mut label, content }: Row, layout: Layout) -> Entry {
        let Overrides { delta, boundary, .. } = self.overrides;
        let mut instance = content.and_then(|(target, field)| {
            let delta = delta.map_or_else(|| read_delta(field), Ok)?;
            let boundary = boundary.unwrap_or(layout.contest.boundary());
            Instance::new(target, delta, boundary).map_err(|cause| cause.to_string())
        });
        self.has_rows = true;
        if let Some(first_use) = self.ids.get(&label.id) {
            let cause = format!("the id {} is already used on line {first_use}", label.id);
            instance = instance.and(Err(cause));
            label.id = format!("{}@{}", label.id, label.line);
        } else if instance.is_ok() {
            self.ids.insert(label.id.clone(), label.line);
        }
        let instance = instance.map_err(|cause| label.blame(cause));
        (Tag { label, layout: Some(layout) }, instance)
    }
}

impl Iterator for Boards {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let table = match &mut self.table {
            Ok(table) => table,
            Err(refusal) => return refusal.take(),
        };
        let no_rows = |table: &Table| {
            let content = Err("there is no board below the header".into());
            (!self.has_rows).then(|| Row { label: table.label(), content })
        };
        let (row, layout) = (table.next().or_else(|| no_rows(table))?, table.layout());
        Some(self.entry(row, layout))
    }
}

fn read_delta(field: Option<String>) -> Result<u32, String> {
    let Some(field) = field else { return Ok(1) };
    whole_number(field.as_bytes())
        .ok_or_else(|| format!("delta is \"{field:.20}\", and must be a whole number of steps"))
}
