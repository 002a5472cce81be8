//! Reverse Life: find a start that becomes a given board after `delta` steps, or misses by the
//! fewest cells.

mod board;
mod family;
pub(crate) mod formats;
mod generate;
mod instance;
pub(crate) mod methods;
mod picture;
mod rule;
mod score;
mod verify;

pub use board::Board;
pub use generate::Soups;
pub use instance::{Boundary, Instance, InvalidInstance};
pub use methods::anneal::Walk;
pub use methods::methods;
pub use rule::Rule;

use crate::race::{Cost, Problem};

/// The puzzle. An answer is a start, and its cost is the number of cells that come out wrong.
#[derive(Debug)]
#[non_exhaustive]
pub struct Life;

impl Problem for Life {
    type Instance = Instance;
    type Answer = Board;
    type Hint = Walk;

    /// A hard board may improve for as long as the run lasts, so none waits for another to finish.
    const WINDOW_BYTES: usize = usize::MAX;

    fn verify(instance: &Instance, start: &Board) -> Result<Cost, String> {
        instance.wrong_cells(start).map(|wrong| wrong.population() as Cost)
    }

    fn bytes(instance: &Instance) -> usize {
        const BOOKKEEPING: usize = 512;
        BOOKKEEPING + instance.target().area()
    }
}
