//! Says this clone's unpublished entries again, on another tip.
//!
//! Timestamp, kind, payload and author stay, so claim ids and retractions hold.
//! An entry whose meaning would change on the way is a conflict.

mod fate;
mod report;

use std::collections::HashMap;
use std::ops::ControlFlow;

use self::fate::{Fate, Meanwhile};
pub use self::report::{Dropped, Moved, Replay};
use super::Exchange;
use crate::chain::State;
use crate::entry::commit::Identity;
use crate::entry::{CommitId, Entry};
use crate::ledger::heads::{Mark, View};
use crate::ledger::history::Fork;
use crate::ledger::write::Draft;
use crate::repo::remote_of;
use crate::{Error, Hint, Result};

/// Which entries go where.
pub(super) struct Route<'a> {
    pub ours: CommitId,
    pub theirs: CommitId,
    pub remote: &'a str,
    /// A head that the remote had and lost. What it holds was published.
    pub lost: Option<CommitId>,
    /// Whether a conflict drops our entry, instead of stopping everything.
    pub theirs_win: bool,
}

impl Exchange<'_> {
    /// Makes the local ledger contain `theirs`, and returns its tip.
    pub(super) fn reconcile(
        &self,
        remote: &str,
        theirs: Option<CommitId>,
        theirs_win: bool,
    ) -> Result<(CommitId, Replay)> {
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        let ours = view.tip.map_or_else(|| self.heads.existing_tip(), Ok)?;
        let state = self.heads.verified_state(&lock, &view, ours)?;
        let Some(theirs) = theirs else {
            return Ok((ours, Replay::default()));
        };
        if self.history.fork(ours, theirs)?.behind == 0 {
            return Ok((ours, Replay::default()));
        }
        if remote != self.ledger.usual_remote() {
            self.refuse_what_was_given_up(&state, ours, (remote, theirs))?;
        }
        let audit = self.auditor.catch_up_to(theirs)?;
        self.auditor.require_whole(&audit)?;
        let draft = Draft::on(self.ledger, &lock, view.local, Some((theirs, audit.state)));
        let route = Route {
            ours,
            theirs,
            remote,
            lost: None,
            theirs_win,
        };
        self.replay(draft, &view, &route)
    }

    /// History that was cut on purpose, as for a secret, must not come back from a fork.
    fn refuse_what_was_given_up(
        &self,
        state: &State,
        ours: CommitId,
        (remote, theirs): (&str, CommitId),
    ) -> Result<()> {
        let unread = self.history.fork(ours, theirs)?.behind;
        for rewrite in &state.rewrites {
            if let Some(lost) = CommitId::from_hex(rewrite.lost_head.as_bytes())
                && self.ledger.repo.has_commit(lost)
                && self.history.fork(lost, theirs)?.behind < unread
            {
                return Err(Error::refused(format!(
                    "the ledger on '{remote}' still has entries whose loss seq {} accepted",
                    rewrite.origin.seq
                ))
                .with_hint("nothing was changed; cut that ledger in the same way first"));
            }
        }
        Ok(())
    }

    /// Adds our entries to what `writer` holds, and makes that the local ledger.
    pub(super) fn replay(
        &self,
        mut draft: Draft<'_>,
        view: &View,
        route: &Route<'_>,
    ) -> Result<(CommitId, Replay)> {
        let parted = self.history.fork(route.ours, route.theirs)?;
        let lost = route
            .lost
            .map(|head| self.history.fork(route.ours, head))
            .transpose()?;
        let start = lost
            .filter(|lost| lost.ahead < parted.ahead)
            .unwrap_or(parted);
        let mut meanwhile = Meanwhile::read(self.history, route.theirs, parted.base)?;
        let (mut shared, sharer) = self.shared_elsewhere(view, route, start)?;
        let ours = self.auditor.catch_up_to(route.ours)?;
        let strays = ours.state.strays();
        // To say a forged entry again would give it a right hash, and our signature.
        let unsound: HashMap<_, _> = (ours.violations.iter())
            .filter_map(|found| Some((found.commit?, found.kind)))
            .collect();

        let mut replay = Replay::default();
        self.history
            .forward(route.ours, start.base, |commit, entry, author| {
                let is_shared = shared > 0;
                shared = shared.saturating_sub(1);
                let Some(entry) =
                    entry.filter(|entry| entry.seq() > 0 && !strays.contains(&commit))
                else {
                    return Ok(ControlFlow::Continue(()));
                };
                let is_imported = parted.base.is_none() && author == Some(Identity::fallback());
                let fate = match meanwhile.fate(&entry, author.clone(), draft.state()) {
                    Fate::Replay if unsound.contains_key(&commit) => {
                        Fate::Conflict(format!("it does not verify: {}", unsound[&commit]))
                    }
                    Fate::Replay if is_shared => {
                        Fate::Conflict(format!("'{sharer}' has it already, at this seq"))
                    }
                    Fate::Replay if is_imported && entry.is_measured() => Fate::Conflict(
                        "it may come from a file, which cannot show that a check produced it"
                            .to_owned(),
                    ),
                    Fate::Replay => draft
                        .objection(&entry, commit, author.as_ref())?
                        .map_or(Fate::Replay, Fate::Conflict),
                    fate => fate,
                };
                match fate {
                    Fate::Replay => {
                        replay.note_move(entry.seq(), draft.say_again(&entry, author)?.entry.seq())
                    }
                    Fate::Conflict(why) if !route.theirs_win => {
                        return Err(conflict_error(&entry, &why, route.remote, is_shared));
                    }
                    Fate::Redundant(why) | Fate::Conflict(why) => replay.dropped.push(Dropped {
                        seq: entry.seq(),
                        why,
                    }),
                }
                Ok(ControlFlow::Continue(()))
            })?;
        let backup = (start.ahead > 0).then_some(route.ours);
        replay.backup = backup.map(|tip| self.heads.marks.name(Mark::Backup(tip)));
        let tip = draft.publish_instead(backup, parted.base)?;
        Ok((tip.unwrap_or(route.theirs), replay))
    }

    /// How many of the commits to replay, from the oldest, another remote has.
    fn shared_elsewhere<'v>(
        &self,
        view: &'v View,
        route: &Route<'_>,
        start: Fork,
    ) -> Result<(u64, &'v str)> {
        let mut most = (0, "");
        for remote in view
            .remotes
            .iter()
            .filter(|remote| remote.name != route.remote)
        {
            for head in remote.remembered.into_iter().chain(remote.tracking) {
                let only_ours = self.history.fork(route.ours, head)?.ahead;
                most = most.max((start.ahead.saturating_sub(only_ours), &remote.name));
            }
        }
        Ok(most)
    }
}

fn conflict_error(entry: &Entry, why: &str, remote: &str, is_shared: bool) -> Error {
    let name = remote_of(remote).to_owned();
    Error::refused(format!(
        "cannot replay '{}' on the ledger of '{remote}': {why}",
        entry.subject()
    ))
    .with_hint(match is_shared && name == remote {
        true => Hint::TakeSides(name),
        false => Hint::DropConflicts(name),
    })
}
