//! The bound version of a guard, from the history of its file.

use std::collections::HashMap;
use std::rc::Rc;

use super::snapshot::{Guard, Parsed, Snapshot};
use crate::Result;
use crate::entry::CommitId;
use crate::entry::Digest;
use crate::ledger::Ledger;

/// How many versions of a file are searched.
const MOST_VERSIONS: usize = 50;
const MOST_DIFF_LINES: usize = 16;

pub(super) struct Past<'l> {
    ledger: &'l Ledger,
    head: Option<CommitId>,
    /// For each path, its commits from the newest, and their guards once read.
    versions: HashMap<String, Vec<(CommitId, Option<Parsed>)>>,
}

impl<'l> Past<'l> {
    pub(super) fn of(ledger: &'l Ledger, snapshot: &Snapshot<'_>) -> Result<Self> {
        Ok(Self {
            ledger,
            head: snapshot.head()?,
            versions: HashMap::new(),
        })
    }

    /// The guard with this digest, if the file at `path` ever had it.
    pub(super) fn find(&mut self, path: &str, digest: Digest) -> Result<Option<Rc<Guard>>> {
        let (ledger, Some(head)) = (self.ledger, self.head) else {
            return Ok(None);
        };
        if !self.versions.contains_key(path) {
            // HEAD comes first: a marker in another file may be all that changed.
            let commits =
                [head]
                    .into_iter()
                    .chain(ledger.repo.changes_to(head, path, MOST_VERSIONS)?);
            self.versions.insert(
                path.to_owned(),
                commits.map(|commit| (commit, None)).collect(),
            );
        }
        for (commit, parsed) in self.versions.get_mut(path).into_iter().flatten() {
            if parsed.is_none() {
                let snapshot =
                    Snapshot::new(ledger, ledger.repo.unlisted_files(*commit), Some(*commit));
                *parsed = Some(snapshot.guards_in(path)?);
            }
            let mut guards = parsed.iter().flat_map(|parsed| parsed.iter().flatten());
            if let Some(guard) = guards.find(|guard| guard.digest == digest) {
                return Ok(Some(guard.clone()));
            }
        }
        Ok(None)
    }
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
