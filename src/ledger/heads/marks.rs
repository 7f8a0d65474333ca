//! The heads that a clone remembers. They are refs, so worktrees share them and
//! `git gc` keeps what they name, even when the ledger has lost it.

use crate::Result;
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::repo::Lock;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark<'a> {
    /// The last head that this clone wrote or saw.
    Seen,
    /// The last head that it saw on the remote with this key.
    Remote(&'a str),
    /// A head whose loss was accepted, kept as evidence.
    Lost(CommitId),
    /// A tip as it was before its entries were replayed.
    Backup(CommitId),
    /// What was last downloaded from a remote, verified or not.
    Incoming(&'a str),
}

/// The marks of one ledger.
#[derive(Clone, Copy)]
pub(crate) struct Marks<'l>(pub(super) &'l Ledger);

impl Marks<'_> {
    pub(crate) fn name(&self, mark: Mark<'_>) -> String {
        let name = match mark {
            Mark::Seen => "seen".to_owned(),
            Mark::Remote(remote) => format!("remotes/{remote}"),
            Mark::Backup(commit) => format!("backup/{commit}"),
            Mark::Incoming(remote) => format!("incoming/{remote}"),
            Mark::Lost(commit) => format!("lost/{commit}"),
        };
        self.0.private_ref(&name)
    }

    pub(crate) fn get(&self, mark: Mark<'_>) -> Result<Option<CommitId>> {
        self.0.repo.read_ref(&self.name(mark))
    }

    pub(crate) fn set(&self, lock: &Lock, mark: Mark<'_>, commit: CommitId) -> Result<()> {
        self.0.repo.set_mark(lock, &self.name(mark), commit)
    }

    pub(crate) fn forget(&self, lock: &Lock, mark: Mark<'_>) -> Result<()> {
        self.0.repo.delete_ref(lock, &self.name(mark))
    }
}
