//! All that a puzzle from another crate must provide to be solved, and refuted, by SAT.

use portfolio_encodings::text::{Document, Legend};
use portfolio_encodings::{Cnf, Lit};

use super::reduction::{NoRelaxation, Reduction, Scope};
use crate::race::Problem;

/// A puzzle that can be written as a formula. It gets [`methods`](super::methods) and certificates.
#[doc(alias("CNF", "reduction"))]
pub trait Encode: Problem {
    /// Adds clauses whose models are exactly the instance's solutions, and returns the literals that
    /// spell a solution out. Two models count as one solution when they agree on those.
    ///
    /// A certificate refutes this formula clause by clause, so it stays valid only while the same
    /// instance gives the same clauses in the same order.
    fn encode(instance: &Self::Instance, cnf: &mut Cnf) -> Vec<Lit>;

    /// The answer in which the literals from [`Encode::encode`] have these values.
    fn decode(instance: &Self::Instance, values: &[bool]) -> Self::Answer;
}

impl<P: Encode> Reduction for P {
    type Relaxation = NoRelaxation;

    fn clause_count(instance: &P::Instance, scope: Scope<NoRelaxation>) -> usize {
        Self::plain(instance, scope).cnf().clause_count()
    }

    fn plain(instance: &P::Instance, _: Scope<NoRelaxation>) -> Document {
        let mut cnf = Cnf::default();
        let answer = P::encode(instance, &mut cnf);
        let legend = Legend::new((0, 0), answer.len(), 1..=1);
        Document::new(cnf, answer, legend)
    }

    fn decode(instance: &P::Instance, _: Scope<NoRelaxation>, values: &[bool]) -> P::Answer {
        <P as Encode>::decode(instance, values)
    }

    fn verdict(_: &P::Instance, _: Scope<NoRelaxation>) -> String {
        "its formula has no model".into()
    }
}
