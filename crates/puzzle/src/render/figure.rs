//! Vector shapes and text, for pictures that are more than a grid of squares. Lengths are measured in squares.

use std::f32::consts::TAU;

use super::Rgb;
use super::font::{DIGIT_HEIGHT_EM, Font};

/// The number of corners of the polygon that stands for a circle.
const CIRCLE_CORNERS: usize = 48;
/// The length of each dash of a dashed line, and of each gap.
pub(super) const DASH_LENGTH: f32 = 0.07;

/// The distances from the left edge and from the top edge of a sheet.
pub type Point = (f32, f32);

/// How a line is drawn. Its ends and corners are round, unless it is dashed.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    /// The line's colour.
    pub colour: Rgb,
    /// The line's thickness.
    pub width: f32,
    /// Whether the line has gaps.
    pub is_dashed: bool,
}

impl Pen {
    /// Returns a pen that leaves no gaps.
    pub const fn solid(colour: Rgb, width: f32) -> Self {
        Self { colour, width, is_dashed: false }
    }
}

/// One element of a picture.
#[derive(Clone, Debug)]
pub enum Figure {
    /// Straight lines through some points. The shape is closed exactly if it is filled.
    Shape {
        /// The corners, in order.
        points: Vec<Point>,
        /// The colour of the inside.
        fill: Option<Rgb>,
        /// The pen that draws the lines.
        pen: Option<Pen>,
    },
    /// One line of text.
    Text {
        /// The left end of the baseline.
        start: Point,
        /// The font size.
        size: f32,
        /// The text itself.
        text: String,
        /// The weight of the letters.
        font: Font,
        /// The text's colour.
        ink: Rgb,
        /// Whether the text's middle, rather than its start, must stay in place if another font is used.
        is_centred: bool,
    },
}

impl Figure {
    /// Returns an open line.
    pub fn line(points: Vec<Point>, pen: Pen) -> Self {
        Self::Shape { points, fill: None, pen: Some(pen) }
    }

    /// Returns a regular polygon that has a corner directly to the right of its centre.
    pub fn polygon(
        (x, y): Point,
        radius: f32,
        corners: usize,
        fill: Rgb,
        pen: Option<Pen>,
    ) -> Self {
        let corner = |index: usize| {
            let (sine, cosine) = (TAU * index as f32 / corners as f32).sin_cos();
            (x + radius * cosine, y + radius * sine)
        };
        Self::Shape { points: (0..corners).map(corner).collect(), fill: Some(fill), pen }
    }

    /// Returns a filled circle.
    pub fn circle(centre: Point, radius: f32, fill: Rgb, pen: Option<Pen>) -> Self {
        Self::polygon(centre, radius, CIRCLE_CORNERS, fill, pen)
    }

    /// Returns an upright, filled square.
    pub fn square((x, y): Point, side: f32, fill: Rgb, pen: Option<Pen>) -> Self {
        let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
        Self::Shape {
            points: corners.map(|(right, down)| (x + side * right, y + side * down)).into(),
            fill: Some(fill),
            pen,
        }
    }

    /// Returns text whose baseline begins at `start`.
    pub fn text(start: Point, size: f32, text: String, ink: Rgb) -> Self {
        Self::Text { start, size, text, font: Font::Regular, ink, is_centred: false }
    }

    /// Returns digits or capital letters that are centred on a point.
    pub fn label((x, y): Point, size: f32, text: String, ink: Rgb) -> Self {
        let start = (x - size * Font::Regular.width(&text) / 2.0, y + size * DIGIT_HEIGHT_EM / 2.0);
        Self::Text { start, size, text, font: Font::Regular, ink, is_centred: true }
    }
}
