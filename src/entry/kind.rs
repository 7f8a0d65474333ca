use std::fmt;
use std::str::FromStr;

use serde_json::Value;

use crate::text::excerpt;
use crate::{Error, Result};

/// What sort of entry something is: `[a-z][a-z0-9._-]{0,63}`, not ending in `-`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind(String);

impl Kind {
    /// The kind as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn from_value(value: &Value) -> Result<Self> {
        let text = value.as_str();
        text.ok_or_else(|| Error::input("'kind' is not a string"))?
            .parse()
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if is_valid(text) {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::input(format!("'{}' is not a valid kind", excerpt(text, 70))).with_hint(
            "use up to 64 of a-z, 0-9, '.', '_' and '-'; start with a letter, and do not end in '-'",
        ))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) fn is_valid(kind: &str) -> bool {
    let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
    matches!(kind.as_bytes(), [b'a'..=b'z', ..])
        && kind.len() <= 64
        && !kind.ends_with('-')
        && kind.bytes().all(allowed)
}

/// `v1` with `23` and `v12` with `3` would hash alike.
pub(super) fn can_take(kind: &str, payload: &str) -> bool {
    let is_number = matches!(payload.as_bytes(), [b'-' | b'0'..=b'9', ..]);
    !(is_number && kind.bytes().any(|byte| byte.is_ascii_digit()))
}
