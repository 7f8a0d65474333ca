//! What a replay did.

use serde::Serialize;

use crate::entry::Seq;

/// What became of the unpublished entries.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// The entries that have another seq now.
    pub moved: Vec<Moved>,
    /// The entries that were not said again.
    pub dropped: Vec<Dropped>,
    /// The ref that keeps them all as they were.
    pub backup: Option<String>,
}

/// A run of entries that moved together.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// The old seq of the first.
    pub from: Seq,
    /// Its new seq.
    pub to: Seq,
    /// How many there are.
    pub count: u64,
}

/// An entry that a replay left behind.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    /// Its old seq.
    pub seq: Seq,
    /// Why.
    pub why: String,
}

impl Replay {
    pub(super) fn note_move(&mut self, from: Seq, to: Seq) {
        match self.moved.last_mut() {
            Some(run) if (run.from + run.count, run.to + run.count) == (from, to) => run.count += 1,
            _ => self.moved.push(Moved { from, to, count: 1 }),
        }
    }

    /// This replay and then `next`, told as one.
    pub(crate) fn then(self, next: Self) -> Self {
        if next.backup.is_none() {
            return self;
        }
        let original = |seq: Seq| {
            let run = self
                .moved
                .iter()
                .find(|run| (run.to..run.to + run.count).contains(&seq));
            run.map_or(seq, |run| seq - run.to + run.from)
        };
        let mut both = Self {
            moved: Vec::new(),
            dropped: self.dropped.clone(),
            backup: self.backup.clone().or(next.backup),
        };
        both.dropped
            .extend(next.dropped.into_iter().map(|gone| Dropped {
                seq: original(gone.seq),
                ..gone
            }));
        for run in next.moved {
            (0..run.count)
                .for_each(|offset| both.note_move(original(run.from + offset), run.to + offset));
        }
        both
    }
}
