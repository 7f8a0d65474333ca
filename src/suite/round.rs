//! Holds a suite's results against one reference.

use std::collections::{BTreeSet, HashSet};

use super::approval::{Approved, Change};
use super::config::{Runner, Suite};
use super::judge::{Evidence, judge};
use super::junit::{self, ByName};
use super::reference::Anchor;
use super::replay::{Replay, Replayed, Watch, any_failed, rows};
use super::report::{TestReport, TestResult};
use super::runner::{self, Results, Row, Verdict};
use super::side;
use crate::Result;
use crate::chain::State;
use crate::entry::CommitId;
use crate::guard::{BoundTest, Since, Trial};
use crate::repo::{Changes, Repo};
use crate::text::counted;

/// Each of `paths`, with its blob in `tree`.
pub(super) fn with_blobs(paths: Vec<String>, tree: &Changes) -> Changes {
    let with_blob = |path: String| {
        let blob = tree.get(&path).cloned().flatten();
        (path, blob)
    };
    paths.into_iter().map(with_blob).collect()
}

/// A suite that has been run in the work tree.
pub(super) struct Round<'a> {
    pub repo: &'a Repo,
    pub state: &'a State,
    pub trial: &'a Trial<'a>,
    pub suite: &'a Suite,
    pub today: &'a Results,
    pub last_receipt: Option<&'a Anchor>,
    pub has_base: bool,
    pub watch: Watch<'a>,
}

#[derive(Default)]
pub(super) struct Judged {
    pub tests: Vec<TestReport>,
    pub changed_files: Vec<String>,
    /// Tests that changed before the reference, and need an older one.
    pub earlier: HashSet<String>,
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
        let (suite, reference) = (self.suite, change.reference);
        let mut approved = Approved::of(self.repo, self.state, change)?;
        // An approved file becomes part of the reference. It must not carry an unapproved test in.
        let unsettled: HashSet<_> = self.trial.unsettled().map(|(_, path)| path).collect();
        let (has_changed_again, mut judged) = (&approved.changed_again, Judged::default());
        approved
            .files
            .retain(|path, _| !unsettled.contains(&**path) || has_changed_again.contains_key(path));
        let changed = Vec::from_iter(
            change
                .files
                .keys()
                .filter(|it| !approved.files.contains_key(*it))
                .cloned(),
        );
        let difference = side::difference(self.repo, suite, reference, &changed)?;
        let matter = if difference.paths.is_empty() {
            &[][..]
        } else {
            &changed
        };
        let reads = |name: &str, path: &str| {
            runner::reads(suite, path) && only.is_none_or(|it| it.contains(name))
        };
        let mut tests = self.trial.compare(reference, matter, trusts, reads)?;
        tests.retain(|it| !(it.since == Since::Same && it.before.is_none() && it.now.is_empty()));
        for test in &mut tests {
            if matches!(test.since, Since::Changed { .. })
                && approved.changed_again.contains_key(&test.path)
            {
                test.since = Since::Earlier;
            }
        }

