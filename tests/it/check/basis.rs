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
