//! Tables and pictures for people. Knows no puzzle.

mod png;
mod sheet;
mod svg;
mod table;
mod terminal;
mod thumbnail;

pub(crate) use png::write_png;
pub(crate) use sheet::{BLACK, Rgb, Sheet, Square, WHITE, hex, lightness};
pub(crate) use svg::write_svg;
pub(crate) use table::table;
pub(crate) use terminal::on_terminal;
pub(crate) use thumbnail::thumbnail;

/// `1 board`, `2 boards`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
