//! Draws a sheet on a terminal, in colour if that is enabled.

use console::style;

use super::{Sheet, Square, ink_on};

/// Draws the sheet's grid without its margins. Returns `None` if the grid is wider than `columns` characters.
pub(crate) fn on_terminal(sheet: &dyn Sheet, columns: usize) -> Option<String> {
    let (bottom, right) = sheet.size();
    let (top, left) = sheet.margins();
    let width = (columns / (right - left)).min(2);
    let line = |row: usize| {
        (left..right)
            .filter_map(|column| sheet.square(row, column))
            .map(|square| draw(&square, width))
            .collect()
    };
    (width > 0).then(|| (top..bottom).map(line).collect::<Vec<String>>().join("\n"))
}

fn draw(square: &Square, width: usize) -> String {
    let text = format!("{:width$.width$}", square.text);
    if console::colors_enabled() {
        let [red, green, blue] = square.fill;
        let [ink, ..] = ink_on(square.fill);
        return style(text).true_color(ink, ink, ink).on_true_color(red, green, blue).to_string();
    }
    if square.text.is_empty() { square.symbol.to_string().repeat(width) } else { text }
}
