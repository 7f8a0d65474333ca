//! Remotes that are renamed, added again, or reached through git's rewriting of URLs.

use super::forks::{add_test, fork_of};
use super::*;

#[test]
#[ignore = "slow"]
fn a_head_outside_the_branches_survives_any_number_of_renames() {
    let Team { ann, server, .. } = Team::new();
    ann.git(&["config", "meta.ref", "refs/meta/ledger"]);
    ann.meta(&["init"]).ok();
    publish(&ann, "one");
    ann.git(&["remote", "rename", "origin", "second"]);
    ann.meta(&["fetch"]).ok();
    ann.git(&["remote", "rename", "second", "third"]);
    server.git(&["update-ref", "refs/meta/ledger", "refs/meta/ledger~"]);
    ann.meta(&["fetch"]).exits(1).says("history-rewritten");
}

#[test]
#[ignore = "slow"]
fn a_mirror_keeps_its_entries_when_its_remote_is_renamed() {
    let server = Team::new().server;
    let mirror = server.clone_to("mirror.git", &["--mirror"]);
    claim(&mirror, "mirror's");
    mirror.git(&["remote", "rename", "origin", "upstream"]);
    mirror.git(&["remote", "update", "--prune"]);
    mirror.meta(&["verify"]).ok();
    mirror.meta(&["push"]).ok();
    assert_eq!(claims(&server), ["first", "mirror's"]);
}

#[test]
#[ignore = "slow"]
fn a_remote_that_is_added_again_has_lost_nothing_until_it_says_so() {
    let Team { ann, server, .. } = Team::new();
    ann.git(&["remote", "remove", "origin"]);
    // Some file systems keep times to the second.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    ann.git(&["remote", "add", "origin", &server.url()]);
    ann.git(&["fetch", "-q", "origin", "main"]);
    ann.meta(&["verify"]).ok();
    set_tip(&server, "meta-ledger~");
    ann.meta(&["fetch"]).exits(1).says("history-rewritten");
}

#[test]
#[ignore = "slow"]
fn an_alias_is_the_place_that_it_stands_for() {
    let Team { ann, bob, server } = Team::new();
    let fork = fork_of(&server);
    ann.git(&[
        "config",
        &format!("url.{}.pushInsteadOf", fork.url()),
        &server.url(),
    ]);
    publish(&ann, "for the fork");
    ann.meta(&["fetch"]).ok();
    assert_eq!(fork.tip(), ann.tip());

    bob.git(&[
        "config",
        &format!("url.{}.insteadOf", server.url()),
        "work:",
    ]);
    bob.git(&["remote", "set-url", "origin", "work:"]);
    set_tip(&server, "meta-ledger~");
    bob.meta(&["fetch"]).exits(1).says("history-rewritten");
}

#[test]
#[ignore = "slow"]
fn the_hints_for_a_push_url_that_has_gone_its_own_way_can_be_run() {
    let Team { ann, bob, server } = Team::new();
    let fork = fork_of(&server);
    bob.git(&["remote", "set-url", "--push", "origin", &fork.url()]);
    claim(&bob, "unpushed");
    add_test(&ann, "new");
    publish(&fork.clone_to("other", &[]), "another's");
    bob.meta(&["push"]).ok();
    bob.git(&["pull", "-q"]);
    let stale = bob.meta(&["verify"]).exits(3).never_says("@push --theirs");
    follow_hint(&bob, &stale, "git config --unset-all").ok();
    bob.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_copy_of_a_clone_still_sees_the_ledger_deleted() {
    let Team { ann, server, .. } = Team::new();
    ann.set_identity("later");
    let copy = ann.sibling("copy");
    Run::of(ann.command("cp").args(["-Rp", "."]).arg(&copy.path)).ok();
    server.git(&["update-ref", "-d", crate::tamper::LEDGER]);
    copy.git(&["fetch", "-q", "--prune"]);
    copy.meta(&["verify"]).exits(1).says("history-rewritten");
}
