//! `certificate.json`: which instance a proof is about, and which of its formulas it refutes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ENCODING, check, formula};
use crate::input::Label;
use crate::output::Destination;
use crate::puzzle::Persist;
use crate::sat::{FORMULA_FILE, PROOF_FILE, Reduction, Scope};

const FILE: &str = "certificate.json";
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Certificate {
    version: u32,
    encoding: u32,
    /// These four are for people. No check depends on them.
    program: String,
    source: String,
    id: String,
    claim: String,
    problem: String,
    /// Null where the formula is that of the whole instance.
    relaxation: Value,
    instance: Value,
}

/// Why a certificate does not count.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    /// It is missing, damaged or false.
    #[error("{0}")]
    Wrong(String),
    #[error("{0}")]
    TooNew(String),
}

impl Certificate {
    pub(super) fn new<P: Persist + Reduction>(
        label: &Label,
        instance: &P::Instance,
        scope: Scope<P::Relaxation>,
    ) -> io::Result<Self> {
        let relaxation =
            if let Scope::Relaxed(relaxation) = scope { Some(relaxation) } else { None };
        Ok(Self {
            version: VERSION,
            encoding: ENCODING,
            program: format!("portfolio {}", env!("CARGO_PKG_VERSION")),
            source: label.source.to_string(),
            id: label.id.to_string(),
            claim: P::verdict(instance, scope),
            problem: P::NAME.into(),
            relaxation: serde_json::to_value(relaxation)?,
            instance: P::content(instance),
        })
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let mut out = Destination::create(&folder.join(FILE))?;
        serde_json::to_writer_pretty(&mut out, self)?;
        writeln!(out)?;
        out.commit()
    }

    pub(super) fn read(folder: &Path) -> Result<Self, Refusal> {
        let path = folder.join(FILE);
        let blame = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
        let file = File::open(&path).map_err(|cause| Refusal::Wrong(blame(&cause)))?;
        let fields: Value = serde_json::from_reader(BufReader::new(file))
            .map_err(|cause| Refusal::Wrong(blame(&cause)))?;
        for (name, known) in [("version", VERSION), ("encoding", ENCODING)] {
            match fields[name].as_u64() {
                Some(number) if number > known.into() => {
                    let cause =
                        format!("its {name} is {number}, and this program reads up to {known}");
                    return Err(Refusal::TooNew(blame(&cause)));
                }
                Some(1..) => {}
                _ => return Err(Refusal::Wrong(blame(&format!("it has no {name}")))),
            }
        }
        Self::deserialize(fields).map_err(|cause| Refusal::Wrong(blame(&cause)))
    }

    /// The same for all the certificates of one instance.
    pub(super) fn subject(&self) -> String {
        subject(&self.problem, &self.instance)
    }

    /// Returns what it proves, in our own words.
    fn check<P: Persist + Reduction>(
        &self,
        folder: &Path,
        instance: &P::Instance,
    ) -> Result<String, String> {
        let blame = |cause: String| format!("{}: {cause}", folder.join(FILE).display());
        let relaxation = Option::<P::Relaxation>::deserialize(&self.relaxation);
        let scope = relaxation.map_err(|cause| cause.to_string()).and_then(|relaxation| {
            let scope = relaxation.map_or(Scope::Whole, Scope::Relaxed);
            P::check_scope(instance, scope).map(|()| scope)
        });
        let scope =
            scope.map_err(|cause| blame(format!("the relaxation is not valid: {cause}")))?;
        let formula = formula::<P>(instance, scope).map_err(blame)?;
        check::formula(&folder.join(FORMULA_FILE), formula.cnf())?;
        check::proof(&folder.join(PROOF_FILE), formula.cnf())?;
        Ok(P::verdict(instance, scope))
    }
}

pub(super) fn subject(problem: &str, content: &Value) -> String {
    format!("{problem} {content}")
}

/// The certificates in a folder, or in the folders directly under it.
pub(crate) struct Certificates {
    root: PathBuf,
    by_subject: HashMap<String, Vec<(PathBuf, Certificate)>>,
    /// Why each of the others cannot be read.
    pub(crate) unreadable: Vec<Refusal>,
}

impl Certificates {
    /// `path` may also name one `certificate.json`.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let beside = path.parent().filter(|_| path.ends_with(FILE) && path.is_file());
        let root = beside.map_or(path.into(), |folder| Path::new(".").join(folder));
        let listing =
            fs::read_dir(&root).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
        let mut folders: Vec<PathBuf> =
            listing.map_err(|cause| io::Error::other(format!("{}: {cause}", path.display())))?;
        folders.push(root.clone());
        folders.sort();

        let mut all = Self { root, by_subject: HashMap::new(), unreadable: Vec::new() };
        for folder in folders.into_iter().filter(|folder| folder.join(FILE).exists()) {
            match Certificate::read(&folder) {
                Ok(read) => all.by_subject.entry(read.subject()).or_default().push((folder, read)),
                Err(refusal) => all.unreadable.push(refusal),
            }
        }
        Ok(all)
    }

    /// Checks every certificate of this instance. Returns what the last proves.
    pub(crate) fn check<P: Persist + Reduction>(
        &self,
        label: &Label,
        instance: &P::Instance,
    ) -> Result<String, String> {
        self.check_any::<P>(instance)?
            .ok_or_else(|| self.explain_absence(label, &P::content(instance)))
    }

    /// The same, but an instance need not have any.
    pub(crate) fn check_any<P: Persist + Reduction>(
        &self,
        instance: &P::Instance,
    ) -> Result<Option<String>, String> {
        let mut own =
            self.by_subject.get(&subject(P::NAME, &P::content(instance))).into_iter().flatten();
        own.try_fold(None, |_, (folder, own)| own.check::<P>(folder, instance).map(Some))
    }

    /// A certificate with the same id and another content usually means that a flag was left out.
    fn explain_absence(&self, label: &Label, content: &Value) -> String {
        let mut all = self.by_subject.values().flatten();
        let namesake = all.find(|(_, other)| other.id == label.id || self.by_subject.len() == 1);
        let difference = namesake.and_then(|(folder, other)| {
            let mut fields = content.as_object()?.iter();
            let (name, _) = fields.find(|&(name, own)| other.instance[name] != *own)?;
            let value = Some(&other.instance[name]).filter(|value| !value.is_array());
            let value = value.map_or("differs".into(), |value| format!("is {value}"));
            Some(format!(": {} is for another instance, whose {name} {value}", folder.display()))
        });
        format!(
            "it has no certificate in {}{}",
            self.root.display(),
            difference.unwrap_or_default()
        )
    }
}
