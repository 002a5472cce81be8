//! `portfolio sudoku evolve`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{Kit, use_threads};
use crate::child::CommandLine;
use crate::cli::relay::HOW_TO_STOP;
use crate::cli::results::is_same_file;
use crate::cli::{Exit, Messages, values};
use crate::race::Stop;
use crate::render::counted;
use crate::store::Database;
use crate::sudoku::extreme::evolve::{Goal, Hunt, LEAST_MEMORY, Rater, Settings};

const SEEDS_AT_ONCE: usize = 2048;
/// The part of the time limit that is set aside for checking each finalist.
const CHECKING_ONE: Duration = Duration::from_micros(100);
/// Without a terminal, progress gets a line this often.
const LOG_INTERVAL: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub(super) struct Flags {
    /// What to hunt for
    #[arg(long)]
    goal: Goal,
    /// Start from these puzzles, and not from random ones. It repeats
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,
    /// Stop after this many more generations
    #[arg(long, value_name = "N")]
    generations: Option<u64>,
    /// A SQLite file for the pool, the seen set and each puzzle's parent. A hunt that is there is resumed
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
    /// How many of the best puzzles to write
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    keep: u32,
    /// The most memory to use, such as 200M or 4G. A bare number is in megabytes
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = values::size)]
    memory_limit: u64,
    /// A program that rates the best puzzles. It reads them from standard input or from {}, and prints a line for each
    #[arg(long, value_name = "COMMAND")]
    rater: Option<CommandLine>,
    /// How long one run of the rater may take
    #[arg(long, value_name = "T", default_value = "30", value_parser = values::duration, requires = "rater")]
    rater_timeout: Duration,
}

/// A hunt, and all that attends it.
struct Run<'a> {
    hunt: Hunt,
    goal: Goal,
    database: Option<Database>,
    rater: Option<Rater>,
    messages: &'a Messages,
    exit: Exit,
    is_store_failing: bool,
    began: Instant,
    last_logged: Instant,
}

pub(super) fn run(kit: &mut Kit<'_>, flags: &Flags) -> Result<()> {
    let (messages, seed) = (kit.messages, values::seed_or_random(kit.flags.seed));
    let settings =
        Settings { goal: flags.goal, seed, memory: flags.memory_limit, keep: flags.keep as usize };
    ensure!(
        settings.memory >= LEAST_MEMORY,
        "--memory-limit must be {}M at least",
        LEAST_MEMORY >> 20
    );
    ensure!(
        settings.keep <= settings.most_kept(),
        "--keep {} needs a higher --memory-limit",
        flags.keep
    );
    let feed = (!flags.from.is_empty()).then(|| kit.feed(&flags.from)).transpose()?;
    let database = flags.store.as_deref().map(Database::open).transpose()?;
    if let Some(store) = flags.store.as_ref().filter(|store| is_same_file(store, &kit.flags.output))
    {
        anyhow::bail!(
            "{} is a store, and would be lost if the puzzles went there",
            store.display()
        );
    }
    use_threads(
        (kit.threads() - usize::from(flags.rater.is_some())).clamp(1, settings.most_threads()),
    )?;

    let searching =
        kit.stop.time_left().map(|left| left - (CHECKING_ONE * flags.keep).min(left / 4));
    let stop = kit.stop.clone().or_at(searching.and_then(|time| Instant::now().checked_add(time)));
    let mut run = Run {
        hunt: Hunt::new(settings),
        goal: flags.goal,
        database,
        rater: flags
            .rater
            .clone()
            .map(|command| Rater::new(command, flags.rater_timeout, stop.clone())),
        messages,
        exit: Exit::Done,
        is_store_failing: false,
        began: Instant::now(),
        last_logged: Instant::now(),
    };
    run.resume()?;
    if let Some(mut feed) = feed {
        while let Some(wave) = feed.wave(SEEDS_AT_ONCE) {
            run.hunt.add_seeds(&feed.proper(wave).1, &stop);
            run.save();
        }
        run.exit.raise_to(feed.finish());
    }
    if kit.flags.time_limit.is_none() && flags.generations.is_none() {
        messages.note(&format!("There is no time limit: {HOW_TO_STOP}."));
    }
    run.search(flags.generations.unwrap_or(u64::MAX), &stop);
    run.conclude(kit, seed)
}

