//! Receipts as in-toto statements.

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::KEY;
use crate::proofs::write_key;
use crate::sandbox::{Dir, Run};
use crate::suite::{LABEL, SUITES, TOTAL, edit, raise_tax, relabel, shop};

pub fn shop_with_key() -> Dir {
    let repo = shop();
    write_key(&repo.sibling("keys"), 1);
    repo
}

/// Runs the tests, and attests their receipt.
pub fn attested(repo: &Dir) -> Run {
    let run = repo.meta(&["test", "--base", "main", "--json"]).json();
    repo.meta(&[
        "attest",
        &run["suites"][0]["receiptSeq"].to_string(),
        "--key",
        KEY,
    ])
}

pub fn public_key(run: &Run) -> &str {
    run.stderr.split_once("public key: ").unwrap().1.trim()
}

fn statement(run: Run) -> Value {
    let (run, decode) = (run.ok(), |text: &str| BASE64_STANDARD.decode(text).unwrap());
    let envelope = run.json();
    let payload = String::from_utf8(decode(envelope["payload"].as_str().unwrap())).unwrap();
    let signed = format!(
        "DSSEv1 28 application/vnd.in-toto+json {} {payload}",
        payload.len()
    );
    let signature = decode(envelope["signatures"][0]["sig"].as_str().unwrap());
    let key = UnparsedPublicKey::new(&ED25519, decode(public_key(&run)));
    key.verify(signed.as_bytes(), &signature).unwrap();
    serde_json::from_str(&payload).unwrap()
}

#[test]
#[ignore = "slow"]
fn a_statement_says_no_more_than_its_receipt() {
    let repo = shop_with_key();
    let id = |name: &str| repo.git(&["rev-parse", name]);
    let passed = statement(attested(&repo));
    let digests = json!({"gitCommit": id("HEAD"), "gitTree": id("HEAD^{tree}")});
    assert_eq!(passed["subject"][0]["digest"], digests);
    assert_eq!(passed["predicate"]["result"], "PASSED");
    let entry = repo.meta(&["log", "-n", "1", "--json"]).json();
    let receipt = &passed["predicate"]["configuration"][0];
    assert_eq!(receipt["annotations"]["receipt"], entry["payload"]);
    assert_eq!(receipt["digest"]["sha256"], entry["claimId"]);

    raise_tax(&repo);
    let failed = statement(attested(&repo).says("a tree and no commit"));
    repo.commit_all("Raise the tax");
    assert_eq!(
        failed["subject"][0]["digest"],
        json!({"gitTree": id("HEAD^{tree}")})
    );
    assert_eq!(failed["predicate"]["result"], "FAILED");
    assert_eq!(failed["predicate"]["failedTests"], json!([TOTAL]));

    repo.git(&["reset", "-q", "--hard", "main"]);
    relabel(&repo, "Sum");
    repo.meta(&[
        "guard", "approve", LABEL, "--base", "main", "--reason", "tax",
    ])
    .ok();
    let approved = statement(attested(&repo))["predicate"].take();
    assert_eq!(approved["result"], "WARNED");
    assert_eq!(approved.as_object().unwrap().len(), 2, "{approved}");

    let seq = entry["seq"].to_string();
    repo.meta(&["retract", &seq, "--reason", "flaky"]).ok();
    repo.meta(&["attest", &seq, "--key", KEY])
        .exits(1)
        .says("retracts this receipt");
    repo.meta(&["attest", "0", "--key", KEY])
        .exits(2)
        .says("not a test receipt");

    edit(&repo, SUITES, env!("CARGO"), "no-such-cargo");
    repo.commit_all("Lose the runner");
    repo.git(&["branch", "-f", "main"]);
    assert_eq!(
        attested(&repo).exits(3).says("established nothing").stdout,
        ""
    );
}
