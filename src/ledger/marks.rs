//! The heads that a clone remembers. They are refs, so worktrees share them and
//! `git gc` keeps what they name, even when the ledger has lost it.

use super::{CommitId, Ledger};
use crate::Result;
use crate::store::Lock;

pub(crate) const NAMESPACE: &str = "refs/git-meta/";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark<'a> {
    /// The last head that this clone wrote or saw.
    Seen,
    /// The last head up to which it verified every entry.
    Verified,
    /// The last head that it saw on this remote.
    Remote(&'a str),
    /// A remote's tip, for a ledger outside `refs/heads`, which git does not track.
    Tracking(&'a str),
    /// A head whose loss was accepted, kept as evidence.
    Lost(CommitId),
    /// A tip as it was before its entries were replayed.
    Backup(CommitId),
    /// What was last downloaded from a remote, verified or not.
    Incoming(&'a str),
}

impl Ledger {
    /// The ledger's name, as part of a longer ref or path.
    pub(super) fn key(&self) -> &str {
        &self.name["refs/".len()..]
    }

    pub(crate) fn mark_ref(&self, mark: Mark<'_>) -> String {
        let name = match mark {
            Mark::Seen => "seen".to_owned(),
            Mark::Verified => "verified".to_owned(),
            Mark::Remote(remote) => format!("remotes/{remote}"),
            Mark::Tracking(remote) => format!("tracking/{remote}"),
            Mark::Backup(commit) => format!("backup/{commit}"),
            Mark::Incoming(remote) => format!("incoming/{remote}"),
            Mark::Lost(commit) => format!("lost/{commit}"),
        };
        format!("{NAMESPACE}{}/{name}", self.key())
    }

    pub(crate) fn mark(&self, mark: Mark<'_>) -> Result<Option<CommitId>> {
        self.store.read_ref(&self.mark_ref(mark))
    }

    pub(crate) fn set_mark(&self, lock: &Lock, mark: Mark<'_>, commit: CommitId) -> Result<()> {
        self.store.set_mark(lock, &self.mark_ref(mark), commit)
    }

    pub(crate) fn forget_mark(&self, lock: &Lock, mark: Mark<'_>) -> Result<()> {
        self.store.delete_ref(lock, &self.mark_ref(mark))
    }
}
