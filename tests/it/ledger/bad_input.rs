//! Bad input is refused with its cause, and nothing is written.

use super::*;
use crate::sandbox::Run;

const MIB: usize = 1 << 20;

#[track_caller]
fn refused(repo: &Dir, args: &[&str]) -> Run {
    let before = all_refs(repo);
    let run = repo.meta(args);
    assert_eq!(run.code, Some(2), "{args:?}\n{run}");
    assert_eq!(run.stdout, "", "{args:?}");
    assert_eq!(all_refs(repo), before, "{args:?}");
    run
}

const NEED_A_LEDGER: [&[&str]; 7] = [
    &["append", "claim", "{}"],
    &["retract", "1", "--reason", "wrong"],
    &["log"],
    &["show", "0"],
    &["verify"],
    &["export"],
    &["accept-rewrite", "--reason", "agreed"],
];

#[test]
fn without_a_repository_every_command_is_a_usage_error() {
    let folder = Dir::empty();
    for args in NEED_A_LEDGER.into_iter().chain([&["init"][..]]) {
        folder.meta(args).exits(2).says("repository");
    }
}

#[test]
fn without_a_ledger_nothing_is_established() {
    let repo = Dir::repo();
    for args in NEED_A_LEDGER {
        repo.meta(args)
            .exits(3)
            .says("git meta init")
            .never_says("PASS");
    }
    assert_eq!(all_refs(&repo), "");
}

#[test]
fn broken_json_is_named_by_file_and_line() {
    let repo = Dir::ledger();
    for payload in ["", "{", "{'a':1}", "[1,]", "1 2", "NaN", "plain words"] {
        refused(&repo, &["append", "claim", payload]);
    }
    repo.write("broken.json", "{\n\"a\": 1,\n\"b\": oops\n}");
    refused(&repo, &["append", "claim", "--file", "broken.json"])
        .says("broken.json")
        .says("line 3");
    refused(&repo, &["append", "claim", "--file", "absent.json"]).says("absent.json");
}

