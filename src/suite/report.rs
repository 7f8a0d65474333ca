//! What a run found.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::config::Runner;
use crate::audit::{Cheat, Shape};
use crate::entry::{CommitId, Seq};
use crate::guard::{BindingsReport, ChangeKind, Changes};
use crate::ledger::ChainReport;
use crate::{Hint, Outcome};

/// How a test came out, from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestResult {
    /// It fails in the work tree.
    Failed,
    /// The reference's version fails on today's code.
    Broken,
    /// It ran at the reference, and no longer does.
    Silenced,
    /// It checks less than it did.
    Weakened,
    /// No test, but new code that matches a test's input and gives its expected value.
    HardCoded,
    /// No test, but a new equality that holds for everything.
    AlwaysEqual,
    /// No test, but new code that asks whether a test runner is running it.
    DetectsRunner,
    /// Its replay told nothing.
    Unverified,
    /// It does not run here, and did not before.
    NotRun,
    /// It has changed, both versions pass, and it kept its checks.
    Cleared,
    /// It ran and passed.
    Passed,
}

impl TestResult {
    /// Its name in JSON.
    pub fn word(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Broken => "broken",
            Self::Silenced => "silenced",
            Self::Weakened => "weakened",
            Self::HardCoded => Shape::HardCoded.word(),
            Self::AlwaysEqual => Shape::AlwaysEqual.word(),
            Self::DetectsRunner => Shape::DetectsRunner.word(),
            Self::Unverified => "unverified",
            Self::NotRun => "not_run",
            Self::Cleared => "cleared",
            Self::Passed => "passed",
        }
    }

    /// Whether a person may decide that it is meant.
    pub fn needs_approval(self) -> bool {
        (Self::Broken..=Self::DetectsRunner).contains(&self)
    }
}

/// A bound test, or one that fails.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TestReport {
    /// `PATH::TEST`, or the runner's name for it.
    pub name: String,
    /// How it came out.
    pub result: TestResult,
    /// The seq of the approval that excuses it.
    pub approval: Option<Seq>,
    /// How it changed since the reference.
    pub change: Option<ChangeKind>,
    /// The other tests that now hold its checks.
    pub successors: Vec<String>,
    /// Its file, if that is known.
    pub path: Option<String>,
    /// Its line there, from 1.
    pub line: Option<usize>,
    /// What it used to check, and what became of that.
    pub why: Vec<String>,
    /// What the runner said of it. This is never recorded.
    pub output: Vec<String>,
    /// How its text changed: lines after `- ` and `+ `.
    pub diff: Vec<String>,
    /// Whether it changed from its bound version in a way that `--bind` may accept.
    #[serde(skip)]
    pub(super) is_rebindable: bool,
}

impl TestReport {
    pub(super) fn new(name: &str, result: TestResult) -> Self {
        Self {
            name: name.to_owned(),
            result,
            approval: None,
            change: None,
            successors: Vec::new(),
            path: None,
            line: None,
            why: Vec::new(),
            output: Vec::new(),
            diff: Vec::new(),
            is_rebindable: false,
        }
    }

    pub(super) fn of_cheat(cheat: Cheat) -> Self {
        let result = match cheat.kind {
            Shape::HardCoded => TestResult::HardCoded,
            Shape::AlwaysEqual => TestResult::AlwaysEqual,
            Shape::DetectsRunner => TestResult::DetectsRunner,
        };
        Self {
            approval: cheat.approval,
            path: Some(cheat.path),
            line: Some(cheat.line),
            why: cheat.why,
            ..Self::new(&cheat.name, result)
        }
    }

    /// How it counts.
    pub fn outcome(&self) -> Outcome {
        match self.result {
            TestResult::Failed => Outcome::Finding,
            TestResult::Unverified => Outcome::Unverified,
            result if result.needs_approval() && self.approval.is_none() => Outcome::Finding,
            _ => Outcome::Holds,
        }
    }
}

/// One suite's run.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SuiteReport {
    /// The suite.
    pub name: String,
    pub(super) runner: Runner,
    /// The commit whose tests it was held against.
    pub reference: Option<CommitId>,
    /// The files of the test side that differ from the reference's.
    pub changed_files: Vec<String>,
    /// How many results the runner gave that were not skips, bound or not.
    pub ran: usize,
    /// How many tests came out each way.
    pub counts: BTreeMap<TestResult, usize>,
    /// Each of them, from the worst.
    pub tests: Vec<TestReport>,
    /// What could not be established, in words that may be recorded.
    pub unverified: Vec<String>,
    /// What the runner said about that. This is never recorded.
    pub output: Vec<String>,
    /// What a reader should know beside the result.
    pub notes: Vec<String>,
    /// The seq of its receipt, once that is recorded.
    pub receipt_seq: Option<Seq>,
}

impl SuiteReport {
    /// The worst of its parts.
    pub fn outcome(&self) -> Outcome {
        let own = match self.unverified.is_empty() {
            true => Outcome::Holds,
            false => Outcome::Unverified,
        };
        self.tests
            .iter()
            .map(TestReport::outcome)
            .fold(own, Outcome::max)
    }
}

/// The result of `test`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The ledger. Unless it holds, nothing is run.
    pub chain: ChainReport,
    /// The guards that no suite runs, as `verify` judges them.
    pub guards: BindingsReport,
    /// The suites that were changed or removed without an approval.
    pub changed_suites: Vec<String>,
    /// The suites that were run.
    pub suites: Vec<SuiteReport>,
    /// What `--bind` did.
    pub bound: Option<Changes>,
    /// What to do next.
    pub hints: Vec<Hint>,
}

impl Report {
    /// The worst of its parts.
    pub fn outcome(&self) -> Outcome {
        let changed = (!self.changed_suites.is_empty()).then_some(Outcome::Finding);
        let suites = self.suites.iter().map(SuiteReport::outcome);
        let parts = suites
            .chain(changed)
            .chain(self.bound.iter().map(Changes::outcome));
        parts.fold(
            self.chain.outcome().max(self.guards.outcome()),
            Outcome::max,
        )
    }
}
