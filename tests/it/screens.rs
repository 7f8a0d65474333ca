//! Whole screens, their length at scale, and hints that are pasted.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::{Dir, Run};
use crate::status::{checked, declare, hold};
use crate::tamper::Chain;

/// `git meta WORDS`, with both streams in the order that a terminal shows.
fn terminal(dir: &Dir, words: &str, code: i32) -> String {
    let line = format!("git meta {words} 2>&1");
    Run::of(dir.command("sh").args(["-c", &line]))
        .exits(code)
        .stdout
}

/// Several commands and their screens.
fn session(dir: &Dir, commands: &[(&str, i32)]) -> String {
    let show = |&(words, code): &(&str, i32)| {
        format!("$ git meta {words}\n{}\n", terminal(dir, words, code))
    };
    commands.iter().map(show).collect()
}

/// `count` tests, of which those from `weak` on are loosened.
fn suite(count: usize, weak: usize) -> String {
    let sign = |n| if n < weak { "==" } else { ">=" };
    (0..count)
        .map(|n| format!("def test_{n}():\n\tassert f({n}) {} {n}\n\n", sign(n)))
        .collect()
}

fn bound(count: usize) -> Dir {
    let dir = Dir::ledger();
    dir.write("tests/test_a.py", suite(count, count));
    dir.commit_all("Add tests");
    let screen = terminal(&dir, "guard bind tests", 0);
    assert!(screen.lines().count() <= 40, "{screen}");
    dir
}

#[test]
fn help() {
    assert_snapshot!(terminal(&Dir::empty(), "-h", 0));
}

#[test]
fn guards() {
    let dir = bound(3);
    dir.write("tests/test_a.py", suite(2, 1));
    assert_snapshot!(session(
        &dir,
        &[
            ("verify", 1),
            ("guard list", 1),
            ("guard bind tests", 1),
            ("status", 1),
            ("guard approve tests/test_a.py::test_1 --reason looser", 0),
            ("guard retire tests/test_a.py::test_2 --reason obsolete", 0),
            ("verify", 0),
        ]
    ));
}

#[test]
fn specs() {
    let dir = Dir::ledger();
    for (name, output) in [("fixed", "$DAYS"), ("regressed", "30")] {
        let spec = json!({
            "name": name, "invariantKind": "equals-sweep", "sweepVariable": "DAYS",
            "sweepValues": [7, 30], "run": ["sh", "-c", format!("echo {output}")],
            "stepOrigin": 1, "pathologyShape": "it stays 30", "correctShape": "it equals DAYS",
        });
        dir.write(&format!("{name}.guard.json"), spec.to_string());
    }
    assert_snapshot!(session(&dir, &[("guard bind", 0), ("guard run", 1)]));
}

#[test]
fn objects() {
    let dir = Dir::ledger();
    declare(&dir, json!({}));
    hold(&dir, 5, 3);
    assert_snapshot!(session(&dir, &[("status", 3), ("check", 1)]));
}

/// The age is real, so only the time of day is hidden.
#[test]
fn an_old_verdict() {
    let screen = terminal(&checked(json!({}), &[(100, false)]), "status", 1);
    let (before, after) = screen.split_once(" since ").unwrap();
    assert_snapshot!(format!(
        "{before} since [time]{}",
        &after["2026-01-31 23:59".len()..]
    ));
}

#[test]
fn a_refused_push() {
    let dir = bound(2);
    let server = dir.sibling("server.git");
    server.git(&["init", "-q", "--bare", "-b", "main"]);
    server.meta(&["hooks", "install", "--server"]).ok();
    server.git(&["config", "meta.guardBranch", "main"]);
    dir.git(&["push", &server.url(), "main", "meta-ledger"]);
    dir.write("tests/test_a.py", suite(2, 1));
    dir.commit_all("Loosen a test");
    let push = dir.try_git(&["push", &server.url(), "main"]).exits(1);
    let told = push
        .stderr
        .lines()
        .filter_map(|it| it.strip_prefix("remote: "));
    assert_snapshot!(Vec::from_iter(told.map(str::trim_end)).join("\n"));
}