#[test]
fn json_that_canonical_form_would_change_is_refused() {
    let repo = Dir::ledger();
    for (payload, cause) in [
        (r#"{"twice":1,"twice":2}"#, "twice"),
        (r#"[{"a":1,"\u0061":1}]"#, "duplicate"),
        (r#""\ud800""#, "surrogate"),
        ("[1e999]", "range"),
        ("[9007199254740993]", "9007199254740993"),
        ("[-9007199254740993]", "9007199254740993"),
        (
            "[123456789012345678901234567890]",
            "123456789012345678901234567890",
        ),
    ] {
        refused(&repo, &["append", "claim", payload]).says(cause);
    }
}

#[test]
fn a_kind_has_one_spelling() {
    let repo = Dir::ledger();
    let (longest, too_long) = ("k".repeat(64), "k".repeat(65));
    for kind in [
        "", "Claim", "9lives", "a b", "a-", "_a", "é", "a\n", &too_long,
    ] {
        refused(&repo, &["append", kind, "{}"]).says("kind");
    }
    for kind in ["a", "a.b_c-9", "a.", "meta", "metadata", &longest] {
        repo.meta(&["append", kind, "{}"]).ok();
    }
    whole(&repo, &[]);
}

#[test]
fn a_kind_with_a_digit_takes_no_bare_number() {
    let repo = Dir::ledger();
    refused(&repo, &["append", "p9", "5"]).says("number");
    refused(&repo, &["append", "p9x", "5"]).says("number");
    repo.meta(&["append", "p", "95"]).ok();
    repo.meta(&["append", "p9", "[5]"]).ok();
}

#[test]
fn the_tools_own_kinds_cannot_be_appended() {
    let repo = Dir::ledger();
    let kinds = "genesis refactor-guard-bound test-bound guard-approved guard-retired \
        signer-revoked contract-pinned signer-added retraction rewrite-accepted \
        damage-accepted meta.later";
    for kind in kinds.split_whitespace() {
        refused(&repo, &["append", kind, r#"{"name":"a","reason":"b"}"#]).says(kind);
    }
}

#[test]
fn a_verdict_is_taken_only_if_it_cannot_pass_for_a_measured_one() {
    let repo = Dir::ledger();
    for payload in [r#"{"object":"a","status":"coherent"}"#, r#"{"guard":null}"#] {
        refused(&repo, &["append", "verdict", payload]);
    }
    repo.meta(&["append", "verdict", r#"{"status":"ship it"}"#])
        .ok();
    repo.meta(&["append", "verdict", r#""fine""#]).ok();
    whole(&repo, &[]);
}

#[test]
fn a_payload_at_its_limits_survives_every_path_and_one_past_them_is_refused() {
    let repo = Dir::ledger();
    let text = |bytes: usize| format!("\"{}\"", "x".repeat(bytes - 2));
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    for payload in [text(MIB + 1), nested(65), nested(100_000)] {
        repo.write("payload", &payload);
        refused(&repo, &["append", "claim", "--file", "payload"]);
        repo.write("batch", format!(r#"{{"kind":"a","payload":{payload}}}"#));
        refused(&repo, &["append", "--batch", "batch"]);
    }
    for payload in [text(MIB), nested(64)] {
        repo.write("payload", &payload);
        repo.meta(&["append", "claim", "--file", "payload"]).ok();
        repo.write("batch", format!(r#"{{"kind":"a","payload":{payload}}}"#));
        repo.meta(&["append", "--batch", "batch"]).ok();
    }
    assert_eq!(whole(&repo, &[])["entries"], 5);
    repo.write("ledger", repo.meta(&["export"]).ok().stdout);
    assert_eq!(whole(&repo, &["--file", "ledger"])["entries"], 5);
}

#[test]
fn one_bad_line_refuses_the_whole_batch() {
    let repo = Dir::ledger();
    let good = "{\"kind\":\"claim\",\"payload\":1}\n".repeat(6);
    for bad in [
        "{",
        "[]",
        r#"{"kind":"claim"}"#,
        r#"{"payload":1}"#,
        r#"{"kind":"Bad","payload":1}"#,
        r#"{"kind":"p9","payload":1}"#,
        r#"{"kind":"genesis","payload":{}}"#,
        r#"{"kind":"claim","payload":{"a":1,"a":2}}"#,
    ] {
        repo.write("batch.jsonl", format!("{good}{bad}\n{good}"));
        refused(&repo, &["append", "--batch", "batch.jsonl"])
            .says("batch.jsonl")
            .says("line 7");
    }
}

#[test]
fn arguments_that_contradict_each_other_are_refused() {
    let repo = Dir::ledger();
    repo.write("one.json", r#"{"kind":"claim","payload":1}"#);
    refused(&repo, &["append"]);
    refused(&repo, &["append", "claim", "{}", "--file", "one.json"]);
    refused(&repo, &["append", "claim", "--batch", "one.json"]);
    refused(
        &repo,
        &["append", "claim", "[1]", "-m", "no place for this"],
    );
}

#[test]
fn bad_filters_and_unknown_entries_are_refused() {
    let repo = written(1);
    refused(&repo, &["log", "--since", "whenever"]).says("whenever");
    refused(&repo, &["log", "--until", "2026-13-45"]).says("2026-13-45");
    refused(&repo, &["log", "--where", "no-equals-sign"]);
    for entry in ["99", "abcdef0123456789", "not-an-entry", ""] {
        refused(&repo, &["show", entry]);
        refused(&repo, &["retract", entry, "--reason", "wrong"]);
    }
    refused(&repo, &["retract", "1"]).says("--reason");
    refused(&repo, &["retract", "1", "--reason", ""]);
}

#[test]
fn a_file_of_the_wrong_sort_is_refused_with_its_cause() {
    let repo = Dir::ledger();
    let item = r#"{"kind":"claim","payload":1}"#;
    repo.write("batch", format!("[\n{item}\n]"));
    refused(&repo, &["append", "--batch", "batch"]).says("array");
    repo.at("exports");
    refused(&repo, &["verify", "--file", "exports"]).says("exports");
}
