//! `portfolio methods`, and the choice that `--methods` makes among them.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, bail};
use serde::Serialize;

use super::families::{AnyFamily, FAMILIES};
use super::{Exit, splr_command};
use crate::family::Family;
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
pub(super) struct Listing {
    name: &'static str,
    problem: &'static str,
    complete: bool,
    available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub(super) fn listings<F: Family>() -> Vec<Listing> {
    let listing = |method: Box<dyn Method<F>>| {
        let (profile, reason) = (method.profile(), method.unavailable());
        let (name, complete) = (profile.name, profile.complete);
        Listing { name, problem: F::NAME, complete, available: reason.is_none(), reason }
    };
    let mut listings: Vec<Listing> = F::methods(splr_command()).into_iter().map(listing).collect();
    listings.dedup_by_key(|listing| listing.name);
    listings
}

fn all_listings() -> Vec<Listing> {
    let mut listings: Vec<Listing> = FAMILIES.into_iter().flat_map(AnyFamily::methods).collect();
    listings.sort_by_key(|listing| listing.problem);
    listings
}

pub(super) fn run(flags: &Flags) -> Result<Exit> {
    let listings = all_listings().into_iter();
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

/// Each name must be that of a method that is available, for some puzzle.
pub(super) fn check_names(names: &[String]) -> Result<()> {
    let listings = all_listings();
    for name in names {
        match listings.iter().find(|listing| listing.name == name.trim()) {
            None => bail!("there is no method \"{name}\": choose from {}", name_list(&listings)),
            Some(Listing { reason: Some(reason), .. }) => {
                bail!("{name} is not available: {reason}")
            }
            Some(_) => {}
        }
    }
    Ok(())
}

pub(super) fn check_choice(names: &[String], family: &dyn AnyFamily) -> Result<()> {
    let listings = family.methods();
    if !listings.iter().any(|listing| is_chosen(names, listing.name)) {
        bail!("none of --methods solves {}: choose from {}", family.name(), name_list(&listings));
    }
    Ok(())
}

/// The named methods or, with no names, all that are available.
pub(super) fn select<F: Family>(names: &[String]) -> Vec<Box<dyn Method<F>>> {
    let mut methods = F::methods(splr_command());
    methods
        .retain(|method| method.unavailable().is_none() && is_chosen(names, method.profile().name));
    methods
}

fn is_chosen(names: &[String], method: &str) -> bool {
    names.is_empty() || names.iter().any(|name| name.trim() == method)
}

fn name_list(listings: &[Listing]) -> String {
    let names: BTreeSet<&str> = listings.iter().map(|listing| listing.name).collect();
    Vec::from_iter(names).join(", ")
}
