//! The fingerprint of a source that describes itself in a JSON payload.

use serde_json::{Map, Value};

use super::{Evidence, Fingerprint, MAX_LISTED, Reading, bounded};
use crate::Result;
use crate::entry::Digest;
use crate::entry::json::{MAX_SAFE_INTEGER, digest};
use crate::process::Failure;
use crate::yaml::Fields;

/// Where in a payload each part of the fingerprint is.
pub(super) struct Pointers {
    count: Pointer,
    latest_id: Pointer,
    categories: Pointer,
}

struct Pointer {
    key: &'static str,
    given: Option<String>,
    defaults: &'static [&'static str],
}

impl Pointers {
    /// The reading of an MCP server's answer to a call of `tool`.
    pub(super) fn summarise_answer(
        &self,
        answer: crate::check::source::rpc::Answer,
        tool: &str,
    ) -> Reading {
        let called = answer.tools.iter().find(|listed| listed["name"] == tool);
        let declared = called.and_then(|called| called.get("outputSchema").cloned());
        // A schema of the wrapper says nothing of the JSON inside it.
        let (payload, declared) = match unwrapped(&answer.payload, declared.as_ref()) {
            Some(inner) => (inner, None),
            None => (answer.payload, declared),
        };
        let mut reading = self.summarise(payload);
        if let Evidence::Payload { schema, tools, .. } = &mut reading.evidence {
            *schema = declared;
            *tools = answer.tools;
        }
        reading
    }

    pub(super) fn read(config: &mut Fields) -> Result<Self> {
        Ok(Self {
            count: Pointer::read(config, "count_field", &["/totalTheories", "/total"])?,
            latest_id: Pointer::read(config, "latest_id_field", &["/latestTheoryId"])?,
            categories: Pointer::read(config, "categories_field", &["/categories"])?,
        })
    }

    pub(super) fn summarise(&self, payload: Value) -> Reading {
        let mut gaps = Vec::new();
        let Self {
            count,
            latest_id,
            categories,
        } = self;
        let mut fingerprint = Fingerprint {
            record_count: count.take(&payload, "a count", as_count, &mut gaps),
            latest_id: latest_id.take(&payload, "an id", as_id, &mut gaps),
            categories_hash: categories.take(&payload, "counts by name", hash_counts, &mut gaps),
            source_payload_keys: payload.as_object().map(listed_keys),
            ..Fingerprint::default()
        };
        fingerprint.latest_id_digest = fingerprint.latest_id.as_ref().map(|id| Digest::of(&[id]));
        Reading {
            fingerprint,
            evidence: Evidence::Payload {
                payload,
                schema: None,
                tools: Vec::new(),
            },
            gaps,
        }
    }
}

impl Pointer {
    fn read(
        config: &mut Fields,
        key: &'static str,
        defaults: &'static [&'static str],
    ) -> Result<Self> {
        let given = super::read_pointer(config, key)?;
        Ok(Self {
            key,
            given,
            defaults,
        })
    }

    /// A default may find nothing. Anything else that yields no value is a gap.
    fn take<T>(
        &self,
        payload: &Value,
        wanted: &str,
        convert: fn(&Value) -> Option<T>,
        gaps: &mut Vec<String>,
    ) -> Option<T> {
        let at = |pointer: &str| payload.pointer(pointer).filter(|value| !value.is_null());
        let found = match &self.given {
            Some(pointer) => at(pointer),
            None => Some(self.defaults.iter().find_map(|pointer| at(pointer))?),
        };
        let value = found.and_then(convert);
        if value.is_none() {
            gaps.push(match found {
                Some(_) => format!("the value at {} is not {wanted}", self.key),
                None => format!("the payload has no value at {}", self.key),
            });
        }
        value
    }
}

/// The map or list that a tool returned as text. The Python SDK wraps a `str` as
/// `{"result": "…"}`, and declares just that as the tool's schema.
fn unwrapped(payload: &Value, schema: Option<&Value>) -> Option<Value> {
    fn only_result(map: &Value) -> Option<&Value> {
        map.as_object().filter(|it| it.len() == 1)?.get("result")
    }
    if let Some(schema) = schema {
        let result = only_result(&schema["properties"])?;
        let choices = result["anyOf"].as_array().into_iter().flatten();
        choices.chain([result]).find(|it| it["type"] == "string")?;
    }
    let text = only_result(payload)?.as_str()?;
    Failure::if_too_heavy(text.as_bytes()).ok()?;
    let inner = serde_json::from_str::<Value>(text).ok()?;
    (inner.is_object() || inner.is_array()).then_some(inner)
}

fn as_count(value: &Value) -> Option<u64> {
    let number = value.as_f64()?;
    let whole = number.fract() == 0.0 && (0.0..=MAX_SAFE_INTEGER as f64).contains(&number);
    whole.then_some(number as u64)
}

/// As text, since one server's 7 is another's "7".
fn as_id(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(bounded(text)),
        Value::Number(number) => Some(match as_count(value) {
            Some(whole) => whole.to_string(),
            None => number.to_string(),
        }),
        _ => None,
    }
}

/// The digest of `{name: count}`, whichever way the payload spells that.
fn hash_counts(value: &Value) -> Option<String> {
    let mut counts = Map::new();
    let mut add = |name: &str, count: &Value| {
        let before = counts.get(name).and_then(Value::as_u64).unwrap_or(0);
        let total = before.checked_add(as_count(count)?)?;
        counts.insert(name.to_owned(), total.into());
        Some(())
    };
    match value {
        Value::Object(members) => members.iter().try_for_each(|(name, n)| add(name, n))?,
        Value::Array(items) => items.iter().try_for_each(|item| {
            match item.get("name").or_else(|| item.get("category"))? {
                Value::String(name) => add(name, item.get("count")?),
                other => add(&other.to_string(), item.get("count")?),
            }
        })?,
        _ => return None,
    }
    // A full source cannot know of a category that has no records.
    counts.retain(|_, count| *count != 0);
    digest(&counts.into()).ok()
}

fn listed_keys(members: &Map<String, Value>) -> Vec<String> {
    let mut keys: Vec<_> = members.keys().collect();
    keys.sort_unstable();
    let listed = keys.into_iter().take(MAX_LISTED);
    listed.map(|key| bounded(key)).collect()
}
