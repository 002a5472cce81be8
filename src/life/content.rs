//! A whole instance as JSON, as certificates keep it.

use serde::{Deserialize, Serialize};

use super::{Board, Boundary, Instance};

#[derive(Serialize, Deserialize)]
pub(super) struct Content {
    /// `O` for alive, `.` for dead and `?` for unspecified.
    target: Vec<String>,
    delta: u32,
    boundary: Boundary,
    margin: Option<u32>,
    rule: String,
}

impl Content {
    pub(super) fn of(instance: &Instance) -> Self {
        let frame = instance.frame();
        let symbol =
            |row, column| instance.required(row, column).map_or('?', |a| if a { 'O' } else { '.' });
        let row = |row| (0..frame.right()).map(|column| symbol(row, column)).collect();
        Self {
            target: (0..frame.bottom()).map(row).collect(),
            delta: instance.delta(),
            boundary: instance.boundary(),
            margin: instance.margin(),
            rule: instance.rule().to_string(),
        }
    }

    pub(super) fn into_instance(self) -> anyhow::Result<Instance> {
        let (height, width) = (self.target.len(), self.target.first().map_or(0, String::len));
        let cells = |symbols: &[u8]| {
            Board::from_fn(height, width, |row, column| {
                self.target[row].as_bytes().get(column).is_some_and(|cell| symbols.contains(cell))
            })
        };
        let instance = Instance::new(cells(b"O"), self.delta, self.boundary)?;
        let instance = instance.with_mask(cells(b"O."))?.with_rule(self.rule.parse()?)?;
        Ok(self.margin.into_iter().try_fold(instance, Instance::with_margin)?)
    }
}
