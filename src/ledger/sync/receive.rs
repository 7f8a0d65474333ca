//! Taking in a remote's tip: verified first, and only ever forwards.

use super::Exchange;
use crate::chain::refuse_any;
use crate::entry::CommitId;
use crate::ledger::heads::{Mark, View};
use crate::ledger::write::move_ref;
use crate::repo::{Lock, remote_of};
use crate::{Error, Hint, Result};

/// How the local ledger stands to a remote's, once that is taken in.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Received {
    /// Commits that the local ledger gained.
    pub gained: u64,
    /// Commits that only it has.
    pub ahead: u64,
    /// Commits that only the remote has.
    pub behind: u64,
}

impl Exchange<'_> {
    /// The head that `remote` must still have. What plain git fetched from there,
    /// or pushed there, counts as seen too, if it verifies.
    pub(super) fn expected_on(&self, remote: &str) -> Result<Option<CommitId>> {
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        self.heads.settle(&lock, &view)?;
        let Some(known) = view.remote(remote) else {
            return Ok(None);
        };
        if self.ledger.repo.mirrors(remote, &self.ledger.name) {
            self.take_back_from_mirror(&lock, &view)?;
        }
        let is_news = |head: &CommitId| known.is_current && Some(*head) != known.remembered;
        let Some(head) = known.tracking.filter(is_news) else {
            return Ok(known.remembered);
        };
        let follows = |old| self.history.fork(old, head).map(|fork| fork.ahead == 0);
        if !known.remembered.map_or(Ok(true), follows)?
            || self
                .auditor
                .require_whole(&self.auditor.catch_up_to(head)?)
                .is_err()
        {
            return Ok(known.remembered);
        }
        self.heads
            .marks
            .set(&lock, Mark::Remote(&known.key), head)?;
        Ok(Some(head))
    }

    /// Puts the ledger's ref back on the head that this clone saw. What the mirror fetched
    /// is in the tracking ref by now, and is taken in like any other remote's tip.
    fn take_back_from_mirror(&self, lock: &Lock, view: &View) -> Result<()> {
        match (view.seen, view.local) {
            (Some(seen), local) => move_ref(self.ledger, lock, local, seen),
            (None, Some(tip)) => self.heads.verified_state(lock, view, tip).map(drop),
            (None, None) => Ok(()),
        }
    }

    /// Whether a shallow fetch has cut a ledger here.
    pub(super) fn may_be_shallow(&self) -> Result<bool> {
        for commit in self.ledger.repo.shallow_commits() {
            if self.history.entry_at(commit)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Fails if `remote` has lost the head that it was expected to have.
    pub(super) fn require_kept(
        &self,
        remote: &str,
        expected: Option<CommitId>,
        theirs: Option<CommitId>,
    ) -> Result<()> {
        let Some(head) = expected else { return Ok(()) };
        if let Some(theirs) = theirs
            && self.history.contains(theirs, head)? != Some(false)
        {
            return Ok(());
        }
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        if let Some(tip) = view
            .tip
            .filter(|&tip| Some(tip) != view.local && tip == head)
        {
            // The tracking ref is about to lose it, and this clone's copy is the evidence.
            move_ref(self.ledger, &lock, view.local, tip)?;
        }
        self.heads.found_on(&lock, remote, theirs)?;
        Err(self.heads.lost_head_error(head, Some(remote))?)
    }

    /// With `allow_foreign`, the remote's ledger may have another genesis.
    pub(super) fn receive(
        &self,
        remote: &str,
        theirs: CommitId,
        allow_foreign: bool,
    ) -> Result<Received> {
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        let from_elsewhere = view
            .upstream()
            .filter(|(name, _)| *name != remote)
            .and(view.tip);
        let ours = view.own.or(from_elsewhere);
        let fork = ours
            .map(|ours| self.history.fork(ours, theirs))
            .transpose()?;

        let mut audit = self.auditor.catch_up_to(theirs)?;
        if let Some(ours) = ours.filter(|_| {
            self.auditor.require_whole(&audit).is_err() && fork.is_some_and(|fork| fork.behind == 0)
        }) {
            // This clone may hold the acceptance of that damage, not yet pushed.
            audit = self.auditor.catch_up_to(ours)?;
        }
        refuse_any(&audit.violations, &format!("the ledger on '{remote}'"))
            .map_err(|error| error.with_hint(self.auditor.damage_hint(&audit.violations)))?;
        self.auditor.require_whole(&audit)?;
        if fork.is_some_and(|fork| fork.base.is_none()) && !allow_foreign {
            let why = format!(
                "the ledger on '{remote}' has another genesis than this one: they are two ledgers"
            );
            return Err(
                Error::refused(why).with_hint(Hint::JoinTheirs(remote_of(remote).to_owned()))
            );
        }

        self.heads.saw_on(&lock, remote, theirs)?;
        // Entries that were read from a remote stay, whatever becomes of its name.
        let local = match ours.filter(|_| view.local != ours) {
            Some(ours) => move_ref(self.ledger, &lock, view.local, ours).map(|()| Some(ours))?,
            None => view.local,
        };
        let received = match fork {
            Some(fork) if fork.ahead > 0 => Received {
                gained: 0,
                ahead: fork.ahead,
                behind: fork.behind,
            },
            _ => {
                move_ref(self.ledger, &lock, local, theirs)?;
                Received {
                    gained: fork.map_or(audit.state.entries, |fork| fork.behind),
                    ..Received::default()
                }
            }
        };
        let view = self.heads.view()?;
        self.heads
            .verified_state(&lock, &view, view.tip.unwrap_or(theirs))?;
        Ok(received)
    }
}
