//! The native parts of `generate`, `rate` and `explain`.

use clap::ValueEnum;
use portfolio::extreme::{self, Column, ToolReport};
use portfolio::race::Options;
use portfolio::{Error, Event, GenerateOptions, Input, Output, PuzzleKind, Recipe};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::instances::{Instance, value_error};
use crate::keywords::{collect, parse_limits};
use crate::running::{Interruptible, exception, run, warn};

#[pyfunction]
pub(crate) fn generate(
    kind: &str,
    count: usize,
    seed: Option<u64>,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> PyResult<Interruptible<Vec<Py<PyAny>>>> {
    let puzzle =
        PuzzleKind::from_str(kind, false).ok().filter(|&puzzle| puzzle != PuzzleKind::LifeSearch);
    let puzzle = puzzle.ok_or_else(|| {
        value_error(format!("kind must be life, nonogram or sudoku, not {kind:?}"))
    })?;
    let keywords = collect(kind, keywords)?;
    let recipe = Recipe::from_keywords(puzzle, &keywords).map_err(|error| exception(&error))?;
    let mut limits = parse_limits(&keywords)?;
    limits.seed = seed.or(recipe.default_seed()).unwrap_or(limits.seed);
    let ((instances, report), was_interrupted) = run(on_progress, &limits.interrupt, |on_event| {
        portfolio::generate_instances(
            &recipe,
            count,
            GenerateOptions::new(limits.clone(), on_event),
        )
    })?;
    if !report.changes.is_empty() {
        let cells = Vec::from_iter(report.changes.iter().map(|change| (change.row, change.column)));
        let text = format!(
            "to make the solution unique, the picture was changed at (row, column) {cells:?}"
        );
        warn(on_progress.py(), &text)?;
    }
    let wrapped =
        instances.into_iter().map(|instance| Instance::wrap(on_progress.py(), instance, None));
    Ok((wrapped.collect::<PyResult<_>>()?, was_interrupted))
}

/// The JSON Lines that a sudoku tool wrote, and the number of puzzles that it skipped for lack of a unique solution.
/// A record's id is its puzzle's position, from 1.
type ToolOutput = PyResult<Interruptible<(Vec<u8>, usize)>>;

fn run_tool(
    sudokus: &[Py<Instance>],
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
    tool: impl FnOnce(
        &Input,
        Output<'_>,
        &Options,
        &mut dyn FnMut(Event<'_>),
    ) -> Result<ToolReport, Error>
    + Send,
) -> ToolOutput {
    let limits = parse_limits(&collect("limits", keywords)?)?;
    if sudokus.is_empty() {
        return Ok(Default::default());
    }
    let input = Input::instances(sudokus.iter().map(|sudoku| sudoku.get().inner.clone()));
    run(on_progress, &limits.interrupt, |on_event| {
        let mut text = Vec::new();
        let report = tool(
            &input,
            Output::stream("memory", &mut text).with_format("jsonl"),
            &limits,
            on_event,
        )?;
        Ok((text, if report.read_everything { input.instances.len() - report.written } else { 0 }))
    })
}

#[pyfunction]
pub(crate) fn rate(
    sudokus: Vec<Py<Instance>>,
    columns: Vec<String>,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> ToolOutput {
    let column = |name: &String| {
        Column::from_str(name, false)
            .map_err(|_| value_error(format!("there is no column {name:?}")))
    };
    let columns = columns.iter().map(column).collect::<PyResult<Vec<_>>>()?;
    run_tool(&sudokus, keywords, on_progress, |input, output, limits, on_event| {
        extreme::rate(input, output, &columns, limits, on_event)
    })
}

#[pyfunction]
pub(crate) fn explain(
    sudoku: Py<Instance>,
    steps: Option<usize>,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> ToolOutput {
    run_tool(&[sudoku], keywords, on_progress, |input, output, limits, on_event| {
        extreme::explain(input, output, steps, limits, on_event)
    })
}
