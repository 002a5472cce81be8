//! The flags that say what to read, and the sorting of the sources by the puzzle that they hold.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::builder::PossibleValuesParser;

use super::Messages;
use super::families::{AnyFamily, FAMILIES};
use super::values::{self, BoundaryName};
use crate::family::{Entries, Family, Overrides};
use crate::input::{Label, Lines, Source, stdin_is_redirected};
use crate::output::printable;

type FamilyRef = &'static dyn AnyFamily;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub(super) struct InputFlags {
    /// Files (gzip too), folders, or - for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The puzzle [default: recognised from the content]
    #[arg(long, value_parser = FAMILIES.map(AnyFamily::name))]
    problem: Option<String>,
    /// The layout; with it, a Kaggle file needs no header [default: recognised from the content]
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(FAMILIES.iter().flat_map(|family| family.input_formats())))]
    input_format: Option<String>,
    /// Life: the number of steps, in place of the file's
    #[arg(long, value_name = "N", value_parser = values::delta)]
    delta: Option<u32>,
    /// Life: the boundary, in place of the file's
    #[arg(long, value_name = "B")]
    boundary: Option<BoundaryName>,
}

pub(super) struct Inputs {
    /// Empty where no PATH was given.
    pub(super) sources: Vec<Source>,
    /// The puzzle that the flags name.
    family: Option<FamilyRef>,
    overrides: Overrides,
    messages: Messages,
}

/// Consecutive sources of one puzzle.
pub(super) struct Group {
    pub(super) family: FamilyRef,
    /// False if the family is a stand-in, because none of the sources could be read.
    pub(super) is_recognised: bool,
    pub(super) is_sample: bool,
    documents: Vec<Document>,
    overrides: Overrides,
}

enum Document {
    /// A file is closed after the first look, so that a folder may hold any number.
    Closed(Source),
    Open(Lines),
    Unreadable(Label, String),
}

impl Inputs {
    /// Fails if there is plainly nothing to read, so that a mistyped path replaces no output.
    pub(super) fn new(flags: &InputFlags, messages: &Messages) -> Result<Self> {
        let sources = Source::expand(&flags.paths);
        if let Some(folder) = flags.paths.first().filter(|_| sources.is_empty()) {
            bail!("{}: the folder holds no files", folder.display());
        }
        let absence = |source: &Source| {
            Some(anyhow!("{}: {}", source.name(), source.file()?.metadata().err()?))
        };
        let absences: Option<Vec<anyhow::Error>> = sources.iter().map(absence).collect();
        if let Some(first) = absences.into_iter().flatten().next() {
            return Err(first);
        }
        let (problem, format) = (flags.problem.as_deref(), flags.input_format.as_deref());
        let family = FAMILIES.into_iter().filter(|_| problem.or(format).is_some()).find(|family| {
            problem.is_none_or(|name| name == family.name())
                && format.is_none_or(|name| family.input_formats().contains(&name))
        });
        if let (None, Some(problem), Some(format)) = (family, problem, format) {
            bail!("{format} is not a format of {problem}");
        }
        let boundary = flags.boundary.map(Into::into);
        let overrides =
            Overrides { format: flags.input_format.clone(), delta: flags.delta, boundary };
        Ok(Self { sources, family, overrides, messages: messages.clone() })
    }

    /// Looks at the first lines of every source, so a silent pipe keeps it waiting.
    pub(super) fn groups(self) -> Vec<Group> {
        if self.sources.is_empty() {
            return self
                .standard_input()
                .map_or_else(|| self.samples(), |sorted| self.group(vec![sorted]));
        }
        let sorted: Vec<_> =
            self.sources.iter().map(|source| (source, self.open(source))).collect();
        // If no file of a folder holds a puzzle, each is an error.
        let has_puzzles = sorted.iter().any(|(_, (family, _))| family.is_some());
        let mut kept = Vec::new();
        for (source, (family, document)) in sorted {
            match document {
                Document::Unreadable(_, message)
                    if has_puzzles && source.is_incidental && message.ends_with(NO_PUZZLE) =>
                {
                    self.messages
                        .note(&format!("Skipped {}: no puzzle in it.", printable(&source.name())));
                }
                document => kept.push((family, document)),
            }
        }
        self.group(kept)
    }

