//! Whether the copies of an object agree.
//!
//! [`run`] probes the sources of a [`Registry`] and gives a [`Report`] for each
//! object. It knows nothing of the ledger: [`measure`] also gives
//! verdicts that can be recorded.

mod adhoc;
mod advice;
mod basis;
mod compare;
mod compose;
pub(crate) mod contract;
mod demands;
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
mod scope;
pub(crate) mod source;
mod verdict;

pub use adhoc::{Adhoc, Request};
pub use compose::{Composition, compose};
pub use contract::Pins;
pub use environment::Environment;
pub(crate) use finding::Drift;
pub use finding::Finding;
pub use listing::{Listing, ObjectListing, SourceListing, list_sources};
pub use recorded::{Pinned, measure, pin, read_pins};
pub use report::{Basis, Disagreement, Divergence, FailOn, Report, SourceReport, Status};

pub use crate::check::source::Fingerprint;
pub use crate::check::source::rows::{Change, ColumnDifference, RowDifference, Suggestion};

use std::time::{Duration, Instant};

use crate::check::registry::{Declared, Object, Registry};
use crate::check::source::rows::{Columns, Side, Spellings};
use crate::check::source::{Evidence, MAX_LISTED, Probe, Reading, Scope, bounded, side_by_side};
use crate::process::{Cancel, Failure};

/// How [`run`] checks.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also find the ids on which full sources differ.
    pub detail: bool,
    /// With that, also give the values that differ.
    pub values: bool,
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
        shows_values: options.values,
        ..Probe::new(&registry.base, cancel)
    };
    let objects = || names.iter().map(|name| registry.object(name).ok());
    let asked = Vec::from_iter(objects().flatten().map(Asked::whole));
    let mut checked = asked.iter().zip(probe_all(&asked, Some(options), &probe));
    let report =
        |(name, object): (&&str, Option<&Object>)| match object.and_then(|_| checked.next()) {
            Some((asked, answers)) => settle(asked, answers, options, &probe),
            None => Report::new(name, Status::UnknownObject),
        };
    let reports = names.iter().zip(objects()).map(report);
    reports.map(|it| it.labelled(options.env.clone())).collect()
}

/// Compares just two sources of the registry, under the first one's object.
pub fn run_pair(
    registry: &Registry,
    names: [&str; 2],
    options: &Options,
    cancel: &Cancel,
) -> crate::Result<Report> {
    let sources = vec![registry.source(names[0])?, registry.source(names[1])?];
    let object = registry
        .objects
        .iter()
        .find(|it| it.sources.iter().any(|it| it.name == names[0]));
    let probe = Probe {
        shows_values: options.values,
        ..Probe::new(&registry.base, cancel)
    };
    let asked = object
        .filter(|_| names[0] != names[1])
        .map(|object| Asked { object, sources });
    let asked = asked.ok_or_else(|| {
        crate::Error::input("a source always agrees with itself").with_hint("name two sources")
    })?;
    let answers = probe_all(std::slice::from_ref(&asked), Some(options), &probe).remove(0);
    Ok(settle(&asked, answers, options, &probe))
}

/// Judges the answers. While they differ and the object allows it, they are asked for again.
fn settle<'a>(
    asked: &Asked<'a>,
    answers: Vec<Answer<'a>>,
    options: &Options,
    probe: &Probe,
) -> Report {
    let (object, start) = (asked.object, Instant::now());
    let probe = &scope::probe_for(asked, Some(options), probe);
    let (mut report, mut open) = judge::report(object, answers, options, None, probe);
    let mut pause = Duration::from_millis(250);
    while let Some(left) = (object.rules.settle).and_then(|it| it.checked_sub(start.elapsed()))
        && report.may_settle()
    {
        let until = Instant::now() + pause.min(left);
        while Instant::now() < until && !probe.cancel.is_cancelled() {
            std::thread::sleep(Duration::from_millis(10));
        }
        pause *= 2;
        let answers = probe_all(std::slice::from_ref(asked), Some(options), probe).remove(0);
        // A source that has gone has not caught up.
        let has_gone =
            |(now, before): (&Answer, &SourceReport)| before.reachable && now.result.is_err();
        if probe.cancel.is_cancelled() || answers.iter().zip(&report.sources).any(has_gone) {
            break;
        }
        // One that has come was held to no row yet.
        let has_come =
            |(now, before): (&Answer, &SourceReport)| !before.reachable && now.result.is_ok();
        open.take_if(|_| answers.iter().zip(&report.sources).any(has_come));
        (report, open) = judge::report(object, answers, options, open.as_ref(), probe);
        if report.status != Status::Divergent {
            report.standing.loosened.push(format!(
                "settled after {:.1} s",
                start.elapsed().as_secs_f64()
            ));
            let blind = "a difference that arose while the copies were read again";
            report.basis.cannot_detect.push(blind.to_owned());
        }
    }
    report
}

/// Some sources, and the object whose copies they are.
struct Asked<'a> {
    object: &'a Object,
    sources: Vec<&'a Declared>,
}

impl<'a> Asked<'a> {
    fn whole(object: &'a Object) -> Self {
        Self {
            object,
            sources: object.sources.iter().collect(),
        }
    }
}

/// A source, and what came of asking it.
struct Answer<'a> {
    declared: &'a Declared,
    scope: Scope,
    /// Why its database did not hash its rows, though it may.
    unhashed: Option<String>,
    result: Result<Reading, Failure>,
}

/// A source that answered.
#[derive(Clone, Copy)]
struct Reached<'a> {
    name: &'a str,
    declared: &'a Declared,
    fingerprint: &'a Fingerprint,
    evidence: &'a Evidence,
    scope: &'a Scope,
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

    /// Its rows, if they were kept.
    fn side(&self, probe: &Probe<'a>) -> Option<Side<'a>> {
        let Evidence::Rows {
            spool,
            columns,
            spellings,
        } = self.evidence
        else {
            return None;
        };
        Some(Side {
            name: self.name,
            table: self.declared.source.table()?,
            probe: Probe {
                scope: self.scope,
                ..*probe
            },
            spool: spool.as_ref()?,
            columns,
            spellings,
        })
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
            scope: &self.scope,
        })
    }
}

/// Each object's answers. Without `options`, they will not be compared.
fn probe_all<'a>(
    all: &[Asked<'a>],
    options: Option<&Options>,
    probe: &Probe,
) -> Vec<Vec<Answer<'a>>> {
    let plans = side_by_side(all, |asked| {
        let probe = scope::probe_for(asked, options, probe);
        (
            probe,
            options
                .map(|_| scope::plan(asked, &probe))
                .unwrap_or_default(),
        )
    });
    let each = all
        .iter()
        .zip(&plans)
        .flat_map(|(asked, plan)| asked.sources.iter().map(move |it| (*it, plan)));
    let answers = side_by_side(&Vec::from_iter(each), |&(declared, (probe, plan))| {
        let (scope, unhashed) = plan.of(declared);
        let result = declared.source.probe(&Probe {
            scope: &scope,
            ..*probe
        });
        Answer {
            declared,
            scope,
            unhashed,
            result,
        }
    });
    let mut answers = answers.into_iter();
    let of_object = |asked: &Asked| {
        let mut own = Vec::from_iter(answers.by_ref().take(asked.sources.len()));
        options.inspect(|_| discount_twins(&mut own, probe));
        own
    };
    all.iter().map(of_object).collect()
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
        let content = source
            .columns()
            .map(|it| Vec::from_iter(it.by_name().iter().map(|name| it.stored(name).to_owned())));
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
