//! The hidden subcommands with which this program starts itself as a child process.

use std::ffi::OsString;
use std::process::Command;
use std::sync::OnceLock;

use portfolio_sat::SplrCommand;

/// The subcommand that runs the splr solver.
pub(super) const SPLR: &str = "splr-child";
/// The subcommand that performs one run of a bench.
pub(super) const BENCH: &str = "bench-child";

static LAUNCHER: OnceLock<Vec<OsString>> = OnceLock::new();

/// Sets the command line that starts this program: an executable, and any arguments that precede the subcommand. Only
/// the first call has any effect.
pub fn launch_with(words: Vec<OsString>) {
    LAUNCHER.get_or_init(|| words);
}

/// Returns the command that starts splr's child process, if [`launch_with`] has been called.
pub fn splr() -> Option<SplrCommand> {
    let (program, arguments) = LAUNCHER.get()?.split_first()?;
    Some(SplrCommand::new(program, arguments.iter().cloned().chain([SPLR.into()])))
}

/// Returns the command that performs one run of a bench.
pub fn bench_worker() -> Command {
    let mut words = LAUNCHER.get().into_iter().flatten().cloned();
    let mut command = Command::new(words.next().unwrap_or_else(|| "portfolio".into()));
    command.args(words).arg(BENCH);
    command
}
