//! The cheap pass over a chunk of fresh instances. What it settles never enters the race.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::ledger::{Claim, Ledger, Standing};
use super::referee::Referee;
use super::scheduler::Scheduler;
use super::slot::{Dossier, Slot};
use super::{Flag, Outcome, Problem};

/// A method's view of a chunk.
pub struct FirstPass<'a, P: Problem> {
    dossiers: &'a mut [Dossier<P>],
    referee: &'a Referee<'a, P>,
    halted: &'a Flag,
}

impl<P: Problem> FirstPass<'_, P> {
    /// Calls `attempt` on each instance that is still open.
    pub fn each(&mut self, mut attempt: impl FnMut(&mut Entrant<'_, P>)) {
        let (referee, halted) = (self.referee, self.halted);
        for dossier in &mut *self.dossiers {
            if dossier.ledger.standing(referee.goal) == Standing::Open {
                let began = Instant::now();
                let Dossier { instance, hint, ledger, spent } = dossier;
                attempt(&mut Entrant {
                    instance,
                    hint,
                    ledger,
                    spent: *spent,
                    referee,
                    halted,
                    began,
                    discredited: false,
                });
                *spent += began.elapsed();
            }
        }
    }
}

/// One instance in the first pass.
pub struct Entrant<'a, P: Problem> {
    instance: &'a P::Instance,
    hint: &'a mut P::Hint,
    ledger: &'a mut Ledger<P::Answer>,
    spent: Duration,
    halted: &'a Flag,
    referee: &'a Referee<'a, P>,
    began: Instant,
    discredited: bool,
}

impl<'a, P: Problem> Entrant<'a, P> {
    /// The puzzle to work on.
    pub fn instance(&self) -> &'a P::Instance {
        self.instance
    }

    /// The light state that the instance takes into the race.
    pub fn hint(&mut self) -> &mut P::Hint {
        self.hint
    }

    /// Whether the race is over. Work that takes more than microseconds should then be skipped.
    pub fn is_stopped(&self) -> bool {
        self.halted.is_raised()
    }

    /// As [`Job::offer`](super::Job::offer).
    pub fn offer(&mut self, answer: P::Answer) {
        self.submit(self.referee.check_answer(self.instance(), answer));
    }

    /// As [`Job::conclude`](super::Job::conclude).
    pub fn conclude(&mut self, total: u64) {
        if !self.discredited {
            self.submit(self.referee.check_total(total));
        }
    }

    fn submit(&mut self, claim: Option<Claim<P::Answer>>) {
        let time = self.spent + self.began.elapsed();
        match claim {
            Some(claim) => self.referee.record(self.ledger, claim, time),
            None => self.discredited = true,
        }
    }
}

/// Where an instance stands after the first pass.
pub(super) enum Place<P: Problem> {
    Decided(P::Instance, Outcome<P::Answer>),
    Racing(Arc<Slot<P>>),
}

/// Runs every method's first pass, and enters what is left in the race.
pub(super) fn run<P: Problem>(
    scheduler: &Scheduler<P>,
    instances: Vec<P::Instance>,
) -> Vec<Place<P>> {
    let fresh = |instance| Dossier::<P> {
        instance,
        hint: P::Hint::default(),
        ledger: Ledger::new(),
        spent: Duration::ZERO,
    };
    let mut dossiers: Vec<Dossier<P>> = instances.into_iter().map(fresh).collect();
    for referee in scheduler.referees().filter(|referee| !referee.runner.is_dropped()) {
        let halted = &scheduler.halted;
        let mut chunk = FirstPass { dossiers: &mut dossiers, referee: &referee, halted };
        referee.guard(|method| method.first_pass(&mut chunk));
    }
    let place = |dossier: Dossier<P>| {
        let bids = scheduler.bids(&dossier);
        if bids.is_empty() {
            Place::Decided(dossier.instance, dossier.ledger.into_outcome(dossier.spent))
        } else {
            Place::Racing(scheduler.admit(dossier, &bids))
        }
    };
    dossiers.into_iter().map(place).collect()
}
