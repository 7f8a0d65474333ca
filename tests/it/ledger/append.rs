//! Writing entries.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::*;
use crate::sandbox::{BINARY, Run};
use crate::tamper;

fn payloads(repo: &Dir) -> Vec<Value> {
    let entries = entries(repo).into_iter().skip(1);
    entries.map(|entry| entry["payload"].clone()).collect()
}

#[test]
fn a_payload_comes_from_an_argument_a_file_or_stdin() {
    let repo = Dir::ledger();
    repo.meta(&["append", "claim", r#"{"from": "argument"}"#])
        .ok();
    repo.write("payload.json", "{\n  \"from\": \"file\"\n}\n");
    repo.meta(&["append", "claim", "--file", "payload.json"])
        .ok();
    repo.meta_with_input(&["append", "claim", "--file", "-"], r#"["stdin"]"#)
        .ok();
    let expected = [
        json!({"from": "argument"}),
        json!({"from": "file"}),
        json!(["stdin"]),
    ];
    assert_eq!(payloads(&repo), expected);
}

#[test]
fn any_json_value_is_a_payload() {
    let repo = Dir::ledger();
    let values = ["null", "true", "12", "-1.5", "\"text\"", "[]", "{}"];
    for value in values {
        repo.meta(&["append", "claim", value]).ok();
    }
    let stored: Vec<_> = payloads(&repo).iter().map(Value::to_string).collect();
    assert_eq!(stored, values);
    whole(&repo, &[]);
}

#[test]
fn dash_m_sets_the_summary() {
    let repo = Dir::ledger();
    repo.meta(&["append", "claim", "-m", "alone"]).ok();
    repo.meta(&["append", "claim", r#"{"n":1}"#, "-m", "added"])
        .ok();
    let expected = [
        json!({"summary": "alone"}),
        json!({"n": 1, "summary": "added"}),
    ];
    assert_eq!(payloads(&repo), expected);
}

#[test]
fn the_printed_entry_is_the_stored_one_and_is_hashed_as_specified() {
    let repo = written(1);
    let printed = claim(&repo, "second");
    let stored = entries(&repo);
    assert_eq!(stored[2].as_object().unwrap().len(), 6);
    for (member, value) in stored[2].as_object().unwrap() {
        assert_eq!(&printed[member], value);
    }
    assert_eq!(printed["seq"], 2);
    assert_eq!(printed["prevHash"], stored[1]["hash"]);
    assert_eq!(printed["hash"], tamper::hash(&stored[2]));
    assert_eq!(printed["claimId"], tamper::claim_id(&stored[2]));
    assert_eq!(printed["commit"], repo.tip());
    assert_eq!(printed["retracted"], false);
}

#[test]
fn a_batch_is_appended_in_order() {
    let repo = Dir::ledger();
    let line = |n| format!("{}\n", json!({"kind": "claim", "payload": {"n": n}}));
    repo.write("batch.jsonl", (0..300).map(line).collect::<String>());
    repo.meta(&["append", "--batch", "batch.jsonl"]).ok();
    repo.meta_with_input(&["append", "--batch", "-"], line(300))
        .ok();
    let exported = repo.meta(&["export"]).ok().json_lines();
    let numbers = exported[1..].iter().map(|entry| &entry["payload"]["n"]);
    assert!(numbers.map(|n| n.as_u64().unwrap()).eq(0..=300));
    assert_eq!(whole(&repo, &[])["entries"], 302);
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn an_empty_batch_adds_nothing_and_says_so() {
    let repo = Dir::ledger();
    let tip = repo.tip();
    let run = repo.meta_with_input(&["append", "--batch", "-", "--json"], "\n");
    let run = run
        .ok()
        .says("warning: the batch in standard input is empty");
    assert_eq!(run.json()["appended"], 0);
    assert_eq!(repo.tip(), tip);
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let batch = "{\"kind\":\"a\",\"payload\":\"é\"}\r\n\r\n{\"kind\":\"a\",\"payload\":2}";
    let utf8 = |text: &str| format!("\u{feff}{text}").into_bytes();
    let utf16 = |text: &str| {
        let text = format!("\u{feff}{text}");
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    for encode in [utf8, utf16] {
        let repo = Dir::ledger();
        repo.write("batch", encode(batch));
        repo.meta(&["append", "--batch", "batch"]).ok();
        repo.write("payload", encode("[\r\n\"é\"]\r\n"));
        repo.meta(&["append", "a", "--file", "payload"]).ok();
        assert_eq!(payloads(&repo), [json!("é"), json!(2), json!(["é"])]);

        let exported = repo.meta(&["export"]).ok().stdout;
        let copy = Dir::repo();
        copy.write("ledger", encode(&exported.replace('\n', "\r\n\r\n")));
        whole(&copy, &["--file", "ledger"]);
        copy.meta(&["import", "ledger"]).ok();
        assert_eq!(copy.meta(&["export"]).ok().stdout, exported);
    }
}

#[test]
fn an_encoding_is_not_guessed() {
    let repo = Dir::ledger();
    let line = r#"{"kind":"a","payload":"é"}"#;
    let unmarked: Vec<_> = line.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [unmarked, line.chars().map(|c| c as u8).collect()] {
        repo.write("file", bytes);
        for args in [
            &["append", "--batch", "file"][..],
            &["append", "a", "--file", "file"],
        ] {
            repo.meta(args).exits(2).says("save the file as UTF-8");
        }
    }
}

#[test]
fn twenty_writers_at_once_each_get_one_seq_and_touch_nothing_else() {
    let repo = Dir::ledger();
    repo.write("committed.txt", "one");
    repo.commit_all("Start");
    repo.write("staged.txt", "two");
    repo.git(&["add", "staged.txt"]);
    repo.write("committed.txt", "edited");
    let state = || {
        let read = |file| fs::read(repo.path.join(file)).unwrap();
        let files = [".git/index", ".git/HEAD", "committed.txt", "staged.txt"].map(read);
        let status = repo.git(&["--no-optional-locks", "status", "--porcelain"]);
        (files, status, repo.git(&["rev-parse", "HEAD"]))
    };
    let before = state();

    let start = |n: u64| {
        let mut command = repo.command(BINARY);
        command.args(["append", "claim", &n.to_string()]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    };
    for writer in (1..=20).map(start).collect::<Vec<_>>() {
        Run::from(writer.wait_with_output().unwrap()).ok();
    }

    let seqs = entries(&repo)
        .into_iter()
        .map(|entry| entry["seq"].as_u64());
    assert!(seqs.flatten().eq(0..=20));
    let mut numbers: Vec<_> = payloads(&repo).iter().filter_map(Value::as_u64).collect();
    numbers.sort();
    assert!(numbers.into_iter().eq(1..=20));
    assert_eq!(state(), before);

    // Whoever finished last, the newest head is the one remembered.
    repo.git(&["update-ref", tamper::LEDGER, "meta-ledger~"]);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@20"]);
}

#[test]
fn nothing_is_built_on_a_broken_tip() {
    let mut chain = Chain::with_claims(2);
    chain.commits[2].replace("\"n\":2", "\"n\":9");
    let repo = chain.repo();
    let before = all_refs(&repo);
    repo.meta(&["append", "claim", "{}"]).exits(1);
    assert_eq!(all_refs(&repo), before);
}
