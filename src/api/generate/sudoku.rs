//! Generates sudokus.

use std::ops::RangeInclusive;

use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::option;
use portfolio_puzzle::output::Destination;
use portfolio_sudoku::formats::{write_json, write_puzzles};
use portfolio_sudoku::generate::{MAX_SIDE, add_wrong_given, minimal, partial};
use portfolio_sudoku_lab::basic;
use portfolio_sudoku_lab::difficulty::VARIANT_GRADES;
use portfolio_sudoku_lab::explainer::{RatingTenths, is_known, tenths_in};
use portfolio_sudoku_lab::graded::{Generator, Requirements};
use portfolio_variants::solver::Reasoning;

use portfolio_race::Stop;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::{Generation, check_fraction};
use crate::api::ranges::{parse_counts, parse_ratings};
use crate::sudoku::{Puzzle, Shape, Sudoku, Symmetry, VariantKind};

/// For the sides where it is proved, the fewest clues that a puzzle with one solution can have.
const MIN_CLUES: [(usize, usize); 3] = [(4, 4), (6, 8), (9, 17)];

/// The settings for generating sudokus. The default is a 9x9 with a unique solution and no redundant clues.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[non_exhaustive]
pub struct SudokuRecipe {
    /// The number of rows and columns: up to 36, or up to 16 for a variant. Above 16, also choose a rating, clues, a
    /// symmetry or a partly filled grid.
    #[arg(long, value_name = "N", default_value = "9", value_parser = parse_side)]
    pub size: Shape,
    /// Make a variant. It is written as an f-puzzles link, or as f-puzzles JSON to a .json file.
    #[arg(long, value_name = "KIND")]
    pub variant: Option<VariantKind>,
    /// Make a partly filled grid instead, by keeping each cell of a solved grid with probability P. It may have several
    /// solutions.
    #[arg(long, value_name = "P")]
    pub givens: Option<f64>,
    /// Make the puzzle unsolvable, by adding a wrong clue that does not clash directly with any other. A partly filled
    /// grid may remain solvable.
    #[arg(long)]
    pub spoil: bool,
    /// The difficulty, as a grade (easy, medium, hard, diabolical or extreme) or a range of Sudoku Explainer ratings, such
    /// as 2.5..4.9. A range includes both ends, and either may be left out. A variant takes only a grade.
    #[arg(long, value_name = "A..B", value_parser = parse_ratings)]
    pub rating: Option<RangeInclusive<f64>>,
    /// The number of clues, or a range such as 22..26. Redundant clues are kept if they are needed to reach it.
    #[arg(long, value_name = "A..B", value_parser = parse_counts)]
    pub clues: Option<RangeInclusive<usize>>,
    /// The symmetry of the clues' positions.
    #[arg(long, value_name = "S", default_value = "none")]
    pub symmetry: Symmetry,
}

fn parse_side(text: &str) -> Result<Shape, String> {
    text.parse()
        .ok()
        .and_then(Shape::of_side)
        .ok_or_else(|| "expected a side from 4 to 36 that is not prime".into())
}

impl Default for SudokuRecipe {
    fn default() -> Self {
        Self {
            size: Shape::CLASSIC,
            variant: None,
            givens: None,
            spoil: false,
            rating: None,
            clues: None,
            symmetry: Symmetry::None,
        }
    }
}

pub(super) fn write(
    run: &mut Generation<'_, '_>,
    recipe: &SudokuRecipe,
    format: Option<&str>,
) -> Result<(), Error> {
    if format != Some("json") {
        let write = |out: &mut Destination<'_>, puzzle| write_puzzles(out, std::iter::once(puzzle));
        return generate(run, recipe, &mut |run, puzzles| run.write_each::<Sudoku>(puzzles, write));
    }
    require!(
        recipe.size.side() <= MAX_SIDE,
        "f-puzzles JSON is written only for sides of up to {MAX_SIDE}"
    );
    // Whether the file is an object or a list is known only at the end.
    let mut all = Vec::new();
    let mut keep = |_: &mut Destination<'_>, puzzle| {
        all.push(puzzle);
        Ok(())
    };
    generate(run, recipe, &mut |run, puzzles| run.write_each::<Sudoku>(puzzles, &mut keep))?;
    write_json(&mut run.runner.out, all.into_iter()).map_err(Error::output)
}

/// A function that writes as many of some new puzzles as are still wanted.
type Sink<'a> =
    dyn FnMut(&mut Generation<'_, '_>, &mut dyn Iterator<Item = Puzzle>) -> Result<(), Error> + 'a;

