//! Which sources answer, and how fresh they are.

use std::path::Path;

use serde::Serialize;

use super::{Answer, Asked, explained, probe_all};
use crate::check::registry::{Object, Registry};
use crate::check::source::{Probe, Template};
use crate::process::Cancel;
use crate::repo::head_of;
use crate::{Outcome, Result};

/// The state of a registry's sources.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// The objects, in the registry's order.
    pub objects: Vec<ObjectListing>,
}

/// An object and its sources.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ObjectListing {
    /// The object's name.
    pub name: String,
    /// What the registry says it is.
    pub description: Option<String>,
    /// The field that identifies a record, or a list of them.
    pub identity_key: serde_json::Value,
    /// Its sources.
    pub sources: Vec<SourceListing>,
}

/// The state of one source.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SourceListing {
    /// The source's name.
    pub name: String,
    /// Its kind.
    pub kind: String,
    /// Whether it answered.
    pub reachable: bool,
    /// How many records it has.
    pub record_count: Option<u64>,
    /// The id that it calls its latest.
    pub latest_id: Option<String>,
    /// Its greatest time of update.
    pub latest_timestamp: Option<String>,
    /// The commit at HEAD of its `freshness.git_repo`.
    pub git_head: Option<String>,
    /// That commit's date.
    pub git_head_date: Option<String>,
    /// Why that repository could not be read.
    pub freshness_error: Option<String>,
    /// Why the source did not answer.
    pub error: Option<String>,
}

impl Listing {
    /// Holds if every source answered, and every repository could be read.
    /// Having nothing to ask is no pass.
    pub fn outcome(&self) -> Outcome {
        let is_read = |it: &SourceListing| it.reachable && it.freshness_error.is_none();
        let holds = |it: &ObjectListing| !it.sources.is_empty() && it.sources.iter().all(is_read);
        if !self.objects.is_empty() && self.objects.iter().all(holds) {
            Outcome::Holds
        } else {
            Outcome::Unverified
        }
    }
}

/// Probes the sources of `object`, or of every object, and compares nothing.
///
/// This runs the commands that the registry names.
pub fn list_sources(registry: &Registry, object: Option<&str>, cancel: &Cancel) -> Result<Listing> {
    let objects = match object {
        Some(name) => std::slice::from_ref(registry.object(name)?),
        None => &registry.objects,
    };
    let asked = Vec::from_iter(objects.iter().map(Asked::whole));
    let answers = probe_all(&asked, None, &Probe::new(&registry.base, cancel));
    let listing = |(object, own): (&Object, Vec<Answer>)| ObjectListing {
        name: object.name.clone(),
        description: object.description.clone(),
        identity_key: match &object.rules.key[..] {
            [one] => one.as_str().into(),
            several => several.into(),
        },
        sources: own
            .into_iter()
            .map(|answer| source_listing(&answer, &registry.base))
            .collect(),
    };
    let objects = objects.iter().zip(answers).map(listing).collect();
    Ok(Listing { objects })
}

fn source_listing(answer: &Answer, base: &Path) -> SourceListing {
    let declared = answer.declared;
    let fingerprint = answer.reached().map(|source| source.fingerprint.clone());
    let fingerprint = fingerprint.unwrap_or_default();
    let head = declared.git_repo.as_ref().map(|repo| head(repo, base));
    let (git_head, git_head_date) = head.clone().and_then(Result::ok).unzip();
    SourceListing {
        name: declared.name.clone(),
        kind: declared.kind.to_owned(),
        reachable: answer.result.is_ok(),
        record_count: fingerprint.record_count,
        latest_id: fingerprint.latest_id,
        latest_timestamp: fingerprint.latest_timestamp,
        git_head,
        git_head_date,
        freshness_error: head.and_then(Result::err),
        error: answer.result.as_ref().err().map(explained),
    }
}

fn head(repo: &Template, base: &Path) -> Result<(String, String), String> {
    let path = repo.path(base).map_err(|failure| explained(&failure))?;
    head_of(&path).map_err(|error| error.to_string())
}
