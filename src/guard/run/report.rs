//! What running a spec showed, and the part of it that a ledger may hold.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::sweep::as_text;
use crate::entry::Digest;
use crate::guard::{LiveSpec, Status};
use crate::ledger::Measured;
use crate::secrets::recordable;
use crate::{Error, Outcome, Result};

/// Whether a spec's invariant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RunStatus {
    /// Every run gave a value, and all of them fit.
    Holds,
    /// A value does not fit: the bug is back.
    Violated,
    /// Neither could be established.
    NotRun,
}

/// The result of running one spec.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RunReport {
    /// The spec's name.
    pub name: String,
    /// Whether its invariant holds.
    pub status: RunStatus,
    /// Why it was not run.
    pub reason: Option<String>,
    /// Its file, from the root of the work tree.
    pub path: String,
    /// Its line there, from 1.
    #[serde(skip)]
    pub line: usize,
    /// The digest of the spec as it was run.
    pub spec_digest: Digest,
    /// How the spec compares with its binding, if it has one.
    pub binding: Option<Status>,
    /// The environment variable that was swept.
    pub sweep_variable: Option<String>,
    /// Each run of the command.
    pub rows: Vec<RunRow>,
    /// What the spec says the bug looks like.
    pub pathology_shape: Option<String>,
    /// What the spec says correct values look like.
    pub correct_shape: Option<String>,
    /// Oddities in the spec's file.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(super) verdict: Result<Measured>,
}

/// One run of a spec's command.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RunRow {
    /// What the command was given, if the spec has a sweep.
    pub sweep_value: Option<Value>,
    /// The value that it gave. One that holds a secret of the environment is
    /// given as text, with `${NAME}` in the secret's place.
    pub observed: Option<Value>,
    /// The value that it should give, for the kinds that name one.
    pub expected: Option<Value>,
    /// Whether the value fits the invariant, if there is a value.
    pub holds: Option<bool>,
    /// Why there is no value. Lines after the first may quote the program.
    pub error: Option<String>,
}

impl RunReport {
    pub(super) fn new(LiveSpec { path, spec }: &LiveSpec, binding: Option<Status>) -> Self {
        let warnings = spec.warnings.iter();
        Self {
            name: spec.name.clone(),
            status: RunStatus::NotRun,
            reason: None,
            path: path.clone(),
            line: spec.line,
            spec_digest: spec.digest,
            binding,
            sweep_variable: None,
            rows: Vec::new(),
            pathology_shape: spec.fields.get("pathologyShape").map(as_text),
            correct_shape: spec.fields.get("correctShape").map(as_text),
            warnings: warnings.map(|it| format!("{path}: {it}")).collect(),
            verdict: Err(Error::input("the spec has not run yet")),
        }
    }

    /// Whether what was run is not the spec that is bound, nor an approved one.
    pub fn has_drifted(&self) -> bool {
        !matches!(self.binding, None | Some(Status::Intact | Status::Approved))
    }

    /// How the run ended. A drifted spec that holds says nothing of the bound one.
    pub fn outcome(&self) -> Outcome {
        match self.status {
            RunStatus::Violated => Outcome::Finding,
            RunStatus::Holds if !self.has_drifted() => Outcome::Holds,
            RunStatus::Holds | RunStatus::NotRun => Outcome::Unverified,
        }
    }

    /// The verdict as the run reached it, whatever was done to this report since.
    pub fn verdict(&self) -> Result<Measured> {
        self.verdict.clone()
    }

    /// The payload of this run's `verdict` entry. Of the program's output it holds
    /// only numbers, truth values and times; any other value is a digest.
    pub(super) fn payload(&self) -> Value {
        let observed = self.rows.iter().map(|row| row.observed.as_ref());
        let observed: Vec<_> = observed.map(|value| value.map(recordable::value)).collect();
        let mut payload = json!({
            "name": self.name,
            "status": self.status,
            "guard": {"specDigest": self.spec_digest, "observed": observed},
        });
        if let Some(reason) = &self.reason {
            payload["reason"] = reason.as_str().into();
        }
        if self.has_drifted() {
            payload["summary"] = "(drifted spec)".into();
        }
        payload
    }
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Holds => "holds",
            Self::Violated => "violated",
            Self::NotRun => "not_run",
        })
    }
}
