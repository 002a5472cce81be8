//! Reduces the number of colours in an image whose background is colour 0. No new colour is ever mixed.

use itertools::Itertools;
use portfolio_puzzle::Grid;
use portfolio_puzzle::render::{BLACK, WHITE, lightness};

use super::colours::{difference, lab};
use crate::generate::ColouredGrid;
use crate::puzzle::MAX_COLOURS;

/// Merging a colour into the background loses its shape as well, so it counts as this much more harmful.
const BACKGROUND_HARM_FACTOR: f32 = 2.5;

/// Returns the grid with each colour replaced by its entry in `numbers`.
pub(super) fn recoloured(grid: &Grid, numbers: &[u8]) -> Grid {
    let cells = grid.cells().iter().map(|&colour| numbers[usize::from(colour)]).collect_vec();
    Grid::from_cells(grid.width(), &cells)
}

fn areas(grid: &Grid) -> [usize; MAX_COLOURS] {
    let mut areas = [0; MAX_COLOURS];
    grid.cells().iter().for_each(|&colour| areas[usize::from(colour)] += 1);
    areas
}

/// Drops the unused colours, and numbers the others from the darkest, after the background.
pub(super) fn in_order(ColouredGrid { grid, palette }: ColouredGrid) -> ColouredGrid {
    let areas = areas(&grid);
    let inks = (1..palette.len()).filter(|&colour| areas[colour] > 0);
    let inks = inks.sorted_by_key(|&colour| (lightness(&palette[colour]), palette[colour]));
    let order = std::iter::once(0).chain(inks).collect_vec();
    let number = |colour| order.iter().position(|&kept| kept == colour).unwrap_or(0) as u8;
    ColouredGrid {
        grid: recoloured(&grid, &(0..palette.len()).map(number).collect_vec()),
        palette: order.iter().map(|&colour| palette[colour]).collect(),
    }
}

/// Merges colours into similar ones until `count` remain besides the background. The rarest and most similar go first.
/// Black always stays, because it is the colour of the outlines.
pub(super) fn to_colours(
    ColouredGrid { grid, palette }: ColouredGrid,
    count: usize,
) -> ColouredGrid {
    let mut areas = areas(&grid);
    let mut inks = (1..palette.len()).filter(|&colour| areas[colour] > 0).collect_vec();
    let mut numbers = (0..palette.len() as u8).collect_vec();
    while inks.len() > count {
        let harm = |&(lost, kept): &(usize, usize)| {
            let weight = if kept == 0 { BACKGROUND_HARM_FACTOR } else { 1.0 };
            weight
                * (areas[lost] as f32).sqrt()
                * difference(&lab(&palette[lost]), &lab(&palette[kept]))
        };
        let pairs = inks.iter().copied().cartesian_product(inks.iter().copied().chain([0]));
        let merges = pairs.filter(|&(lost, kept)| lost != kept && palette[lost] != BLACK);
        let Some((lost, kept)) = merges.min_by(|a, b| harm(a).total_cmp(&harm(b))) else { break };
        areas[kept] += areas[lost];
        inks.retain(|&ink| ink != lost);
        numbers
            .iter_mut()
            .filter(|number| **number == lost as u8)
            .for_each(|number| *number = kept as u8);
    }
    ColouredGrid { grid: recoloured(&grid, &numbers), palette }
}

/// Makes a colour black if it contrasts strongly with the background, or if it borders mostly on the background and so
/// would vanish as white. A pale area inside an outline becomes white, which keeps the details within it.
pub(super) fn to_black_and_white(ColouredGrid { grid, palette }: ColouredGrid) -> ColouredGrid {
    let cells = grid.cells();
    let across = grid.rows().flat_map(|row| row.iter().tuple_windows());
    // For each colour, its edges with the background minus its edges with other colours.
    let mut exposure = [0_i64; MAX_COLOURS];
    for (&a, &b) in across.chain(cells.iter().zip(&cells[grid.width()..])).filter(|(a, b)| a != b) {
        for (colour, other) in [(a, b), (b, a)] {
            exposure[usize::from(colour)] += if other == 0 { 1 } else { -1 };
        }
    }
    let contrast = |colour: usize| lightness(&palette[colour]).abs_diff(lightness(&palette[0]));
    let max_contrast = (0..palette.len()).map(contrast).max().unwrap_or(0);
    let is_black =
        |colour| colour > 0 && (2 * contrast(colour) >= max_contrast || exposure[colour] > 0);
    let numbers = (0..palette.len()).map(|colour| u8::from(is_black(colour))).collect_vec();
    ColouredGrid { grid: recoloured(&grid, &numbers), palette: vec![WHITE, BLACK] }
}
