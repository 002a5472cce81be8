//! What people are told about one race's results.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::family::{Family, Score};
use crate::input::Label;
use crate::output::printable;
use crate::race::{Options, Outcome, Status};
use crate::render::{counted, table};

/// The most results that are listed one by one on a terminal.
const MOST_LISTED: usize = 20;

pub(super) struct Summary<F: Family> {
    score: F::Score,
    /// For each method, how many instances it won, and how many of those it solved.
    wins: BTreeMap<&'static str, [usize; 2]>,
    statuses: BTreeMap<&'static str, usize>,
    readable: usize,
    /// The terminal's width, if results are to be shown on one.
    columns: Option<usize>,
    first_picture: Option<String>,
    first_lines: Vec<String>,
    counts_solutions: bool,
}

impl<F: Family> Summary<F> {
    pub(super) fn new(counts_solutions: bool, columns: Option<usize>) -> Self {
        Self {
            score: F::Score::default(),
            wins: BTreeMap::new(),
            statuses: BTreeMap::new(),
            readable: 0,
            columns,
            first_picture: None,
            first_lines: Vec::new(),
            counts_solutions,
        }
    }

    pub(super) fn add(
        &mut self,
        label: &Label,
        instance: Option<&F::Instance>,
        outcome: &Outcome<F::Answer>,
    ) {
        *self.statuses.entry(outcome.status.name()).or_default() += 1;
        let Some(instance) = instance else { return };
        self.readable += 1;
        if let Some(best) = &outcome.best {
            self.score.add(instance, best.cost());
        }
        if let Some(method) = outcome.method {
            let [won, solved] = self.wins.entry(method).or_default();
            *won += 1;
            *solved += usize::from(outcome.status == Status::Solved);
        }
        if self.readable == 1 {
            self.first_picture =
                self.columns.and_then(|columns| F::picture(instance, outcome, columns));
        }
        if self.readable <= MOST_LISTED {
            self.first_lines.push(self.describe(label, instance, outcome));
        }
    }

    /// One result in a line.
    pub(super) fn describe(
        &self,
        label: &Label,
        instance: &F::Instance,
        outcome: &Outcome<F::Answer>,
    ) -> String {
        let solutions = counted(outcome.solutions as usize, "solution");
        let status = match outcome.status {
            Status::Solved if self.counts_solutions && outcome.is_unique() == Some(true) => {
                "unique".into()
            }
            Status::Solved if self.counts_solutions && outcome.exhausted => {
                format!("exactly {solutions}")
            }
            Status::Solved if self.counts_solutions => format!("at least {solutions}"),
            status => status.name().into(),
        };
        let remarks = outcome.message.clone().into_iter().chain(F::remark(instance, outcome));
        let remark: String = remarks.map(|remark| format!("; {remark}")).collect();
        let credit = outcome
            .method
            .map(|method| format!(" ({method}, {:.3} s)", outcome.time.as_secs_f64()));
        let (source, id, caption) =
            (printable(&label.source), printable(&label.id), F::caption(instance));
        format!(
            "{source}, {} {id}, {caption}: {status}{remark}{}",
            F::NOUN,
            credit.unwrap_or_default()
        )
    }

    /// For a terminal: the picture of a single instance or, if they are kept nowhere else, the
    /// first results of many.
    pub(super) fn showing(&self, is_kept: bool) -> Option<String> {
        let mut lines = self.first_lines.clone();
        match self.readable {
            0 => return None,
            1 => lines.splice(..0, self.first_picture.clone()).for_each(drop),
            _ if is_kept => return None,
            2..=MOST_LISTED => {}
            more => lines.push(format!("and {} more", more - MOST_LISTED)),
        }
        self.columns.map(|_| lines.join("\n"))
    }

    pub(super) fn text(&self, time: Duration, options: &Options) -> String {
        let counts: String =
            self.statuses.iter().map(|(status, count)| format!(", {count} {status}")).collect();
        let noun = if self.readable > 0 { F::NOUN } else { "instance" };
        let (all, threads) =
            (counted(self.statuses.values().sum(), noun), counted(options.threads.get(), "thread"));
        let totals = format!(
            "{all}{counts}; {:.2} s on {threads}, seed {}",
            time.as_secs_f64(),
            options.seed
        );
        if self.wins.is_empty() {
            return totals;
        }
        let wins = self.wins.iter().map(|(method, [won, solved])| {
            [(*method).to_owned(), won.to_string(), solved.to_string()]
        });
        format!("{}\n\n{}\n\n{totals}", self.score.text(), table(["method", "won", "exact"], wins))
    }
}
