//! Writes pages as a PDF. The fonts are embedded, so the document prints the same everywhere.

use std::io::{self, Write};

use krilla::Document;
use krilla::color::{luma, rgb};
use krilla::destination::XyzDestination;
use krilla::geom::{PathBuilder, Point};
use krilla::metadata::Metadata;
use krilla::outline::{Outline, OutlineNode};
use krilla::page::PageSettings;
use krilla::paint::{Fill, LineCap, LineJoin, Paint, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{GlyphId, KrillaGlyph, TextDirection};

use super::figure::DASH_LENGTH;
use super::page::Group;
use super::{Figure, Font, Page, Rgb};

/// What a PDF says about itself. A text that is empty is left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct DocumentInfo<'a> {
    /// The document's title.
    pub title: &'a str,
    /// The document's author.
    pub author: &'a str,
}

/// Writes the pages as one PDF.
pub fn write_pdf(
    out: &mut impl Write,
    pages: impl Iterator<Item = Page>,
    info: DocumentInfo<'_>,
) -> io::Result<()> {
    let [Some(regular), Some(bold)] =
        Font::ALL.map(|font| krilla::text::Font::new(font.file().into(), 0))
    else {
        return Err(io::Error::other("the PDF's font is damaged"));
    };
    let fonts = [regular, bold];
    let (mut document, mut outline) = (Document::new(), None);
    for (index, Page { paper, groups, bookmark, .. }) in pages.enumerate() {
        let (width, height) = paper.size();
        let mut page =
            document.start_page_with(PageSettings::from_wh(width, height).unwrap_or_default());
        let mut surface = page.surface();
        for group in &groups {
            group.figures.iter().for_each(|figure| draw(&mut surface, &fonts, group, figure));
        }
        if let Some(name) = bookmark {
            let top = XyzDestination::new(index, Point::from_xy(0.0, 0.0));
            outline.get_or_insert_with(Outline::new).push_child(OutlineNode::new(name, top));
        }
    }
    if let Some(outline) = outline {
        document.set_outline(outline);
    }
    let authors = Vec::from_iter((!info.author.is_empty()).then(|| info.author.into()));
    document.set_metadata(Metadata::new().title(info.title.into()).authors(authors));
    out.write_all(&document.finish().map_err(|cause| io::Error::other(format!("{cause:?}")))?)
}

/// Black and grey are given as shades of grey, which a press prints with black ink alone. As RGB they would be mixed
/// from four inks.
fn paint([red, green, blue]: Rgb) -> Paint {
    if red == green && green == blue {
        luma::Color::new(red).into()
    } else {
        rgb::Color::new(red, green, blue).into()
    }
}

/// Returns the glyphs of a text that has only digits. They need no shaping, which would take most of the time.
fn glyphs_of_number(text: &str, font: Font) -> Option<Vec<KrillaGlyph>> {
    let glyph = |(index, letter): (usize, char)| {
        let id = font.face()?.glyph_index(letter).filter(|_| letter.is_ascii_digit())?;
        Some(KrillaGlyph::new(
            GlyphId::new(id.0.into()),
            font.char_width(letter)?,
            0.0,
            0.0,
            0.0,
            index..index + 1,
            None,
        ))
    };
    text.char_indices().map(glyph).collect()
}

fn draw(
    surface: &mut Surface<'_>,
    fonts: &[krilla::text::Font; 2],
    group: &Group,
    figure: &Figure,
) {
    let &Group { origin, scale, .. } = group;
    let place = |&(x, y): &(f32, f32)| (origin.0 + scale * x, origin.1 + scale * y);
    let fill_with = |colour| Fill { paint: paint(colour), ..Fill::default() };
    match figure {
        Figure::Text { text, .. } if text.is_empty() => {}
        Figure::Text { start, size, text, font: weight, ink, .. } => {
            let ((x, y), font) = (place(start), fonts[*weight as usize].clone());
            surface.set_stroke(None);
            surface.set_fill(Some(fill_with(*ink)));
            let (start, size) = (Point::from_xy(x, y), scale * size);
            match glyphs_of_number(text, *weight) {
                Some(glyphs) => surface.draw_glyphs(start, &glyphs, font, text, size, false),
                None => surface.draw_text(start, font, size, text, false, TextDirection::Auto),
            }
        }
        Figure::Shape { points, fill, pen } => {
            let mut path = PathBuilder::new();
            for (index, (x, y)) in points.iter().map(place).enumerate() {
                if index == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
            }
            if fill.is_some() {
                path.close();
            }
            surface.set_fill(fill.map(fill_with));
            surface.set_stroke(pen.map(|pen| {
                Stroke {
                    paint: paint(pen.colour),
                    width: scale * pen.width,
                    line_cap: if pen.is_dashed { LineCap::Butt } else { LineCap::Round },
                    line_join: LineJoin::Round,
                    dash: pen
                        .is_dashed
                        .then(|| StrokeDash { array: vec![scale * DASH_LENGTH; 2], offset: 0.0 }),
                    ..Stroke::default()
                }
            }));
            if let Some(path) = path.finish() {
                surface.draw_path(&path);
            }
        }
    }
}
