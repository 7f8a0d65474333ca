//! A ledger written by the first release, which every later one must open whole.
//!
//! `format-1.bundle` holds its commits and `format-1.jsonl` its export. Never
//! make them again: a test that fails here means that users' ledgers break.

use super::*;

const BUNDLE: &[u8] = include_bytes!("../../fixtures/format-1.bundle");
const EXPORT: &str = include_str!("../../fixtures/format-1.jsonl");

#[test]
fn the_frozen_commits_verify_read_back_and_take_a_new_entry() {
    let repo = Dir::repo();
    repo.write("frozen.bundle", BUNDLE);
    repo.git(&["fetch", "-q", "frozen.bundle", "meta-ledger:meta-ledger"]);
    let count = EXPORT.lines().count();
    assert_eq!(whole(&repo, &[])["entries"], count);
    assert_eq!(repo.meta(&["export"]).ok().stdout, EXPORT);

    let log = repo.meta(&["log", "--json"]).ok().json_lines();
    assert_eq!(log.len(), count);
    let retracted = log.iter().filter(|entry| entry["retracted"] == true);
    assert_eq!(
        retracted.map(|entry| &entry["seq"]).collect::<Vec<_>>(),
        [2]
    );

    assert_eq!(claim(&repo, "years later")["seq"], count);
    whole(&repo, &[]);
}

#[test]
fn the_frozen_export_imports_unchanged() {
    let repo = Dir::repo();
    repo.meta_with_input(&["import", "-"], EXPORT).ok();
    assert_eq!(repo.meta(&["export"]).ok().stdout, EXPORT);
    whole(&repo, &[]);
}
