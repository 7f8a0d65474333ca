use super::*;
use crate::sandbox::{BINARY, Run};

#[test]
fn it_follows_the_last_verdict_and_probes_nothing() {
    let dir = project(json!({}));
    dir.meta(&["status"])
        .exits(3)
        .says("catalog  never checked");
    assert!(!dir.path.join("probed").exists());
    dir.meta(&["check"]).ok();
    assert!(dir.path.join("probed").exists());
    hold(&dir, 5, 3);
    dir.meta(&["status"])
        .ok()
        .says("coherent (count only) since");
    dir.meta(&["check"]).exits(1);
    dir.meta(&["status"]).exits(1).says("verdict: FAIL");
}

#[test]
fn it_tells_the_age_and_since_when_the_status_has_held() {
    let past = [
        (400, false),
        (300, true),
        (264, false),
        (100, false),
        (5, false),
    ];
    let dir = checked(json!({}), &past);
    let since = dir.meta(&["show", "3", "--json"]).ok().json()["timestamp"].take();
    let row = dir.meta(&["status", "--json"]).exits(1).json()["objects"][0].take();
    assert_eq!(row["outcome"], "finding");
    assert_eq!(row["verdict"]["since"], since);
    assert_eq!(row["verdict"]["seq"], 5);
    assert_eq!(row["verdict"]["recordCounts"], json!({"a": 5, "b": 3}));
    dir.meta(&["status"]).says("checked 5 hours ago");
}

#[test]
fn a_pass_expires_and_one_from_the_future_never_counts() {
    let status = |hours| checked(json!({"max_age": "36h"}), &[(hours, true)]).meta(&["status"]);
    status(35).ok();
    status(37).exits(3).says("older than max_age 36h");
    status(-48).exits(3).says("dated in the future");
}

#[test]
fn a_changed_definition_needs_a_new_check() {
    let dir = checked(json!({"max_age": "1h"}), &[(5, true)]);
    declare(&dir, json!({"max_age": "9w"}));
    dir.meta(&["status"])
        .exits(3)
        .says("its definition has changed");
}

#[test]
fn a_laptop_cannot_clear_production() {
    let dir = project(json!({}));
    hold(&dir, 5, 3);
    let mut check = dir.command(BINARY);
    Run::of(check.arg("check").env("GIT_META_ENV", "production")).exits(1);
    hold(&dir, 5, 5);
    Run::of(check.args(["--env", "laptop"])).ok();
    dir.meta(&["check"]).ok();

    let all = Run::of(
        dir.command(BINARY)
            .args(["status", "--json"])
            .env("GIT_META_ENV", "laptop"),
    );
    let all = all.exits(1).json();
    let rows = all["objects"].as_array().unwrap().iter();
    let rows: Value = rows
        .map(|row| json!([row["env"], row["outcome"]]))
        .collect();
    assert_eq!(
        rows,
        json!([
            [null, "holds"],
            ["laptop", "holds"],
            ["production", "finding"]
        ])
    );
    dir.meta(&["status", "--env", "laptop"])
        .ok()
        .never_says("production");
    dir.meta(&["status", "--env", "staging"])
        .exits(3)
        .says("catalog [staging]  never checked");
}

#[test]
fn a_bad_label_or_age_is_refused_before_anything_runs() {
    let dir = project(json!({}));
    for command in ["check", "status"] {
        for label in ["", "Production", "a b", &"x".repeat(65)] {
            dir.meta(&[command, "--env", label])
                .exits(2)
                .says("cannot name an environment");
        }
    }
    for age in [
        json!(36),
        json!("0h"),
        json!("1 day"),
        json!("9999999999999999w"),
    ] {
        declare(&dir, json!({"max_age": age}));
        dir.meta(&["check"])
            .exits(2)
            .says("'max_age'")
            .says("line 1");
    }
    assert!(!dir.path.join("probed").exists());
}

#[test]
fn a_lenient_check_does_not_make_status_lenient() {
    let dir = project(json!({}));
    dir.write("b.json", "no JSON");
    dir.meta(&["check", "--fail-on", "finding"]).ok();
    dir.meta(&["status"]).exits(3).says("single_source");
    declare(&dir, json!({"min_sources": 1}));
    dir.meta(&["check"]).ok();
    dir.meta(&["status"]).ok();
}

#[test]
fn no_claim_or_replayed_older_pass_clears_a_finding() {
    let dir = checked(json!({}), &[(2, false), (3, true)]);
    let claim = r#"{"name": "catalog", "status": "coherent", "outcome": "holds"}"#;
    dir.meta(&["append", "verdict", claim]).ok();
    let report = dir.meta(&["status", "--json"]).exits(1).json();
    assert_eq!(report["objects"][0]["verdict"]["seq"], 1);
    dir.meta(&["retract", "1", "--reason", "unwelcome"]).ok();
    dir.meta(&["status"]).exits(3);
    hold(&dir, 5, 5);
    dir.meta(&["check"]).ok();
    dir.meta(&["status"]).ok();
}

#[test]
fn each_trouble_with_the_registry_has_its_line_and_its_code() {
    Dir::ledger()
        .meta(&["status"])
        .ok()
        .says("there is no registry");
    let dir = checked(json!({}), &[(1, true)]);
    dir.meta(&["status", "--registry", "absent.yaml"]).exits(2);
    dir.write("config/sources.yaml", "objects: [");
    dir.meta(&["status"])
        .exits(2)
        .says("ledger:  intact")
        .says("config/sources.yaml");
    dir.write("config/sources.yaml", "objects: {}");
    dir.meta(&["status"])
        .exits(3)
        .says("declares no object")
        .says("not in the registry");
    std::fs::remove_file(dir.path.join("config/sources.yaml")).unwrap();
    dir.meta(&["status"])
        .exits(3)
        .says("no registry to compare it with");

    let diverged = checked(json!({}), &[(1, false)]);
    diverged.write("config/sources.yaml", "objects: [");
    diverged
        .meta(&["status"])
        .exits(1)
        .says("config/sources.yaml");
}

#[test]
fn hostile_text_stays_text() {
    let dir = hostile();
    assert_inert(&dir.meta(&["status"]).exits(1).stdout);
    let run = dir.meta(&["status", "--json"]).exits(1);
    assert_inert(&run.stdout);
    assert_eq!(run.json()["objects"][0]["object"], HOSTILE);
}
