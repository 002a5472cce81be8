//! Draws each kind of clue as setters customarily do. A rule's statement names the colour or the shape used here.

use itertools::Itertools;
use portfolio_puzzle::render::{BLACK, Figure, Font, Pen, Point, Rgb, WHITE};
use portfolio_variants::geometry::{EDGE_STEPS, moved};
use portfolio_variants::{Clue, Layout, Rule, Variant};

use super::Canvas;

const GREY: Rgb = [205; 3];
const DARK_GREY: Rgb = [125; 3];
const OUTLINE: Pen = Pen::solid(BLACK, 0.02);
const ARROW: Pen = Pen::solid(DARK_GREY, 0.05);
const CAGE: Pen = Pen { is_dashed: true, ..Pen::solid(BLACK, 0.022) };

/// The width of a thick line, in cells.
const LINE_WIDTH: f32 = 0.26;
/// The radius of a bulb, in cells.
const BULB_RADIUS: f32 = 0.38;
/// The distance from a cage's outline to the edges of its cells.
const CAGE_INSET: f32 = 0.09;
/// The font size of a cage's sum and of other small numbers, in cells.
const SMALL_SIZE: f32 = 0.26;

/// The colours of extra regions, which are used in turn.
const REGION_COLOURS: [Rgb; 4] = [[222; 3], [205, 225, 240], [240, 228, 200], [215, 236, 215]];

/// Returns the colour of a clue that is drawn as a line, or `None` for any other clue.
pub(crate) fn line_colour(clue: &Clue, side: usize) -> Option<Rgb> {
    Some(match clue.rule {
        Rule::Thermometer | Rule::Palindrome => GREY,
        Rule::Between => [165; 3],
        Rule::SlowThermometer => [150, 185, 245],
        Rule::Lockout => [170, 190, 239],
        Rule::Renban => [230, 150, 240],
        Rule::Nabner => [228, 222, 120],
        Rule::Whispers if clue.value() as usize == side.div_ceil(2) => [125, 230, 125],
        Rule::Whispers => [255, 175, 70],
        Rule::RegionSum => [120, 215, 255],
        Rule::Entropic => [255, 204, 170],
        Rule::Modular => [90, 200, 195],
        Rule::DoubleArrow => [205, 95, 150],
        Rule::Zipper => [205, 185, 240],
        _ => return None,
    })
}

impl Canvas {
    pub(super) fn draw_clue(&mut self, variant: &Variant, clue: &Clue) {
        let points = clue.cells.iter().map(|&cell| self.centre(cell)).collect_vec();
        let count = points.len().max(1) as f32;
        let middle = points
            .iter()
            .fold((0.0, 0.0), |sum, point| (sum.0 + point.0 / count, sum.1 + point.1 / count));
        let number = variant.clues_of(clue.rule).take_while(|&other| other != clue).count();
        let value = clue.value().to_string();
        match clue.rule {
            _ if let Some(colour) = line_colour(clue, self.side) => {
                self.draw_line(clue, points, colour)
            }
            _ if clue.rule.layout() == Layout::Outside => self.draw_outside(clue),
            Rule::Odd => self.lines.push(Figure::circle(middle, BULB_RADIUS, GREY, None)),
            Rule::Even => self.lines.push(Figure::square(middle, 2.0 * BULB_RADIUS, GREY, None)),
            Rule::Minimum | Rule::Maximum => self.draw_extreme(variant, clue),
            Rule::RowIndexer => self.tint(middle, 1.0, [195, 222, 250]),
            Rule::ColumnIndexer => self.tint(middle, 0.8, [250, 195, 195]),
            Rule::BoxIndexer => self.tint(middle, 0.6, [195, 238, 195]),
            Rule::Difference | Rule::Ratio => {
                let (fill, ink, usual) =
                    if clue.rule == Rule::Ratio { (BLACK, WHITE, 2) } else { (WHITE, BLACK, 1) };
                let is_numbered = clue.value() != usual;
                self.marks.push(Figure::circle(
                    middle,
                    if is_numbered { 0.16 } else { 0.12 },
                    fill,
                    Some(OUTLINE),
                ));
                self.marks.extend(is_numbered.then(|| Figure::label(middle, 0.22, value, ink)));
            }
            Rule::Xv => {
                self.marks.push(Figure::circle(middle, 0.17, WHITE, None));
                self.marks.push(Figure::label(
                    middle,
                    0.34,
                    if clue.value() == 10 { "X" } else { "V" }.into(),
                    BLACK,
                ));
            }
            Rule::Cage => {
                self.outline(&clue.cells, CAGE);
                if !clue.values.is_empty() {
                    self.write_in_corner(clue.cells[0], value);
                }
            }
            Rule::ExtraRegion => {
                let colour = REGION_COLOURS[number % REGION_COLOURS.len()];
                clue.cells.iter().for_each(|&cell| self.shade(cell, colour));
                self.outline(&clue.cells, Pen::solid(colour.map(|channel| channel - 70), 0.02));
            }
            Rule::Quadruple => {
                self.marks.push(Figure::circle(middle, 0.27, WHITE, Some(OUTLINE)));
                let rows = clue.values.chunks(2).map(|row| row.iter().join(" ")).collect_vec();
                for (index, row) in rows.iter().enumerate() {
                    let y = middle.1 + 0.19 * (index as f32 - (rows.len() - 1) as f32 / 2.0);
                    self.marks.push(Figure::label(
                        (middle.0, y),
                        (0.38 / Font::Regular.width(row)).min(0.2),
                        row.clone(),
                        BLACK,
                    ));
                }
            }
            Rule::Clone => {
                for shape in clue.cells.chunks(clue.cells.len() / 2) {
                    shape.iter().for_each(|&cell| self.shade(cell, [236, 226, 244]));
                    self.outline(shape, Pen::solid([150, 120, 180], 0.02));
                    self.write_in_corner(shape[0], char::from(b'A' + (number % 26) as u8).into());
                }
            }
            Rule::Arrow => self.draw_arrow(points.split_at(clue.value() as usize)),
            Rule::RisingDiagonal | Rule::FallingDiagonal => {
                let (near, far) = (self.margin as f32, (self.margin + self.side) as f32);
                let (left, right) =
                    if clue.rule == Rule::RisingDiagonal { (far, near) } else { (near, far) };
                self.lines.push(Figure::line(
                    vec![(near, left), (far, right)],
                    Pen::solid([60, 170, 230], 0.035),
                ));
            }
            // Digits are drawn with the cells' contents, and the other rules are only stated in words.
            _ => {}
        }
    }

