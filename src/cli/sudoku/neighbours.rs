//! `portfolio sudoku neighbours`.

use anyhow::Result;
use clap::value_parser;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::feed::in_parallel;
use super::{Kit, Paths};
use crate::sudoku::extreme::neighbours::{MOST_MOVED, Move, complements};
use crate::sudoku::extreme::{Clues, Proper, canon};

const SEEDS_A_THREAD: usize = 256;
const PARTS_A_THREAD: usize = 8;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// How many clues to drop
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(..=MOST_MOVED as i64))]
    remove: u8,
    /// How many to add
    #[arg(long, value_name = "M", default_value_t = 1, value_parser = value_parser!(u8).range(..=MOST_MOVED as i64))]
    add: u8,
    /// Keep only the neighbours that have no redundant clue
    #[arg(long)]
    minimal: bool,
    /// Instead, refill the seed's cells in each way that fits the rest of its solution
    #[arg(long, conflicts_with_all = ["remove", "add"])]
    complement: bool,
    #[command(flatten)]
    paths: Paths,
}

/// The neighbours of one seed or base, each with its class.
type Found = Vec<(u128, Clues)>;

pub(super) fn run(kit: &mut Kit<'_>, flags: &Flags) -> Result<()> {
    let step = Move { remove: flags.remove.into(), add: flags.add.into(), minimal: flags.minimal };
    // With more clues to add, a base is more work, and fills more of the solver's lanes by itself.
    let part = [512, 512, 64, 4, 1][step.add];
    let mut printed = FxHashSet::default();
    kit.each_wave(&flags.paths, SEEDS_A_THREAD, |kit, feed, wave| {
        let (wave, seeds) = feed.proper(wave);
        let (stop, threads) = (kit.stop.clone(), kit.threads());
        let mut print = |found: &[Found]| {
            found
                .iter()
                .flatten()
                .filter(|(class, _)| printed.insert(*class))
                .try_for_each(|(_, clues)| kit.print(clues))
        };
        if flags.complement {
            let found = in_parallel(&seeds, 16, &stop, |solver, seeds| {
                by_owner(complements(solver, seeds, flags.minimal), seeds.iter())
            });
            feed.note_done(&wave, found.len());
            return Ok(print(&found)?);
        }
        let bases = seeds
            .iter()
            .enumerate()
            .flat_map(|(k, &seed)| step.bases(seed).map(move |base| (k, base)));
        for chunk in &bases.chunks(part * PARTS_A_THREAD * threads) {
            let (owners, bases): (Vec<usize>, Vec<_>) = chunk.unzip();
            let found = in_parallel(
                &bases,
                part.min(bases.len().div_ceil(threads)),
                &stop,
                |solver, bases| {
                    by_owner(step.complete(solver, bases), bases.iter().map(|base| &base.seed))
                },
            );
            print(&found)?;
            if let Some(&undone) = owners.get(found.len()) {
                feed.note_done(&wave, undone);
                break;
            }
        }
        Ok(())
    })
}

/// Sorts neighbours by the place that they come with, and drops those in the class of its seed.
fn by_owner<'a>(found: Vec<(usize, Clues)>, seeds: impl Iterator<Item = &'a Proper>) -> Vec<Found> {
    let mut found = found.into_iter().peekable();
    let mut last: Option<(Clues, Clues)> = None;
    let of_seed = |(place, seed): (usize, &Proper)| {
        let known = last.filter(|(clues, _)| *clues == seed.clues);
        let (_, own) = *last.insert(known.unwrap_or_else(|| (seed.clues, canon(&seed.clues))));
        let others = found
            .peeking_take_while(|(owner, _)| *owner == place)
            .filter(|(_, clues)| *clues != seed.clues);
        let forms =
            others.map(|(_, clues)| (canon(&clues), clues)).filter(|(form, _)| *form != own);
        forms.map(|(form, clues)| (form.fingerprint(), clues)).collect()
    };
    seeds.enumerate().map(of_seed).collect()
}
