//! Converts an image file into a small grid with few colours.
//!
//! Transparency is removed, and enlarged pixel art is reduced to its original size. A *drawing*, which has
//! only a few colours, keeps them. Anything else counts as a photograph, and becomes black and white unless colours are
//! requested.
//!
//! Every pixel is given one of the final colours before the image is scaled down. Scaling first would blend
//! neighbouring colours into new ones, and would fade thin strokes away.

mod background;
mod colours;
mod drawing;
mod patches;
mod photograph;
mod reduce;
mod shrink;
mod transparency;
mod zoom;

use std::io::{self, BufRead, Seek};

use image::{RgbImage, imageops};
use portfolio_puzzle::Grid;
use portfolio_puzzle::input::read_image;
use portfolio_puzzle::render::{BLACK, Rgb, WHITE};

use super::MAX_SIDE;
use super::generate::ColouredGrid;
use shrink::Frame;

/// The maximum width or height of an image file, in pixels.
const MAX_PICTURE_SIDE: usize = 16_384;

/// Larger images are first sampled down to this many pixels a side, to save memory.
const MAX_WORKING_SIDE: usize = 4096;

/// Larger images with many shades are averaged down to at most this many pixels a side, to save time.
const MAX_ANALYSED_SIDE: u32 = 1500;
/// An image is averaged down only for a puzzle of up to this many cells a side, so that each cell still has several pixels.
const MAX_CELLS_FOR_AVERAGING: usize = 200;

/// A photograph with more pixels a side than this is scaled down by default.
const MAX_UNSCALED_PHOTOGRAPH_SIDE: usize = 100;
/// A mostly flat drawing with more pixels a side than this is scaled down by default. Other pixel art is not.
const MAX_UNSCALED_DRAWING_SIDE: usize = 200;
/// The longer side, in cells, of an image that is scaled down by default.
const DEFAULT_SCALED_SIDE: usize = 40;

/// Strokes are preserved in any image of which at most this fraction is not background, such as a scanned sketch.
const MAX_LINE_ART_INK: f64 = 0.25;

/// Options for the conversion. Any that is `None` is chosen to suit the image.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The height and the width, in cells.
    pub size: Option<(usize, usize)>,
    /// The longer side, in cells, with the other in proportion. It is ignored if `size` is set.
    pub side: Option<usize>,
    /// The lightness, from 0 to 1, below which a cell is filled. Setting it makes the grid black and white.
    pub threshold: Option<f64>,
    /// The maximum number of colours, not counting the background.
    pub colours: Option<u8>,
    /// The image's colour that is nearest to this one becomes the background.
    pub background: Option<Rgb>,
}

/// An image that has been converted to a grid.
pub struct Imported {
    /// The grid.
    pub design: ColouredGrid,
    /// Whether thin strokes were preserved while scaling down. If so, a repair should not erase them.
    pub has_strokes: bool,
}

/// Reads an image from `file`, and converts it to a grid.
pub fn design(file: impl BufRead + Seek, settings: Settings) -> io::Result<Imported> {
    let decoded = read_image(file, MAX_PICTURE_SIDE, MAX_WORKING_SIDE)?.into_rgba8();
    let picture = zoom::undo_enlargement(transparency::flatten(&decoded));
    drop(decoded);
    if picture.is_empty() {
        return Err(io::Error::other("the picture has no pixels"));
    }
    Ok(convert(&reduce_for_speed(picture, settings), settings))
}

/// Averages a large image down to [`MAX_ANALYSED_SIDE`], if the puzzle is much smaller still. An image with few shades
/// is left as it is, because its lines may be only one pixel wide.
fn reduce_for_speed(picture: RgbImage, Settings { size, side, .. }: Settings) -> RgbImage {
    let step = picture.width().max(picture.height()).div_ceil(MAX_ANALYSED_SIDE);
    let cells =
        size.map(|(height, width)| height.max(width)).or(side).unwrap_or(DEFAULT_SCALED_SIDE);
    if step == 1 || cells > MAX_CELLS_FOR_AVERAGING || drawing::has_few_shades(&picture) {
        return picture;
    }
    imageops::thumbnail(&picture, picture.width().div_ceil(step), picture.height().div_ceil(step))
}

