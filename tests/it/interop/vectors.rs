//! Public test files for JSON: the RFC 8785 test data, and JSONTestSuite's valid files.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::sandbox::{Dir, Run};

fn json_files(folder: &str) -> Vec<PathBuf> {
    let listing = fs::read_dir(super::vectors().join(folder)).unwrap();
    let mut files: Vec<_> = listing.map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files.sort();
    assert!(!files.is_empty(), "no test files in {folder}");
    files
}

fn append(repo: &Dir, file: &std::path::Path) -> Run {
    repo.meta(&["append", "claim", "--file", file.to_str().unwrap()])
}

/// `value` with every number as a double, so that `1E2` equals `100`.
fn by_value(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(by_value).collect(),
        Value::Object(members) => members.into_iter().map(|(k, v)| (k, by_value(v))).collect(),
        other => other,
    }
}

#[test]
#[ignore = "interop: needs the public test files"]
fn each_rfc_8785_input_is_stored_as_its_output() {
    let repo = Dir::ledger();
    for input in json_files("rfc8785/input") {
        append(&repo, &input).ok();
        let output = super::vectors().join("rfc8785/output");
        let canonical = fs::read_to_string(output.join(input.file_name().unwrap())).unwrap();
        let commit = repo.try_git(&["cat-file", "commit", "meta-ledger"]);
        commit.says(&format!("\"payload\":{canonical},\"prevHash\""));
    }
    repo.meta(&["verify"]).ok();
}

#[test]
#[ignore = "interop: needs the public test files"]
fn each_valid_json_file_reads_back_equal_unless_it_repeats_a_key() {
    let repo = Dir::ledger();
    let (repeating, sound): (Vec<_>, Vec<_>) = json_files("json")
        .into_iter()
        .partition(|file| file.to_string_lossy().contains("duplicated_key"));
    assert_eq!(repeating.len(), 2);
    for file in &repeating {
        append(&repo, file)
            .exits(2)
            .says("duplicate key")
            .says("\"a\"");
    }
    for file in &sound {
        append(&repo, file).ok();
    }
    repo.meta(&["verify"]).ok();

    let entries = repo.meta(&["export"]).ok().json_lines();
    assert_eq!(entries.len(), sound.len() + 1);
    for (file, entry) in sound.iter().zip(&entries[1..]) {
        let given = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        assert_eq!(
            by_value(entry["payload"].clone()),
            by_value(given),
            "{file:?}"
        );
    }
}
