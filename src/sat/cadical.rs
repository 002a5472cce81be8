//! CaDiCaL, in this process.

use cadical_sys::{CaDiCal, Status, Terminator};
use portfolio_encodings::Cnf;

use super::solver::{Loader, Phase, Solver, Verdict};
use crate::race::Stop;

const LARGEST_SEED: u64 = 2_000_000_000;

pub(super) struct Cadical {
    solver: CaDiCal,
    loader: Loader,
}

impl Cadical {
    pub(super) fn new(seed: u64, phase: Phase) -> Self {
        let mut solver = CaDiCal::new();
        solver.set("seed", (seed % LARGEST_SEED) as i32);
        solver.set("phase", 0);
        solver.set("forcephase", (phase == Phase::AlwaysFalse).into());
        Self { solver, loader: Loader::default() }
    }
}

impl Solver for Cadical {
    fn solve(&mut self, cnf: &Cnf, stop: &Stop) -> Result<Verdict, String> {
        let (solver, variables) = (&mut self.solver, cnf.variable_count() as i32);
        solver.resize(variables);
        let is_loaded = self.loader.load(cnf, stop, |clause| {
            clause.iter().for_each(|literal| solver.add(literal.dimacs()));
            solver.add(0);
        });
        if !is_loaded {
            return Ok(Verdict::Stopped);
        }
        solver.connect_terminator(WhenDue(stop.clone()));
        Ok(match solver.solve() {
            Status::SATISFIABLE => {
                Verdict::Satisfiable((1..=variables).map(|v| solver.val(v) > 0).collect())
            }
            Status::UNSATISFIABLE => Verdict::Unsatisfiable,
            Status::UNKNOWN => Verdict::Stopped,
        })
    }
}

struct WhenDue(Stop);

impl Terminator for WhenDue {
    fn terminated(&mut self) -> bool {
        self.0.is_due()
    }
}
