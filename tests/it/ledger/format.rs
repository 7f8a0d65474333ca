//! Ledger format 1, byte for byte.

use serde_json::json;

use super::*;
use crate::tamper::LEDGER;

#[test]
fn the_documented_example_gives_its_commit_ids_and_exports_unchanged() {
    let repo = Dir::repo();
    repo.write("example.jsonl", EXAMPLE);
    repo.meta(&["import", "example.jsonl"]).ok();
    let ids = repo.git(&["rev-list", "--reverse", LEDGER]);
    let ids: Vec<_> = ids.lines().map(|id| &id[..12]).collect();
    assert_eq!(ids, ["373f5b02d1a2", "765766042c5e"]);
    let fsck = repo.try_git(&["fsck", "--strict"]).ok();
    fsck.never_says("missing")
        .never_says("warning")
        .never_says("error");
    assert_eq!(repo.meta(&["export"]).ok().stdout, EXAMPLE);
    let shown = repo.meta(&["show", "09c282ea1f8d", "--json"]).ok().json();
    assert_eq!(shown["seq"], 1);

    let page = include_str!("../../../docs/format.md");
    assert!(EXAMPLE.lines().chain(ids).all(|text| page.contains(text)));
}

#[test]
fn a_commit_written_by_the_tool_equals_one_built_from_the_rules() {
    let repo = Dir::empty();
    repo.git(&["init", "-q"]);
    repo.git(&["config", "i18n.commitEncoding", "ISO-8859-1"]);
    repo.meta(&["init"]).ok();
    claim(&repo, "café");
    let commits = entries(&repo)
        .iter()
        .map(crate::tamper::Commit::of)
        .collect();
    assert_eq!(Chain { commits }.store(&repo)[1], repo.tip());
}

#[test]
fn the_payload_is_stored_in_canonical_form() {
    let repo = Dir::ledger();
    let given =
        r#"{"\uff5e":1.0, "😀":-0, "b":[1E21,1e-7,9007199254740992], "a":"\u00e9\/\u001f"}"#;
    let stored = r#"{"a":"é/\u001f","b":[1e+21,1e-7,9007199254740992],"😀":0,"～":1}"#;
    repo.meta(&["append", "claim", given]).ok();
    repo.try_git(&["cat-file", "commit", LEDGER]).says(stored);
    whole(&repo, &[]);
}

#[test]
fn the_subject_is_derived_from_the_payload() {
    let repo = Dir::ledger();
    let cases = [
        (
            json!({"summary": "d", "status": "c", "name": "b", "object": "a"}),
            ": a b c d".into(),
        ),
        (
            json!({"name": 7, "status": "up", "inner": {"summary": "no"}}),
            ": up".into(),
        ),
        (
            json!({"summary": " a\n\n\tb\u{0}\u{7f}\u{9f}c\u{2028}\u{202e}d\u{2066}\u{2069}"}),
            ": a b c d".into(),
        ),
        // Format 1 keeps these, and its verifier accepts no other subject.
        (
            json!({"summary": "a\u{61c}\u{200b}\u{200f}b"}),
            ": a\u{61c}\u{200b}\u{200f}b".into(),
        ),
        (
            json!({"summary": "\u{a0}kept\u{3000}"}),
            ": \u{a0}kept\u{3000}".into(),
        ),
        (
            json!({"summary": "😀".repeat(101)}),
            format!(": {}", "😀".repeat(100)),
        ),
        (
            json!({"summary": "x".repeat(99) + " y"}),
            format!(": {}", "x".repeat(99)),
        ),
        (json!({"name": "", "summary": " \n"}), String::new()),
        (json!("a string has no members"), String::new()),
    ];
    for (seq, (payload, ending)) in (1..).zip(cases) {
        repo.meta(&["append", "claim", &payload.to_string()]).ok();
        let expected = format!("\n\nclaim {seq}{ending}\n\n{{");
        repo.try_git(&["cat-file", "commit", LEDGER])
            .says(&expected);
    }
    whole(&repo, &[]);
}

#[test]
fn characters_that_git_commit_would_mangle_are_kept() {
    let repo = Dir::ledger();
    let text = "a\u{fffe}\u{ffff}\u{fdd0}z";
    claim(&repo, text);
    assert_eq!(entries(&repo)[1]["payload"]["summary"], text);
    whole(&repo, &[]);
    repo.git(&["fsck", "--strict"]);
}
