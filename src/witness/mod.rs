//! Has the pushed ledger cosigned by witnesses: servers that remember its last checkpoint,
//! and sign only what extends it. This is the only code that calls one.

mod call;
mod last;
mod reply;
mod report;
mod round;

use std::time::Duration;

use serde_json::json;

pub(crate) use last::{Last, last, recorded};
#[cfg(fuzzing)]
pub(crate) use reply::Reply;
pub use report::{Report, Status, WitnessReport};
use round::{Answer, ask_all};

use crate::chain::proof::Shortfall;
use crate::chain::{Checkpoint, CheckpointKey, Policy};
use crate::entry::act::WITNESSED;
use crate::entry::{Payload, Seq};
use crate::ledger::{Coverage, Exchange, Heads, History, Ledger, Prover, Writer, committed_file};
use crate::text::counted;
use crate::{Error, ErrorKind, Hint, Result};

/// Where a project keeps its policy.
const POLICY_PATH: &str = "config/ledger.policy";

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
    let mut prover = caught_up(ledger)?.signed(&key);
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
    if let Some(why) = policy.is_for_another(&origin) {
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
        if doubt.is_some() {
            break;
        }
        let newer = Prover::pushed(ledger)?.signed(&key);
        if newer.checkpoint().size() == prover.checkpoint().size() {
            break;
        }
        answers = ask_all(&newer, &policy, options.timeout)?;
        prover = newer;
    }
    let longest = longest_copy(ledger)?;
    if answers
        .iter()
        .any(|it| matches!(it, Answer::Ahead(seen) if *seen <= longest))
    {
        doubt.get_or_insert("this clone holds that many, and its remote lacks some".to_owned());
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

/// A pull may have brought a committed checkpoint, and not the entries that it covers.
fn caught_up(ledger: &Ledger) -> Result<Prover> {
    let is_short = |hint: &Hint| matches!(hint, Hint::BehindCheckpoint { .. });
    match Prover::pushed(ledger) {
        Err(error) if error.hints().iter().any(is_short) && !ledger.repo.remotes().is_empty() => {
            Exchange::of(ledger).fetch(None).map_err(|_| error)?;
            Prover::pushed(ledger)
        }
        result => result,
    }
}

/// The most entries that this clone has seen on any remote. Its own may be others of that number.
fn longest_copy(ledger: &Ledger) -> Result<u64> {
    let mut longest = 0;
    for tip in Heads::of(ledger).published()? {
        longest = longest.max(
            History::of(ledger)
                .entry_at(tip)?
                .map_or(0, |it| it.seq() + 1),
        );
    }
    Ok(longest)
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
