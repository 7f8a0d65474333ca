//! Going on after history was lost.

use super::audit::Plan;
use super::marks::Mark;
use super::replay::Route;
use super::state::State;
use super::tip::View;
use super::writer::Writer;
use super::{CommitId, Ledger, Record, Replay, required_reason};
use crate::entry::Seq;
use crate::entry::act::Act;
use crate::store::Lock;
use crate::{ErrorKind, Result};

/// A tip to write on, and what the chain up to it adds up to.
type Base = (CommitId, State);

/// How one loss was accepted.
#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Acceptance {
    /// The head that the ledger lost.
    pub lost_head: CommitId,
    /// The ref that keeps the lost history as evidence.
    pub kept_at: String,
    /// The seq of the entry that records the loss.
    pub recorded_at: Seq,
    /// That entry, unless another clone had written it already.
    pub entry: Option<Record>,
    /// What became of this clone's unpublished entries.
    #[serde(flatten)]
    pub replay: Replay,
}

impl Ledger {
    /// Records each remembered head that is lost, and lets this clone go on with
    /// the ledger as it is now. If the usual remote lost it, that means the
    /// remote's ledger, with this clone's unpublished entries replayed on it. The
    /// result is empty if nothing is lost.
    pub fn accept_rewrite(&self, reason: &str) -> Result<Vec<Acceptance>> {
        self.accept_losses(reason, true)
    }

    /// Without `theirs_win`, an entry that cannot be replayed stops it.
    fn accept_losses(&self, reason: &str, theirs_win: bool) -> Result<Vec<Acceptance>> {
        let reason = required_reason(reason)?;
        let lock = self.store.lock()?;
        let view = self.view()?;
        let remote_losses = self.remote_losses(&view)?;
        let mut lost: Vec<_> = remote_losses.iter().map(|(_, head)| *head).collect();
        let (base, lost_here) = self.local_loss(&view)?;
        lost.extend(lost_here.filter(|seen| !lost.contains(seen)));

        let route = view.remotes.first().and_then(|usual| {
            let (remote, head) = *remote_losses.iter().find(|(name, _)| *name == usual.name)?;
            Some(Route {
                ours: view.tip?,
                theirs: usual.tracking?,
                remote,
                lost: Some(head),
                theirs_win,
            })
        });
        let base = match &route {
            Some(route) => {
                let audit = self.catch_up_to(route.theirs)?;
                self.require_whole(&audit)?;
                Some((route.theirs, audit.state))
            }
            None => base,
        };

        let mut writer = Writer::on(self, &lock, view.local, base);
        if view.tip.is_none() {
            writer.start()?;
        }
        let mut accepted = Vec::new();
        for &head in lost.iter().rev() {
            accepted.push(self.accept_loss(&mut writer, &lock, &view, head, &reason)?);
        }
        match route.zip(accepted.last_mut()) {
            Some((route, acceptance)) => acceptance.replay = self.replay(writer, &view, &route)?.1,
            None => writer.publish()?,
        }

        if let Some(tip) = self.view()?.tip.filter(|_| !accepted.is_empty()) {
            self.forget_mark(&lock, Mark::Verified)?;
            self.set_mark(&lock, Mark::Seen, tip)?;
        }
        for (remote, _) in remote_losses {
            self.forget_mark(&lock, Mark::Remote(remote))?;
        }
        Ok(accepted)
    }

    /// The local ledger, which must be whole, and the head that it has lost.
    fn local_loss(&self, view: &View) -> Result<(Option<Base>, Option<CommitId>)> {
        let Some(tip) = view.tip else {
            let seen = view.seen.ok_or_else(|| self.no_ledger_error())?;
            return Ok((None, Some(seen)));
        };
        let plan = Plan {
            watch: Vec::from_iter(view.seen),
            ..Plan::default()
        };
        let audit = self.audit(tip, plan)?;
        self.require_whole(&audit)?;
        let lost = view.seen.filter(|seen| !audit.met.contains(seen));
        Ok((Some((tip, audit.state)), lost))
    }

    /// Keeps the lost history, and writes an entry unless one covers `head` already.
    fn accept_loss(
        &self,
        writer: &mut Writer<'_>,
        lock: &Lock,
        view: &View,
        head: CommitId,
        reason: &str,
    ) -> Result<Acceptance> {
        let lost_seq = self.entry_at(head)?.map(|entry| entry.seq());
        let (recorded_at, entry) = match self.recorded_loss(writer.state(), view, head, lost_seq)? {
            Some(seq) => (seq, None),
            None => {
                let record = writer.act(&Act::RewriteAccepted {
                    lost_head: head.to_string(),
                    lost_seq,
                    reason: reason.to_owned(),
                })?;
                (record.entry.seq(), Some(record))
            }
        };
        if lost_seq.is_some() {
            self.set_mark(lock, Mark::Lost(head), head)?;
        }
        Ok(Acceptance {
            lost_head: head,
            kept_at: self.mark_ref(Mark::Lost(head)),
            recorded_at,
            entry,
            replay: Replay::default(),
        })
    }

    /// Whether the chain with this `state` records the loss of `head` in an entry
    /// that an admin of the lost history signed.
    pub(super) fn is_honoured(&self, state: &State, view: &View, head: CommitId) -> Result<bool> {
        if state
            .rewrites
            .iter()
            .all(|rewrite| rewrite.signed_by.is_none())
        {
            return Ok(false);
        }
        let remembered = self.catch_up_to(head)?;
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
                || is_later && remembered.is_complete && self.fork(head, entry)?.base.is_some()
            {
                by_admins.rewrites.push(rewrite.clone());
            }
        }
        let seq = self.entry_at(head)?.map(|entry| entry.seq());
        Ok(remembered.is_complete && self.recorded_loss(&by_admins, view, head, seq)?.is_some())
    }

    /// Adopts a remote's rewritten history if every loss here is honoured. That
    /// writes no entry. The result is empty if it did not.
    pub(crate) fn follow_admins(&self, theirs: CommitId) -> Result<Vec<Acceptance>> {
        let (view, audit) = (self.view()?, self.catch_up_to(theirs)?);
        let mut lost: Vec<_> = self
            .remote_losses(&view)?
            .into_iter()
            .map(|(_, head)| head)
            .collect();
        if let Some((tip, seen)) = view.tip.zip(view.seen)
            && self.contains(tip, seen)? == Some(false)
        {
            lost.push(seen);
        }
        let is_usual = view
            .remotes
            .first()
            .is_some_and(|usual| usual.tracking == Some(theirs));
        for head in lost {
            if !is_usual
                || self.require_whole(&audit).is_err()
                || !self.is_honoured(&audit.state, &view, head)?
            {
                return Ok(Vec::new());
            }
        }
        match self.accept_losses("an admin accepted this loss", false) {
            // Dropping an entry is the user's decision, and `accept-rewrite` reports it.
            Err(conflict) if conflict.kind() == ErrorKind::Refused => Ok(Vec::new()),
            accepted => accepted,
        }
    }

    /// The seq of an entry that records the loss of `head`: one that names it,
    /// or that names a later head and is no part of the lost history itself.
    pub(super) fn recorded_loss(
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
                    self.contains(named, head)?.unwrap_or(was_shared)
                        && self.contains(head, entry)? == Some(false)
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
