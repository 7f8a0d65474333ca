//! Has the pushed ledger cosigned by witnesses: servers that remember its last checkpoint,
//! and sign only what extends it. This is the only code that calls one.

mod call;
mod last;
mod reply;
mod round;

use std::time::Duration;

use serde::Serialize;
use serde_json::json;

pub(crate) use last::{Last, last, recorded};
#[cfg(fuzzing)]
pub(crate) use reply::Reply;
use round::{Answer, ask_all};

use crate::chain::proof::Shortfall;
use crate::chain::{Checkpoint, CheckpointKey, Policy, Violation, ViolationKind};
use crate::entry::act::WITNESSED;
use crate::entry::{Payload, Seq};
use crate::ledger::{Coverage, Exchange, Ledger, Prover, Writer, committed_file};
use crate::text::counted;
use crate::{Error, ErrorKind, Hint, Outcome, Result};

/// Where a project keeps its policy.
pub const POLICY_PATH: &str = "config/ledger.policy";

/// How often other clones may push and be witnessed meanwhile.
const MOST_FETCHES: usize = 5;

/// How to ask.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// In place of the project's.
    pub policy: Option<Policy>,
    /// For each reply.
    pub timeout: Duration,
    /// Add the cosigned checkpoint to the ledger, so that every clone knows of it.
    pub record: bool,
}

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

    fn rewritten(&mut self, detail: String) {
        self.violations.push(Violation {
            kind: ViolationKind::HistoryRewritten,
            seq: None,
            commit: None,
            line: None,
            detail,
        });
    }
}

/// The project's policy, if it has one.
fn project_policy(ledger: &Ledger) -> Option<Result<Policy>> {
    let (name, bytes) = committed_file(ledger, None, POLICY_PATH, Policy::MAX_BYTES)?;
    Some((bytes.and_then(|it| Policy::read(&*it))).map_err(|error| error.at(name)))
}

/// Sends the checkpoint of what this clone has pushed or fetched to each witness.
/// If one has seen more, it fetches first: another clone may have pushed.
pub fn witness(ledger: &Ledger, key: CheckpointKey, options: Options) -> Result<Report> {
    let key = key.without_name();
    let policy = (options.policy.map(Ok).or_else(|| project_policy(ledger))).transpose()?;
    let mut prover = Prover::pushed(ledger)?.signed(&key);
    let origin = prover.checkpoint().origin().to_owned();
    let ours = key.verifier_key(&origin);
    let mut report = Report {
        checkpoint: prover.checkpoint().clone(),
        verifier_key: ours.to_string(),
        witnesses: Vec::new(),
        witnessed: None,
        violations: Vec::new(),
        unverified: Vec::new(),
        recorded_seq: None,
    };
    let unusable = |why: &str| Error::input(why).with_hint(Hint::WritePolicy(ours.to_string()));
    let policy = policy.ok_or_else(|| unusable(&format!("there is no {POLICY_PATH}")))?;
    let names_a_ledger = policy.logs.iter().any(|it| it.origin().is_some());
    if let Some(why) = policy.excludes(&origin).filter(|_| names_a_ledger) {
        report.rewritten(why);
        return Ok(report);
    }
    if !policy.logs.contains(&ours) {
        return Err(unusable(
            "the policy does not have this key as the ledger's",
        ));
    }

    let mut answers = ask_all(&prover, &policy, options.timeout)?;
    let mut doubt = None;
    for fetches in 0.. {
        let is_ahead = |it: &Answer| matches!(it, Answer::Ahead(_));
        if !answers.iter().any(is_ahead) || ledger.repo.remotes().is_empty() {
            break;
        }
        match Exchange::of(ledger).fetch(None) {
            Err(error) if error.kind() == ErrorKind::Refused => return Err(error),
            Err(error) => doubt = Some(error.to_string()),
            Ok(_) if fetches == MOST_FETCHES => doubt = Some("the remote keeps growing".into()),
            Ok(_) => {}
        }
        let newer = Prover::pushed(ledger)?.signed(&key);
        if doubt.is_some() || newer.checkpoint().size() == prover.checkpoint().size() {
            break;
        }
        answers = ask_all(&newer, &policy, options.timeout)?;
        prover = newer;
    }
    report.checkpoint = prover.checkpoint().clone();
    for (witness, answer) in policy.witnesses.iter().zip(answers) {
        report.add(&witness.name, answer, doubt.as_deref());
    }
    match policy.judge(&report.checkpoint) {
        _ if !report.violations.is_empty() || !report.unverified.is_empty() => {}
        Ok(by) => report.witnessed = Some(Coverage::new(by, &report.checkpoint, 0)?),
        Err(Shortfall::Lacking(why) | Shortfall::Wrong(why)) => report.unverified.push(why),
    }
    if report.witnessed.is_some() {
        last::keep(ledger, &report.checkpoint);
        let record = options.record.then(|| record(ledger, &report.checkpoint));
        report.recorded_seq = record.transpose()?;
    }
    Ok(report)
}

impl Report {
    /// `doubt` is why a witness that has seen more may only know of a later push.
    fn add(&mut self, name: &str, answer: Answer, doubt: Option<&str>) {
        let size = self.checkpoint.size();
        let (status, detail) = match (answer, doubt) {
            (Answer::Cosigned(line), _) => {
                self.checkpoint = self.checkpoint.clone().with(line);
                (Status::Cosigned, "cosigned".to_owned())
            }
            (Answer::Ahead(seen), Some(why)) => {
                let detail =
                    format!("has seen {seen} entries, and this clone may be behind: {why}");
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

fn record(ledger: &Ledger, checkpoint: &Checkpoint) -> Result<Seq> {
    let summary = format!("the first {}", counted(checkpoint.size(), "entry"));
    let payload =
        Payload::from_value(&json!({"checkpoint": checkpoint.text(), "summary": summary}))?;
    Ok(Writer::of(ledger)
        .append(&WITNESSED.parse()?, &payload)?
        .entry
        .seq())
}
