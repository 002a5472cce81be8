//! Prior results: the stores and files of answers that a run starts from.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::Mutex;
use portfolio_platform::is_database;
use portfolio_puzzle::error::{Error, ErrorKind, require};
use portfolio_puzzle::input::Source;
use portfolio_puzzle::proof::Certificates;
use portfolio_puzzle::store::{Database, Journal, Row, StoreWriter};
use portfolio_puzzle::warm_start::{
    Contribution, Diagnostic, PriorResults, PriorSource, contributions,
};
use portfolio_puzzle::{Claim, Grid, option};
use portfolio_race::Stop;

use super::event::{Event, Message, Reporter};
use super::sources::{Sources, read_claims};

/// The maximum number of warnings about unreadable lines in one file, and about rejected results in one call.
const MAX_WARNINGS: usize = 20;

/// The maximum number of stores that stay open to be queried for each instance. Further ones are read into memory.
const MAX_OPEN_STORES: usize = 8;

/// If reading the earlier results takes over this fraction of the time limit, and input is left unread, a warning says so.
const SLOW_READ_FRACTION: f64 = 0.25;

/// The name of [`Prior::answers`] in messages.
const MEMORY_SOURCE: &str = "the given answers";

/// Earlier results to start from. Every answer in them is verified again.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None, next_help_heading = "Earlier work")]
#[non_exhaustive]
pub struct Prior {
    /// Keep the best answers in this SQLite file, called a store, so that a later run can continue from them. It is
    /// created if it does not exist.
    #[arg(long, value_name = "FILE")]
    pub store: Option<PathBuf>,
    /// Turn off SQLite's write-ahead log for the store, because that log is unsafe on network file systems. It is
    /// already off unless the file system is known to be local.
    #[arg(long)]
    pub no_wal: bool,
    /// Start from these answers: a store, a text file that solve wrote, or a folder of these. It can be given several
    /// times.
    #[arg(long, value_name = "FILE")]
    pub from: Vec<PathBuf>,
    /// A folder of certificates that prove wrote. An earlier JSON record that says unsolvable is believed only if it
    /// has a valid certificate there.
    #[arg(long, value_name = "DIR")]
    pub certificates: Option<PathBuf>,
    /// Answers in memory to start from. If there are any, there must be one for each of
    /// [`Input::instances`](crate::Input::instances), in order.
    #[arg(skip)]
    pub answers: Vec<Grid>,
}

/// A [`Prior`] with its files open.
pub(super) struct OpenPrior {
    pub(super) results: Arc<Mutex<PriorResults>>,
    store: Option<Arc<StoreWriter>>,
    contributions: Arc<[Mutex<Contribution>]>,
    /// The path of each source that an output will overwrite, and its index in `contributions`.
    replaced: Vec<(PathBuf, usize)>,
    /// How long the sources took to read, if that was more than [`SLOW_READ_FRACTION`] of the time limit.
    delay: Option<Duration>,
}

