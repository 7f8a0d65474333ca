//! Says this clone's unpublished entries again, on another tip.
//!
//! Timestamp, kind, payload and author stay, so claim ids and retractions hold.
//! An entry whose meaning would change on the way is a conflict.

mod fate;
mod report;

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use self::fate::{Fate, Meanwhile};
pub use self::report::{Dropped, Moved, Replay};
use super::ancestry::Fork;
use super::marks::Mark;
use super::tip::View;
use super::writer::Writer;
use super::{CommitId, Ledger};
use crate::entry::Entry;
use crate::{Error, Result};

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

impl Ledger {
    /// Makes the local ledger contain `theirs`, and returns its tip.
    pub(crate) fn reconcile(
        &self,
        remote: &str,
        theirs: Option<CommitId>,
        theirs_win: bool,
    ) -> Result<(CommitId, Replay)> {
        let lock = self.store.lock()?;
        let view = self.view()?;
        let ours = view.tip.map_or_else(|| self.existing_tip(), Ok)?;
        self.verified_state(&lock, &view, ours)?;
        let Some(theirs) = theirs else {
            return Ok((ours, Replay::default()));
        };
        if self.fork(ours, theirs)?.behind == 0 {
            return Ok((ours, Replay::default()));
        }
        let audit = self.catch_up_to(theirs)?;
        self.require_whole(&audit)?;
        let writer = Writer::on(self, &lock, view.local, Some((theirs, audit.state)));
        let route = Route {
            ours,
            theirs,
            remote,
            lost: None,
            theirs_win,
        };
        self.replay(writer, &view, &route)
    }

    /// Adds our entries to what `writer` holds, and makes that the local ledger.
    pub(super) fn replay(
        &self,
        mut writer: Writer<'_>,
        view: &View,
        route: &Route<'_>,
    ) -> Result<(CommitId, Replay)> {
        let parted = self.fork(route.ours, route.theirs)?;
        let lost = route
            .lost
            .map(|head| self.fork(route.ours, head))
            .transpose()?;
        let start = lost
            .filter(|lost| lost.ahead < parted.ahead)
            .unwrap_or(parted);
        let mut meanwhile = Meanwhile::read(self, route.theirs, parted.base)?;
        let (mut shared, sharer) = self.shared_elsewhere(view, route, start)?;
        let ours = self.catch_up_to(route.ours)?;
        let strays: HashSet<_> = ours
            .state
            .left_out
            .iter()
            .map(|stray| stray.commit)
            .collect();
        // To say a forged entry again would give it a right hash, and our signature.
        let unsound: HashMap<_, _> = (ours.violations.iter())
            .filter_map(|found| Some((found.commit?, found.kind)))
            .collect();

        let mut replay = Replay::default();
        self.forward(route.ours, start.base, |commit, entry, author| {
            let is_shared = shared > 0;
            shared = shared.saturating_sub(1);
            let Some(entry) = entry.filter(|entry| entry.seq() > 0 && !strays.contains(&commit))
            else {
                return Ok(ControlFlow::Continue(()));
            };
            let fate = match meanwhile.fate(&entry, author.clone(), writer.state()) {
                Fate::Replay if unsound.contains_key(&commit) => {
                    Fate::Conflict(format!("it does not verify: {}", unsound[&commit]))
                }
                Fate::Replay if is_shared => {
                    Fate::Conflict(format!("'{sharer}' has it already, at this seq"))
                }
                Fate::Replay => writer
                    .objection(&entry, commit, author.as_ref())?
                    .map_or(Fate::Replay, Fate::Conflict),
                fate => fate,
            };
            match fate {
                Fate::Replay => {
                    replay.note_move(entry.seq(), writer.say_again(&entry, author)?.entry.seq())
                }
                Fate::Conflict(why) if !route.theirs_win => {
                    return Err(self.conflict_error(&entry, &why, route.remote));
                }
                Fate::Redundant(why) | Fate::Conflict(why) => replay.dropped.push(Dropped {
                    seq: entry.seq(),
                    why,
                }),
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let backup = (start.ahead > 0).then_some(route.ours);
        replay.backup = backup.map(|tip| self.mark_ref(Mark::Backup(tip)));
        let tip = writer.publish_instead(backup, parted.base)?;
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
                let only_ours = self.fork(route.ours, head)?.ahead;
                most = most.max((start.ahead.saturating_sub(only_ours), &remote.name));
            }
        }
        Ok(most)
    }

    fn conflict_error(&self, entry: &Entry, why: &str, remote: &str) -> Error {
        Error::refused(format!(
            "cannot replay '{}' on the ledger of '{remote}': {why}",
            entry.subject()
        ))
        .with_hint(format!(
            "nothing was changed; to drop what conflicts and push the rest, keeping a backup: {}",
            self.theirs_command(remote)
        ))
    }
}
