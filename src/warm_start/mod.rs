//! Warm starts: what stores and files of answers know of an instance, verified and combined. Knows no
//! puzzle.

mod contribution;
mod credit;
mod journal;
mod loader;

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::input::Label;
use crate::proof::Certificates;
use crate::puzzle::Claims;
use crate::puzzle::{Persist, ReadAnswers};
use crate::race::WarmStart;
use crate::sat::Reduction;
use crate::store::{Database, StoreWriter};
pub(crate) use contribution::{Contribution, contributions};
use journal::StoreJournal;
use loader::Loader;

/// One place that may hold answers.
pub(crate) enum PriorSource {
    /// The store that the run also writes to.
    Own(Arc<StoreWriter>),
    Store(Database),
    Claims(Claims),
}

/// Something that the user should hear of. It names its file.
pub(crate) enum Diagnostic {
    /// An answer or a verdict is not what it is said to be, and is passed over.
    Untrusted(String),
    /// A store cannot be read any further.
    Unreadable(String),
}

/// All the sources of one run.
pub(crate) struct PriorResults {
    sources: Vec<(PriorSource, Arc<Mutex<Contribution>>)>,
    certificates: Option<Certificates>,
    /// The paths of the files that hold the instances.
    inputs: HashSet<Arc<str>>,
    /// Whether the run will search, and so has something to save on every instance.
    searches: bool,
    report: Box<dyn FnMut(Diagnostic) + Send>,
}

impl PriorResults {
    pub(crate) fn new(
        inputs: impl IntoIterator<Item = Arc<str>>,
        certificates: Option<Certificates>,
        searches: bool,
        report: impl FnMut(Diagnostic) + Send + 'static,
    ) -> Self {
        let inputs = inputs.into_iter().collect();
        Self { sources: Vec::new(), certificates, inputs, searches, report: Box::new(report) }
    }

    /// Of equal answers, the earliest source's is kept. The contribution grows as instances are loaded.
    pub(crate) fn add(&mut self, name: Arc<str>, source: PriorSource) -> Arc<Mutex<Contribution>> {
        let unmatched = if let PriorSource::Claims(claims) = &source { claims.len() } else { 0 };
        let contribution =
            Arc::new(Mutex::new(Contribution { name, unmatched, ..Contribution::default() }));
        self.sources.push((source, Arc::clone(&contribution)));
        contribution
    }

    /// The best that is known of an instance. Whatever the run's own store lacks goes into it.
    pub(crate) fn load<P: ReadAnswers + Reduction>(
        &mut self,
        label: &Label,
        instance: &P::Instance,
    ) -> WarmStart<P> {
        let mut loader = Loader::<P>::new(label, instance, &mut *self.report);
        let mut writer = None;
        for (source, contribution) in &mut self.sources {
            match source {
                PriorSource::Own(own) => {
                    loader.own_store(writer.insert(Arc::clone(own)), contribution)
                }
                PriorSource::Store(database) => loader.store(database, contribution),
                PriorSource::Claims(claims) => {
                    let mut own = claims.take_all(label, &self.inputs);
                    own.extend(
                        P::spelt_out(instance).iter().flat_map(|n| claims.take_all_named(n)),
                    );
                    own.iter().for_each(|claim| loader.claim(claim, contribution));
                }
            }
        }
        loader.settle_verdict(|| self.certificates.as_ref()?.check_any::<P>(instance).transpose());
        finish(loader, writer, self.searches)
    }
}

/// The same with a store as the only source, which any puzzle can use. What is damaged is passed over.
pub(crate) fn load_from_store<P: Persist>(
    writer: &Arc<StoreWriter>,
    label: &Label,
    instance: &P::Instance,
) -> WarmStart<P> {
    let (contribution, report) = (Mutex::default(), &mut drop);
    let mut loader = Loader::new(label, instance, report);
    loader.own_store(writer, &contribution);
    loader.settle_verdict(|| None);
    finish(loader, Some(Arc::clone(writer)), true)
}

fn finish<P: Persist>(
    mut loader: Loader<'_, P>,
    writer: Option<Arc<StoreWriter>>,
    searches: bool,
) -> WarmStart<P> {
    let journal = writer.map(|writer| StoreJournal { writer, key: loader.key() });
    let checkpoint =
        journal.as_ref().filter(|_| searches).and_then(|own| own.writer.checkpoint(&own.key));
    let hint = checkpoint.and_then(|checkpoint| P::resume(loader.instance, &checkpoint));
    let findings = loader.finish(journal.as_ref());
    WarmStart {
        findings,
        hint,
        journal: journal.filter(|_| searches).map(|journal| Box::new(journal) as _),
    }
}
