//! Lays out the answers at the back of a book, in rows that are as tight as is readable. Lengths are in points.

use portfolio_puzzle::render::{Align, Area, Captioned, Font, Page, min_readable_side};

use super::contents::Chapter;
use super::layout::{ANSWERS_HEADING, LINE_SPACING, Pager, write_wrapped};

/// The gap between two answers.
const GAP: f32 = 10.0;
const CAPTION_SIZE: f32 = 7.5;
/// The most lines in a caption. The rest of a longer title is left out.
const MAX_CAPTION_LINES: usize = 4;
const SUBHEADING_SIZE: f32 = 10.0;
/// The space for a section's heading above its first row.
const SUBHEADING_HEIGHT: f32 = 17.0;
/// An answer's digits are at least this multiple of the smallest readable size, unless the page is too narrow.
const DIGIT_SCALE: f32 = 1.15;
/// The side of a square that has no digit in it.
const PLAIN_SQUARE_SIDE: f32 = 4.5;
/// The most that an answer is enlarged to fill its column.
const MAX_ENLARGEMENT: f32 = 1.4;
/// The narrowest column, which leaves room for a caption.
const MIN_COLUMN_WIDTH: f32 = 60.0;

/// Answers that stand side by side.
struct Row<'a> {
    /// The section's heading, if this is its first row.
    subheading: Option<&'a str>,
    column_width: f32,
    /// The space above the answers for the longest caption.
    caption_height: f32,
    /// Each answer, with the side of its squares.
    answers: Vec<(&'a Captioned, f32)>,
}

impl Row<'_> {
    fn height(&self) -> f32 {
        let heights = self.answers.iter().map(|(answer, side)| side * answer.sheet.size().0 as f32);
        self.subheading.map_or(0.0, |_| SUBHEADING_HEIGHT)
            + self.caption_height
            + heights.fold(0.0, f32::max)
    }

    fn draw(&self, page: &mut Page, mut area: Area) {
        if let Some(heading) = self.subheading {
            page.write(
                heading,
                area.take_top(SUBHEADING_HEIGHT),
                Font::Bold,
                SUBHEADING_SIZE,
                Align::Left,
            );
        }
        for (index, (answer, side)) in self.answers.iter().enumerate() {
            let left = area.left + index as f32 * (self.column_width + GAP);
            let mut column = Area { left, width: self.column_width, ..area };
            for line in caption_lines(answer, self.column_width) {
                write_wrapped(page, &mut column, &line, Font::Bold, CAPTION_SIZE, Align::Left);
            }
            page.draw_sheet(&*answer.sheet, (left, area.top + self.caption_height), *side);
        }
    }
}

fn caption_lines(answer: &Captioned, width: f32) -> Vec<String> {
    Font::Bold
        .wrap(&answer.caption, width / CAPTION_SIZE)
        .into_iter()
        .take(MAX_CAPTION_LINES)
        .collect()
}

/// Divides a chapter's answers into rows of equal columns.
fn rows<'a>(chapter: &'a Chapter<'_>, body: Area) -> Vec<Row<'a>> {
    let usual_side = |answer: &Captioned| {
        (DIGIT_SCALE * min_readable_side(&*answer.sheet)).max(PLAIN_SQUARE_SIDE)
    };
    let answers = Vec::from_iter(chapter.answers.iter().map(|answer| (answer, usual_side(answer))));
    let widths = answers.iter().map(|(answer, side)| side * answer.sheet.size().1 as f32);
    let columns =
        (((body.width + GAP) / (widths.fold(MIN_COLUMN_WIDTH, f32::max) + GAP)) as usize).max(1);
    let column_width = (body.width + GAP) / columns as f32 - GAP;
    let row = |(index, answers): (usize, &[(&'a Captioned, f32)])| {
        let lines =
            answers.iter().map(|(answer, _)| caption_lines(answer, column_width).len()).max();
        let caption_height = (lines.unwrap_or(1) as f32 * LINE_SPACING + 0.2) * CAPTION_SIZE;
        let fitted = |&(answer, side): &(&'a Captioned, f32)| {
            let (height, width) = answer.sheet.size();
            let max_height = body.height - SUBHEADING_HEIGHT - caption_height;
            (
                answer,
                (MAX_ENLARGEMENT * side)
                    .min(column_width / width as f32)
                    .min(max_height / height as f32),
            )
        };
        let subheading = (index == 0).then_some(&chapter.section.heading[..]);
        Row {
            subheading,
            column_width,
            caption_height,
            answers: answers.iter().map(fitted).collect(),
        }
    };
    answers.chunks(columns).enumerate().map(row).collect()
}

/// Adds as many pages as the answers need.
pub(super) fn add_pages(pager: &mut Pager, chapters: &[Chapter<'_>]) {
    let body = pager.body();
    let mut rows = chapters.iter().flat_map(|chapter| rows(chapter, body)).peekable();
    let mut is_first = true;
    while let Some(first) = rows.next() {
        pager.add(ANSWERS_HEADING, std::mem::take(&mut is_first), |page, mut area| {
            let mut next = Some(first);
            while let Some(row) = next {
                row.draw(page, area.take_top(row.height() + GAP));
                next = rows.next_if(|row| row.height() <= area.height);
            }
        });
    }
}
