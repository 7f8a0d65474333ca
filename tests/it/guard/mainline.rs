//! `guard bind` binds only what the main branch has, unless it is told to.

use super::*;

const FEE: &str = "tests/test_cart.py::test_fee";
const BIND: &[&str] = &["bind", "tests"];

fn add_fee(repo: &Dir) {
    repo.write(CART, python(&[("total", 10), ("tax", 2), ("fee", 1)]));
}

#[track_caller]
fn holds_back(repo: &Dir, args: &[&str]) -> Run {
    let tip = repo.git(&["for-each-ref", "refs/heads/meta-ledger"]);
    let run = guard(repo, args).exits(3).says("--unmerged");
    assert_eq!(repo.git(&["for-each-ref", "refs/heads/meta-ledger"]), tip);
    run.says("NOT BOUND")
}

#[test]
fn a_branch_binds_nothing_of_its_own_unless_told_to() {
    let origin = shop();
    for repo in [&origin.clone_to("ann", &[]), &origin] {
        repo.git(&["switch", "-qc", "feature"]);
        add_fee(repo);
        repo.write(SPEC_FILE, SPEC);
        holds_back(repo, BIND).says(FEE);
        repo.commit_all("Add a fee");
        for tag in ["main", "origin/main"] {
            repo.git(&["tag", tag]);
        }
        holds_back(repo, BIND).says(FEE);
        holds_back(repo, &["bind"]).says(WINDOW);
        let told = guard(repo, &["bind", "--unmerged", "tests"]);
        told.ok().says("1 new binding,");
    }
}

#[test]
fn a_branch_binds_what_main_has_just_so() {
    let origin = shop();
    origin.write("tests/test_new.py", python(&[("same", 1), ("other", 1)]));
    origin.commit_all("Add tests");
    let repo = origin.clone_to("ann", &[]);
    repo.git(&["switch", "-qc", "feature"]);
    repo.write("tests/test_new.py", python(&[("same", 1), ("other", 2)]));
    (guard(&repo, BIND).exits(3))
        .says("bound tests/test_new.py::test_same")
        .says("test_other: origin/main does not have");
}

#[test]
fn on_main_a_commit_is_enough_and_alone_not_even_that_is_needed() {
    let origin = shop();
    let repo = origin.clone_to("ann", &[]);
    add_fee(&repo);
    holds_back(&repo, BIND);
    repo.commit_all("Add a fee");
    guard(&repo, BIND).ok().says("1 new binding,");
    add_fee(&origin);
    guard(&origin, BIND).ok().says("1 new binding,");
}

#[test]
fn a_change_or_removal_waits_for_main() {
    let repo = shop();
    repo.git(&["switch", "-qc", "feature"]);
    repo.write(CART, python(&[("total", 11)]));
    repo.commit_all("Change the cart");
    holds_back(&repo, &["bind", "--rebind", TOTAL, "--reason", "r"]).says("guard approve");
    guard(&repo, &["approve", CART, "--reason", "r"]).ok();
    holds_back(&repo, BIND).says(TOTAL).says(TAX);
    guard(&repo, &["bind"]).ok().never_says("rebound");
    repo.git(&["branch", "-f", "main", "feature"]);
    guard(&repo, BIND).ok().says("1 rebound, 1 retired");
}

#[test]
fn mains_ci_binds_on_a_detached_head_with_or_without_branches() {
    let origin = shop();
    add_fee(&origin);
    origin.commit_all("Add a fee");
    for (name, has_branches) in [("full", true), ("one-commit", false)] {
        let ci = origin.clone_to(name, &[]);
        ci.git(&["switch", "-q", "--detach"]);
        ci.git(&["branch", "-qD", "main"]);
        ci.git(&["remote", "set-head", "origin", "-d"]);
        if !has_branches {
            ci.git(&["branch", "-qrD", "origin/main"]);
        }
        ci.write("tests/test_stray.py", python(&[("stray", 1)]));
        holds_back(&ci, &["bind", "tests/test_stray.py"]);
        guard(&ci, &["bind", CART]).ok().says("1 new binding,");
    }
}

#[test]
fn main_is_the_configured_branch_else_the_remotes_head_and_is_never_guessed_to_be_ours() {
    let origin = shop();
    origin.git(&["switch", "-qc", "develop"]);
    add_fee(&origin);
    origin.commit_all("Add a fee");
    let repo = origin.clone_to("ann", &[]);
    repo.git(&["switch", "-qc", "feature"]);
    repo.git(&["config", "meta.guardBranch", "main"]);
    holds_back(&repo, BIND).says("origin/main");
    repo.git(&["config", "meta.guardBranch", "ma*"]);
    guard(&repo, BIND).exits(2).says("not a branch's name");
    repo.git(&["config", "--unset", "meta.guardBranch"]);
    guard(&repo, BIND).ok().says("1 new binding,");

    origin.git(&["branch", "topic"]);
    let narrow = origin.clone_to("bob", &["--single-branch", "--branch", "topic"]);
    narrow.meta(&["fetch"]).ok();
    holds_back(&narrow, BIND).says("meta.guardBranch");
}
