//! What the witnesses said.

use serde::Serialize;

use super::round::Answer;
use crate::Outcome;
use crate::chain::{Checkpoint, Violation, ViolationKind};
use crate::entry::Seq;
use crate::ledger::Coverage;
use crate::text::counted;

/// What one witness did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Its cosignature holds.
    Cosigned,
    /// It has seen a longer history, or another.
    HistoryRewritten,
    /// Its operator has not added this ledger, or this key.
    UnknownLog,
    /// It gave no usable answer.
    NoAnswer,
    /// It has no URL, or was spared a history that another witness refused.
    NotAsked,
}

/// One witness's part in a [`Report`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WitnessReport {
    /// Its name in the policy.
    pub name: String,
    /// What it did.
    pub status: Status,
    /// The same in words.
    pub detail: String,
}

/// The result of `witness`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// What was sent, with the cosignatures that came back.
    pub checkpoint: Checkpoint,
    /// The log's key, which a witness's operator needs.
    pub verifier_key: String,
    /// In the policy's order.
    pub witnesses: Vec<WitnessReport>,
    /// Who vouches for the checkpoint, if all holds.
    pub witnessed: Option<Coverage>,
    /// Each sign that the ledger was cut or rewritten.
    pub violations: Vec<Violation>,
    /// What could not be established.
    pub unverified: Vec<String>,
    /// The entry that records it.
    pub recorded_seq: Option<Seq>,
}

impl Report {
    /// How it ended. A quorum does not outweigh a witness that saw another history.
    pub fn outcome(&self) -> Outcome {
        match (&*self.violations, &self.witnessed) {
            ([_, ..], _) => Outcome::Finding,
            (_, None) => Outcome::Unverified,
            (_, Some(_)) => Outcome::Holds,
        }
    }

    pub(super) fn rewritten(&mut self, detail: String) {
        self.violations.push(Violation::of_ledger(
            ViolationKind::HistoryRewritten,
            detail,
        ));
    }

    /// `doubt` is why a witness that has seen more may only know of a later push.
    pub(super) fn add(&mut self, name: &str, answer: Answer, doubt: Option<&str>) {
        let size = self.checkpoint.size();
        let (status, detail) = match (answer, doubt) {
            (Answer::Cosigned(line), _) => {
                self.checkpoint = self.checkpoint.clone().with(line);
                (Status::Cosigned, "cosigned".to_owned())
            }
            (Answer::Ahead(seen), Some(why)) => {
                let detail =
                    format!("has seen {seen} entries, and what was sent may only be behind: {why}");
                self.unverified.push(format!("{name} {detail}"));
                (Status::NoAnswer, detail)
            }
            (Answer::Ahead(seen), None) => {
                let detail = format!("has seen {seen} entries, and the ledger has only {size}");
                (Status::HistoryRewritten, detail)
            }
            (Answer::Forked(seen), _) => {
                let detail = format!("has seen another history of {}", counted(seen, "entry"));
                (Status::HistoryRewritten, detail)
            }
            (Answer::Stranger(why), _) => (Status::UnknownLog, why.to_owned()),
            (Answer::Failed(why), _) => (Status::NoAnswer, why),
            (Answer::NoUrl, _) => (Status::NotAsked, "has no URL in the policy".to_owned()),
            (Answer::Behind(_), _) => (Status::NotAsked, "was not shown this history".to_owned()),
        };
        if status == Status::HistoryRewritten {
            self.rewritten(format!("the witness {name} {detail}"));
        }
        self.witnesses.push(WitnessReport {
            name: name.to_owned(),
            status,
            detail,
        });
    }
}
