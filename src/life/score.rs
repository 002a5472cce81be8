//! The contest's score: the share of cells that come out wrong, in all and by delta.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Instance, Life};
use crate::family::Score;
use crate::race::Cost;
use crate::render::table;

#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    boards: usize,
    exact: usize,
    errors: Cost,
    cells: usize,
}

impl Sums {
    fn mean_error(&self) -> f64 {
        self.errors as f64 / self.cells.max(1) as f64
    }
}

#[derive(Debug, Default)]
pub(crate) struct ScoreByDelta {
    all: Sums,
    by_delta: BTreeMap<u32, Sums>,
}

impl Score<Life> for ScoreByDelta {
    fn add(&mut self, instance: &Instance, errors: Cost) {
        for sums in [&mut self.all, self.by_delta.entry(instance.delta()).or_default()] {
            sums.boards += 1;
            sums.exact += usize::from(errors == 0);
            sums.errors += errors;
            sums.cells += instance.target().area();
        }
    }

    fn text(&self) -> String {
        let row = |name: String, sums: &Sums| {
            [
                name,
                sums.boards.to_string(),
                sums.exact.to_string(),
                format!("{:.5}", sums.mean_error()),
            ]
        };
        let deltas = self.by_delta.iter().map(|(delta, sums)| row(delta.to_string(), sums));
        table(
            ["delta", "boards", "exact", "mean error"],
            deltas.chain([row("all".into(), &self.all)]),
        )
    }

    fn json(&self) -> serde_json::Value {
        let Sums { boards, exact, errors, cells } = self.all;
        json!({
            "boards": boards,
            "exact": exact,
            "errors": errors,
            "cells": cells,
            "mean_error": self.all.mean_error(),
        })
    }
}
