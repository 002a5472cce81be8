//! Statistics on what each source of earlier results has contributed.

use std::sync::Arc;

use crate::output::escape_controls;
use crate::render::table;

/// The statistics for one source.
#[derive(Clone, Debug, Default)]
pub struct Contribution {
    /// The source's name in messages.
    pub name: Arc<str>,
    /// The number of answers that passed the verifier.
    pub(super) verified: usize,
    /// The number of instances whose best answer comes from this source.
    pub(super) best: usize,
    /// The number of instances whose verdict comes from this source.
    pub(super) verdicts: usize,
    pub(super) rejected: usize,
    /// The number of claims of unsolvability that have no certificate.
    pub(super) unproved: usize,
    /// The number of verdicts from other versions of the program.
    pub(super) outdated: usize,
    /// The number of claims that have matched no instance.
    pub(crate) unmatched: usize,
    /// The number of answers that cost more than having no answer. They probably belong to other instances with the
    /// same ids.
    pub(super) implausible: usize,
    /// The number of claims that the run's results do not supersede. Overwriting the source would lose them.
    pub not_superseded: usize,
    /// Whether a read error has been reported, so that it is reported only once.
    pub(crate) is_broken: bool,
}

impl Contribution {
    /// Returns a warning if the source's answers seem to belong to instances that are not in this run.
    pub fn mismatch(&self) -> Option<String> {
        let Self { name, verified, rejected, unmatched, implausible, .. } = self;
        if *unmatched > 0 && verified + rejected == 0 {
            Some(format!("{name} was not used: none of its answers matches an instance"))
        } else if 2 * implausible > *verified {
            Some(format!(
                "most of the answers in {name} do not fit the instances with the same ids"
            ))
        } else {
            None
        }
    }
}

/// Formats the statistics as a table, followed by a line for each kind of verdict that was ignored.
pub fn contributions(all: &[Contribution]) -> String {
    let row = |contribution: &Contribution| {
        let Contribution { verified, best, verdicts, rejected, unmatched, .. } = *contribution;
        let [verified, best, verdicts, rejected, unmatched] =
            [verified, best, verdicts, rejected, unmatched].map(|count| count.to_string());
        [escape_controls(&contribution.name).into(), verified, best, verdicts, rejected, unmatched]
    };
    let header = ["source", "verified", "best", "verdicts", "rejected", "unmatched"];
    let mut text = table(header, all.iter().map(row));
    let unproved: usize = all.iter().map(|contribution| contribution.unproved).sum();
    if unproved > 0 {
        text += &format!(
            "\nClaims of unsolvable ignored because they have no certificate (see {}): {unproved}.",
            crate::option("certificates")
        );
    }
    let outdated: usize = all.iter().map(|contribution| contribution.outdated).sum();
    if outdated > 0 {
        text += &format!(
            "\nVerdicts from another version of portfolio, kept but not trusted: {outdated}."
        );
    }
    text
}
