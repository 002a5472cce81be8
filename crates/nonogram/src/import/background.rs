//! Chooses which of an image's colours is the background.

use itertools::Itertools;
use portfolio_puzzle::Grid;
use portfolio_puzzle::render::{Rgb, lightness};

use super::colours::{self, lab};
use super::reduce::recoloured;
use crate::generate::ColouredGrid;
use crate::puzzle::MAX_COLOURS;

/// The border's thickness is the shorter side divided by this. It is several pixels, so that a thin frame is outvoted.
const BORDER_DIVISOR: usize = 20;
/// A colour ties with the border's commonest colour if it has at least this fraction of that colour's pixels.
const MIN_TIE_FRACTION: f64 = 0.8;
/// The border is plain if one colour covers this fraction of it.
const MIN_PLAIN_FRACTION: f64 = 0.9;

/// Counts the pixels of each colour along the border.
fn border_counts(pixels: &Grid) -> [f64; MAX_COLOURS] {
    let (height, width) = (pixels.height(), pixels.width());
    let thickness = (height.min(width) / BORDER_DIVISOR).max(1);
    let is_outer = |index: usize, length: usize| index < thickness || index + thickness >= length;
    let mut counts = [0.0; MAX_COLOURS];
    for (y, row) in pixels.rows().enumerate() {
        let outer =
            row.iter().enumerate().filter(|&(x, _)| is_outer(y, height) || is_outer(x, width));
        outer.for_each(|(_, &colour)| counts[usize::from(colour)] += 1.0);
    }
    counts
}

/// Returns the border's commonest colour. In a near tie, the lightest colour wins.
pub(super) fn of_border(ColouredGrid { grid, palette }: &ColouredGrid) -> usize {
    let counts = border_counts(grid);
    let min_count = MIN_TIE_FRACTION * counts.into_iter().fold(0.0, f64::max);
    let common = counts.iter().positions(|&count| count >= min_count);
    common.max_by_key(|&colour| lightness(&palette[colour])).unwrap_or(0)
}

/// Returns the border's colour, if it has almost no other.
pub(super) fn plain_border(pixels: &Grid) -> Option<usize> {
    let counts = border_counts(pixels);
    counts.iter().position(|&count| count >= MIN_PLAIN_FRACTION * counts.iter().sum::<f64>())
}

/// Returns the image's colour that looks most like `wanted`.
pub(super) fn nearest(pixels: &ColouredGrid, wanted: Rgb) -> usize {
    colours::nearest(&lab(&wanted), &pixels.palette.iter().map(lab).collect_vec()).0
}

/// Renumbers the colours so that `background` is 0.
pub(super) fn make_first(
    ColouredGrid { grid, mut palette }: ColouredGrid,
    background: usize,
) -> ColouredGrid {
    let mut numbers = (0..palette.len() as u8).collect_vec();
    numbers.swap(0, background);
    palette.swap(0, background);
    ColouredGrid { grid: recoloured(&grid, &numbers), palette }
}
