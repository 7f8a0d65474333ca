//! The form in which a ledger, which is shared and permanent, may hold a value
//! that came from a store or a program.

use jiff::fmt::temporal::Pieces;
use serde_json::{Number, Value};

use crate::entry::Digest;
use crate::entry::json::canonical;

const DIGEST_DIGITS: usize = 32;
/// No real number or time is longer.
const MAX_KEPT_BYTES: usize = 40;

/// Stands for `text`: equal for equal texts, and with nothing of them to read.
pub(crate) fn digest(text: &str) -> String {
    format!("sha256:{}", &Digest::of(&[text]).hex()[..DIGEST_DIGITS])
}

/// A number or an ISO 8601 date or time as it is, and any other text as its digest.
pub(crate) fn text(text: &str) -> String {
    // A time may end in a `[note]` of free text.
    let is_plain = |c: char| c.is_ascii_digit() || "+-.:eETZ ".contains(c);
    let stays = text.len() <= MAX_KEPT_BYTES
        && text.chars().all(is_plain)
        && (text.parse::<Number>().is_ok() || Pieces::parse(text).is_ok());
    if stays { text.to_owned() } else { digest(text) }
}

/// As [`text`]. A list or a map becomes the digest of its canonical JSON.
pub(crate) fn value(value: &Value) -> Value {
    match value {
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
        Value::String(string) => text(string).into(),
        _ => digest(&canonical(value).unwrap_or_else(|_| value.to_string())).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_and_real_times_stay() {
        let times = [
            "2026-02-01",
            "2026-02-01 10:00:00",
            "2026-02-01T10:00:00.5+01:00",
        ];
        for kept in ["7", "-1.5e3"].iter().chain(&times) {
            assert_eq!(text(kept), *kept);
        }
        for hidden in [
            "",
            "007",
            "555-0100",
            "2026-13-01",
            "2026-02-01T10:00[a=bob]",
        ] {
            assert_eq!(text(hidden), digest(hidden));
        }
        assert_eq!(text("abc"), "sha256:ba7816bf8f01cfea414140de5dae2223");
    }
}
