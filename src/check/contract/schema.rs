//! A payload against the `outputSchema` that its own tool declares.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use super::Drift;
use crate::check::source::{MAX_LISTED, bounded};

/// A small schema can take exponential time, and the server chooses it.
const PATIENCE: Duration = Duration::from_secs(10);
const STACK_BYTES: usize = 64 << 20;
const MAX_STEPS: u32 = 200_000;
const MAX_HOPS: u32 = 64;

pub(super) fn drift(schema: &Value, payload: &Value) -> Vec<Drift> {
    let (schema, payload) = (schema.clone(), payload.clone());
    let (send, receive) = mpsc::channel();
    let validate = move || send.send(violations(&schema, &payload));
    let started = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(validate);
    let found = started
        .ok()
        .and_then(|_| receive.recv_timeout(PATIENCE).ok()?);
    found.unwrap_or_else(|| vec![Drift::SchemaUnusable])
}

fn violations(schema: &Value, payload: &Value) -> Option<Vec<Drift>> {
    afford_all(schema, schema, &mut { MAX_STEPS })?;
    let options = jsonschema::options()
        .offline()
        .should_validate_formats(false);
    let validator = options.build(schema).ok()?;
    let errors = validator.iter_errors(payload).take(2 * MAX_LISTED);
    let drifts = errors.map(|error| {
        let mut field = error.instance_path().to_string();
        if let ValidationErrorKind::BacktrackLimitExceeded { .. } = error.kind() {
            return Drift::SchemaUnusable;
        }
        if let ValidationErrorKind::Required { property } = error.kind() {
            let name = property.as_str().unwrap_or_default();
            field += &format!("/{}", name.replace('~', "~0").replace('/', "~1"));
        }
        Drift::SchemaViolation {
            field: bounded(&field).to_string(),
            keyword: error.kind().keyword().to_owned(),
        }
    });
    Some(Vec::from_iter(drifts.collect::<BTreeSet<_>>()))
}

/// A validation cannot be stopped once it runs, and keeps every error in memory.
/// So references that multiply, or go round in a circle, are refused beforehand.
fn afford_all(root: &Value, part: &Value, steps: &mut u32) -> Option<()> {
    if part.get("$ref").is_some() {
        afford(root, part, MAX_HOPS, steps)?;
    }
    let members = part.as_object().into_iter().flat_map(|map| map.values());
    let mut inner = members.chain(part.as_array().into_iter().flatten());
    inner.try_for_each(|part| afford_all(root, part, steps))
}

/// Spends a step on each schema that `part` applies to one and the same value.
fn afford(root: &Value, part: &Value, hops: u32, steps: &mut u32) -> Option<()> {
    *steps = steps.checked_sub(1)?;
    let hops = hops.checked_sub(1)?;
    let target = (part["$ref"].as_str()).and_then(|to| root.pointer(to.strip_prefix('#')?));
    let single = ["not", "if", "then", "else"].map(|key| part.get(key));
    let listed = ["allOf", "anyOf", "oneOf"].map(|key| part[key].as_array());
    (single.into_iter().flatten().chain(target))
        .chain(listed.into_iter().flatten().flatten())
        .try_for_each(|next| afford(root, next, hops, steps))
}
