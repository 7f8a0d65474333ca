//! The edges of a signer's rights.

use serde_json::json;

use super::*;

#[test]
fn an_approval_does_not_let_a_writer_change_how_a_test_is_found() {
    let Team { ann, .. } = Team::new();
    let mut binding = newest(&ann)["payload"].take();
    expect_total(&ann, 41);
    ann.meta(&["guard", "approve", GUARD, "--reason", "new price"])
        .ok();
    binding["digest"] = newest(&ann)["payload"]["digest"].take();
    binding["sourceModulePath"] = json!("attic/test_cart.py");
    let rebind = Draft::new(&ann, "test-bound", binding);
    set_tip(&ann, &rebind.signed_by("bob"));
    ann.meta(&["verify"]).exits(1).says("only an admin");
}

#[test]
fn a_ledger_without_signers_has_nobody_to_revoke() {
    let repo = Dir::ledger();
    let payload = json!({"name": "ann", "reason": "left"});
    let revocation = Draft::new(&repo, "signer-revoked", payload);
    set_tip(&repo, &revocation.unsigned());
    repo.meta(&["verify"]).exits(1).says("no signer 'ann'");
}

#[test]
fn a_key_goes_by_the_name_that_it_had_at_the_time() {
    let repo = signed_ledger();
    let public = key_file(&repo, "bob") + ".pub";
    for name in ["bob", "robert", "bob"] {
        repo.meta(&["signer", "add", name, &public]).ok();
        set_tip(&repo, &Draft::claim(&repo, "mine").signed_by("bob"));
        assert_eq!(newest(&repo)["signer"], name);
        revoke(&repo, name).ok();
    }
    let list = repo.meta(&["signer", "list", "--json"]).ok().json();
    assert_eq!(list["signers"][1]["revokedAtSeq"], 4);
}

#[test]
fn a_key_has_no_name_before_it_is_added() {
    let repo = Dir::ledger();
    set_tip(&repo, &Draft::claim(&repo, "early").signed_by("ann"));
    sign_as(&repo, "ann");
    add_signer(&repo, "ann", &[]).ok();
    let fingerprint = key("ann").fingerprint(Default::default()).to_string();
    let early = repo.meta(&["show", "1", "--json"]).ok().json();
    assert_eq!(early["signer"], fingerprint);
}

#[test]
fn a_shallow_clone_does_not_take_a_later_signer_for_the_first() {
    let options = ["--depth", "2", "--branch", "meta-ledger", "--bare"];
    let shallow = Team::new().server.clone_to("shallow.git", &options);
    shallow
        .meta(&["verify"])
        .exits(3)
        .never_says("bad-signature");
}

#[test]
fn each_unsigned_entry_in_a_row_is_named() {
    let repo = signed_ledger();
    for summary in ["one", "two"] {
        set_tip(&repo, &Draft::claim(&repo, summary).unsigned());
    }
    let verify = repo.meta(&["verify"]).exits(1);
    verify
        .says("bad-signature at seq 2")
        .says("bad-signature at seq 3");
}

#[test]
fn an_admin_who_steps_down_cannot_sign_the_very_next_entry() {
    let repo = signed_ledger();
    add_signer(&repo, "cat", &["--role", "admin"]).ok();
    revoke(&repo, "ann").ok();
    set_tip(&repo, &Draft::claim(&repo, "still here").signed_by("ann"));
    repo.meta(&["verify"]).exits(1).says("was revoked at seq 3");
}
