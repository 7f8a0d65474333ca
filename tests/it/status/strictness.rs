//! Verdicts that say too little, and rows that must not go missing.

use super::*;
use crate::sandbox::Run;

/// `status` of the catalog, after these verdicts.
fn status_after(verdicts: &[&Value]) -> Run {
    let mut chain = Chain::with_claims(0);
    for &verdict in verdicts {
        chain.push_at(&hours_ago(1), "verdict", verdict.clone());
    }
    let dir = imported(&chain);
    declare(&dir, json!({}));
    dir.meta(&["status"])
}

fn changed(verdict: &Value, changes: Value) -> Value {
    let mut members = verdict.as_object().unwrap().clone();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    members.into()
}

fn write_spec(dir: &Dir, expected: u32) {
    let spec = json!({
        "name": "window",
        "invariantKind": "equals",
        "invariantExpected": expected,
        "run": ["cat", "value"],
    });
    dir.write("window.guard.json", spec.to_string());
}

/// A guard that is bound, and has held once.
fn guarded() -> Dir {
    let dir = Dir::ledger();
    write_spec(&dir, 7);
    dir.write("value", "7");
    dir.meta(&["guard", "bind"]).ok();
    dir.meta(&["guard", "run"]).ok();
    dir
}

#[test]
fn a_verdict_counts_by_the_worst_that_it_says() {
    let [coherent, _] = real_verdicts(json!({}));
    for (changes, code) in [
        (json!({"outcome": null, "summary": null}), 0),
        (json!({"outcome": null, "summary": "count only"}), 3),
        (json!({"registryDigest": null}), 3),
        (json!({"status": "unreachable"}), 3),
        (json!({"status": "contract_mismatch"}), 1),
        (json!({"outcome": "finding"}), 1),
    ] {
        status_after(&[&changed(&coherent, changes)]).exits(code);
    }
}

#[test]
fn a_pass_whose_label_is_no_text_clears_nothing() {
    let [coherent, divergent] = real_verdicts(json!({}));
    status_after(&[&divergent, &changed(&coherent, json!({"env": 7}))]).exits(1);
}

#[test]
fn two_older_passes_do_not_clear_a_finding_either() {
    let dir = checked(json!({}), &[(2, true), (1, false), (3, true)]);
    dir.meta(&["status"]).exits(1);
}

#[test]
fn one_objects_verdict_does_not_stand_in_for_another() {
    let dir = checked(json!({}), &[(1, true)]);
    let mut registry: Value = serde_json::from_str(&dir.read("config/sources.yaml")).unwrap();
    registry["objects"]["accounts"] = json!({});
    dir.write("config/sources.yaml", registry.to_string());
    dir.meta(&["status"]).exits(3).says("never checked");
}

#[test]
fn an_environment_without_any_check_is_no_pass() {
    let status = Dir::ledger().meta(&["status", "--env", "staging"]);
    status.exits(3).says("nothing was checked in 'staging'");
}

#[test]
#[ignore = "slow"]
fn a_finding_behind_too_many_other_objects_is_no_pass() {
    let [coherent, divergent] = real_verdicts(json!({}));
    let lost = changed(&divergent, json!({"env": "production"}));
    let other = |n| json!({"object": format!("o{n}"), "status": "coherent"});
    let others = Vec::from_iter((1..5000).map(other));
    let after = |oldest| {
        let verdicts = [oldest].into_iter().chain(&others).chain([&coherent]);
        status_after(&Vec::from_iter(verdicts))
    };
    after(&lost).exits(3).says("only the newest 5000");
    after(&divergent).ok();
}

#[test]
fn a_run_counts_for_an_approved_version_and_not_if_it_broke_down() {
    let dir = guarded();
    write_spec(&dir, 8);
    dir.write("value", "8");
    dir.meta(&["guard", "approve", "window", "--reason", "a day more"])
        .ok();
    dir.meta(&["guard", "run"]).ok();
    dir.meta(&["status"]).ok();

    std::fs::remove_file(dir.path.join("value")).unwrap();
    dir.meta(&["guard", "run"]).exits(3);
    dir.meta(&["status"]).exits(3);
}

