//! Generates variants that have exactly one solution.
//!
//! A puzzle starts as a random full grid that obeys the variant's rules for the whole grid. Cages, lines or dots that fit
//! this grid are then drawn. Finally the digits are removed in random order, each one if the solution stays unique.
//! If the puzzle must need a certain kind of reasoning, a digit is removed only if that reasoning can still solve it.

use std::sync::Arc;

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::geometry::{
    self, CORNER_STEPS, EDGE_STEPS, is_connected, moved, neighbours, pairs, position,
};
use crate::minimal::Limits;
use crate::solver::{Network, Reasoning, Search, can_fill, reasoning_needed};
use crate::{Clue, Rule, Variant};

/// The most steps in one search. A given stays if its test needs more, so that no puzzle takes long to make.
const MAX_STEPS_PER_SEARCH: u64 = 1_000_000;
/// The number of attempts to fill a grid, or to find cages that need no givens.
const MAX_ATTEMPTS: usize = 30;
/// The most cells in a cage.
const MAX_CAGE_CELLS: usize = 5;
/// The most cells on a thermometer or an arrow.
const MAX_LINE_CELLS: usize = 6;
/// The number of attempts, for each cell, to move a border of the regions or to draw a line.
const TRIES_PER_CELL: usize = 40;

/// A kind of variant that can be generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Kind {
    /// Cages with sums cover the grid
    Killer,
    /// Irregular regions replace the boxes
    Jigsaw,
    /// Neither main diagonal repeats a digit
    Diagonal,
    /// Cells a knight's move apart differ
    Antiknight,
    /// Digits increase along thermometers
    Thermo,
    /// The digits along an arrow sum to its bulb
    Arrow,
    /// Dots mark all the neighbours that are consecutive or in the ratio 2
    Kropki,
}

/// Returns the puzzle for a seed. Returns `None` if `is_stopped` becomes true, or if this seed leads to no full grid,
/// or to a puzzle that needs other reasoning than `wanted`.
pub fn generate(
    kind: Kind,
    side: usize,
    wanted: Option<Reasoning>,
    seed: u64,
    is_stopped: &dyn Fn() -> bool,
) -> Option<Variant> {
    let limits = Limits { max_steps: MAX_STEPS_PER_SEARCH, is_stopped };
    let rules: &[Rule] = match kind {
        Kind::Diagonal => &[Rule::RisingDiagonal, Rule::FallingDiagonal],
        Kind::Antiknight => &[Rule::AntiKnight],
        _ => &[],
    };
    let rules = rules.iter().map(|&rule| Clue::global(rule)).collect();
    let empty = Variant::new(side, &geometry::usual_boxes(side), rules).ok()?;
    let mut setter = Setter {
        side,
        digits: Vec::new(),
        random: Xoshiro256PlusPlus::seed_from_u64(seed),
        limits,
    };
    setter.digits = (0..MAX_ATTEMPTS).find_map(|_| setter.full_grid(&empty))?;
    let is_wanted =
        |puzzle: &Variant| wanted.is_none() || reasoning_needed(puzzle, is_stopped) == wanted;
    let draft = match kind {
        Kind::Diagonal | Kind::Antiknight => Ok(empty),
        Kind::Jigsaw => Variant::new(side, &setter.regions(), Vec::new()),
        Kind::Thermo | Kind::Arrow => empty.with_clues(setter.lines(kind)),
        Kind::Kropki => empty.with_clues(setter.dots()),
        Kind::Killer => {
            let drafts = std::iter::repeat_with(|| empty.with_clues(setter.cages()))
                .take(MAX_ATTEMPTS)
                .flatten();
            // If a search reaches its limit, the grid is too large to do without givens, and further attempts are futile.
            let is_last = |draft: &Variant| {
                limits.solve(draft, 2).is_none_or(|found| found.len() == 1 && is_wanted(draft))
            };
            Ok(drafts.into_iter().find_or_last(is_last)?)
        }
    };
    let puzzle = match wanted {
        None | Some(Reasoning::Search) => setter.with_givens(&draft.ok()?),
        Some(reasoning) => setter.with_givens_for(&draft.ok()?, reasoning),
    };
    puzzle.filter(|puzzle| is_wanted(puzzle) && !is_stopped())
}

struct Setter<'a> {
    side: usize,
    /// The solution.
    digits: Vec<u8>,
    random: Xoshiro256PlusPlus,
    limits: Limits<'a>,
}

