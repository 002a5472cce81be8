//! How the methods divide the threads' time: by what each has lately gained, plus its reserve.

use std::time::Duration;

use super::Cost;

/// The share earned by an elasticity of 1. Annealing a Life file shows about 0.15, which against
/// the SAT solvers' reserves gives it all but a few percent of the time.
const SHARE_OF_ELASTICITY: f64 = 500.0;

/// With few instances open, one verdict is much of what there is to gain, so the exact methods are
/// not pushed far aside: a method earns at most 1, and this for each instance that is open.
const EARNED_AN_INSTANCE: f64 = 0.1;

/// A turn taken when the race was a fraction `f` of its present age weighs `f` to this power.
/// Having no time scale of its own, this serves one-second and overnight runs alike.
const FORGETTING: i32 = 4;

/// What one method gains another cannot, so a method that gains a fraction `f` as fast as the best
/// keeps only `f` to this power of the share that it earns.
const RIVALRY: i32 = 4;

#[derive(Clone, Copy, Default)]
struct Account {
    seconds: f64,
    gain: f64,
}

impl Account {
    fn rate(&self) -> f64 {
        if self.seconds > 0.0 { self.gain / self.seconds } else { 0.0 }
    }
}

pub(super) struct Shares {
    recent: Vec<Account>,
    age: f64,
}

impl Shares {
    pub(super) fn new(methods: usize) -> Self {
        Self { recent: vec![Account::default(); methods], age: 0.0 }
    }

    pub(super) fn book(&mut self, method: usize, time: Duration, gain: Cost) {
        let seconds = time.as_secs_f64().max(f64::EPSILON);
        let kept = (self.age / (self.age + seconds)).powi(FORGETTING);
        self.age += seconds;
        for account in &mut self.recent {
            account.seconds *= kept;
            account.gain *= kept;
        }
        self.recent[method].seconds += seconds;
        self.recent[method].gain += gain as f64;
    }

    pub(super) fn recent_time(&self, method: usize) -> Duration {
        Duration::from_secs_f64(self.recent[method].seconds)
    }

    /// The method's claim on the threads, relative to the others'.
    pub(super) fn share(
        &self,
        method: usize,
        reserve: f64,
        open: usize,
        remaining_cost: Cost,
    ) -> f64 {
        let account = self.recent[method];
        let best_rate = self.recent.iter().map(Account::rate).fold(f64::MIN_POSITIVE, f64::max);
        // The fraction of what is left that it would gain if the race ran as long again.
        let elasticity = (account.rate() * self.age / remaining_cost.max(1) as f64).min(1.0);
        let most = 1.0 + EARNED_AN_INSTANCE * open as f64;
        let earned = (SHARE_OF_ELASTICITY * elasticity).min(most)
            * (account.rate() / best_rate).powi(RIVALRY);
        reserve + earned
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TURN: Duration = Duration::from_millis(40);

    /// The part of the last 5,000 of 10,000 turns that goes to the second of two methods.
    fn share_of_second(reserves: [f64; 2], gains: impl Fn(usize) -> [Cost; 2]) -> f64 {
        let mut shares = Shares::new(2);
        let mut taken = 0;
        for turn in 0..10_000 {
            let [first, second] = [0, 1].map(|m| {
                (shares.recent_time(m) + TURN).div_f64(shares.share(m, reserves[m], 10_000, 50_000))
            });
            let method = usize::from(second < first);
            shares.book(method, TURN, gains(turn)[method]);
            taken += usize::from(method == 1 && turn >= 5_000);
        }
        taken as f64 / 5_000.0
    }

    #[test]
    fn reserves_decide_while_nobody_gains() {
        assert!((0.74..0.76).contains(&share_of_second([1.0, 3.0], |_| [0, 0])));
    }

    #[test]
    fn a_gaining_method_takes_most_but_not_all() {
        assert!((0.005..0.06).contains(&share_of_second([1.0, 3.0], |_| [1, 0])));
    }

    #[test]
    fn of_two_that_gain_the_faster_takes_nearly_all() {
        assert!(share_of_second([1.0, 1.0], |_| [100, 250]) > 0.95);
    }

    #[test]
    fn old_gains_are_forgotten() {
        assert!(share_of_second([1.0, 3.0], |turn| [if turn < 100 { 500 } else { 0 }, 0]) > 0.7);
    }
}
