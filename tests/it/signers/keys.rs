//! When entries are signed, and with which key.

use super::*;

#[test]
fn commit_gpgsign_alone_changes_nothing() {
    let repo = Dir::ledger();
    sign_as(&repo, "ann");
    repo.git(&["config", "gpg.format", "ssh"]);
    repo.git(&["config", "commit.gpgsign", "true"]);
    claim(&repo, "plain").ok();
    assert!(!is_signed(&repo));
    assert_eq!(newest(&repo)["signer"], Value::Null);
}

#[test]
fn meta_sign_signs_without_any_signer() {
    let repo = Dir::ledger();
    repo.git(&["config", "meta.sign", "true"]);
    let tip = repo.tip();
    let keyless = claim(&repo, "no key").says("signingKey");
    assert!(!matches!(keyless.code, Some(0)) && repo.tip() == tip);

    sign_as(&repo, "ann");
    claim(&repo, "signed").ok();
    let fingerprint = key("ann").fingerprint(Default::default()).to_string();
    assert_eq!(newest(&repo)["signer"], fingerprint);
    repo.git(&["config", "meta.sign", "false"]);
    claim(&repo, "plain").ok();
    assert!(!is_signed(&repo));
    repo.meta(&["verify"]).ok();
}

#[test]
fn meta_sign_cannot_turn_the_policy_off() {
    let repo = signed_ledger();
    repo.git(&["config", "meta.sign", "false"]);
    claim(&repo, "signed all the same").ok();
    assert_eq!(newest(&repo)["signer"], "ann");
}

#[test]
fn the_ledgers_own_key_outranks_gits() {
    let Team { ann, .. } = Team::new();
    ann.git(&["config", "meta.signingKey", &key_file(&ann, "bob")]);
    claim(&ann, "by the agent").ok();
    assert_eq!(newest(&ann)["signer"], "bob");
}

#[test]
fn nothing_is_written_without_a_signers_key() {
    let repo = signed_ledger();
    let batch = "{\"kind\":\"claim\",\"payload\":{}}\n".repeat(3);
    let refuses = || {
        writes_nothing(&repo, |repo| claim(repo, "one"));
        writes_nothing(&repo, |repo| {
            repo.meta_with_input(&["append", "--batch", "-"], &batch)
        })
    };
    sign_as(&repo, "eve");
    refuses();
    repo.git(&["config", "--unset", "user.signingKey"]);
    refuses().says("signingKey");
    repo.meta(&["verify"]).ok();
}

#[test]
fn a_sha256_repository_is_signed_too() {
    let repo = Dir::empty();
    repo.git(&["init", "-q", "--object-format=sha256"]);
    repo.meta(&["init"]).ok();
    sign_as(&repo, "ann");
    add_signer(&repo, "ann", &[]).ok();
    claim(&repo, "signed").ok();
    let commit = repo.git(&["cat-file", "commit", LEDGER]);
    assert!(commit.contains("\ngpgsig-sha256 "), "{commit}");
    repo.meta(&["verify"]).ok();
}

#[test]
fn a_signature_that_does_not_hold_names_nobody() {
    let repo = signed_ledger();
    let signature = Draft::claim(&repo, "yes").signature("ann", "git");
    set_tip(&repo, &Draft::claim(&repo, "no").carrying(&signature));
    repo.meta(&["log", "-n", "1"]).never_says("signed by ann");
    assert_ne!(repo.meta(&["show", "2", "--json"]).json()["signer"], "ann");
}