impl OpenPrior {
    /// Opens the store and reads the sources, or returns `None` if `prior` names no files.
    ///
    /// If the run `searches`, any source that cannot be read is fatal. A merge continues with the readable sources.
    pub(super) fn open(
        prior: &Prior,
        inputs: &Sources,
        outputs: &[PathBuf],
        searches: bool,
        stop: &Stop,
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<Self>, Error> {
        require!(
            !prior.no_wal || prior.store.is_some(),
            "{} needs {}",
            option("no_wal"),
            option("store")
        );
        let answers = Some(&prior.answers).filter(|answers| !answers.is_empty());
        let in_memory =
            answers.map(|answers| inputs.claims_of(answers.iter().map(Some))).transpose()?;
        if prior.store.is_none()
            && prior.from.is_empty()
            && prior.certificates.is_none()
            && in_memory.is_none()
        {
            return Ok(None);
        }
        let began = Instant::now();
        let limit = stop.time_left();
        let names = prior
            .from
            .iter()
            .chain(&prior.certificates)
            .chain(&prior.store)
            .map(|path| path.to_string_lossy())
            .chain(answers.map(|_| MEMORY_SOURCE.into()))
            .join(", ");
        let (prior, outputs, send) = (prior.clone(), outputs.to_vec(), reporter.sender());
        let (files, input_names) = (inputs.list.clone(), inputs.names());
        let opened = stop.wait_for(
            move || Self::read(&prior, in_memory, &files, &input_names, &outputs, searches, send),
            || (),
        );
        reporter.drain();
        let late = || {
            ErrorKind::TimeLimit.error(format!("the time limit ran out while the earlier answers in {names} were being read, so nothing was written"))
        };
        let mut open = opened.map_err(Error::system)?.ok_or_else(late)??;
        open.delay = Some(began.elapsed())
            .filter(|&delay| limit.is_some_and(|limit| delay > limit.mul_f64(SLOW_READ_FRACTION)));
        Ok(Some(open))
    }

    fn read(
        prior: &Prior,
        in_memory: Option<Vec<Claim>>,
        inputs: &[Source],
        input_names: &[Arc<str>],
        outputs: &[PathBuf],
        searches: bool,
        send: impl Fn(Message) + Clone + Send + 'static,
    ) -> Result<Self, Error> {
        let sources = read_all(prior, inputs, searches, &send)?;
        let open = |folder| {
            Certificates::open(folder).map_err(|cause| Error::input(cause).for_file(folder))
        };
        let certificates = prior.certificates.as_deref().map(open).transpose()?;
        for refusal in certificates.iter().flat_map(|all| &all.unreadable) {
            send(Message::Warning(refusal.to_string()));
        }
        let start_writer = |path: &Path| {
            let send = send.clone();
            let warn = move |error: &_| {
                send(Message::Warning(format!("{error}; the run goes on, and will try again")))
            };
            let journal = if prior.no_wal { Journal::Rollback } else { Journal::for_path(path) };
            StoreWriter::start(Database::open_with(path, journal).map_err(Error::store)?, warn)
                .map_err(Error::system)
        };
        let store = prior.store.as_deref().map(start_writer).transpose()?;
        let store_source = prior.store.as_ref().map(Source::new);

        let mut replaced = Vec::new();
        let others = sources
            .iter()
            .map(|(source, content)| (source, !matches!(content, PriorSource::Claims(_))));
        let all = store_source.iter().map(|source| (source, true)).chain(others);
        let mut overwritten_store = None;
        for (index, (source, is_store)) in all.enumerate() {
            match outputs.iter().find(|output| source.is_at(output)) {
                Some(_) if is_store => overwritten_store = Some(source.name()),
                output => replaced.extend(output.map(|output| (output.clone(), index))),
            }
        }
        let in_memory = in_memory.map(|claims| (MEMORY_SOURCE.into(), PriorSource::Claims(claims)));
        let others = sources
            .into_iter()
            .map(|(source, content)| (source.name(), content))
            .chain(in_memory)
            .collect();
        let mut results = PriorResults::new(
            store_source.map(|source| source.name()).zip(store.clone()),
            others,
            input_names,
            searches,
            diagnose(send),
        );
        results.certificates = certificates;
        let open = Self {
            contributions: Arc::clone(&results.contributions),
            results: Arc::new(Mutex::new(results)),
            store,
            replaced,
            delay: None,
        };
        require!(
            overwritten_store.is_none(),
            "{} is a store, and would be lost if the answers went there",
            overwritten_store.unwrap_or_default()
        );
        Ok(open)
    }

    /// Warns if reading the earlier results used much of the time limit.
    pub(super) fn explain_delay(&self, reporter: &mut Reporter<'_>) {
        if let Some(delay) = self.delay {
            reporter.warning(&format!(
                "reading the earlier answers took {:.1} s of the time limit",
                delay.as_secs_f64()
            ));
        }
    }

    /// Keeps the file at `path` as `FILE.oldN` if it is a source with results that the output lacks. Must be called
    /// before an output replaces that file.
    pub(super) fn back_up(&self, path: &Path, reporter: &mut Reporter<'_>) -> io::Result<()> {
        let would_lose_answers = self.replaced.iter().any(|(replaced, source)| {
            replaced == path && self.contributions[*source].lock().not_superseded > 0
        });
        if !would_lose_answers {
            return Ok(());
        }
        let mut copies = (1..).map(|number| path.with_added_extension(format!("old{number}")));
        let copy = copies.find(|copy| !copy.exists()).unwrap_or_default();
        let (name, copy_name) = (path.display(), copy.display());
        // A hard link is tried first, because it works even if the disk is full.
        let linked = path.canonicalize().and_then(|file| std::fs::hard_link(file, &copy));
        linked.or_else(|_| std::fs::copy(path, &copy).map(drop)).map_err(|cause| {
            io::Error::other(format!("its old content cannot be kept as {copy_name}: {cause}"))
        })?;
        reporter.warning(&format!("{name} held results that this run does not replace, so the old file is kept as {copy_name}"));
        Ok(())
    }

    /// Closes the store, and reports what each source contributed. If `expects_matches` is set, also warns about each
    /// source that matched no instance.
    pub(super) fn close(
        &self,
        expects_matches: bool,
        reporter: &mut Reporter<'_>,
    ) -> Result<(), Error> {
        let closed = self.store.as_ref().map_or(Ok(()), |store| store.close());
        reporter.drain();
        let all = Vec::from_iter(
            self.contributions.iter().map(|contribution| contribution.lock().clone()),
        );
        // Answers in memory cannot be mismatched, however poor they are.
        let files = all.iter().filter(|contribution| *contribution.name != *MEMORY_SOURCE);
        for warning in files.filter_map(Contribution::mismatch).filter(|_| expects_matches) {
            reporter.warning(&warning);
        }
        if !all.is_empty() {
            reporter.send(Event::Note(&format!("{}\n", contributions(&all))));
        }
        closed.map_err(|error| Error::store(format!("{error}; it lacks the latest answers")))
    }
}

/// Ends the store's writer thread even if the call returns early.
impl Drop for OpenPrior {
    fn drop(&mut self) {
        if let Some(store) = &self.store {
            let _ = store.close();
        }
    }
}

/// Reads the sources in `prior.from`. An unreadable source is fatal if `needs_all` is set or no source can be read.
fn read_all(
    prior: &Prior,
    inputs: &[Source],
    needs_all: bool,
    send: &impl Fn(Message),
) -> Result<Vec<(Source, PriorSource)>, Error> {
    let mut sources = Vec::new();
    let mut errors = Vec::new();
    let mut store_count = 0;
    for source in Source::expand(&prior.from) {
        source.check_not_both_stdin(inputs).map_err(Error::options)?;
        let name = source.name();
        if prior.store.as_deref().is_some_and(|store| source.is_at(store)) {
            continue;
        }
        let store = source.file().filter(|path| is_database(path));
        store_count += usize::from(store.is_some());
        let content = match store {
            Some(path) => read_store(path, store_count <= MAX_OPEN_STORES),
            None => read_text(&source, send),
        };
        match content {
            Ok(content) => sources.push((source, content)),
            Err(_) if source.is_from_folder && store.is_none() => {
                send(Message::Note(format!("Skipped {name}: no answers in it.")))
            }
            Err(error) => errors.push(error),
        }
    }
    let fatal = errors.pop_if(|_| needs_all || sources.is_empty());
    errors.into_iter().map(Message::Error).for_each(send);
    fatal.map_or(Ok(sources), Err)
}

fn read_store(path: &Path, stays_open: bool) -> Result<PriorSource, Error> {
    let database = Database::open_to_read(path).map_err(Error::store)?;
    if stays_open {
        Ok(PriorSource::Store(database))
    } else {
        database.read(Row::load_all).map(PriorSource::Rows).map_err(Error::store)
    }
}

fn read_text(source: &Source, send: &impl Fn(Message)) -> Result<PriorSource, Error> {
    // An unreadable line becomes a claim with no id. Such claims are kept, so that the file is backed up before an
    // output overwrites it.
    let claims = read_claims(source)?;
    let is_unreadable = |claim: &&Claim| claim.label.id.is_empty();
    let faults = claims.iter().filter(is_unreadable).filter_map(Claim::fault);
    let mut faults = faults.take(MAX_WARNINGS).peekable();
    if let Some(fault) = faults.next_if(|_| claims.iter().all(|claim| is_unreadable(&claim))) {
        return Err(Error::input(fault));
    }
    faults.map(Message::Warning).for_each(send);
    Ok(PriorSource::Claims(claims))
}

/// Returns a function that sends each diagnostic as an error or a warning, with at most [`MAX_WARNINGS`] warnings.
fn diagnose(send: impl Fn(Message)) -> impl FnMut(Diagnostic) {
    let mut count = 0;
    move |diagnostic| match diagnostic {
        Diagnostic::Unreadable(message) => send(Message::Error(Error::store(message))),
        Diagnostic::Untrusted(message) => {
            count += 1;
            if count <= MAX_WARNINGS {
                send(Message::Warning(message));
            }
        }
    }
}
