//! The approvals that still allow a change.

use super::survey::Bindings;
use super::{ApprovalNote, OpenApproval};
use crate::Result;
use crate::chain::state::Approval;
use crate::ledger::{History, Ledger};

/// Oldest first, as the oldest are the likeliest to be forgotten.
pub(crate) fn open_approvals(ledger: &Ledger, bindings: &Bindings) -> Result<Vec<OpenApproval>> {
    let mut open = Vec::new();
    for (name, binding) in bindings {
        for approval in binding.open_approvals() {
            open.push(OpenApproval {
                name: name.clone(),
                digest: approval.digest,
                note: note_on(ledger, approval)?,
            });
        }
    }
    open.sort_by_key(|approval| approval.note.seq);
    Ok(open)
}

pub(super) fn note_on(ledger: &Ledger, approval: &Approval) -> Result<ApprovalNote> {
    let commit = approval.origin.commit;
    Ok(ApprovalNote {
        seq: approval.origin.seq,
        reason: approval.reason.clone(),
        author: commit.map_or(Ok(None), |commit| History::of(ledger).author_of(commit))?,
    })
}
