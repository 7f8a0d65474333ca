//! A signed ledger from the first release, which every later one must verify.
//!
//! Never make `signed-1.bundle` again: a test that fails here means that users'
//! ledgers break. Its private keys were thrown away.

use super::*;

const BUNDLE: &[u8] = include_bytes!("../../fixtures/signed-1.bundle");

#[test]
fn the_frozen_signatures_verify_and_the_policy_still_binds() {
    let repo = Dir::repo();
    repo.write("frozen.bundle", BUNDLE);
    repo.git(&["fetch", "-q", "frozen.bundle", "meta-ledger:meta-ledger"]);
    repo.meta(&["verify"]).ok().says(", 13 entries");

    let log = repo.meta(&["log", "--json"]).ok().json_lines();
    let signers = log.iter().rev().map(|entry| entry["signer"].as_str());
    let signers: Vec<_> = signers.map(|name| name.unwrap_or("-")).collect();
    assert_eq!(
        signers.join(" "),
        "- - ed25519 ed25519 ed25519 ecdsa ecdsa rsa ecdsa rsa ecdsa rsa ed25519"
    );

    writes_nothing(&repo, |repo| claim(repo, "years later"));
    set_tip(&repo, &Draft::claim(&repo, "years later").unsigned());
    repo.meta(&["verify"]).exits(1).says("bad-signature");
}
