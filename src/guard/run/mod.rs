//! Runs specs, to learn whether the bugs that they describe are back.

mod invariant;
mod observe;
mod report;
mod sweep;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::observe::Observation;
pub use self::report::{RunReport, RunRow, RunStatus};
use self::sweep::{Sweep, as_text};
use super::spec::Spec;
use super::{GuardReport, LiveSpec, Scope, Status, list, live_specs};
use crate::ledger::{Ledger, Site};
use crate::process::{Cancel, Failure};
use crate::secrets::{self, Mask, Text};
use crate::text::{excerpt, nearest};
use crate::{Error, ErrorKind, Hint, Result};

/// The specs of a work tree that are chosen to be run.
pub struct RunPlan {
    root: PathBuf,
    specs: Vec<LiveSpec>,
    /// Each bound spec, by name.
    bindings: BTreeMap<String, GuardReport>,
    missing: Vec<String>,
    site: Result<Site>,
}

impl RunPlan {
    /// Chooses the specs with these names, or all if none is given. Nothing runs
    /// yet. The repository need not have a ledger.
    pub fn new(ledger: &Ledger, names: &[String]) -> Result<Self> {
        let root = ledger.repo.work_tree().ok_or_else(|| {
            Error::input("guards cannot run without a work tree").with_hint("run them in a clone")
        })?;
        let (mut specs, bindings) = (live_specs(ledger)?, bound_specs(ledger)?);
        let missing = bindings
            .iter()
            .filter(|(_, it)| it.status == Status::Missing);
        let mut missing: Vec<_> = missing.map(|(name, _)| name.clone()).collect();
        if !names.is_empty() {
            let live = specs.iter().map(|live| &live.spec.name);
            ensure_known(names, live.chain(&missing).map(String::as_str).collect())?;
            specs.retain(|live| names.contains(&live.spec.name));
            missing.retain(|name| names.contains(name));
        }
        Ok(Self {
            root: root.to_owned(),
            specs,
            bindings,
            missing,
            site: Site::of(ledger, root),
        })
    }

    /// Chosen specs that are bound but gone, and so go unchecked.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// The file of the bound spec `name`; for a missing one, where it was bound.
    pub fn bound_path(&self, name: &str) -> Option<&str> {
        Some(&self.bindings.get(name)?.path)
    }

    /// Runs each spec's command when the iterator reaches it, in order of name.
    /// Blocks, so it must not be used from within an async runtime.
    pub fn run<'a>(&'a self, cancel: &'a Cancel) -> impl Iterator<Item = RunReport> + 'a {
        self.specs.iter().map(|live| {
            let binding = self.bindings.get(&live.spec.name);
            let mut report = RunReport::new(live, binding.map(|it| it.status));
            if let Err(reason) = measure(&live.spec, &self.root, cancel, &mut report) {
                report.reason = Some(reason);
            }
            let site = self.site.as_ref().map_err(Error::clone);
            report.verdict = site.and_then(|site| site.measured(&report.name, report.payload()));
            report
        })
    }
}

fn bound_specs(ledger: &Ledger) -> Result<BTreeMap<String, GuardReport>> {
    let guards = match list(ledger, &Scope::default()) {
        Err(error) if error.kind() == ErrorKind::NoLedger => Vec::new(),
        report => report?.guards,
    };
    let specs = guards.into_iter().filter(|it| !it.name.contains("::"));
    Ok(specs.map(|guard| (guard.name.clone(), guard)).collect())
}

fn ensure_known(names: &[String], known: HashSet<&str>) -> Result<()> {
    let Some(name) = names.iter().find(|name| !known.contains(name.as_str())) else {
        return Ok(());
    };
    let hint = match nearest(name, known) {
        _ if name.contains("::") => "a bound test is run by its own test runner".into(),
        Some(near) => format!("did you mean '{near}'?").into(),
        None => Hint::ListGuards,
    };
    Err(Error::input(format!("no spec is named '{}'", excerpt(name, 200))).with_hint(hint))
}

/// Fills in the rows and the status. The error says why nothing was established.
fn measure(
    spec: &Spec,
    root: &Path,
    cancel: &Cancel,
    report: &mut RunReport,
) -> Result<(), String> {
    let driver = spec.driver.as_ref()?;
    let sweep = Sweep::of(&spec.fields)?;
    let invariant = invariant::Invariant::of(&spec.fields, &sweep)?;
    let observe = |(index, point)| {
        let seen = observe::observe(driver, sweep.environment(point), root, cancel)?;
        invariant.admit(index, &seen).map(|()| seen)
    };
    let seen: Vec<Result<Observation, Failure>> = sweep.points().enumerate().map(observe).collect();
    let fits = invariant.judge(&seen);
    let secrets = secrets::in_environment();
    report.sweep_variable = sweep.variable().map(str::to_owned);
    for (index, (point, seen)) in sweep.points().zip(&seen).enumerate() {
        report.rows.push(RunRow {
            sweep_value: point.cloned(),
            observed: seen.as_ref().ok().map(|seen| shown(&seen.value, &secrets)),
            expected: invariant.expected(index).cloned(),
            holds: fits[index],
            error: seen.as_ref().err().map(|it| describe(it, &secrets)),
        });
    }
    // The runs that did give a value can be enough to show the bug.
    report.status = match seen.iter().find_map(|seen| seen.as_ref().err()) {
        _ if fits.contains(&Some(false)) => RunStatus::Violated,
        Some(failure) => return Err(failure.cause.clone()),
        None => RunStatus::Holds,
    };
    Ok(())
}

/// Even the digest of a secret would let a weak one be guessed.
fn shown(value: &Value, secrets: &Mask) -> Value {
    let text = as_text(value);
    if let Some(label) = secrets.label_of(&text) {
        return label.into();
    }
    let mut hidden = text.clone();
    secrets.hide(&mut hidden, Text::Answer);
    if hidden == text {
        value.clone()
    } else {
        hidden.into()
    }
}

fn describe(failure: &Failure, secrets: &Mask) -> String {
    let failure = secrets.hide_in_failure(failure.clone());
    match &failure.detail {
        Some(detail) => format!("{}\n{detail}", failure.cause),
        None => failure.cause.clone(),
    }
}
