//! One shape for both ways to write a schema: JSON Schema, and type hints.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

#[derive(Default)]
pub(super) struct Schema {
    /// The types allowed, by JSON Schema's names. Empty allows any.
    pub(super) types: Vec<String>,
    pub(super) fields: BTreeMap<String, Field>,
    pub(super) items: Option<Box<Schema>>,
    /// Whether fields beyond `fields` are refused.
    pub(super) closed: bool,
    /// Keywords that narrow the values further, and are not interpreted.
    pub(super) constraints: Map<String, Value>,
}

#[derive(Default)]
pub(super) struct Field {
    pub(super) schema: Schema,
    pub(super) required: bool,
}

const ANNOTATIONS: [&str; 7] = [
    "$schema",
    "$id",
    "$comment",
    "title",
    "description",
    "default",
    "examples",
];
const TYPES: [&str; 7] = [
    "object", "array", "string", "integer", "number", "boolean", "null",
];

pub(super) fn read(value: &Value) -> Schema {
    match value {
        Value::Object(members) if is_json_schema(members) => json_schema(value),
        _ => hints(value),
    }
}

/// A map of hints may have a field called `type`, as in `{type: str}`.
fn is_json_schema(members: &Map<String, Value>) -> bool {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
    members
        .iter()
        .any(|(key, value)| match (key.as_str(), value) {
            ("$schema" | "$ref" | "allOf" | "anyOf" | "oneOf", _) => true,
            ("properties", Value::Object(_)) => true,
            ("type", Value::Array(names)) => names.iter().all(is_type),
            ("type", name) => is_type(name),
            _ => false,
        })
}

fn hints(value: &Value) -> Schema {
    let of_type = |name: &str| Schema {
        types: types(name),
        ..Schema::default()
    };
    let field = |(name, hint): (&String, &Value)| {
        let required = !hint.as_str().is_some_and(|hint| hint.ends_with('?'));
        let schema = hints(hint);
        (name.clone(), Field { schema, required })
    };
    match value {
        Value::Null => Schema::default(),
        Value::String(name) => of_type(name),
        Value::Object(members) => Schema {
            fields: members.iter().map(field).collect(),
            ..of_type("object")
        },
        Value::Array(items) if items.len() == 1 => Schema {
            items: Some(Box::new(hints(&items[0]))),
            ..of_type("array")
        },
        other => opaque(other),
    }
}

/// A name that is no known type stands for itself, and fits only itself.
fn types(hint: &str) -> Vec<String> {
    let name = hint.trim_end_matches('?');
    let names: &[&str] = match name {
        "any" => return Vec::new(),
        "int" => &["integer"],
        "float" => &["number"],
        "str" => &["string"],
        "bool" => &["boolean"],
        "list" => &["array"],
        "dict" => &["object"],
        "scalar" => &["string", "number", "boolean"],
        _ => &[name],
    };
    let null = (name != hint).then_some(&"null");
    names.iter().chain(null).map(|&name| name.into()).collect()
}

fn opaque(value: &Value) -> Schema {
    Schema {
        constraints: Map::from_iter([(value.to_string(), Value::Null)]),
        ..Schema::default()
    }
}

fn json_schema(value: &Value) -> Schema {
    let members = match value {
        Value::Object(members) => members,
        Value::Bool(true) => return Schema::default(),
        other => return hints(other),
    };
    let mut schema = Schema::default();
    for (keyword, value) in members {
        match (keyword.as_str(), value) {
            ("type", Value::String(name)) => schema.types = types(name),
            ("type", Value::Array(names)) => {
                let name = |name: &Value| name.as_str().unwrap_or("null").to_owned();
                schema.types = names.iter().map(name).collect();
            }
            ("properties", Value::Object(properties)) => {
                for (name, property) in properties {
                    schema.fields.entry(name.clone()).or_default().schema = json_schema(property);
                }
            }
            ("required", Value::Array(names)) => {
                for name in names.iter().filter_map(Value::as_str) {
                    schema.fields.entry(name.to_owned()).or_default().required = true;
                }
            }
            ("items", Value::Object(_)) => schema.items = Some(Box::new(json_schema(value))),
            ("additionalProperties", Value::Bool(open)) => schema.closed = !open,
            (keyword, _) if ANNOTATIONS.contains(&keyword) => {}
            _ => drop(schema.constraints.insert(keyword.clone(), value.clone())),
        }
    }
    if schema.types.is_empty() && !schema.fields.is_empty() {
        schema.types = types("object");
    }
    schema
}
