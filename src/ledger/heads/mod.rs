//! The heads that a clone remembers: noticing that one is lost, and moving them on.

mod accepted;
mod marks;
mod view;

pub(crate) use self::marks::{Mark, Marks};
pub(crate) use self::view::View;
use super::Ledger;
use super::audit::{Audit, Auditor, Plan};
use super::history::History;
use crate::chain::{State, Violation, ViolationKind};
use crate::entry::CommitId;
use crate::repo::Lock;
use crate::{Error, Hint, Result};

/// A mark's ref, its value when it was read, and its new value.
type MarkMove = (String, Option<CommitId>, CommitId);

/// What this clone knows of where the ledger ends, here and on its remotes.
#[derive(Clone, Copy)]
pub(crate) struct Heads<'l> {
    ledger: &'l Ledger,
    history: History<'l>,
    auditor: Auditor<'l>,
    pub(super) marks: Marks<'l>,
}

impl<'l> Heads<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Self {
        Self {
            ledger,
            history: History::of(ledger),
            auditor: Auditor::of(ledger),
            marks: Marks(ledger),
        }
    }

    pub(crate) fn view(&self) -> Result<View> {
        View::read(self.ledger, self.marks)
    }

    /// Each remembered head that is gone, with the remote that lost it.
    pub(crate) fn losses<'v>(
        &self,
        view: &'v View,
        tip: CommitId,
        audit: &Audit,
    ) -> Result<Vec<(CommitId, Option<&'v str>)>> {
        let mut losses = Vec::new();
        if let Some(seen) = view.seen
            && self.has_lost(tip, seen, audit)?
        {
            losses.push((seen, None));
        }
        losses.extend(
            self.remote_losses(view)?
                .into_iter()
                .map(|(remote, head)| (head, Some(remote))),
        );
        Ok(losses)
    }

    /// Whether `head` is known to be gone from the chain that ends at `tip`.
    pub(crate) fn has_lost(&self, tip: CommitId, head: CommitId, audit: &Audit) -> Result<bool> {
        Ok(match audit.resumed_after {
            _ if audit.met.contains(&head) => false,
            Some(_) => self.history.contains(tip, head)? == Some(false),
            None => audit.is_complete,
        })
    }

    /// The remotes whose last fetched tip lacks the head remembered for them.
    pub(crate) fn remote_losses<'v>(&self, view: &'v View) -> Result<Vec<(&'v str, CommitId)>> {
        let mut losses = Vec::new();
        for remote in &view.remotes {
            let Some(head) = remote.remembered else {
                continue;
            };
            let is_lost = match remote.tracking {
                Some(tracking) => self.history.contains(tracking, head)? == Some(false),
                // `git fetch --prune` saw the ledger deleted there.
                None => self.ledger.repo.remotes().contains(&remote.name),
            };
            if is_lost {
                losses.push((remote.name.as_str(), head));
            }
        }
        Ok(losses)
    }

    /// The violation for a lost head, and the ways out.
    pub(crate) fn loss(&self, head: CommitId, remote: Option<&str>) -> Result<(Violation, Hint)> {
        let detail = match remote {
            None => {
                "the ledger no longer contains this head, which this clone remembers".to_owned()
            }
            Some(remote) => format!(
                "the ledger on '{remote}' no longer contains this head, which this clone saw there"
            ),
        };
        let violation = Violation {
            kind: ViolationKind::HistoryRewritten,
            seq: self.history.entry_at(head)?.map(|entry| entry.seq()),
            commit: Some(head),
            line: None,
            detail,
        };
        let hint = Hint::LostHead {
            head: head.to_string(),
            ref_name: self.ledger.name.clone(),
            remote: remote.map(str::to_owned),
        };
        Ok((violation, hint))
    }

    pub(crate) fn lost_head_error(&self, head: CommitId, remote: Option<&str>) -> Result<Error> {
        let (violation, hint) = self.loss(head, remote)?;
        Ok(Error::refused(violation.to_string()).with_hint(hint))
    }

    /// Moves the marks to a tip that holds. Returns whether it could.
    pub(crate) fn remember(&self, view: &View, tip: CommitId, audit: &Audit) -> bool {
        self.auditor.snapshots.save(tip, &audit.state);
        let moves = self.mark_moves(view, tip, audit);
        moves.is_empty()
            || self
                .ledger
                .repo
                .try_lock()
                .is_some_and(|lock| self.move_marks(&lock, moves))
    }

    pub(crate) fn mark_moves(&self, view: &View, tip: CommitId, audit: &Audit) -> Vec<MarkMove> {
        let remotes = view.remotes.iter().filter_map(|remote| {
            let tracking = remote
                .tracking
                .filter(|&tracking| Some(tracking) != remote.remembered)?;
            let holds = |tip, head| {
                self.history
                    .fork(tip, head)
                    .is_ok_and(|fork| fork.behind == 0)
            };
            let is_verified = audit.met.contains(&tracking)
                || audit.resumed_after.is_some() && holds(tip, tracking);
            (is_verified
                && remote.remembered.is_none_or(|head| {
                    holds(tracking, head)
                        || self.is_honoured(&audit.state, view, head).unwrap_or(false)
                }))
            .then_some((Mark::Remote(&remote.name), remote.remembered, tracking))
        });
        [
            (Mark::Seen, view.seen, tip),
            (Mark::Verified, view.verified, tip),
        ]
        .into_iter()
        .chain(remotes)
        .filter(|(_, old, new)| *old != Some(*new))
        .map(|(mark, old, new)| (self.marks.name(mark), old, new))
        .collect()
    }

    /// A mark that another process has moved meanwhile stays where that put it.
    pub(crate) fn move_marks(&self, lock: &Lock, moves: Vec<MarkMove>) -> bool {
        (moves.into_iter())
            .all(|(name, old, new)| self.ledger.repo.swap_mark(lock, &name, old, new).is_ok())
    }

    /// The tip, for a command that only reads.
    pub(crate) fn existing_tip(&self) -> Result<CommitId> {
        let view = self.view()?;
        match (view.tip, view.seen) {
            (Some(tip), _) => Ok(tip),
            (None, Some(seen)) => Err(self.lost_head_error(seen, None)?),
            (None, None) => Err(self.ledger.no_ledger_error()),
        }
    }

    pub(crate) fn plan(&self, view: &View, may_resume: bool) -> Plan {
        let tracked = view.remotes.iter().filter_map(|remote| remote.tracking);
        Plan {
            may_resume,
            watch: tracked.chain(view.seen).collect(),
            ..Plan::default()
        }
    }

    /// The state at `tip`, for a writer: verified from the last verified head on.
    pub(crate) fn verified_state(&self, lock: &Lock, view: &View, tip: CommitId) -> Result<State> {
        let audit = self.auditor.audit(tip, self.plan(view, true))?;
        for (head, remote) in self.losses(view, tip, &audit)? {
            if !self.is_honoured(&audit.state, view, head)? {
                return Err(self.lost_head_error(head, remote)?);
            }
        }
        self.auditor.require_whole(&audit)?;
        self.auditor.snapshots.save(tip, &audit.state);
        self.move_marks(lock, self.mark_moves(view, tip, &audit));
        Ok(audit.state)
    }

    /// Notes a verified head of a remote. The mark never runs ahead of the
    /// tracking ref, which would look like a loss.
    pub(crate) fn saw_on(&self, lock: &Lock, remote: &str, head: CommitId) -> Result<()> {
        self.ledger
            .repo
            .set_mark(lock, &self.ledger.tracking_ref(remote), head)?;
        self.marks.set(lock, Mark::Remote(remote), head)
    }

    /// Keeps `backup`, and takes the marks back to `common`. Both chains hold
    /// that, so no crash can leave what looks like a rewrite.
    pub(crate) fn step_back(
        &self,
        lock: &Lock,
        backup: Option<CommitId>,
        common: Option<CommitId>,
    ) -> Result<()> {
        let repo = &self.ledger.repo;
        if let Some(tip) = backup {
            let name = self.marks.name(Mark::Backup(tip));
            repo.swap_ref(lock, &name, repo.read_ref(&name)?, tip)?;
        }
        for name in [Mark::Verified, Mark::Seen].map(|mark| self.marks.name(mark)) {
            match (repo.read_ref(&name)?, common) {
                (Some(old), Some(common)) if self.history.fork(old, common)?.ahead > 0 => {
                    repo.swap_ref(lock, &name, Some(old), common)?;
                }
                (_, None) => repo.delete_ref(lock, &name)?,
                _ => {}
            }
        }
        Ok(())
    }
}
