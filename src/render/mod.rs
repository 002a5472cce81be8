//! Tables and pictures for people. Knows no puzzle.

mod png;
mod sheet;
mod svg;
mod table;
mod terminal;
mod thumbnail;

use std::io::{self, Write};

use crate::output::Format;
pub(crate) use sheet::{BLACK, Rgb, Sheet, Square, WHITE, hex, lightness};
pub(crate) use table::table;
pub(crate) use terminal::on_terminal;
pub(crate) use thumbnail::thumbnail;

/// Writes nothing if the format is no picture.
pub(crate) fn write_pictures(
    out: &mut impl Write,
    format: Format,
    sheets: &[impl Sheet],
) -> io::Result<()> {
    match format {
        Format::Svg => svg::write_svg(out, sheets),
        Format::Png => png::write_png(out, sheets),
        _ => Ok(()),
    }
}

/// `1 board`, `2 boards`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
