//! The constants of `stepwise` that are not trained. They were fitted on generated boards.

use std::time::Duration;

/// The errors that a wrong cell gains with each step still to go, after polishing.
pub(super) const HARM_A_STEP: f32 = 0.8;

/// When a board's lanes compete, a unit of unnaturalness counts as this many errors, and one lane in
/// this many goes on.
pub(super) const PRIOR_ENERGY: f32 = 0.4;
pub(super) const THINNING: usize = 3;

/// A board's first chain takes this long for each cell and step: some hundreds of sweeps.
pub(super) const FIRST_LENGTH: Duration = Duration::from_micros(10);

/// Each new chain takes this many times as long as the last, until that comes within the second
/// factor of the most that it may take. Then it takes the most.
pub(super) const GROWTH: u32 = 5;
pub(super) const LAST_JUMP: u32 = 3;

/// The most is this share of its boards' fair time, and this share of the time that is left.
pub(super) const OF_FAIR_TIME: f32 = 0.5;
pub(super) const OF_TIME_LEFT: f32 = 0.7;

/// Ctrl-C loses the turn that is under way.
pub(super) const LONGEST_TURN: Duration = Duration::from_secs(120);

/// Where a new chain would be no longer than the last, so many turns of mending come before each.
pub(super) const MENDINGS: u32 = 8;

/// A turn of mending takes this share of the longest chain's time, and each of its steps these sweeps.
pub(super) const MENDING_SHARE: f32 = 0.25;
pub(super) const MENDING_SWEEPS: usize = 3000;

/// From this many cells on, a board has room for a window in every lane, so mending beats new chains.
pub(super) const SPACIOUS: usize = 50 * 50;

/// Mending starts up to this many generations after a break.
pub(super) const DEEPEST_BACKTRACK: usize = 2;

/// Its first window reaches this far from the break, and each earlier one further by the second.
pub(super) const REACH: usize = 4;
pub(super) const WIDENING: usize = 2;

/// The polish takes this share of the time that its chains took.
pub(super) const POLISH_SHARE: f32 = 0.3;

/// SAT finishes a start with at most this many breaks, if its board's share of the turn was as long as this.
pub(super) const FEW_BREAKS: usize = 2;
pub(super) const WORTH_A_SOLVER: Duration = Duration::from_millis(10);

/// The units of work in one flip of every lane.
pub(super) const WORK_A_FLIP: f64 = 25e-9;
