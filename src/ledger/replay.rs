//! Says this clone's unpublished entries again, on another tip.
//!
//! Timestamp, kind, payload and author stay, so claim ids and retractions hold.
//! An entry whose meaning would change on the way is a conflict.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use serde::Serialize;

use super::ancestry::Fork;
use super::marks::Mark;
use super::state::{State, Subject};
use super::tip::View;
use super::writer::Writer;
use super::{CommitId, Ledger};
use crate::entry::act::Act;
use crate::entry::commit::Identity;
use crate::entry::{Digest, Entry, Seq};
use crate::{Error, Result};

/// What became of the unpublished entries.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// The entries that have another seq now.
    pub moved: Vec<Moved>,
    /// The entries that were not said again.
    pub dropped: Vec<Dropped>,
    /// The ref that keeps them all as they were.
    pub backup: Option<String>,
}

/// A run of entries that moved together.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// The old seq of the first.
    pub from: Seq,
    /// Its new seq.
    pub to: Seq,
    /// How many there are.
    pub count: u64,
}

/// An entry that a replay left behind.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    /// Its old seq.
    pub seq: Seq,
    /// Why.
    pub why: String,
}

impl Replay {
    fn note_move(&mut self, from: Seq, to: Seq) {
        match self.moved.last_mut() {
            Some(run) if (run.from + run.count, run.to + run.count) == (from, to) => run.count += 1,
            _ => self.moved.push(Moved { from, to, count: 1 }),
        }
    }

    /// This replay and then `next`, told as one.
    pub(crate) fn then(self, next: Self) -> Self {
        let original = |seq: Seq| {
            let run = self
                .moved
                .iter()
                .find(|run| (run.to..run.to + run.count).contains(&seq));
            run.map_or(seq, |run| seq - run.to + run.from)
        };
        let mut both = Self {
            moved: Vec::new(),
            dropped: self.dropped.clone(),
            backup: self.backup.clone().or(next.backup),
        };
        both.dropped
            .extend(next.dropped.into_iter().map(|gone| Dropped {
                seq: original(gone.seq),
                ..gone
            }));
        for run in next.moved {
            (0..run.count)
                .for_each(|offset| both.note_move(original(run.from + offset), run.to + offset));
        }
        both
    }
}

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

/// What the other side did since the two parted.
#[derive(Default)]
struct Meanwhile {
    claims: HashMap<(Digest, Option<Identity>), u64>,
    contested: HashSet<Subject>,
}

enum Fate {
    Replay,
    Redundant(String),
    Conflict(String),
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
        self.replay(
            writer,
            &view,
            &Route {
                ours,
                theirs,
                remote,
                lost: None,
                theirs_win,
            },
        )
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
        let mut meanwhile = self.meanwhile(route.theirs, parted.base)?;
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

    fn meanwhile(&self, theirs: CommitId, base: Option<CommitId>) -> Result<Meanwhile> {
        let mut meanwhile = Meanwhile::default();
        self.forward(theirs, base, |_, entry, author| {
            if let Some(entry) = entry {
                *meanwhile
                    .claims
                    .entry((entry.claim_id(), author))
                    .or_default() += 1;
                let setting = Act::of(&entry).ok().flatten().and_then(|act| act.setting());
                meanwhile
                    .contested
                    .extend(setting.map(|(subject, _)| subject));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(meanwhile)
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
                most = most.max((
                    start
                        .ahead
                        .saturating_sub(self.fork(route.ours, head)?.ahead),
                    &remote.name,
                ));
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

impl Meanwhile {
    /// `state` is that of the new chain, just before the entry would be added.
    fn fate(&mut self, entry: &Entry, author: Option<Identity>, state: &State) -> Fate {
        let act = Act::of(entry).ok().flatten();
        let setting = act.as_ref().and_then(Act::setting);
        let agrees = setting
            .as_ref()
            .is_some_and(|(subject, value)| state.setting(subject) == *value);
        let was_contested = setting.as_ref().is_some_and(|(subject, _)| match agrees {
            // From here on, both sides build on the same thing again.
            true => self.contested.remove(subject),
            false => self.contested.contains(subject),
        });
        if let Some(left @ 1..) = self.claims.get_mut(&(entry.claim_id(), author)) {
            *left -= 1;
            return Fate::Redundant("the remote has this entry already".to_owned());
        }
        match (act, setting) {
            (_, Some((subject, _))) if was_contested && agrees => {
                Fate::Redundant(format!("the remote did the same to {subject}"))
            }
            (_, Some((subject, _))) if was_contested => Fate::Conflict(format!(
                "the remote has meanwhile changed {subject} differently"
            )),
            (Some(Act::GuardApproved { name, digest, .. }), _) => {
                self.fate_of_approval(Subject::Guard(name), digest, state)
            }
            (Some(Act::RewriteAccepted { lost_head, .. }), _)
                if state
                    .rewrites
                    .iter()
                    .any(|known| known.lost_head == lost_head) =>
            {
                Fate::Redundant("that loss is recorded already".to_owned())
            }
            (Some(Act::DamageAccepted { commit, .. }), _)
                if state
                    .left_out
                    .iter()
                    .any(|stray| stray.commit.to_string() == commit) =>
            {
                Fate::Redundant("that damage is accepted already".to_owned())
            }
            _ => Fate::Replay,
        }
    }

    /// An approval lapses at the next binding, and a replay must not revive it.
    fn fate_of_approval(&self, guard: Subject, approved: Option<Digest>, state: &State) -> Fate {
        if !self.contested.contains(&guard) {
            Fate::Replay
        } else if state.setting(&guard) == approved {
            Fate::Redundant(format!("the remote has carried out this change to {guard}"))
        } else {
            Fate::Conflict(format!(
                "the remote has meanwhile bound or retired {guard}, which ends this approval"
            ))
        }
    }
}
