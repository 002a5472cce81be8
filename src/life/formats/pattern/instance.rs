//! From a pattern and the flags to an instance.

use super::sketch::Bounds;
use super::{Pattern, RuleString};
use crate::life::formats::Settings;
use crate::life::{Board, Boundary, Instance};

impl Pattern {
    pub(crate) fn into_instance(self, settings: &Settings) -> Result<Instance, String> {
        let own = RuleString::read(self.rule.as_deref().unwrap_or("Life"));
        let has_grid = |terms: &&RuleString| terms.boundary != Ok(None);
        let grid = settings.rule.as_ref().filter(has_grid).unwrap_or(&own);
        let boundary = match settings.boundary {
            Some(boundary) => boundary,
            None if settings.dont_care => grid.boundary.clone()?.unwrap_or(Boundary::Free),
            None => grid.boundary.clone()?.unwrap_or(Boundary::Infinite),
        };
        let on_grid = |cells: &Board| match grid.size {
            Some(size) => {
                place(cells, self.position, size, grid.boundary == Ok(Some(Boundary::Dead)))
            }
            None => Ok(cells.clone()),
        };

        let instance = settings.instance(on_grid(&self.alive)?, 1, boundary, own.rule.clone())?;
        if !settings.dont_care || !(own.has_history || self.has_many_states) {
            return Ok(instance);
        }
        instance.with_mask(on_grid(&self.marked)?).map_err(|cause| cause.to_string())
    }
}

/// Golly centres a bounded grid on the origin, and on it a pattern that has no position.
fn place(
    cells: &Board,
    position: Option<(i64, i64)>,
    (height, width): (u32, u32),
    is_walled: bool,
) -> Result<Board, String> {
    let (height, width) = (i64::from(height), i64::from(width));
    let bounds = Bounds::of_cell(1, 1).with(Bounds::of_cell(height, width));
    let mut board = bounds.blank().map_err(|cause| cause.to_string())?;
    let centred = (-(cells.height() as i64 / 2), -(cells.width() as i64 / 2));
    let (top, left) = position.unwrap_or(centred);
    for (row, column) in cells.live_cells() {
        let (y, x) = (top + height / 2 + row as i64, left + width / 2 + column as i64);
        let is_inside = (0..height).contains(&y) && (0..width).contains(&x);
        let is_too_large = cells.height() as i64 > height || cells.width() as i64 > width;
        if !is_inside && (is_walled || is_too_large) {
            return Err(format!("a cell lies outside the grid of {width}x{height}"));
        }
        board.set_bits(y.rem_euclid(height) as usize, x.rem_euclid(width) as usize, 1, 1);
    }
    Ok(board)
}
