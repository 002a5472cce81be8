//! The Python class `Life`.

use std::collections::BTreeMap;

use clap::ValueEnum;
use numpy::{AllowTypeChange, PyArray2, PyArrayLikeDyn, PyUntypedArrayMethods};
use portfolio::life::{self, Board, Constraints};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::{Instance, checked_int, value_error, wrong_class};
use crate::arrays::{array, extract_board};

/// Whether each known cell is alive, by its row and column.
type KnownCells = BTreeMap<(isize, isize), bool>;

/// A reverse Life instance: find a start that becomes `target` after `delta` steps.
///
/// `target` is a 2-D array of 0 and 1. `boundary` is "torus", "dead", "free" or "infinite".
///
/// Keywords:
///     rule: The rule, such as "B36/S23".
///     margin: On the infinite plane, how many cells the start may reach beyond the target's box.
///     mask: An array like the target, with 0 for each cell that may come out either way.
///     known: Cells of the start whose states are given. It is an array like the target, with -1
///         or NaN for an unknown cell, or a dictionary from (row, column) to 0 or 1.
///     max_population: The most live cells that the start may have.
///     symmetry: The start's symmetry about the centre of the box, such as "C2" or "D8".
#[pyclass(frozen, extends = Instance, module = "portfolio_solver")]
pub(crate) struct Life;

pub(crate) fn life_instance(
    target: Board,
    delta: u32,
    boundary: &str,
    rule: &str,
) -> PyResult<life::Instance> {
    let unknown = |_| {
        value_error(format!("boundary must be torus, dead, free or infinite, not {boundary:?}"))
    };
    let boundary = life::Boundary::from_str(boundary, true).map_err(unknown)?;
    let rule = rule.parse().map_err(value_error)?;
    life::Instance::new(target, delta, boundary)
        .and_then(|instance| instance.with_rule(rule))
        .map_err(value_error)
}

/// Converts the argument `known`.
fn known_cells(known: &Bound<'_, PyAny>, target: &Board) -> PyResult<KnownCells> {
    let state = |value: f64| match value {
        0.0 | 1.0 => Ok(Some(value == 1.0)),
        _ if value == -1.0 || value.is_nan() => Ok(None),
        _ => Err(value_error(format!(
            "a known cell must be 0 or 1, or -1 if it is unknown, not {value}"
        ))),
    };
    let cells: Vec<((isize, isize), f64)> = if known.is_instance_of::<PyDict>() {
        known.extract::<BTreeMap<(isize, isize), f64>>()?.into_iter().collect()
    } else {
        let array: PyArrayLikeDyn<'_, f64, AllowTypeChange> = known.extract()?;
        if array.shape() != [target.height(), target.width()] {
            return Err(value_error("known must have the target's shape"));
        }
        array
            .as_array()
            .indexed_iter()
            .map(|(at, &value)| ((at[0] as isize, at[1] as isize), value))
            .collect()
    };
    let known = cells.into_iter().map(|(cell, value)| Ok(state(value)?.map(|alive| (cell, alive))));
    known.filter_map(Result::transpose).collect()
}

fn inner<'a>(object: &'a Bound<'_, Life>) -> PyResult<&'a life::Instance> {
    let portfolio::Instance::Life(instance) = &object.as_super().get().inner else {
        return Err(wrong_class());
    };
    Ok(instance)
}

fn constraints(object: &Bound<'_, Life>) -> PyResult<Constraints> {
    Ok(inner(object)?.constraints().cloned().unwrap_or_default())
}

#[pymethods]
impl Life {
    #[new]
    #[pyo3(signature = (
        target, delta = 1, boundary = "infinite", *, rule = "B3/S23", margin = None, mask = None,
        known = None, max_population = None, symmetry = "C1"
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        target: &Bound<'_, PyAny>,
        delta: i64,
        boundary: &str,
        rule: &str,
        margin: Option<i64>,
        mask: Option<&Bound<'_, PyAny>>,
        known: Option<&Bound<'_, PyAny>>,
        max_population: Option<i64>,
        symmetry: &str,
    ) -> PyResult<PyClassInitializer<Self>> {
        let target = extract_board(target, "target")?;
        let mut instance = life_instance(target, checked_int(delta, "delta")?, boundary, rule)?;
        if let Some(mask) = mask {
            instance = instance.with_mask(extract_board(mask, "mask")?).map_err(value_error)?;
        }
        if let Some(margin) = margin {
            instance = instance.with_margin(checked_int(margin, "margin")?).map_err(value_error)?;
        }
        let mut constraints = Constraints::default();
        constraints.max_population =
            max_population.map(|max| checked_int(max, "max_population")).transpose()?;
        if let Some(known) = known {
            constraints.known = known_cells(known, instance.target())?;
        }
        constraints.symmetry = symmetry.parse().map_err(value_error)?;
        let instance = instance.with_constraints(constraints).map_err(value_error)?;
        Ok(Instance::unlabelled(portfolio::Instance::Life(instance)).add_subclass(Self))
    }

    /// The board that the start must become.
    #[getter]
    fn target<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        array(slf.py(), &inner(slf)?.target().to_grid())
    }

    /// An array with 0 for each cell of the target that may come out either way, or None if there are none.
    #[getter]
    fn mask<'py>(slf: &Bound<'py, Self>) -> PyResult<Option<Bound<'py, PyArray2<u8>>>> {
        inner(slf)?.mask().map(|mask| array(slf.py(), &mask.to_grid())).transpose()
    }

    /// The number of steps from the start to the target.
    #[getter]
    fn delta(slf: &Bound<'_, Self>) -> PyResult<u32> {
        Ok(inner(slf)?.delta())
    }

    /// What lies beyond the edge: "torus", "dead", "free" or "infinite".
    #[getter]
    fn boundary(slf: &Bound<'_, Self>) -> PyResult<String> {
        Ok(inner(slf)?.boundary().to_string())
    }

    /// The rule, such as "B3/S23".
    #[getter]
    fn rule(slf: &Bound<'_, Self>) -> PyResult<String> {
        Ok(inner(slf)?.rule().to_string())
    }

    /// How many cells the start may reach beyond the target's box, or None.
    #[getter]
    fn margin(slf: &Bound<'_, Self>) -> PyResult<Option<u32>> {
        Ok(inner(slf)?.margin())
    }

    /// The known cells of the start, as a dictionary from (row, column) to whether the cell is alive.
    #[getter]
    fn known(slf: &Bound<'_, Self>) -> PyResult<KnownCells> {
        Ok(constraints(slf)?.known)
    }

    /// The most live cells that the start may have, or None.
    #[getter]
    fn max_population(slf: &Bound<'_, Self>) -> PyResult<Option<usize>> {
        Ok(constraints(slf)?.max_population)
    }

    /// The symmetry that the start must have. "C1" means none.
    #[getter]
    fn symmetry(slf: &Bound<'_, Self>) -> PyResult<String> {
        Ok(constraints(slf)?.symmetry.to_string())
    }
}
