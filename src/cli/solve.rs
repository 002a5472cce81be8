//! `portfolio solve`.

use std::io::{self, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use console::Term;
use crossbeam::channel::{RecvTimeoutError, bounded};

use super::inputs::{Group, InputFlags, Inputs};
use super::relay::{HOW_TO_STOP, Relay};
use super::results::{Output, OutputFlags};
use super::summary::Summary;
use super::{Exit, Messages, is_closed_pipe, methods, signals, values};
use crate::family::Family;
use crate::race::{Options, Race, Stop};

const POLL_INTERVAL: Duration = Duration::from_millis(5);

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

    fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            time_limit: self.time_limit,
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
    let (options, wanted) = (flags.options(), flags.wanted());
    methods::check_names(&flags.methods)?;
    let inputs = Inputs::new(&flags.input, messages)?;
    let outputs = Output::open_all(&flags.output, &inputs.sources)?;
    let signal = signals::watch(options.interrupt.clone())?;
    let mut session = Session {
        names: &flags.methods,
        options,
        wanted,
        began,
        messages,
        outputs,
        exit: Exit::Done,
        races_left: 0,
        last_read: None,
        read_everything: true,
        showings: Vec::new(),
        summaries: Vec::new(),
    };
    match session.await_groups(inputs) {
        Some(groups) => session.race_all(groups)?,
        None => session.read_everything = false,
    }
    let exit = session.conclude();
    Ok(signal.get().copied().unwrap_or(exit))
}

/// One command's races: one for each stretch of input that holds the same puzzle.
pub(super) struct Session<'a> {
    names: &'a [String],
    pub(super) options: Options,
    pub(super) wanted: Option<NonZeroU64>,
    pub(super) began: Instant,
    pub(super) messages: &'a Messages,
    pub(super) outputs: Vec<Output>,
    pub(super) exit: Exit,
    races_left: u32,
    /// The file and line of the last instance that was read.
    pub(super) last_read: Option<(Arc<str>, usize)>,
    read_everything: bool,
    /// For the terminal and for standard error, once the outputs are safe.
    showings: Vec<String>,
    summaries: Vec<String>,
}

impl Session<'_> {
    /// `None` if a limit or a signal came while a pipe was silent.
    fn await_groups(&self, inputs: Inputs) -> Option<Vec<Group>> {
        let deadline = self.options.time_limit.and_then(|limit| self.began.checked_add(limit));
        let stop = Stop::default().or_when(&self.options.interrupt).or_at(deadline);
        let (sender, receiver) = bounded(1);
        std::thread::spawn(move || sender.send(inputs.groups()));
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) if !stop.is_due() => {}
                groups => return groups.ok(),
            }
        }
    }

    fn race_all(&mut self, mut groups: Vec<Group>) -> Result<()> {
        let check = |group: &Group| {
            self.outputs.iter().try_for_each(|output| output.check_suits(group.family))?;
            methods::check_choice(self.names, group.family)
        };
        if groups.iter().any(|group| group.is_sample && check(group).is_ok()) {
            groups.retain(|group| check(group).is_ok());
            self.messages.note("No input was given, so this is a race on the built-in sample.");
        }
        groups.iter().filter(|group| group.is_recognised).try_for_each(check)?;
        if self.outputs.is_empty() {
            self.messages.note("The answers will be shown and not kept: -o FILE keeps them.");
        }
        if self.options.time_limit.is_none() && !self.messages.shows_progress() {
            self.messages.note(&format!("There is no time limit: {HOW_TO_STOP}."));
        }
        self.races_left = groups.len() as u32;
        for group in groups {
            self.read_everything &= !self.options.interrupt.is_raised();
            if self.read_everything {
                group.family.solve(group, self)?;
            }
            self.races_left -= 1;
        }
        Ok(())
    }

    /// Each race gets an equal part of the time that is left.
    pub(super) fn race<F: Family>(&mut self, group: Group) -> Result<()> {
        let began = Instant::now();
        let part = |limit: Duration| limit.saturating_sub(self.began.elapsed()) / self.races_left;
        let options =
            Options { time_limit: self.options.time_limit.map(part), ..self.options.clone() };

        let methods = methods::select::<F>(self.names);
        let names: Vec<&str> = methods.iter().map(|method| method.profile().name).collect();
        self.messages
            .detail(|| format!("{}: methods {}; seed {}", F::NAME, names.join(", "), options.seed));
        let fallback = F::fallback().filter(|fallback| !names.contains(&fallback.profile().name));
        let race = fallback.into_iter().fold(Race::new(methods, options), Race::with_fallback);
        let entries = self
            .outputs
            .iter()
            .filter_map(|output| output.format)
            .fold(group.entries::<F>(), F::screen);

        let terminal =
            Term::stdout().size_checked().filter(|_| !self.outputs.iter().any(|o| o.is_stdout));
        let summary =
            Summary::new(self.wanted.is_some(), terminal.map(|(_, columns)| columns.into()));
        let mut relay = Relay::<F>::new(self, summary);
        let ending = race.run(entries, &mut relay)?;
        let summary = relay.finish();
        self.read_everything = ending.read_everything;
        self.showings.extend(summary.showing(!self.outputs.is_empty()));
        self.summaries.push(summary.text(began.elapsed(), &self.options));
        Ok(())
    }

    /// Completes the outputs, and then tells the person how it went.
    fn conclude(self) -> Exit {
        let Self { messages, mut exit, .. } = self;
        messages.end_progress();
        let errors = self.outputs.into_iter().filter_map(|output| output.finish().err());
        let (closed_pipes, failures): (Vec<io::Error>, Vec<io::Error>) =
            errors.partition(is_closed_pipe);
        for error in failures {
            messages.error(&error.to_string());
            exit.raise_to(Exit::BadInput);
        }
        if !closed_pipes.is_empty() {
            return exit;
        }
        for showing in &self.showings {
            // The terminal may have hung up, and the files are safe by now.
            let _ = writeln!(io::stdout(), "{showing}\n");
        }
        if !self.summaries.is_empty() {
            messages.note(&self.summaries.join("\n\n"));
        }
        if !self.read_everything {
            exit.raise_to(Exit::Unfinished);
            messages.warning(&match self.last_read {
                Some((source, line)) => format!("the input after {source}:{line} was left unread"),
                None => "all of the input was left unread".to_owned(),
            });
        }
        exit
    }
}
