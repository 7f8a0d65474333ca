//! The work that was done in this clone: where it started, and what was wrong before.

use std::collections::HashSet;

use super::config::Suite;
use super::project::{suites_at, tested_tree};
use super::recall::run_as_it_was;
use super::reference::Anchors;
use super::replay::{Watch, any_failed, rows};
use super::report::{Report, TestResult};
use super::runner::{self, Verdict};
use crate::Result;
use crate::entry::CommitId;
use crate::guard::{Admit, Changes, Trial, main_branch};
use crate::ledger::{Ledger, Reader};
use crate::repo::{Checkout, Filters};

/// The work tree, and its suites.
pub(crate) struct Work<'l> {
    ledger: &'l Ledger,
    suites: Vec<Suite>,
    /// None before anything was added.
    pub checkout: Option<Checkout>,
}

/// Where the work started.
pub(crate) struct Start {
    /// None before the first commit.
    pub commit: Option<CommitId>,
    /// Whether the work tree is that commit's, or has a passing receipt for each suite.
    pub is_settled: bool,
}

impl<'l> Work<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Result<Self> {
        let suites = suites_at(&ledger.repo, None)?;
        let checkout = tested_tree(&ledger.repo, &suites, Filters::Run)?.map(|(it, _)| it);
        Ok(Self {
            ledger,
            suites,
            checkout,
        })
    }

    pub(crate) fn has_suites(&self) -> bool {
        !self.suites.is_empty()
    }

    /// The newest ancestor of HEAD that main has, that passed each suite, or that is `known`.
    pub(crate) fn start(&self, known: Option<CommitId>) -> Result<Start> {
        let (ledger, head) = (self.ledger, self.ledger.repo.resolve("HEAD")?);
        let anchors = Anchors::read(ledger, &Reader::of(ledger).state()?, head, None)?;
        let fork = match main_branch(ledger)?.and_then(|it| it.1).zip(head) {
            Some((main, head)) => ledger.repo.merge_base(main, head)?,
            None => None,
        };
        let each = self.suites.iter().map(|it| anchors.newest(Some(&it.name)));
        let passed =
            (each.collect::<Option<Vec<_>>>()).and_then(|it| anchors.oldest(it.into_iter()));
        let commit = anchors
            .nearest([fork, passed, known].into_iter().flatten())
            .or(head);
        let is_settled = self.checkout.as_ref().is_none_or(|now| {
            let has_passed = |it: &Suite| anchors.has_passed(&it.name, &now.tree);
            now.commit.is_some() && now.commit == commit
                || self.has_suites() && self.suites.iter().all(has_passed)
        });
        Ok(Start { commit, is_settled })
    }

    /// Those of `names` that fail in `report`, and fail at `start` too.
    pub(crate) fn failed_at(
        &self,
        start: CommitId,
        report: &Report,
        names: &HashSet<&str>,
        watch: Watch<'_>,
    ) -> Result<HashSet<String>> {
        let (repo, mut found) = (&self.ledger.repo, HashSet::new());
        let none = Default::default();
        for suite in &self.suites {
            let reports = report.suites.iter().filter(|it| it.name == suite.name);
            let failed =
                Vec::from_iter(reports.flat_map(|it| &it.tests).filter(|it| {
                    it.result == TestResult::Failed && names.contains(it.name.as_str())
                }));
            if failed.is_empty() {
                continue;
            }
            let only: Option<Vec<_>> = failed.iter().map(|it| it.path.clone()).collect();
            let declared =
                Trial::of(self.ledger, &none, None)?.declared_at(start, only.iter().flatten())?;
            let changed = repo.changed_paths(start, None)?;
            let Some(then) = run_as_it_was(repo, suite, (start, &changed), only, watch)? else {
                continue;
            };
            let by_runner = then.rows.iter().filter(|it| it.verdict == Verdict::Failed);
            found.extend(by_runner.map(|it| it.test.clone()));
            let declared = declared
                .into_iter()
                .filter(|it| any_failed(&rows(&then, it)));
            found.extend(declared.map(|it| it.name));
        }
        Ok(found)
    }

    /// Binds the committed tests that a suite runs. Without a suite, that is all of them.
    pub(crate) fn bind_committed(&self) -> Result<Changes> {
        let state = Reader::of(self.ledger).state()?;
        let reads =
            |path: &str| !self.has_suites() || self.suites.iter().any(|it| runner::reads(it, path));
        Trial::of(self.ledger, &state.bindings, None)?.bind_new(reads, Admit::Committed)
    }
}
