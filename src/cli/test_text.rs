//! A run of the suites, as lines for people and as cases for CI.

use git_meta_ledger::Outcome;
use git_meta_ledger::suite::{Report, SUITES_PATH, SuiteReport, TestReport, TestResult};
use git_meta_ledger::text::counted;

use super::ci::{Case, Results, Standing};
use super::screen::{self, labelled, list, tally};
use super::{Ui, guard_text, verify};

/// More tests than this, with one fate for one reason, share an item.
const MOST_ALIKE: usize = 2;
const MOST_DIFF_LINES: usize = 6;

pub fn lines(test: &TestReport) -> Vec<String> {
    let mut head = format!(
        "{}: {}",
        test.result.word().replace('_', " ").to_uppercase(),
        test.name
    );
    let kind = test.change.filter(|_| test.result > TestResult::Weakened);
    let kind = kind.map(|it| it.as_str().to_owned());
    let successor = test.successors.first().map(|it| format!("now {it}"));
    let line = test.line.map(|line| format!("line {line}"));
    let approval = test.approval.map(|seq| format!("approved at seq {seq}"));
    let about = Vec::from_iter([kind, successor, line, approval].into_iter().flatten());
    if !about.is_empty() {
        head += &format!(" ({})", about.join(", "));
    }
    let mut why = test.why.iter().map(|it| format!("  {it}"));
    // A runner's own lines are marked, so that none can pass for one of ours.
    let output = test.output.iter().map(|it| format!("    | {it}"));
    let diff = test
        .diff
        .iter()
        .take(MOST_DIFF_LINES)
        .map(|it| format!("    {it}"));
    let first = why.next();
    std::iter::once(head)
        .chain(first)
        .chain(output)
        .chain(why)
        .chain(diff)
        .collect()
}

/// The lines of each test, but for those that only repeat another's.
pub fn grouped<'a>(
    tests: impl Iterator<Item = &'a TestReport>,
    lists_all: bool,
) -> Vec<Vec<String>> {
    let tests = Vec::from_iter(tests);
    let is_alike = |a: &&TestReport, b: &&TestReport| {
        !lists_all
            && (a.result, &a.why, &a.output, &a.diff) == (b.result, &b.why, &b.output, &b.diff)
    };
    let items = tests
        .chunk_by(is_alike)
        .flat_map(|alike| match alike.len() > MOST_ALIKE {
            true => {
                let mut item = lines(alike[0]);
                item.push(format!(
                    "  the same for {}",
                    counted(alike.len() as u64 - 1, "more test")
                ));
                vec![item]
            }
            false => alike.iter().map(|it| lines(it)).collect(),
        });
    items.collect()
}

pub fn changed_suite(name: &str) -> String {
    format!("CHANGED: the suite '{name}' in {SUITES_PATH} was changed or removed; it ran as it was")
}

fn trouble(suite: &SuiteReport) -> Vec<String> {
    let why = suite
        .unverified
        .iter()
        .map(|it| format!("UNVERIFIED: {}: {it}", suite.name));
    why.chain(suite.output.iter().map(|it| format!("    | {it}")))
        .collect()
}

/// Without `is_recorded`, an error follows, and a pass is not the last word.
pub fn print(report: &Report, is_recorded: bool, results: &mut Results, ui: &mut Ui) {
    results.text(ui, |ui| print_items(report, ui));
    let notes = report
        .suites
        .iter()
        .flat_map(|suite| suite.notes.iter().map(|it| format!("{}: {it}", suite.name)));
    let others = report
        .chain
        .notes
        .iter()
        .chain(&report.guards.notes)
        .cloned();
    ui.asides("note", others.chain(notes));
    let bound = report.bound.iter().flat_map(|it| it.hints.iter());
    let hints = report
        .chain
        .hints
        .iter()
        .chain(&report.guards.hints)
        .chain(&report.hints)
        .chain(bound);
    ui.hints(&Vec::from_iter(hints.cloned()));
    results.text(ui, |ui| print_counts(report, ui));
    if is_recorded || report.outcome() != Outcome::Holds {
        results.text(ui, |ui| screen::verdict(ui, report.outcome()));
    }
    add_cases(report, results, ui);
}

