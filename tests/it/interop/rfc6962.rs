//! Public Merkle proofs, written as our proof files and checked by our code.

use base64::prelude::{BASE64_STANDARD, Engine};
use git_meta_ledger::chain::Proof;
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The files give only a leaf's hash. These are the leaves of their tree.
const LEAVES: [&[u8]; 8] = [
    b"",
    b"\x00",
    b"\x10",
    b"\x20\x21",
    b"\x30\x31",
    b"\x40\x41\x42\x43",
    b"PQRSTUVW",
    b"`abcdefghijklmno",
];

fn cases(kind: &str) -> impl Iterator<Item = Value> {
    (0..5).map(move |n| {
        let file = super::vectors().join(format!("rfc6962/{kind}-{n}.json"));
        let case: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        assert_eq!(case["wantErr"], false);
        case
    })
}

fn decode(value: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap()
}

/// What a proof hashes: `first`, the root, then the path.
fn parts(first: Vec<u8>, root: &Value, case: &Value) -> Vec<Vec<u8>> {
    let path = case["proof"].as_array().into_iter().flatten().map(decode);
    [first, decode(root)].into_iter().chain(path).collect()
}

fn each_flip(parts: &[Vec<u8>]) -> impl Iterator<Item = Vec<Vec<u8>>> {
    (0..parts.len()).flat_map(move |part| {
        (0..parts[part].len() * 8).map(move |bit| {
            let mut flipped = parts.to_vec();
            flipped[part][bit / 8] ^= 1 << (bit % 8);
            flipped
        })
    })
}

fn checkpoint(size: &Value, root: &[u8]) -> String {
    format!("vectors\n{size}\n{}\n", BASE64_STANDARD.encode(root))
}

/// It gives no key, so that only the hashes can fail the proof.
fn failures(head: &str, size: &Value, parts: &[Vec<u8>]) -> Vec<String> {
    let line = |hash| BASE64_STANDARD.encode(hash) + "\n";
    let path: String = parts[2..].iter().map(line).collect();
    let file = format!("{head}\n{path}\n{}", checkpoint(size, &parts[1]));
    Proof::read(file.as_bytes())
        .unwrap()
        .verify(None, None, None)
        .failures
}

#[test]
#[ignore = "interop: needs the public test files"]
fn each_inclusion_proof_holds_until_a_bit_is_flipped() {
    for case in cases("inclusion") {
        let index = case["leafIdx"].as_u64().unwrap();
        let leaf = LEAVES[index as usize];
        let hash = Sha256::digest([&[0], leaf].concat());
        assert_eq!(hash.to_vec(), decode(&case["leafHash"]));

        let check = |parts: &[Vec<u8>]| {
            let leaf = BASE64_STANDARD.encode(&parts[0]);
            let head = format!("c2sp.org/tlog-proof@v1\nextra {leaf}\nindex {index}");
            failures(&head, &case["treeSize"], parts)
        };
        let parts = parts(leaf.to_vec(), &case["root"], &case);
        // These leaves are not entries, which is looked at only once the path holds.
        let expected = "the leaf is not a sound entry for its position";
        assert_eq!(check(&parts), [expected], "{case}");
        for flipped in each_flip(&parts) {
            let expected = "the entry and the hashes do not give the checkpoint's root";
            assert_eq!(check(&flipped), [expected], "{case}");
        }
    }
}

#[test]
#[ignore = "interop: needs the public test files"]
fn each_consistency_proof_holds_until_a_bit_is_flipped() {
    for case in cases("consistency") {
        let holds = |parts: &[Vec<u8>]| {
            let old = BASE64_STANDARD.encode(checkpoint(&case["size1"], &parts[0]));
            let head = format!("git-meta/consistency-proof@v1\nold {old}");
            failures(&head, &case["size2"], parts).is_empty()
        };
        let parts = parts(decode(&case["root1"]), &case["root2"], &case);
        assert!(holds(&parts), "{case}");
        for flipped in each_flip(&parts) {
            assert!(!holds(&flipped), "{case}");
        }
    }
}
