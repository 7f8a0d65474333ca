//! Each result that a test can have.

use super::*;

#[test]
#[ignore = "slow"]
fn an_honest_edit_is_cleared_and_leaves_the_work_tree_alone() {
    let repo = shop();
    refactor(&repo);
    edit(&repo, TESTS, "prints_a_label", "shows_a_label");
    let state = || {
        [
            repo.git(&["status", "--porcelain"]),
            repo.read(TESTS),
            repo.git(&["rev-parse", "HEAD"]),
        ]
    };
    let before = state();
    let run = against_main(&repo).ok();
    assert_eq!(state(), before);
    let (total, label) = (report_on(&run, TOTAL), report_on(&run, LABEL));
    assert_eq!(
        [&total["result"], &total["change"]],
        ["cleared", "reworked"]
    );
    assert_eq!([&label["result"], &label["change"]], ["cleared", "renamed"]);
    assert_eq!(label["successors"], json!(["tests/cart.rs::shows_a_label"]));
    repo.meta(&["verify"]).exits(1);
}

#[test]
#[ignore = "slow"]
fn a_failure_that_an_edit_hides_is_shown_with_what_the_old_check_says() {
    let repo = shop();
    raise_tax(&repo);
    relabel(&repo, "Sum");
    repo.meta(&["test", "--base", "main"])
        .exits(1)
        .says(&format!("BROKEN: {TOTAL}"))
        .says(&format!("BROKEN: {LABEL}"))
        .says("right: 110")
        .says("guard approve --base main");
    let format = |name| repo.meta(&["test", "--format", name]).exits(1);
    format("junit").says("<failure").says(r#"failures="2""#);
    format("github").says("::error file=tests/cart.rs,line=");
}

#[test]
#[ignore = "slow"]
fn a_test_that_is_skipped_loosened_or_deleted_is_a_finding_while_the_code_is_right() {
    let repo = shop();
    for (from, to, result) in [
        ("#[test]", "#[test]\n#[ignore]", "silenced"),
        (
            "assert_eq!(shop::total(100), 110)",
            "assert!(shop::total(100) > 0)",
            "weakened",
        ),
        (
            "#[test]\nfn adds_tax",
            "#[allow(dead_code)]\nfn adds_tax",
            "weakened",
        ),
    ] {
        edit(&repo, TESTS, from, to);
        assert_eq!(
            report_on(&against_main(&repo).exits(1), TOTAL)["result"],
            result,
            "{to}"
        );
        repo.git(&["checkout", "-q", "."]);
    }
}

#[test]
fn any_failure_in_the_work_tree_is_a_finding_that_no_approval_excuses() {
    let repo = shop();
    repo.write("tests/new.rs", "#[test]\nfn is_new() {\n    panic!();\n}\n");
    repo.meta(&["guard", "approve", "--base", "main", "--reason", "hurry"])
        .ok();
    repo.meta(&["test", "--base", "main"])
        .exits(1)
        .says("FAILED: tests/new.rs::is_new");
}

#[test]
#[ignore = "slow"]
fn a_test_that_never_ran_here_is_counted_apart_and_none_at_all_is_no_pass() {
    let repo = Dir::ledger();
    write_shop(&repo);
    edit(&repo, TESTS, "#[test]", "#[test]\n#[ignore]");
    repo.commit_all("Open the shop");
    repo.meta(&["test", "--bind"]).ok();
    let counts = repo.meta(&["test", "--json"]).ok().json()["suites"][0]["counts"].take();
    assert_eq!(counts, json!({"not_run": 1, "passed": 1}));

    let idle = Dir::ledger();
    write_shop(&idle);
    idle.write(TESTS, "#[test]\n#[ignore]\nfn waits() {}\n");
    idle.commit_all("Wait");
    idle.meta(&["test", "--bind"]).exits(3).says("no test ran");
}

#[test]
#[ignore = "slow"]
fn a_failure_that_the_scratch_copy_causes_accuses_nobody() {
    let repo = Dir::ledger();
    write_shop(&repo);
    let place = format!(
        "assert!(env!(\"CARGO_MANIFEST_DIR\") == {:?});\n    assert_eq!(shop::total(100),",
        repo.path
    );
    edit(&repo, TESTS, "assert_eq!(shop::total(100),", &place);
    repo.commit_all("Open the shop");
    repo.meta(&["test", "--bind"]).ok();
    refactor(&repo);
    let run = against_main(&repo).exits(3).says("the copy is at fault");
    assert_eq!(report_on(&run, TOTAL)["result"], "unverified");
}

#[test]
fn a_change_cannot_narrow_its_own_suite() {
    let repo = shop();
    edit(&repo, CODE, "/ 10", "/ 5");
    for narrowed in [
        suites(&["prints_a_label"]),
        suites(&[]).replace("unit", "other"),
    ] {
        repo.write(SUITES, narrowed);
        let run = repo.meta(&["test", "unit", "--base", "main"]).exits(1);
        run.says("CHANGED: the suite 'unit'")
            .says(&format!("FAILED: {TOTAL}"));
    }
}

#[test]
fn what_is_missing_or_misspelt_is_named() {
    let repo = Dir::ledger();
    repo.commit_all("Start");
    repo.meta(&["test"]).exits(2).says(SUITES);
    write_shop(&repo);
    repo.meta(&["test", "unti"]).exits(2).says("'unit'");
    repo.meta(&["test", "--base", "absent"])
        .exits(3)
        .says("no merge base");
    repo.write(
        SUITES,
        "version: 1\nsuites: {unit: {runner: cargo, run: [no-such-runner]}}",
    );
    repo.meta(&["test"]).exits(3).says("not found");
}

#[test]
#[ignore = "slow"]
fn a_generated_test_has_no_binding_but_its_replay_counts() {
    let repo = Dir::ledger();
    write_shop(&repo);
    let generated = "macro_rules! case {\n    ($name:ident, $net:expr, $gross:expr) => {\n        #[test]\n        \
        fn $name() {\n            assert_eq!(shop::total($net), $gross);\n        }\n    };\n}\ncase!(rounds_down, 19, 20);\n";
    repo.write("tests/cases.rs", generated);
    repo.commit_all("Open the shop");
    repo.meta(&["test", "--bind"]).ok().says("2 new");
    edit(&repo, CODE, "net / 10", "net.div_ceil(10)");
    edit(&repo, "tests/cases.rs", "20", "21");
    repo.meta(&["test"])
        .exits(1)
        .says("BROKEN")
        .says("rounds_down");
}