    fn open(&self, source: &Source) -> (Option<FamilyRef>, Document) {
        match source.open().map(|lines| self.recognise(lines, source)) {
            Ok((Some(family), _)) if source.file().is_some_and(Path::is_file) => {
                (Some(family), Document::Closed(source.clone()))
            }
            Ok(sorted) => sorted,
            Err(cause) => (None, Document::unopened(source, &cause)),
        }
    }

    /// By the flags; failing that by the content; and failing that by the extension.
    fn recognise(&self, mut lines: Lines, source: &Source) -> (Option<FamilyRef>, Document) {
        let shown = |line: &[u8], is_first| {
            FAMILIES.into_iter().find(|family| family.recognises(line, is_first))
        };
        let extension = source
            .file()
            .and_then(|path| path.extension()?.to_str())
            .filter(|_| !source.is_incidental);
        let by_extension = || {
            FAMILIES
                .into_iter()
                .find(|family| extension.is_some_and(|e| family.input_formats().contains(&e)))
        };
        let family = match self.family {
            // Of a folder, --problem takes the files that hold that puzzle.
            Some(named) if source.is_incidental && self.overrides.format.is_none() => {
                lines.look_ahead(shown).filter(|found| found.name() == named.name())
            }
            named => named.or_else(|| lines.look_ahead(shown)).or_else(by_extension),
        };
        if family.is_some() {
            return (family, Document::Open(lines));
        }
        let label = Label::at_line(&source.name(), 1);
        let message = lines
            .advance()
            .err()
            .map_or_else(|| label.blame(NO_PUZZLE), |cause| label.blame(cause));
        (None, Document::Unreadable(label, message))
    }

    fn standard_input(&self) -> Option<(Option<FamilyRef>, Document)> {
        let source = Source::new("-");
        let mut lines = stdin_is_redirected().then(|| source.open().ok()).flatten()?;
        lines.look_ahead(|_, _| Some(())).map(|()| self.recognise(lines, &source))
    }

    fn samples(&self) -> Vec<Group> {
        let families = self.family.map_or(FAMILIES.to_vec(), |family| vec![family]);
        let sample = |family: FamilyRef| Group {
            family,
            is_recognised: true,
            is_sample: true,
            documents: vec![Document::Open(Lines::new(
                format!("sample-{}", family.name()).into(),
                Cursor::new(family.sample()),
            ))],
            overrides: Overrides { format: None, ..self.overrides },
        };
        families.into_iter().map(sample).collect()
    }

    /// A source that cannot be read joins its neighbours, to be reported in its place.
    fn group(&self, sorted: Vec<(Option<FamilyRef>, Document)>) -> Vec<Group> {
        let first = sorted.iter().find_map(|(family, _)| *family);
        let mut groups: Vec<Group> = Vec::new();
        for (family, document) in sorted {
            match groups
                .last_mut()
                .filter(|last| family.is_none_or(|family| family.name() == last.family.name()))
            {
                Some(last) => last.documents.push(document),
                None => groups.push(Group {
                    family: family.or(first).or(self.family).unwrap_or(FAMILIES[0]),
                    is_recognised: first.is_some(),
                    is_sample: false,
                    documents: vec![document],
                    overrides: self.overrides.clone(),
                }),
            }
        }
        groups
    }
}

const NO_PUZZLE: &str = "no puzzle recognised; --input-format names a layout";

impl Document {
    fn unopened(source: &Source, cause: &std::io::Error) -> Self {
        Self::Unreadable(Label::at_line(&source.name(), 1), format!("{}: {cause}", source.name()))
    }

    fn entries<F: Family>(self, overrides: &Overrides) -> Entries<F> {
        match self {
            Self::Closed(source) => source
                .open()
                .map_or_else(|cause| Self::unopened(&source, &cause), Self::Open)
                .entries::<F>(overrides),
            Self::Open(lines) => F::read(lines, overrides),
            Self::Unreadable(label, message) => {
                Box::new(std::iter::once((label.into(), Err(message))))
            }
        }
    }
}

impl Group {
    /// Each source is read only when its entries are pulled.
    pub(super) fn entries<F: Family>(self) -> Entries<F> {
        Box::new(
            self.documents
                .into_iter()
                .flat_map(move |document| document.entries::<F>(&self.overrides)),
        )
    }
}
