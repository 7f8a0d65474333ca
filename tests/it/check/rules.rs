//! What an object's rules let pass, and what they still find.

use super::*;

fn files(dir: &Dir, texts: &[&str]) -> Vec<Value> {
    let file = |(text, name): (&&str, &str)| {
        dir.write(&format!("{name}.csv"), text);
        source(name, "csv", json!({"path": format!("{name}.csv")}))
    };
    texts.iter().zip(["a", "b", "c"]).map(file).collect()
}

fn checked(object: Value, texts: &[&str]) -> Run {
    let dir = Dir::repo();
    declare(&dir, object, &files(&dir, texts));
    check(&dir, &["--detail"])
}

#[test]
#[ignore = "slow"]
fn each_rule_passes_its_own_difference_and_no_other() {
    for (rule, value, same, other) in [
        (json!({"tolerance": 0.01}), "1.004", "1.006", "1.02"),
        (json!({"tolerance": 0.1}), "0.7", "0.8", "0.81"),
        (
            json!({"relative_tolerance": 0.001}),
            "1000",
            "1000.9",
            "1002",
        ),
        (
            json!({"as": "date"}),
            "2026-01-02",
            "2026-01-02 00:00:00",
            "2026-01-03 00:00:00",
        ),
        (
            json!({"as": "date", "formats": ["%m/%d/%Y"]}),
            "2026-01-02",
            "01/02/2026",
            "02/01/2026",
        ),
        (
            json!({"as": "timestamp", "formats": ["unix"]}),
            "1970-01-02T00:00:00Z",
            "86400",
            "86401",
        ),
        (json!({"trim": true}), "a b", "a b  ", "a  b"),
        (json!({"ignore_case": true}), "Élan", "éLAN", "Elan"),
        (json!({"null_text": ["NA"]}), "", "NA", "N/A"),
    ] {
        let table = |cell| format!("id,v,w\n1,{cell},x\n");
        let ruled = json!({"compare": {"v": rule}});
        checked(json!({}), &[&table(value), &table(same)]).exits(1);
        let report = checked(ruled.clone(), &[&table(value), &table(same)])
            .ok()
            .json();
        assert!(report["basis"].to_string().contains("['v']"), "{report}");
        checked(ruled.clone(), &[&table(value), &table(other)]).exits(1);
        checked(ruled, &[&table(value), &table(same).replace('x', "X")]).exits(1);
    }
}

#[test]
fn the_parts_of_a_key_do_not_run_together() {
    let object = json!({"identity_key": ["a", "b"]});
    let report = checked(object, &["a,b,v\nx,yz,1\n", "a,b,v\nxy,z,1\n"])
        .exits(1)
        .json();
    assert_eq!(
        report["divergence"]["only_in"],
        json!({"a": [["x", "yz"]], "b": [["xy", "z"]]})
    );
}

#[test]
fn copies_that_agree_may_still_break_a_demand() {
    let twice = ["id,v\n1,x\n1,y\n"; 2];
    checked(json!({}), &twice).ok();
    checked(json!({"unique": true}), &twice)
        .exits(1)
        .says("contract_mismatch");
    checked(json!({"min_rows": 2}), &twice).ok();
    checked(json!({"min_rows": 3}), &twice).exits(1);
    checked(json!({}), &["id,v\n"; 2]).ok().says("EMPTY: ");
}

#[test]
fn shared_columns_are_compared_and_the_others_named() {
    let shared = || json!({"columns": "shared"});
    checked(shared(), &["id,v,extra\n1,x,1\n", "id,v\n1,x\n"])
        .ok()
        .says("extra");
    checked(shared(), &["id,v,extra\n1,x,1\n", "id,v\n1,y\n"]).exits(1);
}

#[test]
fn the_odd_one_out_is_named() {
    let report = checked(json!({}), &["id,v\n1,x\n", "id,v\n1,y\n", "id,v\n1,x\n"]).exits(1);
    assert_eq!(report.json()["divergence"]["odd_one_out"], "b");
}

