//! Compiles a puzzle's constraints into the tables that propagation reads.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use portfolio_encodings::digits::Automaton;

use super::cells::BitSet;
use super::propagate::{State, pad};
use super::sums::{LinearSum, SetsBySum};
use super::{Reasoning, implied};
use crate::Variant;
use crate::constraint::{Constraint, Sum, digits_in, mask_of};
use crate::translate::{constraints, houses};

/// A constraint on several cells.
pub(super) enum Propagator {
    /// Every digit occurs.
    House(Vec<u8>),
    /// The digits form one of these sets.
    Sets(Vec<u8>, Vec<u16>),
    Sum(LinearSum),
    /// The two groups of cells hold the same digits.
    SameDigits([Vec<u8>; 2]),
    Automaton(Vec<u8>, Automaton),
}

/// One direction of a binary relation. It maps a cell's mask to the digits that the other cell may then have.
pub(super) struct Relation {
    by_low_byte: [u16; 256],
    by_high_byte: [u16; 256],
}

impl Relation {
    fn new(supports: &[u16]) -> Self {
        let table = |offset: usize| {
            let mut table = [0; 256];
            for byte in 1..256_usize {
                let support = supports.get(offset + byte.trailing_zeros() as usize);
                table[byte] = table[byte & (byte - 1)] | support.unwrap_or(&0);
            }
            table
        };
        Self { by_low_byte: table(0), by_high_byte: table(8) }
    }

    #[inline]
    pub(super) fn supported(&self, mask: u16) -> u16 {
        self.by_low_byte[usize::from(mask & 255)] | self.by_high_byte[usize::from(mask >> 8)]
    }
}

/// What depends on one cell.
#[derive(Clone, Default)]
pub(super) struct Links {
    pub(super) peers: BitSet,
    pub(super) peer_list: Vec<u8>,
    /// The other cell of each binary relation, and the relation's index.
    pub(super) relations: Vec<(u8, u32)>,
    /// The propagators to run when the cell changes, as one bit for each.
    pub(super) watchers: Vec<u64>,
}

/// A puzzle's constraints, prepared for propagation.
pub struct Network {
    pub(super) all_digits: u16,
    /// The digits that each cell's own clues allow.
    pub(super) domains: Vec<u16>,
    pub(super) links: Vec<Links>,
    pub(super) relations: Vec<Relation>,
    /// The houses come first, and the automata, which are the slowest, come last.
    pub(super) propagators: Vec<Propagator>,
    /// The cells of each propagator.
    pub(super) scopes: Vec<Vec<u8>>,
    pub(super) sets_by_sum: SetsBySum,
    pub(crate) implied_sums: Vec<Sum>,
}

impl Network {
    /// Builds the network, which takes about a millisecond.
    pub fn new(variant: &Variant) -> Self {
        Self::for_reasoning(variant, Reasoning::Search)
    }

    /// Builds a network that has implied constraints only if `reasoning` includes them.
    pub(crate) fn for_reasoning(variant: &Variant, reasoning: Reasoning) -> Self {
        let combines_clues = reasoning >= Reasoning::CombinedClues;
        let side = variant.side();
        let mut builder = Builder {
            side,
            domains: vec![variant.all_digits(); side * side],
            peers: vec![BitSet::default(); side * side],
            ..Builder::default()
        };
        constraints(variant).into_iter().for_each(|constraint| builder.add(constraint));
        builder.share_peers_of_equal_cells();
        let stated = std::mem::take(&mut builder.sums);
        let houses = houses(variant);
        let extra_houses = &builder.houses[houses.iter().map(Vec::len).sum()..];
        let implied_sums = match combines_clues {
            true => implied::sums(&houses, extra_houses, &stated, |cells| builder.are_peers(cells)),
            false => Vec::new(),
        };
        for sum in stated
            .iter()
            .chain(&implied_sums)
            .sorted_by_key(|sum| (!sum.is_distinct, sum.terms.len()))
        {
            builder.add_sum(sum);
        }
        let leftovers = implied::leftovers(&houses).into_iter().filter(|_| combines_clues);
        builder.others.extend(
            leftovers.map(|groups| Propagator::SameDigits(groups.map(|cells| bytes(&cells)))),
        );
        builder.finish(variant, implied_sums)
    }

    /// Returns the digits that each cell's own clues allow.
    pub fn domains(&self) -> &[u16] {
        &self.domains
    }

    /// Returns the digits that each cell has left after propagation. They are all empty if it finds a contradiction.
    pub fn propagated_domains(&self) -> Vec<u16> {
        let mut state = State::new(self);
        match state.reset(self, &self.domains) {
            Some(()) => state.domains[..self.domains.len()].to_vec(),
            None => vec![0; self.domains.len()],
        }
    }
}

#[derive(Default)]
struct Builder {
    side: usize,
    domains: Vec<u16>,
    peers: Vec<BitSet>,
    houses: Vec<Vec<usize>>,
    /// For each ordered pair of related cells, the digits of the second that each digit of the first allows.
    supports: BTreeMap<[usize; 2], Vec<u16>>,
    /// The sums that have been stated, and not yet compiled.
    sums: Vec<Sum>,
    /// The propagators besides the houses.
    others: Vec<Propagator>,
}

