//! The basic techniques.
//!
//! Locked candidates, subsets and fish all use one argument. If the marks of n *base* groups lie within n *cover*
//! groups, then the cover groups' other marks can be removed.

use itertools::{Itertools, iproduct};
use portfolio_sudoku::bits::ones;

use super::position::Kind::{self, Cell, Column, Row};
use super::position::Position;
use crate::explainer::RatingTenths;

/// What a technique has found.
pub(super) struct Finding {
    /// The groups whose units the step is named after.
    pub(super) groups: Vec<usize>,
    pub(super) cells: Vec<usize>,
    pub(super) placed: Option<usize>,
    pub(super) removed: Vec<usize>,
}

type Technique = fn(&Position<'_>) -> Option<Finding>;

const UNITS: [Kind; 3] = [Kind::Box, Column, Row];
const POINTING: &[[Kind; 2]] = &[[Kind::Box, Column], [Kind::Box, Row]];
const CLAIMING: &[[Kind; 2]] = &[[Column, Kind::Box], [Row, Kind::Box]];

/// Each technique's name, rating and search, from the easiest.
pub(super) const TECHNIQUES: [(&str, RatingTenths, Technique); 18] = [
    ("last value", 10, last_value),
    ("hidden single", 12, |position| single(position, Kind::Box)),
    ("hidden single", 15, |position| single(position, Column).or_else(|| single(position, Row))),
    ("direct pointing", 17, |position| locked(position, POINTING, Effect::Places)),
    ("direct claiming", 19, |position| locked(position, CLAIMING, Effect::Places)),
    ("direct hidden pair", 20, |position| hidden(position, 2, Effect::Places)),
    ("naked single", 23, |position| single(position, Cell)),
    ("direct hidden triplet", 25, |position| hidden(position, 3, Effect::Places)),
    ("pointing", 26, |position| locked(position, POINTING, Effect::Removes)),
    ("claiming", 28, |position| locked(position, CLAIMING, Effect::Removes)),
    ("naked pair", 30, |position| naked(position, 2)),
    ("X-wing", 32, |position| fish(position, 2)),
    ("hidden pair", 34, |position| hidden(position, 2, Effect::Removes)),
    ("naked triplet", 36, |position| naked(position, 3)),
    ("swordfish", 38, |position| fish(position, 3)),
    ("hidden triplet", 40, |position| hidden(position, 3, Effect::Removes)),
    ("XY-wing", 42, |position| wing(position, 2)),
    ("XYZ-wing", 44, |position| wing(position, 3)),
];

/// How a pattern is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    /// The candidates that the pattern eliminates are removed.
    Removes,
    /// The pattern counts only if it leaves a hidden single in a unit of the base groups' kind. That digit is
    /// placed, so the solver needs no pencil marks.
    Places,
}

fn single_in(position: &Position<'_>, group: usize) -> Option<Finding> {
    let geometry = position.geometry;
    let mark = position.members(group).next()?;
    // A naked single is decided by its row, its column and its box together.
    let groups = match geometry.groups_of_kind(Cell).contains(&group) {
        true => [Row, Column, Kind::Box].map(|kind| geometry.group_of(mark, kind)).into(),
        false => vec![group],
    };
    Some(Finding {
        groups,
        cells: vec![mark / geometry.side],
        placed: Some(mark),
        removed: Vec::new(),
    })
}

fn single(position: &Position<'_>, kind: Kind) -> Option<Finding> {
    let mut groups = position.geometry.groups_of_kind(kind);
    single_in(position, groups.find(|&group| position.places[group].is_power_of_two())?)
}

/// Finds the only empty cell of a unit.
fn last_value(position: &Position<'_>) -> Option<Finding> {
    let (geometry, side) = (position.geometry, position.geometry.side);
    iproduct!(UNITS, 0..side).find_map(|(kind, unit)| {
        let first = geometry.group(kind, unit, 0);
        let places = &position.places[first..first + side];
        let is_last = places.iter().fold(0, |open, places| open | places).is_power_of_two();
        single_in(
            position,
            first + is_last.then(|| places.iter().position(|&places| places != 0))??,
        )
    })
}

/// Finds the marks of the cover groups that lie outside `bases`. The marks of `bases` must lie within as many groups of
/// the kind `cover`. With [`Effect::Places`], returns the hidden single that removing those marks would leave.
fn eliminate_from_covers(
    position: &Position<'_>,
    bases: &[usize],
    [base, cover]: [Kind; 2],
    effect: Effect,
) -> Option<Finding> {
    let geometry = position.geometry;
    let marks = || bases.iter().flat_map(|&group| position.members(group));
    let covers = marks().map(|mark| geometry.group_of(mark, cover)).sorted().dedup().collect_vec();
    let covered = covers.iter().flat_map(|&group| position.members(group));
    let removed = covered
        .filter(|&mark| !bases.contains(&geometry.group_of(mark, base)))
        .sorted()
        .collect_vec();
    let leftover = |&mark: &usize| {
        let members = position.members(geometry.group_of(mark, base));
        members.filter(|member| !removed.contains(member)).exactly_one().ok()
    };
    let (placed, removed) = match effect {
        Effect::Places => (Some(removed.iter().find_map(leftover)?), Vec::new()),
        Effect::Removes => (None, Some(removed).filter(|removed| !removed.is_empty())?),
    };
    let cells = marks().map(|mark| mark / geometry.side).sorted().dedup().collect();
    Some(Finding { groups: [bases, &covers].concat(), cells, placed, removed })
}

