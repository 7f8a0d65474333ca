//! Copies that differ are never coherent, unless the registry says what to overlook.

use super::*;

/// Writes `content` as the store that its name's ending gives, and declares it.
fn copy(dir: &Dir, file: &str, content: &str) -> Value {
    let (name, kind) = file.split_once('.').unwrap();
    if kind == "db" {
        return database(dir, name, content);
    }
    dir.write(file, content);
    source(name, kind, json!({"path": file}))
}

fn compare(object: Value, copies: &[(&str, &str)], options: &[&str]) -> Run {
    let dir = Dir::repo();
    let sources: Vec<_> = copies.iter().map(|it| copy(&dir, it.0, it.1)).collect();
    declare(&dir, object, &sources);
    check(&dir, options)
}

fn table(kind: &str, value: &str) -> String {
    format!("CREATE TABLE theories (id, v {kind}); INSERT INTO theories VALUES (1, {value})")
}

#[test]
fn every_column_counts_whatever_it_is_called() {
    let first = ("a.csv", "id,body,amount,updated_at\n1,hi,10,2024-01-01\n");
    for other in [
        "id,body,amount,updated_at\n1,hi,99,2024-01-01\n",
        "id,body,amount,updated_at\n1,hi,10,1970-01-01\n",
        "id,body,amount\n1,hi,10\n",
        "id,body\n1,hi\n",
    ] {
        compare(json!({}), &[first, ("b.csv", other)], &[]).exits(1);
    }
}

#[test]
fn an_excluded_column_is_named_in_the_basis_and_in_git_log() {
    let dir = Dir::ledger();
    let a = copy(&dir, "a.csv", "id,v,Loaded,own\n1,2,x,y\n");
    let b = copy(&dir, "b.csv", "id,v,loaded\n1,2,z\n");
    let sources = [with(a, "exclude", json!(["own"])), b];
    declare(&dir, json!({"exclude": ["loaded", "absent"]}), &sources);
    let report = dir.meta(&["check", "--json"]).ok().json();
    let blind = report["basis"]["cannot_detect"].as_array().unwrap();
    assert!(blind.contains(&json!("a change in the columns ['Loaded', 'own'] of a")));
    assert_eq!(
        dir.git(&["log", "-1", "--format=%s", "meta-ledger"]),
        "verdict 1: catalog coherent without loaded, own"
    );
    declare(&dir, json!({"exclude": ["ID"]}), &sources);
    check(&dir, &[]).exits(2).says("identifies the rows");
}

#[test]
#[ignore = "slow"]
fn spelling_counts_where_a_store_says_text() {
    for (text, other) in [
        ("1.50", "1.5"),
        ("1.5", "1.50"),
        ("7", "7.0"),
        ("007", "7"),
        ("2310009E13", "2.310009E+19"),
        ("true", "TRUE"),
        ("t", "1"),
        ("NaN", "nan"),
        (r"\xAB", r"\xab"),
        ("[1.0]", "[1]"),
    ] {
        let record = json!([{"id": 1, "v": text}]).to_string();
        let sql = table("TEXT", &format!("'{text}'"));
        for typed in [("a.json", &*record), ("a.db", &*sql)] {
            let against = |cell| {
                let file = format!("id,v\n1,{cell}\n");
                compare(json!({}), &[typed, ("b.csv", &file)], &["--detail"])
            };
            against(text).ok();
            let found = against(other).exits(1).json();
            assert_eq!(found["divergence"]["changes"][0]["columns"], json!(["v"]));
        }
    }
}

