//! Every tuning constant of the annealer. They were fitted on generated boards of delta 1 to 5.

/// The side of the square of cells that a lane may flip.
pub(super) const WINDOW: usize = 7;

/// How far a window's centre may lie from the wrong cell that it is aimed at.
pub(super) const SCATTER: usize = 3;

/// Temperatures rise with delta because a flip does more damage, but only up to about here.
const HOTTEST_DELTA: usize = 8;

/// A window ends at this temperature, where a worse flip is all but never kept.
const WINDOW_COLD: f32 = 0.15;

/// A board ends each of its coolings at this temperature.
const BOARD_COLD: f64 = 0.22;

/// Each cooling of a board lasts this many times as long as the one before, and the last ends at
/// the time limit. So easy boards are solved early, and hard ones get one long cooling.
const COOLING_RATIO: f64 = 8.0;

/// The fraction of its errors that a board loses when its time doubles, relative to delta 1.
pub(super) fn promise(delta: usize) -> f64 {
    (delta as f64).recip()
}

/// The temperature of each sweep over a window. Cheap sweeps come in greater numbers, since moving
/// tiles in and out costs the same at any delta.
pub(super) fn window_temperatures(delta: usize) -> Vec<f32> {
    let sweeps = (36 / delta).max(12);
    let hot = 0.95 * (delta.min(HOTTEST_DELTA) as f32).powf(0.55);
    let left = |sweep: usize| 1.0 - sweep as f32 / (sweeps - 1) as f32;
    (0..sweeps).map(|sweep| WINDOW_COLD + (hot - WINDOW_COLD) * left(sweep).powf(1.5)).collect()
}

/// The temperature at which a board takes back a worse window, by the lateness of its job.
pub(super) fn board_temperature(delta: usize) -> impl Fn(f64) -> f64 {
    let hot = 0.58 * (delta.min(HOTTEST_DELTA) as f64).powf(0.38);
    move |lateness| {
        let coolings = lateness.max(f64::MIN_POSITIVE).log(COOLING_RATIO);
        let done = (COOLING_RATIO.powf(coolings - coolings.floor()) - 1.0) / (COOLING_RATIO - 1.0);
        hot + (BOARD_COLD - hot) * done
    }
}
