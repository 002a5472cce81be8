//! Passes Python's keyword arguments to the library's option structs, which declare them.

use std::ffi::OsString;
use std::path::PathBuf;

use portfolio::life_search::Query;
use portfolio::race::Options;
use portfolio::{
    BenchOptions, ConvertOptions, Input, Keyword, Keywords, Output, Prior, ProveOptions,
    PuzzleKind, PuzzleOptions, Recipe, SolveOptions, keywords_of,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDelta, PyDict, PyString};

use crate::running::exception;

// The keywords that choose the files of answers. A doc comment here would replace the keywords' own.
#[derive(clap::Args)]
pub(crate) struct OutputKeywords {
    /// Also write the answers to this file, in the format of its extension, such as a Kaggle submission to a .csv file.
    /// It can be a list of files.
    #[arg(long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The format of the output. By default it comes from the file's extension.
    #[arg(long, value_name = "FORMAT")]
    output_format: Option<String>,
    /// Life: write every generation from the start to the target, in pattern files and pictures.
    #[arg(long)]
    pub(crate) history: bool,
}

impl OutputKeywords {
    pub(crate) fn file(&self, path: &std::path::Path) -> Output<'static> {
        self.formatted(Output::file(path))
    }

    pub(crate) fn formatted<'a>(&self, output: Output<'a>) -> Output<'a> {
        match &self.output_format {
            Some(format) => output.with_format(format),
            None => output,
        }
    }

    pub(crate) fn would_replace_a_file(&self) -> bool {
        self.output.iter().any(|path| path.exists())
    }

    pub(crate) fn outputs(&self) -> Vec<Output<'static>> {
        self.output.iter().map(|path| self.file(path)).collect()
    }
}

/// Returns the keywords of `T` that have one of these names.
fn some_of<T: clap::Args>(names: &[&str]) -> Vec<Keyword> {
    keywords_of::<T>().into_iter().filter(|keyword| names.contains(&&*keyword.name)).collect()
}

/// Returns the keywords of a function, as Python spells them. `generate` has separate ones for each kind of puzzle.
fn declared(function: &str) -> Vec<Keyword> {
    let limits = || some_of::<Options>(&["time_limit", "threads"]);
    let questions = || {
        keywords_of::<PuzzleOptions>().into_iter().filter(|keyword| keyword.is_question).collect()
    };
    let groups = match function {
        "solve" => {
            vec![keywords_of::<SolveOptions>(), questions(), keywords_of::<OutputKeywords>()]
        }
        "merge" => {
            vec![limits(), keywords_of::<Prior>(), questions(), keywords_of::<OutputKeywords>()]
        }
        "prove" => vec![keywords_of::<ProveOptions>()],
        "search" => {
            let help =
                "A Logic Life Search file, or a saved search, to solve in place of an empty box."
                    .into();
            let file = Keyword {
                name: "file".into(),
                value_name: Some("FILE".into()),
                help,
                is_question: false,
            };
            vec![
                vec![file],
                keywords_of::<Query>(),
                keywords_of::<SolveOptions>(),
                keywords_of::<OutputKeywords>(),
            ]
        }
        "read" => vec![keywords_of::<Input>()],
        "write" => vec![
            keywords_of::<ConvertOptions>(),
            some_of::<OutputKeywords>(&["output_format"]),
            limits(),
        ],
        "bench" => vec![keywords_of::<BenchOptions>()],
        "limits" => vec![limits()],
        "life" => vec![Recipe::keywords(PuzzleKind::Life), limits()],
        "nonogram" => vec![Recipe::keywords(PuzzleKind::Nonogram), limits()],
        "sudoku" => vec![Recipe::keywords(PuzzleKind::Sudoku), limits()],
        _ => Vec::new(),
    };
    let mut all = groups.concat();
    all.iter_mut()
        .filter(|keyword| keyword.name == "from")
        .for_each(|keyword| keyword.name.push('_'));
    all
}

/// Returns the names of a function's keywords.
#[pyfunction]
pub(crate) fn keywords(function: &str) -> Vec<String> {
    declared(function).into_iter().map(|keyword| keyword.name).collect()
}

/// Returns a line of help for each of a function's keywords.
#[pyfunction]
pub(crate) fn keyword_help(function: &str) -> Vec<String> {
    let line = |Keyword { name, value_name, help, .. }| {
        format!("{name}={}: {help}", value_name.unwrap_or("True".into()))
    };
    declared(function).into_iter().map(line).collect()
}

pub(crate) fn parse<T: clap::Args>(keywords: &Keywords) -> PyResult<T> {
    keywords.parse().map_err(|error| exception(&error))
}

/// Parses the limits, for a call that must wait for every thread and child process, because the interpreter outlives it.
pub(crate) fn parse_limits(keywords: &Keywords) -> PyResult<Options> {
    let mut limits: Options = parse(keywords)?;
    limits.join_timeout = std::time::Duration::MAX;
    Ok(limits)
}

/// Converts the keyword arguments of a call to `function`. `None` and `False` stand for the default.
pub(crate) fn collect(function: &str, arguments: &Bound<'_, PyDict>) -> PyResult<Keywords> {
    let known = keywords(function);
    let mut collected = Keywords::default();
    for (name, value) in arguments {
        let name: String = name.extract()?;
        if !known.contains(&name) {
            return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")));
        }
        let is_many = !value.is_instance_of::<PyString>() && !value.hasattr("__fspath__")?;
        let items = match value.try_iter().ok().filter(|_| is_many) {
            Some(items) => items.collect::<PyResult<_>>()?,
            None => vec![value],
        };
        let texts: Vec<OsString> = items
            .iter()
            .map(|item| to_argument(&name, item))
            .filter_map(Result::transpose)
            .collect::<PyResult<_>>()?;
        if !texts.is_empty() {
            collected.0.insert(name.trim_end_matches('_').into(), texts);
        }
    }
    Ok(collected)
}

/// Converts a keyword's value to command-line text, or to `None` for the default.
fn to_argument(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Option<OsString>> {
    let is_number = || value.is_instance(&value.py().import("numbers")?.getattr("Number")?);
    match value.extract::<bool>() {
        Ok(switch) => Ok(switch.then(|| "true".into())),
        Err(_) if value.is_none() => Ok(None),
        Err(_) if value.is_instance_of::<PyDelta>() => {
            to_argument(name, &value.call_method0("total_seconds")?)
        }
        Err(_) if value.hasattr("__fspath__")? => Ok(Some(value.extract::<PathBuf>()?.into())),
        Err(_) if value.is_instance_of::<PyString>() || is_number()? => {
            value.str()?.extract().map(Some)
        }
        Err(_) => Err(PyTypeError::new_err(format!(
            "{name} must be text, a number or a path, not {}",
            value.get_type()
        ))),
    }
}
