//! Adding entries. All go through a [`Draft`], which the verifier judges first.

mod batch;
mod draft;
mod import;
mod pen;
mod publish;
mod signers;
mod verdicts;

use std::io::Read;

use serde::Serialize;
use serde_json::json;

pub(crate) use self::draft::{Draft, Needs};
pub use self::import::Imported;
pub(super) use self::publish::move_ref;
pub use self::verdicts::Measured;
pub(crate) use self::verdicts::{Folder, LookedAt, Site};
use super::heads::{Heads, View};
use super::history::{History, Record};
use super::read::Reader;
use super::{Ledger, now};
use crate::chain::{Head, State};
use crate::entry::act::{self, Act};
use crate::entry::{CommitId, Kind, Payload, Seq};
use crate::repo::Lock;
use crate::text::Lines;
use crate::{Error, Hint, Result};

/// What `init` did.
#[derive(Clone, Debug)]
pub enum Init {
    /// It wrote this genesis.
    Created(Box<Record>),
    /// This ref holds a ledger already, and nothing changed.
    Exists(String),
}

/// What a batch added.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Appended {
    /// How many entries.
    pub appended: u64,
    /// The seq of the first.
    pub first_seq: Option<Seq>,
    /// The seq of the last.
    pub last_seq: Option<Seq>,
}

/// Adds entries to a ledger. When a method returns, its entries are on disk.
#[derive(Clone, Copy)]
pub struct Writer<'l> {
    ledger: &'l Ledger,
    history: History<'l>,
    heads: Heads<'l>,
}

impl<'l> Writer<'l> {
    /// A writer of `ledger`.
    pub fn of(ledger: &'l Ledger) -> Self {
        Self {
            ledger,
            history: History::of(ledger),
            heads: Heads::of(ledger),
        }
    }

    /// Writes the genesis, unless a ledger exists here or on a remote-tracking ref.
    pub fn init(&self) -> Result<Init> {
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        if let Some(seen) = view.seen
            && view
                .tip
                .map_or(Ok(Some(false)), |tip| self.history.contains(tip, seen))?
                == Some(false)
        {
            return Err(self.heads.lost_head_error(seen, None)?);
        }
        let Some(tip) = view.tip else {
            let mut draft = Draft::on(self.ledger, &lock, None, None);
            let genesis = draft.start()?;
            draft.publish()?;
            return Ok(Init::Created(Box::new(genesis)));
        };
        let holder = match view.upstream() {
            Some((remote, _)) if view.local.is_none() => self.ledger.tracking_ref(remote),
            _ => self.ledger.name.clone(),
        };
        if view.seen.is_none() && self.history.entry_at(tip)?.is_none() {
            return Err(Error::input(format!(
                "{holder} exists, and its tip is not a ledger entry"
            ))
            .with_hint(Hint::AnotherRef));
        }
        Ok(Init::Exists(holder))
    }

    /// Adds one entry.
    pub fn append(&self, kind: &Kind, payload: &Payload) -> Result<Record> {
        act::check_free_to_append(kind, payload)?;
        self.write(Needs::Head, |draft| draft.add(now()?, kind, payload))
    }

    /// Adds one entry for each line of `{"kind", "payload"}`: all, or none.
    ///
    /// Other writers wait while `lines` is read, so it should not be a slow pipe.
    pub fn append_batch(&self, lines: impl Read) -> Result<Appended> {
        let mut lines = Lines::new(lines, Payload::MAX_INPUT_BYTES)?;
        self.write(Needs::Head, |draft| {
            let mut done = Appended::default();
            batch::for_each(&mut lines, |kind, payload| {
                let seq = draft.add(now()?, kind, payload)?.entry.seq();
                done.appended += 1;
                done.first_seq.get_or_insert(seq);
                done.last_seq = Some(seq);
                Ok(())
            })?;
            Ok(done)
        })
    }

    /// Withdraws the claim of `entry`, named as for [`find`](Reader::find). The
    /// claim stays in the ledger, marked. An approval ends.
    pub fn retract(&self, entry: &str, reason: &str) -> Result<Record> {
        let reason = required_reason(reason)?;
        self.write(Needs::Head, |draft| {
            let entry = Reader::of(self.ledger).find(entry)?.entry;
            if entry.kind() == act::GENESIS {
                return Err(
                    Error::input("the genesis claims nothing, so it cannot be retracted")
                        .with_hint(Hint::NameAnEntry),
                );
            }
            verdicts::ensure_may_retract(draft, &entry)?;
            let claim = entry.claim_id();
            if let Ok(Some(Act::GuardApproved { name, .. })) = Act::of(&entry) {
                let payload = json!({"claim": claim, "reason": reason, act::APPROVAL_OF: name});
                let kind = act::RETRACTION.parse()?;
                return draft.add(now()?, &kind, &Payload::from_value(&payload)?);
            }
            draft.act(&Act::Retraction { claim, reason })
        })
    }

    /// Runs `work` with a draft on the tip, then publishes what it wrote.
    pub(crate) fn write<T>(
        &self,
        needs: Needs,
        work: impl FnOnce(&mut Draft<'_>) -> Result<T>,
    ) -> Result<T> {
        let lock = self.ledger.repo.lock()?;
        let mut draft = self.draft(&lock, &self.heads.view()?, needs)?;
        let result = work(&mut draft)?;
        draft.publish()?;
        Ok(result)
    }

    /// Fails as a write would fail now, so that slow work need not start.
    pub fn ensure_writable(&self) -> Result<()> {
        self.write(Needs::Head, |draft| draft.ensure_may_add())
    }

    /// A draft on the tip. Whatever this clone has not seen is verified first.
    fn draft(&self, lock: &'l Lock, view: &View, needs: Needs) -> Result<Draft<'l>> {
        let tip = match view.tip {
            Some(tip) => tip,
            None => self.heads.existing_tip()?,
        };
        let known = match needs {
            Needs::Head if view.is_familiar() => self.head_only(tip)?,
            _ => None,
        };
        let state = known.map_or_else(|| self.heads.verified_state(lock, view, tip), Ok)?;
        Ok(Draft::on(self.ledger, lock, view.local, Some((tip, state))))
    }

    fn head_only(&self, tip: CommitId) -> Result<Option<State>> {
        // Every entry after the first signer is signed, so this ledger has no policy.
        let sound = self
            .history
            .inspect(tip)?
            .filter(|tip| !tip.has_signature && tip.step.own_violations().is_empty());
        Ok(sound.and_then(|tip| tip.entry).map(|entry| State {
            entries: entry.seq() + 1,
            head: Some(Head {
                seq: entry.seq(),
                hash: entry.hash(),
            }),
            ..State::default()
        }))
    }
}

/// A reason is what makes an exception reviewable, so it cannot be blank.
pub(crate) fn required_reason(reason: &str) -> Result<String> {
    if reason.trim().is_empty() {
        return Err(Error::input("the reason is empty")
            .with_hint("say why, for whoever reads the ledger later"));
    }
    Ok(reason.to_owned())
}
