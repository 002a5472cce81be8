//! Runs a library call on a worker thread, while the calling thread reports progress and handles Ctrl-C.

use std::panic::resume_unwind;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::{self, Builder};
use std::time::Duration;

use portfolio::race::{Flag, IncidentKind};
use portfolio::{Error, ErrorKind, Event, ProgressUpdate};
use pyo3::exceptions::{
    PyFileNotFoundError, PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyRuntimeWarning,
    PyTimeoutError, PyValueError,
};
use pyo3::prelude::*;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The value of `errno` for a file that does not exist.
const ENOENT: i32 = 2;

/// What a call returned, and whether Ctrl-C interrupted it.
pub(crate) type Interruptible<T> = (T, bool);

pub(crate) fn missing_file(path: &std::path::Path) -> PyErr {
    PyFileNotFoundError::new_err((ENOENT, "No such file or directory", path.as_os_str().to_owned()))
}

pub(crate) fn exception(error: &Error) -> PyErr {
    if let Some(path) = error.missing_file() {
        return missing_file(path);
    }
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Options | ErrorKind::Input | ErrorKind::Rejected => {
            PyValueError::new_err(message)
        }
        ErrorKind::TimeLimit => PyTimeoutError::new_err(message),
        ErrorKind::Internal => PyRuntimeError::new_err(message),
        _ => PyOSError::new_err(message),
    }
}

pub(crate) fn warn(py: Python<'_>, text: &str) -> PyResult<()> {
    py.import("warnings")?.call_method1("warn", (text, py.get_type::<PyRuntimeWarning>())).map(drop)
}

enum Notice {
    Progress(ProgressUpdate),
    Warning(String),
}

/// Runs `call`, which must stop when `interrupt` is raised.
pub(crate) fn run<T: Send>(
    on_progress: &Bound<'_, PyAny>,
    interrupt: &Flag,
    call: impl FnOnce(&mut dyn FnMut(Event<'_>)) -> Result<T, Error> + Send,
) -> PyResult<Interruptible<T>> {
    let py = on_progress.py();
    let (sender, notices) = channel();
    let mut python_error = None;
    let work = move || {
        let mut input_error = None;
        let mut on_event = |event: Event<'_>| {
            let notice = match event {
                // An instance that is invalid, or does not support the keywords, stops the call and raises.
                Event::Error(error)
                    if error.kind() == ErrorKind::Input && error.label().is_some() =>
                {
                    input_error.get_or_insert_with(|| error.clone());
                    return interrupt.raise();
                }
                Event::Progress(update) => Notice::Progress(update.clone()),
                Event::Warning(text) => Notice::Warning(text.into()),
                Event::Error(error) => Notice::Warning(error.to_string()),
                Event::Incident(incident)
                    if !matches!(
                        incident.kind,
                        IncidentKind::Abstained | IncidentKind::Evicted
                    ) =>
                {
                    Notice::Warning(incident.to_string())
                }
                _ => return,
            };
            // Sending cannot fail, because the receiver outlives this thread.
            let _ = sender.send(notice);
        };
        let result = call(&mut on_event);
        input_error.map_or(result, Err)
    };
    let kept = thread::scope(|scope| {
        let worker = Builder::new().spawn_scoped(scope, work)?;
        let mut notices = notices;
        loop {
            let waiting = &mut notices;
            let handled = match py.detach(move || waiting.recv_timeout(SIGNAL_POLL_INTERVAL)) {
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => Ok(()),
                Ok(Notice::Warning(text)) => warn(py, &text),
                Ok(Notice::Progress(ProgressUpdate { elapsed, done, total, remark, .. })) => {
                    on_progress.call1((elapsed.as_secs_f64(), done, total, remark)).map(drop)
                }
            };
            if let Err(error) = handled.and_then(|()| py.check_signals()) {
                interrupt.raise();
                python_error.get_or_insert(error);
            }
        }
        PyResult::Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })?;
    match (kept, python_error) {
        (Ok(kept), None) => Ok((kept, false)),
        (Ok(kept), Some(error)) if error.is_instance_of::<PyKeyboardInterrupt>(py) => {
            Ok((kept, true))
        }
        (_, Some(error)) => Err(error),
        (Err(error), None) => Err(exception(&error)),
    }
}
