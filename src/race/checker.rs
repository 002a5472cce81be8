//! Stands between the methods and the incumbents: checks each claim, and keeps faults local.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use crossbeam::channel::Sender;

use super::incident::panic_message;
use super::incumbent::{Goal, Incumbent, Submission};
use super::{Credit, Incident, IncidentKind, Method, Problem, Profile, Verified};

/// One fault may be down to one instance. This many, and the method itself is broken.
const FAULTS_ALLOWED: u32 = 3;

/// A method in a race, and its conduct so far.
pub(super) struct Competitor<P: Problem> {
    pub(super) method: Box<dyn Method<P>>,
    pub(super) profile: Profile,
    pub(super) is_fallback: bool,
    faults: AtomicU32,
}

impl<P: Problem> Competitor<P> {
    pub(super) fn new(method: Box<dyn Method<P>>, is_fallback: bool) -> Self {
        Self { profile: method.profile(), method, is_fallback, faults: AtomicU32::new(0) }
    }

    pub(super) fn is_dropped(&self) -> bool {
        self.faults.load(Ordering::Relaxed) >= FAULTS_ALLOWED
    }
}

/// The checker of one method.
pub(super) struct ResultChecker<'a, P: Problem> {
    pub(super) competitor: &'a Competitor<P>,
    pub(super) goal: Goal,
    pub(super) incidents: &'a Sender<Incident>,
}

impl<P: Problem> ResultChecker<'_, P> {
    pub(super) fn check_answer(
        &self,
        instance: &P::Instance,
        answer: P::Answer,
    ) -> Option<Submission<P::Answer>> {
        let objection = match Verified::check::<P>(instance, answer) {
            Ok(answer) if self.competitor.is_fallback => return Some(Submission::Fallback(answer)),
            Ok(answer) if self.competitor.profile.complete && answer.cost() > 0 => {
                format!("its solution has a cost of {}", answer.cost())
            }
            Ok(answer) => return Some(Submission::Answer(answer)),
            Err(objection) => objection,
        };
        self.fault(IncidentKind::Rejected, objection);
        None
    }

    /// An incomplete method's numbers are ignored.
    pub(super) fn check_numbered(
        &self,
        instance: &P::Instance,
        answer: P::Answer,
        number: u64,
    ) -> Option<Submission<P::Answer>> {
        match self.check_answer(instance, answer)? {
            Submission::Answer(solution) if self.competitor.profile.complete => {
                Some(Submission::Numbered(solution, number))
            }
            claim => Some(claim),
        }
    }

    pub(super) fn check_verdict(
        &self,
        verdict: Submission<P::Answer>,
    ) -> Option<Submission<P::Answer>> {
        if !self.competitor.profile.complete {
            self.fault(IncidentKind::Rejected, "only a complete method may give a verdict".into());
            return None;
        }
        Some(verdict)
    }

    pub(super) fn record(
        &self,
        incumbent: &mut Incumbent<P::Answer>,
        claim: Submission<P::Answer>,
        time: Duration,
    ) {
        let credit = Credit { method: self.competitor.profile.name, time };
        if let Err(contradiction) = incumbent.record(claim, credit, self.goal) {
            self.send(contradiction.method, IncidentKind::Contradicted, contradiction.detail);
        }
    }

    /// Runs the method's own code. `None` means that it panicked.
    pub(super) fn guard<T>(&self, work: impl FnOnce(&dyn Method<P>) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(&*self.competitor.method)))
            .map_err(|payload| self.fault(IncidentKind::Panicked, panic_message(&*payload)))
            .ok()
    }

    pub(super) fn fault(&self, kind: IncidentKind, detail: String) {
        let faults = self.competitor.faults.fetch_add(1, Ordering::Relaxed) + 1;
        if faults <= FAULTS_ALLOWED {
            self.report(kind, detail);
        }
        if faults == FAULTS_ALLOWED {
            self.report(IncidentKind::Dropped, format!("it has gone wrong {faults} times"));
        }
    }

    pub(super) fn report(&self, kind: IncidentKind, detail: String) {
        self.send(self.competitor.profile.name, kind, detail);
    }

    fn send(&self, method: &'static str, kind: IncidentKind, detail: String) {
        // Nobody listens once the results are out.
        let _ = self.incidents.send(Incident { method, kind, detail });
    }
}
