//! Finds the connected patches of colour in an image, and removes those that are only specks of dust.

use std::ops::Range;

use itertools::iproduct;
use portfolio_puzzle::Grid;

/// A patch is dust if its bounding box is below this many cells in both directions.
const MAX_DUST_EXTENT: f64 = 0.25;

/// A connected set of pixels of one colour. Pixels that touch at a corner are connected.
pub(super) struct Patch {
    pub(super) colour: u8,
    pub(super) area: usize,
    /// The rows and the columns of the bounding box.
    pub(super) bounds: [Range<usize>; 2],
}

impl Patch {
    /// Returns the longer side of the bounding box.
    fn extent(&self) -> usize {
        self.bounds[0].len().max(self.bounds[1].len())
    }
}

/// Calls `visit` with each patch and the indices of its pixels. The first index is the lowest.
fn for_each_patch(pixels: &Grid, mut visit: impl FnMut(Patch, &[u32])) {
    let (height, width, colours) = (pixels.height(), pixels.width(), pixels.cells());
    let (mut is_seen, mut members) = (vec![false; colours.len()], Vec::new());
    let around = |index: usize, length: usize| index.saturating_sub(1)..length.min(index + 2);
    for first in 0..colours.len() {
        if std::mem::replace(&mut is_seen[first], true) {
            continue;
        }
        let (row, column) = (first / width, first % width);
        let mut patch =
            Patch { colour: colours[first], area: 0, bounds: [row..row, column..column] };
        members.clear();
        members.push(first as u32);
        while let Some(&pixel) = members.get(patch.area) {
            let at = [pixel as usize / width, pixel as usize % width];
            patch.area += 1;
            for (range, index) in patch.bounds.iter_mut().zip(at) {
                *range = range.start.min(index)..range.end.max(index + 1);
            }
            iproduct!(around(at[0], height), around(at[1], width)).for_each(|(y, x)| {
                let other = y * width + x;
                if colours[other] == patch.colour && !std::mem::replace(&mut is_seen[other], true) {
                    members.push(other as u32);
                }
            });
        }
        visit(patch, &members);
    }
}

/// Paints each speck of dust in a neighbouring colour. Returns the cleaned image, and the patches that were large
/// enough to keep. `cells` is the number of cells along the puzzle's longer side.
pub(super) fn without_dust(pixels: &Grid, cells: usize) -> (Grid, Vec<Patch>) {
    // The margins are not yet known, so a cell's size is estimated from the largest patch, which the puzzle must hold.
    let mut largest = 0;
    for_each_patch(pixels, |patch, _| {
        largest = largest.max(if patch.colour == 0 { 0 } else { patch.extent() })
    });
    let max_extent = MAX_DUST_EXTENT * largest as f64 / cells as f64;

    let (width, mut cleaned, mut patches) = (pixels.width(), pixels.cells().to_vec(), Vec::new());
    for_each_patch(pixels, |patch, members| {
        if patch.extent() as f64 >= max_extent {
            return patches.push(patch);
        }
        let first = members[0] as usize;
        let before = first.checked_sub(if first.is_multiple_of(width) { width } else { 1 });
        let surrounding = before.map_or(0, |pixel| cleaned[pixel]);
        members.iter().for_each(|&pixel| cleaned[pixel as usize] = surrounding);
    });
    (Grid::from_cells(width, &cleaned), patches)
}
