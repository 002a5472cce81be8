//! Generates nonograms, from random grids or from a picture.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use portfolio_nonogram::generate::{ColouredGrid, random, swap_middle_rows};
use portfolio_nonogram::repair::{Repair, edited};
use portfolio_nonogram::{Logic, MAX_SIDE, Nonogram, PuzzleFormat};
use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::option;
use portfolio_puzzle::render::parse_colour;
use portfolio_race::Stop;
use rayon::prelude::*;

use super::picture::{Preview, read_picture, repaired};
use super::{Generation, check_fraction};

/// The settings for generating nonograms. The default is 25x25, half filled, black and white, with a unique solution.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[non_exhaustive]
pub struct NonogramRecipe {
    /// The size in cells: N for a square, or WIDTHxHEIGHT. For a picture, N is the longer side. The default is 25, or is
    /// chosen to suit the picture.
    #[arg(long)]
    pub size: Option<Size>,
    /// The probability that a cell is filled. The default is 0.5.
    #[arg(long, value_name = "P")]
    pub density: Option<f64>,
    /// The number of colours besides the background, up to 31. The default is 1, or as many as the picture has.
    #[arg(long, alias = "colors", value_name = "N")]
    pub colours: Option<u8>,
    /// Try to make the puzzle unsolvable, by swapping the clues of its two middle rows.
    #[arg(long)]
    pub spoil: bool,
    /// Change cells until the solution is unique, as few as possible for a picture. This is the default.
    #[arg(long)]
    pub unique: bool,
    /// Keep the grid as it is, even if its clues have several solutions.
    #[arg(long)]
    pub allow_ambiguous: bool,
    /// The hardest kind of reasoning that solving the puzzle may need. The default is search.
    #[arg(long)]
    pub logic: Option<Logic>,
    /// Make the puzzle from this PNG, JPEG, GIF, BMP or PBM.
    #[arg(long, value_name = "FILE")]
    pub picture: Option<PathBuf>,
    /// Make the picture black and white, by filling the cells that are darker than T. T is from 0 to 1, or from 2 to 255.
    /// By default it is chosen to suit the picture.
    #[arg(long, value_name = "T")]
    pub threshold: Option<f64>,
    /// The picture's background, such as white or #87ceeb. The nearest colour in the picture is used. By default it is
    /// the commonest colour along the picture's border.
    #[arg(long, value_name = "COLOUR", value_parser = parse_colour)]
    pub background: Option<[u8; 3]>,
    /// The puzzle's title.
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
}

impl NonogramRecipe {
    /// Fails if two settings contradict each other.
    fn check(&self) -> Result<(), Error> {
        let given = |names: [(&'static str, bool); 2]| {
            names.into_iter().find_map(|(name, is_given)| is_given.then(|| option(name)))
        };
        let ambiguous = given([("spoil", self.spoil), ("allow_ambiguous", self.allow_ambiguous)]);
        let unique = given([("unique", self.unique), ("logic", self.logic.is_some())]);
        let density = (self.density.is_some() && self.picture.is_some())
            .then(|| (option("density"), option("picture")));
        if let Some((first, second)) = ambiguous.zip(unique).or(density) {
            return Err(Error::options(format!("{first} cannot be used with {second}")));
        }
        let for_picture = given([
            ("threshold", self.threshold.is_some()),
            ("background", self.background.is_some()),
        ]);
        require!(
            for_picture.is_none() || self.picture.is_some(),
            "{} needs {}",
            for_picture.unwrap_or_default(),
            option("picture")
        );
        Ok(())
    }
}

/// A size in cells. It parses from `N` or `WIDTHxHEIGHT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "a size has no other part")]
pub struct Size {
    /// The number of columns, or the only number that was given.
    pub width: usize,
    /// The number of rows, if it was given.
    pub height: Option<usize>,
}

impl std::str::FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<usize>, _> = text.split(['x', 'X']).map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[width]) => Ok(Self { width, height: None }),
            Ok(&[width, height]) => Ok(Self { width, height: Some(height) }),
            _ => Err("expected N or WIDTHxHEIGHT".into()),
        }
    }
}

/// The number of random grids per thread in each batch that is made unique in parallel.
const GRIDS_PER_THREAD: usize = 4;

