//! Whole screens, from a ledger whose times and ids are fixed.

use insta::assert_snapshot;

use super::*;

fn example() -> Dir {
    let repo = Dir::repo();
    repo.meta_with_input(&["import", "-"], EXAMPLE).ok();
    repo
}

#[test]
fn reading() {
    let repo = example();
    assert_snapshot!("log", repo.meta(&["log"]).ok());
    assert_snapshot!("show", repo.meta(&["show", "1"]).ok());
}

#[test]
fn verifying() {
    let repo = example();
    assert_snapshot!("verify_pass", repo.meta(&["verify"]).ok());
    let mut chain = Chain::read(&repo);
    chain.commits[1].replace("187.5", "87.5");
    chain.write(&repo);
    assert_snapshot!("verify_fail", repo.meta(&["verify"]).exits(1));
}

#[test]
fn refusing() {
    let run = example().meta(&["append", "claim", r#"{"id": 9007199254740993}"#]);
    assert_snapshot!("refused_payload", run.exits(2));
}
