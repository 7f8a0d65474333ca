//! `git meta test` on a small crate, since cargo is the one runner that is always here.

mod approvals;
mod receipts;
mod results;
mod team;

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Dir, Run};

pub const CODE: &str = "src/lib.rs";
pub const TESTS: &str = "tests/cart.rs";
pub const GOLDEN: &str = "tests/golden/label.txt";
pub const SUITES: &str = "config/suites.yaml";
pub const TOTAL: &str = "tests/cart.rs::adds_tax";
pub const LABEL: &str = "tests/cart.rs::prints_a_label";

/// The sandbox has a home of its own, where rustup finds no toolchain.
pub fn suites(arguments: &[&str]) -> String {
    let cargo = Path::new(env!("CARGO"));
    let run = [&[cargo.to_str().unwrap(), "test", "--offline"], arguments].concat();
    let env =
        json!({"RUSTC": cargo.with_file_name("rustc"), "RUSTDOC": cargo.with_file_name("rustdoc")});
    json!({"version": 1, "suites": {"unit": {"runner": "cargo", "run": run, "env": env}}})
        .to_string()
}

pub fn write_shop(repo: &Dir) {
    repo.write(".gitignore", "target\nCargo.lock\n");
    repo.write(SUITES, suites(&[]));
    repo.write(
        "Cargo.toml",
        "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ndoctest = false\ntest = false\n[profile.dev]\ndebug = false\n",
    );
    repo.write(
        CODE,
        r#"pub fn total(net: u32) -> u32 {
    net + net / 10
}

pub fn label() -> &'static str {
    "Total"
}
"#,
    );
    repo.write(GOLDEN, "Total");
    repo.write(
        TESTS,
        r#"#[test]
fn adds_tax() {
    assert_eq!(shop::total(100), 110);
}

#[test]
fn prints_a_label() {
    let wanted = std::fs::read_to_string("tests/golden/label.txt").unwrap();
    assert_eq!(shop::label(), wanted);
}
"#,
    );
}

/// Its tests are bound, and have a receipt. The branch `work` is checked out.
pub fn shop() -> Dir {
    let repo = Dir::ledger();
    write_shop(&repo);
    repo.commit_all("Open the shop");
    repo.meta(&["test", "--bind"]).ok().says("2 new");
    repo.git(&["checkout", "-q", "-b", "work"]);
    repo
}

#[track_caller]
pub fn edit(repo: &Dir, file: &str, from: &str, to: &str) {
    let text = repo.read(file);
    assert!(text.contains(from), "no {from:?} in {text}");
    repo.write(file, text.replacen(from, to, 1));
}

pub fn refactor(repo: &Dir) {
    let (from, to) = (
        "assert_eq!(shop::total(100),",
        "let gross = shop::total(100);\n    assert_eq!(gross,",
    );
    edit(repo, TESTS, from, to);
}

/// Changes the code and the test's own text.
pub fn raise_tax(repo: &Dir) {
    edit(repo, CODE, "/ 10", "/ 5");
    edit(repo, TESTS, "110", "120");
}

/// Changes the code and a golden file, and no test's text.
pub fn relabel(repo: &Dir, label: &str) {
    edit(
        repo,
        CODE,
        &format!("{:?}", repo.read(GOLDEN)),
        &format!("{label:?}"),
    );
    repo.write(GOLDEN, label);
}

pub fn against_main(repo: &Dir) -> Run {
    repo.meta(&["test", "--base", "main", "--json"])
}

#[track_caller]
pub fn report_on(run: &Run, name: &str) -> Value {
    let report = run.json();
    let mut tests = report["suites"][0]["tests"].as_array().unwrap().iter();
    tests
        .find(|it| it["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {run}"))
        .clone()
}

pub fn squash_into_main(repo: &Dir, branch: &str) {
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--squash", branch]);
    repo.commit_all("Squash");
}
