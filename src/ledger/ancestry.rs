//! How two tips relate, along first parents. Seqs can lie, so only ids count.

use std::collections::HashMap;

use super::{CommitId, Ledger};
use crate::Result;

/// Where two histories part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fork {
    /// The newest commit that both hold.
    pub base: Option<CommitId>,
    /// How many commits only the first holds.
    pub ahead: u64,
    /// How many commits only the second holds.
    pub behind: u64,
}

impl Ledger {
    /// Walks both sides in turn, so the cost is that of the difference.
    pub(crate) fn fork(&self, ours: CommitId, theirs: CommitId) -> Result<Fork> {
        if ours == theirs {
            return Ok(Fork {
                base: Some(ours),
                ahead: 0,
                behind: 0,
            });
        }
        let mut walks = [self.walk(ours)?, self.walk(theirs)?];
        let mut distances = [HashMap::new(), HashMap::new()];
        let passed =
            |distances: &[HashMap<CommitId, u64>; 2], side: usize| distances[side].len() as u64;
        while walks.iter().any(|walk| walk.upcoming().is_some()) {
            for (side, walk) in walks.iter_mut().enumerate() {
                let Some(commit) = walk.upcoming() else {
                    continue;
                };
                let distance = passed(&distances, side);
                distances[side].insert(commit, distance);
                if let [Some(&ahead), Some(&behind)] =
                    distances.each_ref().map(|side| side.get(&commit))
                {
                    return Ok(Fork {
                        base: Some(commit),
                        ahead,
                        behind,
                    });
                }
                walk.read_next()?;
            }
        }
        Ok(Fork {
            base: None,
            ahead: passed(&distances, 0),
            behind: passed(&distances, 1),
        })
    }

    /// Whether `commit` is `tip` or lies behind it. `None` if the walk meets an
    /// obstacle first.
    pub(crate) fn contains(&self, tip: CommitId, commit: CommitId) -> Result<Option<bool>> {
        if tip == commit {
            return Ok(Some(true));
        }
        let mut walk = self.walk(tip)?;
        while let Some(next) = walk.upcoming() {
            if next == commit {
                return Ok(Some(true));
            }
            walk.read_next()?;
        }
        Ok(walk.obstacle.is_none().then_some(false))
    }
}
