//! The native parts of `read`, `write`, `draw` and `book`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::channel;

use portfolio::{BookReport, ConvertOptions, Input, Label, Output};
use pyo3::exceptions::PyTimeoutError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::extract_grids;
use crate::instances::{Instance, to_input};
use crate::keywords::{OutputKeywords, collect, parse, parse_limits};
use crate::running::{Interruptible, exception, run, warn};

/// The number of instances that are read between two checks for Ctrl-C.
const INSTANCES_PER_BATCH: usize = 1024;

#[pyfunction]
pub(crate) fn read(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    keywords: &Bound<'_, PyDict>,
) -> PyResult<Vec<Py<PyAny>>> {
    let mut input: Input = parse(&collect("read", keywords)?)?;
    input.stdin_by_default = false;
    // The library reports a missing file at once only if it is the only one.
    for path in paths.iter().filter(|path| !path.exists()) {
        portfolio::read(&Input::file(path)).map(drop).map_err(|error| exception(&error))?;
    }
    input.paths = paths;
    let (sender, warnings) = channel();
    let on_warning = move |text: &str| drop(sender.send(text.to_owned()));
    let entries = py.detach(|| portfolio::read_with_warnings(&input, on_warning));
    let mut entries = entries.map_err(|error| exception(&error))?;
    let mut instances = Vec::new();
    loop {
        let batch: Result<Vec<_>, _> =
            py.detach(|| entries.by_ref().take(INSTANCES_PER_BATCH).collect());
        warnings.try_iter().try_for_each(|text| warn(py, &text))?;
        py.check_signals()?;
        let batch = batch.map_err(|error| exception(&error))?;
        if batch.is_empty() {
            return Ok(instances);
        }
        for entry in batch {
            instances.push(Instance::wrap(py, entry.instance, Some(entry.label))?);
        }
    }
}

/// Runs `convert`. Without a path, the output is returned.
#[pyfunction]
pub(crate) fn convert(
    instances: Vec<Py<Instance>>,
    answers: Vec<Bound<'_, PyAny>>,
    path: Option<PathBuf>,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> PyResult<Interruptible<Vec<u8>>> {
    if instances.is_empty() {
        return Err(crate::instances::value_error("there is no puzzle to write"));
    }
    let (mut input, keywords) = (to_input(&instances), collect("write", keywords)?);
    // A file in which two instances have the same id could not be read back, so they are then numbered by position.
    let ids = HashSet::<_>::from_iter(
        (0..instances.len())
            .map(|index| Label::of_instance(&input.labels, index))
            .map(|label| label.id),
    );
    if ids.len() < instances.len() {
        input.labels.clear();
    }
    let (mut options, files): (ConvertOptions, OutputKeywords) =
        (parse(&keywords)?, parse(&keywords)?);
    options.race = parse_limits(&keywords)?;
    options.answers = extract_grids(&answers)?;
    let ((bytes, is_complete), was_interrupted) =
        run(on_progress, &options.race.interrupt, |on_event| {
            let mut bytes = Vec::new();
            let output = match &path {
                Some(path) => files.file(path),
                None => files.formatted(Output::stream("memory", &mut bytes)),
            };
            let report = portfolio::convert(&input, output, &options, on_event)?;
            Ok((bytes, report.read_everything))
        })?;
    if !is_complete && !was_interrupted {
        return Err(PyTimeoutError::new_err(
            "the time limit ran out before every puzzle was written",
        ));
    }
    Ok((bytes, was_interrupted))
}

/// Returns the book's numbers of pages and of puzzles, and its seed.
#[pyfunction]
pub(crate) fn book(
    file: PathBuf,
    path: PathBuf,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> PyResult<Interruptible<(usize, usize, u64)>> {
    let limits = parse_limits(&collect("limits", keywords)?)?;
    run(on_progress, &limits.interrupt, |on_event| {
        let BookReport { pages, puzzles, seed, .. } =
            portfolio::book(file, Output::file(path), &limits, on_event)?;
        Ok((pages, puzzles, seed))
    })
}
