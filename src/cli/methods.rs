//! `portfolio methods`.

use std::io::Write;

use anyhow::Result;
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
    pub(super) name: &'static str,
    problem: &'static str,
    complete: bool,
    available: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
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

pub(super) fn all_listings() -> Vec<Listing> {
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
