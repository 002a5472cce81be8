//! Proving: races in which the only SAT solver is one that writes its proofs down.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;

use super::event::{Event, Reporter, Start};
use super::groups::Group;
use super::input::Input;
use super::record::{Record, TypedResult};
use super::registry::{Builtin, with_puzzle};
use super::selection::MethodSelection;
use super::sink::ResultSink;
use super::sources::Sources;
use super::summary::Summary;
use crate::error::Error;
use crate::input::Label;
use crate::proof::{Failure, Prover, scratch_folder};
use crate::puzzle::Counting;
use crate::race::{Incident, Observer, Options, Outcome, Progress, Race, Statistics, Status};
use crate::sat::{Backend, proving_methods};

/// The settings of [`prove`]. Start from the default, and assign to the fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProveOptions {
    /// Limits, threads, the seed and the interrupt, as for [`solve`](crate::solve).
    pub race: Options,
    /// The methods besides the CaDiCaL that writes the proofs. They may find a solution sooner.
    pub methods: MethodSelection,
    /// Life: also drop target cells until each one left is needed, and write `core.rle`.
    #[doc(alias("MUS", "unsat core"))]
    pub minimize: bool,
}

impl Default for ProveOptions {
    fn default() -> Self {
        Self { race: Options::joining(), methods: MethodSelection::default(), minimize: false }
    }
}

/// How a [`prove`] went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProofReport {
    /// The folders of the certificates, in input order.
    pub certificates: Vec<PathBuf>,
    /// How many instances turned out to have a solution.
    pub solved: usize,
    /// How many ended with no verdict, or with a core that is not yet minimal.
    pub unfinished: usize,
    /// How many times there was an [`Event::Error`].
    pub errors: usize,
    /// False if a limit or the interrupt left some of the input unread.
    pub read_everything: bool,
}

/// Proves instances unsolvable. Each certificate gets a folder of its own in `folder`.
///
/// # Errors
/// If the call cannot start. A certificate that cannot be written is only an [`Event::Error`].
pub fn prove(
    input: &Input,
    folder: impl AsRef<Path>,
    options: &ProveOptions,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<ProofReport, Error> {
    run(input, folder.as_ref(), options, &mut Reporter::new(&mut on_event))
}

struct Session<'a> {
    options: &'a ProveOptions,
    folder: &'a Path,
    scratch: &'a Path,
    began: Instant,
    report: ProofReport,
}

fn run(
    input: &Input,
    folder: &Path,
    options: &ProveOptions,
    reporter: &mut Reporter<'_>,
) -> Result<ProofReport, Error> {
    let began = Instant::now();
    options.methods.check()?;
    let sources = Sources::new(input)?;
    reporter.send(Event::Ready);
    let groups = sources.groups_before(&options.race.stop(began), reporter)?;
    let scratch = scratch_folder(folder)?;
    let report = ProofReport { read_everything: groups.is_some(), ..ProofReport::default() };
    let mut session = Session { options, folder, scratch: scratch.path(), began, report };

    let (groups, mut summaries) = (groups.unwrap_or_default(), Vec::new());
    for (races_left, group) in (1..=groups.len()).rev().zip(groups) {
        let share =
            Options { improves_unsolvable: false, ..options.race.share_of_time(began, races_left) };
        summaries.push(with_puzzle!(group.puzzle, P => session.race::<P>(group, share, reporter))?);
    }
    summaries.iter().for_each(|summary| reporter.send(Event::Summary(summary)));
    if !session.report.read_everything {
        reporter.warning("some of the input was left unread");
    }
    Ok(ProofReport { errors: reporter.errors, ..session.report })
}

