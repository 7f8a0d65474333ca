//! `meta_run_tests`: what `test` finds, without the tests that pass.

use git_meta_ledger::Outcome;
use git_meta_ledger::check::Environment;
use git_meta_ledger::suite::{self, Options, TestResult, Watch};
use serde_json::{Value, json};

use super::arguments::{Shape, optional};
use super::call::Call;
use super::error::Result;
use super::size;
use super::tool::{Effect, Tool};
use crate::words;

const MOST_TESTS: usize = 50;

pub(super) const RUN_TESTS: Tool = Tool {
    name: "meta_run_tests",
    description: "Run the project's test suites, replay the tests that changed as they were, and \
        append a receipt for each suite to the ledger. `ok` is true only if everything ran and \
        holds; `outcome` is holds, finding or unverified. Each of `suites` has `counts`, and its \
        first 50 `tests` that did not simply pass, worst first. A test's `result` is failed, \
        broken (as it was, it fails on today's code), silenced, weakened, unverified, not_run or \
        cleared (an honest edit); for new code that only serves a test, it is hard_coded, \
        always_equal or detects_runner. After a finding, mend the code, or tell a person why the test \
        should change. `not_recorded` says why no receipt was written, or is null.",
    parameters: &[
        optional(
            "suite",
            Shape::Text,
            "A suite in config/suites.yaml. Default: all of them.",
        ),
        optional(
            "base",
            Shape::Text,
            "Replay the tests of the merge base with this branch. Default: of the last commit that passed.",
        ),
    ],
    output: &[
        ("ok", "boolean"),
        ("outcome", "string"),
        ("suites", "array"),
        ("not_recorded", "string|null"),
    ],
    effect: Effect::RunsSources,
    run: run_tests,
};

fn run_tests(call: &mut Call) -> Result<Value> {
    let mut options = Options::default();
    options
        .suites
        .extend(call.arguments.optional_text("suite").map(str::to_owned));
    options.base = call.arguments.optional_text("base").map(str::to_owned);
    options.env = Environment::from_variable()?.map(|it| it.to_string());
    options.record = true;
    let watch = Watch {
        cancel: &call.cancel,
        progress: &call.progress.tests,
        on_phase: &|suite, phase| {
            call.progress
                .say(format!("{suite}: {}", words::phase(phase)))
        },
    };
    let (mut report, recorded) = suite::test(&call.ledger()?, &options, watch)?;
    // An agent is not the one to approve.
    (report.hints, report.guards.hints) = (Vec::new(), Vec::new());
    report.guards.guards.retain(|it| it.fails);
    for suite in &mut report.suites {
        suite.tests.retain(|it| it.result != TestResult::Passed);
        suite
            .tests
            .sort_by_key(|it| (it.outcome() != Outcome::Finding, it.result));
        suite.tests.truncate(MOST_TESTS);
    }
    let mut result = words::tested(&report);
    result["not_recorded"] = json!(recorded.err().map(|it| it.to_string()));
    Ok(size::shortened(result, &["suites"]))
}
