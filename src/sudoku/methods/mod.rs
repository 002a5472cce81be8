//! The methods that race on sudokus.

mod anneal;
mod exact;
mod sat;

use super::Sudoku;
use crate::race::Method;
use crate::sat::SplrCommand;

/// Every method for sudokus, available or not. Without a command for it, `splr` is not.
pub fn methods(splr: Option<SplrCommand>) -> Vec<Box<dyn Method<Sudoku>>> {
    let own: [Box<dyn Method<Sudoku>>; 2] = [Box::new(exact::Exact), Box::new(anneal::Anneal)];
    own.into_iter().chain(crate::sat::all_backends(splr)).collect()
}
