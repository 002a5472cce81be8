//! The hidden commands, under which this program serves as its own child process.

use std::path::PathBuf;
use std::process::Command;

use portfolio::sat::SplrCommand;

pub(super) const SPLR: &str = "splr-child";
pub(super) const BENCH: &str = "bench-child";

fn own_program() -> Option<PathBuf> {
    // On Linux this still starts the same program after its file has been rebuilt or replaced.
    let running = PathBuf::from("/proc/self/exe");
    if running.exists() { Some(running) } else { std::env::current_exe().ok() }
}

pub(super) fn splr() -> Option<SplrCommand> {
    Some(SplrCommand::new(own_program()?, [SPLR]))
}

pub(super) fn bench_worker() -> Command {
    let mut command = Command::new(own_program().unwrap_or_else(|| "portfolio".into()));
    command.arg(BENCH);
    command
}
