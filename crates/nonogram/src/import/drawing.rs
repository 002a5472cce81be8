//! Finds the colours that a drawing was made with, and gives each pixel one of them.
//!
//! Anti-aliasing and JPEG compression add many shades along the edges, so the colours are measured inside the areas. A
//! pixel is *flat* if its four neighbours are almost the same as it is.

use image::RgbImage;
use itertools::{Itertools, iproduct};
use portfolio_puzzle::Grid;
use portfolio_puzzle::render::{Rgb, lightness};
use rustc_hash::{FxHashMap, FxHashSet};

use super::colours::{Blend, blend_error, difference, lab, nearest, purified};
use crate::generate::ColouredGrid;
use crate::puzzle::MAX_COLOURS;

/// An image with more distinct shades than this cannot be pixel art.
const MAX_EXACT_SHADES: usize = 1024;
/// The longest side, in pixels, of pixel art that may have very similar colours.
const MAX_PIXEL_ART_SIDE: u32 = 100;
/// In pixel art, a shade within this RGB distance of a mixture of two colours may be a blend of them.
const MAX_EXACT_BLEND_ERROR: f32 = 8.0;

/// The most that a channel of a flat pixel differs from its neighbours'.
const MAX_FLAT_STEP: u8 = 10;
/// Shades whose perceived difference is below this are one colour with noise.
const MAX_NOISE: f32 = 5.0;
/// The smallest perceived difference between two colours of a noisy drawing.
const MIN_DIFFERENCE: f32 = 12.0;
/// A shade that covers this fraction of the image is a colour of its own, even within [`MIN_DIFFERENCE`] of another.
const MIN_SIMILAR_AREA_FRACTION: f64 = 0.03;
/// The fraction of a drawing's flat pixels that must be within [`MAX_NOISE`] of its colours. Gradients have fewer.
const MIN_EXPLAINED_FRACTION: f64 = 0.85;
/// The fraction of the image that a colour's flat pixels must cover.
const MIN_AREA_FRACTION: f64 = 0.0002;
/// The fraction of the image that a colour's flat pixels must cover if it may be an artefact: a blend of commoner
/// colours, or close to one of them.
const MIN_SUSPECT_AREA_FRACTION: f64 = 0.005;
/// The perceived difference by which JPEG can shift a colour over a whole block of pixels.
const MAX_SHIFT: f32 = 25.0;
/// The RGB distance within which a shade of a noisy drawing may be a blend.
const MAX_NOISY_BLEND_ERROR: f32 = 20.0;

/// A pixel at least this far in RGB from every mixture of the known colours belongs to a stroke of another colour. It
/// is large, because JPEG distorts the colours along an edge.
const MIN_STROKE_ERROR: f32 = 80.0;
/// The most colours that are added for strokes too thin to have flat pixels.
const MAX_STROKE_COLOURS: usize = 6;
/// The most pixels that are examined to find those colours.
const MAX_STROKE_SAMPLES: usize = 50_000;

/// An edge pixel is compared first with the colours that occur within this many pixels of it.
const NEIGHBOURHOOD_RADIUS: usize = 4;
/// The RGB distance that is added to the error of a colour that does not occur nearby.
const DISTANT_COLOUR_PENALTY: f32 = 20.0;
/// The further penalty on the edge between two colours, where JPEG often produces shades that resemble a third.
const EDGE_PENALTY: f32 = 40.0;
/// The share of a pixel that a thin stroke must cover. It is below a half, because a stroke can straddle two pixels.
const MIN_STROKE_SHARE: f32 = 0.35;

fn is_flat(picture: &RgbImage, x: u32, y: u32) -> bool {
    let centre = picture[(x, y)].0;
    let around = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
    let mut neighbours = around.into_iter().filter_map(|(x, y)| picture.get_pixel_checked(x, y));
    neighbours.all(|other| (0..3).all(|k| other[k].abs_diff(centre[k]) <= MAX_FLAT_STEP))
}

fn shades(picture: &RgbImage, wants_flat: bool) -> impl Iterator<Item = Rgb> {
    let pixels = picture.enumerate_pixels();
    pixels.filter(move |&(x, y, _)| is_flat(picture, x, y) == wants_flat).map(|(.., pixel)| pixel.0)
}

/// Returns whether at least half of the pixels are flat. They are not in a textured or a dithered image.
pub(super) fn is_mostly_flat(picture: &RgbImage) -> bool {
    2 * shades(picture, true).count() >= picture.pixels().len()
}

