//! Describes a sheet of squares as figures, for print. All lines are black, because thin grey lines print as dots.

use itertools::Itertools;

use super::sheet::dark_lines;
use super::{BLACK, Figure, Font, Pen, Point, Sheet, Square, WHITE, ink_on};

/// The font size in a square, as a fraction of the square's side.
const TEXT_SIZE_RATIO: f32 = 0.62;
/// The widest text in a square, as a fraction of the square's side.
const MAX_TEXT_WIDTH_RATIO: f32 = 0.74;

/// The width of a thin line and of a dark line, as fractions of a square's side.
const LINE_RATIOS: [f32; 2] = [0.015, 0.07];
/// The smallest width of a thin line and of a dark line, in points.
const MIN_LINE_POINTS: [f32; 2] = [0.25, 0.7];
/// The largest width of any line, as a fraction of a square's side. It keeps tiny squares from being all line.
const MAX_LINE_RATIO: f32 = 0.15;

/// Returns the text of a square whose centre is at `centre`, if it has any.
pub(super) fn text_of(square: &Square, centre: Point) -> Option<Figure> {
    let text = Some(&square.text).filter(|text| !text.is_empty())?;
    let size = TEXT_SIZE_RATIO.min(MAX_TEXT_WIDTH_RATIO / Font::Regular.width(text));
    Some(Figure::label(centre, size, text.clone(), ink_on(square.fill)))
}

/// Returns the figures of any sheet. `side` is the side of a square in points.
pub(super) fn figures_of(sheet: &dyn Sheet, side: f32) -> Vec<Figure> {
    if let Some(figures) = sheet.figures() {
        return figures;
    }
    let (rows, columns) = sheet.size();
    let (mut figures, mut texts) = (Vec::new(), Vec::new());
    let mut is_drawn = Vec::with_capacity(rows * columns);
    for row in 0..rows {
        let squares = (0..columns).map(|column| sheet.square(row, column)).collect_vec();
        is_drawn.extend(squares.iter().map(Option::is_some));
        let fills =
            squares.iter().map(|square| square.as_ref().map_or(WHITE, |square| square.fill));
        for (fill, [left, right]) in runs(fills).filter(|&(fill, _)| fill != WHITE) {
            let (top, bottom) = (row as f32, row as f32 + 1.0);
            let points = vec![(left, top), (right, top), (right, bottom), (left, bottom)];
            figures.push(Figure::Shape { points, fill: Some(fill), pen: None });
        }
        let text = |(column, square): (usize, &Option<Square>)| {
            text_of(square.as_ref()?, (column as f32 + 0.5, row as f32 + 0.5))
        };
        texts.extend(squares.iter().enumerate().filter_map(text));
    }

    let [thin, dark] = [0, 1].map(|kind| {
        Pen::solid(BLACK, LINE_RATIOS[kind].max(MIN_LINE_POINTS[kind] / side).min(MAX_LINE_RATIO))
    });
    let has_square = |row: usize, column: usize| {
        row < rows && column < columns && is_drawn[row * columns + column]
    };
    for y in 0..=rows {
        let edges = (0..columns).map(|x| has_square(y, x) || has_square(y.wrapping_sub(1), x));
        let line =
            |(_, ends): (bool, [f32; 2])| Figure::line(ends.map(|x| (x, y as f32)).into(), thin);
        figures.extend(runs(edges).filter(|&(is_edge, _)| is_edge).map(line));
    }
    for x in 0..=columns {
        let edges = (0..rows).map(|y| has_square(y, x) || has_square(y, x.wrapping_sub(1)));
        let line =
            |(_, ends): (bool, [f32; 2])| Figure::line(ends.map(|y| (x as f32, y)).into(), thin);
        figures.extend(runs(edges).filter(|&(is_edge, _)| is_edge).map(line));
    }
    let [horizontal, vertical] = dark_lines(sheet);
    let across = horizontal.map(|y| vec![(0.0, y as f32), (columns as f32, y as f32)]);
    let down = vertical.map(|x| vec![(x as f32, 0.0), (x as f32, rows as f32)]);
    figures.extend(across.chain(down).map(|points| Figure::line(points, dark)));
    figures.append(&mut texts);
    figures
}

/// Returns each run of equal items, with the positions of its two ends.
fn runs<T: PartialEq>(items: impl Iterator<Item = T>) -> impl Iterator<Item = (T, [f32; 2])> {
    items.dedup_with_count().scan(0, |end, (length, item)| {
        *end += length;
        Some((item, [*end - length, *end].map(|position| position as f32)))
    })
}