fn generate(
    run: &mut Generation<'_, '_>,
    recipe: &SudokuRecipe,
    write_each: &mut Sink<'_>,
) -> Result<(), Error> {
    let &SudokuRecipe { size: shape, givens, spoil, .. } = recipe;
    check_fraction("givens", givens)?;
    if let Some(kind) = recipe.variant {
        require!(
            recipe.clues.is_none()
                && recipe.symmetry == Symmetry::None
                && givens.is_none()
                && !spoil,
            "{} can be combined only with {} and {}",
            option("variant"),
            option("size"),
            option("rating")
        );
        require!(shape.side() <= MAX_SIDE, "a variant has at most {MAX_SIDE} cells a side");
        let reasoning = recipe.rating.as_ref().map(reasoning_for).transpose()?;
        return generate_by_seed(run, write_each, |seed, stop| {
            let variant = portfolio_variants::generate::generate(
                kind,
                shape.side(),
                reasoning,
                seed,
                &|| stop.is_due(),
            );
            variant.map(Puzzle::from_variant)
        });
    }
    let requirements = recipe.requirements()?;
    let (count, seed) = (run.wanted, run.seed);
    let spoil = |puzzle| if spoil { add_wrong_given(puzzle) } else { puzzle };
    if let Some(chance) = givens {
        let stop = run.runner.stop.clone();
        return write_each(
            run,
            &mut partial(shape, chance, recipe.spoil, seed).take_while(|_| !stop.is_due()),
        );
    }
    require!(
        shape.side() <= MAX_SIDE || requirements.is_some(),
        "a minimal puzzle over {MAX_SIDE} cells a side takes hours: give {} or {}",
        option("rating"),
        option("clues")
    );
    let pool = std::sync::Arc::clone(&run.runner.pool);
    let Some(requirements) = requirements else {
        return write_each(
            run,
            &mut minimal(shape, count, seed, Some(&pool), run.runner.stop.clone()).map(spoil),
        );
    };
    if shape != Shape::CLASSIC {
        return generate_by_seed(run, write_each, |seed, stop| {
            basic::generate(shape, &requirements, seed, stop).map(spoil)
        });
    }
    let mut generator = Generator::new(requirements, seed);
    while let Some(stop) = run.next_search() {
        let found = pool.install(|| generator.advance(&stop));
        write_each(run, &mut found.iter().map(|clues| spoil(clues.puzzle())))?;
    }
    Ok(())
}

/// Tries one seed after another, several at a time, until `make` has returned enough puzzles.
fn generate_by_seed(
    run: &mut Generation<'_, '_>,
    write_each: &mut Sink<'_>,
    make: impl Fn(u64, &Stop) -> Option<Puzzle> + Sync,
) -> Result<(), Error> {
    let (pool, mut seeds) =
        (std::sync::Arc::clone(&run.runner.pool), Xoshiro256PlusPlus::seed_from_u64(run.seed));
    let mut untried = Vec::new();
    while let Some(stop) = run.next_search() {
        let count = (run.wanted - run.runner.written).min(2 * pool.current_num_threads());
        untried.resize_with(count.max(untried.len()), || seeds.next_u64());
        // The outer `None` means that the attempt was cut short.
        let attempt =
            |&seed: &u64| Some(make(seed, &stop)).filter(|made| made.is_some() || !stop.is_due());
        let mut attempts: Vec<_> = pool.install(|| untried.par_iter().map(attempt).collect());
        // If the run may go on, a seed that was cut short is tried again, so that the output does not depend on timing.
        if !run.runner.stop.is_due() {
            attempts.truncate(attempts.iter().take_while(|attempt| attempt.is_some()).count());
        }
        untried.drain(..attempts.len());
        write_each(run, &mut attempts.into_iter().flatten().flatten())?;
    }
    Ok(())
}

/// Returns the reasoning that a variant needs in order to have the grade whose ratings are `range`.
fn reasoning_for(range: &RangeInclusive<f64>) -> Result<Reasoning, Error> {
    let found = VARIANT_GRADES.into_iter().find(|(grade, _)| grade.ratings() == *range);
    found.map(|(_, reasoning)| reasoning).ok_or_else(|| {
        Error::options(format!(
            "for a variant, {} must be easy, medium, hard or diabolical",
            option("rating")
        ))
    })
}

impl SudokuRecipe {
    /// Returns the required rating, number of clues and symmetry, or `None` if any minimal puzzle will do.
    fn requirements(&self) -> Result<Option<Requirements>, Error> {
        let Self { rating, clues, symmetry, .. } = self;
        let is_given = [
            ("rating", rating.is_some()),
            ("clues", clues.is_some()),
            ("symmetry", *symmetry != Symmetry::None),
        ];
        let given = is_given.into_iter().filter(|&(_, is_given)| is_given);
        let given = Vec::from_iter(given.map(|(name, _)| option(name))).join(" and ");
        if given.is_empty() {
            return Ok(None);
        }

        require!(
            self.givens.is_none(),
            "{given} cannot be used with {}, which may leave several solutions",
            option("givens")
        );
        let rating = rating.as_ref().map_or(0..=RatingTenths::MAX, tenths_in);
        require!(
            rating.clone().any(is_known),
            "no puzzle has a rating in that range: the scale runs from 1.0 to 11.9, and has gaps"
        );
        let side = self.size.side();
        require!(
            self.size == Shape::CLASSIC || basic::can_generate(side, &rating),
            "no puzzle has that rating: a {side}x{side} is {}",
            if side == 4 {
                "always easy"
            } else {
                "rated up to 4.4, and above that is only graded as diabolical"
            }
        );
        // With fewer clues than digits but one, two missing digits could be swapped.
        let fewest = MIN_CLUES
            .into_iter()
            .find(|&(known, _)| known == side)
            .map_or(side - 1, |(_, count)| count);
        let (all, most) = (fewest..side * side, side * side - 1);
        let is_wanted = |count: &usize| clues.as_ref().is_none_or(|wanted| wanted.contains(count));
        let mut possible = all.filter(|count| is_wanted(count) && symmetry.allows(side, *count));
        let min = possible.next().ok_or_else(|| {
            let groups = if *symmetry == Symmetry::None {
                ""
            } else {
                ", and must suit the symmetry, which groups cells in twos or fours"
            };
            Error::options(format!(
                "no puzzle has that number of clues: it must be from {fewest} to {most}{groups}"
            ))
        })?;
        let clues = min..=possible.next_back().unwrap_or(min);
        Ok(Some(Requirements { rating, clues, symmetry: *symmetry }))
    }
}
