//! A start beside its target, on a terminal.

use console::{Alignment, pad_str, style};

use super::{Board, Instance};

const GAP: &str = "    ";

/// Wrong cells differ in shape as well as colour. `None` if `columns` cannot hold one board.
pub(super) fn beside_target(instance: &Instance, start: &Board, columns: usize) -> Option<String> {
    let (target, wrong) = (instance.target(), instance.wrong_cells(start).ok()?);
    let width = start.width().max(target.width());
    let cell_width = if 2 * width <= columns { 2 } else { 1 };
    let panel_width = (width * cell_width).max("target".len());
    if panel_width > columns {
        return None;
    }
    let left = panel("start", start, &Board::blank(0, 0), cell_width);
    let right = panel("target", target, &wrong, cell_width);
    let mut lines: Vec<String> = if 2 * panel_width + GAP.len() <= columns {
        let pad = |line| pad_str(line, panel_width, Alignment::Left, None);
        left.iter().zip(&right).map(|(left, right)| format!("{}{GAP}{right}", pad(left))).collect()
    } else {
        [left, vec![String::new()], right].concat()
    };
    if wrong.population() > 0 {
        let [missing, extra] = [true, false].map(|alive| cell(alive, true, 1));
        lines.push(format!(
            "{missing} should be alive and is not; {extra} should be dead and is not"
        ));
    }
    Some(lines.join("\n"))
}

fn panel(title: &str, board: &Board, wrong: &Board, cell_width: usize) -> Vec<String> {
    let line = |row: usize| -> String {
        let cells = board.row(row).enumerate();
        cells.map(|(column, alive)| cell(alive, wrong.get(row, column), cell_width)).collect()
    };
    std::iter::once(style(title).bold().to_string()).chain((0..board.height()).map(line)).collect()
}

fn cell(alive: bool, is_wrong: bool, width: usize) -> String {
    match (alive, is_wrong) {
        (true, false) => style("█".repeat(width)),
        (false, false) => style(format!("{:width$}", "·")).dim(),
        (true, true) => style(format!("{:width$}", "o")).red().bold(),
        (false, true) => style(format!("{:width$}", "x")).yellow().bold(),
    }
    .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Boundary;

    fn picture(columns: usize) -> Option<String> {
        let block = Board::from_fn(2, 4, |_, column| column < 2);
        let target = Board::from_fn(2, 4, |row, column| column == 0 || (row, column) == (0, 3));
        let instance = Instance::new(target, 1, Boundary::Dead).unwrap();
        beside_target(&instance, &block, columns)
            .map(|text| console::strip_ansi_codes(&text).into())
    }

    #[test]
    fn wrong_cells_are_marked_on_the_target() {
        let text = picture(80).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(
            lines[..3],
            ["start       target", "████· ·     ██x · o ", "████· ·     ██x · · "]
        );
    }

    #[test]
    fn a_narrow_terminal_stacks_the_boards_or_gets_none() {
        assert!(picture(7).unwrap().starts_with("start\n██··\n██··\n\ntarget\n█x·o\n"));
        assert_eq!(picture(3), None);
    }
}
