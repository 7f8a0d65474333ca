//! Holds a suite's results against one reference.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::approval::{Approved, Change};
use super::config::{Runner, SUITES_PATH, Suite};
use super::judge::judge;
use super::junit;
use super::recall::Recall;
use super::replay::{Questions, Replay, Replayed, any_failed, rows};
use super::report::{TestReport, TestResult};
use super::runner::{self, Results, Row, Verdict};
use super::runs::Runs;
use super::side::{self, Difference};
use crate::Result;
use crate::chain::State;
use crate::entry::{CommitId, Seq};
use crate::guard::{BoundTest, Since};
use crate::text::counted;

/// A suite that has been run in the work tree.
pub(super) struct Round<'a> {
    pub recall: Recall<'a>,
    pub state: &'a State,
    pub today: &'a Results,
    pub has_base: bool,
}

#[derive(Default)]
pub(super) struct Judged {
    pub tests: Vec<TestReport>,
    pub changed_files: Vec<String>,
    /// Tests that changed before the reference, and need an older one.
    pub earlier: HashSet<String>,
    /// Tests that the reference lacks.
    pub newer: HashSet<String>,
    /// Commits that need a round of their own, as approved files changed again after them.
    pub revisit: BTreeSet<CommitId>,
    pub notes: Vec<String>,
}

