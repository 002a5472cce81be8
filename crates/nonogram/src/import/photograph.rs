//! Reduces an image that has many shades to black and white, or to a few colours.

use image::RgbImage;
use itertools::Itertools;
use palette::{FromColor, Lab, Srgb};
use portfolio_puzzle::Grid;
use portfolio_puzzle::render::{BLACK, Rgb, WHITE, lightness};
use rustc_hash::FxHashMap;

use super::colours::{lab, nearest, purified};
use crate::generate::ColouredGrid;

/// Clustering uses a sample of up to this many rows and columns of pixels.
const MAX_SAMPLE_SIDE: usize = 100;
const CLUSTERING_RESTARTS: u64 = 4;
const MAX_CLUSTERING_ITERATIONS: usize = 30;

/// Finds up to `count` colours by k-means clustering in CIELAB space, and gives each pixel the nearest.
pub(super) fn cluster(picture: &RgbImage, count: usize) -> ColouredGrid {
    let sampled = |length: u32| (0..length).step_by((length as usize).div_ceil(MAX_SAMPLE_SIDE));
    let sample = sampled(picture.width()).cartesian_product(sampled(picture.height()));
    let points = sample.map(|at| lab(&picture[at].0)).collect_vec();
    let runs = (0..CLUSTERING_RESTARTS).map(|seed| {
        kmeans_colors::get_kmeans(count, MAX_CLUSTERING_ITERATIONS, 0.1, false, &points, seed)
            .centroids
    });
    let error = |centres: &Vec<Lab>| -> f32 {
        points.iter().map(|point| nearest(point, centres).1.powi(2)).sum()
    };
    let centres = runs.min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or_default();
    let rgb = |centre: Lab| purified(Srgb::from_color(centre).into_format::<u8>().into());
    let palette = centres.into_iter().map(rgb).unique().collect_vec();

    let centres = palette.iter().map(lab).collect_vec();
    let mut known = FxHashMap::<Rgb, u8>::default();
    let classify = |pixel: &image::Rgb<u8>| {
        *known.entry(pixel.0).or_insert_with(|| nearest(&lab(&pixel.0), &centres).0 as u8)
    };
    let cells = picture.pixels().map(classify).collect_vec();
    ColouredGrid { grid: Grid::from_cells(picture.width() as usize, &cells), palette }
}

/// Makes the pixels that are darker than `threshold` black, and the others white. The default threshold comes from
/// Otsu's method, which minimises the variance within the two classes.
pub(super) fn binarise(picture: &RgbImage, threshold: Option<f64>) -> ColouredGrid {
    let white = lightness(&WHITE);
    let mut histogram = vec![0.0; white as usize + 1];
    picture.pixels().for_each(|pixel| histogram[lightness(&pixel.0) as usize] += 1.0);
    let levels =
        (0..).map(f64::from).zip(histogram).filter(|&(_, count)| count > 0.0).collect_vec();
    let add =
        |(count, sum): (f64, f64), &(level, more): &(f64, f64)| (count + more, sum + level * more);
    let (count, sum) = levels.iter().fold((0.0, 0.0), add);
    let mut darker = (0.0, 0.0);
    let cuts = levels.windows(2).map(|pair| {
        darker = add(darker, &pair[0]);
        let lighter = (count - darker.0, sum - darker.1);
        let separation =
            darker.0 * lighter.0 * (darker.1 / darker.0 - lighter.1 / lighter.0).powi(2);
        (separation, pair[1].0)
    });
    let otsu = cuts.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, cut)| cut);
    let cut =
        threshold.map(|level| level * f64::from(white)).or(otsu).unwrap_or(f64::from(white / 2));
    let cells =
        picture.pixels().map(|pixel| u8::from(f64::from(lightness(&pixel.0)) < cut)).collect_vec();
    ColouredGrid {
        grid: Grid::from_cells(picture.width() as usize, &cells),
        palette: vec![WHITE, BLACK],
    }
}
