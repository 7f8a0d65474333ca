//! `push` signs its own entries again, and nobody else's.

use super::*;

#[test]
#[ignore = "slow"]
fn a_replay_signs_this_clones_entries_again() {
    let Team { ann, bob, .. } = Team::new();
    claim(&bob, "from bob").ok();
    claim(&ann, "from ann").ok();
    ann.meta(&["push"]).ok();
    bob.meta(&["push"]).ok();
    ann.meta(&["fetch"]).ok();
    ann.meta(&["verify"]).ok();
    for (seq, name) in [("4", "ann"), ("5", "bob")] {
        let entry = ann.meta(&["show", seq, "--json"]).ok().json();
        assert_eq!(entry["payload"]["summary"], format!("from {name}"));
        assert_eq!(entry["signer"], name);
    }
}

#[test]
#[ignore = "slow"]
fn another_signers_entry_is_a_conflict_even_under_this_authors_name() {
    let Team { server, ann, bob } = Team::new();
    sign_as(&ann, "bob");
    claim(&ann, "from the agent").ok();
    sign_as(&ann, "ann");
    claim(&ann, "from ann").ok();
    claim(&bob, "first").ok();
    bob.meta(&["push"]).ok();

    let tip = ann.tip();
    ann.meta(&["push"]).exits(1).says("--theirs");
    assert_eq!((ann.tip(), server.tip()), (tip, bob.tip()));
    ann.meta(&["push", "--theirs"]).ok();
    let log = server.meta(&["log"]).ok();
    log.says("from ann").never_says("from the agent");
    ann.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn the_entries_of_a_writer_revoked_meanwhile_stay_out() {
    let Team { server, ann, bob } = Team::new();
    claim(&bob, "too late").ok();
    revoke(&ann, "bob").ok();
    ann.meta(&["push"]).ok();
    bob.meta(&["push"]).exits(1).says("revoked");
    bob.meta(&["push", "--theirs"]).ok();
    assert_eq!((server.tip(), bob.tip()), (ann.tip(), ann.tip()));
}

/// Two clones of an unsigned ledger. Ann has since pushed herself and bob as signers.
fn signers_arrive() -> (Dir, Dir) {
    let ann = Dir::ledger();
    let server = ann.sibling("origin.git");
    server.git(&["init", "-q", "--bare"]);
    ann.git(&["remote", "add", "origin", &server.url()]);
    ann.meta(&["push"]).ok();
    let bob = server.clone_to("bob", &[]);
    sign_as(&bob, "bob");
    sign_as(&ann, "ann");
    add_signer(&ann, "ann", &[]).ok();
    add_signer(&ann, "bob", &[]).ok();
    ann.meta(&["push"]).ok();
    (ann, bob)
}

#[test]
fn unsigned_entries_are_signed_only_for_their_author() {
    let (ann, bob) = signers_arrive();
    claim(&bob, "from bob").ok();
    bob.set_identity("cat");
    claim(&bob, "from cat").ok();
    bob.set_identity("bob");
    bob.meta(&["push"]).exits(1).says("from cat");
    bob.meta(&["push", "--theirs"]).ok();
    ann.meta(&["fetch"]).ok();
    let entry = newest(&ann);
    assert_eq!(entry["payload"]["summary"], "from bob");
    assert_eq!(entry["signer"], "bob");
}

#[test]
fn a_second_first_signer_is_a_conflict() {
    let (ann, eve) = signers_arrive();
    sign_as(&eve, "eve");
    add_signer(&eve, "eve", &[]).ok();
    eve.meta(&["push"]).exits(1);
    eve.meta(&["push", "--theirs"]).ok();
    assert_eq!(eve.tip(), ann.tip());
}

#[test]
fn an_authors_name_alone_does_not_earn_an_admins_signature() {
    let (ann, stale) = signers_arrive();
    expect_total(&stale, 40);
    stale.meta(&["guard", "bind", "tests"]).ok();
    let retire = ["guard", "retire", GUARD, "--reason", "in the way"];
    stale.meta(&retire).ok();
    sign_as(&stale, "ann");
    stale.meta(&["push"]).exits(1).says("only an admin");
    stale.meta(&["push", "--theirs"]).ok();
    ann.meta(&["fetch"]).ok();
    assert_eq!(newest(&ann)["kind"], "test-bound");
}
