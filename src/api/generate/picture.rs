//! Turns a picture into the solution of a nonogram, and reports what became of it.

use std::io::BufReader;
use std::path::Path;

use itertools::Itertools;
use portfolio_nonogram::generate::ColouredGrid;
use portfolio_nonogram::import::Imported;
use portfolio_nonogram::repair::{Edit, Repair, Repaired, edited};
use portfolio_nonogram::{Logic, import};
use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::render::{BLACK, WHITE, count_noun, hex};
use portfolio_puzzle::{Grid, option};

use super::nonogram::check_size;
use super::{Generation, NonogramRecipe, Size, check_fraction};

/// A cell of a picture that was changed to make its puzzle unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The cell's row, counting from 1.
    pub row: usize,
    /// The cell's column, counting from 1.
    pub column: usize,
    /// The cell's new colour, where 0 is the background.
    pub colour: u8,
}

/// The solution of a nonogram that was made from a picture.
#[derive(Clone, Debug)]
pub struct Preview {
    pub(super) solution: ColouredGrid,
    /// The grid before any cell was changed.
    pub(super) original: Grid,
}

impl Preview {
    /// Draws the solution for a terminal that is `columns` wide. A cell that was changed is marked with `+` if it is now
    /// filled, and with `-` if it was cleared.
    pub fn text(&self, columns: usize, uses_colour: bool) -> String {
        portfolio_nonogram::preview(&self.solution, &self.original, columns, uses_colour)
    }
}

/// Converts the picture at `path` to a grid, and reports its size and colours.
pub(super) fn read_picture(
    run: &mut Generation<'_, '_>,
    recipe: &NonogramRecipe,
    path: &Path,
) -> Result<Imported, Error> {
    let size = recipe.size.and_then(|Size { width, height }| Some((height?, width)));
    let side = recipe.size.filter(|size| size.height.is_none()).map(|size| size.width);
    let colours = recipe.colours;
    let threshold = recipe.threshold.map(|level| if level >= 2.0 { level / 255.0 } else { level });
    require!(run.wanted == 1, "a picture makes one puzzle");
    check_size(size.into_iter().flat_map(<[_; 2]>::from).chain(side), colours)?;
    check_fraction("threshold", threshold)?;
    require!(
        threshold.is_none() || colours.is_none_or(|count| count == 1),
        "{} is for black and white",
        option("threshold")
    );
    let settings =
        import::Settings { size, side, threshold, colours, background: recipe.background };
    let imported = portfolio_platform::open_input(path)
        .and_then(|file| import::design(BufReader::new(file), settings));
    let imported = imported.map_err(|cause| Error::unreadable(path, &cause))?;

    let ColouredGrid { grid, palette } = &imported.design;
    let colouring = match &palette[..] {
        [WHITE, BLACK] => "black and white".into(),
        _ => {
            let inks = palette[1..].iter().map(|&rgb| format!("#{}", hex(rgb))).join(" ");
            format!("{} on #{}: {inks}", count_noun(palette.len() - 1, "colour"), hex(palette[0]))
        }
    };
    run.runner.reporter.note(&format!(
        "The puzzle is {}x{}, in {colouring}.",
        grid.width(),
        grid.height()
    ));
    if grid.cells().iter().all(|&cell| cell == 0) {
        run.runner.reporter.warning(&format!(
            "no cell is filled: {} sets how dark a cell must be",
            option("threshold")
        ));
    }
    Ok(imported)
}

/// Changes as few cells of a picture as possible to make its solution unique, and reports the changes. Returns `None`
/// if the time runs out first.
pub(super) fn repaired(
    run: &mut Generation<'_, '_>,
    Imported { design, has_strokes }: Imported,
    logic: Logic,
) -> Result<Option<ColouredGrid>, Error> {
    let stop = run.next_search().unwrap_or(run.runner.stop.clone());
    let seed = run.seed;
    let Repaired { edits, is_settled, is_minimum } = run.runner.pool.install(|| {
        Repair::new(&design.grid, logic, seed, &stop)
            .keeping_strokes(has_strokes)
            .find_fewest_edits()
    });
    if !is_settled {
        return Ok(None);
    }
    let grid = edited(&design.grid, &edits);
    let width = design.grid.width();
    let change =
        |&(cell, colour): &Edit| Change { row: cell / width + 1, column: cell % width + 1, colour };
    run.changes = edits.iter().map(change).collect();
    if edits.is_empty() {
        run.runner.reporter.note("It is unique as it is.");
    } else {
        let proof = if is_minimum { ", the fewest possible" } else { "" };
        run.runner.reporter.note(&format!(
            "It is unique after changing {}{proof}:",
            count_noun(edits.len(), "cell")
        ));
    }
    for Change { row, column, colour } in &run.changes {
        let now = match (colour, design.palette.len()) {
            (0, _) => "cleared".into(),
            (_, ..=2) => "filled".into(),
            _ => format!("now #{}", hex(design.palette[usize::from(*colour)])),
        };
        run.runner.reporter.note(&format!("  row {row}, column {column}: {now}"));
    }
    Ok(Some(ColouredGrid { grid, ..design }))
}