    /// Colours a square around a cell's centre. Each kind of clue has its own size, so several colours stay visible.
    fn tint(&mut self, centre: Point, size: f32, fill: Rgb) {
        self.shading.push(Figure::square(centre, size, fill, None));
    }

    fn draw_line(&mut self, clue: &Clue, points: Vec<Point>, colour: Rgb) {
        let ends = [points[0], points[points.len() - 1]];
        let has_end_shapes = matches!(clue.rule, Rule::Between | Rule::DoubleArrow | Rule::Lockout);
        let (pen, rim) = (
            Pen::solid(colour, if has_end_shapes { 0.1 } else { LINE_WIDTH }),
            Some(Pen::solid(colour, 0.05)),
        );
        // The line goes beneath all the others, so that it never covers another line's bulb or end circle.
        self.lines.insert(0, Figure::line(points.clone(), pen));
        match clue.rule {
            Rule::Thermometer | Rule::SlowThermometer => {
                self.lines.push(Figure::circle(ends[0], BULB_RADIUS, colour, None))
            }
            Rule::Between | Rule::DoubleArrow => {
                self.lines.extend(ends.map(|end| Figure::circle(end, BULB_RADIUS, WHITE, rim)))
            }
            Rule::Lockout => self.lines.extend(ends.map(|end| {
                Figure::polygon(
                    end,
                    0.44,
                    4,
                    [231, 230, 255],
                    Some(Pen::solid([70, 70, 220], 0.03)),
                )
            })),
            Rule::Whispers if clue.value() as usize != self.side.div_ceil(2) => {
                let at = towards(points[0], points[1.min(points.len() - 1)], 0.5);
                self.marks.push(Figure::circle(at, 0.14, colour, None));
                self.marks.push(Figure::label(at, 0.22, clue.value().to_string(), BLACK));
            }
            _ => {}
        }
    }

    fn draw_arrow(&mut self, (bulb, line): (&[Point], &[Point])) {
        let (before, end) = (line[line.len() - 2], line[line.len() - 1]);
        let tip = towards(end, before, -0.15);
        self.lines.insert(0, Figure::line([line, &[tip]].concat(), ARROW));
        self.lines.insert(0, Figure::line(chevron(before, tip, 0.2), ARROW));
        // A bulb is a thick line with a slightly thinner white line on top, which gives a pill its shape.
        for (colour, radius) in [(DARK_GREY, BULB_RADIUS + 0.025), (WHITE, BULB_RADIUS - 0.025)] {
            self.lines.push(match bulb {
                [centre] => Figure::circle(*centre, radius, colour, None),
                _ => Figure::line(bulb.to_vec(), Pen::solid(colour, 2.0 * radius)),
            });
        }
    }