/// Returns whether a puzzle could have all of the image's shades as its colours.
pub(super) fn has_few_shades(picture: &RgbImage) -> bool {
    picture.pixels().dedup().unique().nth(MAX_COLOURS).is_none()
}

/// Returns the colours of a drawing, or `None` for a photograph.
pub(super) fn palette(picture: &RgbImage, is_mostly_flat: bool) -> Option<Vec<Rgb>> {
    let exact = exact_palette(picture);
    let is_well_separated = |colours: &Vec<Rgb>| {
        colours.iter().map(lab).array_combinations().all(|[a, b]| difference(&a, &b) >= MAX_NOISE)
    };
    // Similar colours are usually noise. But if they are all that a small image has, they were chosen on purpose.
    let is_pixel_art =
        || picture.width().max(picture.height()) <= MAX_PIXEL_ART_SIDE && has_few_shades(picture);
    let is_noisy = !exact.as_ref().is_some_and(is_well_separated) && !is_pixel_art();
    (is_mostly_flat && is_noisy).then(|| palette_from_flat_areas(picture)).flatten().or(exact)
}

/// Returns the image's shades, if there are few enough. Anti-aliasing shades are left out: these are blends of two
/// other colours that never fill a 2x2 square.
fn exact_palette(picture: &RgbImage) -> Option<Vec<Rgb>> {
    let shades = picture
        .pixels()
        .map(|pixel| pixel.0)
        .dedup()
        .unique()
        .take(MAX_EXACT_SHADES + 1)
        .collect_vec();
    if shades.len() > MAX_EXACT_SHADES {
        return None;
    }
    let squares = iproduct!(1..picture.height(), 1..picture.width());
    let filled = squares.filter_map(|(y, x)| {
        let corners = [(x, y), (x - 1, y), (x, y - 1), (x - 1, y - 1)];
        corners.map(|at| picture[at].0).into_iter().all_equal_value().ok()
    });
    let solid = FxHashSet::from_iter(filled.dedup());
    // The lightest and darkest colours are never blends, however thin their lines are.
    let extremes = shades.iter().copied().minmax_by_key(lightness).into_option();
    let extremes = extremes.into_iter().flat_map(<[_; 2]>::from);
    let pure = solid.iter().copied().chain(extremes).unique().take(MAX_COLOURS + 1).collect_vec();
    let is_blend = |colour: &Rgb| {
        !solid.is_empty()
            && !pure.contains(colour)
            && blend_error(*colour, &pure) <= MAX_EXACT_BLEND_ERROR
    };
    let colours = shades.into_iter().filter(|colour| !is_blend(colour)).collect_vec();
    // If most pixels are blends, the image is a grey photograph in which a few shades happen to fill a square.
    let is_mostly_pure = || {
        2 * picture.pixels().filter(|pixel| colours.contains(&pixel.0)).count()
            >= picture.pixels().len()
    };
    (colours.len() <= MAX_COLOURS && is_mostly_pure()).then_some(colours)
}

/// Groups the shades of the flat pixels around the commonest ones. Returns `None` if they form no tight groups.
fn palette_from_flat_areas(picture: &RgbImage) -> Option<Vec<Rgb>> {
    let mut histogram = FxHashMap::<Rgb, usize>::default();
    shades(picture, true).for_each(|shade| *histogram.entry(shade).or_default() += 1);
    let commonest_first =
        histogram.iter().sorted_by_key(|&(shade, count)| (std::cmp::Reverse(count), shade));
    // Each group has its commonest shade, and the number of pixels that match that shade.
    let (mut centres, mut groups) = (Vec::new(), Vec::<(Rgb, usize)>::new());
    for (shade, &count) in commonest_first {
        let is_large = count as f64 >= MIN_SIMILAR_AREA_FRACTION * picture.pixels().len() as f64;
        match nearest(&lab(shade), &centres) {
            (index, ..MAX_NOISE) => groups[index].1 += count,
            (_, gap) if (gap >= MIN_DIFFERENCE || is_large) && groups.len() < 2 * MAX_COLOURS => {
                centres.push(lab(shade));
                groups.push((purified(*shade), count));
            }
            _ => {}
        }
    }
    groups.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let (mut colours, mut explained) = (Vec::new(), 0);
    for (colour, count) in groups {
        let is_suspect = blend_error(colour, &colours) <= MAX_NOISY_BLEND_ERROR
            || colours.iter().any(|other| difference(&lab(other), &lab(&colour)) <= MAX_SHIFT);
        let min_fraction = if is_suspect { MIN_SUSPECT_AREA_FRACTION } else { MIN_AREA_FRACTION };
        if count as f64 >= min_fraction * picture.pixels().len() as f64
            && !colours.contains(&colour)
        {
            colours.push(colour);
            explained += count;
        }
    }
    if (explained as f64) < MIN_EXPLAINED_FRACTION * histogram.values().sum::<usize>() as f64 {
        return None;
    }
    add_stroke_colours(picture, &mut colours);
    Some(colours).filter(|colours| colours.len() <= MAX_COLOURS)
}

