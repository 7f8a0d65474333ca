//! What verifying a chain found.

use serde::Serialize;

use crate::chain::proof::Shortfall;
use crate::chain::{Checkpoint, LeftOut, Policy, State, Violation, ViolationKind, Witnessed};
use crate::entry::{CommitId, Digest, Seq};
use crate::{Error, ErrorKind, Hint, Outcome, Result};

const WITNESS_COMMAND: &str = "witness -o config/ledger.checkpoint";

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
    /// The remotes that have a verdict which is no pass, and which this ledger lacks.
    #[serde(skip)]
    pub(crate) unread_findings: Vec<String>,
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
    /// Who cosigned it, if a policy was given and is met.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witnessed: Option<Coverage>,
}

/// How much of a ledger its witnesses vouch for.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Coverage {
    /// Who, and when.
    #[serde(flatten)]
    pub by: Witnessed,
    /// How long ago that was.
    pub age_seconds: Option<i64>,
    /// How many entries their checkpoint covers.
    pub entries: u64,
    /// How many came after it.
    pub entries_after: u64,
}

impl Coverage {
    pub(crate) fn new(by: Witnessed, checkpoint: &Checkpoint, entries: u64) -> Result<Self> {
        let now = crate::ledger::now()?.unix_seconds();
        Ok(Self {
            age_seconds: by.time.map(|time| now - time.unix_seconds()),
            by,
            entries: checkpoint.size(),
            entries_after: entries.saturating_sub(checkpoint.size()),
        })
    }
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

    pub(super) fn new(state: &State, violations: Vec<Violation>) -> Self {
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
        report
    }

    /// Holds the checkpoint's signatures to `policy`.
    pub(crate) fn require_quorum(&mut self, policy: Option<&Policy>) -> Result<()> {
        let lacking = |why: String| {
            Error::new(ErrorKind::Unverified, why).with_hint(Hint::MadeBy(WITNESS_COMMAND))
        };
        match (&mut self.checkpoint, policy) {
            (Some(read), None) if read.ok && read.checkpoint.is_signed() => {
                (self.notes).push("the checkpoint's signature was not checked".to_owned());
            }
            (Some(read), Some(policy)) if read.ok => match policy.judge(&read.checkpoint) {
                Ok(by) => read.witnessed = Some(Coverage::new(by, &read.checkpoint, self.entries)?),
                Err(Shortfall::Lacking(why)) => {
                    let error = lacking(why).at(&read.source);
                    self.cannot_check(&error);
                }
                Err(Shortfall::Wrong(why)) => self.violations.push(Violation::of_ledger(
                    ViolationKind::BadSignature,
                    format!("{}: {why}", read.source),
                )),
            },
            (None, Some(_)) if self.ok => {
                let why = "there is no checkpoint to hold to the policy";
                self.cannot_check(&lacking(why.to_owned()));
            }
            _ => {}
        }
        self.conclude();
        Ok(())
    }

    pub(super) fn cannot_check(&mut self, why: &Error) {
        self.unverified.push(why.to_string());
        self.hints.extend(why.hints().iter().cloned());
    }

    pub(super) fn conclude(&mut self) {
        self.ok = self.outcome() == Outcome::Holds;
    }
}
