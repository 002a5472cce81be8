//! The record: one result as a line of JSON.

use std::borrow::Cow;
use std::io::{self, Write};
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use crate::input::Label;
use crate::race::{Cost, Outcome, Status, Verified};

/// Rows of integers, top to bottom.
pub(crate) type Grid = Vec<Vec<u8>>;

/// The fields that every puzzle has, and in `details` those of one puzzle. `G` serialises as a
/// [`Grid`].
#[derive(Serialize)]
pub(crate) struct Record<'a, G, D> {
    id: &'a str,
    source: &'a str,
    problem: &'static str,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'static str>,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<G>,
    #[serde(flatten)]
    details: Option<D>,
    #[serde(flatten)]
    count: Option<Count<G>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

#[derive(Serialize)]
struct Count<G> {
    solutions: u64,
    exhausted: bool,
    others: Vec<G>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unique: Option<Uniqueness>,
}

/// Null while it is undecided.
#[derive(Serialize)]
struct Uniqueness(Option<bool>);

impl<'a, G: Serialize, D: Serialize> Record<'a, G, D> {
    /// `wanted` is the number of solutions asked for, if any number was.
    pub(crate) fn new<A>(
        problem: &'static str,
        label: &'a Label,
        outcome: &'a Outcome<A>,
        wanted: Option<NonZeroU64>,
        grid: impl Fn(&'a A) -> G,
        details: Option<D>,
    ) -> Self {
        let grid = |answer: &'a Verified<A>| grid(answer.answer());
        let count = |wanted: NonZeroU64| Count {
            solutions: outcome.solutions,
            exhausted: outcome.exhausted,
            others: outcome.others.iter().map(grid).collect(),
            unique: (wanted.get() > 1).then(|| Uniqueness(outcome.is_unique())),
        };
        Self {
            id: &label.id,
            source: &label.source,
            problem,
            status: outcome.status,
            method: outcome.method,
            seconds: outcome.time.as_micros() as f64 / 1e6,
            answer: outcome.best.as_ref().map(grid),
            details,
            count: wanted.filter(|_| outcome.status != Status::Invalid).map(count),
            message: outcome.message.as_deref(),
        }
    }

    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        out.write_all(b"\n")
    }
}

/// The fields of a record that can be checked. Other people's records may lack any but `id`.
#[derive(Deserialize)]
pub(crate) struct StoredRecord {
    id: serde_json::Value,
    pub(crate) source: Option<String>,
    pub(crate) status: Option<Status>,
    pub(crate) answer: Option<Grid>,
    pub(crate) errors: Option<Cost>,
    pub(crate) delta: Option<u32>,
    #[serde(default)]
    pub(crate) others: Vec<Grid>,
}

impl StoredRecord {
    pub(crate) fn id(&self) -> Cow<'_, str> {
        self.id.as_str().map_or_else(|| self.id.to_string().into(), Cow::Borrowed)
    }
}
