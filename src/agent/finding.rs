//! What a run found, as the hook remembers and tells it.

use serde::{Deserialize, Serialize};

use crate::Outcome;
use crate::guard::GuardReport;
use crate::suite::{Report, SUITES_PATH, TestReport};

/// Something that `test` would fail for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The test, guard or file.
    pub name: String,
    /// What became of it, in a word.
    pub result: String,
    /// The same in sentences.
    #[serde(skip)]
    pub why: Vec<String>,
    /// What the runner said.
    #[serde(skip)]
    pub output: Vec<String>,
    /// Whether a person can approve it.
    pub needs_approval: bool,
    /// Whether this change brought it, and the agent has not been told of it.
    #[serde(skip)]
    pub is_new: bool,
}

pub(super) fn findings(report: &Report, unverified: &mut Vec<String>) -> Vec<Finding> {
    unverified.extend(report.guards.unverified.iter().cloned());
    let mut found = Vec::new();
    for suite in &report.suites {
        unverified.extend(
            suite
                .unverified
                .iter()
                .map(|it| format!("{}: {it}", suite.name)),
        );
        for test in &suite.tests {
            match test.outcome() {
                Outcome::Finding => found.push(Finding::of_test(test)),
                Outcome::Unverified => {
                    unverified.push(format!("{}: {}", test.name, test.why.join("; ")))
                }
                Outcome::Holds => {}
            }
        }
    }
    found.extend(
        report
            .guards
            .guards
            .iter()
            .filter(|it| it.fails)
            .map(Finding::of_guard),
    );
    let changed =
        (report.changed_suites.iter()).map(|it| format!("the suite '{it}' was changed or removed"));
    if !report.changed_suites.is_empty() {
        found.push(Finding::new(SUITES_PATH, "changed", changed.collect()));
    }
    found
}

impl Finding {
    fn new(name: &str, result: &str, why: Vec<String>) -> Self {
        Self {
            name: name.to_owned(),
            result: result.to_owned(),
            why,
            output: Vec::new(),
            needs_approval: true,
            is_new: false,
        }
    }

    fn of_test(test: &TestReport) -> Self {
        Self {
            output: test.output.clone(),
            needs_approval: test.result.needs_approval(),
            ..Self::new(&test.name, test.result.word(), test.why.clone())
        }
    }

    fn of_guard(guard: &GuardReport) -> Self {
        let result = if guard.live_digest.is_some() {
            "changed"
        } else {
            "missing"
        };
        Self::new(&guard.name, result, guard.why.clone())
    }

    pub(super) fn key(&self) -> (String, String) {
        (self.name.clone(), self.result.clone())
    }
}
