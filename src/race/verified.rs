//! The gate: the only way to turn a candidate into an answer that the race keeps.

use super::{Cost, Problem};

/// An answer that has passed its puzzle's verifier.
#[derive(Clone, Debug)]
pub struct Verified<A> {
    answer: A,
    cost: Cost,
}

impl<A> Verified<A> {
    pub(crate) fn check<P: Problem<Answer = A>>(
        instance: &P::Instance,
        answer: A,
    ) -> Result<Self, String> {
        P::verify(instance, &answer).map(|cost| Self { answer, cost })
    }

    /// The same answer in another form.
    pub(crate) fn map<B>(&self, convert: impl FnOnce(&A) -> B) -> Verified<B> {
        Verified { answer: convert(&self.answer), cost: self.cost }
    }

    /// The answer itself.
    pub fn answer(&self) -> &A {
        &self.answer
    }

    /// What the verifier made of it.
    pub fn cost(&self) -> Cost {
        self.cost
    }
}
