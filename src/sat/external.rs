//! Any DIMACS solver, as a program that is given a file and prints `s` and `v` lines.

use std::io::{BufRead, BufReader, Read, Write};
use std::str::FromStr;
use std::time::Duration;

use portfolio_encodings::text::write_clauses;
use portfolio_encodings::{Cnf, Lit, Model};

use super::solver::{Budget, SatResult, Solver, SolverError, refuse_incremental};
use crate::child::{ChildOutput, CommandLine};

/// How a failure starts when the solver has lied.
pub(crate) const FALSE_MODEL: &str = "its model does not satisfy the formula";

/// Room for one line with every variable, at 12 bytes each, or for a long comment.
const SPARE_BYTES: u64 = 1 << 20;

/// An outside solver, parsed from `NAME=COMMAND`. The command is split as a shell would split it, and no
/// shell runs it. `{}` stands for the formula's path, which is otherwise the last argument.
#[derive(Clone, Debug)]
pub struct External {
    pub(crate) name: &'static str,
    command: CommandLine,
}

impl FromStr for External {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, command) = text.split_once('=').ok_or("expected NAME=COMMAND")?;
        let is_plain = |c: char| c.is_alphanumeric() || "-_.+".contains(c);
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
            return Err(
                "a name starts with a letter or digit, and may also have -, _, . and +".into()
            );
        }
        let command = command.parse::<CommandLine>()?.naming_the_file();
        // A method's name lasts as long as the program, and there are few of these.
        Ok(Self { name: name.to_owned().leak(), command })
    }
}

impl std::fmt::Display for External {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}={}", self.name, self.command)
    }
}

pub(super) struct ExternalSolver {
    command: CommandLine,
    cnf: Cnf,
    child_time: Duration,
}

impl ExternalSolver {
    pub(super) fn new(external: &External, cnf: Cnf) -> Self {
        Self { command: external.command.clone(), cnf, child_time: Duration::ZERO }
    }
}

impl Solver for ExternalSolver {
    fn new_variable(&mut self) -> Lit {
        self.cnf.fresh()
    }

    fn add_clause(&mut self, clause: &[Lit]) {
        self.cnf.add(clause.iter().copied());
    }

    fn solve(&mut self, assumptions: &[Lit], budget: &Budget) -> Result<SatResult, SolverError> {
        refuse_incremental(assumptions, budget)?;
        let (cnf, variables) = (&self.cnf, self.cnf.variable_count());
        let write = |mut out: &mut dyn Write| write_clauses(&mut out, cnf);
        let read = move |output| read_reply(output, variables);
        let ChildOutput { reply, ending, cpu_time } =
            self.command.run(".cnf", write, read, &budget.stop).map_err(SolverError::Failed)?;
        self.child_time += cpu_time;
        let satisfies = |model: &Model| cnf.clauses().all(|c| c.iter().any(|&l| model.holds(l)));
        match reply {
            None => Ok(SatResult::Unknown),
            Some(None) => {
                Err(SolverError::Failed(format!("it ended without an answer ({ending})")))
            }
            Some(Some(SatResult::Satisfiable(model))) if !satisfies(&model) => {
                Err(SolverError::Failed(FALSE_MODEL.into()))
            }
            Some(Some(result)) => Ok(result),
        }
    }

    fn child_time(&self) -> Duration {
        self.child_time
    }
}

/// Returns as soon as the answer is whole, so a solver that then hangs is still heard.
fn read_reply(output: impl Read, variables: usize) -> Option<SatResult> {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    let (mut values, mut is_satisfiable, mut is_whole) = (vec![false; variables], false, false);
    while !(is_satisfiable && is_whole) {
        line.clear();
        let longest = SPARE_BYTES + 12 * variables as u64;
        if output.by_ref().take(longest).read_until(b'\n', &mut line).unwrap_or(0) == 0 {
            break;
        }
        let line = String::from_utf8_lossy(&line);
        match line.trim_end().split_once([' ', '\t']).map(|(kind, rest)| (kind, rest.trim())) {
            Some(("s", "UNSATISFIABLE")) => return Some(SatResult::Unsatisfiable(Vec::new())),
            Some(("s", "SATISFIABLE")) => is_satisfiable = true,
            Some(("v", literals)) => {
                for literal in
                    literals.split_whitespace().filter_map(|word| word.parse::<i64>().ok())
                {
                    is_whole |= literal == 0;
                    let index = (literal.unsigned_abs() as usize).wrapping_sub(1);
                    values.get_mut(index).into_iter().for_each(|value| *value = literal > 0);
                }
            }
            _ => {}
        }
    }
    is_satisfiable.then(|| SatResult::Satisfiable(values.into_iter().collect()))
}
