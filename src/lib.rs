//! Races complete methods against stochastic ones, cancels the losers, and keeps the best verified
//! answer for each instance. The puzzles are reverse [`life`], [`nonogram`]s and [`sudoku`].
//!
//! ```
//! use portfolio::life::{self, Board, Boundary, Instance};
//! use portfolio::race::{Options, Race, Status};
//!
//! let blinker = Board::from_fn(8, 8, |row, column| row == 3 && (2..5).contains(&column));
//! let instance = Instance::new(blinker.clone(), 3, Boundary::Torus)?;
//!
//! let race = Race::new(life::methods(None), Options::default());
//! let outcome = race.solve(vec![instance.clone()])?.remove(0);
//!
//! assert_eq!(outcome.status, Status::Solved);
//! assert_eq!(instance.run(outcome.best.unwrap().answer())?, blinker);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod bench;
mod child;
mod claim;
// `cli` and `probes` serve this package's own program and benchmarks, and may change at any time.
#[doc(hidden)]
pub mod cli;
mod family;
mod gpu;
mod grid;
mod input;
pub mod life;
pub mod nonogram;
mod output;
#[doc(hidden)]
pub mod probes;
mod proof;
pub mod race;
mod record;
mod render;
pub mod sat;
mod simd;
mod store;
pub mod sudoku;
mod threads;
mod writer;

pub use grid::Grid;
