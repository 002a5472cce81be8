//! An instance of any puzzle as data: comparing it, printing it, and saving it as JSON.

use std::fmt;

use clap::ValueEnum;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::Label;
use portfolio_puzzle::{Capabilities, FormatUse, Persist};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::registry::{Builtin, Instance, PuzzleKind, with_puzzle};

/// The version of the JSON that [`Instance::to_json`] writes. Python's pickles contain that JSON.
const SAVED_VERSION: u32 = 1;

/// The formats that are easier for a person to read than their puzzle's default.
const READABLE_FORMATS: [&str; 3] = ["ss", "cells", "non"];

#[derive(Serialize, Deserialize)]
struct SavedInstance {
    version: u32,
    problem: String,
    content: Value,
    presentation: Value,
}

impl Instance {
    /// Returns everything that decides which answers are right, as it appears in a certificate.
    pub fn content(&self) -> Value {
        with_puzzle!(self.puzzle(), P => P::unwrap(self).map(P::content)).unwrap_or_default()
    }

    /// Describes the instance in a few words, such as its size.
    pub fn caption(&self) -> String {
        with_puzzle!(self.puzzle(), P => P::unwrap(self).map(P::caption)).unwrap_or_default()
    }

    /// Returns the whole instance as JSON, including its title and colours. Later releases can read it.
    pub fn to_json(&self) -> String {
        let presentation = with_puzzle!(self.puzzle(), P => P::unwrap(self).map(P::presentation));
        let saved = SavedInstance {
            version: SAVED_VERSION,
            problem: self.puzzle().name().into(),
            content: self.content(),
            presentation: presentation.unwrap_or_default(),
        };
        serde_json::to_string(&saved).unwrap_or_default()
    }

    /// Reads what [`Instance::to_json`] wrote.
    ///
    /// # Errors
    /// If the text is damaged, or comes from a later release.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let read = || {
            let SavedInstance { version, problem, content, presentation } =
                serde_json::from_str(text)?;
            anyhow::ensure!(
                version <= SAVED_VERSION,
                "its version, {version}, needs a later release"
            );
            anyhow::ensure!(content.is_object(), "its content is not an object");
            let kind = PuzzleKind::from_str(&problem, false).map_err(anyhow::Error::msg)?;
            Ok(
                with_puzzle!(kind, P => P::wrap(P::with_presentation(P::from_content(content)?, presentation)?)),
            )
        };
        read().map_err(|cause: anyhow::Error| {
            Error::input(format!("cannot read the saved instance: {cause}"))
        })
    }
}

/// Two instances are equal if they pose the same puzzle, in the same colours. Their titles may differ.
impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        let has_same_colours = match (self, other) {
            (Self::Nonogram(a), Self::Nonogram(b)) => a.palette() == b.palette(),
            _ => self.puzzle() == other.puzzle(),
        };
        has_same_colours && self.content() == other.content()
    }
}

impl Eq for Instance {}

/// Writes the unsolved instance in a text format that [`read`](crate::read) accepts.
impl fmt::Display for Instance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = with_puzzle!(self.puzzle(), P => P::unwrap(self).and_then(as_text::<P>));
        formatter.write_str(text.unwrap_or_else(|| self.caption()).trim_end())
    }
}

fn as_text<P: Builtin>(instance: &P::Instance) -> Option<String> {
    let formats = P::KIND.formats(FormatUse::WriteInstances);
    let mut preferred =
        formats.clone().filter(|format| READABLE_FORMATS.contains(format)).chain(formats);
    let format = preferred.find(|format| P::check_fit(format, 1, instance).is_ok())?;
    let (mut text, label) = (Vec::new(), Label::at_line(&Label::MEMORY.into(), 1));
    P::write_instances(&mut text, format, &mut std::iter::once((label, instance.clone()))).ok()?;
    String::from_utf8(text).ok()
}
