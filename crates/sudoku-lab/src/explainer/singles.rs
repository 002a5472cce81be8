//! The techniques that place a digit without pencil marks: singles, and the "direct" patterns, whose eliminations
//! immediately leave a hidden single.

use std::ops::ControlFlow::{Break, Continue};

use portfolio_sudoku::sliced::CELLS;

use super::position::{
    BOXES, COLUMNS, Group, Position, ROWS, cells_of_marks, group_of, groups_of, whole_group,
};
use super::step::units_of_groups;
use super::subsets::{Family, for_each};
use super::{RatingTenths, Step};

/// Finds the last empty cell of a unit, or else a hidden single, preferably in a box.
pub(super) fn hidden(position: &Position) -> Option<Step> {
    let mut first = None;
    for unit in BOXES.chain(COLUMNS).chain(ROWS) {
        let groups = group_of(unit, 0)..group_of(unit, 9);
        let open = groups.clone().fold(0, |all, group| all | position.places(group));
        if open.is_power_of_two() {
            return single(position, groups, "last value", 10);
        }
        let rating = if BOXES.contains(&unit) { 12 } else { 15 };
        first = first.or_else(|| single(position, groups, "hidden single", rating));
    }
    first
}

pub(super) fn naked(position: &Position) -> Option<Step> {
    single(position, 0..CELLS, "naked single", 23)
}

fn single(
    position: &Position,
    mut groups: impl Iterator<Item = Group>,
    technique: &'static str,
    rating: RatingTenths,
) -> Option<Step> {
    let group = groups.find(|&group| position.places(group).is_power_of_two())?;
    let mark = position.members(group).next()?;
    // A naked single is decided by its row, its column and its box together.
    let [_, in_box, row, column] = groups_of(mark).map(|(group, _)| group);
    let units = match group < CELLS {
        true => [units_of_groups([row, column]), units_of_groups([in_box])],
        false => [units_of_groups([group]), 0],
    };
    Some(Step { units, ..Step::placing(technique, rating, cells_of_marks([mark]), mark) })
}

/// Finds a pattern of `family` that leaves a hidden single. The single must be in the same kind of unit as the
/// pattern's base groups, which for a subset means the same unit.
pub(super) fn direct(
    position: &Position,
    family: Family,
    technique: &'static str,
    rating: RatingTenths,
) -> Option<Step> {
    let step = for_each(position, family, |pattern| {
        let removed = pattern.removed(position);
        let remaining = position.marks().without(removed);
        let mut affected_groups =
            removed.iter().map(|mark| groups_of(mark)[pattern.group / CELLS].0);
        let single_mark = affected_groups.find_map(|group| {
            let rest = remaining & whole_group(group);
            rest.iter().next().filter(|_| rest.count() == 1)
        });
        let cells = cells_of_marks((position.marks() & pattern.base).iter());
        single_mark.map_or(Continue(()), |mark| {
            Break(Step { units: pattern.units, ..Step::placing(technique, rating, cells, mark) })
        })
    });
    step.break_value()
}
