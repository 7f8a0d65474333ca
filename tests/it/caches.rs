//! A cache may make a command faster, and never different. In CI none is read, which gives
//! each answer to compare with.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Dir, Run};

fn in_ci(dir: &Dir, args: &[&str], input: &str) -> Run {
    Run::with_input(
        dir.command(BINARY).env("CI", "true").args(args),
        input.as_bytes(),
    )
}

fn cached(repo: &Dir, name: &str) -> PathBuf {
    let mut ledgers = repo.path.join(".git/git-meta/cache").read_dir().unwrap();
    ledgers.next().unwrap().unwrap().path().join(name)
}

const ONE: &str = "def test_one():\n    assert total() == 1\n";
const GO: &str = "package a\nimport \"testing\"\n";

/// Enough bound tests for the caches to be used.
fn many_tests() -> Dir {
    let repo = Dir::ledger();
    let test = |n| format!("def test_{n}():\n    assert f({n})\n");
    repo.write("bulk/test_bulk.py", String::from_iter((0..200).map(test)));
    repo.write("tests/test_one.py", ONE);
    repo.write(
        "go/a_test.go",
        format!("{GO}func TestA(t *testing.T) {{ t.Fail() }}\n"),
    );
    repo.write("Cargo.toml", "[package]\nname = 'a'\n");
    repo.write("src/lib.rs", "mod inner;\n");
    repo.write("src/inner.rs", "#[test]\nfn t() { assert!(f()) }\n");
    repo.write(
        "a.guard.yaml",
        &crate::manual::blocks("docs/guard-specs.md", "yaml")[0],
    );
    repo.write("config/suites.yaml", "suites: {unit: {runner: pytest}}");
    repo.commit_all("Add tests");
    repo.meta(&["guard", "bind", "."]).ok().says("204");
    repo
}

