//! The bound version of a guard, from the history of its file.

use std::collections::HashMap;
use std::rc::Rc;

use super::snapshot::{Guard, Parsed, Snapshot};
use crate::Result;
use crate::chain::state::Binding;
use crate::entry::CommitId;
use crate::entry::Digest;

/// How many versions of a file are searched.
const MOST_VERSIONS: usize = 50;
const MOST_DIFF_LINES: usize = 16;

/// How many of the last changes to a file are searched for the one that took a test away.
const MOST_RECENT_CHANGES: usize = 10;

pub(super) struct Past<'a, 'l> {
    now: &'a Snapshot<'l>,
    /// For each path, the commits that changed it, from the newest.
    changes: HashMap<String, Vec<CommitId>>,
    /// For each path, the commits just before those, along first parents.
    before_changes: HashMap<String, Vec<CommitId>>,
    snapshots: HashMap<CommitId, Snapshot<'l>>,
}

impl<'a, 'l> Past<'a, 'l> {
    pub(super) fn new(now: &'a Snapshot<'l>) -> Self {
        Self {
            now,
            changes: HashMap::new(),
            before_changes: HashMap::new(),
            snapshots: HashMap::new(),
        }
    }

    /// The guard with this digest, if the file at `path` ever had it.
    pub(super) fn find(&mut self, path: &str, digest: Digest) -> Result<Option<Rc<Guard>>> {
        let repo = &self.now.ledger.repo;
        let list = |head| repo.changes_to(head, path, MOST_VERSIONS);
        for commit in commits(self.now, &mut self.changes, path, list)? {
            let guards = self.guards(commit, path)?;
            if let Some(guard) = guards.iter().flatten().find(|it| it.has_digest(digest)) {
                return Ok(Some(guard.clone()));
            }
        }
        Ok(None)
    }

    /// Whether the last commit that had a bound test in its place also had `copy`.
    pub(super) fn had_both(&mut self, name: &str, binding: &Binding, copy: &Guard) -> Result<bool> {
        let (repo, path) = (&self.now.ledger.repo, &binding.path);
        let list = |head| repo.before_changes_to(head, path, MOST_RECENT_CHANGES);
        for commit in commits(self.now, &mut self.before_changes, path, list)? {
            let mut has = |path: &str, name: &str| -> Result<bool> {
                let guards = self.guards(commit, path)?;
                Ok((guards.iter().flatten())
                    .any(|it| it.name == name && it.has_digest(binding.digest)))
            };
            if has(path, name)? {
                return has(&copy.path, &copy.name);
            }
        }
        Ok(false)
    }

    /// The newest commit, along first parents, whose `path` has a guard with this digest.
    pub(super) fn last_with(&mut self, path: &str, digest: Digest) -> Result<Option<CommitId>> {
        let repo = &self.now.ledger.repo;
        let list = |head| repo.before_changes_to(head, path, MOST_VERSIONS);
        for commit in commits(self.now, &mut self.before_changes, path, list)? {
            if (self.guards(commit, path)?.iter().flatten()).any(|it| it.has_digest(digest)) {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    fn guards(&mut self, commit: CommitId, path: &str) -> Result<Parsed> {
        let ledger = self.now.ledger;
        let new = || Snapshot::new(ledger, ledger.repo.unlisted_files(commit), Some(commit));
        self.snapshots
            .entry(commit)
            .or_insert_with(new)
            .guards_in(path)
    }
}

/// HEAD comes first: a marker in another file may be all that changed.
fn commits(
    now: &Snapshot<'_>,
    known: &mut HashMap<String, Vec<CommitId>>,
    path: &str,
    list: impl FnOnce(CommitId) -> Result<Vec<CommitId>>,
) -> Result<Vec<CommitId>> {
    if !known.contains_key(path) {
        let head = now.head()?;
        let earlier = head.map(list).transpose()?.unwrap_or_default();
        known.insert(path.to_owned(), head.into_iter().chain(earlier).collect());
    }
    Ok(known[path].clone())
}

/// The lines that differ, each after `- ` or `+ `.
pub(super) fn difference(old: &Guard, new: &Guard) -> Vec<String> {
    let (old, new) = (old.text(), new.text());
    let diff = similar::TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&old, &new);
    let changed = diff
        .iter_all_changes()
        .filter(|change| change.tag() != similar::ChangeTag::Equal);
    let mut lines: Vec<_> = changed
        .map(|change| {
            let line = change.value().trim_end().replace('\t', "    ");
            format!("{} {}", change.tag(), crate::text::excerpt(&line, 200))
        })
        .collect();
    if let more @ 2.. = lines.len().saturating_sub(MOST_DIFF_LINES) {
        lines.truncate(MOST_DIFF_LINES);
        lines.push(format!("… and {more} more lines"));
    }
    lines
}
