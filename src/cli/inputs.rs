//! The flags that say what to read, and the recognition of the puzzle in each source.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use crossbeam::channel::bounded;

use super::Messages;
use super::families::{AnyFamily, FAMILIES};
use super::groups::{Document, Group};
use super::shard::Shard;
use super::values::{self, BoundaryName};
use crate::family::{Evidence, Family, Overrides};
use crate::input::{Lines, Source, extension, stdin_is_redirected};
use crate::life::Boundary;
use crate::life::formats::{RuleString, Settings};
use crate::output::printable;
use crate::race::Stop;
use crate::sudoku::{Shape, Sudoku};

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Input")]
pub(super) struct InputFlags {
    /// Files (gzip too), folders, or - for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The puzzle [default: recognised from the content]
    #[arg(long, value_parser = FAMILIES.map(AnyFamily::name))]
    problem: Option<String>,
    /// The layout; with it, a Kaggle file needs no header [default: recognised from the content]
    #[arg(long, value_name = "FORMAT", value_parser = input_formats())]
    input_format: Option<String>,
    /// Only this share of the instances, I from 1 to N; auto reads Slurm's array variables
    #[arg(long, value_name = "I/N|auto")]
    shard: Option<Shard>,
    /// Life: the number of steps, in place of the file's
    #[arg(long, value_name = "N", value_parser = values::delta)]
    delta: Option<u32>,
    /// Life: the boundary, in place of the file's
    #[arg(long, value_name = "B")]
    boundary: Option<BoundaryName>,
    /// Life, on the infinite plane: how far beyond the box the start may reach [default: no limit]
    #[arg(long, value_name = "M", value_parser = values::margin)]
    margin: Option<u32>,

    /// Life: the rule, such as B36/S23, in place of the file's
    #[arg(long, value_parser = values::rule)]
    rule: Option<RuleString>,

    /// Life: in a multi-state pattern, state 0 is unspecified. The boundary defaults to free
    #[arg(long)]
    dont_care: bool,

    /// Sudoku: the size of a box, such as 3x2 [default: by the grid's rules, or wider than tall]
    #[arg(long = "box", value_name = "ROWSxCOLUMNS", value_parser = values::boxes)]
    boxes: Option<Shape>,
}

fn input_formats() -> PossibleValuesParser {
    PossibleValuesParser::new(FAMILIES.into_iter().flat_map(AnyFamily::input_formats))
}

fn family_with_format(name: &str) -> Option<&'static dyn AnyFamily> {
    FAMILIES.into_iter().find(|family| family.input_formats().contains(&name))
}

impl InputFlags {
    /// The puzzle that `--problem` or `--input-format` names.
    fn family(&self) -> Result<Option<&'static dyn AnyFamily>> {
        let (problem, format) = (self.problem.as_deref(), self.input_format.as_deref());
        let by_format = format.and_then(family_with_format);
        if let (Some(problem), Some(format), Some(family)) = (problem, format, by_format)
            && family.name() != problem
        {
            bail!("{format} is not a format of {problem}");
        }
        Ok(by_format.or(FAMILIES.into_iter().find(|family| Some(family.name()) == problem)))
    }
}

pub(super) struct Inputs {
    /// Empty where no PATH was given.
    pub(super) sources: Vec<Source>,
    named_family: Option<&'static dyn AnyFamily>,
    overrides: Overrides,
    shard: Option<Shard>,
    messages: Messages,
}

impl Inputs {
    /// Fails if there is plainly nothing to read, so that a mistyped path replaces no output.
    pub(super) fn new(flags: &InputFlags, messages: &Messages) -> Result<Self> {
        let sources = Source::expand(&flags.paths);
        let absence = |source: &Source| source.file()?.metadata().err();
        if let Some(path) = flags.paths.first()
            && sources.iter().all(|source| absence(source).is_some())
        {
            let cause = path
                .metadata()
                .map_or_else(|cause| cause.to_string(), |_| "the folder holds no files".into());
            bail!("{}: {cause}", path.display());
        }
        let &InputFlags { delta, margin, dont_care, boxes, .. } = flags;
        // A margin means the infinite plane, whatever the file says.
        let boundary = flags.boundary.map(Into::into).or(margin.map(|_| Boundary::Infinite));
        if margin.is_some() && boundary != Some(Boundary::Infinite) {
            bail!("--margin needs --boundary infinite");
        }
        let life = Settings { delta, boundary, margin, rule: flags.rule.clone(), dont_care };
        let overrides = Overrides { format: flags.input_format.clone(), life, boxes };
        Ok(Self {
            sources,
            named_family: flags.family()?,
            overrides,
            shard: flags.shard.clone(),
            messages: messages.clone(),
        })
    }

