//! Checkpoints, and proofs for someone who has no clone.

mod anchored;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use git_meta_ledger::chain::{Proof, VerifierKey};
use serde_json::json;
use sha2::{Digest, Sha256};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{LineEnding, PrivateKey};

use crate::sandbox::{Dir, Run};
use crate::tamper::Chain;

/// Of `Chain::with_claims(6)` and `write_key(.., 1)`. Others hold such files
/// for years, so these never change.
const CHECKPOINT: &str = include_str!("../fixtures/checkpoint.txt");
const INCLUSION: &str = include_str!("../fixtures/inclusion-proof.txt");
const CONSISTENCY: &str = include_str!("../fixtures/consistency-proof.txt");
const VERIFIER: &str = "git-meta/abababababababababababababababab+417735b2+AYqI4910CfGV/VLbLTy6XXLKZwm/HZQSG/N0iAG0D29c";

/// Writes an OpenSSH private key to the file `key`.
pub fn write_key(dir: &Dir, seed: u8) {
    let key = PrivateKey::from(Ed25519Keypair::from_seed(&[seed; 32]));
    dir.write("key", key.to_openssh(LineEnding::LF).unwrap().as_bytes());
}

fn with_key(chain: &Chain) -> Dir {
    let repo = chain.repo();
    write_key(&repo, 1);
    repo.git(&["config", "user.signingKey", "key"]);
    repo
}

fn checkpoint_of(chain: &Chain) -> String {
    with_key(chain).meta(&["checkpoint"]).ok().stdout
}

fn verifier_in(run: &Run) -> &str {
    let (_, rest) = run.stderr.split_once("note: verifier key: ").unwrap();
    rest.lines().next().unwrap()
}

/// Checks a proof where there is no repository.
fn check(proof: &str, options: &[&str]) -> Run {
    Dir::empty().meta_with_input(&[&["verify-proof", "-"], options].concat(), proof)
}

fn holds(proof: &[u8]) -> bool {
    let key = VerifierKey::parse(VERIFIER).unwrap();
    Proof::read(proof).is_ok_and(|proof| proof.verify(Some(&key), None, None).ok)
}

/// RFC 6962, section 2.1, with none of the product's code.
fn root(leaves: &[&str]) -> Vec<u8> {
    let content = match leaves {
        [leaf] => [&[0], leaf.as_bytes()].concat(),
        _ => {
            let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
            [vec![1], root(left), root(right)].concat()
        }
    };
    Sha256::digest(content).to_vec()
}

/// What line 2 of a proof carries, and the proof with something else there.
fn carried(proof: &str) -> (Vec<u8>, impl Fn(&[u8]) -> String) {
    let (_, encoded) = proof.lines().nth(1).unwrap().split_once(' ').unwrap();
    let replace = move |bytes: &[u8]| proof.replace(encoded, &BASE64_STANDARD.encode(bytes));
    (BASE64_STANDARD.decode(encoded).unwrap(), replace)
}

#[test]
fn the_frozen_files_are_still_written_and_still_hold() {
    let repo = with_key(&Chain::with_claims(6));
    repo.write("old", checkpoint_of(&Chain::with_claims(2)));
    let run = repo.meta(&["checkpoint"]).ok();
    assert_eq!((&*run.stdout, verifier_in(&run)), (CHECKPOINT, VERIFIER));
    assert_eq!(repo.meta(&["prove", "4"]).ok().stdout, INCLUSION);
    repo.meta(&["prove", "--from", "old", "-o", "proof"]).ok();
    assert_eq!(repo.read("proof"), CONSISTENCY);

    let report = check(INCLUSION, &["--key", VERIFIER, "--json"]).ok().json();
    assert_eq!(report["entry"], Chain::with_claims(4).commits[4].entry());
    let report = check(CONSISTENCY, &["--key", VERIFIER, "--json"])
        .ok()
        .json();
    assert_eq!(report["from"]["size"], 3);
    assert_eq!(report["checkpoint"]["size"], 7);
}

#[test]
fn every_size_has_the_standard_root_and_proofs_that_hold() {
    let longest = with_key(&Chain::with_claims(8));
    for claims in 0..=8 {
        let chain = Chain::with_claims(claims);
        let old = chain.repo().meta(&["checkpoint", "--unsigned"]).ok().stdout;
        let root = BASE64_STANDARD.encode(root(&Vec::from_iter(chain.json_lines().lines())));
        let origin = format!("git-meta/{}", "ab".repeat(16));
        assert_eq!(old, format!("{origin}\n{}\n{root}\n", claims + 1));
        let proof = longest.meta_with_input(&["prove", "--from", "-"], old).ok();
        assert!(holds(proof.stdout.as_bytes()), "{proof}");
        let proof = longest.meta(&["prove", &claims.to_string()]).ok();
        assert!(holds(proof.stdout.as_bytes()), "{proof}");
    }
}

#[test]
fn a_ledger_without_a_usable_id_is_named_by_its_genesis() {
    for payload in [json!({}), json!({"ledgerId": "two\nlines"})] {
        let mut chain = Chain::default();
        chain.push("genesis", payload);
        let hash = crate::tamper::hash(&chain.commits[0].entry());
        assert!(checkpoint_of(&chain).starts_with(&format!("git-meta/{hash}\n1\n")));
    }
}

