//! The clauses that make one generation the child of another.

use super::cases::{Case, cases};
use super::generation::Generation;
use super::{Rule, Style};
use crate::counter::{Adder, Count};
use crate::{Cnf, Lit};

const NEIGHBOURS: [(isize, isize); 8] =
    [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)];

pub(super) struct Transition<'a> {
    cases: Vec<Case>,
    parent: &'a Generation,
    child: &'a Generation,
}

impl<'a> Transition<'a> {
    pub(super) fn new(rule: &Rule, parent: &'a Generation, child: &'a Generation) -> Self {
        Self { cases: cases(rule), parent, child }
    }

    pub(super) fn encode(&self, style: Style, cnf: &mut Cnf) {
        match style {
            Style::SharedCounters => self.encode_with_counters(cnf),
            Style::Direct => self.encode_directly(cnf),
        }
    }

    /// The part of a case's clauses that says "it is in the other state, or it meets its fate".
    fn conclusion(&self, case: &Case, row: isize, column: isize) -> [Lit; 2] {
        let cell = self.parent.cell(row, column);
        let other_state = case.alive.map_or(Lit::FALSE, |alive| cell.is(!alive));
        [self.child.cell(row, column).is(case.next), other_state]
    }

    fn encode_with_counters(&self, cnf: &mut Cnf) {
        let highest_bound = |case: &Case| if case.most < 8 { case.most + 1 } else { case.fewest };
        let mut adder = Adder::new(self.cases.iter().map(highest_bound).max().unwrap_or(0));
        for (row, column) in self.child.region.cells() {
            let count = self.count_neighbours(cnf, &mut adder, row, column);
            for case in &self.cases {
                let out_of_range = [!count.at_least(case.fewest), count.at_least(case.most + 1)];
                cnf.add(self.conclusion(case, row, column).into_iter().chain(out_of_range));
            }
        }
    }

    /// Rows are paired off, and so are columns. The four cells beside a pair of rows are counted
    /// once for both of its cells, and each domino once for all the cells that it touches.
    fn count_neighbours(
        &self,
        cnf: &mut Cnf,
        adder: &mut Adder,
        row: isize,
        column: isize,
    ) -> Count {
        let (near_row, far_row) = (row ^ 1, 2 * row - (row ^ 1));
        let (near_column, far_column) = (column ^ 1, 2 * column - (column ^ 1));
        let [left, right, across, rest] = [
            [(row, column - 1), (near_row, column - 1)],
            [(row, column + 1), (near_row, column + 1)],
            [(far_row, column), (far_row, near_column)],
            [(far_row, far_column), (near_row, column)],
        ]
        .map(|pair| {
            let [first, second] =
                pair.map(|(row, column)| Count::of(self.parent.cell(row, column)));
            adder.sum(cnf, first, second)
        });
        let (beside, others) = (adder.sum(cnf, left, right), adder.sum(cnf, across, rest));
        adder.sum(cnf, beside, others)
    }

    fn encode_directly(&self, cnf: &mut Cnf) {
        let premises: Vec<Vec<(u8, u8)>> = self.cases.iter().map(premises).collect();
        for (row, column) in self.child.region.cells() {
            let around =
                NEIGHBOURS.map(|(down, right)| self.parent.cell(row + down, column + right));
            let chosen = |set: u8| (0..8).filter(move |k| set >> k & 1 == 1).map(|k| around[k]);
            for (case, premises) in self.cases.iter().zip(&premises) {
                let conclusion = self.conclusion(case, row, column);
                for &(live, dead) in premises {
                    let denial = chosen(live).map(|cell| !cell).chain(chosen(dead));
                    cnf.add(conclusion.into_iter().chain(denial));
                }
            }
        }
    }
}

/// Every least choice of live and of dead neighbours, as bit sets, that puts the count in range.
fn premises(case: &Case) -> Vec<(u8, u8)> {
    let sets = |size: usize| (0..=u8::MAX).filter(move |set| set.count_ones() as usize == size);
    sets(case.fewest)
        .flat_map(|live| sets(8 - case.most).map(move |dead| (live, dead)))
        .filter(|(live, dead)| live & dead == 0)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conways_rule_takes_190_clauses() {
        let conway = [3..=3, 2..=3].map(|lives| std::array::from_fn(|n| lives.contains(&n)));
        let clauses: usize = cases(&conway).iter().map(|case| premises(case).len()).sum();
        assert_eq!(clauses, 190);
    }
}
