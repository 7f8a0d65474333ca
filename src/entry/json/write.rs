use serde_json::{Number, Value};

use super::MAX_DEPTH;
use crate::{Error, Result};

/// The RFC 8785 form of `value`. Refuses what that form would change.
pub(crate) fn canonical(value: &Value) -> Result<String> {
    let mut out = String::with_capacity(256);
    write_value(value, 0, &mut out)?;
    Ok(out)
}

fn write_value(value: &Value, depth: usize, out: &mut String) -> Result<()> {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(true) => out.push_str("true"),
        Value::Bool(false) => out.push_str("false"),
        Value::Number(number) => write_number(number, out)?,
        Value::String(text) => write_string(text, out),
        _ if depth == MAX_DEPTH => return Err(too_deep()),
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write_value(item, depth + 1, out)?;
            }
            out.push(']');
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
            out.push('{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                if index > 0 {
                    out.push(',');
                }
                write_string(key, out);
                out.push(':');
                write_value(member, depth + 1, out)?;
            }
            out.push('}');
        }
    }
    Ok(())
}

pub(super) fn too_deep() -> Error {
    Error::input(format!(
        "arrays and objects are nested deeper than the limit of {MAX_DEPTH}"
    ))
    .with_hint("flatten the value")
}

fn write_number(number: &Number, out: &mut String) -> Result<()> {
    let float = number.as_f64().unwrap_or_default();
    if !number.is_f64() {
        check_integer(&number.to_string(), float)?;
    }
    out.push_str(ryu_js::Buffer::new().format(float));
    Ok(())
}

/// Refuses an integer literal whose canonical form is another integer.
pub(super) fn check_integer(literal: &str, float: f64) -> Result<()> {
    let digits = literal.trim_start_matches('-');
    if digits.len() <= 15 {
        return Ok(());
    }
    let mut buffer = ryu_js::Buffer::new();
    let printed = buffer.format(float.abs());
    let in_full = match printed.split_once("e+") {
        Some((mantissa, exponent)) => {
            let width = exponent.parse().unwrap_or(0) + 1;
            format!("{:0<width$}", mantissa.replace('.', ""))
        }
        None => printed.to_owned(),
    };
    if in_full == digits {
        return Ok(());
    }
    Err(Error::input(format!(
        "the integer {} would be stored as {}",
        crate::text::excerpt(literal, 40),
        buffer.format(float)
    ))
    .with_hint("write it as a string"))
}

fn write_string(text: &str, out: &mut String) {
    out.push('"');
    let mut rest = text;
    while let Some(at) = rest
        .bytes()
        .position(|b| b < 0x20 || b == b'"' || b == b'\\')
    {
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            0x08 => out.push_str("\\b"),
            b'\t' => out.push_str("\\t"),
            b'\n' => out.push_str("\\n"),
            0x0c => out.push_str("\\f"),
            b'\r' => out.push_str("\\r"),
            control => out.push_str(&format!("\\u{control:04x}")),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
}