    /// For the commands that have no use for the built-in sample.
    pub(super) fn without_sample(flags: &InputFlags, messages: &Messages) -> Result<Self> {
        let mut inputs = Self::new(flags, messages)?;
        if inputs.sources.is_empty() {
            ensure!(stdin_is_redirected(), "there is no input: give a PATH, or a pipe");
            inputs.sources.push(Source::new("-"));
        }
        Ok(inputs)
    }

    pub(super) fn of_sudokus(paths: &[PathBuf], messages: &Messages) -> Result<Self> {
        let flags = InputFlags {
            paths: paths.into(),
            problem: Some(Sudoku::NAME.into()),
            ..InputFlags::default()
        };
        Self::without_sample(&flags, messages)
    }

    /// [`Inputs::groups`], or `None` if the stop came while a pipe was silent.
    pub(super) fn groups_before(self, stop: &Stop) -> Option<Vec<Group>> {
        let (sender, receiver) = bounded(1);
        std::thread::spawn(move || sender.send(self.groups()));
        stop.receive(&receiver)
    }

    /// Looks at the first lines of every source, so a silent pipe keeps it waiting.
    pub(super) fn groups(self) -> Vec<Group> {
        let mut groups = self.whole_groups();
        groups.iter_mut().for_each(|group| group.shard.clone_from(&self.shard));
        groups
    }

    fn whole_groups(&self) -> Vec<Group> {
        let mut documents: Vec<Document> =
            self.sources.iter().map(|source| self.open(source)).collect();
        if documents.is_empty() {
            documents.extend(self.standard_input());
        }
        if documents.is_empty() {
            let families = self.named_family.map_or(FAMILIES.to_vec(), |family| vec![family]);
            return families
                .into_iter()
                .map(|family| Group::sample(family, &self.overrides))
                .collect();
        }
        // A folder may hold other files too, unless it holds nothing else.
        if documents.iter().any(|document| document.family().is_some()) {
            documents.retain(|document| match document {
                Document::Foreign(source) if source.is_incidental => {
                    self.messages
                        .note(&format!("Skipped {}: no puzzle in it.", printable(&source.name())));
                    false
                }
                _ => true,
            });
        }
        Group::sort(documents, &self.overrides)
    }

    fn standard_input(&self) -> Option<Document> {
        let source = Source::new("-");
        let mut lines = stdin_is_redirected().then(|| source.open().ok()).flatten()?;
        lines.look_ahead(|_, _| Some(())).map(|()| self.document(source, lines))
    }

    fn open(&self, source: &Source) -> Document {
        match source.open() {
            Ok(lines) => self.document(source.clone(), lines),
            Err(cause) => Document::Unreadable(source.clone(), cause),
        }
    }

    fn document(&self, source: Source, mut lines: Lines) -> Document {
        match self.recognise(&source, &mut lines) {
            Some(family) if source.file().is_some_and(Path::is_file) => {
                Document::Closed(family, source)
            }
            Some(family) => Document::Open(family, lines),
            None => match lines.advance() {
                Ok(_) => Document::Foreign(source),
                Err(cause) => Document::Unreadable(source, cause),
            },
        }
    }

    /// A file that was named is what the flags say; failing that, what its content or extension
    /// says. A file in a folder must show by its content that it holds puzzles, of the kind named.
    fn recognise(&self, source: &Source, lines: &mut Lines) -> Option<&'static dyn AnyFamily> {
        if source.is_incidental && self.overrides.format.is_none() {
            let family = shown_by(lines)?;
            let is_wanted = self.named_family.is_none_or(|named| named.name() == family.name());
            return (is_wanted && !family.holds_answers(lines)).then_some(family);
        }
        let by_extension = || family_with_format(extension(&source.name())?);
        self.named_family.or_else(|| shown_by(lines)).or_else(by_extension)
    }
}

/// The puzzle of the first line that proves one or, if a hint goes unanswered, of that.
fn shown_by(lines: &mut Lines) -> Option<&'static dyn AnyFamily> {
    const LINES_AFTER_A_HINT: usize = 8;
    let (mut hinted, mut lines_since) = (None, 0);
    let shown = lines.look_ahead(|line, is_first| {
        let evidence = FAMILIES.map(|family| (family, family.recognises(line, is_first)));
        let with = |kind| evidence.iter().find(|(_, found)| *found == Some(kind)).map(|e| e.0);
        hinted = hinted.or(with(Evidence::Hint));
        lines_since += usize::from(hinted.is_some());
        with(Evidence::Proof).or(hinted.filter(|_| lines_since > LINES_AFTER_A_HINT))
    });
    shown.or(hinted)
}
