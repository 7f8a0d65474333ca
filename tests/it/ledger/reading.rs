//! `log`, `show` and `retract`.

use serde_json::json;

use super::*;

/// Entry 4 was written after the clock had stepped back.
fn dated() -> Dir {
    let mut chain = Chain::default();
    chain.push_at("2020-01-01T00:00:00.000Z", "genesis", json!({"format": 1}));
    for (day, kind, payload) in [
        ("02-01", "claim", json!({"env": "prod", "build": {"n": 7}})),
        ("03-01", "deploy", json!({"env": "prod", "ok": true})),
        ("04-01", "claim", json!({"env": "a=b", "build": {"n": 70}})),
        ("01-15", "deploy", json!("prod")),
    ] {
        chain.push_at(&format!("2020-{day}T12:00:00.000Z"), kind, payload);
    }
    chain.repo()
}

#[track_caller]
fn listed(repo: &Dir, filters: &str) -> Vec<u64> {
    let args = ["log", "--json"]
        .into_iter()
        .chain(filters.split_whitespace());
    let lines = repo.meta(&args.collect::<Vec<_>>()).ok().json_lines();
    lines
        .iter()
        .map(|entry| entry["seq"].as_u64().unwrap())
        .collect()
}

#[test]
fn log_lists_newest_first_and_counts_after_filtering() {
    let repo = dated();
    assert_eq!(listed(&repo, ""), [4, 3, 2, 1, 0]);
    assert_eq!(listed(&repo, "-n 2"), [4, 3]);
    assert_eq!(listed(&repo, "--kind claim"), [3, 1]);
    assert_eq!(listed(&repo, "--kind claim -n 1"), [3]);
    assert!(listed(&repo, "--kind absent").is_empty());
    assert!(listed(&repo, "-n 0").is_empty());
}

#[test]
fn log_filters_by_time_even_where_the_clock_stepped_back() {
    let repo = dated();
    assert_eq!(listed(&repo, "--since 2020-02-15"), [3, 2]);
    assert_eq!(listed(&repo, "--until 2020-02-15"), [4, 1, 0]);
    assert_eq!(
        listed(&repo, "--since 2020-01-20 --until 2020-03-15"),
        [2, 1]
    );
    assert_eq!(listed(&repo, "--since 2020-03-01T13:30:00+02:00"), [3, 2]);
    assert_eq!(listed(&repo, "--since 2020-03-01T12:00:01Z"), [3]);
    claim(&repo, "today");
    assert_eq!(listed(&repo, "--since 7d"), [5]);
    assert_eq!(listed(&repo, "--until 7d -n 1"), [4]);
    whole(&repo, &[]);
}

#[test]
fn log_filters_by_payload_member() {
    let repo = dated();
    assert_eq!(listed(&repo, "--where env=prod"), [2, 1]);
    assert_eq!(listed(&repo, "--where env=a=b"), [3]);
    assert_eq!(listed(&repo, "--where build.n=7"), [1]);
    assert_eq!(listed(&repo, "--where env=prod --where ok=true"), [2]);
    assert_eq!(listed(&repo, "--where env=prod --kind claim"), [1]);
}

#[test]
fn show_finds_an_entry_by_seq_hash_claim_id_or_commit() {
    let repo = written(1);
    let entry = claim(&repo, "the one");
    claim(&repo, "a later one");
    assert_eq!(repo.meta(&["show", "2", "--json"]).ok().json(), entry);
    for id in ["hash", "claimId", "commit"] {
        let id = entry[id].as_str().unwrap();
        for name in [id, &id[..12]] {
            assert_eq!(repo.meta(&["show", name, "--json"]).ok().json(), entry);
        }
    }
    repo.meta(&["show", "2"]).ok().says("the one");
}

#[test]
fn the_genesis_cannot_be_retracted() {
    let repo = written(1);
    let tip = repo.tip();
    repo.meta(&["retract", "0", "--reason", "a slip"])
        .exits(2)
        .says("the genesis");
    assert_eq!(repo.tip(), tip);
}

#[test]
fn a_retraction_marks_the_entry_and_removes_nothing() {
    let repo = written(2);
    repo.meta(&["retract", "1", "--reason", "measured wrongly"])
        .ok();
    let log = repo.meta(&["log", "--json"]).ok().json_lines();
    let flags: Vec<_> = log.iter().map(|entry| &entry["retracted"]).collect();
    assert_eq!(flags, [false, false, true, false]);
    assert_eq!(log[0]["kind"], "retraction");
    assert_eq!(log[0]["payload"]["claim"], log[2]["claimId"]);
    assert_eq!(log[0]["payload"]["reason"], "measured wrongly");

    let filtered = repo
        .meta(&["log", "--kind", "claim", "--json"])
        .json_lines();
    assert_eq!(filtered[1]["retracted"], true);
    for args in [&["show", "1"][..], &["log", "--kind", "claim"]] {
        assert!(
            repo.meta(args)
                .ok()
                .stdout
                .to_lowercase()
                .contains("retracted")
        );
    }
    assert_eq!(whole(&repo, &[])["entries"], 4);
}

#[test]
fn a_retraction_marks_a_claim_each_time_it_was_said() {
    let mut chain = Chain::with_claims(0);
    chain.push("claim", json!("twice"));
    chain.push("claim", json!("twice"));
    let repo = chain.repo();
    let id = crate::tamper::claim_id(&chain.commits[1].entry());
    repo.meta(&["retract", &id[..12], "--reason", "wrong"]).ok();
    for seq in ["1", "2"] {
        assert_eq!(
            repo.meta(&["show", seq, "--json"]).json()["retracted"],
            true
        );
    }
}

#[test]
fn an_edited_entry_is_not_shown_as_if_it_held() {
    let mut chain = Chain::with_claims(3);
    chain.commits[2].replace("\"n\":2", "\"n\":9");
    let repo = chain.repo();
    repo.meta(&["log"]).exits(1).says("entry 1");
    repo.meta(&["log", "--json"]).exits(1);
    repo.meta(&["show", "2"]).exits(1).says("hash-mismatch");
    repo.meta(&["export"]).exits(1);
}

#[test]
fn text_from_the_ledger_cannot_drive_the_terminal() {
    let text = "a\u{1b}[2J\u{7}\u{9b}31m\r\u{202e}z";
    let repo = Dir::ledger();
    let payload = json!({"summary": text, text: [text]}).to_string();
    let mut runs = vec![repo.meta(&["append", "claim", &payload]).ok()];
    runs.push(repo.meta(&["retract", "1", "--reason", text]).ok());
    for args in [&["log"][..], &["show", "1"], &["show", "2"]] {
        runs.push(repo.meta(args).ok());
    }
    runs.push(repo.meta(&["append", text, "{}"]).exits(2));

    let mut chain = Chain::with_claims(2);
    chain.commits[1].replace("entry 1", text);
    chain.commits[2].message = text.into();
    let forged = chain.repo();
    runs.extend([
        forged.meta(&["verify"]).exits(1),
        forged.meta(&["log"]).exits(1),
    ]);
    for run in runs {
        let screen = run.to_string();
        let drives = ['\u{1b}', '\u{7}', '\u{9b}', '\r', '\u{202e}'];
        assert!(!screen.contains(drives), "{screen:?}");
    }
}
