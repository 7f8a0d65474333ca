//! Inspects a long chain on every core.
//!
//! Following parents is serial, but it can start anywhere. So commits sampled
//! from the pack indexes serve as *starts*, and threads walk from each start
//! to the next. The audit then joins these stretches by commit id as its own
//! walk reaches them. A stretch is exactly what that walk would have produced,
//! and one that it never reaches is never used.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::chain::{Step, examine, inspect};
use crate::entry::act::Act;
use crate::entry::commit::Dialect;
use crate::entry::{CommitId, Seq};
use crate::ledger::Ledger;
use crate::ledger::history::{History, parent_of};
use crate::repo::Objects;
use crate::{Progress, Result};

const MOST_THREADS: usize = 8;
const MOST_SAMPLES: u64 = 4096;

/// When threads are worth starting, and how finely to divide the work.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// How many commits are read one by one first.
    pub alone: u64,
    /// About how many commits make a stretch.
    pub stretch: u64,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            alone: 1200,
            stretch: 512,
        }
    }
}

/// The steps from a start back, newest first.
pub(super) struct Stretch {
    pub steps: Vec<Step>,
    /// Its oldest commit.
    pub last: CommitId,
    /// That commit's parent.
    pub next: Option<CommitId>,
}

/// Reads stretches ahead of an audit.
pub(super) struct Stretches<'l>(pub &'l Ledger);

impl Stretches<'_> {
    /// Stretches of the chain at and below the seq `top`. None passes a commit of
    /// `borders`, and none starts below the newest of `floors`.
    pub(super) fn sampled(
        &self,
        top: Seq,
        borders: &[CommitId],
        floors: &[CommitId],
        pace: Pace,
    ) -> Result<HashMap<CommitId, Stretch>> {
        let mut floor = 0;
        for &commit in floors {
            floor = floor.max(
                History::of(self.0)
                    .entry_at(commit)?
                    .map(|entry| entry.seq())
                    .filter(|&seq| seq <= top)
                    .unwrap_or(0),
            );
        }

        let (dialect, mut objects) = (self.0.repo.dialect(), self.0.repo.objects()?);
        // Beside a large code history most samples are not entries, so their number is capped.
        let samples = ((top - floor) / (pace.stretch / 16).max(1)).min(MOST_SAMPLES);
        let mut starts = Vec::new();
        for commit in objects.sample(samples as usize, pace.stretch as usize) {
            let seq = objects
                .packed_commit(commit)
                .and_then(|bytes| inspect(commit, bytes, dialect).step.seq());
            starts.extend(
                seq.filter(|seq| (floor + 1..=top).contains(seq))
                    .map(|seq| (seq, commit)),
            );
        }
        // Neighbours in history share delta bases and pages.
        starts.sort_unstable_by(|a, b| b.cmp(a));
        starts.dedup();

        let starts = starts.into_iter().map(|(_, commit)| commit).collect();
        Ok(self.walk_from(starts, &[borders, floors].concat(), objects))
    }

    /// Stretches of a signed chain. The starts come from following the parents, which
    /// costs little beside checking signatures, and also works for loose commits.
    pub(super) fn signed(
        &self,
        top: CommitId,
        borders: &[CommitId],
        floors: &[CommitId],
    ) -> Result<HashMap<CommitId, Stretch>> {
        const LENGTH: usize = 32;
        let (mut walk, mut starts, mut passed) = (History::of(self.0).walk(top)?, Vec::new(), 0);
        while let Some((commit, _)) = walk
            .read_next()?
            .filter(|(commit, _)| !floors.contains(commit))
        {
            starts.extend(Some(commit).filter(|_| passed % LENGTH == 0));
            passed += 1;
        }
        Ok(self.walk_from(starts, &[borders, floors].concat(), self.0.repo.objects()?))
    }

    fn walk_from(
        &self,
        starts: Vec<CommitId>,
        borders: &[CommitId],
        objects: Objects,
    ) -> HashMap<CommitId, Stretch> {
        let threads = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MOST_THREADS);
        let dialect = self.0.repo.dialect();
        let work = Work {
            ends: starts.iter().chain(borders).copied().collect(),
            starts,
            taken: AtomicUsize::new(0),
            dialect,
            progress: &self.0.progress,
        };
        let readers = (1..threads).map(|_| objects.another()).collect::<Vec<_>>();
        std::thread::scope(|scope| {
            let start = |reader| {
                std::thread::Builder::new()
                    .spawn_scoped(scope, || work.run(reader))
                    .ok()
            };
            let others: Vec<_> = readers.into_iter().filter_map(start).collect();
            let ours = work.run(objects);
            // If a thread fails, the audit's own walk reads its stretches.
            others
                .into_iter()
                .flat_map(|thread| thread.join())
                .flatten()
                .chain(ours)
                .collect()
        })
    }
}

struct Work<'a> {
    starts: Vec<CommitId>,
    ends: HashSet<CommitId, crate::repo::IdHashing>,
    taken: AtomicUsize,
    dialect: &'a Dialect,
    progress: &'a Progress,
}

impl Work<'_> {
    fn run(&self, mut objects: Objects) -> Vec<(CommitId, Stretch)> {
        let mut done = Vec::new();
        while let Some(&start) = self.starts.get(self.taken.fetch_add(1, Ordering::Relaxed)) {
            done.extend(
                self.walk(start, &mut objects)
                    .map(|stretch| (start, stretch)),
            );
        }
        done
    }

    /// Reads one stretch. It stops before a commit that cannot be read or that
    /// accepts damage, as only the audit's own walk handles those.
    fn walk(&self, start: CommitId, objects: &mut Objects) -> Option<Stretch> {
        let mut stretch = Stretch {
            steps: Vec::new(),
            last: start,
            next: Some(start),
        };
        let mut count = 0;
        while let Some(commit) = stretch
            .next
            .filter(|next| count == 0 || !self.ends.contains(next))
        {
            let Ok(Ok(bytes)) = objects.commit(commit) else {
                break;
            };
            let step = examine(commit, bytes, self.dialect).step;
            if step.seq().is_none() || matches!(step.act(), Some(Act::DamageAccepted { .. })) {
                break;
            }
            step.join(&mut stretch.steps);
            (stretch.last, stretch.next) = (commit, parent_of(bytes));
            count += 1;
        }
        self.progress.advance(count);
        (count > 0).then_some(stretch)
    }
}