pub(super) fn write(
    run: &mut Generation<'_, '_>,
    recipe: &NonogramRecipe,
    format: Option<&str>,
) -> Result<(), Error> {
    let &NonogramRecipe { size, density, colours, spoil, allow_ambiguous, logic, .. } = recipe;
    recipe.check()?;
    let (height, width) =
        size.map_or((25, 25), |Size { width, height }| (height.unwrap_or(width), width));
    let density = density.unwrap_or(0.5);
    let colours = colours.unwrap_or(1);
    // `None` means that the solution need not be unique.
    let unique = (!spoil && !allow_ambiguous).then_some(logic.unwrap_or(Logic::Search));
    let named_format = format.and_then(|name| PuzzleFormat::from_str(name, true).ok());
    let picture =
        recipe.picture.as_deref().map(|path| read_picture(run, recipe, path)).transpose()?;
    let shape = match picture.as_ref().map(|imported| &imported.design) {
        Some(ColouredGrid { grid, palette }) => (grid.height(), grid.width(), palette.len().max(2)),
        None => {
            check_size([height, width], Some(colours))?;
            check_fraction("density", Some(density))?;
            (height, width, usize::from(colours) + 1)
        }
    };
    let choices = if named_format.is_some() {
        named_format.as_slice()
    } else {
        PuzzleFormat::value_variants()
    };
    let format = choices.iter().filter(|format| format.holds(run.wanted, shape));
    // A format that can keep the title is preferred.
    let format = format.min_by_key(|format| recipe.title.is_some() && !format.has_metadata());
    let format = format
        .ok_or_else(|| Error::options("that format cannot hold these puzzles: write .xml"))?;

    if recipe.title.is_some() && !format.has_metadata() {
        run.runner.reporter.warning("that format cannot store the title");
    }

    let grids = random(run.seed, (height, width), density, colours).take(run.wanted);
    let mut number = 0;
    let mut write = |run: &mut Generation<'_, '_>,
                     designs: &mut dyn Iterator<Item = ColouredGrid>| {
        let puzzles = designs.filter_map(|design| design.puzzle());
        let puzzles = puzzles.map(|puzzle| if spoil { swap_middle_rows(puzzle) } else { puzzle });
        let puzzles = puzzles.map(|puzzle| match &recipe.title {
            Some(title) => puzzle.with_title(title),
            None => puzzle,
        });
        run.write_each::<Nonogram>(puzzles, |out, puzzle| {
            number += 1;
            format.write_one(out, number, &number.to_string(), &puzzle)
        })
    };
    run.runner.out.write_all(format.opening()).map_err(Error::output)?;
    match (picture, unique) {
        (Some(imported), logic) => {
            let design = imported.design.clone();
            let solution = match logic {
                Some(logic) => repaired(run, imported, logic)?,
                None => Some(design.clone()),
            };
            let original = design.grid.clone();
            run.preview = Some(Preview { solution: solution.clone().unwrap_or(design), original });
            write(run, &mut solution.into_iter())?;
        }
        (None, Some(logic)) => {
            let pool = std::sync::Arc::clone(&run.runner.pool);
            let seeds = (run.seed..=u64::MAX).chain(0..);
            let mut grids = seeds.zip(grids);
            while let Some(stop) = run.next_search() {
                let batch = Vec::from_iter(
                    grids.by_ref().take(GRIDS_PER_THREAD * pool.current_num_threads()),
                );
                let found = pool.install(|| made_unique(batch, logic, &stop));
                if found.is_empty() {
                    break;
                }
                write(run, &mut found.into_iter())?;
            }
        }
        (None, None) => {
            let stop = run.runner.stop.clone();
            write(run, &mut grids.take_while(|_| !stop.is_due()))?;
        }
    }
    if !run.is_complete() && unique.is_some() {
        run.runner
            .reporter
            .note(&format!("{} skips the search for a unique puzzle.", option("allow_ambiguous")));
    }
    run.runner.out.write_all(format.ending()).map_err(Error::output)
}

pub(super) fn check_size(
    sides: impl IntoIterator<Item = usize>,
    colours: Option<u8>,
) -> Result<(), Error> {
    let fits = sides.into_iter().all(|side| (1..=MAX_SIDE).contains(&side));
    require!(fits, "each side of {} must be from 1 to {MAX_SIDE}", option("size"));
    require!(
        colours.is_none_or(|count| (1..32).contains(&count)),
        "{} must be from 1 to 31",
        option("colours")
    );
    Ok(())
}

/// Edits the grids in parallel, each with its own seed, until their solutions are unique. Grids that are unfinished when
/// `stop` is due are left out.
fn made_unique(grids: Vec<(u64, ColouredGrid)>, logic: Logic, stop: &Stop) -> Vec<ColouredGrid> {
    let repair = |(seed, design): (u64, ColouredGrid)| {
        let edits = Repair::new(&design.grid, logic, seed, stop).find_any_edits()?;
        Some(ColouredGrid { grid: edited(&design.grid, &edits), ..design })
    };
    grids.into_par_iter().filter_map(repair).collect()
}
