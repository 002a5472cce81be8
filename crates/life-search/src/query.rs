//! A search as a user states it: by the size of a box, by a file, or by an oscillator whose stator is wanted.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use portfolio_automaton::pattern::{Syntax, is_apgcode};
use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::input::{Source, extension};
use portfolio_puzzle::option;

use crate::options::Settings;
use crate::{Definition, Instance, Options, PatternOptions, formats, stator};

/// What to search for. Start from the default, and set `size`, `file` or `stator`.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Query {
    /// A Logic Life Search file of known, unknown and named cells, or a saved search.
    #[arg(value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The box that the pattern must fit in: W columns by H rows, or one number for a square.
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<(usize, usize)>,
    /// Keep the rotor of this oscillator, given as a pattern file or an apgcode, and search for its stator. The default
    /// box is one cell larger than the oscillator on each side.
    #[arg(long, value_name = "FILE")]
    pub stator: Option<PathBuf>,
    /// The rule, the symmetry, the population limit, and whether to find the smallest pattern.
    #[command(flatten)]
    pub pattern: PatternOptions,
    /// The period and the shift, whether to find the densest pattern, and whether to count objects.
    #[command(flatten)]
    pub options: Options,
}

fn parse_size(text: &str) -> Result<(usize, usize), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = width.trim().parse().ok().zip(height.trim().parse().ok());
    sides.ok_or_else(|| "expected a width and a height, as in 16x5".into())
}

impl Query {
    /// Reads any file that the query names, and builds the search.
    ///
    /// # Errors
    /// If the fields conflict, a file cannot be read, or the search is not [valid](Instance::new).
    pub fn instance(&self) -> Result<Instance, Error> {
        let settings = Settings::new(&self.options).with_pattern_options(self.pattern.clone())?;
        settings.rule().map_err(|cause| Error::options(format!("{}: {cause}", option("rule"))))?;
        let [size, stator] = ["size", "stator"].map(option);
        match (&self.file, &self.stator, self.size) {
            (Some(path), None, None) => read_one(path, &settings),
            (Some(_), ..) => Err(Error::options(format!(
                "a file has its own box, so it takes no {size} or {stator}"
            ))),
            (None, Some(path), size) => {
                let Options { period, dx, dy, .. } = self.options;
                require!(
                    period.is_none() && dx.is_none() && dy.is_none(),
                    "{stator} takes its period from the oscillator, and has no shift"
                );
                stator::instance(path, size, &settings)
                    .map_err(|cause| Error::input(cause).for_file(path))
            }
            (None, None, Some((width, height))) => {
                settings.apply(Definition::new(width, height)).map_err(Error::options)
            }
            (None, None, None) => Err(Error::options(format!("give {size}, {stator} or a file"))),
        }
    }
}

fn read_one(path: &Path, settings: &Settings) -> Result<Instance, Error> {
    let in_file =
        |cause: &dyn std::fmt::Display| Error::input(format!("{}: {cause}", path.display()));
    let name = path.to_string_lossy();
    if is_apgcode(&name) || extension(&name).and_then(Syntax::named).is_some() {
        let stator = option("stator");
        return Err(in_file(&format!(
            "this is a pattern: give it to {stator}, or to `solve` for its ancestors"
        )));
    }
    let lines = Source::new(path).open().map_err(|cause| Error::unreadable(path, &cause))?;
    let instances: Vec<_> = formats::read(lines, None, settings)
        .map(|(_, instance)| instance.map_err(Error::input))
        .try_collect()?;
    let only = instances.into_iter().exactly_one();
    only.map_err(|_| in_file(&"the file holds several searches, so give it to `solve`"))
}
