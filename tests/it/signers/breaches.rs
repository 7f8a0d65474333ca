//! Entries that no command would write, before `verify`, the hook and `fetch`.

use serde_json::json;

use super::*;
use crate::tamper::TIME;

/// `forged` is in bob's clone, and follows the tip that all three have.
#[track_caller]
fn assert_caught(team: &Team, forged: &str) {
    let Team { server, ann, bob } = team;
    let (sound, seq) = (server.tip(), newest(ann)["seq"].as_u64().unwrap() + 1);
    set_tip(bob, forged);
    for options in [&["--quick"][..], &[]] {
        let run = bob.meta(&[&["verify", "--json"], options].concat());
        let report = run.exits(1).json();
        let violations = report["chain"]["violations"].as_array().unwrap();
        let found: Vec<_> = (violations.iter())
            .map(|found| json!([found["type"], found["seq"], found["commit"]]))
            .collect();
        assert_eq!(found, [json!(["bad-signature", seq, forged])], "{report}");
    }
    writes_nothing(bob, |bob| claim(bob, "on top"));

    server.meta(&["hooks", "install", "--server"]).ok();
    let push = bob.try_git(&["push", "origin", LEDGER]);
    push.exits(1).says("bad-signature");
    assert_eq!(server.tip(), sound);

    // As on a host that runs no hooks.
    server.git(&["fetch", "-q", &bob.url(), &format!("{LEDGER}:{LEDGER}")]);
    ann.meta(&["fetch"]).exits(1).says("bad-signature");
    assert_eq!(ann.tip(), sound);

    server.git(&["update-ref", LEDGER, &sound]);
    set_tip(bob, &sound);
}

#[track_caller]
fn assert_accepted(team: &Team, commit: &str) {
    set_tip(&team.bob, commit);
    let report = team.bob.meta(&["verify", "--json"]).json();
    assert_eq!(report["chain"]["ok"], true, "{report}");
    team.server.meta(&["hooks", "install", "--server"]).ok();
    team.bob.git(&["push", "-q", "origin", LEDGER]);
    team.ann.meta(&["fetch"]).ok();
    assert_eq!(team.ann.tip(), commit);
}

/// The very same entry passes with an admin's signature, so only the role is at fault.
#[track_caller]
fn assert_only_an_admin_may(team: &Team, kind: &str, payload: Value) {
    let draft = || Draft::new(&team.bob, kind, payload.clone());
    assert_caught(team, &draft().signed_by("bob"));
    assert_accepted(team, &draft().signed_by("ann"));
}

/// The payload that binds `GUARD` to `digest`.
fn binding(team: &Team, digest: &Value) -> Value {
    let log = team.ann.meta(&["log", "--kind", "test-bound", "--json"]);
    let mut payload = log.ok().json_lines()[0]["payload"].take();
    payload["digest"] = digest.clone();
    payload["reason"] = json!("changed");
    payload
}

fn other_digest() -> Value {
    json!("ab".repeat(32))
}

fn retirement() -> Value {
    json!({"name": GUARD, "reason": "in the way"})
}

#[test]
fn an_unsigned_entry() {
    let team = Team::new();
    assert_caught(&team, &Draft::claim(&team.bob, "hi").unsigned());
    assert_accepted(&team, &Draft::claim(&team.bob, "hi").signed_by("bob"));
}

#[test]
#[ignore = "slow"]
fn an_unknown_key() {
    let team = Team::new();
    assert_caught(&team, &Draft::claim(&team.bob, "hi").signed_by("eve"));
    let herself = json!({"name": "eve", "key": forge::public("eve"), "role": "admin"});
    let draft = Draft::new(&team.bob, "signer-added", herself);
    assert_caught(&team, &draft.signed_by("eve"));
}

#[test]
#[ignore = "slow"]
fn a_revoked_key_with_a_backdated_timestamp() {
    let team = Team::new();
    claim(&team.bob, "in good standing").ok();
    team.bob.meta(&["push"]).ok();
    team.ann.meta(&["fetch"]).ok();
    let then = newest(&team.ann)["timestamp"].take();
    team.ann_shares(&["signer", "revoke", "bob", "--reason", "left"]);
    team.bob.meta(&["verify"]).ok();
    let draft = || Draft::dated(&team.bob, then.as_str().unwrap(), "claim", json!({}));
    assert_caught(&team, &draft().signed_by("bob"));
    assert_accepted(&team, &draft().signed_by("ann"));
}

#[test]
fn a_signature_moved_from_another_commit() {
    let team = Team::new();
    let signature = Draft::claim(&team.bob, "yes").signature("ann", "git");
    assert_caught(&team, &Draft::claim(&team.bob, "no").carrying(&signature));
    assert_accepted(&team, &Draft::claim(&team.bob, "yes").carrying(&signature));
}

#[test]
#[ignore = "slow"]
fn a_signature_for_another_purpose_or_none_at_all() {
    let team = Team::new();
    let draft = || Draft::claim(&team.bob, "hi");
    assert_caught(&team, &draft().carrying(&draft().signature("ann", "file")));
    let empty = "-----BEGIN SSH SIGNATURE-----\nAAAA\n-----END SSH SIGNATURE-----";
    assert_caught(&team, &draft().carrying(empty));
}

