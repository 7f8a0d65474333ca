//! Ledgers that arrive by `git clone` and `git fetch`.

use super::*;
use crate::tamper::LEDGER;

/// A repository with code on `main` and three entries in its ledger.
fn origin() -> Dir {
    let origin = written(2);
    origin.commit_all("Start");
    origin
}

/// Runs the `git fetch` that a message advises.
#[track_caller]
fn follow_advice(clone: &Dir, message: &str) {
    let start = message.find("git fetch").expect(message);
    let command = message[start..].split(['`', '\n']).next().unwrap();
    crate::sandbox::Run::of(clone.command("sh").args(["-c", command])).ok();
}

#[test]
fn a_clone_reads_the_remote_ledger_and_its_first_write_makes_the_branch() {
    let origin = origin();
    let clone = origin.clone_to("clone", &[]);
    assert_eq!(whole(&clone, &[])["entries"], 3);
    assert_eq!(
        clone.meta(&["export"]).ok().stdout,
        origin.meta(&["export"]).stdout
    );
    clone.meta(&["init"]).ok();
    assert_eq!(clone.git(&["for-each-ref", LEDGER]), "");

    assert_eq!(claim(&clone, "mine")["seq"], 3);
    assert_eq!(clone.git(&["rev-parse", "meta-ledger~"]), origin.tip());
    assert_eq!(
        clone.git(&["rev-parse", "origin/meta-ledger"]),
        origin.tip()
    );
}

#[test]
fn of_local_and_remote_the_one_that_contains_the_other_counts() {
    let origin = origin();
    let clone = origin.clone_to("clone", &[]);
    claim(&clone, "ahead");
    assert_eq!(whole(&clone, &[])["entries"], 4);

    clone.git(&["push", "-q", "origin", "meta-ledger"]);
    claim(&origin, "further ahead");
    clone.git(&["fetch", "-q"]);
    assert_eq!(whole(&clone, &[])["entries"], 5);
    assert_eq!(claim(&clone, "on top")["seq"], 5);
    whole(&clone, &[]);
}

#[test]
fn when_they_diverge_the_local_one_counts_with_a_note() {
    let origin = origin();
    let clone = origin.clone_to("clone", &[]);
    claim(&clone, "mine");
    claim(&origin, "theirs");
    claim(&origin, "theirs too");
    clone.git(&["fetch", "-q"]);
    for _ in 0..2 {
        clone
            .meta(&["verify"])
            .ok()
            .says(", 4 entries")
            .says("unpushed")
            .says("unread");
    }
    clone.meta(&["log"]).ok().says("mine").never_says("theirs");
    assert_eq!(claim(&clone, "mine too")["seq"], 4);
}

#[test]
fn a_remote_that_was_reset_is_found_though_the_local_branch_is_whole() {
    let origin = origin();
    let clone = origin.clone_to("clone", &[]);
    claim(&clone, "mine");
    whole(&clone, &[]);
    origin.git(&["update-ref", LEDGER, "meta-ledger~"]);
    clone.git(&["fetch", "-q"]);
    assert_eq!(violations(&clone, &[]), ["history-rewritten@2"]);
}

#[test]
fn a_shallow_ledger_is_unverified_until_the_advised_fetch() {
    let clone = origin().clone_to("clone", &["--depth=1", "--no-single-branch"]);
    clone.meta(&["verify", "--quick"]).exits(3);
    clone.meta(&["export"]).exits(3);
    let run = clone.meta(&["verify"]).exits(3).says("verdict: UNVERIFIED");
    follow_advice(&clone, &run.never_says("bad-genesis").to_string());
    assert_eq!(whole(&clone, &[])["entries"], 3);
}

#[test]
fn a_checkout_without_the_ledger_is_unverified_until_the_advised_fetch() {
    let clone = origin().clone_to("clone", &["--depth=1"]);
    assert_eq!(
        clone.meta(&["verify", "--json"]).exits(3).json()["ok"],
        false
    );
    let run = clone.meta(&["verify"]).exits(3).says("verdict: UNVERIFIED");
    follow_advice(&clone, &run.to_string());
    assert_eq!(whole(&clone, &[])["entries"], 3);
}
