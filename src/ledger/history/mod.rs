//! The commits behind a tip: their order, their entries, and where two tips part.
//!
//! [`Walk`] is the only code that follows parents. Nothing here moves a ref.

mod ancestry;
mod query;
mod record;
mod walk;

use std::collections::HashSet;
use std::ops::ControlFlow;

pub(crate) use ancestry::Fork;
pub use query::Query;
pub use record::{Record, Retraction};
pub(super) use walk::{Obstacle, Walk, parent_of};

use super::Ledger;
use crate::chain::{Descent, Inspected, LeftOut, Place, Step, Violation};
use crate::entry::commit::{self, Identity};
use crate::entry::seal::Seal;
use crate::entry::{CommitId, Entry};
use crate::{Error, Result};

/// Reads a ledger's commits, whichever tip they are behind.
#[derive(Clone, Copy)]
pub(crate) struct History<'l>(&'l Ledger);

impl<'l> History<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Self {
        Self(ledger)
    }

    pub(super) fn walk(self, tip: CommitId) -> Result<Walk<'l>> {
        Walk::new(self.0, tip)
    }

    /// One commit, if it can be read.
    pub(super) fn inspect(self, commit: CommitId) -> Result<Option<Inspected>> {
        self.walk(commit)?.inspect_next()
    }

    /// The entry in a commit, if it holds one.
    pub(crate) fn entry_at(self, commit: CommitId) -> Result<Option<Entry>> {
        Ok(self.inspect(commit)?.and_then(|inspected| inspected.entry))
    }

    pub(crate) fn author_of(self, commit: CommitId) -> Result<Option<String>> {
        let mut objects = self.0.repo.objects()?;
        let author = objects.commit(commit)?.ok().and_then(commit::author);
        Ok(author.map(|author| author.0))
    }

    pub(crate) fn seal_of(self, commit: CommitId) -> Result<Seal> {
        self.walk(commit)?.seal_of(commit)
    }

    pub(crate) fn fork(self, ours: CommitId, theirs: CommitId) -> Result<Fork> {
        if ours == theirs {
            return Ok(Fork {
                base: Some(ours),
                ahead: 0,
                behind: 0,
            });
        }
        Fork::between([self.walk(ours)?, self.walk(theirs)?])
    }

    /// Whether `commit` is `tip` or lies behind it. `None` if the walk meets an
    /// obstacle first.
    pub(crate) fn contains(self, tip: CommitId, commit: CommitId) -> Result<Option<bool>> {
        if tip == commit {
            return Ok(Some(true));
        }
        let mut walk = self.walk(tip)?;
        for id in &mut walk {
            if id? == commit {
                return Ok(Some(true));
            }
        }
        Ok(walk.obstacle.is_none().then_some(false))
    }

    /// Those of `wanted` that are on the way from `tip` back to, and without, `stop`.
    pub(crate) fn find_commits(
        self,
        tip: CommitId,
        stop: Option<CommitId>,
        mut wanted: HashSet<CommitId>,
    ) -> Result<HashSet<CommitId>> {
        let (mut found, mut walk) = (HashSet::new(), self.walk(tip)?);
        while !wanted.is_empty() {
            match walk.next().transpose()? {
                None if walk.obstacle.is_some() => return Err(self.0.shallow_error()),
                Some(next) if Some(next) != stop => found.extend(wanted.take(&next)),
                _ => break,
            }
        }
        Ok(found)
    }

    /// Visits the commits after `base` and up to `tip`, oldest first, each with its
    /// entry and its author.
    pub(super) fn forward(
        self,
        tip: CommitId,
        base: Option<CommitId>,
        mut visit: impl FnMut(CommitId, Option<Entry>, Option<Identity>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut walk = self.walk(tip)?;
        let newer = (&mut walk).take_while(|id| id.as_ref().ok() != base.as_ref() || id.is_err());
        let mut commits = newer.collect::<Result<Vec<_>>>()?;
        if let Some(Obstacle::Shallow(unread) | Obstacle::Unreadable(unread, _)) = walk.obstacle {
            commits.pop_if(|last| *last == unread);
        }
        for commit in commits.into_iter().rev() {
            walk.jump_to(commit);
            let (_, bytes) = walk.read_next()?.ok_or_else(vanished)?;
            let decoded = commit::decode(bytes, self.0.repo.dialect()).ok();
            if visit(commit, decoded.map(|it| it.entry), commit::author(bytes))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Visits the entries of a chain that has just been verified, newest first, without
    /// checking them again. Once `visit` breaks, it goes on with only the commits given.
    pub(crate) fn backward(
        self,
        tip: CommitId,
        left_out: &[LeftOut],
        mut visit: impl FnMut(&Entry, CommitId) -> ControlFlow<Vec<CommitId>>,
    ) -> Result<()> {
        let strays: HashSet<_> = left_out.iter().map(|stray| stray.commit).collect();
        let (mut walk, mut rest) = (self.walk(tip)?, None);
        while let Some((id, bytes)) = walk.read_next()? {
            if !strays.contains(&id) {
                let decoded = commit::decode(bytes, self.0.repo.dialect());
                let flow = visit(&decoded.map_err(|_| vanished())?.entry, id);
                rest = rest.or(flow.break_value().map(Vec::into_iter));
            }
            match rest.as_mut().map(Iterator::next) {
                Some(Some(next)) => walk.jump_to(next),
                Some(None) => break,
                None => {}
            }
        }
        walk.obstacle.map_or(Ok(()), |_| Err(vanished()))
    }

    /// Visits every entry from `tip` back, but for accepted damage. Returns what is
    /// wrong between them.
    pub(super) fn scan(
        self,
        tip: CommitId,
        mut visit: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<Vec<Violation>> {
        let (mut walk, mut descent) = (self.walk(tip)?, Descent::default());
        while let Some(Inspected {
            commit,
            entry,
            step,
            ..
        }) = walk.inspect_next()?
        {
            if let (true, Some(entry)) = (descent.admits(&step), entry) {
                let violations = step.own_violations();
                if visit(Record {
                    violations,
                    ..Record::new(entry, commit)
                })
                .is_break()
                {
                    break;
                }
            }
        }
        match walk.obstacle {
            Some(Obstacle::Shallow(_)) => return Err(self.0.shallow_error()),
            Some(Obstacle::Unreadable(commit, why)) => {
                descent.admits(&Step::unreadable(Place::Commit(commit), why));
            }
            None => {}
        }
        Ok(descent.violations)
    }
}

pub(super) fn vanished() -> Error {
    Error::io(
        "read the ledger",
        "its commits changed while they were read",
    )
}