#[test]
#[ignore = "slow"]
fn two_thousand_tests_fit_a_screen_however_many_fail() {
    let dir = bound(2000);
    dir.write("tests/test_a.py", suite(2000, 1999));
    for words in ["verify", "guard bind tests", "guard list", "status"] {
        let screen = terminal(&dir, words, 1);
        assert!(screen.lines().count() <= 40, "{screen}");
        assert!(
            screen.starts_with("DRIFTED: tests/test_a.py::test_1999 "),
            "{screen}"
        );
        assert!(screen.contains(" at tests/test_a.py:5998"), "{screen}");
    }
    let all = terminal(&dir, "verify --all", 1);
    assert_eq!(all.matches("INTACT: ").count(), 1999);

    dir.write("tests/test_a.py", suite(1000, 0));
    for words in ["verify", "guard bind tests", "guard list", "status"] {
        let screen = terminal(&dir, words, 1);
        assert!(screen.lines().count() <= 100, "{screen}");
        assert!(screen.contains(" more; --all lists them\n"), "{screen}");
        assert!(
            screen.contains("MISSING: 1,000 guards in tests/test_a.py\n"),
            "{screen}"
        );
    }
    let json = dir.meta(&["verify", "--json"]).exits(1).json();
    assert_eq!(json["bindings"]["guards"].as_array().unwrap().len(), 2000);
}

#[test]
#[ignore = "slow"]
fn check_counts_what_passes_and_stops_at_a_screenful() {
    let dir = Dir::ledger();
    dir.write("a.csv", "id,n\n1,1\n");
    dir.write("copy.csv", "id,n\n1,1\n");
    dir.write("b.csv", "id,n\n1,2\n");
    let (mut objects, mut sources) = (json!({}), Vec::new());
    for n in 0..60 {
        let object = format!("o{n:02}");
        objects[&object] = json!({});
        for (copy, path) in ["a.csv", if n < 30 { "copy.csv" } else { "b.csv" }]
            .iter()
            .enumerate()
        {
            let config = json!({"path": path});
            sources.push(json!({"name": format!("{object}-{copy}"), "object": object, "kind": "csv", "config": config}));
        }
    }
    dir.write(
        "config/sources.yaml",
        json!({"objects": objects, "sources": sources}).to_string(),
    );
    for words in ["check", "status"] {
        let screen = terminal(&dir, words, 1);
        assert!(screen.lines().count() <= 100, "{screen}");
        assert!(screen.lines().next().unwrap().contains("o30"), "{screen}");
        assert!(
            screen.contains("objects: 30 failed, 30 passed\n") && !screen.contains("o29"),
            "{screen}"
        );
        let names_the_column = screen.contains("  columns whose values differ: n\n");
        assert_eq!(names_the_column, words == "check", "{screen}");
        let all = terminal(&dir, &format!("{words} --all"), 1);
        assert!(all.contains("o29") && all.contains("o59"), "{all}");
    }
}

#[test]
fn log_shows_the_newest_hundred() {
    let dir = crate::status::imported(&Chain::with_claims(149));
    let lines = |args: &[&str]| dir.meta(args).ok().stdout.lines().count();
    dir.meta(&["log"])
        .ok()
        .says("50 older entries not shown; --all lists them");
    assert_eq!(lines(&["log"]), 100);
    assert_eq!(lines(&["log", "-n", "120"]), 120);
    assert_eq!(lines(&["log", "--all"]), 150);
    assert_eq!(lines(&["log", "--json"]), 150);
}

#[test]
fn the_command_for_the_server_protects_this_ledger() {
    for (words, code) in [("hooks install", 0), ("hooks status", 3)] {
        let dir = Dir::repo();
        dir.git(&["config", "meta.ref", "audit"]);
        let server = dir.sibling("server.git");
        server.git(&["init", "-q", "--bare"]);
        let screen = terminal(&dir, words, code);
        let command = screen.split('`').find(|it| it.ends_with("--server"));
        Run::of(server.command("sh").args(["-c", command.unwrap()]))
            .ok()
            .says("hook for refs/heads/audit ");
    }
}

#[test]
fn a_hint_runs_as_it_is_printed() {
    let dir = Dir::empty();
    let repo = dir.at("my shop");
    repo.git(&["init", "-q"]);
    repo.set_identity("Test");
    let aimed =
        |words: &str, code| terminal(&dir, &format!("-C 'my shop' --ref audit {words}"), code);
    let paste = |screen: String, after: &str| {
        let hint = screen.lines().find_map(|line| line.split_once(after));
        let hint = hint.unwrap_or_else(|| panic!("{screen}")).1;
        Run::of(dir.command("sh").args(["-c", hint])).ok();
    };
    paste(aimed("guard list", 3), "to start one: ");
    repo.write("test_a.py", suite(1, 1));
    aimed("guard bind test_a.py", 0);
    repo.write("test_a.py", suite(1, 0));
    let report = aimed("report -o page.html", 1);
    assert!(
        report.contains("`git -C 'my shop' meta --ref audit verify`"),
        "{report}"
    );
    paste(aimed("verify", 1), "if it is meant: ");
    aimed("verify", 0);
    assert_eq!(
        repo.git(&["for-each-ref", "--format=%(refname)", "refs/heads"]),
        "refs/heads/audit"
    );
}
