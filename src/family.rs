//! What the commands need from a kind of puzzle, beyond what the race does.

use std::io;
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::Grid;
use crate::claim::{Claim, Terms};
use crate::gpu::Gpu;
use crate::input::{Label, Lines};
use crate::life::formats::Settings;
use crate::output::Format;
use crate::race::{Cost, Method, Outcome, Problem, Stop};
use crate::render::{Sheet, counted};
use crate::sat::{Reduction, Scope, SplrCommand};
use crate::sudoku::Shape;
use crate::writer::Page;

/// An instance, or the message that names its file, line and fault.
pub(crate) type Entry<F> = (<F as Family>::Tag, Result<<F as Problem>::Instance, String>);
pub(crate) type Entries<F> = Box<dyn Iterator<Item = Entry<F>> + Send>;

/// What the command line says in place of the files.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    /// One of some family's [`Family::INPUT_FORMATS`].
    pub(crate) format: Option<String>,
    pub(crate) life: Settings,
    pub(crate) boxes: Option<Shape>,
}

/// What the command line asks about further solutions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counting {
    /// The number of solutions asked for, if any number was.
    pub(crate) wanted: Option<NonZeroU64>,
    pub(crate) lists: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub(crate) cells: usize,
    /// The cost that stands for having no answer.
    pub(crate) unanswered: Cost,
}

/// How well one line shows what its file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// It stands unless one of the next few lines proves otherwise.
    Hint,
    Proof,
}

/// A kind of puzzle with its files, its methods and its pictures.
pub(crate) trait Family: Reduction {
    /// As in records and `--problem`.
    const NAME: &'static str;
    /// What one instance is called.
    const NOUN: &'static str;
    const INPUT_FORMATS: &'static [&'static str];
    /// The first is what a pipe gets.
    const OUTPUT_FORMATS: &'static [Format];

    /// An instance's label, and whatever else its writers need to know of its origin.
    type Tag: AsRef<Label> + From<Label> + Send + 'static;
    type Sheet: Sheet;
    type Score: Score<Self>;

    fn methods(splr: Option<SplrCommand>) -> Vec<Box<dyn Method<Self>>>;

    /// The same where a GPU may be had from `open`, which takes a while. Unless that is to work
    /// alone, the methods that it runs stay on the CPU as well.
    fn methods_with(
        splr: Option<SplrCommand>,
        _open: impl FnOnce() -> Option<Arc<Gpu>>,
        _gpu_alone: bool,
    ) -> Vec<Box<dyn Method<Self>>> {
        Self::methods(splr)
    }

    /// The method that gives every instance an answer, whether it is selected or not.
    fn fallback() -> Option<Box<dyn Method<Self>>> {
        None
    }

    /// Whether this line shows that its file holds such puzzles. Blank lines are not asked about.
    fn recognises(line: &[u8], is_first: bool) -> Option<Evidence>;

    /// Whether a file that looks like puzzles holds their answers instead. Consumes nothing.
    fn holds_answers(_lines: &mut Lines) -> bool {
        false
    }

    fn read(lines: Lines, overrides: &Overrides) -> Entries<Self>;
    /// A file of a few quick instances.
    fn sample() -> Vec<u8>;

    /// Turns the instances that an output cannot hold into invalid ones, before any search.
    fn screen(entries: Entries<Self>, _output: Format) -> Entries<Self> {
        entries
    }

    /// Whether this line starts the answers, in one of the family's own layouts.
    fn recognises_answers(line: &[u8]) -> bool;
    /// The error names the file, the line and the cause.
    fn read_answers(lines: Lines) -> Result<Vec<Claim>, String>;

    /// The name of an instance in those of its layouts of answers that have no ids.
    fn spelt_out(_instance: &Self::Instance) -> Option<String> {
        None
    }

    fn to_grid(answer: &Self::Answer) -> Grid;
    fn from_grid(grid: &Grid) -> Result<Self::Answer, String>;

    /// What is false about a claim, apart from its answers.
    fn check_terms(_: &Self::Instance, _answer: &Self::Answer, _: &Terms) -> Result<(), String> {
        Ok(())
    }

    /// All that decides the instance's answers, and nothing else. Certificates and stores keep it, so it must
    /// be the same in every release.
    fn content(instance: &Self::Instance) -> serde_json::Value;

    /// The instance that has this [`Family::content`].
    fn from_content(content: serde_json::Value) -> anyhow::Result<Self::Instance>;

    /// Shards are balanced within each of these kinds of instance.
    fn stratum(_instance: &Self::Instance) -> u32 {
        0
    }

    /// What the methods have learnt of an instance's difficulty, for a store to keep.
    fn grade(_instance: &Self::Instance) -> Option<String> {
        None
    }

    fn restore_grade(_instance: &Self::Instance, _grade: &str) {}

    /// Where an inexact answer has a score: what its cost is measured against.
    fn scale(_instance: &Self::Instance) -> Option<Scale> {
        None
    }

    /// The puzzle's own fields of a record.
    fn details(
        instance: &Self::Instance,
        outcome: &Outcome<Self::Answer>,
        counting: Counting,
    ) -> Option<impl Serialize>;

    /// Appends a result in one of the puzzle's text layouts. An invalid entry has no instance.
    fn write_answer(
        text: &mut Vec<u8>,
        page: Page,
        tag: &Self::Tag,
        instance: Option<&Self::Instance>,
        outcome: &Outcome<Self::Answer>,
    ) -> io::Result<()>;

    /// The first answer or, failing that, the instance, on squared paper. It may mark where the second differs.
    fn sheet(instance: &Self::Instance, answers: [Option<&Self::Answer>; 2])
    -> Option<Self::Sheet>;

    /// Writes the part of an unsolvable instance that makes it so, where the puzzle has a layout
    /// for that. Returns a few words on it, and whether it was finished before `stop`.
    fn write_core(
        _instance: &Self::Instance,
        _refuted: Scope<Self::Relaxation>,
        _folder: &Path,
        _seed: u64,
        _stop: &Stop,
    ) -> io::Result<Option<(String, bool)>> {
        Ok(None)
    }

    /// A few words on the instance, such as `delta 3`.
    fn caption(instance: &Self::Instance) -> String;
    /// A few words on a result, beyond its status.
    fn remark(instance: &Self::Instance, outcome: &Outcome<Self::Answer>) -> Option<String>;
    /// A few words on the total cost of the open instances, where that means something.
    fn describe_cost(_cost: Cost) -> Option<String> {
        None
    }
    /// The result on a terminal that has this many columns, if it fits.
    fn picture(
        instance: &Self::Instance,
        outcome: &Outcome<Self::Answer>,
        columns: usize,
    ) -> Option<String>;
}

