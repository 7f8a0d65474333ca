//! Commits on the ledger's branch that are not sound entries.

use super::*;
use crate::tamper::Chain;

fn accept(clone: &Dir, commit: &str) -> Run {
    clone.meta(&["accept-damage", commit, "--reason", "by mistake"])
}

#[test]
fn a_bad_entry_on_the_remote_moves_nothing_and_cannot_be_excused() {
    let Team { bob, server, .. } = Team::new();
    let mut chain = Chain::read(&server);
    for n in 0..3 {
        chain.push("claim", serde_json::json!({"n": n}));
    }
    chain.commits[3].replace("\"n\":1", "\"n\":9");
    let ids = chain.write(&server);
    let tip = bob.tip();
    bob.meta(&["fetch"]).exits(1).says("hash-mismatch");
    bob.meta(&["push"]).exits(1).says("hash-mismatch");
    accept(&bob, &ids[3]).exits(1);
    accept(&bob, &tip).exits(2);
    assert_eq!(bob.tip(), tip);
    bob.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn the_hint_names_every_stray_and_two_clones_may_follow_it() {
    let team = Team::protected();
    add_stray(&team.server);
    add_stray(&team.server);
    for (clone, summary) in [(&team.ann, "ann's"), (&team.bob, "bob's")] {
        claim(clone, summary);
        let refused = clone.meta(&["fetch"]).exits(1);
        follow_hint(clone, &refused, "git meta accept-damage").ok();
    }
    team.ann.meta(&["push"]).ok();
    team.bob.meta(&["push"]).ok();
    assert_eq!(entries(&team.bob, "damage-accepted").len(), 2);
    team.agrees_on(&["first", "ann's", "bob's"]);
}

#[test]
#[ignore = "slow"]
fn a_commit_that_is_too_large_to_read_can_be_left_out() {
    let team = Team::new();
    let server = &team.server;
    server.write("message", "x".repeat(17 << 20));
    let who = ["-c", "user.name=web", "-c", "user.email=web@example.com"];
    let (tree, tip) = (server.git(&["mktree"]), server.tip());
    let commit = ["commit-tree", &tree, "-p", &tip, "-F", "message"];
    set_tip(server, &server.git(&[&who[..], &commit].concat()));
    let refused = team.bob.meta(&["fetch"]).exits(1).says("limit of 16 MiB");
    follow_hint(&team.bob, &refused, "git meta accept-damage").ok();
    team.bob.meta(&["push"]).ok();
    team.agrees_on(&["first"]);
}

#[test]
fn a_stray_that_plain_git_fetched_can_be_accepted() {
    let team = Team::new();
    let stray = add_stray(&team.server);
    team.bob.git(&["fetch", "-q"]);
    accept(&team.bob, &stray).ok();
    team.bob.meta(&["push"]).ok();
    team.agrees_on(&["first"]);
}

#[test]
fn a_local_stray_stays_behind_in_a_replay() {
    let team = Team::protected();
    let stray = add_stray(&team.bob);
    team.bob.meta(&["push"]).exits(1);
    accept(&team.bob, &stray).ok();
    publish(&team.ann, "ann's");
    publish(&team.bob, "bob's");
    team.server.try_git(&["cat-file", "-e", &stray]).exits(1);
    team.agrees_on(&["first", "ann's", "bob's"]);
}

#[test]
fn a_merge_of_two_diverged_ledgers_loses_no_entry() {
    let team = Team::new();
    let Team { ann, bob, .. } = &team;
    publish(ann, "ann's");
    claim(bob, "bob's");
    // What `git pull` leaves: the published entry is behind the second parent.
    bob.git(&["fetch", "-q"]);
    let (tree, ours) = (bob.git(&["mktree"]), bob.tip());
    let merge = bob.git(&[
        "commit-tree",
        &tree,
        "-p",
        &ours,
        "-p",
        &ann.tip(),
        "-m",
        "Merge",
    ]);
    set_tip(bob, &merge);
    accept(bob, &merge).ok();
    bob.meta(&["push"]).ok();
    team.agrees_on(&["first", "ann's", "bob's"]);
}

#[test]
fn the_seq_that_a_stray_claims_does_not_move_verify_at() {
    let repo = Dir::ledger();
    let mut elsewhere = Chain::with_claims(9);
    let mut chain = Chain::read(&repo);
    chain.commits.extend(elsewhere.commits.pop());
    let stray = chain.write(&repo).remove(1);
    accept(&repo, &stray).ok();
    repo.write("a.guard.yaml", "name: a");
    repo.meta(&["guard", "bind"]).ok().says("seq 2");
    repo.meta(&["append", "note", "1"]).ok();
    std::fs::remove_file(repo.path.join("a.guard.yaml")).unwrap();
    repo.meta(&["verify", "--at", "1"]).ok();
    repo.meta(&["verify", "--at", "2"]).exits(1).says("MISSING");
}
