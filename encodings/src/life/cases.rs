//! A rule restated as a few cases, each a range of neighbour counts with one outcome.

use super::Rule;

/// With `fewest..=most` live neighbours, a cell in state `alive` (either, if `None`) becomes `next`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Case {
    pub(super) alive: Option<bool>,
    pub(super) fewest: usize,
    pub(super) most: usize,
    pub(super) next: bool,
}

/// Cases that together cover every neighbourhood.
pub(super) fn cases(rule: &Rule) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for count in 0..=8 {
        let [born, survives] = [rule[0][count], rule[1][count]];
        if born != survives {
            cases.extend([false, true].map(|alive| case_for_one_state(rule, alive, count)));
            continue;
        }
        match cases.last_mut() {
            Some(run) if run.alive.is_none() && run.next == born => run.most = count,
            _ => cases.push(Case { alive: None, fewest: count, most: count, next: born }),
        }
    }
    cases
}

/// A range that reaches 0 or 8 has only one bound to state, which makes its clauses shorter.
fn case_for_one_state(rule: &Rule, alive: bool, count: usize) -> Case {
    let fates = &rule[usize::from(alive)];
    let next = fates[count];
    let fewest = if fates[..count].contains(&!next) { count } else { 0 };
    let most = if fates[count..].contains(&!next) { count } else { 8 };
    Case { alive: Some(alive), fewest, most, next }
}
