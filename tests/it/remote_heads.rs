//! What a clone remembers of its remote, when only plain git talks to it.

use crate::sandbox::Dir;

const LEDGER: &str = "refs/heads/meta-ledger";

fn origin_and_clone() -> (Dir, Dir) {
    let origin = Dir::ledger();
    origin.commit_all("code");
    origin.meta(&["append", "claim", "-m", "one"]).ok();
    let clone = origin.clone_to("clone", &[]);
    clone.meta(&["append", "claim", "-m", "two"]).ok();
    clone.git(&["push", "-q", "origin", "meta-ledger"]);
    clone.meta(&["append", "claim", "-m", "three"]).ok();
    (origin, clone)
}

#[test]
fn a_remote_that_was_cut_stops_writers_until_it_is_restored() {
    let (origin, clone) = origin_and_clone();
    origin.git(&["update-ref", LEDGER, "meta-ledger~1"]);
    clone.git(&["fetch", "-q"]);
    clone
        .meta(&["verify"])
        .exits(1)
        .says("history-rewritten at seq 2");
    let refusal = clone.meta(&["append", "claim", "{}"]).exits(1);
    let restore = refusal
        .stderr
        .lines()
        .find_map(|line| line.split_once("back: git "));
    clone.git(&restore.unwrap().1.split(' ').collect::<Vec<_>>());
    clone.meta(&["verify"]).ok();
}

#[test]
fn a_remote_ledger_that_was_deleted_is_a_loss() {
    let (origin, clone) = origin_and_clone();
    origin.git(&["update-ref", "-d", LEDGER]);
    clone.git(&["fetch", "-q", "--prune"]);
    clone.meta(&["verify"]).exits(1).says("history-rewritten");
    clone.git(&["remote", "remove", "origin"]);
    clone.meta(&["verify"]).ok();
}

#[test]
fn another_clones_loss_does_not_cover_unpushed_entries_here() {
    let (origin, clone) = origin_and_clone();
    for _ in 0..3 {
        origin.meta(&["append", "claim", "-m", "elsewhere"]).ok();
    }
    origin.git(&["update-ref", LEDGER, "meta-ledger~3"]);
    origin.meta(&["accept-rewrite", "--reason", "theirs"]).ok();
    clone.git(&["fetch", "-q", "origin", "+meta-ledger:meta-ledger"]);
    clone.meta(&["log"]).exits(1).says("history-rewritten");
    clone
        .meta(&["accept-rewrite", "--reason", "ours"])
        .ok()
        .never_says("already");
}

#[test]
fn a_ledger_that_is_checked_out_is_not_written() {
    let repo = Dir::ledger();
    repo.meta(&["--ref", "main", "init"])
        .exits(2)
        .says("checked out");
    repo.git(&["switch", "-q", "meta-ledger"]);
    repo.meta(&["append", "claim", "{}"])
        .exits(2)
        .says("checked out");
    repo.meta(&["--ref", "audit", "verify"])
        .exits(3)
        .says("git meta --ref audit init");
}
