//! Scales an image of colour numbers down to a grid of cells, without losing its thin strokes and small dots.
//!
//! Each cell takes the colour of most of its pixels. That alone would lose anything narrower than half a cell, so
//! *dropout control* follows, as in font rasterisers. The image is scanned along the centre line of each row and column
//! of cells, and a stroke that crosses the line without colouring any cell there is given the cell under its middle. Where
//! two of a stroke's cells meet only at a corner, a third joins them. That closes the corners of a drawing, and it also
//! removes the commonest cause of a second solution. A dot between the scan lines is given a cell too.

use std::ops::Range;

use itertools::{Itertools, iproduct};
use portfolio_puzzle::Grid;
use portfolio_puzzle::render::{Rgb, lightness};

use super::patches::{Patch, without_dust};
use crate::puzzle::MAX_COLOURS;

/// A patch whose bounding box is below this many cells in both directions is a dot, which needs a cell of its own.
const MAX_DOT_EXTENT: f64 = 1.5;
/// The area that a dot must have, in cells.
const MIN_DOT_AREA: f64 = 0.12;

/// A rectangle of the image, in pixels. It may reach beyond the image, where everything is background.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The top and the left edge.
    start: [f64; 2],
    /// The height and the width.
    size: [f64; 2],
}

impl Frame {
    pub(super) fn whole(height: usize, width: usize) -> Self {
        Self { start: [0.0; 2], size: [height as f64, width as f64] }
    }

    /// Returns the numbers of rows and columns that keep the frame's proportions, if the larger is `side`.
    pub(super) fn scaled_to(self, side: usize) -> (usize, usize) {
        let scale = side as f64 / self.size[0].max(self.size[1]);
        self.size.map(|length| (length * scale).round().max(1.0) as usize).into()
    }

    /// Pads the frame so that its cells are square. The padding is split equally between opposite sides. If the frame
    /// touches the edge of the `whole` image on only one of them, it all goes on the other, so that the subject stays
    /// against that edge.
    fn padded_for(self, cells: [usize; 2], whole: Self) -> Self {
        let pitch = (self.size[0] / cells[0] as f64).max(self.size[1] / cells[1] as f64);
        let size = cells.map(|count| count as f64 * pitch);
        let start = |axis: usize| {
            let share_before = match (
                self.start[axis] == 0.0,
                self.start[axis] + self.size[axis] == whole.size[axis],
            ) {
                (true, false) => 0.0,
                (false, true) => 1.0,
                _ => 0.5,
            };
            self.start[axis] - share_before * (size[axis] - self.size[axis])
        };
        Self { start: [0, 1].map(start), size }
    }
}

/// Scales `pixels` to the numbers of rows and columns that `size_of` chooses for the part that is kept. If the image
/// `has_margins`, the background around the subject is cut off.
pub(super) fn shrink(
    pixels: Grid,
    palette: &[Rgb],
    has_margins: bool,
    keeps_strokes: bool,
    size_of: impl Fn(Frame) -> (usize, usize),
) -> Grid {
    let whole = Frame::whole(pixels.height(), pixels.width());

    let (pixels, patches) = match has_margins || keeps_strokes {
        true => without_dust(&pixels, size_of(whole).0.max(size_of(whole).1)),
        false => (pixels, Vec::new()),
    };
    let subject = bounding_box(&patches).filter(|_| has_margins);
    let cells: [usize; 2] = size_of(subject.unwrap_or(whole)).into();
    let frame = match subject {
        // The subject is padded if the grid has other proportions. If they differ only by rounding, it is stretched.
        Some(subject) if subject.scaled_to(cells[0].max(cells[1])) != cells.into() => {
            subject.padded_for(cells, whole)
        }
        _ => subject.unwrap_or(whole),
    };
    let mut sampler = Sampler { pixels: &pixels, frame, size: cells, cells: Vec::new() };
    sampler.cells =
        iproduct!(0..cells[0], 0..cells[1]).map(|cell| sampler.majority(cell.into())).collect();
    if keeps_strokes {
        // The colour that contrasts most with the background is drawn last, so that outlines lie on top.
        let contrast = |&colour: &u8| {
            lightness(&palette[usize::from(colour)]).abs_diff(lightness(&palette[0]))
        };
        for colour in (1..palette.len() as u8).sorted_by_key(contrast) {
            let before = sampler.cells.clone();
            (0..2).for_each(|axis| sampler.restore_strokes(colour, axis));
            (0..2).for_each(|axis| sampler.bridge_gaps(colour, axis, &before));
            sampler.join_corners(colour);
        }
        patches.iter().for_each(|patch| sampler.restore_dot(patch));
    }
    Grid::from_cells(cells[1], &sampler.cells)
}

