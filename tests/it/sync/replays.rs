//! A push after someone else was first.

use serde_json::json;

use super::*;

#[test]
#[ignore = "slow"]
fn eight_clones_push_25_entries_each_at_once() {
    let server = Team::protected().server;
    let clones: Vec<_> = (0..8)
        .map(|n| server.clone_to(&format!("clone-{n}"), &[]))
        .collect();
    let said_by = |n: usize| (0..25).map(move |i| format!("{n}: {i}"));
    std::thread::scope(|scope| {
        for (n, clone) in clones.iter().enumerate() {
            scope.spawn(move || said_by(n).for_each(|summary| publish(clone, &summary)));
        }
    });
    let all = claims(&server);
    assert_eq!(all.len(), 1 + 200);
    for (n, clone) in clones.iter().enumerate() {
        let own = all.iter().filter(|said| said.starts_with(&format!("{n}:")));
        assert!(own.cloned().eq(said_by(n)), "clone {n} in {all:?}");
        clone.meta(&["fetch"]).ok();
        clone.meta(&["verify"]).ok().says(", 202 entries");
    }
}

#[test]
fn a_replay_keeps_claim_ids_authors_and_retractions() {
    let team = Team::protected();
    let Team { ann, bob, server } = &team;
    publish(ann, "ann's");
    let before = claim(bob, "bob's");
    bob.meta(&["retract", "2", "--reason", "wrong"]).ok();
    let old_tip = bob.tip();
    bob.meta(&["fetch"]).ok().says("2 unpushed, 1 unread");
    assert_eq!(bob.tip(), old_tip);

    bob.set_identity("someone else");
    let done = bob.meta(&["push", "--json"]).ok().json();
    assert_eq!(done["pushed"], 2);
    assert_eq!(done["moved"], json!([{"from": 2, "to": 3, "count": 2}]));
    let backup = done["backup"].as_str().unwrap();
    assert_eq!(bob.git(&["rev-parse", backup]), old_tip);
    let after = entries(server, "claim");
    assert_eq!(after[2]["claimId"], before["claimId"]);
    let retracted = |n: usize| !matches!(after[n]["retracted"], Value::Null | Value::Bool(false));
    assert_eq!([retracted(1), retracted(2)], [false, true]);
    let author = server.git(&["log", "-1", "--format=%an", "meta-ledger"]);
    assert_eq!(author, "bob");
    team.agrees_on(&["first", "ann's", "bob's"]);
}

#[test]
fn a_clone_put_back_to_before_its_replay_adds_nothing_twice() {
    let team = Team::new();
    let Team { ann, bob, .. } = &team;
    publish(ann, "ann's");
    claim(bob, "bob's");
    bob.git(&["clone", "-q", "--mirror", ".", "../saved"]);
    bob.meta(&["push"]).ok().says("seq 2 -> 3");
    bob.git(&["fetch", "-q", "-u", "--prune", "../saved", "+refs/*:refs/*"]);
    claim(bob, "later");
    let done = bob.meta(&["push", "--json"]).ok().json();
    assert_eq!(done["pushed"], 1);
    assert_eq!(done["dropped"][0]["seq"], 2);
    team.agrees_on(&["first", "ann's", "bob's", "later"]);
}

#[test]
fn a_push_whose_answer_was_lost_is_not_made_again() {
    let team = Team::new();
    let Team { ann, bob, server } = &team;
    claim(bob, "bob's");
    // By its URL, so that no ref of the clone learns of it.
    bob.git(&["push", "-q", &server.url(), "meta-ledger"]);
    publish(ann, "ann's");
    assert_eq!(bob.meta(&["push", "--json"]).ok().json()["pushed"], 0);
    team.agrees_on(&["first", "bob's", "ann's"]);
}

#[test]
fn a_replay_that_stopped_before_the_branch_moved_is_made_again() {
    let team = Team::new();
    let Team { ann, bob, .. } = &team;
    let common = bob.tip();
    publish(ann, "ann's");
    claim(bob, "bob's");
    bob.meta(&["fetch"]).ok();
    let tip = bob.tip();
    bob.git(&["update-ref", &format!("{MARKS}/backup/{tip}"), &tip]);
    bob.git(&["update-ref", &format!("{MARKS}/seen"), &common]);
    bob.meta(&["verify"]).ok();
    bob.meta(&["push"]).ok();
    team.agrees_on(&["first", "ann's", "bob's"]);
}

#[test]
#[ignore = "slow"]
fn a_replay_that_was_not_uploaded_is_replayed_again() {
    let team = Team::new();
    let Team { ann, bob, server } = &team;
    publish(ann, "ann's");
    claim(bob, "bob's");
    server.git(&["config", "receive.hideRefs", "refs/heads/meta-ledger"]);
    bob.meta(&["push"]).exits(1).says("still here");
    bob.meta(&["verify"]).ok();
    server.git(&["config", "--unset", "receive.hideRefs"]);
    publish(ann, "again");
    bob.meta(&["push"]).ok().says("seq 3 -> 4");
    team.agrees_on(&["first", "ann's", "again", "bob's"]);
}

#[test]
fn a_claim_said_twice_stays_twice() {
    let team = Team::new();
    let mut chain = crate::tamper::Chain::read(&team.bob);
    chain.push("claim", json!({"summary": "twin"}));
    chain.push("claim", json!({"summary": "twin"}));
    chain.write(&team.bob);
    publish(&team.ann, "ann's");
    team.bob.meta(&["push"]).ok();
    team.agrees_on(&["first", "ann's", "twin", "twin"]);
}

#[test]
#[ignore = "slow"]
fn what_another_remote_has_is_not_replayed() {
    let Team { ann, bob, server } = Team::new();
    let mirror = add_remote(&bob, "mirror");
    claim(&bob, "bob's");
    bob.meta(&["push", "mirror"]).ok();
    publish(&ann, "ann's");
    bob.meta(&["push"]).exits(1).says("'mirror' has it already");
    assert_eq!((bob.tip(), ann.tip()), (mirror.tip(), server.tip()));
}

#[test]
#[ignore = "slow"]
fn plain_git_keeps_working() {
    let team = Team::protected();
    claim(&team.ann, "ann's");
    team.ann.git(&["push", "-q", "origin", "meta-ledger"]);
    team.bob.git(&["fetch", "-q"]);
    claim(&team.bob, "bob's");
    team.bob.git(&["push", "-q", "origin", "meta-ledger"]);
    team.agrees_on(&["first", "ann's", "bob's"]);
}
