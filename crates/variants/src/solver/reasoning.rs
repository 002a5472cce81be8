//! Measures a puzzle's difficulty by the kind of reasoning that it needs.
//!
//! The solver's propagation does roughly what a person does with pencil marks. So a puzzle is graded by how much of the
//! solver must be switched on before it fills the grid without searching.

use itertools::Itertools;

use super::network::{Network, Propagator};
use super::propagate::State;
use crate::Variant;
use crate::constraint::digits_in;

/// The kinds of reasoning, from the easiest. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reasoning {
    /// Singles, and the digits that one clue allows by itself, such as a cage's combinations.
    SingleClues,
    /// Innies and outies, the law of leftovers, and locked candidates.
    CombinedClues,
    /// Trying one digit in a cell that has only two, and following it to a contradiction.
    Trials,
    /// Anything deeper.
    Search,
}

/// Returns the easiest reasoning that solves a puzzle with one solution, or `None` if `is_stopped` becomes true.
pub fn reasoning_needed(variant: &Variant, is_stopped: &dyn Fn() -> bool) -> Option<Reasoning> {
    let is_enough = |&reasoning: &Reasoning| {
        let network = Network::for_reasoning(variant, reasoning);
        can_fill(&network, network.domains(), reasoning, is_stopped)
    };
    let needed = [Reasoning::SingleClues, Reasoning::CombinedClues, Reasoning::Trials]
        .into_iter()
        .find(is_enough);
    (!is_stopped()).then_some(needed.unwrap_or(Reasoning::Search))
}

/// Returns whether `reasoning` reduces `domains` to one digit per cell. The network must be made for that reasoning.
pub(crate) fn can_fill(
    network: &Network,
    domains: &[u16],
    reasoning: Reasoning,
    is_stopped: &dyn Fn() -> bool,
) -> bool {
    let mut state = State::new(network);
    let mut is_consistent = state.reset(network, domains).is_some();
    while is_consistent && !is_stopped() {
        if state.domains[..domains.len()].iter().all(|domain| domain.is_power_of_two()) {
            return true;
        }
        let mut refuted = Vec::new();
        if reasoning >= Reasoning::CombinedClues {
            refuted = locked_out(network, &state);
        }
        if reasoning >= Reasoning::Trials && refuted.is_empty() {
            refuted = failed_trials(network, &mut state);
        }
        is_consistent = !refuted.is_empty()
            && refuted.into_iter().all(|(cell, digit)| state.restrict(cell, !digit).is_some())
            && state.propagate(network).is_some();
    }
    false
}

/// Returns the eliminations by locked candidates, as pairs of a cell and a digit's mask. A cell loses a digit if it
/// sees every remaining place for that digit in some house.
fn locked_out(network: &Network, state: &State) -> Vec<(u8, u16)> {
    let mut refuted = Vec::new();
    for propagator in &network.propagators {
        let Propagator::House(house) = propagator else { continue };
        for digit in digits_in(network.all_digits).map(|digit| 1 << (digit - 1)) {
            let can_hold = |&cell: &u8| state.domain(cell) & digit != 0;
            let places = house
                .iter()
                .copied()
                .filter(can_hold)
                .map(|cell| &network.links[usize::from(cell)])
                .collect_vec();
            let peers = places.iter().take(1).flat_map(|links| links.peer_list.iter().copied());
            let sees_all = |&cell: &u8| places.iter().all(|links| links.peers.contains(cell));
            refuted.extend(peers.filter(can_hold).filter(sees_all).map(|cell| (cell, digit)));
        }
    }
    refuted
}

/// Tries both digits of each cell that has two candidates. Returns the pairs of a cell and a digit's mask for which
/// propagation reaches a contradiction.
fn failed_trials(network: &Network, state: &mut State) -> Vec<(u8, u16)> {
    let before = state.domains;
    let open = before[..network.domains.len()]
        .iter()
        .enumerate()
        .filter(|(_, domain)| domain.count_ones() == 2);
    let trials = open.flat_map(|(cell, &domain)| {
        digits_in(domain).map(move |digit| (cell as u8, 1 << (digit - 1)))
    });
    let fails = |&(cell, digit): &(u8, u16)| {
        let result = state.restrict(cell, digit).and_then(|()| state.propagate(network));
        state.domains = before;
        result.is_none()
    };
    trials.filter(fails).collect()
}
