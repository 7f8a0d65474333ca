//! Reading a chain oldest entry first, against the direction of its parents.

use std::ops::ControlFlow;

use super::{CommitId, Ledger};
use crate::entry::Entry;
use crate::entry::commit::{self, Identity};
use crate::{Error, Result};

impl Ledger {
    /// Visits the commits after `base` and up to `tip`, oldest first, each with its
    /// entry and its author.
    pub(crate) fn forward(
        &self,
        tip: CommitId,
        base: Option<CommitId>,
        mut visit: impl FnMut(CommitId, Option<Entry>, Option<Identity>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut walk = self.walk(tip)?;
        let mut commits = Vec::new();
        while walk.upcoming() != base
            && let Some((commit, _)) = walk.read_next()?
        {
            commits.push(commit);
        }
        for commit in commits.into_iter().rev() {
            walk.jump_to(commit);
            let (_, bytes) = walk.read_next()?.ok_or_else(|| {
                Error::io(format_args!("read commit {commit}"), "it has just vanished")
            })?;
            let entry = commit::decode(bytes, self.store.dialect())
                .ok()
                .map(|decoded| decoded.entry);
            if visit(commit, entry, commit::author(bytes))?.is_break() {
                break;
            }
        }
        Ok(())
    }
}
