//! Lays out a book: the title page, the table of contents and the sections. Lengths are in points.

use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::render::{
    Align, Area, Font, MIN_FONT_SIZE, POINTS_PER_MILLIMETRE, Page, PageSetup, Slots,
};

use super::answers;
use super::contents::Chapter;
use super::file::BookFile;

const TITLE_SIZE: f32 = 28.0;
/// A title that needs more lines than this is set in the size of a heading.
const MAX_LARGE_TITLE_LINES: usize = 4;
const SUBTITLE_SIZE: f32 = 15.0;
const HEADING_SIZE: f32 = 16.0;
const TEXT_SIZE: f32 = 10.0;
/// The font size of the running head and of the page number.
const MARGINAL_SIZE: f32 = 9.0;
/// The distance between two lines of text, as a multiple of their font size.
pub(super) const LINE_SPACING: f32 = 1.35;

/// The space at the top of a page for the heading or the running head.
const HEADER_HEIGHT: f32 = 30.0;
/// The distance from the top of the header to the line under it.
const HEADER_RULE_OFFSET: f32 = 22.0;
const RULE_THICKNESS: f32 = 0.5;
/// The space at the bottom of a page for its number.
const FOOTER_HEIGHT: f32 = 22.0;
/// The height of one line of the table of contents.
const CONTENTS_LINE_HEIGHT: f32 = 20.0;
/// The width that the table of contents keeps for page numbers.
const CONTENTS_NUMBER_WIDTH: f32 = 36.0;
/// The fraction of the title page that lies above the title.
const TITLE_DROP: f32 = 0.28;

const CONTENTS_HEADING: &str = "Contents";
pub(super) const ANSWERS_HEADING: &str = "Answers";

/// Adds numbered pages to a book.
pub(super) struct Pager {
    setup: PageSetup,
    first_number: usize,
    pages: Vec<Page>,
    /// The heading and the first page of each part so far.
    parts: Vec<(String, usize)>,
}

impl Pager {
    fn new(setup: PageSetup, first_number: usize) -> Self {
        Self { setup, first_number, pages: Vec::new(), parts: Vec::new() }
    }

    /// Returns the area between the header and the footer of a page.
    pub(super) fn body(&self) -> Area {
        body(self.setup, self.first_number + self.pages.len())
    }

    /// Adds a page on which `draw` fills the body. The first page of a part shows its heading in large type, and the
    /// others show it as a running head.
    pub(super) fn add(
        &mut self,
        heading: &str,
        is_first: bool,
        draw: impl FnOnce(&mut Page, Area),
    ) {
        let number = self.first_number + self.pages.len();
        let (mut page, mut area) = (Page::new(self.setup.paper), self.setup.printable_area(number));
        let outer = if number % 2 == 1 { Align::Right } else { Align::Left };
        page.write(
            &number.to_string(),
            area.take_bottom(MARGINAL_SIZE),
            Font::Regular,
            MARGINAL_SIZE,
            outer,
        );
        let mut header = area.take_top(HEADER_RULE_OFFSET);
        if is_first {
            page.write(heading, header, Font::Bold, HEADING_SIZE, Align::Left);
            page.bookmark = Some(heading.into());
            self.parts.push((heading.into(), number));
        } else {
            header.take_top(HEADING_SIZE - MARGINAL_SIZE);
            page.write(heading, header, Font::Regular, MARGINAL_SIZE, outer);
        }
        page.rule(area, RULE_THICKNESS);
        draw(&mut page, self.body());
        self.pages.push(page);
    }
}

fn body(setup: PageSetup, number: usize) -> Area {
    let mut area = setup.printable_area(number);
    area.take_top(HEADER_HEIGHT);
    area.take_bottom(FOOTER_HEIGHT);
    area
}

/// Writes `text` at the top of `area`, wrapped to its width, and removes the space that it takes from the area.
pub(super) fn write_wrapped(
    page: &mut Page,
    area: &mut Area,
    text: &str,
    font: Font,
    size: f32,
    align: Align,
) {
    for line in font.wrap(text, area.width / size) {
        page.write(&line, area.take_top(LINE_SPACING * size), font, size, align);
    }
}

/// Writes a section's text, in which a blank line separates paragraphs. Returns the area that is left.
fn write_introduction(page: &mut Page, mut area: Area, text: &str) -> Area {
    for paragraph in text.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()) {
        write_wrapped(page, &mut area, paragraph, Font::Regular, TEXT_SIZE, Align::Left);
        area.take_top(TEXT_SIZE / 2.0);
    }
    area
}

/// Returns the slots for `per_page` puzzles, and the area that the section's text leaves on its first page.
fn slots_for(setup: PageSetup, chapter: &Chapter<'_>, per_page: usize) -> (Slots, Area) {
    let area = write_introduction(&mut Page::new(setup.paper), body(setup, 1), &chapter.text);
    (Slots::best(area, per_page, &chapter.puzzles), area)
}

