//! `--format junit` and `--format github`.

use super::*;
use crate::sandbox::Run;

const TOTAL: &str = "tests/test_cart.py::test_total";

fn with_format(dir: &Dir, command: &[&str], format: &str) -> Run {
    dir.meta(&[command, &["--format", format]].concat())
}

/// Asserts the exit code in every format, and each case's name and element.
#[track_caller]
fn expect(dir: &Dir, command: &[&str], code: i32, cases: &[(&str, &str)]) -> Vec<String> {
    for format in ["text", "json"] {
        with_format(dir, command, format).exits(code);
    }
    let junit = with_format(dir, command, "junit").exits(code);
    assert!(junit.stdout.starts_with("<?xml"), "{junit}");
    assert!(junit.stdout.ends_with("</testsuites>\n"), "{junit}");
    let found = junit.stdout.split("<testcase ").skip(1).map(|case| {
        let name = case.split('"').nth(3).unwrap();
        let element = case.split('<').nth(1).unwrap();
        (name, element.split([' ', '>']).next().unwrap())
    });
    assert_eq!(found.collect::<Vec<_>>(), cases, "{junit}");

    let github = with_format(dir, command, "github").exits(code);
    let lines = github.stdout.lines().filter(|line| line.starts_with("::"));
    let annotations: Vec<_> = lines.map(str::to_owned).collect();
    let not_passed = cases.iter().filter(|(_, element)| *element != PASSED);
    assert_eq!(annotations.len(), not_passed.count(), "{github}");
    annotations
}

const PASSED: &str = "system-out";

#[track_caller]
fn assert_starts(annotation: &str, start: &str) {
    assert!(annotation.starts_with(start), "{annotation}");
}

#[test]
fn what_holds_passes() {
    let repo = shop();
    let cases = [("chain", PASSED), (TOTAL, PASSED), ("window", PASSED)];
    expect(&repo, &["verify"], 0, &cases);
    expect(&repo, &["guard", "run"], 0, &[("window", PASSED)]);
    expect(&repo, &["check"], 0, &[("catalog", PASSED)]);
}

#[test]
#[ignore = "slow"]
fn a_finding_points_at_its_line_from_any_folder() {
    let repo = shop();
    expect_total(&repo, 41);
    repo.write("window.sh", "echo 30");
    repo.write("b.sh", counts(3));
    for dir in [&repo, &repo.at("deep/er")] {
        let cases = [("chain", PASSED), (TOTAL, "failure"), ("window", PASSED)];
        assert_starts(
            &expect(dir, &["verify"], 1, &cases)[0],
            "::error file=tests/test_cart.py,line=3,title=Failed%3A tests/test_cart.py%3A%3Atest_total::",
        );
        assert_starts(
            &expect(dir, &["guard", "run"], 1, &[("window", "failure")])[0],
            "::error file=guards/window.guard.yaml,line=2,title=Failed%3A window::window: violated%0A",
        );
        assert_starts(
            &expect(dir, &["check"], 1, &[("catalog", "failure")])[0],
            "::error file=config/sources.yaml,line=3,title=Failed%3A catalog::catalog: divergent",
        );
    }
}

#[test]
#[ignore = "slow"]
fn what_was_not_checked_is_an_error() {
    let repo = shop();
    repo.write("b.sh", "exit 1");
    expect(&repo, &["check"], 3, &[("catalog", "error")]);
    repo.write("window.sh", "exit 1");
    expect(&repo, &["guard", "run"], 3, &[("window", "error")]);
    std::fs::remove_file(repo.path.join(SPEC)).unwrap();
    assert_starts(
        &expect(&repo, &["guard", "run"], 3, &[("window", "error")])[0],
        "::error file=guards/window.guard.yaml,title=Not checked%3A window::MISSING",
    );
}

#[test]
#[ignore = "slow"]
fn what_an_option_excuses_does_not_pass() {
    let repo = shop();
    repo.write("b.sh", "exit 1");
    let lenient = ["check", "--fail-on", "finding"];
    let annotations = expect(&repo, &lenient, 0, &[("catalog", "skipped")]);
    assert_starts(&annotations[0], "::warning file=config/sources.yaml,");

    expect_total(&repo, 41);
    repo.commit_all("Drift on main");
    let cases = [("chain", PASSED), (TOTAL, "skipped"), ("window", PASSED)];
    expect(&repo, &["verify", "--base", "main"], 0, &cases);
    let cases = [
        ("chain", PASSED),
        ("bindings", "error"),
        (TOTAL, "error"),
        ("window", PASSED),
    ];
    expect(&repo, &["verify", "--base", "unfetched"], 3, &cases);
}

