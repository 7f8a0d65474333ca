//! Guards in other commits, bindings of other times, and clones that lack something.

use super::*;

const INTACT: &[(&str, &str)] = &[(TOTAL, "intact"), (TAX, "intact")];
const WEAKENED: &[(&str, &str)] = &[(TOTAL, "drifted"), (TAX, "intact")];

/// `main` is sound, and the branch `weak`, which is checked out, is not.
fn with_a_weak_branch() -> Dir {
    let repo = shop();
    repo.git(&["switch", "-qc", "weak"]);
    repo.write(CART, python(&[("total", 0), ("tax", 2)]));
    repo.commit_all("Weaken a test");
    repo
}

/// One commit of one branch, and the whole ledger.
fn shallow_clone(repo: &Dir, name: &str) -> Dir {
    let clone = repo.clone_to(name, &["--depth=1"]);
    clone.git(&["fetch", "-q", "origin", "meta-ledger:meta-ledger"]);
    clone
}

/// Runs the first suggested command that begins with `start`.
#[track_caller]
fn follow_hint(dir: &Dir, run: &Run, start: &str) {
    let hint = &run.stderr[run.stderr.find(start).expect(&run.stderr)..];
    Run::of(dir.command("sh").args(["-c", hint.lines().next().unwrap()])).ok();
}

#[test]
#[ignore = "slow"]
fn rev_reads_the_commit_and_takes_whatever_git_resolves() {
    let repo = with_a_weak_branch();
    repo.git(&["tag", "-am", "One", "v1", "main"]);
    let short = repo.git(&["rev-parse", "--short", "main"]);
    for rev in ["main", "HEAD~1", "v1", "@{-1}", ":/Add the cart", &short] {
        expect(&repo.at("tests"), &["--rev", rev], 0, INTACT);
        expect(&repo, &["--base", rev], 1, WEAKENED);
    }
    repo.git(&["checkout", "main", "--", CART]);
    expect(&repo, &["--rev", "HEAD"], 1, WEAKENED);
    guard(&repo, &["list", "--rev", "HEAD"]).exits(1);
    verify(&repo, &["--rev", "absent"]).exits(2).says("absent");
}

#[test]
fn a_bare_repository_verifies_any_commit_and_head_by_default() {
    let repo = with_a_weak_branch();
    let bare = repo.clone_to("bare.git", &["--bare"]);
    expect(&bare, &["--rev", "main"], 0, INTACT);
    expect(&bare, &[], 1, WEAKENED);
    expect(&bare, &["--rev", "weak", "--base", "main"], 1, WEAKENED);
    verify(&bare, &["--rev", "weak"]).says("total() == 10");
    guard(
        &bare,
        &["approve", TOTAL, "--rev", "weak", "--reason", "free"],
    )
    .ok();
    verify(&bare, &["--rev", "weak", "--all"])
        .ok()
        .says("APPROVED:");
}

#[test]
fn at_judges_an_old_checkout_by_the_bindings_of_its_day() {
    let repo = shop();
    let release = repo.git(&["rev-parse", "HEAD"]);
    let entry = repo.tip();
    repo.write(CART, python(&[("total", 11), ("fee", 1)]));
    repo.commit_all("Change everything");
    guard(&repo, &["bind", "--rebind", TOTAL, "--reason", "r"]).ok();
    guard(&repo, &["retire", TAX, "--reason", "r"]).ok();
    guard(&repo, &["bind", "tests"]).ok();
    expect(
        &repo,
        &["--at", "2"],
        1,
        &[(TOTAL, "drifted"), (TAX, "missing")],
    );

    repo.git(&["checkout", "-q", &release]);
    verify(&repo, &[]).exits(1);
    expect(&repo, &["--at", "2"], 0, INTACT);
    expect(&repo, &["--at", &entry], 0, INTACT);
    verify(&repo, &["--at", "2", "--quick"])
        .exits(2)
        .says("--quick");
    expect(&repo, &["--at", "0"], 0, &[]);
    verify(&repo, &["--at", "99"]).exits(2);
}

#[test]
fn quick_still_checks_every_guard() {
    let repo = with_a_weak_branch();
    expect(&repo, &["--rev", "main"], 0, INTACT);
    expect(&repo, &["--quick"], 1, WEAKENED);
}

#[test]
#[ignore = "slow"]
fn no_merge_base_is_unverified_and_the_hint_cures_it() {
    let repo = with_a_weak_branch();
    let id = repo.git(&["rev-parse", "main"]);
    let bases = ["origin/main", "main", "HEAD~1", "origin/weak^", &id];
    for (n, base) in bases.into_iter().enumerate() {
        let ci = shallow_clone(&repo, &format!("ci{n}"));
        let run = verify(&ci, &["--base", base])
            .exits(3)
            .says("verdict: UNVERIFIED");
        follow_hint(&ci, &run, "git fetch");
        expect(&ci, &["--base", base], 1, WEAKENED);
    }
}

#[test]
fn the_hint_for_a_pull_request_approves_and_leaves_main_green() {
    for options in [&["--base", "main"][..], &["--rev", "weak"]] {
        let repo = with_a_weak_branch();
        if options[0] == "--rev" {
            repo.git(&["switch", "-q", "main"]);
        }
        let run = verify(&repo, options).exits(1).never_says("--rebind");
        follow_hint(&repo, &run, "git meta guard");
        verify(&repo, options).ok();
        expect(&repo, &["--rev", "main"], 0, INTACT);
    }
}

#[test]
fn a_shallow_clone_approves_by_name_but_cannot_judge_a_path() {
    let ci = shallow_clone(&with_a_weak_branch(), "ci");
    guard(&ci, &["approve", "tests", "--reason", "r"])
        .exits(3)
        .says("--unshallow");
    guard(&ci, &["approve", TOTAL, "--reason", "r"]).ok();
    verify(&ci, &[]).ok();
}

#[test]
fn unrelated_histories_have_no_merge_base() {
    let repo = shop();
    repo.git(&["checkout", "-q", "--orphan", "fresh"]);
    repo.commit_all("Start again");
    verify(&repo, &["--base", "main"])
        .exits(3)
        .says("merge base")
        .never_says("git fetch");
}

#[test]
fn a_shallow_checkout_still_reports_drift() {
    let ci = shallow_clone(&with_a_weak_branch(), "ci");
    verify(&ci, &[]).exits(1).says(&format!("DRIFTED: {TOTAL}"));
}

#[test]
fn an_exported_ledger_with_bindings_needs_the_code() {
    let repo = shop();
    let away = repo.sibling("away");
    away.write("ledger.jsonl", repo.meta(&["export"]).ok().stdout);
    verify(&away, &["--file", "ledger.jsonl"])
        .exits(3)
        .says("verdict: UNVERIFIED");
    let file = ["--file", "../away/ledger.jsonl"];
    expect(&repo, &file, 0, INTACT);
    delete(&repo, CART);
    verify(&repo, &file).exits(1).says("MISSING");
}

#[test]
fn a_linked_work_tree_is_judged_by_its_own_files() {
    let repo = with_a_weak_branch();
    repo.git(&["worktree", "add", "-q", "../linked", "main"]);
    expect(&repo.sibling("linked"), &[], 0, INTACT);
    expect(&repo, &[], 1, WEAKENED);
}
