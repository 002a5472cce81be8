//! The trait that makes a puzzle available to the command and to Python.

use std::fmt::Debug;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use portfolio_race::{Cost, Method, Outcome, Verified};
use portfolio_sat::SplrCommand;
use serde::Serialize;
use serde_json::Value;

use super::{
    Claim, ClaimFields, Entries, ErrorScale, Evidence, Finished, Format, Persist, ResultOptions,
    SatSupport, TextContext,
};
use crate::Grid;
use crate::error::Error;
use crate::input::{Converter, Json, Label, Lines};
use crate::render::{Sheet, on_terminal};

/// The hardware on which simulated annealing runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Device {
    /// On a hardware GPU, if there is one, and on the CPU as well.
    #[default]
    Auto,
    /// On the CPU alone.
    Cpu,
    /// On any GPU adapter, even a software one, and not on the CPU.
    Gpu,
}

/// The resources that a puzzle's methods may use besides the race's threads.
#[derive(Clone, Debug, Default)]
pub struct Resources {
    /// How to start splr's child process.
    pub splr: Option<SplrCommand>,
    /// The hardware to anneal on.
    pub device: Device,
}

/// A puzzle that the command and the Python package can use.
///
/// A puzzle must provide its methods and a reader for its instances. Everything else is optional: a job that needs a
/// missing capability fails with a message that says so.
pub trait Capabilities: Persist<Instance: Clone> {
    /// The puzzle's own options. The command's flags and Python's keywords are derived from them.
    type Options: clap::Args + Clone + Debug + Default + PartialEq;

    /// The validated options, with the contents of any files that they name.
    type Settings: Clone + Default + Send + Sync + 'static;

    /// An instance's label, and whatever else the writers need to know about where it came from.
    type Tag: AsRef<Label> + From<Label> + Send + 'static;

    /// The puzzle's file formats. The first format with a given [`FormatUse`](super::FormatUse) is the default for that
    /// use. JSON records are always available, and need no entry.
    const FORMATS: &'static [Format];

    /// Validates the options, and reads any files that they name.
    fn settings(options: &Self::Options) -> Result<Self::Settings, Error>;

    /// Returns all the puzzle's methods, whether they are available or not.
    fn methods(resources: &Resources) -> Vec<Box<dyn Method<Self>>>;

    /// Returns how strongly a non-blank line suggests that its file holds this puzzle. `is_first` is true for the
    /// file's first non-blank line.
    fn recognises(line: &[u8], is_first: bool) -> Option<Evidence>;

    /// Returns how strongly a JSON value suggests that its file holds this puzzle.
    fn recognises_json(_: &Json) -> Option<Evidence> {
        None
    }

    /// Reads a file's instances. `format` is the format that the user named, if any.
    fn read(lines: Lines, format: Option<&str>, settings: &Self::Settings) -> Entries<Self>;

    /// Describes the instance in a few words, such as its size.
    fn caption(instance: &Self::Instance) -> String;

    // Questions and methods.

    /// Whether a well-made instance has exactly one solution, so that its author would want to know about a second.
    const EXPECTS_UNIQUE_SOLUTION: bool = false;

    /// Applies the options that change what is asked, such as an objective, to an instance that the caller passed in
    /// memory. `--help` lists these options under [`QUESTION_HEADING`](super::QUESTION_HEADING).
    fn ask(instance: Self::Instance, _: &Self::Settings) -> Result<Self::Instance, String> {
        Ok(instance)
    }

    /// Returns whether the options give instances an objective.
    fn asks_for_optimum(_: &Self::Options) -> bool {
        false
    }

    /// Returns whether the instance has an objective.
    fn has_objective(_: &Self::Instance) -> bool {
        false
    }

    /// Returns whether the instance has an objective by which its best few solutions can be listed.
    fn can_rank(_: &Self::Instance) -> bool {
        false
    }

    /// Returns a method that gives every instance some answer. It runs even if the user has not selected it.
    fn fallback() -> Option<Box<dyn Method<Self>>> {
        None
    }

