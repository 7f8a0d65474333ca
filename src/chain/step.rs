//! What an entry shows by itself. It is found in any order and on any thread.
//!
//! Git lists commits newest first, so steps must wait until the walk reaches the
//! oldest. To keep that wait small in memory, a run of ordinary entries that
//! follow each other is one step.

use super::state::{Head, LeftOut, Withdrawal};
use super::violation::{Violation, ViolationKind};
use crate::entry::act::{self, Act};
use crate::entry::seal::Seal;
use crate::entry::{CommitId, Digest, Entry, Seq};

/// Where a step's first entry was read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    Commit(CommitId),
    Line(u64),
}

/// How an entry ties into the chain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub seq: Seq,
    pub prev_hash: Digest,
    pub is_genesis: bool,
    /// The same for the whole run. `None` where no signature was looked at.
    pub seal: Option<Seal>,
    /// The last entry of the run, as it describes itself.
    pub last: Head,
}

impl Link {
    /// The link check: whether this entry's `prevHash` is `hash`.
    pub(crate) fn names(&self, hash: Digest) -> bool {
        self.prev_hash == hash
    }

    fn follows(&self, head: Head) -> bool {
        self.seq == head.seq + 1 && self.names(head.hash)
    }
}

/// One entry, a run of them, or something unreadable where an entry should be.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub place: Place,
    /// Where its last entry was read.
    pub end: Place,
    pub link: Option<Link>,
    /// `None` for ordinary entries with nothing wrong.
    pub particulars: Option<Box<Particulars>>,
    /// Its retractions, in any order.
    pub withdrawals: Vec<Withdrawal>,
    /// Its entries that have a rule or bear on `status`, in any order.
    pub notable: Vec<(Seq, CommitId)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Particulars {
    pub faults: Vec<(ViolationKind, String)>,
    /// The hash that the content gives, if the entry gives another.
    pub true_hash: Option<Digest>,
    pub act: Option<Act>,
    /// The claim id, if `act` is an approval.
    pub claim: Option<Digest>,
    pub excuse: Option<LeftOut>,
}

impl Step {
    /// Checks everything that `entry` shows by itself.
    pub(crate) fn of(entry: &Entry, place: Place) -> Self {
        let link = Link {
            seq: entry.seq(),
            prev_hash: entry.prev_hash(),
            seal: None,
            is_genesis: entry.kind() == act::GENESIS,
            last: Head {
                seq: entry.seq(),
                hash: entry.hash(),
            },
        };
        let mut step = Self {
            place,
            end: place,
            link: Some(link),
            particulars: None,
            withdrawals: Vec::new(),
            notable: Vec::new(),
        };
        let computed = entry.computed_hash();
        if computed != entry.hash() {
            let detail = format!(
                "its hash is {}, but its content gives {computed}",
                entry.hash()
            );
            step.fault(ViolationKind::HashMismatch, detail);
            step.particulars().true_hash = Some(computed);
        }
        let act = Act::of(entry);
        if let Place::Commit(commit) = place
            && (!matches!(act, Ok(None)) || entry.is_notable())
        {
            step.notable.push((entry.seq(), commit));
        }
        match act {
            Ok(None) => {}
            // Ledgers may hold very many, so a retraction does not end a run.
            Ok(Some(Act::Retraction { claim, .. })) => {
                let [guard] = entry.members([act::APPROVAL_OF]);
                step.withdrawals = vec![Withdrawal {
                    claim,
                    seq: entry.seq(),
                    bars: guard.is_some(),
                }];
            }
            Ok(act) => {
                let is_approval = matches!(act, Some(Act::GuardApproved { .. }));
                let particulars = step.particulars();
                (particulars.act, particulars.claim) = (act, is_approval.then(|| entry.claim_id()));
            }
            Err(why) => {
                let detail = format!("the payload of this '{}' is malformed: {why}", entry.kind());
                step.fault(ViolationKind::BadEntry, detail);
            }
        }
        if link.is_genesis && link.seq != 0 {
            step.fault(
                ViolationKind::BadGenesis,
                "only seq 0 may be a genesis".to_owned(),
            );
        } else if !link.is_genesis && link.seq == 0 {
            let detail = format!("seq 0 is a '{}', not a genesis", entry.kind());
            step.fault(ViolationKind::BadGenesis, detail);
        }
        step
    }

    pub(crate) fn unreadable(place: Place, why: String) -> Self {
        let mut step = Self {
            place,
            end: place,
            link: None,
            particulars: None,
            withdrawals: Vec::new(),
            notable: Vec::new(),
        };
        step.fault(ViolationKind::ParseError, why);
        step
    }

    fn particulars(&mut self) -> &mut Particulars {
        self.particulars.get_or_insert_default()
    }

    pub(crate) fn fault(&mut self, kind: ViolationKind, detail: String) {
        self.particulars().faults.push((kind, detail));
    }

    /// Subjects the step to the signer policy.
    pub(crate) fn sealed(mut self, seal: Seal) -> Self {
        if let Some(link) = &mut self.link {
            link.seal = Some(seal);
        }
        self
    }

    /// Lets the step be left out, if it turns out to break the chain.
    pub(crate) fn excuse(&mut self, excuse: LeftOut) {
        self.particulars().excuse = Some(excuse);
    }

    fn faults(&self) -> &[(ViolationKind, String)] {
        self.particulars
            .as_ref()
            .map_or(&[], |particulars| &particulars.faults)
    }

    /// What is wrong with the step, wherever it stands.
    pub(crate) fn own_violations(&self) -> Vec<Violation> {
        let faults = self.faults().iter().cloned();
        faults
            .map(|fault| self.violation(self.seq(), fault))
            .collect()
    }

    /// What the entry does, unless something is wrong with it.
    pub(crate) fn act(&self) -> Option<&Act> {
        self.particulars
            .as_ref()?
            .act
            .as_ref()
            .filter(|_| self.faults().is_empty())
    }

    pub(crate) fn seq(&self) -> Option<Seq> {
        Some(self.link?.seq)
    }

    /// Adds this to the steps that follow it, which are newest first.
    pub(crate) fn join(mut self, newer: &mut Vec<Self>) {
        newer.pop_if(|next| self.absorb(next));
        newer.push(self);
    }

    /// Takes in the step after this one, if the two make a run.
    fn absorb(&mut self, next: &mut Self) -> bool {
        let ordinary = self.particulars.is_none() && next.particulars.is_none();
        let end = next.end;
        match (&mut self.link, next.link) {
            (Some(link), Some(after))
                if ordinary && after.follows(link.last) && after.seal == link.seal =>
            {
                self.end = end;
                link.last = after.last;
                // The newer list is the long one, so it is kept and added to.
                std::mem::swap(&mut self.withdrawals, &mut next.withdrawals);
                self.withdrawals.append(&mut next.withdrawals);
                std::mem::swap(&mut self.notable, &mut next.notable);
                self.notable.append(&mut next.notable);
                true
            }
            _ => false,
        }
    }

    pub(crate) fn commit(&self) -> Option<CommitId> {
        match self.place {
            Place::Commit(commit) => Some(commit),
            _ => None,
        }
    }

    pub(crate) fn violation(
        &self,
        seq: Option<Seq>,
        (kind, detail): (ViolationKind, String),
    ) -> Violation {
        let line = match self.place {
            Place::Line(line) => Some(line),
            _ => None,
        };
        Violation {
            kind,
            seq,
            commit: self.commit(),
            line,
            detail,
        }
    }
}