/// Adds the colours of strokes that are too thin to have flat pixels.
fn add_stroke_colours(picture: &RgbImage, colours: &mut Vec<Rgb>) {
    let edges = shades(picture, false).collect_vec();
    let step = edges.len().div_ceil(MAX_STROKE_SAMPLES).max(1);
    let mut unexplained = edges.into_iter().step_by(step).map(|shade| (0.0, shade)).collect_vec();
    // A stroke must be as long as a quarter of the image's side.
    let min_pixels = picture.width().max(picture.height()) as usize / 4;
    for _ in 0..MAX_STROKE_COLOURS {
        unexplained.iter_mut().for_each(|(error, shade)| *error = blend_error(*shade, colours));
        unexplained.retain(|&(error, _)| error >= MIN_STROKE_ERROR);
        if unexplained.len() * step <= min_pixels {
            return;
        }
        // The middle of a stroke is furthest from the other colours. The furthest tenth is skipped, as it may be noise.
        unexplained.sort_by(|a, b| b.0.total_cmp(&a.0));
        colours.push(purified(unexplained[unexplained.len() / 10].1));
    }
}

/// Gives each pixel one of the colours in `palette`.
///
/// An edge pixel takes one of the two colours that it blends, even if it looks more like a third. Otherwise the edge
/// between red and black would become a brown line.
pub(super) fn classify(picture: &RgbImage, palette: Vec<Rgb>) -> ColouredGrid {
    let (height, width) = (picture.height() as usize, picture.width() as usize);
    let centres = palette.iter().map(lab).collect_vec();
    let mut matches = FxHashMap::default();
    let certain_colour = |(x, y, &image::Rgb(shade)): (u32, u32, &image::Rgb<u8>)| {
        let (index, error) =
            *matches.entry(shade).or_insert_with(|| nearest(&lab(&shade), &centres));
        let is_certain =
            shade == palette[index] || error < MIN_DIFFERENCE && is_flat(picture, x, y);
        is_certain.then_some(index as u8)
    };
    let certain = picture.enumerate_pixels().map(certain_colour).collect_vec();
    let around = |centre: usize, length: usize| {
        centre.saturating_sub(NEIGHBOURHOOD_RADIUS)..length.min(centre + NEIGHBOURHOOD_RADIUS + 1)
    };
    let grid = Grid::from_fn(height, width, |row, column| {
        certain[row * width + column].unwrap_or_else(|| {
            let nearby = iproduct!(around(row, height), around(column, width))
                .filter_map(|(y, x)| certain[y * width + x])
                .fold(0, |set, colour| set | 1 << colour);
            unmix(picture[(column as u32, row as u32)].0, &palette, nearby)
        })
    });
    ColouredGrid { grid, palette }
}

/// Returns the main colour of the blend that best explains `shade`. `nearby` has a bit for each colour that certainly
/// occurs near the pixel. If there are any, the blend includes one of them.
fn unmix(shade: Rgb, palette: &[Rgb], nearby: u32) -> u8 {
    let is_nearby = |colour: &usize| nearby >> colour & 1 == 1;
    let bases = (0..palette.len()).filter(|colour| nearby == 0 || is_nearby(colour));
    let edge_penalty = if nearby.count_ones() > 1 { EDGE_PENALTY } else { 0.0 };
    let explain = |(base, other): (usize, usize)| {
        let Blend { share, error } = Blend::fit(shade, [palette[base], palette[other]]);
        match is_nearby(&other) {
            true => (error, if share > 0.5 { other } else { base }),
            // Of two colours that explain a stroke equally well, the one that needs less diluting is likelier.
            false => (
                error + edge_penalty + DISTANT_COLOUR_PENALTY * (2.0 - share),
                if share > MIN_STROKE_SHARE { other } else { base },
            ),
        }
    };
    let best =
        bases.cartesian_product(0..palette.len()).map(explain).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(0, |(_, colour)| colour as u8)
}
