//! Splits the input into groups of consecutive sources that hold the same kind of puzzle, and reads their instances.

use std::io::{self, Cursor};
use std::ops::Range;
use std::sync::Arc;

use portfolio_puzzle::input::{Label, Lines, Listener, ParseError, Source};
use portfolio_puzzle::{Capabilities, Entries};

use super::registry::{Builtin, Instance, PuzzleKind, PuzzleSettings, with_puzzle};
use super::shard::ShardFilter;

/// The settings that are passed to each puzzle's reader.
#[derive(Clone)]
pub(super) struct ReaderSettings {
    /// Receives the readers' warnings.
    pub(super) listener: Listener,
    /// The format that the user named.
    pub(super) format: Option<String>,
    pub(super) settings: PuzzleSettings,
}

/// A source whose first lines have been inspected to find its kind of puzzle.
pub(super) enum InspectedSource {
    /// A regular file. It is closed until it is read, so that a large folder cannot exhaust the file descriptors.
    Closed(PuzzleKind, Source),
    /// A source that cannot be reopened, such as a pipe.
    Open(PuzzleKind, Lines),
    /// The caller's instances, their labels, and a range of them that are all of one kind.
    Memory(Arc<Vec<Instance>>, Arc<Vec<Option<Label>>>, Range<usize>),
    /// A source in which no puzzle was recognised, and the reason.
    Unrecognised(Source, ParseError),
    Unreadable(Source, io::Error),
}

impl InspectedSource {
    /// Splits the caller's instances into runs of the same kind of puzzle.
    pub(super) fn in_memory(instances: Vec<Instance>, labels: Vec<Option<Label>>) -> Vec<Self> {
        let labels = Arc::new(labels);
        let all = Arc::new(instances);
        let mut end = 0;
        let next_run = |same: &[Instance]| {
            end += same.len();
            Self::Memory(all.clone(), labels.clone(), end - same.len()..end)
        };
        all.chunk_by(|a, b| a.puzzle() == b.puzzle()).map(next_run).collect()
    }

    pub(super) fn puzzle(&self) -> Option<PuzzleKind> {
        match self {
            Self::Closed(kind, _) | Self::Open(kind, _) => Some(*kind),
            Self::Memory(all, _, range) => all.get(range.start).map(Instance::puzzle),
            Self::Unrecognised(..) | Self::Unreadable(..) => None,
        }
    }

    fn entries<P: Builtin>(self, reader_settings: &ReaderSettings) -> Entries<P> {
        let read = |lines: Lines| {
            P::read(
                lines.with_listener(&reader_settings.listener),
                reader_settings.format.as_deref(),
                P::settings_in(&reader_settings.settings),
            )
        };
        let single = |label: Label, entry| Box::new(std::iter::once((label.into(), entry)));
        let (source, place_and_cause) = match self {
            Self::Open(_, lines) => return read(lines),
            Self::Closed(_, source) => match source.open() {
                Ok(lines) => return read(lines),
                Err(cause) => (source, format!(" {cause}")),
            },
            Self::Memory(all, labels, range) => {
                let settings = P::settings_in(&reader_settings.settings).clone();
                return Box::new(range.map(move |index| {
                    let label = Label::of_instance(&labels, index);
                    let instance = P::unwrap(&all[index])
                        .cloned()
                        .ok_or_else(|| format!("it is not a {}", P::NOUN));
                    let entry = instance
                        .and_then(|instance| P::ask(instance, &settings))
                        .map_err(|cause| label.locate(cause));
                    match &entry {
                        Ok(instance) => (P::tag(label, instance), entry),
                        Err(_) => (label.into(), entry),
                    }
                }));
            }
            Self::Unreadable(source, cause) => (source, format!(" {cause}")),
            Self::Unrecognised(source, ParseError { line, cause }) => {
                (source, format!("{line}: {cause}"))
            }
        };
        single(
            Label::at_line(&source.name(), 1),
            Err(format!("{}:{place_and_cause}", source.name())),
        )
    }
}

/// Consecutive sources that hold the same kind of puzzle.
pub(super) struct Group {
    pub(super) puzzle: PuzzleKind,
    pub(super) is_sample: bool,
    shard_filter: Option<ShardFilter>,
    documents: Vec<InspectedSource>,
    reader_settings: ReaderSettings,
}

impl Group {
    /// Splits `documents` into groups, in order. An unreadable source joins a neighbouring group, so that its error is
    /// reported at its place in the input.
    pub(super) fn split(
        documents: Vec<InspectedSource>,
        reader_settings: &ReaderSettings,
        shard_filter: Option<ShardFilter>,
    ) -> Vec<Self> {
        let mut puzzle =
            documents.iter().find_map(InspectedSource::puzzle).unwrap_or(PuzzleKind::FALLBACK);
        let mut groups: Vec<Self> = Vec::new();
        for document in documents {
            puzzle = document.puzzle().unwrap_or(puzzle);
            match groups.last_mut() {
                Some(last) if last.puzzle == puzzle => last.documents.push(document),
                _ => groups.push(Self {
                    puzzle,
                    is_sample: false,
                    shard_filter: shard_filter.clone(),
                    documents: vec![document],
                    reader_settings: reader_settings.clone(),
                }),
            }
        }
        groups
    }

    /// Returns the built-in sample of `puzzle`, if it has one.
    pub(super) fn sample(
        puzzle: PuzzleKind,
        reader_settings: &ReaderSettings,
        shard_filter: Option<ShardFilter>,
    ) -> Option<Self> {
        let text = Cursor::new(with_puzzle!(puzzle, P => P::sample())?);
        let documents = vec![InspectedSource::Open(
            puzzle,
            Lines::new(format!("sample-{puzzle}").into(), text),
        )];
        let reader_settings = ReaderSettings { format: None, ..reader_settings.clone() };
        Some(Self { puzzle, is_sample: true, shard_filter, documents, reader_settings })
    }

    /// Returns false if no source in the group holds a recognised puzzle, so that `puzzle` is only a placeholder.
    pub(super) fn is_recognised(&self) -> bool {
        self.documents.iter().any(|document| document.puzzle().is_some())
    }

    /// Returns whether reading the group may wait for a writer, as on a pipe.
    pub(super) fn may_block(&self) -> bool {
        self.documents
            .iter()
            .any(|document| matches!(document, InspectedSource::Open(_, lines) if lines.is_live()))
    }

    /// Returns the group's instances that belong to this shard. Sources are read lazily.
    pub(super) fn entries<P: Builtin>(self) -> Entries<P> {
        let Self { documents, reader_settings, shard_filter, .. } = self;
        let all =
            concatenate::<P, _>(documents, move |document| document.entries::<P>(&reader_settings));
        match shard_filter {
            Some(filter) => filter.select::<P>(all),
            None => all,
        }
    }
}

/// Returns the entries of all `parts` in order. A part is opened only when its first entry is needed.
///
/// Unlike `flat_map`, this passes each entry on without copying it, which matters for files of easy sudokus.
pub(super) fn concatenate<P: Builtin, Part: Send + 'static>(
    parts: Vec<Part>,
    mut open: impl FnMut(Part) -> Entries<P> + Send + 'static,
) -> Entries<P> {
    let mut parts = parts.into_iter();
    let mut current: Entries<P> = Box::new(std::iter::empty());
    Box::new(std::iter::from_fn(move || {
        let mut entry = current.next();
        while entry.is_none() {
            // The finished part is dropped first, which closes its file.
            current = Box::new(std::iter::empty());
            let Some(part) = parts.next() else { break };
            current = open(part);
            entry = current.next();
        }
        entry
    }))
}