impl Setter<'_> {
    fn full_grid(&mut self, empty: &Variant) -> Option<Vec<u8>> {
        let network = Arc::new(Network::new(empty));
        let mut search = Search::new(Arc::clone(&network));
        search.preferred.fill_with(|| 1 << self.random.random_range(0..self.side));
        let digits = self.limits.search(&mut search, network.domains(), 1)?.pop()?;
        // The search favours low digits, and renaming the digits removes that bias.
        let mut names = (1..=self.side as u8).collect_vec();
        names.shuffle(&mut self.random);
        Some(digits.iter().map(|&digit| names[usize::from(digit) - 1]).collect())
    }

    fn shuffled_cells(&mut self) -> Vec<usize> {
        let mut cells = (0..self.digits.len()).collect_vec();
        cells.shuffle(&mut self.random);
        cells
    }

    fn sum(&self, cells: &[usize]) -> u32 {
        cells.iter().map(|&cell| u32::from(self.digits[cell])).sum()
    }

    /// Adds every digit as a given, and then removes those that are not needed.
    fn with_givens(&mut self, draft: &Variant) -> Option<Variant> {
        if self.limits.solve(draft, 2).is_some_and(|solutions| solutions.len() == 1) {
            return Some(draft.clone());
        }
        let network = Arc::new(Network::new(draft));
        let mut search = Search::new(Arc::clone(&network));
        let limits = self.limits;
        self.with_needed_givens(draft, &network, |domains, cell, given| {
            let mut others = domains.to_vec();
            others[cell] &= !given;
            limits.search(&mut search, &others, 1).is_some_and(|found| found.is_empty())
        })
    }

    /// Like [`Setter::with_givens`], but keeps enough givens for `reasoning` to solve the puzzle.
    fn with_givens_for(&mut self, draft: &Variant, reasoning: Reasoning) -> Option<Variant> {
        let (network, is_stopped) =
            (Network::for_reasoning(draft, reasoning), self.limits.is_stopped);
        if can_fill(&network, network.domains(), reasoning, is_stopped) {
            return Some(draft.clone());
        }
        self.with_needed_givens(draft, &network, |domains, _, _| {
            can_fill(&network, domains, reasoning, is_stopped)
        })
    }

    /// Opens the cells in random order, and adds a given for each that cannot stay open. `can_open` receives the domains
    /// with the cell open, the cell, and the mask of its digit.
    fn with_needed_givens(
        &mut self,
        draft: &Variant,
        network: &Network,
        mut can_open: impl FnMut(&[u16], usize, u16) -> bool,
    ) -> Option<Variant> {
        let mut domains = self.digits.iter().map(|digit| 1 << (digit - 1)).collect_vec();
        let mut clues = draft.clues().to_vec();
        for cell in self.shuffled_cells() {
            let given = std::mem::replace(&mut domains[cell], network.domains()[cell]);
            if !can_open(&domains, cell, given) {
                domains[cell] = given;
                clues.push(Clue::given(cell, self.digits[cell]));
            }
        }
        draft.with_clues(clues).ok()
    }

    /// Deforms the boxes by exchanging cells with equal digits, so that each region keeps every digit.
    fn regions(&mut self) -> Vec<Option<u8>> {
        let (side, mut regions) = (self.side, geometry::usual_boxes(self.side));
        for _ in 0..TRIES_PER_CELL * regions.len() {
            let (cell, step) = (
                self.random.random_range(0..regions.len()),
                EDGE_STEPS[self.random.random_range(0..4)],
            );
            let Some(region) = moved(side, cell, step).map(|other| regions[other]) else {
                continue;
            };
            let is_twin = |&other: &usize| {
                regions[other] == region && self.digits[other] == self.digits[cell]
            };
            let Some(twin) = (0..regions.len()).find(is_twin).filter(|&twin| twin != cell) else {
                continue;
            };
            regions.swap(cell, twin);
            let cells_with = |member: usize| {
                regions.iter().positions(|&label| label == regions[member]).collect_vec()
            };
            if !is_connected(side, &cells_with(cell)) || !is_connected(side, &cells_with(twin)) {
                regions.swap(cell, twin);
            }
        }
        regions
    }

    /// Covers the grid with cages. A cell that is left alone joins a neighbouring cage if it can.
    fn cages(&mut self) -> Vec<Clue> {
        let mut cages: Vec<Vec<usize>> = Vec::new();
        let mut is_caged = vec![false; self.digits.len()];
        for start in self.shuffled_cells() {
            if is_caged[start] {
                continue;
            }
            let digits = &self.digits;
            let fits = |cage: &[usize], cell: usize| {
                cage.iter().all(|&member| digits[member] != digits[cell])
            };
            let mut cage = vec![start];
            for _ in 1..self.random.random_range(2..MAX_CAGE_CELLS) {
                let around = cage.iter().flat_map(|&cell| neighbours(self.side, cell));
                let choices =
                    around.filter(|&cell| !is_caged[cell] && fits(&cage, cell)).collect_vec();
                cage.extend(choices.choose(&mut self.random));
            }
            cage.iter().for_each(|&cell| is_caged[cell] = true);
            let can_adopt = |other: &&mut Vec<usize>| {
                let touches = neighbours(self.side, start).any(|cell| other.contains(&cell));
                cage.len() == 1 && other.len() < MAX_CAGE_CELLS && touches && fits(other, start)
            };
            match cages.iter_mut().find(can_adopt) {
                Some(other) => other.push(start),
                None => cages.push(cage),
            }
        }
        cages.iter().map(|cage| Clue::new(Rule::Cage, &cage[..], [self.sum(cage)])).collect()
    }

    /// Draws thermometers or arrows that neither share a cell nor cross. Each is the longest of several random attempts.
    fn lines(&mut self, kind: Kind) -> Vec<Clue> {
        let mut lines: Vec<Vec<usize>> = Vec::new();
        for _ in 0..self.digits.len() / 8 {
            let attempts = (0..TRIES_PER_CELL * 8).filter_map(|_| self.line(kind, &lines));
            let longest = attempts.take(TRIES_PER_CELL / 4).max_by_key(Vec::len);
            lines.extend(longest);
        }
        let clue = |line: Vec<usize>| match kind {
            Kind::Arrow => Clue::new(Rule::Arrow, [&line[..1], &line].concat(), [1]),
            _ => Clue::new(Rule::Thermometer, line, []),
        };
        lines.into_iter().map(clue).collect()
    }

    fn line(&mut self, kind: Kind, others: &[Vec<usize>]) -> Option<Vec<usize>> {
        let side = self.side;
        let is_free = |cell: &usize| others.iter().all(|line| !line.contains(cell));
        let mut line = vec![Some(self.random.random_range(0..self.digits.len())).filter(is_free)?];
        while let Some(&end) = line.last().filter(|_| line.len() < MAX_LINE_CELLS) {
            let crosses = |next: usize| {
                let corners = [end - end % side + next % side, next - next % side + end % side];
                let is_diagonal =
                    position(side, end).0 != position(side, next).0 && end % side != next % side;
                let mut steps = others.iter().chain([&line]).flat_map(|line| line.windows(2));
                is_diagonal && steps.any(|step| corners.iter().all(|corner| step.contains(corner)))
            };
            let fits = |next: usize| match kind {
                Kind::Arrow => self.sum(&line[1..]) + self.sum(&[next]) <= self.sum(&line[..1]),
                _ => self.digits[next] > self.digits[end],
            };
            let around = EDGE_STEPS
                .into_iter()
                .chain(CORNER_STEPS)
                .filter_map(|step| moved(side, end, step));
            let choices = around
                .filter(is_free)
                .filter(|&next| !line.contains(&next) && fits(next) && !crosses(next));
            let Some(&next) = choices.collect_vec().choose(&mut self.random) else { break };
            line.push(next);
        }
        let is_complete = kind != Kind::Arrow || self.sum(&line[1..]) == self.sum(&line[..1]);
        Some(line).filter(|line| line.len() > 2 && is_complete)
    }

    /// Marks every pair of neighbours that can have a dot, and adds the rules that no other pair can.
    fn dots(&mut self) -> Vec<Clue> {
        let dot = |pair: [usize; 2]| {
            let [a, b] = pair.map(|cell| self.digits[cell]);
            match (a.min(b), a.max(b)) {
                (low, high) if high == 2 * low => Some(Clue::new(Rule::Ratio, pair, [2])),
                (low, high) => (high == low + 1).then(|| Clue::new(Rule::Difference, pair, [1])),
            }
        };
        let negative = [Rule::NonConsecutive, Rule::NegativeRatio].map(Clue::global);
        pairs(self.side, &EDGE_STEPS[..2]).into_iter().filter_map(dot).chain(negative).collect()
    }
}
