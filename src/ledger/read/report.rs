//! What verifying a chain found.

use serde::Serialize;

use crate::chain::{Checkpoint, LeftOut, State, Violation};
use crate::entry::{CommitId, Digest, Seq};
use crate::{Error, Hint, Outcome};

/// What verifying a chain found.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChainReport {
    /// Whether all of it was checked, and holds.
    pub ok: bool,
    /// How many entries it has.
    pub entries: u64,
    /// The hash of its newest entry.
    pub head: Option<Digest>,
    /// Its newest commit.
    pub head_commit: Option<CommitId>,
    /// Every broken rule, oldest first.
    pub violations: Vec<Violation>,
    /// Stray commits that an entry accepts as damage.
    pub left_out: Vec<LeftOut>,
    /// After a quick check: entries up to this seq were not checked again.
    pub checked_after: Option<Seq>,
    /// The checkpoint that it was compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<CheckpointReport>,
    /// What could not be checked, and why.
    pub unverified: Vec<String>,
    /// What a reader should know beside the result.
    pub notes: Vec<String>,
    /// What to do next.
    #[serde(skip)]
    pub hints: Vec<Hint>,
    /// `None` if the chain's start was out of reach.
    #[serde(skip)]
    pub(crate) state: Option<State>,
}

/// The checkpoint that a chain was compared with.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckpointReport {
    /// Whether the chain extends it.
    pub ok: bool,
    /// Where it was read.
    pub source: String,
    /// What it says.
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
}

impl ChainReport {
    /// How the check ended.
    pub fn outcome(&self) -> Outcome {
        if !self.violations.is_empty() {
            Outcome::Finding
        } else if !self.unverified.is_empty() {
            Outcome::Unverified
        } else {
            Outcome::Holds
        }
    }

    pub(super) fn new(state: State, violations: Vec<Violation>) -> Self {
        let mut report = Self {
            entries: state.entries,
            head: state.head.map(|head| head.hash),
            left_out: state.left_out.clone(),
            violations,
            ..Self::default()
        };
        report.notes.extend(state.set_aside.iter().map(|it| {
            let (commit, seq) = (it.commit.short(), it.accepted_at);
            format!(
                "commit {commit} is of an unknown kind, and was set aside at seq {seq}: {}",
                it.reason
            )
        }));
        if let Err(error) = state.understood() {
            report.cannot_check(&error);
        }
        report.state = Some(state);
        report
    }

    pub(super) fn cannot_check(&mut self, why: &Error) {
        self.unverified.push(why.to_string());
        self.hints.extend(why.hints().iter().cloned());
    }

    pub(super) fn conclude(&mut self) {
        self.ok = self.outcome() == Outcome::Holds;
    }
}
