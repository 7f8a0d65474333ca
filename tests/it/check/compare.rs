//! `git meta compare`.

use super::*;

fn compared(a: &str, b: &str, options: &[&str]) -> Run {
    let dir = Dir::empty();
    dir.write("a.csv", a);
    dir.write("b.csv", b);
    dir.meta(&[&["compare", "a.csv", "b.csv"], options].concat())
}

#[test]
fn the_key_is_id_or_else_the_whole_row() {
    let changed = compared("id,v\n1,x\n", "v,ID\ny,1\n", &["--json"]).exits(1);
    assert_eq!(changed.json()["divergence"]["changed"], json!([1]));
    compared("k,v\n1,x\n2,y\n", "k,v\n2,y\n1,x\n", &[]).ok();
    compared("k,v\n1,x\n1,x\n", "k,v\n1,x\n", &[])
        .exits(1)
        .says("--key");
}

#[test]
fn values_are_shown_only_on_request() {
    let tables = ("id,v\n1,first\n", "id,v\n1,second\n");
    compared(tables.0, tables.1, &[])
        .exits(1)
        .never_says("second");
    compared(tables.0, tables.1, &["--values"])
        .exits(1)
        .says("first")
        .says("second");
}

#[test]
fn the_printed_line_explains_the_copies_and_still_finds_a_change() {
    let a = "id,day,price,city\n1,2026-01-31,0.30000000000000004,\n2,2026-02-01,2.5,Oslo\n";
    let b = "id,day,price,city\n1,01/31/2026,0.3,NA\n2,02/01/2026,2.5,Oslo\n";
    let run = compared(a, b, &[]).exits(1);
    let line = run
        .stdout
        .lines()
        .find_map(|it| Some(&it[it.find("compare: {")?..]));
    let rule = ["--rule", line.unwrap_or_else(|| panic!("{run}"))];
    compared(a, b, &rule).ok();
    compared(a, &b.replace("2.5", "2.6"), &rule)
        .exits(1)
        .says("price")
        .never_says("compare: {");
}

#[test]
fn two_databases_are_compared_table_by_table_on_their_own_keys() {
    let dir = Dir::empty();
    let sql = "CREATE TABLE lines (sale, line, n, PRIMARY KEY (sale, line));
        INSERT INTO lines VALUES (1, 1, 5), (1, 2, 6); CREATE TABLE notes (id, v);";
    database(&dir, "a", sql);
    database(&dir, "b", sql);
    dir.meta(&["compare", "a.db", "b.db"]).ok().says("2 passed");
    database(
        &dir,
        "b",
        "UPDATE lines SET n = 0 WHERE line = 2; DROP TABLE notes",
    );
    dir.meta(&["compare", "a.db", "b.db"])
        .exits(1)
        .says("MISSING: b.db")
        .says("2 failed");
    let one = dir.meta(&["compare", "a.db", "b.db", "--table", "lines", "--json"]);
    assert_eq!(
        one.exits(1).json()["divergence"]["changed"],
        json!([[1, 2]])
    );
}