fn convert(picture: &RgbImage, settings: Settings) -> Imported {
    let (height, width) = (picture.height() as usize, picture.width() as usize);
    let is_mostly_flat = drawing::is_mostly_flat(picture);
    let palette = drawing::palette(picture, is_mostly_flat);
    let max_side = match palette {
        None => MAX_UNSCALED_PHOTOGRAPH_SIDE,
        Some(_) if is_mostly_flat => MAX_UNSCALED_DRAWING_SIDE,
        Some(_) => MAX_SIDE,
    };
    let side = settings.side.or((height.max(width) > max_side).then_some(DEFAULT_SCALED_SIDE));
    let size_of = |frame: Frame| {
        settings.size.or(side.map(|side| frame.scaled_to(side))).unwrap_or((height, width))
    };
    let whole = Frame::whole(height, width);
    let is_shrunk = size_of(whole).0 < height || size_of(whole).1 < width;

    let is_drawing = palette.is_some();
    let pixels = classify(picture, palette, settings, is_shrunk);
    if !is_shrunk {
        let (rows, columns) = size_of(whole);
        let source = |row, column| (row * height / rows) * width + column * width / columns;
        let grid = Grid::from_fn(rows, columns, |y, x| pixels.grid.cells()[source(y, x)]);
        return Imported {
            design: reduce::in_order(ColouredGrid { grid, ..pixels }),
            has_strokes: false,
        };
    }
    let has_margins = is_drawing || background::plain_border(&pixels.grid) == Some(0);
    let ink = pixels.grid.cells().iter().filter(|&&colour| colour != 0).count();
    let keeps_strokes =
        is_drawing && is_mostly_flat || ink as f64 <= MAX_LINE_ART_INK * (height * width) as f64;
    let ColouredGrid { grid, palette } = pixels;
    let grid = shrink::shrink(grid, &palette, has_margins, keeps_strokes, size_of);
    Imported {
        design: reduce::in_order(ColouredGrid { grid, palette }),
        has_strokes: keeps_strokes,
    }
}

/// Gives each pixel one of the puzzle's colours, with the background as colour 0. `palette` is a drawing's colours.
fn classify(
    picture: &RgbImage,
    palette: Option<Vec<Rgb>>,
    Settings { threshold, colours, background: named, .. }: Settings,
    is_shrunk: bool,
) -> ColouredGrid {
    let max_colours = colours.map(usize::from);
    let pixels = match (threshold, palette, max_colours) {
        (None, Some(palette), _) if palette == [BLACK] => {
            drawing::classify(picture, vec![WHITE, BLACK])
        }
        (None, Some(palette), _) => drawing::classify(picture, palette),
        (None, None, Some(count @ 2..)) => photograph::cluster(picture, count + 1),
        _ => {
            let pixels = photograph::binarise(picture, threshold);
            // By default, dark pixels are filled. If the image is scaled down and no threshold is set, a plain border's
            // colour becomes the background. A background that the user names overrides both.
            let surround =
                background::plain_border(&pixels.grid).filter(|_| is_shrunk && threshold.is_none());
            let chosen = named.map(|named| background::nearest(&pixels, named)).or(surround);
            let mut pixels = background::make_first(pixels, chosen.unwrap_or(0));
            pixels.palette = vec![WHITE, BLACK];
            return pixels;
        }
    };
    // In black-and-white pixel art, such as a puzzle's solution, black means filled even along the border.
    let is_bitmap = !is_shrunk && pixels.palette.iter().all(|rgb| [WHITE, BLACK].contains(rgb));
    let chosen = match named.or(is_bitmap.then_some(WHITE)) {
        Some(named) => background::nearest(&pixels, named),
        None => background::of_border(&pixels),
    };
    let pixels = background::make_first(pixels, chosen);
    match max_colours {
        Some(1) => reduce::to_black_and_white(pixels),
        Some(count) => reduce::to_colours(pixels, count),
        None => pixels,
    }
}
