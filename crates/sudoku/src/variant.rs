//! Converts between a [`Puzzle`] and the [`Variant`] that describes all its rules.

use std::sync::Arc;

use portfolio_puzzle::Grid;
use portfolio_variants::geometry::boxes;
use portfolio_variants::{Clue, Rule, Variant};

use crate::bits::ones;
use crate::{InvalidPuzzle, Puzzle, Shape};

/// What a variant has beyond the shape and the givens of a standard puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Extras {
    pub(crate) variant: Variant,
    /// Whether the regions are the boxes of the puzzle's shape.
    pub(crate) has_boxes: bool,
    pub(crate) notes: Notes,
}

/// What a file says about a variant, apart from its rules. A missing text is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Notes {
    pub(crate) title: String,
    pub(crate) author: String,
    /// The setter's own statement of the rules.
    pub(crate) ruleset: String,
    /// Whether the file had drawings that belong to no known rule.
    pub(crate) had_drawings: bool,
}

impl Puzzle {
    /// Creates a puzzle from a variant. One that has only givens and boxes becomes a standard puzzle.
    #[doc(hidden)]
    pub fn from_variant(variant: Variant) -> Self {
        let side = variant.side();
        let shapes = (2..side).filter_map(|height| Shape::new(height, side / height));
        let boxed = shapes
            .filter(|shape| shape.side() == side)
            .find(|shape| variant.regions() == boxes(side, shape.box_height()));
        let shape = boxed.or(Shape::of_side(side)).unwrap_or(Shape::without_boxes(side));
        let standard = Self::unchecked(shape, Grid::from_cells(side, &variant.givens()));
        if boxed.is_some() && variant.clues().iter().all(|clue| clue.rule == Rule::Given) {
            return standard;
        }
        let extras = Extras { variant, has_boxes: boxed.is_some(), notes: Notes::default() };
        standard.with_extras(Some(Arc::new(extras)))
    }

    /// Describes the puzzle as a variant, even if it has the standard rules.
    ///
    /// # Errors
    /// If the puzzle has more than 16 rows, or a cell with no pencil mark.
    #[doc(hidden)]
    pub fn to_variant(&self) -> Result<Variant, InvalidPuzzle> {
        if let Some(variant) = self.variant() {
            return Ok(variant.clone());
        }
        let shape = self.shape();
        let clue = |(cell, mask): (usize, u64)| {
            let rule = if mask.is_power_of_two() { Rule::Given } else { Rule::Candidates };
            let digits = Vec::from_iter(ones(mask).map(|bit| bit as u32 + 1));
            (mask != shape.all_digits()).then(|| Clue::new(rule, [cell], digits))
        };
        let clues = self.allowed().into_iter().enumerate().filter_map(clue).collect();
        Variant::new(shape.side(), &boxes(shape.side(), shape.box_height()), clues)
            .map_err(InvalidPuzzle)
    }

    /// Returns the puzzle with further clues.
    ///
    /// # Errors
    /// If a clue is malformed, or the puzzle has more than 16 rows.
    pub fn with_clues(self, clues: impl IntoIterator<Item = Clue>) -> Result<Self, InvalidPuzzle> {
        let variant = self.to_variant()?;
        let extended = variant.with_clues(variant.clues().iter().cloned().chain(clues));
        Ok(self.replaced_by(extended.map_err(InvalidPuzzle)?))
    }

    /// Returns the puzzle with irregular regions in place of its boxes. `regions` labels each cell with its region, or
    /// with `None` if it is in no region.
    ///
    /// # Errors
    /// If a region does not have one cell for each digit, or the puzzle has more than 16 rows.
    pub fn with_regions(self, regions: &[Option<u8>]) -> Result<Self, InvalidPuzzle> {
        let variant = self.to_variant()?;
        let changed = Variant::new(variant.side(), regions, variant.clues().to_vec());
        Ok(self.replaced_by(changed.map_err(InvalidPuzzle)?))
    }

    /// Returns a variant's clues, including its givens. A standard puzzle has only its [givens](Puzzle::givens), and
    /// returns none.
    pub fn clues(&self) -> &[Clue] {
        self.variant().map_or(&[], Variant::clues)
    }

    /// Returns a puzzle that has the rules of `variant`, and this puzzle's title and author.
    #[doc(hidden)]
    pub fn replaced_by(&self, variant: Variant) -> Self {
        Self::from_variant(variant).with_notes(self.notes().cloned().unwrap_or_default())
    }

    /// Returns the puzzle's rules, unless they are the standard ones.
    #[inline]
    #[doc(hidden)]
    pub fn variant(&self) -> Option<&Variant> {
        self.extras().map(|extras| &extras.variant)
    }

    pub(crate) fn notes(&self) -> Option<&Notes> {
        self.extras().map(|extras| &extras.notes)
    }

    /// Attaches notes to a variant. A standard puzzle has no room for them.
    pub(crate) fn with_notes(self, notes: Notes) -> Self {
        let extras = self.extras().map(|extras| Arc::new(Extras { notes, ..extras.clone() }));
        self.with_extras(extras)
    }

    /// Returns whether the regions are the boxes of the puzzle's shape.
    #[inline]
    pub(crate) fn has_boxes(&self) -> bool {
        self.extras().is_none_or(|extras| extras.has_boxes)
    }
}
