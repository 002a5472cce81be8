//! One reverse Life puzzle: a target and its mask, a rule, a boundary, a number of steps, and any constraints.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::cells::Cell;
use super::unformed::{FormedCells, formed_cells};
use super::{Board, Boundary, Constraints, Feature, Region, Rule, Symmetry};

/// The largest delta that an instance may have.
pub(crate) const MAX_STEPS: u32 = 1000;
/// The farthest that a start may extend beyond the target's box, in cells.
pub(crate) const MAX_MARGIN: u32 = 1000;

/// The longest period at which a pattern is recognised as periodic.
pub(crate) const MAX_PERIOD: u32 = 256;

/// Why an [`Instance`] cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidInstance {
    /// The number of steps is out of range.
    #[error("delta is {0}, and must be from 1 to {MAX_STEPS}")]
    Delta(u32),
    /// The target has no rows or no columns.
    #[error("the board has no cells")]
    NoCells,
    /// The mask is not the target's size.
    #[error("the mask is not the size of the target")]
    MaskSize,
    /// The margin is too wide.
    #[error("the margin is {0}, and must be at most {MAX_MARGIN}")]
    Margin(u32),
    /// A margin was given with a boundary other than [`Boundary::Infinite`].
    #[error("a margin needs the infinite boundary, and this one is {0}")]
    MarginOn(Boundary),
    /// The rule has B0, and the boundary is [`Boundary::Infinite`].
    #[error("{0} has B0, so it would fill the infinite plane: choose another boundary")]
    FillsThePlane(Rule),
    /// The symmetry turns rows into columns, which this box does not allow.
    #[error(
        "the symmetry {0} needs a square box or, on the infinite plane, sides that are both odd or both even"
    )]
    NotSquare(Symmetry),
    /// A cell that is known to be alive lies outside every possible start.
    #[error("the known cell at row {}, column {}, counting from 1, lies off the board", .0 + 1, .1 + 1)]
    OffTheBoard(isize, isize),
    /// The deepest ancestor was asked for together with a margin, constraints or the smallest start.
    #[error(
        "the deepest ancestor cannot be combined with the smallest start, a margin or constraints"
    )]
    ConstrainedDepth,
    /// The target must not have formed, but it has unspecified cells, or it is not periodic.
    #[error(
        "an unformed target must have no unspecified cells, and must be made of still lifes, oscillators or spaceships that repeat within {MAX_PERIOD} generations on its own board"
    )]
    NotPeriodic,
}

/// What makes one solution better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Objective {
    /// Having fewer live cells.
    Smallest,
    /// Lying more steps back. A start at any depth up to this limit is a solution, and the instance's `delta` is 1.
    Deepest(u32),
}

/// A target board to run backwards, with its rule, boundary and number of steps.
#[derive(Clone, Debug, Eq)]
pub struct Instance {
    target: Board,
    mask: Option<Board>,
    delta: u32,
    boundary: Boundary,
    margin: Option<u32>,
    rule: Rule,
    position: [i64; 2],
    constraints: Option<Box<Constraints>>,
    formed_cells: Option<FormedCells>,
    objective: Option<Objective>,
}

/// Equality ignores the board's position on the plane, which does not affect the puzzle.
impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            target,
            mask,
            delta,
            boundary,
            margin,
            rule,
            position: _,
            constraints,
            formed_cells,
            objective,
        } = self;
        (target, mask, *delta) == (&other.target, &other.mask, other.delta)
            && (*boundary, *margin, *rule) == (other.boundary, other.margin, other.rule)
            && (constraints, *objective) == (&other.constraints, other.objective)
            && *formed_cells == other.formed_cells
    }
}

impl Instance {
    /// Creates the puzzle of reaching `target` in `delta` steps of Conway's rule.
    ///
    /// # Errors
    /// If `delta` is not from 1 to 1,000, or the board has no cells.
    pub fn new(target: Board, delta: u32, boundary: Boundary) -> Result<Self, InvalidInstance> {
        if !(1..=MAX_STEPS).contains(&delta) {
            return Err(InvalidInstance::Delta(delta));
        }
        if target.area() == 0 {
            return Err(InvalidInstance::NoCells);
        }
        Ok(Self {
            target,
            mask: None,
            delta,
            boundary,
            margin: None,
            rule: Rule::CONWAY,
            position: [0, 0],
            constraints: None,
            formed_cells: None,
            objective: None,
        })
    }

