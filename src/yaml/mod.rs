//! YAML as people write it, read into a tree that remembers its lines.
//!
//! Scalars follow the YAML 1.2 core schema, so `no` and `2026-01-01` are text.
//! They also keep their spelling: where text is wanted, `1.10` stays `1.10`.
//! Every error starts with `line N`; the caller adds the file.

mod fields;
mod pasted;
mod read;
mod scalar;
#[cfg(test)]
mod tests;
mod write;

use std::fmt::Display;
use std::rc::Rc;

use serde_json::Value;

pub(crate) use fields::Fields;
pub(crate) use read::parse;
pub(crate) use write::inline;

use crate::text::excerpt;
use crate::{Error, Result};

/// A value, with aliases and merge keys resolved. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) line: usize,
    content: Rc<Content>,
}

#[derive(Debug)]
enum Content {
    /// `plain` is false if quotes or a tag make it text, whatever it looks like.
    Scalar {
        text: String,
        plain: bool,
    },
    List(Vec<Node>),
    Map(Vec<Member>),
}

/// A key and its value. No two members of a map share a key.
#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) key: String,
    pub(crate) line: usize,
    pub(crate) value: Node,
}

impl Node {
    fn new(line: usize, content: Content) -> Self {
        let content = Rc::new(content);
        Self { line, content }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(&*self.content, Content::Scalar { text, plain: true } if scalar::is_null(text))
    }

    /// A scalar as it was written.
    pub(crate) fn as_text(&self) -> Option<&str> {
        match &*self.content {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_list(&self) -> Option<&[Node]> {
        match &*self.content {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    pub(crate) fn as_map(&self) -> Option<&[Member]> {
        match &*self.content {
            Content::Map(members) => Some(members),
            _ => None,
        }
    }

    /// The same value as JSON. Refuses numbers that canonical JSON cannot hold.
    pub(crate) fn to_json(&self) -> Result<Value> {
        match &*self.content {
            Content::Scalar { text, plain: true } => {
                scalar::resolve(text).map_err(|problem| self.error(problem).with_hint("quote it"))
            }
            Content::Scalar { text, .. } => Ok(text.as_str().into()),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Map(members) => members
                .iter()
                .map(|member| Ok((member.key.clone(), member.value.to_json()?)))
                .collect(),
        }
    }

    /// As [`to_json`](Self::to_json), but a number stays text unless JSON spells
    /// it the same way, so that `1.1` and `1.10` never give one digest.
    pub(crate) fn to_json_lossless(&self) -> Value {
        match &*self.content {
            Content::Scalar { text, .. } => match self.to_json() {
                Ok(Value::Number(number)) if number.to_string() != *text => text.as_str().into(),
                Ok(value) => value,
                Err(_) => text.as_str().into(),
            },
            Content::List(items) => items.iter().map(Self::to_json_lossless).collect(),
            Content::Map(members) => members
                .iter()
                .map(|member| (member.key.clone(), member.value.to_json_lossless()))
                .collect(),
        }
    }

    /// An error about this value.
    pub(crate) fn error(&self, message: impl Display) -> Error {
        error_at(self.line, message)
    }

    /// The error for a value called `name` that is not `wanted`.
    pub(crate) fn mismatch(&self, name: impl Display, wanted: &str) -> Error {
        let found = match &*self.content {
            _ if self.is_null() => "empty".to_owned(),
            // Headers, arguments or a URL, written as one line, may hold a password.
            Content::Scalar { .. } if matches!(wanted, "a map" | "a list") => "text".to_owned(),
            Content::Scalar { text, .. } => format!("'{}'", excerpt(text, 40)),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a map".to_owned(),
        };
        self.error(format_args!("{name} must be {wanted}, but is {found}"))
            .with_hint(format!("make it {wanted}"))
    }
}

pub(crate) fn error_at(line: usize, message: impl Display) -> Error {
    Error::input(format!("line {line}: {message}"))
}
