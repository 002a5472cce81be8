//! The Python class `Nonogram`.

use portfolio::nonogram::{Block, Clue, Puzzle, parse_colour};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::{Instance, checked_int, value_error, wrong_class};
use crate::arrays::extract_grid;

/// A nonogram, given by the clues for its rows and columns.
///
/// A clue is a list of blocks. A block is a length, or a (length, colour) pair with colours
/// numbered from 1. Blocks of length 0 are ignored, and a length of None is hidden.
///
/// Keywords:
///     palette: How the colours look, starting with the background. Each is text such as "red" or
///         "#ff0000", or a (red, green, blue) triple from 0 to 255. By default the background is
///         white, colour 1 is black, and further colours get distinct hues.
///     title: The puzzle's title.
#[pyclass(frozen, extends = Instance, module = "portfolio_solver")]
pub(crate) struct Nonogram;

fn clues(lines: &Bound<'_, PyAny>) -> PyResult<Vec<Clue>> {
    let block = |block: Bound<'_, PyAny>| {
        let pair = block
            .extract::<[Option<i64>; 2]>()
            .or_else(|_| block.extract().map(|length| [length, Some(1)]));
        let [length, colour] = pair.map_err(|_| {
            PyTypeError::new_err(format!(
                "a block must be a length or a (length, colour) pair, not {block:?}"
            ))
        })?;
        let block = Block::new(
            checked_int(length.unwrap_or(0), "a length")?,
            checked_int(colour.unwrap_or(0), "a colour")?,
        );
        Ok((length != Some(0)).then_some(block))
    };
    let clue = |line: PyResult<Bound<'_, PyAny>>| {
        let blocks: PyResult<Vec<_>> = line?
            .try_iter()
            .map_err(|_| {
                PyTypeError::new_err("each clue must be a list of blocks, as in [[2], [1, 1]]")
            })?
            .map(|item| block(item?))
            .collect();
        Ok(blocks?.into_iter().flatten().collect())
    };
    lines.try_iter()?.map(clue).collect()
}

fn colour(value: &Bound<'_, PyAny>) -> PyResult<[u8; 3]> {
    if let Ok(text) = value.cast::<PyString>() {
        return parse_colour(&text.to_cow()?)
            .map_err(|cause| value_error(format!("palette has {value:?}: {cause}")));
    }
    value.extract().map_err(|_| {
        value_error(format!(
            "palette has {value:?}: expected text, or three whole numbers from 0 to 255"
        ))
    })
}

/// Gives the puzzle its palette and title, and wraps it.
fn finish(
    mut puzzle: Puzzle,
    palette: Option<&Bound<'_, PyAny>>,
    title: Option<&str>,
) -> PyResult<PyClassInitializer<Nonogram>> {
    if let Some(palette) = palette {
        let colours = palette.try_iter()?.map(|value| colour(&value?)).collect::<PyResult<_>>()?;
        puzzle = puzzle.with_palette(colours).map_err(value_error)?;
    }
    if let Some(title) = title {
        puzzle = puzzle.with_title(title);
    }
    Ok(Instance::unlabelled(portfolio::Instance::Nonogram(puzzle)).add_subclass(Nonogram))
}

fn inner<'a>(object: &'a Bound<'_, Nonogram>) -> PyResult<&'a Puzzle> {
    let portfolio::Instance::Nonogram(puzzle) = &object.as_super().get().inner else {
        return Err(wrong_class());
    };
    Ok(puzzle)
}

/// Converts clues to the form that the constructor takes. A block's length is None if it is hidden.
fn clues_to_python(
    object: &Bound<'_, Nonogram>,
    lines: fn(&Puzzle) -> &[Clue],
) -> PyResult<Vec<Vec<Py<PyAny>>>> {
    let (py, puzzle) = (object.py(), inner(object)?);
    let has_colours = puzzle.palette().len() > 2;
    let block = |&Block { length, colour, .. }: &Block| match has_colours {
        true => (length, colour).into_py_any(py),
        false => length.into_py_any(py),
    };
    lines(puzzle).iter().map(|clue| clue.iter().map(block).collect()).collect()
}

#[pymethods]
impl Nonogram {
    #[new]
    #[pyo3(signature = (rows, columns, *, palette = None, title = None))]
    fn new(
        rows: &Bound<'_, PyAny>,
        columns: &Bound<'_, PyAny>,
        palette: Option<&Bound<'_, PyAny>>,
        title: Option<&str>,
    ) -> PyResult<PyClassInitializer<Self>> {
        finish(Puzzle::new(clues(rows)?, clues(columns)?).map_err(value_error)?, palette, title)
    }

    /// Returns the puzzle whose clues describe `grid`, an array of colour numbers with 0 for the
    /// background. It may have other solutions too. `palette` and `title` are as for `Nonogram`.
    #[staticmethod]
    #[pyo3(signature = (grid, *, palette = None, title = None))]
    fn from_grid(
        grid: &Bound<'_, PyAny>,
        palette: Option<&Bound<'_, PyAny>>,
        title: Option<&str>,
    ) -> PyResult<Py<Self>> {
        let puzzle = Puzzle::describing(&extract_grid(grid, "grid")?).map_err(value_error)?;
        Py::new(grid.py(), finish(puzzle, palette, title)?)
    }

    /// The clue of each row, from the top. In a colour puzzle, each block is a (length, colour) pair.
    #[getter]
    fn rows(slf: &Bound<'_, Self>) -> PyResult<Vec<Vec<Py<PyAny>>>> {
        clues_to_python(slf, Puzzle::rows)
    }

    /// The clue of each column, from the left. In a colour puzzle, each block is a (length, colour) pair.
    #[getter]
    fn columns(slf: &Bound<'_, Self>) -> PyResult<Vec<Vec<Py<PyAny>>>> {
        clues_to_python(slf, Puzzle::columns)
    }

    /// Each colour as "#rrggbb", starting with the background.
    #[getter]
    fn palette(slf: &Bound<'_, Self>) -> PyResult<Vec<String>> {
        let text = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
        Ok(inner(slf)?.palette().into_iter().map(text).collect())
    }

    /// The puzzle's title, or None.
    #[getter]
    fn title(slf: &Bound<'_, Self>) -> PyResult<Option<String>> {
        Ok(inner(slf)?.title().map(Into::into))
    }
}
