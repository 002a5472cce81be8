//! Opens an input's sources, and recognises the puzzle in each.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use portfolio_platform::{is_database, is_same_file, is_stdin_redirected};
use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::input::{Label, Lines, ParseError, Source, extension};
use portfolio_puzzle::{Capabilities, Claim, Grid};
use portfolio_race::Stop;

use super::event::{Message, Reporter};
use super::groups::{Group, InspectedSource, ReaderSettings};
use super::input::Input;
use super::recognition::{self, holds_answers};
use super::registry::{PuzzleKind, with_puzzle};
use super::shard::ShardFilter;

/// How long standard input may stay silent before a note says that the call is waiting for it.
const STDIN_NOTE_DELAY: Duration = Duration::from_secs(1);

/// Up to this many regular files are inspected without a thread, because that is too quick to need interrupting.
const MAX_QUICK_FILES: usize = 8;
/// The size of the largest file that is inspected without a thread.
const MAX_QUICK_FILE_BYTES: u64 = 8 << 20;

/// An [`Input`] that has been checked.
#[derive(Clone)]
pub(super) struct Sources {
    /// The files and streams to read. Standard input is not listed if it is optional, because the sample can replace it.
    pub(super) list: Vec<Source>,
    input: Input,
    named_puzzle: Option<PuzzleKind>,
    reader_settings: ReaderSettings,
}

impl Sources {
    /// Checks `input` and expands its folders. Fails if there is clearly nothing to read, so that a mistyped path cannot
    /// cause an output to be overwritten.
    pub(super) fn new(input: &Input) -> Result<Self, Error> {
        let mut list = Source::expand(&input.paths);
        let reader_settings = ReaderSettings {
            listener: Arc::new(drop),
            format: input.input_format.clone(),
            settings: input.options.check()?,
        };
        let named_puzzle = input.named_puzzle()?;
        let preferred = named_puzzle.or(input.implied_puzzle());
        for source in list.iter_mut().filter(|source| !source.is_from_folder) {
            let converter = |kind| with_puzzle!(kind, P => P::converter(source.file()?, preferred == Some(kind)));
            source.converter = PuzzleKind::ALL.into_iter().find_map(converter);
        }
        let is_missing = |source: &Source| {
            source.converter.is_none() && source.file().is_some_and(|path| path.metadata().is_err())
        };
        if let Some(path) = input.paths.first()
            && list.iter().all(is_missing)
        {
            let cause = path
                .metadata()
                .map_or_else(|cause| cause.to_string(), |_| "the folder holds no files".into());
            return Err(Error::unreadable(path, &cause));
        }
        if list.is_empty() && input.instances.is_empty() && !input.sample_by_default {
            require!(
                input.stdin_by_default && is_stdin_redirected(),
                "there is no input: give a PATH, or a pipe"
            );
            list.push(Source::new("-"));
        }
        Ok(Self { list, input: input.clone(), named_puzzle, reader_settings })
    }

    /// Fails if writing to `output` would overwrite an input.
    pub(super) fn refuse_to_replace(&self, output: Option<&Path>) -> Result<(), Error> {
        let Some(output) = output else { return Ok(()) };
        // An input folder may hold an earlier run's answers. Those are not input, so they may be overwritten.
        let holds_puzzles = |source: &Source| {
            !source.is_from_folder
                || source.open().is_ok_and(|mut lines| {
                    recognition::detect(&mut lines, None)
                        .is_some_and(|(kind, _)| !holds_answers(kind, &mut lines))
                })
        };
        let stdin = self.reads_stdin().then(|| Source::new("-"));
        let in_options = Vec::from_iter(self.input.options.files().map(Source::new));
        let mut inputs = self.list.iter().chain(&stdin).chain(&in_options);
        let is_input = inputs.any(|source| source.is_at(output) && holds_puzzles(source));
        if is_input { Err(is_an_input(output)) } else { Ok(()) }
    }

    /// Like [`Sources::refuse_to_replace`], but also protects the files that instances in memory were read from.
    pub(super) fn refuse_to_replace_with_answers(
        &self,
        output: Option<&Path>,
    ) -> Result<(), Error> {
        let mut origins = self.input.labels.iter().flatten().map(Label::source).dedup();
        if let Some(path) =
            output.filter(|path| origins.any(|origin| Source::new(origin).is_at(path)))
        {
            return Err(is_an_input(path));
        }
        self.refuse_to_replace(output)
    }

    /// Returns the names of the files that the instances come from, even for instances that are now in memory.
    pub(super) fn names(&self) -> Vec<Arc<str>> {
        let of_labels =
            self.input.labels.iter().flatten().map(|label| &label.source).dedup().cloned();
        self.list.iter().map(Source::name).chain(of_labels).unique().collect()
    }