#[test]
fn a_run_clears_nothing_if_it_is_older_from_the_future_or_of_no_known_spec() {
    let chain = Chain::read(&guarded());
    let held = chain.commits[2].entry()["payload"].take();
    let nameless = changed(&held, json!({"guard": {}}));
    let violated = changed(&held, json!({"status": "violated"}));
    for (runs, code) in [
        (vec![(0, &held)], 0),
        (vec![(-48, &held)], 3),
        (vec![(0, &nameless)], 3),
        (vec![(1, &violated), (2, &held)], 1),
    ] {
        let mut chain = chain.clone();
        chain.commits.truncate(2);
        for (hours, run) in runs {
            chain.push_at(&hours_ago(hours), "verdict", run.clone());
        }
        let dir = imported(&chain);
        write_spec(&dir, 7);
        dir.meta(&["status"]).exits(code);
    }
}

#[test]
fn a_clock_that_is_a_minute_ahead_is_tolerated() {
    let [coherent, _] = real_verdicts(json!({}));
    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(1);
    let mut chain = Chain::with_claims(0);
    chain.push_at(&format!("{soon:.3}"), "verdict", coherent);
    let dir = imported(&chain);
    declare(&dir, json!({}));
    dir.meta(&["status"]).ok();
}

#[test]
fn the_verdicts_of_a_ledger_that_lost_its_head_are_not_shown() {
    let dir = checked(json!({}), &[(2, true), (1, false)]);
    dir.git(&["update-ref", crate::tamper::LEDGER, "meta-ledger~"]);
    let report = dir.meta(&["status", "--json"]).exits(1);
    report.says("history-rewritten").never_says("coherent");
}

#[test]
fn a_status_that_counts_differently_starts_a_new_period() {
    let [coherent, _] = real_verdicts(json!({}));
    let weak = changed(&coherent, json!({"outcome": "unverified"}));
    let alone = changed(&coherent, json!({"status": "single_source"}));
    for earlier in [weak, alone] {
        let (mut chain, start) = (Chain::with_claims(0), hours_ago(1));
        chain.push_at(&hours_ago(9), "verdict", earlier);
        chain.push_at(&start, "verdict", coherent.clone());
        let report = imported(&chain).meta(&["status", "--json"]).json();
        assert_eq!(report["objects"][0]["verdict"]["since"], start);
    }
}

#[test]
fn a_finding_that_overrules_an_older_pass_dates_from_its_own_time() {
    let dir = checked(json!({}), &[(2, false), (30, true)]);
    let found = dir.meta(&["show", "1", "--json"]).ok().json();
    let report = dir.meta(&["status", "--json"]).exits(1).json();
    assert_eq!(report["objects"][0]["verdict"]["since"], found["timestamp"]);
}

#[test]
fn a_run_of_an_earlier_version_does_not_count_once_the_spec_drifts_back() {
    let dir = guarded();
    write_spec(&dir, 8);
    dir.meta(&["guard", "bind", "--rebind", "window", "--reason", "more"])
        .ok();
    write_spec(&dir, 7);
    let status = dir.meta(&["status"]).exits(1);
    status.says("its definition has changed");
}

#[test]
fn a_longer_max_age_does_not_erase_the_times_when_nobody_looked() {
    let dir = checked(json!({"max_age": "7d"}), &[(264, true), (24, true)]);
    declare(&dir, json!({"max_age": "9w"}));
    dir.meta(&["report"])
        .says("Nobody looked for 3 days past max_age");
}

#[test]
fn a_count_recorded_as_a_pass_before_min_basis_is_no_pass() {
    let [mut counted, _] = real_verdicts(json!({}));
    assert_eq!(counted["outcome"], "holds");
    counted.as_object_mut().unwrap().remove("minBasis").unwrap();
    let mut chain = Chain::with_claims(0);
    chain.push("verdict", counted);
    let dir = imported(&chain);
    declare(&dir, json!({}));
    dir.meta(&["status"]).exits(3).says("count only");
}
