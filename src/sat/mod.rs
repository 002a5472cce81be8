//! CaDiCaL, splr and z3 behind one trait, and the method that races them. Knows no puzzle.

mod cadical;
mod encode;
mod external;
pub(crate) mod lrat;
mod method;
mod proving;
mod solver;
mod splr;
#[cfg(has_z3)]
mod z3;

pub(crate) use cadical::Cadical;
pub(crate) use encode::{Aim, Encode, Encoded, NoRelaxation, Scope};
pub(crate) use external::{External, FALSE_MODEL};
pub(crate) use method::{external_method, methods, proving_methods};
pub(crate) use proving::{FORMULA_FILE, PROOF_FILE, Proofs, Trace};
pub(crate) use solver::{Backend, Solver, Tuning, Verdict};
pub use splr::{SplrCommand, serve_splr};
