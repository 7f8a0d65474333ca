//! Remembered heads at work: noticing that one is lost, and moving them on.

use super::audit::Audit;
use super::marks::Mark;
use super::tip::View;
use super::{CommitId, Ledger, Violation, ViolationKind};
use crate::store::Lock;
use crate::text::shell_word;
use crate::{Error, Result};

/// A mark's ref, its value when it was read, and its new value.
type MarkMove = (String, Option<CommitId>, CommitId);

impl Ledger {
    /// Each remembered head that is gone, with the remote that lost it.
    pub(super) fn losses<'v>(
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
    pub(super) fn has_lost(&self, tip: CommitId, head: CommitId, audit: &Audit) -> Result<bool> {
        Ok(match audit.resumed_after {
            _ if audit.met.contains(&head) => false,
            Some(_) => self.contains(tip, head)? == Some(false),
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
                Some(tracking) => self.contains(tracking, head)? == Some(false),
                // `git fetch --prune` saw the ledger deleted there.
                None => self.store.remotes().contains(&remote.name),
            };
            if is_lost {
                losses.push((remote.name.as_str(), head));
            }
        }
        Ok(losses)
    }

    /// The violation for a lost head, and the ways out.
    pub(crate) fn loss(&self, head: CommitId, remote: Option<&str>) -> Result<(Violation, String)> {
        let (detail, restore) = match remote {
            None => (
                "the ledger no longer contains this head, which this clone remembers".to_owned(),
                format!("git update-ref {} {head}", shell_word(&self.name)),
            ),
            Some(remote) => (
                format!(
                    "the ledger on '{remote}' no longer contains this head, which this clone saw there"
                ),
                format!(
                    "git push {} {}",
                    shell_word(remote),
                    shell_word(&format!("{head}:{}", self.name))
                ),
            ),
        };
        let violation = Violation {
            kind: ViolationKind::HistoryRewritten,
            seq: self.entry_at(head)?.map(|entry| entry.seq()),
            commit: Some(head),
            line: None,
            detail,
        };
        let hint = format!(
            "to put the lost history back: {restore}\n\
             to go on without it: {}",
            self.command("accept-rewrite --reason '…'")
        );
        Ok((violation, hint))
    }

    pub(crate) fn lost_head_error(&self, head: CommitId, remote: Option<&str>) -> Result<Error> {
        let (violation, hint) = self.loss(head, remote)?;
        Ok(Error::refused(violation.to_string()).with_hint(hint))
    }

    /// Moves the marks to a tip that holds. Returns whether it could.
    pub(super) fn remember(&self, view: &View, tip: CommitId, audit: &Audit) -> bool {
        self.save_snapshot(tip, &audit.state);
        let moves = self.mark_moves(view, tip, audit);
        moves.is_empty()
            || self
                .store
                .try_lock()
                .is_some_and(|lock| self.move_marks(&lock, moves))
    }

    pub(super) fn mark_moves(&self, view: &View, tip: CommitId, audit: &Audit) -> Vec<MarkMove> {
        let remotes = view.remotes.iter().filter_map(|remote| {
            let tracking = remote
                .tracking
                .filter(|&tracking| Some(tracking) != remote.remembered)?;
            let holds = |tip, head| self.fork(tip, head).is_ok_and(|fork| fork.behind == 0);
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
        .map(|(mark, old, new)| (self.mark_ref(mark), old, new))
        .collect()
    }

    /// A mark that another process has moved meanwhile stays where that put it.
    pub(super) fn move_marks(&self, lock: &Lock, moves: Vec<MarkMove>) -> bool {
        (moves.into_iter())
            .all(|(name, old, new)| self.store.swap_mark(lock, &name, old, new).is_ok())
    }
}
