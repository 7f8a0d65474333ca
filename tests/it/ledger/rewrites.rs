//! What a chain cannot show by itself, and remembered heads can.

use super::*;
use crate::tamper::LEDGER;

fn cut(repo: &Dir, entries: usize) {
    repo.git(&["update-ref", LEDGER, &format!("{LEDGER}~{entries}")]);
}

fn accept(repo: &Dir) {
    repo.meta(&["accept-rewrite", "--reason", "a secret was removed"])
        .ok();
}

#[test]
fn a_cut_tail_is_found_by_the_clone_that_wrote_it() {
    let repo = written(3);
    let lost = repo.tip();
    cut(&repo, 2);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@3"]);
    assert_eq!(violations(&repo, &["--quick"]), ["history-rewritten@3"]);
    repo.meta(&["verify"]).exits(1).says(&lost[..7]);

    repo.git(&["update-ref", LEDGER, &lost]);
    whole(&repo, &[]);
}

#[test]
fn a_cut_tail_is_found_by_a_clone_that_only_verified_it() {
    let repo = Chain::with_claims(3).repo();
    repo.meta(&["verify"]).ok().says("truncat");
    repo.meta(&["verify"]).ok().never_says("truncat");
    cut(&repo, 1);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@3"]);
}

#[test]
fn a_full_rehash_is_found_though_the_chain_is_whole() {
    let repo = written(3);
    let mut chain = Chain::read(&repo);
    chain.commits[1].replace("\"entry 1\"", "\"something else\"");
    chain.rehash_from(1);
    chain.write(&repo);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@3"]);
    whole(&chain.repo(), &[]);
}

#[test]
fn a_deleted_ref_is_a_finding_and_init_does_not_paper_over_it() {
    let repo = written(2);
    repo.git(&["update-ref", "-d", LEDGER]);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@2"]);
    repo.meta(&["init"]).exits(1).says("accept-rewrite");
    assert_eq!(repo.git(&["for-each-ref", LEDGER]), "");

    accept(&repo);
    let kinds: Vec<_> = entries(&repo).iter().map(|e| e["kind"].clone()).collect();
    assert_eq!(kinds, ["genesis", "rewrite-accepted"]);
    whole(&repo, &[]);
}

#[test]
fn no_writer_builds_on_a_ledger_that_lost_a_head() {
    let repo = written(2);
    cut(&repo, 1);
    repo.write("batch", r#"{"kind":"claim","payload":1}"#);
    let mut longer = Chain::read(&repo);
    longer.push("claim", Value::Null);
    repo.write("longer", longer.json_lines());
    let before = all_refs(&repo);
    for args in [
        &["init"][..],
        &["append", "claim", "{}"],
        &["append", "--batch", "batch"],
        &["retract", "1", "--reason", "wrong"],
        &["import", "longer"],
    ] {
        repo.meta(args).exits(1).says("accept-rewrite");
    }
    assert_eq!(all_refs(&repo), before);
}

#[test]
fn accepting_a_rewrite_records_the_loss_and_keeps_the_lost_entries() {
    let repo = written(3);
    let lost = repo.tip();
    cut(&repo, 2);
    accept(&repo);
    let record = entries(&repo).pop().unwrap();
    assert_eq!(record["kind"], "rewrite-accepted");
    assert_eq!(record["payload"]["lostHead"], lost);
    assert_eq!(record["payload"]["lostSeq"], 3);
    assert_eq!(record["payload"]["reason"], "a secret was removed");
    assert!(
        marks(&repo)
            .lines()
            .any(|m| m.contains("/lost/") && m.starts_with(&lost))
    );
    claim(&repo, "life goes on");
    assert_eq!(whole(&repo, &[])["entries"], 4);

    cut(&repo, 1);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@3"]);
}

#[test]
fn with_no_loss_there_is_nothing_to_record() {
    let repo = written(1);
    let tip = repo.tip();
    repo.meta(&["accept-rewrite", "--reason", "in case"])
        .says("nothing");
    assert_eq!(repo.tip(), tip);
}

#[test]
fn a_broken_chain_cannot_be_accepted() {
    let repo = written(3);
    let mut chain = Chain::read(&repo);
    chain.commits[1].edit(|entry| entry["payload"] = Value::Null);
    chain.write(&repo);
    let before = all_refs(&repo);
    assert_eq!(
        violations(&repo, &[]),
        ["hash-mismatch@1", "history-rewritten@3"]
    );
    repo.meta(&["accept-rewrite", "--reason", "trust me"])
        .exits(1);
    assert_eq!(all_refs(&repo), before);
}

#[test]
fn each_clone_accepts_for_itself_and_the_loss_is_recorded_once() {
    let origin = written(3);
    let clone = origin.clone_to("clone", &[]);
    whole(&clone, &[]);
    cut(&origin, 2);
    accept(&origin);

    clone.git(&["fetch", "-q"]);
    assert_eq!(violations(&clone, &[]), ["history-rewritten@3"]);
    clone.meta(&["append", "claim", "{}"]).exits(1);
    accept(&clone);
    assert_eq!(whole(&clone, &[])["head"], whole(&origin, &[])["head"]);
}

#[test]
fn remembered_heads_outlive_garbage_collection() {
    let repo = written(3);
    let lost = repo.tip();
    cut(&repo, 2);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@3"]);
    repo.git(&["update-ref", LEDGER, &lost]);
    claim(&repo, "after packing");
    assert_eq!(whole(&repo, &[])["entries"], 5);
}

#[test]
fn worktrees_share_the_ledger_and_its_remembered_heads() {
    let repo = Dir::ledger();
    repo.commit_all("Start");
    repo.git(&["worktree", "add", "-q", "../linked"]);
    claim(&repo.sibling("linked"), "from the linked worktree");
    repo.git(&["worktree", "remove", "../linked"]);
    cut(&repo, 1);
    assert_eq!(violations(&repo, &[]), ["history-rewritten@1"]);
}
