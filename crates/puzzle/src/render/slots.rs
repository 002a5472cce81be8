//! Divides an area of a page into equal slots, and draws a captioned sheet in each. Lengths are in points.

use super::{Align, Area, Font, Page, Sheet};

/// The gap between slots.
const GAP: f32 = 18.0;
/// The largest font size of a caption.
const CAPTION_SIZE: f32 = 11.0;
/// The space above each sheet for its caption.
const CAPTION_HEIGHT: f32 = 18.0;
/// The longest side of a square.
const MAX_SQUARE_SIDE: f32 = 54.0;

/// A sheet with the texts that are printed above it.
pub struct Captioned {
    /// The text on the left, such as the puzzle's number and title.
    pub caption: String,
    /// The text on the right, such as the puzzle's grade.
    pub label: String,
    /// The picture.
    pub sheet: Box<dyn Sheet>,
}

impl Captioned {
    /// Returns the width of both texts and the gap between them, as a multiple of the font size.
    fn text_width(&self) -> f32 {
        Font::Bold.width(&self.caption) + Font::Regular.width(&self.label) + 1.0
    }
}

/// An arrangement of slots in rows and columns.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    rows: usize,
    columns: usize,
}

impl Slots {
    /// Returns the arrangement of `count` slots in `area` that gives the largest squares to the sheet that fits worst.
    pub fn best(area: Area, count: usize, sheets: &[Captioned]) -> Self {
        let min_side = |slots: &Self| {
            sheets.iter().map(|item| slots.square_side(area, &*item.sheet)).fold(f32::MAX, f32::min)
        };
        let choices =
            (1..=count).rev().map(|columns| Self { rows: count.div_ceil(columns), columns });
        choices
            .max_by(|a, b| min_side(a).total_cmp(&min_side(b)))
            .unwrap_or(Self { rows: 1, columns: 1 })
    }

    fn slot(self, area: Area, index: usize) -> Area {
        let width = (area.width + GAP) / self.columns as f32 - GAP;
        let height = (area.height + GAP) / self.rows as f32 - GAP;
        Area {
            left: area.left + (index % self.columns) as f32 * (width + GAP),
            top: area.top + (index / self.columns) as f32 * (height + GAP),
            width,
            height,
        }
    }

    /// Returns the side of the sheet's squares when it is scaled to fit a slot.
    pub fn square_side(self, area: Area, sheet: &dyn Sheet) -> f32 {
        let (slot, (rows, columns)) = (self.slot(area, 0), sheet.size());
        (slot.width / columns as f32)
            .min((slot.height - CAPTION_HEIGHT) / rows as f32)
            .min(MAX_SQUARE_SIDE)
    }

    /// Returns the font size at which the item's caption and label fit side by side above its slot.
    pub fn caption_size(self, area: Area, item: &Captioned) -> f32 {
        CAPTION_SIZE.min(self.slot(area, 0).width / item.text_width())
    }

    /// Draws the sheets in the first slots, row by row.
    pub fn draw(self, page: &mut Page, area: Area, sheets: &[Captioned]) {
        for (index, item @ Captioned { caption, label, sheet }) in sheets.iter().enumerate() {
            let (slot, side) = (self.slot(area, index), self.square_side(area, &**sheet));
            let centred =
                |width: f32| Area { left: slot.left + (slot.width - width) / 2.0, width, ..slot };
            let picture = centred(side * sheet.size().1 as f32);
            page.draw_sheet(&**sheet, (picture.left, slot.top + CAPTION_HEIGHT), side);

            // The texts line up with the picture, unless they need more room than it has.
            let size = self.caption_size(area, item);
            let line = centred(picture.width.max(size * item.text_width()));
            page.write(caption, line, Font::Bold, size, Align::Left);
            page.write(label, line, Font::Regular, size, Align::Right);
        }
    }
}
