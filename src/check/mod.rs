//! Whether the copies of an object agree.
//!
//! [`run`] probes the sources of a [`Registry`] and gives a [`Report`] for each
//! object. It knows nothing of the ledger: [`measure`] also gives
//! verdicts that can be recorded.

mod basis;
mod compare;
mod compose;
pub(crate) mod contract;
mod detail;
mod environment;
mod finding;
mod judge;
mod listing;
mod names;
mod pair;
mod recorded;
pub mod registry;
mod report;
pub(crate) mod source;
mod verdict;

pub use compose::{Composition, compose};
pub use contract::Pins;
pub use environment::Environment;
pub(crate) use finding::Drift;
pub use finding::Finding;
pub use listing::{Listing, ObjectListing, SourceListing, list_sources};
pub use recorded::{Pinned, measure, pin, read_pins};
pub use report::{Basis, Disagreement, Divergence, FailOn, Report, SourceReport, Status};

pub use crate::check::source::Fingerprint;
pub use crate::check::source::rows::{Change, RowDifference};

use crate::check::registry::{Declared, Object, Registry};
use crate::check::source::rows::{Columns, Form, Spellings, Types};
use crate::check::source::{Evidence, MAX_LISTED, Probe, Reading, bounded, side_by_side};
use crate::process::{Cancel, Failure};

/// How [`run`] checks.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also find the ids on which full sources differ.
    pub detail: bool,
    /// The tools that MCP sources are held to.
    pub pins: Pins,
    /// Where this check runs, for its reports' label.
    pub env: Option<Environment>,
}

/// Checks the objects called `names`, and gives their reports in that order.
///
/// This runs the commands that the registry names. All sources are probed side
/// by side, and one that fails is reported beside the others. After a cancel,
/// those still being read count as unreachable.
pub fn run(registry: &Registry, names: &[&str], options: &Options, cancel: &Cancel) -> Vec<Report> {
    let probe = Probe {
        detail: options.detail,
        ..Probe::new(&registry.base, cancel)
    };
    let objects = || names.iter().map(|name| registry.object(name).ok());
    let mut answers = probe_all(objects().flatten(), &probe).into_iter();
    let report = |(name, object): (&&str, Option<&Object>)| match object {
        Some(object) => {
            let mut own: Vec<_> = answers.by_ref().take(object.sources.len()).collect();
            discount_twins(&mut own, &probe);
            judge::report(object, &own, &options.pins, &probe_for(object, &probe))
        }
        None => Report::new(name, Status::UnknownObject),
    };
    let reports = names.iter().zip(objects()).map(report);
    reports.map(|it| it.labelled(options.env.clone())).collect()
}

/// A source, and what came of asking it.
struct Answer<'a> {
    declared: &'a Declared,
    result: Result<Reading, Failure>,
}

/// A source that answered.
#[derive(Clone, Copy)]
struct Reached<'a> {
    name: &'a str,
    declared: &'a Declared,
    fingerprint: &'a Fingerprint,
    evidence: &'a Evidence,
}

impl<'a> Reached<'a> {
    /// What was read of a full source.
    fn rows(&self) -> Option<(&'a Columns, &'a Spellings)> {
        match self.evidence {
            Evidence::Rows {
                columns, spellings, ..
            } => Some((columns, spellings)),
            Evidence::Payload { .. } => None,
        }
    }

    fn columns(&self) -> Option<&'a Columns> {
        Some(self.rows()?.0)
    }
}

impl Answer<'_> {
    fn reached(&self) -> Option<Reached<'_>> {
        let reading = self.result.as_ref().ok()?;
        Some(Reached {
            name: &self.declared.name,
            declared: self.declared,
            fingerprint: &reading.fingerprint,
            evidence: &reading.evidence,
        })
    }
}

fn probe_all<'a>(objects: impl Iterator<Item = &'a Object>, probe: &Probe) -> Vec<Answer<'a>> {
    let probes = objects.flat_map(|object| {
        let probe = probe_for(object, probe);
        object.sources.iter().map(move |source| (source, probe))
    });
    side_by_side(&Vec::from_iter(probes), |&(declared, probe)| Answer {
        declared,
        result: declared.source.probe(&probe),
    })
}

/// The form follows from what is declared, so an outage changes no hash.
fn probe_for<'a>(object: &Object, probe: &Probe<'a>) -> Probe<'a> {
    let tables = object.sources.iter().filter_map(|it| it.source.table());
    let stores: Vec<_> = tables.map(|table| table.types()).collect();
    let form = if stores.contains(&Types::None) {
        Form::Text
    } else if stores.iter().any(|store| *store != stores[0]) {
        Form::Mixed
    } else {
        Form::Stored
    };
    Probe { form, ..*probe }
}

/// Data always agrees with itself, so a second reading of it is no second copy.
fn discount_twins(answers: &mut [Answer], probe: &Probe) {
    let mut readers = std::collections::HashMap::new();
    for answer in answers {
        let Some(source) = answer.reached() else {
            continue;
        };
        let origin = source.columns().and_then(|it| it.origin.clone());
        let Some(place) = origin.or_else(|| answer.declared.source.place(probe)) else {
            continue;
        };
        // Two columns of one table can be two copies.
        let content = source.columns().map(|it| it.content.clone());
        let first = *readers
            .entry((place, content))
            .or_insert(&answer.declared.name);
        if *first != answer.declared.name {
            answer.result = Err(Failure::new(format!(
                "it reads the very same data as '{first}'"
            )));
        }
    }
}

/// A failure in full, for this machine's user only.
pub(crate) fn explained(Failure { cause, detail, .. }: &Failure) -> String {
    match detail {
        Some(detail) => format!("{cause}: {}", detail.trim()),
        None => cause.clone(),
    }
}

/// Sorted names as `['a', 'b']`, in bounded space.
fn name_list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_unstable();
    let quoted = |name: &&String| {
        let escaped = bounded(name).replace('\\', r"\\").replace('\'', r"\'");
        format!("'{escaped}'")
    };
    let listed: Vec<_> = names.iter().take(MAX_LISTED).map(quoted).collect();
    match names.len() - listed.len() {
        0 => format!("[{}]", listed.join(", ")),
        more => format!("[{}] and {more} more", listed.join(", ")),
    }
}
