//! What a clone must not take from a remote, or overlook there.

use serde_json::json;

use super::*;
use crate::tamper::Chain;

#[test]
fn a_clone_that_is_behind_verifies_what_plain_git_fetched() {
    let Team { bob, server, .. } = Team::new();
    add_stray(&server);
    bob.git(&["fetch", "-q"]);
    bob.meta(&["verify"]).exits(1).says("parse-error");
}

#[test]
fn entries_from_a_later_release_are_not_taken_in() {
    let Team { bob, server, .. } = Team::new();
    let (mut chain, tip) = (Chain::read(&server), bob.tip());
    chain.push("meta.later", json!({}));
    chain.write(&server);
    bob.meta(&["fetch"]).exits(3).says("upgrade");
    assert_eq!(bob.tip(), tip);
}

#[test]
fn accepting_a_stray_does_not_accept_the_loss_under_it() {
    let Team { ann, bob, server } = Team::new();
    for (damaged, clone) in [(&ann, &ann), (&server, &bob)] {
        set_tip(damaged, "meta-ledger~");
        let stray = add_stray(damaged);
        clone.git(&["fetch", "-q"]);
        clone
            .meta(&["accept-damage", &stray, "--reason", "a web edit"])
            .exits(1)
            .says("history-rewritten");
    }
}

#[test]
fn a_second_remote_cannot_swap_the_ledger_of_a_new_clone() {
    let clone = Team::new().server.clone_to("new", &[]);
    Chain::with_claims(3).write(&add_remote(&clone, "mirror"));
    clone
        .meta(&["fetch", "mirror"])
        .exits(1)
        .says("another genesis");
    assert_eq!(claims(&clone), ["first"]);
}

#[test]
fn a_stray_that_was_only_fetched_is_not_missed_once_the_remote_drops_it() {
    let Team { bob, server, .. } = Team::new();
    claim(&bob, "unpushed");
    add_stray(&server);
    bob.git(&["fetch", "-q"]);
    bob.meta(&["verify", "--quick"]).ok();
    bob.meta(&["verify"]).ok();
    set_tip(&server, "meta-ledger~");
    bob.git(&["fetch", "-q"]);
    bob.meta(&["verify"]).ok();
}

#[test]
fn a_shallow_ledger_is_not_built_on() {
    let options = ["--depth", "1", "--branch", "meta-ledger", "--bare"];
    let shallow = Team::new().server.clone_to("shallow.git", &options);
    let tip = shallow.tip();
    shallow.meta(&["append", "claim", "{}"]).exits(3);
    assert_eq!(shallow.tip(), tip);
}

#[test]
#[ignore = "slow"]
fn a_fetch_does_not_pass_over_an_unpushed_entry_that_was_lost() {
    let Team { bob, .. } = Team::new();
    claim(&bob, "unpushed");
    set_tip(&bob, "meta-ledger~");
    bob.meta(&["fetch"]).exits(1).says("history-rewritten");
}

#[test]
fn a_low_seq_does_not_make_a_remote_that_is_ahead_look_behind() {
    let Team { bob, server, .. } = Team::new();
    let mut chain = Chain::read(&server);
    chain.commits.push(chain.commits[1].clone());
    chain.write(&server);
    bob.git(&["fetch", "-q"]);
    bob.meta(&["verify"]).exits(1).says("sequence-gap");
}