#[test]
fn a_source_may_rename_filter_and_shift_its_rows() {
    let dir = Dir::repo();
    let clean = files(&dir, &["id,seen\n1,2026-07-01T16:00:00Z\n"]).remove(0);
    let sql = "CREATE TABLE theories (id, at); INSERT INTO theories VALUES (1, '2026-07-01 12:00'), (2, NULL)";
    let settings = [
        ("rename", json!({"at": "seen"})),
        ("where", json!("id < 2")),
        ("time_zone", json!("America/New_York")),
    ];
    let stored = database(&dir, "b", sql);
    for left_out in 0..=settings.len() {
        let kept = settings.iter().enumerate().filter(|it| it.0 != left_out);
        let other = kept.fold(stored.clone(), |source, (_, it)| {
            with(source, it.0, it.1.clone())
        });
        declare(
            &dir,
            json!({"compare": {"seen": {"as": "timestamp"}}}),
            &[clean.clone(), other],
        );
        check(&dir, &[]).exits((left_out < settings.len()).into());
    }
    let query = |query: &str| {
        declare(
            &dir,
            json!({}),
            &[clean.clone(), with(stored.clone(), "query", query)],
        );
        check(&dir, &[])
    };
    query("SELECT 1 AS id, '2026-07-01T16:00:00Z' AS seen;").ok();
    query("DELETE FROM theories RETURNING *").exits(3);
    query("SELECT id, '2026-07-01T16:00:00Z' AS seen FROM theories WHERE id = 1").ok();
}

#[cfg(unix)]
#[test]
#[ignore = "slow"]
fn a_replica_that_catches_up_settles_and_one_that_does_not_diverges() {
    for (then, code) in [("cp a.csv b.csv", 0), ("true", 1)] {
        let dir = Dir::repo();
        let primary = files(&dir, &["id,v\n1,new\n", "id,v\n1,old\n"]).remove(0);
        let config =
            json!({"command": "sh", "args": ["-c", format!("cat b.csv; {then}")], "rows": "csv"});
        declare(
            &dir,
            json!({"settle": "3s"}),
            &[primary, source("b", "command", config)],
        );
        check(&dir, &[]).exits(code);
    }
}

#[test]
fn a_verdict_names_its_rules_and_holds_no_value() {
    let dir = Dir::ledger();
    let sources = files(&dir, &["id,v,w\n1,1,secret\n", "id,v,w\n1,1.001,hidden\n"]);
    declare(
        &dir,
        json!({"compare": {"v": {"tolerance": 0.01}}}),
        &sources,
    );
    dir.meta(&["check", "--values"])
        .exits(1)
        .says("secret")
        .says("hidden");
    dir.meta(&["export"])
        .ok()
        .says("v within 0.01")
        .never_says("secret")
        .never_says("hidden");
}

#[test]
fn a_column_that_only_one_file_has_is_named_here_and_not_in_the_ledger() {
    let dir = Dir::ledger();
    let sources = files(&dir, &["id,v,private\n1,x,1\n", "id,v\n1,x\n"]);
    declare(&dir, json!({"columns": "shared"}), &sources);
    dir.meta(&["check"]).ok().says("without private");
    dir.meta(&["export"])
        .says("without sha256:")
        .never_says("private");
}

#[cfg(unix)]
#[test]
fn a_source_that_answers_late_is_held_to_every_row() {
    let dir = Dir::repo();
    let primary = files(
        &dir,
        &[
            "id,v\n1,new\n2,x\n",
            "id,v\n1,old\n2,x\n",
            "id,v\n1,new\n2,y\n",
        ],
    )
    .remove(0);
    let of = |name, script: &str| {
        source(
            name,
            "command",
            json!({"command": "sh", "args": ["-c", script], "rows": "csv"}),
        )
    };
    let late = of("c", "test -e up && cat c.csv || { touch up; exit 1; }");
    declare(
        &dir,
        json!({"settle": "2s"}),
        &[primary, of("b", "cat b.csv; cp a.csv b.csv"), late],
    );
    check(&dir, &[]).exits(1);
}

#[test]
fn a_mark_that_is_no_number_leaves_zero_alone() {
    let dir = Dir::empty();
    dir.write("a.json", r#"[{"id": 1, "v": 0}]"#);
    dir.write("b.json", r#"[{"id": 1, "v": null}]"#);
    dir.meta(&[
        "compare",
        "a.json",
        "b.json",
        "--rule",
        "compare: {v: {null_text: ['000']}}",
    ])
    .exits(1);
}

#[test]
fn json_in_another_layout_is_not_taken_for_a_time() {
    let dir = Dir::empty();
    dir.write("a.json", r#"[{"id": 1, "v": {"a": 1}}]"#);
    dir.write("b.json", r#"[{"id": 1, "v": "{\"a\": 1}"}]"#);
    dir.meta(&["compare", "a.json", "b.json"])
        .exits(1)
        .says("as: json");
}
