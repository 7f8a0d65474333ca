use std::collections::HashSet;
use std::ops::ControlFlow;

use super::audit::Plan;
use super::violation::refuse_any;
use super::{CommitId, Ledger};
use crate::entry::Entry;
use crate::entry::commit::{self, Identity};
use crate::{Error, Result};

impl Ledger {
    /// Shows `visit` every entry, oldest first, until it breaks.
    ///
    /// A ledger that does not verify is evidence, so its readable entries are
    /// still shown; the error comes after them.
    pub fn export(&self, mut visit: impl FnMut(&Entry) -> ControlFlow<()>) -> Result<()> {
        let seen = self.mark(super::marks::Mark::Seen)?;
        let tip = self.existing_tip()?;
        let audit = self.audit(
            tip,
            Plan {
                watch: Vec::from_iter(seen),
                ..Plan::default()
            },
        )?;
        if audit.is_shallow {
            return Err(self.shallow_error());
        }
        let left_out: HashSet<_> = audit
            .state
            .left_out
            .iter()
            .map(|stray| stray.commit)
            .collect();
        self.forward(tip, None, |commit, entry, _| match entry {
            Some(entry) if !left_out.contains(&commit) => Ok(visit(&entry)),
            _ => Ok(ControlFlow::Continue(())),
        })?;
        refuse_any(&audit.violations, "the exported ledger")?;
        match seen {
            Some(seen) if self.has_lost(tip, seen, &audit)? => {
                Err(self.lost_head_error(seen, None)?)
            }
            _ => Ok(()),
        }
    }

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
