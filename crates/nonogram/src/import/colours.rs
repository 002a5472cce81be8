//! Distances between colours, and blends of colours.

use palette::{FromColor, Lab, Srgb};
use portfolio_puzzle::render::{BLACK, Rgb, WHITE};

/// A measured colour with no channel above this is taken to be pure black.
const MAX_BLACK_CHANNEL: u8 = 32;
/// A measured colour with no channel below this is taken to be pure white.
const MIN_WHITE_CHANNEL: u8 = 247;

pub(super) fn lab(&colour: &Rgb) -> Lab {
    Lab::from_color(Srgb::from(colour).into_format::<f32>())
}

/// Returns the perceived difference of two colours (CIE76). Black and white differ by 100.
pub(super) fn difference(a: &Lab, b: &Lab) -> f32 {
    ((a.l - b.l).powi(2) + (a.a - b.a).powi(2) + (a.b - b.b).powi(2)).sqrt()
}

/// Returns the index of the colour that is nearest to `point`, and its difference. If there are no colours, the
/// difference is infinite.
pub(super) fn nearest(point: &Lab, colours: &[Lab]) -> (usize, f32) {
    let differences = colours.iter().map(|colour| difference(point, colour)).enumerate();
    differences.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f32::INFINITY))
}

/// Rounds a colour that is almost black or almost white, so that a printer uses black ink alone or no ink.
pub(super) fn purified(colour: Rgb) -> Rgb {
    if colour.iter().all(|&channel| channel <= MAX_BLACK_CHANNEL) {
        BLACK
    } else if colour.iter().all(|&channel| channel >= MIN_WHITE_CHANNEL) {
        WHITE
    } else {
        colour
    }
}

/// The mixture of two colours that is nearest to a third.
pub(super) struct Blend {
    /// The second colour's share of the mixture, from 0 to 1.
    pub(super) share: f32,
    /// The distance in RGB space from the mixture to the third colour.
    pub(super) error: f32,
}

impl Blend {
    pub(super) fn fit(colour: Rgb, [first, second]: [Rgb; 2]) -> Self {
        let from_first = |to: Rgb| -> [f32; 3] {
            std::array::from_fn(|k| f32::from(to[k]) - f32::from(first[k]))
        };
        let dot = |x: [f32; 3], y: [f32; 3]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f32>();
        let (offset, line) = (from_first(colour), from_first(second));
        let share = (dot(offset, line) / dot(line, line).max(1.0)).clamp(0.0, 1.0);
        let rest = std::array::from_fn(|k| offset[k] - share * line[k]);
        Self { share, error: dot(rest, rest).sqrt() }
    }
}

/// Returns the RGB distance from `colour` to the nearest mixture of at most two of `colours`.
pub(super) fn blend_error(colour: Rgb, colours: &[Rgb]) -> f32 {
    let pairs = colours
        .iter()
        .enumerate()
        .flat_map(|(index, &first)| colours[index..].iter().map(move |&second| [first, second]));
    pairs.map(|pair| Blend::fit(colour, pair).error).fold(f32::INFINITY, f32::min)
}
