//! JSON Lines carries no signatures.

use super::*;
use crate::tamper::Chain;

#[test]
fn an_export_with_signers_is_neither_verified_nor_imported() {
    let export = signed_ledger().meta(&["export"]).ok().stdout;
    let repo = Dir::repo();
    repo.write("ledger.jsonl", &export);
    let verify = repo.meta(&["verify", "--file", "ledger.jsonl"]).exits(3);
    verify.says("signature").says("UNVERIFIED");
    for options in [&[][..], &["--rechain"]] {
        let import = repo.meta(&[&["import", "ledger.jsonl"], options].concat());
        import.exits(3).says("git bundle");
    }
    assert_eq!(repo.git(&["for-each-ref"]), "");

    repo.write("ledger.jsonl", export.replace("\"admin\"", "\"writer\""));
    let edited = repo.meta(&["verify", "--file", "ledger.jsonl"]);
    edited.exits(1).says("hash-mismatch");
}

#[test]
fn import_never_signs() {
    let repo = Dir::repo();
    sign_as(&repo, "ann");
    repo.git(&["config", "meta.sign", "true"]);
    let lines = Chain::with_claims(2).json_lines();
    repo.meta_with_input(&["import", "-"], lines).ok();
    assert!(!is_signed(&repo));
}

#[test]
fn import_does_not_extend_a_ledger_with_signers() {
    let repo = signed_ledger();
    let tip = repo.tip();
    let mut chain = Chain::read(&repo);
    chain.push("claim", serde_json::json!({"summary": "slipped in"}));
    let import = repo.meta_with_input(&["import", "-"], chain.json_lines());
    import.exits(3);
    assert_eq!(repo.tip(), tip);
}
