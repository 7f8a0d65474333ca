//! Binds new guards and applies approvals. An unapproved change stays a failure.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use serde::Serialize;

use super::fixture::is_fixture;
use super::hints::ways_out;
use super::judge::describe;
use super::mainline::{Admit, Mainline};
use super::select::Selector;
use super::snapshot::{Form, Guard, Snapshot};
use super::survey::{Bindings, Sighting, survey, test_language};
use super::{GuardReport, Scope, Status, spec};
use crate::entry::Seq;
use crate::entry::act::Act;
use crate::ledger::{Draft, Ledger, Needs, Writer, now};
use crate::syntax::{Language, Obstacle};
use crate::{Error, Hint, Outcome, Result};

/// An entry that a guard command wrote.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The guard's name.
    pub name: String,
    /// The entry's seq.
    pub seq: Seq,
}

/// What a guard command did, and what it left.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Changes {
    /// Guards that had no binding.
    pub bound: Vec<Change>,
    /// Guards whose binding has a new digest.
    pub rebound: Vec<Change>,
    /// Guards whose binding has ended.
    pub retired: Vec<Change>,
    /// Guards with a new approval.
    pub approved: Vec<Change>,
    /// How many needed no entry.
    pub already_present: usize,
    /// Guards that have drifted or are missing, and stay so.
    pub failing: Vec<GuardReport>,
    /// What was passed over, and why.
    pub skipped: Vec<String>,
    /// Files that look like tests, and in which none was found.
    pub without_tests: Vec<String>,
    /// Oddities in the specs that were bound.
    pub warnings: Vec<String>,
    /// Files that cannot be read, and that no runner collects.
    pub fixtures: Vec<String>,
    /// What to do next.
    #[serde(skip)]
    pub hints: Vec<Hint>,
}

impl Changes {
    /// How the command ended.
    pub fn outcome(&self) -> Outcome {
        if !self.failing.is_empty() {
            Outcome::Finding
        } else if !self.skipped.is_empty() {
            Outcome::Unverified
        } else {
            Outcome::Holds
        }
    }

    pub(super) fn leave_failing(
        &mut self,
        ledger: &Ledger,
        snapshot: &Snapshot<'_>,
        sightings: &[Sighting<'_>],
    ) -> Result<()> {
        self.failing = describe(ledger, snapshot, sightings)?;
        self.hints
            .extend(ways_out(&self.failing, &Scope::default()));
        Ok(())
    }

    /// Leaves a guard as it is, because main lacks this version of it.
    pub(super) fn hold_back(&mut self, guard: &str, main: &Mainline<'_>, is_rebinding: bool) {
        self.skipped.push(main.lacks(guard));
        let hint = main.hint(is_rebinding);
        if !self.hints.contains(&hint) {
            self.hints.push(hint);
        }
    }
}

/// Binds the new tests and specs under `paths`, or every new spec if there are
/// none. Each approval that the work tree matches becomes a binding or a retirement.
/// What `admit` does not allow is skipped.
pub fn bind(ledger: &Ledger, paths: &[String], admit: Admit) -> Result<Changes> {
    let selectors = paths
        .iter()
        .map(|typed| Selector::parse(ledger, typed))
        .collect::<Result<Vec<_>>>()?;
    bind_selected(ledger, &selectors, admit)
}

/// The same for these files, named from the root.
pub(super) fn bind_files(
    ledger: &Ledger,
    files: impl IntoIterator<Item = String>,
    admit: Admit,
) -> Result<Changes> {
    let selectors = Vec::from_iter(files.into_iter().map(Selector::of_path));
    bind_selected(ledger, &selectors, admit)
}

fn bind_selected(ledger: &Ledger, selectors: &[Selector], admit: Admit) -> Result<Changes> {
    let in_scope = |sighting: &Sighting<'_>| match selectors {
        [] => sighting.binding.scheme.is_none(),
        some => some
            .iter()
            .any(|selector| selector.covers_sighting(sighting)),
    };
    Writer::of(ledger).write(Needs::State, |draft| {
        let snapshot = Snapshot::of(ledger, None)?;
        let bindings = draft.state().bindings.clone();
        let sightings = survey(&snapshot, &bindings)?;
        let mut changes = Changes::default();
        let candidates = candidates(&snapshot, selectors, &sightings, &mut changes)?;
        let taken: HashSet<_> = sightings
            .iter()
            .filter_map(|sighting| Some(sighting.guard()?.name.clone()))
            .collect();

        let main = Mainline::of(ledger, admit)?;
        let approved = sightings
            .iter()
            .filter(|it| it.status() == Status::Approved);
        let landed = main.landed(&bindings, approved)?;

        let mut failing = Vec::new();
        for sighting in sightings {
            match (sighting.status(), sighting.approval()) {
                (Status::Approved, Some(approval)) if landed.contains(sighting.name) => {
                    settle(draft, &sighting, &approval.reason, &mut changes)?
                }
                _ if !in_scope(&sighting) => {}
                (Status::Approved, _) => changes.hold_back(sighting.name, &main, false),
                (Status::Intact, _) => changes.already_present += 1,
                (Status::Unverified, _) => changes
                    .skipped
                    .push(format!("{} was bound by a later release", sighting.name)),
                _ => failing.push(sighting),
            }
        }
        for guard in candidates.values().filter(|it| !taken.contains(&it.name)) {
            bind_new(draft, guard, &bindings, &main, &mut changes)?;
        }
        changes.leave_failing(ledger, &snapshot, &failing)?;
        Ok(changes)
    })
}