#[test]
fn spelling_is_free_where_the_store_has_a_number() {
    let typed = ("a.json", r#"[{"id": 1, "v": 1.5}, {"id": 2, "v": true}]"#);
    let files = [
        ("b.csv", "id,v\n1,1.50\n2,t"),
        ("c.csv", "id,v\n1.0,1.5e0\n2,1"),
    ];
    compare(json!({}), &[typed, files[0], files[1]], &[]).ok();
}

#[test]
fn text_among_numbers_keeps_its_spelling() {
    let typed = ("a.json", r#"[{"id": 1, "v": 1.5}, {"id": 2, "v": "3.10"}]"#);
    compare(json!({}), &[typed, ("b.csv", "id,v\n1,1.5\n2,3.10")], &[]).ok();
    compare(json!({}), &[typed, ("b.csv", "id,v\n1,1.5\n2,3.1")], &[]).exits(1);
}

#[test]
fn two_rows_cannot_swap_their_spellings() {
    let typed = (
        "a.json",
        r#"[{"id": 1, "v": "1.0"}, {"id": 2, "v": "1.00"}]"#,
    );
    let run = compare(
        json!({}),
        &[typed, ("b.csv", "id,v\n1,1.00\n2,1.0")],
        &["--detail"],
    );
    assert_eq!(run.exits(1).json()["divergence"]["changed"], json!([1, 2]));
}

#[test]
fn an_id_that_is_text_keeps_its_spelling() {
    let copies = [("a.json", r#"[{"id": "1.10"}]"#), ("b.csv", "id\n1.1\n")];
    let found = compare(json!({}), &copies, &["--detail"]).exits(1).json();
    assert_eq!(
        found["divergence"]["only_in"],
        json!({"a": ["1.10"], "b": [1.1]})
    );
}

#[test]
fn two_csv_files_go_by_the_rest_of_the_column() {
    for (rest, object, code) in [
        ("2.5", json!({}), 0),
        ("NA", json!({}), 0),
        ("2.0.1", json!({}), 1),
        ("2310009E13", json!({}), 1),
        ("2.5", json!({"compare": {"v": {"as": "text"}}}), 1),
        ("2.0.1", json!({"compare": {"*": {"as": "number"}}}), 0),
    ] {
        let [a, b] = ["1.10", "1.1"].map(|cell| format!("id,v\n1,{cell}\n2,{rest}\n"));
        compare(object, &[("a.csv", &a), ("b.csv", &b)], &[]).exits(code);
    }
}

#[test]
fn a_further_copy_never_clears_a_divergence() {
    for (a, b, cell) in [
        ("null", r#""""#, ""),
        (r#""3.10""#, r#""3.1""#, "3.10"),
        ("7", r#""7""#, "7"),
        (
            r#""2024-01-02 03:04""#,
            r#""2024-01-02T03:04Z""#,
            "2024-01-02 03:04",
        ),
        ("[1]", r#""[1]""#, "[1]"),
    ] {
        let [a, b] = [a, b].map(|v| format!(r#"[{{"id": 1, "v": {v}}}, {{"id": 2, "v": null}}]"#));
        let file = format!("id,v\n1,{cell}\n2,\n");
        let all = [("a.json", &*a), ("b.json", &*b), ("c.csv", &*file)];
        for copies in [&all[..2], &all] {
            let found = compare(json!({}), copies, &["--detail"]).exits(1).json();
            assert_eq!(found["divergence"]["changed"], json!([1]), "{a} {b}");
        }
    }
}

#[test]
fn a_time_is_compared_by_value_unless_its_column_is_declared_text() {
    let file = ("b.csv", "id,v\n1,2024-01-02T04:04:05+01:00\n");
    let against = |kind, object| {
        let sql = table(kind, "'2024-01-02 03:04:05'");
        compare(object, &[("a.db", &sql), file], &[])
    };
    against("DATETIME", json!({})).ok();
    let found = against("TEXT", json!({})).exits(1).json();
    let spelling = json!([{"field": "spelling", "values": {"a": ["v"], "b": ["v"]}}]);
    assert_eq!(found["divergence"]["disagreements"], spelling);
    let advice = found["warnings"][0].as_str().unwrap();
    assert!(
        advice.ends_with(r#"compare: {"v": {as: timestamp}}"#),
        "{advice}"
    );
    against("TEXT", json!({"compare": {"v": {"as": "timestamp"}}})).ok();
}

#[test]
fn a_time_that_date_format_has_read_meets_any_spelling() {
    let dir = Dir::repo();
    let file = copy(&dir, "b.csv", "id,v\n1,02.01.2024 03:04\n");
    let table = copy(&dir, "a.db", &table("TEXT", "'2024-01-02 03:04:00'"));
    declare(
        &dir,
        json!({}),
        &[table, with(file, "date_format", "%d.%m.%Y %H:%M")],
    );
    check(&dir, &[]).ok();
}

#[test]
fn as_number_lets_text_stand_for_a_number_between_typed_stores() {
    let [a, b] = ["'7.0'", "7"].map(|value| table("", value));
    let copies = [("a.db", &*a), ("b.db", &*b)];
    compare(json!({}), &copies, &[]).exits(1);
    let run = compare(json!({"compare": {"v": {"as": "number"}}}), &copies, &[]);
    run.ok()
        .says("how a value is spelled in the columns ['v'] of a");
}

#[test]
#[ignore = "slow"]
fn a_count_alone_is_exit_3_everywhere_unless_it_is_said_to_be_enough() {
    let dir = Dir::ledger();
    let [a, b] = ["a", "b"].map(|name| database(&dir, name, &theories(3, "")));
    let sources = [a, server("api", json!({"total": 3})), b];
    for (object, copies, code) in [
        (json!({}), 2, 3),
        (json!({}), 3, 3),
        (json!({"min_sources": 1}), 2, 3),
        (json!({"min_sources": 2}), 3, 0),
        (json!({"min_basis": "count"}), 2, 0),
    ] {
        declare(&dir, object, &sources[..copies]);
        let report = dir.meta(&["check", "--json"]).exits(code).json();
        assert_eq!(report["status"], "coherent");
        dir.meta(&["status"]).exits(code).says("count only");
    }
}

#[test]
fn an_empty_id_or_list_of_categories_adds_nothing_to_a_count() {
    let dir = Dir::repo();
    for payload in [
        json!({"total": 5, "categories": {}}),
        json!({"total": 5, "latestTheoryId": ""}),
    ] {
        let printing = |name| {
            source(
                name,
                "command",
                json!({"command": "sh", "args": ["-c", format!("echo '{payload}'"), name]}),
            )
        };
        declare(&dir, json!({}), &["a", "b"].map(printing));
        check(&dir, &[]).exits(3).says("COUNT ONLY");
    }
}

#[test]
fn only_a_first_column_that_counts_the_rows_is_skipped() {
    let plain = ("a.csv", "id,v\n1,a\n2,b\n");
    for (index, code) in [([0, 1], 0), ([1, 2], 0), ([500, 20], 1), ([0, 2], 1)] {
        let file = format!(",id,v\n{},1,a\n{},2,b\n", index[0], index[1]);
        compare(json!({}), &[plain, ("b.csv", &file)], &[]).exits(code);
    }
}

#[test]
fn ids_with_a_point_are_labels_in_two_csv_files_too() {
    let copies = [
        ("a.csv", "id,v\n1.1,a\n1.10,b\n"),
        ("b.csv", "id,v\n1.10,a\n1.1,b\n"),
    ];
    compare(json!({}), &copies, &[]).exits(1);
}

#[test]
fn a_boolean_beside_text_is_still_a_boolean() {
    let typed = (
        "a.json",
        r#"[{"id": 1, "v": "1.50"}, {"id": 2, "v": true}]"#,
    );
    compare(
        json!({}),
        &[typed, ("b.csv", "id,v\n1,1.50\n2,true\n")],
        &[],
    )
    .ok();
    let bit = ("a.json", r#"[{"id": 1, "v": "1"}]"#);
    compare(json!({}), &[bit, ("b.csv", "id,v\n1,true\n")], &[]).exits(1);
}

#[test]
fn the_verdict_names_the_columns_whose_values_differ() {
    let dir = Dir::ledger();
    let a = copy(&dir, "a.csv", "id,price,stock,title\n1,2,3,x\n2,4,5,y\n");
    let b = copy(&dir, "b.csv", "id,price,stock,title\n1,4,3,x\n2,2,5,z\n");
    declare(&dir, json!({}), &[a, b]);
    dir.meta(&["check"]).exits(1);
    let verdict = dir.meta(&["log", "-n1", "--json"]).ok().json();
    assert_eq!(
        verdict["payload"]["divergence"]["columns"],
        json!(["price", "title"])
    );
}
