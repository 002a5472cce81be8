//! The library's errors.

use std::fmt::Display;
use std::io;
use std::path::Path;

use crate::input::Label;
use crate::output::escape_controls;

/// An error from this library. Its message gives the file and line, where they apply, and the cause. Control characters
/// in the message are escaped.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    label: Option<Label>,
    missing_file: Option<Box<Path>>,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is out of range, or conflicts with another option or with the input.
    Options,
    /// A file or an instance cannot be read.
    Input,
    /// A file or a stream cannot be written.
    Output,
    /// The reader of an output stream has closed it.
    ClosedPipe,
    /// A store cannot be opened, read or saved.
    Store,
    /// An answer or a certificate is missing, wrong or misreported.
    Rejected,
    /// The time limit expired before the job was done.
    TimeLimit,
    /// The operating system could not start a thread or a process.
    System,
    /// A bug in this library. The results that were reported are still valid.
    Internal,
}

impl Error {
    /// Returns the kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the label of the instance that the error concerns, if any.
    pub fn label(&self) -> Option<&Label> {
        self.label.as_ref()
    }

    /// Returns the path of the input file, if the error is that it does not exist.
    pub fn missing_file(&self) -> Option<&Path> {
        self.missing_file.as_deref()
    }

    /// Records that the error concerns the file at `path`, in case that file does not exist.
    #[doc(hidden)]
    pub fn for_file(self, path: &Path) -> Self {
        Self {
            missing_file: path.try_exists().is_ok_and(|exists| !exists).then(|| path.into()),
            ..self
        }
    }

    /// Creates an [`ErrorKind::Input`] error for a file that cannot be read.
    #[doc(hidden)]
    pub fn unreadable(path: &Path, cause: &dyn Display) -> Self {
        Self::input(format!("{}: {cause}", path.display())).for_file(path)
    }

    /// Starts the message with the file and line that led to the error.
    #[doc(hidden)]
    pub fn within(self, place: &Label) -> Self {
        Self { message: escape_controls(&place.locate(&self.message)).into(), ..self }
    }

    /// Attaches the label of the instance that the error concerns.
    #[doc(hidden)]
    pub fn about(self, label: &Label) -> Self {
        Self { label: Some(label.clone()), ..self }
    }

    /// Creates an [`ErrorKind::Output`] error, or an [`ErrorKind::ClosedPipe`] error for a broken pipe.
    #[doc(hidden)]
    pub fn output(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::BrokenPipe => ErrorKind::ClosedPipe.error(cause),
            _ => ErrorKind::Output.error(cause),
        }
    }

    /// Creates an [`ErrorKind::Options`] error.
    #[doc(hidden)]
    pub fn options(cause: impl Display) -> Self {
        ErrorKind::Options.error(cause)
    }

    /// Creates an [`ErrorKind::Input`] error.
    #[doc(hidden)]
    pub fn input(cause: impl Display) -> Self {
        ErrorKind::Input.error(cause)
    }

    /// Creates an [`ErrorKind::Store`] error.
    #[doc(hidden)]
    pub fn store(cause: impl Display) -> Self {
        ErrorKind::Store.error(cause)
    }

    /// Creates an [`ErrorKind::System`] error.
    #[doc(hidden)]
    pub fn system(cause: impl Display) -> Self {
        ErrorKind::System.error(cause)
    }
}

impl ErrorKind {
    /// Creates an error of this kind.
    #[doc(hidden)]
    pub fn error(self, cause: impl Display) -> Error {
        Error {
            kind: self,
            message: escape_controls(&cause.to_string()).into(),
            label: None,
            missing_file: None,
        }
    }
}

/// Returns early with an [`ErrorKind::Options`] error, formatted as by `format!`, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::Error::options(format!($($message)+)));
        }
    };
}
pub use require;
