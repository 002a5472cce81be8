//! The flags that say what to read, and the stream of boards that they lead to.

use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use super::Messages;
use super::values::{self, BoundaryName, ProblemName};
use crate::input::{Label, Lines, Source, stdin_is_redirected};
use crate::life::Soups;
use crate::life::formats::{Boards, Contest, Entry, Layout, Overrides, Tag, write_boards};
use crate::output::printable;

type Entries = Box<dyn Iterator<Item = Entry> + Send>;

#[derive(clap::Args)]
#[command(next_help_heading = "Input")]
pub(super) struct InputFlags {
    /// Files (gzip too), folders, or - for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The puzzle [default: recognised from the content]
    #[arg(long)]
    problem: Option<ProblemName>,
    /// The layout; with it, a file needs no header [default: recognised from the content]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Contest>,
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
    overrides: Overrides,
    messages: Messages,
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
        let boundary = flags.boundary.map(Into::into);
        let overrides = Overrides { contest: flags.input_format, delta: flags.delta, boundary };
        Ok(Self { sources, overrides, messages: messages.clone() })
    }

    /// Nothing is opened until it is pulled, since a pipe may keep its reader waiting.
    pub(super) fn entries(self) -> impl Iterator<Item = Entry> + Send {
        std::iter::once(self).flat_map(|inputs| -> Entries {
            if inputs.sources.is_empty() {
                return inputs.standard_input_or_sample();
            }
            inputs.files()
        })
    }

    fn files(self) -> Entries {
        let Self { sources, overrides, messages } = self;
        let mut skips_left = sources.len() - 1;
        Box::new(sources.into_iter().flat_map(move |source| -> Entries {
            match source.open().map(|lines| Boards::read(lines, overrides)) {
                // If every file is skipped, the last one reports why.
                Ok(boards) if source.is_incidental && !boards.is_recognised() && skips_left > 0 => {
                    skips_left -= 1;
                    messages
                        .note(&format!("Skipped {}: no puzzle in it.", printable(&source.name())));
                    Box::new(std::iter::empty())
                }
                Ok(boards) => Box::new(boards),
                Err(cause) => {
                    let tag = Tag { label: Label::at_line(&source.name(), 1), layout: None };
                    Box::new(std::iter::once((tag, Err(format!("{}: {cause}", source.name())))))
                }
            }
        }))
    }

    fn standard_input_or_sample(self) -> Entries {
        let piped = stdin_is_redirected().then(|| Source::new("-").open().ok()).flatten();
        // An error is left for the reader to meet again and report.
        let has_text = |mut lines: Lines| lines.peek_text().unwrap_or(true).then_some(lines);
        let lines = piped.and_then(has_text).unwrap_or_else(|| {
            self.messages.note("No input was given, so this is a race on the built-in sample.");
            sample()
        });
        Box::new(Boards::read(lines, self.overrides))
    }
}

/// Contest boards of every delta, sparse enough that a run with no time limit ends by itself.
fn sample() -> Lines {
    const BOARDS_A_DELTA: usize = 4;
    let boards = (1..=5).flat_map(|delta| {
        let soups = Soups::new(delta.into()).with_delta(delta);
        let most_alive = [150, 40, 24, 18, 14][delta as usize - 1];
        soups.filter(move |board| board.target().population() <= most_alive).take(BOARDS_A_DELTA)
    });
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    let _ = write_boards(&mut text, Layout { contest: Contest::Of2020, side: 25 }, boards);
    Lines::new("sample".into(), Cursor::new(text))
}
