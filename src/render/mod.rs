//! Text for people: tables, and pictures for a terminal.

mod life;
mod table;

pub(crate) use life::{life_picture, score_table};
pub(crate) use table::table;

/// `1 board`, `2 boards`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
