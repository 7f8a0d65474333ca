//! A receipt as an in-toto statement, in a signed DSSE envelope.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use super::Receipt;
use crate::chain::CheckpointKey;
use crate::entry::Entry;
use crate::ledger::{Ledger, Reader, verified};
use crate::{Error, ErrorKind, Hint, Outcome, Result};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

/// A signed statement of what a receipt says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attestation {
    /// The DSSE envelope.
    pub envelope: Value,
    /// `PASSED`, `WARNED` or `FAILED`.
    pub result: &'static str,
    /// Whether the tree that was tested is a commit's.
    pub has_commit: bool,
}

/// Attests the receipt that `name` stands for, as in [`Reader::find`], in a ledger that verifies.
pub fn attest(ledger: &Ledger, name: &str, key: &CheckpointKey) -> Result<Attestation> {
    let (_, chain) = verified(ledger)?;
    let record = Reader::of(ledger).find(name)?;
    let (entry, seq) = (&record.entry, record.entry.seq());
    let receipt = Receipt::of(entry).ok_or_else(|| {
        Error::input(format!("seq {seq} is not a test receipt")).with_hint(Hint::MadeBy("test"))
    })?;
    if let Some(by) = &record.retraction {
        let why = format!("seq {} retracts this receipt: {}", by.seq, by.reason);
        return Err(Error::refused(why));
    }
    let result = match receipt.outcome() {
        Outcome::Holds if receipt.not_passed.is_empty() => "PASSED",
        // Its findings were approved. They did not pass, so they are no `warnedTests`.
        Outcome::Holds => "WARNED",
        Outcome::Finding => "FAILED",
        // Each of the predicate's three results would say more than that.
        Outcome::Unverified => {
            let why = format!(
                "the run at seq {seq} established nothing: {}",
                receipt.summary
            );
            return Err(Error::new(ErrorKind::Unverified, why).with_hint("run the tests again"));
        }
    };
    let ledger_id = chain.state.and_then(|state| state.ledger_id);
    let mut statement = statement(entry, &receipt, ledger_id);
    statement["predicate"]["result"] = json!(result);
    if receipt.outcome() == Outcome::Finding {
        // A test whose replay told nothing did not fail.
        let findings = (receipt.not_passed.iter()).filter(|(_, result)| *result != "unverified");
        statement["predicate"]["failedTests"] = findings.map(|(name, _)| &**name).collect();
    }
    Ok(Attestation {
        envelope: envelope(&statement.to_string(), key),
        result,
        has_commit: receipt.commit.is_some(),
    })
}

/// A receipt does not name the tests that passed, so neither does this.
fn statement(entry: &Entry, receipt: &Receipt, ledger_id: Option<String>) -> Value {
    let mut subject = json!({"name": receipt.tree, "digest": {"gitTree": receipt.tree}});
    if let Some(commit) = receipt.commit {
        (subject["name"], subject["digest"]["gitCommit"]) = (json!(commit), json!(commit));
    }
    json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [subject],
        "predicateType": "https://in-toto.io/attestation/test-result/v0.1",
        "predicate": {
            "configuration": [{
                "name": receipt.suite,
                "digest": {"sha256": entry.claim_id()},
                "annotations": {
                    "ledgerId": ledger_id,
                    "timestamp": entry.timestamp(),
                    "receipt": entry.payload(),
                },
            }],
        },
    })
}

fn envelope(payload: &str, key: &CheckpointKey) -> Value {
    let (type_length, length) = (PAYLOAD_TYPE.len(), payload.len());
    let signed = format!("DSSEv1 {type_length} {PAYLOAD_TYPE} {length} {payload}");
    let signature = BASE64_STANDARD.encode(key.signature_of(&signed));
    json!({
        "payloadType": PAYLOAD_TYPE,
        "payload": BASE64_STANDARD.encode(payload),
        "signatures": [{"keyid": key.fingerprint(), "sig": signature}],
    })
}
