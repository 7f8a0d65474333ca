//! `export` and `import`.

use serde_json::json;

use super::*;
use crate::sandbox::Run;
use crate::tamper::{self, LEDGER};

fn import(repo: &Dir, lines: &str, options: &[&str]) -> Run {
    repo.write("ledger.jsonl", lines);
    repo.meta(&[&["import", "ledger.jsonl"], options].concat())
}

fn export(repo: &Dir) -> String {
    repo.meta(&["export"]).ok().stdout
}

#[track_caller]
fn refused(repo: &Dir, lines: &str) -> Run {
    let before = all_refs(repo);
    let run = import(repo, lines, &[]);
    let run = run.exits(1);
    assert_eq!(all_refs(repo), before);
    run
}

#[test]
fn a_ledger_moves_to_another_repository_with_every_hash() {
    let source = written(2);
    source.meta(&["retract", "1", "--reason", "wrong"]).ok();
    let lines = export(&source);
    assert_eq!(lines, Chain::read(&source).json_lines());

    let copy = Dir::repo();
    copy.meta_with_input(&["import", "-"], &lines).ok();
    assert_eq!(export(&copy), lines);
    assert_eq!(copy.git(&["log", "-1", "--format=%an", LEDGER]), "git-meta");
    whole(&copy, &[]);
}

#[test]
fn import_extends_a_ledger_and_keeps_its_commits() {
    let repo = written(1);
    let tip = repo.tip();
    let mut chain = Chain::read(&repo);
    chain.push("claim", json!("more"));
    for _ in 0..2 {
        import(&repo, &chain.json_lines(), &[]).ok();
        assert_eq!(repo.git(&["rev-parse", "meta-ledger~"]), tip);
    }
    assert_eq!(whole(&repo, &[])["entries"], 3);
}

#[test]
fn import_never_shortens_forks_or_replaces_a_ledger() {
    let repo = Chain::with_claims(3).repo();
    let tip = repo.tip();
    import(&repo, &Chain::with_claims(1).json_lines(), &[]);
    assert_eq!(repo.tip(), tip);

    let mut fork = Chain::with_claims(2);
    fork.push("claim", json!("another third"));
    fork.push("claim", json!("and a fourth"));
    refused(&repo, &fork.json_lines()).says("seq 3");
    refused(&repo, EXAMPLE);
}

#[test]
fn import_verifies_before_it_writes() {
    let repo = Dir::repo();
    let edited = EXAMPLE.replace("187.5", "87.5");
    refused(&repo, &edited).exits(1).says("hash-mismatch");
    refused(&repo, &format!("{EXAMPLE}{{\"cut off")).says("line 3");
    refused(&repo, EXAMPLE.lines().nth(1).unwrap());
    refused(&repo, "");
}

#[test]
fn import_replaces_a_lone_genesis_unless_it_was_pushed() {
    let repo = Dir::ledger();
    whole(&repo, &[]);
    let clone = repo.clone_to("clone", &[]);
    whole(&clone, &[]);
    refused(&clone, EXAMPLE);

    import(&repo, EXAMPLE, &[]).ok();
    assert_eq!(export(&repo), EXAMPLE);
    whole(&repo, &[]);
}

#[test]
fn rechain_adopts_a_file_that_was_hashed_differently() {
    let mut foreign = Chain::with_claims(2);
    for (seq, commit) in foreign.commits.iter_mut().enumerate() {
        commit.edit(|entry| entry["hash"] = json!(tamper::sha256([seq as u8])));
    }
    let lines = foreign.json_lines();
    let repo = Dir::repo();
    refused(&repo, &lines).says("--rechain");
    let time = foreign.commits[1].entry()["timestamp"].to_string();
    let leap_second = lines.replace(&time, r#""2016-12-31T23:59:60.500Z""#);
    import(&repo, &leap_second, &["--rechain"])
        .exits(2)
        .says("'timestamp'");
    import(&repo, &lines, &["--rechain"])
        .ok()
        .says("not verified");

    let adopted = entries(&repo);
    assert_eq!(adopted.len(), 4);
    for (old, new) in foreign.commits.iter().zip(&adopted) {
        assert_eq!(tamper::claim_id(&old.entry()), tamper::claim_id(new));
    }
    assert!(
        adopted[3]["payload"]
            .to_string()
            .contains(&tamper::sha256(&lines))
    );
    whole(&repo, &[]);
}
