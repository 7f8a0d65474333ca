//! Going on after history was lost.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::Exchange;
use super::replay::{Replay, Route};
use crate::chain::State;
use crate::entry::act::Act;
use crate::entry::{CommitId, Seq};
use crate::ledger::audit::Plan;
use crate::ledger::heads::{Mark, View};
use crate::ledger::history::Record;
use crate::ledger::write::{Draft, required_reason};
use crate::repo::Lock;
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
    /// The guards that the lost history bound, and that this one lacks or binds otherwise.
    pub lost_guards: Vec<String>,
    /// What became of this clone's unpublished entries.
    #[serde(flatten)]
    pub replay: Replay,
}

impl Exchange<'_> {
    /// Records each remembered head that is lost, and lets this clone go on with
    /// the ledger as it is now. If the usual remote lost it, that means the
    /// remote's ledger, with this clone's unpublished entries replayed on it. The
    /// result is empty if nothing is lost.
    ///
    /// Before anything is written, `warn` is given the guards that would lose their
    /// protection. If it breaks, nothing is.
    pub fn accept_rewrite(
        &self,
        reason: &str,
        warn: impl FnOnce(&[String]) -> ControlFlow<()>,
    ) -> Result<Vec<Acceptance>> {
        self.accept_losses(reason, true, warn)
    }

    /// Without `theirs_win`, an entry that cannot be replayed stops it.
    fn accept_losses(
        &self,
        reason: &str,
        theirs_win: bool,
        warn: impl FnOnce(&[String]) -> ControlFlow<()>,
    ) -> Result<Vec<Acceptance>> {
        let reason = required_reason(reason)?;
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        let remote_losses = self.heads.remote_losses(&view)?;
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
                let audit = self.auditor.catch_up_to(route.theirs)?;
                self.auditor.require_whole(&audit)?;
                Some((route.theirs, audit.state))
            }
            None => base,
        };

        let mut draft = Draft::on(self.ledger, &lock, view.local, base);
        let unprotected = lost
            .iter()
            .map(|&head| self.lost_guards(head, draft.state()));
        let unprotected = unprotected.collect::<Result<Vec<_>>>()?;
        let names = BTreeSet::from_iter(unprotected.concat());
        if !lost.is_empty() && warn(&Vec::from_iter(names)).is_break() {
            return Ok(Vec::new());
        }
        self.heads.settle(&lock, &view)?;
        if view.tip.is_none() {
            draft.start()?;
        }
        let mut accepted = Vec::new();
        for (&head, guards) in lost.iter().zip(unprotected).rev() {
            accepted.push(self.accept_loss(&mut draft, &lock, &view, (head, guards), &reason)?);
        }
        match route.zip(accepted.last_mut()) {
            Some((route, acceptance)) => acceptance.replay = self.replay(draft, &view, &route)?.1,
            None => draft.publish()?,
        }

        if let Some(tip) = self.heads.view()?.tip.filter(|_| !accepted.is_empty()) {
            self.heads.marks.set(&lock, Mark::Seen, tip)?;
        }
        for remote in remote_losses
            .iter()
            .filter_map(|(name, _)| view.remote(name))
        {
            self.heads.marks.forget(&lock, Mark::Remote(&remote.key))?;
        }
        Ok(accepted)
    }

    fn lost_guards(&self, head: CommitId, now: &State) -> Result<Vec<String>> {
        let bound =
            std::mem::take(&mut *self.auditor.catch_up_to(head)?.state.bindings).into_iter();
        let lost = bound.filter(|(name, was)| {
            now.bindings
                .get(name)
                .is_none_or(|it| it.digest != was.digest)
        });
        Ok(lost.map(|(name, _)| name).collect())
    }

    /// The local ledger, which must be whole, and the head that it has lost.
    fn local_loss(&self, view: &View) -> Result<(Option<Base>, Option<CommitId>)> {
        let Some(tip) = view.tip else {
            let seen = view.seen.ok_or_else(|| self.ledger.no_ledger_error())?;
            return Ok((None, Some(seen)));
        };
        let plan = Plan {
            watch: Vec::from_iter(view.seen),
            ..Plan::default()
        };
        let audit = self.auditor.audit(tip, plan)?;
        self.auditor.require_whole(&audit)?;
        let lost = view.seen.filter(|seen| !audit.met.contains(seen));
        Ok((Some((tip, audit.state)), lost))
    }

    /// Keeps the lost history, and writes an entry unless one covers `head` already.
    fn accept_loss(
        &self,
        draft: &mut Draft<'_>,
        lock: &Lock,
        view: &View,
        (head, lost_guards): (CommitId, Vec<String>),
        reason: &str,
    ) -> Result<Acceptance> {
        let lost_seq = self.history.entry_at(head)?.map(|entry| entry.seq());
        let (recorded_at, entry) =
            match self
                .heads
                .recorded_loss(draft.state(), view, head, lost_seq)?
            {
                Some(seq) => (seq, None),
                None => {
                    let record = draft.act(&Act::RewriteAccepted {
                        lost_head: head.to_string(),
                        lost_seq,
                        lost_guards: recordable(&lost_guards),
                        reason: reason.to_owned(),
                    })?;
                    (record.entry.seq(), Some(record))
                }
            };
        if lost_seq.is_some() {
            self.heads.marks.set(lock, Mark::Lost(head), head)?;
        }
        Ok(Acceptance {
            lost_head: head,
            kept_at: self.heads.marks.name(Mark::Lost(head)),
            recorded_at,
            entry,
            lost_guards,
            replay: Replay::default(),
        })
    }

    /// Adopts a remote's rewritten history if every loss here is honoured. That
    /// writes no entry. The result is empty if it did not.
    pub(super) fn follow_admins(&self, theirs: CommitId) -> Result<Vec<Acceptance>> {
        let (view, audit) = (self.heads.view()?, self.auditor.catch_up_to(theirs)?);
        let mut lost: Vec<_> = self
            .heads
            .remote_losses(&view)?
            .into_iter()
            .map(|(_, head)| head)
            .collect();
        if let Some((tip, seen)) = view.tip.zip(view.seen)
            && self.history.contains(tip, seen)? == Some(false)
        {
            lost.push(seen);
        }
        let is_usual = view
            .remotes
            .first()
            .is_some_and(|usual| usual.tracking == Some(theirs));
        for head in lost {
            if !is_usual
                || self.auditor.require_whole(&audit).is_err()
                || !self.heads.is_honoured(&audit.state, &view, head)?
            {
                return Ok(Vec::new());
            }
        }
        match self.accept_losses("an admin accepted this loss", false, |_| {
            ControlFlow::Continue(())
        }) {
            // Dropping an entry is the user's decision, and `accept-rewrite` reports it.
            Err(conflict) if conflict.kind() == ErrorKind::Refused => Ok(Vec::new()),
            accepted => accepted,
        }
    }
}

/// As many names as leave an entry well within its size, and then how many more there are.
fn recordable(names: &[String]) -> Vec<String> {
    let mut room = crate::entry::Payload::MAX_BYTES / 4;
    let fits = |name: &&String| {
        room = room.saturating_sub(name.len() + 3);
        room > 0
    };
    let mut listed: Vec<_> = names.iter().take_while(fits).cloned().collect();
    let more = names.len() - listed.len();
    listed.extend((more > 0).then(|| format!("and {more} more")));
    listed
}