    /// Returns the claims that `answers` answer the instances in memory, in order.
    pub(super) fn claims_of<'a>(
        &self,
        answers: impl ExactSizeIterator<Item = Option<&'a Grid>>,
    ) -> Result<Vec<Claim>, Error> {
        let Input { instances, labels, .. } = &self.input;
        require!(
            answers.len() == instances.len() && self.list.is_empty(),
            "there must be one answer for each instance in memory, but there are {} for {}",
            answers.len(),
            instances.len()
        );
        let claim = |(index, answer): (usize, Option<&Grid>)| {
            let grids =
                answer.map(|grid| vec![grid.clone()]).ok_or_else(|| "it has no answer".into());
            Claim::bare(Label::of_instance(labels, index), grids)
        };
        Ok(answers.enumerate().map(claim).collect())
    }

    fn reads_stdin(&self) -> bool {
        let is_default =
            self.list.is_empty() && self.input.instances.is_empty() && self.input.stdin_by_default;
        is_default || self.list.iter().any(|source| source.file().is_none())
    }

    /// Returns whether the sources are few and small, and none is a pipe or needs converting.
    fn are_quick_to_inspect(&self) -> bool {
        let is_quick = |source: &Source| {
            let metadata = source.file().and_then(|path| path.metadata().ok());
            source.converter.is_none()
                && metadata.is_some_and(|file| file.is_file() && file.len() <= MAX_QUICK_FILE_BYTES)
        };
        !self.reads_stdin() && self.list.len() <= MAX_QUICK_FILES && self.list.iter().all(is_quick)
    }

    /// Like [`Sources::groups`], but returns `None` if `stop` becomes due while waiting for a pipe.
    pub(super) fn groups_before(
        self,
        stop: &Stop,
        reporter: &mut Reporter<'_>,
    ) -> Result<Option<Vec<Group>>, Error> {
        if stop.time_left().is_none() && self.are_quick_to_inspect() {
            return Ok(Some(self.groups(reporter)));
        }
        let report = reporter.sender();
        let mut note_due = self.reads_stdin().then(|| Instant::now() + STDIN_NOTE_DELAY);
        let meanwhile = || {
            if note_due.take_if(|due| Instant::now() >= *due).is_some() {
                reporter.note("Waiting for standard input. Give a PATH to read a file.");
            }
        };
        let groups =
            stop.wait_for(move || self.groups_telling(report), meanwhile).map_err(Error::system)?;
        reporter.drain();
        Ok(groups)
    }

    /// Groups the sources by kind of puzzle. This reads the first lines of each, so it blocks on a silent pipe.
    pub(super) fn groups(self, reporter: &mut Reporter<'_>) -> Vec<Group> {
        let groups = self.groups_telling(reporter.sender());
        reporter.drain();
        groups
    }

    /// Like [`Sources::groups`], but passes notes and warnings to `report`, so that it can run on any thread.
    pub(super) fn groups_telling(
        mut self,
        report: impl Fn(Message) + Send + Sync + 'static,
    ) -> Vec<Group> {
        let report = Arc::new(report);
        let report_warning = Arc::clone(&report);
        self.reader_settings.listener =
            Arc::new(move |text| report_warning(Message::Warning(text)));
        let mut documents = Vec::from_iter(self.list.iter().map(|source| self.open(source)));
        documents.extend(InspectedSource::in_memory(
            std::mem::take(&mut self.input.instances),
            std::mem::take(&mut self.input.labels),
        ));
        if documents.is_empty() && self.input.stdin_by_default {
            documents.extend(self.standard_input());
        }
        // Files in a folder that hold no puzzle are skipped. If there is no puzzle anywhere, they become errors instead.
        if documents.iter().any(|document| document.puzzle().is_some()) {
            documents.retain(|document| match document {
                InspectedSource::Unrecognised(source, _) if source.is_from_folder => {
                    report(Message::Note(format!("Skipped {}: no puzzle in it.", source.name())));
                    false
                }
                _ => true,
            });
        }
        let shard_filter = self.input.shard.map(ShardFilter::new);
        if documents.is_empty() {
            let is_wanted =
                |&kind: &PuzzleKind| self.named_puzzle.is_none_or(|named| named == kind);
            let sample = |kind| Group::sample(kind, &self.reader_settings, shard_filter.clone());
            return PuzzleKind::ALL.into_iter().filter(is_wanted).filter_map(sample).collect();
        }
        let present = Vec::from_iter(documents.iter().filter_map(InspectedSource::puzzle).unique());
        for kind in self.input.options.unused(&present).into_iter().filter(|_| !present.is_empty())
        {
            report(Message::Warning(format!(
                "the input has no {kind} instance, so an option for {kind} is ignored"
            )));
        }
        Group::split(documents, &self.reader_settings, shard_filter)
    }

    /// Returns standard input, if it is a pipe or a file and is not blank.
    fn standard_input(&self) -> Option<InspectedSource> {
        let source = Source::new("-");
        let mut lines = is_stdin_redirected().then(|| source.open().ok()).flatten()?;
        lines.look_ahead(|_, _| Some(())).map(|()| self.document(source, lines))
    }

    fn open(&self, source: &Source) -> InspectedSource {
        match source.open() {
            Ok(lines) => self.document(source.clone(), lines),
            Err(_) if source.is_from_folder && source.file().is_some_and(is_database) => {
                let error = ParseError::new(1, "no puzzle recognised: this is a store");
                InspectedSource::Unrecognised(source.clone(), error)
            }
            Err(cause) => InspectedSource::Unreadable(source.clone(), cause),
        }
    }

    fn document(&self, source: Source, mut lines: Lines) -> InspectedSource {
        if let Some(error) = recognition::refuse_foreign(&mut lines) {
            return InspectedSource::Unrecognised(source, error);
        }
        match self.recognise(&source, &mut lines) {
            Some(kind) if source.file().is_some_and(Path::is_file) => {
                InspectedSource::Closed(kind, source)
            }
            Some(kind) => InspectedSource::Open(kind, lines),
            None => match lines.peek(1, Lines::advance) {
                Ok(_) => InspectedSource::Unrecognised(
                    source,
                    recognition::explain_unrecognised(&mut lines),
                ),
                Err(cause) => InspectedSource::Unreadable(source, cause.into()),
            },
        }
    }

    /// Returns the kind of puzzle in a source.
    ///
    /// For a file that the user named, the options decide, then the content, and then the extension. A file found in a
    /// folder must be recognised by its content, must hold puzzles rather than answers, and must be of the kind that
    /// the user asked for, if any.
    fn recognise(&self, source: &Source, lines: &mut Lines) -> Option<PuzzleKind> {
        let is_searched = source.is_from_folder && self.reader_settings.format.is_none();
        if self.named_puzzle.is_some() && !is_searched {
            return self.named_puzzle;
        }
        let by_extension = extension(&source.name())
            .and_then(|name| PuzzleKind::with_format(&name.to_lowercase()));
        if let Some(kind) = by_extension.filter(|kind| kind.is_known_by_extension()) {
            return self.named_puzzle.is_none_or(|named| named == kind).then_some(kind);
        }
        let preferred = self.named_puzzle.or(self.input.implied_puzzle());
        let warn = &self.reader_settings.listener;
        let detected =
            recognition::detect_and_disambiguate(lines, preferred, is_searched, |text| {
                warn(format!("{}: {text}", source.name()))
            });
        if is_searched {
            detected.filter(|&kind| {
                self.named_puzzle.is_none_or(|named| named == kind) && !holds_answers(kind, lines)
            })
        } else {
            detected.or(by_extension)
        }
    }
}

