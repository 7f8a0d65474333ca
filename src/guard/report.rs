use serde::Serialize;

use super::change_kind::ChangeKind;
use crate::Hint;
use crate::Outcome;
use crate::entry::{Digest, Seq};

/// How a guard compares with its binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It is as it was bound.
    Intact,
    /// It has changed or gone, just as an approval allows.
    Approved,
    /// It has changed, or its file no longer parses.
    Drifted,
    /// It is gone, or out of its runner's sight.
    Missing,
    /// A later release bound it, with a scheme that this one lacks.
    Unverified,
}

/// One bound guard.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GuardReport {
    /// A spec's name, or a test's `PATH::TEST`.
    pub name: String,
    /// How it compares with its binding.
    pub status: Status,
    /// Whether it fails the check. Against a base, only a change since then does.
    pub fails: bool,
    /// Where it is, or else where it was bound.
    pub path: String,
    /// Its line there, from 1.
    pub line: Option<usize>,
    /// The seq of its binding.
    pub bound_at_seq: Seq,
    /// Its digest in the ledger.
    pub bound_digest: Digest,
    /// Its digest in the files.
    pub live_digest: Option<Digest>,
    /// The status in words.
    pub detail: String,
    /// What changed, if git has the bound version: lines after `- ` and `+ `.
    pub diff: Vec<String>,
    /// What a test's change does to its checks, if git has the version before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<ChangeKind>,
    /// The tests that hold its checks after that change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub successors: Vec<String>,
    /// What it used to check and what became of that, a line each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub why: Vec<String>,
    /// The approval that it matches.
    pub approval: Option<ApprovalNote>,
}

/// Who allowed a change, and why.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ApprovalNote {
    /// The seq of the approval.
    pub seq: Seq,
    /// Its reason.
    pub reason: String,
    /// The author of its commit. A ledger in a file has none.
    pub author: Option<String>,
}

/// An approval that was neither carried out nor retracted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OpenApproval {
    /// The guard.
    pub name: String,
    /// The version that it allows. `None` allows removal.
    pub digest: Option<Digest>,
    /// Who gave it, and why.
    #[serde(flatten)]
    pub note: ApprovalNote,
}

/// How the bound guards compare with the files.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BindingsReport {
    /// Whether all were checked, and none fails.
    pub ok: bool,
    /// How many guards are bound.
    pub total: usize,
    /// How many are as they were bound.
    pub intact: usize,
    /// How many match an approval.
    pub approved: usize,
    /// How many have changed.
    pub drifted: usize,
    /// How many are gone.
    pub missing: usize,
    /// Each of them, by name.
    pub guards: Vec<GuardReport>,
    /// The specs that have no binding, in a listing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unbound: Option<Vec<String>>,
    /// The approvals that still allow a change, in a listing or a status.
    #[serde(rename = "openApprovals", skip_serializing_if = "Option::is_none")]
    pub open_approvals: Option<Vec<OpenApproval>>,
    /// What could not be checked, and why.
    pub unverified: Vec<String>,
    /// What a reader should know beside the result.
    pub notes: Vec<String>,
    /// What to do next.
    #[serde(skip)]
    pub hints: Vec<Hint>,
}

impl BindingsReport {
    /// How the check ended.
    pub fn outcome(&self) -> Outcome {
        if self.guards.iter().any(|guard| guard.fails) {
            Outcome::Finding
        } else if !self.unverified.is_empty() {
            Outcome::Unverified
        } else {
            Outcome::Holds
        }
    }

    /// For a ledger that binds nothing.
    pub(crate) fn of_none() -> Self {
        Self::default().concluded()
    }

    /// For bindings that could not be compared at all.
    pub(crate) fn unchecked(total: usize, why: &str) -> Self {
        Self {
            total,
            unverified: vec![why.to_owned()],
            ..Self::default()
        }
    }

    pub(super) fn concluded(mut self) -> Self {
        let count = |status| {
            self.guards
                .iter()
                .filter(|guard| guard.status == status)
                .count()
        };
        (self.intact, self.approved) = (count(Status::Intact), count(Status::Approved));
        (self.drifted, self.missing) = (count(Status::Drifted), count(Status::Missing));
        self.total = self.guards.len();
        self.ok = self.outcome() == Outcome::Holds;
        self
    }
}
