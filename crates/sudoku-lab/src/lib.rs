//! Tools for grading sudokus of any size, and for finding extreme 9x9s: canonical forms, neighbours, ratings, and the
//! evolutionary search (the *hunt*) that combines them.
//!
//! A *mark* is a candidate: one digit in one cell. A *unit* is a row, column or box. A puzzle is *minimal* if every
//! clue is needed to keep its solution unique. *Work* is counted in deterministic units of about a microsecond.
//!
//! Searches are written as tasks for `BatchSolver`, which keeps the 9x9 solver's 256 lanes full. A task is a small
//! state machine that has one search in progress at a time.

pub mod basic;
mod canon;
pub mod deduction;
pub mod difficulty;
pub mod evolve;
pub mod explainer;
pub mod graded;
pub mod neighbours;
pub mod probes;
pub mod rating;
mod solutions;
mod symmetry;
#[cfg(test)]
mod tests;

pub use canon::canon;
pub use portfolio_sudoku::{Classic, ClueMinimizer, are_minimal, conflicting_marks, minimize_all};
pub use solutions::{UniquePuzzle, solve_each, weight};
pub use symmetry::Symmetry;
