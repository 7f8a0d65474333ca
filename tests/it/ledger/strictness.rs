//! Forgeries that miss the format by very little.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;

use super::*;
use crate::sandbox::Run;
use crate::tamper::{self, Commit};

const KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIqI4910CfGV/VLbLTy6XXLKZwm/HZQSG/N0iAG0D29c";

fn verify_file(chain: &Chain) -> Run {
    Dir::empty().meta_with_input(&["verify", "--file", "-"], chain.json_lines())
}

fn with_entry(kind: &str, payload: Value) -> Chain {
    let mut chain = Chain::with_claims(0);
    chain.push(kind, payload);
    chain
}

#[test]
fn a_parent_that_is_no_commit_id_does_not_pass_for_none() {
    for parent in ["abc".to_owned(), "g".repeat(40)] {
        let mut chain = Chain::with_claims(1);
        chain.commits[0].second_parent = Some(parent);
        assert_eq!(violations(&chain.repo(), &[]), ["commit-shape@0"]);
    }
}

#[test]
fn a_header_that_tools_could_read_in_two_ways_has_the_wrong_shape() {
    let mut chain = Chain::with_claims(6);
    let changes = [
        (" <", "<"),
        ("> ", "< "),
        (
            "author git-meta <",
            "author Ann <ann@example.com> 1 +0000 <",
        ),
        ("> 1", "> 01"),
        ("> 1", "> +1"),
    ];
    for (commit, (from, to)) in chain.commits[1..].iter_mut().zip(changes) {
        commit.headers = commit.headers.replacen(from, to, 1);
    }
    chain.commits[6].headers += "\n a continuation of no signature";
    let expected = (1..=6).map(|seq| format!("commit-shape@{seq}"));
    assert_eq!(violations(&chain.repo(), &[]), Vec::from_iter(expected));
}

#[test]
fn an_entry_past_the_formats_limits_is_unreadable_even_with_the_right_hash() {
    let lists = |depth| (0..depth).fold(json!(1), |inner, _| json!([inner]));
    let maps = |depth| (0..depth).fold(json!(1), |inner, _| json!({"a": inner}));
    let mut early = Chain::with_claims(0);
    early.push_at("1969-12-31T23:59:59.000Z", "claim", json!({}));
    for chain in [
        early,
        with_entry("claim", lists(65)),
        with_entry("claim", maps(65)),
        with_entry("claim", json!(9_007_199_254_740_993_u64)),
        with_entry("v1", json!(-2)),
    ] {
        verify_file(&chain).exits(1).says("parse-error");
    }
    verify_file(&with_entry("claim", json!([lists(63), maps(63)]))).ok();
}

#[test]
fn keys_that_repeat_or_sort_only_as_bytes_are_not_canonical() {
    for payload in [
        r#"{"a":1,"a":2}"#,
        "{\"\u{e000}\":1,\"😀\":2}",
        r#"{"A":1,"\n":2}"#,
        "[0.0000001]",
        "[0.10000000000000001]",
    ] {
        let mut chain = with_entry("claim", json!("here"));
        let entry = chain.commits[1].entry();
        let previous = entry["prevHash"].as_str().unwrap();
        let hash = tamper::sha256(format!("1{}claim{payload}{previous}", tamper::TIME));
        chain.commits[1].replace("\"here\"", payload);
        chain.commits[1].replace(entry["hash"].as_str().unwrap(), &hash);
        assert!(!violations(&chain.repo(), &[]).is_empty());
    }
}

#[test]
fn a_signer_needs_a_plain_name_and_one_key_of_a_known_type() {
    let unknown = BASE64_STANDARD.encode(b"\0\0\0\x0da@example.com\0\0\0\x03key");
    let signer = |name: &str, key: &str| {
        let payload = json!({"name": name, "key": key, "role": "admin"});
        verify_file(&with_entry("signer-added", payload))
    };
    signer("ann", KEY).never_says("bad-entry");
    for (name, key) in [
        ("*", KEY),
        ("", KEY),
        (&"a".repeat(65), KEY),
        ("ann", "no key"),
        ("ann", &format!("{KEY} ann\n* {KEY}")),
        ("ann", &format!("a@example.com {unknown}")),
    ] {
        signer(name, key).exits(1).says("bad-entry");
    }
}

