//! Draws a variant: its grid, its clues in their customary forms, and its rules in words underneath.

mod clues;

pub(crate) use clues::line_colour;
use itertools::Itertools;
use portfolio_puzzle::render::{BLACK, Figure, Font, Pen, Point, Rgb, WHITE};
use portfolio_variants::geometry::{EDGE_STEPS, moved, position};
use portfolio_variants::{Layout, Rule, Variant};

const THIN_LINE: Pen = Pen::solid(BLACK, 0.015);
const BORDER: Pen = Pen::solid(BLACK, 0.07);
/// The font size of a digit, as a fraction of a cell.
const DIGIT_SIZE: f32 = 0.62;
/// The font size of the rules, as a fraction of the picture's width.
const RULE_SIZE_RATIO: f32 = 0.031;
/// The distance between two lines of the rules, as a multiple of their font size.
const LINE_SPACING: f32 = 1.35;

/// What is written in a cell, apart from its clues.
pub(crate) struct CellContent {
    /// The digit, or 0 if there is none.
    pub(crate) digit: u8,
    pub(crate) ink: Rgb,
    /// The colour of the cell, unless a clue shades it.
    pub(crate) fill: Rgb,
    /// The digits to write in small type.
    pub(crate) candidates: Vec<u32>,
}

/// The figures of a picture, in layers from the bottom to the top. Coordinates are in cells.
pub(crate) struct Canvas {
    side: usize,
    /// The space on each side of the grid, for clues outside it.
    margin: usize,
    shading: Vec<Figure>,
    /// The thick lines and the shapes that the grid's own lines cross.
    lines: Vec<Figure>,
    /// The dots, the numbers and whatever else lies over the grid's lines.
    marks: Vec<Figure>,
}

/// Returns the space that a puzzle needs on each side of its grid, in cells.
pub(crate) fn margin(variant: &Variant) -> usize {
    usize::from(variant.clues().iter().any(|clue| clue.rule.layout() == Layout::Outside))
}

/// Draws the grid, its clues and what the cells hold.
pub(crate) fn draw_grid(variant: &Variant, cells: &[CellContent]) -> Vec<Figure> {
    let (side, margin) = (variant.side(), margin(variant));
    let mut canvas =
        Canvas { side, margin, shading: Vec::new(), lines: Vec::new(), marks: Vec::new() };
    for (cell, content) in cells.iter().enumerate().filter(|(_, content)| content.fill != WHITE) {
        canvas.shade(cell, content.fill);
    }
    variant.clues().iter().for_each(|clue| canvas.draw_clue(variant, clue));

    let mut figures =
        [std::mem::take(&mut canvas.shading), std::mem::take(&mut canvas.lines)].concat();
    let (near, far) = (margin as f32, (margin + side) as f32);
    for offset in (margin..=margin + side).map(|offset| offset as f32) {
        figures.push(Figure::line(vec![(near, offset), (far, offset)], THIN_LINE));
        figures.push(Figure::line(vec![(offset, near), (offset, far)], THIN_LINE));
    }
    for (cell, step) in (0..side * side).cartesian_product(EDGE_STEPS) {
        let regions = variant.regions();
        if moved(side, cell, step)
            .is_none_or(|other| other > cell && regions[other] != regions[cell])
        {
            figures.push(Figure::line(canvas.edge(cell, step, 0.5, [0.5; 2]), BORDER));
        }
    }
    figures.append(&mut canvas.marks);
    for (cell, content) in cells.iter().enumerate() {
        let centre = canvas.centre(cell);
        if content.digit > 0 {
            figures.push(Figure::label(centre, DIGIT_SIZE, content.digit.to_string(), content.ink));
        } else {
            figures.extend(small_digits(centre, side, &content.candidates, content.ink));
        }
    }
    figures
}

/// Writes each digit at its own place in the cell, as pencil marks are written.
fn small_digits(
    (x, y): Point,
    side: usize,
    digits: &[u32],
    ink: Rgb,
) -> impl Iterator<Item = Figure> {
    let columns = (side - 1).isqrt() + 1;
    let pitch = 0.72 / columns as f32;
    digits.iter().map(move |&digit| {
        let offset = |index: usize| (index as f32 - (columns - 1) as f32 / 2.0) * pitch;
        let place = digit as usize - 1;
        let size = if side > 9 { 0.7 * pitch } else { pitch };
        Figure::label(
            (x + offset(place % columns), y + offset(place / columns)),
            size,
            digit.to_string(),
            ink,
        )
    })
}

/// States the variant's rules in words.
pub(crate) fn rules_text(variant: &Variant) -> String {
    let side = variant.side();
    let units = if variant.region_cells().is_empty() {
        "row and column"
    } else {
        "row, column and outlined region"
    };
    let basic = format!("Each {units} holds the digits 1 to {side} once.");
    let rules =
        variant.clues().iter().map(|clue| clue.rule).dedup().filter(|&rule| rule != Rule::Given);
    [&basic[..]].into_iter().chain(rules.map(|rule| statement(variant, rule) as &str)).join(" ")
}

/// Returns a rule in words, without the cases that the puzzle does not have.
fn statement(variant: &Variant, rule: Rule) -> &'static str {
    let has_only = |rule, value| variant.clues_of(rule).all(|clue| clue.value() == value);
    match rule {
        Rule::Difference if has_only(rule, 1) => "The digits at a white dot are consecutive.",
        Rule::Ratio if has_only(rule, 2) => "One digit at a black dot is twice the other.",
        Rule::NegativeRatio if has_only(Rule::Ratio, 2) => {
            "Where there is no dot, neither neighbour is twice the other."
        }
        Rule::Cage if variant.clues_of(rule).all(|clue| !clue.values.is_empty()) => {
            "The digits in a cage do not repeat, and sum to the number in its corner."
        }
        _ => rule.statement(),
    }
}

/// Writes the rules under a grid whose picture is `width` cells wide and high. Also returns the height of the text.
pub(crate) fn draw_rules(variant: &Variant, width: f32) -> (Vec<Figure>, f32) {
    let size = RULE_SIZE_RATIO * width;
    let lines = Font::Regular.wrap(&rules_text(variant), width / size);
    let baseline = |index: usize| size * LINE_SPACING * (index as f32 + 1.3);
    let height = baseline(lines.len());
    let figure = |(index, text)| Figure::text((0.0, width + baseline(index)), size, text, BLACK);
    (lines.into_iter().enumerate().map(figure).collect(), height)
}

impl Canvas {
    /// Returns the centre of the square at a row and column, which may be outside the grid.
    fn centre_at(&self, (row, column): (isize, isize)) -> Point {
        let offset = self.margin as f32 + 0.5;
        (column as f32 + offset, row as f32 + offset)
    }

    fn centre(&self, cell: usize) -> Point {
        self.centre_at(position(self.side, cell))
    }

    /// Returns a segment parallel to the edge of `cell` that `(down, right)` points to, at `distance` from the cell's
    /// centre. From its middle it extends `lengths[0]` towards the row and column offset `(right, down)`, and
    /// `lengths[1]` the other way.
    fn edge(
        &self,
        cell: usize,
        (down, right): (isize, isize),
        distance: f32,
        lengths: [f32; 2],
    ) -> Vec<Point> {
        let ((x, y), down, right) = (self.centre(cell), down as f32, right as f32);
        let end = |length: f32| {
            (x + right * distance + down * length, y + down * distance + right * length)
        };
        vec![end(lengths[0]), end(-lengths[1])]
    }

    fn shade(&mut self, cell: usize, fill: Rgb) {
        self.shading.push(Figure::square(self.centre(cell), 1.0, fill, None));
    }
}
