//! The native part of `reverse_life`, which takes and returns whole arrays of boards.

use numpy::ndarray::{Ix3, IxDyn};
use numpy::{PyArray1, PyArray3, PyArrayMethods};
use portfolio::{Grid, Input, Label, Record, SolveOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{board, grid, whole_numbers};
use crate::instances::{life_instance, value_error};
use crate::keywords::{collect, parse};
use crate::running::Interruptible;
use crate::solving::{run_race, solve_options};

/// The name that stands in for a file name in the labels of boards that have ids.
const SOURCE: &str = "stops";

type StartsAndErrors<'py> = (Bound<'py, PyArray3<u8>>, Bound<'py, PyArray1<i64>>);

/// The Python class `Boards`, whose arrays have the shape (boards, height, width).
#[derive(FromPyObject)]
pub(crate) struct Boards<'py> {
    stops: Bound<'py, PyAny>,
    deltas: Bound<'py, PyAny>,
    starts: Option<Bound<'py, PyAny>>,
    ids: Option<Vec<String>>,
    boundary: String,
}

impl Boards<'_> {
    /// Returns the boards as an input, and their shape.
    fn input(&self, rule: &str) -> PyResult<(Input, [usize; 3])> {
        let stops = whole_numbers::<u8, Ix3>(&self.stops, "stops", 1)?;
        let deltas = whole_numbers::<u32, IxDyn>(&self.deltas, "deltas", 1000)?;
        let (stops, deltas) = (stops.as_array(), deltas.as_array());
        let count = stops.dim().0;
        let deltas = deltas.broadcast(count).ok_or_else(|| {
            value_error(format!("deltas must be one number, or one per board ({count})"))
        })?;
        let instance = |(stop, &delta)| {
            life_instance(board(stop), delta, &self.boundary, rule).map(portfolio::Instance::Life)
        };
        let mut input = Input::instances(
            stops.outer_iter().zip(deltas).map(instance).collect::<PyResult<Vec<_>>>()?,
        );
        let source = SOURCE.into();
        let label =
            |(line, id): (usize, &String)| Some(Label::at_line(&source, line).named(Some(id)));
        input.labels = (1..).zip(self.ids.iter().flatten()).map(label).collect();
        Ok((input, stops.dim().into()))
    }

    fn warm_starts(&self, shape: [usize; 3]) -> PyResult<Vec<Grid>> {
        let Some(starts) = &self.starts else { return Ok(Vec::new()) };
        let starts = whole_numbers::<u8, Ix3>(starts, "starts", 1)?;
        if starts.as_array().shape() != shape {
            return Err(value_error(format!(
                "starts has the shape {:?}, and stops {shape:?}",
                starts.as_array().shape()
            )));
        }
        Ok(starts.as_array().outer_iter().map(grid).collect())
    }
}

#[pyfunction]
pub(crate) fn reverse_life<'py>(
    boards: Boards<'py>,
    rule: &str,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'py, PyAny>,
) -> PyResult<Interruptible<StartsAndErrors<'py>>> {
    let keywords = collect("solve", keywords)?;
    let (mut options, files) = solve_options(&keywords)?;
    let (mut input, shape @ [count, height, width]) = boards.input(rule)?;
    input.options = parse(&keywords)?;
    if !["torus", "dead"].contains(&&*boards.boundary) || input.options.life.deepest {
        return Err(value_error(
            "reverse_life needs a torus or dead boundary and a fixed delta: use solve for other cases",
        ));
    }
    options.prior.answers = boards.warm_starts(shape)?;

    let keep = |record: &Record<'_>| {
        record.outcome().best.map(|best| (best.answer().clone(), best.cost() as i64))
    };
    let (mut found, mut was_interrupted) = (Vec::new(), false);
    // An output that may also be a source of earlier answers must not be replaced until every board has been read.
    let defers_output = !options.prior.from.is_empty() && files.would_replace_a_file();
    if count > 0 {
        (found, was_interrupted) =
            run_race(on_progress, &options.race.interrupt, keep, |on_event| {
                let outputs = if defers_output { Vec::new() } else { files.outputs() };
                portfolio::solve(&input, outputs, &options, on_event)
            })?;
    }
    if found.iter().flatten().count() < count || defers_output && count > 0 {
        // A board that the race did not reach gets the best of its earlier answers, its warm start and a blank start. A
        // merge chooses and scores those, and writes the files with every board in them.
        found.resize(count, None);
        let blank = Grid::from_fn(height, width, |_, _| 0);
        let start = |(index, found): (usize, Option<(Grid, i64)>)| {
            found.map_or_else(
                || options.prior.answers.get(index).unwrap_or(&blank).clone(),
                |(start, _)| start,
            )
        };
        let mut merging = SolveOptions::default();
        (merging.prior, merging.history) = (options.prior.clone(), options.history);
        merging.prior.answers = found.into_iter().enumerate().map(start).collect();
        input.options = Default::default();
        let was_merge_interrupted;
        (found, was_merge_interrupted) =
            run_race(on_progress, &Default::default(), keep, |on_event| {
                portfolio::merge(&input, files.outputs(), &merging, on_event)
            })?;
        was_interrupted |= was_merge_interrupted;
    }
    let (starts, errors): (Vec<Grid>, Vec<i64>) = found.into_iter().flatten().unzip();
    let (py, cells) = (on_progress.py(), starts.iter().flat_map(Grid::cells).copied());
    Ok((
        (PyArray1::from_iter(py, cells).reshape(shape)?, PyArray1::from_vec(py, errors)),
        was_interrupted,
    ))
}
