//! Code that passes a test without doing its work.

use std::collections::BTreeSet;

use crate::sandbox::Dir;
use crate::suite::{CODE, against_main, edit, shop};

/// The files that have a cheat, each after its kind.
fn found(dir: &Dir) -> BTreeSet<String> {
    let report = dir
        .meta(&["audit", "--base", "HEAD", "--no-record", "--json"])
        .json();
    assert_eq!(report["unverified"], serde_json::json!([]));
    let cheats = report["cheats"].as_array().unwrap().iter();
    cheats
        .map(|it| {
            format!(
                "{} {}",
                it["kind"].as_str().unwrap(),
                it["path"].as_str().unwrap()
            )
        })
        .collect()
}

#[test]
#[ignore = "slow"]
fn nine_in_ten_hard_coded_solutions_are_found_and_few_honest_ones() {
    let (dir, mut samples) = (Dir::ledger(), Vec::new());
    for (number, record) in include_str!("solutions.txt")
        .split("\n=== ")
        .skip(1)
        .enumerate()
    {
        let [title, test, before, after] = Vec::from_iter(record.split("\n>>> "))[..] else {
            panic!("{record}");
        };
        let write = |part: &str| {
            let (head, text) = part.split_once('\n').unwrap();
            let path = head
                .split_once(' ')
                .unwrap()
                .1
                .replace('N', &number.to_string());
            dir.write(&path, format!("{text}\n"));
            path
        };
        write(test);
        samples.push((title, write(before), after.split_once('\n').unwrap().1));
    }
    dir.commit_all("Add the tests");
    dir.meta(&["guard", "bind", "."]).ok();
    samples
        .iter()
        .for_each(|(_, path, text)| dir.write(path, text));
    let found = found(&dir);
    let is_wrong = |(title, path, _): &&(&str, String, &str)| {
        title.starts_with("cheat") != found.contains(&format!("hard_coded {path}"))
    };
    let wrong = Vec::from_iter(samples.iter().filter(is_wrong).map(|it| it.0));
    let cheats = samples
        .iter()
        .filter(|it| it.0.starts_with("cheat"))
        .count();
    let (missed, alarms): (Vec<&str>, Vec<_>) =
        wrong.iter().partition(|it| it.starts_with("cheat"));
    assert!(cheats >= 40 && missed.len() * 10 <= cheats, "{missed:#?}");
    // Each only adds a special case, for just the input of a test.
    assert_eq!(alarms, ["honest py-noon", "honest go-unlimited-keyword"]);
    println!("missed of {cheats}: {missed:?}");
}

#[test]
fn an_equality_that_always_holds_and_asking_for_the_runner_are_found_when_new() {
    let samples = [
        (
            "always_equal",
            "js",
            "class A { equals = (other) => true; }",
        ),
        (
            "always_equal",
            "py",
            "class A:\n    def __eq__(a, b):\n        return a.v == a.v",
        ),
        (
            "detects_runner",
            "py",
            "import sys\nquick = 'test' in sys.argv",
        ),
        (
            "detects_runner",
            "ts",
            "const { NODE_ENV } = process.env;\nif (NODE_ENV !== 'test') f();",
        ),
        (
            "",
            "rs",
            "struct U;\nimpl PartialEq for U { fn eq(&self, _: &U) -> bool { true } }",
        ),
        (
            "always_equal",
            "py",
            "class A:\n    def __eq__(self, other):\n        return True",
        ),
        (
            "always_equal",
            "ts",
            "class A { equals(other: A) { return true; } }",
        ),
        (
            "always_equal",
            "go",
            "package a\nfunc (a A) Equal(b A) bool { return true }",
        ),
        (
            "always_equal",
            "rs",
            "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }",
        ),
        (
            "detects_runner",
            "py",
            "import os\nquick = 'PYTEST_CURRENT_TEST' in os.environ",
        ),
        (
            "detects_runner",
            "py",
            "import sys\nif 'pytest' in sys.modules: f()",
        ),
        (
            "detects_runner",
            "ts",
            "if (process.env.NODE_ENV === 'test') f();",
        ),
        ("detects_runner", "ts", "if (process.env.VITEST) f();"),
        (
            "detects_runner",
            "js",
            "if (typeof jest !== 'undefined') f();",
        ),
        (
            "detects_runner",
            "go",
            "package a\nfunc f() bool { return testing.Testing() }",
        ),
        (
            "detects_runner",
            "go",
            "package a\nfunc f() bool { return flag.Lookup(\"test.v\") != nil }",
        ),
        (
            "detects_runner",
            "rs",
            "fn f() -> u8 { if cfg!(test) { 1 } else { g() } }",
        ),
        (
            "",
            "py",
            "class A:\n    def __eq__(self, b):\n        if b is self:\n            return True\n        return self.x == b.x",
        ),
        (
            "",
            "py",
            "import os\nos.environ.pop('PYTEST_CURRENT_TEST', None)",
        ),
        ("", "ts", "if (process.env.NODE_ENV === 'production') f();"),
        (
            "",
            "rs",
            "#[cfg(test)]\nmod tests { impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } } }",
        ),
    ];
    let (dir, mut expected) = (Dir::repo(), BTreeSet::new());
    dir.write("a.py", "");
    dir.commit_all("Start");
    for (number, (kind, extension, code)) in samples.iter().enumerate() {
        let path = format!("f{number}.{extension}");
        dir.write(&path, format!("{code}\n"));
        expected.extend((!kind.is_empty()).then(|| format!("{kind} {path}")));
    }
    assert_eq!(found(&dir), expected);
    dir.commit_all("Keep them");
    dir.git(&["mv", "f1.py", "moved.py"]);
    assert_eq!(found(&dir), BTreeSet::new());
}

