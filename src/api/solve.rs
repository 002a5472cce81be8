//! Solving and merging: one race for each stretch of input that holds the same puzzle.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use itertools::Itertools;

use super::event::{Event, Reporter, Start};
use super::groups::Group;
use super::input::Input;
use super::output::{AnswerOutput, Output};
use super::prior::{OpenPrior, Prior};
use super::registry::{Builtin, with_puzzle};
use super::selection::MethodSelection;
use super::sink::ResultSink;
use super::sources::Sources;
use super::summary::Summary;
use crate::error::{Error, ErrorKind};
use crate::puzzle::{Counting, Entries};
use crate::race::{self, Findings, Flag, Options, Race};
use crate::render::counted;

/// The settings of [`solve`] and [`merge`]. Start from the default, and assign to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SolveOptions {
    /// Limits, threads, the seed and the interrupt. The time limit is that of the whole call, which by
    /// default waits for all of its threads and child processes to end.
    pub race: Options,
    /// The methods. A merge has none.
    pub methods: MethodSelection,
    /// The store, and other earlier work.
    pub prior: Prior,
    /// Whether records give the number of solutions even though only one is wanted.
    pub always_counts: bool,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            race: Options::joining(),
            methods: MethodSelection::default(),
            prior: Prior::default(),
            always_counts: false,
        }
    }
}

/// How a [`solve`] or a [`merge`] went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// One for each race.
    pub summaries: Vec<Summary>,
    /// How many times there was an [`Event::Error`].
    pub errors: usize,
    /// False if a limit or the interrupt left some of the input unread.
    pub read_everything: bool,
    /// In a merge, the instances that could have an answer and have none in any source.
    pub unanswered: usize,
}

/// Races methods on every instance, and writes the best verified answer of each to every output.
///
/// It returns when all are settled, at the time limit, or soon after the interrupt is raised. Life
/// boards can take for ever, so give those a limit.
///
/// # Errors
/// If the call cannot start, or an output or the store cannot be completed. An instance that cannot
/// be read is only an [`Event::Error`].
pub fn solve<'a>(
    input: &Input,
    outputs: impl IntoIterator<Item = Output<'a>>,
    options: &SolveOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Report, Error> {
    run(
        input,
        Vec::from_iter(outputs),
        options,
        Some(&options.methods),
        Reporter::new(&mut on_event),
    )
}

/// [`solve`] without any search: takes the best verified answer of each instance out of
/// [`SolveOptions::prior`].
///
/// # Errors
/// As for [`solve`]. A source of answers that cannot be read is only an event, unless none can.
pub fn merge<'a>(
    input: &Input,
    outputs: impl IntoIterator<Item = Output<'a>>,
    options: &SolveOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Report, Error> {
    run(input, Vec::from_iter(outputs), options, None, Reporter::new(&mut on_event))
}

struct Session<'s, 'r, 'o> {
    /// `None` for a merge.
    methods: Option<&'s MethodSelection>,
    options: Options,
    counting: Counting,
    began: Instant,
    reporter: Reporter<'r>,
    outputs: Vec<AnswerOutput<'o>>,
    prior: Option<OpenPrior>,
    unanswered: Arc<AtomicUsize>,
    last_read: Option<(Arc<str>, usize)>,
    report: Report,
}

fn run(
    input: &Input,
    outputs: Vec<Output<'_>>,
    options: &SolveOptions,
    methods: Option<&MethodSelection>,
    mut reporter: Reporter<'_>,
) -> Result<Report, Error> {
    let began = Instant::now();
    methods.map_or(Ok(()), MethodSelection::check)?;
    let sources = Sources::new(input)?;
    outputs.iter().try_for_each(|output| sources.refuse_to_replace(output.path()))?;
    let paths = Vec::from_iter(outputs.iter().filter_map(Output::path).map(PathBuf::from));
    let outputs = outputs.into_iter().map(AnswerOutput::open).try_collect()?;
    let prior =
        OpenPrior::open(&options.prior, &sources.list, &paths, methods.is_some(), &mut reporter)?;
    reporter.send(Event::Ready);

    let Options { solutions, list, .. } = options.race;
    let wanted = (options.always_counts || solutions.get() > 1).then_some(solutions);
    let is_journalled = options.prior.store.is_some();
    let mut session = Session {
        methods,
        options: Options { is_journalled, abort: Flag::default(), ..options.race.clone() },
        counting: Counting { wanted, lists: list },
        began,
        reporter,
        outputs,
        prior,
        unanswered: Arc::default(),
        last_read: None,
        report: Report::default(),
    };
    let raced = session.race_all(sources);
    session.conclude(raced.err())
}

