//! What another copy of the ledger knows is never passed over, and what was cut stays out.

use serde_json::json;

use super::forks::{add_test, fork_of};
use super::*;

const BASE: [&str; 3] = ["verify", "--base", "upstream/main"];

fn contributor(team: &Team, fork: &Dir) -> Dir {
    let clone = fork.clone_to("contributor", &[]);
    clone.git(&["remote", "add", "upstream", &team.server.url()]);
    clone.git(&["fetch", "-q", "upstream"]);
    clone
}

#[test]
#[ignore = "slow"]
fn a_retirement_in_a_fork_does_not_count_for_upstream() {
    let team = Team::new();
    add_test(&team.ann, "kept");
    let clone = contributor(&team, &fork_of(&team.server));
    publish(&clone, "harmless");
    clone.meta(&BASE).ok();
    clone
        .meta(&["guard", "retire", "tests", "--reason", "in the way"])
        .ok();
    clone.meta(&["push"]).ok();
    let run = clone.meta(&BASE).exits(3).says("test_kept");
    follow_hint(&clone, &run, "git meta push").ok();
    clone.meta(&BASE).ok();
}

#[test]
#[ignore = "slow"]
fn an_unpushed_entry_does_not_keep_a_retracted_approval_alive() {
    let Team { ann, bob, .. } = Team::new();
    add_test(&ann, "gone");
    bob.git(&["pull", "-q", "origin", "main"]);
    bob.git(&["rm", "-qr", "tests"]);
    bob.meta(&["fetch"]).ok();
    bob.meta(&["guard", "approve", "tests", "--reason", "obsolete"])
        .ok();
    bob.meta(&["push"]).ok();
    claim(&bob, "unpushed");
    ann.meta(&["fetch"]).ok();
    ann.meta(&["retract", "3", "--reason", "closed"]).ok();
    ann.meta(&["push"]).ok();
    bob.meta(&["verify"]).ok();
    bob.meta(&["fetch"]).ok();
    bob.meta(&["verify"]).exits(3).says("stale");
}

#[test]
#[ignore = "slow"]
fn a_finding_that_only_upstream_has_is_no_pass() {
    let team = Team::new();
    let fork = fork_of(&team.server);
    crate::status::declare(&team.ann, json!({}));
    crate::status::hold(&team.ann, 1, 2);
    team.ann.meta(&["check"]).exits(1);
    team.ann.meta(&["push"]).ok();
    let clone = contributor(&team, &fork);
    clone
        .meta(&["status"])
        .exits(3)
        .says("'upstream' has entries");
    clone.git(&["config", "meta.remote", "origin"]);
    clone.meta(&["status"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_binding_in_a_refused_download_is_not_passed_over() {
    let Team { ann, bob, server } = Team::new();
    add_test(&ann, "new");
    add_stray(&server);
    bob.meta(&["fetch"]).exits(1);
    bob.meta(&["verify"]).exits(3).says("stale");
}

#[test]
#[ignore = "slow"]
fn an_imported_ledger_joins_its_original_without_twins_or_verdicts() {
    let Team { ann, server, .. } = Team::new();
    crate::status::declare(&ann, json!({}));
    crate::status::hold(&ann, 1, 1);
    ann.meta(&["check"]);
    let clone = server.clone_to("single", &["--single-branch"]);
    clone.write("file", ann.meta(&["export"]).ok().stdout);
    clone.meta(&["import", "file"]).ok();
    clone
        .meta(&["push", "--theirs"])
        .ok()
        .says("come from a file");
    assert_eq!(
        (claims(&server), entries(&server, "verdict")),
        (vec!["first".to_owned()], vec![])
    );
}

#[test]
#[ignore = "slow"]
fn what_was_cut_does_not_come_back_from_a_fork() {
    let Team { ann, server, .. } = Team::new();
    publish(&ann, "secret");
    ann.git(&["remote", "add", "fork", &fork_of(&server).url()]);
    set_tip(&server, "meta-ledger~");
    ann.meta(&["fetch"]).exits(1);
    ann.meta(&["accept-rewrite", "--reason", "a leak"]).ok();
    ann.meta(&["push", "fork", "--theirs"])
        .exits(1)
        .says("whose loss");
    assert_eq!(claims(&ann), ["first"]);
}

#[test]
#[ignore = "slow"]
fn the_hints_choose_between_a_fork_and_an_upstream_that_have_parted() {
    let team = Team::new();
    let clone = contributor(&team, &fork_of(&team.server));
    publish(&clone, "the fork's");
    add_test(&team.ann, "new");
    clone.git(&["pull", "-q", "upstream", "main"]);
    clone.git(&["fetch", "-q", "upstream"]);
    let stale = clone.meta(&["verify"]).exits(3);
    let parted = follow_hint(&clone, &stale, "git meta push").exits(1);
    follow_hint(&clone, &parted, "git meta push upstream --theirs").ok();
    clone.meta(&["verify"]).ok();
    clone.meta(&["push"]).ok();
}

#[test]
#[ignore = "slow"]
fn damage_on_a_second_remote_can_be_left_out() {
    let Team { ann, server, .. } = Team::new();
    let fork = fork_of(&server);
    ann.git(&["remote", "add", "fork", &fork.url()]);
    add_stray(&fork);
    let refused = ann.meta(&["fetch", "fork"]).exits(1);
    follow_hint(&ann, &refused, "git meta accept-damage").ok();
    ann.meta(&["push", "fork"]).ok();
    fork.meta(&["verify"]).ok();
}