    /// Sets which cells of the box must come out right: those that are alive in `mask`. The others are unspecified.
    ///
    /// # Errors
    /// If the mask is not the target's size.
    pub fn with_mask(self, mask: Board) -> Result<Self, InvalidInstance> {
        if mask.size() != self.target.size() {
            return Err(InvalidInstance::MaskSize);
        }
        Self { mask: Some(mask).filter(|mask| mask.population() < mask.area()), ..self }
            .with_formed_cells_updated()
    }

    /// Replaces the rule.
    ///
    /// # Errors
    /// If the rule has B0 and the boundary is infinite.
    pub fn with_rule(self, rule: Rule) -> Result<Self, InvalidInstance> {
        if self.boundary == Boundary::Infinite && rule.lives(false, 0) {
            return Err(InvalidInstance::FillsThePlane(rule));
        }
        Self { rule, ..self }.with_formed_cells_updated()
    }

    /// Restricts the start to within `margin` cells of the target's box. By default it may lie anywhere.
    ///
    /// # Errors
    /// If the boundary is not infinite, or the margin is over 1,000.
    pub fn with_margin(self, margin: u32) -> Result<Self, InvalidInstance> {
        match self.boundary {
            _ if margin > MAX_MARGIN => Err(InvalidInstance::Margin(margin)),
            _ if self.max_depth().is_some() => Err(InvalidInstance::ConstrainedDepth),
            Boundary::Infinite => Ok(Self { margin: Some(margin), ..self }),
            other => Err(InvalidInstance::MarginOn(other)),
        }
    }

    /// Requires the start to satisfy `constraints`.
    ///
    /// # Errors
    /// If the box cannot have the symmetry, or a cell that must be alive lies off the board.
    pub fn with_constraints(self, constraints: Constraints) -> Result<Self, InvalidInstance> {
        if constraints == Constraints::default() {
            return Ok(Self { constraints: None, ..self });
        }
        let (height, width) = self.target.size();
        let is_infinite = self.boundary == Boundary::Infinite;
        let can_transpose = height == width || is_infinite && height % 2 == width % 2;
        if constraints.symmetry.transposes() && !can_transpose {
            return Err(InvalidInstance::NotSquare(constraints.symmetry));
        }
        let board = if is_infinite { self.frame().grown(MAX_MARGIN) } else { self.region(0, 0) };
        for (&(row, column), &alive) in &constraints.known {
            if alive && !board.contains(row, column) {
                return Err(InvalidInstance::OffTheBoard(row, column));
            }
        }
        if self.max_depth().is_some() {
            return Err(InvalidInstance::ConstrainedDepth);
        }
        Ok(Self { constraints: Some(Box::new(constraints)), ..self })
    }

    /// Requires that the target has not yet formed in the generation before it. That generation must differ from the
    /// target's own previous phase, in a live cell of that phase or next to one.
    ///
    /// # Errors
    /// If the target has unspecified cells, or is not made of still lifes, oscillators and spaceships.
    pub fn unformed(self) -> Result<Self, InvalidInstance> {
        Ok(Self { formed_cells: Some(formed_cells(&self)?), ..self })
    }

    fn with_formed_cells_updated(self) -> Result<Self, InvalidInstance> {
        if self.formed_cells.is_some() { self.unformed() } else { Ok(self) }
    }

    /// If the target must not have formed, returns the states that the generation before it must not all have.
    pub(crate) fn formed_cells(&self) -> Option<&[(Cell, bool)]> {
        self.formed_cells.as_deref().map(Vec::as_slice)
    }

    /// Returns whether a start must do more than reach the target.
    pub(crate) fn is_constrained(&self) -> bool {
        self.constraints.is_some() || self.formed_cells.is_some()
    }

