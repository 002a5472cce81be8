//! Nonograms: colour a grid so that each row and column shows the blocks that its clue lists.
//!
//! A *line* is a row or a column. Lines are numbered with the rows first, and cells are numbered row by row. Colour 0
//! is the background, and a *colour set* is a `u32` with one bit per colour. A *blotted* block has an unknown length.

mod capabilities;
mod conflict;
pub(crate) mod formats;
pub mod generate;
pub mod import;
mod logic;
mod methods;
mod options;
mod picture;
mod preview;
mod puzzle;
pub mod repair;
mod verify;

pub use formats::PuzzleFormat;
pub use methods::{Reasoning, methods};
pub use options::Options;
use portfolio_puzzle::Grid;
use portfolio_race::{Cost, Problem};
pub use preview::preview;
pub use puzzle::{Block, Clue, InvalidPuzzle, Logic, MAX_SIDE, Puzzle};

/// The nonogram problem. An answer is a grid of colour numbers, in which 0 is the background.
#[derive(Debug)]
pub struct Nonogram;

impl Problem for Nonogram {
    type Instance = Puzzle;
    type Answer = Grid;
    type Hint = Reasoning;

    fn verify(puzzle: &Puzzle, grid: &Grid) -> Result<Cost, String> {
        puzzle.check(grid).map(|()| 0)
    }

    fn flaw(puzzle: &Puzzle) -> Option<String> {
        puzzle.overfull_line().or_else(|| puzzle.unequal_totals())
    }

    fn bytes(puzzle: &Puzzle) -> usize {
        const OVERHEAD_BYTES: usize = 1024;
        OVERHEAD_BYTES + 4 * puzzle.area()
    }
}
