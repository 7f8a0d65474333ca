//! Tampering done with plain git, met by a clone that never saw the ledger before.

use serde_json::json;

use super::*;
use crate::tamper::{Commit, LEDGER};

/// What `verify` finds in a genesis and five claims after `change`.
#[track_caller]
fn after(change: impl FnOnce(&mut Chain)) -> Vec<String> {
    let mut chain = Chain::with_claims(5);
    change(&mut chain);
    violations(&chain.repo(), &[])
}

#[test]
fn the_forging_kit_alone_breaks_nothing() {
    assert_eq!(whole(&Chain::with_claims(5).repo(), &[])["entries"], 6);
    let repo = written(2);
    let tip = repo.tip();
    assert_eq!(Chain::read(&repo).write(&repo)[2], tip);
}

#[test]
fn an_edited_payload_is_named_by_seq_and_commit() {
    let mut chain = Chain::with_claims(5);
    chain.commits[2].replace("\"n\":2", "\"n\":9");
    let repo = Dir::repo();
    let ids = chain.write(&repo);
    assert_eq!(violations(&repo, &[]), ["hash-mismatch@2"]);
    let report = repo.meta(&["verify", "--json"]).json();
    assert_eq!(report["chain"]["violations"][0]["commit"], ids[2]);
    assert!(report["chain"]["violations"][0]["detail"].is_string());
    repo.meta(&["verify"])
        .exits(1)
        .says("hash-mismatch")
        .says("verdict: FAIL");
}

#[test]
fn every_edit_is_reported() {
    let found = after(|chain| {
        chain.commits[0].replace("abab", "cdcd");
        chain.commits[3].replace("\"n\":3", "\"n\":9");
        chain.commits[5].replace("\"n\":5", "\"n\":9");
    });
    assert_eq!(
        found,
        ["hash-mismatch@0", "hash-mismatch@3", "hash-mismatch@5"]
    );
}

#[test]
fn an_edit_with_a_fresh_hash_breaks_the_next_link() {
    let found = after(|chain| {
        chain.commits[2].edit(|entry| {
            entry["payload"]["n"] = json!(9);
            entry["hash"] = json!(crate::tamper::hash(entry));
        });
    });
    assert_eq!(found, ["prev-hash-broken@3"]);
}

#[test]
fn a_deleted_middle_entry_breaks_link_and_sequence() {
    let found = after(|chain| drop(chain.commits.remove(2)));
    assert_eq!(found, ["prev-hash-broken@3", "sequence-gap@3"]);
}

#[test]
fn an_insertion_with_an_invented_hash_is_found() {
    let found = after(|chain| {
        let mut forged = chain.commits[3].entry();
        forged["payload"] = json!({"summary": "never said"});
        forged["hash"] = json!("f".repeat(64));
        chain.commits.insert(3, Commit::of(&forged));
    });
    assert!(found.contains(&"hash-mismatch@3".into()), "{found:?}");
    assert!(found.iter().all(|v| v.ends_with("@3")), "{found:?}");
}

#[test]
fn two_swapped_entries_break_link_and_sequence() {
    let found = after(|chain| chain.commits.swap(2, 3));
    for expected in ["prev-hash-broken@3", "sequence-gap@3"] {
        assert!(found.contains(&expected.into()), "{found:?}");
    }
    let beyond = |v: &String| v.ends_with("@5") || v.starts_with("hash-mismatch");
    assert!(!found.iter().any(beyond), "{found:?}");
}

#[test]
fn an_unreadable_message_is_one_parse_error() {
    for message in [
        &b"Update README\n"[..],
        b"",
        b"claim 2\n\n{\"seq\":2}\n",
        b"\xff\n\n\xfe\n",
    ] {
        let found = after(|chain| chain.commits[2].message = message.into());
        assert_eq!(found, ["parse-error@2"], "{message:?}");
    }
}

#[test]
fn a_seventh_member_is_no_entry() {
    let found = after(|chain| chain.commits[2].edit(|entry| entry["approved"] = json!(true)));
    assert_eq!(found, ["parse-error@2"]);
}

#[test]
fn a_message_that_reads_differently_from_its_entry_has_the_wrong_shape() {
    for (from, to) in [
        ("claim 2: entry 2", "claim 2: all tests pass"),
        ("claim 2: entry 2", "claim 2"),
        ("\"n\":2", "\"n\": 2"),
        ("\"n\":2", "\"n\":2.0"),
        ("}\n", "}"),
        ("}\n", "}\n\n"),
    ] {
        let found = after(|chain| chain.commits[2].replace(from, to));
        assert_eq!(found, ["commit-shape@2"], "{to:?}");
    }
}

