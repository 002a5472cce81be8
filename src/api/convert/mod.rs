//! `convert`: writes puzzles in another file format, or as pages to print.

mod print;
mod sheets;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Instant;

use itertools::Itertools;

use portfolio_platform::memory_limit;
use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::input::Label;
use portfolio_puzzle::render::{Paper, count_noun, parse_binding_margin};
use portfolio_puzzle::{Capabilities, FormatUse, Grid, option};
use portfolio_race::Options;
use sheets::Sheets;

use super::event::{Event, Reporter};
use super::feed::Feed;
use super::input::Input;
use super::output::Output;
use super::pages::{PAGE_FORMATS, PageOutput};
use super::read::{Entry, entries_of};
use super::registry::{Builtin, with_puzzle};
use super::sources::Sources;

pub(super) const MAX_PUZZLES_PER_PAGE: usize = 100;

/// The maximum memory for one SVG, PNG or PDF document. It is also limited to half of the process's memory limit.
const MAX_DOCUMENT_BYTES: u64 = 512 << 20;

/// The memory that one square of a puzzle and of its answer take in a document, as measured on PDFs.
const DOCUMENT_BYTES_PER_SQUARE: u64 = 256;

/// The settings of [`convert`]. Start from the default, and assign to the fields.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct ConvertOptions {
    /// The number of puzzles per page, up to 100. By default a PDF has one per page, and an SVG or PNG has all in one
    /// picture. Further SVG or PNG pages go to separate files, named NAME-2.svg and so on.
    #[arg(long, value_name = "N")]
    pub per_page: Option<NonZeroUsize>,
    /// The size of the pages.
    #[arg(long, default_value = "a4", ignore_case = true)]
    pub paper: Paper,
    /// An extra margin on the inner edge of each page, such as 8mm or 0.25in. A bare number is in millimetres.
    #[arg(long, value_name = "LENGTH", default_value = "0", value_parser = parse_binding_margin)]
    pub binding_margin: f32,
    /// For each of [`Input::instances`], an answer to draw in place of the unsolved puzzle. For SVG, PNG and PDF only.
    #[arg(skip)]
    pub answers: Vec<Option<Grid>>,
    /// Solve the puzzles, and draw the solutions after them. For SVG, PNG and PDF only.
    #[arg(long)]
    pub with_solutions: bool,
    /// The limits. At the time limit or the interrupt, the puzzles that have been read are still written.
    #[arg(skip)]
    pub race: Options,
}

/// The result of [`convert`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConvertReport {
    /// The number of puzzles written.
    pub written: usize,
    /// With [`ConvertOptions::with_solutions`], the number of puzzles for which no solution was found.
    pub unanswered: usize,
    /// The number of [`Event::Error`] events that were sent.
    pub errors: usize,
    /// False if the time limit or the interrupt left some of the input unread, or some pages undrawn.
    pub read_everything: bool,
}

