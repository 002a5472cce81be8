//! Trains the tables of `stepwise` on generated soups, and rewrites `trained.rs`.
//!
//! ```sh
//! cargo run --release --example train -- SECONDS [fresh]
//! ```
//!
//! An evolution strategy lowers the cost of the chains that the tables give. It starts from the present
//! tables or, with `fresh`, from a prior that is fitted to the look of soups.
#![expect(clippy::print_stderr, reason = "it reports its progress")]

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use portfolio::life::{Board, Instance, Soups};
use portfolio::probes::{NEIGHBOURHOODS, TRAINED, Tables, mean_cost};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/life/methods/stepwise/trained.rs");

/// No figure in the docs is measured on boards from seeds this high.
const FIRST_SEED: u64 = 1 << 40;

const BOARDS: usize = 64;
const SWEEPS: usize = 10_000;
const PAIRS: usize = 8;

/// How far the mean moves, against the best direction's own length.
const PACE: f32 = 0.5;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let length =
        Duration::from_secs(arguments.next().context("give the seconds to train for")?.parse()?);
    let mut tables = TRAINED;
    if arguments.next().is_some_and(|word| word == "fresh") {
        tables.prior = fit_prior();
    }
    let (began, random) = (Instant::now(), &mut Xoshiro256PlusPlus::from_rng(&mut rand::rng()));
    eprintln!("cost before: {:.2}", held_out_cost(&tables));
    while began.elapsed() < length {
        let lateness = began.elapsed().div_duration_f32(length);
        evolve(&mut tables, PACE * (1.1 - lateness), random);
    }
    eprintln!("cost after: {:.2}", held_out_cost(&tables));
    Ok(std::fs::write(FILE, source(&tables))?)
}

/// Sparse boards are solved by any tables.
fn dense_boards(seed: u64, delta: u32) -> Vec<Instance> {
    let soups = Soups::new(FIRST_SEED + seed).with_delta(delta);
    soups.filter(|board| board.target().population() > 70).take(BOARDS).collect()
}

fn held_out_cost(tables: &Tables) -> f32 {
    (0..8)
        .into_par_iter()
        .map(|seed| mean_cost(tables, &dense_boards(seed, 5), 4 * SWEEPS, seed))
        .sum::<f32>()
        / 8.0
}

/// Each number, with the size of a step in it. The blank neighbourhood stays at 0.
fn numbers(tables: &mut Tables) -> impl Iterator<Item = (&mut f32, f32)> {
    let Tables { prior, far_miss, temperature, weight, bump, curve, wrong_cell, prior_shares } =
        tables;
    let prior = prior.iter_mut().skip(1).map(|energy| (energy, 0.025));
    (prior.chain(far_miss.iter_mut().map(|miss| (miss, 0.08))))
        .chain(temperature.iter_mut().map(|heat| (heat, 0.02)))
        .chain(weight.iter_mut().map(|weight| (weight, 0.2)))
        .chain(bump.iter_mut().map(|bump| (bump, 0.1)))
        .chain(prior_shares.iter_mut().map(|share| (share, 0.04)))
        .chain([(curve, 0.1), (wrong_cell, 0.8)])
}

fn moved(tables: &Tables, direction: &[f32], distance: f32) -> Tables {
    let mut tables = tables.clone();
    for ((number, step), part) in numbers(&mut tables).zip(direction) {
        *number = (*number + distance * step * part).max(0.0);
    }
    tables
}

