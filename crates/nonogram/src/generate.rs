//! Generates random grids, and derives puzzles from grids.

use portfolio_puzzle::Grid;
use portfolio_puzzle::render::{BLACK, Rgb, WHITE, distinct_colour};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::verify::clues_of;
use super::{InvalidPuzzle, Puzzle};

impl Puzzle {
    /// Returns the puzzle whose clues describe `grid`. It may have other solutions too.
    ///
    /// # Errors
    /// Fails in the same cases as [`Puzzle::new`].
    pub fn describing(grid: &Grid) -> Result<Self, InvalidPuzzle> {
        let (rows, columns) = clues_of(grid);
        Self::new(rows, columns)
    }
}

/// A grid and its palette, from which a puzzle can be made.
#[derive(Clone, Debug)]
pub struct ColouredGrid {
    /// The colour number of each cell.
    pub grid: Grid,
    /// The RGB value of each colour, starting with the background.
    pub palette: Vec<Rgb>,
}

impl ColouredGrid {
    /// Returns the puzzle that describes this grid, or `None` if its size or colours are out of range.
    pub fn puzzle(&self) -> Option<Puzzle> {
        Puzzle::describing(&self.grid).ok()?.with_palette(self.palette.clone()).ok()
    }
}

/// Returns an endless stream of random grids. Each cell is filled with probability `density`, in a colour drawn
/// uniformly from `1..=colours`.
pub fn random(
    seed: u64,
    (height, width): (usize, usize),
    density: f64,
    colours: u8,
) -> impl Iterator<Item = ColouredGrid> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let palette: Vec<Rgb> =
        [WHITE, BLACK].into_iter().chain((0..colours.into()).map(distinct_colour)).collect();
    std::iter::repeat_with(move || {
        let cell =
            |_, _| if random.random_bool(density) { random.random_range(1..=colours) } else { 0 };
        ColouredGrid { grid: Grid::from_fn(height, width, cell), palette: palette.clone() }
    })
}

/// Swaps the clues of the two middle rows, which often, but not always, leaves no solution. The row and column totals
/// still agree, so a solver has to do real work to find out.
pub fn swap_middle_rows(puzzle: Puzzle) -> Puzzle {
    let mut rows = puzzle.rows().to_vec();
    let middle = puzzle.height() / 2;
    rows.swap(middle, middle.saturating_sub(1));
    let palette = puzzle.palette();
    Puzzle::new(rows, puzzle.columns().to_vec())
        .and_then(|new| new.with_palette(palette))
        .unwrap_or(puzzle)
}
