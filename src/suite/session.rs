//! Chooses each suite's reference, runs the suite, and gathers its rounds into one report.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashSet};

use super::approval::{Approved, Change, changed_suites};
use super::bytecode;
use super::config::{Runner, SUITES_PATH, Suite};
use super::judge::{lines, said};
use super::options::Options;
use super::project::{suites_of_reference, with_blobs};
use super::recall::Recall;
use super::receipt::Tally;
use super::reference::Anchors;
use super::replay::{Phase, Watch, rows};
use super::report::{SuiteReport, TestReport, TestResult};
use super::round::{Judged, Round};
use super::runner::{self, Results, Verdict};
use crate::chain::State;
use crate::entry::CommitId;
use crate::guard::Trial;
use crate::ledger::Ledger;
use crate::repo::Changes;
use crate::text::counted;
use crate::{Error, Result, audit};

/// How many older references are tried for tests that changed before the first.
const MOST_ROUNDS: usize = 5;

pub(super) struct Session<'a> {
    pub ledger: &'a Ledger,
    pub state: &'a State,
    pub trial: &'a Trial<'a>,
    pub anchors: Anchors,
    pub base: Option<CommitId>,
    pub options: &'a Options,
    /// The work tree's files, from before anything ran.
    pub tree: Changes,
    pub watch: Watch<'a>,
}

pub(super) struct Plan {
    pub suite: Suite,
    /// None before the first commit.
    reference: Option<(CommitId, Changes)>,
}

