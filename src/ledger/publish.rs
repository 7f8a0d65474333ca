//! The steps by which new commits become the ledger. A crash between any two
//! leaves the old ledger or the new one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::marks::Mark;
use super::{CommitId, Ledger};
use crate::store::{Lock, ObjectWriter, RefValue, Slot};
use crate::{Error, ErrorKind, Result};

/// Tells a program whether stopping now could leave entries that it has not reported.
#[derive(Clone, Debug, Default)]
pub struct Publishing(Arc<AtomicBool>);

impl Publishing {
    /// Whether any write has begun to put its entries in place. Until then, none
    /// is in the ledger. A signal handler may call this.
    pub fn has_begun(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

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
        let (ledger, store) = (self.ledger, &self.ledger.store);
        ledger.publishing.0.store(true, Ordering::SeqCst);
        // The two values reach the disk while the objects do.
        let value = store.stage_ref(self.lock, Slot::Tip, self.tip)?;
        let mark = store.stage_ref(self.lock, Slot::Mark, self.tip)?;
        let mut stored = self.objects.store(self.starts_chain)?;
        prepare()?;
        stored.shelter()?;
        if self.local != Some(self.tip) {
            ledger.move_ref_to(self.local, value)?;
        }
        // The entries are in. A plain failure would invite a retry that adds them twice.
        let sheltered = stored.shelter();
        (store.sync_ref(&ledger.name).and(sheltered))
            .map_err(|cause| ledger.unsafe_error(&cause))?;
        // If this fails, the next writer moves the mark.
        let seen = ledger.mark_ref(Mark::Seen);
        let _ = (store.read_ref(&seen)).and_then(|old| store.swap_staged(&seen, old, mark));
        store.maintain_after(self.lock);
        Ok(())
    }
}

impl Ledger {
    /// Whether a write through this ledger is past turning back.
    pub fn publishing(&self) -> &Publishing {
        &self.publishing
    }

    pub(crate) fn move_ref(&self, lock: &Lock, old: Option<CommitId>, new: CommitId) -> Result<()> {
        if old == Some(new) {
            return Ok(());
        }
        self.move_ref_to(old, self.store.stage_ref(lock, Slot::Other, new)?)?;
        self.store.sync_ref(&self.name)
    }

    /// Keeps `backup`, and takes the marks back to `common`. Both chains hold
    /// that, so no crash can leave what looks like a rewrite.
    pub(super) fn step_back(
        &self,
        lock: &Lock,
        backup: Option<CommitId>,
        common: Option<CommitId>,
    ) -> Result<()> {
        let store = &self.store;
        if let Some(tip) = backup {
            let name = self.mark_ref(Mark::Backup(tip));
            store.swap_ref(lock, &name, store.read_ref(&name)?, tip)?;
        }
        for name in [Mark::Verified, Mark::Seen].map(|mark| self.mark_ref(mark)) {
            match (store.read_ref(&name)?, common) {
                (Some(old), Some(common)) if self.fork(old, common)?.ahead > 0 => {
                    store.swap_ref(lock, &name, Some(old), common)?;
                }
                (_, None) => store.delete_ref(lock, &name)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn move_ref_to(&self, old: Option<CommitId>, new: RefValue) -> Result<()> {
        if self.store.is_checked_out(&self.name) {
            return Err(Error::input(format!(
                "{} is checked out, and a write would move HEAD",
                self.name
            ))
            .with_hint("switch to another branch, or name another ledger with --ref"));
        }
        if self.store.swap_staged(&self.name, old, new)? {
            return Ok(());
        }
        Err(Error::io(
            format_args!("update {}", self.name),
            "a git command moved it meanwhile",
        )
        .with_hint("nothing was written; try again"))
    }

    fn unsafe_error(&self, cause: &Error) -> Error {
        let message = format!("the entries were written, but may not be safe on disk: {cause}");
        Error::new(ErrorKind::Unverified, message).with_hint(format!(
            "do not write them again; check the disk, then run: {} && {}",
            self.command("verify"),
            self.command("log")
        ))
    }
}
