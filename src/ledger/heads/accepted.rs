//! Whether an entry of the ledger accounts for a lost head.

use super::{Heads, View};
use crate::Result;
use crate::chain::State;
use crate::entry::{CommitId, Seq};

impl Heads<'_> {
    /// Whether the chain with this `state` records the loss of `head` in an entry
    /// that an admin of the lost history signed.
    pub(crate) fn is_honoured(&self, state: &State, view: &View, head: CommitId) -> Result<bool> {
        if state
            .rewrites
            .iter()
            .all(|rewrite| rewrite.signed_by.is_none())
        {
            return Ok(false);
        }
        let remembered = self.auditor.catch_up_to(head)?;
        // A chain that lacks a remembered acceptance may be the one that it gave up.
        let is_later = (remembered.state.rewrites.iter()).all(|it| state.rewrites.contains(it));
        let mut by_admins = State::default();
        for rewrite in &state.rewrites {
            let is_by_admin = (rewrite.signed_by).is_some_and(|key| remembered.state.is_admin(key));
            let Some(entry) = rewrite.origin.commit.filter(|_| is_by_admin) else {
                continue;
            };
            // One key may serve many ledgers, so an acceptance that does not name
            // this head must at least stand in this ledger.
            if rewrite.lost_head == head.to_string()
                || is_later
                    && remembered.is_complete
                    && self.history.fork(head, entry)?.base.is_some()
            {
                by_admins.rewrites.push(rewrite.clone());
            }
        }
        let seq = self.history.entry_at(head)?.map(|entry| entry.seq());
        Ok(remembered.is_complete && self.recorded_loss(&by_admins, view, head, seq)?.is_some())
    }

    /// The seq of an entry that records the loss of `head`: one that names it,
    /// or that names a later head and is no part of the lost history itself.
    pub(crate) fn recorded_loss(
        &self,
        state: &State,
        view: &View,
        head: CommitId,
        seq: Option<Seq>,
    ) -> Result<Option<Seq>> {
        for rewrite in state.rewrites.iter().rev() {
            let covers = match (
                CommitId::from_hex(rewrite.lost_head.as_bytes()),
                rewrite.origin.commit,
            ) {
                (Some(named), _) if named == head => true,
                (Some(named), Some(entry)) if seq.is_some() && rewrite.lost_seq > seq => {
                    // The other clone saw further, and its head may never have come here.
                    let was_shared = view
                        .remotes
                        .iter()
                        .any(|remote| remote.remembered == Some(head));
                    self.history.contains(named, head)?.unwrap_or(was_shared)
                        && self.history.contains(head, entry)? == Some(false)
                }
                _ => false,
            };
            if covers {
                return Ok(Some(rewrite.origin.seq));
            }
        }
        Ok(None)
    }
}
