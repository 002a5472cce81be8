//! What a file of answers says, and the check of that against the instances.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::Persist;
use crate::Grid;
use crate::input::{Label, Lines, text};
use crate::output::{defused, printable};
use crate::race::{Cost, Outcome, Status, Verified};

/// A puzzle whose answers can be read back, from records and from its own layouts.
pub(crate) trait ReadAnswers: Persist {
    /// Whether even an unsolvable instance is expected to have an inexact answer.
    const ALWAYS_HAS_ANSWER: bool = false;

    /// Whether this line starts the answers, in one of the puzzle's own layouts.
    fn recognises_answers(line: &[u8]) -> bool;

    /// The error names the file, the line and the cause.
    fn read_answers(lines: Lines) -> Result<Vec<Claim>, String>;

    /// The name of an instance in those of its layouts of answers that have no ids.
    fn spelt_out(_instance: &Self::Instance) -> Option<String> {
        None
    }

    /// What is false about a claim, apart from its answers.
    fn check_terms(_: &Self::Instance, _answer: &Self::Answer, _: &Terms) -> Result<(), String> {
        Ok(())
    }
}

/// What is said about one instance. Nothing in it is trusted.
#[derive(Debug)]
pub(crate) struct Claim {
    /// The instance's id, and the place in the file of answers.
    pub(crate) label: Label,
    /// The answer and then any further solutions, or why they cannot be read.
    pub(crate) grids: Result<Vec<Grid>, String>,
    pub(crate) terms: Terms,
}

/// The fields of a record that can be checked. Other people's records may lack any of them.
#[derive(Debug, Default, Deserialize)]
pub(crate) struct Terms {
    source: Option<String>,
    pub(crate) status: Option<Status>,
    errors: Option<Cost>,
    /// These two are only passed on, so one of another type spoils no record.
    #[serde(default)]
    method: Value,
    #[serde(default)]
    seconds: Value,
    pub(crate) delta: Option<u32>,
    pub(crate) boundary: Option<String>,
    pub(crate) rule: Option<String>,
    pub(crate) origin: Option<[i64; 2]>,
}

impl Terms {
    pub(crate) fn method(&self) -> &str {
        self.method.as_str().unwrap_or_default()
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.seconds.as_f64().unwrap_or_default()
    }
}

#[derive(Deserialize)]
struct StoredRecord {
    id: Value,
    answer: Option<Grid>,
    #[serde(default)]
    others: Vec<Grid>,
    #[serde(flatten)]
    terms: Terms,
}

impl StoredRecord {
    /// NumPy and pandas write `1.0` for `1`. That is rare, so it costs a second reading.
    fn parse(line: &str) -> serde_json::Result<Self> {
        serde_json::from_str(line).or_else(|_| {
            let mut record = serde_json::from_str(line)?;
            drop_fractions_of_zero(&mut record);
            serde_json::from_value(record)
        })
    }
}

fn drop_fractions_of_zero(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_fractions_of_zero),
        Value::Object(fields) => fields.values_mut().for_each(drop_fractions_of_zero),
        _ if value.is_f64() => {
            if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}

impl Claim {
    pub(crate) fn bare(label: Label, grids: Result<Vec<Grid>, String>) -> Self {
        Self { label, grids, terms: Terms::default() }
    }

    /// Where and why it cannot be read, if it cannot.
    pub(crate) fn fault(&self) -> Option<String> {
        Some(self.label.blame(self.grids.as_ref().err()?))
    }

    pub(crate) fn read_records(lines: &mut Lines) -> io::Result<Vec<Self>> {
        let mut claims = Vec::new();
        while lines.advance_to_text()? {
            let label = lines.label();
            claims.push(match StoredRecord::parse(&text(lines.line())) {
                Ok(StoredRecord { id, answer, others, terms }) => Self {
                    label: label
                        .named(Some(id.as_str().map_or_else(|| id.to_string(), Into::into))),
                    grids: Ok(answer.into_iter().chain(others).collect()),
                    terms,
                },
                // An empty id matches no instance.
                Err(error) => {
                    Self::bare(label.named(Some("")), Err(format!("not a record: {error}")))
                }
            });
        }
        Ok(claims)
    }

