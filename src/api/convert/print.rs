//! Arranges sheets on pages, or one below another in a single picture, and writes them.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use portfolio_puzzle::error::Error;
use portfolio_puzzle::option;
use portfolio_puzzle::render::{
    Captioned, DocumentInfo, MIN_FONT_SIZE, Page, PageSetup, Sheet, Slots, Titled, write_pictures,
};
use portfolio_race::Stop;

use super::ConvertOptions;
use super::sheets::Sheets;
use crate::api::event::Reporter;
use crate::api::pages::PageOutput;
use crate::api::sources::Sources;

/// The time that drawing may take even after the stop, so that a booklet is still complete if the search for its
/// solutions used up the time limit.
const MIN_DRAWING_TIME: Duration = Duration::from_secs(2);

/// Writes the sheets, as far as `stop` allows. Returns how many were left out.
pub(super) fn print(
    mut output: PageOutput<'_>,
    Sheets { puzzles, answers }: Sheets,
    options: &ConvertOptions,
    sources: &Sources,
    stop: &Stop,
    reporter: &mut Reporter<'_>,
) -> Result<usize, Error> {
    if let (Some(format), None) = (output.format, options.per_page) {
        let titled = |item: Captioned| Box::new(Titled(item.caption, item.sheet)) as Box<dyn Sheet>;
        let sheets = Vec::from_iter(puzzles.into_iter().chain(answers).map(titled));
        write_pictures(&mut output.out, format, &sheets).map_err(Error::output)?;
        return output.commit().map(|()| 0);
    }
    let (began, per_page) = (Instant::now(), options.per_page.map_or(1, NonZeroUsize::get));
    let setup = PageSetup { paper: options.paper, binding_margin: options.binding_margin };
    let (mut left_out, mut smallest_digits) = (puzzles.len() + answers.len(), f32::INFINITY);
    let lay_out = |(number, sheets): (usize, &[Captioned])| {
        let (mut page, area) = (Page::new(setup.paper), setup.printable_area(number));
        Slots::best(area, per_page, sheets).draw(&mut page, area, sheets);
        left_out -= sheets.len();
        smallest_digits = smallest_digits.min(page.smallest_digits);
        page
    };
    let pages = (1..).zip(puzzles.chunks(per_page).chain(answers.chunks(per_page)));
    let pages = pages.take_while(|_| began.elapsed() < MIN_DRAWING_TIME || !stop.is_due());
    output.write(pages.map(lay_out), DocumentInfo::default(), |path: &Path| {
        sources.refuse_to_replace(Some(path))
    })?;
    output.commit()?;
    if smallest_digits < MIN_FONT_SIZE {
        reporter.warning(&format!(
            "some digits are only {smallest_digits:.1} points high, which is too small to read in print: check {} and {}",
            option("per_page"),
            option("paper")
        ));
    }
    Ok(left_out)
}
