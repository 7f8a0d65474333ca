//! Looks a test up in each run of a suite.

use std::cell::OnceCell;

use super::judge::Evidence;
use super::junit::{self, ByName};
use super::replay::{Replay, Replayed, rows};
use super::runner::{Results, Row, Verdict};
use crate::guard::{BoundTest, Declared};

pub(super) struct Runs<'a> {
    replay: Option<&'a Replay>,
    /// Today's run, the replay, its second try and the control, where each gave results.
    all: [Option<(&'a Results, OnceCell<ByName<'a>>)>; 4],
}

impl<'a> Runs<'a> {
    pub(super) fn of(today: &'a Results, replay: Option<&'a Replay>) -> Self {
        let runs = replay.map_or([None; 3], |it| {
            [Some(&it.first), it.second.as_ref(), it.control.as_ref()]
        });
        let [first, second, control] = runs.map(|it| it?.as_ref().ok());
        let all = [Some(today), first, second, control].map(|it| Some((it?, OnceCell::new())));
        Self { replay, all }
    }

    fn by_name(&self, results: &Results) -> Option<&ByName<'a>> {
        let (results, named) = self
            .all
            .iter()
            .flatten()
            .find(|it| std::ptr::eq(it.0, results))?;
        Some(named.get_or_init(|| junit::by_name(results)))
    }

    /// The tests of a suite that no parser reads.
    pub(super) fn reported(&self) -> Vec<BoundTest> {
        let named = |index: usize| self.by_name(self.all[index].as_ref()?.0);
        let none = ByName::new();
        junit::tests(
            named(0).unwrap_or(&none),
            named(1).or(named(2)).unwrap_or(&none),
        )
    }

    /// A test without a path goes by the runner's name for it.
    fn rows(&self, results: &'a Results, test: &Declared) -> Vec<&'a Row> {
        match test.path.is_empty() {
            true => (self
                .by_name(results)
                .and_then(|it| it.get(&*test.name))
                .cloned())
            .unwrap_or_default(),
            false => rows(results, test),
        }
    }

    pub(super) fn today(&self, test: &BoundTest) -> Vec<&'a Row> {
        let rows = |it| {
            self.all[0]
                .iter()
                .flat_map(move |today| self.rows(today.0, it))
        };
        test.now.iter().flat_map(rows).collect()
    }

    pub(super) fn evidence(&self, test: &BoundTest, ran_before: bool) -> Evidence<'a> {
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
