//! What a SAT solver can do, and the list of them.

use std::time::Duration;

use portfolio_encodings::{Cnf, Lit, Model};

use super::SplrCommand;
use super::cadical::Cadical;
use super::external::External;
use super::splr::Splr;
use crate::race::{Pace, Profile, Stop};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Satisfiable(Model),
    Unsatisfiable,
    Stopped,
}

/// A solver, made on the thread that uses it.
pub(crate) trait Solver {
    /// Searches until `stop` is due. Between calls `cnf` may gain clauses, but not variables.
    fn solve(&mut self, cnf: &Cnf, stop: &Stop) -> Result<Verdict, String>;
}

/// How a solver searches, as far as its back end can be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tuning {
    /// Its own defaults, but that it first tries each variable as false.
    General,
    /// It tries false every time. With good guesses this finds a solution in half the time, and
    /// takes twice as long to show that there is no other.
    Guided,
    /// For many short clauses between neighbours on a grid: it keeps to one area, and does not stop
    /// to simplify. This refutes dense Life boards three to ten times as fast.
    Lattice,
}

#[derive(Clone, Debug)]
pub(crate) enum Backend {
    Cadical,
    Splr(Option<SplrCommand>),
    Z3,
    /// It is not trusted, so it counts as incomplete.
    External(External),
}

const NO_SPLR: &str = "it runs in a child process, and the calling program gave no command for one";
const NO_Z3: &str = "this build has no libz3: install it and pkg-config (Debian: apt install \
    libz3-dev pkg-config), run `cargo clean --release -p z3-sys -p portfolio-solver`, and rebuild";

impl Backend {
    pub(crate) fn all(splr: Option<SplrCommand>) -> [Self; 3] {
        [Self::Cadical, Self::Splr(splr), Self::Z3]
    }

    /// CaDiCaL is the strongest on nearly everything, so the others are only a hedge.
    pub(crate) fn profile(&self) -> Profile {
        let (name, pace, reserve, patience) = match self {
            Self::Cadical => ("cadical", Pace::Resumable, 4.0, 2500),
            Self::Splr(_) => ("splr", Pace::Restarting, 0.08, 500),
            Self::Z3 => ("z3", Pace::Restarting, 0.08, 500),
            Self::External(external) => (external.name, Pace::Restarting, 2.0, 2500),
        };
        let patience = Duration::from_millis(patience);
        let profile = if self.is_trusted() { Profile::complete } else { Profile::incomplete };
        profile(name, pace).with_reserve(reserve).with_patience(patience)
    }

    pub(crate) fn is_trusted(&self) -> bool {
        !matches!(self, Self::External(_))
    }

    pub(crate) fn unavailable(&self) -> Option<&'static str> {
        match self {
            Self::Splr(None) => Some(NO_SPLR),
            Self::Z3 if cfg!(not(has_z3)) => Some(NO_Z3),
            _ => None,
        }
    }

    /// The formula that takes it to roughly a gigabyte.
    pub(crate) fn most_clauses(&self) -> usize {
        match self {
            Self::Cadical | Self::External(_) => 6_000_000,
            Self::Splr(_) => 3_000_000,
            Self::Z3 => 1_500_000,
        }
    }

    pub(crate) fn solver(&self, seed: u64, tuning: Tuning) -> Result<Box<dyn Solver>, String> {
        match self {
            Self::Cadical => Ok(Box::new(Cadical::new(seed, tuning))),
            Self::Splr(Some(command)) => Ok(Box::new(Splr::new(command.clone()))),
            Self::External(external) => Ok(Box::new(external.clone())),
            Self::Splr(None) => Err(NO_SPLR.into()),
            #[cfg(has_z3)]
            Self::Z3 => Ok(Box::new(super::z3::Z3::new(seed))),
            #[cfg(not(has_z3))]
            Self::Z3 => Err(NO_Z3.into()),
        }
    }
}

/// Feeds a solver the clauses that it has not seen, across as many stops as it takes.
#[derive(Default)]
pub(super) struct Loader {
    loaded: usize,
}

impl Loader {
    pub(super) fn after(loaded: usize) -> Self {
        Self { loaded }
    }

    /// Returns whether every clause is in.
    pub(super) fn load(&mut self, cnf: &Cnf, stop: &Stop, mut add: impl FnMut(&[Lit])) -> bool {
        const CLAUSES_BETWEEN_POLLS: usize = 256;
        while self.loaded < cnf.clause_count() {
            if self.loaded.is_multiple_of(CLAUSES_BETWEEN_POLLS) && stop.is_due() {
                return false;
            }
            add(cnf.clause(self.loaded));
            self.loaded += 1;
        }
        true
    }
}
