//! `generate`: makes new instances from a seed.

mod life;
mod nonogram;
mod picture;
mod run;
mod sudoku;

use std::path::Path;

pub use life::LifeRecipe;
pub use nonogram::{NonogramRecipe, Size};
pub use picture::{Change, Preview};

use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::{FormatUse, option};
use portfolio_race::Options;
use run::Generation;
pub use sudoku::SudokuRecipe;

use super::event::{Event, Reporter};
use super::keywords::{Keyword, Keywords, keywords_of};
use super::output::Output;
use super::registry::{Instance, PuzzleKind};
use super::runner::Runner;
use super::sources::refuse_same_file;

/// The kind of puzzle to generate, and its settings.
#[derive(Clone, Debug, clap::Subcommand)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub enum Recipe {
    /// Random Life boards, made as in Kaggle's reverse Game of Life contests.
    Life(LifeRecipe),
    /// Nonograms with a unique solution, either random or made from a picture.
    Nonogram(NonogramRecipe),
    /// Sudokus, classic or variant, with a unique solution and no redundant givens.
    Sudoku(SudokuRecipe),
}

impl Recipe {
    /// Returns the keywords of the recipe for a kind of puzzle.
    #[doc(hidden)]
    pub fn keywords(kind: PuzzleKind) -> Vec<Keyword> {
        match kind {
            PuzzleKind::Life => keywords_of::<LifeRecipe>(),
            PuzzleKind::Nonogram => keywords_of::<NonogramRecipe>(),
            PuzzleKind::Sudoku => keywords_of::<SudokuRecipe>(),
            PuzzleKind::LifeSearch => Vec::new(),
        }
    }

    /// Builds a recipe from its keywords. Other keywords are ignored.
    #[doc(hidden)]
    pub fn from_keywords(kind: PuzzleKind, keywords: &Keywords) -> Result<Self, Error> {
        match kind {
            PuzzleKind::Life => keywords.parse().map(Self::Life),
            PuzzleKind::Nonogram => keywords.parse().map(Self::Nonogram),
            PuzzleKind::Sudoku => keywords.parse().map(Self::Sudoku),
            PuzzleKind::LifeSearch => Err(Error::options("pattern searches cannot be generated")),
        }
    }

    /// Returns the picture that the puzzle is made from, if there is one.
    pub fn picture(&self) -> Option<&Path> {
        if let Self::Nonogram(recipe) = self { recipe.picture.as_deref() } else { None }
    }

    /// Returns the seed to use if the user gives none, so that a picture always gives the same puzzle. `None` means that
    /// the seed should be random.
    pub fn default_seed(&self) -> Option<u64> {
        self.picture().map(|_| 0)
    }

    fn run(&self, run: &mut Generation<'_, '_>, format: Option<&str>) -> Result<(), Error> {
        match self {
            Self::Life(recipe) => life::write(run, recipe),
            Self::Nonogram(recipe) => nonogram::write(run, recipe, format),
            Self::Sudoku(recipe) => sudoku::write(run, recipe, format),
        }
    }
}

/// The seed, limits and event handler for [`generate`]. A plain `u64` seed converts into this type.
pub struct GenerateOptions<'a> {
    limits: Options,
    on_event: Box<dyn FnMut(Event<'_>) + 'a>,
}

impl<'a> GenerateOptions<'a> {
    /// Uses the seed, the threads, the time limit and the interrupt of `limits`.
    pub fn new(limits: Options, on_event: impl FnMut(Event<'_>) + 'a) -> Self {
        Self { limits, on_event: Box::new(on_event) }
    }
}

impl From<u64> for GenerateOptions<'_> {
    fn from(seed: u64) -> Self {
        Self::new(Options { seed, ..Options::default() }, |_| ())
    }
}

/// The result of [`generate`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GenerateReport {
    /// The number of instances written.
    pub written: usize,
    /// Whether all the requested instances were written.
    pub is_complete: bool,
    /// For a nonogram from a picture, the cells that were changed to make the solution unique.
    pub changes: Vec<Change>,
    /// For a nonogram from a picture, its solution. If the run was stopped first, it shows the picture without changes.
    pub preview: Option<Preview>,
}

/// Writes `count` new instances. The same seed gives the same instances.
///
/// At the time limit or the interrupt, the instances found so far are written, and a warning says how many there are.
///
/// # Errors
/// If a setting is out of range, or the output cannot be written. Without a time limit, the call also fails if it finds
/// no new instance for a minute. The instances found before that are still written.
pub fn generate<'a>(
    recipe: &Recipe,
    count: usize,
    options: impl Into<GenerateOptions<'a>>,
    output: Output<'_>,
) -> Result<GenerateReport, Error> {
    let GenerateOptions { limits, mut on_event } = options.into();
    let format = match recipe {
        Recipe::Life(_) => output.choose_format(&["csv"]),
        Recipe::Nonogram(_) => output.choose_format(&Vec::from_iter(
            PuzzleKind::Nonogram.formats(FormatUse::WriteInstances),
        )),
        Recipe::Sudoku(_) => output.choose_format(&["txt", "sdm", "csv", "json"]),
    }?;
    refuse_same_file(recipe.picture(), output.path())?;
    let mut run = Generation::new(
        Runner::new(output, &limits, Reporter::new(&mut on_event))?,
        count,
        limits.seed,
    );
    recipe.run(&mut run, format)?;
    run.finish()
}

/// Like [`generate`], but returns the instances instead of writing them.
///
/// # Errors
/// If a setting is out of range. Without a time limit, the call also fails if it finds no instance at all for a minute.
/// If it gives up after finding some, it returns those with a warning.
pub fn generate_instances<'a>(
    recipe: &Recipe,
    count: usize,
    options: impl Into<GenerateOptions<'a>>,
) -> Result<(Vec<Instance>, GenerateReport), Error> {
    let GenerateOptions { limits, mut on_event } = options.into();
    let runner = Runner::new(
        Output::stream("memory", std::io::sink()),
        &limits,
        Reporter::new(&mut on_event),
    )?;
    let mut run = Generation::new(runner, count, limits.seed);
    run.kept = Some(Vec::new());
    recipe.run(&mut run, None)?;
    let instances = run.kept.take().unwrap_or_default();
    let report = run.finish().or_else(|error| {
        if instances.is_empty() {
            return Err(error);
        }
        on_event(Event::Warning(&error.to_string()));
        Ok(GenerateReport { written: instances.len(), ..GenerateReport::default() })
    })?;
    Ok((instances, report))
}

fn check_fraction(name: &str, value: Option<f64>) -> Result<(), Error> {
    require!(
        value.is_none_or(|value| (0.0..=1.0).contains(&value)),
        "{} must be a number from 0 to 1",
        option(name)
    );
    Ok(())
}
