//! `portfolio generate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::values::{self, BoundaryName, ProblemName};
use super::{Exit, Messages};
use crate::life::formats::{Contest, Layout, write_boards};
use crate::life::{Boundary, Soups};
use crate::output::Destination;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// The puzzle
    problem: ProblemName,
    /// How many instances
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same instances [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Life: the side of the board
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u16).range(3..=4096))]
    size: u16,
    /// Life: the number of steps [default: from 1 to 5, at random]
    #[arg(long, value_name = "N", value_parser = values::delta)]
    delta: Option<u32>,
    /// Life: a torus is written in Kaggle's layout of 2020, and a dead boundary in that of 2013
    #[arg(long, value_name = "B", default_value = "torus")]
    boundary: BoundaryName,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

pub(super) fn run(flags: &Flags, messages: &Messages) -> Result<Exit> {
    let seed = values::seed_or_random(flags.seed);
    if flags.seed.is_none() {
        messages.note(&format!("seed {seed}"));
    }
    let (side, boundary) = (usize::from(flags.size), Boundary::from(flags.boundary));
    let contest = if boundary == Boundary::Torus { Contest::Of2020 } else { Contest::Of2013 };
    let soups = Soups::new(seed).with_size(side, side).with_boundary(boundary);
    let soups = flags.delta.into_iter().fold(soups, Soups::with_delta);

    let mut out = Destination::create(&flags.output)?;
    let mut made = 0;
    write_boards(
        &mut out,
        Layout { contest, side },
        soups.take(flags.count).inspect(|_| made += 1),
    )?;
    ensure!(made == flags.count, "every soup dies on a board this small: raise --size");
    out.commit()?;
    Ok(Exit::Done)
}
