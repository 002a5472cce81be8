//! A complete solver: depth-first search with constraint propagation.
//!
//! A [`Network`] holds a puzzle's constraints in the form that propagation needs, together with further constraints that
//! they imply. It is built once, and shared by any number of [`Search`]es.

mod branching;
mod cells;
mod implied;
mod network;
mod propagate;
mod reasoning;
mod search;
mod sums;

pub use network::Network;
pub(crate) use reasoning::can_fill;
pub use reasoning::{Reasoning, reasoning_needed};
pub use search::{Search, Step};
