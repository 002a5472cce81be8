//! Races complete methods against stochastic ones, cancels the losers, and keeps the best verified
//! answer for each instance. The puzzles are reverse [`life`], [`life_search`], [`nonogram`]s and [`sudoku`].
//!
//! [`solve`], [`prove`], [`merge`] and the other functions here do the same as the commands of those names, on files or
//! on instances in memory. They print nothing, and report their progress through [`Event`]s. They are built on
//! [`race::Race`], which runs any set of methods on any puzzle:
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
#![warn(missing_docs)]

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Guide;

mod api;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod fuzz;

pub use api::*;
pub use portfolio_puzzle::error::{Error, ErrorKind};
pub use portfolio_puzzle::input::Label;
pub use portfolio_puzzle::render::Paper;
pub use portfolio_puzzle::{Device, Grid};

pub mod life {
    //! Reverse Life: find a start that becomes the target board after `delta` steps, or comes as close as possible.

    pub use portfolio_life::{
        Board, Boundary, Constraints, Instance, InvalidInstance, Life, Options, Rule, Soups,
        Symmetry, UnknownSymmetry, UnsupportedRule, methods,
    };
}

pub mod life_search {
    //! Life pattern search: find a still life, an oscillator or a spaceship that fits in a box.
    //!
    //! ```
    //! use portfolio::life_search::{self, Definition, Instance, Motion};
    //! use portfolio::race::{Options, Race};
    //!
    //! let mut definition = Definition::new(4, 4);
    //! definition.motion = Some(Motion { period: 4, dx: 1, dy: 1 });
    //! let instance = Instance::new(definition)?;
    //!
    //! let race = Race::new(life_search::methods(None), Options::default());
    //! let glider = race.solve(vec![instance.clone()])?.remove(0).best.unwrap();
    //! assert_eq!(instance.apgcode(glider.answer()).unwrap(), "xq4_153");
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```

    pub use portfolio_life_search::{
        CellState, Definition, Instance, InvalidSearch, LifeSearch, Motion, Objective, Options,
        PatternOptions, Query, methods,
    };
}

pub mod nonogram {
    //! Nonograms: colour a grid so that each row and column shows the blocks that its clue lists.

    pub use portfolio_nonogram::{
        Block, Clue, InvalidPuzzle, Logic, Nonogram, Options, Puzzle, methods,
    };
    pub use portfolio_puzzle::render::parse_colour;
}

pub mod sudoku {
    //! Sudoku: fill a grid so that each row, column and box holds every digit once.
    //!
    //! ```
    //! use portfolio::race::{Options, Race};
    //! use portfolio::sudoku::{self, Puzzle};
    //!
    //! let puzzle: Puzzle = "1...  ..2.  .3..  ...4".replace(' ', "").parse()?;
    //! let race = Race::new(sudoku::methods(None), Options::default());
    //! let solution = race.solve(vec![puzzle])?.remove(0).best.unwrap();
    //! assert_eq!(solution.answer().rows().next(), Some(&[1, 2, 4, 3][..]));
    //! # Ok::<(), Box<dyn std::error::Error>>(())
    //! ```

    pub use portfolio_sudoku::{
        Clue, InvalidPuzzle, Options, Puzzle, Rule, Shape, Sudoku, methods,
    };
    pub use portfolio_sudoku_lab::Symmetry;
    pub use portfolio_sudoku_lab::explainer::Grade;
    pub use portfolio_variants::generate::Kind as VariantKind;
}

pub mod puzzle {
    //! The trait that your own puzzle must implement to use stores and certificates.

    pub use portfolio_puzzle::Persist;
}

pub mod race {
    //! Races methods on instances of any puzzle, and keeps the best verified answer of each.
    //!
    //! A [`Problem`] verifies and scores answers, a [`Method`] searches for them, and a [`Race`] shares the threads
    //! between the methods in time slices called [`Turn`]s. An answer becomes [`Verified`] only by passing the
    //! problem's verifier, and only a complete method may declare an instance unsolvable.

    pub use portfolio_race::{
        Backbone, Bid, Cost, Demand, Ending, FirstPass, FirstPassJob, Flag, Incident, IncidentKind,
        Job, Method, Observer, Options, Outcome, Pace, Problem, Profile, Progress, Race, Sense,
        Statistics, Status, Stop, Turn, Verified,
    };
}

pub mod sat {
    //! SAT solving, for any puzzle.
    //!
    //! [`Solver`] is a common incremental interface to CaDiCaL, splr, z3 and external programs. For a puzzle that
    //! implements [`Encode`], [`methods`] turns these solvers into methods for a race.

    pub use portfolio_sat::{
        Backend, Budget, Capability, Cnf, Encode, External, Lit, Model, SatResult, Solver,
        SolverError, SplrCommand, methods, serve_splr,
    };
}
