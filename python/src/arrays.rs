//! Conversions between NumPy arrays and grids.

use numpy::ndarray::{ArrayView2, Dimension, Ix2};
use numpy::{Element, PyArray, PyArray2, PyArrayMethods, PyReadonlyArray};
use portfolio::Grid;
use portfolio::life::Board;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

/// Converts an array-like value to an array of integers from 0 to `max`. `name` identifies the argument in errors.
pub(crate) fn whole_numbers<'py, T: Element, D: Dimension>(
    value: &Bound<'py, PyAny>,
    name: &str,
    max: u32,
) -> PyResult<PyReadonlyArray<'py, T, D>> {
    let py = value.py();
    let numpy = py.import("numpy")?;
    let array = numpy.call_method1("asarray", (value,))?;
    let dtype = array.getattr("dtype")?;
    // NumPy's kind codes for booleans, signed integers, unsigned integers and floats.
    if !"biuf".contains(dtype.getattr("kind")?.extract::<char>()?) {
        return Err(PyTypeError::new_err(format!(
            "{name} must be an array of numbers, not of {dtype}"
        )));
    }
    let dimensions: usize = array.getattr("ndim")?.extract()?;
    if let Some(wanted) = D::NDIM.filter(|&wanted| wanted != dimensions) {
        return Err(PyValueError::new_err(format!(
            "{name} must have {wanted} dimensions, not {dimensions}"
        )));
    }
    let range_error =
        || PyValueError::new_err(format!("{name} must hold whole numbers from 0 to {max}"));
    let is_empty = array.getattr("size")?.eq(0)?;
    if !(is_empty || array.call_method0("min")?.ge(0)? && array.call_method0("max")?.le(max)?) {
        return Err(range_error());
    }
    let converted = array.call_method1("astype", (T::get_dtype(py),))?;
    if !numpy.call_method1("array_equal", (&array, &converted))?.is_truthy()? {
        return Err(range_error());
    }
    Ok(converted.cast_into::<PyArray<T, D>>()?.readonly())
}

pub(crate) fn board(cells: ArrayView2<'_, u8>) -> Board {
    Board::from_fn(cells.nrows(), cells.ncols(), |row, column| cells[(row, column)] == 1)
}

pub(crate) fn grid(cells: ArrayView2<'_, u8>) -> Grid {
    Grid::from_fn(cells.nrows(), cells.ncols(), |row, column| cells[(row, column)])
}

pub(crate) fn extract_grid(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Grid> {
    Ok(grid(whole_numbers::<u8, Ix2>(value, name, u8::MAX.into())?.as_array()))
}

/// Converts answers, each of which is an array or None.
pub(crate) fn extract_grids(answers: &[Bound<'_, PyAny>]) -> PyResult<Vec<Option<Grid>>> {
    answers
        .iter()
        .map(|answer| (!answer.is_none()).then(|| extract_grid(answer, "an answer")).transpose())
        .collect()
}

pub(crate) fn extract_board(value: &Bound<'_, PyAny>, name: &str) -> PyResult<Board> {
    Ok(board(whole_numbers::<u8, Ix2>(value, name, 1)?.as_array()))
}

pub(crate) fn array<'py>(py: Python<'py>, grid: &Grid) -> PyResult<Bound<'py, PyArray2<u8>>> {
    let view = ArrayView2::from_shape([grid.height(), grid.width()], grid.cells());
    Ok(PyArray2::from_array(py, &view.map_err(|error| PyValueError::new_err(error.to_string()))?))
}
