//! The bound tests as a run needs them: where each stands now, where it stood at a
//! reference, and how it changed in between.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::bind::write;
use super::change::{Comparison, TestChange};
use super::excuse::approval_of;
use super::judge::{describe, merge_base};
use super::mainline::{Admit, Mainline};
use super::past::{Past, difference};
use super::select::choose;
use super::snapshot::{Guard, Snapshot};
use super::survey::{Bindings, Live, Sighting, survey, test_language};
use super::{BindingsReport, Changes, Scope, Status, check_bindings};
use crate::Result;
use crate::entry::{CommitId, Digest, Seq};
use crate::ledger::{Ledger, Needs, Writer};

/// A test where a file declares it.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    /// `PATH::TEST`.
    pub name: String,
    pub path: String,
    pub line: usize,
}

impl Declared {
    fn of(guard: &Guard) -> Self {
        Self {
            name: guard.name.clone(),
            path: guard.path.clone(),
            line: guard.line,
        }
    }

    pub(crate) fn without_path(&self) -> &str {
        &self.name[self.path.len() + "::".len()..]
    }
}

/// What has become of a bound test since the reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Since {
    /// Its text is the same.
    Same,
    /// Its text has changed or gone. If `from_bound`, the reference has it as it is bound.
    Changed { from_bound: bool },
    /// The ledger holds today's version already, by this approval or by a newer binding.
    Accepted(Option<Seq>),
    /// It is not as it is bound, and nor was it at the reference.
    Earlier,
}

#[derive(Clone, Debug)]
pub(crate) struct BoundTest {
    /// The name of its binding.
    pub name: String,
    /// Where it is, or else where it was bound.
    pub path: String,
    pub before: Option<Declared>,
    /// Itself, and the tests that took over its checks.
    pub now: Vec<Declared>,
    pub since: Since,
    pub change: Option<TestChange>,
    /// Why its text does not settle it, as for a file that no longer parses.
    pub doubt: Option<String>,
    pub diff: Vec<String>,
}

/// The work tree, or a commit, held against the bindings.
pub(crate) struct Trial<'l> {
    bindings: &'l Bindings,
    now: Snapshot<'l>,
    sightings: Vec<Sighting<'l>>,
}

impl<'l> Trial<'l> {
    pub(crate) fn of(
        ledger: &'l Ledger,
        bindings: &'l Bindings,
        rev: Option<&str>,
    ) -> Result<Self> {
        let now = Snapshot::of(ledger, rev)?;
        Ok(Self {
            sightings: survey(&now, bindings)?,
            bindings,
            now,
        })
    }

    pub(crate) fn head(&self) -> Result<Option<CommitId>> {
        self.now.head()
    }

    pub(crate) fn merge_base(&self, base: &str) -> Result<CommitId> {
        merge_base(self.now.ledger, self.head()?, base)
    }

    /// Where this branch left main, unless it is main.
    pub(crate) fn fork_point(&self) -> Result<Option<CommitId>> {
        Ok(self.main_and_fork()?.map(|(_, fork)| fork))
    }

    /// Main's tip, with the [fork point](Self::fork_point).
    fn main_and_fork(&self) -> Result<Option<(CommitId, CommitId)>> {
        let main = Mainline::of(self.now.ledger, Admit::Merged)?;
        let tip = main.snapshot().map(Snapshot::head).transpose()?.flatten();
        match tip.zip(self.head()?).filter(|(tip, head)| tip != head) {
            Some((tip, head)) => Ok(Some(tip).zip(self.now.ledger.repo.merge_base(tip, head)?)),
            None => Ok(None),
        }
    }

    /// The bound tests that a run can judge.
    fn tests(&self) -> impl Iterator<Item = (usize, &Sighting<'l>)> {
        (self.sightings.iter().enumerate())
            .filter(|(_, it)| it.binding.scheme.is_some() && !matches!(it.live, Live::Unknown))
    }

    /// The bound tests that are neither intact nor approved, each with its file.
    pub(crate) fn unsettled(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_unsettled =
            |it: &&Sighting<'_>| matches!(it.status(), Status::Drifted | Status::Missing);
        (self.tests().map(|(_, it)| it).filter(is_unsettled)).map(|it| (it.name, it.path()))
    }

