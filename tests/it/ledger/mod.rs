//! The ledger, as its users meet it.

mod append;
mod bad_input;
mod clones;
mod format;
mod frozen;
mod init;
mod maintenance;
mod reading;
mod rewrites;
mod screens;
mod strictness;
mod tampering;
mod transfer;
mod verify;
mod writing;

use serde_json::Value;

use crate::sandbox::Dir;
use crate::tamper::Chain;

/// The ledger of `tests/fixtures/example.jsonl`, which `docs/format.md` walks through.
const EXAMPLE: &str = include_str!("../../fixtures/example.jsonl");

/// A ledger written by the binary, with the claims `entry 1` to `entry <claims>`.
fn written(claims: u64) -> Dir {
    let repo = Dir::ledger();
    for n in 1..=claims {
        claim(&repo, &format!("entry {n}"));
    }
    repo
}

#[track_caller]
fn claim(repo: &Dir, summary: &str) -> Value {
    let run = repo.meta(&["append", "claim", "-m", summary, "--json"]);
    run.ok().json()
}

/// The entries as plain git holds them, oldest first.
fn entries(repo: &Dir) -> Vec<Value> {
    let commits = Chain::read(repo).commits;
    commits.iter().map(|commit| commit.entry()).collect()
}

fn all_refs(repo: &Dir) -> String {
    repo.git(&["for-each-ref"])
}

fn marks(repo: &Dir) -> String {
    repo.git(&["for-each-ref", "refs/git-meta/"])
}

/// The chain report of a `verify` that must pass.
#[track_caller]
fn whole(repo: &Dir, options: &[&str]) -> Value {
    let run = repo.meta(&[&["verify", "--json"], options].concat());
    let report = run.ok().json();
    assert_eq!(report["ok"], true);
    assert_eq!(report["chain"]["ok"], true);
    assert_eq!(report["chain"]["violations"], serde_json::json!([]));
    report["chain"].clone()
}

/// The findings of a `verify` that must fail, as sorted `type@seq`.
#[track_caller]
fn violations(repo: &Dir, options: &[&str]) -> Vec<String> {
    let run = repo.meta(&[&["verify", "--json"], options].concat());
    let report = run.exits(1).json();
    assert_eq!(report["ok"], false);
    assert_eq!(report["chain"]["ok"], false);
    let found = report["chain"]["violations"].as_array().unwrap().iter();
    let name = |v: &Value| format!("{}@{}", v["type"].as_str().unwrap(), v["seq"]);
    let mut found: Vec<_> = found.map(name).collect();
    found.sort();
    found
}
