//! Compact inline SVG, for HTML pages that show many sheets. All squares of one colour share a single path.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::sheet::dark_lines;
use super::{Rgb, Sheet, hex, ink_on};

const MAX_SQUARES: usize = 100_000;

/// Returns the sheet as an `svg` element, or `None` if it has too many squares.
pub fn thumbnail(sheet: &dyn Sheet) -> Option<Markup> {
    let (rows, columns) = sheet.size();
    if rows * columns > MAX_SQUARES {
        return None;
    }
    let mut paths = BTreeMap::<Rgb, String>::new();
    let mut texts = Vec::new();
    for y in 0..rows {
        let squares = Vec::from_iter((0..columns).map(|x| (x, sheet.square(y, x))));
        let fills = Vec::from_iter(squares.iter().map(|(x, s)| (*x, s.as_ref().map(|s| s.fill))));
        for run in fills.chunk_by(|a, b| a.1 == b.1) {
            if let (x, Some(fill)) = run[0] {
                *paths.entry(fill).or_default() += &format!("M{x} {y}h{0}v1h-{0}", run.len());
            }
        }
        let written = squares.into_iter().filter_map(|(x, square)| Some((x, y, square?)));
        texts.extend(written.filter(|(.., square)| !square.text.is_empty()));
    }
    let [horizontal, vertical] = dark_lines(sheet);
    let lines = horizontal
        .map(|y| format!("M0 {y}H{columns}"))
        .chain(vertical.map(|x| format!("M{x} 0V{rows}")));
    Some(html! {
        svg viewBox={ "0 0 " (columns) " " (rows) } font-size="0.6" text-anchor="middle" role="img" {
            @for (fill, path) in paths { path fill={ "#" (hex(fill)) } d=(path) {} }
            @for (x, y, square) in texts {
                text x={ (x) ".5" } y={ (y) ".72" } fill={ "#" (hex(ink_on(square.fill))) } { (square.text) }
            }
            path d=(String::from_iter(lines)) stroke="#000" stroke-width="0.05" {}
        }
    })
}
