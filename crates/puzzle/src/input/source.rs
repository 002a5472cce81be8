//! Expands the PATH arguments into files, and opens them as text.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use portfolio_platform::{STDIN_PATH, is_database_log, is_same_file, open_input};
use walkdir::{DirEntry, WalkDir};

use super::decode::decoded;
use super::{Lines, text};

/// The largest file that [`Source::read_text`] accepts.
const MAX_TEXT_BYTES: u64 = 1 << 20;

/// A file, or standard input.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    /// Whether the file was found by searching a folder, in which case it may well hold no puzzle.
    pub is_from_folder: bool,
    /// Converts the source to text, if it is not an ordinary text file.
    pub converter: Option<Converter>,
}

/// Returns the text to read in place of a path's content, or `None` if the content is text already.
pub type Converter = fn(&Path) -> io::Result<Option<Vec<u8>>>;

impl Source {
    /// Creates a source for `path`, where `-` means standard input.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), is_from_folder: false, converter: None }
    }

    /// Returns the sources for `paths`, in order and without duplicates. A folder is replaced by all the files under
    /// it, sorted by name, except hidden files and SQLite's logs.
    pub fn expand(paths: &[PathBuf]) -> Vec<Self> {
        let mut seen = HashSet::new();
        let sources = paths.iter().map(Self::new).flat_map(|source| {
            if source.file().is_some_and(Path::is_dir) {
                source.folder_contents()
            } else {
                vec![source]
            }
        });
        sources.filter(|source| seen.insert(source.path.clone())).collect()
    }

    fn folder_contents(&self) -> Vec<Self> {
        let is_visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let entries =
            WalkDir::new(&self.path).sort_by_file_name().into_iter().filter_entry(is_visible);
        let source = |entry: Result<DirEntry, walkdir::Error>| match entry {
            Ok(entry) if !entry.path().is_file() || is_database_log(entry.path()) => None,
            Ok(entry) => Some(Self { is_from_folder: true, ..Self::new(entry.into_path()) }),
            // Keep an unreadable path, so that the error is reported when the source is opened.
            Err(error) => error.path().map(Self::new),
        };
        entries.filter_map(source).collect()
    }

    /// Returns the path, or `None` for standard input.
    pub fn file(&self) -> Option<&Path> {
        (self.path != Path::new("-")).then_some(&self.path)
    }

    /// Fails if both this source of answers and the `instances` would be read from standard input. An empty `instances`
    /// counts as standard input.
    pub fn check_not_both_stdin(&self, instances: &[Self]) -> io::Result<()> {
        let is_stdin = |source: &Self| source.file().is_none();
        if is_stdin(self) && (instances.is_empty() || instances.iter().any(is_stdin)) {
            let cause = "the instances and the answers cannot both come from standard input";
            return Err(io::Error::other(cause));
        }
        Ok(())
    }

    /// Returns whether writing to `path` would overwrite this source.
    pub fn is_at(&self, path: &Path) -> bool {
        is_same_file(self.file().unwrap_or(Path::new(STDIN_PATH)), path)
    }

    /// Returns the path as it appears in labels and messages.
    pub fn name(&self) -> Arc<str> {
        self.path.to_string_lossy().into()
    }

    /// Reads the whole of a small file, such as a configuration file, with `\n` as its line ending.
    pub fn read_text(path: &Path) -> io::Result<String> {
        let mut bytes = Vec::new();
        decoded(open_input(path)?)?.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_TEXT_BYTES {
            return Err(io::Error::other(format!("the file is over {} MiB", MAX_TEXT_BYTES >> 20)));
        }
        Ok(text(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// Opens the source as lines of text, converting or decoding it as needed.
    pub fn open(&self) -> io::Result<Lines> {
        if let Some(convert) = self.converter
            && let Some(text) = convert(&self.path)?
        {
            return Ok(Lines::new(self.name(), io::Cursor::new(text)));
        }
        let mut lines = match self.file() {
            Some(path) => Lines::decoding(self.name(), open_input(path)?),
            None => Lines::decoding(self.name(), io::stdin()),
        }?;
        lines.is_live = !self.file().unwrap_or(Path::new(STDIN_PATH)).is_file();
        Ok(lines)
    }
}

/// Returns the extension of a file name, ignoring a final `.gz`.
pub fn extension(name: &str) -> Option<&str> {
    Some(name.trim_end_matches(".gz").rsplit_once('.')?.1)
}
