//! Unary counters, summed in a tree whose branches are built once and shared.

use std::collections::HashMap;

use crate::{Cnf, Lit};

/// A count of true literals: entry `k` holds exactly when more than `k` are true.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Count(Vec<Lit>);

impl Count {
    pub(crate) fn of(literal: Lit) -> Self {
        Self(Vec::from_iter((literal != Lit::FALSE).then_some(literal)))
    }

    /// Exact up to the ceiling of the [`Adder`] that made this count.
    pub(crate) fn at_least(&self, count: usize) -> Lit {
        match count.checked_sub(1) {
            None => Lit::TRUE,
            Some(index) => self.0.get(index).copied().unwrap_or(Lit::FALSE),
        }
    }
}

/// Sums counts, and returns the same literals whenever it is asked for the same sum.
pub(crate) struct Adder {
    /// Counts above this need not be told apart.
    ceiling: usize,
    sums: HashMap<[Count; 2], Count>,
}

impl Adder {
    pub(crate) fn new(ceiling: usize) -> Self {
        Self { ceiling, sums: HashMap::new() }
    }

    pub(crate) fn sum(&mut self, cnf: &mut Cnf, left: Count, right: Count) -> Count {
        let mut parts = [left, right];
        parts.sort();
        if parts[0].0.is_empty() {
            let [_, only] = parts;
            return only;
        }
        let sum = self.sums.entry(parts);
        sum.or_insert_with_key(|[left, right]| define_sum(cnf, left, right, self.ceiling)).clone()
    }
}

fn define_sum(cnf: &mut Cnf, left: &Count, right: &Count, ceiling: usize) -> Count {
    let length = (left.0.len() + right.0.len()).min(ceiling);
    let sum = Count((0..length).map(|_| cnf.fresh()).collect());
    for i in 0..=left.0.len() {
        for j in 0..=right.0.len() {
            if i + j <= length {
                cnf.add([!left.at_least(i), !right.at_least(j), sum.at_least(i + j)]);
            }
            if i + j < length {
                cnf.add([left.at_least(i + 1), right.at_least(j + 1), !sum.at_least(i + j + 1)]);
            }
        }
    }
    sum
}
