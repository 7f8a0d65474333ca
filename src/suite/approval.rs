//! Which approvals of files hold for a change.

use std::collections::{BTreeMap, HashSet};

use super::config::{SUITES_PATH, Suite};
use super::project::{suites_at, suites_of_reference};
use crate::Result;
use crate::chain::State;
use crate::entry::act::Covered;
use crate::entry::{CommitId, Seq};
use crate::repo::{Changes, Repo};

/// How many versions of a file are searched for an approved one.
const MOST_VERSIONS: usize = 50;

/// The files that differ from a reference.
pub(super) struct Change<'a> {
    pub reference: CommitId,
    /// Each with its blob's id.
    pub files: &'a Changes,
    /// Whether it may be several changes, each approved apart, as on main.
    pub spans_commits: bool,
}

#[derive(Default)]
pub(super) struct Approved<'s> {
    /// Files that stand for all tests as they are, each with its approval.
    pub files: BTreeMap<String, Seq>,
    /// Those of them that changed again since, each with the last commit that had it as approved.
    pub changed_again: BTreeMap<String, CommitId>,
    /// Approvals of single tests, each with the files that are no longer as it has them.
    of_tests: Vec<(&'s Covered, Seq, HashSet<&'s String>)>,
}

impl<'s> Approved<'s> {
    pub(super) fn of(repo: &Repo, state: &'s State, change: &Change<'_>) -> Result<Self> {
        let mut approved = Self::default();
        let open = state
            .approved_files
            .iter()
            .filter(|(_, it)| it.retracted_at.is_none());
        for (covered, approval) in open {
            let seq = approval.origin.seq;
            let touched = Vec::from_iter(
                covered
                    .files
                    .iter()
                    .filter(|(path, _)| change.files.contains_key(*path)),
            );
            if touched.is_empty() && !covered.files.is_empty()
                || has_landed(repo, covered, change.reference)?
            {
                continue;
            }
            let mut stale = HashSet::new();
            for (path, blob) in touched {
                let is_current = change.files[path] == *blob;
                let earlier = match !is_current && change.spans_commits {
                    true => last_with(repo, change.reference, path, blob)?,
                    false => None,
                };
                if !is_current && earlier.is_none() {
                    stale.insert(path);
                } else if covered.tests.is_empty() {
                    approved.files.insert(path.clone(), seq);
                    match earlier {
                        Some(commit) => approved.changed_again.insert(path.clone(), commit),
                        None => approved.changed_again.remove(path),
                    };
                }
            }
            if !covered.tests.is_empty() {
                approved.of_tests.push((covered, seq, stale));
            }
        }
        Ok(approved)
    }

    /// Whether `test` was approved beside other files than these, or beside other versions of them.
    pub(super) fn is_outgrown(&self, test: &str, around: &[&String]) -> bool {
        let mut approvals = self.of_tests.iter().map(|it| &it.0.tests);
        !around.is_empty()
            && approvals.any(|tests| tests.iter().any(|it| it == test))
            && self.of_test(test, around, true, None).is_none()
    }

    /// The approval of `test`, where `paths` are the changed files that reach it. If no file
    /// has changed, as when a machine lost a tool, it must be newer than the receipt `since`.
    pub(super) fn of_test(
        &self,
        test: &str,
        paths: &[&String],
        needs_all: bool,
        since: Option<Seq>,
    ) -> Option<Seq> {
        let holds = |(covered, seq, stale): &&(&Covered, Seq, HashSet<&String>)| {
            let has = |path: &&String| covered.files.contains_key(*path);
            let fits = match (paths.is_empty(), needs_all) {
                (true, _) if covered.files.is_empty() => since.is_none_or(|it| it < *seq),
                (true, _) => stale.is_empty(),
                (false, true) => paths.iter().all(has),
                (false, false) => paths.iter().any(has),
            };
            fits && !paths.iter().any(|it| stale.contains(it))
                && covered.tests.iter().any(|it| it == test)
        };
        self.of_tests.iter().rfind(holds).map(|it| it.1)
    }
}

/// An approval is used up once its files have come into the reference's history.
fn has_landed(repo: &Repo, covered: &Covered, reference: CommitId) -> Result<bool> {
    let base = CommitId::from_hex(covered.base.as_bytes());
    let Some(base) =
        base.filter(|&it| it != reference && !covered.files.is_empty() && repo.has_commit(it))
    else {
        return Ok(false);
    };
    let some = covered.files.iter().take(MOST_VERSIONS);
    let versions =
        repo.versions_since(base, Some(reference), some.clone().map(|(path, _)| path))?;
    Ok(some
        .into_iter()
        .all(|(path, blob)| versions.contains(&(path.clone(), blob.clone()))))
}

/// The newest commit after `reference` whose `path` was `blob`.
fn last_with(
    repo: &Repo,
    reference: CommitId,
    path: &String,
    blob: &Option<String>,
) -> Result<Option<CommitId>> {
    let versions = repo.versions_since(reference, None, std::iter::once(path))?;
    let head = repo.resolve("HEAD")?;
    let Some(head) = head.filter(|_| versions.contains(&(path.clone(), blob.clone()))) else {
        return Ok(None);
    };
    for commit in std::iter::once(head).chain(repo.before_changes_to(head, path, MOST_VERSIONS)?) {
        if repo.changes_between(reference, commit)?.get(path) == Some(blob) {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}

/// The suites of `old` that `new` lacks, or defines otherwise.
pub(super) fn changed_suites<'a>(
    old: &'a [Suite],
    new: &'a [Suite],
) -> impl Iterator<Item = &'a Suite> {
    old.iter().filter(|suite| !new.contains(suite))
}

/// The suites that a push from `old` to `new` changes without an approval.
pub(crate) fn unapproved_suites(
    repo: &Repo,
    state: &State,
    old: CommitId,
    new: CommitId,
) -> Result<Vec<String>> {
    let before = suites_of_reference(repo, old)?;
    if before.is_empty() {
        return Ok(Vec::new());
    }
    let after = suites_at(repo, Some(new)).unwrap_or_default();
    let names = Vec::from_iter(changed_suites(&before, &after).map(|it| it.name.clone()));
    if names.is_empty() {
        return Ok(names);
    }
    let change = Change {
        reference: old,
        files: &repo.changes_between(old, new)?,
        spans_commits: false,
    };
    let is_approved = Approved::of(repo, state, &change)?
        .files
        .contains_key(SUITES_PATH);
    Ok(if is_approved { Vec::new() } else { names })
}
