use super::*;

fn first_source(dir: &Dir, source: Value) -> Value {
    declare(dir, json!({}), &[source]);
    check(dir, &[]).exits(3).json()["sources"][0].take()
}

#[track_caller]
fn assert_unreachable(dir: &Dir, source: Value, cause: &str) {
    let found = first_source(dir, source);
    assert_eq!(found["reachable"], false);
    assert!(
        found["error"].as_str().unwrap().starts_with(cause),
        "{found}"
    );
}

#[test]
fn a_missing_file_is_not_created_and_a_present_one_not_changed() {
    let dir = Dir::repo();
    let absent = source("a", "sqlite", json!({"path": "absent.db"}));
    assert_unreachable(&dir, absent, "the database file does not exist");
    assert!(!dir.path.join("absent.db").exists());

    let present = database(&dir, "a", &theories(3, ""));
    let bytes = || std::fs::read(dir.path.join("a.db")).unwrap();
    let before = bytes();
    assert_eq!(first_source(&dir, present)["reachable"], true);
    assert_eq!(bytes(), before);
}

#[test]
fn what_is_no_sound_database_is_unreachable() {
    let dir = Dir::repo();
    let at = |path| source("a", "sqlite", json!({"path": path}));
    dir.write("notes.txt", "plain text ".repeat(100));
    assert_unreachable(&dir, at("notes.txt"), "the file is not an SQLite database");
    assert_unreachable(&dir, at("config"), "the database's path is not a file");
    database(&dir, "cut", &theories(2000, ""));
    dir.write(
        "cut.db",
        &std::fs::read(dir.path.join("cut.db")).unwrap()[..16384],
    );
    assert_unreachable(&dir, at("cut.db"), "the database is corrupt");
}

#[test]
fn committed_rows_in_the_wal_count_and_uncommitted_ones_do_not() {
    let dir = Dir::repo();
    let a = database(&dir, "a", &theories(3, "PRAGMA journal_mode = WAL"));
    let writer = Connection::open(dir.path.join("a.db")).unwrap();
    let sql = "INSERT INTO theories VALUES (4, ''); BEGIN; INSERT INTO theories VALUES (5, '')";
    writer.execute_batch(sql).unwrap();
    assert_eq!(first_source(&dir, a)["fingerprint"]["record_count"], 4);
}

#[test]
fn a_lock_is_waited_for_but_not_for_ever() {
    let dir = Dir::repo();
    let a = database(&dir, "a", &theories(3, ""));
    let writer = Connection::open(dir.path.join("a.db")).unwrap();
    writer
        .execute_batch("BEGIN EXCLUSIVE; DELETE FROM theories WHERE id = 1")
        .unwrap();
    assert_unreachable(
        &dir,
        with(a.clone(), "timeout_sec", 0.2),
        "the database is locked",
    );
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| first_source(&dir, a));
        std::thread::sleep(std::time::Duration::from_millis(300));
        writer.execute_batch("COMMIT").unwrap();
        assert_eq!(reader.join().unwrap()["fingerprint"]["record_count"], 2);
    });
}