    /// What `verify` says of the specs, and of the tests in files that `is_run` leaves out.
    pub(crate) fn strict(
        &self,
        is_run: impl Fn(&str) -> bool,
        scope: &Scope,
    ) -> Result<BindingsReport> {
        let run = self.tests().filter(|(_, it)| is_run(it.path()));
        let run: HashSet<_> = run.map(|(_, it)| it.name).collect();
        let rest = self
            .bindings
            .iter()
            .filter(|(name, _)| !run.contains(name.as_str()));
        let rest = Bindings::from_iter(rest.map(|(name, it)| (name.clone(), it.clone())));
        if rest.is_empty() {
            return Ok(BindingsReport::of_none());
        }
        let report = check_bindings(self.now.ledger, &rest, scope)?;
        match report.ok || scope.base.is_some() {
            true => Ok(report),
            false => Ok(self.on_older_branch(&rest, &report)?.unwrap_or(report)),
        }
    }

    /// The report against where the branch left main, if main has each guard that fails here.
    fn on_older_branch(
        &self,
        bindings: &Bindings,
        here: &BindingsReport,
    ) -> Result<Option<BindingsReport>> {
        let Some((tip, fork)) = self.main_and_fork()? else {
            return Ok(None);
        };
        let check = |rev: Option<CommitId>, base: Option<CommitId>| {
            let [rev, base] = [rev, base].map(|it| it.as_ref().map(CommitId::to_string));
            check_bindings(self.now.ledger, bindings, &Scope { rev, base })
        };
        let on_main = check(Some(tip), None)?.guards;
        let fails_in_both = (here.guards.iter().zip(on_main)).any(|(a, b)| a.fails && b.fails);
        (!fails_in_both)
            .then(|| check(None, Some(fork)))
            .transpose()
    }

    /// Every test, bound or not, in the files that `reads` chooses.
    pub(crate) fn declared(&self, reads: impl Fn(&str) -> bool) -> Result<Vec<Declared>> {
        let mut all = Vec::new();
        for path in (self.now.paths()).filter(|it| test_language(it).is_some() && reads(it)) {
            let guards = self.now.guards_in(path)?;
            all.extend(guards.iter().flatten().map(|it| Declared::of(it)));
        }
        Ok(all)
    }