pub fn print_items(report: &Report, ui: &mut Ui) {
    verify::print_problems(ui, &report.chain);
    guard_text::print_problems(ui, &report.guards);
    list(
        ui,
        4,
        report
            .changed_suites
            .iter()
            .map(|it| vec![changed_suite(it)]),
    );
    let (tests, all) = (report.suites.iter().flat_map(|it| &it.tests), ui.lists_all);
    list(
        ui,
        56,
        grouped(
            tests.clone().filter(|it| it.outcome() != Outcome::Holds),
            all,
        ),
    );
    list(
        ui,
        32,
        report
            .suites
            .iter()
            .map(trouble)
            .filter(|it| !it.is_empty()),
    );
    // Whoever reviews a change should see what was let through.
    let is_shown =
        |it: &&TestReport| all || it.approval.is_some() || it.result == TestResult::Cleared;
    let passing = tests
        .filter(|it| it.outcome() == Outcome::Holds)
        .filter(is_shown);
    list(
        ui,
        6,
        passing.map(|it| Vec::from_iter(lines(it).into_iter().take(1))),
    );
    if let Some(bound) = &report.bound {
        guard_text::print(ui, &bound.failing);
        labelled(ui, "NOT BOUND", &bound.skipped);
    }
}

fn print_counts(report: &Report, ui: &mut Ui) {
    verify::print_state(ui, &report.chain);
    if report.guards.total > 0 {
        ui.line(format_args!(
            "guards that no suite runs: {}",
            guard_text::counts(&report.guards)
        ));
    }
    print_suites(report, ui);
}

pub fn print_suites(report: &Report, ui: &mut Ui) {
    for suite in &report.suites {
        let words = Vec::from_iter(
            suite
                .counts
                .iter()
                .map(|(it, &count)| (count, it.word().replace('_', " "))),
        );
        let counts = match (words.is_empty(), suite.ran) {
            (true, 0) => "no result".to_owned(),
            (true, ran) => format!(
                "{} passed, none bound",
                git_meta_ledger::text::grouped(ran as u64)
            ),
            _ => tally(words.iter().map(|(count, word)| (*count, &**word))),
        };
        let counts = match suite
            .tests
            .iter()
            .filter(|it| it.approval.is_some())
            .count()
        {
            0 => counts,
            approved => format!("{counts} ({approved} approved)"),
        };
        let against =
            suite
                .reference
                .filter(|_| suite.ran > 0)
                .map(|it| match suite.changed_files.len() {
                    0 => format!("; tests as in {}", it.short()),
                    1 | 2 => format!(
                        "; {} changed since {}",
                        suite.changed_files.join(" and "),
                        it.short()
                    ),
                    files => format!(
                        "; {} changed since {}",
                        counted(files as u64, "test file"),
                        it.short()
                    ),
                });
        let receipt = suite
            .receipt_seq
            .map(|seq| format!("; receipt at seq {seq}"));
        ui.line(format_args!(
            "{}: {counts}{}",
            suite.name,
            String::from_iter(against.into_iter().chain(receipt))
        ));
    }
    if let Some(it) = &report.bound {
        let counts = [
            (it.bound.len(), "new"),
            (it.rebound.len(), "rebound"),
            (it.retired.len(), "retired"),
        ];
        ui.line(format_args!("bindings written: {}", tally(counts)));
    }
}

fn add_cases(report: &Report, results: &mut Results, ui: &mut Ui) {
    verify::add_cases(&report.chain, &report.guards, results, ui);
    for name in &report.changed_suites {
        let case = Case::new("suite", name, Standing::Failed, vec![changed_suite(name)]);
        results.add(case.at(Some(SUITES_PATH), None));
    }
    for suite in &report.suites {
        if !suite.unverified.is_empty() {
            results.add(Case::new(
                "suite",
                &suite.name,
                Standing::NotChecked,
                trouble(suite),
            ));
        }
        for test in &suite.tests {
            let standing = match test.outcome() {
                Outcome::Holds if test.result == TestResult::NotRun => Standing::Skipped,
                Outcome::Holds if test.result < TestResult::Cleared => Standing::Excused,
                outcome => outcome.into(),
            };
            results.add(
                Case::new("test", &test.name, standing, lines(test))
                    .at(test.path.as_deref(), test.line)
                    .changed(Some(test.result.word()), test.change),
            );
        }
    }
    for bound in report
        .bound
        .iter()
        .filter(|it| it.outcome() != Outcome::Holds)
    {
        let failing = bound.failing.iter().flat_map(guard_text::lines);
        let lines = failing.chain(bound.skipped.iter().cloned()).collect();
        results.add(Case::new(
            "ledger",
            "binding",
            bound.outcome().into(),
            lines,
        ));
    }
}
