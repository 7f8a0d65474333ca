//! Guards and bound tests.

mod bind;
mod changes;
mod fixtures;
mod mainline;
mod moves;
mod obstacles;
mod retractions;
mod revisions;
mod run;
mod specs;
mod strictness;
mod team;

use serde_json::Value;

use crate::sandbox::{Dir, Run};

const CART: &str = "tests/test_cart.py";
const TOTAL: &str = "tests/test_cart.py::test_total";
const TAX: &str = "tests/test_cart.py::test_tax";

const SPEC_FILE: &str = "guards/window.guard.yaml";
const WINDOW: &str = "window-follows-retention";
const SPEC: &str = "\
name: window-follows-retention
stepOrigin: 12
invariantKind: equals-sweep
sweepVariable: DAYS
sweepValues: [7, 30]
pathologyShape: it stays 30
correctShape: it equals DAYS
";

/// A Python file with a test for each name, which expects that number.
fn python(tests: &[(&str, u32)]) -> String {
    let test =
        |(name, n): &(&str, u32)| format!("def test_{name}():\n    assert {name}() == {n}\n\n");
    tests.iter().map(test).collect()
}

/// A repository with `TOTAL` and `TAX`, committed and bound at seq 1 and 2.
fn shop() -> Dir {
    let repo = Dir::ledger();
    repo.write(CART, python(&[("total", 10), ("tax", 2)]));
    repo.commit_all("Add the cart");
    guard(&repo, &["bind", "tests"])
        .ok()
        .says("2 new bindings, 0 already present");
    repo
}

fn guard(dir: &Dir, args: &[&str]) -> Run {
    dir.meta(&[&["guard"], args].concat())
}

fn verify(dir: &Dir, options: &[&str]) -> Run {
    dir.meta(&[&["verify"], options].concat())
}

/// Asserts how `verify` exits, and that it finds just these guards, with these statuses.
#[track_caller]
fn expect(dir: &Dir, options: &[&str], code: i32, guards: &[(&str, &str)]) -> Value {
    let report = verify(dir, &[&["--json"], options].concat())
        .exits(code)
        .json();
    assert_eq!(report["ok"], code == 0);
    assert_eq!(report["chain"]["ok"], true);
    let bindings = &report["bindings"];
    let mut found: Vec<_> = (bindings["guards"].as_array().unwrap().iter())
        .map(|guard| {
            (
                guard["name"].as_str().unwrap(),
                guard["status"].as_str().unwrap(),
            )
        })
        .collect();
    let mut guards = guards.to_vec();
    found.sort_unstable();
    guards.sort_unstable();
    assert_eq!(found, guards);
    assert_eq!(bindings["total"], guards.len());
    for status in ["intact", "approved", "drifted", "missing"] {
        let count = guards.iter().filter(|guard| guard.1 == status).count();
        assert_eq!(bindings[status], count, "{status} in {bindings}");
    }
    bindings.clone()
}

/// The payloads of one kind, newest first.
fn payloads(repo: &Dir, kind: &str) -> Vec<Value> {
    let entries = repo
        .meta(&["log", "--kind", kind, "--json"])
        .ok()
        .json_lines();
    entries
        .iter()
        .map(|entry| entry["payload"].clone())
        .collect()
}

fn delete(repo: &Dir, file: &str) {
    std::fs::remove_file(repo.path.join(file)).unwrap();
}
