//! A project as the first release recorded it: its registry, specs and tests, and
//! the ledger that holds their digests. Every later release must find the same.
//!
//! The files end in `.txt` so that no tool reformats or runs them. Never change them.

use std::path::Path;

use serde_json::Value;

use crate::mcp_client::mock_server;
use crate::sandbox::{BINARY, Dir, Run};

fn project() -> Dir {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/project-1");
    let repo = Dir::repo();
    for folder in ["config", "data", "guards", "tests"] {
        for file in frozen.join(folder).read_dir().unwrap() {
            let file = file.unwrap().path();
            let name = file.file_stem().unwrap().display();
            repo.write(&format!("{folder}/{name}"), std::fs::read(&file).unwrap());
        }
    }
    let database = rusqlite::Connection::open(repo.path.join("data/orders.db")).unwrap();
    database
        .execute_batch(&repo.read("data/orders.sql"))
        .unwrap();
    repo.meta(&["import", frozen.join("ledger.jsonl").to_str().unwrap()])
        .ok();
    repo
}

#[test]
fn its_tests_and_specs_are_intact_and_the_specs_still_run() {
    let repo = project();
    repo.meta(&["verify"]).ok().says("8 bound, 8 intact");
    let runs = repo.meta(&["guard", "run", "--json"]).ok().json_lines();
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| &run["status"])),
        ["holds"; 3]
    );
}

#[test]
fn its_verdicts_still_count_for_its_registry() {
    // Not the exit code, which also depends on this machine's clock.
    let status = project().meta(&["status", "--json"]).never_says("warning");
    let status = status.never_says("definition_changed").json();
    let objects = status["objects"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(objects.map(|it| &it["verdict"]["status"])),
        ["coherent"; 3]
    );
    assert_eq!(status["runs"].as_array().unwrap().len(), 3);
}

#[test]
fn its_sources_give_the_recorded_hashes_and_meet_their_pin() {
    let repo = project();
    let recorded = repo
        .meta(&["log", "--kind", "verdict", "--json"])
        .ok()
        .json_lines();
    let mut check = repo.command(BINARY);
    check.args(["check", "--json", "--fail-on", "warning"]);
    let reports = Run::of(check.env("FROZEN_SERVER", mock_server()))
        .ok()
        .json_lines();
    assert_eq!(reports.len(), 3);
    let fingerprints = |report: &Value| -> Vec<Value> {
        let sources = report["sources"].as_array().unwrap().iter();
        sources
            .map(|source| source["fingerprint"].clone())
            .collect()
    };
    for report in reports {
        let mut verdicts = recorded.iter().map(|entry| &entry["payload"]);
        let then = verdicts
            .find(|it| it["object"] == report["object"])
            .unwrap();
        assert_eq!(fingerprints(&report), fingerprints(then));
    }
}
