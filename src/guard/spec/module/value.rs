//! A JavaScript value, as far as reading the source can tell it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use tree_sitter::Node;

use crate::entry::json::canonical;
use crate::syntax::tree::line_of;
use crate::yaml::error_at;
use crate::{Error, Result};

pub(super) enum Known<'t> {
    Scalar(Value),
    Undefined,
    List(Vec<Self>),
    Object(Object<'t>),
    Unknown(Unknown<'t>),
}

pub(super) struct Object<'t> {
    pub node: Node<'t>,
    pub members: BTreeMap<String, Member<'t>>,
    /// A spread or a key that cannot be read, and so could set any member.
    pub gap: Option<Unknown<'t>>,
}

pub(super) struct Member<'t> {
    pub line: usize,
    pub value: Known<'t>,
}

#[derive(Clone)]
pub(super) struct Unknown<'t> {
    /// The expression whose value is not known.
    pub code: Node<'t>,
    /// Where the reason is.
    pub line: usize,
    pub problem: String,
}

impl<'t> Unknown<'t> {
    pub(super) fn new(code: Node<'t>, problem: impl Into<String>) -> Self {
        Self {
            code,
            line: line_of(code),
            problem: problem.into(),
        }
    }

    pub(super) fn error(&self) -> Error {
        error_at(self.line, &self.problem)
            .with_hint("a spec is read, never executed: use literals and constants of this file")
    }
}

impl Known<'_> {
    /// What `JSON.stringify` would make of it; `None` for `undefined`.
    pub(super) fn into_json(self) -> Result<Option<Value>> {
        Ok(Some(match self {
            Self::Scalar(value) => value,
            Self::Undefined => return Ok(None),
            Self::List(items) => items
                .into_iter()
                .map(|item| Ok(item.into_json()?.unwrap_or_default()))
                .collect::<Result<_>>()?,
            Self::Object(Object { gap: Some(gap), .. }) | Self::Unknown(gap) => {
                return Err(gap.error());
            }
            Self::Object(object) => {
                let mut members = Map::new();
                for (key, member) in object.members {
                    members.extend(member.value.into_json()?.map(|value| (key, value)));
                }
                members.into()
            }
        }))
    }
}

/// What `String(value)` gives for a scalar.
pub(super) fn spelling(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        _ => canonical(value).ok(),
    }
}

/// The value of a number literal, if JSON can hold it exactly.
pub(super) fn number(literal: &str) -> Option<Value> {
    let digits = literal.replace('_', "").to_ascii_lowercase();
    let integer = |digits, radix| u64::from_str_radix(digits, radix).ok().map(Value::from);
    let value = match digits.as_bytes() {
        [b'0', b'x', ..] => integer(&digits[2..], 16),
        [b'0', b'o', ..] => integer(&digits[2..], 8),
        [b'0', b'b', ..] => integer(&digits[2..], 2),
        // Octal or decimal, depending on its digits and on strict mode.
        [b'0', b'0'..=b'9', ..] => None,
        _ => integer(&digits, 10).or_else(|| computed(digits.parse().ok()?)),
    };
    value.filter(|value| canonical(value).is_ok())
}

/// A number as JSON spells it, so that a whole one is an integer.
fn computed(number: f64) -> Option<Value> {
    let number = serde_json::Number::from_f64(number)?;
    canonical(&number.into()).ok()?.parse().ok()
}

/// Joins strings, or does the arithmetic whose result every engine agrees on.
pub(super) fn apply(operator: &str, operands: &[Value]) -> Option<Value> {
    if let ("+", [left, right]) = (operator, operands)
        && (left.is_string() || right.is_string())
    {
        return Some((spelling(left)? + &spelling(right)?).into());
    }
    let numbers: Option<Vec<_>> = operands.iter().map(Value::as_f64).collect();
    computed(match (operator, &numbers?[..]) {
        ("+", [only]) => *only,
        ("-", [only]) => -only,
        ("+", [left, right]) => left + right,
        ("-", [left, right]) => left - right,
        ("*", [left, right]) => left * right,
        ("/", [left, right]) => left / right,
        _ => return None,
    })
}
