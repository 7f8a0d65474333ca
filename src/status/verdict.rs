//! A measured verdict, as read back from its entry.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::lineage::Position;
use crate::Outcome;
use crate::entry::{Digest, Entry, Seq, Timestamp};
use crate::text::age_millis;
use crate::text::excerpt;

/// How far ahead of this machine's clock another's may run.
const CLOCK_SKEW_MILLIS: i64 = 5 * 60_000;

/// No shorter than any name that a registry allows.
const MAX_CHARS: usize = 200;

/// What a verdict is about. One that a user appended is about nothing.
pub(super) enum Subject {
    Object { name: String, env: Option<String> },
    Guard(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub seq: Seq,
    pub at: Timestamp,
    pub status: String,
    pub outcome: Outcome,
    /// Of the object's definition, or of the spec that was run.
    pub digest: Option<Digest>,
    pub summary: Option<String>,
    /// The `max_age` that was in force, in milliseconds.
    pub max_age: Option<i64>,
    pub count_diff: Option<u64>,
    pub position: Position,
}

impl Verdict {
    pub(super) fn read(entry: &Entry) -> Option<(Subject, Self)> {
        let [
            object,
            env,
            guard,
            name,
            status,
            outcome,
            digest,
            summary,
            max_age,
            divergence,
            min_basis,
        ] = entry.members([
            "object",
            "env",
            "guard",
            "name",
            "status",
            "outcome",
            "registryDigest",
            "summary",
            "maxAge",
            "divergence",
            "minBasis",
        ]);
        let (status, summary) = (text(status)?, text(summary));
        let (subject, outcome, digest) = if let Some(name) = text(object) {
            // A label that is not text must not land in the unlabelled row.
            let env = env.map(|json| text(env).unwrap_or_else(|| excerpt(json, MAX_CHARS).into()));
            // A verdict from before `min_basis` says that a mere count holds.
            let is_count = |summary: &String| summary.starts_with("count only");
            let overrated = min_basis.is_none() && summary.as_ref().is_some_and(is_count);
            let outcome = text(outcome).filter(|it| !(overrated && it == "holds"));
            let outcome = of_check(&status, outcome.as_deref(), summary.is_some());
            (Subject::Object { name, env }, outcome, parse(digest))
        } else {
            let run = parse::<GuardRun>(Some(guard?));
            let digest = run.map(|run| run.spec_digest);
            (Subject::Guard(parse(name)?), of_run(&status), digest)
        };
        let verdict = Self {
            seq: entry.seq(),
            at: entry.timestamp(),
            status,
            outcome,
            digest,
            summary,
            max_age: text(max_age).and_then(|age| age_millis(&age)),
            count_diff: parse::<Divergence>(divergence).map(|it| it.count_diff),
            position: Position::Anywhere,
        };
        Some((subject, verdict))
    }

    /// In milliseconds, and never negative.
    pub(crate) fn age(&self, now: Timestamp) -> i64 {
        (now.unix_millis() - self.at.unix_millis()).max(0)
    }

    pub(crate) fn is_after(&self, now: Timestamp) -> bool {
        self.at.unix_millis() - now.unix_millis() > CLOCK_SKEW_MILLIS
    }
}

/// A verdict that does not say how it counted holds only if nothing weakens it.
fn of_check(status: &str, recorded: Option<&str>, is_weak: bool) -> Outcome {
    match (status, recorded) {
        ("divergent" | "contract_mismatch", _) | (_, Some("finding")) => Outcome::Finding,
        ("coherent" | "single_source", Some("holds")) => Outcome::Holds,
        ("coherent", None) if !is_weak => Outcome::Holds,
        _ => Outcome::Unverified,
    }
}

fn of_run(status: &str) -> Outcome {
    match status {
        "holds" => Outcome::Holds,
        "violated" => Outcome::Finding,
        _ => Outcome::Unverified,
    }
}

/// Each source's record count in a check's verdict, if it gave one.
pub(super) fn record_counts(entry: &Entry) -> BTreeMap<String, Option<u64>> {
    let [sources] = entry.members(["sources"]);
    let sources = parse::<Vec<Source>>(sources).unwrap_or_default();
    let count = |source: Source| {
        let name = excerpt(&source.name, MAX_CHARS).into_owned();
        (name, source.fingerprint.and_then(|it| it.record_count))
    };
    let most = crate::check::registry::MAX_SOURCES;
    sources.into_iter().take(most).map(count).collect()
}

#[derive(Deserialize)]
struct Source {
    name: String,
    fingerprint: Option<Fingerprint>,
}

#[derive(Deserialize)]
struct Fingerprint {
    record_count: Option<u64>,
}

#[derive(Deserialize)]
struct Divergence {
    count_diff: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GuardRun {
    spec_digest: Digest,
}

fn parse<T: DeserializeOwned>(json: Option<&str>) -> Option<T> {
    serde_json::from_str(json.filter(|json| *json != "null")?).ok()
}

pub(super) fn text(json: Option<&str>) -> Option<String> {
    Some(excerpt(&parse::<String>(json)?, MAX_CHARS).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_counts_as_it_says_unless_its_status_is_worse() {
        let counts = |status, recorded| of_check(status, Some(recorded), true);
        assert_eq!(counts("single_source", "holds"), Outcome::Holds);
        assert_eq!(counts("coherent", "unverified"), Outcome::Unverified);
        assert_eq!(counts("coherent", "new word"), Outcome::Unverified);
        assert_eq!(counts("unreachable", "holds"), Outcome::Unverified);
        assert_eq!(counts("divergent", "holds"), Outcome::Finding);
    }

    #[test]
    fn a_verdict_that_does_not_say_holds_only_if_plainly_coherent() {
        assert_eq!(of_check("coherent", None, false), Outcome::Holds);
        assert_eq!(of_check("coherent", None, true), Outcome::Unverified);
        assert_eq!(of_check("single_source", None, false), Outcome::Unverified);
        assert_eq!(of_check("contract_mismatch", None, false), Outcome::Finding);
    }
}
