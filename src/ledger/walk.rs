//! Follows first parents from a tip, reading each commit as an entry.

use std::collections::{HashMap, HashSet};

use super::state::LeftOut;
use super::step::{Place, Step};
use super::{CommitId, Ledger, ViolationKind};
use crate::Result;
use crate::entry::Entry;
use crate::entry::act::Act;
use crate::entry::commit::{self, Dialect};
use crate::entry::seal::Seal;
use crate::store::{Objects, Unread};

/// A commit, and all that it shows by itself.
pub(super) struct Inspected {
    pub commit: CommitId,
    pub entry: Option<Entry>,
    pub step: Step,
    pub has_signature: bool,
}

pub(super) fn inspect(id: CommitId, bytes: &[u8], dialect: &Dialect) -> Inspected {
    let place = Place::Commit(id);
    let mut has_signature = false;
    let (entry, step) = match commit::decode(bytes, dialect) {
        Err(why) => (None, Step::unreadable(place, why)),
        Ok(decoded) => {
            let mut step = Step::of(&decoded.entry, place);
            has_signature = decoded.has_signature;
            for flaw in decoded.flaws {
                step.fault(ViolationKind::CommitShape, flaw);
            }
            (Some(decoded.entry), step)
        }
    };
    Inspected {
        commit: id,

        entry,
        step,
        has_signature,
    }
}

/// As [`inspect`], with the signature checked too, which takes far longer.
pub(super) fn examine(id: CommitId, bytes: &[u8], dialect: &Dialect) -> Inspected {
    let found = inspect(id, bytes, dialect);
    let seal = if found.has_signature {
        Seal::of(bytes, dialect)
    } else {
        Seal::Unsigned
    };
    Inspected {
        step: found.step.sealed(seal),
        ..found
    }
}

pub(super) fn parent_of(bytes: &[u8]) -> Option<CommitId> {
    commit::first_parent(bytes).and_then(CommitId::from_hex)
}

/// Why a walk cannot reach the first commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    /// A shallow fetch left the rest behind.
    Shallow,
    Unreadable(CommitId, String),
}

/// The commits of a ledger, newest first.
pub(super) struct Walk<'l> {
    ledger: &'l Ledger,
    objects: Objects,
    /// The commit that comes next, and the one that named it.
    next: Option<CommitId>,
    child: Option<CommitId>,
    pub obstacle: Option<Obstacle>,
}

impl Ledger {
    pub(super) fn walk(&self, tip: CommitId) -> Result<Walk<'_>> {
        Ok(Walk {
            ledger: self,
            objects: self.store.objects()?,
            next: Some(tip),
            child: None,
            obstacle: None,
        })
    }

    /// One commit, if it can be read.
    pub(super) fn inspect(&self, commit: CommitId) -> Result<Option<Inspected>> {
        self.walk(commit)?.inspect_next()
    }

    pub(crate) fn author_of(&self, commit: CommitId) -> Result<Option<String>> {
        let mut objects = self.store.objects()?;
        Ok(objects
            .commit(commit)?
            .ok()
            .and_then(commit::author)
            .map(|author| author.0))
    }

    /// Those of `wanted` that are on the way from `tip` back to, and without, `stop`.
    pub(crate) fn find_commits(
        &self,
        tip: CommitId,
        stop: Option<CommitId>,
        mut wanted: HashSet<CommitId>,
    ) -> Result<HashSet<CommitId>> {
        let mut found = HashSet::new();
        let mut walk = self.walk(tip)?;
        while !wanted.is_empty() {
            match walk.upcoming() {
                None if walk.obstacle.is_some() => return Err(self.shallow_error()),
                Some(next) if Some(next) != stop => found.extend(wanted.take(&next)),
                _ => break,
            }
            walk.read_next()?;
        }
        Ok(found)
    }

    /// The entry in a commit, if it holds one.
    pub(crate) fn entry_at(&self, commit: CommitId) -> Result<Option<Entry>> {
        Ok(self.inspect(commit)?.and_then(|inspected| inspected.entry))
    }
}

impl Walk<'_> {
    pub(super) fn upcoming(&self) -> Option<CommitId> {
        self.next
    }

    pub(super) fn jump_to(&mut self, commit: CommitId) {
        (self.next, self.child, self.obstacle) = (Some(commit), None, None);
    }

    /// Goes on after a stretch that was read elsewhere.
    pub(super) fn pass(&mut self, last: CommitId, next: Option<CommitId>) {
        (self.next, self.child) = (next, Some(last));
    }

    /// The next commit's id and bytes.
    pub(super) fn read_next(&mut self) -> Result<Option<(CommitId, &[u8])>> {
        let Some(id) = self.next.take() else {
            return Ok(None);
        };
        let child = self.child.replace(id);
        let is_cut =
            || child.is_some_and(|child| self.ledger.store.shallow_commits().contains(&child));
        self.obstacle = Some(match self.objects.commit(id)? {
            Ok(bytes) => {
                self.ledger.progress.advance(1);
                self.next = parent_of(bytes);
                return Ok(Some((id, bytes)));
            }
            Err(Unread::Missing) if is_cut() => Obstacle::Shallow,
            Err(Unread::Missing) => {
                Obstacle::Unreadable(id, "it is missing from the repository".to_owned())
            }
            Err(Unread::Damaged(why)) => Obstacle::Unreadable(id, why),
        });
        Ok(None)
    }

    pub(super) fn examine_next(&mut self) -> Result<Option<Inspected>> {
        let dialect = self.ledger.store.dialect();
        Ok(self
            .read_next()?
            .map(|(id, bytes)| examine(id, bytes, dialect)))
    }

    pub(super) fn inspect_next(&mut self) -> Result<Option<Inspected>> {
        let dialect = self.ledger.store.dialect();
        Ok(self
            .read_next()?
            .map(|(id, bytes)| inspect(id, bytes, dialect)))
    }
}

/// The stray commits that later entries accept. An acceptance always follows
/// its commit, so a walk from the tip has met it by the time it is needed.
#[derive(Default)]
pub(super) struct Excuses(HashMap<CommitId, LeftOut>);

impl Excuses {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, excuse: LeftOut) {
        self.0.insert(excuse.commit, excuse);
    }

    /// Takes the next step of a walk, and returns its excuse if it has one.
    pub(super) fn meet(&mut self, step: &Step) -> Option<LeftOut> {
        if !self.0.is_empty()
            && let Some(excuse) = self.0.remove(&step.commit()?)
        {
            // What is itself named as damage excuses nothing.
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
