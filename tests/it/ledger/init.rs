//! Starting a ledger, and the places where one can live.

use super::*;
use crate::sandbox::{BINARY, Run};

#[test]
fn init_writes_one_genesis_with_a_random_id() {
    let (ours, theirs) = (entries(&Dir::ledger()), entries(&Dir::ledger()));
    assert_eq!(ours.len(), 1);
    assert_eq!(ours[0]["kind"], "genesis");
    assert_eq!(ours[0]["seq"], 0);
    assert_eq!(ours[0]["prevHash"], "0".repeat(64));
    assert_eq!(ours[0]["payload"]["format"], 1);
    let id = ours[0]["payload"]["ledgerId"].as_str().unwrap();
    assert!(id.len() == 32 && id.bytes().all(|b| b.is_ascii_hexdigit()));
    assert_ne!(theirs[0]["payload"]["ledgerId"], id);
}

#[test]
fn a_second_init_changes_nothing() {
    let repo = written(1);
    let tip = repo.tip();
    repo.meta(&["init"]).ok();
    assert_eq!(repo.tip(), tip);
}

#[test]
fn the_author_comes_from_git_or_is_the_fallback() {
    let who = ["log", "-1", "--format=%an <%ae>|%cn <%ce>", "meta-ledger"];
    let named = "Test <test@example.com>|Test <test@example.com>";
    assert_eq!(Dir::ledger().git(&who), named);

    let repo = Dir::empty();
    repo.git(&["init", "-q"]);
    repo.meta(&["init"]).ok();
    let fallback = "git-meta <git-meta@localhost>|git-meta <git-meta@localhost>";
    assert_eq!(repo.git(&who), fallback);
}

#[test]
fn it_runs_from_a_subfolder_with_dash_c_with_git_dir_and_through_git() {
    let repo = Dir::ledger();
    claim(&repo.at("deep/down"), "from below");
    let outside = repo.sibling("outside");
    outside.meta(&["-C", "../work", "append", "a", "1"]).ok();
    let mut command = outside.command(BINARY);
    command.env("GIT_DIR", repo.path.join(".git"));
    Run::of(command.args(["append", "b", "2"])).ok();
    repo.git(&["meta", "append", "c", "3"]);
    assert_eq!(whole(&repo, &[])["entries"], 5);
}

#[test]
fn bare_and_sha256_repositories_hold_a_ledger() {
    for option in ["--bare", "--object-format=sha256"] {
        let repo = Dir::empty();
        repo.git(&["init", "-q", option]);
        repo.meta(&["init"]).ok();
        claim(&repo, option);
        assert_eq!(whole(&repo, &[])["entries"], 2, "{option}");
        repo.git(&["fsck", "--strict"]);
        repo.git(&["update-ref", "refs/heads/meta-ledger", "meta-ledger~"]);
        assert_eq!(violations(&repo, &[]), ["history-rewritten@1"], "{option}");
    }
}

#[test]
fn another_ref_is_named_by_flag_or_by_configuration() {
    let repo = Dir::repo();
    repo.meta(&["--ref", "refs/audit/log", "init"]).ok();
    repo.meta(&["append", "a", "1", "--ref", "refs/audit/log"])
        .ok();
    assert_eq!(repo.git(&["for-each-ref", "refs/heads"]), "");
    repo.meta(&["verify"]).exits(3);

    repo.git(&["config", "meta.ref", "refs/audit/log"]);
    assert_eq!(whole(&repo, &[])["entries"], 2);

    // The flag wins, and each ledger has marks of its own.
    repo.meta(&["--ref", "refs/heads/audit", "init"]).ok();
    assert_eq!(whole(&repo, &["--ref", "refs/heads/audit"])["entries"], 1);
    assert_eq!(whole(&repo, &[])["entries"], 2);
}

#[test]
fn a_branch_of_code_is_never_written_to() {
    let repo = Dir::repo();
    repo.write("code.txt", "code");
    let head = repo.commit_all("Write code");
    for (command, code) in [(&["init"][..], 2), (&["append", "a", "1"], 1)] {
        let run = repo.meta(&[&["--ref", "refs/heads/main"], command].concat());
        run.exits(code);
    }
    assert_eq!(repo.git(&["rev-parse", "main"]), head);
}

#[test]
fn a_ref_name_that_git_forbids_is_refused() {
    let repo = Dir::repo();
    for name in ["refs/heads/a..b", "refs/../../x", "refs/heads/a b", ""] {
        repo.meta(&["--ref", name, "init"]).exits(2);
    }
    assert_eq!(all_refs(&repo), "");
}
