//! `portfolio verify`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;

use super::inputs::{InputFlags, Inputs};
use super::{Exit, Messages};
use crate::input::Source;
use crate::life::formats::read_answers;
use crate::life::score::{Claims, Score, Sums};
use crate::output::Destination;
use crate::race::Status;
use crate::render::{counted, score_table};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(true)))]
pub(super) struct Flags {
    /// Records, a Kaggle submission or RLE; - is standard input
    #[arg(long, value_name = "FILE")]
    answers: PathBuf,
    /// Print the score as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputFlags,
}

/// The sums cover the answers that passed.
#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    sums: Sums,
    mean_error: f64,
    failed: usize,
}

pub(super) fn run(flags: &Flags, messages: &Messages) -> Result<Exit> {
    let (inputs, answers) = (Inputs::new(&flags.input, messages)?, Source::new(&flags.answers));
    let stdin_is_shared =
        answers.file().is_none() && inputs.sources.iter().any(|s| s.file().is_none());
    ensure!(!stdin_is_shared, "the boards and the answers cannot both come from standard input");
    let lines = answers.open().map_err(|cause| anyhow!("{}: {cause}", answers.name()))?;
    let mut claims = Claims::new(read_answers(lines).map_err(anyhow::Error::msg)?);

    let (mut score, mut failed, mut verdicts, mut exit) = (Score::default(), 0, 0, Exit::Done);
    for (tag, instance) in inputs.entries() {
        let (claim, id) = (claims.take(&tag.label), &tag.label.id);
        let Ok(instance) = instance.inspect_err(|message| messages.error(message)) else {
            exit.raise_to(Exit::BadInput);
            continue;
        };
        let checked = match &claim {
            Some(claim) => claim
                .check(&instance)
                .map_err(|why| claim.label.blame(format!("board {id}: {why}"))),
            None => Err(tag.label.blame(format!("board {id} has no answer in {}", answers.name()))),
        };
        match checked.inspect_err(|message| messages.error(message)) {
            Ok(errors) => score.add(&instance, errors),
            Err(_) => failed += 1,
        }
        verdicts +=
            usize::from(claim.is_some_and(|claim| claim.status == Some(Status::Unsolvable)));
    }

    let mut unmatched = 0;
    for claim in claims.into_unmatched() {
        match claim.starts.as_ref().inspect_err(|cause| messages.error(&claim.label.blame(cause))) {
            Ok(_) => unmatched += 1,
            Err(_) => failed += 1,
        }
    }
    if unmatched > 0 {
        messages.warning(&format!(
            "{} had no board, or a board answered already",
            counted(unmatched, "answer")
        ));
    }
    if verdicts > 0 {
        messages.note(&format!(
            "An answer cannot show {} of unsolvable.",
            counted(verdicts, "verdict")
        ));
    }
    print_score(&score, failed, flags.json)?;
    Ok(exit.max(if failed > 0 { Exit::FalseClaim } else { Exit::Done }))
}

fn print_score(score: &Score, failed: usize, json: bool) -> Result<()> {
    let mut out = Destination::stdout();
    if json {
        let report = Report { sums: score.all, mean_error: score.all.mean_error(), failed };
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        writeln!(out, "{}", score_table(score))?;
        if failed > 0 {
            writeln!(
                out,
                "not scored: {} missing, wrong or misreported",
                counted(failed, "answer")
            )?;
        }
    }
    // A closed pipe must not hide a false claim from the exit code.
    match out.commit() {
        Err(error) if !super::is_closed_pipe(&error) => Err(error.into()),
        _ => Ok(()),
    }
}