    /// Draws a minimum or a maximum, with a chevron towards or away from each neighbour that it is compared with.
    fn draw_extreme(&mut self, variant: &Variant, clue: &Clue) {
        let (cell, centre) = (clue.cells[0], self.centre(clue.cells[0]));
        self.shade(cell, [222; 3]);
        let neighbours = EDGE_STEPS.into_iter().filter_map(|step| moved(self.side, cell, step));
        for other in neighbours
            .filter(|&other| variant.clues_of(clue.rule).all(|mark| mark.cells != [other]))
        {
            let outside = self.centre(other);
            let points = match clue.rule {
                Rule::Maximum => chevron(centre, towards(centre, outside, 0.44), 0.1),
                _ => chevron(outside, towards(centre, outside, 0.33), 0.1),
            };
            self.marks.push(Figure::line(points, Pen::solid(BLACK, 0.025)));
        }
    }

    fn draw_outside(&mut self, clue: &Clue) {
        let Some(ray) = clue.ray(self.side) else { return };
        let (centre, first) = (self.centre_at(ray.origin), self.centre(clue.cells[0]));
        let (mut at, mut size) = (centre, 0.42);
        match clue.rule {
            Rule::LittleKiller => {
                let (tail, tip) = (towards(centre, first, 0.3), towards(centre, first, 0.6));
                self.marks.extend(
                    [vec![tail, tip], chevron(tail, tip, 0.1)]
                        .map(|points| Figure::line(points, Pen::solid(BLACK, 0.025))),
                );
                (at, size) = (towards(centre, first, -0.03), 0.36);
            }
            Rule::XSum => self.marks.push(Figure::circle(centre, 0.37, WHITE, Some(OUTLINE))),
            Rule::Skyscraper => self.marks.push(Figure::square(centre, 0.62, WHITE, Some(OUTLINE))),
            _ => {}
        }
        self.marks.push(Figure::label(at, size, clue.value().to_string(), BLACK));
    }

    /// Draws a line just inside the border of a group of cells.
    fn outline(&mut self, cells: &[usize], pen: Pen) {
        let side = self.side;
        let has =
            |cell: usize, step| moved(side, cell, step).is_some_and(|other| cells.contains(&other));
        for (&cell, (down, right)) in
            cells.iter().cartesian_product(EDGE_STEPS).filter(|&(&cell, step)| !has(cell, step))
        {
            // A segment stops short at an outer corner, and runs on at an inner one.
            let length = |sign: isize| match (
                has(cell, (sign * right, sign * down)),
                has(cell, (down + sign * right, right + sign * down)),
            ) {
                (false, _) => 0.5 - CAGE_INSET,
                (true, false) => 0.5,
                (true, true) => 0.5 + CAGE_INSET,
            };
            let points = self.edge(cell, (down, right), 0.5 - CAGE_INSET, [length(1), length(-1)]);
            self.marks.insert(0, Figure::line(points, pen));
        }
    }

    fn write_in_corner(&mut self, cell: usize, text: String) {
        let (x, y) = self.centre(cell);
        let (left, top, right) =
            (x - 0.455, y - 0.455, x - 0.42 + SMALL_SIZE * Font::Regular.width(&text));
        let corners =
            vec![(left, top), (right, top), (right, top + SMALL_SIZE), (left, top + SMALL_SIZE)];
        self.marks.push(Figure::Shape { points: corners, fill: Some(WHITE), pen: None });
        self.marks.push(Figure::text(
            (left + 0.015, top + 0.87 * SMALL_SIZE),
            SMALL_SIZE,
            text,
            BLACK,
        ));
    }
}

/// Returns the point at `distance` from `from` in the direction of `to`.
fn towards(from: Point, to: Point, distance: f32) -> Point {
    let scale = distance / (to.0 - from.0).hypot(to.1 - from.1).max(f32::EPSILON);
    (from.0 + (to.0 - from.0) * scale, from.1 + (to.1 - from.1) * scale)
}

/// Returns the two strokes of an arrowhead that points from `from` at `tip`.
fn chevron(from: Point, tip: Point, size: f32) -> Vec<Point> {
    let base = towards(tip, from, size);
    let (across, down) = (base.1 - tip.1, tip.0 - base.0);
    vec![(base.0 + across, base.1 + down), tip, (base.0 - across, base.1 - down)]
}