/// Tries pairs of opposite steps, each pair on boards of its own, and moves towards the better halves.
fn evolve(tables: &mut Tables, pace: f32, random: &mut Xoshiro256PlusPlus) {
    let count = numbers(tables).count();
    let mut trial = |_| {
        let direction =
            Vec::from_iter((0..count).map(|_| if random.random() { 1.0 } else { -1.0 }));
        (direction, random.random_range(8..FIRST_SEED), random.random_range(4..=5))
    };
    let trials: Vec<(Vec<f32>, u64, u32)> = (0..PAIRS).map(&mut trial).collect();
    let lead = |(direction, seed, delta): &(Vec<f32>, u64, u32)| {
        let boards = dense_boards(*seed, *delta);
        let [ahead, behind] = [1.0, -1.0]
            .map(|sign| mean_cost(&moved(tables, direction, sign), &boards, SWEEPS, *seed));
        (behind - ahead) / (behind + ahead).max(f32::EPSILON)
    };
    let leads: Vec<f32> = trials.par_iter().map(lead).collect();
    let length = leads.iter().map(|lead| lead * lead).sum::<f32>().sqrt().max(f32::EPSILON);
    for ((direction, ..), lead) in trials.iter().zip(leads) {
        *tables = moved(tables, direction, pace * lead / length);
    }
}

/// Pseudo-likelihood: a logistic regression of each cell of a soup on the rest of it.
fn fit_prior() -> [f32; NEIGHBOURHOODS] {
    const SOUPS: usize = 20_000;
    let mut prior = [0.0; NEIGHBOURHOODS];
    for (number, soup) in Soups::new(FIRST_SEED).with_delta(2).take(SOUPS).enumerate() {
        let (board, rate) = (soup.target(), 0.01 * (1.0 - number as f32 / SOUPS as f32));
        for (row, column) in (0..625).map(|cell| (cell / 25, cell % 25)) {
            let [dead, alive] = codes_around(board, row, column);
            let cost: f32 =
                dead.iter().zip(&alive).map(|(&dead, &alive)| prior[alive] - prior[dead]).sum();
            let surprise = f32::from(board.get(row, column)) - (1.0 + f32::exp(cost)).recip();
            dead.into_iter().for_each(|code| prior[code] += rate * surprise);
            alive.into_iter().for_each(|code| prior[code] -= rate * surprise);
        }
    }
    prior.map(|energy| (energy - prior[0]).max(0.0))
}

/// The codes of the nine neighbourhoods that hold a cell of a torus: with it dead, and with it alive.
fn codes_around(board: &Board, row: usize, column: usize) -> [[usize; 9]; 2] {
    const STEPS: [usize; 9] = [10, 2, 10, 2, 1, 2, 10, 2, 10];
    let beside = |(row, column): (usize, usize), k: usize| {
        ((row + 24 + k / 3) % 25, (column + 24 + k % 3) % 25)
    };
    let others = |centre: usize| {
        let cells = (0..9).map(|k| (beside(beside((row, column), centre), k), STEPS[k]));
        cells
            .filter(|&((y, x), _)| (y, x) != (row, column) && board.get(y, x))
            .map(|(_, step)| step)
            .sum()
    };
    let dead: [usize; 9] = std::array::from_fn(others);
    [dead, std::array::from_fn(|k| dead[k] + STEPS[k])]
}

fn source(tables: &Tables) -> String {
    let Tables { prior, far_miss, temperature, weight, bump, curve, wrong_cell, prior_shares } =
        tables;
    let line = |row: &[f32]| {
        format!("       {}\n", String::from_iter(row.iter().map(|x| format!(" {x:.3},"))))
    };
    let [prior, far_miss] = [(&prior[..], 10), (far_miss, 8)]
        .map(|(all, width)| String::from_iter(all.chunks(width).map(line)));
    format!(
        "//! Written by `tools/train.rs`.
#![allow(clippy::approx_constant, reason = \"any likeness to a constant is chance\")]

use super::Tables;

/// The tables for Conway's rule.
#[rustfmt::skip]
pub const TRAINED: Tables = Tables {{
    prior: [\n{prior}    ],
    far_miss: [\n{far_miss}    ],
    temperature: {temperature:.3?},
    weight: {weight:.3?},
    bump: {bump:.3?},
    curve: {curve:.3},
    wrong_cell: {wrong_cell:.3},
    prior_shares: {prior_shares:.3?},
}};
"
    )
}
