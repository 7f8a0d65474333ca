//! One ledger and many branches: only unapproved changes are ever red.

use super::*;

const FEE: &str = "tests/test_cart.py::test_fee";

/// Commits these tests on a new branch from main, and stays there.
fn open(repo: &Dir, branch: &str, tests: &[(&str, u32)]) {
    repo.git(&["switch", "-qc", branch, "main"]);
    repo.write(CART, python(tests));
    repo.commit_all(branch);
}

/// What a pull request's CI runs.
fn review(repo: &Dir, branch: &str) -> Run {
    repo.git(&["switch", "-q", branch]);
    verify(repo, &["--base", "main"])
}

#[track_caller]
fn approve(repo: &Dir, name: &str, branch: &str) {
    guard(
        repo,
        &[
            "approve",
            name,
            "--rev",
            branch,
            "--reason",
            &format!("agreed in {branch}"),
        ],
    )
    .ok();
}

fn squash(repo: &Dir, branch: &str) {
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--squash", "-Xtheirs", branch]);
    repo.commit_all(&format!("Squash {branch}"));
}

/// Main passes before and after its CI binds.
#[track_caller]
fn main_is_green(repo: &Dir) {
    repo.git(&["switch", "-q", "main"]);
    verify(repo, &[]).ok();
    guard(repo, &["bind", "tests"]).ok();
    verify(repo, &["--all"]).ok().never_says("APPROVED:");
}

#[test]
#[ignore = "slow"]
fn a_week() {
    let repo = shop();
    repo.git(&["switch", "-qc", "slow"]);
    repo.write("README", "words");
    repo.commit_all("Start on the docs");

    // Monday: an approved change is squash-merged, with a new test.
    open(&repo, "prices", &[("total", 11), ("tax", 2), ("fee", 1)]);
    review(&repo, "prices")
        .exits(1)
        .says(&format!("DRIFTED: {TOTAL}"))
        .says("guard approve");
    repo.set_identity("Reviewer");
    approve(&repo, TOTAL, "prices");
    repo.set_identity("Test");
    review(&repo, "prices")
        .ok()
        .says(&format!("APPROVED: {TOTAL}"))
        .says("agreed in prices")
        .says("Reviewer");
    main_is_green(&repo);
    squash(&repo, "prices");
    expect(&repo, &[], 0, &[(TOTAL, "approved"), (TAX, "intact")]);
    main_is_green(&repo);
    let bound = payloads(&repo, "test-bound");
    assert!(
        bound
            .iter()
            .any(|payload| payload["reason"] == "agreed in prices")
    );

    // Tuesday: a removal is approved, and then abandoned.
    open(&repo, "no-fee", &[("total", 11), ("tax", 2)]);
    approve(&repo, FEE, "no-fee");
    review(&repo, "no-fee").ok();
    main_is_green(&repo);
    let all = [(TOTAL, "intact"), (TAX, "intact"), (FEE, "intact")];
    expect(&repo, &[], 0, &all);
    repo.write(CART, python(&[("total", 11), ("tax", 2), ("fee", 0)]));
    verify(&repo, &[]).exits(1).says(&format!("DRIFTED: {FEE}"));
    repo.git(&["checkout", "--", CART]);

    // Wednesday: two changes compete for one test. The second needs a new approval.
    for (branch, tax) in [("low", 1), ("high", 3)] {
        open(&repo, branch, &[("total", 11), ("tax", tax), ("fee", 1)]);
        approve(&repo, TAX, branch);
    }
    review(&repo, "low").ok();
    review(&repo, "high").ok();
    squash(&repo, "low");
    main_is_green(&repo);
    review(&repo, "high")
        .exits(1)
        .says(&format!("DRIFTED: {TAX}"));
    approve(&repo, TAX, "high");
    review(&repo, "high").ok();
    squash(&repo, "high");
    main_is_green(&repo);

    // Thursday: a branch older than all these bindings is not to blame for them.
    review(&repo, "slow")
        .ok()
        .says("2 drifted (2 excused by the base)")
        .never_says(TAX)
        .says(&format!("APPROVED: {FEE}"));
    verify(&repo, &["--base", "main", "--all"])
        .ok()
        .says(&format!("DRIFTED: {TAX}"));
    verify(&repo, &[]).exits(1);
    squash(&repo, "slow");
    main_is_green(&repo);

    // Friday: an unapproved deletion is red, and merging it does not help.
    open(&repo, "hurry", &[("tax", 3), ("fee", 1)]);
    review(&repo, "hurry")
        .exits(1)
        .says(&format!("MISSING: {TOTAL}"));
    main_is_green(&repo);
    squash(&repo, "hurry");
    guard(&repo, &["bind", "tests"]).exits(1);
    expect(
        &repo,
        &[],
        1,
        &[(TOTAL, "missing"), (TAX, "intact"), (FEE, "intact")],
    );

    // Others are not held up by it, and the repair passes.
    open(&repo, "other", &[("tax", 3), ("fee", 1), ("tip", 5)]);
    review(&repo, "other")
        .ok()
        .says("1 missing (1 excused by the base)");
    open(&repo, "repair", &[("total", 11), ("tax", 3), ("fee", 1)]);
    review(&repo, "repair").ok();
    squash(&repo, "repair");
    main_is_green(&repo);
    expect(&repo, &[], 0, &all);
}

