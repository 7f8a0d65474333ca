//! How two tips relate, along first parents. Seqs can lie, so only ids count.

use std::collections::HashMap;

use super::walk::Walk;
use crate::Result;
use crate::entry::CommitId;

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

impl Fork {
    /// Walks both sides in turn, so the cost is that of the difference.
    pub(super) fn between(mut walks: [Walk; 2]) -> Result<Self> {
        let mut distances: [HashMap<CommitId, u64>; 2] = Default::default();
        while walks.iter().any(|walk| walk.upcoming().is_some()) {
            for (side, walk) in walks.iter_mut().enumerate() {
                let Some(commit) = walk.next().transpose()? else {
                    continue;
                };
                let distance = distances[side].len() as u64;
                distances[side].insert(commit, distance);
                if let [Some(&ahead), Some(&behind)] =
                    distances.each_ref().map(|it| it.get(&commit))
                {
                    let base = Some(commit);
                    return Ok(Self {
                        base,
                        ahead,
                        behind,
                    });
                }
            }
        }
        let [ahead, behind] = distances.map(|side| side.len() as u64);
        Ok(Self {
            base: None,
            ahead,
            behind,
        })
    }
}
