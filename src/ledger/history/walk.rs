//! Follows first parents from a tip, reading each commit as an entry.

use crate::Result;
use crate::chain::{Inspected, Place, Step, examine, inspect};
use crate::entry::commit::Dialect;
use crate::entry::seal::Seal;
use crate::entry::{CommitId, commit};
use crate::ledger::Ledger;
use crate::repo::{Objects, Unread};

pub(crate) fn parent_of(bytes: &[u8]) -> Option<CommitId> {
    commit::first_parent(bytes).and_then(CommitId::from_hex)
}

/// Why a walk cannot reach the first commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// A shallow fetch left the rest behind.
    Shallow(CommitId),
    Unreadable(CommitId, String),
}

/// The commits of a ledger, newest first.
pub(crate) struct Walk<'l> {
    ledger: &'l Ledger,
    objects: Objects,
    /// The commit that comes next, and the one that named it.
    next: Option<CommitId>,
    child: Option<CommitId>,
    /// If the last commit was too large to read: its first lines, and that reason.
    too_large: Option<(Vec<u8>, String)>,
    pub obstacle: Option<Obstacle>,
}

impl<'l> Walk<'l> {
    pub(crate) fn new(ledger: &'l Ledger, tip: CommitId) -> Result<Self> {
        Ok(Self {
            ledger,
            objects: ledger.repo.objects()?,
            next: Some(tip),
            child: None,
            too_large: None,
            obstacle: None,
        })
    }

    pub(crate) fn upcoming(&self) -> Option<CommitId> {
        self.next
    }

    pub(crate) fn jump_to(&mut self, commit: CommitId) {
        (self.next, self.child, self.obstacle) = (Some(commit), None, None);
    }

    /// Goes on after a stretch that was read elsewhere.
    pub(crate) fn pass(&mut self, last: CommitId, next: Option<CommitId>) {
        (self.next, self.child) = (next, Some(last));
    }

    /// The next commit's id and bytes.
    pub(crate) fn read_next(&mut self) -> Result<Option<(CommitId, &[u8])>> {
        let Some(id) = self.next.take() else {
            return Ok(None);
        };
        let child = self.child.replace(id);
        self.too_large = None;
        let is_cut =
            || child.is_some_and(|child| self.ledger.repo.shallow_commits().contains(&child));
        self.obstacle = Some(match self.objects.commit(id)? {
            Ok(bytes) => {
                self.ledger.progress.advance(1);
                self.next = parent_of(bytes);
                return Ok(Some((id, bytes)));
            }
            Err(Unread::Missing) if is_cut() => Obstacle::Shallow(id),
            Err(Unread::Missing) => {
                Obstacle::Unreadable(id, "it is missing from the repository".to_owned())
            }
            Err(Unread::Damaged(why)) => match self.ledger.repo.start_of_large(id) {
                Some(start) if parent_of(&start).is_some() => {
                    self.next = parent_of(&start);
                    return Ok(Some((id, &self.too_large.insert((start, why)).0)));
                }
                _ => Obstacle::Unreadable(id, why),
            },
        });
        Ok(None)
    }

    /// Who signed `commit`. The walk stays where it is.
    pub(crate) fn seal_of(&mut self, commit: CommitId) -> Result<Seal> {
        let (bytes, dialect) = (self.objects.commit(commit)?, self.ledger.repo.dialect());
        Ok(bytes.map_or(Seal::Broken, |bytes| Seal::of(bytes, dialect)))
    }

    pub(crate) fn examine_next(&mut self) -> Result<Option<Inspected>> {
        self.look_at_next(examine)
    }

    pub(crate) fn inspect_next(&mut self) -> Result<Option<Inspected>> {
        self.look_at_next(inspect)
    }

    fn look_at_next(
        &mut self,
        look: fn(CommitId, &[u8], &Dialect) -> Inspected,
    ) -> Result<Option<Inspected>> {
        let dialect = self.ledger.repo.dialect();
        let mut found = (self.read_next()?).map(|(id, bytes)| look(id, bytes, dialect));
        if let (Some(found), Some((_, why))) = (&mut found, self.too_large.take()) {
            found.step = Step::unreadable(Place::Commit(found.commit), why);
        }
        Ok(found)
    }
}

/// The ids alone. The last may be of a commit that cannot be read.
impl Iterator for Walk<'_> {
    type Item = Result<CommitId>;

    fn next(&mut self) -> Option<Self::Item> {
        let id = self.upcoming()?;
        Some(self.read_next().map(|_| id))
    }
}
