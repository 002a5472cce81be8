//! Several steps of a Life-like rule as CNF.
//!
//! A formula has exactly one model for each start that reaches the target.

mod cases;
mod generation;
mod transition;

use crate::{Cnf, Lit};
use generation::Generation;
use transition::Transition;

/// A rectangle of cells on the plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    top: isize,
    left: isize,
    height: usize,
    width: usize,
}

impl Region {
    /// The rectangle whose first cell is in row `top` and column `left`.
    pub fn new(top: isize, left: isize, height: usize, width: usize) -> Self {
        Self { top, left, height, width }
    }

    /// Rows and columns, row by row.
    fn cells(self) -> impl Iterator<Item = (isize, isize)> {
        let columns = self.left..self.left + self.width as isize;
        (self.top..self.top + self.height as isize)
            .flat_map(move |row| columns.clone().map(move |column| (row, column)))
    }
}

/// What lies beyond a generation's region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outside {
    /// Dead cells.
    Dead,
    /// The region again, as on a torus.
    Wrapped,
}

/// How a cell is tied to the neighbourhood that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Unary counters of live neighbours, whose parts adjacent cells share.
    SharedCounters,
    /// No variables but the cells. Conway's rule takes 190 clauses a cell.
    Direct,
}

/// The fate of a cell: `rule[alive as usize][live neighbours]` says whether it lives on.
pub type Rule = [[bool; 9]; 2];

/// A run of generations, of which only the last is known.
#[derive(Clone, Debug)]
pub struct History {
    rule: Rule,
    outside: Outside,
    ancestors: Vec<Region>,
    last: Region,
}

impl History {
    /// `ancestors` has the region of each generation before the last, the start's first.
    pub fn new(rule: Rule, outside: Outside, ancestors: Vec<Region>, last: Region) -> Self {
        Self { rule, outside, ancestors, last }
    }

    /// The formula, and the literal of each cell of the start, row by row.
    ///
    /// `target` is asked for each row and column of the last region, and gives `None` for a cell
    /// that does not matter.
    pub fn encode(
        &self,
        style: Style,
        target: impl Fn(isize, isize) -> Option<bool>,
    ) -> (Cnf, Vec<Lit>) {
        let mut cnf = Cnf::default();
        let mut generations: Vec<Generation> = (self.ancestors.iter())
            .map(|&region| Generation::new(region, self.outside, |_, _| cnf.fresh()))
            .collect();
        generations.push(Generation::new(self.last, self.outside, |row, column| {
            target(row, column).map_or_else(|| cnf.fresh(), Lit::constant)
        }));
        for pair in generations.windows(2) {
            Transition::new(&self.rule, &pair[0], &pair[1]).encode(style, &mut cnf);
        }
        (cnf, generations.swap_remove(0).into_cells())
    }
}
