//! The part of a report that a ledger, which is shared and permanent, may hold.

use serde_json::{Value, json};

use super::{Environment, FailOn, Report};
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
    pub fn verdict(&self) -> Option<Value> {
        let digest = self.standing.registry_digest.as_ref()?;
        let mut shared = self.clone();
        for source in &mut shared.sources {
            source.error = source.cause.take();
        }
        if let Some(divergence) = &mut shared.divergence {
            divergence.rows = None;
        }
        let mut payload = json!(shared);
        if payload.to_string().len() > ROOMY_BYTES {
            shared.abridge();
            payload = json!(shared);
            payload["abridged"] = true.into();
        }
        // A store may use paths as its ids.
        hide_paths(&mut payload["divergence"]);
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
        if let Some(summary) = self.summary() {
            payload["summary"] = summary.into();
        }
        Some(payload)
    }

    /// Long lists of names must not cost the verdict its place in the ledger.
    fn abridge(&mut self) {
        self.findings.clear();
        self.warnings.truncate(crate::source::MAX_LISTED * 5);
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
