//! Checking answers and certificates that were made earlier, or elsewhere.

use std::fmt;
use std::path::Path;

use portfolio_puzzle::error::{Error, ErrorKind};
use portfolio_puzzle::input::{Label, Source};
use portfolio_puzzle::output::escape_controls;
use portfolio_puzzle::proof::{CertificateError, Certificates};
use portfolio_puzzle::render::count_noun;
use portfolio_puzzle::{Claim, Claims, Grid};
use portfolio_race::{Flag, Status};
use serde_json::json;

use super::event::{Event, Reporter};
use super::groups::Group;
use super::input::Input;
use super::registry::{Builtin, with_puzzle};
use super::score::Score;
use super::sources::{Sources, read_claims};

/// The result of [`verify_answers`] or [`verify_certificates`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification<T> {
    /// The scores or the certificate checks, in input order.
    pub results: Vec<T>,
    /// The number of [`Event::Error`] events that were sent. It is 0 only if everything passed.
    pub errors: usize,
}

/// Verifies the answer to every instance, and returns a score for each run of consecutive instances of the same puzzle.
/// `answers` is a file in any text format that [`solve`](crate::solve) writes.
///
/// # Errors
/// If there is no input, or the answers cannot be read. An answer that is missing, wrong or misreported
/// is an [`Event::Error`] of the kind [`ErrorKind::Rejected`].
pub fn verify_answers(
    input: &Input,
    answers: impl AsRef<Path>,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Verification<Score>, Error> {
    let (sources, answers) = (Sources::new(input)?, Source::new(answers.as_ref()));
    answers.check_not_both_stdin(&sources.list).map_err(Error::options)?;
    Ok(score_all(
        sources,
        read_claims(&answers)?,
        &answers.name(),
        &mut Reporter::new(&mut on_event),
    ))
}

/// Like [`verify_answers`], for answers in memory. There must be one entry for each of [`Input::instances`], in order,
/// and `None` stands for a missing answer.
///
/// # Errors
/// If the numbers of instances and of answers differ.
pub fn verify_grids(
    input: &Input,
    answers: &[Option<Grid>],
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Verification<Score>, Error> {
    let sources = Sources::new(input)?;
    let claims = sources.claims_of(answers.iter().map(Option::as_ref))?;
    Ok(score_all(sources, claims, Label::MEMORY, &mut Reporter::new(&mut on_event)))
}

/// `answers` is the name of the file that `claims` come from.
fn score_all(
    sources: Sources,
    claims: Vec<Claim>,
    answers: &str,
    reporter: &mut Reporter<'_>,
) -> Verification<Score> {
    let mut claims = Claims::new(vec![(0, claims)], &sources.names());
    let mut results = Vec::new();
    for group in sources.groups(reporter) {
        results.push(
            with_puzzle!(group.puzzle, P => score::<P>(group, &mut claims, answers, reporter)),
        );
    }
    let unmatched =
        claims.all.into_iter().filter(|filed| !filed.is_matched).map(|filed| filed.claim);
    let (spare, unreadable): (Vec<Claim>, Vec<Claim>) =
        unmatched.partition(|claim| claim.grids.is_ok());
    for fault in unreadable.iter().filter_map(Claim::fault) {
        reporter.error(&ErrorKind::Rejected.error(fault));
    }
    if !spare.is_empty() {
        let answers = count_noun(spare.len(), "answer");
        reporter.warning(&format!(
            "{answers} matched no instance, or an instance that already had an answer"
        ));
    }
    Verification { results, errors: reporter.errors }
}

fn score<P: Builtin>(
    group: Group,
    claims: &mut Claims,
    answers: &str,
    reporter: &mut Reporter<'_>,
) -> Score {
    let mut score = Score::new::<P>();
    let (mut verdicts, mut optima) = (0, 0);
    for (tag, instance) in group.entries::<P>() {
        let label = tag.as_ref();
        let (noun, id) = (P::NOUN, &label.id);
        // Some answer formats have no ids, and identify an instance by its content.
        let by_content =
            |claims: &mut Claims| claims.take_named(&P::answer_key(instance.as_ref().ok()?)?);
        let index = match label.is_in_memory() {
            true => by_content(claims).or_else(|| claims.by_position(label)),
            false => claims.take(label).or_else(|| by_content(claims)),
        };
        if let Some(index) = index {
            claims.all[index].is_matched = true;
        }
        let claim = index.map(|index| &claims.all[index].claim);
        let Some(instance) = reporter.readable(label, instance) else { continue };
        let checked = match &claim {
            Some(claim) => claim
                .check::<P>(&instance)
                .map_err(|why| claim.label.locate(format!("{noun} {id}: {why}"))),
            None => Err(label.locate(format!("{noun} {id} has no answer in {answers}"))),
        };
        match checked {
            Ok(Some(cost)) => score.add::<P>(&instance, cost),
            Ok(None) => {}
            Err(message) => {
                score.failed += 1;
                reporter.error(&ErrorKind::Rejected.error(message).about(label));
            }
        }
        let is_optimal = |claim: &Claim| claim.terms.details.get("optimal") == Some(&json!(true));
        optima += usize::from(claim.is_some_and(is_optimal));
        verdicts +=
            usize::from(claim.is_some_and(|claim| claim.terms.status == Some(Status::Unsolvable)));
    }
    if optima > 0 {
        reporter
            .note(&format!("{} of optimality could not be checked.", count_noun(optima, "claim")));
    }
    if verdicts > 0 {
        let verdicts = count_noun(verdicts, "verdict");
        reporter.note(&format!("{verdicts} of unsolvable could not be checked. `portfolio prove` writes certificates that can be."));
    }
    score
}

/// The result of checking one instance's certificate. `Display` prints it as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CertificateCheck {
    /// The instance's id, file and line.
    pub label: Label,
    /// Whether the certificate proves the instance unsolvable.
    pub verified: bool,
    /// What the certificate proves, or why it was not accepted.
    pub message: String,
    noun: &'static str,
}

impl CertificateCheck {
    /// Returns the JSON object that `portfolio verify --json` prints.
    pub fn json(&self) -> String {
        let Self { label, verified, message, .. } = self;
        let object = json!({ "id": label.id(), "source": label.source(), "verified": verified, "message": message });
        escape_controls(&object.to_string()).into()
    }
}

impl fmt::Display for CertificateCheck {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { label: Label { source, id, .. }, message, noun, .. } = self;
        let result = if self.verified { "verified unsolvable" } else { "not verified" };
        formatter
            .write_str(&escape_controls(&format!("{source}, {noun} {id}: {result}: {message}")))
    }
}

