//! CaDiCaL, splr and z3 behind one trait, and the method that races them. Knows no puzzle.

mod cadical;
mod method;
mod solver;
mod splr;
#[cfg(has_z3)]
mod z3;

pub(crate) use method::{Encode, Encoded, methods};
pub(crate) use solver::{Backend, Phase, Verdict};
pub use splr::{SplrCommand, serve_splr};