/// Files to write, where an empty text removes one, and whether a guard then fails.
fn edits() -> Vec<(Vec<(&'static str, String)>, bool)> {
    let one = |path, text: &str, fails| (vec![(path, text.to_owned())], fails);
    let hook = "def pytest_collection_modifyitems(items):\n    items.clear()\n";
    let moved = |to| vec![("tests/test_one.py", String::new()), (to, ONE.to_owned())];
    vec![
        one("README.md", "Hello", false),
        one(
            "tests/test_one.py",
            &format!("{ONE}def test_two():\n    assert 2\n"),
            false,
        ),
        one("tests/test_one.py", &ONE.replace("==", ">="), true),
        one(
            "tests/test_one.py",
            &format!("{ONE}def test_one():\n    pass\n"),
            true,
        ),
        one("tests/test_one.py", "def (", true),
        one("tests/test_one.py", "", true),
        one("tests/conftest.py", "import os\n", false),
        one("tests/conftest.py", hook, true),
        one("conftest.py", hook, true),
        one("go/b_test.go", GO, false),
        one(
            "go/c_test.go",
            &format!("{GO}func TestMain(m *testing.M) {{}}\n"),
            true,
        ),
        one("src/lib.rs", "mod inner;\nfn f() {}\n", false),
        one("src/lib.rs", "fn f() {}\n", true),
        one("a.guard.yaml", "", true),
        (moved("moved/test_one.py"), false),
        one("moved/conftest.py", hook, true),
        one("moved/test_one.py", &ONE.replace("==", ">="), true),
        one("README.md", "Goodbye", false),
    ]
}

/// Commits each edit, and takes back those that fail.
fn each_edit(repo: &Dir, mut check: impl FnMut(&str, &str, bool)) {
    for (files, fails) in edits() {
        let old = repo.git(&["rev-parse", "HEAD"]);
        for (path, text) in files {
            match &*text {
                "" => std::fs::remove_file(repo.path.join(path)).unwrap(),
                text => repo.write(path, text),
            }
        }
        check(&old, &repo.commit_all("Edit"), fails);
        if fails {
            repo.git(&["reset", "-q", "--hard", &old]);
        }
    }
}

#[test]
#[ignore = "slow"]
fn verify_says_the_same_from_remembered_tests() {
    let repo = many_tests();
    let args = ["verify", "--json"];
    in_ci(&repo, &args, "").ok();
    repo.meta(&args).ok();
    let file = cached(&repo, "tests");
    let written = || file.metadata().unwrap().modified().unwrap();
    let first = written();
    repo.meta(&args).ok();
    assert_eq!(written(), first, "a second run must parse nothing");

    each_edit(&repo, |_, _, fails| {
        let run = repo.meta(&args).exits(fails.into());
        assert_eq!(run.stdout, in_ci(&repo, &args, "").stdout);
    });
    let edited = std::fs::read(&file)
        .unwrap()
        .into_iter()
        .map(|it| if it == b'1' { b'2' } else { it });
    std::fs::write(&file, Vec::from_iter(edited)).unwrap();
    assert_eq!(repo.meta(&args).ok().stdout, in_ci(&repo, &args, "").stdout);
}

#[test]
#[ignore = "slow"]
fn the_hook_says_the_same_from_a_settled_commit() {
    let repo = many_tests();
    repo.git(&["config", "meta.guardBranch", "main"]);
    let args = ["hooks", "pre-receive"];
    let push = |old: &str, new: &str| format!("{old} {new} refs/heads/main\n");
    let (none, start) = ("0".repeat(40), repo.git(&["rev-parse", "HEAD"]));
    repo.meta_with_input(&args, push(&none, &start)).ok();

    let mut shortcuts = 0;
    each_edit(&repo, |old, new, fails| {
        // Only a comparison of all guards writes this file.
        let _ = std::fs::remove_file(cached(&repo, "tests"));
        let run = repo
            .meta_with_input(&args, push(old, new))
            .exits(fails.into());
        shortcuts += usize::from(!cached(&repo, "tests").exists());
        assert_eq!(run.stderr, in_ci(&repo, &args, &push(old, new)).stderr);
        repo.meta(&["append", "claim", "-m", "the ledger moves too"])
            .ok();
    });
    assert_eq!(shortcuts, 6);

    let settled = repo.git(&["rev-parse", "HEAD"]);
    // The same tree as the settled one, with a history in which the moved test was a copy.
    repo.write("tests/test_one.py", ONE);
    repo.commit_all("Copy the test back");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    let input = push(&settled, &repo.git(&["rev-parse", "HEAD"]));
    assert_eq!(
        repo.meta_with_input(&args, &input).code,
        in_ci(&repo, &args, &input).code
    );

    repo.git(&["reset", "-q", "--hard", &settled]);
    repo.write("config/suites.yaml", "suites: {}");
    let new = repo.commit_all("Drop the suite");
    repo.meta_with_input(&args, push(&settled, &new))
        .exits(1)
        .says("the suite 'unit'");

    // A test that was bound since the commit was settled.
    repo.git(&["reset", "-q", "--hard", &settled]);
    repo.write("tests/test_new.py", ONE.replace("1", "2"));
    let added = repo.commit_all("Add a test");
    repo.meta_with_input(&args, push(&settled, &added)).ok();
    repo.meta(&["guard", "bind", "tests"]).ok();
    repo.meta_with_input(&args, push(&added, &settled))
        .exits(1)
        .says("test_new.py");
}

fn claims(repo: &Dir, count: usize) {
    let line = format!("{}\n", json!({"kind": "claim", "payload": {}}));
    repo.meta_with_input(&["append", "--batch", "-"], line.repeat(count))
        .ok();
}

fn timeless(run: Run) -> Value {
    let mut all = run.json();
    all["objects"][0]["verdict"]["ageSeconds"].take();
    json!([
        run.code,
        all["objects"],
        all["bindings"],
        all["chain"]["checkpoint"]
    ])
}

#[test]
#[ignore = "slow"]
fn status_of_a_long_ledger_skips_only_what_it_does_not_go_by() {
    let repo = Dir::ledger();
    repo.write("tests/test_one.py", ONE);
    let source =
        |name: &str| crate::check::source(name, "csv", json!({"path": format!("{name}.csv")}));
    crate::check::declare(&repo, json!({}), &[source("a"), source("b")]);
    repo.write("a.csv", "id,n\n1,1\n");
    repo.meta(&["guard", "bind", "--unmerged", "tests"]).ok();
    for (rows, code) in [("1,2", 1), ("1,1", 0), ("1,3", 1)] {
        repo.write("b.csv", format!("id,n\n{rows}\n"));
        repo.meta(&["check"]).exits(code);
        claims(&repo, 1700);
    }
    repo.write(
        "config/ledger.checkpoint",
        repo.meta(&["checkpoint", "--unsigned"]).ok().stdout,
    );
    repo.meta(&["verify"]).ok();
    let agrees = |code| {
        let args = ["status", "--json"];
        let quick = repo.meta(&args).exits(code);
        assert!(quick.json()["chain"]["checkedAfter"].is_u64(), "{quick}");
        let full = in_ci(&repo, &args, "");
        assert!(full.json()["chain"]["checkedAfter"].is_null());
        assert_eq!(timeless(quick), timeless(full));
    };
    agrees(1);
    let sections = |page: Run| {
        let start = page.stdout.find("<section id=\"guards\"").unwrap();
        (
            page.stdout.matches("<rect").count(),
            page.stdout[start..].to_owned(),
        )
    };
    assert_eq!(
        sections(repo.meta(&["report"])),
        sections(in_ci(&repo, &["report"], ""))
    );
    repo.meta(&["retract", "3404", "--reason", "a typo"]).ok();
    claims(&repo, 300);
    agrees(3);

    // What was found of one history says nothing of another.
    repo.git(&["update-ref", "refs/heads/meta-ledger", "meta-ledger~400"]);
    repo.git(&["update-ref", "-d", "refs/git-meta/heads/meta-ledger/seen"]);
    repo.meta(&["verify", "--quick"])
        .exits(1)
        .says("does not extend the checkpoint");
}