#[test]
fn a_wrong_date_or_an_extra_header_has_the_wrong_shape() {
    let honest = Chain::with_claims(0).commits.remove(0).headers;
    let (author, committer) = honest.split_once('\n').unwrap();
    for headers in [
        format!("{}\n{committer}", author.replace("> 17", "> 16")),
        format!("{author}\n{}", committer.replace("> 17", "> 16")),
        honest.replacen("+0000", "+0100", 1),
        honest.replacen("+0000", "-0000", 1),
        format!("{honest}\nencoding ISO-8859-1"),
        format!("{honest}\nnote hidden"),
        format!("{author}\n{honest}"),
    ] {
        let mut found = after(|chain| chain.commits[2].headers = headers.clone());
        // One commit may break several rules of shape.
        found.dedup();
        assert_eq!(found, ["commit-shape@2"], "{headers}");
    }
}

#[test]
fn a_tree_with_files_or_a_second_parent_has_the_wrong_shape() {
    let repo = Dir::repo();
    repo.write("smuggled.txt", "content");
    let code = repo.commit_all("Add a file");
    let mut chain = Chain::with_claims(5);
    chain.commits[2].tree = Some(repo.git(&["rev-parse", "HEAD^{tree}"]));
    chain.commits[4].second_parent = Some(code);
    chain.write(&repo);
    assert_eq!(violations(&repo, &[]), ["commit-shape@2", "commit-shape@4"]);
}

#[test]
fn genesis_is_first_and_only_first() {
    let second = after(|chain| chain.push("genesis", json!({"format": 1})));
    assert_eq!(second, ["bad-genesis@6"]);
    let none = after(|chain| {
        chain.commits.remove(0);
        chain.rehash_from(0);
    });
    assert_eq!(none, ["bad-genesis@0"]);
    let cut = after(|chain| drop(chain.commits.drain(..2)));
    assert!(cut.iter().any(|v| v.starts_with("bad-genesis")), "{cut:?}");
}

#[test]
fn one_of_the_tools_kinds_with_a_malformed_payload_is_a_bad_entry() {
    for (kind, payload) in [
        ("retraction", json!({"reason": "no claim"})),
        ("retraction", json!({"claim": 7, "reason": "not an id"})),
        ("rewrite-accepted", json!("text")),
        ("refactor-guard-bound", json!({"stepOrigin": 1})),
        ("guard-retired", json!({})),
        ("damage-accepted", json!({"commit": "x", "reason": "no id"})),
        (
            "rewrite-accepted",
            json!({"lostHead": "", "lostSeq": 1, "reason": "no id"}),
        ),
    ] {
        assert_eq!(
            after(|chain| chain.push(kind, payload)),
            ["bad-entry@6"],
            "{kind}"
        );
    }
}

#[test]
fn an_object_file_swapped_on_disk_is_found() {
    let repo = Dir::repo();
    let mut chain = Chain::with_claims(3);
    let honest = chain.write(&repo);
    // Only the author differs, so nothing but the commit's own id can tell.
    chain.commits[2].headers = chain.commits[2].headers.replace("git-meta <", "Other <");
    let forged = chain.store(&repo);
    let file = |id: &str| {
        repo.path
            .join(format!(".git/objects/{}/{}", &id[..2], &id[2..]))
    };
    std::fs::rename(file(&forged[2]), file(&honest[2])).unwrap();
    let found = violations(&repo, &[]);
    assert!(found.contains(&"parse-error@2".into()), "{found:?}");
}

#[test]
#[ignore = "slow"]
fn changing_any_one_byte_of_any_message_gives_a_violation() {
    let repo = Dir::repo();
    let mut chain = Chain::with_claims(0);
    chain.push(
        "claim",
        json!({"p95": 187.5, "summary": "é", "v": [null, "\u{1f}"]}),
    );
    chain.push("note", json!(10));
    let honest = chain.write(&repo);
    let empty_tree = repo.git(&["mktree"]);
    let mut random = fastrand::Rng::with_seed(8785);
    // Every stretch of five bytes, in every message, has one byte changed.
    for (seq, commit) in chain.commits.iter().enumerate() {
        for start in (0..commit.message.len()).step_by(5) {
            let at = random.usize(start..commit.message.len().min(start + 5));
            let mut changed = commit.clone();
            changed.message[at] ^= if random.bool() {
                1 << random.u8(..8)
            } else {
                random.u8(1..)
            };
            let mut tip = changed.store(&repo, honest[..seq].last(), &empty_tree);
            for later in &chain.commits[seq + 1..] {
                tip = later.store(&repo, Some(&tip), &empty_tree);
            }
            repo.git(&["update-ref", LEDGER, &tip]);
            let message = String::from_utf8_lossy(&changed.message);
            let run = repo.meta(&["verify"]);
            assert_eq!(run.code, Some(1), "byte {at} of {message}\n{run}");
        }
    }
    // With no head remembered, each failure was the chain's own.
    assert_eq!(marks(&repo), "");
}
