//! Reserves time for drawing pictures.
//!
//! Pictures can be drawn only after the search, but within the same time limit. So the drawing time is estimated as
//! each instance is read, and the search ends that much earlier. Once the estimate grows too large, reading stops.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use portfolio_puzzle::Entries;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::render::{PictureFormat, count_noun, drawing_time};
use portfolio_race::{Flag, Options, OutputBacklog};

use super::registry::Builtin;

/// The fraction of the time limit that drawing may take.
const MAX_DRAWING_FRACTION: f64 = 0.75;

/// If the pictures prove too slow within this first fraction of the time limit, the call fails. Later, the search so
/// far is worth keeping, so only the reading stops.
const EARLY_FAILURE_FRACTION: f64 = 0.1;

/// The time reserved for the pictures of one call. Clones share the same estimate.
#[derive(Clone)]
pub(super) struct DrawingBudget {
    formats: Vec<PictureFormat>,
    /// Whether every generation is drawn, rather than only the answer.
    has_frames: bool,
    limit: Option<Duration>,
    began: Instant,
    backlog: OutputBacklog,
    abort: Flag,
    estimate: Arc<Mutex<Estimate>>,
}

/// The size and drawing time of one page that holds the sheets of all the instances so far, one below the other.
#[derive(Default)]
struct Estimate {
    sheets: usize,
    rows: usize,
    columns: usize,
    /// The number of squares on the sheets, without the space around them.
    squares: usize,
    /// Whether any sheet is drawn as figures, which need more pixels.
    has_figures: bool,
    /// The time to build the sheets, which is needed once per format.
    preparation: Duration,
    /// The time added to the backlog so far, for building and drawing in all formats.
    reserved: Duration,
    is_full: bool,
    refusal: Option<Error>,
}

impl DrawingBudget {
    pub(super) fn new(
        formats: impl Iterator<Item = &'static str>,
        history: bool,
        options: &Options,
    ) -> Self {
        let formats = Vec::from_iter(formats.filter_map(PictureFormat::named));
        Self {
            has_frames: history || formats.contains(&PictureFormat::Gif),
            formats,
            limit: options.time_limit,
            began: Instant::now(),
            backlog: options.job.backlog.clone().unwrap_or_default(),
            abort: options.job.abort.clone(),
            estimate: Arc::default(),
        }
    }

    /// Passes entries through until there would be no time to draw the next one.
    pub(super) fn admit<P: Builtin>(&self, entries: Entries<P>) -> Entries<P> {
        let Some(limit) = self.limit.filter(|_| !self.formats.is_empty()) else { return entries };
        let budget = self.clone();
        Box::new(entries.take_while(move |(_, instance)| {
            let Ok(instance) = instance else { return true };
            let ((rows, columns), preparation) = P::forecast_sheet(instance);
            let frames = if budget.has_frames { P::forecast_frames(instance) } else { 1 };
            let has_figures = budget.formats.contains(&PictureFormat::Png)
                && P::sheet(instance, [None; 2]).is_some_and(|sheet| sheet.figures().is_some());
            budget.reserve((rows * frames as usize, columns), has_figures, preparation, limit)
        }))
    }

    /// Adds a sheet to the estimate, and returns whether there is time to draw it.
    fn reserve(
        &self,
        (rows, columns): (usize, usize),
        has_figures: bool,
        preparation: Duration,
        limit: Duration,
    ) -> bool {
        let page = &mut *self.estimate.lock();
        page.sheets += 1;
        page.has_figures |= has_figures;
        page.rows += rows + 1;
        page.columns = page.columns.max(columns + 2);
        page.squares += rows * columns;
        page.preparation += preparation;
        let time = |&format: &PictureFormat| {
            page.preparation
                + drawing_time(format, page.squares, (page.rows, page.columns), page.has_figures)
        };
        // The estimate can fall, because a longer PNG gets smaller squares.
        let total = self.formats.iter().map(time).sum::<Duration>().max(page.reserved);
        page.is_full = total > limit.mul_f64(MAX_DRAWING_FRACTION);
        if !page.is_full {
            self.backlog.add(total - page.reserved);
            page.reserved = total;
        } else if self.began.elapsed() < limit.mul_f64(EARLY_FAILURE_FRACTION) || page.sheets == 1 {
            page.refusal = Some(Error::options(format!(
                "drawing the first {} alone takes about {:.1} s, which leaves too little of the time limit: raise the limit, or use a text format",
                count_noun(page.sheets, "answer"),
                total.as_secs_f64()
            )));
            self.abort.raise();
        }
        !page.is_full
    }

    /// Returns whether reading was stopped for lack of drawing time.
    pub(super) fn is_full(&self) -> bool {
        self.estimate.lock().is_full
    }

    /// Returns the error that the call must fail with, if the pictures proved too slow early on.
    pub(super) fn refusal(&self) -> Option<Error> {
        self.estimate.lock().refusal.clone()
    }
}
