//! The candidates of a partly solved puzzle of any size.
//!
//! A *mark* is `cell * side + digit`, with digits counted from 0. A *group* is a set of marks of which a solution has
//! exactly one: those of a cell, or those of one digit in a unit. A *place* is a mark's index within a group.

use itertools::Itertools;
use portfolio_sudoku::Shape;
use portfolio_sudoku::bits::ones;

use crate::deduction::Unit;

/// The kinds of group. Each kind has `side * side` groups, and they are numbered in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Cell,
    Row,
    Column,
    Box,
}

/// Lookup tables between marks and groups.
pub(super) struct Geometry {
    pub(super) side: usize,
    /// The marks of each group, `side` entries per group.
    marks: Vec<u16>,
    /// Each mark's group of each kind, and its place in that group.
    groups: Vec<[(u16, u8); 4]>,
}

impl Geometry {
    pub(super) fn new(shape: Shape) -> Self {
        let (side, area) = (shape.side(), shape.side().pow(2));
        let (mut marks, mut sizes) = (vec![0; 4 * area * side], vec![0_u8; 4 * area]);
        let join_groups = |mark: usize| {
            let (cell, digit) = (mark / side, mark % side);
            let [row, column, in_box] = shape.units_of(cell).map(|unit| area + unit * side + digit);
            [cell, row, column, in_box].map(|group| {
                marks[group * side + usize::from(sizes[group])] = mark as u16;
                sizes[group] += 1;
                (group as u16, sizes[group] - 1)
            })
        };
        let groups = (0..area * side).map(join_groups).collect();
        Self { side, marks, groups }
    }

    /// Returns the group of `digit` in a unit. For [`Kind::Cell`], `unit` and `digit` are a row and a column.
    pub(super) fn group(&self, kind: Kind, unit: usize, digit: usize) -> usize {
        (kind as usize * self.side + unit) * self.side + digit
    }

    pub(super) fn groups_of_kind(&self, kind: Kind) -> std::ops::Range<usize> {
        self.group(kind, 0, 0)..self.group(kind, self.side, 0)
    }

    pub(super) fn group_of(&self, mark: usize, kind: Kind) -> usize {
        self.groups[mark][kind as usize].0.into()
    }

    pub(super) fn mark_at(&self, group: usize, place: usize) -> usize {
        self.marks[group * self.side + place].into()
    }

    /// Returns whether two marks share a group, so that they cannot both be true.
    pub(super) fn are_rivals(&self, a: usize, b: usize) -> bool {
        a != b && self.groups[a].iter().zip(&self.groups[b]).any(|(a, b)| a.0 == b.0)
    }

    /// Returns the distinct units that the groups belong to. A cell's group belongs to none.
    pub(super) fn units_of(&self, groups: &[usize]) -> Vec<Unit> {
        let unit = |group: usize| {
            let kind = [Unit::Row, Unit::Column, Unit::Box]
                .get((group / self.side.pow(2)).checked_sub(1)?)
                .copied()?;
            Some(kind(group / self.side % self.side))
        };
        groups.iter().filter_map(|&group| unit(group)).dedup().collect()
    }
}

/// The remaining marks. A filled cell has none, so the four groups that its digit satisfies are empty.
pub(super) struct Position<'a> {
    pub(super) geometry: &'a Geometry,
    /// For each group, a bit for the place of each remaining mark.
    pub(super) places: Vec<u64>,
    digits: Vec<u8>,
    blanks: usize,
}

impl<'a> Position<'a> {
    pub(super) fn new(geometry: &'a Geometry, givens: &[u8]) -> Self {
        let (side, area) = (geometry.side, givens.len());
        let given_marks = givens.iter().enumerate().filter(|&(_, &digit)| digit != 0);
        let mut is_satisfied = vec![false; 4 * area];
        for (group, _) in given_marks
            .flat_map(|(cell, &digit)| geometry.groups[cell * side + usize::from(digit) - 1])
        {
            is_satisfied[usize::from(group)] = true;
        }
        let mut places = vec![0; 4 * area];
        let blanks = givens.iter().positions(|&digit| digit == 0);
        for groups in blanks.clone().flat_map(|cell| &geometry.groups[cell * side..][..side]) {
            if groups.iter().all(|&(group, _)| !is_satisfied[usize::from(group)]) {
                groups.iter().for_each(|&(group, place)| places[usize::from(group)] |= 1 << place);
            }
        }
        Self { geometry, places, digits: givens.into(), blanks: blanks.count() }
    }

    /// Returns each cell's digit, counted from 1, or 0 if the cell is open.
    pub(super) fn digits(&self) -> &[u8] {
        &self.digits
    }

    pub(super) fn is_full(&self) -> bool {
        self.blanks == 0
    }

    /// Returns the remaining marks of `group`.
    pub(super) fn members(&self, group: usize) -> impl Iterator<Item = usize> + use<'a> {
        let geometry = self.geometry;
        ones(self.places[group]).map(move |place| geometry.mark_at(group, place))
    }

    pub(super) fn remove(&mut self, mark: usize) {
        for (group, place) in self.geometry.groups[mark] {
            self.places[usize::from(group)] &= !(1 << place);
        }
    }

    /// Fills the mark's cell, and removes every mark that shares a group with it.
    pub(super) fn place(&mut self, mark: usize) {
        let side = self.geometry.side;
        self.digits[mark / side] = (mark % side) as u8 + 1;
        self.blanks -= 1;
        for (group, _) in self.geometry.groups[mark] {
            self.members(group.into()).for_each(|other| self.remove(other));
        }
    }
}
