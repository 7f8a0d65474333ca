//! A file that does not parse matters only if a runner collects it.

use super::*;

const BROKEN: &str = "#[test]\nfn test( { it(";

/// How `guard bind .` ends in a shop that also has these files.
fn bind_with(broken: &str, others: &[(&str, &str)]) -> (Dir, Run) {
    let repo = shop();
    repo.write("Cargo.toml", "[package]\nname = \"shop\"\n");
    repo.write(broken, BROKEN);
    for (path, text) in others {
        repo.write(path, text);
    }
    let run = guard(&repo, &["bind", "."]);
    (repo, run)
}

#[test]
#[ignore = "slow"]
fn a_fixture_is_passed_over_unless_it_is_named() {
    let reader = (
        "tests/read.rs",
        "const A: &str = include_str!(\"ui/bad.rs\");",
    );
    for (path, others) in [
        ("tests/fixtures/bad.rs", &[][..]),
        ("tests/ui/bad.rs", &[reader]),
        (
            "tests/fixtures/a/src/lib.rs",
            &[("tests/fixtures/a/Cargo.toml", "[package]")],
        ),
        ("test/fixtures/bad.js", &[]),
        ("src/__tests__/__fixtures__/bad.ts", &[]),
        ("tests/fixtures/bad.py", &[]),
    ] {
        let (repo, run) = bind_with(path, others);
        run.ok().never_says("NOT BOUND");
        verify(&repo, &[]).ok().never_says(path);
        guard(&repo, &["bind", path]).exits(2).says(path);
    }
}

#[test]
#[ignore = "slow"]
fn a_file_that_a_runner_may_collect_is_reported() {
    let target = "[package]\n[[test]]\nname = \"a\"\npath = \"tests/more/a.rs\"\n";
    for (path, others) in [
        ("tests/bad.rs", &[][..]),
        ("tests/fixtures/main.rs", &[]),
        ("tests/fixtures/mod.rs", &[("tests/a.rs", "mod fixtures;")]),
        (
            "tests/more/b.rs",
            &[("tests/a.rs", "#[path = \"more/b.rs\"]\nmod b;")],
        ),
        ("tests/more/a.rs", &[("Cargo.toml", target)]),
        (
            "tests/member/src/lib.rs",
            &[("tests/member/Cargo.toml", "[package]")],
        ),
        ("test/unit/bad.js", &[]),
        ("test/fixtures/bad.test.js", &[]),
        ("tests/fixtures/test_bad.py", &[]),
    ] {
        bind_with(path, others).1.exits(3).says(path);
    }
}

#[test]
fn a_bound_test_is_never_a_fixture() {
    let (repo, path) = (shop(), "test/fixtures/a.js");
    repo.write(path, "it('a', () => { check(1); });\n");
    guard(&repo, &["bind", "test"]).ok().says("1 new binding,");
    repo.write(path, BROKEN);
    verify(&repo, &[]).exits(1).says("DRIFTED");
    guard(&repo, &["bind", "test"]).exits(1);
}
