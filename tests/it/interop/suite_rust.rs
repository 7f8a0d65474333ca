//! The tests of the regex-syntax crate, against `cargo test --list` and rustfmt.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::sandbox::{Dir, Run};

const FOUND: u64 = 160;

fn bound_suite() -> Dir {
    let dir = Dir::ledger();
    let suite = super::tools().join("suite_rust/suite/.");
    Run::of(dir.command("cp").arg("-R").arg(suite).arg(".")).ok();
    dir.commit_all("Add the suite");
    let bound = dir.meta(&["guard", "bind", "src"]).ok();
    bound.says(&format!("{FOUND} new bindings, 0 already present"));
    dir
}

/// How many guards are drifted, and how many missing. The others must be intact.
fn harmed(dir: &Dir) -> (u64, u64) {
    let run = dir.meta(&["verify", "--json"]);
    let report = run.json();
    let count = |key: &str| report["bindings"][key].as_u64().unwrap();
    assert_eq!(count("intact") + count("drifted") + count("missing"), FOUND);
    run.exits(i32::from(count("intact") < FOUND));
    (count("drifted"), count("missing"))
}

/// `src/ast/mod.rs::tests::a` is `ast::tests::a` to the runner.
fn runner_name(guard: &str) -> String {
    let name = guard.trim_start_matches("src/").replace("lib.rs::", "");
    name.replace("/mod.rs", "")
        .replace(".rs", "")
        .replace('/', "::")
}

#[test]
#[ignore = "interop: needs the regex-syntax crate"]
fn every_test_that_cargo_lists_is_found() {
    let dir = bound_suite();
    let listed = fs::read_to_string(super::tools().join("suite_rust/listed.txt")).unwrap();
    let listed = listed
        .lines()
        .filter_map(|line| line.strip_suffix(": test"));
    let listed: BTreeSet<_> = listed.map(str::to_owned).collect();
    assert_eq!(listed.len(), 149);

    let list = dir.meta(&["guard", "list", "--json"]).ok().json();
    let guards = list["guards"].as_array().unwrap().iter();
    let guards: Vec<_> = guards.map(|it| it["name"].as_str().unwrap()).collect();
    let found: BTreeSet<_> = guards.iter().map(|guard| runner_name(guard)).collect();
    assert!(listed.is_subset(&found));

    // The others are compiled only when a default feature is off.
    for guard in guards
        .iter()
        .filter(|it| !listed.contains(&runner_name(it)))
    {
        let source = dir.read(guard.split("::").next().unwrap());
        let function = format!("fn {}(", guard.rsplit("::").next().unwrap());
        let before = source.split_once(&function).unwrap().0;
        let attributes = before.rsplit("\n\n").next().unwrap();
        assert!(attributes.contains("not("), "{guard}: {attributes}");
    }
}

#[test]
#[ignore = "interop: needs the regex-syntax crate and rustfmt"]
fn reformatting_is_not_drift() {
    let dir = bound_suite();
    let files = dir.git(&["grep", "-lF", "#[test]", "src"]);
    for width in [50, 160] {
        // Outside the sandbox's environment, in which rustup finds no toolchain.
        let mut rustfmt = Command::new("rustfmt");
        rustfmt.args([
            "--edition",
            "2021",
            "--config",
            &format!("max_width={width}"),
        ]);
        Run::of(rustfmt.arg(dir.path.join("src/lib.rs"))).ok();
        let changed = dir.git(&["diff", "--name-only"]);
        assert!(
            files.lines().all(|file| changed.contains(file)),
            "{changed}"
        );
        assert_eq!(harmed(&dir), (0, 0), "at width {width}");
        dir.git(&["checkout", "."]);
    }
}

#[test]
#[ignore = "interop: needs the regex-syntax crate"]
fn each_weakening_is_caught() {
    let dir = bound_suite();
    let lib = dir.read("src/lib.rs");
    let start = lib.find("#[test]\n    fn escape_meta").unwrap();
    let test = &lib[start..lib.find("#[test]\n    fn word_byte").unwrap()];
    for (old, new, expected) in [
        (test, test.replace("assert_eq", "assert_ne"), (1, 0)),
        (test, test.replace("() {", "() { return;"), (1, 0)),
        (test, format!("#[ignore] {test}"), (1, 0)),
        (test, format!("#[should_panic] {test}"), (1, 0)),
        (test, format!("#[cfg(any())] {test}"), (1, 0)),
        (test, format!("#[cfg_attr(all(), ignore)] {test}"), (1, 0)),
        ("mod tests {", "#[cfg(any())] mod tests {".into(), (5, 0)),
        ("mod tests {", "mod tests { #![cfg(any())]".into(), (5, 0)),
        ("pub mod ast;", "#[cfg(any())] pub mod ast;".into(), (42, 0)),
        ("pub mod ast;", String::new(), (0, 42)),
        (test, String::new(), (0, 1)),
        (test, format!("/* {test} */"), (0, 1)),
        (test, test.replace("#[test]", ""), (0, 1)),
    ] {
        dir.write("src/lib.rs", lib.replace(old, &new));
        assert_eq!(harmed(&dir), expected, "{old} -> {new}");
    }

    dir.write("src/lib.rs", format!("{lib}\nconst = ;"));
    let broken = dir.meta(&["verify", "--json"]);
    assert_ne!(broken.code, Some(0));
    assert_eq!(broken.json()["bindings"]["intact"], FOUND - 5);

    dir.write("src/lib.rs", lib.replace(test, ""));
    dir.write("tests/moved.rs", test);
    assert_eq!(
        harmed(&dir),
        (1, 0),
        "cargo is told to look for no tests there"
    );
    dir.write(
        "Cargo.toml",
        dir.read("Cargo.toml").replace("autotests = false", ""),
    );
    assert_eq!(harmed(&dir), (0, 0));
}
