//! Whose word counts after a rewrite or damage.

use serde_json::json;

use super::*;

const ACCEPT: &[&str] = &["accept-rewrite", "--reason", "restored a backup"];

/// Resets the server's ledger to `seq`, and returns the payload that accepts that.
fn truncate(team: &Team, seq: u64) -> Value {
    let (head, lost) = (team.server.tip(), newest(&team.server)["seq"].take());
    let back = lost.as_u64().unwrap() - seq;
    set_tip(&team.server, &format!("{head}~{back}"));
    json!({"lostHead": head, "lostSeq": lost, "reason": "restored a backup"})
}

fn put(repo: &Dir, kind: &str, payload: Value, signer: &str) {
    set_tip(repo, &Draft::new(repo, kind, payload).signed_by(signer));
}

#[track_caller]
fn assert_not_honoured(clone: &Dir) {
    let tip = clone.tip();
    clone.meta(&["fetch"]).exits(1);
    clone.meta(&["verify"]).exits(1).says("history-rewritten");
    assert_eq!(clone.tip(), tip);
}

#[test]
#[ignore = "slow"]
fn an_admins_acceptance_is_honoured_by_fetch_and_verify() {
    let team = Team::new();
    let cat = team.server.clone_to("cat", &[]);
    team.ann_shares(&["append", "claim", "-m", "lost"]);
    cat.meta(&["fetch"]).ok();
    truncate(&team, 3);
    let Team { server, ann, bob } = &team;
    assert_not_honoured(bob);
    bob.meta(ACCEPT).exits(1).says("admin");
    assert_not_honoured(bob);

    ann.meta(&["fetch"]).exits(1);
    ann.meta(ACCEPT).ok();
    ann.meta(&["push"]).ok();
    bob.meta(&["fetch"]).ok().says("accepted the loss of");
    bob.meta(&["fetch"]).ok().never_says("loss");
    bob.meta(&["verify"]).ok();
    claim(bob, "going on").ok();
    bob.meta(&["push"]).ok();
    server.meta(&["log"]).ok().never_says(": lost");

    cat.git(&["fetch", "-q", "origin", &format!("+{LEDGER}:{LEDGER}")]);
    cat.meta(&["verify"]).ok();
}

#[test]
fn a_writers_acceptance_is_not_honoured() {
    let team = Team::new();
    put(&team.server, "rewrite-accepted", truncate(&team, 2), "bob");
    assert_not_honoured(&team.ann);
}

#[test]
fn an_admin_of_only_the_new_history_is_not_honoured() {
    let team = Team::new();
    let loss = truncate(&team, 0);
    let impostor = json!({"name": "ann", "key": forge::public("bob"), "role": "admin"});
    put(&team.server, "signer-added", impostor, "bob");
    put(&team.server, "rewrite-accepted", loss, "bob");
    team.server.clone_to("new", &[]).meta(&["verify"]).ok();
    assert_not_honoured(&team.ann);
}

#[test]
#[ignore = "slow"]
fn an_admin_cannot_undo_their_own_revocation() {
    let team = Team::new();
    add_signer(&team.ann, "cat", &["--role", "admin"]).ok();
    team.ann_shares(&["signer", "revoke", "cat", "--reason", "left"]);
    put(&team.server, "rewrite-accepted", truncate(&team, 4), "cat");
    assert_not_honoured(&team.bob);
}

#[test]
fn an_acceptance_does_not_cover_a_later_loss() {
    let team = Team::new();
    let far = long_ago();
    put(&team.ann, "rewrite-accepted", far, "ann");
    team.ann_shares(&["append", "claim", "-m", "lost"]);
    truncate(&team, 4);
    assert_not_honoured(&team.bob);
}

