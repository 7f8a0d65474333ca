//! The part of a report that a ledger, which is shared and permanent, may hold.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::names::KnownNames;
use super::{Disagreement, Environment, FailOn, Fingerprint, Report};
use crate::secrets::recordable;
use crate::text::{excerpt, hide_paths};

/// Half of what an entry may hold.
const ROOMY_BYTES: usize = 512 << 10;

impl Report {
    pub(super) fn labelled(self, env: Option<Environment>) -> Self {
        Self { env, ..self }
    }

    /// The payload of this report's `verdict` entry; none for an unknown object.
    ///
    /// It has `registryDigest`, `outcome`, `maxAge` and `summary` added. The ids of
    /// differing rows are left out, as is whatever an error says about this machine.
    /// Text from a row or a payload is replaced by its digest.
    pub(super) fn verdict(&self) -> Option<Value> {
        let digest = self.standing.registry_digest.as_ref()?;
        let mut shared = self.clone();
        for source in &mut shared.sources {
            source.error = source.cause.take();
            source.fingerprint.iter_mut().for_each(digest_fingerprint);
        }
        if let Some(divergence) = &mut shared.divergence {
            divergence.rows = None;
            divergence.renames.clear();
            for name in &mut divergence.columns {
                *name = self.standing.known.recordable(name);
            }
            for disagreement in &mut divergence.disagreements {
                digest_values(disagreement, &self.standing.known);
            }
        }
        shared.warnings.retain(|it| !it.starts_with("REPEATED: "));
        for phrase in shared
            .basis
            .cannot_detect
            .iter_mut()
            .chain(&mut shared.standing.loosened)
        {
            if let Some(recorded) = self.standing.as_recorded.get(phrase) {
                phrase.clone_from(recorded);
            }
        }
        shared.digest_findings();
        shared.warnings.iter_mut().for_each(leave_out_columns);
        shared.warnings.dedup();
        let mut payload = json!(shared);
        if payload.to_string().len() > ROOMY_BYTES {
            shared.abridge();
            payload = json!(shared);
            payload["abridged"] = true.into();
        }
        hide_paths(&mut payload["sources"]);
        payload["registryDigest"] = digest.as_str().into();
        // At the default level: a lenient run must not make `status` lenient.
        payload["outcome"] = json!(self.outcome(FailOn::default()));
        if let Some(max_age) = &self.standing.max_age {
            payload["maxAge"] = json!(max_age);
        }
        if self.standing.count_only {
            let suffices = self.standing.count_suffices;
            payload["minBasis"] = if suffices { "count" } else { "content" }.into();
        }
        if let Some(summary) = shared.summary() {
            payload["summary"] = summary.into();
        }
        Some(payload)
    }

    /// Changes each finding, and the warning that tells it.
    fn digest_findings(&mut self) {
        let mut retold = HashMap::new();
        for finding in &mut self.findings {
            let told = finding.to_string();
            finding.drift.digest_payload_keys();
            retold.insert(told, finding.to_string());
        }
        for warning in &mut self.warnings {
            if let Some(recorded) = retold.get(warning) {
                warning.clone_from(recorded);
            }
        }
    }

    /// Long lists of names must not cost the verdict its place in the ledger.
    fn abridge(&mut self) {
        self.findings.clear();
        self.warnings.truncate(crate::check::source::MAX_LISTED * 5);
        for source in &mut self.sources {
            if let Some(fingerprint) = &mut source.fingerprint {
                fingerprint.source_payload_keys = None;
            }
        }
        let texts = self.warnings.iter_mut();
        for text in texts.chain(&mut self.basis.cannot_detect) {
            *text = excerpt(text, 200).into_owned();
        }
    }
}

/// A column's name may be data, as in a JSON record that is a map by id.
fn leave_out_columns(warning: &mut String) {
    let Some((subject, _)) = warning.split_once(" — ") else {
        return;
    };
    let general = match subject.split_once(':') {
        Some(("COLUMNS", _)) => "its columns are not those of another source",
        Some(("FORMAT", _)) => "it may spell its values in another way",
        _ => return,
    };
    *warning = format!("{subject} — {general}");
}

fn digest_fingerprint(fingerprint: &mut Fingerprint) {
    let latest = fingerprint.latest_id.iter_mut();
    for text in latest.chain(&mut fingerprint.latest_timestamp) {
        *text = recordable::text(text);
    }
    if let Some(keys) = &mut fingerprint.source_payload_keys {
        *keys = keys.iter().map(|key| recordable::digest(key)).collect();
        keys.sort_unstable();
    }
}

fn digest_values(disagreement: &mut Disagreement, known: &KnownNames) {
    if disagreement.field.ends_with("_hash") {
        return;
    }
    let column = |name: &Value| known.recordable(name.as_str().unwrap_or_default());
    for value in disagreement.values.values_mut() {
        *value = match &*value {
            Value::Array(names) => names.iter().map(column).collect(),
            other => recordable::value(other),
        };
    }
}