/// Returns the error for an output that would overwrite an input.
fn is_an_input(output: &Path) -> Error {
    Error::options(format!(
        "{} is an input, and would be lost if the output went there",
        output.display()
    ))
}

/// Fails if `output` is the same file as one of the `inputs`.
pub(super) fn refuse_same_file<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    output: Option<&Path>,
) -> Result<(), Error> {
    let clash = output.filter(|output| inputs.into_iter().any(|input| is_same_file(input, output)));
    clash.map_or(Ok(()), |output| Err(is_an_input(output)))
}

/// Reads a file of answers in any supported format.
pub(super) fn read_claims(answers: &Source) -> Result<Vec<Claim>, Error> {
    let path = answers.file().unwrap_or(Path::new("-"));
    let mut lines = answers.open().map_err(|cause| Error::unreadable(path, &cause))?;
    // `Some(None)` means JSON records, which all puzzles share. `None` tries the next line, since a title may come first.
    let reader = |line: &[u8], _| match line.trim_ascii() {
        [b'{', ..] => Some(None),
        line => PuzzleKind::ALL
            .into_iter()
            .find(|&kind| with_puzzle!(kind, P => P::recognises_answers(line)))
            .map(Some),
    };
    let kind = lines.look_ahead(reader).unwrap_or(Some(PuzzleKind::FALLBACK));
    let has_text =
        lines.advance_to_text().map_err(|cause| Error::input(lines.label().locate(cause)))?;
    if has_text {
        lines.hold();
    }
    match kind.filter(|_| has_text) {
        Some(kind) => with_puzzle!(kind, P => P::read_answers(lines)).map_err(Error::input),
        None => Claim::read_records(&mut lines)
            .map_err(|cause| Error::input(lines.label().locate(cause))),
    }
}
