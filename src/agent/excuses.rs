//! Approvals and retirements that nobody else has seen. An agent may have written them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::entry::Seq;
use crate::entry::act::Act;
use crate::ledger::Reader;

/// An unpushed entry that lets a change to a guard pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Excuse {
    /// The entry's seq.
    pub seq: Seq,
    /// `approved`, `rebound` or `retired`.
    pub verb: String,
    /// The guard, or the file.
    pub name: String,
    /// The reason that was given.
    pub reason: String,
}

/// Newest first.
pub(super) fn unpushed(reader: &Reader<'_>) -> Result<Vec<Excuse>> {
    let (mut found, mut approved) = (Vec::new(), HashSet::new());
    reader.unpushed(|entry| {
        let (verb, name, reason) = match Act::of(entry) {
            Ok(Some(Act::GuardApproved {
                name,
                reason,
                cleared_by,
                ..
            })) => {
                approved.insert(name.clone());
                if cleared_by.is_some() {
                    return;
                }
                ("approved", name, reason)
            }
            Ok(Some(Act::GuardRetired { name, reason })) => ("retired", name, reason),
            Ok(Some(
                Act::TestBound {
                    name,
                    reason: Some(reason),
                    ..
                }
                | Act::RefactorGuardBound {
                    name,
                    reason: Some(reason),
                    ..
                },
            )) => ("rebound", name, reason),
            _ => return,
        };
        // Otherwise it only carries an approval out.
        if verb == "approved" || !approved.remove(&name) {
            let (seq, verb) = (entry.seq(), verb.to_owned());
            found.push(Excuse {
                seq,
                verb,
                name,
                reason,
            });
        }
    })?;
    found.reverse();
    Ok(found)
}
