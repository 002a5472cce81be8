//! The Python class `Sudoku`.

use numpy::PyArray2;
use numpy::ndarray::Ix2;
use portfolio::Grid;
use portfolio::sudoku::{self, Rule, Shape};
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::{Instance, checked_int, value_error, wrong_class};
use crate::arrays::{array, whole_numbers};

/// A sudoku from 4x4 to 36x36, given as a line of text, a variant's link, or a square array
/// with 0 for a blank.
///
/// `box` is the (rows, columns) of each box. It is needed only for an unusual box shape.
#[pyclass(frozen, extends = Instance, module = "portfolio_solver")]
pub(crate) struct Sudoku;

fn inner<'a>(object: &'a Bound<'_, Sudoku>) -> PyResult<&'a sudoku::Puzzle> {
    let portfolio::Instance::Sudoku(puzzle) = &object.as_super().get().inner else {
        return Err(wrong_class());
    };
    Ok(puzzle)
}

/// A variant's clue: the name of its rule, the row and column of each of its cells, and its numbers.
type VariantClue = (&'static str, Vec<(usize, usize)>, Vec<u32>);

#[pymethods]
impl Sudoku {
    #[new]
    #[pyo3(signature = (givens, r#box = None))]
    fn new(
        givens: &Bound<'_, PyAny>,
        r#box: Option<[i64; 2]>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let shape = r#box.map(|[rows, columns]| {
            let shape = Shape::new(checked_int(rows, "box")?, checked_int(columns, "box")?);
            shape.ok_or_else(|| value_error(format!("no sudoku has boxes of {rows}x{columns}")))
        });
        let puzzle = match (givens.cast::<PyString>(), shape.transpose()?) {
            (Ok(line), None) => line.to_cow()?.parse(),
            (Ok(line), Some(shape)) => {
                let parsed: sudoku::Puzzle = line.to_cow()?.parse().map_err(value_error)?;
                let has_only_givens = !parsed.has_pencil_marks() && parsed.variant().is_none();
                match parsed.shape() == shape {
                    true => Ok(parsed),
                    false if has_only_givens => sudoku::Puzzle::new(shape, parsed.givens().clone()),
                    false => {
                        return Err(value_error(
                            "box cannot change a variant or a puzzle with pencil marks",
                        ));
                    }
                }
            }
            (Err(_), shape) => {
                let cells = whole_numbers::<u8, Ix2>(givens, "givens", 36)?;
                let cells = cells.as_array();
                let side = cells.nrows();
                let shape = shape.or(Shape::of_side(side));
                let shape =
                    shape.ok_or_else(|| value_error(format!("no sudoku has {side} rows")))?;
                let grid = Grid::from_fn(side, cells.ncols(), |row, column| cells[(row, column)]);
                sudoku::Puzzle::new(shape, grid)
            }
        };
        let instance = portfolio::Instance::Sudoku(puzzle.map_err(value_error)?);
        Ok(Instance::unlabelled(instance).add_subclass(Self))
    }

    /// The given digits as an array, with 0 for a blank.
    #[getter]
    fn givens<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        array(slf.py(), inner(slf)?.givens())
    }

    /// The numbers of rows and columns in a box.
    #[getter]
    fn r#box(slf: &Bound<'_, Self>) -> PyResult<(usize, usize)> {
        let shape = inner(slf)?.shape();
        Ok((shape.box_height(), shape.box_width()))
    }

    /// A variant's clues besides its givens. Each is the name of a rule, a list of (row, column)
    /// pairs that count from 0, and a list of numbers such as a cage's sum.
    #[getter]
    fn clues(slf: &Bound<'_, Self>) -> PyResult<Vec<VariantClue>> {
        let puzzle = inner(slf)?;
        let position = |cell: &usize| (cell / puzzle.shape().side(), cell % puzzle.shape().side());
        let clues = puzzle.clues().iter().filter(|clue| clue.rule != Rule::Given);
        Ok(clues
            .map(|clue| {
                (clue.rule.key(), clue.cells.iter().map(position).collect(), clue.values.clone())
            })
            .collect())
    }

    /// The puzzle as one line of text, which `Sudoku` accepts. For a variant it is a link.
    #[getter]
    fn line(slf: &Bound<'_, Self>) -> PyResult<String> {
        Ok(inner(slf)?.to_string())
    }
}
