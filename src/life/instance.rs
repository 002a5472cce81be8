//! One reverse-Life puzzle: a rule, a region for each generation, and a target with its mask.

use serde::Serialize;

use super::{Board, Rule};

const MOST_STEPS: u32 = 1000;

/// What lies beyond a board's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Boundary {
    /// The edges wrap.
    Torus,
    /// The cells beyond are always dead.
    Dead,
}

/// Why an [`Instance`] cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidInstance {
    /// The number of steps is out of range.
    #[error("delta is {0}, and must be from 1 to {MOST_STEPS}")]
    Delta(u32),
    /// The target has no rows or no columns.
    #[error("the board has no cells")]
    NoCells,
    /// The mask is not the target's size.
    #[error("the mask is not the size of the target")]
    MaskSize,
}

/// The cells of one generation that may be alive, placed relative to the target's first cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Region {
    pub(crate) top: isize,
    pub(crate) left: isize,
    pub(crate) height: usize,
    pub(crate) width: usize,
}

/// A board to run backwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    target: Board,
    mask: Option<Board>,
    delta: u32,
    boundary: Boundary,
    rule: Rule,
}

impl Instance {
    /// The puzzle of reaching `target` in `delta` steps of Conway's rule.
    ///
    /// # Errors
    /// If `delta` is not from 1 to 1,000, or the board has no cells.
    pub fn new(target: Board, delta: u32, boundary: Boundary) -> Result<Self, InvalidInstance> {
        if !(1..=MOST_STEPS).contains(&delta) {
            return Err(InvalidInstance::Delta(delta));
        }
        if target.area() == 0 {
            return Err(InvalidInstance::NoCells);
        }
        Ok(Self { target, mask: None, delta, boundary, rule: Rule::CONWAY })
    }

    /// Only the target's cells that are alive in `mask` must come out right.
    ///
    /// # Errors
    /// If the mask is not the target's size.
    pub fn with_mask(self, mask: Board) -> Result<Self, InvalidInstance> {
        if mask.size() != self.target.size() {
            return Err(InvalidInstance::MaskSize);
        }
        Ok(Self { mask: Some(mask), ..self })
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

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    pub(crate) fn wraps(&self) -> bool {
        self.boundary == Boundary::Torus
    }

    pub(crate) fn mask(&self) -> Option<&Board> {
        self.mask.as_ref()
    }

    /// The region of each generation, from the start's to the target's.
    pub(crate) fn regions(&self) -> impl Iterator<Item = Region> + use<> {
        let (height, width) = self.target.size();
        std::iter::repeat_n(Region { top: 0, left: 0, height, width }, self.delta as usize + 1)
    }

    /// The state that a cell of the target must have, if it matters.
    #[inline]
    pub(crate) fn required(&self, row: usize, column: usize) -> Option<bool> {
        let matters = self.mask.as_ref().is_none_or(|mask| mask.get(row, column));
        matters.then(|| self.target.get(row, column))
    }
}