    /// The answer's cost, or what is false about the claim. An inexact answer that the verifier
    /// takes is not false. `None` means that there is no answer, and that none can be expected.
    pub(crate) fn check<P: ReadAnswers>(
        &self,
        instance: &P::Instance,
    ) -> Result<Option<Cost>, String> {
        let grids = self.grids.as_ref().map_err(String::clone)?;
        let verify = |grid: &Grid| P::verify(instance, &P::from_grid(grid)?);
        let Some((answer, others)) = grids.split_first() else {
            let is_unsolvable =
                self.terms.status == Some(Status::Unsolvable) || P::flaw(instance).is_some();
            return if is_unsolvable && !P::ALWAYS_HAS_ANSWER {
                Ok(None)
            } else {
                Err("it has no answer".into())
            };
        };
        P::check_terms(instance, &P::from_grid(answer)?, &self.terms)?;
        let errors = verify(answer)?;
        if let Some(reported) = self.terms.errors.filter(|&reported| reported != errors) {
            return Err(format!("it reports {reported} errors and has {errors}"));
        }
        if self.terms.status.is_some_and(|status| (status == Status::Solved) != (errors == 0)) {
            return Err(format!("its status does not fit its {errors} errors"));
        }
        if others.iter().any(|other| verify(other) != Ok(0)) {
            return Err("one of its further solutions is not exact".into());
        }
        if grids.iter().collect::<HashSet<_>>().len() < grids.len() {
            return Err("it lists a solution twice".into());
        }
        Ok(Some(errors))
    }
}

const FURTHER: &str = " solution ";

/// An outcome's answers with their names, for a layout that has only a name for each: the id, and
/// then `ID solution 2` and so on.
pub(crate) fn named_answers<'a, A>(
    id: &'a str,
    outcome: &'a Outcome<A>,
) -> impl Iterator<Item = (Cow<'a, str>, &'a A)> {
    let names = std::iter::once(id.into())
        .chain((2..).map(move |n: u64| format!("{id}{FURTHER}{n}").into()));
    names.zip(outcome.best.iter().chain(&outcome.others).map(Verified::answer))
}

/// The claims that no instance has been matched with yet, by id.
pub(crate) struct Claims(HashMap<String, VecDeque<Claim>>);

impl Claims {
    /// What [`named_answers`] took apart is joined again.
    pub(crate) fn new(mut claims: Vec<Claim>) -> Self {
        claims.dedup_by(|claim, first| {
            let is_further = claim
                .label
                .id
                .strip_prefix(first.label.id.as_str())
                .is_some_and(|rest| rest.starts_with(FURTHER));
            match (&mut first.grids, &mut claim.grids) {
                (Ok(grids), Ok(further)) if is_further => grids.append(further),
                _ => return false,
            }
            true
        });
        let mut by_id: HashMap<String, VecDeque<Claim>> = HashMap::new();
        for claim in claims {
            by_id.entry(claim.label.id.to_string()).or_default().push_back(claim);
        }
        Self(by_id)
    }

    /// The first claim with the instance's id, as any writer spells it. Paths differ from one run
    /// to the next, so a claim's source only decides between those of one id.
    pub(crate) fn take(&mut self, label: &Label) -> Option<Claim> {
        let claims = self.with_id(&label.id)?;
        let same_source =
            claims.iter().position(|c| c.terms.source.as_deref() == Some(&*label.source));
        claims.remove(same_source.unwrap_or(0))
    }

    /// Every claim with the instance's id, less those for instances of that id in the other `inputs`.
    /// Where nothing tells such instances apart, they take one claim each.
    pub(crate) fn take_all(
        &mut self,
        label: &Label,
        inputs: &HashSet<Arc<str>>,
    ) -> VecDeque<Claim> {
        let Some(claims) = self.with_id(&label.id) else { return VecDeque::new() };
        if inputs.len() <= 1 {
            return std::mem::take(claims);
        }
        let name = |path: &str| Path::new(path).file_name().map(OsStr::to_owned);
        let is_own = |claim: &Claim| match claim.terms.source.as_deref() {
            Some(source) if inputs.contains(source) => *source == *label.source,
            Some(moved) => name(moved) == name(&label.source),
            None => false,
        };
        let (mut own, rest): (VecDeque<Claim>, _) = claims.drain(..).partition(is_own);
        *claims = rest;
        let is_free =
            |claim: &Claim| claim.terms.source.as_deref().is_none_or(|source| source == "-");
        if own.is_empty() {
            own.extend(claims.iter().position(is_free).and_then(|place| claims.remove(place)));
        }
        own
    }

    pub(crate) fn take_all_named(&mut self, name: &str) -> VecDeque<Claim> {
        self.0.remove(name).unwrap_or_default()
    }

    fn with_id(&mut self, id: &str) -> Option<&mut VecDeque<Claim>> {
        let spellings = [id.into(), defused(id), printable(id)];
        let is_used = |id: &&Cow<'_, str>| self.0.get(&***id).is_some_and(|all| !all.is_empty());
        self.0.get_mut(&**spellings.iter().find(is_used)?)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.values().map(VecDeque::len).sum()
    }

    /// The first claim of exactly this name.
    pub(crate) fn take_named(&mut self, name: &str) -> Option<Claim> {
        self.0.get_mut(name)?.pop_front()
    }

    /// In the order of their file.
    pub(crate) fn into_unmatched(self) -> Vec<Claim> {
        let mut claims: Vec<Claim> = self.0.into_values().flatten().collect();
        claims.sort_by_key(|claim| claim.label.line);
        claims
    }
}
