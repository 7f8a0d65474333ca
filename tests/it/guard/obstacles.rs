//! A test that its runner no longer runs is not intact, and one that was never in doubt stays so.

use serde_json::json;

use crate::sandbox::Dir;
use crate::tamper::Chain;

const TEST: &str = "def test_a():\n    assert f(1) == 1\n";
const HOOK: &str = "def pytest_collection_modifyitems(items):\n    items[:] = [it for it in items if 'slow' not in it.keywords]\n";

fn bound(files: &[(&str, &str)]) -> Dir {
    let repo = Dir::ledger();
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit_all("Add tests");
    repo.meta(&["guard", "bind", "tests"]).ok();
    repo
}

#[test]
fn a_new_hook_needs_an_approval_and_then_lands() {
    let repo = bound(&[("tests/test_a.py", TEST)]);
    repo.git(&["switch", "-qc", "pr"]);
    repo.write("tests/conftest.py", HOOK);
    repo.commit_all("Leave out slow tests");
    let check = ["verify", "--base", "main"];
    let failed = repo.meta(&check).exits(1);
    failed.says("pytest_collection_modifyitems in tests/conftest.py can skip it");
    repo.meta(&["guard", "approve", "tests", "--reason", "slow"])
        .ok();
    repo.meta(&check).ok();

    repo.write(
        "tests/conftest.py",
        HOOK.replace("'slow' not in", "'slow' in"),
    );
    repo.meta(&check).exits(1);
    repo.git(&["checkout", "-q", "."]);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "pr"]);
    repo.meta(&["guard", "bind", "tests"])
        .ok()
        .says("1 rebound");
    assert_eq!(
        repo.meta(&["verify", "--json"]).ok().json()["bindings"]["intact"],
        1
    );
}

#[test]
fn a_hook_that_was_there_may_be_reformatted_moved_or_removed() {
    let repo = bound(&[("tests/test_a.py", TEST), ("tests/conftest.py", HOOK)]);
    repo.git(&["rm", "-q", "tests/conftest.py"]);
    repo.meta(&["verify"]).ok();
    repo.write(
        "conftest.py",
        format!("# Why.\n{}", HOOK.replace('\'', "\"")),
    );
    repo.meta(&["verify"]).ok();
}

#[test]
fn a_binding_that_lists_no_obstacles_is_held_to_those_of_its_time() {
    let files = [("tests/test_a.py", TEST), ("tests/conftest.py", HOOK)];
    let made = bound(&files).meta(&["show", "1", "--json"]).ok().json();
    let mut payload = made["payload"].clone();
    assert_ne!(
        payload.as_object_mut().unwrap().remove("obstacles"),
        Some(json!([]))
    );
    let mut chain = Chain::with_claims(0);
    chain.push("test-bound", payload);
    chain.commits[1].replace("test-bound 1", "test-bound 1: tests/test_a.py::test_a");
    let repo = chain.repo();
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.meta(&["verify"]).ok();
    repo.commit_all("Add tests");
    repo.meta(&["verify"]).ok();
    repo.write("conftest.py", "collect_ignore = ['tests']\n");
    repo.commit_all("Ignore them");
    repo.meta(&["verify"])
        .exits(1)
        .says("collect_ignore in conftest.py");
}

#[test]
fn a_copy_that_stood_beside_a_test_does_not_take_its_place() {
    let repo = bound(&[("tests/test_a.py", TEST), ("examples/test_a.py", TEST)]);
    repo.git(&["rm", "-q", "tests/test_a.py"]);
    repo.meta(&["verify"]).exits(1).says("MISSING");
    repo.commit_all("Drop the test");
    repo.commit_all("Go on");
    repo.meta(&["verify"]).exits(1).says("MISSING");
    repo.meta(&["verify", "--base", "HEAD~2"]).exits(1);
    repo.write("tests/test_b.py", TEST);
    repo.meta(&["verify"]).ok();
}

#[test]
fn a_move_out_of_the_runners_sight_is_a_finding() {
    let repo = bound(&[
        ("Cargo.toml", "[package]\nname = \"a\"\n"),
        ("tests/a.rs", "#[test]\nfn a() { assert!(f()); }\n"),
        ("tests/a.test.js", "it('a', () => { f() });\n"),
    ]);
    for (from, to, code) in [
        ("tests/a.rs", "tests/b.rs", 0),
        ("tests/a.rs", "benches/a.rs", 1),
        ("tests/a.rs", "tests/.a.rs", 1),
        ("tests/a.test.js", "tests/b.spec.js", 0),
        ("tests/a.test.js", "tests/a_test.js", 1),
    ] {
        repo.write(to, repo.read(from));
        repo.git(&["rm", "-q", from]);
        repo.meta(&["verify"]).exits(code);
        repo.git(&["reset", "-q", "--hard"]);
        repo.git(&["clean", "-qfd"]);
    }
}

#[test]
fn a_named_body_is_part_of_its_test_under_the_second_scheme() {
    let text = "function check() { f(1) }\nit('a', check);\n";
    let repo = bound(&[("tests/a.test.js", text)]);
    let entry = repo.meta(&["show", "1", "--json"]).ok().json();
    assert_eq!(entry["payload"]["scheme"], "javascript-2");
    repo.write("tests/a.test.js", text.replace("f(1)", ""));
    repo.meta(&["verify"])
        .exits(1)
        .says("- function check() { f(1) }");
}

#[test]
fn bind_names_the_files_that_look_like_tests_and_gave_none() {
    let repo = bound(&[
        ("tests/test_a.py", TEST),
        ("tests/test_made.py", "globals().update(make_tests())\n"),
        ("tests/helpers.py", "def make_tests(): pass\n"),
    ]);
    let again = ["guard", "bind", "tests"];
    repo.meta(&again)
        .ok()
        .says("tests/test_made.py looks like a test file");
    let report = repo.meta(&[&again[..], &["--json"]].concat()).ok().json();
    assert_eq!(report["withoutTests"], json!(["tests/test_made.py"]));
}
