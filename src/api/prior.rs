//! Prior results: the stores and files of answers that a run starts from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::event::{Event, Message, Reporter};
use super::sources::read_claims;
use crate::error::{Error, ErrorKind, require};
use crate::input::Source;
use crate::proof::Certificates;
use crate::puzzle::{Claim, Claims};
use crate::store::{Database, StoreWriter};
use crate::warm_start::{Contribution, Diagnostic, PriorResults, PriorSource, contributions};

/// Beyond this many, what is passed over is only counted.
const MOST_WARNINGS: usize = 20;

/// Earlier work to start from. Every answer in it is verified again.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias("warm start", "resume"))]
pub struct Prior {
    /// A SQLite file of best answers. It is made if it is missing, and updated during the run.
    pub store: Option<PathBuf>,
    /// Stores, records, submissions, or folders of them. They are only read.
    pub from: Vec<PathBuf>,
    /// What [`prove`](crate::prove) wrote. A record's claim of unsolvable is kept only with a certificate.
    pub certificates: Option<PathBuf>,
}

/// A [`Prior`] with its files open.
pub(super) struct OpenPrior {
    pub(super) results: Arc<Mutex<PriorResults>>,
    pub(super) store: Option<Arc<StoreWriter>>,
    contributions: Vec<Arc<Mutex<Contribution>>>,
    /// The sources that an output will replace.
    replaced: Vec<(PathBuf, Arc<Mutex<Contribution>>)>,
}

impl OpenPrior {
    /// `None` if it names nothing. A run that `searches` does not start without all of its sources,
    /// and one that does not makes do with those that can be read.
    pub(super) fn open(
        prior: &Prior,
        inputs: &[Source],
        outputs: &[PathBuf],
        searches: bool,
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<Self>, Error> {
        if prior.store.is_none() && prior.from.is_empty() && prior.certificates.is_none() {
            return Ok(None);
        }
        let mut sources = read_all(prior, inputs, searches, reporter)?;
        let certificates = prior
            .certificates
            .as_deref()
            .map(Certificates::open)
            .transpose()
            .map_err(Error::input)?;
        for refusal in certificates.iter().flat_map(|all| &all.unreadable) {
            reporter.warning(&refusal.to_string());
        }
        let (names, report) = (inputs.iter().map(Source::name), diagnose(reporter.sender()));
        let results =
            Arc::new(Mutex::new(PriorResults::new(names, certificates, searches, report)));

        let mut open =
            Self { results, store: None, contributions: Vec::new(), replaced: Vec::new() };
        if let Some(path) = &prior.store {
            let send = reporter.sender();
            let warn = move |error: &_| {
                send(Message::Warning(format!("{error}; the run goes on, and will try again")))
            };
            let database = Database::open(path).map_err(Error::store)?;
            let writer =
                open.store.insert(StoreWriter::start(database, warn).map_err(Error::system)?);
            sources.insert(0, (Source::new(path), PriorSource::Own(Arc::clone(writer))));
        }
        for (source, content) in sources {
            let (name, output) =
                (source.name(), outputs.iter().find(|output| source.is_at(output)));
            let is_store = !matches!(content, PriorSource::Claims(_));
            require!(
                output.is_none() || !is_store,
                "{name} is a store, and would be lost if the answers went there"
            );
            let contribution = open.contributions.push_mut(open.results.lock().add(name, content));
            open.replaced.extend(output.map(|output| (output.clone(), Arc::clone(contribution))));
        }
        Ok(Some(open))
    }

    /// If an output is about to replace a source with answers that it lacks, copies that aside.
    pub(super) fn spare_replaced(&self, reporter: &mut Reporter<'_>) -> Result<(), Error> {
        for (path, _) in self.replaced.iter().filter(|(_, own)| own.lock().unmatched > 0) {
            let mut copies = (1..).map(|number| path.with_added_extension(format!("old{number}")));
            let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
            let (name, copy_name) = (path.display(), copy.display());
            // A link needs no room on a disk that may be full.
            let linked = path.canonicalize().and_then(|file| std::fs::hard_link(file, &copy));
            linked.or_else(|_| std::fs::copy(path, &copy).map(drop)).map_err(|cause| {
                ErrorKind::Output.error(format!("cannot write {copy_name}: {cause}"))
            })?;
            reporter.warning(&format!(
                "{name} held answers to other instances: they are in {copy_name}"
            ));
        }
        Ok(())
    }

    /// Closes the store, and says what each source has contributed.
    pub(super) fn close(&self, reporter: &mut Reporter<'_>) -> Result<(), Error> {
        let closed = self.store.as_ref().map_or(Ok(()), |store| store.close());
        reporter.drain();
        let all = Vec::from_iter(self.contributions.iter().map(|own| own.lock().clone()));
        if !all.is_empty() {
            reporter.send(Event::Note(&format!("{}\n", contributions(&all))));
        }
        closed.map_err(|error| Error::store(format!("{error}; it lacks the latest answers")))
    }
}

/// The store's thread ends on every way out of a call.
impl Drop for OpenPrior {
    fn drop(&mut self) {
        self.store.iter().for_each(|store| drop(store.close()));
    }
}

fn read_all(
    prior: &Prior,
    inputs: &[Source],
    needs_all: bool,
    reporter: &mut Reporter<'_>,
) -> Result<Vec<(Source, PriorSource)>, Error> {
    let (mut sources, mut errors) = (Vec::new(), Vec::new());
    for source in Source::expand(&prior.from) {
        source.check_apart_from(inputs).map_err(Error::options)?;
        let name = source.name();
        let is_own = prior.store.as_deref().is_some_and(|store| source.is_at(store));
        if is_own || source.is_incidental && (name.ends_with("-wal") || name.ends_with("-shm")) {
            continue;
        }
        let store = source.file().filter(|path| Database::is_at(path));
        match read(&source, store, reporter) {
            Ok(content) => sources.push((source, content)),
            Err(_) if source.is_incidental && store.is_none() => {
                reporter.note(&format!("Skipped {name}: no answers in it."))
            }
            Err(error) => errors.push(error),
        }
    }
    let fatal = errors.pop_if(|_| needs_all || sources.is_empty());
    errors.iter().for_each(|error| reporter.error(error));
    fatal.map_or(Ok(sources), Err)
}

fn read(
    source: &Source,
    store: Option<&Path>,
    reporter: &mut Reporter<'_>,
) -> Result<PriorSource, Error> {
    if let Some(path) = store {
        return Database::open_to_read(path).map(PriorSource::Store).map_err(Error::store);
    }
    let (claims, nameless): (Vec<Claim>, Vec<Claim>) =
        read_claims(source)?.into_iter().partition(|claim| !claim.label.id.is_empty());
    let mut faults = nameless.iter().filter_map(Claim::fault).take(MOST_WARNINGS).peekable();
    if let Some(fault) = faults.next_if(|_| claims.is_empty()) {
        return Err(Error::input(fault));
    }
    faults.for_each(|fault| reporter.warning(&fault));
    Ok(PriorSource::Claims(Claims::new(claims)))
}

fn diagnose(send: impl Fn(Message)) -> impl FnMut(Diagnostic) {
    let mut count = 0;
    move |diagnostic| match diagnostic {
        Diagnostic::Unreadable(message) => send(Message::Error(Error::store(message))),
        Diagnostic::Untrusted(message) => {
            count += 1;
            if count <= MOST_WARNINGS {
                send(Message::Warning(message));
            }
        }
    }
}
