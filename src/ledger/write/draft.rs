//! The one way in which entries reach a ledger.

use super::pen::Pen;
use super::publish::NewTip;
use crate::chain::{Place, State, Step, Verifier, ViolationKind};
use crate::entry::act::{self, Act};
use crate::entry::commit::{self, Identity, People};
use crate::entry::{CommitId, Digest, Entry, Kind, Payload, Seq, Timestamp};
use crate::ledger::heads::Heads;
use crate::ledger::history::{History, Record};
use crate::ledger::{Ledger, now};
use crate::repo::{Lock, ObjectWriter};
use crate::{Error, Hint, Result};

/// Entries on their way to the ledger. Dropping it writes none of them.
pub(crate) struct Draft<'l> {
    ledger: &'l Ledger,
    lock: &'l Lock,
    /// Where the local ref must still be when the entries are published.
    local: Option<CommitId>,
    base: Option<CommitId>,
    tip: Option<CommitId>,
    verifier: Verifier,
    objects: ObjectWriter<'l>,
    pen: Pen<'l>,
    people: People,
}

/// What a writer must know of the entries before its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    /// Only where the chain ends.
    Head,
    /// Everything that they add up to.
    State,
}

impl<'l> Draft<'l> {
    /// A draft on a verified commit, or on nothing for a new chain.
    pub(crate) fn on(
        ledger: &'l Ledger,
        lock: &'l Lock,
        local: Option<CommitId>,
        base: Option<(CommitId, State)>,
    ) -> Self {
        let (base, state) = base.unzip();
        Self {
            ledger,
            lock,
            local,
            base,
            tip: base,
            verifier: Verifier::resume(state.unwrap_or_default()),
            objects: ObjectWriter::new(&ledger.repo),
            pen: Pen::new(ledger),
            people: ledger.repo.people(),
        }
    }

    /// Adds the genesis of a new ledger.
    pub(crate) fn start(&mut self) -> Result<Record> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).map_err(|cause| Error::io("get random bytes", cause))?;
        self.act(&Act::Genesis {
            format: act::FORMAT,
            ledger_id: Some(faster_hex::hex_string(&id)),
        })
    }

    /// The state after the entries so far. Under [`Needs::Head`] only its head is filled in.
    pub(crate) fn state(&self) -> &State {
        &self.verifier.state
    }

    fn next_position(&self) -> (Seq, Digest) {
        self.state()
            .head
            .map_or((0, Digest::ZERO), |head| (head.seq + 1, head.hash))
    }

    /// Adds an entry of the tool's own, dated now.
    pub(crate) fn act(&mut self, act: &Act) -> Result<Record> {
        let (kind, payload) = act.to_parts()?;
        self.add(now()?, &kind, &payload)
    }

    pub(crate) fn add(
        &mut self,
        timestamp: Timestamp,
        kind: &Kind,
        payload: &Payload,
    ) -> Result<Record> {
        let (seq, prev_hash) = self.next_position();
        self.write(Entry::new(seq, timestamp, kind, payload, prev_hash)?)
    }

    /// Fails if the signer policy would refuse an ordinary entry from this clone.
    pub(crate) fn ensure_may_add(&mut self) -> Result<()> {
        let seal = self.pen.seal_for(act::VERDICT, &self.verifier.state)?;
        let breach = self.state().breach(seal, None);
        breach.map_or(Ok(()), |why| Err(breach_error(&why)))
    }

    /// Fails if the ledger has signers, and this clone's key is not an admin's.
    pub(crate) fn ensure_admin(&mut self, what: &str) -> Result<()> {
        self.ensure_may_add()?;
        let key = self.pen.seal_for(act::VERDICT, &self.verifier.state)?.key();
        if self.state().has_policy() && !key.is_some_and(|key| self.state().is_admin(key)) {
            return Err(breach_error(&format!("only an admin may {what}")));
        }
        Ok(())
    }

    /// For entries that others wrote: no name and no key of this clone goes on them.
    pub(crate) fn anonymous(mut self) -> Self {
        self.people = People::fallback();
        self.pen.sign_always(false);
        self
    }

    /// Why the entry in `commit` may not be said again here.
    pub(crate) fn objection(
        &mut self,
        entry: &Entry,
        commit: CommitId,
        author: Option<&Identity>,
    ) -> Result<Option<String>> {
        let is_own = author == Some(&self.people.author);
        self.pen.objection(
            entry,
            History::of(self.ledger).seal_of(commit)?,
            is_own,
            &self.verifier.state,
        )
    }

    /// Adds the claim of an entry from another chain, under its author's name.
    pub(crate) fn say_again(&mut self, entry: &Entry, author: Option<Identity>) -> Result<Record> {
        let ours = self.people.author.clone();
        self.people.author = author.unwrap_or_else(Identity::fallback);
        let record = self.add(
            entry.timestamp(),
            &entry.kind().parse()?,
            &Payload::from_value(&entry.payload())?,
        );
        self.people.author = ours;
        record
    }

    /// Adds an entry, if the verifier accepts it as the next one.
    pub(crate) fn write(&mut self, entry: Entry) -> Result<Record> {
        let bytes = commit::encode(&entry, self.tip, &self.people, self.ledger.repo.dialect());
        let (bytes, seal) = self.pen.sign(bytes, &entry, &self.verifier.state)?;
        let commit = self.objects.add(bytes)?;
        self.verifier
            .feed(Step::of(&entry, Place::Commit(commit)).sealed(seal))?;
        if let Some(violation) = self.verifier.violations.first() {
            if violation.kind == ViolationKind::BadSignature {
                return Err(breach_error(&violation.detail));
            }
            return Err(Error::input(format!(
                "the entry would be a {}: {}",
                violation.kind, violation.detail
            )));
        }
        self.tip = Some(commit);
        self.ledger.progress().advance(1);
        let mut record = Record::new(entry, commit);
        record.name_signer(seal, self.state());
        Ok(record)
    }

    /// Makes the objects durable, then the ref, and then remembers the head.
    pub(crate) fn publish(self) -> Result<()> {
        if self.tip == self.base {
            return Ok(());
        }
        self.finish().map_or(Ok(()), |new| new.publish(|| Ok(())))
    }

    /// Publishes a chain that takes the place of the local one, from which it
    /// parts after `common`. Returns its tip.
    pub(crate) fn publish_instead(
        self,
        backup: Option<CommitId>,
        common: Option<CommitId>,
    ) -> Result<Option<CommitId>> {
        let (ledger, lock, tip) = (self.ledger, self.lock, self.tip);
        if let Some(new) = self.finish() {
            new.publish(|| Heads::of(ledger).step_back(lock, backup, common))?;
        }
        Ok(tip)
    }

    fn finish(self) -> Option<NewTip<'l>> {
        Some(NewTip {
            ledger: self.ledger,
            lock: self.lock,
            local: self.local,
            tip: self.tip?,
            objects: self.objects,
            starts_chain: self.base.is_none(),
        })
    }
}

fn breach_error(why: &str) -> Error {
    Error::refused(format!("the entry would break the signer policy: {why}"))
        .with_hint(Hint::ListSigners)
}
