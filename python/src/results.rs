//! Copies the library's records into the values from which Python's `Result` is made.

use std::path::PathBuf;

use portfolio::race::Verified;
use portfolio::{Grid, Label, Record};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::array;
use crate::instances::Instance;

/// The arguments of `Result`, as one list each: the instances that were solved, the JSON records without their answers,
/// the answers, and the folders of the certificates.
///
/// This shape keeps Python's garbage collector cheap on large batches. There is no container for each result other than
/// its tuple of answers, and the collector stops tracking a tuple of arrays.
pub(crate) type ResultColumns =
    (Vec<Py<PyAny>>, Vec<String>, Vec<Py<PyTuple>>, Vec<Option<PathBuf>>);

/// An owned copy of a [`Record`], which can be made on the race's thread without the interpreter.
pub(crate) struct OwnedRecord {
    json: String,
    /// The best answer, followed by any further solutions.
    answers: Vec<Grid>,
    certificate: Option<PathBuf>,
    /// The instance that the answer solves. It is kept only under `deepest`, where the search chooses the delta.
    solved: Option<Box<portfolio::Instance>>,
}

impl OwnedRecord {
    pub(crate) fn new(record: &Record<'_>, keep_instance: bool) -> Self {
        let outcome = record.outcome();
        let answers = outcome.best.iter().chain(&outcome.others);
        Self {
            json: record.json_without_answers(),
            answers: answers.map(Verified::answer).cloned().collect(),
            certificate: record.certificate().map(Into::into),
            solved: keep_instance.then(|| record.instance()).flatten().map(Box::new),
        }
    }

    /// Creates a record with the status "unknown" for an instance that the race never started. `index` is its position,
    /// from 0.
    fn not_attempted(index: usize, instance: &Instance) -> Self {
        let label = instance.label.clone().unwrap_or_else(|| Label::of_instance(&[], index));
        let problem = instance.inner.puzzle().name();
        let json = serde_json::json!({
            "id": label.id(), "source": label.source(), "problem": problem, "status": "unknown", "seconds": 0.0
        });
        Self { json: json.to_string(), answers: Vec::new(), certificate: None, solved: None }
    }
}

/// Pairs each instance with its record. An instance that the race did not reach gets the status "unknown".
pub(crate) fn into_results(
    py: Python<'_>,
    instances: Vec<Py<Instance>>,
    records: Vec<OwnedRecord>,
) -> PyResult<ResultColumns> {
    let mut records = records.into_iter();
    let parts = |(index, instance): (usize, Py<Instance>)| {
        let OwnedRecord { json, answers, certificate, solved } =
            records.next().unwrap_or_else(|| OwnedRecord::not_attempted(index, instance.get()));
        let arrays = answers.iter().map(|grid| array(py, grid)).collect::<PyResult<Vec<_>>>()?;
        let answers = PyTuple::new(py, arrays)?.unbind();
        let instance = match solved {
            Some(solved) => Instance::wrap(py, *solved, instance.get().label.clone())?,
            None => instance.into_any(),
        };
        Ok((instance, json, answers, certificate))
    };
    instances.into_iter().enumerate().map(parts).collect()
}
