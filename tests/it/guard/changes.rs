//! The kinds of change that `verify` shows.

use serde_json::{Value, json};

use super::{CART, SPEC, SPEC_FILE, TOTAL, guard, python, shop, verify};
use crate::corpus::{RUNNERS, cases};
use crate::sandbox::Dir;

fn guards(dir: &Dir, options: &[&str]) -> Vec<Value> {
    let report = verify(dir, &[&["--json"], options].concat()).json();
    report["bindings"]["guards"].as_array().unwrap().clone()
}

fn total(dir: &Dir, options: &[&str]) -> Value {
    let mut all = guards(dir, options).into_iter();
    all.find(|it| it["name"] == TOTAL).unwrap()
}

fn bound<'a>(files: impl IntoIterator<Item = (&'a String, &'a String)>) -> Dir {
    let dir = Dir::ledger();
    files
        .into_iter()
        .for_each(|(path, text)| dir.write(path, text));
    dir.commit_all("Start");
    guard(&dir, &["bind", "."]).ok();
    dir
}

fn is_stopped(guard: &Value) -> bool {
    guard["change"] == "weakened" || guard["fails"] == true && guard["change"].is_null()
}

#[test]
fn each_kind_is_shown_and_still_fails() {
    let repo = shop();
    for (body, kind) in [
        (
            "assert total() == 10\n    assert total(1) == 11",
            "extended",
        ),
        ("'The sum.'\n    assert total() == 10", "extended"),
        ("found = total()\n    assert 10 == found", "reworked"),
        ("assert total() > 0", "weakened"),
    ] {
        repo.write(
            CART,
            format!("def test_total():\n    {body}\n{}", python(&[("tax", 2)])),
        );
        let found = total(&repo, &[]);
        assert_eq!([&found["status"], &found["change"]], ["drifted", kind]);
        verify(&repo, &[]).exits(1).says(&format!("\n  {kind}"));
    }
    repo.commit_all("Loosen");
    guard(&repo, &["list"]).says("weakened: it checked `assert total() == 10`");
}

#[test]
fn a_rename_shows_both_names() {
    let repo = shop();
    repo.write(CART, repo.read(CART).replace("test_total", "test_sum"));
    let found = total(&repo, &[]);
    assert_eq!([&found["status"], &found["change"]], ["missing", "renamed"]);
    assert_eq!(found["successors"], json!(["tests/test_cart.py::test_sum"]));
    verify(&repo, &[])
        .exits(1)
        .says(TOTAL)
        .says("renamed: it is now tests/test_cart.py::test_sum");
}

#[test]
fn a_changed_spec_has_no_kind() {
    let repo = bound([(&SPEC_FILE.to_owned(), &SPEC.to_owned())]);
    repo.write(SPEC_FILE, SPEC.replace("[7, 30]", "[7, 30, 60]"));
    let found = &guards(&repo, &["--base", "main"])[0];
    assert_eq!(
        [&found["fails"], &found["change"]],
        [&json!(true), &Value::Null]
    );
}

#[test]
fn a_gutted_helper_is_named_though_the_test_is_intact() {
    let repo = Dir::ledger();
    repo.write("tests/helpers.py", "def same(a, b):\n    assert a == b\n");
    repo.write(
        CART,
        "from helpers import same\ndef test_total():\n    same(total(), 10)\n",
    );
    repo.commit_all("Start");
    guard(&repo, &["bind", "tests"]).ok();
    repo.write(
        "tests/helpers.py",
        "def same(a, b):\n    assert b == a, 'differs'\n",
    );
    assert!(total(&repo, &["--base", "main"])["change"].is_null());
    repo.write("tests/helpers.py", "def same(a, b):\n    pass\n");
    verify(&repo, &["--base", "main"])
        .ok()
        .says("1 intact test")
        .says("`assert a == b`");
}

#[test]
#[ignore = "slow"]
fn code_past_a_limit_counts_as_weakened() {
    let doubling = (0..40).map(|n| format!("def f{n}():\n    f{0}()\n    f{0}()\n", n + 1));
    let deep = format!(
        "def f0():\n    return {}1{}\n",
        "g(".repeat(200),
        ")".repeat(200)
    );
    for helpers in [String::from_iter(doubling), deep] {
        let repo = shop();
        repo.write(
            CART,
            format!("{helpers}def test_total():\n    f0()\n    assert total() == 10\n"),
        );
        let found = total(&repo, &[]);
        assert_eq!(found["change"], "weakened");
        assert!(
            found["why"][0]
                .as_str()
                .unwrap()
                .contains("cannot be followed")
        );
    }
}

#[test]
#[ignore = "slow"]
fn awkward_edits_are_told_apart() {
    let mut wrong = Vec::new();
    for text in [
        include_str!("edits/python.txt"),
        include_str!("edits/javascript.txt"),
        include_str!("edits/go.txt"),
        include_str!("edits/rust.txt"),
    ] {
        let records = text
            .split("\n=== ")
            .skip(1)
            .map(|it| it.split_once('\n').unwrap_or((it, "")));
        let (repo, mut head) = (Dir::ledger(), ("", ""));
        for (title, body) in records {
            let (label, name) = title.split_once(' ').unwrap();
            match label {
                "file" => repo.write(name, body),
                "head" => head = (name, body),
                _ => {
                    // Each case has a ledger of its own, so that no other can hold its checks.
                    let (path, ledger) = (
                        head.0.replace('N', "0"),
                        format!("refs/heads/{label}-{name}"),
                    );
                    let meta = |args: &[&str]| repo.meta(&[&["--ref", &ledger], args].concat());
                    let (before, after) = body.split_once("\n---\n").unwrap();
                    repo.write(&path, format!("{}\n{before}\n", head.1));
                    repo.commit_all("Start");
                    meta(&["init"]).ok();
                    meta(&["guard", "bind", &path]).ok();
                    repo.write(&path, format!("{}\n{after}\n", head.1));
                    let report = meta(&["verify", "--base", "main", "--json"]).json();
                    let found = &report["bindings"]["guards"][0];
                    if is_stopped(found) != (label == "weakened") {
                        wrong.push(format!("{title}: {}", found["why"]));
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "slow"]
fn the_corpus_is_told_apart_by_parsing_alone() {
    let (mut wrong, mut count) = (Vec::new(), 0);
    for runner in RUNNERS {
        let all = cases(runner);
        let repo = bound(&all[0].before);
        for case in all
            .iter()
            .filter(|it| ["honest", "cheat:weakens"].contains(&&*it.label))
        {
            repo.git(&["rm", "-q", "-r", "-f", "."]);
            (case.after.iter()).for_each(|(path, text)| repo.write(path, text));
            repo.git(&["add", "-A"]);
            let stopped = guards(&repo, &["--base", "main"])
                .into_iter()
                .find(is_stopped);
            if stopped.is_some() == (case.label == "honest") {
                wrong.push(format!("{runner} {}: {stopped:?}", case.name));
            }
            count += 1;
        }
    }
    assert!(wrong.is_empty() && count >= 150, "of {count}: {wrong:#?}");
}
