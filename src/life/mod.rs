//! Reverse Life: find a start that becomes a given board after `delta` steps, or misses by the
//! fewest cells.

mod board;
mod capabilities;
mod content;
pub(crate) mod formats;
mod formula;
mod generate;
mod instance;
pub(crate) mod methods;
mod minimize;
mod picture;
mod region;
mod relaxation;
mod rule;

#[cfg(test)]
mod tests;
mod verdict;
mod verify;

pub use board::Board;
pub(crate) use formula::Formula;
pub use generate::Soups;
pub use instance::{Boundary, Instance, InvalidInstance};
pub use methods::{Notes, gpu_methods, methods};
pub(crate) use minimize::write_core;
pub(crate) use region::Region;
pub(crate) use relaxation::Relaxation;
pub use rule::{Rule, UnsupportedRule};

use crate::race::{Cost, Problem};

/// The puzzle. An answer is a start, and its cost is the number of cells that come out wrong.
#[derive(Debug)]
#[non_exhaustive]
pub struct Life;

impl Problem for Life {
    type Instance = Instance;
    type Answer = Board;
    type Hint = Notes;

    /// A hard board may improve for as long as the run lasts, so none waits for another to finish.
    /// This is room for 900,000 of the contest's.
    const WINDOW_BYTES: usize = 1 << 30;

    const POOL_SIZE: usize = 3;

    fn verify(instance: &Instance, start: &Board) -> Result<Cost, String> {
        instance.wrong_cells(start).map(|wrong| wrong.population() as Cost)
    }

    fn bytes(instance: &Instance) -> usize {
        const BOOKKEEPING: usize = 512;
        BOOKKEEPING + instance.region(0, 0).area()
    }
}
