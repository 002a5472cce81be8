//! Writes a page, or a stack of sheets, as PNG.
//!
//! A stack is streamed in bands, so it is never all in memory. A sheet of squares is assembled from tiles, and each kind
//! of square is rasterised only once.

use std::collections::HashMap;
use std::io::{self, Write};

use png::{PixelDimensions, Unit};
use tiny_skia::{Pixmap, Transform};

use super::raster::{blank, draw, fill_rectangle};
use super::sheet::{dark_lines, page_size};
use super::squares::text_of;
use super::{BLACK, Figure, Font, Page, Rgb, Sheet, Square, WHITE};

const PIXELS_PER_INCH: f32 = 300.0;
const POINTS_PER_INCH: f32 = 72.0;
const INCHES_PER_METRE: f32 = 39.37;

/// A stack is scaled towards this width, which is about that of a page.
const TARGET_WIDTH_PIXELS: usize = 2400;
/// A long stack gets smaller squares, so that it has about this many pixels.
const TARGET_AREA_PIXELS: usize = 16_000_000;
const MIN_PIXELS_PER_SQUARE: usize = 20;
const MAX_PIXELS_PER_SQUARE: usize = 160;
/// The smallest side of a square in a stack that has figures. It keeps the sums of cages readable.
const MIN_PIXELS_PER_FIGURE_SQUARE: usize = 64;

/// The colour of the lines between squares. It is darker than in SVG, because a lighter line does not print.
const THIN_LINE: Rgb = [140; 3];
/// A thin line is one pixel wide for each this many pixels of a square's side.
const SIDE_PER_THIN_LINE_PIXEL: usize = 40;
/// A dark line is one pixel wide for each this many pixels of a square's side.
const SIDE_PER_DARK_LINE_PIXEL: usize = 14;
/// The largest font size of a title, as a fraction of a square's side.
const TITLE_SIZE_RATIO: f32 = 0.5;

/// Returns the side of a square in a stack that has this many rows and columns.
pub(super) fn pixels_per_square((rows, columns): (usize, usize), has_figures: bool) -> usize {
    let min = if has_figures { MIN_PIXELS_PER_FIGURE_SQUARE } else { MIN_PIXELS_PER_SQUARE };
    let by_area = (TARGET_AREA_PIXELS / (rows * columns).max(1)).isqrt();
    (TARGET_WIDTH_PIXELS / columns.max(1)).min(by_area).clamp(min, MAX_PIXELS_PER_SQUARE)
}

/// Writes an image whose pixels `paint` passes to its argument, in bands from the top.
fn encode(
    out: &mut impl Write,
    (width, height): (usize, usize),
    paint: impl FnOnce(&mut dyn FnMut(&Pixmap) -> io::Result<()>) -> io::Result<()>,
) -> io::Result<()> {
    let [columns, rows] =
        [width, height].map(|pixels| u32::try_from(pixels).map_err(io::Error::other));
    let mut encoder = png::Encoder::new(out, columns?, rows?);
    let density = (PIXELS_PER_INCH * INCHES_PER_METRE).round() as u32;
    encoder.set_pixel_dims(Some(PixelDimensions {
        xppu: density,
        yppu: density,
        unit: Unit::Meter,
    }));
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    let mut line = vec![WHITE; width];
    paint(&mut |band| {
        band.data().as_chunks::<4>().0.chunks(width).try_for_each(|pixels| {
            line.iter_mut()
                .zip(pixels)
                .for_each(|(rgb, &[red, green, blue, _])| *rgb = [red, green, blue]);
            stream.write_all(line.as_flattened())
        })
    })?;
    stream.finish()?;
    Ok(writer.finish()?)
}

pub(super) fn write_page(out: &mut impl Write, page: &Page) -> io::Result<()> {
    let scale = PIXELS_PER_INCH / POINTS_PER_INCH;
    let [width, height] =
        <[f32; 2]>::from(page.paper.size()).map(|points| (points * scale).round() as usize);
    let mut image = blank(width, height)?;
    for group in &page.groups {
        let transform =
            Transform::from_scale(scale, scale).pre_translate(group.origin.0, group.origin.1);
        draw(&mut image, &group.figures, transform.pre_scale(group.scale, group.scale));
    }
    encode(out, (width, height), |write| write(&image))
}

