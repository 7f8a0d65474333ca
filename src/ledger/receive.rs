//! Taking in a remote's tip: verified first, and only ever forwards.

use super::marks::Mark;
use super::violation::refuse_any;
use super::{CommitId, Ledger, Violation};
use crate::store::Lock;
use crate::{Error, Result};

/// How the local ledger stands to a remote's, once that is taken in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Received {
    /// Commits that the local ledger gained.
    pub gained: u64,
    /// Commits that only it has.
    pub ahead: u64,
    /// Commits that only the remote has.
    pub behind: u64,
}

impl Ledger {
    /// The head that `remote` must still have. What plain git fetched from there,
    /// or pushed there, counts as seen too, if it verifies.
    pub(crate) fn expected_on(&self, remote: &str) -> Result<Option<CommitId>> {
        let lock = self.store.lock()?;
        let remembered = self.mark(Mark::Remote(remote))?;
        let Some(tracking) = self.store.read_ref(&self.tracking_ref(remote))? else {
            return Ok(remembered);
        };
        let head = self.once_tracked(remote, tracking)?.unwrap_or(tracking);
        if Some(head) == remembered {
            return Ok(remembered);
        }
        let follows = remembered.map_or(Ok(true), |old| {
            self.fork(old, head).map(|fork| fork.ahead == 0)
        })?;
        if !follows || self.require_whole(&self.catch_up_to(head)?).is_err() {
            return Ok(remembered);
        }
        self.set_mark(&lock, Mark::Remote(remote), head)?;
        Ok(Some(head))
    }

    /// The newest local commit that the tracking ref had, and has lost to a plain
    /// fetch. Only its reflog can tell such a commit from an unpublished one.
    fn once_tracked(&self, remote: &str, tracking: CommitId) -> Result<Option<CommitId>> {
        let Some(local) = self.store.read_ref(&self.name)? else {
            return Ok(None);
        };
        let ahead = self.fork(local, tracking)?.ahead;
        if ahead == 0 {
            return Ok(None);
        }
        let past = self.store.past_values(&self.tracking_ref(remote))?;
        let mut walk = self.walk(local)?;
        for _ in 0..ahead {
            if let Some(commit) = walk.upcoming().filter(|commit| past.contains(commit)) {
                let is_accepted = self.mark(Mark::Lost(commit))?.is_some();
                return Ok((!is_accepted).then_some(commit));
            }
            walk.read_next()?;
        }
        Ok(None)
    }

    /// Whether a shallow fetch has cut a ledger here.
    pub(crate) fn may_be_shallow(&self) -> Result<bool> {
        for commit in self.store.shallow_commits() {
            if self.entry_at(commit)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Fails if `remote` has lost the head that it was expected to have.
    pub(crate) fn require_kept(
        &self,
        remote: &str,
        expected: Option<CommitId>,
        theirs: Option<CommitId>,
    ) -> Result<()> {
        let Some(head) = expected else { return Ok(()) };
        if let Some(theirs) = theirs
            && self.contains(theirs, head)? != Some(false)
        {
            return Ok(());
        }
        let lock = self.store.lock()?;
        let view = self.view()?;
        if let Some(tip) = view
            .tip
            .filter(|&tip| Some(tip) != view.local && tip == head)
        {
            // The tracking ref is about to lose it, and this clone's copy is the evidence.
            self.move_ref(&lock, view.local, tip)?;
        }
        match theirs {
            Some(theirs) => self
                .store
                .set_mark(&lock, &self.tracking_ref(remote), theirs)?,
            None => self.store.delete_ref(&lock, &self.tracking_ref(remote))?,
        }
        Err(self.lost_head_error(head, Some(remote))?)
    }

    /// With `allow_foreign`, the remote's ledger may have another genesis.
    pub(crate) fn receive(
        &self,
        remote: &str,
        theirs: CommitId,
        allow_foreign: bool,
    ) -> Result<Received> {
        let lock = self.store.lock()?;
        let view = self.view()?;
        let from_elsewhere = view
            .upstream()
            .filter(|(name, _)| *name != remote)
            .and(view.tip);
        let ours = view.local.or(from_elsewhere);
        let fork = ours.map(|ours| self.fork(ours, theirs)).transpose()?;

        let mut audit = self.catch_up_to(theirs)?;
        if let Some(ours) = ours
            .filter(|_| !audit.violations.is_empty() && fork.is_some_and(|fork| fork.behind == 0))
        {
            // This clone may hold the acceptance of that damage, not yet pushed.
            audit = self.catch_up_to(ours)?;
        }
        refuse_any(&audit.violations, &format!("the ledger on '{remote}'"))
            .map_err(|error| error.with_hint(self.damage_hint(&audit.violations)))?;
        self.require_whole(&audit)?;
        if fork.is_some_and(|fork| fork.base.is_none()) && !allow_foreign {
            return Err(self.foreign_error(remote));
        }

        self.saw_on(&lock, remote, theirs)?;
        let received = match fork {
            Some(fork) if fork.ahead > 0 => Received {
                gained: 0,
                ahead: fork.ahead,
                behind: fork.behind,
            },
            _ => {
                self.move_ref(&lock, view.local, theirs)?;
                Received {
                    gained: fork.map_or(audit.state.entries, |fork| fork.behind),
                    ..Received::default()
                }
            }
        };
        let view = self.view()?;
        self.verified_state(&lock, &view, view.tip.unwrap_or(theirs))?;
        Ok(received)
    }

    /// Notes a verified head of a remote. The mark never runs ahead of the
    /// tracking ref, which would look like a loss.
    pub(crate) fn saw_on(&self, lock: &Lock, remote: &str, head: CommitId) -> Result<()> {
        self.store
            .set_mark(lock, &self.tracking_ref(remote), head)?;
        self.set_mark(lock, Mark::Remote(remote), head)
    }

    pub(super) fn foreign_error(&self, remote: &str) -> Error {
        Error::refused(format!(
            "the ledger on '{remote}' has another genesis than this one: they are two ledgers"
        ))
        .with_hint(format!(
            "to move this clone's entries onto the remote's ledger, keeping a backup: {}",
            self.theirs_command(remote)
        ))
    }

    pub(super) fn theirs_command(&self, remote: &str) -> String {
        self.command(&format!(
            "push {} --theirs",
            crate::text::shell_word(remote)
        ))
    }

    pub(super) fn damage_hint(&self, violations: &[Violation]) -> String {
        const MOST_NAMED: usize = 8;
        let mut commits: Vec<_> = violations
            .iter()
            .filter_map(|violation| violation.commit)
            .collect();
        commits.dedup();
        if let Ok(mut objects) = self.store.objects()
            && commits
                .iter()
                .any(|&id| !matches!(objects.commit(id), Ok(Ok(_))))
        {
            return "this repository cannot read some of its own objects; `git fsck` lists them\n\
                    copy them from a clone that verifies, as \"A damaged disk\" in docs/recovery.md shows"
                .to_owned();
        }
        let names: Vec<_> = commits
            .iter()
            .take(MOST_NAMED)
            .map(CommitId::short)
            .collect();
        format!(
            "if entries were altered, restore the ledger from a clone that verifies\n\
             if these are stray commits, leave them out: {}",
            self.command(&format!("accept-damage {} --reason '…'", names.join(" ")))
        )
    }
}
