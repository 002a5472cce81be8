//! What people are told about a run's results.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::input::Label;
use crate::life::score::Score;
use crate::life::{Board, Instance};
use crate::output::printable;
use crate::race::{Outcome, Status};
use crate::render::{counted, life_picture, score_table, table};

/// The most results that are listed one by one on a terminal.
const MOST_LISTED: usize = 20;

#[derive(Default)]
pub(super) struct Summary {
    score: Score,
    /// For each method, how many boards it won, and how many of those it solved.
    wins: BTreeMap<&'static str, [usize; 2]>,
    unsolvable: usize,
    invalid: usize,
    first_board: Option<(Instance, Board)>,
    first_lines: Vec<String>,
    /// Whether each line says how many solutions there are.
    counts_solutions: bool,
}

impl Summary {
    pub(super) fn new(counts_solutions: bool) -> Self {
        Self { counts_solutions, ..Self::default() }
    }

    pub(super) fn add(
        &mut self,
        label: &Label,
        instance: Option<&Instance>,
        outcome: &Outcome<Board>,
    ) {
        self.invalid += usize::from(outcome.status == Status::Invalid);
        self.unsolvable += usize::from(outcome.status == Status::Unsolvable);
        let (Some(instance), Some(best), Some(method)) = (instance, &outcome.best, outcome.method)
        else {
            return;
        };
        self.score.add(instance, best.cost());
        let [won, solved] = self.wins.entry(method).or_default();
        *won += 1;
        *solved += usize::from(best.cost() == 0);
        self.first_board.get_or_insert_with(|| (instance.clone(), best.answer().clone()));
        if self.first_lines.len() < MOST_LISTED {
            self.first_lines.push(self.describe(label, instance, outcome));
        }
    }

    /// One result in a line.
    pub(super) fn describe(
        &self,
        label: &Label,
        instance: &Instance,
        outcome: &Outcome<Board>,
    ) -> String {
        let errors = outcome.best.as_ref().map_or(0, |best| best.cost() as usize);
        let errors = counted(errors, "wrong cell");
        let result = match outcome.status {
            Status::Solved if self.counts_solutions => {
                let bound = if outcome.exhausted { "exactly" } else { "at least" };
                format!("{bound} {}", counted(outcome.solutions as usize, "solution"))
            }
            Status::Solved => "solved".to_owned(),
            Status::Unsolvable => format!("unsolvable, {errors}"),
            _ => errors,
        };
        let (id, delta, method) =
            (printable(&label.id), instance.delta(), outcome.method.unwrap_or("none"));
        format!(
            "board {id}, delta {delta}: {result} ({method}, {:.3} s)",
            outcome.time.as_secs_f64()
        )
    }

    /// For a terminal: the picture of a single board or, if they are kept nowhere else, the first
    /// results of many.
    pub(super) fn showing(&self, columns: usize, is_kept: bool) -> Option<String> {
        let (instance, start) = self.first_board.as_ref()?;
        let (lines, boards) = (self.first_lines.join("\n"), self.score.all.boards);
        if boards == 1 {
            let picture = life_picture(instance, start, columns);
            return Some(picture.map_or(lines.clone(), |picture| format!("{picture}\n{lines}")));
        }
        let unlisted = boards - self.first_lines.len();
        let rest = if unlisted > 0 { format!("\nand {unlisted} more") } else { String::new() };
        (!is_kept).then(|| lines + &rest)
    }

    pub(super) fn text(&self, time: Duration, threads: usize, seed: u64) -> String {
        let all = self.score.all;
        let counts = [
            (all.exact, "solved"),
            (all.boards - all.exact - self.unsolvable, "approximate"),
            (self.unsolvable, "unsolvable"),
            (self.invalid, "invalid"),
        ];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: String = counts.map(|(count, status)| format!(", {count} {status}")).collect();
        let (boards, threads) =
            (counted(all.boards + self.invalid, "board"), counted(threads, "thread"));
        let totals =
            format!("{boards}{counts}; {:.2} s on {threads}, seed {seed}", time.as_secs_f64());
        if all.boards == 0 {
            return totals;
        }
        let wins = self.wins.iter().map(|(method, [won, solved])| {
            [(*method).to_owned(), won.to_string(), solved.to_string()]
        });
        format!(
            "{}\n\n{}\n\n{totals}",
            score_table(&self.score),
            table(["method", "won", "exact"], wins)
        )
    }
}
