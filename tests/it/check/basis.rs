//! Agreement that shows less than it seems to is not a pass.

use super::*;

#[test]
fn a_file_is_no_copy_of_itself() {
    let dir = Dir::repo();
    let first = database(&dir, "a", &theories(3, ""));
    declare(
        &dir,
        json!({}),
        &[first, source("b", "sqlite", json!({"path": "./a.db"}))],
    );
    check(&dir, &[])
        .exits(3)
        .says("single_source")
        .says("the very same data as 'a'");
}

#[test]
fn two_groups_that_share_no_field_were_not_compared() {
    let dir = Dir::repo();
    let sources = [
        database(&dir, "a", &theories(3, "")),
        database(&dir, "b", &theories(3, "")),
        server("c", json!({"latestTheoryId": "x"})),
        server("d", json!({"latestTheoryId": "x"})),
    ];
    declare(&dir, json!({}), &sources);
    check(&dir, &[])
        .exits(3)
        .says("UNCHECKED: c")
        .never_says("UNCHECKED: a");
}

#[test]
fn a_count_that_cannot_be_read_was_not_compared() {
    let dir = Dir::repo();
    let counted = |name, n| {
        with(
            server(name, json!({"n": n, "latestTheoryId": "x"})),
            "count_field",
            "/n",
        )
    };
    declare(
        &dir,
        json!({}),
        &[counted("a", json!("1677")), counted("b", json!(1675))],
    );
    dir.meta(&["check", "--no-record"])
        .exits(3)
        .says("1 checked in part");
}

#[test]
fn paths_inside_words_and_ids_stay_out_of_the_ledger() {
    let dir = Dir::ledger();
    let reason = r"at nas:/srv/x.db path=/srv/y C:\srv\z, see https://example.com/a and/or ask";
    let sources = [
        with(placeholder(), "reason", reason),
        server("a", json!({"latestTheoryId": "/srv/a"})),
        server("b", json!({"latestTheoryId": "/srv/b"})),
    ];
    declare(&dir, json!({}), &sources);
    dir.meta(&["check"]).exits(1);
    dir.meta(&["export"])
        .never_says("srv")
        .says("see https://example.com/a and/or ask");
}

#[test]
fn a_third_source_ties_two_together_that_share_no_field() {
    let dir = Dir::repo();
    let printing = |name, payload: Value| {
        let config = json!({"command": "echo", "args": [payload.to_string()]});
        source(name, "command", config)
    };
    let sources = [
        printing("a", json!({"total": 3})),
        printing("b", json!({"latestTheoryId": "x"})),
        printing("c", json!({"total": 3, "latestTheoryId": "x"})),
    ];
    declare(&dir, json!({"min_basis": "count"}), &sources);
    check(&dir, &[]).ok().never_says("UNCHECKED");
}

#[test]
fn a_row_that_changed_its_category_shows_in_the_categories_too() {
    let dir = Dir::repo();
    let copy = |name, values| {
        with(
            database(&dir, name, &rows(values)),
            "category_column",
            "body",
        )
    };
    let sources = [copy("a", "(1, 'logic')"), copy("b", "(1, 'physics')")];
    declare(&dir, json!({}), &sources);
    let report = check(&dir, &[]).exits(1).json();
    let fields = report["divergence"]["disagreements"].as_array().unwrap();
    assert!(fields.iter().any(|it| it["field"] == "categories_hash"));
}

#[test]
fn an_unknown_object_never_holds_however_lenient_the_caller() {
    use git_meta_ledger::check::{FailOn, Options, run};
    use git_meta_ledger::{Cancel, Outcome, check::registry::Registry};

    let dir = Dir::repo();
    declare(&dir, json!({}), &[]);
    let registry = Registry::discover(&dir.path).unwrap();
    let reports = run(
        &registry,
        &["typo"],
        &Options::default(),
        &Cancel::default(),
    );
    assert_eq!(reports[0].outcome(FailOn::Finding), Outcome::Unverified);
}

#[test]
fn two_columns_of_one_table_are_two_copies() {
    let dir = Dir::repo();
    let sql = "CREATE TABLE theories (id, old, new); INSERT INTO theories VALUES (1, 'a', 'b')";
    let first = with(database(&dir, "a", sql), "body_column", "old");
    let second = source("b", "sqlite", json!({"path": "a.db", "body_column": "new"}));
    declare(&dir, json!({}), &[first, second]);
    check(&dir, &[]).exits(1).says("divergent");
}

#[test]
fn two_copies_that_agree_do_not_outvote_a_third() {
    let dir = Dir::repo();
    let copies = [("a", "(1, 'x')"), ("b", "(1, 'x')"), ("c", "(2, 'x')")];
    let sources = copies.map(|(name, values)| database(&dir, name, &rows(values)));
    declare(&dir, json!({}), &sources);
    let report = check(&dir, &[]).exits(1).json();
    let fields = report["divergence"]["disagreements"].as_array().unwrap();
    assert!(fields.iter().any(|it| it["field"] == "id_set_hash"));
}

#[test]
fn a_source_that_took_no_part_does_not_weaken_those_that_did() {
    let dir = Dir::repo();
    let output = json!({"n": "many", "latestTheoryId": "x"}).to_string();
    let config = json!({"command": "echo", "args": [output], "count_field": "/n"});
    let sources = [
        database(&dir, "a", &theories(3, "")),
        database(&dir, "b", &theories(3, "")),
        source("c", "command", config),
    ];
    declare(&dir, json!({"min_sources": 2}), &sources);
    check(&dir, &[]).ok().says("UNCHECKED: c");
}

#[test]
fn equal_rows_do_not_vouch_for_categories_from_different_columns() {
    let dir = Dir::repo();
    let sql = "CREATE TABLE theories (id, x, y); INSERT INTO theories VALUES (1, 'a', 'b')";
    let sources = ["x", "y"].map(|name| with(database(&dir, name, sql), "category_column", name));
    declare(&dir, json!({}), &sources);
    check(&dir, &[]).exits(1).says("categories_hash");
}

#[test]
fn agreement_among_too_few_copies_says_so() {
    let dir = Dir::repo();
    let sources = ["a", "b"].map(|name| database(&dir, name, &theories(3, "")));
    declare(
        &dir,
        json!({"min_sources": 3}),
        &[&sources[..], &[placeholder()]].concat(),
    );
    let run = dir.meta(&["check", "--no-record"]);
    run.exits(3).says("below min_sources 3");
}

#[test]
fn two_ids_that_are_both_hidden_still_differ() {
    let dir = Dir::repo();
    let telling = |name, id: &str| {
        let script = format!(r#"echo '{{"total": 1, "latestTheoryId": "{id}"}}'"#);
        source(
            name,
            "command",
            json!({"command": "sh", "args": ["-c", script, format!("--token={id}")]}),
        )
    };
    for (other, code) in [("T-100", 0), ("T-200", 1)] {
        declare(
            &dir,
            json!({}),
            &[telling("a", "T-100"), telling("b", other)],
        );
        check(&dir, &[])
            .exits(code)
            .never_says("T-100")
            .never_says("T-200");
    }
}
