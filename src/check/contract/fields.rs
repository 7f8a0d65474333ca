//! A payload's fields against the names and type hints of `expected_fields`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::Drift;
use crate::check::source::bounded;

/// Findings are sets, so a fault in every item of a list is told once.
#[derive(Default)]
struct Found {
    missing: BTreeSet<String>,
    extra: BTreeSet<String>,
    others: BTreeSet<Drift>,
}

pub(super) fn drift(expected: &BTreeMap<String, Value>, payload: &Value) -> Vec<Drift> {
    if expected.is_empty() {
        return Vec::new();
    }
    let expected: Map<_, _> = expected.clone().into_iter().collect();
    let mut found = Found::default();
    found.unknown_hints("", &Value::Object(expected.clone()));
    found.object("", &expected, payload.as_object().unwrap_or(&Map::new()));
    // Where every field is optional, nothing else would show this.
    if found.missing.is_empty() && !payload.is_object() {
        found.value("", &Value::from("dict"), payload);
    }
    let some = |names: BTreeSet<String>| (!names.is_empty()).then(|| Vec::from_iter(names));
    let missing = some(found.missing).map(|fields| Drift::MissingFields { fields });
    let extra = some(found.extra).map(|fields| Drift::ExtraFields { fields });
    missing
        .into_iter()
        .chain(extra)
        .chain(found.others)
        .collect()
}

impl Found {
    fn object(&mut self, path: &str, expected: &Map<String, Value>, actual: &Map<String, Value>) {
        for (key, hint) in expected {
            let (name, mut is_optional) = optional(key);
            is_optional |= hint.as_str().is_some_and(|hint| optional(hint).1);
            match actual.get(name) {
                None | Some(Value::Null) if is_optional => {}
                None => drop(self.missing.insert(join(path, name))),
                Some(value) => self.value(&join(path, name), hint, value),
            }
        }
        let is_expected = |name: &String| {
            expected.contains_key(name) || expected.contains_key(&format!("{name}?"))
        };
        self.extra.extend(
            actual
                .keys()
                .filter(|name| !is_expected(name))
                .map(|name| join(path, name)),
        );
    }

    fn value(&mut self, path: &str, hint: &Value, value: &Value) {
        let expected = match (hint, value) {
            (Value::Object(members), Value::Object(_)) if members.is_empty() => return,
            (Value::Object(members), Value::Object(actual)) => {
                return self.object(path, members, actual);
            }
            (Value::Object(_), _) => "dict",
            (Value::Array(hints), _) if hints.len() > 1 => return,
            (Value::Array(hints), Value::Array(items)) => {
                let path = format!("{path}[]");
                return hints
                    .iter()
                    .for_each(|hint| items.iter().for_each(|item| self.value(&path, hint, item)));
            }
            (Value::Array(_), _) => "list",
            (Value::String(hint), _) => match optional(hint) {
                (_, true) if value.is_null() => return,
                (name, _) if fits(name, value) == Some(false) => name,
                _ => return,
            },
            _ => return,
        };
        let (field, found, expected) = (
            path.to_owned(),
            type_name(value).to_owned(),
            expected.to_owned(),
        );
        self.others.insert(Drift::WrongType {
            field,
            found,
            expected,
        });
    }

    /// These are the registry's faults, whatever the payload holds.
    fn unknown_hints(&mut self, path: &str, hint: &Value) {
        let hint = match hint {
            Value::Null => return,
            Value::Object(members) => {
                return members.iter().for_each(|(key, hint)| {
                    self.unknown_hints(&join(path, optional(key).0), hint)
                });
            }
            Value::Array(hints) if hints.len() < 2 => {
                return hints
                    .iter()
                    .for_each(|hint| self.unknown_hints(&format!("{path}[]"), hint));
            }
            Value::String(hint) if fits(optional(hint).0, &Value::Null).is_some() => return,
            Value::String(hint) => hint.clone(),
            other => other.to_string(),
        };
        self.others.insert(Drift::UnknownHint {
            field: path.to_owned(),
            hint: bounded(&hint).to_string(),
        });
    }
}

/// Splits off a trailing `?`.
fn optional(text: &str) -> (&str, bool) {
    text.strip_suffix('?')
        .map_or((text, false), |rest| (rest, true))
}

fn join(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    bounded(&format!("{path}{dot}{name}")).to_string()
}

/// `None` for a hint that is not known.
fn fits(hint: &str, value: &Value) -> Option<bool> {
    Some(match hint {
        "int" | "integer" => is_whole(value),
        "float" | "number" => value.is_number(),
        "str" | "string" => value.is_string(),
        "bool" | "boolean" => value.is_boolean(),
        "list" | "array" => value.is_array(),
        "dict" | "object" => value.is_object(),
        "null" => value.is_null(),
        "scalar" => value.is_number() || value.is_string() || value.is_boolean(),
        "any" => true,
        _ => return None,
    })
}

fn is_whole(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| number.fract() == 0.0)
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) if is_whole(value) => "int",
        Value::Number(_) => "float",
        Value::String(_) => "str",
        Value::Array(_) => "list",
        Value::Object(_) => "dict",
    }
}