#[test]
fn a_command_that_ends_early_reports_why() {
    let repo = Dir::repo();
    expect(&repo, &["guard", "run"], 3, &[("guard run", "error")]);
    expect(
        &repo,
        &["guard", "run", "--no-record"],
        3,
        &[("guard run", "error")],
    );
    expect(&repo, &["check"], 2, &[("check", "error")]);
    expect(&Dir::empty(), &["verify"], 2, &[("verify", "error")]);
    repo.write("config/sources.yaml", "objects: {}");
    expect(&repo, &["check", "--no-record"], 3, &[("check", "error")]);

    let shallow = shop().clone_to("shallow", &["--depth=1", "--no-single-branch"]);
    for dir in [&repo, &shallow] {
        let junit = with_format(dir, &["verify"], "junit").exits(3);
        junit.says("<error message=").never_says(PASSED);
    }
}

#[test]
fn json_conflicts_only_with_another_format() {
    let repo = shop();
    for command in [
        &["verify", "--json"][..],
        &["check", "--json"],
        &["guard", "run", "--json"],
    ] {
        assert!(with_format(&repo, command, "json").ok().json().is_object());
        let refused = with_format(&repo, command, "junit").exits(2);
        assert_eq!(refused.says("--json").stdout, "");
    }
}

#[test]
fn an_annotation_escapes_its_file_and_its_message() {
    let repo = Dir::ledger();
    let spec = "name: odd\ninvariantKind: equals\ninvariantExpected: 1\nrun: [sh, odd.sh]\n";
    repo.write("a,b%0A.guard.yaml", spec);
    repo.write("odd.sh", "echo '100%0A' >&2; exit 1");
    let annotation = &expect(&repo, &["guard", "run"], 3, &[("odd", "error")])[0];
    assert_starts(annotation, "::error file=a%2Cb%250A.guard.yaml,line=1,");
    assert!(annotation.contains("100%250A"), "{annotation}");
}

#[test]
fn a_finding_exits_1_although_its_verdict_is_lost() {
    let breaks_writes = "rm -r .git/objects; touch .git/objects";
    for (command, script, output, code) in [
        (&["check"][..], "b.sh", counts(3), 1),
        (&["check"], "b.sh", counts(5), 2),
        (&["guard", "run"], "window.sh", "echo 30".to_owned(), 1),
        (&["guard", "run"], "window.sh", "echo 7".to_owned(), 2),
    ] {
        let repo = shop();
        repo.write(script, format!("{breaks_writes}; {output}"));
        let run = with_format(&repo, command, "junit").exits(code);
        run.says("error: ")
            .says("errors=\"1\"")
            .never_says("recorded the");
    }
}

#[test]
fn sarif_and_the_job_summary_keep_markup_as_text() {
    let repo = shop_full_of_markup();
    repo.write(
        TESTS,
        "import cart\n\ndef test_total():\n    assert '[a](b) | <img> {0} @team'\n",
    );
    let log = with_format(&repo, &["verify"], "sarif").exits(1).json();
    let result = &log["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        (
            &place["artifactLocation"]["uri"],
            &place["region"]["startLine"]
        ),
        (&json!(TESTS), &json!(3))
    );
    assert!(
        result["message"]["text"]
            .as_str()
            .unwrap()
            .contains(r"\[a\](b) | <img> {{0}}"),
        "{log}"
    );
    let unchecked = with_format(&repo, &["check"], "sarif").exits(3).json();
    assert_eq!(
        unchecked["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );

    let mut command = repo.command(crate::sandbox::BINARY);
    command.env("GITHUB_STEP_SUMMARY", "summary.md");
    Run::of(command.args(["verify", "--format", "github"])).exits(1);
    let summary = repo.read("summary.md");
    assert!(
        summary.contains("| failed | weakened |") && summary.contains("guard approve"),
        "{summary}"
    );
    assert!(
        ["[a]", "<img", "@team"]
            .iter()
            .all(|it| !summary.contains(it)),
        "{summary}"
    );
}
