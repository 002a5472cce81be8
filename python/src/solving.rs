//! The native parts of `solve`, `merge`, `search`, `prove` and `methods`.

use std::path::PathBuf;

use portfolio::life_search::Query;
use portfolio::{Event, Input, Keywords, ProveOptions, PuzzleOptions, Record, SolveOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::instances::{Instance, to_input};
use crate::keywords::{OutputKeywords, collect, parse, parse_limits};
use crate::results::{OwnedRecord, ResultColumns, into_results};
use crate::running::{Interruptible, exception, missing_file, run};

type Results = PyResult<Interruptible<ResultColumns>>;

/// Returns the options of a race, and its files of answers.
pub(crate) fn solve_options(keywords: &Keywords) -> PyResult<(SolveOptions, OutputKeywords)> {
    let (mut options, files): (SolveOptions, OutputKeywords) = (parse(keywords)?, parse(keywords)?);
    options.race = parse_limits(keywords)?;
    options.methods.splr = portfolio::cli::splr();
    options.history = files.history;
    // A merge would skip a missing file with only a warning.
    if let Some(path) =
        options.prior.from.iter().find(|path| !path.exists() && path.as_os_str() != "-")
    {
        return Err(missing_file(path));
    }
    Ok((options, files))
}

/// Runs a library call that sends records. Returns the result of `keep` for each.
pub(crate) fn run_race<T: Send, Report>(
    on_progress: &Bound<'_, PyAny>,
    interrupt: &portfolio::race::Flag,
    mut keep: impl FnMut(&Record<'_>) -> T + Send,
    call: impl FnOnce(&mut dyn FnMut(Event<'_>)) -> Result<Report, portfolio::Error> + Send,
) -> PyResult<Interruptible<Vec<T>>> {
    run(on_progress, interrupt, |on_event| {
        let mut kept = Vec::new();
        call(&mut |event| match event {
            Event::Finished(record) => kept.push(keep(record)),
            other => on_event(other),
        })?;
        Ok(kept)
    })
}

/// Runs `solve` or `merge`, which `function` names.
#[pyfunction]
pub(crate) fn solve_or_merge(
    function: &str,
    instances: Vec<Py<Instance>>,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> Results {
    let keywords = collect(function, keywords)?;
    let ((options, files), mut input): (_, Input) =
        (solve_options(&keywords)?, to_input(&instances));
    input.options = parse::<PuzzleOptions>(&keywords)?;
    if instances.is_empty() {
        return Ok((ResultColumns::default(), false));
    }
    let keep = |record: &Record<'_>| OwnedRecord::new(record, input.options.life.deepest);
    let (records, was_interrupted) =
        run_race(on_progress, &options.race.interrupt, keep, |on_event| match function {
            "merge" => portfolio::merge(&input, files.outputs(), &options, on_event),
            _ => portfolio::solve(&input, files.outputs(), &options, on_event),
        })?;
    Ok((into_results(on_progress.py(), instances, records)?, was_interrupted))
}

#[pyfunction]
pub(crate) fn search(keywords: &Bound<'_, PyDict>, on_progress: &Bound<'_, PyAny>) -> Results {
    let (py, keywords) = (keywords.py(), collect("search", keywords)?);
    let (query, (options, files)): (Query, _) = (parse(&keywords)?, solve_options(&keywords)?);
    let instance = query.instance().map_err(|error| exception(&error))?;
    let instance =
        Py::new(py, Instance { inner: portfolio::Instance::LifeSearch(instance), label: None })?;
    let keep = |record: &Record<'_>| OwnedRecord::new(record, true);
    let (records, was_interrupted) =
        run_race(on_progress, &options.race.interrupt, keep, |on_event| {
            portfolio::search(&query, files.outputs(), &options, on_event)
        })?;
    Ok((into_results(py, vec![instance], records)?, was_interrupted))
}

#[pyfunction]
pub(crate) fn prove(
    instances: Vec<Py<Instance>>,
    folder: PathBuf,
    keywords: &Bound<'_, PyDict>,
    on_progress: &Bound<'_, PyAny>,
) -> Results {
    let (input, keywords) = (to_input(&instances), collect("prove", keywords)?);
    let mut options: ProveOptions = parse(&keywords)?;
    options.race = parse_limits(&keywords)?;
    options.methods.splr = portfolio::cli::splr();
    if instances.is_empty() {
        return Ok((ResultColumns::default(), false));
    }
    let keep = |record: &Record<'_>| OwnedRecord::new(record, false);
    let (records, was_interrupted) =
        run_race(on_progress, &options.race.interrupt, keep, |on_event| {
            portfolio::prove(&input, folder, &options, on_event)
        })?;
    Ok((into_results(on_progress.py(), instances, records)?, was_interrupted))
}

#[pyfunction]
pub(crate) fn methods() -> Vec<(String, &'static str, Option<String>)> {
    let listed = portfolio::methods(portfolio::cli::splr().as_ref()).methods.into_iter();
    listed.map(|method| (method.problem.to_string(), method.name, method.reason)).collect()
}