    /// Returns [`WithSat`](super::WithSat) if the puzzle has a SAT encoding, which enables certificates, forced cells
    /// and external solvers.
    fn sat() -> Option<&'static dyn SatSupport<Self>> {
        None
    }

    /// Returns the methods that find the values which each cell has in some solution. There are none by default.
    fn candidate_methods() -> Vec<Box<dyn Method<Self>>> {
        Vec::new()
    }

    // Reading instances.

    /// Whether a file with the extension of one of the puzzle's input formats always holds this puzzle. That is needed
    /// if such a file's content could be taken for another puzzle.
    const IS_KNOWN_BY_EXTENSION: bool = false;

    /// Returns the input files that the options name, so that no output overwrites them.
    fn files_in(_: &Self::Options) -> Vec<&Path> {
        Vec::new()
    }

    /// Returns a function that turns a path argument into text, if the argument is not an ordinary text file.
    /// `is_named` says whether the user has asked for this puzzle.
    fn converter(_path: &Path, _is_named: bool) -> Option<Converter> {
        None
    }

    /// Returns whether a file that looks like instances holds their answers instead. Must not consume any line.
    fn holds_answers(_: &mut Lines) -> bool {
        false
    }

    /// Returns the contents of a file of a few easy instances, which a run uses if it has no input.
    fn sample() -> Option<Vec<u8>> {
        None
    }

    /// Rebuilds an instance from its [`Persist::content`]. Benchmarks use this to send instances to their workers.
    fn from_content(_content: Value) -> anyhow::Result<Self::Instance> {
        anyhow::bail!("a {} cannot be benchmarked", Self::NOUN)
    }

    /// Returns what an instance has besides its [`Persist::content`], such as its title and its colours.
    fn presentation(_: &Self::Instance) -> Value {
        Value::Null
    }

    /// Restores an instance's [`Capabilities::presentation`].
    fn with_presentation(instance: Self::Instance, _: Value) -> anyhow::Result<Self::Instance> {
        Ok(instance)
    }

    /// Returns the tag of an instance that the caller passed in memory.
    fn tag(label: Label, _: &Self::Instance) -> Self::Tag {
        label.into()
    }

    // Reading answers back.

    /// Whether a result must include an approximate answer even if its instance is unsolvable. If so, checking rejects
    /// every result that has no answer.
    const ALWAYS_HAS_ANSWER: bool = false;

    /// Returns whether this line starts a file of answers in one of the puzzle's own formats.
    fn recognises_answers(_line: &[u8]) -> bool {
        false
    }

    /// Reads a file of answers in one of the puzzle's own formats. The error names the file, the line and the cause.
    fn read_answers(lines: Lines) -> Result<Vec<Claim>, String> {
        Err(lines.label().locate("expected records"))
    }

    /// Returns the text that identifies the instance in the answer formats that have no ids.
    fn answer_key(_: &Self::Instance) -> Option<String> {
        None
    }

    /// Converts a claimed grid to an answer. `position` is the row and column of the grid's top left cell, if the file
    /// gives one.
    fn answer(
        _: &Self::Instance,
        grid: &Grid,
        _position: Option<[i64; 2]>,
    ) -> Result<Self::Answer, String> {
        Self::from_grid(grid)
    }

    /// Checks the puzzle-specific fields of a record that was read back, against the instance and the record's answer.
    fn check_fields(_: &Self::Instance, _: &Self::Answer, _: &ClaimFields) -> Result<(), String> {
        Ok(())
    }

    // Writing answers.

    /// Marks an instance as invalid if `format` cannot hold its answer, so that no time is spent searching for it.
    fn screen(entries: Entries<Self>, _format: &str) -> Entries<Self> {
        entries
    }

    /// Returns whether an answer format can show forced cells.
    fn shows_forced_cells(_format: &str) -> bool {
        true
    }

    /// Returns the instance that an answer solves, if it differs from the instance that was raced. For example, a
    /// search for the deepest ancestor changes the number of steps.
    fn as_solved(_: &Self::Instance, _: &Verified<Self::Answer>) -> Option<Self::Instance> {
        None
    }

    /// Returns the puzzle-specific fields of a record.
    fn details(
        _: &Self::Instance,
        _: &Outcome<Self::Answer>,
        _: ResultOptions,
    ) -> Option<impl Serialize> {
        None::<()>
    }

    /// Appends a result in one of the puzzle's own text formats.
    fn write_answer(
        _text: &mut Vec<u8>,
        _: TextContext<'_>,
        _: &Finished<'_, Self>,
    ) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    // Writing instances.

    /// Returns the features of the instance that `format` would lose, or an error if the format cannot hold the
    /// instance at all. `number` is the instance's position in the output file.
    fn check_fit(
        _format: &str,
        _number: usize,
        _: &Self::Instance,
    ) -> Result<Vec<&'static str>, String> {
        Ok(Vec::new())
    }

    /// Writes instances that have passed [`Capabilities::check_fit`].
    fn write_instances(
        _out: &mut dyn Write,
        _format: &str,
        _: &mut dyn Iterator<Item = (Label, Self::Instance)>,
    ) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    // Reports.

    /// The name of [`Capabilities::stratum`] in reports, such as "delta", or `None` if scores are not broken down.
    const STRATUM: Option<&'static str> = None;

    /// Returns the instance's difficulty class, from 1. Scores are reported, and shards are balanced, per class.
    fn stratum(_: &Self::Instance) -> u32 {
        1
    }

    /// Returns the figures that convert an inexact answer's cost to a score, such as the number of cells to divide it
    /// by. Returns `None` if answers are only right or wrong.
    fn scale(_: &Self::Instance) -> Option<ErrorScale> {
        None
    }

    /// Describes a result in a few words, beyond its status.
    fn remark(_: &Self::Instance, _: &Outcome<Self::Answer>) -> Option<String> {
        None
    }

    /// Returns the name of the instance's objective, if adding up such objectives makes sense.
    fn objective_name(_: &Self::Instance) -> Option<&'static str> {
        None
    }

    /// Returns a phrase that describes how the user has restricted the search, if at all: for example, to a margin
    /// around a Life target. Reports add it to counts, bounds and forced cells, which hold only under that restriction.
    fn scope_of_claims(_: &Self::Instance) -> Option<String> {
        None
    }

    /// Describes the total cost of the open instances in a few words.
    fn describe_cost(_: Cost) -> Option<String> {
        None
    }

    // Pictures.

    /// Draws the first of `answers`, or the bare instance if there is none. May mark where the second answer differs.
    fn sheet(_: &Self::Instance, _answers: [Option<&Self::Answer>; 2]) -> Option<Box<dyn Sheet>> {
        None
    }

    /// Draws an outcome. May shade the cells that are not forced.
    fn outcome_sheet(
        instance: &Self::Instance,
        outcome: &Outcome<Self::Answer>,
    ) -> Option<Box<dyn Sheet>> {
        Self::sheet(instance, outcome.first_two())
    }

    /// Draws the instance without an answer, as it would be printed for someone to solve.
    fn unsolved(instance: &Self::Instance) -> Option<Box<dyn Sheet>> {
        Self::sheet(instance, [None; 2])
    }

    /// If [`Capabilities::unsolved`] prints rules under the puzzle, returns their text and the sheet without them.
    fn separate_rules(_: &Self::Instance) -> Option<(String, Box<dyn Sheet>)> {
        None
    }

    /// Draws an answer with as little else as possible, for the back of a book.
    fn compact_answer(instance: &Self::Instance, answer: &Self::Answer) -> Option<Box<dyn Sheet>> {
        Self::sheet(instance, [Some(answer), None])
    }

    /// The smallest side, in millimetres, of a printed square that a person can work in.
    const MIN_SQUARE_MILLIMETRES: f32 = 3.0;

    /// Whether an instance's title would give its answer away, so that a book prints it with the answer.
    const TITLE_SPOILS_ANSWER: bool = false;

    /// Returns the title that the instance's file gives it.
    fn title(_: &Self::Instance) -> Option<String> {
        None
    }

    /// Draws each step from the answer to the instance, for a puzzle that has steps.
    fn frames(_: &Self::Instance, _: &Outcome<Self::Answer>) -> Vec<Box<dyn Sheet>> {
        Vec::new()
    }

    /// Estimates the total area of the [`Capabilities::frames`], as a multiple of the area of one
    /// [`Capabilities::sheet`]. The estimate is used to reserve time for drawing.
    fn forecast_frames(_: &Self::Instance) -> u32 {
        1
    }

    /// Estimates the sheet's size, as rows and columns, and the time to build it, before any answer is known.
    fn forecast_sheet(instance: &Self::Instance) -> ((usize, usize), Duration) {
        (Self::sheet(instance, [None; 2]).map_or((0, 0), |sheet| sheet.size()), Duration::ZERO)
    }

    /// Draws an outcome for a terminal that is `columns` wide. Returns `None` if there is no answer or it does not fit.
    fn picture(
        instance: &Self::Instance,
        outcome: &Outcome<Self::Answer>,
        columns: usize,
    ) -> Option<String> {
        outcome.best.as_ref()?;
        on_terminal(&*Self::outcome_sheet(instance, outcome)?, columns)
    }
}
