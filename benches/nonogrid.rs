//! Time to a first solution on one thread, beside nonogrid. Both run as whole processes, once for
//! each puzzle.
//!
//! It needs `cargo install nonogrid --features "sat xml"`; `NONOGRID` may name that program. The
//! puzzles are every 25th of the 2011 tournament where `PORTFOLIO_DATA` is set, and else generated.
#![expect(clippy::print_stdout, reason = "the figures are the result")]

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const PORTFOLIO: &str = env!("CARGO_BIN_EXE_portfolio");
const SIDE: usize = 25;
const CAP: Duration = Duration::from_secs(10);

fn tournament() -> Result<String> {
    if let Some(data) = std::env::var_os("PORTFOLIO_DATA") {
        return Ok(std::fs::read_to_string(
            Path::new(&data).join("nonogram/tournament/taai2011.txt"),
        )?);
    }
    let recipe = "generate nonogram --count 1000 --seed 1 --density 0.42".split(' ');
    Ok(String::from_utf8(Command::new(PORTFOLIO).args(recipe).output()?.stdout)?)
}

/// The one layout that both programs read.
fn as_toml(section: &str) -> String {
    let clue =
        |line: &str| if line.trim().is_empty() { "0".into() } else { line.replace('\t', " ") };
    let clues: Vec<String> = section.lines().skip(1).take(2 * SIDE).map(clue).collect();
    let (columns, rows) = clues.split_at(SIDE.min(clues.len()));
    format!("[clues]\ncolumns = '{}'\nrows = '{}'\n", columns.join(","), rows.join(","))
}

/// nonogrid ignores its own timeout while its SAT solver runs, so the cap is enforced from here.
fn time(command: &mut Command) -> Result<Duration> {
    let began = Instant::now();
    let mut child =
        command.stdout(Stdio::null()).spawn().with_context(|| format!("cannot run {command:?}"))?;
    while began.elapsed() < CAP {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?} failed");
            return Ok(began.elapsed());
        }
        std::thread::sleep(Duration::from_micros(500));
    }
    child.kill()?;
    child.wait()?;
    Ok(CAP)
}

fn main() -> Result<()> {
    let peer = std::env::var_os("NONOGRID").unwrap_or("nonogrid".into());
    let file = tempfile::NamedTempFile::with_suffix(".toml")?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for section in tournament()?.split('$').skip(1).step_by(25) {
        std::fs::write(&file, as_toml(section))?;
        ours.push(time(
            Command::new(PORTFOLIO).args(["solve", "--quiet", "--threads", "1"]).arg(file.path()),
        )?);
        theirs.push(time(Command::new(&peer).args(["--max-solutions", "1"]).arg(file.path()))?);
    }
    let totals = [("portfolio", ours), ("nonogrid", theirs)].map(|(name, times)| {
        let (total, capped) =
            (times.iter().sum::<Duration>(), times.iter().filter(|&&time| time == CAP).count());
        println!("{name}: {total:.2?} for {} puzzles, {capped} of them capped", times.len());
        total
    });
    println!("portfolio is {:.1} times as fast", totals[1].div_duration_f64(totals[0]));
    Ok(())
}