/// Binds a guard that matches no binding, unless its name is taken or main lacks it.
fn bind_new(
    draft: &mut Draft<'_>,
    guard: &Guard,
    bindings: &Bindings,
    main: &Mainline<'_>,
    changes: &mut Changes,
) -> Result<()> {
    let (name, path, line) = (&guard.name, &guard.path, guard.line);
    match bindings.get(name).map(|binding| binding.scheme.as_deref()) {
        // A later release bound this guard, which is already reported.
        Some(Some(scheme)) if Language::with_scheme(scheme).is_none() => {}
        Some(_) => {
            let why = format!("the test at {path}:{line} has a bound test's name: rename it");
            changes.skipped.push(why);
        }
        None if !main.has(guard)? => changes.hold_back(name, main, false),
        None => {
            let warnings = guard.spec().into_iter().flat_map(|spec| &spec.warnings);
            let warnings = warnings.map(|warning| format!("{path}: {warning}"));
            changes.warnings.extend(warnings);
            let change = write_binding(draft, name, path, guard, None, None)?;
            changes.bound.push(change);
        }
    }
    Ok(())
}

/// The guards that the selectors ask for, bound or not.
fn candidates(
    snapshot: &Snapshot<'_>,
    selectors: &[Selector],
    sightings: &[Sighting<'_>],
    changes: &mut Changes,
) -> Result<BTreeMap<String, Rc<Guard>>> {
    let specs = snapshot.specs()?;
    specs.require_readable(|path| {
        selectors.is_empty() || selectors.iter().any(|selector| selector.covers_path(path))
    })?;
    let all_specs = specs.distinct()?.filter(|_| selectors.is_empty());
    let mut found: BTreeMap<_, _> = all_specs
        .map(|guard| (guard.name.clone(), guard.clone()))
        .collect();
    for selector in selectors {
        let mut matched = sightings
            .iter()
            .any(|sighting| selector.covers_sighting(sighting));
        let holds_guards = |path: &str| {
            path == selector.path || spec::is_spec_path(path) || test_language(path).is_some()
        };
        for path in snapshot
            .paths()
            .filter(|path| selector.covers_path(path) && holds_guards(path))
        {
            match &*snapshot.guards_in(path)? {
                Ok(guards) if guards.is_empty() => {
                    let promises = Language::of(path).filter(|_| !spec::is_spec_path(path));
                    if let Some(language) = promises
                        && snapshot.ask(path, language.promises_tests)? == Some(true)
                        && !is_fixture(snapshot, path)?
                    {
                        changes.without_tests.push(path.to_owned());
                    }
                }
                Ok(guards) => {
                    for guard in guards
                        .iter()
                        .filter(|guard| selector.covers(&guard.name, path))
                    {
                        found.insert(guard.name.clone(), guard.clone());
                        matched = true;
                    }
                }
                Err(file) if path == selector.path => return Err(file.error.clone()),
                Err(_) if is_fixture(snapshot, path)? => changes.fixtures.push(path.to_owned()),
                Err(file) => {
                    changes.skipped.push(file.error.to_string());
                    matched = true;
                }
            }
        }
        if !matched {
            return Err(Error::input(format!("no test or guard spec was found at '{selector}'")).with_hint(
                "give a Rust, Python, JavaScript, TypeScript or Go test file that git does not ignore, a folder of them, or FILE::TEST",
            ));
        }
    }
    Ok(found)
}

/// Records the snapshot's version of a guard: a new binding, or a retirement.
pub(super) fn settle(
    draft: &mut Draft<'_>,
    sighting: &Sighting<'_>,
    reason: &str,
    changes: &mut Changes,
) -> Result<()> {
    match sighting.guard() {
        Some(guard) => {
            // A test's name holds the path at which it was first bound.
            let path = if guard.spec().is_some() {
                &guard.path
            } else {
                &sighting.binding.path
            };
            changes.rebound.push(write_binding(
                draft,
                sighting.name,
                path,
                guard,
                sighting.binding.scheme.as_deref(),
                Some(reason),
            )?);
        }
        None => changes
            .retired
            .push(write_retirement(draft, sighting.name, reason)?),
    }
    Ok(())
}

pub(super) fn write_retirement(draft: &mut Draft<'_>, name: &str, reason: &str) -> Result<Change> {
    write(
        draft,
        name,
        &Act::GuardRetired {
            name: name.to_owned(),
            reason: reason.to_owned(),
        },
    )
}

/// A test that is bound anew keeps its `scheme`, as a writer must not choose one.
fn write_binding(
    draft: &mut Draft<'_>,
    name: &str,
    path: &str,
    guard: &Guard,
    scheme: Option<&str>,
    reason: Option<&str>,
) -> Result<Change> {
    let (source_module_path, bound_at, reason) = (
        path.to_owned(),
        now()?.to_string(),
        reason.map(str::to_owned),
    );
    let act = match &guard.form {
        Form::Spec(spec) => Act::RefactorGuardBound {
            name: name.to_owned(),
            step_origin: spec.fields.get("stepOrigin").cloned().unwrap_or_default(),
            spec_digest: guard.digest,
            source_module_path,
            bound_at,
            reason,
        },
        Form::Test { scheme: own, .. } => Act::TestBound {
            name: name.to_owned(),
            scheme: scheme.unwrap_or(own).to_owned(),
            digest: guard.digest,
            obstacles: Some(Obstacle::ids(&guard.obstacles)),
            source_module_path,
            bound_at,
            reason,
        },
    };
    write(draft, name, &act)
}

pub(super) fn write(draft: &mut Draft<'_>, name: &str, act: &Act) -> Result<Change> {
    Ok(Change {
        name: name.to_owned(),
        seq: draft.act(act)?.entry.seq(),
    })
}
