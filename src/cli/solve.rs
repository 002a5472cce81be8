//! `portfolio solve`.

use std::io::{self, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::time::{Duration, Instant};

use anyhow::Result;
use console::Term;

use super::inputs::{InputFlags, Inputs};
use super::results::{Output, OutputFlags};
use super::summary::Summary;
use super::{Exit, Messages, is_closed_pipe, methods, signals, values};
use crate::input::Label;
use crate::life::formats::{Entry, Tag};
use crate::life::methods::Trivial;
use crate::life::{Board, Instance, Life};
use crate::output::Format;
use crate::race::{Incident, Observer, Options, Outcome, Progress, Race};
use crate::render::counted;

const HOW_TO_STOP: &str = "Ctrl-C stops the run and keeps the best answers";
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);

/// Faults of the input beyond this many are counted in the summary, and shown only in records.
const MOST_ERRORS_SHOWN: usize = 100;

#[derive(clap::Args)]
#[command(
    after_help = "With no PATH, a pipe or file on standard input is read; failing that, a built-in sample."
)]
pub(super) struct Flags {
    /// Wall time of the whole command: 60 (seconds), 0.5, 90s, 10m, 2h, 2d
    #[arg(short, long, value_name = "T", value_parser = values::duration, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Time spent on any one instance, queueing excluded
    #[arg(long, value_name = "T", value_parser = values::duration, allow_negative_numbers = true)]
    instance_time_limit: Option<Duration>,
    /// Busy threads and child processes together [default: all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// Only these methods; `portfolio methods` lists them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    methods: Vec<String>,
    /// Seeds all randomness; timing still decides a race [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Count up to this many different solutions [default: 1]
    #[arg(long, value_name = "N|all", value_parser = values::solutions)]
    solutions: Option<NonZeroU64>,
    /// The same as --solutions 2
    #[arg(long, conflicts_with = "solutions")]
    unique: bool,
    /// Keep every solution that is counted
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Flags {
    fn wanted(&self) -> Option<NonZeroU64> {
        self.solutions.or(NonZeroU64::new(2).filter(|_| self.unique))
    }

    fn options(&self, began: Instant) -> Options {
        let defaults = Options::default();
        Options {
            time_limit: self.time_limit,
            began: Some(began),
            instance_time_limit: self.instance_time_limit,
            threads: self.threads.unwrap_or(defaults.threads),
            seed: values::seed_or_random(self.seed),
            solutions: self.wanted().unwrap_or(defaults.solutions),
            list: self.list,
            ..defaults
        }
    }
}

pub(super) fn run(flags: &Flags, began: Instant, messages: &Messages) -> Result<Exit> {
    let options = flags.options(began);
    let methods = methods::select(&flags.methods)?;
    let inputs = Inputs::new(&flags.input, messages)?;
    let outputs = Output::open_all(&flags.output, &inputs.sources, flags.wanted())?;
    let signal = signals::watch(options.interrupt.clone())?;

    let names: Vec<&str> = methods.iter().map(|method| method.profile().name).collect();
    messages.detail(|| format!("methods {}; seed {}", names.join(", "), options.seed));
    if outputs.is_empty() {
        messages.note("The answers will be shown and not kept: -o FILE keeps them.");
    }
    if options.time_limit.is_none() && !messages.shows_progress() {
        messages.note(&format!("There is no time limit: {HOW_TO_STOP}."));
    }

    let mut race = Race::new(methods, options.clone());
    if !names.contains(&"trivial") {
        race = race.with_fallback(Box::new(Trivial));
    }
    let is_submission = outputs.iter().any(|output| output.format == Format::Csv);
    let entries = inputs.entries().map(one_layout_only(is_submission));
    let mut run = Run {
        options: &options,
        began,
        messages,
        outputs,
        summary: Summary::new(flags.wanted().is_some()),
        exit: Exit::Done,
        errors_shown: 0,
        last_label: None,
        last_refresh: began,
    };
    let ending = race.run(entries, &mut run)?;
    let exit = run.conclude(ending.read_everything);
    Ok(signal.get().copied().unwrap_or(exit))
}

/// A submission has one header, so a board that does not fit it is refused before any search.
fn one_layout_only(is_needed: bool) -> impl FnMut(Entry) -> Entry {
    let mut first = None;
    move |(tag, instance)| {
        let Some(layout) = tag.layout.filter(|_| is_needed && instance.is_ok()) else {
            return (tag, instance);
        };
        let first = *first.get_or_insert(layout);
        if layout == first {
            return (tag, instance);
        }
        let cause = format!("the board is {layout}, and the submission {first}: write .jsonl");
        let message = tag.label.blame(cause);
        (tag, Err(message))
    }
}

/// Passes a race's results on to the outputs and to the person watching.
struct Run<'a> {
    options: &'a Options,
    began: Instant,
    messages: &'a Messages,
    outputs: Vec<Output>,
    summary: Summary,
    exit: Exit,
    errors_shown: usize,
    last_label: Option<Label>,
    last_refresh: Instant,
}

