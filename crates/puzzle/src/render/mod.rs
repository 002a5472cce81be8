//! Puzzle-independent rendering of text tables and pictures.

mod figure;
mod font;
mod gif;
mod page;
mod paper;
mod pdf;
mod png;
mod raster;
mod sheet;
mod slots;
mod squares;
mod svg;
mod table;
mod terminal;
mod thumbnail;

use std::io::{self, Write};
use std::time::Duration;

pub use figure::{Figure, Pen, Point};
pub use font::Font;
pub use gif::OPEN_CELL;
pub use page::{Align, MIN_FONT_SIZE, Page, min_readable_side};
pub use paper::{Area, POINTS_PER_MILLIMETRE, PageSetup, Paper, parse_binding_margin};
pub use pdf::{DocumentInfo, write_pdf};
pub use sheet::{
    BLACK, Rgb, Sheet, Square, Titled, WHITE, distinct_colour, hex, ink_on, lightness, parse_colour,
};
pub use slots::{Captioned, Slots};
pub use table::table;
pub(crate) use terminal::on_terminal;
pub use thumbnail::thumbnail;

/// An image format for [`write_pictures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureFormat {
    /// A vector image, with the sheets one below another.
    Svg,
    /// A bitmap, with the sheets one below another.
    Png,
    /// An animation, with one frame for each sheet.
    Gif,
}

impl PictureFormat {
    /// Returns the format whose file extension is `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "svg" => Some(Self::Svg),
            "png" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            _ => None,
        }
    }
}

/// Writes all the sheets as one image.
pub fn write_pictures(
    out: &mut impl Write,
    format: PictureFormat,
    sheets: &[Box<dyn Sheet>],
) -> io::Result<()> {
    match format {
        PictureFormat::Svg => svg::write_svg(out, sheets),
        PictureFormat::Png => png::write_stack(out, sheets),
        PictureFormat::Gif => gif::write_gif(out, sheets),
    }
}

/// Writes one page as SVG or PNG.
pub fn write_page(out: &mut impl Write, format: PictureFormat, page: &Page) -> io::Result<()> {
    match format {
        PictureFormat::Svg => svg::write_page(out, page),
        PictureFormat::Png => png::write_page(out, page),
        PictureFormat::Gif => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// Estimates how long [`write_pictures`] takes. `squares` is the total number of squares in the sheets, and `size` is the
/// numbers of rows and columns of the image that stacks them, including the blank space around them.
pub fn drawing_time(
    format: PictureFormat,
    squares: usize,
    size: (usize, usize),
    has_figures: bool,
) -> Duration {
    let png_seconds_per_pixel = if has_figures { 16e-9 } else { 4e-9 };
    const GIF_SECONDS_PER_SQUARE: f64 = 1.1e-6;
    const SVG_SECONDS_PER_SQUARE: f64 = 0.45e-6;
    let area = (size.0 * size.1) as f64;
    Duration::from_secs_f64(match format {
        PictureFormat::Png => {
            png_seconds_per_pixel * area * png::pixels_per_square(size, has_figures).pow(2) as f64
        }
        PictureFormat::Gif => GIF_SECONDS_PER_SQUARE * area,
        PictureFormat::Svg => SVG_SECONDS_PER_SQUARE * squares as f64,
    })
}

/// Formats a count with a regular noun, as in `1 board` or `2 boards`.
pub fn count_noun(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