#[test]
fn a_saved_comparison_is_a_standing_check_and_keeps_the_registry_as_it_was() {
    let dir = Dir::ledger();
    dir.write(
        "config/sources.yaml",
        "version: 1 # ours\nobjects:\n  other: {}\nsources: []\n",
    );
    dir.write("a.csv", "k,v\n1,x\n");
    dir.write("b.json", r#"[{"k": 1, "v": "x"}]"#);
    let save = [
        "compare", "a.csv", "b.json", "--key", "k", "--save", "stock",
    ];
    dir.meta(&save).ok();
    dir.meta(&["check", "stock"]).ok();
    let saved = dir.read("config/sources.yaml");
    assert!(
        saved.starts_with("version: 1 # ours\nobjects:\n"),
        "{saved}"
    );
    dir.meta(&save).exits(2).says("stock");
    assert_eq!(dir.read("config/sources.yaml"), saved);
    dir.write("a.csv", "k,v\n1,y\n");
    dir.meta(&["check", "stock"]).exits(1);
}

#[test]
fn a_file_is_no_proof_of_itself_and_a_missing_one_is_named() {
    let dir = Dir::empty();
    dir.write("a.csv", "id,v\n1,x\n");
    dir.meta(&["compare", "a.csv", "./a.csv"]).exits(3);
    let run = dir
        .meta(&["compare", "a.csv", "absent.csv"])
        .says("absent.csv");
    assert!(matches!(run.code, Some(2 | 3)), "{run}");
}

#[test]
fn numbers_that_were_imported_as_text_are_not_taken_for_dates() {
    let dir = Dir::empty();
    database(&dir, "a", &rows("(1, '2004'), (2, '1998')"));
    database(&dir, "b", &rows("(1, 2004), (2, 1998)"));
    dir.meta(&["compare", "a.db", "b.db"])
        .exits(1)
        .says("compare: {body: {as: number}}");
}

#[test]
fn a_key_of_times_that_are_spelled_apart_gets_a_rule_that_works() {
    let dir = Dir::empty();
    dir.write("a.csv", "id,body\n2013-01-01 06:00:00+00,x\n");
    database(
        &dir,
        "b",
        "CREATE TABLE a (id TEXT, body); INSERT INTO a VALUES ('2013-01-01T06:00:00Z', 'x')",
    );
    let rule = "compare: {id: {as: timestamp}}";
    dir.meta(&["compare", "a.csv", "b.db"]).exits(1).says(rule);
    dir.meta(&["compare", "a.csv", "b.db", "--rule", rule]).ok();
}

#[test]
fn one_of_the_two_may_have_keys_of_its_own() {
    let tables = ("id,v\n1,1.5\n", "id;v\n1;1,5\n");
    compared(tables.0, tables.1, &[])
        .exits(1)
        .says("--rule 'a: {");
    compared(tables.0, tables.1, &["--rule", "b: {decimal: ','}"]).ok();
}

#[test]
fn without_a_key_a_first_row_of_data_is_no_silent_header() {
    compared("Ann,1\nBo,2\n", "ANN,1\nBo,2\n", &[])
        .exits(3)
        .says("header");
    compared("Ann,x\nBo,y\n", "ANN,x\nBo,y\n", &[]).says("line 1, taken as the header");
}

#[test]
fn times_that_were_cut_or_marked_utc_get_their_rule() {
    let exact = "id,t\n1,2024-01-01 01:02:03.123456\n";
    for (other, rule) in [
        (
            "2024-01-01T01:02:03.123",
            "compare: {t: {as: timestamp, tolerance: 0.001}}",
        ),
        (
            "2024-01-01 01:02:03.123456 UTC",
            "compare: {t: {as: timestamp, formats: [\"%Y-%m-%d %H:%M:%S%.f UTC\"]}}",
        ),
    ] {
        let other = format!("id,t\n1,{other}\n");
        compared(exact, &other, &[]).exits(1).says("as: timestamp");
        compared(exact, &other, &["--rule", rule]).ok();
    }
}

#[test]
fn a_folder_gives_its_column_to_every_kind_of_file() {
    let dir = Dir::empty();
    dir.write("whole.csv", "id,x,year\n1,5,2024\n2,6,\n");
    for (kind, rows) in [
        ("csv", ["id,x\n1,5\n", "x,id\n6,2\n"]),
        ("jsonl", [r#"{"id":1,"x":5}"#, r#"{"id":2,"x":6}"#]),
    ] {
        for (top, year) in [("a", 2024), ("b", 1999)] {
            dir.write(&format!("{top}/year={year}/0.{kind}"), rows[0]);
            dir.write(
                &format!("{top}/year=__HIVE_DEFAULT_PARTITION__/0.{kind}"),
                rows[1],
            );
        }
        let [a, b] = ["a", "b"].map(|it| format!("{it}/*/*.{kind}"));
        dir.meta(&["compare", &a, "whole.csv"]).ok();
        let run = dir.meta(&["compare", &a, &b, "--json"]).exits(1);
        assert_eq!(run.json()["divergence"]["columns"], json!(["year"]));
        let [a, b] = ["a/year=2024", "b/year=1999"].map(|it| format!("{it}/0.{kind}"));
        dir.meta(&["compare", &a, &b]).ok();
    }
}

#[test]
fn a_folder_fills_no_gap_in_a_column_that_the_file_has() {
    let dir = Dir::empty();
    for folder in ["a/year=2026", "b"] {
        dir.write(
            &format!("{folder}/0.jsonl"),
            "{\"id\":1,\"year\":2026}\n{\"id\":2}",
        );
    }
    dir.meta(&["compare", "a/*/*.jsonl", "b/0.jsonl"]).ok();
}

#[test]
fn a_quoted_word_at_the_start_of_a_field_keeps_its_quotes() {
    let bare = "id,x\n1,\"hi\" there\n";
    compared(bare, "id,x\n1,hi there\n", &[]).exits(1);
    compared(bare, "id,x\n1,\"\"\"hi\"\" there\"\n", &[]).ok();
}

#[test]
fn a_rule_for_the_key_is_suggested_only_if_it_pairs_some_ids() {
    let ids = |a, b| compared(&format!("id,x\n{a},2\n"), &format!("id,x\n{b},2\n"), &[]).exits(1);
    ids("BOB", "bob").says("ignore_case");
    ids("BOB", "zed").never_says("compare: {");
    ids("2024-01-01", "2024-01-01 00:00:00").says("as: date");
    ids("2024-01-01", "2025-06-06 00:00:00").never_says("compare: {");
}

#[test]
fn rows_of_one_id_are_paired_within_their_tolerance() {
    let near = ["--rule", "compare: {x: {tolerance: 0.05}}"];
    let with = |a: &str, b: &str| compared(&format!("id,x,y\n{a}"), &format!("id,x,y\n{b}"), &near);
    with("1,9.99,0\n1,20,0\n", "1,10.0,0\n1,19.99,0\n").ok();
    with("1,0.3,5\n1,0.31,9\n", "1,0.32,5\n1,0.29,9\n").ok();
    with("1,1.00,0\n1,1.01,0\n", "1,1.02,0\n1,2,0\n").exits(1);
    with("1,1.00,0\n1,1.01,0\n", "1,1.02,0\n").exits(1);
    let many = |more: f64| {
        String::from_iter((0..99).map(|it| format!("1,{},0\n", f64::from(it) / 2.0 + more)))
    };
    with(&(many(0.0) + "1,NaN,0\n"), &(many(0.01) + "1,NaN,1\n")).exits(1);
    with(&many(0.0), &many(0.01)).ok();
}

#[test]
fn a_tolerance_without_a_key_is_said_not_to_apply() {
    compared(
        "x,y\n1,1.0001\n",
        "x,y\n1,1\n",
        &["--rule", "compare: {y: {tolerance: 0.01}}"],
    )
    .exits(1)
    .says("a tolerance does not apply")
    .never_says("within");
}

#[test]
fn a_padded_time_of_day_has_a_rule() {
    let padded = "id,t\n1,01:02:30.000000\n2,10:00:00.500\n";
    let plain = "id,t\n1,01:02:30\n2,10:00:00.5\n";
    let rule = ["--rule", "compare: {t: {as: time}}"];
    compared(padded, plain, &[]).exits(1).says(rule[1]);
    compared(padded, plain, &rule).ok();
    compared(padded, &plain.replace(":30", ":3"), &rule).exits(1);
}

#[test]
fn repeated_rules_add_up() {
    let rules = [
        "exclude: [x]",
        "exclude: y",
        "b: {rename: {V: v1}}",
        "b: {rename: {W: w1}}",
        "b: {null_text: [NA, '-']}",
    ];
    let rules = Vec::from_iter(rules.into_iter().flat_map(|it| ["--rule", it]));
    compared(
        "id,x,y,v1,w1\n1,1,1,,\n",
        "id,x,y,V,W\n1,2,2,NA,-\n",
        &rules,
    )
    .ok();
}

#[test]
fn sqlite_tables_pair_in_any_case() {
    let dir = Dir::empty();
    database(
        &dir,
        "a",
        "CREATE TABLE orders (id); INSERT INTO orders VALUES (1)",
    );
    database(
        &dir,
        "b",
        "CREATE TABLE Orders (id); INSERT INTO orders VALUES (1)",
    );
    dir.meta(&["compare", "a.db", "b.db"]).ok();
}

/// One column `x`, in row groups of two, with a note of pandas'.
fn parquet(dir: &Dir, name: &str, x: impl arrow_array::Array + 'static, index: Value) {
    use parquet::file::{metadata::KeyValue, properties::WriterProperties};
    let x = std::sync::Arc::new(x) as arrow_array::ArrayRef;
    let batch = arrow_array::RecordBatch::try_from_iter([("x", x)]).unwrap();
    let file = std::fs::File::create(dir.path.join(name)).unwrap();
    let groups = WriterProperties::builder()
        .set_max_row_group_row_count(Some(2))
        .build();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(file, batch.schema(), Some(groups)).unwrap();
    let note = json!({"index_columns": [index]}).to_string();
    writer.append_key_value_metadata(KeyValue::new("pandas".into(), note));
    writer.write(&batch).unwrap();
    writer.close().unwrap();
}

#[test]
fn a_named_index_of_pandas_is_a_column() {
    let dir = Dir::empty();
    dir.write("with.csv", "id,x\n11,7\n9,8\n7,9\n");
    dir.write("without.csv", "x\n7\n8\n9\n");
    for (name, stop, like) in [
        (json!("id"), 6, "with.csv"),
        (json!(null), 6, "without.csv"),
        (json!("id"), 0, "without.csv"),
    ] {
        let index = json!({"kind": "range", "name": name, "start": 11, "stop": stop, "step": -2});
        parquet(
            &dir,
            "a.parquet",
            arrow_array::Int64Array::from(vec![7, 8, 9]),
            index,
        );
        dir.meta(&["compare", "a.parquet", like]).ok();
    }
}

#[test]
fn a_duration_counts_with_its_unit_or_says_that_it_does_not() {
    use arrow_array::{DurationMillisecondArray, DurationSecondArray};
    let dir = Dir::empty();
    parquet(
        &dir,
        "s.parquet",
        DurationSecondArray::from(vec![5]),
        json!(null),
    );
    for (count, code) in [(5, 1), (5000, 0)] {
        parquet(
            &dir,
            "ms.parquet",
            DurationMillisecondArray::from(vec![count]),
            json!(null),
        );
        dir.meta(&["compare", "s.parquet", "ms.parquet"])
            .exits(code);
    }
    parquet(
        &dir,
        "n.parquet",
        arrow_array::Int64Array::from(vec![5_000_000_000]),
        json!(null),
    );
    dir.meta(&["compare", "s.parquet", "n.parquet", "--values"])
        .exits(1)
        .says("00:00:05");
    dir.write("count.csv", "x\n5\n");
    dir.meta(&["compare", "s.parquet", "count.csv"])
        .ok()
        .says("a duration's unit");
}

#[test]
fn a_rule_equates_no_more_and_no_less_than_it_says() {
    let date = "compare: {v: {as: date}}";
    let zoned = "compare: {v: {as: timestamp, formats: ['%F %R %Q']}}";
    for (a, b, rule, code) in [
        ("2024-01-01T19:00-05:00", "2024-01-02T00:00-05:00", date, 1),
        ("2024-01-02", "2024-01-02T05:00Z", date, 0),
        (
            "2024-01-02 03:04 Europe/Oslo",
            "2024-01-02 03:04 Asia/Tokyo",
            zoned,
            1,
        ),
        (
            "2024-01-02 03:04 Europe/Oslo",
            "2024-01-02T02:04Z",
            zoned,
            0,
        ),
        (
            "-0999",
            "",
            "compare: {v: {as: number, null_text: ['-999']}}",
            0,
        ),
        ("0E1", "", "compare: {v: {null_text: ['0']}}", 1),
        ("-999.0", "", "compare: {v: {null_text: ['-999']}}", 0),
        ("007", "7", "compare: {v: {as: number}}", 0),
        ("-.5", "-0.50", "compare: {v: {as: number}}", 0),
        ("+00", "0", "compare: {v: {as: number}}", 0),
        ("+", "0", "compare: {v: {as: number}}", 1),
    ] {
        let options = ["--rule", rule, "--rule", "time_zone: America/New_York"];
        compared(
            &format!("id,v\n1,{a}\n"),
            &format!("id,v\n1,{b}\n"),
            &options,
        )
        .exits(code);
    }
    let table = "id,v\n1,x\n";
    compared(table, table, &["--rule", "compare: {w: {trim: true}}"])
        .ok()
        .says("the column 'w'");
    compared(
        table,
        table,
        &["--rule", "compare: {v: {as: date, formats: ['%F %Z']}}"],
    )
    .exits(2)
    .says("'%F %Z'");
}

#[test]
fn labels_that_spell_one_number_are_no_repeated_key() {
    for (table, code) in [("id,v\n1.1,a\n1.10,b\n", 0), ("id,v\n1.10,a\n1.10,b\n", 1)] {
        compared(table, table, &["--rule", "unique: true"]).exits(code);
    }
}

#[test]
fn one_side_may_have_a_table_or_a_query_of_its_own() {
    let dir = Dir::empty();
    let sql = "CREATE TABLE t (id, v); INSERT INTO t VALUES (1, 2); CREATE TABLE u AS SELECT id, 3 AS v FROM t";
    let paths = ["a", "b"].map(|it| database(&dir, it, sql)["config"]["path"].take());
    let [a, b] = paths.each_ref().map(|it| it.as_str().unwrap());
    for (rule, code) in [
        ("b: {table: u}", 1),
        ("b: {query: 'SELECT * FROM u'}", 1),
        ("b: {table: t}", 0),
    ] {
        dir.meta(&["compare", a, b, "--table", "t", "--rule", rule])
            .exits(code);
    }
}

#[test]
fn a_table_for_one_side_alone_is_not_imposed_on_the_other() {
    let dir = Dir::empty();
    let paths =
        ["a", "b"].map(|it| database(&dir, it, "CREATE TABLE u (id)")["config"]["path"].take());
    let [a, b] = paths.each_ref().map(|it| it.as_str().unwrap());
    dir.meta(&["compare", a, b, "--rule", "b: {table: u}"])
        .exits(2)
        .says("--table");
    dir.meta(&["compare", a, b, "--rule", "{a: {table: u}, b: {table: u}}"])
        .ok();
}

#[test]
fn a_password_in_a_rule_is_not_saved() {
    let dir = Dir::repo();
    dir.write("a.csv", "id\n1\n");
    let url = "postgresql://u@%2Fnowhere/db";
    let options = [
        "--table",
        "t",
        "--key",
        "id",
        "--rule",
        "a: {password: hunter2}",
        "--save",
        "s",
    ];
    dir.meta(&[&["compare", url, "a.csv"], &options[..]].concat())
        .never_says("hunter2");
    let saved = dir.read("config/sources.yaml");
    assert!(
        saved.contains("${S_A_PASSWORD}") && !saved.contains("hunter2"),
        "{saved}"
    );
}
