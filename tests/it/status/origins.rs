//! Only a check gives a verdict, and a retraction ends one in the open.

use git_meta_ledger::check::{self, registry::Registry};
use git_meta_ledger::ledger::{Ledger, Writer};

use super::*;

fn retract(dir: &Dir, what: &str) -> crate::sandbox::Run {
    dir.meta(&["retract", what, "--reason", "a slip"])
}

#[test]
fn import_restores_verdicts_and_adds_none_to_a_ledger_in_use() {
    let dir = two_files_that_differ();
    dir.commit_all("data");
    dir.meta(&["check"]).exits(1);
    let (tip, chain) = (dir.tip(), Chain::read(&dir));
    let mut pass = chain.commits[1].entry()["payload"].take();
    (pass["status"], pass["outcome"]) = ("coherent".into(), "holds".into());
    for forged in [pass, json!({"name": "s", "status": "holds", "guard": {}})] {
        let mut longer = chain.clone();
        longer.push_at(&hours_ago(0), "verdict", forged);
        let import = dir.meta_with_input(&["import", "-"], longer.json_lines());
        import.exits(1).says("seq 2 of the file is a verdict");
        assert_eq!(dir.tip(), tip);
    }
    dir.meta_with_input(&["import", "-"], chain.json_lines())
        .ok();
    imported(&chain).meta(&["status"]).exits(1);
}

#[test]
fn the_library_records_a_verdict_as_when_and_where_it_was_reached() {
    let dir = two_files_that_differ();
    let ledger = Ledger::open(&dir.path, None).unwrap();
    let registry = Registry::discover(&dir.path).unwrap();
    let measure = || {
        let (options, cancel) = Default::default();
        let (reports, verdicts) = check::measure(&ledger, &registry, &["o"], &options, &cancel);
        (reports, verdicts.unwrap().remove(0))
    };
    let differing = dir.read("b.csv");
    dir.write("b.csv", ROWS);
    let (_, kept_back) = measure();
    dir.meta(&["status"]).exits(3);
    dir.write("b.csv", differing);
    let (mut reports, found) = measure();
    reports[0].status = check::Status::Coherent;
    for verdict in [&found, &kept_back] {
        Writer::of(&ledger).record_verdict(verdict).unwrap();
    }
    dir.meta(&["status"]).exits(1);

    let other = Dir::ledger();
    let refused = Writer::of(&Ledger::open(&other.path, None).unwrap()).record_verdict(&kept_back);
    assert!(
        refused
            .unwrap_err()
            .to_string()
            .contains("another repository")
    );
}

#[test]
fn a_retracted_finding_is_unverified_until_something_looks_again() {
    let dir = checked(json!({}), &[(3, true), (2, false)]);
    retract(&dir, "2").ok();
    let told = "the finding at seq 2 was retracted (a slip)";
    dir.meta(&["status"]).exits(3).says(told);
    dir.meta(&["report"]).says(told);
    hold(&dir, 5, 5);
    dir.meta(&["check"]).ok();
    dir.meta(&["status"]).ok();

    let dir = spec_that_wants_one("2");
    dir.meta(&["guard", "run"]).exits(1);
    retract(&dir, "2").ok();
    dir.meta(&["status"]).exits(3).says(told);
}

#[test]
fn a_retracted_pass_uncovers_what_was_before_it() {
    let dir = checked(json!({}), &[(3, false), (2, true)]);
    retract(&dir, "2").ok();
    dir.meta(&["status"]).exits(1);
    let dir = checked(json!({}), &[(2, true)]);
    retract(&dir, "1").ok();
    dir.meta(&["status"]).exits(3).says("never checked");
}

#[test]
fn a_mistyped_label_ends_once_the_object_is_checked_under_another() {
    for (typos, what) in [(1, "2"), (3, "--env=prodution")] {
        let dir = project(json!({}));
        dir.meta(&["check", "--env", "production"]).ok();
        hold(&dir, 5, 3);
        for _ in 0..typos {
            dir.meta(&["check", "--env", "prodution"]).exits(1);
        }
        retract(&dir, what).ok();
        dir.meta(&["status"]).exits(3);
        hold(&dir, 5, 5);
        dir.meta(&["check", "--env", "production"]).ok();
        dir.meta(&["status"])
            .ok()
            .says("[prodution]")
            .says("a slip");
        dir.meta(&["status", "--env", "prodution"]).exits(3);

        hold(&dir, 5, 3);
        dir.meta(&["check", "--env", "prodution"]).exits(1);
        dir.meta(&["status"]).exits(1);
        dir.meta(&["verify"]).ok();
    }
}

#[test]
fn a_label_that_went_stale_can_be_ended_and_an_unknown_one_cannot() {
    let object = json!({"max_age": "1h"});
    let [mut pass, _] = real_verdicts(object.clone());
    pass["env"] = "staging".into();
    let mut chain = Chain::with_claims(0);
    chain.push_at(&hours_ago(9), "verdict", pass);
    let dir = imported(&chain);
    declare(&dir, object);
    hold(&dir, 5, 5);
    dir.meta(&["check"]).ok();
    dir.meta(&["status"]).exits(3);
    retract(&dir, "--env=stagin")
        .exits(2)
        .says("no verdict has the label");
    retract(&dir, "--env=staging").ok();
    dir.meta(&["status"]).ok();
}

#[test]
fn a_spec_that_is_only_prose_is_no_doubt_and_no_way_out() {
    let dir = spec_that_wants_one("1");
    dir.write(
        "p.guard.yaml",
        "name: prose\npathologyShape: every page has 50 rows\n",
    );
    dir.commit_all("prose");
    dir.meta(&["guard", "bind"]).ok();
    dir.meta(&["guard", "run"]).exits(3);
    dir.meta(&["status"]).ok().says("1 held when last run");

    // The digest does not cover `run`.
    let spec = dir.read("s.guard.yaml");
    for (value, ran, code) in [("1", 0, 3), ("2", 1, 1)] {
        dir.write("v", value);
        dir.write("s.guard.yaml", &spec);
        dir.commit_all("with its command");
        dir.meta(&["guard", "run", "s"]).exits(ran);
        dir.write("s.guard.yaml", spec.replace("run: [cat, v]\n", ""));
        dir.meta(&["guard", "run", "s"]).exits(3);
        dir.meta(&["status"])
            .exits(code)
            .says("lost its 'run' command");
    }
}
