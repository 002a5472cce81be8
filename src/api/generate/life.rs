//! Generates Life boards.

use portfolio_life::formats::{Contest, Layout, write_boards};
use portfolio_life::{Board, Boundary, Instance, Soups};
use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::option;

use super::{Generation, check_fraction};
use crate::api::runner::Runner;

/// The settings for generating Life boards. The defaults are those of Kaggle's 2020 contest.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[non_exhaustive]
pub struct LifeRecipe {
    /// The width and height of the board, from 3 to 2,048.
    #[arg(long, value_name = "N", default_value_t = Self::default().size)]
    pub size: usize,
    /// The number of steps from the start to the target. By default it is random from 1 to 5, or 1 for noise targets.
    #[arg(long, value_name = "N")]
    pub delta: Option<u32>,
    /// What lies beyond the edge. Boards on a torus are written in Kaggle's 2020 format, and boards with a dead boundary
    /// in its 2013 format.
    #[arg(long, value_name = "torus|dead", default_value = "torus", hide_possible_values = true)]
    pub boundary: Boundary,
    /// Make each target from random noise, with each cell alive with probability P. Such targets may be unsolvable.
    #[arg(long, value_name = "P")]
    pub noise: Option<f64>,
}

impl Default for LifeRecipe {
    fn default() -> Self {
        Self { size: 25, delta: None, boundary: Boundary::Torus, noise: None }
    }
}

pub(super) fn write(run: &mut Generation<'_, '_>, recipe: &LifeRecipe) -> Result<(), Error> {
    let &LifeRecipe { size: side, delta, boundary, noise } = recipe;
    require!((3..=2048).contains(&side), "{} must be from 3 to 2048", option("size"));
    check_fraction("noise", noise)?;
    // This instance is built only to validate the delta.
    Instance::new(Board::blank(1, 1), delta.unwrap_or(1), boundary).map_err(Error::options)?;
    let contest = Contest::with_boundary(boundary)
        .ok_or_else(|| Error::options("the boundary must be torus or dead"))?;
    let mut soups = Soups::new(run.seed)
        .with_size(side, side)
        .with_boundary(boundary)
        .until(run.runner.stop.clone());
    if let Some(delta) = delta {
        soups = soups.with_delta(delta);
    }
    if let Some(noise) = noise {
        soups = soups.with_noise(noise);
    }
    let Generation { runner: Runner { out, stop, written, .. }, wanted, kept, .. } = run;
    let boards = soups.take(*wanted).take_while(|_| !stop.is_due()).inspect(|_| *written += 1);
    match kept {
        Some(kept) => kept.extend(boards.map(crate::Instance::Life)),
        None => write_boards(out, Layout { contest, side }, boards).map_err(Error::output)?,
    }
    require!(
        written == wanted || stop.is_due(),
        "every soup dies on a board this small: raise {}",
        option("size")
    );
    Ok(())
}
