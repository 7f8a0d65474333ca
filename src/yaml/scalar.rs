//! What an unquoted scalar means.

use serde_json::{Number, Value};

use crate::entry::json::canonical;
use crate::text::excerpt;

pub(super) fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

pub(super) fn resolve(text: &str) -> Result<Value, String> {
    let number = match text {
        _ if is_null(text) => return Ok(Value::Null),
        "true" | "True" | "TRUE" => return Ok(true.into()),
        "false" | "False" | "FALSE" => return Ok(false.into()),
        _ => match integer_digits(text) {
            Some((digits, radix)) => i128::from_str_radix(digits, radix)
                .ok()
                .and_then(Number::from_i128),
            None if is_float(text) => text
                .parse()
                .ok()
                .filter(|float| !vanished(text, *float))
                .and_then(Number::from_f64),
            None => return Ok(text.into()),
        },
    };
    number
        .map(Value::Number)
        .filter(|number| canonical(number).is_ok())
        .ok_or_else(|| format!("JSON cannot hold the number {}", excerpt(text, 40)))
}

/// `1e-400` is too small for a float, and is not 0.
fn vanished(text: &str, float: f64) -> bool {
    let mut mantissa = text.chars().take_while(|c| !matches!(c, 'e' | 'E'));
    float == 0.0 && mantissa.any(|c| matches!(c, '1'..='9'))
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

fn integer_digits(text: &str) -> Option<(&str, u32)> {
    let (signed, digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, digits, 16),
        Some(("0o", digits)) => (digits, digits, 8),
        _ => (text, unsigned(text), 10),
    };
    (!digits.is_empty() && digits.chars().all(|c| c.is_digit(radix))).then_some((signed, radix))
}

fn is_float(text: &str) -> bool {
    // Rust also reads `inf` and `nan` as numbers; YAML wants a dot before them.
    let numeric = unsigned(text).starts_with(|c: char| c.is_ascii_digit() || c == '.');
    numeric && text.parse::<f64>().is_ok()
        || matches!(unsigned(text), ".inf" | ".Inf" | ".INF")
        || matches!(text, ".nan" | ".NaN" | ".NAN")
}
