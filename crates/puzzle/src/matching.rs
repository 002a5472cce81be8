//! Matches the claims in files of answers to their instances.
//!
//! A claim is normally matched by its id, and by its input file if there are several. Where that is ambiguous, the
//! candidates are verified against the instance. Instances that come from no file are matched by position.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use compact_str::CompactString;
use itertools::Itertools;
use portfolio_race::{Cost, Outcome, Verified};
use smallvec::SmallVec;

use super::Claim;
use crate::input::Label;
use crate::output::{escape_controls, escape_formula};

/// When matching by verification, the number of further claims to try after the first inexact match. An exact match
/// ends the search at once.
const MAX_TRIES_AFTER_MATCH: usize = 32;

/// The id of an unnamed pattern that starts on line 1 of its file.
const UNNAMED_PATTERN_ID: &str = "1";

/// Separates the id from the number in the name of a further solution.
const SOLUTION_INFIX: &str = " solution ";

/// Returns an outcome's answers with a name for each: `ID`, then `ID solution 2` and so on. This is for formats that
/// cannot group several solutions under one id.
pub fn named_answers<'a, A>(
    id: &'a str,
    outcome: &'a Outcome<A>,
) -> impl Iterator<Item = (Cow<'a, str>, &'a A)> {
    let names = std::iter::once(id.into())
        .chain((2..).map(move |n: u64| format!("{id}{SOLUTION_INFIX}{n}").into()));
    names.zip(outcome.best.iter().chain(&outcome.others).map(Verified::answer))
}

/// A claim, with its origin and its matching state.
pub struct IndexedClaim {
    /// The claim itself.
    pub claim: Claim,
    /// The index of the claim's file among the run's sources.
    pub(crate) file: usize,
    /// Whether the claim has been matched to an instance.
    pub is_matched: bool,
    /// Whether the run's result for some instance makes the claim obsolete.
    pub(crate) is_superseded: bool,
}

/// The claims that share a [`Key`].
#[derive(Default)]
struct ClaimGroup {
    /// Indices into `Claims::all`.
    indices: SmallVec<[usize; 2]>,
    /// The position in `indices` just after the last match, where the next match is likely to be.
    next: usize,
}

/// An id and an input file. The file is `None` if the run has only one input, or if the claim does not identify one.
type Key = (CompactString, Option<Arc<str>>);

/// An index of the claims from any number of files.
pub struct Claims {
    /// All the claims, ordered by their position in their file, and then by file.
    pub all: Vec<IndexedClaim>,
    by_key: HashMap<Key, ClaimGroup>,
    has_several_inputs: bool,
    /// The claims at position `r` in their files are `all[rank_starts[r]..rank_starts[r + 1]]`.
    rank_starts: Vec<usize>,
}

impl Claims {
    /// Indexes `files`, which pairs each source's index with its claims. `inputs` are the paths of the input files.
    pub fn new(files: Vec<(usize, Vec<Claim>)>, inputs: &[Arc<str>]) -> Self {
        // Paths differ between runs, so a claim may also identify its input by file name, if that name is unique.
        let by_name = inputs.iter().into_group_map_by(|input| file_name(input));
        let by_path: HashMap<&str, &Arc<str>> =
            inputs.iter().map(|input| (&**input, input)).collect();
        let input_of = |claim: &Claim| {
            let source = claim.terms.source.as_deref().filter(|_| inputs.len() > 1)?;
            let moved = || by_name.get(&file_name(source))?.iter().copied().exactly_one().ok();
            by_path.get(source).copied().or_else(moved).cloned()
        };
        // Shards take instances round-robin, so interleaving their files keeps the claims roughly in input order.
        let ranked = files.into_iter().flat_map(|(file, claims)| {
            merge_further_solutions(claims).into_iter().enumerate().map(move |(rank, claim)| {
                (rank, IndexedClaim { claim, file, is_matched: false, is_superseded: false })
            })
        });
        let (ranks, all): (Vec<usize>, Vec<IndexedClaim>) =
            ranked.sorted_by_key(|(rank, _)| *rank).unzip();
        let mut rank_starts = vec![0];
        for same_rank in ranks.chunk_by(usize::eq) {
            rank_starts.push(rank_starts[rank_starts.len() - 1] + same_rank.len());
        }
        let mut by_key: HashMap<Key, ClaimGroup> = HashMap::with_capacity(all.len());
        for (index, IndexedClaim { claim, .. }) in all.iter().enumerate() {
            let key = (claim.label.id.clone(), input_of(claim));
            by_key.entry(key).or_default().indices.push(index);
        }
        Self { all, by_key, has_several_inputs: inputs.len() > 1, rank_starts }
    }

    /// Returns the key of any remaining claims for `id`. Also tries the escaped forms of `id` that writers produce.
    fn key(&self, id: &str, input: Option<&Arc<str>>) -> Option<Key> {
        let has_claims =
            |key: &Key| self.by_key.get(key).is_some_and(|group| !group.indices.is_empty());
        let spellings = [id.into(), escape_formula(id), escape_controls(id)];
        spellings.into_iter().map(|id| (id.into(), input.cloned())).find(has_claims)
    }

