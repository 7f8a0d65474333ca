//! `test`: verifies the ledger, runs the chosen suites, and records what they gave.

use super::config::SUITES_PATH;
use super::options::Options;
use super::project::{suites_at, tested_tree};
use super::record::Recording;
use super::reference::Anchors;
use super::replay::Watch;
use super::report::{Report, SuiteReport, TestReport};
use super::runner;
use super::session::{Plan, Session};
use crate::guard::{BindingsReport, Scope, Trial, verify};
use crate::ledger::Ledger;
use crate::repo::{Changes, Filters};
use crate::text::{excerpt, nearest};
use crate::{Error, ErrorKind, Hint, Outcome, Result};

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
    let fork = options.base.is_none().then(|| trial.fork_point());
    let fork = fork.transpose()?.flatten();
    let mut session = Session {
        ledger,
        state: &state,
        trial: &trial,
        anchors: Anchors::read(ledger, &state, trial.head()?, fork)?,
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
    let is_open = |it: &&TestReport| it.result.needs_approval() && it.outcome() == Outcome::Finding;
    let first = |suite: &SuiteReport| {
        let mut open = suite.tests.iter().filter(is_open);
        Some(Hint::ApproveFindings {
            name: open.next()?.name.clone(),
            // Without a name, only changes to the test side are approved.
            base: (options.base.clone())
                .or_else(|| open.next().and(suite.reference).map(|it| it.short()))
                .filter(|_| !suite.changed_files.is_empty()),
        })
    };
    let of_suites = report
        .changed_suites
        .first()
        .map(|_| Hint::ApproveFindings {
            name: SUITES_PATH.to_owned(),
            base: options.base.clone(),
        });
    let is_unbound = |it: &SuiteReport| it.ran > 0 && it.tests.is_empty() && !options.bind;
    let bind = report
        .suites
        .iter()
        .any(is_unbound)
        .then_some(Hint::BindTests);
    report
        .suites
        .iter()
        .find_map(first)
        .or(of_suites)
        .into_iter()
        .chain(bind)
        .collect()
}
