//! Whether an entry still means the same after what the other side did.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use crate::Result;
use crate::chain::state::{State, Subject};
use crate::entry::act::Act;
use crate::entry::commit::Identity;
use crate::entry::{CommitId, Digest, Entry};
use crate::ledger::history::History;

/// What the other side did since the two parted.
#[derive(Default)]
pub(super) struct Meanwhile {
    claims: HashMap<(Digest, Option<Identity>), u64>,
    /// Its entries, if the two share no commit: an import keeps hashes, and no authors.
    hashes: HashSet<Digest>,
    contested: HashSet<Subject>,
    /// The claims that it retracted.
    retracted: HashSet<Digest>,
}

pub(super) enum Fate {
    Replay,
    Redundant(String),
    Conflict(String),
}

impl Meanwhile {
    pub(super) fn read(history: History, theirs: CommitId, base: Option<CommitId>) -> Result<Self> {
        let mut meanwhile = Self::default();
        history.forward(theirs, base, |_, entry, author| {
            if let Some(entry) = entry {
                meanwhile
                    .hashes
                    .extend(base.is_none().then(|| entry.hash()));
                let claim = (entry.claim_id(), author);
                *meanwhile.claims.entry(claim).or_default() += 1;
                let act = Act::of(&entry).ok().flatten();
                if let Some(Act::Retraction { claim, .. }) = act {
                    meanwhile.retracted.insert(claim);
                }
                let setting = act.and_then(|act| act.setting());
                let subject = setting.map(|(subject, _)| subject);
                meanwhile.contested.extend(subject);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(meanwhile)
    }

    /// `state` is that of the new chain, just before the entry would be added.
    pub(super) fn fate(&mut self, entry: &Entry, author: Option<Identity>, state: &State) -> Fate {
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
        let left = self.claims.get_mut(&(entry.claim_id(), author));
        let is_said = left.filter(|it| **it > 0).map(|left| *left -= 1).is_some();
        if is_said || self.hashes.contains(&entry.hash()) {
            return Fate::Redundant("the remote has this entry already".to_owned());
        }
        match (act, setting) {
            (_, Some((subject, _))) if was_contested && agrees => {
                Fate::Redundant(format!("the remote did the same to {subject}"))
            }
            (_, Some((subject, _))) if was_contested => Fate::Conflict(format!(
                "the remote has meanwhile changed {subject} differently"
            )),
            (_, Some((Subject::Guard(name), version))) if self.has_ended(&name, version, state) => {
                Fate::Conflict(format!(
                    "the remote has meanwhile retracted the approval of this change to the guard '{name}'"
                ))
            }
            (
                Some(Act::GuardApproved {
                    name,
                    digest,
                    obstacles,
                    covers: None,
                    ..
                }),
                _,
            ) if obstacles.is_empty() => self.fate_of_approval(Subject::Guard(name), digest, state),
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
                    .accepted_damage()
                    .any(|stray| stray.commit.to_string() == commit) =>
            {
                Fate::Redundant("that damage is accepted already".to_owned())
            }
            _ => Fate::Replay,
        }
    }

    /// Whether the other side retracted the last approval of this version of a guard.
    fn has_ended(&self, guard: &str, version: Option<Digest>, state: &State) -> bool {
        state.bindings.get(guard).is_some_and(|binding| {
            let mut alike = binding.approvals.iter().filter(|it| it.digest == version);
            alike.any(|it| self.retracted.contains(&it.claim))
                && binding.open_approvals().all(|it| it.digest != version)
        })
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