    /// Removes a claim with the instance's id from the index, and returns its position in `all`. Prefers a claim that
    /// names the instance's source, and otherwise takes the first.
    pub fn take(&mut self, label: &Label) -> Option<usize> {
        // Golly saves patterns without a name, so a single pattern matches any instance, unless both are named.
        let lone = || match &self.all[..] {
            [IndexedClaim { claim, .. }]
                if claim.is_pattern() && (claim.label.is_unnamed() || label.is_unnamed()) =>
            {
                self.key(&claim.label.id, None)
            }
            _ => None,
        };
        let key = self
            .key(&label.id, Some(&label.source))
            .or_else(|| self.key(&label.id, None))
            .or_else(lone)?;
        let indices = &mut self.by_key.get_mut(&key)?.indices;
        let has_same_source =
            |&index: &usize| self.all[index].claim.terms.source.as_deref() == Some(&*label.source);
        Some(indices.remove(indices.iter().position(has_same_source).unwrap_or(0)))
    }

    /// Removes the first claim whose id is exactly `name` from the index, and returns its position in `all`.
    pub fn take_named(&mut self, name: &str) -> Option<usize> {
        let indices = &mut self.by_key.get_mut(&(name.into(), None))?.indices;
        (!indices.is_empty()).then(|| indices.remove(0))
    }

    /// Returns the position in `all` of the claim that has the same place in its file as an instance that comes from no
    /// file has among the instances.
    pub fn by_position(&self, label: &Label) -> Option<usize> {
        self.at_rank(label.line - 1).pop()
    }

    pub(crate) fn all_named(&self, name: &str) -> Vec<usize> {
        self.by_key.get(&(name.into(), None)).map_or_else(Vec::new, |group| group.indices.to_vec())
    }

    /// Returns the indices of the claims at position `rank` in each file, counted from 0.
    fn at_rank(&self, rank: usize) -> Vec<usize> {
        match self.rank_starts.get(rank..rank + 2) {
            Some(&[start, end]) => (start..end).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns the indices of the claims that match an instance. Claims that do not name their input are tested with
    /// `cost`, which must return `None` for a claim that does not answer this instance.
    pub(crate) fn matching_claims(
        &mut self,
        label: &Label,
        cost: impl Fn(&Claim) -> Option<Cost>,
    ) -> Vec<usize> {
        if label.is_in_memory() {
            let mut found = self.at_rank(label.line - 1);
            found.retain(|&index| cost(&self.all[index].claim).is_some());
            return found;
        }
        let input = Some(&label.source).filter(|_| self.has_several_inputs);
        let named = self.key(&label.id, input).and_then(|key| self.by_key.remove(&key));
        let mut found = named.map_or_else(Vec::new, |group| group.indices.into_vec());

        // Claims that name no input can only be told apart by verifying them. An unnamed pattern is the last resort.
        let id_key = self.key(&label.id, None);
        let has_matching_id = id_key.is_some();
        let key =
            id_key.or_else(|| self.key(UNNAMED_PATTERN_ID, None).filter(|_| found.is_empty()));
        let Some(ClaimGroup { indices, next }) = key.and_then(|key| self.by_key.get_mut(&key))
        else {
            return found;
        };
        let mut tries_left = usize::MAX;
        let mut best_cost = Cost::MAX;
        // Search outwards from the previous match, since claims are usually in the same order as instances.
        for place in (*next..indices.len()).interleave((0..*next).rev()) {
            let claim = &self.all[indices[place]].claim;
            let is_candidate = has_matching_id || claim.is_pattern() && claim.label.is_unnamed();
            if is_candidate && let Some(cost) = cost(claim) {
                found.push(indices[place]);
                tries_left = tries_left.min(if cost == 0 { 0 } else { MAX_TRIES_AFTER_MATCH });
                if cost < best_cost {
                    best_cost = cost;
                    *next = place + 1;
                }
            }
            if tries_left == 0 {
                break;
            }
            tries_left -= 1;
        }
        found
    }
}

fn file_name(path: &str) -> Option<&OsStr> {
    Path::new(path).file_name()
}

/// Merges each claim named `ID solution N` into the preceding claim `ID`, reversing [`named_answers`].
fn merge_further_solutions(mut claims: Vec<Claim>) -> Vec<Claim> {
    claims.dedup_by(|claim, first| {
        let rest = claim.label.id.strip_prefix(first.label.id.as_str());
        match (&mut first.grids, &mut claim.grids) {
            (Ok(grids), Ok(further))
                if rest.is_some_and(|rest| rest.starts_with(SOLUTION_INFIX)) =>
            {
                grids.append(further)
            }
            _ => return false,
        }
        first.terms.positions.append(&mut claim.terms.positions);
        true
    });
    claims
}
