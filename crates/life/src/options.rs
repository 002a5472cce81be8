//! The options that apply to Life boards, and how they turn a target into an instance.

use std::path::PathBuf;
use std::sync::Arc;

use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::{QUESTION_HEADING, option, setting};

use super::formats::{KnownCells, RuleString, read_known_cells};
use super::verify::MAX_CELL_STEPS;
use super::{Board, Boundary, Constraints, Instance, InvalidInstance, MAX_STEPS, Rule, Symmetry};

/// The options that apply to Life boards. Only `unformed`, `smallest` and `deepest` affect instances that are already in memory.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// Life: the number of steps to go back. It overrides the file's.
    #[arg(long, value_name = "N")]
    pub delta: Option<u32>,
    /// Life: what lies beyond the edge. It overrides the file's.
    #[arg(long, value_name = "B")]
    pub boundary: Option<Boundary>,
    /// Life, on the infinite plane: how far beyond the target's box the start may reach. By default there is no limit.
    #[arg(long, value_name = "M")]
    pub margin: Option<u32>,
    /// Life: the rule, such as B36/S23 or B2-a/S12. It overrides the file's.
    #[arg(long)]
    #[doc(hidden)]
    pub rule: Option<String>,
    /// Life: in a multi-state pattern, treat state 0 as unspecified. The boundary then defaults to free.
    #[arg(long)]
    pub dont_care: bool,
    /// Life: allow at most this many live cells in the start.
    #[arg(long, value_name = "N")]
    pub max_population: Option<usize>,
    /// Life: the start's symmetry, about the centre of the box: C1 C2 C4 D2- D2| D2/ D2\ D4+ D4X D8.
    #[arg(long, value_name = "S", default_value = "C1", hide_default_value = true)]
    pub symmetry: Symmetry,
    /// Life: a pattern file with the start's known cells, in which ? marks an unknown cell.
    #[arg(long, value_name = "FILE")]
    pub start: Option<PathBuf>,
    /// Life: for a still life, an oscillator or a spaceship, require that it has not yet formed one generation before
    /// the target.
    #[arg(long, help_heading = QUESTION_HEADING)]
    pub unformed: bool,
    /// Life: find the exact start that has the fewest live cells. If N solutions are asked for, list the N smallest.
    #[arg(long, help_heading = QUESTION_HEADING)]
    pub smallest: bool,
    /// Life: find the earliest exact ancestor that the time limit allows. If delta is given, stop at that depth.
    #[arg(long, help_heading = QUESTION_HEADING)]
    pub deepest: bool,
}

impl Options {
    /// Applies the options that change the question to an instance.
    pub(super) fn ask(&self, instance: Instance) -> Result<Instance, InvalidInstance> {
        let instance = if self.unformed { instance.unformed()? } else { instance };
        let instance = if self.smallest { instance.smallest()? } else { instance };
        if self.deepest && instance.max_depth().is_none() {
            instance.deepest()
        } else {
            Ok(instance)
        }
    }
}

/// [`Options`] that have been checked, with the rule parsed and the known cells read.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(super) options: Options,
    pub(super) rule: Option<RuleString>,
    known_cells: Option<Arc<KnownCells>>,
}

/// A target as read from a file, before the options are applied.
pub(super) struct Target {
    pub(super) cells: Board,
    pub(super) mask: Option<Board>,
    pub(super) position: [i64; 2],
}

impl From<Board> for Target {
    fn from(cells: Board) -> Self {
        Self { cells, mask: None, position: [0, 0] }
    }
}

impl Settings {
    /// Checks the options and reads the known cells. Fails if the options could not be valid for any target.
    pub(super) fn new(options: &Options) -> Result<Self, Error> {
        let mut options = options.clone();
        if options.margin.is_some() {
            let boundary = *options.boundary.get_or_insert(Boundary::Infinite);
            require!(
                boundary == Boundary::Infinite,
                "{} needs {}",
                option("margin"),
                setting("boundary", "infinite")
            );
        }
        let rule = options.rule.as_deref().map(RuleString::read);
        if let Some(Err(cause)) = rule.clone().map(|parts| parts.rule.and(parts.boundary)) {
            return Err(Error::options(format!("{}: {cause}", option("rule"))));
        }
        let mut settings = Self { options, rule, known_cells: None };
        let Options { delta, deepest, start, .. } = &settings.options;
        // Building a one-cell instance catches the errors that do not depend on the target.
        let plain = Options { unformed: false, ..settings.options.clone() };
        let trial = Self { options: plain, ..settings.clone() }.build(
            Board::blank(1, 1).into(),
            delta.unwrap_or(1),
            Boundary::Infinite,
            Rule::CONWAY,
        );
        trial.map_err(Error::options)?;
        require!(!deepest || start.is_none(), "{}", InvalidInstance::ConstrainedDepth);
        let read =
            |path| read_known_cells(path).map_err(|cause| Error::input(cause).for_file(path));
        settings.known_cells = start.as_deref().map(read).transpose()?.map(Arc::new);
        Ok(settings)
    }

    /// Builds the instance for a target. `delta` and `rule` come from the file, and are used unless an option overrides
    /// them.
    pub(super) fn instance(
        &self,
        target: impl Into<Target>,
        delta: u32,
        boundary: Boundary,
        rule: Result<Rule, String>,
    ) -> Result<Instance, String> {
        let rule = self.rule.as_ref().map_or(rule, |parts| parts.rule.clone())?;
        let delta =
            self.options.delta.unwrap_or(if self.options.deepest { MAX_STEPS } else { delta });
        let instance =
            self.build(target.into(), delta, boundary, rule).map_err(|cause| cause.to_string())?;
        match instance.cell_steps() {
            ..=MAX_CELL_STEPS => Ok(instance),
            work => Err(format!(
                "the board is too large: its cells times its delta make {work}, and the limit is {MAX_CELL_STEPS}"
            )),
        }
    }

    fn build(
        &self,
        target: Target,
        delta: u32,
        boundary: Boundary,
        rule: Rule,
    ) -> Result<Instance, InvalidInstance> {
        let Options { margin, max_population, symmetry, .. } = self.options;
        let mut instance =
            Instance::new(target.cells, delta, boundary)?.with_rule(rule)?.at(target.position);
        if let Some(mask) = target.mask {
            instance = instance.with_mask(mask)?;
        }
        if let Some(margin) = margin {
            instance = instance.with_margin(margin)?;
        }
        let known =
            self.known_cells.as_ref().map(|known| known.relative_to(target.position).collect());
        let constraints =
            Constraints { max_population, symmetry, known: known.unwrap_or_default() };
        self.options.ask(instance.with_constraints(constraints)?)
    }
}
