//! Other people's readers of the JUnit report and of the GitHub workflows.

use std::path::Path;

use serde_json::json;

use super::tools;
use crate::ci::shop_full_of_markup;
use crate::sandbox::{Dir, Run};

/// Prints the totals as written, the totals as counted, and the results' text.
const READER: &str = "
import json, sys, junitparser
(suite,) = junitparser.JUnitXml.fromstring(sys.stdin.buffer.read())
written = [suite.tests, suite.failures, suite.errors, suite.skipped]
suite.update_statistics()
counted = [suite.tests, suite.failures, suite.errors, suite.skipped]
text = ''.join(result.text for case in suite for result in case.result)
print(json.dumps([written, counted, text]))
";

#[test]
#[ignore = "interop: needs junitparser"]
fn junitparser_reads_each_report_whatever_it_quotes() {
    let repo = shop_full_of_markup();
    let stderr = r#"\ufffe\uffff ]]></failure><b a="&x;">"#;
    for (command, totals, quoted) in [
        (&["verify"][..], [3, 1, 0, 0], r"\u001b[31m<&"),
        (&["guard", "run"], [1, 0, 1, 0], stderr),
        (&["check"], [1, 0, 1, 0], stderr),
        (&["check", "--fail-on", "finding"], [1, 0, 0, 1], stderr),
        (&["check", "\u{1}\u{ffff}\"<&"], [2, 0, 2, 0], "\"<&"),
        (&["verify", "--ref", "absent"], [2, 0, 2, 0], "no ledger"),
    ] {
        let report = repo.meta(&[command, &["--format", "junit"]].concat());
        let mut python = repo.command(tools().join("junitparser/bin/python"));
        let read = Run::with_input(python.args(["-c", READER]), report.stdout.as_bytes());
        let read = read.ok().json();
        assert_eq!([&read[0], &read[1]], [&json!(totals); 2], "{report}");
        assert!(read[2].as_str().unwrap().contains(quoted), "{report}");
    }
}

#[test]
#[ignore = "interop: needs actionlint and shellcheck"]
fn actionlint_accepts_the_workflows() {
    let dir = Dir::empty();
    let lint = |workflow: &str| {
        let mut command = dir.command(tools().join("actionlint/env/bin/actionlint"));
        command.arg("-shellcheck");
        command.arg(tools().join("shellcheck/bin/shellcheck"));
        Run::with_input(command.arg("-"), workflow.as_bytes())
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &str| std::fs::read_to_string(root.join(path)).unwrap();
    lint(&read(".github/workflows/release.yml")).ok();
    let written = set_up("github").read(".github/workflows/git-meta.yml");
    assert!(written.contains("(cd ./web && pnpm install)"), "{written}");
    for workflow in [
        written,
        read("config/github-actions.yml"),
        read("config/github-actions-check.yml"),
    ] {
        lint(&workflow).ok();
        // Without this, a shellcheck that did not run would look like a pass.
        let unquoted = workflow.replace("git meta fetch", "git meta fetch $REMOTE");
        lint(&unquoted).exits(1).says("SC2086");
    }
}

/// A project in two languages, with the recipe for `host`.
fn set_up(host: &str) -> Dir {
    let repo = Dir::repo();
    repo.write("tests/test_a.py", "def test_a():\n    assert 1\n");
    repo.write(
        "web/package.json",
        r#"{"scripts": {"test": "vitest run"}, "packageManager": "pnpm@10"}"#,
    );
    repo.write("web/a.test.ts", "test('a', () => {});");
    repo.write("config/suites.yaml", "suites: {}");
    repo.meta(&[
        "setup",
        "--ci",
        host,
        "--package",
        "git+https://example.com/a@1",
    ])
    .exits(3);
    repo
}

#[test]
#[ignore = "interop: needs check-jsonschema"]
fn the_other_files_for_ci_pass_their_schemas() {
    let repo = set_up("gitlab");
    let check = |schema: &[&str], file: &str| {
        Run::of(
            repo.command(tools().join("schemas/bin/check-jsonschema"))
                .args(schema)
                .arg(file),
        )
    };
    let gitlab = [
        "--builtin-schema",
        "vendor.gitlab-ci",
        "--data-transform",
        "gitlab-ci",
    ];
    check(&gitlab, ".gitlab-ci.yml").ok();
    check(&gitlab, ".gitlab/git-meta.yml").ok();
    repo.write(
        "wrong.yml",
        repo.read(".gitlab/git-meta.yml")
            .replace("script:", "scripts:"),
    );
    check(&gitlab, "wrong.yml").exits(1);
    let action = concat!(env!("CARGO_MANIFEST_DIR"), "/action.yml");
    check(&["--builtin-schema", "vendor.github-actions"], action).ok();

    let (shop, schema) = (shop_full_of_markup(), tools().join("schemas/sarif.json"));
    let sarif = [
        "--regex-variant",
        "python",
        "--schemafile",
        schema.to_str().unwrap(),
    ];
    for command in [
        &["verify"][..],
        &["check"],
        &["guard", "run"],
        &["test"],
        &["verify", "--base", "HEAD"],
    ] {
        repo.write(
            "log.json",
            shop.meta(&[command, &["--format", "sarif"]].concat())
                .stdout,
        );
        check(&sarif, "log.json").ok();
    }
    repo.write(
        "log.json",
        repo.read("log.json").replace("\"tool\"", "\"tools\""),
    );
    check(&sarif, "log.json").exits(1);
}
