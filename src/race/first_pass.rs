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
        for dossier in self.dossiers.iter_mut().filter(|dossier| is_open(dossier, referee)) {
            let began = Instant::now();
            let mut entrant = Entrant::new(dossier, referee, halted, Some(began));
            attempt(&mut entrant);
            *entrant.spent += began.elapsed();
        }
    }

    /// Calls `attempt` once, on all the open instances that suit it. They share its time equally.
    pub fn together(
        &mut self,
        suits: impl Fn(&P::Instance) -> bool,
        attempt: impl FnOnce(&mut [Entrant<'_, P>]),
    ) {
        let (referee, halted, began) = (self.referee, self.halted, Instant::now());
        let mut entrants: Vec<Entrant<'_, P>> = (self.dossiers.iter_mut())
            .filter(|dossier| is_open(dossier, referee) && suits(&dossier.instance))
            .map(|dossier| Entrant::new(dossier, referee, halted, None))
            .collect();
        if entrants.is_empty() {
            return;
        }
        attempt(&mut entrants);
        let share = began.elapsed().div_f64(entrants.len() as f64);
        for entrant in entrants {
            entrant.ledger.charge(referee.runner.profile.name, share);
            *entrant.spent += share;
        }
    }
}

fn is_open<P: Problem>(dossier: &Dossier<P>, referee: &Referee<'_, P>) -> bool {
    dossier.ledger.standing(referee.goal) == Standing::Open
}

/// One instance in the first pass.
pub struct Entrant<'a, P: Problem> {
    instance: &'a P::Instance,
    hint: &'a mut P::Hint,
    ledger: &'a mut Ledger<P::Answer>,
    spent: &'a mut Duration,
    halted: &'a Flag,
    referee: &'a Referee<'a, P>,
    /// `None` where the time is charged afterwards.
    began: Option<Instant>,
    discredited: bool,
}

impl<'a, P: Problem> Entrant<'a, P> {
    fn new(
        Dossier { instance, hint, ledger, spent }: &'a mut Dossier<P>,
        referee: &'a Referee<'a, P>,
        halted: &'a Flag,
        began: Option<Instant>,
    ) -> Self {
        Self { instance, hint, ledger, spent, halted, referee, began, discredited: false }
    }

    /// The puzzle to work on.
    pub fn instance(&self) -> &'a P::Instance {
        self.instance
    }

    /// The light state that the instance takes into the race.
    pub fn hint(&mut self) -> &mut P::Hint {
        self.hint
    }

    /// How many different solutions settle the instance.
    pub fn solutions_wanted(&self) -> u64 {
        self.referee.goal.solutions
    }

    /// Whether the race is over. Work that takes more than microseconds should then be skipped.
    pub fn is_stopped(&self) -> bool {
        self.halted.is_raised()
    }

    /// As [`Job::offer`](super::Job::offer).
    pub fn offer(&mut self, answer: P::Answer) {
        self.submit(self.referee.check_answer(self.instance(), answer));
    }

    /// As [`Job::offer_numbered`](super::Job::offer_numbered).
    pub fn offer_numbered(&mut self, solution: P::Answer, number: u64) {
        if !self.discredited {
            self.submit(self.referee.check_numbered(self.instance(), solution, number));
        }
    }

    /// As [`Job::conclude`](super::Job::conclude).
    pub fn conclude(&mut self, total: u64) {
        if !self.discredited {
            self.submit(self.referee.check_total(total));
        }
    }

    fn submit(&mut self, claim: Option<Claim<P::Answer>>) {
        let time = *self.spent + self.began.map_or(Duration::ZERO, |began| began.elapsed());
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
