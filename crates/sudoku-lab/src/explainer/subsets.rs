//! Locked candidates, naked and hidden subsets, and fish.
//!
//! All of these use one argument. If all the marks of n *base* groups lie within n *cover* groups, then the cover
//! groups' marks outside the base groups can be removed.

use std::array::from_fn;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::LazyLock;

use portfolio_sudoku::bits::ones;
use portfolio_sudoku::sliced::Marks;

use super::position::{
    BOXES, COLUMNS, Group, Position, ROWS, cell_at, cells_of_marks, group_of, groups_of, marks_at,
    whole_group,
};
use super::step::{UnitSet, units_of_groups};
use super::{RatingTenths, Step};

/// A kind of pattern. The number in a variant is the number of base groups.
#[derive(Clone, Copy)]
pub(super) enum Family {
    /// A digit's candidates in a box are all on one line.
    Pointing,
    /// A digit's candidates on a line are all in one box.
    Claiming,
    Naked(usize),
    Hidden(usize),
    Fish(usize),
}

/// One occurrence of a pattern. `base` and `cover` hold all the marks of their groups, including eliminated ones.
pub(super) struct Pattern {
    pub(super) base: Marks,
    pub(super) cover: Marks,
    /// A group that belongs to the base.
    pub(super) group: Group,
    /// The units of the base groups, and those of the cover groups.
    pub(super) units: [UnitSet; 2],
}

impl Pattern {
    pub(super) fn removed(&self, position: &Position) -> Marks {
        (position.marks() & self.cover).without(self.base)
    }
}

pub(super) fn find(
    position: &Position,
    family: Family,
    technique: &'static str,
    rating: RatingTenths,
) -> Option<Step> {
    let step = for_each(position, family, |pattern| {
        let cells = cells_of_marks((position.marks() & pattern.base).iter());
        Step::removing(technique, rating, cells, pattern.removed(position))
            .map_or(Continue(()), |step| Break(Step { units: pattern.units, ..step }))
    });
    step.break_value()
}

/// Calls `visit` for each pattern of `family` that removes at least one mark.
pub(super) fn for_each<B>(
    position: &Position,
    family: Family,
    mut visit: impl FnMut(Pattern) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (squares, size, is_transposed) = match family {
        Family::Pointing => return for_each_locked(position, BOXES, &mut visit),
        Family::Claiming => return for_each_locked(position, COLUMNS.chain(ROWS), &mut visit),
        Family::Naked(size) => (&SQUARES[..27], size, false),
        Family::Hidden(size) => (&SQUARES[..27], size, true),
        Family::Fish(size) => (&SQUARES[27..], size, false),
    };
    squares.iter().try_for_each(|sides| {
        let (bases, covers) =
            (&sides[usize::from(is_transposed)], &sides[usize::from(!is_transposed)]);
        let masks = bases.map(|group| position.places(group));
        for_each_subset(&masks, size, &mut |chosen, places| {
            let is_useful = |place: usize| position.places(covers[place]) & !chosen != 0;
            if !ones(places.into()).any(is_useful) {
                return Continue(());
            }
            let union = |groups: &[Group; 9], chosen: u16| {
                ones(chosen.into()).fold(Marks::NONE, |all, k| all | whole_group(groups[k]))
            };
            let group = bases[chosen.trailing_zeros() as usize];
            let units = [(bases, chosen), (covers, places)]
                .map(|(groups, chosen)| units_of_groups(ones(chosen.into()).map(|k| groups[k])));
            visit(Pattern {
                base: union(bases, chosen),
                cover: union(covers, places),
                group,
                units,
            })
        })
    })
}

/// Pairs of nine groups that index the same marks: place j of `first[i]` is place i of `second[j]`. The first 27 pair a
/// unit's cells with its digits. The rest pair each digit's columns with its rows, and then its rows with its columns.
static SQUARES: LazyLock<Vec<[[Group; 9]; 2]>> = LazyLock::new(|| {
    let of_unit =
        |unit| [from_fn(|place| cell_at(unit, place)), from_fn(|digit| group_of(unit, digit))];
    let of_digit = |[a, b]: [usize; 2]| {
        (0..9).map(move |digit| [a, b].map(|first| from_fn(|line| group_of(first + line, digit))))
    };
    let lines = [[COLUMNS.start, ROWS.start], [ROWS.start, COLUMNS.start]];
    BOXES
        .chain(COLUMNS)
        .chain(ROWS)
        .map(of_unit)
        .chain(lines.into_iter().flat_map(of_digit))
        .collect()
});

/// Visits each set of `size` masks that have at least two bits each, and exactly `size` bits in their union. `visit`
/// receives a bit for each chosen mask, and the union.
pub(super) fn for_each_subset<B>(
    masks: &[u16; 9],
    size: usize,
    visit: &mut impl FnMut(u16, u16) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let fits = |mask: u16| (2..=size).contains(&(mask.count_ones() as usize));
    let open = (0..9).fold(0, |open, k| open | u16::from(fits(masks[k])) << k);
    extend_subset(masks, size, open, (0, 0), visit)
}

/// The recursion of `for_each_subset`. `open` has a bit for each mask that may still be chosen.
fn extend_subset<B>(
    masks: &[u16; 9],
    size: usize,
    mut open: u16,
    (chosen, union): (u16, u16),
    visit: &mut impl FnMut(u16, u16) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let missing = size as u32 - chosen.count_ones();
    if missing == 0 {
        return if union.count_ones() as usize == size {
            visit(chosen, union)
        } else {
            Continue(())
        };
    }
    while open.count_ones() >= missing {
        let next = open.trailing_zeros() as usize;
        open &= open - 1;
        if (union | masks[next]).count_ones() as usize <= size {
            extend_subset(masks, size, open, (chosen | 1 << next, union | masks[next]), visit)?;
        }
    }
    Continue(())
}

/// Visits the locked candidates whose base group is in one of `units`.
fn for_each_locked<B>(
    position: &Position,
    units: impl Iterator<Item = usize>,
    visit: &mut impl FnMut(Pattern) -> ControlFlow<B>,
) -> ControlFlow<B> {
    for unit in units {
        for group in (0..9).map(|digit| group_of(unit, digit)) {
            let places = position.places(group);
            let is_within = |third: u16| places & !third == 0;
            let is_in_a_third = [0o7, 0o70, 0o700].into_iter().any(is_within);
            let is_in_a_column = || [0o111, 0o222, 0o444].into_iter().any(is_within);
            // The index in `groups_of` of the other unit that all the marks share: 1 for a box, 2 a row, 3 a column.
            let shared = match BOXES.contains(&unit) {
                _ if places & places.wrapping_sub(1) == 0 => continue,
                false if is_in_a_third => 1,
                true if is_in_a_third => 2,
                true if is_in_a_column() => 3,
                _ => continue,
            };
            let cover = marks_at(group, places).next().map(|mark| groups_of(mark)[shared].0);
            if let Some(cover) = cover.filter(|&cover| position.size(cover) > position.size(group))
            {
                let units = [group, cover].map(|group| units_of_groups([group]));
                visit(Pattern {
                    base: whole_group(group),
                    cover: whole_group(cover),
                    group,
                    units,
                })?;
            }
        }
    }
    Continue(())
}