#[test]
#[ignore = "slow"]
fn a_writer_who_retires_a_guard() {
    assert_only_an_admin_may(&Team::new(), "guard-retired", retirement());
}

#[test]
#[ignore = "slow"]
fn a_writer_who_rebinds_a_guard() {
    let team = Team::new();
    let mut silent = binding(&team, &other_digest());
    silent.as_object_mut().unwrap().remove("reason");
    assert_only_an_admin_may(&team, "test-bound", silent);
}

#[test]
fn a_writer_who_rebinds_a_test_as_a_spec() {
    let payload = json!({
        "name": GUARD,
        "specDigest": other_digest(),
        "sourceModulePath": "a.guard.yaml",
        "boundAt": TIME,
    });
    assert_only_an_admin_may(&Team::new(), "refactor-guard-bound", payload);
}

#[test]
#[ignore = "slow"]
fn a_writer_who_approves() {
    let approval = json!({"name": GUARD, "digest": null, "reason": "fine"});
    assert_only_an_admin_may(&Team::new(), "guard-approved", approval);
}

#[test]
#[ignore = "slow"]
fn a_writer_who_does_other_than_was_approved() {
    let team = Team::new();
    expect_total(&team.ann, 41);
    team.ann_shares(&["guard", "approve", GUARD, "--reason", "new price"]);
    let approved = binding(&team, &newest(&team.ann)["payload"]["digest"]);
    let by_bob = |kind, payload| Draft::new(&team.bob, kind, payload).signed_by("bob");
    assert_caught(&team, &by_bob("guard-retired", retirement()));
    let other = binding(&team, &other_digest());
    assert_caught(&team, &by_bob("test-bound", other));
    assert_accepted(&team, &by_bob("test-bound", approved));
}

#[test]
#[ignore = "slow"]
fn a_writer_who_adds_or_revokes_a_signer() {
    let team = Team::new();
    let eve = json!({"name": "eve", "key": forge::public("eve"), "role": "writer"});
    assert_only_an_admin_may(&team, "signer-added", eve);
    let eve = json!({"name": "eve", "reason": "left"});
    assert_only_an_admin_may(&team, "signer-revoked", eve);
}

#[test]
#[ignore = "slow"]
fn a_writer_who_pins_again() {
    let team = Team::new();
    let first = json!({"name": "api", "tools": {"find": {"description": other_digest()}}});
    let first = Draft::new(&team.bob, "contract-pinned", first);
    assert_accepted(&team, &first.signed_by("bob"));
    let again = json!({"name": "api", "tools": {}});
    assert_only_an_admin_may(&team, "contract-pinned", again);
}

#[test]
#[ignore = "slow"]
fn a_writer_who_accepts_a_rewrite() {
    let loss = json!({"lostHead": "ab".repeat(20), "lostSeq": 9, "reason": "lost"});
    assert_only_an_admin_may(&Team::new(), "rewrite-accepted", loss);
}

#[test]
fn an_admin_who_revokes_the_last_admin() {
    let team = Team::new();
    let herself = json!({"name": "ann", "reason": "left"});
    let draft = Draft::new(&team.bob, "signer-revoked", herself);
    assert_caught(&team, &draft.signed_by("ann"));
}

#[test]
fn a_first_signer_must_be_an_admin_and_sign_their_own_entry() {
    for (role, signer, code) in [
        ("admin", Some("ann"), 0),
        ("admin", Some("eve"), 1),
        ("admin", None, 1),
        ("writer", Some("ann"), 1),
    ] {
        let repo = Dir::ledger();
        let ann = json!({"name": "ann", "key": forge::public("ann"), "role": role});
        let draft = Draft::new(&repo, "signer-added", ann);
        let commit = match signer {
            Some(name) => draft.signed_by(name),
            None => draft.unsigned(),
        };
        set_tip(&repo, &commit);
        let run = repo.meta(&["verify"]).exits(code);
        assert_eq!(run.stdout.contains("bad-signature"), code == 1, "{run}");
    }
}

#[test]
fn one_breach_among_sound_entries_is_found_and_changes_nothing() {
    let Team { bob, .. } = Team::new();
    set_tip(&bob, &Draft::claim(&bob, "before").signed_by("bob"));
    let breach = Draft::new(&bob, "guard-retired", retirement()).signed_by("bob");
    set_tip(&bob, &breach);
    for signer in ["bob", "eve", "bob"] {
        set_tip(&bob, &Draft::claim(&bob, "after").signed_by(signer));
    }
    let report = bob.meta(&["verify", "--json"]).exits(1).json();
    let violations = report["chain"]["violations"].as_array().unwrap();
    let seqs: Vec<_> = violations.iter().map(|found| &found["seq"]).collect();
    assert_eq!(seqs, [5, 7]);
    assert_eq!(report["bindings"]["total"], 1);
}
