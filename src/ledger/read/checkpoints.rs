//! A checkpoint that a chain must extend. Unlike a remembered head, it reaches
//! a clone that has never seen the ledger.

use std::collections::HashSet;
use std::fs::File;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::ops::ControlFlow;
use std::path::Path;

use super::report::{ChainReport, CheckpointReport};
use crate::chain::proof::Tree;
use crate::chain::{Checkpoint, LeftOut, Violation, ViolationKind};
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::ledger::history::History;
use crate::{Error, Hint, Outcome, Result, text};

const COMMITTED: &str = "config/ledger.checkpoint";

/// A checkpoint, or why it cannot be read, and where it comes from.
pub(crate) struct Expected {
    source: String,
    checkpoint: Result<Checkpoint>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Given,
    Committed,
    Base,
}

impl Expected {
    pub(crate) fn given(source: &str, checkpoint: &Checkpoint) -> Self {
        Self {
            source: source.to_owned(),
            checkpoint: Ok(checkpoint.clone()),
            origin: Origin::Given,
        }
    }

    /// The checkpoint in `rev`, else in the work tree, else in a bare repository's `HEAD`.
    pub(crate) fn committed(ledger: &Ledger, rev: Option<&str>) -> Option<Self> {
        let expected = |source, found: Result<Option<Checkpoint>>| {
            Some(Self {
                source,
                checkpoint: found.transpose()?,
                origin: Origin::Committed,
            })
        };
        if let (None, Some(root)) = (rev, ledger.repo.work_tree()) {
            let found = expected(COMMITTED.to_owned(), in_folder(root));
            // A sparse checkout may have left it out.
            let sparse = ledger.repo.config("core.sparseCheckout");
            if found.is_some() || sparse.is_none_or(|value| value == "false") {
                return found;
            }
        }
        let rev = rev.unwrap_or("HEAD");
        expected(format!("{rev}:{COMMITTED}"), in_commit(ledger, rev))
    }

    /// The checkpoint of the branch that a change is meant for, which the change
    /// cannot shed by removing or replacing the file.
    pub(crate) fn of_base(ledger: &Ledger, base: &str) -> Option<Self> {
        Some(Self {
            origin: Origin::Base,
            ..Self::committed(ledger, Some(base))?
        })
    }

    /// How many entries the comparison needs.
    fn size(&self) -> u64 {
        self.checkpoint.as_ref().map_or(0, Checkpoint::size)
    }

    /// Compares the whole chain that ends at `tip`.
    pub(super) fn check(
        all: &[Self],
        history: History,
        tip: CommitId,
        report: &mut ChainReport,
    ) -> Result<()> {
        if let Some(size) = all.iter().map(Self::size).max() {
            let tree = tree_of(history, tip, &report.left_out, size)?;
            Self::compare_all(all, &tree, report);
        }
        Ok(())
    }

    /// Reports on the worst of them, or else on the first that covers the most.
    pub(super) fn compare_all(all: &[Self], tree: &Tree, report: &mut ChainReport) {
        let outcome = |expected: &Self| match &expected.checkpoint {
            Ok(checkpoint) if tree.departure_from(checkpoint).is_some() => Outcome::Finding,
            Ok(_) => Outcome::Holds,
            Err(_) => Outcome::Unverified,
        };
        let last_first = all.iter().rev();
        if let Some(expected) = last_first.max_by_key(|it| (outcome(it), it.size())) {
            expected.compare(tree, report);
        }
    }

    fn compare(&self, tree: &Tree, report: &mut ChainReport) {
        let source = &self.source;
        let checkpoint = match &self.checkpoint {
            Ok(checkpoint) => checkpoint,
            Err(error) => {
                let hint = "restore it, or commit its removal and then make a new one";
                return report.cannot_check(&error.clone().at(source).with_hint(hint));
            }
        };
        let departure = tree.departure_from(checkpoint);
        report.checkpoint = Some(CheckpointReport {
            ok: departure.is_none(),
            source: source.clone(),
            checkpoint: checkpoint.clone(),
        });
        let Some(why) = departure else {
            let size = checkpoint.size();
            if report.entries > size {
                (report.notes).push(format!("the checkpoint covers nothing from seq {size} on"));
            }
            if checkpoint.note().is_some() {
                (report.notes).push("the checkpoint's signature was not checked".to_owned());
            }
            return;
        };
        report.violations.push(Violation {
            kind: ViolationKind::HistoryRewritten,
            seq: Some(checkpoint.size() - 1),
            commit: None,
            line: None,
            detail: format!("the ledger does not extend the checkpoint in {source}: {why}"),
        });
        report.hints.push(Hint::BehindCheckpoint {
            committed: (self.origin != Origin::Given).then_some(COMMITTED),
            of_base: self.origin == Origin::Base,
        });
    }
}

/// The Merkle tree of the first `limit` entries of the chain that ends at `tip`.
pub(super) fn tree_of(
    history: History,
    tip: CommitId,
    left_out: &[LeftOut],
    limit: u64,
) -> Result<Tree> {
    let strays: HashSet<_> = left_out.iter().map(|stray| stray.commit).collect();
    let mut tree = Tree::default();
    history.forward(tip, None, |commit, entry, _| {
        if let Some(entry) = entry.filter(|_| !strays.contains(&commit)) {
            tree.push(&entry);
        }
        Ok(match tree.size() < limit {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        })
    })?;
    Ok(tree)
}

fn in_folder(root: &Path) -> Result<Option<Checkpoint>> {
    let path = root.join(COMMITTED);
    match path.symlink_metadata() {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
        Ok(about) if !about.is_file() => Err(Error::input("not a regular file")),
        _ => {
            let file = File::open(path).map_err(|cause| Error::io("read it", cause))?;
            Checkpoint::read(file).map(Some)
        }
    }
}

/// A `rev` that names no commit has none. The check of the guards reports it.
fn in_commit(ledger: &Ledger, rev: &str) -> Result<Option<Checkpoint>> {
    let Some(commit) = ledger.repo.resolve(rev)? else {
        return Ok(None);
    };
    let limit = Checkpoint::MAX_BYTES + 1;
    let bytes = match ledger.repo.unlisted_files(commit).read(COMMITTED, limit)? {
        // Only a listing tells a file that is not there from a blob that is missing.
        None => ledger.repo.commit_files(commit)?.read(COMMITTED, limit)?,
        found => found,
    };
    let read = |bytes: Vec<u8>| Checkpoint::read(text::uncut(&bytes, Checkpoint::MAX_BYTES)?);
    bytes.map(read).transpose()
}
