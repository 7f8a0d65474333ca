//! The commands in the docs, run as they are printed.

use crate::sandbox::{Dir, Run};

/// Runs the page's `sh` blocks that start with `git meta`, in order, in one new repository.
fn run_examples(page: &str) -> Run {
    let blocks = page
        .split("```")
        .filter_map(|block| block.strip_prefix("sh\n"));
    let script: String = blocks
        .filter(|block| block.starts_with("git meta"))
        .collect();
    Run::of(Dir::repo().command("sh").args(["-exc", &script])).ok()
}

#[test]
fn the_readme_examples_run() {
    run_examples(include_str!("../../../README.md")).says("verdict: PASS");
}

#[test]
fn the_ledger_page_examples_run() {
    run_examples(include_str!("../../../docs/ledger.md")).says("chain: ok=true entries=6");
}
