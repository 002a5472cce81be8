//! The flags that name earlier work, and the archive that they open.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;

use super::families::read_claims;
use super::results::is_same_file;
use super::{Exit, Messages};
use crate::archive::{Archive, Complaint, Holding, Tally, contributions};
use crate::claim::{Claim, Claims};
use crate::family::Family;
use crate::input::{Label, Source};
use crate::output::printable;
use crate::proof::Certificates;
use crate::race::WarmStart;
use crate::store::{Database, StoreWriter};

/// Beyond this many, what is passed over is only counted.
const MOST_COMPLAINTS: usize = 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Earlier work")]
pub(super) struct PastFlags {
    /// A SQLite file of best answers: resumed from, and updated during the run
    #[arg(long, value_name = "FILE")]
    store: Option<PathBuf>,
    /// Start from these answers: a store, records, a submission, or a folder of them. It repeats
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,
    /// What prove wrote. A record's claim of unsolvable is kept only with a certificate
    #[arg(long, value_name = "DIR")]
    certificates: Option<PathBuf>,
}

/// A run's earlier work. Clones share it.
#[derive(Clone)]
pub(super) struct Past {
    archive: Arc<Mutex<Archive>>,
    keeper: Option<Arc<StoreWriter>>,
    tallies: Vec<Arc<Mutex<Tally>>>,
    /// The source that the output will replace.
    replaced: Option<(PathBuf, Arc<Mutex<Tally>>)>,
    has_unreadable_source: bool,
}

impl Past {
    /// `None` if the flags name nothing. A run that `searches` does not start without all of its
    /// sources, and one that does not makes do with those that can be read.
    pub(super) fn open(
        flags: &PastFlags,
        inputs: &[Source],
        output: Option<&Path>,
        searches: bool,
        messages: &Messages,
    ) -> Result<Option<Self>> {
        if flags.store.is_none() && flags.from.is_empty() && flags.certificates.is_none() {
            return Ok(None);
        }
        let (holdings, has_unreadable_source) = read_all(flags, inputs, searches, messages)?;
        let certificates = flags.certificates.as_deref().map(|f| open_certificates(f, messages));
        let names = inputs.iter().map(Source::name);
        let mut archive =
            Archive::new(names, certificates.transpose()?, searches, complainer(messages));

        let (mut keeper, mut own) = (None, None);
        if let Some(path) = &flags.store {
            let messages = messages.clone();
            let warn = move |error: &_| {
                messages.warning(&format!("{error}; the run goes on, and will try again"))
            };
            let started = keeper.insert(StoreWriter::start(Database::open(path)?, warn)?);
            own = Some((Source::new(path), Holding::Own(Arc::clone(started))));
        }
        let (mut tallies, mut replaced) = (Vec::new(), None);
        for (source, holding) in own.into_iter().chain(holdings) {
            let output =
                output.filter(|output| source.file().is_some_and(|f| is_same_file(f, output)));
            ensure!(
                output.is_none() || matches!(holding, Holding::Claims(_)),
                "{} is a store, and would be lost if the answers went there",
                source.name()
            );
            let tally = tallies.push_mut(archive.add(source.name(), holding));
            replaced = output.map(|output| (output.into(), Arc::clone(tally))).or(replaced);
        }
        let archive = Arc::new(Mutex::new(archive));
        Ok(Some(Self { archive, keeper, tallies, replaced, has_unreadable_source }))
    }

    pub(super) fn recall<F: Family>(&self, label: &Label, instance: &F::Instance) -> WarmStart<F> {
        self.archive.lock().recall(label, instance)
    }

    pub(super) fn has_store(&self) -> bool {
        self.keeper.is_some()
    }

