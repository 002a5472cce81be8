//! The races of one `solve`: one for each stretch of input that holds the same puzzle.

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use console::Term;

use super::groups::Group;
use super::inputs::Inputs;
use super::limits::{share_of_time, whole_stop};
use super::lineup::Lineup;
use super::relay::{HOW_TO_STOP, Relay};
use super::results::Output;
use super::summary::Summary;
use super::{Exit, Messages, is_closed_pipe};
use crate::family::Family;
use crate::race::{Options, Race};

pub(super) struct Session<'a> {
    lineup: &'a Lineup,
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

impl<'a> Session<'a> {
    pub(super) fn new(
        lineup: &'a Lineup,
        options: Options,
        wanted: Option<NonZeroU64>,
        began: Instant,
        messages: &'a Messages,
        outputs: Vec<Output>,
    ) -> Self {
        Self {
            lineup,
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
        }
    }

    pub(super) fn run(mut self, inputs: Inputs) -> Result<Exit> {
        match inputs.groups_before(&whole_stop(&self.options, self.began)) {
            Some(groups) => self.race_all(groups)?,
            None => self.read_everything = false,
        }
        Ok(self.conclude())
    }

    fn race_all(&mut self, mut groups: Vec<Group>) -> Result<()> {
        let check = |group: &Group| {
            self.outputs.iter().try_for_each(|output| output.check_suits(group.family))?;
            self.lineup.check_suits(group.family)
        };
        if groups.iter().any(|group| group.is_sample && check(group).is_ok()) {
            groups.retain(|group| check(group).is_ok());
            self.messages.note("No input was given, so this is a race on the built-in sample.");
        }
        groups.iter().filter(|group| group.is_recognised()).try_for_each(check)?;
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

    pub(super) fn race<F: Family>(&mut self, group: Group) -> Result<()> {
        let began = Instant::now();
        let options = share_of_time(&self.options, self.began, self.races_left);
        let methods = self.lineup.select::<F>();
        let mut names: Vec<&str> = methods.iter().map(|method| method.profile().name).collect();
        names.dedup();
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
