//! A spec as it was read, before any rule is applied.

use serde_json::Value;

use crate::Result;

/// A spec's keys and values, as its file has them.
pub(super) struct Draft {
    pub line: usize,
    pub fields: Vec<Field>,
    pub warnings: Vec<String>,
}

pub(super) struct Field {
    pub key: String,
    pub line: usize,
    /// An error here matters only if the field is digested.
    pub value: Result<Value>,
}

impl Draft {
    pub(super) fn get(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }
}