impl Run<'_> {
    fn resume(&mut self) -> Result<()> {
        let Some(database) = &self.database else { return Ok(()) };
        let damaged = self.hunt.resume(database)?;
        if damaged > 0 {
            self.messages.warning(&format!(
                "passed over {} in the store",
                counted(damaged, "damaged puzzle")
            ));
        }
        if self.hunt.leader().is_some() {
            self.messages.note(&format!("Resuming from generation {}.", self.hunt.generation));
        }
        Ok(())
    }

    fn search(&mut self, generations: u64, stop: &Stop) {
        for _ in 0..generations {
            if !self.hunt.advance(stop) {
                break;
            }
            self.attend_rater(false);
            self.save();
            self.show_progress();
        }
        while self.attend_rater(true) {}
        if self.rater.is_some() {
            self.save();
        }
        self.messages.end_progress();
    }

    /// Returns whether the rater is at work.
    fn attend_rater(&mut self, waits: bool) -> bool {
        let Some(rater) = &mut self.rater else { return false };
        match rater.collect(waits) {
            Ok(ratings) => self.hunt.note_ratings(ratings),
            Err(message) => self.messages.warning(&message),
        }
        rater.offer(self.hunt.unrated())
    }

    fn save(&mut self) {
        let saved = self.hunt.save(self.database.as_ref());
        if let Err(error) = &saved
            && !self.is_store_failing
        {
            self.messages.error(&format!("{error}; the hunt goes on, and the store misses a part"));
            self.exit.raise_to(Exit::BadInput);
        }
        self.is_store_failing = saved.is_err();
    }

    fn show_progress(&mut self) {
        let best =
            self.hunt.leader().map(|best| self.goal.describe(best.clues.count(), best.merit()));
        let pool = self
            .hunt
            .levels()
            .into_iter()
            .take(5)
            .map(|(level, count)| format!("{level}:{count}"))
            .join(" ");
        let pace = self.hunt.finds.values().sum::<u64>() as f64 * 60.0
            / self.began.elapsed().as_secs_f64();
        let (seconds, generation, best) =
            (self.began.elapsed().as_secs(), self.hunt.generation, best.unwrap_or_default());
        let line = format!(
            "{seconds} s, generation {generation}: best {best}; pool {pool}; {pace:.0} new a minute"
        );
        self.messages.detail(|| line.clone());
        if !self.messages.shows_progress() && self.last_logged.elapsed() >= LOG_INTERVAL {
            self.messages.note(&line);
            self.last_logged = Instant::now();
        }
        self.messages.progress(line);
    }

    fn conclude(mut self, kit: &mut Kit<'_>, seed: u64) -> Result<()> {
        let (finalists, failed) = self.hunt.finalists();
        if failed > 0 {
            self.messages
                .warning(&format!("left out {}: damaged in the store", counted(failed, "puzzle")));
        }
        self.database.take();
        kit.exit.raise_to(self.exit);
        finalists.iter().try_for_each(|(member, _)| kit.print(&member.clues))?;

        let best = finalists.iter().take(3).map(|(member, rating)| {
            let rated = rating.map(|rating| format!(", rated {rating}")).unwrap_or_default();
            format!(
                "{}  {}{rated}\n",
                member.clues,
                self.goal.describe(member.clues.count(), member.merit())
            )
        });
        let finds =
            self.hunt.finds.iter().map(|(level, count)| format!("{level}:{count}")).join(" ");
        self.messages.note(&format!(
            "{}\nnew puzzles by clues: {finds}\n{} written after {}; {:.1} s, seed {seed}",
            best.format(""),
            counted(finalists.len(), "puzzle"),
            counted(self.hunt.generation as usize, "generation"),
            self.began.elapsed().as_secs_f64(),
        ));
        Ok(())
    }
}
