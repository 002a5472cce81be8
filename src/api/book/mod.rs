//! `book`: makes a puzzle book from a TOML file that lists its sections.
//!
//! `file`, `sources` and `table` read the description. `contents` gathers, checks and grades each section's puzzles, and `layout` and `answers`
//! put them on pages.

mod answers;
mod contents;
mod file;
mod layout;
mod sources;
mod table;

use std::path::Path;
use std::time::Instant;

use portfolio_puzzle::error::{Error, ErrorKind, require};
use portfolio_puzzle::render::DocumentInfo;
use portfolio_race::Options;

use super::event::{Event, ProgressUpdate, Reporter};
use super::output::Output;
use super::pages::{PAGE_FORMATS, PageOutput};
use super::sources::refuse_same_file;
use contents::Collector;
use file::BookFile;

/// The result of [`book`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BookReport {
    /// The number of pages.
    pub pages: usize,
    /// The number of puzzles.
    pub puzzles: usize,
    /// The seed of the generated puzzles. It is the file's `seed`, or else depends on the title and the subtitle.
    pub seed: u64,
}

/// Makes the book that the TOML file at `path` describes, and writes it as a PDF, or as one SVG or PNG file per page.
/// The manual's page on books defines the file. The same file always gives the same book.
///
/// From `limits`, the call uses the time limit, the thread count and the interrupt.
///
/// # Errors
/// If the file is not valid, a puzzle cannot be read or does not have exactly one solution, a puzzle would be too small
/// to read, or the run is stopped. An existing PDF is then left as it is.
pub fn book(
    path: impl AsRef<Path>,
    output: Output<'_>,
    limits: &Options,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<BookReport, Error> {
    run(path.as_ref(), output, limits, &mut Reporter::new(&mut on_event))
}

fn run(
    path: &Path,
    output: Output<'_>,
    limits: &Options,
    reporter: &mut Reporter<'_>,
) -> Result<BookReport, Error> {
    let began = Instant::now();
    let format = output.format().unwrap_or(PAGE_FORMATS[0].into());
    require!(
        PAGE_FORMATS.contains(&&*format),
        "a book cannot be written as .{format}: choose from .{}",
        PAGE_FORMATS.join(", .")
    );
    let book = BookFile::read(path)?;
    let check_path = |output: &Path| refuse_same_file(book.inputs().chain([path]), Some(output));
    output.path().map(check_path).transpose()?;
    let mut output = PageOutput::open(output, &format)?;
    reporter.send(Event::Ready);

    contents::check_sources(&book.sections)?;
    let mut collector = Collector::new(limits, began)?;
    let mut chapters = Vec::new();
    for (done, section) in (0..).zip(&book.sections) {
        let (total, remark) = (Some(book.sections.len() as u64), Some(section.heading.clone()));
        reporter.send(Event::Progress(&ProgressUpdate {
            elapsed: began.elapsed(),
            done,
            total,
            remark,
        }));
        let chapter = collector.collect(section, reporter)?;
        layout::check_fit(book.setup, &chapter)?;
        chapters.push(chapter);
    }
    let pages = layout::pages(&book, &chapters);
    if output.format.is_some() {
        (2..=pages.len()).try_for_each(|number| check_path(&output.path_of_page(number)?))?;
        let surplus = output.path_of_page(pages.len() + 1)?;
        if surplus.exists() {
            reporter.warning(&format!(
                "{} is left over, and is not a page of this book",
                surplus.display()
            ));
        }
    }
    let report = BookReport { pages: pages.len(), puzzles: collector.count(), seed: book.seed };
    let (stop, mut pages) = (limits.stop(began), pages.into_iter());
    let in_time = std::iter::from_fn(|| if stop.is_due() { None } else { pages.next() });
    output.write(in_time, DocumentInfo { title: &book.title, author: &book.author }, check_path)?;
    if pages.len() > 0 { Err(stopped()) } else { output.commit().map(|()| report) }
}

fn stopped() -> Error {
    ErrorKind::TimeLimit.error("the run was stopped before the book was complete")
}
