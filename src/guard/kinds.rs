//! Adds the kind of each test's change to a report. No status depends on it.

use std::collections::{HashMap, HashSet};

use super::change::{Comparison, TestChange};
use super::past::Past;
use super::snapshot::Snapshot;
use super::survey::{Live, Sighting};
use super::{ChangeKind, GuardReport, Status};
use crate::Result;
use crate::entry::CommitId;
use crate::repo::Filters;
use crate::syntax::checks::may_serve_tests;

/// Without a base, the bound version costs a walk of its file's history, and each commit
/// that has one costs a comparison.
const MOST_FILES: usize = 200;
const MOST_COMMITS: usize = 20;

/// The commit that changes are counted from, and the guards as it has them.
pub(super) struct Base<'a, 'l> {
    pub commit: CommitId,
    pub snapshot: &'a Snapshot<'l>,
    pub sightings: &'a [Sighting<'a>],
}

/// The files that are judged. `commit` is `None` for the work tree.
pub(super) struct Now<'a, 'l> {
    pub commit: Option<CommitId>,
    pub snapshot: &'a Snapshot<'l>,
    pub sightings: &'a [Sighting<'a>],
}

/// A test is compared with its version at the base, or else with the one that was bound.
pub(super) fn add<'l>(
    guards: &mut [GuardReport],
    now: &Now<'_, 'l>,
    base: Option<&Base<'_, 'l>>,
) -> Result<()> {
    let (mut since_base, mut since_bound) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    let (mut past, mut files) = (Past::new(now.snapshot), HashSet::new());
    for (at, test) in now.sightings.iter().enumerate() {
        if test.binding.scheme.is_none()
            || matches!(guards[at].status, Status::Approved | Status::Unverified)
        {
            continue;
        }
        let path = &test.binding.path;
        let is_hindered = test.guard().is_some_and(|it| !it.new_obstacles.is_empty());
        if is_hindered || matches!(test.live, Live::Unreadable(_)) {
            guards[at].change = Some(ChangeKind::Weakened);
        } else if let Some(base) = base {
            since_base.extend(base.sightings[at].guard().map(|old| (at, old.name.clone())));
        } else if guards[at].status != Status::Intact
            && (files.len() < MOST_FILES || files.contains(path))
        {
            files.insert(path);
            if let Some(commit) = past.last_with(path, test.binding.digest)?
                && (since_bound.len() < MOST_COMMITS || since_bound.contains_key(&commit))
            {
                since_bound
                    .entry(commit)
                    .or_default()
                    .push((at, test.name.to_owned()));
            }
        }
    }
    if let Some(base) = base {
        compare(guards, base.commit, base.snapshot, now, &since_base)?;
    }
    for (commit, tests) in since_bound {
        let before = Snapshot::of_commit(now.snapshot.ledger, commit)?;
        compare(guards, commit, &before, now, &tests)?;
    }
    Ok(())
}

/// `tests` has the place of each in `guards`, and its name in `before`.
fn compare<'l>(
    guards: &mut [GuardReport],
    commit: CommitId,
    before: &Snapshot<'l>,
    now: &Now<'_, 'l>,
    tests: &[(usize, String)],
) -> Result<()> {
    if tests.is_empty() {
        return Ok(());
    }
    let changed = before
        .ledger
        .repo
        .changed_paths_with(commit, now.commit, Filters::Skip)?;
    let mut comparison = Comparison::new(before, now.snapshot, &changed);
    for (at, name) in tests {
        if let Some(TestChange {
            kind,
            successors,
            why,
        }) = comparison.of(name)?
        {
            let guard = &mut guards[*at];
            (guard.change, guard.successors, guard.why) = (Some(kind), successors, why);
        }
    }
    Ok(())
}

/// Whether a file of the test side differs from the base's, or that cannot be told.
pub(super) fn has_changed_helpers(now: &Now<'_, '_>, base: CommitId) -> bool {
    let changed = now
        .snapshot
        .ledger
        .repo
        .changed_paths_with(base, now.commit, Filters::Skip);
    changed.map_or(true, |all| all.iter().any(|it| may_serve_tests(it)))
}

/// For the tests whose own text is as it was bound, and so do not fail.
pub(super) fn note_on_intact(guards: &[GuardReport]) -> Option<String> {
    let is_it =
        |it: &&GuardReport| it.status == Status::Intact && it.change == Some(ChangeKind::Weakened);
    let (first, count) = (
        guards.iter().find(is_it)?,
        guards.iter().filter(is_it).count(),
    );
    let count = crate::text::counted(count as u64, "intact test");
    let why = first.why.first().map_or("", String::as_str);
    Some(format!(
        "a change around {count} is a weakening, as for {}: {why}",
        first.name
    ))
}
