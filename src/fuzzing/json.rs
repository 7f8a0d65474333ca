use serde_json::Value;

use crate::entry::json::{Scanner, canonical, parse};
use crate::text::printable;

/// The parser, the scanner and the writer agree with each other and with serde_json.
pub fn json(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else {
        return;
    };
    let theirs = serde_json::from_str::<Value>(text);
    let value = match parse(text) {
        Ok(value) => value,
        Err(error) => {
            let error = error.to_string();
            assert!(!is_canonical(text), "the scanner takes it: {error}");
            assert!(theirs.is_err() || !error.contains("invalid JSON"));
            return;
        }
    };
    let written = canonical(&value).unwrap();
    assert!(same(&value, &theirs.unwrap()));
    assert!(same(&value, &serde_json::from_str(&written).unwrap()));
    assert_eq!(is_canonical(text), written == text);
    assert!(is_canonical(&written));
    assert_eq!(canonical(&parse(&written).unwrap()).unwrap(), written);
    assert!(same(&value, &parse(&printable(&written)).unwrap()));
}

fn is_canonical(text: &str) -> bool {
    let mut scanner = Scanner::new(text);
    scanner.value().is_some() && scanner.at_end()
}

/// Equal, where every number is a double.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        _ => a == b,
    }
}