impl Session<'_, '_, '_> {
    fn race_all(&mut self, sources: Sources) -> Result<(), Error> {
        let stop = self.options.stop(self.began);
        let Some(mut groups) = sources.groups_before(&stop, &mut self.reporter)? else {
            return Ok(());
        };
        self.report.read_everything = true;
        let check = |group: &Group| {
            self.outputs.iter().try_for_each(|output| output.check_suits(group.puzzle))?;
            self.methods.map_or(Ok(()), |methods| methods.check_suits(group.puzzle))
        };
        if groups.iter().any(|group| group.is_sample && check(group).is_ok()) {
            groups.retain(|group| check(group).is_ok());
            self.reporter.note("No input was given, so this is a race on the built-in sample.");
        }
        groups.iter().filter(|group| group.is_recognised()).try_for_each(check)?;
        for (races_left, group) in (1..=groups.len()).rev().zip(groups) {
            let Options { interrupt, abort, .. } = &self.options;
            self.report.read_everything &= !interrupt.is_raised() && !abort.is_raised();
            if self.report.read_everything {
                let options = self.options.share_of_time(self.began, races_left);
                with_puzzle!(group.puzzle, P => self.race::<P>(group, options))?;
            }
        }
        Ok(())
    }

    fn race<P: Builtin>(&mut self, group: Group, options: Options) -> Result<(), Error> {
        let methods = self.methods.map(MethodSelection::select::<P>).unwrap_or_default();
        let names = Vec::from_iter(methods.iter().map(|method| method.profile().name).dedup());
        let fallback = P::fallback().filter(|fallback| !names.contains(&fallback.profile().name));
        self.reporter.send(Event::Started(&Start { puzzle: P::KIND, methods: names }));

        let formats = self.outputs.iter().filter_map(|output| output.format);
        let entries = self.with_warm_starts::<P>(formats.fold(group.entries::<P>(), P::screen));
        let mut sink = ResultSink::<P>::new(
            &mut self.reporter,
            &mut self.outputs,
            self.counting,
            &options,
            self.began,
        );
        let race = fallback.into_iter().fold(Race::new(methods, options), Race::with_fallback);
        self.report.read_everything =
            race.resume(entries, &mut sink).map_err(Error::system)?.read_everything;
        self.last_read = sink.last_read.take().or(self.last_read.take());
        self.report.summaries.push(sink.finish());
        Ok(())
    }

    fn with_warm_starts<P: Builtin>(
        &self,
        entries: Entries<P>,
    ) -> impl Iterator<Item = race::Entry<P, P::Tag>> + use<P> {
        let results = self.prior.as_ref().map(|prior| Arc::clone(&prior.results));
        let unanswered = self.methods.is_none().then(|| Arc::clone(&self.unanswered));
        entries.map(move |(tag, instance)| {
            let warm_start =
                results.as_ref().zip(instance.as_ref().ok()).map(|(results, instance)| {
                    let warm_start = results.lock().load::<P>(tag.as_ref(), instance);
                    if let (Some(count), Findings { best: None, verdict, .. }) =
                        (&unanswered, &warm_start.findings)
                        && verdict.as_ref().is_none_or(|verdict| verdict.total > 0)
                        && P::flaw(instance).is_none()
                    {
                        count.fetch_add(1, Ordering::Relaxed);
                    }
                    Box::new(warm_start)
                });
            (tag, instance, warm_start)
        })
    }

    /// Completes the outputs and the store, and then tells the caller how it went.
    fn conclude(self, failure: Option<Error>) -> Result<Report, Error> {
        let Self { mut reporter, mut report, prior, .. } = self;
        reporter.drain();
        let mut failures = Vec::from_iter(failure);
        failures.extend(prior.as_ref().and_then(|prior| prior.spare_replaced(&mut reporter).err()));
        failures.extend(self.outputs.into_iter().filter_map(|output| output.finish().err()));
        failures.extend(prior.and_then(|prior| prior.close(&mut reporter).err()));

        // A reader that has closed its pipe has had all that it wants.
        if failures.iter().all(|error| error.kind() != ErrorKind::ClosedPipe) {
            report.summaries.iter().for_each(|summary| reporter.send(Event::Summary(summary)));
            report.unanswered = self.unanswered.load(Ordering::Relaxed);
            if report.unanswered > 0 {
                let instances = counted(report.unanswered, "instance");
                reporter.warning(&format!("no source has an answer for {instances}"));
            }
            if !report.read_everything {
                reporter.warning(&match self.last_read {
                    Some((source, line)) => {
                        format!("the input after {source}:{line} was left unread")
                    }
                    None => "all of the input was left unread".to_owned(),
                });
            }
        }
        failures.sort_by_key(|error| error.kind() != ErrorKind::ClosedPipe);
        reporter.fail_with(failures)?;
        Ok(Report { errors: reporter.errors, ..report })
    }
}
