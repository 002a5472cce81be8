//! The native parts of `verify` and `bench`.

use std::path::PathBuf;

use portfolio::{BenchOptions, BenchReport, ErrorKind, Event, Score};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::extract_grids;
use crate::instances::{Instance, to_input};
use crate::keywords::{collect, parse};
use crate::running::{Interruptible, run};

/// A JSON score for each group of consecutive instances of one kind, the number of valid certificates, and the message
/// of each failure.
type Findings = (Vec<String>, usize, Vec<String>);

/// Checks the certificates in `folder` if it is given, or else the answers in `file`, or else `answers`.
#[pyfunction]
pub(crate) fn verify(
    instances: Vec<Py<Instance>>,
    answers: Vec<Bound<'_, PyAny>>,
    file: Option<PathBuf>,
    folder: Option<PathBuf>,
    on_progress: &Bound<'_, PyAny>,
) -> PyResult<Interruptible<Findings>> {
    let (input, answers) = (to_input(&instances), extract_grids(&answers)?);
    let interrupt = portfolio::race::Flag::default();
    run(on_progress, &interrupt, |on_event| {
        let mut failures = Vec::new();
        let on_event = |event: Event<'_>| match event {
            Event::Error(error) if error.kind() == ErrorKind::Rejected => {
                failures.push(error.to_string())
            }
            other => on_event(other),
        };
        let scores = match (folder, file) {
            (Some(folder), _) => {
                let checks =
                    portfolio::verify_certificates_until(&input, &folder, &interrupt, on_event)?
                        .results;
                return Ok((
                    Vec::new(),
                    checks.iter().filter(|check| check.verified).count(),
                    failures,
                ));
            }
            (_, Some(file)) => portfolio::verify_answers(&input, file, on_event)?,
            _ => portfolio::verify_grids(&input, &answers, on_event)?,
        };
        Ok((scores.results.iter().map(Score::json).collect(), 0, failures))
    })
}

/// Returns the bench's tables as text, the path of its report, and its seed.
#[pyfunction]
pub(crate) fn bench(
    instances: Vec<Py<Instance>>,
    folder: PathBuf,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> PyResult<Interruptible<(String, PathBuf, u64)>> {
    let input = to_input(&instances);
    let mut options: BenchOptions = parse(&collect("bench", keywords)?)?;
    options.methods.splr = portfolio::cli::splr();
    run(on_progress, &options.interrupt, |on_event| {
        let BenchReport { tables, page, seed, .. } =
            portfolio::bench(&input, folder, portfolio::cli::bench_worker, &options, on_event)?;
        Ok((tables, page, seed))
    })
}
