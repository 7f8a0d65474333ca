//! Judges a proposed move of the ledger's ref, for the hooks.

use super::audit::{Audit, Plan};
use super::state::State;
use super::{CommitId, Ledger, Violation};
use crate::Result;

pub(crate) struct Update {
    pub is_fast_forward: bool,
    /// Those that the new entries bring.
    pub violations: Vec<Violation>,
    /// At the new tip.
    pub state: State,
}

impl Ledger {
    /// Moves no ref. It fails when it cannot decide.
    pub(crate) fn judge_update(&self, old: Option<CommitId>, new: CommitId) -> Result<Update> {
        if let Some(old) = old
            && self.fork(old, new)?.ahead > 0
        {
            return Ok(Update {
                is_fast_forward: false,
                violations: Vec::new(),
                state: State::default(),
            });
        }
        let mut audit = self.catch_up_to(new)?;
        if let Some(old) = old.filter(|_| !audit.violations.is_empty()) {
            // Damage from before the hook must not block its own repair.
            let known = self.catch_up_to(old)?.violations;
            let same = |a: &Violation, b: &Violation| (a.kind, a.commit) == (b.kind, b.commit);
            audit
                .violations
                .retain(|found| !known.iter().any(|known| same(known, found)));
        }
        if audit.violations.is_empty() {
            self.require_whole(&audit)?;
        }
        Ok(Update {
            is_fast_forward: true,
            violations: audit.violations,
            state: audit.state,
        })
    }

    /// Audits what has not been verified before, and saves a snapshot if all holds.
    pub(super) fn catch_up_to(&self, tip: CommitId) -> Result<Audit> {
        let audit = self.audit(
            tip,
            Plan {
                may_resume: true,
                ..Plan::default()
            },
        )?;
        if self.require_whole(&audit).is_ok() {
            self.save_snapshot(tip, &audit.state);
        }
        Ok(audit)
    }
}
