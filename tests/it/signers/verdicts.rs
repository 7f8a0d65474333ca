//! Who may retract a verdict.

use super::*;

#[test]
#[ignore = "slow"]
fn only_an_admin_retracts_bad_news_or_ends_a_label() {
    let repo = crate::status::project(serde_json::json!({}));
    sign_as(&repo, "ann");
    add_signer(&repo, "ann", &[]).ok();
    add_signer(&repo, "bob", &[]).ok();
    sign_as(&repo, "bob");
    let retract = |what: &str| repo.meta(&["retract", what, "--reason", "unwelcome"]);
    repo.meta(&["check", "--env", "ci"]).ok();
    retract("3").ok();
    repo.meta(&["status"]).exits(3).says("never checked");
    crate::status::hold(&repo, 5, 3);
    repo.meta(&["check", "--env", "ci"]).exits(1);
    for what in ["5", "--env=ci"] {
        writes_nothing(&repo, |_| retract(what)).says("only an admin may retract");
    }

    // An earlier release lets a writer do so, and the entry is valid.
    let claim = newest(&repo)["claimId"].take();
    let payload = serde_json::json!({"claim": claim, "reason": "unwelcome", "env": "ci"});
    let forged = forge::Draft::dated(&repo, &crate::status::hours_ago(-1), "retraction", payload);
    set_tip(&repo, &forged.signed_by("bob"));
    repo.meta(&["verify"]).ok();
    repo.meta(&["status"]).exits(1);

    sign_as(&repo, "ann");
    retract("5").ok();
    repo.meta(&["status"]).exits(3).says("was retracted");
}
