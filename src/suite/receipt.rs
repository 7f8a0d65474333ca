//! The verdict that says: this tree gave these results, here.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::options::Options;
use super::report::{SuiteReport, TestResult};
use crate::Outcome;
use crate::entry::act::{RECEIPT, VERDICT};
use crate::entry::{CommitId, Digest, Entry};
use crate::repo::Checkout;
use crate::text::{excerpt, grouped};

/// What each list of names may take, so that a receipt always fits an entry.
const MAX_LIST_BYTES: usize = 128 << 10;
const MAX_NAME_CHARS: usize = 1000;

/// A receipt's payload.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Receipt {
    /// The suite again, for the commit's subject.
    name: String,
    pub suite: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<String>,
    pub status: String,
    outcome: String,
    pub summary: String,
    pub tree: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommitId>,
    pub reference: Option<CommitId>,
    pub counts: BTreeMap<String, usize>,
    results_digest: Digest,
    /// Each finding, approved or not, with its result.
    pub not_passed: BTreeMap<String, String>,
    pub not_run: BTreeSet<String>,
    #[serde(rename = "testReceipt")]
    pub run: Circumstances,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Circumstances {
    /// The system and the processor, which decide what is skipped.
    pub platform: String,
    /// Whether later runs may take its commit as their reference. That takes a pass
    /// against a reference that nobody chose.
    pub is_reference: bool,
    /// Whether the run was told its reference.
    pub has_base: bool,
    /// Whether the lists of names are whole.
    pub lists_all: bool,
}

/// What a suite's run leaves for its receipt, beside its report.
#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// Every test that did not run, bound or not.
    pub not_run: BTreeSet<String>,
    /// A line for each of the runner's results.
    pub lines: Vec<String>,
}

pub(super) fn platform() -> String {
    format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH)
}

impl Receipt {
    pub(super) fn new(
        (report, tally): (&SuiteReport, &Tally),
        checkout: &Checkout,
        options: &Options,
        may_be_reference: bool,
    ) -> Self {
        let (status, outcome) = match report.outcome() {
            Outcome::Holds => ("passed", "holds"),
            Outcome::Finding => ("failed", "finding"),
            Outcome::Unverified => ("unverified", "unverified"),
        };
        let counts = report.counts.iter().rev();
        let words = counts.map(|(result, &count)| {
            format!(
                "{} {}",
                grouped(count as u64),
                result.word().replace('_', " ")
            )
        });
        let summary = match (report.unverified.first(), Vec::from_iter(words).join(", ")) {
            (Some(why), _) => why.clone(),
            (None, words) if words.is_empty() => "no test is bound".to_owned(),
            (None, words) => words,
        };
        let findings = report
            .tests
            .iter()
            .filter(|it| it.result < TestResult::NotRun);
        let (not_passed, has_all_findings) =
            fitting(findings.map(|it| (&it.name, it.result.word().to_owned())));
        let (not_run, has_all_skips) = fitting(tally.not_run.iter().map(|name| (name, ())));
        let results = report
            .tests
            .iter()
            .map(|it| format!("{} {}\n", it.result.word(), it.name));
        Self {
            name: report.name.clone(),
            suite: report.name.clone(),
            env: options.env.clone(),
            status: status.to_owned(),
            outcome: outcome.to_owned(),
            summary,
            tree: checkout.tree.clone(),
            commit: checkout.commit,
            reference: report.reference,
            counts: BTreeMap::from_iter(
                report
                    .counts
                    .iter()
                    .map(|(it, &count)| (it.word().to_owned(), count)),
            ),
            results_digest: Digest::of(&Vec::from_iter(results.chain(tally.lines.iter().cloned()))),
            not_passed,
            not_run: not_run.into_keys().collect(),
            run: Circumstances {
                platform: platform(),
                is_reference: may_be_reference
                    && checkout.commit.is_some()
                    && report.outcome() == Outcome::Holds,
                has_base: options.base.is_some(),
                lists_all: has_all_findings && has_all_skips,
            },
        }
    }

    /// The receipt in `entry`, if it holds one that this release can read.
    pub(crate) fn of(entry: &Entry) -> Option<Self> {
        let is_one = entry.kind() == VERDICT && entry.members([RECEIPT]) != [None];
        is_one.then(|| serde_json::from_str(entry.payload_json()).ok())?
    }

    /// Makes it a finding, as the run was, whatever the tests did under the earlier definition.
    pub(super) fn of_changed_suite(mut self) -> Self {
        (self.status, self.outcome) = ("failed".to_owned(), "finding".to_owned());
        self.summary = format!(
            "the suite was changed without an approval; {}",
            self.summary
        );
        self
    }

    /// Makes it say no more than that it was retracted.
    pub(crate) fn withdraw(&mut self, reason: &str) {
        (self.status, self.outcome) = ("retracted".to_owned(), "unverified".to_owned());
        self.summary = format!("it had failed, and nothing has run since: {reason}");
    }

    pub(crate) fn outcome(&self) -> Outcome {
        match &*self.outcome {
            "holds" => Outcome::Holds,
            "finding" => Outcome::Finding,
            _ => Outcome::Unverified,
        }
    }
}

/// As many of `items` as a list has room for, and whether that is all of them, uncut.
fn fitting<'a, T>(items: impl Iterator<Item = (&'a String, T)>) -> (BTreeMap<String, T>, bool) {
    let (mut kept, mut bytes, mut is_whole) = (BTreeMap::new(), 0, true);
    for (name, value) in items {
        let short = excerpt(name, MAX_NAME_CHARS);
        bytes += serde_json::json!(short).to_string().len();
        if bytes > MAX_LIST_BYTES {
            return (kept, false);
        }
        is_whole &= short == *name;
        kept.insert(short.into_owned(), value);
    }
    (kept, is_whole)
}
