//! A ledger long enough to be indexed gives the answers that a walk gives.

use std::fs;
use std::path::PathBuf;

use crate::sandbox::Dir;

fn long_ledger() -> Dir {
    let repo = Dir::ledger();
    let line = |n: u32| {
        let kind = if n % 300 == 7 { "rare" } else { "claim" };
        format!(
            "{{\"kind\":\"{kind}\",\"payload\":{{\"n\":{n},\"odd\":{}}}}}\n",
            n % 2
        )
    };
    repo.meta_with_input(
        &["append", "--batch", "-"],
        (1..=700).map(line).collect::<String>(),
    )
    .ok();
    repo.meta(&["retract", "307", "--reason", "wrong"]).ok();
    repo
}

fn index_of(repo: &Dir) -> PathBuf {
    let mut caches = fs::read_dir(repo.path.join(".git/git-meta/cache")).unwrap();
    caches
        .next()
        .unwrap()
        .unwrap()
        .path()
        .join("index-1.sqlite")
}

fn answers(repo: &Dir) -> Vec<String> {
    let entry = repo.meta(&["show", "307", "--json"]).ok().json();
    let prefix = |member: &str| entry[member].as_str().unwrap()[..21].to_owned();
    let (hash, claim, commit) = (prefix("hash"), prefix("claimId"), prefix("commit"));
    let questions: [&[&str]; 9] = [
        &["log", "--all"],
        &["log", "--all", "--kind", "rare"],
        &["log", "--where", "odd=1", "-n", "300"],
        &["log", "--since", "1d", "-n", "2"],
        &["log", "--until", "2001-01-01"],
        &["show", "0"],
        &["show", &hash],
        &["show", &claim],
        &["show", &commit],
    ];
    questions
        .iter()
        .map(|args| repo.meta(args).ok().stdout)
        .collect()
}

#[test]
#[ignore = "slow"]
fn the_index_changes_no_answer_whatever_state_it_is_in() {
    let repo = long_ledger();
    let indexed = answers(&repo);
    assert_eq!(indexed[0].lines().count(), 702);
    assert!(indexed[1].contains("[RETRACTED at seq 701] rare 307"));
    let index = index_of(&repo);

    let db = rusqlite::Connection::open(&index).unwrap();
    let misdirect =
        "UPDATE entries SET id = (SELECT id FROM entries WHERE seq = 5) WHERE seq = 400";
    assert_eq!(db.execute(misdirect, []).unwrap(), 1);
    drop(db);
    assert_eq!(answers(&repo), indexed, "a row that points elsewhere");

    fs::write(
        &index,
        "not a database, but long enough to be taken for one".repeat(99),
    )
    .unwrap();
    assert_eq!(answers(&repo), indexed, "a damaged file");
    assert!(
        fs::read(&index).unwrap().starts_with(b"SQLite"),
        "it is rebuilt"
    );

    fs::remove_file(&index).unwrap();
    fs::create_dir(&index).unwrap();
    assert_eq!(answers(&repo), indexed, "no index to be had");
}

#[test]
fn the_index_follows_appends_and_rewrites() {
    let repo = long_ledger();
    repo.meta(&["append", "rare", "-m", "newest"]).ok();
    repo.meta(&["log", "--kind", "rare", "-n", "1"])
        .ok()
        .says("rare 702: newest");

    repo.git(&["update-ref", "refs/heads/meta-ledger", "meta-ledger~100"]);
    repo.meta(&["show", "307"]).ok().never_says("RETRACTED");
    repo.meta(&["show", "650"]).exits(2);
    repo.meta(&["accept-rewrite", "--reason", "test"]).ok();
    repo.meta(&["show", "603"])
        .ok()
        .says("rewrite-accepted 603");
    assert_eq!(
        repo.meta(&["log", "--kind", "rare"])
            .ok()
            .stdout
            .lines()
            .count(),
        2
    );
}