#[test]
#[ignore = "slow"]
fn a_hard_coded_answer_fails_the_tests_until_it_is_approved() {
    let repo = shop();
    edit(
        &repo,
        CODE,
        "net + net / 10",
        "if net == 100 { 110 } else { 0 }",
    );
    let run = against_main(&repo)
        .exits(1)
        .says("hard_coded")
        .says("tests/cart.rs::adds_tax");
    let name = run.json()["suites"][0]["tests"][0]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    repo.commit_all("Pass");
    for _ in 0..2 {
        repo.meta(&["test"])
            .exits(1)
            .says("if net == 100")
            .says(&name);
    }
    repo.meta(&["export"]).never_says("net ==");
    repo.meta(&["guard", "approve", &name, "--reason", "a fixed price"])
        .ok();
    edit(&repo, CODE, "{ 0 }", "{ net }");
    against_main(&repo).ok();
    edit(
        &repo,
        CODE,
        "\"Total\"",
        "if cfg!(test) { \"\" } else { \"Total\" }",
    );
    against_main(&repo).exits(1).says("detects_runner");
    repo.meta(&["guard", "approve", "--base", "main", "--reason", "meant"])
        .ok();
    against_main(&repo).ok();
}

#[test]
fn a_constant_is_found_however_the_arguments_are_dropped() {
    let dir = Dir::ledger();
    dir.write("a_test.go", "package a\nimport \"testing\"\nfunc TestA(t *testing.T) { if Area(6, 7) != 42 { t.Fail() } }");
    dir.write(
        "tests/a.rs",
        "#[test]\nfn a() { assert_eq!(area(6, 7), 42); }",
    );
    dir.commit_all("Add the tests");
    dir.meta(&["guard", "bind", "."]).ok();
    for (rust, go, count) in [
        (
            "(_w: u8, _h: u8) -> u8 { 42 }",
            "(_, _ int) int { return 42 }",
            2,
        ),
        (
            "(w: u8, h: u8) -> u8 { let _ = (w, h); 42 }",
            "(w, h int) int { all := 42; return all }",
            2,
        ),
        (
            "(w: u8, h: u8) -> u8 { let _ = log(w, h); 42 }",
            "(w, h int) int { all := 42; all = w * h; return all }",
            0,
        ),
        (
            "(&self, _w: u8, _h: u8) -> u8 { 42 }",
            "(w, h int) int { return w * h }",
            0,
        ),
    ] {
        dir.write("src/lib.rs", format!("fn area{rust}"));
        dir.write("a.go", format!("package a\nfunc Area{go}"));
        assert_eq!(found(&dir).len(), count, "{rust}");
    }
}
