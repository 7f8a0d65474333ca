//! When a ledger was last witnessed, going by cosignatures that are checked anew.

use std::cmp::Reverse;

use super::project_policy;
use crate::chain::Checkpoint;
use crate::entry::Entry;
use crate::ledger::{ChainReport, Coverage, Depth, Ledger, Reader, Shelf};
use crate::{Error, Result};

/// Where a clone keeps the last checkpoint that it had witnessed.
const KEPT: &str = "witnessed";

pub(crate) enum Last {
    NoPolicy,
    BadPolicy(Error),
    Never,
    Seen(Coverage),
}

impl Last {
    pub(crate) fn coverage(&self) -> Option<&Coverage> {
        match self {
            Self::Seen(coverage) => Some(coverage),
            _ => None,
        }
    }
}

pub(super) fn keep(ledger: &Ledger, checkpoint: &Checkpoint) {
    Shelf(ledger).write(KEPT, checkpoint.text().into());
}

/// The checkpoint in an entry that `witness --record` wrote, or that looks like one.
pub(crate) fn recorded(entry: &Entry) -> Option<Checkpoint> {
    Checkpoint::read(entry.payload()["checkpoint"].as_str()?.as_bytes()).ok()
}

/// The best of `recorded`, the committed checkpoint and this clone's own, that has its quorum
/// and that the verified `chain` extends.
pub(crate) fn last(
    ledger: &Ledger,
    chain: &ChainReport,
    recorded: Vec<Checkpoint>,
    depth: Depth,
) -> Result<Last> {
    let policy = project_policy(ledger).filter(|_| ledger.is_configured_one());
    let (policy, tip) = match (policy, chain.head_commit) {
        (Some(Ok(policy)), Some(tip)) => (policy, tip),
        (Some(Err(error)), _) => return Ok(Last::BadPolicy(error)),
        _ => return Ok(Last::NoPolicy),
    };
    let own = (Shelf(ledger).read(KEPT)).and_then(|it| Checkpoint::read(&*it).ok());
    let committed = chain.checkpoint.iter().map(|it| it.checkpoint.clone());
    let all = recorded.into_iter().chain(own).chain(committed);
    let mut cosigned = Vec::from_iter(all.filter_map(|it| Some((policy.judge(&it).ok()?, it))));
    cosigned.sort_by_key(|(by, checkpoint)| Reverse((checkpoint.size(), by.time)));
    for (by, checkpoint) in cosigned {
        let departure = Reader::of(ledger).departure((tip, &chain.left_out), &checkpoint, depth)?;
        if departure.is_none() {
            return Coverage::new(by, &checkpoint, chain.entries).map(Last::Seen);
        }
    }
    Ok(Last::Never)
}
