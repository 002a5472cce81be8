//! A stream, or a file that is replaced whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, IntoInnerError, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

const BUFFER_BYTES: usize = 256 << 10;

/// Waiting for the disk can take as long as a short run, which is soon repeated after a power cut.
const WORK_WORTH_A_SYNC: Duration = Duration::from_secs(3);

/// If a write fails for any reason but a closed pipe, the output moves to a file in the system's
/// temporary folder, and [`Destination::commit`] says where.
pub(crate) struct Destination<'a>(BufWriter<Target<'a>>);

impl<'a> Destination<'a> {
    pub(crate) fn stream(name: String, stream: Box<dyn Write + 'a>) -> Self {
        Self::new(name, Sink::Stream(stream))
    }

    /// It fails now where writing would fail later.
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let name = path.display().to_string();
        match open(path) {
            Ok(sink) => Ok(Self::new(name, sink)),
            Err(cause) => Err(io::Error::other(format!("cannot write {name}: {cause}"))),
        }
    }

    fn new(name: String, sink: Sink<'a>) -> Self {
        Self(BufWriter::with_capacity(BUFFER_BYTES, Target { name, sink, opened: Instant::now() }))
    }

    pub(crate) fn has_unflushed(&self) -> bool {
        !self.0.buffer().is_empty()
    }

    /// Puts the file in place. Without this call, the old file stays as it was.
    pub(crate) fn commit(self) -> io::Result<()> {
        self.0.into_inner().map_err(IntoInnerError::into_error)?.commit()
    }
}

impl Write for Destination<'_> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

struct Target<'a> {
    name: String,
    sink: Sink<'a>,
    opened: Instant,
}

enum Sink<'a> {
    /// The caller's stream, a device or a named pipe.
    Stream(Box<dyn Write + 'a>),
    Draft {
        draft: NamedTempFile,
        path: PathBuf,
    },
    Rescue {
        file: File,
        path: PathBuf,
        cause: io::Error,
    },
}

impl Target<'_> {
    fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        if let Sink::Draft { draft, path } = &mut self.sink {
            let is_precious = self.opened.elapsed() >= WORK_WORTH_A_SYNC;
            let synced = if is_precious { draft.as_file().sync_all() } else { Ok(()) };
            match synced.and_then(|()| fs::rename(&draft, path)) {
                Ok(()) => draft.disable_cleanup(true),
                Err(cause) => self.rescue(cause)?,
            }
        }
        match &self.sink {
            Sink::Rescue { path, cause, .. } => {
                let (name, path) = (&self.name, path.display());
                Err(io::Error::other(format!(
                    "cannot write {name}: {cause}; it went to {path} instead"
                )))
            }
            _ => Ok(()),
        }
    }

    fn rescue(&mut self, cause: io::Error) -> io::Result<()> {
        if matches!(cause.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::Interrupted) {
            return Err(cause);
        }
        let spare = match &mut self.sink {
            Sink::Stream(_) => spare_file(io::empty()),
            Sink::Draft { draft, .. } => draft.rewind().and_then(|()| spare_file(draft)),
            Sink::Rescue { .. } => Err(cause.kind().into()),
        };
        let Ok((file, path)) = spare else {
            return Err(io::Error::other(format!("cannot write {}: {cause}", self.name)));
        };
        self.sink = Sink::Rescue { file, path, cause };
        Ok(())
    }

    fn attempt<T>(&mut self, write: impl Fn(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        loop {
            let result = match &mut self.sink {
                Sink::Stream(stream) => write(stream),
                Sink::Draft { draft, .. } => write(draft.as_file_mut()),
                Sink::Rescue { file, .. } => write(file),
            };
            match result {
                Err(cause) => self.rescue(cause)?,
                written => return written,
            }
        }
    }
}

impl Write for Target<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|out| out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|out| out.flush())
    }
}

fn open(path: &Path) -> io::Result<Sink<'static>> {
    let old_permissions = match File::options().write(true).open(path) {
        Ok(file) if !file.metadata()?.is_file() => return Ok(Sink::Stream(Box::new(file))),
        Ok(file) => Some(file.metadata()?.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // A link stays a link: it is the file behind it that is replaced.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::metadata(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".portfolio-").permissions(Permissions::from_mode(0o666));
    let draft = builder.tempfile_in(folder)?;
    if let Some(permissions) = old_permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    Ok(Sink::Draft { draft, path })
}

fn spare_file(mut written_so_far: impl io::Read) -> io::Result<(File, PathBuf)> {
    let mut spare = NamedTempFile::with_prefix("portfolio-rescued-")?;
    io::copy(&mut written_so_far, &mut spare)?;
    Ok(spare.keep()?)
}
