//! The one state machine that judges a chain, [`Step`] by step from the oldest.

use super::state::{Head, Origin, State};
use super::step::{Link, Particulars, Place, Step};
use super::violation::{Violation, ViolationKind};
use crate::entry::act::{self, Act};
use crate::entry::seal::Seal;
use crate::entry::{CommitId, Digest, Seq};
use crate::{Error, ErrorKind, Hint, Result};

/// A seq and a `prevHash` that the next entry may have. `None` allows any.
#[derive(Clone, Copy)]
struct Due {
    seq: Option<Seq>,
    prev_hash: Option<Digest>,
}

impl Due {
    const GENESIS: Self = Self {
        seq: Some(0),
        prev_hash: Some(Digest::ZERO),
    };
    const ANYTHING: Self = Self {
        seq: None,
        prev_hash: None,
    };

    fn after(head: Head) -> Self {
        Self {
            seq: Some(head.seq + 1),
            prev_hash: Some(head.hash),
        }
    }
}

pub(crate) struct Verifier {
    pub state: State,
    pub violations: Vec<Violation>,
    knows_policy: bool,
    due: Due,
    /// After a damaged entry, the other places that the next one may rightly
    /// continue from. They keep one edit from being reported twice.
    also_due: Vec<Due>,
}

impl Verifier {
    /// Continues from `state`. The default state is the start of a ledger.
    pub(crate) fn resume(state: State) -> Self {
        let due = state.head.map_or(Due::GENESIS, Due::after);
        Self {
            state,
            violations: Vec::new(),
            knows_policy: true,
            due,
            also_due: Vec::new(),
        }
    }

    /// For a chain whose start is out of reach.
    pub(crate) fn midway() -> Self {
        Self {
            due: Due::ANYTHING,
            knows_policy: false,
            ..Self::resume(State::default())
        }
    }

    /// If `step` is a run that breaks the policy: its newest commit and its
    /// length. Its entries must come one by one, so that each is named.
    pub(crate) fn must_split(&self, step: &Step) -> Option<(CommitId, u64)> {
        let (link, Place::Commit(newest)) = (step.link?, step.end) else {
            return None;
        };
        (link.last.seq > link.seq && self.state.breach(link.seal?, None).is_some())
            .then(|| (newest, link.last.seq - link.seq + 1))
    }

    /// Judges the next step. It fails only for a ledger of a later format.
    pub(crate) fn feed(&mut self, mut step: Step) -> Result<()> {
        let particulars = step
            .particulars
            .take()
            .map(|boxed| *boxed)
            .unwrap_or_default();
        let Particulars {
            mut faults,
            true_hash,
            act,
            claim,
            excuse,
        } = particulars;
        let authentic = true_hash.is_none();
        if let Some(link) = step.link {
            if let Some(Act::Genesis { format, .. }) = act
                .as_ref()
                .filter(|_| authentic && self.state.entries == 0)
            {
                check_format(*format)?;
            }
            self.check_link(link, &mut faults);
        }
        let seal = step.link.and_then(|link| link.seal);
        // A chain whose start is out of reach has unknown signers.
        let breach = seal
            .filter(|_| self.knows_policy)
            .and_then(|seal| self.state.breach(seal, act.as_ref()));
        let mut act = act.filter(|_| breach.is_none());
        faults.extend(breach.map(|why| (ViolationKind::BadSignature, why)));
        if let Some(excuse) = excuse {
            if !faults.is_empty() {
                self.state.left_out.push(excuse);
                return Ok(());
            }
            if act.take_if(|it| matches!(it, Act::Unknown(_))).is_some() {
                self.state.set_aside.push(excuse);
            }
        }
        // An edit may have hit the seq itself.
        let seq = step
            .seq()
            .filter(|_| authentic)
            .or(self.due.seq)
            .or(step.seq());
        if faults.is_empty() {
            self.state.withdraw(&step.withdrawals);
        }
        let found = faults.into_iter().map(|fault| step.violation(seq, fault));
        self.violations.extend(found);
        if let (Some(act), Some(seq), true) = (act, seq, authentic) {
            self.state.apply(
                act,
                claim.unwrap_or(Digest::ZERO),
                Origin {
                    seq,
                    commit: step.commit(),
                },
                seal.and_then(Seal::key),
            );
        }
        self.advance(step.link, true_hash);
        Ok(())
    }

    fn check_link(&self, link: Link, faults: &mut Vec<(ViolationKind, String)>) {
        let any_due =
            |fits: &dyn Fn(&Due) -> bool| fits(&self.due) || self.also_due.iter().any(fits);
        let is_first = self.due.seq == Some(0);
        let named = faults
            .iter()
            .any(|(kind, _)| *kind == ViolationKind::BadGenesis);
        if !any_due(&|due| due.seq.is_none_or(|seq| seq == link.seq)) {
            let due = self.due.seq.unwrap_or_default();
            faults.push((
                ViolationKind::SequenceGap,
                format!("its seq is {}, where {due} is due", link.seq),
            ));
            if !named && is_first {
                faults.push((
                    ViolationKind::BadGenesis,
                    "the chain does not start with a genesis".to_owned(),
                ));
            } else if !named && link.is_genesis {
                faults.push((
                    ViolationKind::BadGenesis,
                    "it is a second genesis".to_owned(),
                ));
            }
        }
        if !any_due(&|due| due.prev_hash.is_none_or(|hash| link.names(hash))) {
            let due = self.due.prev_hash.unwrap_or(Digest::ZERO);
            let detail = format!("its prevHash is {}, where {due} is due", link.prev_hash);
            faults.push((ViolationKind::PrevHashBroken, detail));
        }
    }

    fn advance(&mut self, link: Option<Link>, true_hash: Option<Digest>) {
        let in_place = Due {
            seq: self.due.seq.map(|seq| seq + 1),
            prev_hash: true_hash,
        };
        if link.is_none() || true_hash.is_some() {
            // It may have been inserted, or have been edited in place.
            self.also_due.truncate(8);
            self.also_due.extend([self.due, in_place]);
        } else {
            self.also_due.clear();
        }
        self.due = link.map_or(in_place, |link| Due::after(link.last));
        self.state.entries += link.map_or(1, |link| link.last.seq - link.seq + 1);
        self.state.head = link.map(|link| link.last).or(self.state.head);
    }
}

fn check_format(format: u64) -> Result<()> {
    if format == act::FORMAT {
        return Ok(());
    }
    let message = format!(
        "the ledger has format {format}, and this release reads format {}",
        act::FORMAT
    );
    Err(Error::new(ErrorKind::Upgrade, message).with_hint(Hint::Upgrade))
}