#[test]
fn only_the_right_key_gives_a_pass() {
    let forger = Chain::with_claims(6).repo();
    write_key(&forger, 2);
    let forged = forger.meta(&["prove", "4", "--key", "key"]).ok();
    check(&forged.stdout, &["--key", VERIFIER])
        .exits(1)
        .never_says("entry 4");
    for proof in [INCLUSION, CONSISTENCY] {
        check(proof, &[]).exits(3).says("verdict: UNVERIFIED");
        check(proof, &["--key", verifier_in(&forged)])
            .exits(1)
            .says("not signed by this key");
        check(proof, &["--key", "nonsense"]).exits(2);
        let (unsigned, _) = proof.rsplit_once("\n—").unwrap();
        check(unsigned, &["--key", VERIFIER]).exits(1);
        check(&proof.replace('\n', "\r\n"), &["--key", VERIFIER]).ok();
    }
    forger.write("verifier", format!("{VERIFIER}\n"));
    forger
        .meta_with_input(&["verify-proof", "-", "--key", "verifier"], INCLUSION)
        .ok();
}

#[test]
fn a_wrong_proof_is_a_finding_and_a_malformed_one_an_error() {
    check(&INCLUSION.replace("index 4", "index 5"), &[]).exits(1);
    for size in ["0", "07", "-1", "18446744073709551615"] {
        check(&INCLUSION.replace("\n7\n", &format!("\n{size}\n")), &[]).exits(2);
    }
    for text in ["", CHECKPOINT, &INCLUSION[..100], &"x".repeat(3 << 20)] {
        check(text, &["--key", VERIFIER])
            .exits(2)
            .says("standard input");
    }
}

#[test]
fn a_flipped_bit_never_passes() {
    let mut random = fastrand::Rng::with_seed(6962);
    let mut flipped = |bytes: &[u8], at: usize| {
        let mut bytes = bytes.to_owned();
        bytes[at] ^= 1 << random.u8(..8);
        bytes
    };
    for proof in [INCLUSION, CONSISTENCY] {
        assert!(holds(proof.as_bytes()));
        let line_2 = proof.find('\n').unwrap() + 1;
        let line_2 = line_2..line_2 + proof[line_2..].find('\n').unwrap();
        // Unoptimised, a signature takes too long to check for every byte.
        for at in (0..proof.len())
            .step_by(5)
            .filter(|at| !line_2.contains(at))
        {
            assert!(!holds(&flipped(proof.as_bytes(), at)), "byte {at}");
        }
        // The name of whoever signed an earlier checkpoint is neither signed nor hashed.
        let (content, replace) = carried(proof);
        let end = memchr::memmem::find(&content, b"\n\n").unwrap_or(content.len());
        for at in (0..end).step_by(5) {
            let changed = replace(&flipped(&content, at));
            assert!(!holds(changed.as_bytes()), "byte {at} of line 2");
        }
    }
}

#[test]
fn a_proof_is_not_written_over_the_key() {
    let repo = with_key(&Chain::with_claims(1));
    let key = repo.read("key");
    repo.meta(&["prove", "1", "-o", "key"]).exits(2);
    assert_eq!(repo.read("key"), key);
}

#[test]
fn a_proof_reveals_no_other_entry() {
    let shown = |proof: &str| format!("{proof}{}", String::from_utf8(carried(proof).0).unwrap());
    for (seq, commit) in Chain::with_claims(6).commits.iter().enumerate() {
        let (summary, hash) = (format!("entry {seq}"), crate::tamper::hash(&commit.entry()));
        assert_eq!(shown(INCLUSION).contains(&summary), seq == 4);
        // An entry holds the hash of the one before it.
        assert_eq!(shown(INCLUSION).contains(&hash), seq == 3 || seq == 4);
        assert!(!shown(CONSISTENCY).contains(&summary) && !shown(CONSISTENCY).contains(&hash));
    }
}

#[test]
fn the_largest_entry_can_be_proved_and_a_retraction_is_told() {
    let repo = with_key(&Chain::with_claims(0));
    let payload = format!("\"{}\"", "x".repeat((1 << 20) - 2));
    repo.meta_with_input(&["append", "claim", "--file", "-"], payload)
        .ok();
    repo.meta(&["retract", "1", "--reason", "wrong"]).ok();
    let proof = repo.meta(&["prove", "1"]).ok().says("seq 2 retracts");
    assert!(holds(proof.stdout.as_bytes()));
}