        let is_open = |it: &&BoundTest| {
            matches!(it.since, Since::Same | Since::Changed { .. })
                && !any_failed(&self.rows_today(it))
        };
        let open = tests
            .iter()
            .filter(is_open)
            .filter_map(|it| Some((it.before.as_ref()?, &it.now[..])));
        let replay = Replay::of(
            self.repo,
            suite,
            &difference,
            &Vec::from_iter(open),
            self.watch,
        )?;
        let runs = Runs::of(self, replay.as_ref());
        if suite.runner == Runner::Junit {
            let then = runs.named.iter().skip(1).take(2).find(|it| !it.is_empty());
            tests = junit::tests(&runs.named[0], then.unwrap_or(&ByName::new()));
        }
        // What an approved file keeps from running was meant.
        let remembered = self.last_receipt.filter(|_| approved.files.is_empty());
        let ran_before = self.ran_before(remembered, &tests, &runs)?;
        let mut flaky = 0;
        for test in &tests {
            let evidence = runs.evidence(test, ran_before.contains(&test.name));
            flaky += u64::from(matches!(evidence.replayed, Replayed::Flaky(_)));
            let mut report = judge(test, &evidence);
            if report.result.needs_approval() && test.since == Since::Same {
                let paths = Vec::from_iter(difference.paths.iter());
                let own = paths.iter().any(|it| **it == test.path);
                let needs_all = self.has_base && (own || difference.only.is_none());
                report.approval =
                    approved.of_test(&test.name, &paths, needs_all, remembered.map(|it| it.seq));
            }
            if test.since == Since::Earlier && report.result != TestResult::Failed {
                judged.earlier.insert(test.name.clone());
            }
            judged.tests.push(report);
        }
        if suite.runner == Runner::Junit && replay.is_none() {
            judged
                .tests
                .extend(remembered.and_then(|it| self.lost_count(it, &judged.tests, &approved)));
        }
        if flaky > 0 {
            judged.notes.push(format!(
                "{} failed in the replay, and then passed",
                counted(flaky, "test")
            ));
        }
        if let Some(seq) = approved.files.values().max() {
            let files = counted(approved.files.len() as u64, "changed file");
            judged
                .notes
                .push(format!("took {files} as approved at seq {seq}"));
        }
        judged.revisit = approved.changed_again.into_values().collect();
        judged.changed_files = difference.paths;
        Ok(judged)
    }

    fn rows_today(&self, test: &BoundTest) -> Vec<&Row> {
        test.now
            .iter()
            .flat_map(|it| rows(self.today, it))
            .collect()
    }

    /// Of the tests that do not run today, those that ran for the receipt.
    fn ran_before(
        &self,
        anchor: Option<&Anchor>,
        tests: &[BoundTest],
        runs: &Runs<'_>,
    ) -> Result<HashSet<String>> {
        let Some(anchor) = anchor else {
            return Ok(HashSet::new());
        };
        let is_idle = |it: &&BoundTest| {
            runs.today(it)
                .iter()
                .all(|row| row.verdict == Verdict::Skipped)
        };
        let idle = tests
            .iter()
            .filter(is_idle)
            .filter_map(|it| Some((&it.name, it.before.as_ref()?)));
        let idle =
            Vec::from_iter(idle.filter(|(_, it)| !anchor.receipt.not_run.contains(&it.name)));
        if self.suite.runner == Runner::Junit {
            // With other test files it may be new, and then the replay decides.
            let known = idle.into_iter().filter(|_| runs.replay.is_none());
            return Ok(known.map(|(name, _)| name.clone()).collect());
        }
        let had = self
            .trial
            .had(anchor.commit, &Vec::from_iter(idle.iter().map(|it| it.1)))?;
        let known = idle.iter().filter(|(_, it)| had.contains(it.name.as_str()));
        Ok(known.map(|(name, _)| (*name).clone()).collect())
    }

    /// A receipt does not name the tests that passed, but it counts them.
    fn lost_count(
        &self,
        anchor: &Anchor,
        tests: &[TestReport],
        approved: &Approved<'_>,
    ) -> Option<TestReport> {
        let passed = *anchor.receipt.counts.get(TestResult::Passed.word())?;
        let listed = tests
            .iter()
            .filter(|it| it.result != TestResult::NotRun)
            .count();
        let name = format!("{}::*", self.suite.name);
        (listed < passed && !self.has_newer_tests(anchor)).then(|| TestReport {
            why: vec![format!(
                "{} used to pass, and now the reports list {listed}",
                counted(passed as u64, "test")
            )],
            approval: approved.of_test(&name, &[], false, Some(anchor.seq)),
            ..TestReport::new(&name, TestResult::Silenced)
        })
    }

    fn has_newer_tests(&self, anchor: &Anchor) -> bool {
        let changed = self
            .repo
            .changed_paths(anchor.commit, None)
            .unwrap_or_default();
        changed.iter().any(|path| side::may_hold(self.suite, path))
    }
}

/// Looks a test up in each run.
struct Runs<'a> {
    today: &'a Results,
    replay: Option<&'a Replay>,
    /// For a `junit` suite: today's run, the replay, its second try and the control.
    named: Vec<ByName<'a>>,
}

impl<'a> Runs<'a> {
    fn of(round: &Round<'a>, replay: Option<&'a Replay>) -> Self {
        let mut runs = Self {
            today: round.today,
            replay,
            named: Vec::new(),
        };
        if round.suite.runner == Runner::Junit {
            runs.named = runs
                .all()
                .map(|it| it.map(junit::by_name).unwrap_or_default())
                .into();
        }
        runs
    }

    fn all(&self) -> [Option<&'a Results>; 4] {
        let [first, second, control] = self.replay.map_or([None; 3], |it| {
            [Some(&it.first), it.second.as_ref(), it.control.as_ref()]
        });
        let [first, second, control] = [first, second, control].map(|it| it?.as_ref().ok());
        [Some(self.today), first, second, control]
    }

    fn rows(&self, results: &'a Results, test: &crate::guard::Declared) -> Vec<&'a Row> {
        let which = self
            .all()
            .iter()
            .position(|it| it.is_some_and(|it| std::ptr::eq(it, results)));
        match which.and_then(|index| self.named.get(index)) {
            Some(named) => named.get(&*test.name).cloned().unwrap_or_default(),
            None => rows(results, test),
        }
    }

    fn today(&self, test: &BoundTest) -> Vec<&'a Row> {
        test.now
            .iter()
            .flat_map(|it| self.rows(self.today, it))
            .collect()
    }

    fn evidence(&self, test: &BoundTest, ran_before: bool) -> Evidence<'a> {
        let replayed = match self.replay.zip(test.before.as_ref()) {
            Some((replay, old)) => replay
                .says(Some(&*old.path).filter(|it| !it.is_empty()), |it| {
                    self.rows(it, old)
                }),
            None => Replayed::Needless,
        };
        let copy_fault = match self.replay.and_then(|it| it.control.as_ref()) {
            Some(Err(failure)) => Some((
                format!("today's tests do not finish in the scratch copy either: {}", failure.cause),
                failure.detail.clone().unwrap_or_default(),
            )),
            Some(Ok(control)) => (test.now.iter().flat_map(|it| self.rows(control, it)))
                .find(|row| row.verdict == Verdict::Failed)
                .map(|row| ("it fails in the scratch copy, as it was and as it is, so the copy is at fault".to_owned(), row.message.clone())),
            None => None,
        };
        Evidence {
            today: self.today(test),
            replayed,
            copy_fault,
            ran_before,
        }
    }
}
