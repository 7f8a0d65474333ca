//! A checkpoint that a chain must extend. Unlike a remembered head, it reaches
//! a clone that has never seen the ledger.

use std::fs::File;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::Path;

use serde::Serialize;

use super::{ChainReport, CommitId, Ledger, Violation, ViolationKind};
use crate::trust::Checkpoint;
use crate::trust::tree::Tree;
use crate::{Error, Outcome, Result, text};

const COMMITTED: &str = "config/ledger.checkpoint";

/// A checkpoint, or why it cannot be read, and where it comes from.
pub(crate) struct Anchor {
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

/// The checkpoint that a chain was compared with.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckpointReport {
    /// Whether the chain extends it.
    pub ok: bool,
    /// Where it was read.
    pub source: String,
    /// What it says.
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
}

impl Anchor {
    pub(crate) fn given(source: &str, checkpoint: &Checkpoint) -> Self {
        Self {
            source: source.to_owned(),
            checkpoint: Ok(checkpoint.clone()),
            origin: Origin::Given,
        }
    }

    /// The checkpoint in `rev`, else in the work tree, else in a bare repository's `HEAD`.
    pub(crate) fn committed(ledger: &Ledger, rev: Option<&str>) -> Option<Self> {
        let anchor = |source, found: Result<Option<Checkpoint>>| {
            Some(Self {
                source,
                checkpoint: found.transpose()?,
                origin: Origin::Committed,
            })
        };
        if let (None, Some(root)) = (rev, ledger.store.work_tree()) {
            let found = anchor(COMMITTED.to_owned(), in_folder(root));
            // A sparse checkout may have left it out.
            let sparse = ledger.store.config("core.sparseCheckout");
            if found.is_some() || sparse.is_none_or(|value| value == "false") {
                return found;
            }
        }
        let rev = rev.unwrap_or("HEAD");
        anchor(format!("{rev}:{COMMITTED}"), in_commit(ledger, rev))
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
        anchors: &[Self],
        ledger: &Ledger,
        tip: CommitId,
        report: &mut ChainReport,
    ) -> Result<()> {
        if let Some(size) = anchors.iter().map(Self::size).max() {
            let tree = Tree::of(ledger, tip, &report.left_out, size)?;
            Self::compare_all(anchors, &tree, report);
        }
        Ok(())
    }

    /// Reports on the worst of them, or else on the first that covers the most.
    pub(super) fn compare_all(anchors: &[Self], tree: &Tree, report: &mut ChainReport) {
        let outcome = |anchor: &Self| match &anchor.checkpoint {
            Ok(checkpoint) if tree.departure_from(checkpoint).is_some() => Outcome::Finding,
            Ok(_) => Outcome::Holds,
            Err(_) => Outcome::Unverified,
        };
        let last_first = anchors.iter().rev();
        if let Some(anchor) = last_first.max_by_key(|it| (outcome(it), it.size())) {
            anchor.compare(tree, report);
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
        report.hints.push(self.ways_out());
    }

    fn ways_out(&self) -> String {
        let mut hint = "if this copy is only behind, `git meta fetch` brings it up to date\n\
                        if not, put the lost history back from a clone that has it"
            .to_owned();
        if self.origin != Origin::Given {
            hint += &format!("\nto go on without that history, commit the removal of {COMMITTED}");
            hint += "\nif this is a second ledger, give its own checkpoint with --checkpoint";
        }
        if self.origin == Origin::Base {
            hint += "\nwith --base, that checkpoint counts until its removal is merged";
        }
        hint
    }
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
    let Some(commit) = ledger.store.resolve(rev)? else {
        return Ok(None);
    };
    let limit = Checkpoint::MAX_BYTES + 1;
    let bytes = match ledger.store.unlisted_files(commit).read(COMMITTED, limit)? {
        // Only a listing tells a file that is not there from a blob that is missing.
        None => ledger.store.commit_files(commit)?.read(COMMITTED, limit)?,
        found => found,
    };
    let read = |bytes: Vec<u8>| Checkpoint::read(text::uncut(&bytes, Checkpoint::MAX_BYTES)?);
    bytes.map(read).transpose()
}
