//! The claims of one method's instances on its time.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Demand;

/// The sum of a method's weights.
#[derive(Clone, Default)]
pub(super) struct Claims(Arc<Mutex<f64>>);

/// A demand, whose weight counts in the sum until it is dropped.
pub(super) struct Claim {
    pub(super) demand: Demand,
    claims: Claims,
}

impl Claims {
    pub(super) fn add(&self, mut demand: Demand) -> Claim {
        demand.weight = if demand.weight.is_finite() { demand.weight.max(0.0) } else { 0.0 };
        *self.0.lock() += demand.weight;
        Claim { demand, claims: self.clone() }
    }

    /// A weight's share of the sum, from 0 to 1.
    pub(super) fn share(&self, weight: f64) -> f64 {
        Some(weight / self.0.lock().max(weight)).filter(|share| *share > 0.0).unwrap_or(0.0)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        *self.claims.0.lock() -= self.demand.weight;
    }
}
