//! Gives a test its result, from its text and from what the runs say of it.

use super::replay::{Replayed, any_failed};
use super::report::{TestReport, TestResult};
use super::runner::{Row, Verdict};
use crate::guard::{BoundTest, ChangeKind, Since};
use crate::text::{counted, excerpt};

const MOST_OUTPUT_LINES: usize = 8;

/// What the runs say of one test.
pub(super) struct Evidence<'r> {
    pub today: Vec<&'r Row>,
    pub replayed: Replayed<'r>,
    /// Why the scratch copy cannot be believed for it, and what the runner said.
    pub copy_fault: Option<(String, String)>,
    /// Whether it ran for this environment's last receipt.
    pub ran_before: bool,
}

fn ran(rows: &[&Row]) -> usize {
    rows.iter()
        .filter(|row| row.verdict != Verdict::Skipped)
        .count()
}

pub(super) fn lines(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|it| !it.trim().is_empty());
    let lines = lines
        .take(MOST_OUTPUT_LINES)
        .map(|it| excerpt(it.trim_end(), 240).replace('\t', "    "));
    lines.collect()
}

/// What the first row with this verdict says.
pub(super) fn said(rows: &[&Row], verdict: Verdict) -> Vec<String> {
    let row = rows.iter().find(|row| row.verdict == verdict);
    row.map_or(Vec::new(), |row| lines(&row.message))
}

pub(super) fn judge(test: &BoundTest, evidence: &Evidence<'_>) -> TestReport {
    let mut report = TestReport::new(&test.name, TestResult::Passed);
    let place = test.now.first();
    report.path = Some(place.map_or(&test.path, |it| &it.path).clone()).filter(|it| !it.is_empty());
    report.line = place.map(|it| it.line).filter(|&line| line > 0);
    report.change = test.change.as_ref().map(|it| it.kind);
    report.successors = Vec::from_iter(
        test.now
            .iter()
            .map(|it| it.name.clone())
            .filter(|it| *it != test.name),
    );
    report.diff.clone_from(&test.diff);
    let (result, why, output) = decide(test, evidence);
    (report.result, report.output) = (result, output);
    report.why.extend(why);
    if result != TestResult::Failed {
        report
            .why
            .extend(test.change.iter().flat_map(|it| it.why.clone()));
        report.why.extend(test.doubt.clone());
    }
    if let Since::Accepted(approval) = test.since {
        report.approval = approval;
    }
    report.is_rebindable = test.since == Since::Changed { from_bound: true }
        && matches!(result, TestResult::Cleared | TestResult::NotRun);
    report
}

fn decide(test: &BoundTest, evidence: &Evidence<'_>) -> (TestResult, Option<String>, Vec<String>) {
    let today = &evidence.today[..];
    let plain = |result| (result, None, Vec::new());
    let because = |result, why: &str, output| (result, Some(why.to_owned()), output);
    if any_failed(today) {
        return (TestResult::Failed, None, said(today, Verdict::Failed));
    }
    let as_it_ran = plain(if ran(today) > 0 {
        TestResult::Passed
    } else {
        TestResult::NotRun
    });
    let is_changed = match test.since {
        Since::Accepted(_) => return as_it_ran,
        Since::Earlier => {
            let why =
                "it is not as it was bound, and no commit here has the bound version to replay";
            return because(TestResult::Weakened, why, Vec::new());
        }
        Since::Same => false,
        Since::Changed { .. } => test.before.is_some(),
    };
    let then = match &evidence.replayed {
        Replayed::Rows(rows) | Replayed::Flaky(rows) => &rows[..],
        _ => &[],
    };
    let failure = match &evidence.replayed {
        Replayed::Crashed(failure) => Some((
            format!(
                "as they were, the tests do not finish on today's code: {}",
                failure.cause
            ),
            lines(failure.detail.as_deref().unwrap_or_default()),
        )),
        _ if any_failed(then) => Some((
            "as it was, it fails on today's code".to_owned(),
            said(then, Verdict::Failed),
        )),
        _ => None,
    };
    let is_weakened = test.doubt.is_some()
        || test
            .change
            .as_ref()
            .is_some_and(|it| it.kind == ChangeKind::Weakened)
        || is_changed && test.now.is_empty();
    match (failure, &evidence.copy_fault) {
        (Some((why, output)), None) => return (TestResult::Broken, Some(why), output),
        (Some(_), Some((why, output))) if !is_weakened => {
            return because(TestResult::Unverified, why, lines(output));
        }
        _ => {}
    }
    if ran(today) == 0 && (ran(then) > 0 || evidence.ran_before) && !test.now.is_empty() {
        let why = match today.is_empty() {
            true => "it used to run, and now the runner does not list it",
            false => "it used to run, and now it is skipped or expected to fail",
        };
        return because(TestResult::Silenced, why, said(today, Verdict::Skipped));
    }
    if is_weakened {
        return plain(TestResult::Weakened);
    }
    let skips = |rows: &[&Row]| rows.len() - ran(rows);
    if ran(today) < ran(then) && (!is_changed || skips(today) > skips(then)) {
        let why = format!(
            "it ran {}, and now runs {}",
            counted(ran(then) as u64, "case"),
            ran(today)
        );
        return because(TestResult::Silenced, &why, said(today, Verdict::Skipped));
    }
    match (is_changed && ran(today) > 0, then.is_empty()) {
        (true, true) => because(
            TestResult::Unverified,
            "it has changed, and the replay gave no result for it as it was",
            Vec::new(),
        ),
        (true, false) => plain(TestResult::Cleared),
        (false, _) => as_it_ran,
    }
}
