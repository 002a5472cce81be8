//! A SAT solver as a method, for any puzzle that has an encoding.

use portfolio_encodings::{Cnf, Lit, Model};

use super::SplrCommand;
use super::solver::{Backend, Phase, Solver, Verdict};
use crate::race::{Bid, Job, Method, Problem, Profile, Turn};

/// Each solution costs a solver a clause, so it leaves a count to a method this far ahead of it.
const HOPELESS_LEAD: u64 = 100_000;

/// An instance as a formula.
pub(crate) struct Encoded {
    /// Its models are the solutions of the whole instance, and of nothing narrower.
    pub(crate) cnf: Cnf,
    /// Two models are the same solution exactly when they agree on these.
    pub(crate) answer: Vec<Lit>,
}

impl Encoded {
    /// Every back end first tries a variable as false. So renaming the variables of these literals
    /// makes them its first guess.
    pub(crate) fn trying_first(mut self, likely: &[Lit]) -> Self {
        let mut is_inverted = vec![false; self.cnf.variable_count()];
        for literal in likely.iter().filter(|literal| !literal.is_constant()) {
            is_inverted[literal.index()] = literal.dimacs() > 0;
        }
        let rename =
            |literal: Lit| literal.is(literal.is_constant() || !is_inverted[literal.index()]);
        self.cnf.invert(|variable| is_inverted[variable]);
        Self { cnf: self.cnf, answer: self.answer.into_iter().map(rename).collect() }
    }
}

/// A puzzle that SAT solvers can take.
pub(crate) trait Encode: Problem {
    /// Whether [`Encode::encode`] makes good guesses with [`Encoded::trying_first`].
    const IS_GUIDED: bool = false;

    /// About how many clauses [`Encode::encode`] would make.
    fn clause_count(instance: &Self::Instance) -> usize;
    /// The [`Bid::promise`] of a solver on this instance.
    fn promise(instance: &Self::Instance) -> f64;
    /// `None` if the turn ended during the work that comes before the formula.
    fn encode(job: &Job<'_, Self>) -> Option<Encoded>;
    /// `values` has one entry for each literal of [`Encoded::answer`].
    fn decode(instance: &Self::Instance, values: &[bool]) -> Self::Answer;
}

/// One method for each back end.
pub(crate) fn methods<P: Encode>(splr: Option<SplrCommand>) -> [Box<dyn Method<P>>; 3] {
    Backend::all(splr).map(|backend| Box::new(backend) as Box<dyn Method<P>>)
}

impl<P: Encode> Method<P> for Backend {
    fn profile(&self) -> Profile {
        self.profile()
    }

    fn unavailable(&self) -> Option<String> {
        self.unavailable().map(str::to_owned)
    }

    fn bid(&self, instance: &P::Instance) -> Result<Bid, String> {
        let (clauses, most) = (P::clause_count(instance), self.most_clauses());
        if clauses > most {
            return Err(format!("it needs about {clauses} clauses, and the limit is {most}"));
        }
        Ok(Bid::new(P::promise(instance)))
    }

    fn turn(&self, turn: &mut Turn<'_, P>) -> Result<(), String> {
        let job = &turn.jobs()[0];
        let mut search = match turn.resume::<Search>() {
            Some(search) => search,
            None => {
                let Some(formula) = P::encode(job) else { return Ok(()) };
                let trusts_guesses = P::IS_GUIDED && job.solutions_wanted() == 1;
                let phase = if trusts_guesses { Phase::AlwaysFalse } else { Phase::Learnt };
                Box::new(Search { formula, solver: self.solver(turn.seed(), phase)?, solutions: 0 })
            }
        };
        search.enumerate(job)?;
        turn.pause(search);
        Ok(())
    }
}

struct Search {
    formula: Encoded,
    solver: Box<dyn Solver>,
    solutions: u64,
}

impl Search {
    /// Offers solution after solution. The race stops the job when it has enough.
    fn enumerate<P: Encode>(&mut self, job: &Job<'_, P>) -> Result<(), String> {
        while !job.is_stopped() {
            if job.solutions_found() > self.solutions + HOPELESS_LEAD {
                job.give_up();
                break;
            }
            match self.solver.solve(&self.formula.cnf, job.stop())? {
                Verdict::Satisfiable(model) => {
                    let solution = P::decode(job.instance(), &self.exclude(&model));
                    job.offer_numbered(solution, self.solutions);
                }
                Verdict::Unsatisfiable => job.conclude(self.solutions),
                Verdict::Stopped => {}
            }
        }
        Ok(())
    }

    /// Counts the model's solution, rules it out from now on, and returns its values.
    fn exclude(&mut self, model: &Model) -> Vec<bool> {
        let Encoded { cnf, answer } = &mut self.formula;
        let values: Vec<bool> = answer.iter().map(|&literal| model.holds(literal)).collect();
        cnf.add(answer.iter().zip(&values).map(|(literal, &value)| literal.is(!value)));
        self.solutions += 1;
        values
    }
}