impl Round<'_> {
    /// `only` names the tests to judge, if not all. If `trusts`, the reference's versions stand.
    pub(super) fn against(
        &self,
        change: &Change<'_>,
        only: Option<&HashSet<String>>,
        trusts: bool,
    ) -> Result<Judged> {
        let Recall {
            repo,
            trial,
            suite,
            watch,
            ..
        } = self.recall;
        let mut approved = Approved::of(repo, self.state, change)?;
        // An approved file becomes part of the reference. It must not carry an unapproved test in.
        let unsettled: HashMap<_, _> = trial.unsettled().collect();
        let holders: HashSet<_> = unsettled.values().copied().collect();
        let again = &approved.changed_again;
        (approved.files).retain(|path, _| !holders.contains(&**path) || again.contains_key(path));
        let changed = change
            .files
            .keys()
            .filter(|it| !approved.files.contains_key(*it));
        let changed = Vec::from_iter(changed.cloned());
        let mut difference = side::difference(repo, suite, change.reference, &changed)?;
        if !difference.paths.is_empty() {
            // The copy is made after today's run, in which a new test may have written an answer.
            let mut written = repo.changed_paths(change.reference, None)?;
            written.retain(|it| !change.files.contains_key(it));
            difference.also_restore(side::difference(repo, suite, change.reference, &written)?);
        }
        let matter = if difference.paths.is_empty() {
            &[][..]
        } else {
            &changed
        };
        let reads = |name: &str, path: &str| {
            runner::reads(suite, path) && only.is_none_or(|it| it.contains(name))
        };
        let mut tests = trial.compare(change.reference, matter, trusts, reads)?;
        tests.retain(|it| !(it.since == Since::Same && it.before.is_none() && it.now.is_empty()));
        for test in &mut tests {
            self.adjust(test, &approved, &difference);
        }

        let is_junit = suite.runner == Runner::Junit;
        let is_open = |it: &&BoundTest| {
            matches!(it.since, Since::Same | Since::Changed { .. })
                && !it.now.iter().any(|it| any_failed(&rows(self.today, it)))
        };
        let questions = Questions {
            tests: Vec::from_iter(
                (tests.iter().filter(is_open))
                    .filter_map(|it| Some((it.before.as_ref()?, &it.now[..]))),
            ),
            strays: &|results| match only {
                None => self.strays(results, change.reference, &difference),
                Some(_) => Ok(BTreeSet::new()),
            },
        };
        let replay = match tests.is_empty() && !is_junit {
            true => None,
            false => Replay::of(repo, suite, &difference, &questions, watch)?,
        };
        let runs = Runs::of(self.today, replay.as_ref());
        match is_junit {
            true => tests = runs.reported(),
            false => tests.extend(
                replay
                    .iter()
                    .flat_map(|it| &it.strays)
                    .map(|it| junit::unparsed(it, None)),
            ),
        }

        // What an approved file keeps from running was meant.
        let is_meant = |test: &BoundTest| {
            let reaches = |path: &String| *path == test.path || !declares_tests(suite, path);
            approved
                .files
                .keys()
                .any(|it| reaches(it) && side::may_hold(suite, it) || it == SUITES_PATH)
        };
        let is_idle = |test: &&BoundTest| {
            let skips = |rows: &[&Row]| rows.iter().all(|it| it.verdict == Verdict::Skipped);
            matches!(test.since, Since::Same | Since::Changed { .. })
                && !test.now.is_empty()
                && skips(&runs.today(test))
                && !matches!(runs.evidence(test, false).replayed, Replayed::Rows(then) if !skips(&then))
                && !is_meant(test)
        };
        let idle = tests
            .iter()
            .filter(is_idle)
            .filter_map(|it| it.before.as_ref());
        let ran_before = self.recall.ran(idle.collect(), change)?;

        let (mut judged, mut flaky, mut inherited) = (Judged::default(), 0, 0);
        for test in &tests {
            let evidence = runs.evidence(
                test,
                test.before
                    .as_ref()
                    .is_some_and(|it| ran_before.contains(&it.name)),
            );
            flaky += u64::from(matches!(evidence.replayed, Replayed::Flaky(_)));
            inherited +=
                u64::from(test.since == Since::Same && unsettled.contains_key(&*test.name));
            let mut report = judge(test, &evidence);
            if report.result.needs_approval() && test.since == Since::Same {
                report.approval = self.approval_of(test, &approved, &difference);
            }
            if test.since == Since::Earlier && report.result != TestResult::Failed {
                judged.earlier.insert(test.name.clone());
            }
            if test.since == Since::Accepted(None) && test.before.is_none() {
                judged.newer.insert(test.name.clone());
            }
            if is_junit || !test.path.is_empty() || report.result < TestResult::NotRun {
                judged.tests.push(report);
            }
        }
        if is_junit && replay.is_none() && approved.files.is_empty() {
            judged
                .tests
                .extend(self.lost_count(&judged.tests, &approved)?);
        }
        let notes = [
            (
                flaky,
                "test",
                "failed in the replay, and then passed".to_owned(),
            ),
            (
                inherited,
                "test",
                "differed from the ledger at the base already, which this run does not judge"
                    .to_owned(),
            ),
            (
                approved.files.len() as u64,
                "changed file",
                format!(
                    "stood as approved at seq {}",
                    approved.files.values().max().unwrap_or(&0)
                ),
            ),
        ];
        let notes = notes.into_iter().filter(|it| it.0 > 0);
        judged.notes = Vec::from_iter(
            notes.map(|(count, noun, what)| format!("{} {what}", counted(count, noun))),
        );
        judged.revisit = approved.changed_again.into_values().collect();
        judged.changed_files = difference.paths;
        judged.changed_files.extend(
            approved
                .files
                .into_keys()
                .filter(|it| side::may_hold(suite, it)),
        );
        Ok(judged)
    }

    /// Takes account of what the replay will really run for `test`.
    fn adjust(&self, test: &mut BoundTest, approved: &Approved<'_>, difference: &Difference) {
        let is_changed = matches!(test.since, Since::Changed { .. });
        if is_changed && approved.changed_again.contains_key(&test.path) {
            test.since = Since::Earlier;
        }
        // The approval of a test's text does not cover what was done around it afterwards.
        let is_around = |path: &&String| {
            **path != test.path
                && (difference.only.is_none() || !declares_tests(self.recall.suite, path))
        };
        if let (Since::Accepted(Some(_)), Some(now)) = (&test.since, test.now.first()) {
            let around = Vec::from_iter(difference.paths.iter().filter(is_around));
            if !around.is_empty() && approved.files.contains_key(&test.path) {
                (test.since, test.before) = (Since::Same, Some(now.clone()));
            } else if self.has_base && approved.is_outgrown(&test.name, &around) {
                test.since = Since::Changed { from_bound: false };
            }
        }
        if let Some(old) = &mut test.before
            && let Some((_, place)) = difference.moved.iter().find(|(from, _)| *from == old.path)
        {
            (old.name, old.path) = (format!("{place}::{}", old.without_path()), place.clone());
        }
    }

    fn approval_of(
        &self,
        test: &BoundTest,
        approved: &Approved<'_>,
        difference: &Difference,
    ) -> Option<Seq> {
        let paths = Vec::from_iter(&difference.paths);
        let needs_all = self.has_base && (paths.contains(&&test.path) || difference.only.is_none());
        approved.of_test(
            &test.name,
            &paths,
            needs_all,
            self.recall.last_receipt().map(|it| it.seq),
        )
    }

    /// Generated tests and doctests have no binding, but the replay still knows them.
    fn strays(
        &self,
        results: &Results,
        reference: CommitId,
        difference: &Difference,
    ) -> Result<BTreeSet<String>> {
        let failures = |results: &Results| {
            let failed = results
                .rows
                .iter()
                .filter(|it| it.verdict == Verdict::Failed);
            BTreeSet::from_iter(failed.map(|it| it.test.clone()))
        };
        let mut strays = &failures(results) - &failures(self.today);
        if !strays.is_empty() {
            let (trial, reads) = (self.recall.trial, |path: &str| {
                runner::reads(self.recall.suite, path)
            });
            let mut declared = trial
                .declared(|path| reads(path) && !difference.paths.iter().any(|it| it == path))?;
            declared.extend(
                trial.declared_at(reference, difference.paths.iter().filter(|it| reads(it)))?,
            );
            for row in declared.iter().flat_map(|it| rows(results, it)) {
                strays.remove(&row.test);
            }
        }
        Ok(strays)
    }

    /// A receipt does not name the tests that passed, but it counts them.
    fn lost_count(
        &self,
        tests: &[TestReport],
        approved: &Approved<'_>,
    ) -> Result<Option<TestReport>> {
        let Some(anchor) = self.recall.last_receipt() else {
            return Ok(None);
        };
        let passed = anchor
            .receipt
            .counts
            .get(TestResult::Passed.word())
            .map_or(0, |it| *it);
        let listed = tests
            .iter()
            .filter(|it| it.result != TestResult::NotRun)
            .count();
        let name = format!("{}::*", self.recall.suite.name);
        Ok(
            (listed < passed && !self.recall.has_newer_tests(anchor)?).then(|| TestReport {
                why: vec![format!(
                    "{} used to pass, and now the reports list {listed}",
                    counted(passed as u64, "test")
                )],
                approval: approved.of_test(&name, &[], false, Some(anchor.seq)),
                ..TestReport::new(&name, TestResult::Silenced)
            }),
        )
    }
}

fn declares_tests(suite: &Suite, path: &str) -> bool {
    runner::reads(suite, path)
        && crate::syntax::Language::of(path).is_some_and(|it| (it.is_test_path)(path))
}
