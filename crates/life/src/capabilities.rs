//! Implements the traits through which the rest of the program reads, writes, stores and draws Life boards.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use portfolio_puzzle::FormatUse::{Read, WriteAnswers, WriteInstances};
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::{Converter, Json, Label, Lines};
use portfolio_puzzle::render::{Sheet, count_noun};
use portfolio_puzzle::{
    Capabilities, Claim, ClaimFields, Entries, ErrorScale, Evidence, Finished, Format, Grid,
    Persist, Resources, ResultOptions, SatSupport, TextContext, WithSat,
};
use portfolio_race::{Cost, Method, Outcome, Verified};
use serde::Serialize;
use serde_json::{Value, json};

use super::content::Content;
use super::formats::{self, Contest, Layout, Tag};
use super::methods::{Trivial, methods_on, stepwise};
use super::picture::Picture;
use super::{Board, Boundary, Instance, Life, Notes, Objective, Options, Settings, Soups, history};

impl Persist for Life {
    const NAME: &'static str = "life";

    const NOUN: &'static str = "board";

    fn content(instance: &Instance) -> Value {
        json!(Content::of(instance))
    }

    fn to_grid(board: &Board) -> Grid {
        board.to_grid()
    }

    fn from_grid(grid: &Grid) -> Result<Board, String> {
        Board::from_grid(grid)
    }

    /// Version 2 stores saved an unbounded instance's smallest start under a margin of delta + 1.
    fn narrowed(instance: &Instance) -> Option<Instance> {
        let is_smallest = instance.objective() == Some(Objective::Smallest);
        (is_smallest && instance.is_unbounded())
            .then(|| instance.with_default_margin(instance.initial_margin()))
    }

    fn checkpoint(notes: &Notes) -> Option<Vec<u8>> {
        notes.stepwise.checkpoint()
    }

    fn resume(instance: &Instance, checkpoint: &[u8]) -> Option<Notes> {
        let mut notes = Notes::default();
        notes.stepwise = stepwise::State::restore(instance, checkpoint)?;
        Some(notes)
    }
}

impl Capabilities for Life {
    type Options = Options;
    type Settings = Settings;
    type Tag = Tag;

