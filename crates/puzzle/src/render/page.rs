//! A page that has been laid out, ready to be written as PDF, SVG or PNG. Lengths are in points.

use super::font::Font;
use super::squares::figures_of;
use super::{Area, BLACK, Figure, Paper, Pen, Point, Sheet};

/// The smallest font size that can be read in print.
pub const MIN_FONT_SIZE: f32 = 5.0;

/// Where a line of text stands within its area.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// Figures that share a coordinate system.
pub(super) struct Group {
    /// The point on the page that the figures are measured from.
    pub(super) origin: Point,
    /// The number of points in one of the figures' units.
    pub(super) scale: f32,
    pub(super) figures: Vec<Figure>,
}

/// One page of a document.
pub struct Page {
    pub(super) paper: Paper,
    pub(super) groups: Vec<Group>,
    /// The name under which a PDF reader lists the page.
    pub bookmark: Option<String>,
    /// The smallest font size in any sheet on the page. It is infinite if they have no text.
    pub smallest_digits: f32,
}

impl Page {
    /// Returns an empty page.
    pub fn new(paper: Paper) -> Self {
        Self { paper, groups: Vec::new(), bookmark: None, smallest_digits: f32::INFINITY }
    }

    /// Draws a sheet with its top left corner at `origin`, and with squares that are `side` wide.
    pub fn draw_sheet(&mut self, sheet: &dyn Sheet, origin: Point, side: f32) {
        let figures = figures_of(sheet, side);
        self.smallest_digits = self.smallest_digits.min(side * smallest_size(&figures));
        self.groups.push(Group { origin, scale: side, figures });
    }

    /// Writes one line of black text at the top of `area`, in a smaller size if it would not fit otherwise.
    pub fn write(&mut self, text: &str, area: Area, font: Font, size: f32, align: Align) {
        let size = size.min(area.width / font.width(text));
        let slack = area.width - size * font.width(text);
        let indent = match align {
            Align::Left => 0.0,
            Align::Centre => slack / 2.0,
            Align::Right => slack,
        };
        let text = Figure::Text {
            start: (indent, size),
            size,
            text: text.into(),
            font,
            ink: BLACK,
            is_centred: false,
        };
        self.groups.push(Group { origin: (area.left, area.top), scale: 1.0, figures: vec![text] });
    }

    /// Draws a line along the top of `area`.
    pub fn rule(&mut self, area: Area, thickness: f32) {
        let line = Figure::line(vec![(0.0, 0.0), (area.width, 0.0)], Pen::solid(BLACK, thickness));
        self.groups.push(Group { origin: (area.left, area.top), scale: 1.0, figures: vec![line] });
    }
}

fn smallest_size(figures: &[Figure]) -> f32 {
    let size = |figure: &Figure| {
        if let Figure::Text { size, .. } = figure { *size } else { f32::INFINITY }
    };
    figures.iter().map(size).fold(f32::INFINITY, f32::min)
}

/// Returns the smallest side of a square at which all of the sheet's text has [`MIN_FONT_SIZE`].
pub fn min_readable_side(sheet: &dyn Sheet) -> f32 {
    MIN_FONT_SIZE / smallest_size(&figures_of(sheet, 1.0))
}
