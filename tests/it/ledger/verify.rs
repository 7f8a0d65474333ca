//! What `verify` reads, what it skips, and what it admits it cannot judge.

use serde_json::json;

use super::*;
use crate::sandbox::Run;

#[test]
fn the_report_has_its_documented_keys() {
    let report = written(1).meta(&["verify", "--json"]).ok().json();
    assert_eq!(report["chain"]["entries"], 2);
    assert!(!report["chain"]["head"].is_null());
    assert_eq!(report["bindings"]["ok"], true);
    for count in ["total", "intact", "drifted", "missing"] {
        assert_eq!(report["bindings"][count], 0);
    }
}

#[test]
fn quick_checks_what_follows_the_last_verified_head_and_says_so() {
    let repo = written(2);
    whole(&repo, &[]);
    claim(&repo, "entry 3");
    repo.meta(&["verify", "--quick"]).ok().says("quick");

    let mut chain = Chain::read(&repo);
    chain.push("claim", json!(4));
    chain.push("claim", json!(5));
    chain.commits[4].edit(|entry| entry["payload"] = json!(0));
    chain.write(&repo);
    // A failure moves no mark, so it is found again.
    for _ in 0..2 {
        assert_eq!(violations(&repo, &["--quick"]), ["hash-mismatch@4"]);
    }
}

#[test]
fn quick_checks_the_link_to_the_last_verified_head() {
    let mut chain = Chain::with_claims(4);
    chain.commits.remove(3);
    let repo = Chain::with_claims(2).repo();
    whole(&repo, &[]);
    chain.write(&repo);
    assert_eq!(
        violations(&repo, &["--quick"]),
        ["prev-hash-broken@4", "sequence-gap@4"]
    );
}

#[test]
fn an_append_cannot_carry_a_bad_entry_past_quick() {
    let repo = Chain::with_claims(1).repo();
    whole(&repo, &[]);
    let mut chain = Chain::with_claims(5);
    chain.commits[2].replace("\"n\":2", "\"n\":9");
    chain.write(&repo);
    repo.meta(&["append", "claim", "{}"])
        .exits(1)
        .says("hash-mismatch");
    assert_eq!(violations(&repo, &["--quick"]), ["hash-mismatch@2"]);
}

#[test]
fn a_file_is_verified_without_a_repository() {
    let folder = Dir::empty();
    let mut chain = Chain::with_claims(6);
    folder.write("ledger", chain.json_lines());
    assert_eq!(whole(&folder, &["--file", "ledger"])["entries"], 7);

    chain.commits[1].replace("\"n\":1", "\"n\":9");
    chain.commits.remove(3);
    folder.write("ledger", chain.json_lines() + "{\"cut off");
    let expected = [
        "hash-mismatch@1",
        "parse-error@7",
        "prev-hash-broken@4",
        "sequence-gap@4",
    ];
    assert_eq!(violations(&folder, &["--file", "ledger"]), expected);
}

#[test]
fn an_empty_or_absent_file_is_no_pass() {
    let folder = Dir::empty();
    folder
        .meta(&["verify", "--file", "ledger"])
        .exits(2)
        .says("ledger");
    folder.write("ledger", "\n");
    let run = folder
        .meta(&["verify", "--file", "ledger"])
        .never_says("PASS");
    assert!(matches!(run.code, Some(1..=3)), "{run}");
}

#[test]
fn a_replace_ref_hides_nothing_and_is_mentioned() {
    let repo = Dir::repo();
    let mut chain = Chain::with_claims(3);
    let honest = chain.store(&repo);
    chain.commits[2].replace("\"n\":2", "\"n\":9");
    let forged = chain.write(&repo);
    repo.git(&["replace", &forged[2], &honest[2]]);
    for setting in ["true", "false"] {
        repo.git(&["config", "core.useReplaceRefs", setting]);
        assert_eq!(violations(&repo, &[]), ["hash-mismatch@2"]);
    }

    repo.git(&["replace", "-d", &forged[2]]);
    repo.git(&["replace", &honest[2], &forged[2]]);
    Chain::with_claims(3).write(&repo);
    repo.meta(&["verify"])
        .says("ledger:  intact")
        .says("replace");
}

#[test]
fn a_graft_hides_nothing_and_is_mentioned() {
    let repo = Dir::repo();
    let ids = Chain::with_claims(3).write(&repo);
    repo.write(".git/info/grafts", format!("{} {}\n", ids[3], ids[1]));
    repo.meta(&["verify"])
        .says("ledger:  intact, 4 entries")
        .says("graft");
}

#[test]
fn a_read_only_repository_verifies() {
    let repo = Chain::with_claims(2).repo();
    // Permissions do not bind root; a file where the marks' folder belongs does.
    repo.write(".git/refs/git-meta", "");
    let chmod = |mode| Run::of(repo.command("chmod").args(["-R", mode, ".git"])).ok();
    chmod("a-w");
    let run = repo.meta(&["verify"]);
    chmod("u+w");
    run.ok().says("verdict: PASS");
}

#[test]
fn a_higher_format_asks_for_an_upgrade_only_if_its_hash_is_right() {
    let mut chain = Chain::default();
    chain.push("genesis", json!({"format": 2}));
    chain.push("claim", json!(1));
    let repo = chain.repo();
    repo.write("ledger", chain.json_lines());
    for args in [
        &["verify"][..],
        &["verify", "--file", "ledger"],
        &["append", "a", "1"],
    ] {
        repo.meta(args).exits(2).says("upgrade");
    }

    let edited = &mut Chain::with_claims(1);
    edited.commits[0].replace("\"format\":1", "\"format\":2");
    assert_eq!(violations(&edited.repo(), &[]), ["hash-mismatch@0"]);
}

#[test]
fn a_genesis_without_a_format_and_further_payload_members_are_fine() {
    let mut chain = Chain::default();
    chain.push("genesis", json!({"note": "an early writer"}));
    chain.push(
        "retraction",
        json!({"claim": "a".repeat(64), "reason": "b", "later": 1}),
    );
    whole(&chain.repo(), &[]);
}

#[test]
fn an_unknown_meta_kind_is_unverified_and_a_finding_outranks_it() {
    let mut chain = Chain::with_claims(1);
    chain.push("meta.later", json!({}));
    chain.push("claim", json!(3));
    let repo = chain.repo();
    for args in [&["verify"][..], &["verify", "--quick"]] {
        repo.meta(args)
            .exits(3)
            .says("upgrade")
            .says("verdict: UNVERIFIED");
    }
    assert_eq!(repo.meta(&["verify", "--json"]).json()["ok"], false);

    chain.commits[1].replace("\"n\":1", "\"n\":9");
    assert_eq!(violations(&chain.repo(), &[]), ["hash-mismatch@1"]);
}
