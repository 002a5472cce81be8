//! Sums of results by delta, and the check of someone's answers against the boards.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::formats::Claim;
use super::{Instance, Life};
use crate::input::Label;
use crate::output::{defused, printable};
use crate::race::{Cost, Problem, Status};

/// The sums over some boards.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Sums {
    pub(crate) boards: usize,
    pub(crate) exact: usize,
    pub(crate) errors: Cost,
    pub(crate) cells: usize,
}

impl Sums {
    /// The contest's score: the share of cells that come out wrong.
    pub(crate) fn mean_error(&self) -> f64 {
        self.errors as f64 / self.cells.max(1) as f64
    }
}

#[derive(Debug, Default)]
pub(crate) struct Score {
    pub(crate) all: Sums,
    pub(crate) by_delta: BTreeMap<u32, Sums>,
}

impl Score {
    pub(crate) fn add(&mut self, instance: &Instance, errors: Cost) {
        for sums in [&mut self.all, self.by_delta.entry(instance.delta()).or_default()] {
            sums.boards += 1;
            sums.exact += usize::from(errors == 0);
            sums.errors += errors;
            sums.cells += instance.target().area();
        }
    }
}

/// The claims that no board has been matched with yet, by id.
pub(crate) struct Claims(HashMap<String, Vec<Claim>>);

impl Claims {
    pub(crate) fn new(claims: Vec<Claim>) -> Self {
        let mut by_id: HashMap<String, Vec<Claim>> = HashMap::new();
        for claim in claims {
            by_id.entry(claim.label.id.clone()).or_default().push(claim);
        }
        Self(by_id)
    }

    /// The first claim with the board's id, as any writer spells it. Paths differ from one run to
    /// the next, so a claim's source only decides between those of one id.
    pub(crate) fn take(&mut self, board: &Label) -> Option<Claim> {
        let spellings = [board.id.as_str().into(), defused(&board.id), printable(&board.id)];
        let id =
            spellings.iter().find(|id| self.0.get(&***id).is_some_and(|all| !all.is_empty()))?;
        let claims = self.0.get_mut(&**id)?;
        let same_source = claims.iter().position(|c| c.source.as_deref() == Some(&*board.source));
        Some(claims.remove(same_source.unwrap_or(0)))
    }

    /// In the order of their file.
    pub(crate) fn into_unmatched(self) -> Vec<Claim> {
        let mut claims: Vec<Claim> = self.0.into_values().flatten().collect();
        claims.sort_by_key(|claim| claim.label.line);
        claims
    }
}

impl Claim {
    /// The answer's errors, or what is false about the claim. An inexact answer is not false.
    pub(crate) fn check(&self, instance: &Instance) -> Result<Cost, String> {
        let starts = self.starts.as_ref().map_err(String::clone)?;
        let (answer, others) = starts.split_first().ok_or("the record has no answer")?;
        let errors = Life::verify(instance, answer)?;
        if let Some(delta) = self.delta.filter(|&delta| delta != instance.delta()) {
            return Err(format!(
                "it is for delta {delta}, and the board's is {}",
                instance.delta()
            ));
        }
        if let Some(reported) = self.errors.filter(|&reported| reported != errors) {
            return Err(format!("it reports {reported} errors and has {errors}"));
        }
        if self.status.is_some_and(|status| (status == Status::Solved) != (errors == 0)) {
            return Err(format!("its status does not fit its {errors} errors"));
        }
        if others.iter().any(|other| Life::verify(instance, other) != Ok(0)) {
            return Err("one of its further solutions is not exact".into());
        }
        if starts.iter().collect::<HashSet<_>>().len() < starts.len() {
            return Err("it lists a solution twice".into());
        }
        Ok(errors)
    }
}
