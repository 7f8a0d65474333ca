use std::io::Read;
use std::str::FromStr;

use serde_json::Value;

use super::json;
use crate::{Error, Result, text};

/// A JSON value in canonical form, within the format's limits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payload(String);

impl Payload {
    /// The most that a payload's canonical form may take.
    pub(crate) const MAX_BYTES: usize = 1 << 20;

    /// The most that a text with one payload may take: indentation and escapes
    /// make a file larger than its canonical form.
    pub const MAX_INPUT_BYTES: usize = 8 * Self::MAX_BYTES;

    /// Canonicalises `value`, and refuses it if that would change its meaning.
    pub fn from_value(value: &Value) -> Result<Self> {
        let canonical = json::canonical(value)?;
        if canonical.len() > Self::MAX_BYTES {
            return Err(Error::input(format!(
                "the payload takes {} bytes, past the limit of 1 MiB",
                canonical.len()
            ))
            .with_hint("keep the data elsewhere, and record its SHA-256"));
        }
        Ok(Self(canonical))
    }

    /// Reads one JSON value from UTF-8 or UTF-16.
    pub fn read(input: impl Read) -> Result<Self> {
        text::read_text(input, Self::MAX_INPUT_BYTES)?.parse()
    }

    /// Sets the `summary` member, which the entry's subject shows.
    pub fn with_summary(&self, summary: &str) -> Result<Self> {
        let Value::Object(mut members) = json::parse(&self.0)? else {
            return Err(Error::input("only a JSON object can take a summary")
                .with_hint(r#"wrap the payload: {"value": …}"#));
        };
        members.insert("summary".to_owned(), summary.into());
        Self::from_value(&members.into())
    }

    /// The canonical JSON.
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Payload {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_value(&json::parse(text)?)
    }
}
