//! Writes sheets (grids of coloured squares) as the frames of an animated GIF. Each square is reduced to black or
//! white, unless its fill is [`OPEN_CELL`].

use std::io::{self, Write};

use super::sheet::THIN_LINE;
use super::{BLACK, Sheet, WHITE, ink_on};

/// Squares are scaled so that the image's longer side is at most this many pixels, where possible.
const TARGET_SIDE_PIXELS: usize = 800;
/// The pale blue fill of a cell that is not known to be forced, and so may differ between solutions.
pub const OPEN_CELL: super::Rgb = [170, 205, 240];

const MAX_SQUARE_PIXELS: usize = 16;
/// Grid lines are drawn only if a square's side is at least this many pixels.
const MIN_SQUARE_PIXELS_FOR_LINES: usize = 5;

/// How long each frame is shown, in hundredths of a second.
const FRAME_DELAY: u16 = 30;
/// How long the first and last frames are shown, in hundredths of a second.
const END_FRAME_DELAY: u16 = 120;

pub(super) fn write_gif(out: &mut impl Write, sheets: &[Box<dyn Sheet>]) -> io::Result<()> {
    let (rows, columns) =
        sheets.iter().map(|sheet| sheet.size()).fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)));
    let side = (TARGET_SIDE_PIXELS / rows.max(columns)).clamp(1, MAX_SQUARE_PIXELS);
    let pixels = |squares: usize| {
        u16::try_from(squares * side).map_err(|_| io::Error::other("it is too large for a GIF"))
    };
    let (width, height) = (pixels(columns)?, pixels(rows)?);
    let mut encoder =
        gif::Encoder::new(out, width, height, [WHITE, BLACK, THIN_LINE, OPEN_CELL].as_flattened())
            .map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    let is_line = |pixel: usize| side >= MIN_SQUARE_PIXELS_FOR_LINES && pixel.is_multiple_of(side);
    for (number, sheet) in sheets.iter().enumerate() {
        let (sheet_rows, sheet_columns) = sheet.size();
        let palette_index = |row, column| {
            let is_on_sheet = row < sheet_rows && column < sheet_columns;
            let square = if is_on_sheet { sheet.square(row, column) } else { None };
            match square {
                Some(square) if square.fill == OPEN_CELL => 3,
                square => u8::from(square.is_some_and(|square| ink_on(square.fill) == WHITE)),
            }
        };
        let squares =
            Vec::from_iter((0..rows * columns).map(|k| palette_index(k / columns, k % columns)));
        let colour = |y: usize, x: usize| {
            if is_line(y) || is_line(x) { 2 } else { squares[y / side * columns + x / side] }
        };
        let buffer =
            (0..rows * side).flat_map(|y| (0..columns * side).map(move |x| colour(y, x))).collect();
        let delay =
            if number == 0 || number + 1 == sheets.len() { END_FRAME_DELAY } else { FRAME_DELAY };
        encoder
            .write_frame(&gif::Frame { width, height, delay, buffer, ..gif::Frame::default() })
            .map_err(io::Error::other)?;
    }
    encoder.into_inner().map(drop).map_err(io::Error::other)
}
