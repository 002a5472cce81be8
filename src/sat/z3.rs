//! z3, through the system's library.

use std::time::Duration;

use crossbeam::channel::{RecvTimeoutError, bounded};
use portfolio_encodings::Cnf;
use z3::ast::Bool;
use z3::{Params, SatResult};

use super::solver::{Loader, Solver, Verdict};
use crate::race::Stop;

const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// An interrupt can leave z3 4.8 in a state that later yields false models. So a solver that has
/// been interrupted is never used again, and neither is the answer that it was about to give.
pub(super) struct Z3 {
    seed: u64,
    session: Option<Session>,
}

impl Z3 {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, session: None }
    }
}

impl Solver for Z3 {
    fn solve(&mut self, cnf: &Cnf, stop: &Stop) -> Result<Verdict, String> {
        let mut session = self.session.take().map_or_else(|| Session::new(self.seed), Ok)?;
        let verdict = session.solve(cnf, stop)?;
        if !session.is_interrupted {
            self.session = Some(session);
        }
        Ok(verdict)
    }
}

struct Session {
    solver: z3::Solver,
    /// Each variable, negated and plain.
    literals: Vec<[Bool; 2]>,
    loader: Loader,
    is_interrupted: bool,
}

impl Session {
    fn new(seed: u64) -> Result<Self, String> {
        // The finite-domain logic goes straight to z3's incremental SAT core.
        let solver = z3::Solver::new_for_logic("QF_FD").ok_or("libz3 lacks the logic QF_FD")?;
        let mut params = Params::new();
        // Otherwise z3 takes SIGINT for itself while it searches.
        params.set_bool("ctrl_c", false);
        params.set_u32("random_seed", seed as u32);
        solver.set_params(&params);
        Ok(Self { solver, literals: Vec::new(), loader: Loader::default(), is_interrupted: false })
    }

    /// z3 cannot poll, so a second thread interrupts it: over and over, because an interrupt that
    /// comes before the search has begun is lost.
    fn check(&self, stop: &Stop) -> SatResult {
        let handle = self.solver.get_context().handle();
        let (searching, ended) = bounded::<()>(0);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if stop.is_due() {
                        handle.interrupt();
                    }
                }
            });
            let _searching = searching;
            self.solver.check()
        })
    }

    fn solve(&mut self, cnf: &Cnf, stop: &Stop) -> Result<Verdict, String> {
        let fresh = (self.literals.len()..cnf.variable_count()).map(|v| Bool::new_const(v as u32));
        self.literals.extend(fresh.map(|variable| [variable.not(), variable]));
        let is_loaded = self.loader.load(cnf, stop, |clause| {
            let terms =
                clause.iter().map(|l| &self.literals[l.index()][usize::from(l.dimacs() > 0)]);
            self.solver.assert(Bool::or(&terms.collect::<Vec<&Bool>>()));
        });
        if !is_loaded {
            return Ok(Verdict::Stopped);
        }
        let result = self.check(stop);
        self.is_interrupted = stop.is_due();
        match result {
            _ if self.is_interrupted => Ok(Verdict::Stopped),
            SatResult::Sat => {
                let model = self.solver.get_model().ok_or("z3 kept no model")?;
                let value = |variable: &Bool| model.get_const_interp(variable)?.as_bool();
                let values =
                    self.literals.iter().map(|[_, variable]| value(variable) == Some(true));
                Ok(Verdict::Satisfiable(values.collect()))
            }
            SatResult::Unsat => Ok(Verdict::Unsatisfiable),
            SatResult::Unknown => Err(self.solver.get_reason_unknown().unwrap_or_default()),
        }
    }
}
