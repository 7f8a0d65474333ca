//! A server's tools against those that were pinned.
//!
//! These digests are stored in ledgers, so how they are taken never changes.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Drift;
use crate::check::Answer;
use crate::check::source::{Evidence, Probe, bounded};
use crate::entry::act::PinnedTool;
use crate::entry::json::MAX_SAFE_INTEGER;
use crate::entry::{Digest, Seq, json};

pub(crate) type Tools = BTreeMap<String, PinnedTool>;

/// What a ledger has pinned, from [`read_pins`](crate::check::read_pins). The default
/// is that no ledger was read, which reports then say.
#[derive(Clone, Debug)]
pub struct Pins(pub(crate) Result<BTreeMap<String, (Seq, Tools)>, Unknown>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unknown {
    NoLedger,
    BadLedger,
}

impl Default for Pins {
    fn default() -> Self {
        Self(Err(Unknown::NoLedger))
    }
}

impl Pins {
    pub(super) fn drift(&self, answer: &Answer, probe: &Probe) -> Result<Vec<Drift>, Unknown> {
        let Some(server) = answer.declared.source.server() else {
            return Ok(Vec::new());
        };
        let Some((seq, pinned)) = self
            .0
            .as_ref()
            .map_err(|why| *why)?
            .get(&answer.declared.name)
        else {
            return Ok(Vec::new());
        };
        let live = match answer.result.as_ref().map(|reading| &reading.evidence) {
            Ok(Evidence::Payload { tools, .. }) => Some(digests(tools)),
            // The call may have failed just because its tool is gone or has changed.
            Err(failure) if !failure.is_timeout => {
                server.tools(probe).ok().map(|tools| digests(&tools))
            }
            _ => None,
        };
        Ok(live
            .map(|live| difference(pinned, &live, *seq))
            .unwrap_or_default())
    }
}

pub(crate) fn difference(pinned: &Tools, live: &Tools, since_seq: Seq) -> Vec<Drift> {
    let mut drifts = Vec::new();
    for (name, then) in pinned {
        let tool = bounded(name).to_string();
        let Some(now) = live.get(name) else {
            drifts.push(Drift::ToolRemoved { tool, since_seq });
            continue;
        };
        let changes = [
            ("description", then.description != now.description),
            ("inputSchema", then.input_schema != now.input_schema),
            ("outputSchema", then.output_schema != now.output_schema),
        ];
        let parts: Vec<_> = changes
            .iter()
            .filter(|(_, changed)| *changed)
            .map(|(part, _)| (*part).to_owned())
            .collect();
        if !parts.is_empty() {
            drifts.push(Drift::ToolChanged {
                tool,
                parts,
                since_seq,
            });
        }
    }
    let added = live.keys().filter(|name| !pinned.contains_key(*name));
    drifts.extend(added.map(|name| Drift::ToolAdded {
        tool: bounded(name).to_string(),
        since_seq,
    }));
    drifts
}

pub(crate) fn digests(tools: &[Value]) -> Tools {
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for tool in tools {
        by_name
            .entry(tool["name"].as_str().unwrap_or_default().to_owned())
            .or_default()
            .push(tool);
    }
    let pin = |(name, mut twins): (String, Vec<&Value>)| {
        // One order for all parts, so that twins cannot swap a part unseen.
        twins.sort_by_cached_key(|tool| {
            ["description", "inputSchema", "outputSchema"].map(|key| digest(&tool[key]).0)
        });
        let part = |key: &str| match twins[..] {
            [only] => (!only[key].is_null()).then(|| digest(&only[key])),
            // A second tool must not hide behind the name of the first.
            _ => {
                let digests = twins.iter().map(|tool| digest(&tool[key]).0);
                Some(Digest::of(&Vec::from_iter(digests)))
            }
        };
        (
            name,
            PinnedTool {
                description: part("description"),
                input_schema: part("inputSchema"),
                output_schema: part("outputSchema"),
            },
        )
    };
    by_name.into_iter().map(pin).collect()
}

fn digest(part: &Value) -> Digest {
    let mut part = part.clone();
    normalise(&mut part, Position::Schema);
    Digest::of(&[text(&part)])
}

/// Canonical JSON, or past its limit of depth, the same keys in order.
fn text(value: &Value) -> String {
    json::canonical(value).unwrap_or_else(|_| value.to_string())
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Schema,
    /// A map from names to schemas.
    Names,
    Data,
}

/// Sorts the lists that JSON Schema treats as sets, and rounds integers that
/// canonical JSON cannot hold, such as a 64-bit `maximum`.
fn normalise(value: &mut Value, position: Position) {
    match value {
        Value::Number(number) => {
            if let Some(rounded) = number
                .as_f64()
                .filter(|number| number.abs() > MAX_SAFE_INTEGER as f64)
            {
                *value = rounded.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| normalise(item, position)),
        Value::Object(members) => {
            members.sort_keys();
            for (key, member) in members {
                let inner = match (position, key.as_str()) {
                    (Position::Data, _)
                    | (Position::Schema, "const" | "default" | "enum" | "examples") => {
                        Position::Data
                    }
                    (
                        Position::Schema,
                        "properties" | "patternProperties" | "$defs" | "definitions",
                    ) => Position::Names,
                    _ => Position::Schema,
                };
                normalise(member, inner);
                if let (Position::Schema, "required" | "enum" | "type", Some(set)) =
                    (position, key.as_str(), member.as_array_mut())
                {
                    set.sort_by_cached_key(text);
                }
            }
        }
        _ => {}
    }
}
