//! The methods that race on Life.

pub(crate) mod anneal;
pub(crate) mod sat;
mod trivial;

pub(crate) use trivial::Trivial;

use super::Life;
use crate::race::Method;
use crate::sat::SplrCommand;

/// Every method for Life, available or not. Without a command for it, `splr` is not.
pub fn methods(splr: Option<SplrCommand>) -> Vec<Box<dyn Method<Life>>> {
    let incomplete: [Box<dyn Method<Life>>; 2] = [Box::new(Trivial), Box::new(anneal::Anneal)];
    incomplete.into_iter().chain(crate::sat::methods(splr)).collect()
}
