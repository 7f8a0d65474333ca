//! A write starts git's maintenance when it is due, and only then.

use std::time::Duration;

use crate::sandbox::{Dir, Run};

/// Appends, and tells whether that started `git maintenance`.
fn append_maintains(repo: &Dir) -> bool {
    let trace = repo.path.join(".git/trace");
    std::fs::write(&trace, "").unwrap();
    let mut append = repo.command(crate::sandbox::BINARY);
    Run::of(
        append
            .args(["append", "claim", "{}"])
            .env("GIT_TRACE", &trace),
    )
    .ok();
    repo.read(".git/trace")
        .contains("maintenance run --auto --quiet")
}

fn packs(repo: &Dir) -> String {
    let counts = repo.git(&["count-objects", "-v"]);
    counts
        .lines()
        .find_map(|line| line.strip_prefix("packs: "))
        .unwrap()
        .to_owned()
}

fn with_two_packs() -> Dir {
    let repo = Dir::ledger();
    let batch = "{\"kind\":\"claim\",\"payload\":{}}\n".repeat(20);
    for _ in 0..2 {
        repo.meta_with_input(&["append", "--batch", "-"], &batch)
            .ok();
    }
    repo
}

#[test]
fn too_many_packs_are_joined_unless_that_is_turned_off() {
    let repo = with_two_packs();
    repo.git(&["config", "gc.autoDetach", "false"]);
    repo.git(&["config", "gc.autoPackLimit", "2"]);
    assert!(!append_maintains(&repo));
    repo.git(&["config", "gc.autoPackLimit", "1"]);
    for (key, off) in [("maintenance.auto", "false"), ("gc.auto", "0")] {
        repo.git(&["config", key, off]);
        assert!(!append_maintains(&repo), "{key}");
        repo.git(&["config", "--unset", key]);
    }
    assert!(append_maintains(&repo));
    assert_eq!(packs(&repo), "1");
    assert!(!append_maintains(&repo));
    repo.meta(&["verify"]).ok();
}

#[test]
fn too_many_loose_objects_are_packed() {
    let repo = Dir::ledger();
    repo.git(&["config", "gc.autoDetach", "false"]);
    repo.git(&["config", "gc.auto", "256"]);
    // The newest gits have another strategy by default, which ignores gc.auto.
    repo.git(&["config", "maintenance.strategy", "gc"]);
    // Git samples the ids that start with 17, as these blobs' do.
    for content in ["263\n", "410\n"] {
        repo.write("blob", content);
        assert!(repo.git(&["hash-object", "-w", "blob"]).starts_with("17"));
    }
    assert!(append_maintains(&repo));
    assert_ne!(packs(&repo), "0");
    repo.meta(&["verify"]).ok();
}

#[test]
fn maintenance_runs_on_after_the_write_has_returned() {
    let repo = with_two_packs();
    repo.git(&["config", "gc.autoPackLimit", "1"]);
    repo.meta(&["append", "claim", "{}"]).ok();
    let joined = (0..1200).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        packs(&repo) == "1"
    });
    assert!(joined);
    repo.meta(&["verify"]).ok();
}
