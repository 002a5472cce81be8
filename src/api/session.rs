//! One call to `solve`, `merge` or `decode`. A merge or a decode is a race without methods, in which each instance starts
//! from the answers that were read.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use itertools::Itertools;
use portfolio_puzzle::error::{Error, ErrorKind, require};
use portfolio_puzzle::render::count_noun;
use portfolio_puzzle::{Entries, ResultOptions, option};
use portfolio_race::{Findings, Method};

use super::decode::Decoder;
use super::drawing::DrawingBudget;
use super::event::{Event, Reporter};
use super::groups::Group;
use super::input::Input;
use super::output::{AnswerOutput, Output};
use super::prior::OpenPrior;
use super::races::{Preparation, RaceSetup, race_all};
use super::registry::{Builtin, with_puzzle};
use super::selection::MethodSelection;
use super::sink::ResultSink;
use super::solve::{Report, SolveOptions};
use super::sources::Sources;

/// Where a call's answers come from.
pub(super) enum Task {
    Solve,
    Merge,
    Decode(Decoder),
}

/// The state of one call to `solve`, `merge` or `decode`.
struct Session {
    decoder: Option<Decoder>,
    forced: bool,
    candidates: bool,
    /// Whether several solutions of each instance are wanted.
    counts: bool,
    /// Whether those are to be the best ones.
    ranks: bool,
    is_sharded: bool,
    /// `None` for a merge or a decode, which do not search.
    methods: Option<MethodSelection>,
    /// The paths of the outputs that are files.
    paths: Vec<PathBuf>,
    /// The formats of the outputs, apart from those that use each puzzle's default.
    formats: Vec<&'static str>,
    drawing: DrawingBudget,
    prior: Option<OpenPrior>,
    unanswered: Arc<AtomicUsize>,
}

pub(super) fn run(
    input: &Input,
    outputs: Vec<Output<'_>>,
    options: &SolveOptions,
    task: Task,
    mut reporter: Reporter<'_>,
) -> Result<Report, Error> {
    let began = Instant::now();
    let mut counting = options.result_options()?;
    if matches!(task, Task::Solve) && input.counts_objects() && !input.has_objective() {
        counting.wanted.get_or_insert(NonZeroU64::MAX);
    }
    let ResultOptions { forced, candidates, history, .. } = counting;
    let mut race = options.race.for_job();
    race.solutions = counting.wanted.unwrap_or(NonZeroU64::MIN);
    race.list = counting.lists;
    race.job.is_journalled = options.prior.store.is_some();
    race.job.needs_backbone = forced || candidates;
    // The best few solutions are worth having only as a list.
    race.job.ranks_solutions = input.has_objective() && race.solutions.get() > 1;
    race.list |= race.job.ranks_solutions;
    counting.lists = race.list;
    require!(
        !input.has_objective() || !forced && !options.unique,
        "a search for an optimum cannot be combined with {} or {}",
        option("unique"),
        option("forced")
    );
    let (methods, decoder) = match task {
        Task::Solve => (Some(&options.methods), None),
        Task::Merge => (None, None),
        Task::Decode(decoder) => (None, Some(decoder)),
    };
    let methods = methods
        .map(|methods| methods.check().and_then(|()| methods.usable_with(&race, &mut reporter)))
        .transpose()?;
    let sources = Sources::new(input)?;
    for output in &outputs {
        sources.refuse_to_replace_with_answers(output.path())?;
    }

    let paths = Vec::from_iter(outputs.iter().filter_map(Output::path).map(PathBuf::from));
    if let Some(path) = paths.iter().duplicates_by(|path| resolved(path)).next() {
        return Err(Error::options(format!("{} is named as an output twice", path.display())));
    }
    let outputs: Vec<_> = outputs.into_iter().map(AnswerOutput::open).try_collect()?;
    let formats = Vec::from_iter(outputs.iter().filter_map(|output| output.format));
    let prior = OpenPrior::open(
        &options.prior,
        &sources,
        &paths,
        methods.is_some(),
        &race.stop(began),
        &mut reporter,
    )?;
    reporter.send(Event::Ready);

    let drawing = DrawingBudget::new(formats.iter().copied(), history, &race);
    let session = Session {
        decoder,
        forced,
        candidates,
        counts: race.solutions.get() > 1,
        ranks: race.job.ranks_solutions,
        is_sharded: input.shard.is_some(),
        methods,
        paths,
        formats,
        drawing,
        prior,
        unanswered: Arc::default(),
    };
    let mut sink = ResultSink::new(reporter, outputs, counting, &race, began);
    let raced = sources.groups_before(&race.stop(began), &mut sink.reporter).and_then(|groups| {
        let groups = session.check(groups.unwrap_or_default(), &mut sink)?;
        race_all(groups, &session, &race, began, &mut sink)
    });
    session.conclude(sink, raced.err())
}