/// Finds a digit whose marks in one unit all lie in another. `kinds` lists the pairs of base and cover to try.
fn locked(position: &Position<'_>, kinds: &[[Kind; 2]], effect: Effect) -> Option<Finding> {
    let geometry = position.geometry;
    kinds.iter().find_map(|&[base, cover]| {
        let is_locked = |&group: &usize| {
            position.places[group].count_ones() > 1
                && position.members(group).map(|mark| geometry.group_of(mark, cover)).all_equal()
        };
        let mut locked = geometry.groups_of_kind(base).filter(is_locked);
        locked.find_map(|group| eliminate_from_covers(position, &[group], [base, cover], effect))
    })
}

/// Tries each set of `size` of the `groups` whose marks have only `size` places between them.
fn subset(
    position: &Position<'_>,
    groups: impl Iterator<Item = usize>,
    size: usize,
    kinds: [Kind; 2],
    effect: Effect,
) -> Option<Finding> {
    let small = groups
        .filter(|&group| (2..=size).contains(&(position.places[group].count_ones() as usize)));
    let places = |bases: &[usize]| bases.iter().fold(0, |all, &group| all | position.places[group]);
    let mut subsets =
        small.combinations(size).filter(|bases| places(bases).count_ones() as usize == size);
    subsets.find_map(|bases| eliminate_from_covers(position, &bases, kinds, effect))
}

fn hidden(position: &Position<'_>, size: usize, effect: Effect) -> Option<Finding> {
    let (geometry, side) = (position.geometry, position.geometry.side);
    iproduct!(UNITS, 0..side).find_map(|(kind, unit)| {
        subset(
            position,
            (0..side).map(|digit| geometry.group(kind, unit, digit)),
            size,
            [kind, Cell],
            effect,
        )
    })
}

fn naked(position: &Position<'_>, size: usize) -> Option<Finding> {
    let (geometry, side) = (position.geometry, position.geometry.side);
    iproduct!(UNITS, 0..side).find_map(|(kind, unit)| {
        let cells =
            (0..side).map(|place| geometry.mark_at(geometry.group(kind, unit, 0), place) / side);
        subset(position, cells, size, [Cell, kind], Effect::Removes)
    })
}

fn fish(position: &Position<'_>, size: usize) -> Option<Finding> {
    let (geometry, side) = (position.geometry, position.geometry.side);
    iproduct!([[Column, Row], [Row, Column]], 0..side).find_map(|(kinds, digit)| {
        subset(
            position,
            (0..side).map(|line| geometry.group(kinds[0], line, digit)),
            size,
            kinds,
            Effect::Removes,
        )
    })
}

/// Finds a pivot cell with the candidates xy (or xyz, if `pivot_size` is 3) that sees cells with xz and yz. One of the
/// three is z, so z is removed from each cell that sees all of those that have it.
fn wing(position: &Position<'_>, pivot_size: u32) -> Option<Finding> {
    let (geometry, side, places) = (position.geometry, position.geometry.side, &position.places);
    let cells_with =
        |size: u32| (0..side * side).filter(move |&cell| places[cell].count_ones() == size);
    let bivalue = cells_with(2).collect_vec();
    cells_with(pivot_size).find_map(|pivot| {
        let wings = bivalue.iter().filter(|&&cell| geometry.are_rivals(cell * side, pivot * side));
        wings.array_combinations().find_map(|[&a, &b]| {
            let z = places[a] & places[b];
            let expected =
                if pivot_size == 2 { places[a] ^ places[b] } else { places[a] | places[b] };
            let digit = ones(z).exactly_one().ok().filter(|_| places[pivot] == expected)?;
            let cells = [pivot, a, b].into_iter().sorted().collect_vec();
            let holders = || cells.iter().filter(|&&cell| places[cell] & z != 0);
            let marks = (0..side * side)
                .filter(|&cell| places[cell] & z != 0)
                .map(|cell| cell * side + digit);
            let removed = marks
                .filter(|&mark| {
                    holders().all(|cell| geometry.are_rivals(mark, cell * side + digit))
                })
                .collect_vec();
            (!removed.is_empty()).then_some(Finding {
                groups: Vec::new(),
                cells,
                placed: None,
                removed,
            })
        })
    })
}
