//! Writes a page, or a stack of sheets, as SVG.

use std::io::{self, Write};

use itertools::Itertools;

use super::figure::DASH_LENGTH;
use super::page::Group;
use super::sheet::{THIN_LINE, dark_lines, page_size};
use super::{Figure, Font, Page, Sheet, hex, ink_on};
use crate::output::escape_markup;

/// The approximate width of a letter, as a fraction of the font size.
const LETTER_WIDTH_EM: f64 = 0.6;

/// The side of a square in a stack of sheets.
const PIXELS_PER_SQUARE: usize = 20;
/// The side of a square in a picture that has figures, whose small numbers need more room.
const FIGURE_PIXELS_PER_SQUARE: usize = 50;

pub(super) fn write_svg(out: &mut impl Write, sheets: &[Box<dyn Sheet>]) -> io::Result<()> {
    let (rows, columns) = page_size(sheets);
    let figures = sheets.iter().map(|sheet| sheet.figures()).collect_vec();
    let scale = if figures.iter().any(Option::is_some) {
        FIGURE_PIXELS_PER_SQUARE
    } else {
        PIXELS_PER_SQUARE
    };
    let (height, width) = (rows * scale, columns * scale);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {columns} {rows}""#
    )?;
    writeln!(
        out,
        r#"  font-family="sans-serif" font-size="0.56" text-anchor="middle" stroke-width="0.05">"#
    )?;
    writeln!(out, r##"<rect width="{columns}" height="{rows}" fill="#ffffff"/>"##)?;
    let mut top = 1;
    for (sheet, figures) in sheets.iter().zip(figures) {
        writeln!(out, r#"<g transform="translate(1 {top})">"#)?;
        if !sheet.title().is_empty() {
            let width_per_letter = (columns - 2) as f64 / sheet.title().chars().count() as f64;
            let size = (width_per_letter / LETTER_WIDTH_EM).min(0.6);
            let title = escape_markup(sheet.title());
            writeln!(
                out,
                r#"<text y="-0.25" font-size="{size:.2}" text-anchor="start">{title}</text>"#
            )?;
        }
        match figures {
            Some(figures) => figures.iter().try_for_each(|figure| write_figure(out, figure))?,
            None => write_sheet(out, &**sheet)?,
        }
        writeln!(out, "</g>")?;
        top += sheet.size().0 + 1;
    }
    writeln!(out, "</svg>")
}

pub(super) fn write_page(out: &mut impl Write, page: &Page) -> io::Result<()> {
    let (width, height) = page.paper.size();
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}""#
    )?;
    writeln!(out, r#"  font-family="DejaVu Sans, sans-serif">"#)?;
    writeln!(out, r##"<rect width="{width}" height="{height}" fill="#ffffff"/>"##)?;
    for Group { origin: (x, y), scale, figures } in &page.groups {
        writeln!(out, r#"<g transform="translate({x:.2} {y:.2}) scale({scale:.4})">"#)?;
        figures.iter().try_for_each(|figure| write_figure(out, figure))?;
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}

fn write_figure(out: &mut impl Write, figure: &Figure) -> io::Result<()> {
    match figure {
        Figure::Shape { points, fill, pen } => {
            let points =
                points.iter().format_with(" ", |(x, y), put| put(&format_args!("{x:.3},{y:.3}")));
            match fill {
                Some(fill) => {
                    write!(out, r##"<polygon points="{points}" fill="#{}""##, hex(*fill))?
                }
                None => write!(out, r#"<polyline points="{points}" fill="none""#)?,
            }
            if let Some(pen) = pen {
                write!(
                    out,
                    r##" stroke="#{}" stroke-width="{:.3}" stroke-linejoin="round""##,
                    hex(pen.colour),
                    pen.width
                )?;
                match pen.is_dashed {
                    true => write!(out, r#" stroke-dasharray="{DASH_LENGTH}""#)?,
                    false => write!(out, r#" stroke-linecap="round""#)?,
                }
            }
            writeln!(out, "/>")
        }
        Figure::Text { start: (x, y), size, text, font, ink, is_centred } => {
            let weight = if *font == Font::Bold { r#" font-weight="bold""# } else { "" };
            // The viewer may substitute a font of another width, so it must do the centring itself.
            let (x, anchor) = if *is_centred {
                (x + size * font.width(text) / 2.0, "middle")
            } else {
                (*x, "start")
            };
            // Viewers lay out tiny fonts badly, so the text is set large and scaled down.
            writeln!(
                out,
                r##"<text transform="translate({x:.3} {y:.3}) scale({:.5})" font-size="20"{weight} text-anchor="{anchor}" fill="#{}">{}</text>"##,
                size / 20.0,
                hex(*ink),
                escape_markup(text)
            )
        }
    }
}

fn write_sheet(out: &mut impl Write, sheet: &dyn Sheet) -> io::Result<()> {
    let (rows, columns) = sheet.size();
    let thin = hex(THIN_LINE);
    for (y, x) in (0..rows).flat_map(|y| (0..columns).map(move |x| (y, x))) {
        let Some(square) = sheet.square(y, x) else { continue };
        let (fill, ink, text) = (hex(square.fill), hex(ink_on(square.fill)), &square.text);
        writeln!(
            out,
            r##"<rect x="{x}" y="{y}" width="1" height="1" fill="#{fill}" stroke="#{thin}"/>"##
        )?;
        if !text.is_empty() {
            writeln!(out, r##"<text x="{x}.5" y="{y}.7" fill="#{ink}">{text}</text>"##)?;
        }
    }
    let [horizontal, vertical] = dark_lines(sheet);
    let across = horizontal.map(|y| format!("M0 {y}H{columns}"));
    let down = vertical.map(|x| format!("M{x} 0V{rows}"));
    writeln!(
        out,
        r##"<path d="{}" stroke="#000" stroke-width="0.1" stroke-linecap="square"/>"##,
        across.chain(down).collect::<String>()
    )
}