    const FORMATS: &'static [Format] = &[
        Format::new("rle", &[Read, WriteInstances, WriteAnswers]),
        Format::new("cells", &[Read, WriteInstances, WriteAnswers]),
        Format::new("csv", &[WriteInstances, WriteAnswers]),
        Format::new("kaggle-2020", &[Read]),
        Format::new("kaggle-2013", &[Read]),
        Format::new("lif", &[Read]),
        Format::new("mc", &[Read]),
        Format::new("matrix", &[Read]),
        Format::new("apgcode", &[Read]),
        Format::new("svg", &[WriteAnswers]),
        Format::new("png", &[WriteAnswers]),
        Format::new("gif", &[WriteAnswers]),
    ];

    const ALWAYS_HAS_ANSWER: bool = true;

    const STRATUM: Option<&'static str> = Some("delta");

    fn settings(options: &Options) -> Result<Settings, Error> {
        Settings::new(options)
    }

    fn ask(instance: Instance, settings: &Settings) -> Result<Instance, String> {
        // A delta of 1 is the default, and is useless as a limit on the depth, so it stands for no limit.
        let is_unlimited =
            settings.options.deepest && instance.objective().is_none() && instance.delta() == 1;
        let instance = if is_unlimited { instance.at_delta(super::MAX_STEPS) } else { instance };
        settings.options.ask(instance).map_err(|cause| cause.to_string())
    }

    fn asks_for_optimum(options: &Options) -> bool {
        options.smallest || options.deepest
    }

    fn has_objective(instance: &Instance) -> bool {
        instance.objective().is_some()
    }

    fn can_rank(instance: &Instance) -> bool {
        instance.objective() == Some(Objective::Smallest)
    }

    fn files_in(options: &Options) -> Vec<&Path> {
        options.start.iter().map(PathBuf::as_path).collect()
    }

    /// A path argument may be an image, or an apgcode instead of a path.
    fn converter(path: &Path, is_named: bool) -> Option<Converter> {
        if is_named && path.is_file() {
            return Some(formats::picture_as_text);
        }
        let as_text: Converter = |code| Ok(Some(code.as_os_str().as_encoded_bytes().into()));
        (path.to_str().is_some_and(formats::is_apgcode) && !path.exists()).then_some(as_text)
    }

    fn methods(resources: &Resources) -> Vec<Box<dyn Method<Self>>> {
        methods_on(resources)
    }

    fn sat() -> Option<&'static dyn SatSupport<Self>> {
        Some(&WithSat)
    }

    fn from_content(content: Value) -> anyhow::Result<Instance> {
        serde_json::from_value::<Content>(content)?.into_instance()
    }

    fn presentation(instance: &Instance) -> Value {
        json!({ "position": instance.position() })
    }

    fn with_presentation(instance: Instance, mut value: Value) -> anyhow::Result<Instance> {
        let position = value.get_mut("position").map(Value::take).unwrap_or_default();
        Ok(instance.at(serde_json::from_value(position)?))
    }

    fn tag(label: Label, instance: &Instance) -> Tag {
        Tag { label, layout: formats::targets::contest_layout(instance) }
    }

    fn fallback() -> Option<Box<dyn Method<Self>>> {
        Some(Box::new(Trivial))
    }

    fn recognises(line: &[u8], is_first: bool) -> Option<Evidence> {
        formats::recognises(line, is_first)
    }

    fn recognises_json(json: &Json) -> Option<Evidence> {
        formats::recognises_json(json)
    }

    fn holds_answers(lines: &mut Lines) -> bool {
        formats::holds_answers(lines)
    }

    fn read(lines: Lines, format: Option<&str>, settings: &Settings) -> Entries<Self> {
        formats::read(lines, format, settings)
    }

    /// Generates contest boards of each delta from 1 to 5, sparse enough that a run with no time limit finishes.
    fn sample() -> Option<Vec<u8>> {
        let boards = (1..).zip([150, 40, 24, 18, 14]).flat_map(|(delta, max_population)| {
            let soups = Soups::new(u64::from(delta)).with_delta(delta);
            let is_sparse = move |board: &Instance| board.target().population() <= max_population;
            let is_moving =
                |board: &Instance| board.run(board.target()).as_ref() != Ok(board.target());
            soups.filter(is_sparse).filter(is_moving).take(4)
        });
        let mut text = Vec::new();
        // Writing to memory cannot fail.
        let _ =
            formats::write_boards(&mut text, Layout { contest: Contest::Of2020, side: 25 }, boards);
        Some(text)
    }

    fn recognises_answers(line: &[u8]) -> bool {
        formats::recognises_answers(line)
    }

    fn read_answers(lines: Lines) -> Result<Vec<Claim>, String> {
        formats::read_answers(lines)
    }

    fn answer(
        instance: &Instance,
        grid: &Grid,
        position: Option<[i64; 2]>,
    ) -> Result<Board, String> {
        let cells = Self::from_grid(grid)?;
        match position {
            Some(position) => formats::place_start(instance, cells, position),
            None => Ok(cells),
        }
    }

    fn check_fields(
        instance: &Instance,
        start: &Board,
        fields: &ClaimFields,
    ) -> Result<(), String> {
        formats::check_fields(instance, start, fields)
    }

    fn shows_forced_cells(format: &str) -> bool {
        format != "csv"
    }

    /// A Kaggle submission has a single header, so every board must have the same size and contest as the first.
    fn screen(entries: Entries<Self>, format: &str) -> Entries<Self> {
        if format != "csv" {
            return entries;
        }
        let mut first = None;
        Box::new(entries.map(move |(tag, instance)| {
            let instance = instance.and_then(|instance| {
                let cause = match tag.layout.filter(|_| !instance.is_on_the_plane()) {
                    Some(layout) if layout == *first.get_or_insert(layout) => return Ok(instance),
                    Some(layout) => {
                        format!(
                            "the board is {layout}, but the submission is {}",
                            first.unwrap_or(layout)
                        )
                    }
                    None => "a submission is for Kaggle's boards and boundaries only".into(),
                };
                Err(tag.label.locate(format!("{cause}: write .jsonl instead")))
            });
            (tag, instance)
        }))
    }

    fn details(
        instance: &Instance,
        outcome: &Outcome<Board>,
        result_options: ResultOptions,
    ) -> Option<impl Serialize> {
        formats::Details::new(instance, outcome, result_options)
    }

    fn as_solved(instance: &Instance, start: &Verified<Board>) -> Option<Instance> {
        instance.max_depth()?;
        Some(instance.at_delta(start.objective().unwrap_or(1) as u32))
    }

    fn write_answer(
        text: &mut Vec<u8>,
        page: TextContext<'_>,
        result: &Finished<'_, Self>,
    ) -> io::Result<()> {
        formats::write_answer(text, page, result)
    }

    fn sheet(instance: &Instance, [start, _]: [Option<&Board>; 2]) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::new(instance, start?, None)?))
    }

    fn outcome_sheet(instance: &Instance, outcome: &Outcome<Board>) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::new(
            instance,
            outcome.best.as_ref()?.answer(),
            outcome.backbone.as_deref(),
        )?))
    }

    fn unsolved(instance: &Instance) -> Option<Box<dyn Sheet>> {
        Some(Box::new(Picture::of_target(instance)))
    }

    fn frames(instance: &Instance, outcome: &Outcome<Board>) -> Vec<Box<dyn Sheet>> {
        let Some(best) = &outcome.best else { return Vec::new() };
        history::frames(instance, best.answer(), outcome.backbone.as_deref())
            .into_iter()
            .map(|frame| Box::new(frame) as Box<dyn Sheet>)
            .collect()
    }

    /// A sheet shows two generations, so all the frames take about half as many sheets as there are generations.
    fn forecast_frames(instance: &Instance) -> u32 {
        instance.delta() / 2 + 1
    }

    fn forecast_sheet(instance: &Instance) -> ((usize, usize), Duration) {
        let step = if instance.boundary() == Boundary::Free { 0 } else { instance.delta() };
        let widest = instance.region(step, 2);
        ((widest.height, 2 * widest.width + 1), instance.verification_time())
    }

    fn picture(instance: &Instance, outcome: &Outcome<Board>, columns: usize) -> Option<String> {
        let start =
            Some(outcome.best.as_ref()?.answer()).filter(|start| start.width() <= columns)?;
        Picture::new(instance, start, outcome.backbone.as_deref())?.on_terminal(columns)
    }

    fn check_fit(format: &str, _: usize, instance: &Instance) -> Result<Vec<&'static str>, String> {
        formats::targets::check_fit(format, instance)
    }

    fn write_instances(
        out: &mut dyn io::Write,
        format: &str,
        instances: &mut dyn Iterator<Item = (Label, Instance)>,
    ) -> io::Result<()> {
        formats::targets::write(out, format, instances)
    }

    fn stratum(instance: &Instance) -> u32 {
        instance.delta()
    }

    /// A board with no answer is scored as if its start were blank.
    fn scale(instance: &Instance) -> Option<ErrorScale> {
        let target = instance.target();
        Some(ErrorScale { cells: target.area(), unanswered: target.population() as Cost })
    }

    fn caption(instance: &Instance) -> String {
        format!("delta {}", instance.delta())
    }

    fn remark(instance: &Instance, outcome: &Outcome<Board>) -> Option<String> {
        let best = outcome.best.as_ref()?;
        match instance.objective() {
            _ if best.cost() > 0 => Some(count_noun(best.cost() as usize, "wrong cell")),
            Some(Objective::Smallest) => {
                Some(formats::describe_population(instance, best, outcome.lower_bound))
            }
            _ => None,
        }
    }

    fn objective_name(instance: &Instance) -> Option<&'static str> {
        (instance.objective() == Some(Objective::Smallest)).then_some("population")
    }

    fn scope_of_claims(instance: &Instance) -> Option<String> {
        instance.margin().map(super::verdict::within)
    }

    fn describe_cost(cost: Cost) -> Option<String> {
        Some(format!("{} left", count_noun(cost as usize, "wrong cell")))
    }
}
