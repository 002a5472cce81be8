//! `portfolio methods`, and the choice that `--methods` makes among them.

use std::io::Write;

use anyhow::{Result, bail};
use serde::Serialize;

use super::{Exit, splr_command};
use crate::life::{self, Life};
use crate::output::Destination;
use crate::race::Method;
use crate::render::table;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    name: &'static str,
    problem: &'static str,
    complete: bool,
    available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub(super) fn run(flags: &Flags) -> Result<Exit> {
    let listings = life::methods(splr_command()).into_iter().map(|method| {
        let (profile, reason) = (method.profile(), method.unavailable());
        let (name, complete) = (profile.name, profile.complete);
        Listing { name, problem: "life", complete, available: reason.is_none(), reason }
    });
    let mut out = Destination::stdout();
    if flags.json {
        for listing in listings {
            writeln!(out, "{}", serde_json::to_string(&listing)?)?;
        }
    } else {
        let rows = listings.map(|Listing { name, problem, complete, reason, .. }| {
            let search = if complete { "complete" } else { "incomplete" };
            let available = reason.map_or("yes".into(), |reason| format!("no: {reason}"));
            [name.into(), problem.into(), search.into(), available]
        });
        writeln!(out, "{}", table(["method", "puzzle", "search", "available"], rows))?;
    }
    out.commit()?;
    Ok(Exit::Done)
}

/// The named methods or, with no names, all that are available.
pub(super) fn select(names: &[String]) -> Result<Vec<Box<dyn Method<Life>>>> {
    let mut methods = life::methods(splr_command());
    let names: Vec<&str> = names.iter().map(|name| name.trim()).collect();
    for &name in &names {
        let Some(method) = methods.iter().find(|method| method.profile().name == name) else {
            let known: Vec<&str> = methods.iter().map(|method| method.profile().name).collect();
            bail!("there is no method \"{name}\": choose from {}", known.join(", "));
        };
        if let Some(reason) = method.unavailable() {
            bail!("{name} is not available: {reason}");
        }
    }
    methods.retain(|method| {
        method.unavailable().is_none()
            && (names.is_empty() || names.contains(&method.profile().name))
    });
    Ok(methods)
}
