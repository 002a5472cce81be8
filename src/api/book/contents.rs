//! Gathers a section's puzzles, checks that each has exactly one solution, and grades and draws them.

use std::collections::HashMap;
use std::time::Instant;

use itertools::Itertools;
use portfolio_platform::ThreadPool;
use portfolio_puzzle::error::{Error, ErrorKind, require};
use portfolio_puzzle::input::Label;
use portfolio_puzzle::render::{
    Captioned, Font, POINTS_PER_MILLIMETRE, count_noun, min_readable_side,
};
use portfolio_puzzle::{Capabilities, Grid, Persist};
use portfolio_race::{Options, Status, Stop};
use portfolio_sudoku_lab::difficulty::ProperPuzzle;
use rayon::prelude::*;

use super::file::Section;
use super::sources::PuzzleSource;
use super::stopped;
use crate::api::event::{Event, Reporter};
use crate::api::feed::Feed;
use crate::api::read::entries_of;
use crate::api::registry::{Builtin, with_puzzle};
use crate::api::sources::Sources;
use crate::{Entry, GenerateOptions, Input, Instance, SolveOptions, generate_instances, solve};

/// The most puzzles in one book.
pub(super) const MAX_PUZZLES: usize = 5000;
/// The most faulty puzzles that are reported one by one.
const MAX_REPORTED_FAULTS: usize = 20;

/// A section with its puzzles drawn.
pub(super) struct Chapter<'a> {
    pub(super) section: &'a Section,
    /// The section's text, followed by any rules that all its puzzles share.
    pub(super) text: String,
    /// Whether `text` has those rules, so that the puzzles need not repeat them.
    states_rules: bool,
    pub(super) puzzles: Vec<Captioned>,
    pub(super) answers: Vec<Captioned>,
    /// For each puzzle, the smallest side in points at which its squares can be read and written in.
    pub(super) min_sides: Vec<f32>,
}

/// Finds the mistakes that need no search, so that they are not reported only after a long one.
pub(super) fn check_sources(sections: &[Section]) -> Result<(), Error> {
    let mut total = 0;
    for section in sections {
        for source in &section.sources {
            let PuzzleSource::Recipe { place, recipe, count, .. } = source else {
                continue;
            };
            total += count;
            require!(total <= MAX_PUZZLES, "{}", too_many(place));
            let checked = match recipe.picture() {
                Some(path) => {
                    path.metadata().map(drop).map_err(|cause| Error::unreadable(path, &cause))
                }
                None => generate_instances(recipe, 0, 0).map(drop),
            };
            checked.map_err(|error| error.within(place))?;
        }
        if let [PuzzleSource::Files(input)] = &section.sources[..] {
            for path in &input.paths {
                Sources::new(&Input::file(path)).map_err(|error| error.within(&section.place))?;
            }
        }
    }
    Ok(())
}

fn too_many(place: &Label) -> String {
    place.locate(format!("a book holds at most {MAX_PUZZLES} puzzles"))
}

/// Gathers the sections in order, and numbers their puzzles.
pub(super) struct Collector<'a> {
    limits: &'a Options,
    began: Instant,
    stop: Stop,
    pool: ThreadPool,
    /// The number of puzzles so far.
    count: usize,
    /// Maps a puzzle's content to the number of its first occurrence, to detect duplicates.
    first_number_by_content: HashMap<String, usize>,
}