    /// Asks for the solution with the fewest live cells. On the infinite plane with no margin, the minimum is over
    /// starts of any size.
    ///
    /// # Errors
    /// If the instance already asks for the deepest ancestor.
    pub fn smallest(self) -> Result<Self, InvalidInstance> {
        match self.max_depth() {
            Some(_) => Err(InvalidInstance::ConstrainedDepth),
            None => Ok(Self { objective: Some(Objective::Smallest), ..self }),
        }
    }

    /// Asks for the ancestor that lies the most steps back, up to delta. [`Instance::depth_of`] gives an answer's
    /// depth.
    ///
    /// # Errors
    /// If the instance has a margin or constraints, or already asks for the smallest start or the deepest ancestor.
    pub fn deepest(self) -> Result<Self, InvalidInstance> {
        if self.margin.is_some() || self.constraints.is_some() || self.objective.is_some() {
            return Err(InvalidInstance::ConstrainedDepth);
        }
        Ok(Self { objective: Some(Objective::Deepest(self.delta)), delta: 1, ..self })
    }

    /// Returns what the instance asks for beyond a plain start under a totalistic rule.
    pub(crate) fn features(&self) -> impl Iterator<Item = Feature> + use<> {
        // Every field is named, so that a new one does not compile until it is either given a feature or ignored here.
        let Self {
            target: _,
            delta: _,
            boundary: _,
            position: _,
            mask,
            margin,
            rule,
            constraints,
            formed_cells,
            objective,
        } = self;
        let Constraints { max_population, symmetry, known } =
            constraints.as_deref().unwrap_or(Constraints::NONE);
        let features = [
            (mask.is_some(), Feature::Mask),
            (margin.is_some(), Feature::Margin),
            (!rule.is_totalistic(), Feature::NonTotalisticRule),
            (max_population.is_some(), Feature::MaxPopulation),
            (*symmetry != Symmetry::C1, Feature::Symmetry),
            (!known.is_empty(), Feature::KnownCells),
            (formed_cells.is_some(), Feature::Unformed),
        ];
        let objective = objective.map(|objective| match objective {
            Objective::Smallest => Feature::Smallest,
            Objective::Deepest(_) => Feature::Deepest,
        });
        features
            .into_iter()
            .filter_map(|(is_present, feature)| is_present.then_some(feature))
            .chain(objective)
    }

    /// Returns the constraints on the start, or `None` if there are none.
    pub fn constraints(&self) -> Option<&Constraints> {
        self.constraints.as_deref()
    }

    pub(crate) fn objective(&self) -> Option<Objective> {
        self.objective
    }

    /// Returns the depth limit if the instance asks for the deepest ancestor, and otherwise `None`.
    pub(crate) fn max_depth(&self) -> Option<u32> {
        match self.objective {
            Some(Objective::Deepest(limit)) => Some(limit),
            _ => None,
        }
    }

    /// Returns a copy with no objective and the given delta, which must be from 1 to [`MAX_STEPS`].
    pub(crate) fn at_delta(&self, delta: u32) -> Self {
        Self { delta, objective: None, ..self.clone() }
    }

    /// Creates an instance for another target, with the same rule and boundary but no mask, constraints or objective.
    /// `margin` applies only on the infinite plane.
    pub(crate) fn for_target(
        &self,
        target: Board,
        delta: u32,
        margin: u32,
    ) -> Result<Self, String> {
        let instance =
            Self::new(target, delta, self.boundary).map_err(|cause| cause.to_string())?;
        Ok(Self {
            rule: self.rule,
            margin: (self.boundary == Boundary::Infinite).then_some(margin),
            ..instance
        })
    }

    /// Returns the narrowest margin that is worth searching: delta + 1, or more if the known cells need it.
    pub(crate) fn initial_margin(&self) -> u32 {
        self.reach(&self.known_live_cells()).max(self.delta + 1).min(MAX_MARGIN)
    }

    /// Returns the instance with this margin if it is unbounded, and otherwise unchanged.
    pub(crate) fn with_default_margin(&self, margin: u32) -> Self {
        let margin = self.is_unbounded().then_some(margin.min(MAX_MARGIN));
        Self { margin: self.margin.or(margin), ..self.clone() }
    }

    /// Places the target's top left cell at this row and column of the plane.
    #[must_use]
    pub fn at(self, position: [i64; 2]) -> Self {
        Self { position, ..self }
    }