impl Observer<Life, Tag> for Run<'_> {
    fn finished(&mut self, tag: Tag, instance: Option<&Instance>, outcome: Outcome<Board>) {
        for output in &mut self.outputs {
            output.write(&tag, instance, &outcome);
        }
        self.summary.add(&tag.label, instance, &outcome);
        match instance {
            Some(instance) => {
                self.messages.detail(|| self.summary.describe(&tag.label, instance, &outcome))
            }
            None => self.report_invalid(outcome.message.as_deref().unwrap_or_default()),
        }
        self.last_label = Some(tag.label);
    }

    fn progress(&mut self, progress: Progress) {
        for output in self.outputs.iter_mut().filter(|o| o.is_stdout && o.has_unflushed()) {
            self.messages.around_progress(|| output.flush());
        }
        if self.last_refresh.elapsed() >= REFRESH_INTERVAL {
            self.last_refresh = Instant::now();
            self.messages.progress(self.progress_line(progress));
            if self.outputs.iter_mut().any(Output::is_broken) {
                self.options.interrupt.raise();
            }
        }
    }

    fn incident(&mut self, incident: Incident) {
        self.messages.warning(&incident.to_string());
        if incident.kind.is_bug() {
            self.exit.raise_to(Exit::InternalFault);
        }
    }
}

impl Run<'_> {
    fn report_invalid(&mut self, message: &str) {
        self.exit.raise_to(Exit::BadInput);
        self.errors_shown += 1;
        if self.errors_shown <= MOST_ERRORS_SHOWN {
            self.messages.error(message);
        }
        if self.errors_shown == MOST_ERRORS_SHOWN + 1 {
            self.messages.error("more input is invalid: --json gives every cause");
        }
    }

    fn progress_line(&self, Progress { entered, open, cost }: Progress) -> String {
        let (seconds, wrong) =
            (self.began.elapsed().as_secs(), counted(cost as usize, "wrong cell"));
        let state = format!("{} of {entered} done, {wrong} left", entered - open.min(entered));
        match self.options.time_limit {
            Some(limit) => format!("{seconds} of {} s: {state}", limit.as_secs_f64()),
            None => format!("{seconds} s: {state}. {HOW_TO_STOP}."),
        }
    }

    /// Completes the outputs, and then tells the person how it went.
    fn conclude(self, read_everything: bool) -> Exit {
        let Self { options, messages, outputs, summary, mut exit, .. } = self;
        messages.end_progress();
        let (is_kept, stdout_is_taken) = (!outputs.is_empty(), outputs.iter().any(|o| o.is_stdout));
        let mut pipe_closed = false;
        for error in outputs.into_iter().filter_map(|output| output.finish().err()) {
            if is_closed_pipe(&error) {
                pipe_closed = true;
            } else {
                messages.error(&error.to_string());
                exit.raise_to(Exit::BadInput);
            }
        }
        if pipe_closed {
            return exit;
        }
        let terminal = Term::stdout().size_checked().filter(|_| !stdout_is_taken);
        if let Some(showing) =
            terminal.and_then(|(_, columns)| summary.showing(columns.into(), is_kept))
        {
            // The terminal may have hung up, and the files are safe by now.
            let _ = writeln!(io::stdout(), "{showing}\n");
        }
        messages.note(&summary.text(self.began.elapsed(), options.threads.get(), options.seed));
        if !read_everything {
            exit.raise_to(Exit::Unfinished);
            messages.warning(&match self.last_label {
                Some(Label { source, line, .. }) => {
                    format!("the input after {source}:{line} was left unread")
                }
                None => "all of the input was left unread".to_owned(),
            });
        }
        exit
    }
}