    /// If the output is about to replace a source with answers that it lacks, copies that aside.
    pub(super) fn spare_replaced(&self, messages: &Messages) -> Result<()> {
        let Some((path, _)) =
            self.replaced.as_ref().filter(|(_, tally)| tally.lock().unmatched > 0)
        else {
            return Ok(());
        };
        let mut copies = (1..).map(|number| path.with_added_extension(format!("old{number}")));
        let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
        let (name, copy_name) = (path.display(), copy.display());
        // A link needs no room on a disk that may be full.
        let linked = path.canonicalize().and_then(|file| std::fs::hard_link(file, &copy));
        linked
            .or_else(|_| std::fs::copy(path, &copy).map(drop))
            .map_err(|cause| anyhow!("cannot write {copy_name}: {cause}"))?;
        messages
            .warning(&format!("{name} held answers to other instances: they are in {copy_name}"));
        Ok(())
    }

    /// Closes the store, and says what each source has contributed.
    pub(super) fn close(self, messages: &Messages) -> Exit {
        let closed = self.keeper.map_or(Ok(()), |keeper| keeper.close());
        let tallies = Vec::from_iter(self.tallies.iter().map(|tally| tally.lock().clone()));
        if !tallies.is_empty() {
            messages.note(&format!("{}\n", contributions(&tallies)));
        }
        if let Err(error) = &closed {
            messages.error(&format!("{error}; it lacks the latest answers"));
        }
        let is_broken = self.has_unreadable_source || tallies.iter().any(|tally| tally.is_broken);
        if closed.is_err() || is_broken { Exit::BadInput } else { Exit::Done }
    }
}

/// Also returns whether any was passed over with an error.
fn read_all(
    flags: &PastFlags,
    inputs: &[Source],
    needs_all: bool,
    messages: &Messages,
) -> Result<(Vec<(Source, Holding)>, bool)> {
    let (mut holdings, mut errors) = (Vec::new(), Vec::new());
    for source in Source::expand(&flags.from) {
        source.check_apart_from(inputs)?;
        let name = source.name();
        let is_own =
            source.file().zip(flags.store.as_deref()).is_some_and(|(a, b)| is_same_file(a, b));
        if is_own || source.is_incidental && (name.ends_with("-wal") || name.ends_with("-shm")) {
            continue;
        }
        match read(&source, messages) {
            Ok(holding) => holdings.push((source, holding)),
            Err(_) if source.is_incidental && !source.file().is_some_and(Database::is_at) => {
                messages.note(&format!("Skipped {}: no answers in it.", printable(&name)));
            }
            Err(error) => errors.push(error),
        }
    }
    let fatal = errors.pop_if(|_| needs_all || holdings.is_empty());
    errors.iter().for_each(|error| messages.error(&error.to_string()));
    fatal.map_or(Ok((holdings, !errors.is_empty())), Err)
}

fn read(source: &Source, messages: &Messages) -> Result<Holding> {
    if let Some(path) = source.file().filter(|path| Database::is_at(path)) {
        return Ok(Holding::Store(Database::open_to_read(path)?));
    }
    let (claims, nameless): (Vec<Claim>, Vec<Claim>) =
        read_claims(source)?.into_iter().partition(|claim| !claim.label.id.is_empty());
    let mut faults = nameless.iter().filter_map(Claim::fault).take(MOST_COMPLAINTS).peekable();
    if let Some(fault) = faults.next_if(|_| claims.is_empty()) {
        return Err(anyhow!(fault));
    }
    faults.for_each(|fault| messages.warning(&fault));
    Ok(Holding::Claims(Claims::new(claims)))
}

fn open_certificates(folder: &Path, messages: &Messages) -> Result<Certificates> {
    let certificates = Certificates::open(folder)?;
    certificates.unreadable.iter().for_each(|refusal| messages.warning(&refusal.to_string()));
    Ok(certificates)
}

fn complainer(messages: &Messages) -> impl FnMut(Complaint) + Send + 'static {
    let (messages, mut count) = (messages.clone(), 0);
    move |complaint| match complaint {
        Complaint::Unreadable(message) => messages.error(&message),
        Complaint::Untrusted(message) => {
            count += 1;
            if count <= MOST_COMPLAINTS {
                messages.warning(&message);
            }
        }
    }
}