/// Fails if a puzzle would be too small to read or to write in. The error says how many would fit on a page.
pub(super) fn check_fit(setup: PageSetup, chapter: &Chapter<'_>) -> Result<(), Error> {
    let first_misfit = |per_page: usize| {
        let (slots, first_area) = slots_for(setup, chapter, per_page);
        chapter.puzzles.iter().zip(&chapter.min_sides).enumerate().find_map(
            |(index, (puzzle, &needed))| {
                let side = slots.square_side(
                    if index < per_page { first_area } else { body(setup, 1) },
                    &*puzzle.sheet,
                );
                (side < needed).then_some((
                    index + 1,
                    [side.max(0.0), needed].map(|side| side / POINTS_PER_MILLIMETRE),
                ))
            },
        )
    };
    let per_page = chapter.section.per_page;
    let Some((number, [side, needed])) = first_misfit(per_page) else {
        return check_texts(setup, chapter);
    };
    let advice = match (1..per_page).rev().find(|&count| first_misfit(count).is_none()) {
        Some(1) => "set `per_page` to 1".into(),
        Some(count) => format!("set `per_page` to {count} or less"),
        None if chapter.section.text.is_empty() => "use larger paper or a smaller `size`".into(),
        None => "use larger paper, a smaller `size` or a shorter `text`".into(),
    };
    Err(Error::options(chapter.section.place.locate(format!(
        "puzzle {number} of the section would be too small to read, with squares of {side:.1} mm where it needs {needed:.1} mm: {advice}"
    ))))
}

/// Fails if the heading, or the texts above a puzzle, would have to shrink too far to fit on one line.
fn check_texts(setup: PageSetup, chapter: &Chapter<'_>) -> Result<(), Error> {
    let (section, (slots, area)) =
        (chapter.section, slots_for(setup, chapter, chapter.section.per_page));
    require!(
        TEXT_SIZE * Font::Bold.width(&section.heading) <= area.width,
        "{}",
        section.place.locate("the heading is too long for the page: move some of it to `text`")
    );
    let cramped =
        chapter.puzzles.iter().position(|puzzle| slots.caption_size(area, puzzle) < MIN_FONT_SIZE);
    cramped.map_or(Ok(()), |index| {
        let cause = format!("the title and the label of puzzle {} of the section would be too small to read: shorten them, or lower `per_page`", index + 1);
        Err(Error::options(section.place.locate(cause)))
    })
}

/// Returns all the pages of a book whose chapters have passed [`check_fit`].
pub(super) fn pages(book: &BookFile, chapters: &[Chapter<'_>]) -> Vec<Page> {
    let setup = book.setup;
    let lines_per_page = (body(setup, 1).height / CONTENTS_LINE_HEIGHT) as usize;
    let mut main = Pager::new(setup, 2 + (chapters.len() + 1).div_ceil(lines_per_page));
    for chapter in chapters {
        let section = chapter.section;
        let (slots, _) = slots_for(setup, chapter, section.per_page);
        for (index, puzzles) in chapter.puzzles.chunks(section.per_page).enumerate() {
            main.add(&section.heading, index == 0, |page, area| {
                let area =
                    write_introduction(page, area, if index == 0 { &chapter.text } else { "" });
                slots.draw(page, area, puzzles);
            });
        }
    }
    answers::add_pages(&mut main, chapters);

    let mut contents = Pager::new(setup, 2);
    for (index, parts) in main.parts.chunks(lines_per_page).enumerate() {
        contents.add(CONTENTS_HEADING, index == 0, |page, mut area| {
            for (heading, number) in parts {
                let line = area.take_top(CONTENTS_LINE_HEIGHT);
                let left = Area { width: line.width - CONTENTS_NUMBER_WIDTH, ..line };
                page.write(heading, left, Font::Regular, TEXT_SIZE, Align::Left);
                page.write(&number.to_string(), line, Font::Regular, TEXT_SIZE, Align::Right);
            }
        });
    }
    std::iter::once(title_page(book)).chain(contents.pages).chain(main.pages).collect()
}

fn title_page(book: &BookFile) -> Page {
    let (mut page, mut area) = (Page::new(book.setup.paper), book.setup.printable_area(1));
    let is_long =
        Font::Bold.wrap(&book.title, area.width / TITLE_SIZE).len() > MAX_LARGE_TITLE_LINES;
    let title_size = if is_long { HEADING_SIZE } else { TITLE_SIZE };
    let spare = write_title(&mut Page::new(book.setup.paper), area, book, title_size).height;
    area.take_top((TITLE_DROP * area.height).min(spare.max(0.0)));
    write_title(&mut page, area, book, title_size);
    page
}

/// Writes the title, the subtitle and the author. Returns the area that is left.
fn write_title(page: &mut Page, mut area: Area, book: &BookFile, title_size: f32) -> Area {
    let BookFile { title, subtitle, author, .. } = book;
    // The narrowest width that needs no more lines gives lines of even length.
    let lines_at = |width: f32| Font::Bold.wrap(title, width / title_size);
    let mut widths = (1..=area.width as u32).map(|width| width as f32);
    let width = widths.find(|&width| lines_at(width).len() == lines_at(area.width).len());
    for line in lines_at(width.unwrap_or(area.width)) {
        page.write(
            &line,
            area.take_top(LINE_SPACING * title_size),
            Font::Bold,
            title_size,
            Align::Centre,
        );
    }
    for (text, gap) in [(subtitle, SUBTITLE_SIZE), (author, 2.0 * title_size)] {
        area.take_top(gap);
        write_wrapped(page, &mut area, text, Font::Regular, SUBTITLE_SIZE, Align::Centre);
    }
    area
}
