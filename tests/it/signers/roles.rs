//! What the commands let each role do.

use serde_json::json;

use super::*;
use crate::mcp_client::{mock_server, register};

const REBIND: &[&str] = &["guard", "bind", "--rebind", GUARD, "--reason", "new price"];
const RETIRE: &[&str] = &["guard", "retire", GUARD, "--reason", "obsolete"];
const APPROVE: &[&str] = &["guard", "approve", GUARD, "--reason", "new price"];

#[test]
#[ignore = "slow"]
fn a_writer_adds_to_the_record() {
    let Team { ann, bob, .. } = Team::new();
    claim(&bob, "it holds").ok();
    bob.meta(&["retract", "4", "--reason", "it did not"]).ok();
    bob.meta(&["append", "verdict", "-m", "green"]).ok();
    bob.write("tests/test_tax.py", "def test_tax():\n    assert tax()\n");
    bob.commit_all("Test the tax");
    bob.meta(&["guard", "bind", "tests"]).ok().says("1 new");
    bob.meta(&["verify"]).ok();
    bob.meta(&["push"]).ok();
    ann.meta(&["fetch"]).ok();
    assert_eq!(newest(&ann)["signer"], "bob");
    let log = ann.meta(&["log"]).ok();
    log.says("[signed by bob]").says("[signed by ann]");
    let shown = ann.meta(&["show", "4"]).ok().stdout;
    let names_bob = |line: &str| line.starts_with("signer:") && line.contains("bob");
    assert!(shown.lines().any(names_bob), "{shown}");
}

