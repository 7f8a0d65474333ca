//! Forks, renamed remotes, push URLs and mirrors: a ledger that only grew is never
//! called rewritten, and one that is stale or foreign never passes.

use serde_json::json;

use super::*;
use crate::tamper::{Chain, LEDGER};

/// A bare copy of the server, as a host's Fork button makes it.
pub(super) fn fork_of(server: &Dir) -> Dir {
    server.clone_to("fork.git", &["--bare"])
}

/// Commits a test on main, binds it, and publishes both.
pub(super) fn add_test(clone: &Dir, name: &str) {
    clone.write(
        &format!("tests/test_{name}.py"),
        format!("def test_{name}():\n    assert {name}()\n"),
    );
    clone.commit_all(name);
    clone.git(&["push", "-q", "origin", "main"]);
    clone.meta(&["guard", "bind", "tests"]).ok();
    clone.meta(&["push"]).ok();
}

#[test]
fn a_remembered_head_goes_with_the_place_and_not_with_the_name() {
    for has_branch in [true, false] {
        let Team { ann, server, .. } = Team::new();
        let fork = fork_of(&server);
        publish(&ann, "later");
        let clone = if has_branch {
            ann
        } else {
            server.clone_to("reader", &[])
        };
        clone.meta(&["verify"]).ok();
        clone.git(&["remote", "rename", "origin", "upstream"]);
        clone.git(&["remote", "add", "origin", &fork.url()]);
        clone.meta(&["verify"]).ok();
        clone.git(&["fetch", "-q", "origin"]);
        clone.meta(&["verify"]).ok();
        assert_eq!(claim(&clone, "next")["seq"], 3);

        set_tip(&server, "meta-ledger~");
        clone.git(&["fetch", "-q", "upstream"]);
        clone.meta(&["verify"]).exits(1).says("on 'upstream'");
    }
}

#[test]
#[ignore = "slow"]
fn a_remote_that_is_pointed_at_a_fork_has_lost_nothing() {
    for first in [
        &["meta", "verify"][..],
        &["meta", "fetch"],
        &["fetch", "-q"],
    ] {
        let Team { ann, server, .. } = Team::new();
        let fork = fork_of(&server);
        publish(&ann, "later");
        for clone in [ann, server.clone_to("fresh", &[])] {
            clone.git(&["remote", "set-url", "origin", &fork.url()]);
            clone.git(first);
            clone.meta(&["fetch"]).ok();
            clone.meta(&["verify"]).ok();
        }
    }
}

#[test]
fn another_spelling_of_the_url_is_the_same_place() {
    let Team { bob, server, .. } = Team::new();
    bob.git(&["remote", "set-url", "origin", "../origin.git/"]);
    set_tip(&server, "meta-ledger~");
    bob.meta(&["fetch"]).exits(1).says("history-rewritten");
}

#[test]
fn a_head_remembered_by_the_remotes_bare_name_still_counts() {
    let Team { bob, server, .. } = Team::new();
    let (head, marks) = (server.tip(), format!("{MARKS}/remotes"));
    let mark = bob.git(&["for-each-ref", "--format=%(refname)", &marks]);
    bob.git(&["update-ref", "-d", &mark]);
    bob.git(&["update-ref", &format!("{marks}/origin"), &head]);
    std::fs::remove_dir_all(bob.path.join(".git/git-meta/remotes")).unwrap();
    set_tip(&server, "meta-ledger~");
    bob.git(&["fetch", "-q"]);
    bob.git(&["reflog", "expire", "--expire=all", "--all"]);
    bob.meta(&["verify"]).exits(1).says("history-rewritten");
}

#[test]
fn a_cut_between_two_plain_fetches_is_found_in_the_reflog() {
    let server = Team::new().server;
    let clone = server.clone_to("plain", &[]);
    set_tip(&server, "meta-ledger~");
    clone.git(&["fetch", "-q"]);
    clone.meta(&["verify"]).exits(1).says("history-rewritten");
    clone.meta(&["accept-rewrite", "--reason", "reset"]).ok();
    clone.meta(&["verify"]).ok();
}

#[test]
fn a_push_url_is_a_remote_of_its_own() {
    let Team { bob, server, .. } = Team::new();
    let (fork, upstream) = (fork_of(&server), server.tip());
    bob.git(&["remote", "set-url", "--push", "origin", &fork.url()]);
    publish(&bob, "one");
    claim(&bob, "two");
    bob.git(&["push", "-q", "origin", "meta-ledger"]);
    for step in [
        &["meta", "verify"][..],
        &["fetch", "-q"],
        &["meta", "verify"],
        &["meta", "fetch"],
        &["meta", "push"],
    ] {
        bob.git(step);
    }
    assert_eq!((fork.tip(), server.tip()), (bob.tip(), upstream));
    set_tip(&fork, "meta-ledger~");
    bob.meta(&["push"]).exits(1).says("history-rewritten");
}

#[test]
fn each_of_several_push_urls_gets_the_entries() {
    let Team { bob, server, .. } = Team::new();
    let fork = fork_of(&server);
    for url in [server.url(), fork.url()] {
        bob.git(&["remote", "set-url", "--add", "--push", "origin", &url]);
    }
    publish(&bob, "both");
    assert_eq!([server.tip(), fork.tip()], [bob.tip(), bob.tip()]);
    bob.meta(&["verify"]).ok();
}