pub(super) fn write_stack(out: &mut impl Write, sheets: &[Box<dyn Sheet>]) -> io::Result<()> {
    let (rows, columns) = page_size(sheets);
    let has_figures = sheets.iter().any(|sheet| sheet.figures().is_some());
    let side = pixels_per_square((rows, columns), has_figures);
    let width = columns * side;
    // Places a sheet so that the band starts at this row of it.
    let from_row = |row: isize| {
        Transform::from_scale(side as f32, side as f32).pre_translate(1.0, -row as f32)
    };
    let mut tiles = Tiles { side, known: HashMap::new() };
    encode(out, (width, rows * side), |write| {
        // Between two sheets, this band holds the bottom border of the first and the title of the second.
        let mut band = blank(width, side)?;
        for sheet in sheets {
            let size =
                TITLE_SIZE_RATIO.min((columns - 2) as f32 / Font::Regular.width(sheet.title()));
            draw(
                &mut band,
                &[Figure::text((0.0, -0.25), size, sheet.title().into(), BLACK)],
                from_row(-1),
            );
            let height = sheet.size().0;
            if let Some(figures) = sheet.figures() {
                let mut body = blank(width, height * side)?;
                for (part, row) in [(&mut band, -1), (&mut body, 0)] {
                    draw(part, &figures, from_row(row));
                    write(part)?;
                }
                band.data_mut().fill(u8::MAX);
                draw(&mut band, &figures, from_row(height as isize));
            } else {
                for row in 0..=height {
                    write(&band)?;
                    tiles.paint_row(&mut band, &**sheet, row)?;
                }
            }
        }
        write(&band)
    })
}

/// The pixels of each kind of square that has been drawn so far.
struct Tiles {
    side: usize,
    known: HashMap<(Rgb, String), Pixmap>,
}

impl Tiles {
    /// Replaces the band's content with one row of a sheet. The row after the last has only the bottom border.
    fn paint_row(&mut self, band: &mut Pixmap, sheet: &dyn Sheet, row: usize) -> io::Result<()> {
        let ((rows, columns), side) = (sheet.size(), self.side);
        let bytes_per_line = 4 * band.width() as usize;
        band.data_mut().fill(u8::MAX);
        let thin = (side / SIDE_PER_THIN_LINE_PIXEL).max(1);
        for column in 0..=columns {
            let square_at = |row, column| {
                (row < rows && column < columns).then(|| sheet.square(row, column)).flatten()
            };
            let left = (column + 1) * side;
            if let Some(square) = square_at(row, column) {
                let lines = band.data_mut().chunks_exact_mut(bytes_per_line);
                for (line, pixels) in
                    lines.zip(self.tile(square, thin)?.data().chunks_exact(4 * side))
                {
                    line[4 * left..][..4 * side].copy_from_slice(pixels);
                }
                continue;
            }
            // A tile has lines only on its top and left, so a gap must close the squares above it and to its left.
            for (is_edge, size) in [
                (square_at(row.wrapping_sub(1), column).is_some(), (side + thin, thin)),
                (square_at(row, column.wrapping_sub(1)).is_some(), (thin, side)),
            ] {
                if is_edge {
                    fill_rectangle(band, left, size, THIN_LINE);
                }
            }
        }
        let dark = side.div_ceil(SIDE_PER_DARK_LINE_PIXEL);
        let [mut horizontal, vertical] = dark_lines(sheet);
        for x in vertical.filter(|_| row < rows) {
            fill_rectangle(band, (x + 1) * side, (dark, side), BLACK);
        }
        if horizontal.any(|y| y == row) {
            fill_rectangle(band, side, (columns * side + dark, dark), BLACK);
        }
        Ok(())
    }

    fn tile(&mut self, square: Square, thin: usize) -> io::Result<&Pixmap> {
        let (side, key) = (self.side, (square.fill, square.text.clone()));
        if !self.known.contains_key(&key) {
            let mut tile = blank(side, side)?;
            for (size, colour) in
                [((side, side), square.fill), ((side, thin), THIN_LINE), ((thin, side), THIN_LINE)]
            {
                fill_rectangle(&mut tile, 0, size, colour);
            }
            let centre = 0.5 + thin as f32 / side as f32;
            let text = text_of(&square, (centre, centre));
            draw(&mut tile, text.as_slice(), Transform::from_scale(side as f32, side as f32));
            self.known.insert(key.clone(), tile);
        }
        Ok(&self.known[&key])
    }
}
