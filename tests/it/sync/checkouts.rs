//! Shallow clones, other refs, and remotes that have nothing to give.

use super::*;

#[test]
#[ignore = "slow"]
fn a_shallow_checkout_gets_the_whole_ledger_and_no_more_code() {
    for branches in ["--single-branch", "--no-single-branch"] {
        let team = Team::protected();
        publish(&team.ann, "second");
        let ci = team.server.clone_to("ci", &["--depth=1", branches]);
        let unverified = ci.meta(&["verify"]).exits(3);
        follow_hint(&ci, &unverified, "git meta fetch").ok();
        ci.meta(&["verify"]).ok().says(", 3 entries");
        publish(&team.ann, "third");
        publish(&ci, "from CI");
        assert_eq!(ci.git(&["rev-list", "--count", "origin/main"]), "1");
        let parent = team.ann.git(&["rev-parse", "main~"]);
        ci.try_git(&["cat-file", "-e", &parent]).exits(1);
        team.agrees_on(&["first", "second", "third", "from CI"]);
    }
}

#[test]
fn a_shallow_ledger_is_completed_after_the_remote_moved_on() {
    let Team { ann, server, .. } = Team::new();
    let ci = server.clone_to("ci", &["--depth=1", "--no-single-branch"]);
    publish(&ann, "second");
    ci.meta(&["fetch"]).ok();
    ci.meta(&["verify"]).ok().says(", 3 entries");
}

#[test]
fn a_ledger_outside_the_branches_is_shared_and_watched() {
    const REF: &str = "refs/audit/ledger";
    let Team { ann, bob, server } = Team::new();
    let branch = server.tip();
    for repo in [&ann, &bob, &server] {
        repo.git(&["config", "meta.ref", REF]);
    }
    bob.meta(&["fetch"]).exits(3);
    ann.meta(&["init"]).ok();
    ann.meta(&["push"]).ok();
    bob.meta(&["fetch"]).ok();
    publish(&ann, "ann's");
    publish(&bob, "bob's");
    assert_eq!(claims(&server), ["ann's", "bob's"]);
    assert_eq!(server.tip(), branch);

    server.git(&["update-ref", REF, &format!("{REF}~")]);
    let lost = bob.meta(&["fetch"]).exits(1).says("history-rewritten");
    follow_hint(&bob, &lost, "git push").ok();
    bob.meta(&["fetch"]).ok();
    bob.meta(&["verify"]).ok();
}

#[test]
fn a_remote_that_cannot_be_read_is_an_error_and_no_loss() {
    let Team { bob, server, .. } = Team::new();
    std::fs::remove_dir_all(&server.path).unwrap();
    for command in ["fetch", "push"] {
        bob.meta(&[command]).exits(2).never_says("rewritten");
        bob.meta(&[command, "nowhere"]).exits(2).says("nowhere");
    }
    bob.meta(&["verify"]).ok();
}
