//! The steps by which new commits become the ledger. A crash between any two
//! leaves the old ledger or the new one.

use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::ledger::heads::{Heads, Mark};
use crate::repo::{Lock, ObjectWriter, RefValue, Slot};
use crate::{Error, ErrorKind, Hint, Result};

/// Commits that are ready, and that no ref reaches yet.
pub(super) struct NewTip<'l> {
    pub ledger: &'l Ledger,
    pub lock: &'l Lock,
    /// Where the local ref must still be.
    pub local: Option<CommitId>,
    pub tip: CommitId,
    pub objects: ObjectWriter<'l>,
    pub starts_chain: bool,
}

impl NewTip<'_> {
    /// `prepare` runs once the objects are durable, before the ref moves.
    pub(super) fn publish(self, prepare: impl FnOnce() -> Result<()>) -> Result<()> {
        let (ledger, repo) = (self.ledger, &self.ledger.repo);
        ledger.publishing.begin();
        // The two values reach the disk while the objects do.
        let value = repo.stage_ref(self.lock, Slot::Tip, self.tip)?;
        let mark = repo.stage_ref(self.lock, Slot::Mark, self.tip)?;
        let mut stored = self.objects.store(self.starts_chain)?;
        prepare()?;
        stored.shelter()?;
        if self.local != Some(self.tip) {
            move_ref_to(ledger, self.local, value)?;
        }
        // The entries are in. A plain failure would invite a retry that adds them twice.
        let sheltered = stored.shelter();
        (repo.sync_ref(&ledger.name).and(sheltered)).map_err(|cause| unsafe_error(&cause))?;
        // If this fails, the next writer moves the mark.
        let seen = Heads::of(ledger).marks.name(Mark::Seen);
        let _ = (repo.read_ref(&seen)).and_then(|old| repo.swap_staged(&seen, old, mark));
        repo.maintain_after(self.lock);
        Ok(())
    }
}

/// Moves the ledger's ref to commits that the repository has already.
pub(crate) fn move_ref(
    ledger: &Ledger,
    lock: &Lock,
    old: Option<CommitId>,
    new: CommitId,
) -> Result<()> {
    if old == Some(new) {
        return Ok(());
    }
    move_ref_to(ledger, old, ledger.repo.stage_ref(lock, Slot::Other, new)?)?;
    ledger.repo.sync_ref(&ledger.name)
}

fn move_ref_to(ledger: &Ledger, old: Option<CommitId>, new: RefValue) -> Result<()> {
    if ledger.repo.is_checked_out(&ledger.name) {
        return Err(Error::input(format!(
            "{} is checked out, and a write would move HEAD",
            ledger.name
        ))
        .with_hint(Hint::LeaveLedgerBranch));
    }
    if ledger.repo.swap_staged(&ledger.name, old, new)? {
        return Ok(());
    }
    Err(Error::io(
        format_args!("update {}", ledger.name),
        "a git command moved it meanwhile",
    )
    .with_hint("nothing was written; try again"))
}

fn unsafe_error(cause: &Error) -> Error {
    let message = format!("the entries were written, but may not be safe on disk: {cause}");
    Error::new(ErrorKind::Unverified, message).with_hint(Hint::CheckTheDisk)
}
