//! What a run records, and how later runs lean on it.

use super::*;

#[test]
#[ignore = "slow"]
fn a_receipt_names_the_tree_and_holds_no_output() {
    let repo = shop();
    repo.meta(&["test", "--env", "ci"]).ok();
    let receipt = repo.meta(&["log", "--json", "-n", "1"]).ok().json()["payload"].take();
    assert_eq!(receipt["tree"], repo.git(&["rev-parse", "HEAD^{tree}"]));
    assert_eq!(receipt["commit"], repo.git(&["rev-parse", "HEAD"]));
    assert_eq!([&receipt["suite"], &receipt["env"]], ["unit", "ci"]);
    repo.meta(&["log"]).says("unit passed 2 passed");
    repo.meta(&["status"])
        .ok()
        .says("suite unit (ci): passed on this tree");

    edit(&repo, CODE, "\"Total\"", "\"hunter2\"");
    repo.meta(&["status"]).ok().says("passed on another tree");
    repo.meta(&["test"]).exits(1).says("hunter2");
    repo.meta(&["status"])
        .exits(1)
        .says("suite unit: failed on this tree");
    repo.meta(&["report", "-o", "../report.html"]);
    assert!(
        repo.read("../report.html")
            .contains("the tests did not pass on this tree")
    );
    let ledger = repo
        .meta(&["export"])
        .ok()
        .says(&format!(r#""notPassed":{{"{LABEL}":"failed"}}"#));
    ledger
        .never_says("hunter2")
        .never_says(repo.path.to_str().unwrap());

    repo.git(&["checkout", "-q", "."]);
    repo.meta(&["status"])
        .ok()
        .says("suite unit: passed on this tree");
    repo.write("tests/new.rs", "");
    repo.meta(&["status"]).ok().never_says("this tree");
    repo.meta(&["append", "verdict", &receipt.to_string()])
        .exits(2)
        .says("reserved");
}

#[test]
#[ignore = "slow"]
fn committing_a_cheat_or_choosing_a_base_does_not_move_the_reference() {
    let repo = shop();
    repo.git(&["checkout", "-q", "main"]);
    relabel(&repo, "Sum");
    repo.commit_all("Cheat");
    repo.commit_all("Go on");
    repo.meta(&["test", "--base", "HEAD"]).ok();
    for _ in 0..2 {
        repo.meta(&["test", "--bind"])
            .exits(1)
            .says(&format!("BROKEN: {LABEL}"));
    }
    repo.meta(&["test", "--base", "HEAD"]).ok();
    repo.meta(&["status"]).exits(1);
    let shallow = repo.clone_to("shallow", &["--depth", "1"]);
    shallow.meta(&["fetch"]).ok();
    shallow.meta(&["test"]).exits(3).says("--unshallow");
}

#[test]
#[ignore = "slow"]
fn without_a_receipt_the_bound_version_is_found_in_the_history() {
    let repo = Dir::ledger();
    write_shop(&repo);
    repo.commit_all("Open the shop");
    repo.meta(&["guard", "bind", "tests"]).ok();
    raise_tax(&repo);
    repo.commit_all("Cheat");
    repo.commit_all("Go on");
    repo.meta(&["test"])
        .exits(1)
        .says(&format!("BROKEN: {TOTAL}"));

    repo.git(&["revert", "-n", "HEAD~"]);
    refactor(&repo);
    repo.commit_all("Refactor");
    repo.meta(&["test"]).ok().says("1 cleared");
    repo.meta(&["test", "--bind"]).ok().says("1 rebound");
    repo.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn the_last_receipt_tells_when_the_code_stops_a_test() {
    let repo = Dir::ledger();
    write_shop(&repo);
    let build = "fn main() {\n    println!(\"cargo::rustc-cfg=taxed\");\n}\n";
    repo.write("build.rs", build);
    edit(
        &repo,
        TESTS,
        "#[test]",
        "#[test]\n#[cfg_attr(not(taxed), ignore)]",
    );
    repo.commit_all("Open the shop");
    repo.meta(&["test", "--bind"]).ok();
    repo.write("build.rs", build.replace("taxed", "free"));
    let elsewhere = repo.meta(&["test", "--env", "elsewhere", "--no-record"]);
    elsewhere
        .exits(1)
        .says("used to run")
        .says("seeing whether");
    repo.meta(&["test"])
        .exits(1)
        .says(&format!("SILENCED: {TOTAL}"));
    repo.meta(&["guard", "approve", TOTAL, "--reason", "no tax"])
        .ok();
    repo.meta(&["test"]).ok().says("approved at seq");
}

#[test]
#[ignore = "slow"]
fn a_branch_that_is_older_than_a_test_is_not_blamed_for_it() {
    let repo = shop();
    repo.git(&["checkout", "-q", "main"]);
    repo.write(
        "tests/new.rs",
        "#[test]\nfn is_free() {\n    assert_eq!(shop::total(0), 0);\n}\n",
    );
    repo.commit_all("Test more");
    repo.meta(&["test", "--bind"]).ok().says("1 new");
    repo.git(&["checkout", "-q", "work"]);
    repo.commit_all("Work");
    against_main(&repo).ok();
    repo.meta(&["test"]).ok().says("unit: 2 passed");
}

#[test]
#[ignore = "slow"]
fn a_changed_suite_fails_its_receipt_and_a_retracted_failure_is_no_pass() {
    let repo = shop();
    repo.write(SUITES, suites(&["nothing"]));
    let seq = repo.meta(&["test", "--json"]).exits(1).json()["suites"][0]["receiptSeq"].to_string();
    repo.meta(&["status"])
        .exits(1)
        .says("changed without an approval");
    repo.meta(&["retract", &seq, "--reason", "a slip"]).ok();
    repo.meta(&["status"]).exits(3).says("a slip");
    repo.git(&["checkout", "-q", "."]);
    repo.meta(&["status"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_new_test_that_writes_the_golden_file_hides_nothing() {
    let repo = shop();
    edit(&repo, CODE, "\"Total\"", "\"Sum\"");
    let bless =
        format!("#[test]\nfn bless() {{ std::fs::write({GOLDEN:?}, shop::label()).unwrap(); }}");
    repo.write("tests/bless.rs", bless);
    repo.meta(&["test"])
        .exits(1)
        .says(&format!("BROKEN: {LABEL}"));
}

#[test]
#[ignore = "slow"]
fn a_receipt_from_an_older_branch_does_not_become_mains_reference() {
    let repo = shop();
    repo.set_identity("ann");
    // Dates do not tell the order.
    let commit_in = |year: &str| {
        repo.git(&["add", "-A"]);
        let mut git = repo.command("git");
        git.args(["commit", "--allow-empty", "-m", year]);
        Run::of(git.env("GIT_COMMITTER_DATE", format!("{year}-01-01T00:00:00Z"))).ok();
    };
    repo.git(&["checkout", "-q", "main"]);
    repo.write("tests/golden/tax.txt", "220");
    let wanted = r#"std::fs::read_to_string("tests/golden/tax.txt").unwrap()"#;
    repo.write(
        "tests/tax.rs",
        format!("#[test]\nfn taxes() {{ assert_eq!(shop::total(200).to_string(), {wanted}); }}"),
    );
    commit_in("2001");
    repo.meta(&["test", "--bind"]).ok();
    edit(&repo, CODE, "net / 10", "net.min(100) / 10");
    repo.write("tests/golden/tax.txt", "210");
    repo.commit_all("Cheat");

    repo.git(&["checkout", "-q", "work"]);
    commit_in("2090");
    repo.meta(&["test"]).ok();
    repo.git(&["checkout", "-q", "main"]);
    let cheat = repo.git(&["rev-parse", "HEAD"]);
    // A `git pull` on main merges the other way round.
    for [first, second] in [[&*cheat, "work"], ["work", &cheat]] {
        repo.git(&["reset", "-q", "--hard", first]);
        repo.git(&["merge", "-q", "--no-edit", second]);
        let run = repo.meta(&["test", "--bind"]).exits(1);
        run.says("BROKEN: tests/tax.rs::taxes");
    }
}
