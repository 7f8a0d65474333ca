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
    /// Tests that do not run today, on the reference's own code.
    Recalling,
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
    /// What failed at first, and belongs to no test that can be bound.
    pub strays: BTreeSet<String>,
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

/// What a replay is for.
pub(super) struct Questions<'a> {
    /// The bound tests whose failure would be news: as they were, and as they are.
    pub tests: Vec<(&'a Declared, &'a [Declared])>,
    /// The failures of a run that belong to no test that can be bound, by name.
    pub strays: &'a dyn Fn(&Results) -> Result<BTreeSet<String>>,
}

impl Replay {
    pub(super) fn of(
        repo: &Repo,
        suite: &Suite,
        difference: &Difference,
        questions: &Questions<'_>,
        watch: Watch<'_>,
    ) -> Result<Option<Self>> {
        let whole = difference
            .only
            .as_deref()
            .filter(|_| suite.runner != Runner::Junit);
        if difference.paths.is_empty() || whole.is_some_and(<[_]>::is_empty) {
            return Ok(None);
        }
        let only = whole.map(|it| BTreeSet::from_iter(it.iter().cloned()));
        let is_in = |old: &Declared| only.as_ref().is_none_or(|it| it.contains(&old.path));
        let mut scratch = Scratch::of(repo, suite, watch.cancel)?;
        scratch.put_back(difference)?;
        let first = watch.run(
            suite,
            Phase::Replaying,
            (scratch.root(), &scratch.env()),
            whole,
        );
        let fails = |run: &Run, test: &Declared| {
            run.as_ref().map_or(true, |it| any_failed(&rows(it, test)))
        };
        let mut failed = Vec::from_iter(
            questions
                .tests
                .iter()
                .filter(|(old, _)| is_in(old) && fails(&first, old)),
        );
        let strays = first
            .as_ref()
            .map_or(Ok(BTreeSet::new()), questions.strays)?;
        let has_strays = |run: &Run| match run {
            Ok(run) => (run.rows.iter())
                .any(|it| it.verdict == Verdict::Failed && strays.contains(&it.test)),
            Err(_) => true,
        };
        let (mut second, mut control) = (None, None);
        if (!failed.is_empty() || has_strays(&first)) && !watch.cancel.is_cancelled() {
            // A few files are quicker, but a test may depend on the others. So only the
            // answer that was expected is taken from them.
            let narrowly = |scratch: &Scratch,
                            phase,
                            few: Vec<String>,
                            all: Option<&[String]>,
                            is_expected: &dyn Fn(&Run) -> bool| {
                let place = (scratch.root(), &scratch.env()[..]);
                let is_narrower = !few.is_empty() && strays.is_empty() && all != Some(&few);
                let run = is_narrower.then(|| watch.run(suite, phase, place, Some(&few)));
                run.filter(is_expected)
                    .unwrap_or_else(|| watch.run(suite, phase, place, all))
            };
            if !first.as_ref().is_err_and(|it| it.is_timeout) {
                let old = || failed.iter().map(|(old, _)| *old);
                let run = narrowly(&scratch, Phase::Retrying, files(old()), whole, &|run| {
                    old().all(|it| fails(run, it))
                });
                failed.retain(|(old, _)| fails(&run, old));
                second = Some(run);
            }
            if !failed.is_empty() || has_strays(second.as_ref().unwrap_or(&first)) {
                scratch.restore(difference)?;
                let new = || failed.iter().flat_map(|(_, new)| *new);
                control = Some(narrowly(
                    &scratch,
                    Phase::Controlling,
                    files(new()),
                    None,
                    &|run| !new().any(|it| fails(run, it)),
                ));
            }
        }
        Ok(Some(Self {
            only,
            first,
            second,
            control,
            strays,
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

pub(super) fn files<'a>(tests: impl Iterator<Item = &'a Declared>) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(tests.map(|it| it.path.clone())))
}
