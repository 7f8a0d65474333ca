//! Whether a checkpoint has the signatures that a policy asks for.

use serde::Serialize;

use super::policy::Member;
use super::verifier::Signature;
use super::{Checkpoint, Policy};
use crate::entry::Timestamp;

const MILLIS_A_SECOND: i64 = 1000;

/// Who cosigned a checkpoint that has its quorum.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Witnessed {
    /// Their names in the policy.
    pub witnesses: Vec<String>,
    /// The latest time that a whole quorum vouches for, if its cosignatures give one.
    pub time: Option<Timestamp>,
}

/// Why a checkpoint does not meet a policy.
pub(crate) enum Shortfall {
    /// It is of another ledger, or a signature on it is false.
    Wrong(String),
    /// Signatures are missing.
    Lacking(String),
}

impl Policy {
    /// Why the ledger `origin` is none of the policy's, if that names some.
    pub(crate) fn excludes(&self, origin: &str) -> Option<String> {
        let first = self.logs.first()?.name();
        (self.logs.iter().all(|key| key.name() != origin))
            .then(|| format!("the policy is for the ledger {first}, and this is {origin}"))
    }

    /// The same, if a key's name shows that the policy is for one of our ledgers.
    pub(crate) fn is_for_another(&self, origin: &str) -> Option<String> {
        (self.excludes(origin)).filter(|_| self.logs.iter().any(|it| it.origin().is_some()))
    }

    /// Where the policy names no log, any log passes.
    pub(crate) fn judge(&self, checkpoint: &Checkpoint) -> Result<Witnessed, Shortfall> {
        if let Some(why) = self.excludes(checkpoint.origin()) {
            return Err(Shortfall::Wrong(why));
        }
        let logs = (self.logs.iter()).filter(|key| key.name() == checkpoint.origin());
        let of_logs = Vec::from_iter(logs.map(|key| key.signature_on(checkpoint)));
        if of_logs.contains(&Signature::Bad) {
            let why = "the checkpoint does not match its signature";
            return Err(Shortfall::Wrong(why.to_owned()));
        }
        let (mut witnesses, mut times) = (Vec::new(), Vec::new());
        for witness in &self.witnesses {
            times.push(match witness.key.signature_on(checkpoint) {
                Signature::Absent => None,
                Signature::Good(time) => {
                    witnesses.push(witness.name.clone());
                    Some(time)
                }
                Signature::Bad => {
                    let name = &witness.name;
                    let why = format!("the checkpoint does not match the cosignature of {name}");
                    return Err(Shortfall::Wrong(why));
                }
            });
        }
        if !of_logs.is_empty() && of_logs.iter().all(|it| *it == Signature::Absent) {
            let why = "the checkpoint is not signed by the policy's log key";
            return Err(Shortfall::Lacking(why.to_owned()));
        }
        let Some(time) = self.quorum.map_or(Some(0), |it| self.time_of(it, &times)) else {
            let (had, known) = (witnesses.len(), times.len());
            let why = format!("no quorum: the checkpoint is cosigned by {had} of {known}");
            return Err(Shortfall::Lacking(format!("{why} in the policy")));
        };
        let millis = time.checked_mul(MILLIS_A_SECOND).filter(|&it| it > 0);
        Ok(Witnessed {
            witnesses,
            time: millis.and_then(Timestamp::from_unix_millis),
        })
    }

    /// A group that needs k members is as fresh as its k-th freshest.
    fn time_of(&self, member: Member, times: &[Option<i64>]) -> Option<i64> {
        match member {
            Member::Witness(index) => times[index],
            Member::Group(index) => {
                let group = &self.groups[index];
                let own = (group.members.iter()).filter_map(|it| self.time_of(*it, times));
                let mut own = Vec::from_iter(own);
                own.sort_unstable();
                own.into_iter().nth_back(group.threshold - 1)
            }
        }
    }
}