#[test]
fn a_measured_verdict_names_its_subject_and_its_status() {
    for payload in [
        json!({"object": 7, "status": "divergent"}),
        json!({"object": "catalog"}),
        json!({"guard": 7, "name": "window", "status": "violated"}),
        json!({"guard": {}, "status": "violated"}),
        json!({"guard": {}, "name": "window"}),
    ] {
        let run = verify_file(&with_entry("verdict", payload));
        run.exits(1).says("bad-entry");
    }
}

#[test]
fn a_list_is_no_payload_for_one_of_the_tools_kinds() {
    let chain = with_entry("guard-retired", json!(["window", "obsolete"]));
    verify_file(&chain).exits(1).says("bad-entry");
}

#[test]
fn a_genesis_has_a_format_from_one_and_nothing_before_it() {
    let mut chain = Chain::default();
    chain.push("genesis", json!({"format": 0}));
    verify_file(&chain).exits(1).says("bad-entry");

    let mut chain = Chain::with_claims(0);
    chain.commits[0].edit(|entry| {
        entry["prevHash"] = json!("f".repeat(64));
        entry["hash"] = json!(tamper::hash(entry));
    });
    verify_file(&chain).exits(1).says("prev-hash-broken");
}

#[test]
fn a_chain_that_starts_over_has_a_second_genesis() {
    let mut chain = Chain::with_claims(1);
    chain.commits.push(chain.commits[0].clone());
    verify_file(&chain).exits(1).says("a second genesis");
}

#[test]
fn a_forged_later_format_is_tampering_and_no_reason_to_upgrade() {
    let mut edited = Chain::with_claims(1);
    edited.commits[0].replace("\"format\":1", "\"format\":2");
    for chain in [edited, with_entry("genesis", json!({"format": 2}))] {
        verify_file(&chain).exits(1).never_says("upgrade");
    }
}

#[test]
fn a_skipped_seq_is_a_gap_even_where_the_hashes_link_up() {
    let mut chain = Chain::with_claims(2);
    chain.commits[2].edit(|entry| {
        entry["seq"] = json!(3);
        entry["hash"] = json!(tamper::hash(entry));
    });
    assert_eq!(violations(&chain.repo(), &[]), ["sequence-gap@3"]);
}

#[test]
fn an_early_edit_does_not_excuse_a_later_repetition() {
    let mut chain = Chain::with_claims(3);
    chain.commits.push(Commit::of(&chain.commits[1].entry()));
    chain.commits[1].replace("\"n\":1", "\"n\":9");
    assert_eq!(
        violations(&chain.repo(), &[]),
        ["hash-mismatch@1", "prev-hash-broken@1", "sequence-gap@1"]
    );
}

#[test]
fn a_head_behind_a_missing_commit_is_not_called_lost() {
    let repo = Chain::with_claims(1).repo();
    whole(&repo, &[]);
    let gone = &Chain::with_claims(3).write(&repo)[2];
    let file = format!(".git/objects/{}/{}", &gone[..2], &gone[2..]);
    std::fs::remove_file(repo.path.join(file)).unwrap();
    assert_eq!(violations(&repo, &[]), ["parse-error@2"]);
}

#[test]
fn nothing_builds_on_a_ledger_with_rules_from_a_later_release() {
    let mut chain = with_entry("meta.later", json!({}));
    let repo = chain.repo();
    assert_eq!(repo.meta(&["verify", "--json"]).json()["ok"], false);
    repo.meta(&["signer", "list"]).exits(3).says("upgrade");
    repo.meta(&["append", "claim", "{}"])
        .exits(3)
        .says("upgrade");

    chain.push("claim", json!({}));
    chain.commits[2].message = b"Edit\n".into();
    let stray = chain.write(&repo).remove(2);
    repo.meta(&["accept-damage", &stray, "--reason", "a web edit"])
        .exits(3);
    assert_eq!(repo.tip(), stray);
}

