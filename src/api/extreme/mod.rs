//! Tools for sudokus: canonical forms, neighbours, minimality, ratings, solving paths, and an evolutionary search (the
//! *hunt*) for extreme puzzles. [`rate`], [`explain()`] and [`filter`] take any size, and the others only 9x9s. Variants
//! can be graded and minimised.
//!
//! Each function writes lines of text, in input order. From [`Options`](portfolio_race::Options), the functions use the
//! time limit, the thread count and the interrupt, and [`evolve()`] also uses the seed.
//!
//! A function returns an error if it cannot start or cannot write its output. A puzzle that cannot be read is reported
//! as an [`Event::Error`](crate::Event::Error). A puzzle without a unique solution is skipped with a warning, except by
//! [`canon`], and by [`filter`] when no rating is required.

mod canon;
mod evolve;
mod explain;
mod feed;
mod minimize;
mod neighbours;
mod rate;
mod select;
mod tool;

pub use canon::canon;
pub use evolve::{EvolveOptions, evolve};
pub use explain::explain;
pub use minimize::{check_minimal, minimize};
pub use neighbours::{Neighbourhood, neighbours};
pub use portfolio_sudoku_lab::evolve::Goal;
pub use rate::{Column, rate};
pub use select::{Criteria, filter};
pub use tool::ToolReport;