impl<'a> Collector<'a> {
    pub(super) fn new(limits: &'a Options, began: Instant) -> Result<Self, Error> {
        let pool = ThreadPool::new(limits.threads.get()).map_err(Error::system)?;
        Ok(Self {
            limits,
            began,
            stop: limits.stop(began),
            pool,
            count: 0,
            first_number_by_content: HashMap::new(),
        })
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn collect<'s>(
        &mut self,
        section: &'s Section,
        reporter: &mut Reporter<'_>,
    ) -> Result<Chapter<'s>, Error> {
        let mut entries = Vec::new();
        for source in &section.sources {
            entries.extend(self.entries(source, &section.place, reporter)?);
        }
        let refuse = |place: &Label, cause: &str| Err(Error::input(place.locate(cause)));
        if let Some(Entry { label, .. }) =
            entries.iter().find(|entry| !entry.instance.puzzle().expects_unique_solution())
        {
            return refuse(label, "a book holds only sudokus and nonograms");
        } else if entries.is_empty() {
            return refuse(&section.place, "the section has no puzzles");
        }
        require!(self.count + entries.len() <= MAX_PUZZLES, "{}", too_many(&section.place));
        let solved = self.solve(&entries, &section.place, reporter)?;
        let label = |(instance, _): &(Instance, Grid)| {
            section.label.clone().or_else(|| grade_label(instance, &self.stop))
        };
        let labels: Option<Vec<_>> = self.pool.install(|| solved.par_iter().map(label).collect());

