//! Benchmarks. Each method runs alone on every instance, and so does the race of all of them. Every run is a child
//! process, so that its CPU time and memory can be measured.

use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use crossbeam::channel::unbounded;
use itertools::Itertools;
use portfolio_bench::{
    Case, Contender, Header, Manifests, Origin, Plan, RACE, Results, RunLog, RunRequest, Standings,
};
use portfolio_puzzle::error::{Error, ErrorKind, require};
use portfolio_puzzle::output::Destination;
use portfolio_puzzle::{Device, option, setting};
use portfolio_race::values::{parse_duration, parse_size, parse_threads, parse_work};
use portfolio_race::{Flag, Options};
use portfolio_sat::SplrCommand;

use super::event::{Event, ProgressUpdate, Reporter};
use super::groups::Group;
use super::input::Input;
use super::registry::{Builtin, PuzzleKind, with_puzzle};
use super::selection::MethodSelection;
use super::sources::Sources;

const DEFAULT_TIME_LIMIT_SECONDS: f64 = 1.0;
const SUMMARY_FILE: &str = "summary.csv";
const REPORT_FILE: &str = "report.html";

/// The settings of [`bench()`]. A resumed bench keeps its original limit, threads and seed.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct BenchOptions {
    /// The wall time of each run, such as 60 (seconds), 0.5, 90s or 10m. The default is the baseline's limit, or else
    /// one second.
    #[arg(short, long, value_name = "T", value_parser = parse_duration, allow_negative_numbers = true)]
    pub time_limit: Option<Duration>,
    /// Limit each run by work instead of time. One unit is about one CPU-second. With the same seed and threads, the
    /// answers are then repeatable.
    #[arg(long, value_name = "N", value_parser = parse_work, allow_negative_numbers = true)]
    pub work_limit: Option<f64>,
    /// The total memory for all runs in progress, in bytes or with a unit, such as 500M or 4G. The default is 80% of the
    /// memory of the machine or its control group.
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub memory_limit: Option<u64>,
    /// The number of threads for the race, which is also how many single methods run at once. The default is one per core.
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    pub threads: Option<NonZeroUsize>,
    /// The seed of the first repeat. The default is random.
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Repeat every run with N different seeds, up to 1,000, and show the range of each figure. The default is 1.
    #[arg(long, value_name = "N")]
    pub repeat: Option<u32>,
    /// Compare with the earlier bench in this folder, and mark the changes that exceed the variation between repeats.
    #[arg(long, value_name = "DIR")]
    pub baseline: Option<PathBuf>,
    /// The methods to compare. If the only name is `race`, just the full race is run.
    #[command(flatten)]
    pub methods: MethodSelection,
    /// Raise this flag to end the bench early. The report then covers the runs so far.
    #[arg(skip)]
    pub interrupt: Flag,
}

impl BenchOptions {
    /// Checks the options that every kind of bench takes, and returns the number of repeats.
    pub(super) fn check(&self) -> Result<u32, Error> {
        require!(
            self.methods.device != Device::Gpu,
            "a bench compares CPU time, so it cannot use the GPU: to measure that, run `cargo bench --features gpu --bench gpu`"
        );
        let repeats = self.repeat.unwrap_or(1);
        require!((1..=1000).contains(&repeats), "{} must be from 1 to 1000", option("repeat"));
        Ok(repeats)
    }
}

/// The result of [`bench()`] or [`bench_regret`](crate::bench_regret).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BenchReport {
    /// The tables that compare the methods, as plain text.
    pub tables: String,
    /// The path of the HTML report.
    pub page: PathBuf,
    /// The seed of the first repeat.
    pub seed: u64,
    /// The number of [`Event::Error`] events that were sent.
    pub errors: usize,
}