/// Makes each instance that has an objective invalid, unless the race `ranks` solutions and the instance allows that.
fn refuse_objectives<P: Builtin>(entries: Entries<P>, forced: bool, ranks: bool) -> Entries<P> {
    Box::new(entries.map(move |(tag, instance)| {
        let cause = instance.as_ref().ok().filter(|instance| P::has_objective(instance)).and_then(|instance| {
            let other = option(if forced { "forced" } else { "solutions" });
            if forced || !P::can_rank(instance) {
                return Some(format!("a search for this optimum gives one answer, so it cannot be combined with {other}"));
            }
            let [smallest, densest] = ["smallest", "densest"].map(option);
            (!ranks).then(|| format!("to list its best solutions, give {smallest} or {densest} as well as {other}"))
        });
        let instance = cause.map_or(instance, |cause| Err(tag.as_ref().locate(cause)));
        (tag, instance)
    }))
}

/// Returns `path` with its symbolic links resolved. The file itself need not exist.
fn resolved(path: &Path) -> PathBuf {
    let in_resolved_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_resolved_folder).unwrap_or_else(|| path.into())
}

impl RaceSetup for Session {
    fn methods<P: Builtin>(&self) -> Vec<Box<dyn Method<P>>> {
        let mut methods =
            self.methods.as_ref().map(MethodSelection::select::<P>).unwrap_or_default();
        // The candidates also show which cells are forced.
        if self.candidates {
            methods.extend(P::candidate_methods());
        } else {
            methods.extend(P::sat().filter(|_| self.forced).map(|sat| sat.backbone_method()));
        }
        let ranking = P::sat().filter(|_| self.ranks).map(|sat| sat.ranking_method());
        let is_selected =
            |name| self.methods.as_ref().is_some_and(|methods| methods.is_selected(name));
        methods.extend(ranking.filter(|method| is_selected(method.profile().name)));
        methods
    }

    fn may_block(&self) -> bool {
        self.prior.is_some() || self.decoder.is_some()
    }

    fn screen<P: Builtin>(&self, mut entries: Entries<P>) -> Entries<P> {
        if let Some(decoder) = &self.decoder {
            entries = decoder.screen::<P>(entries);
        }
        if self.forced || self.counts {
            entries = refuse_objectives::<P>(entries, self.forced, self.ranks);
        }
        self.drawing.admit::<P>(self.formats.iter().copied().fold(entries, P::screen))
    }

    fn preparer<P: Builtin>(
        &self,
    ) -> impl Fn(&P::Tag, &P::Instance) -> Preparation<P> + Send + 'static + use<P> {
        let results = self.prior.as_ref().map(|prior| Arc::clone(&prior.results));
        let unanswered = self.methods.is_none().then(|| Arc::clone(&self.unanswered));
        let decoder = self.decoder.clone();
        move |tag: &P::Tag, instance: &P::Instance| {
            if let Some(decoder) = &decoder {
                return (decoder.warm_start::<P>(instance).map(Box::new), None);
            }

            let Some(results) = &results else { return (None, None) };
            let warm_start = results.lock().load::<P>(tag.as_ref(), instance);
            if let (Some(count), Findings { best: None, verdict, .. }) =
                (&unanswered, &warm_start.findings)
                && verdict.as_ref().is_none_or(|verdict| verdict.total > 0)
                && P::flaw(instance).is_none()
            {
                count.fetch_add(1, Ordering::Relaxed);
            }
            (Some(Box::new(warm_start)), None)
        }
    }
}

