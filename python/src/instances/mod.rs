//! The Python class `Instance`, which has a subclass for each puzzle.

mod life;
mod nonogram;
mod sudoku;

use std::fmt::Display;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub(crate) use life::{Life, life_instance};
pub(crate) use nonogram::Nonogram;
use portfolio::{Input, Label, PuzzleKind};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyType;
pub(crate) use sudoku::Sudoku;

use crate::arrays::extract_grid;
use crate::running::exception;

pub(crate) fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// The error for a subclass that holds another puzzle's instance, which the constructors never allow.
fn wrong_class() -> PyErr {
    PyTypeError::new_err("the instance belongs to another puzzle")
}

/// Converts an integer argument. Raises `ValueError` if it is out of range, where PyO3 would raise `OverflowError`.
fn checked_int<T: TryFrom<i64>>(number: i64, name: &str) -> PyResult<T> {
    number.try_into().map_err(|_| value_error(format!("{name} cannot be {number}")))
}

/// An instance of any puzzle. A notebook displays it as a picture.
///
/// Instances are immutable. Two are equal if they pose the same puzzle, whatever their ids and titles.
/// Nonograms must also have the same palette.
#[pyclass(frozen, subclass, module = "portfolio_solver")]
pub(crate) struct Instance {
    pub(crate) inner: portfolio::Instance,
    /// The instance's label, if it was read from a file.
    pub(crate) label: Option<Label>,
}

/// A label's id, source and line.
type SavedLabel = (String, String, usize);

/// The arguments of `Instance._restore`.
type Pickled = (String, Option<SavedLabel>);

#[pymethods]
impl Instance {
    /// The instance's id in its file, or None if it was not read from a file.
    #[getter]
    fn id(&self) -> Option<&str> {
        self.label.as_ref().map(Label::id)
    }

    /// The path of the instance's file, or None if it was not read from a file.
    #[getter]
    fn source(&self) -> Option<&str> {
        self.label.as_ref().map(Label::source)
    }

    /// The kind of puzzle: "life", "life-search", "nonogram" or "sudoku".
    #[getter]
    fn problem(&self) -> String {
        self.inner.puzzle().to_string()
    }

    /// Everything that decides which answers are right, as a dictionary that suits `json.dumps`.
    #[getter]
    fn content<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.inner.content().to_string(),))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.inner == other.inner
    }

    fn __hash__(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.inner.content())
    }

    fn __repr__(&self) -> String {
        let id = self.id().map(|id| format!(" {id}")).unwrap_or_default();
        format!("<{} instance{id}: {}>", self.problem(), self.inner.caption())
    }

    fn __str__(&self) -> String {
        self.inner.to_string()
    }

    /// Draws the instance, or an answer to it. Returns None if that cannot be drawn.
    #[pyo3(signature = (answer = None))]
    fn _repr_svg_(&self, answer: Option<&Bound<'_, PyAny>>) -> PyResult<Option<String>> {
        Ok(self
            .inner
            .svg(answer.map(|answer| extract_grid(answer, "answer")).transpose()?.as_ref()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Pickled)> {
        let label = self
            .label
            .as_ref()
            .map(|label| (label.id().into(), label.source().into(), label.line()));
        Ok((py.get_type::<Self>().getattr("_restore")?, (self.inner.to_json(), label)))
    }

    /// Rebuilds a pickled instance. Pickles refer to this method, so its name and arguments must not change.
    #[classmethod]
    fn _restore(
        class: &Bound<'_, PyType>,
        json: &str,
        label: Option<SavedLabel>,
    ) -> PyResult<Py<PyAny>> {
        let inner = portfolio::Instance::from_json(json).map_err(|error| exception(&error))?;
        let label =
            label.map(|(id, source, line)| Label::at_line(&source.into(), line).named(Some(id)));
        Self::wrap(class.py(), inner, label)
    }
}

impl Instance {
    fn unlabelled(inner: portfolio::Instance) -> PyClassInitializer<Self> {
        Self { inner, label: None }.into()
    }

    /// Creates an object of the subclass for the instance's puzzle.
    pub(crate) fn wrap(
        py: Python<'_>,
        inner: portfolio::Instance,
        label: Option<Label>,
    ) -> PyResult<Py<PyAny>> {
        let puzzle = inner.puzzle();
        let base = PyClassInitializer::from(Self { inner, label });
        Ok(match puzzle {
            PuzzleKind::Life => Py::new(py, base.add_subclass(Life))?.into_any(),
            PuzzleKind::Nonogram => Py::new(py, base.add_subclass(Nonogram))?.into_any(),
            PuzzleKind::Sudoku => Py::new(py, base.add_subclass(Sudoku))?.into_any(),
            _ => Py::new(py, base)?.into_any(),
        })
    }
}

/// Returns the library's input for some instances. They keep their labels.
pub(crate) fn to_input(instances: &[Py<Instance>]) -> Input {
    let mut input = Input::instances(instances.iter().map(|instance| instance.get().inner.clone()));
    input.labels = instances.iter().map(|instance| instance.get().label.clone()).collect();
    input
}
