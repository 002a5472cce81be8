//! One step of a solving path.

use portfolio_sudoku::bits::ones;
use portfolio_sudoku::sliced::{CELLS, Mark, Marks};

use super::RatingTenths;
use super::position::{BOXES, COLUMNS, CellSet, Group, ROWS, iter_cells};
use crate::deduction::{Deduction, Unit};

/// A set of units, with one bit per unit.
pub(super) type UnitSet = u32;

/// Returns the units that the groups belong to. A cell's group belongs to none.
pub(super) fn units_of_groups(groups: impl IntoIterator<Item = Group>) -> UnitSet {
    groups
        .into_iter()
        .filter_map(|group| group.checked_sub(CELLS))
        .fold(0, |units, rest| units | 1 << (rest / 9))
}

/// One application of a technique, which places a digit or removes candidates.
#[derive(Clone, Debug)]
pub struct Step {
    /// The technique's name, as shown to the user.
    pub technique: &'static str,
    /// The step's difficulty.
    pub rating: RatingTenths,
    /// The cells that the deduction is based on.
    pub(super) cells: CellSet,
    /// The units of the step's base groups, and those of its cover groups.
    pub(super) units: [UnitSet; 2],
    /// The mark that the step places, if any.
    pub placed: Option<Mark>,
    /// The marks that the step removes. Marks that merely conflict with `placed` are not listed.
    pub removed: Marks,
}

impl Step {
    pub(super) fn placing(
        technique: &'static str,
        rating: RatingTenths,
        cells: CellSet,
        mark: Mark,
    ) -> Self {
        Self { technique, rating, cells, units: [0; 2], placed: Some(mark), removed: Marks::NONE }
    }

    /// Returns a step that removes marks, or `None` if `removed` is empty.
    pub(super) fn removing(
        technique: &'static str,
        rating: RatingTenths,
        cells: CellSet,
        removed: Marks,
    ) -> Option<Self> {
        (removed != Marks::NONE).then_some(Self {
            technique,
            rating,
            cells,
            units: [0; 2],
            placed: None,
            removed,
        })
    }

    /// Returns the step in the form that all sizes of sudoku share.
    pub fn describe(&self) -> Deduction {
        let unit = |number: usize| match number {
            _ if BOXES.contains(&number) => Unit::Box(number - BOXES.start),
            _ if ROWS.contains(&number) => Unit::Row(number - ROWS.start),
            _ => Unit::Column(number - COLUMNS.start),
        };
        let candidate = |mark: Mark| (mark / 9, mark % 9 + 1);
        Deduction {
            technique: self.technique,
            rating: self.rating,
            units: self.units.into_iter().flat_map(|set| ones(set.into())).map(unit).collect(),
            cells: iter_cells(self.cells).collect(),
            placed: self.placed.map(candidate),
            removed: self.removed.iter().map(candidate).collect(),
        }
    }
}
