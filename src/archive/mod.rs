//! Earlier work: what stores and files of answers know of an instance, verified and combined.
//! Knows no puzzle.

mod credit;
mod dig;
mod journal;
mod tally;

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::claim::Claims;
use crate::family::Family;
use crate::input::Label;
use crate::proof::Certificates;
use crate::race::WarmStart;
use crate::store::{Database, StoreWriter};
use dig::Dig;
use journal::StoreJournal;
pub(crate) use tally::{Tally, contributions};

/// One place that may hold answers.
pub(crate) enum Holding {
    /// The store that the run also writes to.
    Own(Arc<StoreWriter>),
    Store(Database),
    Claims(Claims),
}

/// Something that the user should hear of. It names its file.
pub(crate) enum Complaint {
    /// An answer or a verdict is not what it is said to be, and is passed over.
    Untrusted(String),
    /// A store cannot be read any further.
    Unreadable(String),
}

/// All the sources of one run.
pub(crate) struct Archive {
    sources: Vec<(Holding, Arc<Mutex<Tally>>)>,
    certificates: Option<Certificates>,
    /// The paths of the files that hold the instances.
    inputs: HashSet<Arc<str>>,
    /// Whether the run will search, and so has something to save on every instance.
    searches: bool,
    complain: Box<dyn FnMut(Complaint) + Send>,
}

impl Archive {
    pub(crate) fn new(
        inputs: impl IntoIterator<Item = Arc<str>>,
        certificates: Option<Certificates>,
        searches: bool,
        complain: impl FnMut(Complaint) + Send + 'static,
    ) -> Self {
        let inputs = inputs.into_iter().collect();
        Self { sources: Vec::new(), certificates, inputs, searches, complain: Box::new(complain) }
    }

    /// Of equal answers, the earliest source's is kept. The tally grows as instances are recalled.
    pub(crate) fn add(&mut self, name: Arc<str>, holding: Holding) -> Arc<Mutex<Tally>> {
        let unmatched = if let Holding::Claims(claims) = &holding { claims.len() } else { 0 };
        let tally = Arc::new(Mutex::new(Tally { name, unmatched, ..Tally::default() }));
        self.sources.push((holding, Arc::clone(&tally)));
        tally
    }

    /// The best that is known of an instance. Whatever the run's own store lacks goes into it.
    pub(crate) fn recall<F: Family>(
        &mut self,
        label: &Label,
        instance: &F::Instance,
    ) -> WarmStart<F> {
        let mut dig = Dig::<F>::new(label, instance, &mut *self.complain);
        let mut writer = None;
        for (holding, tally) in &mut self.sources {
            match holding {
                Holding::Own(own) => dig.own_store(writer.insert(Arc::clone(own)), tally),
                Holding::Store(database) => dig.store(database, tally),
                Holding::Claims(claims) => {
                    let mut own = claims.take_all(label, &self.inputs);
                    own.extend(
                        F::spelt_out(instance).iter().flat_map(|n| claims.take_all_named(n)),
                    );
                    own.iter().for_each(|claim| dig.claim(claim, tally));
                }
            }
        }
        dig.settle_verdict(self.certificates.as_ref());
        let journal = writer.map(|writer| StoreJournal { writer, key: dig.key() });
        let findings = dig.finish(journal.as_ref());
        let journal = journal.filter(|_| self.searches);
        WarmStart { findings, journal: journal.map(|journal| Box::new(journal) as _) }
    }
}
