//! Removes an image's transparency, without letting a white subject vanish into the paper.

use image::{RgbImage, Rgba, RgbaImage};
use itertools::Itertools;
use portfolio_puzzle::render::{BLACK, Rgb, WHITE, lightness};

/// The [`lightness`], out of 2,550, from which a pixel counts as white.
const MIN_WHITE_LIGHTNESS: u32 = 2300;
/// The pale blue that is put behind a subject that is partly white.
const BACKDROP: Rgb = [170, 215, 240];
/// A subject needs the backdrop if white makes up this fraction both of its area and of its outline.
const MIN_WHITE_FRACTION: f64 = 0.2;

fn is_transparent(pixel: &Rgba<u8>) -> bool {
    pixel[3] < 128
}

fn is_white(&Rgba([red, green, blue, _]): &Rgba<u8>) -> bool {
    lightness(&[red, green, blue]) >= MIN_WHITE_LIGHTNESS
}

/// Returns the fraction of the pixels that are white, or 0 if there are none.
fn white_fraction<'a>(pixels: impl Iterator<Item = &'a Rgba<u8>>) -> f64 {
    let (white, all) =
        pixels.fold((0, 0), |(white, all), pixel| (white + u32::from(is_white(pixel)), all + 1));
    f64::from(white) / f64::from(all.max(1))
}

/// Blends the image with white. A subject that is all white becomes black, and one that is partly white gets
/// [`BACKDROP`] behind it.
pub(super) fn flatten(picture: &RgbaImage) -> RgbImage {
    let (mut paper, mut is_white_shape) = (WHITE, false);
    if picture.pixels().any(is_transparent) {
        let of_area = white_fraction(picture.pixels().filter(|pixel| !is_transparent(pixel)));
        let pairs = picture.rows().flat_map(Itertools::tuple_windows);
        let outline = pairs.filter_map(|(a, b)| {
            [a, b].into_iter().filter(|pixel| !is_transparent(pixel)).exactly_one().ok()
        });
        is_white_shape = of_area == 1.0;
        if !is_white_shape && of_area.min(white_fraction(outline)) >= MIN_WHITE_FRACTION {
            paper = BACKDROP;
        }
    }
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let Rgba([red, green, blue, alpha]) = picture[(x, y)];
        let (ink, alpha) =
            (if is_white_shape { BLACK } else { [red, green, blue] }, u32::from(alpha));
        [0, 1, 2]
            .map(|k| {
                (u32::from(ink[k]) * alpha + u32::from(paper[k]) * (255 - alpha)).div_ceil(255)
                    as u8
            })
            .into()
    })
}
