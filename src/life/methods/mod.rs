//! The methods that race on Life.

pub(crate) mod anneal;
mod canvas;
mod descent;
mod genetic;
mod ladder;
mod lns;
pub(crate) mod sat;
pub(crate) mod stepwise;
mod torus;
mod trivial;

pub(crate) use trivial::Trivial;

use super::Life;
use crate::race::Method;
use crate::sat::SplrCommand;

/// What the methods keep with a board between their turns.
#[derive(Debug, Default)]
pub struct Notes {
    walk: anneal::Walk,
    stepwise: stepwise::Progress,
    descent: descent::Beliefs,
    population: genetic::Population,
    lns: lns::Size,
    ladder: ladder::Ladder,
    /// On the infinite plane, no narrower margin is worth another search.
    least_margin: u32,
}

/// Every method for Life, available or not. Without a command for it, `splr` is not. Each SAT
/// solver is there twice under its name: for the board itself, and for its relaxations.
pub fn methods(splr: Option<SplrCommand>) -> Vec<Box<dyn Method<Life>>> {
    let incomplete: [Box<dyn Method<Life>>; 6] = [
        Box::new(Trivial),
        Box::new(stepwise::Stepwise),
        Box::new(anneal::Anneal),
        Box::new(descent::Descent),
        Box::new(genetic::Genetic),
        Box::new(lns::Lns),
    ];
    incomplete.into_iter().chain(crate::sat::methods(splr)).collect()
}
