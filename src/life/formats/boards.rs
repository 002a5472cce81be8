//! From a Kaggle file to instances, in order. What cannot be read becomes an entry that says why.

use super::columns::{HeaderError, Row, Table};
use super::{Contest, Layout};
use crate::family::{Entry, Overrides};
use crate::input::{Label, Lines, UniqueIds, whole_number};
use crate::life::{Boundary, Instance, Life};

/// What an answer's writer needs to know about a board's origin.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub(crate) label: Label,
    /// `None` where the file has no readable header.
    pub(crate) layout: Option<Layout>,
}

impl AsRef<Label> for Tag {
    fn as_ref(&self) -> &Label {
        &self.label
    }
}

impl From<Label> for Tag {
    fn from(label: Label) -> Self {
        Self { label, layout: None }
    }
}

/// The boards of one file.
pub(crate) struct Boards {
    table: Result<Table, Option<Entry<Life>>>,
    delta: Option<u32>,
    boundary: Option<Boundary>,
    has_rows: bool,
    ids: UniqueIds,
}

impl Boards {
    pub(crate) fn read(lines: Lines, overrides: &Overrides) -> Self {
        let contest = overrides.format.as_deref().and_then(Contest::named);
        let refuse = |(label, error): (Label, HeaderError)| {
            let message = label.blame(match &error {
                HeaderError::Malformed(cause) => cause,
                HeaderError::Absent => {
                    "expected the header id,delta,stop_0,... or id,delta,stop.1,..."
                }
            });
            Some((label.into(), Err(message)))
        };
        let (table, &Overrides { delta, boundary, .. }) =
            (Table::open(lines, "stop", contest), overrides);
        Self {
            table: table.map_err(refuse),
            delta,
            boundary,
            has_rows: false,
            ids: UniqueIds::default(),
        }
    }

    fn entry(&mut self, Row { label, content }: Row, layout: Layout) -> Entry<Life> {
        let instance = content.and_then(|(target, field)| {
            let delta = self.delta.map_or_else(|| read_delta(field), Ok)?;
            let boundary = self.boundary.unwrap_or(layout.contest.boundary());
            Instance::new(target, delta, boundary).map_err(|cause| cause.to_string())
        });
        let instance = instance.map_err(|cause| label.blame(cause));
        let (label, instance) = self.ids.admit(label, instance);
        (Tag { label, layout: Some(layout) }, instance)
    }
}

impl Iterator for Boards {
    type Item = Entry<Life>;

    fn next(&mut self) -> Option<Entry<Life>> {
        let table = match &mut self.table {
            Ok(table) => table,
            Err(refusal) => return refusal.take(),
        };
        let is_first = !std::mem::replace(&mut self.has_rows, true);
        let no_rows = |table: &Table| {
            let content = Err("there is no board below the header".into());
            is_first.then(|| Row { label: table.label(), content })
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
