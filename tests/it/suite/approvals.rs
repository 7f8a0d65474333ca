//! Approving what a run finds.

use super::*;

fn approve(repo: &Dir, what: &[&str]) -> Run {
    repo.meta(&[&["guard", "approve", "--reason", "meant"], what].concat())
        .ok()
}

#[test]
#[ignore = "slow"]
fn an_approval_holds_for_the_content_of_the_files_until_it_is_retracted() {
    for what in [&["--base", "main"][..], &[LABEL], &[GOLDEN]] {
        let repo = shop();
        relabel(&repo, "Sum");
        repo.commit_all("Relabel");
        let seq =
            approve(&repo, &[what, &["--json"]].concat()).json()["approved"][0]["seq"].to_string();
        against_main(&repo).ok();
        relabel(&repo, "Due");
        against_main(&repo).exits(1);
        repo.git(&["checkout", "-q", "."]);
        repo.meta(&["retract", &seq, "--reason", "closed"]).ok();
        against_main(&repo).exits(1);
    }
}

#[test]
#[ignore = "slow"]
fn an_approval_is_used_up_once_it_has_landed() {
    let repo = shop();
    for (branch, label) in [("first", "Sum"), ("second", "Due")] {
        repo.git(&["checkout", "-q", "-b", branch]);
        relabel(&repo, label);
        repo.commit_all("Relabel");
        approve(&repo, &["--base", "main"]).says(&format!("CHANGED: {GOLDEN}"));
        squash_into_main(&repo, branch);
    }
    // Main's job skipped the first of the two.
    repo.meta(&["test", "--bind"]).ok();
    repo.git(&["checkout", "-q", "-b", "third"]);
    relabel(&repo, "Sum");
    against_main(&repo).exits(1);
}

#[test]
#[ignore = "slow"]
fn a_cheat_after_an_approved_change_is_found_on_main() {
    let repo = shop();
    relabel(&repo, "Sum");
    repo.commit_all("Relabel");
    approve(&repo, &["--base", "main"]);
    squash_into_main(&repo, "work");
    relabel(&repo, "Due");
    repo.commit_all("Cheat");
    repo.meta(&["test", "--bind"])
        .exits(1)
        .says(&format!("BROKEN: {LABEL}"));
}

#[test]
#[ignore = "slow"]
fn approving_runs_nothing_and_takes_a_changed_suite() {
    let repo = shop();
    repo.write(SUITES, suites(&["--tests"]));
    std::fs::remove_dir_all(repo.path.join("target")).unwrap();
    approve(&repo, &["--base", "main"]).says(SUITES);
    assert!(!repo.path.join("target").exists());
    against_main(&repo).ok();
}

#[test]
#[ignore = "slow"]
fn binding_on_a_branch_clears_nothing_for_main() {
    let repo = shop();
    refactor(&repo);
    repo.commit_all("Refactor");
    repo.meta(&["test", "--bind"]).exits(3).says("NOT BOUND");
    repo.meta(&["verify"]).exits(1);
    repo.git(&["checkout", "-q", "main"]);
    repo.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn an_approved_edit_does_not_excuse_what_is_done_around_it_later() {
    for what in [&["--base", "main"][..], &[LABEL], &["tests"]] {
        let repo = shop();
        edit(
            &repo,
            TESTS,
            "assert_eq!(shop::label(),",
            "let label = shop::label();\n    assert_eq!(label,",
        );
        approve(&repo, what).never_says(TOTAL);
        against_main(&repo).ok();
        relabel(&repo, "Sum");
        assert_eq!(
            report_on(&against_main(&repo).exits(1), LABEL)["result"],
            "broken"
        );
    }
}
