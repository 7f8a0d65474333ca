//! CSV and JSON files, as people and programs write them.

use serde_json::{Value, json};

use super::{check, database, declare, server, source, with};
use crate::sandbox::{Dir, Run};

const TABLE: &str = "CREATE TABLE theories (id, name, price);
    INSERT INTO theories VALUES (1, 'Crème brûlée, à côté', 1234.5), (2, 'b', NULL)";
const CSV: &str = "id,name,price\n1,\"Crème brûlée, à côté\",1234.5\n2,b,\n";
const FIRST: &str = r#"{"id": 1, "name": "Crème brûlée, à côté", "price": 1234.5}"#;
const SECOND: &str = r#"{"name": "b", "id": 2.0}"#;

fn against(sql: &str, kind: &str, content: impl AsRef<[u8]>, config: Value) -> Run {
    let dir = Dir::repo();
    dir.write("file", content);
    let file = with(source("file", kind, config), "path", "file");
    declare(&dir, json!({}), &[database(&dir, "db", sql), file]);
    check(&dir, &["--detail"])
}

fn csv(content: impl AsRef<[u8]>, config: Value) -> Run {
    against(TABLE, "csv", content, config)
}

fn json(content: impl AsRef<[u8]>, config: Value) -> Run {
    against(TABLE, "json", content, config)
}

