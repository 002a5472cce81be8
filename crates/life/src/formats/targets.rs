//! Writes targets as RLE, `.cells` or a Kaggle table.

use std::io::{self, Write};

use portfolio_puzzle::input::Label;
use portfolio_puzzle::output::{csv_field, escape_controls};

use super::pattern::{cells, rle};
use super::{Contest, Layout};
use crate::{Boundary, Instance, Rule};

/// Returns the Kaggle layout that can hold the instance, if there is one.
pub(crate) fn contest_layout(instance: &Instance) -> Option<Layout> {
    let (side, width) = instance.target().size();
    let contest = Contest::with_boundary(instance.boundary());
    let is_plain = side == width && instance.rule() == Rule::CONWAY && instance.mask().is_none();
    contest.filter(|_| is_plain).map(|contest| Layout { contest, side })
}

/// Returns the parts of the instance that `format` would lose. Fails if the format cannot hold the instance at all.
pub(crate) fn check_fit(format: &str, instance: &Instance) -> Result<Vec<&'static str>, String> {
    if format == "csv" && contest_layout(instance).is_none() {
        return Err(CSV_RESTRICTION.into());
    }
    let losses = [
        (format != "csv" && instance.delta() != 1, "the delta"),
        (instance.boundary() == Boundary::Free, "the free boundary"),
        (instance.margin().is_some(), "the margin"),
        (instance.constraints().is_some(), "the constraints"),
    ];
    Ok(losses.into_iter().filter_map(|(is_lost, what)| is_lost.then_some(what)).collect())
}

const CSV_RESTRICTION: &str =
    "it holds Kaggle's square boards only, all of one size and boundary: write .rle instead";

pub(crate) fn write(
    mut out: &mut dyn Write,
    format: &str,
    instances: &mut dyn Iterator<Item = (Label, Instance)>,
) -> io::Result<()> {
    let mut instances = instances.peekable();
    let layout =
        instances.peek().and_then(|(_, first)| contest_layout(first)).filter(|_| format == "csv");
    if let Some(layout) = layout {
        write!(out, "id,delta")?;
        layout.write_names(&mut out, "stop")?;
    }
    instances.try_for_each(|(label, instance)| {
        let (size, grid) = (instance.target().size(), instance.space().grid_suffix());
        let state = |row: usize, column: usize| instance.required(row as isize, column as isize);
        let rule = format!("{}{grid}", instance.rule());
        if let Some(layout) = layout {
            if contest_layout(&instance) != Some(layout) {
                let message = label.locate(format!("cannot write .csv: {CSV_RESTRICTION}"));
                return Err(io::Error::other(message));
            }
            write!(out, "{},{}", csv_field(&label.id), instance.delta())?;
            layout.write_cells(&mut out, instance.target())
        } else if format == "cells" {
            cells::write(&mut out, &label.id, &format!("Rule: {rule}"), size, state)
        } else {
            if let [top, left] = instance.position()
                && grid.is_empty()
                && [top, left] != [0, 0]
            {
                writeln!(out, "#CXRLE Pos={left},{top}")?;
            }
            writeln!(out, "#N {}", escape_controls(&label.id))?;
            rle::write_cells(&mut out, size, &rule, |row, column| {
                state(row, column).map_or(b'?', |alive| if alive { b'o' } else { b'b' })
            })
        }
    })
}
