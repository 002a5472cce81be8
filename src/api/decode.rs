//! Turns another solver's model of a formula from [`encode`](crate::encode) into a verified answer.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use portfolio_encodings::Model;
use portfolio_puzzle::error::{Error, require};
use portfolio_puzzle::input::Source;
use portfolio_puzzle::{Entries, option};
use portfolio_race::{Credit, Findings, Verified, WarmStart};
use portfolio_sat::{MAX_CLAUSES, Reply};

use super::event::{Event, Reporter};
use super::input::Input;
use super::output::Output;
use super::registry::Builtin;
use super::session::{Task, run};
use super::solve::{Report, SolveOptions};

/// The maximum size of a solver's output, in MiB.
const MAX_MODEL_MIB: usize = 1024;

/// The settings of [`decode`].
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct DecodeOptions {
    /// The id of the instance that was encoded, if the input has several.
    #[arg(long)]
    pub id: Option<String>,
    /// As for [`SolveOptions::history`].
    #[arg(skip)]
    pub history: bool,
}

/// Verifies a solver's model of the formula that [`encode`](crate::encode) writes for the same input, and writes the
/// answer to every output.
///
/// `model` is a file, or `-` for standard input. It may hold DIMACS `v` lines, a MiniSat result or an SMT-LIB model.
///
/// # Errors
/// If the file holds no model, or an output cannot be written. A model that does not solve the instance is
/// reported as an [`Event::Error`].
pub fn decode<'a>(
    input: &Input,
    model: impl AsRef<Path>,
    outputs: impl IntoIterator<Item = Output<'a>>,
    options: &DecodeOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Report, Error> {
    input.refuse_objective("decode")?;
    let source = Source::new(model.as_ref());
    let outputs = Vec::from_iter(outputs);
    require!(
        !outputs.iter().filter_map(Output::path).any(|path| source.is_at(path)),
        "{} is an input, and would be lost if the answer went there",
        source.name()
    );
    if input.instances.is_empty() {
        source.check_not_both_stdin(&Source::expand(&input.paths)).map_err(Error::options)?;
    }
    let model =
        read_model(&source).map_err(|cause| Error::input(format!("{}: {cause}", source.name())))?;
    let decoder = Decoder {
        model: Arc::new(model),
        name: source.name(),
        id: options.id.clone(),
        matches: Arc::default(),
    };
    let matches = Arc::clone(&decoder.matches);
    let solve_options = SolveOptions { history: options.history, ..SolveOptions::default() };
    let report =
        run(input, outputs, &solve_options, Task::Decode(decoder), Reporter::new(&mut on_event))?;
    require!(
        matches.load(Ordering::Relaxed) > 0,
        "no instance has the id {}",
        options.id.as_deref().unwrap_or_default()
    );
    Ok(report)
}

fn read_model(source: &Source) -> std::io::Result<Model> {
    let mut lines = source.open()?;
    let mut text = Vec::new();
    lines.allow(MAX_MODEL_MIB);
    while lines.advance()? {
        lines.line().chain(&b"\n"[..]).read_to_end(&mut text)?;
    }
    match Reply::read(&text[..], MAX_CLAUSES, true) {
        Reply { is_satisfiable: Some(false), .. } => Err(std::io::Error::other(
            "the solver calls the formula unsatisfiable, so there is no answer: `portfolio prove` can certify that",
        )),
        Reply { values, .. } => {
            values.map(Model::from_iter).ok_or(std::io::Error::other("there is no model in it"))
        }
    }
}

/// A solver's model, and the id of the instance that it should solve.
#[derive(Clone)]
pub(super) struct Decoder {
    model: Arc<Model>,
    /// The name of the model's file.
    name: Arc<str>,
    id: Option<String>,
    /// The number of instances so far that match `id`. Without an id, every instance matches.
    matches: Arc<AtomicUsize>,
}

impl Decoder {
    /// Keeps only the instance that matches `id`, and turns it into an error if the model does not solve it. A second
    /// match is an error too, and a third ends the reading.
    pub(super) fn screen<P: Builtin>(&self, entries: Entries<P>) -> Entries<P> {
        let decoder = self.clone();
        Box::new(
            entries
                .map_while(move |(tag, instance)| {
                    let label = tag.as_ref();
                    if decoder.id.as_ref().is_some_and(|id| *id != label.id) {
                        return Some(None);
                    }
                    let instance = match decoder.matches.fetch_add(1, Ordering::Relaxed) {
                        0 => instance.and_then(|instance| {
                            decoder.answer::<P>(&instance)
                                .map(|_| instance)
                                .map_err(|cause| label.locate(cause))
                        }),
                        1 => Err(label.locate(format!(
                            "the input has more than one instance: give {} to say which one was encoded",
                            option("id")
                        ))),
                        _ => return None,
                    };
                    Some(Some((tag, instance)))
                })
                .flatten(),
        )
    }

    pub(super) fn warm_start<P: Builtin>(&self, instance: &P::Instance) -> Option<WarmStart<P>> {
        let best = Some((
            self.answer::<P>(instance).ok()?,
            Credit { method: "decode", time: Duration::ZERO },
        ));
        Some(WarmStart {
            findings: Findings { best, ..Findings::default() },
            ..WarmStart::default()
        })
    }

    fn answer<P: Builtin>(&self, instance: &P::Instance) -> Result<Verified<P::Answer>, String> {
        let answer = P::require_sat("decoding")
            .map_err(|error| error.to_string())?
            .decode(instance, &self.model)?;
        let fault = |cause: String| {
            format!(
                "the model in {} is no solution ({cause}): is it for this formula, with the same flags?",
                self.name
            )
        };
        let answer = Verified::check::<P>(instance, answer).map_err(fault)?;
        match P::describe_cost(answer.cost()) {
            Some(cause) if answer.cost() > 0 => Err(fault(cause)),
            _ => Ok(answer),
        }
    }
}