/// Writes the instances, unsolved, in the output's format: one of the puzzle's own formats, or `svg`, `png` or `pdf`.
/// If the format cannot store some detail, such as a title, a warning says so.
///
/// # Errors
/// If the format cannot hold an instance, no instance can be read, or the output cannot be written. A single instance
/// that cannot be read is reported as an [`Event::Error`].
pub fn convert(
    input: &Input,
    output: Output<'_>,
    options: &ConvertOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<ConvertReport, Error> {
    run(input, output, options, &mut Reporter::new(&mut on_event))
}

fn run(
    input: &Input,
    output: Output<'_>,
    options: &ConvertOptions,
    reporter: &mut Reporter<'_>,
) -> Result<ConvertReport, Error> {
    let began = Instant::now();
    input.refuse_objective("convert")?;
    let format = output.format();
    let is_picture = format.as_deref().is_some_and(|format| PAGE_FORMATS.contains(&format));
    require!(
        is_picture || options.per_page.is_none() && !options.with_solutions,
        "{} and {} are for .svg, .png and .pdf",
        option("per_page"),
        option("with_solutions")
    );
    require!(
        options.per_page.is_none_or(|count| count.get() <= MAX_PUZZLES_PER_PAGE),
        "{} takes up to {MAX_PUZZLES_PER_PAGE}",
        option("per_page")
    );
    require!(
        options.answers.is_empty() || is_picture && input.paths.is_empty(),
        "answers can be drawn only for instances in memory, as .svg, .png or .pdf"
    );
    let sources = Sources::new(input)?;
    sources.refuse_to_replace(output.path())?;

    reporter.send(Event::Ready);
    let stop = options.race.stop(began);
    let mut feed = Feed::start(entries_of(sources.clone(), reporter.sender()), stop.clone())?;
    let mut left_out = 0;
    let Some(first) = feed.next(reporter) else {
        require!(!feed.is_exhausted(), "there is no puzzle to convert");
        reporter.warning("all of the input was left unread");
        return Ok(ConvertReport { errors: reporter.errors, ..ConvertReport::default() });
    };
    let puzzle = first.instance.puzzle();
    let mut last_label = first.label.clone();
    let rest = std::iter::from_fn(|| feed.next(reporter))
        .inspect(|entry| last_label.clone_from(&entry.label));
    let entries = std::iter::once(first).chain(rest);
    let (written, unanswered) = match format.as_deref() {
        Some(format) if is_picture => {
            let pages = PageOutput::open(output, format)?;
            let entries = gather(entries)?;
            let limits = options.with_solutions.then(|| options.race.since(began));
            let sheets = Sheets::draw(&entries, &options.answers, format, limits, reporter)?;
            let unanswered =
                if options.with_solutions { entries.len() - sheets.answers.len() } else { 0 };
            left_out = print::print(pages, sheets, options, &sources, &stop, reporter)?;
            (entries.len(), unanswered)
        }
        format => {
            let format =
                format.or(puzzle.formats(FormatUse::WriteInstances).next()).unwrap_or("txt");
            let (written, losses) = with_puzzle!(puzzle, P => write::<P>(entries, output, format))?;
            warn_of(losses, format, reporter);
            (written, 0)
        }
    };
    let read_everything = feed.is_exhausted();
    if !read_everything {
        reporter.warning(&format!(
            "the input after {}:{} was left unread",
            last_label.source, last_label.line
        ));
    }
    if left_out > 0 {
        reporter.warning(&format!(
            "the run was stopped before the last {left_out} puzzles and answers were drawn"
        ));
    }
    Ok(ConvertReport {
        written,
        unanswered,
        errors: reporter.errors,
        read_everything: read_everything && left_out == 0,
    })
}

/// Collects the puzzles of one document. Fails if the document would need too much memory.
fn gather(entries: impl Iterator<Item = Entry>) -> Result<Vec<Entry>, Error> {
    let max_bytes = MAX_DOCUMENT_BYTES.min(memory_limit(None) / 2);
    let mut gathered = Vec::new();
    let mut bytes = 0;
    for entry in entries {
        let (rows, columns) = with_puzzle!(entry.instance.puzzle(), P => {
            P::unwrap(&entry.instance).map_or((0, 0), |instance| P::forecast_sheet(instance).0)
        });
        bytes += (rows * columns) as u64 * DOCUMENT_BYTES_PER_SQUARE;
        require!(
            bytes <= max_bytes || gathered.is_empty(),
            "{}",
            entry.label.locate(format!(
                "one document can hold only the first {}: use {} to make several",
                count_noun(gathered.len(), "puzzle"),
                option("shard")
            ))
        );
        gathered.push(entry);
    }
    Ok(gathered)
}

/// Writes the puzzles as text, one at a time. Returns their number, and the details that the format could not store.
fn write<P: Builtin>(
    entries: impl Iterator<Item = Entry>,
    output: Output<'_>,
    format: &str,
) -> Result<(usize, Losses), Error> {
    let choices = P::KIND.formats(FormatUse::WriteInstances).chain(PAGE_FORMATS).format(", .");
    require!(
        P::KIND.formats(FormatUse::WriteInstances).any(|name| name == format),
        "a {} cannot be written as .{format}: choose from .{choices}",
        P::NOUN
    );
    let mut count = 0;
    let mut losses = Losses::new();
    let mut refusal = None;
    let mut fit = |label: &Label, instance| {
        let instance =
            P::unwrap(&instance).cloned().ok_or("a file can hold only one kind of puzzle")?;
        count += 1;
        for what in P::check_fit(format, count, &instance)? {
            *losses.entry(what).or_default() += 1;
        }
        Ok::<_, String>((label.clone(), instance))
    };
    let mut instances = entries.map_while(|Entry { label, instance }| {
        let blame = |cause| {
            refusal = Some(Error::options(label.locate(format!("cannot write .{format}: {cause}"))))
        };
        fit(&label, instance).map_err(blame).ok()
    });
    let mut out = output.open()?;
    P::write_instances(&mut out, format, &mut instances).map_err(Error::output)?;
    if let Some(refusal) = refusal {
        return Err(refusal);
    }
    out.commit().map_err(Error::output)?;
    Ok((count, losses))
}

/// For each detail that the output format cannot store, the number of puzzles that have it.
type Losses = BTreeMap<&'static str, usize>;

fn warn_of(losses: Losses, format: &str, reporter: &mut Reporter<'_>) {
    for (what, count) in losses {
        reporter.warning(&format!(
            ".{format} cannot store {what}, which affects {}",
            count_noun(count, "puzzle")
        ));
    }
}
