//! Whether a test that does not run today used to.

use std::collections::HashSet;

use super::approval::Change;
use super::config::{Runner, Suite};
use super::reference::{Anchor, Anchors};
use super::replay::{Phase, Watch, files, rows};
use super::runner::{Results, Verdict};
use super::scratch::Scratch;
use super::side;
use crate::Result;
use crate::entry::CommitId;
use crate::guard::{Declared, Trial};
use crate::repo::Repo;

pub(super) struct Recall<'a> {
    pub repo: &'a Repo,
    pub trial: &'a Trial<'a>,
    pub suite: &'a Suite,
    pub anchors: &'a Anchors,
    pub env: Option<&'a str>,
    pub watch: Watch<'a>,
}

impl Recall<'_> {
    pub(super) fn last_receipt(&self) -> Option<&Anchor> {
        self.anchors.last_here(&self.suite.name, self.env)
    }

    /// Those of `idle` that ran for this environment's last receipt. Where no receipt
    /// tells, they are run on the reference's own code.
    pub(super) fn ran(&self, idle: Vec<&Declared>, change: &Change<'_>) -> Result<HashSet<String>> {
        let (mut unknown, mut ran) = (idle, HashSet::new());
        if let Some(anchor) = self.last_receipt() {
            unknown.retain(|it| !anchor.receipt.not_run.contains(&it.name));
            ran = match self.suite.runner {
                // With other test files it may be new.
                Runner::Junit if self.has_newer_tests(anchor)? => HashSet::new(),
                Runner::Junit => unknown.iter().map(|it| it.name.clone()).collect(),
                _ => {
                    let had = self
                        .trial
                        .declared_at(anchor.commit, files(unknown.iter().copied()).iter())?;
                    had.into_iter().map(|it| it.name).collect()
                }
            };
        }
        unknown.retain(|it| {
            !ran.contains(&it.name) && !self.anchors.was_idle(&self.suite.name, &it.name)
        });
        if unknown.is_empty() || change.files.is_empty() || self.suite.runner == Runner::Junit {
            return Ok(ran);
        }
        let changed = Vec::from_iter(change.files.keys().cloned());
        let only = files(unknown.iter().copied());
        let then = (change.reference, &changed[..]);
        if let Some(then) = run_as_it_was(self.repo, self.suite, then, Some(only), self.watch)? {
            unknown.retain(|it| {
                rows(&then, it)
                    .iter()
                    .any(|row| row.verdict == Verdict::Passed)
            });
            ran.extend(unknown.iter().map(|it| it.name.clone()));
        }
        Ok(ran)
    }

    pub(super) fn has_newer_tests(&self, anchor: &Anchor) -> Result<bool> {
        let changed = self.repo.changed_paths(anchor.commit, None)?;
        Ok(changed.iter().any(|path| side::may_hold(self.suite, path)))
    }
}

/// Runs a commit's tests on its own code. `changed` has the paths in which the work tree
/// differs. Old code need not work with today's packages, and then there are no results.
pub(super) fn run_as_it_was(
    repo: &Repo,
    suite: &Suite,
    (commit, changed): (CommitId, &[String]),
    mut only: Option<Vec<String>>,
    watch: Watch<'_>,
) -> Result<Option<Results>> {
    let mut scratch = Scratch::of(repo, suite, watch.cancel)?;
    scratch.put_back(&side::everything(repo, commit, changed)?)?;
    if let Some(only) = &mut only {
        only.retain(|it| scratch.root().join(it).exists());
        if only.is_empty() {
            return Ok(None);
        }
    }
    let place = (scratch.root(), &scratch.env()[..]);
    Ok(watch
        .run(suite, Phase::Recalling, place, only.as_deref())
        .ok())
}
