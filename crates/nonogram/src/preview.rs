//! Shows a grid as text, so that a person can see what became of their picture.

use console::style;
use itertools::Itertools;
use portfolio_puzzle::Grid;
use portfolio_puzzle::render::ink_on;

use crate::generate::ColouredGrid;
use crate::picture::symbol_of;

/// Draws `design` in at most `columns` characters per line. A cell that differs from `original` is marked with `+` if it
/// is now filled, and with `-` if it was cleared. If the grid is too wide, only every nth row and column is drawn.
pub fn preview(
    design: &ColouredGrid,
    original: &Grid,
    columns: usize,
    uses_colour: bool,
) -> String {
    let ColouredGrid { grid, palette } = design;
    let is_roomy = 2 * grid.width() <= columns;
    let step = grid.width().div_ceil(columns.max(1));
    let cell = |(&colour, &before): (&u8, &u8)| {
        let symbol = match colour {
            _ if colour != before => {
                if colour == 0 {
                    '-'
                } else {
                    '+'
                }
            }
            _ if uses_colour => ' ',
            _ => symbol_of(colour),
        };
        let second = if colour == 0 && before == 0 { ' ' } else { symbol };
        let text = String::from_iter([symbol].into_iter().chain(is_roomy.then_some(second)));
        let fill = palette[usize::from(colour)];
        let ([red, green, blue], [ink, ..]) = (fill, ink_on(fill));
        let styled = style(text).true_color(ink, ink, ink).on_true_color(red, green, blue);
        styled.force_styling(uses_colour).to_string()
    };
    let line =
        |(row, before): (&[u8], &[u8])| row.iter().zip(before).step_by(step).map(cell).join("");
    grid.rows().zip(original.rows()).step_by(step).map(line).join("\n")
}
