//! When a ledger was last witnessed, going by cosignatures that are checked anew.

use std::cmp::Reverse;
use std::fs::File;
use std::path::PathBuf;

use super::project_policy;
use crate::chain::Checkpoint;
use crate::entry::Entry;
use crate::ledger::{ChainReport, Coverage, Depth, Extension, Ledger};
use crate::{Error, Result};

/// Where a clone keeps the last checkpoint that it had witnessed. It cannot be made again, so
/// it is no cache.
fn kept(ledger: &Ledger) -> PathBuf {
    ledger.repo.private_dir().join("witnessed")
}

pub(crate) enum Last {
    NoPolicy,
    BadPolicy(Error),
    Never,
    Seen(Coverage),
    /// The policy is for another ledger, or a quorum has cosigned what this one does not extend.
    Contradicted(String),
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
    // One that only meets another policy must not take the place of one that counts.
    let policy = project_policy(ledger).filter(|_| ledger.is_configured_one());
    if policy.is_some_and(|it| it.is_ok_and(|it| it.judge(checkpoint).is_ok())) {
        // A read-only clone keeps what it has.
        let _ = (ledger.repo).write_cache(&kept(ledger), checkpoint.text().as_bytes());
    }
}

/// The checkpoint in an entry that `witness --record` wrote, or that looks like one.
pub(crate) fn recorded(entry: &Entry) -> Option<Checkpoint> {
    Checkpoint::read(entry.payload()["checkpoint"].as_str()?.as_bytes()).ok()
}

/// The best of `recorded`, the committed checkpoint and this clone's own, that has its quorum
/// and that the verified `chain` extends. A clone that `is_behind` may not extend them all.
pub(crate) fn last(
    ledger: &Ledger,
    chain: &ChainReport,
    recorded: Vec<Checkpoint>,
    (depth, is_behind): (Depth, bool),
) -> Result<Last> {
    let policy = project_policy(ledger).filter(|_| ledger.is_configured_one());
    let (policy, tip) = match (policy, chain.head_commit) {
        (Some(Ok(policy)), Some(tip)) => (policy, tip),
        (Some(Err(error)), _) => return Ok(Last::BadPolicy(error)),
        _ => return Ok(Last::NoPolicy),
    };
    let state = chain.state.as_ref();
    let has_accepted_a_loss = state.is_some_and(|it| !it.rewrites.is_empty());
    if let Some(id) = state.and_then(|it| it.ledger_id.as_ref())
        && id.bytes().all(|it| it.is_ascii_hexdigit())
        && let Some(why) = policy.is_for_another(&format!("git-meta/{id}"))
        && !has_accepted_a_loss
    {
        return Ok(Last::Contradicted(why));
    }
    let own = (File::open(kept(ledger)).ok()).and_then(|it| Checkpoint::read(it).ok());
    let committed = chain.checkpoint.iter().map(|it| it.checkpoint.clone());
    let all = recorded.into_iter().chain(own).chain(committed);
    let mut cosigned = Vec::from_iter(all.filter_map(|it| Some((policy.judge(&it).ok()?, it))));
    cosigned.sort_by_key(|(by, checkpoint)| Reverse((checkpoint.size(), by.time)));
    let mut extension = Extension::of(ledger, (tip, &chain.left_out), depth);
    for (by, checkpoint) in cosigned {
        match extension.departure(&checkpoint)? {
            None => return Coverage::new(by, &checkpoint, chain.entries).map(Last::Seen),
            Some(why) if !is_behind && !has_accepted_a_loss && !by.witnesses.is_empty() => {
                let why = format!("the ledger does not extend a witnessed checkpoint: {why}");
                return Ok(Last::Contradicted(why));
            }
            Some(_) => {}
        }
    }
    Ok(Last::Never)
}