#[test]
fn a_note_signer_key_keeps_its_name_and_other_keys_are_refused() {
    let repo = Chain::with_claims(1).repo();
    repo.meta(&["checkpoint"]).exits(2).says("--unsigned");
    let tagged = |key: &[u8]| [&[1], key].concat();
    let public = tagged(&Ed25519Keypair::from_seed(&[3; 32]).public.0);
    let name = format!(
        "example.com+{:08x}",
        u32::from_be_bytes(
            Sha256::digest([b"example.com\n", &public[..]].concat())[..4]
                .try_into()
                .unwrap()
        )
    );
    let private = BASE64_STANDARD.encode(tagged(&[3; 32]));
    repo.write("key", format!("PRIVATE+KEY+{name}+{private}\n"));
    let proof = repo.meta(&["prove", "1", "--key", "key"]).ok();
    let verifier = format!("{name}+{}", BASE64_STANDARD.encode(public));
    assert_eq!(verifier_in(&proof), verifier);
    check(&proof.stdout, &["--key", &verifier]).ok();
    check(&proof.stdout, &["--key", &repo.read("key")])
        .exits(2)
        .never_says(&private);
    repo.write("key", verifier);
    repo.meta(&["checkpoint", "--key", "key"])
        .exits(2)
        .says("ssh-keygen");
}

#[test]
fn nothing_is_signed_that_does_not_verify_or_could_still_move() {
    let mut chain = Chain::with_claims(6);
    chain.commits[2].edit(|entry| entry["payload"]["n"] = json!(9));
    let refused = with_key(&chain).meta(&["checkpoint"]).exits(1);
    assert_eq!(refused.says("hash-mismatch").stdout, "");
    chain.rehash_from(2);
    let run = with_key(&chain).meta_with_input(&["prove", "--from", "-"], CHECKPOINT);
    run.exits(1).says("does not extend");
    Dir::repo().meta(&["checkpoint", "--unsigned"]).exits(3);

    let repo = with_key(&Chain::with_claims(1));
    let server = repo.sibling("server");
    server.git(&["init", "-q", "--bare"]);
    repo.git(&["remote", "add", "origin", &server.url()]);
    for _ in 0..2 {
        repo.meta(&["checkpoint"]).exits(1).says("git meta push");
        repo.meta(&["prove", "0"]).exits(1).says("git meta push");
        repo.meta(&["push"]).ok();
        repo.meta(&["checkpoint"]).ok();
        repo.meta(&["append", "claim", "{}"]).ok();
    }
}

#[test]
fn a_leaf_in_the_tree_must_also_be_a_sound_entry_for_its_place() {
    let only_leaf = |leaf: &str| {
        let [leaf, root] = [leaf.into(), root(&[leaf])].map(|it| BASE64_STANDARD.encode(it));
        let head = format!("c2sp.org/tlog-proof@v1\nextra {leaf}\nindex 0");
        check(&format!("{head}\n\ngit-meta/ab\n1\n{root}\n"), &[])
    };
    let chain = Chain::with_claims(1);
    let [genesis, claim] = [0, 1].map(|seq| chain.commits[seq].entry().to_string());
    only_leaf(&genesis).exits(3);
    let edited = genesis.replace("abab", "cdcd");
    for leaf in [genesis.replace(',', ", "), edited, claim] {
        only_leaf(&leaf).exits(1).says("not a sound entry");
    }
}

#[test]
fn more_hashes_than_any_tree_needs_are_no_proof() {
    let hashes = format!("\n{}", BASE64_STANDARD.encode([0; 32])).repeat(65);
    let proof = INCLUSION.replace("index 4", &format!("index 4{hashes}"));
    check(&proof, &[]).exits(2).says("too many hashes");
}

#[test]
fn the_earlier_checkpoint_must_be_of_this_ledger_and_match_its_signature() {
    let (mut old, replace) = carried(CONSISTENCY);
    let foreign = String::from_utf8_lossy(&old).replacen("abab", "cdcd", 1);
    let run = check(&replace(foreign.as_bytes()), &[]);
    run.exits(1).says("different ledgers");

    let in_signature = old.len() - 20;
    old.swap(in_signature, in_signature - 1);
    let run = check(&replace(&old), &["--key", VERIFIER]);
    run.exits(1).says("earlier checkpoint does not match");
}

#[test]
fn a_proof_holds_only_for_its_own_ledger_though_one_key_signs_two() {
    let other = Dir::ledger();
    write_key(&other, 1);
    other.meta(&["append", "claim", "-m", "it passed"]).ok();
    let run = other.meta(&["prove", "1", "--key", "key"]).ok();
    check(&run.stdout, &["--key", verifier_in(&run)]).ok();

    // The same signature, behind the name and the key id of the frozen ledger.
    let signature = |note: &str| {
        let encoded = note.split_whitespace().next_back().unwrap();
        BASE64_STANDARD.decode(encoded).unwrap()
    };
    let bytes = [&signature(CHECKPOINT)[..4], &signature(&run.stdout)[4..]].concat();
    let (body, _) = run.stdout.rsplit_once("\u{2014} ").unwrap();
    let (name, _) = VERIFIER.split_once('+').unwrap();
    let relabelled = format!("{body}\u{2014} {name} {}\n", BASE64_STANDARD.encode(bytes));
    let refused = check(&relabelled, &["--key", VERIFIER]).exits(1);
    refused.says(&format!("not of {name}"));
    check(INCLUSION, &["--key", VERIFIER, "--origin", name]).ok();
    check(
        INCLUSION,
        &["--key", VERIFIER, "--origin", "git-meta/other"],
    )
    .exits(1);
}
