//! Runs the reference's test side on today's code, in a scratch copy.

use std::collections::BTreeSet;
use std::path::Path;

use super::config::{Runner, Suite};
use super::runner::{self, Job, Results, Row, Verdict};
use super::scratch::Scratch;
use super::side::Difference;
use crate::guard::Declared;
use crate::process::Failure;
use crate::repo::Repo;
use crate::{Cancel, Progress, Result};

/// What a suite is at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Today's tests, in the work tree.
    Running,
    /// The reference's tests.
    Replaying,
    /// Those of them that failed.
    Retrying,
    /// Today's tests in the scratch copy, to see whether the copy is at fault.
    Controlling,
}

/// How a caller follows a run, and stops it.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// Ends the run.
    pub cancel: &'a Cancel,
    /// Counts finished tests.
    pub progress: &'a Progress,
    /// Is told a suite's name when it starts a phase.
    pub on_phase: &'a dyn Fn(&str, Phase),
}

impl Watch<'_> {
    pub(super) fn run(
        &self,
        suite: &Suite,
        phase: Phase,
        (root, env): (&Path, &[(String, String)]),
        only: Option<&[String]>,
    ) -> Run {
        (self.on_phase)(&suite.name, phase);
        runner::run(&Job {
            suite,
            root,
            only,
            env,
            cancel: self.cancel,
            progress: self.progress,
        })
    }
}

pub(super) type Run = Result<Results, Failure>;

pub(super) struct Replay {
    /// The files that were run. `None` is all.
    only: Option<BTreeSet<String>>,
    pub first: Run,
    pub second: Option<Run>,
    pub control: Option<Run>,
}

/// What the replay says of one test.
pub(super) enum Replayed<'r> {
    /// Nothing that it depends on has changed.
    Needless,
    Rows(Vec<&'r Row>),
    /// It failed, and then passed.
    Flaky(Vec<&'r Row>),
    Crashed(&'r Failure),
}

pub(super) fn rows<'r>(results: &'r Results, test: &Declared) -> Vec<&'r Row> {
    results.rows_of(&test.path, test.without_path(), test.line)
}

pub(super) fn any_failed(rows: &[&Row]) -> bool {
    rows.iter().any(|row| row.verdict == Verdict::Failed)
}

impl Replay {
    /// `tests` are those whose failure would be news: as they were, and as they are.
    pub(super) fn of(
        repo: &Repo,
        suite: &Suite,
        difference: &Difference,
        tests: &[(&Declared, &[Declared])],
        watch: Watch<'_>,
    ) -> Result<Option<Self>> {
        let is_junit = suite.runner == Runner::Junit;
        let only = difference
            .only
            .as_ref()
            .map(|it| BTreeSet::from_iter(it.iter().cloned()));
        let is_in = |old: &Declared| only.as_ref().is_none_or(|it| it.contains(&old.path));
        let tests = Vec::from_iter(tests.iter().filter(|(old, _)| is_in(old)));
        if difference.paths.is_empty() || tests.is_empty() && !is_junit {
            return Ok(None);
        }
        let mut scratch = Scratch::of(repo, suite, watch.cancel)?;
        scratch.put_back(difference)?;
        let run = |scratch: &Scratch, phase, only: Option<&[String]>| {
            watch.run(
                suite,
                phase,
                (scratch.root(), &scratch.env()),
                only.filter(|_| !is_junit),
            )
        };
        let first = run(&scratch, Phase::Replaying, difference.only.as_deref());
        let failing = |run: &Run| {
            let fails = |old| run.as_ref().map_or(true, |it| any_failed(&rows(it, old)));
            let tests = Vec::from_iter(tests.iter().filter(|(old, _)| fails(*old)));
            let any = run.as_ref().map_or(true, |it| {
                it.rows.iter().any(|row| row.verdict == Verdict::Failed)
            });
            (!tests.is_empty() || is_junit && any).then_some(tests)
        };
        let (mut second, mut control) = (None, None);
        if let Some(mut failed) = failing(&first).filter(|_| !watch.cancel.is_cancelled()) {
            let mut is_confirmed = true;
            if !first.as_ref().is_err_and(|it| it.is_timeout) {
                let files = files(failed.iter().map(|(old, _)| *old));
                let again = run(&scratch, Phase::Retrying, Some(&files));
                is_confirmed = failing(&again).is_some();
                failed.retain(|(old, _)| {
                    again.as_ref().map_or(true, |it| any_failed(&rows(it, old)))
                });
                second = Some(again);
            }
            if is_confirmed {
                scratch.restore(difference)?;
                let files = files(failed.iter().flat_map(|(_, new)| *new));
                control = Some(run(
                    &scratch,
                    Phase::Controlling,
                    Some(&files[..]).filter(|it| !it.is_empty()),
                ));
            }
        }
        Ok(Some(Self {
            only,
            first,
            second,
            control,
        }))
    }

    pub(super) fn says<'r>(
        &'r self,
        path: Option<&str>,
        rows: impl Fn(&'r Results) -> Vec<&'r Row>,
    ) -> Replayed<'r> {
        if path
            .zip(self.only.as_ref())
            .is_some_and(|(path, only)| !only.contains(path))
        {
            return Replayed::Needless;
        }
        let second = self
            .second
            .as_ref()
            .and_then(|it| it.as_ref().ok())
            .map(&rows);
        let passes =
            |it: &Vec<&Row>| !any_failed(it) && it.iter().any(|row| row.verdict == Verdict::Passed);
        match (self.first.as_ref().map(&rows), second) {
            (Ok(first), Some(second)) if any_failed(&first) && passes(&second) => {
                Replayed::Flaky(second)
            }
            (Ok(rows), _) | (Err(_), Some(rows)) => Replayed::Rows(rows),
            (Err(failure), None) => Replayed::Crashed(failure),
        }
    }
}

fn files<'a>(tests: impl Iterator<Item = &'a Declared>) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(tests.map(|it| it.path.clone())))
}
