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
