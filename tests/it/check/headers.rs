//! Which row of a file names its columns. A row of data never does.

use serde_json::{Value, json};

use super::{declare, source, with};
use crate::sandbox::{Dir, Run};

const PEOPLE: &str = "id,name,state\n1,Secret,NY\n2,Bob,ID\n";

/// Checks and records two files, of which `config` is for the second.
fn compare(kind: &str, a: &str, b: &str, config: Value) -> Run {
    let dir = Dir::ledger();
    dir.write("a", a);
    dir.write("b", b);
    let sources = [("a", json!({})), ("b", config)]
        .map(|(name, config)| with(source(name, kind, config), "path", name));
    declare(&dir, json!({}), &sources);
    let run = dir.meta(&["check"]);
    dir.meta(&["export"]).ok().never_says("Secret");
    run
}

#[test]
#[ignore = "slow"]
fn a_row_that_may_be_data_is_neither_header_nor_title() {
    for (file, why) in [
        ("1,Ann,NY\n2,Secret,ID\n3,Cy,TX\n", "line 2 holds 'id'"),
        ("2,Secret,ID\n3,Cy,TX\n", "line 1 holds 'id'"),
        ("Secret,ID,Boise\nAnn,NY,Albany\n", "line 1 holds 'id'"),
        ("Secret,ID,n/a\nAnn,NY,5\n", "line 1 holds 'id'"),
        ("Secret,ID,Boise\n", "line 1 holds 'id'"),
        ("Secret,ID,Boise\nAnn,,Albany\n", "line 1 holds 'id'"),
        ("Secret,ID\nAnn,NY\nCy,Texas\n", "line 1 holds 'id'"),
        ("Secret@example.org,ID\nb@example.org,N1\n", "line 1 holds"),
        (
            "Secret@example.org,ID\nb@example.org,Texas\n",
            "line 1 holds",
        ),
        ("id,Secret,43\nfr,French,80\n", "line 1 holds 'id'"),
        ("ID;Secret;1990\nTexas;Austin;1845\n", "line 1 holds 'id'"),
        ("1,Ann\n2,Secret,ID\n3,Cy,TX\n", "line 2 holds 'id'"),
        ("no,name,state\n1,Secret,ID\n2,Cy,TX\n", "line 2 holds 'id'"),
        (
            "1,Secret,NY\nid,name,state\n2,Bob,ID\n",
            "line 1 looks like data",
        ),
        ("1,,\nid,name,state\n2,Bob,ID\n", "line 1 looks like data"),
        (
            "a,Secret,NY\nid,name,state\nx,Bob,TX\n",
            "line 1 looks like data",
        ),
        (
            "Ann,,10\nSecret,ID,x\nCy,Texas,y\n",
            "line 1 looks like data",
        ),
        ("Secret\nid\nzoe\n", "line 1 looks like data"),
        (
            "ID,Secret,\nid,name,state\n1,a,b\n2,c,d\n",
            "line 1 or line 2",
        ),
    ] {
        let run = compare("csv", file, file, json!({})).exits(3);
        run.says(why).says("'header: [names]'");
    }
}

#[test]
fn a_title_above_a_real_header_is_skipped() {
    for title in [
        "People\n\n",
        "People 2024,,\n,,\n",
        "Exported,2024-02-01,\nBy:,Ann,Oslo\n",
        "# people, states, and more\n",
        ",Person,Place\n",
        "sep=,\nPeople\n",
    ] {
        compare("csv", PEOPLE, &format!("{title}{PEOPLE}"), json!({}))
            .ok()
            .says("above the header");
    }
}

#[test]
fn unusual_headers_are_still_headers() {
    for file in [
        "ID,2023,2024\n1,5,6\n",
        "id,2023,2024\nnorth,5,6\n",
        "Name,ID\nAnn,u1\n",
        "ID,people\nNY,19\nID,2\nTX,30\n",
        "id,name\nann,Ann\n",
        "id,name\n",
        "ID,NAME\nUS,United States\nFR,France\n",
    ] {
        compare("csv", file, file, json!({})).never_says("UNCHECKED");
    }
}

#[test]
#[ignore = "slow"]
fn the_registry_settles_what_the_file_leaves_open() {
    let names = json!({"header": ["id", "name", "state"]});
    for rows in [
        "1,Secret,NY\n2,Bob,ID\n",
        "2;Bob;ID\n1;Secret;NY",
        "sep=:\n1:Secret:NY\n2:Bob:ID",
    ] {
        compare("csv", PEOPLE, rows, names.clone()).ok();
    }
    compare("csv", PEOPLE, "1,Secret,TX\n2,Bob,ID\n", names.clone()).exits(1);
    compare("csv", PEOPLE, "1,Secret\n", names)
        .exits(3)
        .says("line 1 has 2 field(s)");

    let titled = format!("Key,Who,Where\n\n{PEOPLE}");
    compare("csv", PEOPLE, &titled, json!({})).exits(3);
    compare("csv", PEOPLE, &titled, json!({"header_line": 3})).ok();
    compare("csv", PEOPLE, &titled, json!({"header_line": 1}))
        .exits(3)
        .says("does not name");
    for config in [
        json!({"header": ["id"], "header_line": 1}),
        json!({"header": ["id", "id"]}),
        json!({"header": true}),
        json!({"header_line": 0}),
    ] {
        compare("csv", PEOPLE, PEOPLE, config).exits(2);
    }
}

#[test]
fn excels_first_line_names_the_separator_and_is_no_title() {
    let file = format!("sep=:\r\n{}", PEOPLE.replace(',', ":"));
    compare("csv", PEOPLE, &file, json!({}))
        .ok()
        .never_says("above the header");
}

#[test]
fn values_under_no_name_are_compared() {
    compare("csv", "id,,x\n1,a,b\n", "id,,x\n1,a,b\n", json!({})).ok();
    compare("csv", "id,,x\n1,a,b\n", "id,,x\n1,c,b\n", json!({})).exits(1);
    let rows = "1,,b\n".repeat(200);
    let late = |value| format!("id,,x\n{rows}2,{value},b\n");
    compare("csv", &late("a"), &late("c"), json!({}))
        .exits(3)
        .says("line 202 has a value in column 2, which has no name");
}

#[test]
fn the_keys_of_a_json_map_are_not_columns() {
    for file in [
        r#"{"Secret": {"n": 1}, "ID": {"n": 2}}"#,
        r#"[{"Secret": [1], "id": [2]}]"#,
        r#"{"Secret": {"n": 1}} {"ID": {"n": 2}}"#,
        r#"{"ID": "Idaho", "NY": "Secret"}"#,
        r#"{"id": 1, "Secret@example.org": 2, "b@example.org": 3}"#,
    ] {
        compare("json", file, file, json!({}))
            .exits(3)
            .says("looks like a map");
    }
    let twice = r#"{"id": 1, "Secret": 1, "Secret": 2}"#;
    compare("json", twice, twice, json!({}))
        .exits(3)
        .says("has a key twice");
    let nested = r#"{"id": {"oid": "a"}, "doc": {}} {"id": {"oid": "b"}, "doc": {}}"#;
    compare("json", nested, nested, json!({})).ok();
}
