//! `portfolio verify`.

use std::path::PathBuf;

use anyhow::Result;
use portfolio::{CertificateCheck, Score};

use super::console::Console;
use super::input::InputFlags;
use super::stdout::print;

const EXAMPLES: &str = "\
Examples:
  portfolio verify test.csv --answers submission.csv
  portfolio verify eden.rle --boundary free --certificate proofs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Flags {
    /// Records, or any text layout that solve writes; - is standard input
    #[arg(long, value_name = "FILE", required_unless_present = "certificate")]
    answers: Option<PathBuf>,

    /// What prove wrote: its folder, or that of one certificate
    #[arg(long, value_name = "DIR", conflicts_with = "answers")]
    certificate: Option<PathBuf>,

    /// Print JSON objects: the score of each puzzle, or each certificate's result
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputFlags,
}

pub(super) fn run(flags: &Flags, console: &mut Console) -> Result<()> {
    let input = flags.input.input();
    let lines: Vec<String> = if let Some(folder) = &flags.certificate {
        let checks =
            portfolio::verify_certificates(&input, folder, |event| console.show(event))?.results;
        let line = if flags.json { CertificateCheck::json } else { CertificateCheck::to_string };
        checks.iter().filter(|check| flags.json || check.verified).map(line).collect()
    } else {
        let answers = flags.answers.clone().unwrap_or_default();
        let scores =
            portfolio::verify_answers(&input, answers, |event| console.show(event))?.results;
        scores.iter().map(if flags.json { Score::json } else { Score::to_string }).collect()
    };
    Ok(print(String::from_iter(lines.into_iter().map(|line| line + "\n")), console)?)
}
