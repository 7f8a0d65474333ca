//! Specs in YAML and JSON: one to a file.

use serde_json::Value;

use super::DIGESTED;
use super::draft::{Draft, Field};
use crate::Result;
use crate::entry::json;
use crate::yaml::{self, Member, Node, error_at};

pub(super) fn from_yaml(text: &str) -> Result<Vec<Draft>> {
    let root = yaml::parse(text)?;
    let members = root.as_map();
    let members = members.ok_or_else(|| root.mismatch("a guard spec", "a map"))?;
    Ok(vec![Draft {
        line: root.line,
        fields: members.iter().map(yaml_field).collect(),
        warnings: members.iter().filter_map(respelled_number).collect(),
    }])
}

fn yaml_field(Member { key, line, value }: &Member) -> Field {
    Field {
        key: key.clone(),
        line: *line,
        value: match key.as_str() {
            "run" => Ok(words(value).unwrap_or_else(|| value.to_json_lossless())),
            _ => value.to_json(),
        },
    }
}

/// A program gets its arguments as they are spelled: `True`, not `true`.
fn words(list: &Node) -> Option<Value> {
    list.as_list()?.iter().map(Node::as_text).collect()
}

/// `3.10` is the number 3.1, which is seldom what its writer meant.
fn respelled_number(Member { key, line, value }: &Member) -> Option<String> {
    let digested = DIGESTED.contains(&key.as_str());
    (digested && value.to_json().ok()? != value.to_json_lossless()).then(|| {
        format!(
            "line {line}: a number in '{key}' loses its spelling, as 3.10 becomes 3.1; \
             quote it if it is text"
        )
    })
}

pub(super) fn from_json(text: &str) -> Result<Vec<Draft>> {
    let Value::Object(members) = json::parse(text)? else {
        return Err(error_at(1, "a guard spec must be a JSON object"));
    };
    let mut lines = key_lines(text);
    let field = |(key, value): (String, Value)| Field {
        line: lines.remove(&key).unwrap_or(1),
        key,
        value: Ok(value),
    };
    Ok(vec![Draft {
        line: 1,
        fields: members.into_iter().map(field).collect(),
        warnings: Vec::new(),
    }])
}

/// The JSON reader keeps no lines, but nearly all JSON is YAML too.
fn key_lines(text: &str) -> std::collections::HashMap<String, usize> {
    let root = yaml::parse(text).ok();
    let members = root.iter().filter_map(|root| root.as_map()).flatten();
    members
        .map(|member| (member.key.clone(), member.line))
        .collect()
}