#[test]
fn a_view_that_never_ends_times_out() {
    let dir = Dir::repo();
    let sql = "CREATE VIEW theories AS WITH RECURSIVE n(id) AS
               (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n WHERE id < 0";
    let endless = with(database(&dir, "a", sql), "timeout_sec", 0.2);
    assert_unreachable(&dir, endless, "timed out after 0.2 s");
}

#[test]
fn a_misspelt_name_is_an_error_and_not_a_constant() {
    let dir = Dir::repo();
    let a = database(&dir, "a", &theories(3, ""));
    for key in ["id_column", "body_column", "updated_at_column"] {
        assert_unreachable(
            &dir,
            with(a.clone(), key, "typo"),
            "there is no column 'typo'",
        );
    }
    assert_unreachable(
        &dir,
        with(a, "table", "typo"),
        "the database has no table 'typo'",
    );
}

#[test]
fn names_are_quoted_and_match_in_any_case() {
    let dir = Dir::repo();
    let sql = r#"CREATE TABLE "a ""b""; --" ("Order", "x""y"); INSERT INTO "a ""b""; --" VALUES (1, 'x')"#;
    let odd = with(
        with(database(&dir, "odd", sql), "table", "a \"b\"; --"),
        "id_column",
        "order",
    );
    declare(
        &dir,
        json!({}),
        &[odd, database(&dir, "plain", &rows("(1, 'x')"))],
    );
    check(&dir, &[]).ok();
}

#[test]
fn collation_and_encoding_do_not_matter() {
    let nocase = |pragma, values| {
        format!(
            "{pragma}; CREATE TABLE theories (id TEXT COLLATE NOCASE, body);
             CREATE INDEX by_id ON theories (id, body); INSERT INTO theories VALUES {values}"
        )
    };
    let utf8 = nocase("", "('a', '理論🙂'), ('A', '理論🙂')");
    let utf16 = "PRAGMA encoding = 'UTF-16be'";
    check_pair(
        &utf8,
        &nocase(utf16, "('A', '理論🙂'), ('a', '理論🙂')"),
        &[],
    )
    .ok();
    check_pair(
        &utf8,
        &nocase(utf16, "('a', '理論🙂'), ('a', '理論🙂')"),
        &[],
    )
    .exits(1);
}

#[test]
fn content_goes_by_column_name_and_includes_the_time_of_update() {
    let a = "CREATE TABLE theories (id, x, y AS (x + 1), updated_at);
             INSERT INTO theories VALUES (1, 1, '2026-02-01'), (2, 5, '2026-01-01')";
    let b = "CREATE TABLE theories (Y, id, updated_at, x);
             INSERT INTO theories VALUES (2, 1, '2026-02-01', 1), (6, 2, '2026-01-01', 5)";
    check_pair(a, &b.replace("01-01", "01-02"), &[]).exits(1);
    let report = check_pair(a, b, &[]).ok().json();
    assert_eq!(
        report["sources"][0]["fingerprint"]["latest_timestamp"],
        "2026-02-01"
    );
}

#[test]
fn columns_beside_body_are_compared_unless_the_registry_leaves_them_out() {
    let dir = Dir::repo();
    let [a, b] = ["a", "b"].map(|name| {
        let title = format!("ALTER TABLE theories ADD title DEFAULT '{name}'");
        database(&dir, name, &theories(2, &title))
    });
    declare(&dir, json!({}), &[a.clone(), b.clone()]);
    check(&dir, &[]).exits(1);
    let listed = [a, b].map(|source| with(source, "columns", json!(["body"])));
    declare(&dir, json!({}), &listed);
    check(&dir, &[])
        .ok()
        .says("a change in the columns ['title'] of a");
}

#[test]
fn copies_hashed_over_different_columns_say_so() {
    let table = |columns| format!("CREATE TABLE theories AS SELECT 1 AS id, {columns}");
    check_pair(&table("2 AS x"), &table("2 AS x, 3 AS y"), &[])
        .exits(1)
        .says("COLUMNS: b — its content is ['x', 'y'], but that of a is ['x']");
}

#[test]
fn a_view_may_use_the_math_functions() {
    let cases = [
        ("floor(-2.5)", "-3"),
        ("ceil(' 2.5 ')", "3"),
        ("typeof(ceiling(2.5))", "'real'"),
        ("trunc('9007199254740993')", "9007199254740993"),
        ("floor('2 pears')", "NULL"),
        ("floor('inf')", "NULL"),
        ("sqrt(x'34')", "NULL"),
        ("sqrt(-1)", "NULL"),
        ("ln(0)", "NULL"),
        ("log(1000)", "3"),
        ("log(2, 64)", "6"),
        ("log(1, 64)", "NULL"),
        ("log2(8) + log10(100) + exp(0)", "6"),
        ("mod(-7.5, 2)", "-1.5"),
        ("mod(1, 0)", "NULL"),
        ("pow(2, 10) + power(4, 0.5)", "1026"),
        ("degrees(atan2(1, 0))", "90"),
        ("radians(180) = pi()", "1"),
        (
            "round(asinh(sinh(1)) + acosh(cosh(2)) + atanh(tanh(4)), 6)",
            "7",
        ),
        (
            "round(asin(sin(1)) + acos(cos(2)) + atan(tan(0.5)), 6)",
            "3.5",
        ),
    ];
    let view = |values: &[&str]| {
        let row = |(id, value)| format!("SELECT {id} AS id, {value} AS body");
        let rows = Vec::from_iter(values.iter().enumerate().map(row));
        format!("CREATE VIEW theories AS {}", rows.join(" UNION ALL "))
    };
    let (formulas, results) = (cases.map(|it| it.0), cases.map(|it| it.1));
    check_pair(&view(&formulas), &view(&results), &["--detail"]).ok();
}

#[test]
fn a_times_spelling_counts_in_a_column_with_text_affinity() {
    let dir = Dir::repo();
    dir.write("b.csv", "id,body\n1,2026-02-01T10:00:00Z\n");
    let file = source("b", "csv", json!({"path": "b.csv"}));
    for (kind, code) in [
        ("text", 1),
        ("VARCHAR(9)", 1),
        ("CLOB", 1),
        ("DATETIME", 0),
        ("CHARINT", 0),
    ] {
        let sql = format!(
            "DROP TABLE IF EXISTS theories; CREATE TABLE theories (id, body {kind});
             INSERT INTO theories VALUES (1, '2026-02-01 10:00:00')"
        );
        declare(&dir, json!({}), &[database(&dir, "a", &sql), file.clone()]);
        check(&dir, &[]).exits(code);
    }
}