fn utf16(text: &str) -> Vec<u8> {
    let units = [0xfeff].into_iter().chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

#[test]
fn a_csv_file_reads_the_same_however_it_was_saved() {
    let name = "Crème brûlée, à côté";
    for content in [
        CSV.into(),
        utf16(CSV),
        format!("\u{feff}{CSV}").into(),
        CSV.replace('\n', "\r\n").into(),
        CSV.replace('\n', "\r").into(),
        CSV.replace('\n', ",\n  \n,,,\n").into(),
        CSV.trim_end().into(),
        format!("sep=;\nid;name;price\n1;{name};1234.5\n2;b;\n").into(),
        format!("Price \tNAME\tid\n1.2345e3\t{name}\t1\n\tb\t2\n").into(),
        format!("id|name|price\n1|{name}|1234.50\n2|b|\n").into(),
        format!("id, name, price\n1, \"{name}\", 1234.5\n2, b, \n").into(),
    ] {
        csv(content, json!({})).ok().says("NULL against empty");
    }
}

#[test]
fn what_a_csv_file_holds_beside_its_table_is_a_stated_blind_spot() {
    csv(format!("Export, all shops\n\n{CSV}"), json!({}))
        .ok()
        .says("a change above the header of file");
    csv(format!("{CSV},,\n"), json!({}))
        .ok()
        .says("in the empty rows of file");
    let indexed = CSV.lines().zip(["", "0", "1"]);
    let indexed: String = indexed.map(|(line, n)| format!("{n},{line}\n")).collect();
    csv(indexed, json!({})).ok();
}

#[test]
fn a_local_spelling_is_pointed_out_and_read_only_when_named() {
    let numbers = CSV.replace("1234.5", "\"1.234,5\"").replace("b,", r"b,\N");
    csv(&numbers, json!({}))
        .exits(1)
        .says("FORMAT: file — 'price' at line 2 may be a number");
    csv(
        &numbers,
        json!({"decimal": ",", "thousands": ".", "null_text": r"\N"}),
    )
    .ok();

    let table = "CREATE TABLE theories AS SELECT 1 AS id, '2024-02-01' AS day";
    let dates = |config| against(table, "csv", "id,day\n1,01/02/2024", config);
    dates(json!({})).exits(1).says("set 'date_format'");
    dates(json!({"date_format": "%d/%m/%Y"})).ok();
    dates(json!({"date_format": "%m/%d/%Y"})).exits(1);
    dates(json!({"date_format": "dd/mm/yyyy"})).exits(2);
}

#[test]
#[ignore = "slow"]
fn a_file_is_utf8_or_what_its_mark_or_the_registry_says() {
    let array = format!("[{FIRST},{SECOND}]");
    for (kind, text, place) in [("csv", CSV, "line 2"), ("json", &array, "record 1")] {
        let read = |bytes: &[u8], encoding: Option<&str>| {
            against(TABLE, kind, bytes, json!({"encoding": encoding}))
        };
        let (narrow, unmarked) = (latin1(text), &utf16(text)[2..]);
        read(&narrow, Some("latin1")).ok();
        read(&narrow, Some("koi8-r")).exits(1);
        read(unmarked, Some("utf-16le")).ok();
        read(&utf16(text), Some("latin1")).ok();
        read(format!("\u{feff}{text}").as_bytes(), Some("latin1")).ok();
        for (bytes, encoding, place, name) in [
            (&narrow[..], None, place, "UTF-8"),
            (&narrow, Some("utf-8"), place, "UTF-8"),
            (&narrow, Some("euc-kr"), place, "EUC-KR"),
            (unmarked, None, "line 1", "UTF-8"),
        ] {
            let message = format!("{place} is not valid {name}; set 'encoding:'");
            read(bytes, encoding).exits(3).says(&message);
        }
    }
}

#[test]
fn what_may_explain_a_difference_is_named_without_detail_and_without_the_value() {
    let dir = Dir::repo();
    let sources = ["a", "b"].map(|name| source(name, "csv", json!({"path": name})));
    declare(&dir, json!({}), &sources);
    dir.write("a", "id,day\n1,x\n");
    for (rows, doubt) in [
        ("1, secret", "'day' at line 2 has white space around it"),
        ("1,secrete\u{301}", "(Unicode NFD)"),
        ("1,secret\u{a0}b", "a no-break or zero-width space"),
        ("1,secret’s", "a typographic quote"),
        ("1,secret\0", "a control character"),
        ("1,１２", "full-width"),
        ("1,n/a", "a missing value; if so, set 'null_text'"),
        ("1,#DIV/0!", "a spreadsheet's error"),
        ("1,NaN", "not a finite number"),
        ("1,$5", "a unit, brackets or a sign"),
        ("1,(7.25)", "a unit, brackets or a sign"),
        ("1,7.25-", "a unit, brackets or a sign"),
        ("1,1 234.5", "a number in a local spelling"),
        ("1,45323", "a spreadsheet's serial number"),
        ("1,01.02.2024", "a date in a local spelling"),
        ("1,1 Feb 2024", "a date in a local spelling"),
        ("1,", "'day' is empty in every row"),
        ("", "the file has no rows"),
        (
            ",secret\n1,x",
            "'id' at line 2 is empty, as in a row of units",
        ),
        ("1,x\nTotal,1", "'id' at line 3 may start a row of totals"),
        ("1,x\nid,day\n2,x", "'id' at line 3 repeats the header"),
    ] {
        dir.write("b", format!("id,day\n{rows}"));
        let run = check(&dir, &[]).exits(1);
        run.says("FORMAT: b").says(doubt).never_says("secret");
    }
    dir.write("b", "id,day\n1,2024-02-01\n2,-1.5\n3,Zoë\n4,1.2.3");
    check(&dir, &[]).exits(1).never_says("FORMAT");
    json(format!("{FIRST}{}", SECOND.replace("b", " b")), json!({}))
        .exits(1)
        .says("'name' at record 2 has white space around it");
}

#[test]
fn between_json_files_another_spelling_of_a_number_or_time_is_named() {
    let dir = Dir::repo();
    let sources = ["a", "b"].map(|name| source(name, "json", json!({"path": name})));
    declare(&dir, json!({}), &sources);
    dir.write("a", r#"{"id": 1, "at": "2024-02-01T10:30:00Z"}"#);
    for (id, at, doubt) in [
        (
            json!("1"),
            "2024-02-01T10:30:00Z",
            "'id' at record 1 is a number in quotes",
        ),
        (
            json!(1),
            "2024-02-01 10:30:00Z",
            "'at' at record 1 is a time",
        ),
        (
            json!(1),
            "2024-02-01T16:00:00+05:30",
            "'at' at record 1 is a time",
        ),
    ] {
        dir.write("b", json!({"id": id, "at": at}).to_string());
        check(&dir, &[])
            .exits(1)
            .says(doubt)
            .never_says("FORMAT: a");
    }
}

#[test]
fn a_given_separator_is_not_second_guessed() {
    csv(CSV, json!({"separator": ";"}))
        .exits(3)
        .says("no header names the column 'id'");
}

#[test]
#[ignore = "slow"]
fn a_broken_csv_file_is_unchecked_with_its_line() {
    for (content, cause) in [
        (String::new(), "the file is empty"),
        (
            format!("{CSV}3,c\n"),
            "line 4 has 2 field(s), but the header has 3",
        ),
        (format!("{CSV}\r\n3,c,1,x\n"), "line 5 has 4 field(s)"),
        (
            format!("{CSV}3,c,\"1\n4,d,2\n"),
            "a quote at line 4 is never closed",
        ),
        (
            CSV.replace("price", "name"),
            "columns 2 and 3 have the same name",
        ),
        (format!("```csv\n{CSV}```"), "line 5 is a Markdown fence"),
        (
            format!("{CSV}\n3,\"c\nd\",1\n4\n").replace('\n', "\r"),
            "line 7 has 1 field(s)",
        ),
        (
            format!("{CSV}3,c,\"{}", format!("{:1023}\n", "x").repeat(17 << 10)),
            "line 4 is longer than the limit",
        ),
        (
            format!("{CSV}3,c,{}", "x".repeat(17 << 20)),
            "line 4 is longer than the limit",
        ),
        (
            format!("{CSV}3{}", ",".repeat(5000)),
            "more columns than the limit",
        ),
    ] {
        csv(content, json!({}))
            .exits(3)
            .says("UNCHECKED: file")
            .says(cause);
    }
}

#[test]
fn a_difference_that_cannot_be_seen_counts_and_is_explained() {
    for (old, new, alike) in [
        ("Crè", " Crè", 1),
        ("è", "e\u{300}", 1),
        (" à", "\u{a0}à", 1),
        ("è", "e", 0),
    ] {
        let found = csv(CSV.replace(old, new), json!({})).exits(1).json();
        let (rows, alike) = (json!({"db": 1, "file": 1}), vec!["name"; alike]);
        let change = json!([{"id": 1, "columns": ["name"], "lookalike": alike, "rows": rows}]);
        assert_eq!(found["divergence"]["changes"], change);
    }
}

#[test]
fn the_screen_names_the_columns_and_the_doubled_rows() {
    let dir = Dir::repo();
    dir.write(
        "file",
        format!("{}2,b,", CSV.replace("1234.5", "1").replace("Crè", " Crè")),
    );
    let file = source("file", "csv", json!({"path": "file"}));
    declare(&dir, json!({}), &[database(&dir, "db", TABLE), file]);
    (dir.meta(&["check", "--no-record", "--detail"]).exits(1))
        .says("    1: name (only in spacing, Unicode form or type), price\n")
        .says("    2: rows: 1 in db, 2 in file\n");
}

#[test]
fn json_records_come_as_an_array_as_lines_or_from_a_pointer() {
    let array = format!("[{SECOND},\n{FIRST}]");
    json(&array, json!({}))
        .ok()
        .never_says("NULL against empty");
    json(utf16(&array), json!({})).ok();
    json(format!("{FIRST}\r\n\r\n{SECOND}"), json!({})).ok();
    let nested = format!(r#"{{"x": [{FIRST}], "a/b": [0, {{"rows": {array}}}]}}"#);
    json(&nested, json!({"records": "/a~1b/1/rows"})).ok();
    json(&nested, json!({})).exits(3).says("set 'records'");
    for pointer in ["/y", "/a~1b/0", "/a~1b/1", "/a~1b/2/rows"] {
        json(&nested, json!({"records": pointer}))
            .exits(3)
            .says("'records' leads to no array");
    }
}

#[test]
fn without_csv_null_empty_and_text_stay_apart() {
    for other in [r#""id": 2, "price": """#, r#""id": "2""#] {
        json(format!(r#"{FIRST} {{"name": "b", {other}}}"#), json!({})).exits(1);
    }
}

#[test]
fn an_empty_array_is_a_copy_that_lost_every_row() {
    let found = json("[]", json!({})).exits(1).never_says("COLUMNS").json();
    assert_eq!(found["divergence"]["only_in"]["db"], json!([1, 2]));
}

#[test]
#[ignore = "slow"]
fn a_broken_json_file_is_unchecked_with_its_place() {
    let deep = format!(
        r#"{{"id": 1, "x": {}{}}}"#,
        "[".repeat(9999),
        "]".repeat(9999)
    );
    let long = format!(r#"[{FIRST}, {{"id": "{}"}}]"#, "x".repeat(17 << 20));
    for (content, cause) in [
        (" ", "the file is empty"),
        ("[{\"id\": 1},\n", "not valid JSON at line 2"),
        ("[{\"id\": 1}] [{\"id\": 2}]", "not valid JSON at line 1"),
        ("[{\"id\": 1}, 7]", "record 2 is not an object"),
        (r#"{"id": 1, "id": 2}"#, "record 1 has a key twice"),
        (r#"{"id": "\ud800"}"#, "a column holds text with half"),
        (&deep, "more than 64 levels"),
        (&long, "record 2 is longer than the limit"),
    ] {
        json(content, json!({}))
            .exits(3)
            .says("UNCHECKED: file")
            .says(cause);
    }
}

#[test]
fn every_digit_counts_unless_the_source_says_that_it_holds_floats() {
    let table = "CREATE TABLE theories AS SELECT 1 AS id, 0.1 AS x";
    let long = r#"{"id": 1, "x": 0.10000000000000000555}"#;
    against(table, "json", long, json!({})).exits(1);
    against(table, "json", long, json!({"numbers": "float"}))
        .ok()
        .says("past a float's precision");
}

#[test]
fn text_stands_for_the_types_that_a_store_lacks() {
    let table = r#"CREATE TABLE theories AS SELECT 1 AS id, 1 AS ok, x'00ff' AS raw,
        '2024-01-02 03:04:05' AS at, '{"b": 1, "a": [2.0]}' AS doc"#;
    let record = json!({
        "id": 1, "ok": true, "raw": r"\x00ff", "at": "2024-01-02T04:04:05+01:00",
        "doc": {"a": [2], "b": 1},
    });
    against(table, "json", record.to_string(), json!({}))
        .ok()
        .says("spelled as text");
}

#[test]
fn other_columns_are_reported_as_that_and_not_as_changed_rows() {
    let found = csv("id,title,price\n1,a,1\n3,c,1\n", json!({}))
        .exits(1)
        .json();
    let divergence = &found["divergence"];
    let fields = divergence["disagreements"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(fields.map(|it| &it["field"])),
        ["id_set_hash", "columns"]
    );
    assert_eq!(divergence["changed_count"], 0);
    assert_eq!(divergence["only_in"], json!({"db": [2], "file": [3]}));
    csv(CSV.replace("name", "nick"), json!({}))
        .exits(1)
        .says("COLUMNS: file");
}

#[test]
fn a_category_column_lets_rows_be_compared_with_a_summary() {
    let dir = Dir::repo();
    dir.write("file", "id,kind\n1,tea\n2,1.10\n3,tea\n4,\n");
    let file = source(
        "file",
        "csv",
        json!({"path": "file", "category_column": "kind"}),
    );
    for (tea, other, code) in [(2, 0, 0), (1, 1, 1)] {
        let categories = json!({"tea": tea, "1.10": 1, "null": 1, "other": other});
        let api = server("api", json!({"total": 4, "categories": categories}));
        declare(&dir, json!({}), &[file.clone(), api]);
        check(&dir, &[])
            .exits(code)
            .says("categories_hash")
            .never_says("COUNT ONLY");
    }
}

#[test]
fn one_file_read_twice_is_no_second_copy() {
    let dir = Dir::repo();
    for (kind, content) in [("csv", CSV), ("json", FIRST)] {
        dir.write("file", content);
        let twins = ["file", "./file"].map(|path| source(path, kind, json!({"path": path})));
        let [first, second] = twins;
        let second = with(with(second, "id_column", "ID"), "category_column", "name");
        declare(&dir, json!({}), &[first, second]);
        check(&dir, &[]).exits(3).says("the very same data");
    }
}

#[test]
fn an_id_that_looks_like_an_exponent_is_a_code() {
    let table = "CREATE TABLE theories AS SELECT '12E3' AS id, 1 AS x";
    against(table, "csv", "id,x\n12E3,1", json!({})).ok();
    against(table, "csv", "id,x\n12000,1", json!({})).exits(1);
}

#[test]
fn equal_rows_have_equal_categories_however_those_are_spelled() {
    let dir = Dir::repo();
    dir.write("csv", "id,x,sold\n1,a,True");
    for (columns, code) in [(["x", "sold"].as_slice(), 0), (&["x"], 1)] {
        let config = |path| json!({"path": path, "category_column": "sold", "columns": columns});
        dir.write("json", r#"{"id": 1, "x": "a", "sold": true}"#);
        declare(
            &dir,
            json!({}),
            &["csv", "json"].map(|kind| source(kind, kind, config(kind))),
        );
        check(&dir, &[]).exits(code);
    }
}