impl Session {
    /// Fails unless the outputs and methods support every puzzle in `groups`. If the input is the built-in sample, the
    /// unsupported puzzles are dropped instead, provided that some remain.
    fn check(
        &self,
        mut groups: Vec<Group>,
        sink: &mut ResultSink<'_, '_>,
    ) -> Result<Vec<Group>, Error> {
        let check = |puzzle| {
            sink.outputs.iter().try_for_each(|output| output.check_suits(puzzle))?;
            if self.forced {
                with_puzzle!(puzzle, P => P::require_sat(&option("forced")).map(drop))?;
            }
            require!(
                !self.candidates
                    || with_puzzle!(puzzle, P => !<P as portfolio_puzzle::Capabilities>::candidate_methods().is_empty()),
                "{} is only for sudokus",
                option("candidates")
            );
            require!(
                !self.candidates
                    || sink.outputs.is_empty()
                    || sink.outputs.iter().any(|output| output.format != Some("csv")),
                "a table cannot show candidates: also write .jsonl, .txt or a picture"
            );
            let shows_forced_cells = sink.outputs.is_empty()
                || sink.outputs.iter().any(|output| output.can_show_forced_cells(puzzle));
            require!(
                !self.forced || shows_forced_cells,
                "a Kaggle submission cannot show forced cells: also write .jsonl, .rle or a picture"
            );
            self.methods.as_ref().map_or(Ok(()), |methods| methods.check_suits(puzzle))
        };
        if groups.iter().any(|group| group.is_sample && check(group.puzzle).is_ok()) {
            for path in &self.paths {
                require!(
                    !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0),
                    "there is no input, and the built-in sample's answers would replace {}",
                    path.display()
                );
            }
            groups.retain(|group| check(group.puzzle).is_ok());
            sink.reporter.note("No input was given, so this is a race on the built-in sample.");
        }
        groups
            .iter()
            .filter(|group| group.is_recognised())
            .map(|group| group.puzzle)
            .unique()
            .try_for_each(check)?;
        Ok(groups)
    }

    /// Completes the outputs and the store, and then sends the summaries. If the race ended in a `failure`, the outputs
    /// are discarded.
    fn conclude(
        self,
        mut sink: ResultSink<'_, '_>,
        failure: Option<Error>,
    ) -> Result<Report, Error> {
        sink.reporter.drain();
        let refusal = failure.or(self.drawing.refusal());
        let mut outputs = std::mem::take(&mut sink.outputs);
        if refusal.is_some() {
            outputs.clear();
        }
        let mut failures = Vec::new();
        for output in outputs {
            let back_up = |path: &Path| {
                self.prior.as_ref().map_or(Ok(()), |prior| prior.back_up(path, &mut sink.reporter))
            };
            failures.extend(output.finish(back_up).err());
        }
        if let Some(prior) = &self.prior {
            let expects_matches = !self.is_sharded && sink.read_everything();
            failures.extend(prior.close(expects_matches, &mut sink.reporter).err());
        }

        for tally in &mut sink.tallies {
            tally.read_everything &= !self.drawing.is_full();
        }
        let unanswered = self.unanswered.load(Ordering::Relaxed);
        let read_everything = sink.read_everything();
        // If the reader of a pipe has closed it, as `head` does, the run ends without a summary.
        if refusal.is_none() && failures.iter().all(|error| error.kind() != ErrorKind::ClosedPipe) {
            sink.report();
            if unanswered > 0 {
                sink.reporter.warning(&format!(
                    "no source has an answer for {}",
                    count_noun(unanswered, "instance")
                ));
            }
            if !read_everything && let Some(prior) = &self.prior {
                prior.explain_delay(&mut sink.reporter);
            }
        }
        failures.extend(refusal);
        failures.sort_by_key(|error| error.kind() != ErrorKind::ClosedPipe);
        sink.reporter.fail_with(failures)?;
        let summaries = sink.tallies.into_iter().map(|tally| tally.summary).collect();
        Ok(Report { summaries, errors: sink.reporter.errors, read_everything, unanswered })
    }
}