#[test]
#[ignore = "slow"]
fn only_an_admin_excuses_a_change_to_a_guard() {
    let Team { bob, .. } = Team::new();
    expect_total(&bob, 41);
    for command in [APPROVE, REBIND, RETIRE] {
        writes_nothing(&bob, |bob| bob.meta(command)).says("admin");
    }
    bob.meta(&["verify"]).exits(1).says("DRIFTED");
    sign_as(&bob, "ann");
    for command in [APPROVE, REBIND, RETIRE] {
        bob.meta(command).ok();
    }
    bob.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_writer_carries_out_approvals() {
    let team = Team::new();
    for (total, kind) in [(Some(41), "test-bound"), (None, "guard-retired")] {
        for clone in [&team.ann, &team.bob] {
            match total {
                Some(total) => expect_total(clone, total),
                None => clone.write(TESTS, ""),
            }
            clone.commit_all("Change the test");
        }
        team.ann_shares(APPROVE);
        team.bob.meta(REBIND).ok();
        assert_eq!(newest(&team.bob)["kind"], kind);
        team.bob.meta(&["verify"]).ok();
        team.bob.meta(&["push"]).ok();
        team.ann.meta(&["fetch"]).ok();
    }
}

#[test]
#[ignore = "slow"]
fn a_writer_may_end_an_approval_and_then_cannot_carry_it_out() {
    let team = Team::new();
    for clone in [&team.ann, &team.bob] {
        expect_total(clone, 41);
        clone.commit_all("Change the test");
    }
    team.ann_shares(APPROVE);
    let bob = &team.bob;
    bob.meta(&["retract", "4", "--reason", "closed"]).ok();
    assert_eq!(newest(bob)["payload"]["approvalOf"], GUARD);
    bob.meta(&["verify"]).exits(1).says("DRIFTED");
    writes_nothing(bob, |bob| bob.meta(&["guard", "bind", "tests"])).says("DRIFTED");
    writes_nothing(bob, |bob| bob.meta(REBIND)).says("admin");
}

/// An earlier release wrote no `approvalOf`, and its writers went on to carry the approval out.
#[test]
#[ignore = "slow"]
fn only_a_retraction_that_names_the_guard_makes_carrying_out_a_breach() {
    for (names_it, code) in [(false, 0), (true, 1)] {
        let Team { ann, .. } = Team::new();
        ann.write(TESTS, "");
        ann.meta(APPROVE).ok();
        let mut retraction = json!({"claim": newest(&ann)["claimId"], "reason": "closed"});
        if names_it {
            retraction["approvalOf"] = json!(GUARD);
        }
        let add = |kind, payload| set_tip(&ann, &Draft::new(&ann, kind, payload).signed_by("bob"));
        add("retraction", retraction);
        ann.meta(&["verify"]).exits(1).says("MISSING");
        add(
            "guard-retired",
            json!({"name": GUARD, "reason": "approved"}),
        );
        let run = ann.meta(&["verify"]).exits(code);
        assert_eq!(run.stdout.contains("bad-signature"), names_it, "{run}");
    }
}

#[test]
#[ignore = "slow"]
fn a_writer_makes_only_the_first_pin() {
    let Team { bob, .. } = Team::new();
    let args = ["--tools-file", "tools.json"];
    register(&bob, json!({"command": mock_server(), "args": args}));
    let offer = |name: &str| {
        let tools = json!([{"name": name, "inputSchema": {"type": "object"}}]);
        bob.write("tools.json", tools.to_string());
    };
    offer("find");
    bob.meta(&["contract", "pin", "api"]).ok();
    offer("delete");
    let again = ["contract", "pin", "api", "--reason", "reviewed"];
    writes_nothing(&bob, |bob| bob.meta(&again)).says("admin");
    sign_as(&bob, "ann");
    bob.meta(&again).ok();
}

#[test]
fn only_an_admin_changes_signers() {
    let Team { bob, .. } = Team::new();
    writes_nothing(&bob, |bob| add_signer(bob, "eve", &[])).says("admin");
    writes_nothing(&bob, |bob| revoke(bob, "ann")).says("admin");
    writes_nothing(&bob, |bob| revoke(bob, "bob")).says("admin");
}

#[test]
#[ignore = "slow"]
fn the_last_admin_stays() {
    let Team { ann, .. } = Team::new();
    writes_nothing(&ann, |ann| revoke(ann, "ann")).says("admin");
    add_signer(&ann, "cat", &["--role", "admin"]).ok();
    revoke(&ann, "ann").ok();
    writes_nothing(&ann, |ann| claim(ann, "still here")).says("revoked");
    sign_as(&ann, "cat");
    writes_nothing(&ann, |cat| revoke(cat, "cat")).says("admin");
    ann.meta(&["verify"]).ok();
}

#[test]
fn the_first_signer_is_an_admin_who_holds_the_key() {
    let repo = Dir::ledger();
    writes_nothing(&repo, |repo| add_signer(repo, "ann", &[]));
    sign_as(&repo, "eve");
    writes_nothing(&repo, |repo| add_signer(repo, "ann", &[]));
    writes_nothing(&repo, |repo| add_signer(repo, "eve", &["--role", "writer"]));
}

#[test]
fn a_name_or_key_in_use_or_a_bad_name_is_refused() {
    let Team { ann, .. } = Team::new();
    let tip = ann.tip();
    for (name, owner, code) in [
        ("bob", "eve", 1),
        ("eve", "bob", 1),
        ("a b", "eve", 2),
        ("*", "eve", 2),
    ] {
        let run = ann.meta(&["signer", "add", name, &(key_file(&ann, owner) + ".pub")]);
        run.exits(code);
    }
    let secret = ann.meta(&["signer", "add", "eve", &key_file(&ann, "eve")]);
    secret.exits(2);
    revoke(&ann, "nobody").exits(1);
    assert_eq!(ann.tip(), tip);
}

#[test]
fn the_list_keeps_revoked_signers() {
    let Team { ann, .. } = Team::new();
    revoke(&ann, "bob").ok();
    let signer = |name: &str, role: &str, added: u64, revoked: Option<u64>| {
        json!({
            "name": name,
            "role": role,
            "key": forge::public(name),
            "fingerprint": key(name).fingerprint(Default::default()).to_string(),
            "addedAtSeq": added,
            "revokedAtSeq": revoked,
            "ci": false,
        })
    };
    assert_eq!(
        ann.meta(&["signer", "list", "--json"]).ok().json()["signers"],
        json!([
            signer("ann", "admin", 1, None),
            signer("bob", "writer", 2, Some(4))
        ])
    );
    let allowed = ann.meta(&["signer", "list", "--allowed-signers"]).ok();
    allowed.says(&forge::public("bob"));
}
