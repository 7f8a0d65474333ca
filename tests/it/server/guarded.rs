//! The rules for a branch that `meta.guardBranch` names.

use serde_json::json;

use super::{GUARD, Site, TESTS, commit_test};
use crate::tamper::{Chain, LEDGER};

fn guarded() -> Site {
    let site = Site::empty();
    site.server.git(&["config", "meta.guardBranch", "main"]);
    site.with_guard()
}

fn rebind(site: &Site) {
    let rebind = ["guard", "bind", "--rebind", GUARD, "--reason", "tax"];
    site.clone.meta(&rebind).ok();
}

#[test]
fn a_deleted_guard_is_refused_on_that_branch_only_until_approved() {
    let site = guarded();
    site.clone.git(&["rm", "-q", TESTS]);
    site.clone.commit_all("Drop the test");
    site.refuses(&["main"]).says("MISSING").says(GUARD);
    site.accepts(&["main:topic"]);
    let approve = ["guard", "approve", GUARD, "--reason", "no cart"];
    site.clone.meta(&approve).ok();
    site.refuses(&["main"]).says(GUARD);
    site.clone.meta(&["push"]).ok();
    site.accepts(&["main"]);
}

#[test]
fn a_rewind_to_before_a_guard_is_refused() {
    let push = guarded().refuses(&["+main~1:refs/heads/main"]);
    push.says("MISSING").says(GUARD);
}

#[test]
fn deleting_the_branch_is_refused() {
    let push = guarded().refuses(&[":main"]);
    push.says("would delete a guarded branch");
}

#[test]
fn a_change_passes_together_with_its_rebind() {
    let site = guarded();
    commit_test(&site.clone, "total() == 48");
    site.refuses(&["main"])
        .says("DRIFTED")
        .says(GUARD)
        .says("== 48");
    rebind(&site);
    site.accepts(&["--atomic", "main", LEDGER]);
    site.server.meta(&["verify"]).ok();
}

#[test]
fn another_name_for_the_branch_is_no_way_round() {
    let site = guarded();
    let alias = ["symbolic-ref", "refs/heads/master", "refs/heads/main"];
    site.server.git(&alias);
    commit_test(&site.clone, "True");
    site.refuses(&["main:master"]).says("DRIFTED");
}

#[test]
fn a_damaged_ledger_vouches_for_no_guard_even_as_it_grows() {
    let site = guarded();
    let mut chain = Chain::read(&site.clone);
    chain.push("claim", json!({"n": 1}));
    chain.commits[2].edit(|entry| entry["payload"]["n"] = json!(2));
    chain.write(&site.server);
    site.clone.commit_all("More code");
    site.refuses(&["main"]).says("guards are unknown");
    chain.push("claim", json!({"n": 3}));
    site.refuses(&["main", &site.offer(&chain)])
        .says("guards are unknown");
}

/// Git would refuse the ledger's ref, and still move the branch.
#[test]
fn a_rebind_that_lost_a_race_excuses_nothing() {
    let site = guarded();
    let (old_main, old_tip) = (site.clone.git(&["rev-parse", "main"]), site.clone.tip());
    commit_test(&site.clone, "True");
    rebind(&site);
    site.accepts(&["main:topic", "meta-ledger:refs/heads/side"]);
    let (new_main, new_tip) = (site.clone.git(&["rev-parse", "main"]), site.clone.tip());
    let push = format!("{old_main} {new_main} refs/heads/main\n{old_tip} {new_tip} {LEDGER}\n");
    let hook = || {
        let mut hook = site
            .server
            .command(site.server.path.join("hooks/pre-receive"));
        crate::sandbox::Run::with_input(hook.env("GIT_DIR", "."), push.as_bytes())
    };
    hook().ok();
    site.server.meta(&["append", "claim", "-m", "first"]).ok();
    hook().exits(1).says("moved during this push");
}

#[test]
fn the_branch_may_be_guarded_under_its_other_name() {
    let site = guarded();
    let alias = ["symbolic-ref", "refs/heads/master", "refs/heads/main"];
    site.server.git(&alias);
    site.server.git(&["config", "meta.guardBranch", "master"]);
    site.refuses(&["+main~1:refs/heads/main"]).says("MISSING");
}

#[test]
fn a_name_that_differs_from_the_branch_only_in_case_is_refused() {
    let push = guarded().refuses(&["main:refs/heads/Main"]);
    push.says("only in case");
}

#[test]
fn a_guard_that_the_server_cannot_check_stops_the_branch() {
    let site = guarded();
    let mut chain = Chain::read(&site.clone);
    let mut binding = chain.commits[1].entry()["payload"].take();
    binding["scheme"] = json!("python-99");
    chain.push("test-bound", binding);
    chain.commits[2].replace("\n\n", &format!(": {GUARD}\n\n"));
    site.accepts(&[&site.offer(&chain)]);
    site.clone.commit_all("More code");
    site.refuses(&["main"]).says("later release");
}

#[test]
fn a_pattern_for_a_branch_is_an_error_and_not_a_guard_of_nothing() {
    let site = guarded();
    site.server
        .git(&["config", "meta.guardBranch", "release/*"]);
    site.server
        .meta(&["hooks", "status"])
        .exits(2)
        .says("no patterns");
    site.refuses(&["main:release/1"])
        .says("'release/*' is not a branch's name");
}

#[test]
fn a_retracted_approval_lets_nothing_through() {
    let site = guarded();
    site.clone.git(&["rm", "-q", TESTS]);
    site.clone.commit_all("Drop the test");
    let approve = ["guard", "approve", GUARD, "--reason", "no cart"];
    for command in [&approve[..], &["retract", "2", "--reason", "closed"]] {
        site.clone.meta(command).ok();
        site.clone.meta(&["push"]).ok();
    }
    site.refuses(&["main"]).says("MISSING").says(GUARD);
    site.clone.meta(&approve).ok();
    site.accepts(&["--atomic", "main", LEDGER]);
}

#[test]
fn a_broken_fixture_is_let_through() {
    let site = guarded();
    site.clone.write("tests/fixtures/bad.rs", "#[test] fn a( {");
    site.clone.commit_all("Add a fixture");
    site.accepts(&["main"]);
}

#[test]
fn where_changes_are_tested_only_a_weakening_is_refused() {
    let site = guarded();
    let set = |value| site.server.git(&["config", "meta.guardChanges", value]);
    commit_test(&site.clone, "40 == total(), 'the total'");
    site.refuses(&["main"]).says("reworked");
    set("lenient");
    let push = site.refuses(&["main"]);
    push.says("meta.guardChanges is 'lenient'");
    set("tested");
    site.accepts(&["main"]);
    commit_test(&site.clone, "total() > 0");
    site.refuses(&["main"]).says("weakened: it checked");
    site.clone.git(&["rm", "-q", TESTS]);
    site.clone.commit_all("Drop the test");
    site.refuses(&["main"]).says("MISSING");
}