    /// Every test that `commit` has in these files.
    pub(crate) fn declared_at<'p>(
        &self,
        commit: CommitId,
        paths: impl Iterator<Item = &'p String>,
    ) -> Result<Vec<Declared>> {
        let ledger = self.now.ledger;
        let then = Snapshot::new(ledger, ledger.repo.unlisted_files(commit), Some(commit));
        let mut all = Vec::new();
        for path in paths {
            all.extend(
                then.guards_in(path)?
                    .iter()
                    .flatten()
                    .map(|it| Declared::of(it)),
            );
        }
        Ok(all)
    }

    /// The bound tests in the files that `reads` chooses, as they differ from `reference`
    /// in the files `changed`. If `trusts`, what the reference has stands, bound or not.
    pub(crate) fn compare(
        &self,
        reference: CommitId,
        changed: &[String],
        trusts: bool,
        reads: impl Fn(&str, &str) -> bool,
    ) -> Result<Vec<BoundTest>> {
        let ledger = self.now.ledger;
        let tests = Vec::from_iter(self.tests().filter(|(_, it)| reads(it.name, it.path())));
        let is_quiet =
            changed.is_empty() && tests.iter().all(|(_, it)| it.status() == Status::Intact);
        let then = (!is_quiet)
            .then(|| Snapshot::of_commit(ledger, reference))
            .transpose()?;
        let earlier = then
            .as_ref()
            .map(|it| survey(it, self.bindings))
            .transpose()?;
        let mut comparison = then
            .as_ref()
            .map(|it| Comparison::new(it, &self.now, changed));
        let mut all = Vec::new();
        for (index, now) in tests {
            let before = earlier.as_ref().map_or(now, |it| &it[index]);
            let since = since(now, before, trusts);
            let mut test = BoundTest {
                name: now.name.to_owned(),
                path: now.path().to_owned(),
                before: before.guard().map(|it| Declared::of(it)),
                now: Vec::from_iter(now.guard().map(|it| Declared::of(it))),
                change: None,
                doubt: None,
                diff: Vec::new(),
                since,
            };
            if let (Since::Same | Since::Changed { .. }, Some(old), Some(comparison)) =
                (&test.since, before.guard(), &mut comparison)
            {
                test.change = comparison.of(&old.name)?;
                for name in test.change.iter().flat_map(|it| &it.successors) {
                    let path = name.split_once("::").map_or("", |(path, _)| path);
                    if test.now.iter().all(|it| it.name != *name) {
                        test.now.extend(find(&self.now, name, path)?);
                    }
                }
                if let Some(new) = now.guard().filter(|new| new.digest != old.digest) {
                    test.diff = difference(old, new);
                }
            }
            let is_hindered = now.guard().is_some_and(|new| {
                let had = |it| {
                    before
                        .guard()
                        .is_some_and(|old| old.new_obstacles.contains(it))
                };
                !new.new_obstacles.iter().all(had)
            });
            let is_unreadable = matches!(now.live, Live::Unreadable(_));
            if matches!(test.since, Since::Changed { .. }) && (is_hindered || is_unreadable) {
                let reports = describe(ledger, &self.now, std::slice::from_ref(now))?;
                test.doubt = reports.into_iter().next().map(|it| it.detail);
            }
            all.push(test);
        }
        Ok(all)
    }

    /// For each of these tests, the last commit that had it as it is bound.
    pub(crate) fn last_as_bound(
        &self,
        names: &HashSet<String>,
    ) -> Result<BTreeMap<String, CommitId>> {
        let (mut past, mut found) = (Past::new(&self.now), BTreeMap::new());
        for (_, test) in self.tests().filter(|(_, it)| names.contains(it.name)) {
            for path in [test.path(), &test.binding.path] {
                if let Some(commit) = past.last_with(path, test.binding.digest)? {
                    found.insert(test.name.to_owned(), commit);
                    break;
                }
            }
        }
        Ok(found)
    }

    /// The bound tests that `names` stand for.
    pub(crate) fn select(&self, names: &[String]) -> Result<Vec<String>> {
        let chosen = choose(self.now.ledger, self.sightings.clone(), names)?;
        let tests = chosen
            .iter()
            .filter(|it| it.sighting.binding.scheme.is_some());
        Ok(tests.map(|it| it.sighting.name.to_owned()).collect())
    }

    /// Approves each test in `cleared` for its reason, on the strength of a receipt, if
    /// main has this change. Then binds the new tests in the files that `reads` chooses.
    pub(crate) fn bind(
        &self,
        cleared: &BTreeMap<String, (Digest, String)>,
        reads: impl Fn(&str) -> bool,
    ) -> Result<Changes> {
        let ledger = self.now.ledger;
        let main = Mainline::of(ledger, Admit::Merged)?;
        // These sightings are from before the run, so nothing that it wrote is approved.
        let chosen = self
            .sightings
            .iter()
            .filter(|it| cleared.contains_key(it.name));
        let landed = main.landed(self.bindings, chosen.clone())?;
        let mut held_back = Changes::default();
        let approved = Writer::of(ledger).write(Needs::State, |draft| {
            let mut approved = Vec::new();
            for sighting in chosen {
                let (name, (receipt, reason)) = (sighting.name, &cleared[sighting.name]);
                let bound = draft.state().bindings.get(name).map(|it| it.digest);
                match sighting.live.version() {
                    _ if bound != Some(sighting.binding.digest) => {}
                    Some(digest) if landed.contains(name) => {
                        let act = approval_of(sighting, digest, reason, Some(*receipt));
                        approved.push(write(draft, name, &act)?);
                    }
                    _ => held_back.hold_back(name, &main, false),
                }
            }
            Ok(approved)
        })?;
        let mut changes = self.bind_new(reads, Admit::Merged)?;
        changes.approved = approved;
        changes.failing.retain(|it| !cleared.contains_key(&it.name));
        changes.skipped.extend(held_back.skipped);
        changes.hints = held_back.hints;
        Ok(changes)
    }

    /// Binds the new tests in the files that `reads` chooses.
    pub(crate) fn bind_new(&self, reads: impl Fn(&str) -> bool, admit: Admit) -> Result<Changes> {
        let files = BTreeSet::from_iter(self.declared(reads)?.into_iter().map(|it| it.path));
        super::bind::bind_files(self.now.ledger, files, admit)
    }
}

fn since(now: &Sighting<'_>, before: &Sighting<'_>, trusts: bool) -> Since {
    let stood = matches!(before.status(), Status::Intact | Status::Approved);
    let is_same = now.live.is_same(&before.live);
    match now.status() {
        Status::Intact | Status::Approved if is_same => Since::Same,
        Status::Intact => Since::Accepted(None),
        Status::Approved => Since::Accepted(now.approval().map(|it| it.origin.seq)),
        _ if !stood && !trusts => Since::Earlier,
        _ if is_same => Since::Same,
        _ => Since::Changed { from_bound: stood },
    }
}

fn find(snapshot: &Snapshot<'_>, name: &str, path: &str) -> Result<Option<Declared>> {
    let guards = snapshot.guards_in(path)?;
    let found = guards.iter().flatten().find(|it| it.name == name);
    Ok(found.map(|it| Declared::of(it)))
}
