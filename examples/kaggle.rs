//! Reads a Kaggle file, solves it with a store and a time limit, and writes the submission.
//!
//! `cargo run --release --example kaggle -- test.csv best.db submission.csv 60`
#![expect(clippy::print_stderr, reason = "the summary is for the person who runs it")]

use std::time::Duration;

use portfolio::{Event, Input, Output, SolveOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [boards, store, submission, seconds] = arguments.as_slice() else {
        return Err("usage: kaggle BOARDS.csv STORE.db SUBMISSION.csv SECONDS".into());
    };

    let mut options = SolveOptions::default();
    options.race.time_limit = Some(Duration::try_from_secs_f64(seconds.parse()?)?);
    options.prior.store = Some(store.into());

    let outputs = [Output::file(submission)];
    portfolio::solve(&Input::file(boards), outputs, &options, |event| match event {
        Event::Error(error) => eprintln!("{error}"),
        Event::Summary(summary) => eprintln!("{summary}"),
        _ => {}
    })?;
    Ok(())
}