/// Checks every instance's certificate against a formula that is encoded afresh from the instance. `folder` is the
/// folder that [`prove`](crate::prove) wrote, or the subfolder of one certificate.
///
/// # Errors
/// If there is no input, or the folder cannot be read. A certificate that is missing or invalid is an
/// [`Event::Error`] of the kind [`ErrorKind::Rejected`].
pub fn verify_certificates(
    input: &Input,
    folder: impl AsRef<Path>,
    on_event: impl FnMut(Event<'_>),
) -> Result<Verification<CertificateCheck>, Error> {
    verify_certificates_until(input, folder.as_ref(), &Flag::default(), on_event)
}

/// Like [`verify_certificates`], but checks no further certificate once `interrupt` is raised.
#[doc(hidden)]
pub fn verify_certificates_until(
    input: &Input,
    folder: &Path,
    interrupt: &Flag,
    mut on_event: impl FnMut(Event<'_>),
) -> Result<Verification<CertificateCheck>, Error> {
    let reporter = &mut Reporter::new(&mut on_event);
    let sources = Sources::new(input)?;
    let certificates =
        Certificates::open(folder).map_err(|cause| Error::input(cause).for_file(folder))?;
    for refusal in &certificates.unreadable {
        reporter.error(&match refusal {
            CertificateError::Wrong(_) => ErrorKind::Rejected.error(refusal),
            CertificateError::TooNew(_) => Error::input(refusal),
        });
    }
    let mut results = Vec::new();
    for group in sources.groups(reporter) {
        results.extend(
            with_puzzle!(group.puzzle, P => check::<P>(group, &certificates, interrupt, reporter)),
        );
    }
    Ok(Verification { results, errors: reporter.errors })
}

fn check<P: Builtin>(
    group: Group,
    certificates: &Certificates,
    interrupt: &Flag,
    reporter: &mut Reporter<'_>,
) -> Vec<CertificateCheck> {
    let check = |(tag, instance): portfolio_puzzle::Entry<P>| {
        let (label, noun) = (tag.as_ref(), P::NOUN);
        let instance = reporter.readable(label, instance)?;
        let sat = P::require_sat("a certificate").map_err(|error| error.to_string());
        let checked = sat.and_then(|sat| sat.check(certificates, label, &instance));
        if let Err(cause) = &checked {
            let message = label.locate(format!("{noun} {}: {cause}", label.id));
            reporter.error(&ErrorKind::Rejected.error(message).about(label));
        }
        let (verified, Ok(message) | Err(message)) = (checked.is_ok(), checked);
        let check = CertificateCheck { label: label.clone(), verified, message, noun };
        reporter.send(Event::Checked(&check));
        Some(check)
    };
    group.entries::<P>().take_while(|_| !interrupt.is_raised()).filter_map(check).collect()
}