#[test]
fn a_checkpoint_whose_blob_is_missing_is_not_taken_for_none() {
    let repo = Dir::ledger();
    let checkpoint = repo.meta(&["checkpoint", "--unsigned"]).ok().stdout;
    repo.write("config/ledger.checkpoint", checkpoint);
    repo.commit_all("Add a checkpoint");
    let blob = repo.git(&["rev-parse", "HEAD:config/ledger.checkpoint"]);
    let file = format!(".git/objects/{}/{}", &blob[..2], &blob[2..]);
    std::fs::remove_file(repo.path.join(file)).unwrap();
    let run = repo.meta(&["verify", "--rev", "HEAD"]);
    run.exits(3).says("ledger.checkpoint");
}

#[test]
fn a_space_at_the_end_of_a_name_is_not_doubled_in_the_subject() {
    let repo = Dir::ledger();
    let payload = r#"{"name": "p95 ", "summary": "holds"}"#;
    repo.meta(&["append", "claim", payload]).ok();
    let subject = repo.git(&["log", "-1", "--format=%s", tamper::LEDGER]);
    assert_eq!(subject, "claim 1: p95 holds");
}

#[test]
fn a_well_formed_guard_run_cannot_be_appended_by_hand() {
    let run = r#"{"guard": {}, "name": "window", "status": "holds"}"#;
    let append = Dir::ledger().meta(&["append", "verdict", run]);
    append.exits(2).says("reserved for measured results");
}

/// A genesis and a stray commit, which the entry at seq 1 accepts.
fn with_accepted_stray(repo: &Dir) -> Chain {
    let mut chain = Chain::with_claims(1);
    chain.commits[1].message = b"Edit\n".into();
    let stray = chain.write(repo).remove(1);
    repo.meta(&["accept-damage", &stray, "--reason", "a web edit"])
        .ok();
    Chain::read(repo)
}

#[test]
fn an_edited_acceptance_excuses_nothing() {
    let mut chain = with_accepted_stray(&Dir::repo());
    chain.commits[2].replace("a web edit", "approved");
    let verify = chain.repo().meta(&["verify"]);
    verify.exits(1).says("parse-error");
}

#[test]
fn quick_notices_when_a_verified_acceptance_is_itself_named_as_damage() {
    let repo = Dir::repo();
    let mut chain = with_accepted_stray(&repo);
    whole(&repo, &[]);
    let stray = chain.commits.remove(1);
    let payload = json!({"commit": repo.tip(), "reason": "a mistake"});
    chain.push("damage-accepted", payload);
    chain.commits.insert(1, stray);
    chain.write(&repo);
    assert_eq!(violations(&repo, &["--quick"]), violations(&repo, &[]));
}

#[test]
fn damage_that_a_full_check_found_is_not_forgotten_by_the_next_reader() {
    let repo = Dir::repo();
    let gone = &Chain::with_claims(2).write(&repo)[1];
    whole(&repo, &[]);
    let file = format!(".git/objects/{}/{}", &gone[..2], &gone[2..]);
    std::fs::remove_file(repo.path.join(file)).unwrap();
    assert_eq!(violations(&repo, &[]), ["parse-error@1"]);
    assert_eq!(violations(&repo, &["--quick"]), ["parse-error@1"]);
    repo.meta(&["signer", "list"]).exits(1).says("parse-error");
}

#[test]
fn a_head_far_back_in_a_long_ledger_is_not_called_lost() {
    let origin = Dir::ledger();
    let batch = "{\"kind\":\"claim\",\"payload\":{}}\n".repeat(1500);
    let grow = || origin.meta_with_input(&["append", "--batch", "-"], &batch);
    grow().ok();
    let clone = origin.clone_to("clone", &[]);
    whole(&clone, &[]);
    grow().ok();
    clone.git(&["fetch", "-q"]);
    whole(&clone, &[]);
}
