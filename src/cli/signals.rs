//! Turns SIGINT, SIGTERM and SIGHUP into an orderly stop.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use portfolio::race::Flag;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::exit::Exit;

/// Signals often come in pairs, from a terminal and from a wrapper such as `timeout`. One that
/// comes this much later means that writing is stuck, and ends the process at once.
const PATIENCE: Duration = Duration::from_secs(3);

/// Raises `interrupt` on a signal. The result then holds the exit code for it.
pub(super) fn watch(interrupt: Flag) -> io::Result<Arc<OnceLock<Exit>>> {
    let hang_up = (!is_hang_up_ignored()).then_some(SIGHUP);
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
    let received = Arc::new(OnceLock::new());
    let result = Arc::clone(&received);
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        let mut first = None;
        for signal in &mut signals {
            let exit = *received.get_or_init(|| Exit::Signal(signal));
            interrupt.raise();
            if first.get_or_insert_with(Instant::now).elapsed() >= PATIENCE {
                exit.now();
            }
        }
    })?;
    Ok(result)
}

/// A limit on the size of files then fails a write, as a full disk does, and ends nothing.
pub(super) fn survive_size_limits() {
    // Where this fails the signal ends the process, as it would any other.
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
}

/// As it is under `nohup`, whose point a handler would defeat.
#[expect(unsafe_code, reason = "FFI: no safe wrapper reads a signal's disposition")]
fn is_hang_up_ignored() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills it.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}
