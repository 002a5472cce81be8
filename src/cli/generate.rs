//! `portfolio generate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use portfolio::life::Boundary;
use portfolio::nonogram::PuzzleLayout;
use portfolio::sudoku::Shape;
use portfolio::{LifeRecipe, NonogramRecipe, Recipe, SudokuRecipe};

use super::console::Console;
use super::stdout::output_at;
use super::values;

const EXAMPLES: &str = "\
Examples:
  portfolio generate life --count 100 --seed 1 -o boards.csv
  portfolio generate nonogram --size 30x20 --colours 3 -o puzzle.non
  portfolio generate sudoku --count 1000 --size 12";

#[derive(Args)]
#[command(subcommand_value_name = "PUZZLE", subcommand_help_heading = "Puzzles")]
#[command(after_help = EXAMPLES)]
pub(super) struct Flags {
    #[command(subcommand)]
    puzzle: Puzzle,
    /// How many instances
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same instances [default: random]
    #[arg(long, global = true, value_name = "S")]
    seed: Option<u64>,
    /// The file to write, or - for standard output
    #[arg(short, long, global = true, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

#[derive(Subcommand)]
enum Puzzle {
    /// Boards made as in Kaggle's contests
    Life(LifeFlags),
    /// Random puzzles, or one from a picture. They may have several solutions
    Nonogram(NonogramFlags),
    /// Puzzles with one solution, from which no given can be dropped
    Sudoku(SudokuFlags),
}

#[derive(Args)]
struct SudokuFlags {
    /// The side of the grid: up to 16, or with --givens 36
    #[arg(long, value_name = "N", default_value = "9", value_parser = values::sudoku_side)]
    size: Shape,

    /// Keep each cell of a full grid with this chance instead. There may be several solutions
    #[arg(long, value_name = "P")]
    givens: Option<f64>,

    /// Add a given that clashes with none, and leaves no solution
    #[arg(long, conflicts_with = "givens")]
    spoil: bool,
}

#[derive(Args)]
struct LifeFlags {
    /// The side of the board
    #[arg(long, value_name = "N", default_value_t = 25)]
    size: usize,
    /// The number of steps [default: from 1 to 5 at random, or 1 with --noise]
    #[arg(long, value_name = "N")]
    delta: Option<u32>,
    /// A torus is written in Kaggle's layout of 2020, and a dead boundary in that of 2013
    #[arg(long, value_name = "B", default_value = "torus", value_parser = ["torus", "dead"])]
    boundary: String,

    /// Random targets instead, each cell alive with this chance. They may be unsolvable
    #[arg(long, value_name = "P")]
    noise: Option<f64>,
}

#[derive(Args)]
struct NonogramFlags {
    /// The side, or WIDTHxHEIGHT
    #[arg(long, default_value = "25", value_parser = values::height_and_width)]
    size: (usize, usize),
    /// The chance that a cell is filled
    #[arg(long, value_name = "P", default_value_t = 0.5)]
    density: f64,
    /// The number of colours besides the background
    #[arg(long, alias = "colors", value_name = "N", default_value_t = 1)]
    colours: u8,
    /// Swap the clues of the two middle rows, which may leave no solution
    #[arg(long)]
    spoil: bool,

    /// Make the puzzle of this PNG, a cell for each pixel
    #[arg(long, value_name = "FILE", conflicts_with_all = ["size", "density", "colours"])]
    picture: Option<PathBuf>,
    /// The layout [default: by the extension, or else the first that fits of non, txt and xml]
    #[arg(long, value_name = "FORMAT")]
    output_format: Option<PuzzleLayout>,
}

impl Puzzle {
    fn recipe(&self) -> Recipe {
        match self {
            Self::Life(flags) => {
                let mut recipe = LifeRecipe::default();
                (recipe.side, recipe.delta, recipe.noise) = (flags.size, flags.delta, flags.noise);
                recipe.boundary =
                    if flags.boundary == "torus" { Boundary::Torus } else { Boundary::Dead };
                Recipe::Life(recipe)
            }
            Self::Nonogram(flags) => {
                let mut recipe = NonogramRecipe::default();
                (recipe.height, recipe.width) = flags.size;
                (recipe.density, recipe.colours, recipe.spoil) =
                    (flags.density, flags.colours, flags.spoil);
                (recipe.picture, recipe.layout) = (flags.picture.clone(), flags.output_format);
                Recipe::Nonogram(recipe)
            }
            Self::Sudoku(flags) => {
                let mut recipe = SudokuRecipe::default();
                (recipe.shape, recipe.givens, recipe.spoil) =
                    (flags.size, flags.givens, flags.spoil);
                Recipe::Sudoku(recipe)
            }
        }
    }
}

pub(super) fn run(flags: &Flags, console: &Console) -> Result<()> {
    let seed = values::seed_or_random(flags.seed);
    let is_random =
        !matches!(flags.puzzle, Puzzle::Nonogram(NonogramFlags { picture: Some(_), .. }));
    if flags.seed.is_none() && is_random {
        console.note(format!("seed {seed}"));
    }
    Ok(portfolio::generate(
        &flags.puzzle.recipe(),
        flags.count,
        seed,
        output_at(&flags.output, console),
    )?)
}
