//! Parquet, Excel and gzip. The interop tests read what other people's programs write.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};

use super::*;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// Of a list of records.
pub fn parquet(records: &Value) -> Vec<u8> {
    let columns = records[0].as_object().unwrap().keys().map(|name| {
        let cells = || records.as_array().unwrap().iter().map(|it| &it[name]);
        let array: ArrayRef = match cells().find(|it| !it.is_null()) {
            Some(it) if it.is_i64() => Arc::new(Int64Array::from_iter(cells().map(Value::as_i64))),
            Some(it) if it.is_number() => {
                Arc::new(Float64Array::from_iter(cells().map(Value::as_f64)))
            }
            _ => Arc::new(StringArray::from_iter(cells().map(Value::as_str))),
        };
        (name, array)
    });
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

/// Of a list of rows. A number that a sheet would round is stored as text.
pub fn xlsx(rows: &Value) -> Vec<u8> {
    let mut sheet = String::new();
    for (line, row) in (1..).zip(rows.as_array().unwrap()) {
        sheet += &format!(r#"<row r="{line}">"#);
        for (letter, cell) in ('A'..).zip(row.as_array().unwrap()) {
            let text = cell
                .as_str()
                .map_or_else(|| cell.to_string(), str::to_owned);
            sheet += &match cell {
                Value::Null => continue,
                Value::Number(_) if text.len() < 15 => {
                    format!(r#"<c r="{letter}{line}"><v>{text}</v></c>"#)
                }
                _ => format!(
                    r#"<c r="{letter}{line}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>"#
                ),
            };
        }
        sheet += "</row>";
    }
    workbook(&sheet)
}

fn workbook(rows: &str) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, to| {
        format!(
            r#"<Relationships><Relationship Id="a" Type="{KINDS}/{kind}" Target="{to}"/></Relationships>"#
        )
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        (
            "xl/_rels/workbook.xml.rels",
            link("worksheet", "worksheets/1.xml"),
        ),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook xmlns:r="{KINDS}"><sheets><sheet name="S" sheetId="1" r:id="a"/></sheets></workbook>"#
            ),
        ),
        (
            "xl/worksheets/1.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ] {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn against_csv(file: &str, content: impl AsRef<[u8]>) -> Run {
    let dir = Dir::empty();
    dir.write("a.csv", "id,name\n1,x\n2,y\n");
    dir.write(file, content);
    dir.meta(&["compare", "a.csv", file, "--key", "id"])
}

#[test]
fn a_sheet_may_have_a_title_empty_rows_and_a_margin() {
    let rows = json!([
        ["Stock"],
        [],
        [null, "ID", "Name"],
        [null, 2, "y"],
        [],
        [null, "1", "x"]
    ]);
    against_csv("b.xlsx", xlsx(&rows)).ok();
}

#[test]
fn a_formula_without_a_value_is_not_taken_for_null() {
    let text = |at, text| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let (id, name) = (text("A1", "id"), text("B1", "name"));
    let rows = format!(
        r#"<row r="1">{id}{name}</row><row r="2"><c r="A2"><v>1</v></c><c r="B2"><f>A2</f></c></row>"#
    );
    against_csv("b.xlsx", workbook(&rows))
        .exits(3)
        .says("a formula at line 2 has no saved value");
}

#[test]
fn a_file_that_is_cut_short_is_unchecked() {
    for (file, whole) in [
        ("b.csv.gz", gzip(b"id,name\n1,x\n2,y\n")),
        (
            "b.parquet",
            parquet(&json!([{"id": 1, "name": "x"}, {"id": 2, "name": "y"}])),
        ),
        ("b.xlsx", xlsx(&json!([["id", "name"], [1, "x"], [2, "y"]]))),
    ] {
        against_csv(file, &whole).ok();
        against_csv(file, &whole[..whole.len() - 30])
            .exits(3)
            .says("UNCHECKED: ");
    }
}

#[test]
#[ignore = "slow"]
fn bombs_are_refused() {
    let blank = gzip(&vec![b'\n'; 1 << 20]);
    let packed = [gzip(b"id,name\n"), blank.repeat(4000)].concat();
    against_csv("b.csv.gz", packed)
        .exits(3)
        .says("times its size");
    against_csv("b.xlsx", workbook(&" ".repeat(70 << 20)))
        .exits(3)
        .says("times its size");
}

#[test]
fn a_folder_of_parts_has_the_columns_of_its_folders_names() {
    let dir = Dir::empty();
    dir.write("a.csv", "id,name,year\n1,x,2025\n2,y,2026\n");
    dir.write("b/_SUCCESS", "");
    dir.write(
        "b/year=2025/0.parquet",
        parquet(&json!([{"id": 1, "name": "x"}])),
    );
    dir.write(
        "b/year=2026/0.parquet",
        parquet(&json!([{"name": "y", "id": 2}])),
    );
    dir.meta(&["compare", "a.csv", "b"]).ok();
    dir.write("b/year=2026/1.parquet", parquet(&json!([{"id": 3}])));
    dir.meta(&["compare", "a.csv", "b"])
        .exits(3)
        .says("1.parquet");
}