impl Builder {
    fn add(&mut self, constraint: Constraint) {
        match constraint {
            Constraint::Domain(cell, mask) => self.domains[cell] &= mask,
            Constraint::AllDifferent(cells) => self.all_different(&cells),
            Constraint::Binary(pair, supports) => self.binary(pair, &supports),
            Constraint::Sum(sum) => {
                if sum.is_distinct {
                    self.all_different(&sum.cells());
                }
                self.sums.push(sum);
            }
            Constraint::Sets(cells, mut sets) => {
                pad(&mut sets);
                self.all_different(&cells);
                self.others.push(Propagator::Sets(bytes(&cells), sets));
            }
            Constraint::Automaton(cells, automaton) => {
                self.others.push(Propagator::Automaton(bytes(&cells), automaton))
            }
        }
    }

    fn all_different(&mut self, cells: &[usize]) {
        for [&a, &b] in cells.iter().array_combinations() {
            self.peers[a].insert(b as u8);
            self.peers[b].insert(a as u8);
        }
        if cells.len() == self.side {
            self.houses.push(cells.to_vec());
        } else if cells.len() > self.side {
            self.domains[cells[0]] = 0;
        }
    }

    fn are_peers(&self, cells: &[usize]) -> bool {
        cells.iter().array_combinations().all(|[&a, &b]| self.peers[a].contains(b as u8))
    }

    fn binary(&mut self, [a, b]: [usize; 2], supports: &[u16]) {
        let allows =
            |first: u32, second: u32| supports[first as usize - 1] >> (second - 1) & 1 == 1;
        let digits = 1..=self.side as u32;
        if digits.clone().all(|digit| !allows(digit, digit)) {
            self.all_different(&[a, b]);
        }
        let reversed =
            digits.map(|second| mask_of(self.side, |first| allows(first, second))).collect_vec();
        for (pair, supports) in [([a, b], supports), ([b, a], &reversed)] {
            let known = self.supports.entry(pair).or_insert_with(|| supports.to_vec());
            known.iter_mut().zip(supports).for_each(|(known, support)| *known &= support);
        }
    }

    /// Makes a peer of one cell a peer of any cell that must equal it.
    fn share_peers_of_equal_cells(&mut self) {
        let is_equality = |supports: &[u16]| {
            supports.iter().enumerate().all(|(digit, mask)| mask & !(1 << digit) == 0)
        };
        let equal = self
            .supports
            .iter()
            .filter(|(_, supports)| is_equality(supports))
            .map(|(&pair, _)| pair);
        for [a, b] in equal.collect_vec() {
            for peer in self.peers[a].members().map(usize::from).filter(|&peer| peer != b) {
                self.all_different(&[peer, b]);
            }
        }
    }

    fn add_sum(&mut self, sum: &Sum) {
        let side = self.side;
        match sum.terms[..] {
            [(cell, coefficient)] => {
                self.domains[cell] &= mask_of(side, |digit| coefficient * digit as i32 == sum.total)
            }
            [(a, first), (b, second)] => {
                let support =
                    |x: i32| mask_of(side, |y| first * x + second * y as i32 == sum.total);
                self.binary([a, b], &(1..=side as i32).map(support).collect_vec());
            }
            _ => self.others.push(Propagator::Sum(LinearSum::new(sum, &self.peers))),
        }
    }

    fn finish(mut self, variant: &Variant, implied_sums: Vec<Sum>) -> Network {
        let all_digits = variant.all_digits();
        self.others.sort_by_key(|propagator| matches!(propagator, Propagator::Automaton(..)));
        let houses = self.houses.iter().map(|cells| Propagator::House(bytes(cells)));
        let propagators = houses.chain(self.others).collect_vec();
        let links = |&peers: &BitSet| Links {
            peers,
            peer_list: peers.members().collect(),
            relations: Vec::new(),
            watchers: vec![0; propagators.len().div_ceil(64)],
        };
        let mut links = self.peers.iter().map(links).collect_vec();
        let scopes = propagators.iter().map(Propagator::cells).collect_vec();
        for (index, scope) in scopes.iter().enumerate() {
            scope.iter().for_each(|&cell| {
                links[usize::from(cell)].watchers[index / 64] |= 1 << (index % 64)
            });
        }

        let (mut relations, mut indices) = (Vec::new(), HashMap::new());
        for ([a, b], mut supports) in self.supports {
            let are_peers = self.peers[a].contains(b as u8);
            let excluded = |digit: u32| u16::from(are_peers) << (digit - 1);
            digits_in(all_digits)
                .for_each(|digit| supports[digit as usize - 1] &= !excluded(digit));
            if digits_in(all_digits)
                .any(|digit| supports[digit as usize - 1] | excluded(digit) != all_digits)
            {
                let index = *indices.entry(supports).or_insert_with_key(|supports| {
                    relations.push(Relation::new(supports));
                    relations.len() as u32 - 1
                });
                links[a].relations.push((b as u8, index));
            }
        }
        let has_sums =
            propagators.iter().any(|propagator| matches!(propagator, Propagator::Sum(_)));
        let sets_by_sum = SetsBySum::new(if has_sums { self.side } else { 0 });

        Network {
            all_digits,
            domains: self.domains,
            links,
            relations,
            propagators,
            scopes,
            sets_by_sum,
            implied_sums,
        }
    }
}

impl Propagator {
    fn cells(&self) -> Vec<u8> {
        match self {
            Self::House(cells) | Self::Sets(cells, _) | Self::Automaton(cells, _) => cells.clone(),
            Self::Sum(sum) => sum.cells(),
            Self::SameDigits(groups) => groups.concat(),
        }
    }
}

/// Converts cells to bytes, which can index the 256 domains with no bounds check.
fn bytes(cells: &[usize]) -> Vec<u8> {
    cells.iter().map(|&cell| cell as u8).collect()
}
