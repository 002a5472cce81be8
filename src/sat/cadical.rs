//! CaDiCaL, in this process.

use std::path::Path;

use cadical_sys::{CaDiCal, Status, Terminator};
use portfolio_encodings::{Cnf, Lit};

use super::solver::{Loader, Solver, Tuning, Verdict};
use crate::race::Stop;

const LARGEST_SEED: u64 = 2_000_000_000;

/// Fitted on random 25x25 tori, by CaDiCaL's own count of work.
const LATTICE: &[(&str, i32)] = &[
    ("forcephase", 1),
    // Scores with a long memory, which spread to the neighbours of each conflict.
    ("stabilizeonly", 1),
    ("scorefactor", 985),
    ("bumpreasondepth", 3),
    ("bumpreasonlimit", 1000),
    ("bumpreasonrate", 10_000),
    // The pauses between turns are restarts enough.
    ("reluctantint", 16_384),
    // These cost more than they save.
    ("shrink", 0),
    ("chrono", 0),
    ("eagersubsume", 0),
    ("otfs", 0),
];

pub(crate) struct Cadical {
    solver: CaDiCal,
    loader: Loader,
    is_tracing: bool,
}

impl Cadical {
    pub(crate) fn new(seed: u64, tuning: Tuning) -> Self {
        let mut solver = CaDiCal::new();
        let options = match tuning {
            Tuning::General => &[][..],
            Tuning::Guided => &[("forcephase", 1)],
            Tuning::Lattice => {
                solver.configure("plain");
                LATTICE
            }
        };
        let common = [("quiet", 1), ("phase", 0), ("seed", (seed % LARGEST_SEED) as i32)];
        for &(name, value) in common.iter().chain(options) {
            solver.set(name, value);
        }
        Self { solver, loader: Loader::default(), is_tracing: false }
    }

    /// Writes an LRAT proof as it goes. The first `clauses` come from a DIMACS file, since only
    /// then does the proof number them as that file does.
    pub(super) fn tracing(
        mut self,
        dimacs: &Path,
        clauses: usize,
        proof: &Path,
    ) -> Result<Self, String> {
        let (dimacs, proof) = dimacs.to_str().zip(proof.to_str()).ok_or("the path is not UTF-8")?;
        let solver = &mut self.solver;
        solver.set("lrat", 1);
        solver.set("binary", 0);
        // Factoring adds variables, whose clauses do not follow by unit propagation.
        solver.set("factor", 0);
        if !solver.trace_proof2(proof) {
            return Err(format!("cannot write {proof}"));
        }
        solver.read_dimacs2(dimacs, &mut 0, 1)?;
        Ok(Self { loader: Loader::after(clauses), is_tracing: true, ..self })
    }

    /// [`Solver::solve`], with some literals taken to hold for this call alone.
    pub(crate) fn solve_assuming(&mut self, cnf: &Cnf, assumed: &[Lit], stop: &Stop) -> Verdict {
        let (solver, variables) = (&mut self.solver, cnf.variable_count() as i32);
        solver.resize(variables);
        let is_loaded = self.loader.load(cnf, stop, |clause| {
            clause.iter().for_each(|literal| solver.add(literal.dimacs()));
            solver.add(0);
        });
        if !is_loaded {
            return Verdict::Stopped;
        }
        assumed.iter().for_each(|literal| solver.assume(literal.dimacs()));
        solver.connect_terminator(WhenDue(stop.clone()));
        match solver.solve() {
            Status::SATISFIABLE => {
                Verdict::Satisfiable((1..=variables).map(|v| solver.val(v) > 0).collect())
            }
            Status::UNSATISFIABLE => {
                if self.is_tracing {
                    solver.flush_proof_trace(false);
                }
                Verdict::Unsatisfiable
            }
            Status::UNKNOWN => Verdict::Stopped,
        }
    }

    /// Whether the refutation that the last call found rests on this assumption.
    pub(crate) fn relied_on(&mut self, assumed: Lit) -> bool {
        self.solver.failed(assumed.dimacs())
    }
}

impl Solver for Cadical {
    fn solve(&mut self, cnf: &Cnf, stop: &Stop) -> Result<Verdict, String> {
        Ok(self.solve_assuming(cnf, &[], stop))
    }
}

struct WhenDue(Stop);

impl Terminator for WhenDue {
    fn terminated(&mut self) -> bool {
        self.0.is_due()
    }
}