#[test]
fn a_mirror_remembers_its_head_and_its_entries_through_a_pruning_update() {
    let Team { ann, server, .. } = Team::new();
    let mirror = server.clone_to("mirror.git", &["--mirror"]);
    claim(&mirror, "mirror's");
    publish(&ann, "ann's");
    mirror.git(&["remote", "update", "--prune"]);
    mirror.git(&["gc", "-q", "--prune=now"]);
    mirror.meta(&["verify"]).ok();
    assert_eq!(claims(&mirror), ["first", "mirror's"]);
    mirror.meta(&["push"]).ok();
    assert_eq!(claims(&server), ["first", "ann's", "mirror's"]);
    assert_eq!(server.git(&["for-each-ref", MARKS]), "");

    set_tip(&server, "meta-ledger~");
    mirror.git(&["remote", "update", "--prune"]);
    for command in ["verify", "fetch", "verify"] {
        mirror.meta(&[command]).exits(1).says("history-rewritten");
    }
    mirror.meta(&["accept-rewrite", "--reason", "reset"]).ok();
    mirror.git(&["remote", "update", "--prune"]);
    mirror.meta(&["verify"]).ok();
    mirror.meta(&["push"]).ok();
    assert_eq!(entries(&server, "rewrite-accepted").len(), 1);
}

#[test]
fn a_forks_stale_ledger_does_not_stand_in_for_upstreams() {
    let Team { ann, server, .. } = Team::new();
    let fork = fork_of(&server);
    add_test(&ann, "new");
    let clone = fork.clone_to("contributor", &[]);
    clone.git(&["remote", "add", "upstream", &server.url()]);
    clone.git(&["pull", "-q", "upstream", "main"]);
    clone.git(&["fetch", "-q", "upstream"]);
    clone.meta(&["verify", "--base", "upstream/main"]).ok();
    clone.git(&["rm", "-qr", "tests"]);
    clone.commit_all("Drop the test");
    clone.meta(&["verify", "--base", "upstream/main"]).exits(1);

    let stale = clone.meta(&["verify"]).exits(3).says("stale");
    clone.git(&["config", "meta.remote", "origin"]);
    clone.meta(&["verify"]).ok().says("stale");
    follow_hint(&clone, &stale, "git meta fetch").ok();
    clone.meta(&["verify"]).exits(1).says("test_new");
}

#[test]
fn a_second_genesis_beside_the_remotes_never_passes() {
    let clone = Team::new().server.clone_to("single", &["--single-branch"]);
    clone.meta(&["init"]).ok();
    clone.meta(&["fetch"]).exits(1);
    let foreign = clone.meta(&["verify"]).exits(3).says("another genesis");
    follow_hint(&clone, &foreign, "git meta push").ok();
    clone.meta(&["verify"]).ok();
    assert_eq!(claims(&clone), ["first"]);
}

#[test]
fn no_tag_or_branch_stands_in_for_the_base() {
    let Team { ann, .. } = Team::new();
    add_test(&ann, "kept");
    ann.git(&["switch", "-qc", "pr"]);
    ann.git(&["rm", "-qr", "tests"]);
    ann.commit_all("Drop the test");
    for shadow in [
        "tags/origin/main",
        "heads/origin/main",
        "tags/main",
        "tags/refs/remotes/origin/main",
    ] {
        ann.git(&["update-ref", &format!("refs/{shadow}"), "HEAD"]);
    }
    for base in [
        "origin/main",
        "main",
        "origin/main~0",
        "refs/remotes/origin/main",
    ] {
        ann.meta(&["verify", "--base", base]).exits(1);
    }
    ann.git(&["update-ref", "-d", "refs/remotes/origin/main"]);
    ann.meta(&["verify", "--base", "origin/main"]).exits(3);
}

#[test]
fn no_tag_or_branch_stands_in_for_the_ledger() {
    let Team { ann, bob, .. } = Team::protected();
    for name in [
        "tags/meta-ledger",
        "meta-ledger",
        "tags/origin/meta-ledger",
        "heads/origin/meta-ledger",
    ] {
        let name = format!("refs/{name}");
        let push = ann.try_git(&["push", "origin", &format!("main:{name}")]);
        push.exits(1).says("in place of");
        bob.git(&["update-ref", &name, "main"]);
        let shadowed = bob.meta(&["verify"]).exits(1).says("shadowed");
        follow_hint(&bob, &shadowed, "git update-ref").ok();
        bob.meta(&["verify"]).ok();
    }
}

#[test]
fn an_entry_of_an_unknown_kind_can_be_set_aside() {
    let team = Team::new();
    let mut chain = Chain::read(&team.server);
    chain.push("meta.x", json!({}));
    chain.push("claim", json!({"summary": "on top"}));
    chain.write(&team.server);
    let blocked = team.bob.meta(&["fetch"]).exits(3);
    follow_hint(&team.bob, &blocked, "git meta accept-damage").ok();
    team.bob.meta(&["push"]).ok();
    team.agrees_on(&["first", "on top"]);
    team.ann.meta(&["verify"]).ok().says("set aside at seq 4");
}

#[test]
fn accepting_a_rewrite_names_the_guards_that_it_drops() {
    const NAME: &str = "tests/test_lost.py::test_lost";
    let Team { ann, server, .. } = Team::new();
    add_test(&ann, "lost");
    server.git(&["update-ref", LEDGER, "meta-ledger~"]);
    ann.meta(&["fetch"]).exits(1);
    let (accept, tip) = (["accept-rewrite", "--reason", "reset"], ann.tip());
    ann.meta(&[&accept[..], &["--dry-run"]].concat())
        .ok()
        .says(NAME);
    assert_eq!(ann.tip(), tip);
    ann.meta(&accept).ok().says(NAME);
    assert_eq!(
        entries(&ann, "rewrite-accepted")[0]["payload"]["lostGuards"],
        json!([NAME])
    );
}
