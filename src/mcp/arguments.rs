//! A tool's parameters: one declaration gives the schema and checks each call.

use git_meta_ledger::text::excerpt;
use serde_json::{Map, Value, json};

use super::error::{Result, ToolError};

pub(super) struct Parameter {
    pub(super) name: &'static str,
    pub(super) shape: Shape,
    pub(super) required: bool,
    pub(super) about: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Text,
    Flag,
    /// A whole number from the first bound to the second.
    Count(u64, u64),
    TextOrSeq,
    Object,
    Any,
}

impl Shape {
    fn schema(self) -> Value {
        let any_of = |types: &[&str]| {
            let types = types.iter().map(|name| json!({"type": name}));
            json!({"anyOf": types.collect::<Vec<_>>()})
        };
        match self {
            Self::Text => json!({"type": "string"}),
            Self::Flag => json!({"type": "boolean"}),
            Self::Count(min, max) => json!({"type": "integer", "minimum": min, "maximum": max}),
            Self::TextOrSeq => any_of(&["string", "integer"]),
            Self::Object => json!({"type": "object"}),
            // Some clients send an argument that has no type as a string of JSON.
            Self::Any => {
                let mut schema =
                    any_of(&["object", "array", "string", "number", "boolean", "null"]);
                // Others refuse a list that has no `items`.
                schema["anyOf"][1]["items"] = json!({});
                schema
            }
        }
    }

    /// What was expected, if `value` is not that.
    fn missed_by(self, value: &Value) -> Option<String> {
        let (fits, expected) = match self {
            Self::Text => (value.is_string(), "a string".into()),
            Self::Flag => (value.is_boolean(), "true or false".into()),
            Self::Count(min, max) => (
                whole(value).is_some_and(|count| (min..=max).contains(&count)),
                format!("a whole number from {min} to {max}"),
            ),
            Self::TextOrSeq => (
                value.is_string() || whole(value).is_some(),
                "a string or a seq".into(),
            ),
            Self::Object => (value.is_object(), "an object".into()),
            Self::Any => return None,
        };
        (!fits).then_some(expected)
    }
}

/// To JSON Schema, 3.0 is an integer.
fn whole(value: &Value) -> Option<u64> {
    let number = value.as_f64()?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

pub(super) fn schema(parameters: &[Parameter]) -> Value {
    let mut properties = Map::new();
    for parameter in parameters {
        let mut schema = parameter.shape.schema();
        schema["description"] = parameter.about.into();
        properties.insert(parameter.name.to_owned(), schema);
    }
    let required = parameters.iter().filter(|it| it.required).map(|it| it.name);
    json!({
        "type": "object",
        "properties": properties,
        "required": required.collect::<Vec<_>>(),
        "additionalProperties": false,
    })
}

/// Arguments that fit their parameters.
pub(super) struct Arguments(Map<String, Value>);

impl Arguments {
    pub(super) fn new(mut given: Map<String, Value>, parameters: &[Parameter]) -> Result<Self> {
        let refuse = |message| Err(ToolError::new(message).with_hint(usage(parameters)));
        let is_known = |name: &String| parameters.iter().any(|it| it.name == name);
        if let Some(name) = given.keys().find(|name| !is_known(name)) {
            return refuse(format!("unknown argument '{}'", excerpt(name, 80)));
        }
        for parameter in parameters {
            let name = parameter.name;
            match given.get(name) {
                None if parameter.required => return refuse(format!("'{name}' is missing")),
                None => {}
                // Many clients spell "not given" this way.
                Some(Value::Null) if !parameter.required => drop(given.remove(name)),
                Some(value) => {
                    if let Some(expected) = parameter.shape.missed_by(value) {
                        return refuse(format!("'{name}' must be {expected}"));
                    }
                }
            }
        }
        Ok(Self(given))
    }

    /// Null if it was not given.
    pub(super) fn value(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }

    pub(super) fn optional_text(&self, name: &str) -> Option<&str> {
        self.value(name).as_str()
    }

    pub(super) fn text(&self, name: &str) -> &str {
        self.optional_text(name).unwrap_or_default()
    }

    pub(super) fn count(&self, name: &str) -> Option<u64> {
        whole(self.value(name))
    }
}

fn usage(parameters: &[Parameter]) -> String {
    let shown = |it: &Parameter| match it.required {
        true => it.name.to_owned(),
        false => format!("{} (optional)", it.name),
    };
    match parameters.iter().map(shown).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "this tool takes no arguments".to_owned(),
        names => format!("this tool takes: {names}"),
    }
}

pub(super) const fn required(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter {
        name,
        shape,
        required: true,
        about,
    }
}

pub(super) const fn optional(name: &'static str, shape: Shape, about: &'static str) -> Parameter {
    Parameter {
        required: false,
        ..required(name, shape, about)
    }
}