impl Session<'_> {
    fn changes(&self, reference: CommitId) -> Result<Changes> {
        Ok(with_blobs(
            self.ledger.repo.changed_paths(reference, None)?,
            &self.tree,
        ))
    }

    fn change<'c>(&self, reference: CommitId, files: &'c Changes) -> Change<'c> {
        Change {
            reference,
            files,
            spans_commits: self.base.is_none(),
        }
    }

    /// Each suite as its reference has it, so that a change cannot narrow its own check.
    pub(super) fn plans(&self, own: &[Suite], unapproved: &mut Vec<String>) -> Result<Vec<Plan>> {
        let repo = &self.ledger.repo;
        let newest = match self.base.or(self.anchors.newest(None)) {
            None => {
                (self.trial.fork_point()?.or(self.anchors.held_against)).or(self.trial.head()?)
            }
            known => known,
        };
        let Some(newest) = newest else {
            return Ok(Vec::from_iter(own.iter().map(|it| Plan {
                suite: it.clone(),
                reference: None,
            })));
        };
        let at =
            |commit| Ok::<_, Error>((suites_of_reference(repo, commit)?, self.changes(commit)?));
        let mut known = BTreeMap::from([(newest, at(newest)?)]);
        let gone = changed_suites(&known[&newest].0, own)
            .filter(|it| own.iter().all(|own| own.name != it.name));
        let names = Vec::from_iter(own.iter().chain(gone).map(|it| it.name.clone()));
        let mut plans = Vec::new();
        for name in names {
            let reference = self
                .base
                .or(self.anchors.newest(Some(&name)))
                .unwrap_or(newest);
            let (suites, files) = &*match known.entry(reference) {
                Entry::Occupied(it) => it.into_mut(),
                Entry::Vacant(it) => it.insert(at(reference)?),
            };
            let [old, mut suite] =
                [&suites[..], own].map(|all| all.iter().find(|it| it.name == name));
            if old.is_some() && old != suite {
                let approved = Approved::of(repo, self.state, &self.change(reference, files))?;
                if !approved.files.contains_key(SUITES_PATH)
                    || approved.changed_again.contains_key(SUITES_PATH)
                {
                    unapproved.push(name);
                    suite = old;
                }
            }
            plans.extend(suite.map(|suite| Plan {
                suite: suite.clone(),
                reference: Some((reference, files.clone())),
            }));
        }
        Ok(plans)
    }

    pub(super) fn run(&self, plan: &Plan) -> Result<(SuiteReport, Tally)> {
        let suite = &plan.suite;
        let mut report = SuiteReport {
            name: suite.name.clone(),
            runner: suite.runner,
            reference: plan.reference.as_ref().map(|it| it.0),
            changed_files: Vec::new(),
            ran: 0,
            counts: BTreeMap::new(),
            tests: Vec::new(),
            unverified: Vec::new(),
            output: Vec::new(),
            notes: Vec::new(),
            receipt_seq: None,
        };
        let declared = self.trial.declared(|path| runner::reads(suite, path))?;
        let root = self.ledger.repo.work_tree().unwrap_or(".".as_ref());
        let env = bytecode::distrust(&self.ledger.repo, suite)?;
        let today = match self.watch.run(suite, Phase::Running, (root, &env), None) {
            Ok(results) => results,
            Err(failure) => {
                report.unverified.push(failure.cause);
                report.output = Vec::from_iter(
                    failure
                        .detail
                        .iter()
                        .flat_map(|it| it.lines())
                        .flat_map(lines),
                );
                return Ok((report, Tally::default()));
            }
        };
        report.ran = today
            .rows
            .iter()
            .filter(|it| it.verdict != Verdict::Skipped)
            .count();
        if report.ran == 0 {
            report.unverified.push("no test ran".to_owned());
        }
        match &plan.reference {
            Some((reference, files)) => {
                let judged = self.rounds(suite, &today, &self.change(*reference, files))?;
                (report.tests, report.changed_files, report.notes) =
                    (judged.tests, judged.changed_files, judged.notes);
                let is_called = |path: &&String| {
                    (suite.runner == Runner::Junit || runner::speaks(suite, path))
                        && (path.ends_with(".rs") || !report.changed_files.contains(path))
                };
                let code = files.keys().filter(is_called);
                let cheats =
                    audit::cheats(self.ledger, Some(self.state), (*reference, None), code)?;
                report
                    .tests
                    .extend(cheats.into_iter().map(TestReport::of_cheat));
            }
            None if self.state.bindings.is_empty() => {}
            None => report
                .unverified
                .push("there is no commit to hold the tests against".to_owned()),
        }

        let left_out = self.ledger.repo.left_out_files()?;
        for test in &mut report.tests {
            let is_idle = matches!(test.result, TestResult::Silenced | TestResult::NotRun);
            if is_idle && test.path.as_ref().is_some_and(|it| left_out.contains(it)) {
                test.result = TestResult::Unverified;
                test.why = vec!["its file is outside the sparse checkout".to_owned()];
            }
        }

        let (mut tally, mut told) = (Tally::default(), HashSet::new());
        let reported: HashSet<_> = report
            .tests
            .iter()
            .flat_map(|it| it.successors.iter().chain([&it.name]))
            .cloned()
            .collect();
        let unbound = declared.iter().filter(|it| !reported.contains(&it.name));
        if let (count @ 1.., false) = (unbound.count(), reported.is_empty() || self.options.bind) {
            let tests = counted(count as u64, "test");
            (report.notes).push(format!("nothing guards {tests} until bound"));
        }
        for test in &declared {
            let rows = rows(&today, test);
            if rows.iter().all(|it| it.verdict == Verdict::Skipped) {
                tally.not_run.insert(test.name.clone());
            }
            if reported.contains(&test.name) {
                told.extend(rows.iter().map(|it| &it.test));
            }
        }
        for row in today.rows.iter().filter(|it| it.verdict == Verdict::Failed) {
            if !reported.contains(&row.test) && told.insert(&row.test) {
                let path = row
                    .test
                    .split("::")
                    .next()
                    .filter(|it| self.tree.contains_key(*it));
                report.tests.push(TestReport {
                    path: path.map(str::to_owned),
                    output: said(&[row], Verdict::Failed),
                    ..TestReport::new(&row.test, TestResult::Failed)
                });
            }
        }
        if suite.runner == Runner::Junit {
            let idle = report
                .tests
                .iter()
                .filter(|it| matches!(it.result, TestResult::NotRun | TestResult::Silenced));
            tally.not_run.extend(idle.map(|it| it.name.clone()));
        }
        tally.lines = Vec::from_iter(
            today
                .rows
                .iter()
                .map(|it| format!("{} {}\n", serde_json::json!(it.verdict), it.test)),
        );
        tally.lines.sort();
        report.tests.sort_by_key(|it| it.result);
        for test in &report.tests {
            *report.counts.entry(test.result).or_default() += 1;
        }
        Ok((report, tally))
    }

    /// One round judges all tests, unless some changed before the reference.
    fn rounds(&self, suite: &Suite, today: &Results, change: &Change<'_>) -> Result<Judged> {
        let round = Round {
            recall: Recall {
                repo: &self.ledger.repo,
                trial: self.trial,
                suite,
                anchors: &self.anchors,
                env: self.options.env.as_deref(),
                watch: self.watch,
            },
            state: self.state,
            today,
            has_base: self.base.is_some(),
        };
        let mut judged = round.against(change, None, round.has_base)?;
        let again = |judged: &mut Judged, commit, only: Option<HashSet<String>>, trusts| {
            let more = round.against(
                &self.change(commit, &self.changes(commit)?),
                only.as_ref(),
                trusts,
            )?;
            let mut reports: BTreeMap<_, _> = more
                .tests
                .into_iter()
                .map(|it| (it.name.clone(), it))
                .collect();
            let earlier = &mut judged.earlier;
            judged.tests.retain_mut(|test| {
                let is_asked = only.as_ref().is_some_and(|it| it.contains(&test.name));
                match reports.remove(&test.name) {
                    _ if more.earlier.contains(&test.name) => {}
                    Some(report)
                        if earlier.remove(&test.name) || report.outcome() > test.outcome() =>
                    {
                        *test = report
                    }
                    // The branch is older than the test.
                    None if is_asked => return !earlier.remove(&test.name),
                    _ => {}
                }
                true
            });
            judged.changed_files.extend(more.changed_files);
            Ok::<_, Error>(())
        };
        for commit in std::mem::take(&mut judged.revisit) {
            again(&mut judged, commit, None, false)?;
        }
        let newer = std::mem::take(&mut judged.newer);
        if !newer.is_empty() && self.base.is_none() {
            for commit in self.anchors.merged(&suite.name) {
                again(&mut judged, commit, Some(newer.clone()), false)?;
            }
        }
        let mut last = self.trial.last_as_bound(&judged.earlier)?;
        for _ in 0..MOST_ROUNDS {
            let Some(commit) = self.anchors.oldest(last.values().copied()) else {
                break;
            };
            again(
                &mut judged,
                commit,
                Some(last.keys().cloned().collect()),
                false,
            )?;
            last.retain(|name, it| *it != commit && judged.earlier.contains(name));
        }
        // On a branch, the rest may have been bound on main after the branch left it.
        if !judged.earlier.is_empty()
            && let Some(fork) = self.trial.fork_point()?
        {
            let rest = judged.earlier.clone();
            again(&mut judged, fork, Some(rest), true)?;
        }
        judged.changed_files.sort();
        judged.changed_files.dedup();
        Ok(judged)
    }
}
