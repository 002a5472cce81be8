//! The flags that say where results go, and the outputs that they open.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU64;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;

use crate::input::Source;
use crate::life::formats::{AnswerWriter, Tag};
use crate::life::{Board, Instance};
use crate::output::{Destination, Format, stdout_reader_is_gone};
use crate::race::Outcome;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// One record a line on standard output
    #[arg(long)]
    json: bool,
    /// Write the answers to a .jsonl, .csv or .rle file, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The layout of the answers [default: by the extension]
    #[arg(long, value_name = "FORMAT")]
    output_format: Option<Format>,
}

impl OutputFlags {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    fn file_format(&self, path: &Path) -> Result<Format> {
        let extension = path.extension().and_then(|extension| extension.to_str());
        let is_device = path.metadata().is_ok_and(|metadata| !metadata.is_file());
        (self.output_format)
            .or_else(|| Format::from_str(extension?, true).ok())
            .or(is_device.then_some(Format::Rle))
            .ok_or_else(|| {
                let path = path.display();
                anyhow!("cannot tell how to lay out {path}: end it in .jsonl, .csv or .rle, or give --output-format")
            })
    }

    /// `None` where standard output carries no results.
    fn stdout_format(&self) -> Result<Option<Format>> {
        let json = self.json.then_some(Format::Jsonl);
        if self.file().is_some() {
            return Ok(json);
        }
        if json.is_some() && self.output_format.is_some_and(|format| format != Format::Jsonl) {
            bail!("--json and --output-format both claim standard output: give -o FILE");
        }
        let is_wanted = self.output.is_some() || !io::stdout().is_terminal();
        Ok(json.or(self.output_format).or(is_wanted.then_some(Format::Rle)))
    }
}

/// One stream of results. After its first error it takes no more, and reports that at the end.
pub(super) struct Output {
    pub(super) format: Format,
    pub(super) is_stdout: bool,
    writer: AnswerWriter,
    out: io::Result<Destination>,
}

impl Output {
    /// Opens every output that the flags ask for.
    pub(super) fn open_all(
        flags: &OutputFlags,
        sources: &[Source],
        wanted: Option<NonZeroU64>,
    ) -> Result<Vec<Self>> {
        let new = |destination, format, is_stdout| Self {
            format,
            is_stdout,
            writer: AnswerWriter::new(format, wanted),
            out: Ok(destination),
        };
        let mut outputs = Vec::new();
        if let Some(path) = flags.file() {
            let named = sources.iter().filter(|source| !source.is_incidental);
            if named.filter_map(Source::file).any(|input| is_same_file(input, path)) {
                bail!(
                    "{} is an input, and would be lost if the answers went there",
                    path.display()
                );
            }
            let format = flags.file_format(path)?;
            outputs.push(new(Destination::create(path)?, format, false));
        }
        outputs
            .extend(flags.stdout_format()?.map(|format| new(Destination::stdout(), format, true)));
        Ok(outputs)
    }

    pub(super) fn write(
        &mut self,
        tag: &Tag,
        instance: Option<&Instance>,
        outcome: &Outcome<Board>,
    ) {
        if let Ok(out) = &mut self.out
            && let Err(error) = self.writer.write(out, tag, instance, outcome)
        {
            self.out = Err(error);
        }
    }

    pub(super) fn has_unflushed(&self) -> bool {
        self.out.as_ref().is_ok_and(Destination::has_unflushed)
    }

    pub(super) fn flush(&mut self) {
        if let Ok(Err(error)) = self.out.as_mut().map(Write::flush) {
            self.out = Err(error);
        }
    }

    /// Whether it can take no more, so that searching on would be wasted.
    pub(super) fn is_broken(&mut self) -> bool {
        if self.is_stdout && self.out.is_ok() && stdout_reader_is_gone() {
            self.out = Err(io::ErrorKind::BrokenPipe.into());
        }
        self.out.is_err()
    }

    /// An old file is not replaced by an empty one.
    pub(super) fn finish(self) -> io::Result<()> {
        let destination = self.out?;
        if self.writer.is_started() { destination.commit() } else { Ok(()) }
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| {
        path.metadata().ok().filter(|file| file.is_file()).map(|file| (file.dev(), file.ino()))
    };
    identity(a).is_some_and(|a| identity(b) == Some(a))
}
