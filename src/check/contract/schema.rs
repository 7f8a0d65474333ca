//! A payload against the `outputSchema` that its own tool declares.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use super::Drift;
use crate::source::{MAX_LISTED, bounded};

/// A small schema can take exponential time, and the server chooses it.
const PATIENCE: Duration = Duration::from_secs(10);
const STACK_BYTES: usize = 64 << 20;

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
    let options = jsonschema::options()
        .offline()
        .should_validate_formats(false);
    let validator = options.build(schema).ok()?;
    let errors = validator.iter_errors(payload).take(2 * MAX_LISTED);
    let drifts = errors.map(|error| {
        let mut field = error.instance_path().to_string();
        if let jsonschema::error::ValidationErrorKind::Required { property } = error.kind() {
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
