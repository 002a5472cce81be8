//! Draws figures into an anti-aliased bitmap.

use std::io;

use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform,
};
use ttf_parser::OutlineBuilder;

use super::figure::DASH_LENGTH;
use super::{Figure, Rgb};

/// Returns a white bitmap.
pub(super) fn blank(width: usize, height: usize) -> io::Result<Pixmap> {
    let size = u32::try_from(width).ok().zip(u32::try_from(height).ok());
    let image = size.and_then(|(width, height)| Pixmap::new(width, height));
    let mut image = image.ok_or_else(|| io::Error::other("the picture is too large"))?;
    image.fill(Color::WHITE);
    Ok(image)
}

/// Fills whole pixels, from the top edge of the bitmap downwards.
pub(super) fn fill_rectangle(
    image: &mut Pixmap,
    left: usize,
    (width, height): (usize, usize),
    [red, green, blue]: Rgb,
) {
    let pixels_per_line = image.width() as usize;
    for line in image.data_mut().as_chunks_mut().0.chunks_exact_mut(pixels_per_line).take(height) {
        line[left..left + width].fill([red, green, blue, u8::MAX]);
    }
}

/// Draws figures. `transform` converts their units to pixels, and must scale both axes alike.
pub(super) fn draw(image: &mut Pixmap, figures: &[Figure], transform: Transform) {
    let height = image.height() as f32;
    for figure in figures {
        // Stroking is slow even if all of it is clipped, so figures above or below the bitmap are skipped.
        let [top, bottom] = vertical_extent(figure).map(|y| transform.sy * y + transform.ty);
        if top < height && bottom > 0.0 {
            draw_figure(image, figure, transform);
        }
    }
}

/// Returns bounds on the top and the bottom of a figure.
fn vertical_extent(figure: &Figure) -> [f32; 2] {
    match figure {
        Figure::Text { start: (_, y), size, .. } => [y - 2.0 * size, y + size],
        Figure::Shape { points, pen, .. } => {
            let width = pen.map_or(0.0, |pen| pen.width);
            let widen = |[top, bottom]: [f32; 2], &(_, y): &(f32, f32)| {
                [top.min(y - width), bottom.max(y + width)]
            };
            points.iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen)
        }
    }
}

/// Draws one figure. Returns `None` if it has no extent.
fn draw_figure(image: &mut Pixmap, figure: &Figure, transform: Transform) -> Option<()> {
    match figure {
        Figure::Shape { points, fill, pen } => {
            let mut path = PathBuilder::new();
            path.move_to(points.first()?.0, points.first()?.1);
            points[1..].iter().for_each(|&(x, y)| path.line_to(x, y));
            if fill.is_some() {
                path.close();
            }
            // The path is scaled first, because strokes and dashes are computed to a tolerance in the path's own units.
            let path = path.finish()?.transform(transform)?;
            if let Some(fill) = *fill {
                image.fill_path(
                    &path,
                    &paint(fill),
                    FillRule::Winding,
                    Transform::identity(),
                    None,
                );
            }
            let pen = (*pen)?;
            let stroke = Stroke {
                width: pen.width * transform.sx,
                line_cap: if pen.is_dashed { LineCap::Butt } else { LineCap::Round },
                line_join: LineJoin::Round,
                dash: StrokeDash::new(vec![DASH_LENGTH * transform.sx; 2], 0.0)
                    .filter(|_| pen.is_dashed),
                ..Stroke::default()
            };
            image.stroke_path(&path, &paint(pen.colour), &stroke, Transform::identity(), None);
        }
        Figure::Text { start: (left, y), size, text, font, ink, .. } => {
            let (face, mut x) = (font.face()?, *left);
            let scale = size / f32::from(face.units_per_em());
            for letter in text.chars() {
                let mut outline = GlyphOutline(PathBuilder::new());
                face.outline_glyph(face.glyph_index(letter).unwrap_or_default(), &mut outline);
                if let Some(path) = outline.0.finish() {
                    let placed = transform.pre_translate(x, *y).pre_scale(scale, -scale);
                    image.fill_path(&path, &paint(*ink), FillRule::Winding, placed, None);
                }
                x += size * font.char_width(letter).unwrap_or(1.0);
            }
        }
    }
    Some(())
}

fn paint([red, green, blue]: Rgb) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

struct GlyphOutline(PathBuilder);

impl OutlineBuilder for GlyphOutline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