/// Returns the smallest frame around everything but the background, or `None` if there is nothing else.
fn bounding_box(patches: &[Patch]) -> Option<Frame> {
    let span = |axis: usize| {
        let inks = patches.iter().filter(|patch| patch.colour != 0);
        inks.flat_map(|patch| [patch.bounds[axis].start, patch.bounds[axis].end])
            .minmax()
            .into_option()
    };
    let spans = [span(0)?, span(1)?];
    Some(Frame {
        start: spans.map(|(start, _)| start as f64),
        size: spans.map(|(start, end)| (end - start) as f64),
    })
}

/// Returns the row and the column of a position that is given along `axis` and across it.
fn oriented<T>(axis: usize, along: T, across: T) -> [T; 2] {
    if axis == 0 { [along, across] } else { [across, along] }
}

/// Lays a grid of cells over a frame of the image. An axis is 0 for the vertical and 1 for the horizontal.
struct Sampler<'a> {
    pixels: &'a Grid,
    frame: Frame,
    /// The numbers of rows and columns of cells.
    size: [usize; 2],
    cells: Vec<u8>,
}

impl Sampler<'_> {
    fn pixels_per_cell(&self, axis: usize) -> f64 {
        self.frame.size[axis] / self.size[axis] as f64
    }

    /// Returns the pixel at a position that is measured in cells.
    fn pixel_at(&self, axis: usize, position: f64) -> isize {
        (self.frame.start[axis] + position * self.pixels_per_cell(axis)).floor() as isize
    }

    /// Returns the pixels that one row or column of cells covers. There is at least one.
    fn pixels_of(&self, axis: usize, index: usize) -> Range<isize> {
        let [start, end] = [index, index + 1].map(|edge| self.pixel_at(axis, edge as f64));
        start..end.max(start + 1)
    }

    /// Returns the cell at a position that is measured in pixels.
    fn cell_at(&self, axis: usize, position: f64) -> usize {
        (((position - self.frame.start[axis]) / self.pixels_per_cell(axis)) as usize)
            .min(self.size[axis] - 1)
    }

    fn colour_at(&self, [y, x]: [isize; 2]) -> u8 {
        let (height, width) = (self.pixels.height(), self.pixels.width());
        let is_inside = (y as usize) < height && (x as usize) < width;
        if is_inside { self.pixels.cells()[y as usize * width + x as usize] } else { 0 }
    }

    fn cell(&mut self, [row, column]: [usize; 2]) -> &mut u8 {
        &mut self.cells[row * self.size[1] + column]
    }

    /// Returns the number of the cell's pixels that have each colour.
    fn coverage(&self, cell: [usize; 2]) -> [usize; MAX_COLOURS] {
        let [rows, columns] = [0, 1].map(|axis| self.pixels_of(axis, cell[axis]));
        let (height, width) = (self.pixels.height() as isize, self.pixels.width() as isize);
        let inside = iproduct!(
            rows.start.max(0)..rows.end.min(height),
            columns.start.max(0)..columns.end.min(width)
        );
        let mut counts = [0; MAX_COLOURS];
        inside.for_each(|at| counts[usize::from(self.colour_at(at.into()))] += 1);
        counts[0] = rows.len() * columns.len() - counts[1..].iter().sum::<usize>();
        counts
    }

    /// Returns the background if it covers over half of the cell, and otherwise the commonest other colour.
    fn majority(&self, cell: [usize; 2]) -> u8 {
        let counts = self.coverage(cell);
        let commonest_ink = 1 + counts[1..].iter().position_max().unwrap_or(0) as u8;
        if 2 * counts[0] > counts.iter().sum() { 0 } else { commonest_ink }
    }

    /// Scans along `axis`, and gives a cell to each run of `colour` that has none.
    fn restore_strokes(&mut self, colour: u8, axis: usize) {
        let length = [self.pixels.height(), self.pixels.width()][axis] as isize;
        let span = self.pixel_at(axis, 0.0).max(0)
            ..self.pixel_at(axis, self.size[axis] as f64).min(length);
        for line in 0..self.size[1 - axis] {
            let centre = self.pixel_at(1 - axis, line as f64 + 0.5);
            let hits = span
                .clone()
                .filter(|&along| self.colour_at(oriented(axis, along, centre)) == colour);
            for run in hits.collect_vec().chunk_by(|a, b| a + 1 == *b) {
                let (first, last) = (run[0] as f64 + 0.5, run[run.len() - 1] as f64 + 0.5);
                let mut covered = self.cell_at(axis, first)..=self.cell_at(axis, last);
                if !covered.any(|along| *self.cell(oriented(axis, along, line)) == colour) {
                    let middle = self.cell_at(axis, first.midpoint(last));
                    *self.cell(oriented(axis, middle, line)) = colour;
                }
            }
        }
    }

    /// Closes the gaps of one cell in the strokes that run along `axis`. A gap arises where another stroke branches off,
    /// because the scan line then follows that stroke. `before` holds the cells as they were without this colour's strokes.
    fn bridge_gaps(&mut self, colour: u8, axis: usize, before: &[u8]) {
        for (along, line) in iproduct!(1..self.size[axis] - 1, 0..self.size[1 - axis]) {
            let is_stroke = |along: usize| {
                let [row, column] = oriented(axis, along, line);
                let index = row * self.size[1] + column;
                self.cells[index] == colour && before[index] != colour
            };
            let is_crossed = |position: isize| {
                self.pixels_of(1 - axis, line)
                    .any(|across| self.colour_at(oriented(axis, position, across)) == colour)
            };
            if is_stroke(along - 1)
                && is_stroke(along + 1)
                && self.pixels_of(axis, along).all(is_crossed)
            {
                *self.cell(oriented(axis, along, line)) = colour;
            }
        }
    }

    /// Finds each pair of cells of `colour` that touch only at a corner, with background on both sides. Of the two cells
    /// beside them, the one with more of the colour's pixels takes the colour.
    fn join_corners(&mut self, colour: u8) {
        for (row, column, is_rising) in iproduct!(1..self.size[0], 1..self.size[1], [false, true]) {
            let [upper, lower] = if is_rising { [row, row - 1] } else { [row - 1, row] };
            let (pair, beside) =
                ([[upper, column - 1], [lower, column]], [[upper, column], [lower, column - 1]]);
            if pair.map(|cell| *self.cell(cell)) == [colour; 2]
                && beside.map(|cell| *self.cell(cell)) == [0; 2]
            {
                let [first, second] = beside.map(|cell| self.coverage(cell)[usize::from(colour)]);
                if first.max(second) > 0 {
                    *self.cell(beside[usize::from(second > first)]) = colour;
                }
            }
        }
    }

    /// Gives a cell to the patch, if it is a dot that has none. A hole in a shape is a dot of the background.
    fn restore_dot(&mut self, Patch { colour, area, bounds }: &Patch) {
        let is_dot = *area as f64
            >= MIN_DOT_AREA * self.pixels_per_cell(0) * self.pixels_per_cell(1)
            && (0..2).all(|axis| {
                bounds[axis].len() as f64 <= MAX_DOT_EXTENT * self.pixels_per_cell(axis)
            });
        let at = |fraction: f64| {
            [0, 1].map(|axis| {
                let inner_length = (bounds[axis].len() - 1) as f64;
                self.cell_at(axis, bounds[axis].start as f64 + 0.5 + fraction * inner_length)
            })
        };
        let (first, middle, last) = (at(0.0), at(0.5), at(1.0));
        let mut covered = iproduct!(first[0]..=last[0], first[1]..=last[1]);
        if is_dot && !covered.any(|cell| *self.cell(cell.into()) == *colour) {
            *self.cell(middle) = *colour;
        }
    }
}
