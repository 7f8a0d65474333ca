//! Users' text stays text in a terminal, and in the log of GitHub Actions.

use super::*;
use crate::sandbox::Run;

/// The lines that the runner would take for commands. No escape may be left either.
#[track_caller]
fn commands(run: &Run) -> Vec<&str> {
    let lines = run.stdout.split('\n').chain(run.stderr.split('\n'));
    let lines = lines.inspect(|line| assert!(!line.contains(char::is_control), "{run}"));
    lines
        .filter(|line| line.trim_start().starts_with("::") || line.contains("##["))
        .collect()
}

#[track_caller]
fn quotes_as_text(run: Run) {
    assert_eq!(commands(&run), [""; 0]);
    run.says(r"##\u005berror]");
}

#[test]
fn a_payload_stays_text_and_keeps_its_value() {
    let repo = Dir::ledger();
    let payload = json!({"summary": "##[error]c \u{1b}[31m", MARKUP: [MARKUP]});
    let line = json!({"kind": "note", "payload": payload}).to_string();
    repo.meta_with_input(&["append", "--batch", "-"], line).ok();
    quotes_as_text(repo.meta(&["log"]).ok());
    quotes_as_text(repo.meta(&["show", "1"]).ok());
    for command in [&["show", "1", "--json"][..], &["log", "-n", "1", "--json"]] {
        let run = repo.meta(command).ok();
        assert_eq!(run.json()["payload"], payload);
        quotes_as_text(run);
    }
    let export = repo.meta(&["export"]).ok().says("##[error]c");
    repo.meta_with_input(&["verify", "--file", "-"], export.stdout)
        .ok();
}

#[test]
#[ignore = "slow"]
fn a_programs_stderr_and_a_tests_source_stay_text() {
    let repo = shop_full_of_markup();
    for command in [&["verify"][..], &["check"], &["guard", "run"]] {
        for format in ["text", "json", "junit"] {
            quotes_as_text(repo.meta(&[command, &["--format", format]].concat()));
        }
        let run = repo.meta(&[command, &["--format", "github"]].concat());
        let ours = commands(&run);
        assert!(
            matches!(ours[..], [only] if only.starts_with("::error file=")),
            "{run}"
        );
        run.never_says("##[");
    }
    quotes_as_text(repo.meta(&["sources"]));
}

#[test]
fn a_name_cannot_start_a_command() {
    let repo = Dir::repo();
    repo.write("config/sources.yaml", "objects: {' ::error::a': {}}");
    let run = repo.meta(&["check", "--no-record"]).exits(3);
    assert_eq!(commands(&run.says(r" :\u003aerror::a")), [""; 0]);
}

#[test]
fn an_error_quotes_an_argument_as_text() {
    let repo = shop();
    for command in [
        &["show"][..],
        &["check"],
        &["log", "-n"],
        &["verify", "--file"],
        &[],
    ] {
        quotes_as_text(repo.meta(&[command, &[MARKUP]].concat()).exits(2));
    }
}