        let mut rules = entries.iter().map(|Entry { instance, .. }| {
            with_puzzle!(instance.puzzle(), P => Some(P::separate_rules(P::unwrap(instance)?)?.0))
        });
        let shared_rules = rules.all_equal_value().ok().flatten();
        let text = format!("{}\n\n{}", section.text, shared_rules.as_deref().unwrap_or_default());
        let mut chapter = Chapter {
            section,
            text,
            states_rules: shared_rules.is_some(),
            puzzles: Vec::new(),
            answers: Vec::new(),
            min_sides: Vec::new(),
        };
        for ((entry, (instance, answer)), label) in
            entries.iter().zip(&solved).zip(labels.ok_or_else(stopped)?)
        {
            let added = with_puzzle!(instance.puzzle(), P => self.add::<P>(&mut chapter, entry, answer, label, reporter));
            if added.is_none() {
                return refuse(&entry.label, "pencil marks cannot be drawn");
            }
        }
        Ok(chapter)
    }

    fn entries(
        &self,
        source: &PuzzleSource,
        section: &Label,
        reporter: &mut Reporter<'_>,
    ) -> Result<Vec<Entry>, Error> {
        match source {
            PuzzleSource::Files(input) => {
                let sources = Sources::new(input).map_err(|error| error.within(section))?;
                let mut feed =
                    Feed::start(entries_of(sources, reporter.sender()), self.stop.clone())?;
                let entries = Vec::from_iter(
                    std::iter::from_fn(|| feed.next(reporter)).take(MAX_PUZZLES + 1),
                );
                if reporter.errors > 0 {
                    return Err(Error::input(
                        section.locate("some of the section's puzzles cannot be read"),
                    ));
                }
                if self.stop.is_due() { Err(stopped()) } else { Ok(entries) }
            }
            PuzzleSource::Recipe { place, recipe, count, seed } => {
                let limits = Options { seed: *seed, ..self.limits.since(self.began) };
                let forward = |event: Event<'_>| match event {
                    Event::Warning(text) if !self.stop.is_due() => {
                        reporter.warning(&place.locate(text))
                    }
                    _ => {}
                };
                let (instances, report) =
                    generate_instances(recipe, *count, GenerateOptions::new(limits, forward))
                        .map_err(|error| error.within(place))?;
                if let Some(picture) = recipe.picture().filter(|_| !report.changes.is_empty()) {
                    let cells = count_noun(report.changes.len(), "cell");
                    reporter.note(&format!(
                        "{}: {cells} changed to make the puzzle unique.",
                        picture.display()
                    ));
                }
                let entries =
                    instances.into_iter().map(|instance| Entry { label: place.clone(), instance });
                if report.is_complete {
                    Ok(entries.collect())
                } else {
                    Err(stopped().within(place))
                }
            }
        }
    }

    /// Returns each puzzle as it was solved, with its verified solution. Fails unless a complete search proves every
    /// solution to be the only one.
    fn solve(
        &self,
        entries: &[Entry],
        section: &Label,
        reporter: &mut Reporter<'_>,
    ) -> Result<Vec<(Instance, Grid)>, Error> {
        let options = SolveOptions {
            race: self.limits.since(self.began),
            unique: true,
            ..SolveOptions::default()
        };
        let (mut solved, mut faults) = (Vec::new(), 0);
        solve(&Input::entries(entries.iter().cloned()), [], &options, |event| {
            let Event::Finished(record) = event else { return };
            let outcome = record.outcome();
            let fault = match (outcome.status, outcome.is_unique()) {
                (Status::Unsolvable, _) => "the puzzle has no solution",
                (_, Some(false)) => "the puzzle has several solutions",
                (_, Some(true)) => {
                    return solved.extend(
                        record.instance().zip(outcome.best.map(|best| best.answer().clone())),
                    );
                }
                (_, None) => return,
            };
            faults += 1;
            if faults <= MAX_REPORTED_FAULTS {
                reporter.error(
                    &ErrorKind::Rejected.error(record.label().locate(fault)).about(record.label()),
                );
            }
        })?;
        if faults > 0 {
            let cause = format!(
                "the section has {} without exactly one solution",
                count_noun(faults, "puzzle")
            );
            return Err(ErrorKind::Rejected.error(section.locate(cause)));
        }
        if solved.len() < entries.len() { Err(stopped()) } else { Ok(solved) }
    }

    /// Numbers a puzzle, and adds its sheets to the chapter. Returns `None` if it cannot be drawn.
    fn add<P: Builtin>(
        &mut self,
        chapter: &mut Chapter<'_>,
        Entry { label: place, instance }: &Entry,
        answer: &Grid,
        label: String,
        reporter: &mut Reporter<'_>,
    ) -> Option<()> {
        let instance = P::unwrap(instance)?;
        let puzzle = if chapter.states_rules {
            P::separate_rules(instance)?.1
        } else {
            P::unsolved(instance)?
        };
        let answer = P::compact_answer(instance, &P::from_grid(answer).ok()?)?;
        self.count += 1;
        let number = self.count;
        let first =
            *self.first_number_by_content.entry(P::content(instance).to_string()).or_insert(number);
        if first != number {
            reporter
                .warning(&place.locate(format!("puzzle {number} is the same as puzzle {first}")));
        }
        let mut title = P::title(instance).map(|title| title.split_whitespace().join(" "));
        if title.take_if(|title| Font::Bold.first_missing(title).is_some()).is_some() {
            reporter
                .warning(&place.locate(
                    "the title is left out, because the font lacks some of its characters",
                ));
        }
        let caption = |shows_title: bool| match title.as_ref().filter(|_| shows_title) {
            Some(title) => format!("{number}. {title}"),
            None => number.to_string(),
        };
        chapter.min_sides.push(
            min_readable_side(&*puzzle).max(P::MIN_SQUARE_MILLIMETRES * POINTS_PER_MILLIMETRE),
        );
        chapter.puzzles.push(Captioned {
            caption: caption(!P::TITLE_SPOILS_ANSWER),
            label,
            sheet: puzzle,
        });
        chapter.answers.push(Captioned {
            caption: caption(P::TITLE_SPOILS_ANSWER),
            label: String::new(),
            sheet: answer,
        });
        Some(())
    }
}

/// Returns a sudoku's grade, or a nonogram's size and whether line logic fails on it. Returns `None` if it is stopped.
fn grade_label(instance: &Instance, stop: &Stop) -> Option<String> {
    use crate::nonogram::Nonogram;
    Some(match instance {
        Instance::Sudoku(puzzle) if !puzzle.has_pencil_marks() => {
            capitalised(&ProperPuzzle::new(puzzle, stop)?.ok()?.difficulty(stop)?.grade.to_string())
        }
        Instance::Nonogram(puzzle) => {
            let needs_trials = Nonogram::grade(puzzle).is_some_and(|logic| logic != "line");
            let remark = if needs_trials { ", needs trial and error" } else { "" };
            format!("{}{remark}", Nonogram::caption(puzzle).replace('x', " × "))
        }
        _ => String::new(),
    })
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