#[test]
#[ignore = "slow"]
fn only_an_admin_accepts_damage() {
    let Team { server, ann, bob } = Team::new();
    let stray = Draft::claim(&server, "unsigned").unsigned();
    set_tip(&server, &stray);
    let accept = ["accept-damage", &stray, "--reason", "a web edit"];
    bob.meta(&["fetch"]).exits(1);
    writes_nothing(&bob, |bob| bob.meta(&accept)).says("admin");
    ann.meta(&["fetch"]).exits(1);
    ann.meta(&accept).ok();
    ann.meta(&["push"]).ok();
    bob.meta(&["fetch"]).ok();
    bob.meta(&["verify"]).ok().says(&stray[..7]);
}

#[test]
#[ignore = "slow"]
fn a_writer_cannot_leave_out_a_sound_entry() {
    for seq in [1, 3] {
        let Team { bob, .. } = Team::new();
        let sound = bob.git(&["rev-parse", &format!("{LEDGER}~{}", 3 - seq)]);
        let payload = json!({"commit": sound, "reason": "in the way"});
        put(&bob, "damage-accepted", payload, "bob");
        let report = bob.meta(&["verify", "--json"]).exits(1);
        assert_eq!(report.says("bad-signature").json()["bindings"]["total"], 1);
    }
}

fn long_ago() -> Value {
    json!({"lostHead": "ab".repeat(20), "lostSeq": 99, "reason": "long ago"})
}

#[test]
fn a_clone_that_was_behind_the_admin_follows_too() {
    let team = Team::new();
    claim(&team.ann, "never seen by bob").ok();
    team.ann.meta(&["push"]).ok();
    put(&team.server, "rewrite-accepted", truncate(&team, 2), "ann");
    team.bob.meta(&["fetch"]).ok();
    assert_eq!(team.bob.tip(), team.server.tip());
}

#[test]
fn an_acceptance_from_the_admins_other_ledger_is_not_honoured() {
    let Team { server, bob, .. } = Team::new();
    let other = signed_ledger();
    put(&other, "rewrite-accepted", long_ago(), "ann");
    server.git(&["fetch", "-q", &other.url(), &format!("+{LEDGER}:{LEDGER}")]);
    assert_not_honoured(&bob);
}

#[test]
fn an_acceptance_in_a_history_that_was_given_up_since_is_not_honoured() {
    let team = Team::new();
    let given_up = Draft::new(&team.server, "rewrite-accepted", long_ago()).signed_by("ann");
    let loss = json!({"lostHead": given_up, "lostSeq": 4, "reason": "a mistake"});
    put(&team.ann, "rewrite-accepted", loss, "ann");
    team.share();
    set_tip(&team.server, &given_up);
    assert_not_honoured(&team.bob);
}

#[test]
fn following_an_admin_never_drops_an_entry_unasked() {
    let team = Team::new();
    claim(&team.bob, "unpushed").ok();
    // Bob is no signer in what remains.
    put(&team.server, "rewrite-accepted", truncate(&team, 1), "ann");
    let tip = team.bob.tip();
    team.bob.meta(&["fetch"]).exits(1).says("accept-rewrite");
    assert_eq!(team.bob.tip(), tip);
    team.bob.meta(ACCEPT).ok().says("unknown key");
    assert_eq!(team.bob.tip(), team.server.tip());
}

#[test]
fn accepting_damage_does_not_sign_a_forgery_in_the_admins_name() {
    let Team { server, ann, .. } = Team::new();
    ann.git(&["config", "user.name", "git-meta"]);
    ann.git(&["config", "user.email", "git-meta@localhost"]);
    let stray = Draft::claim(&server, "stray").unsigned();
    set_tip(&server, &Draft::claim(&server, "forged").unsigned());
    ann.git(&["fetch", "-q", "origin"]);
    set_tip(&server, &stray);
    ann.meta(&["fetch"]).exits(1);
    let accept = ["accept-damage", &stray, "--reason", "a web edit"];
    ann.meta(&accept).ok();
    ann.meta(&["log"]).never_says("forged");
}