/// Runs each method alone, and the race, on every instance. Writes `runs.jsonl`, `summary.csv` and
/// `report.html` in `folder`, and resumes any bench that is already there.
///
/// Each run is a child process, so that its CPU time and memory can be measured. `worker` must return a command that
/// starts a program which calls [`serve_bench`].
///
/// # Errors
/// If there is nothing to run, the options differ from those of the bench in the folder, or a file
/// cannot be written.
pub fn bench(
    input: &Input,
    folder: impl AsRef<Path>,
    worker: impl Fn() -> Command + Sync,
    options: &BenchOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<BenchReport, Error> {
    run(input, folder.as_ref(), &worker, options, &mut Reporter::new(&mut on_event))
}

fn run(
    input: &Input,
    folder: &Path,
    worker: &(dyn Fn() -> Command + Sync),
    options: &BenchOptions,
    reporter: &mut Reporter<'_>,
) -> Result<BenchReport, Error> {
    let read = |folder| RunLog::read(folder).map_err(|cause| Error::input(cause).for_file(folder));
    let baseline = options.baseline.as_deref().map(read).transpose()?;
    let earlier = RunLog::read(folder).ok();
    let inherited_work_limit =
        earlier.as_ref().or(baseline.as_ref()).and_then(|log| log.header.work_limit);
    require!(
        options.time_limit.is_none() || options.work_limit.is_none(),
        "a bench takes {} or {}, and not both",
        option("time_limit"),
        option("work_limit")
    );
    let options = &BenchOptions {
        work_limit: options
            .work_limit
            .or(inherited_work_limit.filter(|_| options.time_limit.is_none())),
        ..options.clone()
    };
    let plan = plan(input, folder, options, reporter)?;

    let mut log = open_log(folder, options, baseline.as_ref(), reporter)?;
    reporter.send(Event::Ready);
    let ran = with_progress(reporter, |progress| {
        plan.run(&mut log, &worker, &options.interrupt, &progress)
    });

    let results = Results::gather(&plan, &log);
    for (message, is_built_in) in results.iter().flat_map(Results::faults) {
        if is_built_in {
            reporter.error(&ErrorKind::Internal.error(message));
        } else {
            reporter.warning(&message);
        }
    }
    let standings = Vec::from_iter(
        results.iter().map(|of_puzzle| Standings::new(of_puzzle, baseline.as_ref())),
    );
    // If the bench was stopped before any instance had finished all its runs, an earlier report is left in place.
    let published = if standings.is_empty() && folder.join(REPORT_FILE).exists() {
        Ok(folder.join(REPORT_FILE))
    } else {
        publish(folder, &log.header, &standings)
    };
    ran.map_err(|cause| ErrorKind::Output.error(cause))?;
    Ok(BenchReport {
        tables: portfolio_bench::terminal_tables(&standings),
        page: published?,
        seed: log.header.seed,
        errors: reporter.errors,
    })
}

/// Runs `work` on another thread. It is given a function to call with the steps done and their total, and each call
/// becomes a progress event.
pub(super) fn with_progress<T: Send>(
    reporter: &mut Reporter<'_>,
    work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T + Send,
) -> T {
    let began = Instant::now();
    std::thread::scope(|scope| {
        let (sender, counts) = unbounded();
        let progress = move |done, all| sender.send((done as u64, Some(all as u64))).unwrap_or(());
        let runs = scope.spawn(move || work(&progress));
        for (done, total) in counts {
            reporter.send(Event::Progress(&ProgressUpdate {
                elapsed: began.elapsed(),
                done,
                total,
                remark: None,
            }));
        }
        runs.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Reads the input and lists the runs to perform. An instance that cannot be read is reported and left out.
fn plan(
    input: &Input,
    folder: &Path,
    options: &BenchOptions,
    reporter: &mut Reporter<'_>,
) -> Result<Plan, Error> {
    let mut methods = options.methods.clone();
    methods.names.retain(|name| name != RACE);
    let repeats = options.check()?;
    methods.check()?;
    let methods = methods
        .usable_with(&Options { work_limit: options.work_limit, ..Options::default() }, reporter)?;
    for external in &methods.external {
        external.check_starts().map_err(Error::options)?;
    }
    let mut plan = Plan {
        cases: Vec::new(),
        contenders: BTreeMap::new(),
        repeats,
        memory_limit: options.memory_limit,
    };
    let sources = Sources::new(input)?;
    for name in [SUMMARY_FILE, REPORT_FILE] {
        sources.refuse_to_replace(Some(&folder.join(name)))?;
    }
    for group in sources.groups(reporter) {
        if group.is_recognised() {
            methods.check_suits(group.puzzle)?;
        }
        let contenders = contenders(&methods, group.puzzle, options.methods.names == [RACE]);
        plan.contenders.insert(group.puzzle.name(), contenders);
        plan.cases.extend(with_puzzle!(group.puzzle, P => cases::<P>(group, reporter)));
    }
    require!(!plan.cases.is_empty(), "there is no instance to run");
    // A corpus's `manifest.toml` says which files hold unsolvable instances. It is ignored if a puzzle option such as
    // `--delta` is set, because that may change whether they are solvable.
    if input.options.puzzles().next().is_none() {
        let mut manifests = Manifests::default();
        for case in &mut plan.cases {
            case.is_listed_unsolvable = manifests.lists_as_unsolvable(case.label.source().as_ref());
        }
    }
    Ok(plan)
}

fn cases<P: Builtin>(group: Group, reporter: &mut Reporter<'_>) -> Vec<Case> {
    let case = |(tag, instance): portfolio_puzzle::Entry<P>| {
        Some(Case::new::<P>(tag.as_ref().clone(), reporter.readable(tag.as_ref(), instance)?))
    };
    group.entries::<P>().filter_map(case).collect()
}

/// Returns what to run on each instance of `puzzle`: each selected method alone unless `only_race` is set, each
/// external solver, and the race of the selected built-in methods.
fn contenders(methods: &MethodSelection, puzzle: PuzzleKind, only_race: bool) -> Vec<Contender> {
    let names = methods.built_in_names(puzzle);
    let is_all = methods.names.is_empty();
    let alone = names.iter().filter(|_| !only_race).map(|&name| Contender::Alone(name));
    let racers = names.iter().filter(|_| !is_all).map(|&name| name.into()).collect();
    let race = (!names.is_empty()).then_some(Contender::Race(racers));
    alone.chain(methods.external.iter().cloned().map(Contender::External)).chain(race).collect()
}

/// Opens the log of runs in `folder`, or starts a new one. Fails if its settings conflict with `options`.
fn open_log(
    folder: &Path,
    options: &BenchOptions,
    baseline: Option<&RunLog>,
    reporter: &mut Reporter<'_>,
) -> Result<RunLog, Error> {
    let cores = Options::default().threads;
    if options.threads.is_some_and(|threads| threads > cores) {
        reporter.warning(&format!("there are {cores} cores, and a bench uses no more threads"));
    }
    let threads = options.threads.map(|threads| threads.min(cores).get());
    let asked = options.time_limit.map(|time| time.as_secs_f64()).or(options.work_limit);
    let limit = asked.or(baseline.map(|log| log.header.time_limit));
    let seed = options.seed.unwrap_or_else(|| rand::random::<u32>().into());
    let fresh = Header::new(
        limit.unwrap_or(DEFAULT_TIME_LIMIT_SECONDS),
        options.work_limit,
        threads.unwrap_or(cores.get()),
        seed,
    );
    if let Some(earlier) = baseline.map(|log| log.header.limit_setting()) {
        require!(
            earlier == fresh.limit_setting(),
            "the baseline has {earlier}, so its times cannot be compared: use the same limit"
        );
    }
    let log =
        RunLog::resume(folder, fresh.clone()).map_err(|cause| ErrorKind::Output.error(cause))?;

    let header = &log.header;
    require!(
        (limit.is_none() || header.limit_setting() == fresh.limit_setting())
            && threads.map_or(header.threads <= cores.get(), |threads| threads == header.threads)
            && options.seed.is_none_or(|seed| seed == header.seed),
        "{} holds a bench with {} {} {}: use the same settings, or another folder",
        folder.display(),
        header.limit_setting(),
        setting("threads", header.threads),
        setting("seed", header.seed)
    );
    announce_resumption(folder, &header.origin, log.runs.len(), reporter);
    Ok(log)
}

/// Says how many runs the log in `folder` already has, and warns if they come from another machine or version.
pub(super) fn announce_resumption(
    folder: &Path,
    origin: &Origin,
    runs: usize,
    reporter: &mut Reporter<'_>,
) {
    let folder = folder.display();
    if !origin.is_current() {
        reporter.warning(&format!("the bench in {folder} began on another machine or version"));
    }
    if runs > 0 {
        reporter.note(&format!("Resuming from the {runs} runs in {folder}."));
    }
}

/// Writes `summary.csv` and `report.html`, and returns the path of the report.
fn publish(folder: &Path, header: &Header, standings: &[Standings<'_>]) -> Result<PathBuf, Error> {
    write_file(&folder.join(SUMMARY_FILE), |out| portfolio_bench::write_summary(out, standings))?;
    let path = folder.join(REPORT_FILE);
    write_file(&path, |out| out.write_all(portfolio_bench::report(header, standings).as_bytes()))?;
    Ok(path)
}

/// Replaces the file at `path` atomically with what `write` writes.
pub(super) fn write_file(
    path: &Path,
    write: impl FnOnce(&mut Destination<'_>) -> std::io::Result<()>,
) -> Result<(), Error> {
    let mut out = Destination::create(path).map_err(Error::output)?;
    write(&mut out).and_then(|()| out.commit()).map_err(Error::output)
}

/// Performs one run of a [`bench()`] or a [`bench_regret`](crate::bench_regret) in a worker process. Pass it standard input and output, and exit when it returns.
///
/// # Errors
/// If the parent's request cannot be read, or the reply cannot be written.
pub fn serve_bench(
    mut input: impl BufRead + Send + 'static,
    mut output: impl Write,
    splr: Option<SplrCommand>,
) -> Result<(), Error> {
    let began = Instant::now();
    let mut line = String::new();
    input.read_line(&mut line).map_err(Error::input)?;
    writeln!(output, "{}", serve(&line, Box::new(input), splr, began)?).map_err(Error::output)
}

fn serve(
    order: &str,
    parent: Box<dyn BufRead + Send>,
    splr: Option<SplrCommand>,
    began: Instant,
) -> Result<String, Error> {
    if let Ok(request) = serde_json::from_str(order) {
        return serde_json::to_string(&super::regret::serve(request, parent, splr))
            .map_err(Error::input);
    }
    let order: RunRequest = serde_json::from_str(order).map_err(Error::input)?;
    let puzzle = PuzzleKind::ALL.into_iter().find(|kind| kind.name() == order.problem);
    let external =
        order.external.iter().map(|text| text.parse()).try_collect().map_err(Error::input)?;
    let methods =
        MethodSelection { names: order.methods.clone(), external, device: Device::Cpu, splr };
    let puzzle = puzzle.ok_or_else(|| Error::input("no such puzzle"))?;
    with_puzzle!(puzzle, P => portfolio_bench::serve(order, methods.select::<P>(), parent, began))
        .map_err(Error::input)
}
