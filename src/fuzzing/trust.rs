use super::scratch;
use crate::chain::{Checkpoint, Proof, VerifierKey};
use crate::entry::seal::KeyId;
use crate::ledger::checkpoint_key;

/// It signed the proofs in `tests/fixtures`.
const KEY: &str = "git-meta/abababababababababababababababab+417735b2+AYqI4910CfGV/VLbLTy6XXLKZwm/HZQSG/N0iAG0D29c";
const GENUINE: [&str; 2] = [
    include_str!("../../tests/fixtures/inclusion-proof.txt"),
    include_str!("../../tests/fixtures/consistency-proof.txt"),
];

/// Reads the bytes as a proof, a checkpoint and each kind of key.
pub fn trust(data: &[u8]) {
    if let Ok(proof) = Proof::read(data) {
        holds_only_if_genuine(&proof);
    }
    if let Ok(checkpoint) = Checkpoint::read(data) {
        let (origin, size, root) = (checkpoint.origin(), checkpoint.size(), checkpoint.root());
        let lines = format!("{origin}\n{size}\n{root}");
        assert!(checkpoint.text().starts_with(&lines), "a second spelling");
    }
    let Ok(text) = str::from_utf8(data) else {
        return;
    };
    KeyId::of_text(text);
    if let Ok(key) = VerifierKey::parse(text) {
        assert!(key.to_string().eq_ignore_ascii_case(text.trim()));
    }
    if text.contains("PRIVATE")
        && let Ok(key) = checkpoint_key(&scratch("key", text))
    {
        VerifierKey::parse(&key.verifier_key("origin").to_string()).unwrap();
    }
}

fn holds_only_if_genuine(proof: &Proof) {
    let written = proof.to_string();
    let again = Proof::read(written.as_bytes()).unwrap();
    assert_eq!(again.checkpoint().root(), proof.checkpoint().root());
    assert!(!proof.verify(None, None, None).ok);
    let key = VerifierKey::parse(KEY).unwrap();
    let claim = |proof: &Proof| {
        let report = proof.verify(Some(&key), None, None);
        let json = serde_json::to_value(&report).unwrap();
        (report.ok).then(|| ["checkpoint", "entry", "from"].map(|part| json[part].clone()))
    };
    if let Some(found) = claim(proof) {
        let genuine = GENUINE.map(|text| claim(&Proof::read(text.as_bytes()).unwrap()).unwrap());
        // A checkpoint extends itself, and that takes no hashes.
        let is_trivial = found[0] == found[2];
        assert!(is_trivial || genuine.contains(&found), "{found:?}");
    }
}
