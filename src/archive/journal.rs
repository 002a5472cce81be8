//! Turns one instance's findings into changes to the store.

use std::sync::Arc;
use std::time::Duration;

use crate::family::Family;
use crate::race::{Credit, Findings, Journal, Verdict, Verified};
use crate::store::{Change, Key, PROGRAM, Row, StoreWriter, StoredAnswer, StoredVerdict, pack};

pub(super) struct StoreJournal {
    pub(super) writer: Arc<StoreWriter>,
    pub(super) key: Key,
}

impl StoreJournal {
    pub(super) fn save<F: Family>(&self, row: Row) {
        self.writer.push(Change::Save { key: self.key, problem: F::NAME, row });
    }
}

impl<F: Family> Journal<F> for StoreJournal {
    fn note(&self, instance: &F::Instance, findings: Findings<F::Answer>, effort: Duration) {
        self.save::<F>(Row { effort: effort.as_secs_f64(), ..row::<F>(instance, &findings) });
    }
}

pub(super) fn row<F: Family>(instance: &F::Instance, findings: &Findings<F::Answer>) -> Row {
    let packed = |answer: &Verified<F::Answer>| pack(&F::to_grid(answer.answer()));
    let answer = |(answer, Credit { method, time }): &(Verified<F::Answer>, Credit)| StoredAnswer {
        packed: packed(answer),
        errors: answer.cost().try_into().ok(),
        method: (*method).into(),
        seconds: time.as_secs_f64(),
    };
    let verdict = |Verdict { total, credit, reason }: &Verdict| {
        Some(StoredVerdict {
            version: PROGRAM.into(),
            solutions: (*total).try_into().ok()?,
            method: credit.method.into(),
            seconds: credit.time.as_secs_f64(),
            reason: reason.clone(),
        })
    };
    Row {
        answer: findings.best.as_ref().map(answer),
        other: findings.other.as_ref().map(packed),
        grade: F::grade(instance),
        effort: 0.0,
        verdicts: findings.verdict.iter().filter_map(verdict).collect(),
    }
}
