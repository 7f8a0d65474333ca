//! `config/suites.yaml`: how a project runs its tests.

use std::time::Duration;

use serde::Serialize;

/// Where a project lists its suites.
pub const SUITES_PATH: &str = "config/suites.yaml";

/// A program whose per-test results can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Runner {
    Pytest,
    Unittest,
    Vitest,
    Jest,
    Mocha,
    Node,
    Go,
    Cargo,
    /// Any command that leaves JUnit XML.
    Junit,
}

/// One way to run tests, with its defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Suite {
    pub name: String,
    pub runner: Runner,
    /// The program and its arguments, without the flags for a report.
    pub run: Vec<String>,
    /// From the repository's root, which is the empty path.
    pub dir: String,
    pub env: Vec<(String, String)>,
    /// Patterns from `dir` for what belongs to the test side, beside the runner's own.
    pub test_files: Vec<String>,
    /// Patterns from `dir` for the reports of a `junit` suite.
    pub reports: Vec<String>,
    pub timeout: Duration,
}
