//! What can be judged on the way down from the tip, before the genesis is reached.

use std::collections::HashMap;

use super::state::LeftOut;
use super::step::{Link, Step};
use super::violation::{Violation, ViolationKind};
use crate::entry::CommitId;
use crate::entry::act::Act;

/// The stray commits that later entries accept. An acceptance always follows
/// its commit, so a walk from the tip has met it by the time it is needed.
#[derive(Default)]
pub(crate) struct Excuses(HashMap<CommitId, LeftOut>);

impl Excuses {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add(&mut self, excuse: LeftOut) {
        self.0.insert(excuse.commit, excuse);
    }

    /// Takes the next step of a walk, and returns its excuse if it has one.
    pub(crate) fn meet(&mut self, step: &Step) -> Option<LeftOut> {
        if !self.0.is_empty()
            && let Some(excuse) = self.0.remove(&step.commit()?)
        {
            // An acceptance that is itself left out accepts nothing.
            return Some(excuse);
        }
        if let Act::DamageAccepted { commit, reason } = step.act()? {
            let commit = CommitId::from_hex(commit.as_bytes())?;
            self.add(LeftOut {
                commit,
                accepted_at: step.seq()?,
                reason: reason.clone(),
            });
        }
        None
    }
}

/// The checks of a reader that lists entries newest first, and may stop early.
#[derive(Default)]
pub(crate) struct Descent {
    excuses: Excuses,
    /// The step before, if nothing was wrong with it.
    newer: Option<(Link, Option<CommitId>)>,
    /// Broken links, and commits that hold no entry.
    pub violations: Vec<Violation>,
}

impl Descent {
    /// Takes the next older step, and says whether it belongs to the chain.
    pub(crate) fn admits(&mut self, step: &Step) -> bool {
        let sound = step.link.filter(|_| step.own_violations().is_empty());
        let linked = self.newer.zip(sound);
        let linked = linked.map(|((newer, _), older)| newer.names(older.last.hash));
        if self.excuses.meet(step).is_some() && linked != Some(true) {
            return false;
        }
        if let Some((link, commit)) = self.newer.filter(|_| linked == Some(false)) {
            self.violations.push(Violation {
                kind: ViolationKind::PrevHashBroken,
                seq: Some(link.seq),
                commit,
                line: None,
                detail: "its prevHash is not the hash of the entry before it".to_owned(),
            });
        }
        if step.link.is_none() {
            self.violations.extend(step.own_violations());
        }
        self.newer = sound.map(|link| (link, step.commit()));
        true
    }
}