#[test]
fn an_approved_removal_becomes_a_retirement_once_it_lands() {
    let repo = shop();
    open(&repo, "no-tax", &[("total", 10)]);
    approve(&repo, "tests", "no-tax");
    let approvals = payloads(&repo, "guard-approved");
    assert_eq!(approvals.len(), 1);
    assert_eq!(approvals[0].get("digest"), Some(&Value::Null));
    squash(&repo, "no-tax");
    guard(&repo, &["bind"]).ok();
    assert_eq!(
        payloads(&repo, "guard-retired")[0]["reason"],
        "agreed in no-tax"
    );
    expect(&repo, &[], 0, &[(TOTAL, "intact")]);

    // The old approval does not reach a later binding of the name.
    repo.write(CART, python(&[("total", 10), ("tax", 2)]));
    guard(&repo, &["bind", "tests"]).ok().says("1 new binding,");
    repo.git(&["checkout", "--", CART]);
    expect(&repo, &[], 1, &[(TOTAL, "intact"), (TAX, "missing")]);
}

#[test]
fn an_approval_covers_one_version_and_nothing_else() {
    let repo = shop();
    open(&repo, "prices", &[("total", 11), ("tax", 2)]);
    approve(&repo, TOTAL, "prices");
    repo.write(CART, python(&[("total", 12), ("tax", 2)]));
    expect(
        &repo,
        &["--base", "main"],
        1,
        &[(TOTAL, "drifted"), (TAX, "intact")],
    );
    repo.write(CART, python(&[("tax", 2)]));
    expect(
        &repo,
        &["--base", "main"],
        1,
        &[(TOTAL, "missing"), (TAX, "intact")],
    );
}

#[test]
fn an_old_branch_approves_by_path_only_what_it_changed() {
    let repo = shop();
    open(&repo, "old", &[("total", 11), ("tax", 2)]);
    open(&repo, "newer", &[("total", 10), ("tax", 3), ("fee", 1)]);
    approve(&repo, TAX, "newer");
    squash(&repo, "newer");
    main_is_green(&repo);

    approve(&repo, "tests", "old");
    review(&repo, "old").ok();
    // Neither the loss of the newer test nor a return to the older one was approved.
    expect(
        &repo,
        &[],
        1,
        &[(TOTAL, "approved"), (TAX, "drifted"), (FEE, "missing")],
    );
    approve(&repo, FEE, "old");
    expect(
        &repo,
        &[],
        1,
        &[(TOTAL, "approved"), (TAX, "drifted"), (FEE, "approved")],
    );
}

#[test]
fn an_old_branch_answers_for_its_own_change_to_a_rebound_test() {
    let repo = shop();
    open(&repo, "old", &[("total", 0), ("tax", 2)]);
    open(&repo, "prices", &[("total", 11), ("tax", 2)]);
    approve(&repo, TOTAL, "prices");
    squash(&repo, "prices");
    main_is_green(&repo);
    review(&repo, "old").exits(1);
    repo.write(CART, python(&[("tax", 2)]));
    verify(&repo, &["--base", "main"]).exits(1);
    repo.write(CART, "def test_total(:\n");
    verify(&repo, &["--base", "main"]).exits(1);
}

#[test]
fn an_approval_reaches_other_clones_with_the_ledger() {
    let origin = shop();
    let author = origin.clone_to("Author", &[]);
    open(&author, "prices", &[("total", 11), ("tax", 2)]);
    guard(&author, &["approve", CART, "--reason", "prices rose"]).ok();
    author.git(&["push", "-q", "origin", "prices", "meta-ledger"]);
    let ci = origin.clone_to("ci", &["--branch", "prices"]);
    verify(&ci, &["--base", "origin/main"])
        .ok()
        .says("prices rose")
        .says("Author");
}
