//! `test`: verifies the ledger, chooses the suites and their references, and runs them.

use std::collections::{BTreeMap, HashSet};

use super::approval::{Approved, Change, changed_suites};
use super::config::{Runner, SUITES_PATH, Suite};
use super::judge::{lines, said};
use super::options::Options;
use super::project::{suites_at, suites_of_reference, tested_tree};
use super::receipt::Tally;
use super::record::Recording;
use super::reference::Anchors;
use super::replay::{Phase, Watch, rows};
use super::report::{Report, SuiteReport, TestReport, TestResult};
use super::round::{Judged, Round, with_blobs};
use super::runner::{self, Results, Verdict};
use crate::chain::State;
use crate::entry::CommitId;
use crate::guard::{BindingsReport, Scope, Trial, verify};
use crate::ledger::Ledger;
use crate::repo::{Changes, Filters};
use crate::text::{excerpt, nearest};
use crate::{Error, ErrorKind, Hint, Outcome, Result};

/// How many older references are tried for tests that changed before the first.
const MOST_ROUNDS: usize = 5;

/// Runs the suites. The second result says whether all that `options` asks for was
/// recorded: a ledger that cannot be written must not hide what was found.
pub fn test(ledger: &Ledger, options: &Options, watch: Watch<'_>) -> Result<(Report, Result<()>)> {
    let scope = Scope {
        rev: None,
        base: options.base.clone(),
    };
    let verifying = verify::Options {
        scope: scope.clone(),
        ..Default::default()
    };
    let mut report = Report {
        chain: verify::chain(ledger, &verifying, None)?,
        guards: BindingsReport::of_none(),
        changed_suites: Vec::new(),
        suites: Vec::new(),
        bound: None,
        hints: Vec::new(),
    };
    let Some(state) = report.chain.state.clone().filter(|_| report.chain.ok) else {
        return Ok((report, Ok(())));
    };
    if ledger.repo.work_tree().is_none() {
        return Err(
            Error::input("a bare repository has no files to test").with_hint("run this in a clone")
        );
    }
    let trial = Trial::of(ledger, &state.bindings, None)?;
    let mut session = Session {
        ledger,
        state: &state,
        trial: &trial,
        anchors: Anchors::read(ledger, &state, trial.head()?)?,
        base: options
            .base
            .as_deref()
            .map(|it| trial.merge_base(it))
            .transpose()?,
        options,
        tree: Changes::new(),
        watch,
    };
    if session.base.is_none() {
        session.anchors.ensure_in_reach(ledger)?;
    }
    let own = suites_at(&ledger.repo, None)?;
    let (checkout, tree) = tested_tree(&ledger.repo, &own, Filters::Run)?.unzip();
    session.tree = tree.unwrap_or_default();
    let mut plans = session.plans(&own, &mut report.changed_suites)?;
    report.guards = trial.strict(
        |path| plans.iter().any(|it| runner::reads(&it.suite, path)),
        &scope,
    )?;
    choose(&mut plans, &options.suites)?;
    let mut tallies = Vec::new();
    for plan in &plans {
        let (suite, tally) = session.run(plan)?;
        if watch.cancel.is_cancelled() {
            return Err(Error::new(
                ErrorKind::Unverified,
                "the run was cancelled, and recorded nothing",
            ));
        }
        report.suites.push(suite);
        tallies.push(tally);
    }
    report.hints = hints(&report, options);
    let recording = Recording {
        ledger,
        options,
        checkout,
        tallies,
    };
    let recorded = recording.record(&mut report, &trial, |path| {
        plans.iter().any(|it| runner::reads(&it.suite, path))
    });
    Ok((report, recorded))
}

struct Session<'a> {
    ledger: &'a Ledger,
    state: &'a State,
    trial: &'a Trial<'a>,
    anchors: Anchors,
    base: Option<CommitId>,
    options: &'a Options,
    /// The work tree's files, from before anything ran.
    tree: Changes,
    watch: Watch<'a>,
}

struct Plan {
    suite: Suite,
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
    fn plans(&self, own: &[Suite], unapproved: &mut Vec<String>) -> Result<Vec<Plan>> {
        let repo = &self.ledger.repo;
        let Some(newest) = self
            .base
            .or(self.anchors.newest(None))
            .or(self.trial.head()?)
        else {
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
            if !known.contains_key(&reference) {
                known.insert(reference, at(reference)?);
            }
            let (suites, files) = &known[&reference];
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

    fn run(&self, plan: &Plan) -> Result<(SuiteReport, Tally)> {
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
        let today = match self.watch.run(suite, Phase::Running, (root, &[]), None) {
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
            }
            None if self.state.bindings.is_empty() => {}
            None => report
                .unverified
                .push("there is no commit to hold the tests against".to_owned()),
        }

        let (mut tally, mut told) = (Tally::default(), HashSet::new());
        let reported: HashSet<_> = report
            .tests
            .iter()
            .flat_map(|it| it.successors.iter().chain([&it.name]))
            .cloned()
            .collect();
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
            repo: &self.ledger.repo,
            state: self.state,
            trial: self.trial,
            suite,
            today,
            last_receipt: self
                .anchors
                .last_here(&suite.name, self.options.env.as_deref()),
            has_base: self.base.is_some(),
            watch: self.watch,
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

fn choose(plans: &mut Vec<Plan>, names: &[String]) -> Result<()> {
    if plans.is_empty() {
        return Err(Error::input(format!(
            "there is no suite to run: {SUITES_PATH} names none"
        ))
        .with_hint(Hint::AddSuites));
    }
    let known = Vec::from_iter(plans.iter().map(|it| it.suite.name.as_str()));
    if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
        let hint = match nearest(name, known.iter().copied()) {
            Some(near) => format!("did you mean '{near}'?"),
            None => format!("choose from: {}", known.join(", ")),
        };
        return Err(Error::input(format!(
            "{SUITES_PATH} has no suite '{}'",
            excerpt(name, 80)
        ))
        .with_hint(hint));
    }
    plans.retain(|it| names.is_empty() || names.contains(&it.suite.name));
    Ok(())
}

fn hints(report: &Report, options: &Options) -> Vec<Hint> {
    let tests = report.suites.iter().flat_map(|it| &it.tests);
    let mut open =
        tests.filter(|it| it.result.needs_approval() && it.outcome() == Outcome::Finding);
    let suites = report
        .changed_suites
        .first()
        .map(|_| SUITES_PATH.to_owned());
    let name = open.next().map(|it| it.name.clone()).or(suites);
    let approve = name.map(|name| Hint::ApproveFindings {
        name,
        base: options.base.clone(),
    });
    let is_unbound = |it: &SuiteReport| it.ran > 0 && it.tests.is_empty() && !options.bind;
    approve
        .into_iter()
        .chain(
            report
                .suites
                .iter()
                .any(is_unbound)
                .then_some(Hint::BindTests),
        )
        .collect()
}