/// Stands for an instance's content in stores and benches, wherever its file has moved.
pub(crate) fn digest<F: Family>(instance: &F::Instance) -> [u8; 16] {
    let hash = Sha256::digest(F::content(instance).to_string());
    std::array::from_fn(|index| hash[index])
}

/// Sums up verified answers.
pub(crate) trait Score<F: Family>: Default {
    fn add(&mut self, instance: &F::Instance, cost: Cost);
    fn text(&self) -> String;
    /// An object.
    fn json(&self) -> serde_json::Value;
}

/// The score of a puzzle whose answers are right or wrong: how many are right.
#[derive(Default)]
pub(crate) struct Fits(usize);

impl<F: Family> Score<F> for Fits {
    fn add(&mut self, _: &F::Instance, _: Cost) {
        self.0 += 1;
    }

    fn text(&self) -> String {
        format!("{} checked against the clues", counted(self.0, "answer"))
    }

    fn json(&self) -> serde_json::Value {
        serde_json::json!({ "exact": self.0 })
    }
}

/// A remark on a result that has a second solution.
pub(crate) fn where_two_differ(outcome: &Outcome<Grid>) -> Option<String> {
    let (best, other) = (outcome.best.as_ref()?.answer(), outcome.others.first()?.answer());
    let pairs = best.cells().iter().zip(other.cells());
    let mut differing = (0..).zip(pairs).filter(|(_, (a, b))| a != b).map(|(cell, _)| cell);
    let first: usize = differing.next()?;
    let (row, column) = (first / best.width() + 1, first % best.width() + 1);
    let cells = counted(1 + differing.count(), "cell");
    Some(format!("two differ in {cells}, from row {row}, column {column}"))
}