    /// Returns the row and column of the target's top left cell in Golly's coordinates. RLE answers are placed by it.
    pub fn position(&self) -> [i64; 2] {
        self.position
    }

    /// The board to be reached.
    pub fn target(&self) -> &Board {
        &self.target
    }

    /// The number of steps from the start to the target.
    pub fn delta(&self) -> u32 {
        self.delta
    }

    /// What lies beyond the edge.
    pub fn boundary(&self) -> Boundary {
        self.boundary
    }

    /// Returns how far the start may extend beyond the box, if [`Instance::with_margin`] has set a limit.
    pub fn margin(&self) -> Option<u32> {
        self.margin
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// Returns the number of cells by which `start` extends beyond the target's box on each side.
    pub fn overhang(&self, start: &Board) -> u32 {
        (start.height().saturating_sub(self.target.height()) / 2) as u32
    }

    /// Returns the row and column of a start's top left cell, relative to the target's.
    pub(crate) fn origin(&self, start: &Board) -> [i64; 2] {
        [-i64::from(self.overhang(start)); 2]
    }

    /// Returns whether a start may extend beyond the box.
    pub(crate) fn is_on_the_plane(&self) -> bool {
        matches!(self.boundary, Boundary::Free | Boundary::Infinite)
    }

    pub(crate) fn wraps(&self) -> bool {
        self.boundary == Boundary::Torus
    }

    /// Returns whether a start may be of any size, so that no finite search covers every start.
    pub(crate) fn is_unbounded(&self) -> bool {
        self.boundary == Boundary::Infinite && self.margin.is_none()
    }

    /// Returns the cells that must come out right, or `None` if they all must.
    pub fn mask(&self) -> Option<&Board> {
        self.mask.as_ref()
    }

    pub(crate) fn space(&self) -> portfolio_automaton::Space {
        portfolio_automaton::Space {
            rule: self.rule,
            boundary: self.boundary,
            size: self.target.size(),
            position: self.position,
        }
    }

    /// Returns the target's box.
    pub(crate) fn frame(&self) -> Region {
        Region::of(&self.target)
    }

    /// Returns the cells that may be alive `step` steps after the start. `margin` is used only for unbounded instances.
    pub(crate) fn region(&self, step: u32, margin: u32) -> Region {
        self.frame().grown(match self.boundary {
            Boundary::Torus | Boundary::Dead => 0,
            Boundary::Free => self.delta - step,
            Boundary::Infinite => self.margin.unwrap_or(margin) + step,
        })
    }

    /// Estimates the number of cell updates in running a start to the target.
    pub(crate) fn cell_steps(&self) -> u64 {
        self.region(self.delta() / 2, 0).area() as u64 * u64::from(self.delta())
    }

    /// Estimates how long the verifier takes to run a start that is not blank.
    pub(crate) fn verification_time(&self) -> Duration {
        const NANOSECONDS_PER_CELL: u64 = 2;
        Duration::from_nanos(self.cell_steps().saturating_mul(NANOSECONDS_PER_CELL))
    }

    /// Returns the state that a cell must have after delta steps, or `None` if either state will do.
    #[inline]
    pub(crate) fn required(&self, row: isize, column: isize) -> Option<bool> {
        if !self.frame().contains(row, column) {
            return (self.boundary == Boundary::Infinite).then_some(false);
        }
        let matters = self.mask.as_ref().is_none_or(|mask| mask.at(row, column));
        matters.then(|| self.target.at(row, column))
    }

    /// Crops an unbounded instance's start to the smallest margin that holds it, so that a pattern gives the same
    /// answer whichever search found it. Other instances' starts are returned unchanged.
    pub(crate) fn trimmed(&self, start: Board) -> Board {
        if !self.is_unbounded() {
            return start;
        }
        let overhang = self.overhang(&start);
        let (height, width) = start.size();
        let from_edge = |(y, x): (usize, usize)| y.min(x).min(height - 1 - y).min(width - 1 - x);
        let empty_border = start.live_cells().map(from_edge).fold(overhang as usize, usize::min);
        let frame = self.frame();
        start.part(frame.grown(overhang - empty_border as u32).relative_to(frame.grown(overhang)))
    }
}
