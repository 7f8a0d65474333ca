//! The fuzz target for data files, numbers and text decoding.

use std::path::Path;

use serde_json::json;

use super::rows::{Form, Number};
use super::{KINDS, Probe, Rules};
use crate::fuzzing::{scratch, utf16};
use crate::process::Cancel;
use crate::text::{Lines, read_text};
use crate::yaml::{self, Fields};

/// The first byte chooses how the rest is read.
pub fn rows(data: &[u8]) {
    match data {
        [b'c', file @ ..] => any_encoding("csv", "", file),
        [b'l', file @ ..] => any_encoding("csv", LOCAL, file),
        [b'j', file @ ..] => any_encoding("json", "", file),
        [b'p', file @ ..] => any_encoding("json", "records: /a/0", file),
        [b't', cells @ ..] => any_store(&String::from_utf8_lossy(cells)),
        [b'n', digits @ ..] => number(&String::from_utf8_lossy(digits)),
        _ => decoding(data),
    }
}

const LOCAL: &str = "decimal: ','\nthousands: .\ndate_format: '%d/%m/%Y'\ncategory_column: id";

fn hashes(kind: &str, settings: &str, file: &[u8]) -> Option<(u64, String, String)> {
    let config = format!("path: {}\n{settings}", json!(scratch("rows", file)));
    let config = yaml::parse(&config).unwrap();
    let kind = KINDS.iter().find(|known| known.name == kind).unwrap();
    let rules = Rules {
        key: vec!["id".to_owned()],
        ..Rules::default()
    };
    let source = (kind.configure)(&mut Fields::of(&config, "config").unwrap(), &rules).unwrap();
    let cancel = Cancel::default();
    let mut probe = Probe::new(Path::new(""), &cancel);
    probe.form = Form::Text;
    let it = source.probe(&probe).ok()?.fingerprint;
    Some((it.record_count?, it.id_set_hash?, it.content_hash?))
}

/// Text in which nothing says that it has another encoding.
fn plain(bytes: &[u8]) -> Option<&str> {
    (str::from_utf8(bytes).ok()).filter(|text| !text.contains(['\0', '\u{feff}']))
}

fn any_encoding(kind: &str, settings: &str, file: &[u8]) {
    let found = hashes(kind, settings, file);
    if let Some(text) = plain(file) {
        assert_eq!(found, hashes(kind, settings, &utf16(text)));
    }
}

/// The same rows give the same hashes from CSV and, in reverse, from JSON.
fn any_store(text: &str) {
    let cells: Vec<_> = text.split('|').collect();
    let mut rows = cells.as_chunks().0.to_vec();
    rows.retain(|[id, _]| !id.trim().is_empty());
    let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
    let (mut csv, mut json) = ("id,body\n".to_owned(), Vec::new());
    for [id, body] in &rows {
        csv += &format!("{},{}\r\n", quoted(id), quoted(body));
        json.insert(0, json!({"id": id, "body": body}));
    }
    let from_csv = hashes("csv", "header_line: 1", csv.as_bytes()).unwrap();
    assert_eq!(from_csv.0, rows.len() as u64);
    let json = json!(json).to_string();
    assert_eq!(Some(from_csv), hashes("json", "", json.as_bytes()));
}

/// Spare zeros change nothing, and no number changes its value.
fn number(text: &str) {
    let Some(number) = Number::parse(text) else {
        return;
    };
    let spelled = number.cell().text().unwrap().into_owned();
    assert_eq!(spelled.parse::<f64>(), text.parse::<f64>(), "{spelled}");
    let (mantissa, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let zeros = if mantissa.contains('.') { "0" } else { ".0" };
    let padded = format!("{mantissa}{zeros}{exponent}");
    assert_eq!(Number::parse(&padded), Some(number));
}

fn decoding(data: &[u8]) {
    let whole = read_text(data, 4 * data.len());
    let Some(text) = plain(data) else { return };
    assert_eq!(whole.unwrap(), text);
    let wide = utf16(text);
    assert_eq!(read_text(&wide[..], wide.len()).unwrap(), text);
    let mut lines = Lines::new(&wide[..], text.len()).unwrap();
    let expected = text.split(['\r', '\n']).map(str::trim_ascii);
    for line in expected.filter(|line| !line.is_empty()) {
        assert_eq!(lines.next_line().unwrap().unwrap().1, line);
    }
    assert!(lines.next_line().unwrap().is_none());
}
