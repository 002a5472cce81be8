//! Collects the proofs that a race finds, checks them, and files them as certificates.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tempfile::TempDir;

use super::certificate::{Certificate, subject};
use super::{check, formula};
use crate::error::{Error, ErrorKind};
use crate::input::Label;
use crate::puzzle::Persist;
use crate::race::Stop;
use crate::sat::{Budget, FORMULA_FILE, PROOF_FILE, Proofs, Reduction, SatResult, Scope, Trace};

const LONGEST_NAME: usize = 80;

/// Why an unsolvable instance got no certificate.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("there was no time for its proof")]
    OutOfTime,
    #[error("{0}")]
    Unwritten(String),
    #[error("CaDiCaL has a model of its formula")]
    Contradicted,
}

impl Failure {
    pub(crate) fn kind(&self) -> ErrorKind {
        match self {
            Self::OutOfTime => ErrorKind::TimeLimit,
            Self::Unwritten(_) => ErrorKind::Output,
            Self::Contradicted => ErrorKind::Internal,
        }
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Unwritten(format!("cannot write its certificate: {cause}"))
    }
}

/// Makes `root` and, in it, a hidden folder for proofs that are still being written.
pub(crate) fn scratch_folder(root: &Path) -> Result<TempDir, Error> {
    let made = fs::create_dir_all(root).and_then(|()| TempDir::with_prefix_in(".portfolio-", root));
    made.map_err(|cause| {
        ErrorKind::Output.error(format!("cannot write in {}: {cause}", root.display()))
    })
}

type Proof<P> = (Scope<<P as Reduction>::Relaxation>, Trace);

pub(crate) struct Prover<P: Persist + Reduction> {
    root: PathBuf,
    scratch: PathBuf,
    /// By their subject. A file may hold one instance twice.
    submitted: Mutex<HashMap<String, Vec<Proof<P>>>>,
    folders_used: Mutex<HashSet<PathBuf>>,
}

impl<P: Persist + Reduction> Proofs<P> for Prover<P> {
    fn folder(&self) -> &Path {
        &self.scratch
    }

    fn submit(&self, instance: &P::Instance, scope: Scope<P::Relaxation>, trace: Trace) {
        let subject = subject(P::NAME, &P::content(instance));
        self.submitted.lock().entry(subject).or_default().push((scope, trace));
    }
}

impl<P: Persist + Reduction> Prover<P> {
    /// `scratch` must be on the same file system as `root`.
    pub(crate) fn new(root: &Path, scratch: &Path) -> Self {
        let (submitted, folders_used) = Default::default();
        Self { root: root.into(), scratch: scratch.into(), submitted, folders_used }
    }

    /// Files the proof of an instance that is known to be unsolvable. Where that verdict came with
    /// none, the proof is searched for now. Returns its folder and its scope.
    pub(crate) fn certify(
        &self,
        label: &Label,
        instance: &P::Instance,
        seed: u64,
        stop: &Stop,
    ) -> Result<(PathBuf, Scope<P::Relaxation>), Failure> {
        let subject = subject(P::NAME, &P::content(instance));
        let submitted = self.submitted.lock().get_mut(&subject).and_then(Vec::pop);
        let (scope, trace) = submitted.map_or_else(|| self.search(instance, seed, stop), Ok)?;

        // CaDiCaL does not notice a full disk, and this does.
        let formula = formula::<P>(instance, scope).map_err(Failure::Unwritten)?;
        let length = check::proof(&trace.file(PROOF_FILE), formula.cnf())
            .map_err(|cause| Failure::Unwritten(format!("its proof is not whole: {cause}")))?;
        File::options().write(true).open(trace.file(PROOF_FILE))?.set_len(length)?;

        let folder = self.make_folder(label, &subject)?;
        for name in [FORMULA_FILE, PROOF_FILE] {
            fs::rename(trace.file(name), folder.join(name))?;
        }
        Certificate::new::<P>(label, instance, scope)?.write(&folder)?;
        Ok((folder, scope))
    }

    fn search(&self, instance: &P::Instance, seed: u64, stop: &Stop) -> Result<Proof<P>, Failure> {
        let formula = formula::<P>(instance, Scope::Whole).map_err(Failure::Unwritten)?;
        let (trace, mut solver, _) =
            Trace::begin::<P>(&self.scratch, formula, seed).map_err(Failure::Unwritten)?;
        match solver
            .solve(&[], &Budget::until(stop))
            .map_err(|error| Failure::Unwritten(error.into()))?
        {
            SatResult::Unsatisfiable(_) => Ok((Scope::Whole, trace)),
            SatResult::Satisfiable(_) => Err(Failure::Contradicted),
            SatResult::Unknown => Err(Failure::OutOfTime),
        }
    }

    /// `STEM-ID`, numbered on where that holds something else. An earlier run's certificate of the
    /// same instance is replaced.
    fn make_folder(&self, label: &Label, subject: &str) -> io::Result<PathBuf> {
        let stem = Path::new(&*label.source).file_prefix().and_then(|stem| stem.to_str());
        let stem = stem.filter(|&stem| stem != "-").unwrap_or("input");
        let name = format!("{stem}-{}", label.id);
        let safe =
            name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
        let name = String::from_iter(safe.skip_while(|&c| c == '-').take(LONGEST_NAME));

        let (mut folder, mut number) = (self.root.join(&name), 1);
        loop {
            let is_own = || Certificate::read(&folder).is_ok_and(|old| old.subject() == subject);
            if self.folders_used.lock().insert(folder.clone()) {
                match fs::create_dir(&folder) {
                    Err(taken) if taken.kind() == io::ErrorKind::AlreadyExists && !is_own() => {}
                    Err(taken) if taken.kind() == io::ErrorKind::AlreadyExists => {
                        return Ok(folder);
                    }
                    made => return made.map(|()| folder),
                }
            }
            number += 1;
            folder = self.root.join(format!("{name}-{number}"));
        }
    }
}
