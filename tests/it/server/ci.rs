//! The scripts of docs/ci.md, as they are printed there.

use super::{GUARD, Site, commit_test};
use crate::sandbox::Run;

const MAIN: &str = "### On main";
const PULL_REQUEST: &str = "### On a pull request";

/// Runs the script under `heading` in a new shallow clone, which has no identity.
fn job(site: &Site, heading: &str, branch: &str) -> Run {
    let page = include_str!("../../../docs/ci.md");
    let section = page.split_once(heading).unwrap().1;
    let block = section.split_once("```sh\n").unwrap().1;
    let script = block.split_once("```").unwrap().0;
    let checkout = site.clone.sibling("job");
    let url = site.server.url();
    checkout.git(&[
        "clone",
        "--depth=1",
        "--single-branch",
        "-b",
        branch,
        &url,
        ".",
    ]);
    assert_eq!(checkout.git(&["rev-list", "--count", "--all"]), "1");
    let run = Run::of(checkout.command("sh").args(["-c", script]));
    std::fs::remove_dir_all(&checkout.path).unwrap();
    run
}

fn add_test(site: &Site) {
    let test = "def test_tax() -> None:\n    assert tax() == 8\n";
    site.clone.write("tests/test_tax.py", test);
    site.clone.commit_all("Test the tax");
}

#[test]
#[ignore = "slow"]
fn a_pull_request_fails_until_approved_and_main_then_binds_it() {
    let site = Site::empty().with_guard();
    site.clone.git(&["checkout", "-b", "topic"]);
    site.clone.commit_all("Harmless");
    site.accepts(&["topic"]);

    site.clone.git(&["checkout", "main"]);
    add_test(&site);
    site.accepts(&["main"]);
    job(&site, MAIN, "main").ok();
    // The branch lacks the test that main has just bound, and is not to blame.
    job(&site, PULL_REQUEST, "topic")
        .ok()
        .says("1 missing (1 excused by the base)");

    site.clone.git(&["checkout", "topic"]);
    commit_test(&site.clone, "total() == 48");
    site.accepts(&["topic"]);
    job(&site, PULL_REQUEST, "topic").exits(1).says(GUARD);
    let approve = ["guard", "approve", GUARD, "--reason", "tax"];
    site.clone.meta(&approve).ok();
    site.clone.meta(&["push"]).ok();
    job(&site, PULL_REQUEST, "topic").ok();

    site.clone.git(&["checkout", "main"]);
    site.clone.git(&["merge", "--no-edit", "topic"]);
    site.accepts(&["main"]);
    job(&site, MAIN, "main").ok();
    site.server.meta(&["verify"]).ok().says(", 2 intact");
}

#[test]
fn main_fails_on_drift_and_still_publishes_new_bindings() {
    let site = Site::empty().with_guard();
    commit_test(&site.clone, "True");
    add_test(&site);
    site.accepts(&["main"]);
    job(&site, MAIN, "main").exits(1).says(GUARD);
    site.server.meta(&["verify"]).exits(1).says(", 1 intact");
}

#[test]
fn main_fails_when_a_new_test_file_cannot_be_read() {
    let site = Site::empty().with_guard();
    site.clone.write("tests/test_new.py", "def test_new(:\n");
    site.clone.commit_all("Break a file");
    site.accepts(&["main"]);
    job(&site, MAIN, "main").exits(3).says("test_new.py");
}

#[test]
fn neither_job_passes_without_a_ledger() {
    let site = Site::empty();
    commit_test(&site.clone, "True");
    site.accepts(&["main"]);
    job(&site, MAIN, "main").exits(3);
    job(&site, PULL_REQUEST, "main").exits(3);
}
