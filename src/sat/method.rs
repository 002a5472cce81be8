//! A SAT solver as a method, for any puzzle that has an encoding.

use std::sync::Arc;

use portfolio_encodings::Model;

use super::encode::{Aim, Encode, Encoded, Scope};
use super::proving::{Proofs, Trace};
use super::solver::{Backend, Solver, Tuning, Verdict};
use super::{External, SplrCommand};
use crate::race::{Bid, Job, Method, Profile, Turn};

/// Each solution costs a solver a clause, so it leaves a count to a method this far ahead of it.
const HOPELESS_LEAD: u64 = 100_000;

/// One method for each back end and aim.
pub(crate) fn methods<P: Encode>(splr: Option<SplrCommand>) -> Vec<Box<dyn Method<P>>> {
    Backend::all(splr).iter().flat_map(|backend| for_each_aim(backend, None)).collect()
}

/// CaDiCaL on plain formulas. Before it gives a verdict, it hands in the proof.
pub(crate) fn proving_methods<P: Encode>(proofs: Arc<dyn Proofs<P>>) -> Vec<Box<dyn Method<P>>> {
    for_each_aim(&Backend::Cadical, Some(proofs))
}

pub(crate) fn external_method<P: Encode>(external: &External) -> Box<dyn Method<P>> {
    Box::new(Sat {
        backend: Backend::External(external.clone()),
        aim: Aim::Solutions,
        proofs: None,
    })
}

fn for_each_aim<P: Encode>(
    backend: &Backend,
    proofs: Option<Arc<dyn Proofs<P>>>,
) -> Vec<Box<dyn Method<P>>> {
    let method = |&aim| Sat { backend: backend.clone(), aim, proofs: proofs.clone() };
    P::AIMS.iter().map(|aim| Box::new(method(aim)) as Box<dyn Method<P>>).collect()
}

struct Sat<P> {
    backend: Backend,
    aim: Aim,
    proofs: Option<Arc<dyn Proofs<P>>>,
}

impl<P: Encode> Method<P> for Sat<P> {
    fn profile(&self) -> Profile {
        self.backend.profile()
    }

    fn unavailable(&self) -> Option<String> {
        self.backend.unavailable().map(str::to_owned)
    }

    fn bid(&self, instance: &P::Instance) -> Result<Bid, String> {
        let clauses = P::clause_count(instance, P::usual_scope(instance));
        let most = self.backend.most_clauses();
        if self.aim == Aim::Solutions && clauses > most {
            return Err(format!("it needs about {clauses} clauses, and the limit is {most}"));
        }
        // Whoever asks for a proof expects one, however the instance looks.
        let least = if self.proofs.is_some() { 0.5 } else { 0.0 };
        Ok(Bid::new(P::promise(instance, self.aim).max(least)))
    }

    fn turn(&self, turn: &mut Turn<'_, P>) -> Result<(), String> {
        let job = &turn.jobs()[0];
        let mut search = turn.resume::<Search<P>>();
        while !job.is_stopped() {
            search = match search {
                Some(search) => self.advance(search, job)?,
                None => self.begin(job, turn.seed())?.map(Box::new),
            };
        }
        search.into_iter().for_each(|search| turn.pause(search));
        Ok(())
    }
}

struct Search<P: Encode> {
    scope: Scope<P::Relaxation>,
    formula: Encoded,
    solver: Box<dyn Solver>,
    trace: Option<Trace>,
    solutions: u64,
}

impl<P: Encode> Sat<P> {
    /// `None` only if the job is now stopped.
    fn begin(&self, job: &Job<'_, P>, seed: u64) -> Result<Option<Search<P>>, String> {
        let fits =
            |&scope: &_| P::clause_count(job.instance(), scope) <= self.backend.most_clauses();
        let Some(scope) = P::next_scope(job, self.aim).filter(fits) else {
            job.give_up();
            return Ok(None);
        };
        let (formula, solver, trace) = match &self.proofs {
            Some(proofs) => {
                let formula = P::plain(job.instance(), scope);
                let (trace, solver) = Trace::begin::<P>(proofs.folder(), &formula, seed)?;
                (formula.into(), Box::new(solver) as Box<dyn Solver>, Some(trace))
            }
            None if !self.backend.is_trusted() => (
                P::plain(job.instance(), scope).into(),
                self.backend.solver(seed, P::TUNING)?,
                None,
            ),
            None => {
                let Some(formula) = P::encode(job, scope) else { return Ok(None) };
                let trusts_guesses = P::IS_GUIDED && job.solutions_wanted() == 1;
                let tuning = if trusts_guesses { Tuning::Guided } else { P::TUNING };
                (formula, self.backend.solver(seed, tuning)?, None)
            }
        };
        Ok(Some(Search { scope, formula, solver, trace, solutions: 0 }))
    }

    /// Takes a search to its next model, or to the end of the turn. Returns it unless it is over.
    fn advance(
        &self,
        mut search: Box<Search<P>>,
        job: &Job<'_, P>,
    ) -> Result<Option<Box<Search<P>>>, String> {
        if job.solutions_found() > search.solutions + HOPELESS_LEAD {
            job.give_up();
            return Ok(None);
        }
        match (search.solver.solve(&search.formula.cnf, job.stop())?, search.scope) {
            (Verdict::Stopped, _) => return Ok(Some(search)),
            (Verdict::Satisfiable(_), scope @ Scope::Relaxed(_))
            | (Verdict::Unsatisfiable, scope @ Scope::Narrowed(_)) => P::dismiss(job, scope),
            (Verdict::Satisfiable(model), _) => {
                search.offer(job, &model);
                return Ok(Some(search));
            }
            (Verdict::Unsatisfiable, _) if !self.backend.is_trusted() => match search.solutions {
                0 => job.allege_unsolvable(),
                _ => job.give_up(),
            },
            (Verdict::Unsatisfiable, _) if search.solutions > 0 => job.conclude(search.solutions),
            (Verdict::Unsatisfiable, scope) => {
                if let Some((proofs, trace)) = self.proofs.as_ref().zip(search.trace.take()) {
                    proofs.hand_in(job.instance(), scope, trace);
                }
                job.refute(&P::verdict(job.instance(), scope));
            }
        }
        Ok(None)
    }
}

impl<P: Encode> Search<P> {
    /// Offers the model's solution, and rules it out from now on.
    fn offer(&mut self, job: &Job<'_, P>, model: &Model) {
        let Encoded { cnf, answer } = &mut self.formula;
        let values: Vec<bool> = answer.iter().map(|&literal| model.holds(literal)).collect();
        cnf.add(answer.iter().zip(&values).map(|(literal, &value)| literal.is(!value)));
        self.solutions += 1;
        job.offer_numbered(P::decode(job.instance(), self.scope, &values), self.solutions);
    }
}
