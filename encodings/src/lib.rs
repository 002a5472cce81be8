//! Puzzles as formulas: plain puzzle data in, CNF out, and a model back to a grid.
//!
//! This crate holds no solver and starts no thread. The same input always gives the same formula.

mod cnf;
pub mod life;
pub mod nonogram;
pub mod sudoku;
pub mod text;

pub use cnf::{Cnf, Lit, Model};