impl Session<'_> {
    fn race<P: Builtin>(
        &mut self,
        group: Group,
        options: Options,
        reporter: &mut Reporter<'_>,
    ) -> Result<Summary, Error> {
        let prover = Arc::new(Prover::<P>::new(self.folder, self.scratch));
        let solvers = Backend::all(None).map(|backend| backend.profile().name);
        let mut methods = self.options.methods.select::<P>();
        methods.retain(|method| !solvers.contains(&method.profile().name));
        methods.extend(proving_methods::<P>(prover.clone()));
        let names = methods.iter().map(|method| method.profile().name).dedup().collect();
        reporter.send(Event::Started(&Start { puzzle: P::KIND, methods: names }));

        let sink = ResultSink::new(reporter, &mut [], Counting::default(), &options, self.began);
        let race = P::fallback().into_iter().fold(Race::new(methods, options), Race::with_fallback);
        let mut certifier = Certifier { session: self, prover, sink };
        let ending = race.run(group.entries::<P>(), &mut certifier).map_err(Error::system)?;
        certifier.session.report.read_everything &= ending.read_everything;
        Ok(certifier.sink.finish())
    }
}

/// Turns a race's verdicts into certificates, on their way to the result sink.
struct Certifier<'a, 's, 'r, P: Builtin> {
    session: &'a mut Session<'s>,
    prover: Arc<Prover<P>>,
    sink: ResultSink<'a, 'r, 'static, P>,
}

impl<P: Builtin> Certifier<'_, '_, '_, P> {
    /// Returns the certificate's folder, and what has been proved.
    fn certify(
        &mut self,
        label: &Label,
        instance: &P::Instance,
    ) -> Result<(PathBuf, String), Failure> {
        let Session { options: ProveOptions { race, minimize, .. }, began, report, .. } =
            self.session;
        let own_deadline =
            race.instance_time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let stop = race.stop(*began).or_at(own_deadline);
        let (folder, scope) = self.prover.certify(label, instance, race.seed, &stop)?;
        report.certificates.push(folder.clone());
        let mut words =
            format!("{}; certificate in {}", P::verdict(instance, scope), folder.display());
        if *minimize && let Some(write_core) = P::WRITE_CORE {
            let (core, is_minimal) = write_core(instance, scope, &folder, race.seed, &stop)?;
            words += &format!("; {core}");
            report.unfinished += usize::from(!is_minimal);
        }
        Ok((folder, words))
    }

    /// Returns the certificate's folder, if there is one, and how the instance has ended.
    fn judge(
        &mut self,
        label: &Label,
        instance: &P::Instance,
        outcome: &mut Outcome<P::Answer>,
    ) -> (Option<PathBuf>, String) {
        let report = &mut self.session.report;
        if outcome.status != Status::Unsolvable {
            let (count, why) = match outcome.status {
                Status::Solved => (&mut report.solved, "it has a solution"),
                _ => (&mut report.unfinished, "the search ended with no verdict"),
            };
            *count += 1;
            return (None, format!("not proved: {why}"));
        }
        let (folder, words) = match self.certify(label, instance) {
            Ok((folder, words)) => (Some(folder), words),
            Err(failure) => {
                self.sink.reporter.error(&failure.kind().error(label.blame(&failure)).about(label));
                (None, format!("no certificate: {failure}"))
            }
        };
        // A flaw, which no method found, says more than the formula does.
        let flaw = outcome.message.take().filter(|_| outcome.method.is_none());
        let words = flaw.into_iter().chain([words]).join("; ");
        (folder, format!("unsolvable: {}", outcome.message.insert(words)))
    }
}

impl<P: Builtin> Observer<P, P::Tag> for Certifier<'_, '_, '_, P> {
    fn finished(
        &mut self,
        tag: P::Tag,
        instance: Option<&P::Instance>,
        mut outcome: Outcome<P::Answer>,
    ) {
        let (folder, verdict) =
            instance.map(|instance| self.judge(tag.as_ref(), instance, &mut outcome)).unzip();
        let result =
            TypedResult { tag: &tag, instance, outcome: &outcome, counting: Counting::default() };
        let certificate = folder.flatten();
        let record = Record {
            certificate: certificate.as_deref(),
            verdict: verdict.as_deref(),
            ..result.record()
        };
        self.sink.take(&result, &record);
    }

    fn progress(&mut self, progress: Progress) {
        self.sink.progress(progress);
    }

    fn incident(&mut self, incident: Incident) {
        self.sink.incident(incident);
    }

    fn statistics(&mut self, methods: &[Statistics]) {
        self.sink.statistics(methods);
    }
}
