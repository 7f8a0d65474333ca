//! The one way in which entries reach a ledger.

use super::publish::NewTip;
use super::signing::Pen;
use super::state::{Head, State};
use super::step::{Place, Step};
use super::tip::View;
use super::verifier::Verifier;
use super::{CommitId, Ledger, Record, now};
use crate::entry::act::Act;
use crate::entry::commit::{self, Identity, People};
use crate::entry::{Digest, Entry, Kind, Payload, Seq, Timestamp};
use crate::store::{Lock, ObjectWriter};
use crate::{Error, Result};

/// Entries on their way to the ledger. Dropping it writes none of them.
pub(crate) struct Writer<'l> {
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

impl Ledger {
    /// Runs `work` with a writer on the tip, then publishes what it wrote.
    pub(crate) fn write<T>(
        &self,
        needs: Needs,
        work: impl FnOnce(&mut Writer<'_>) -> Result<T>,
    ) -> Result<T> {
        let lock = self.store.lock()?;
        let mut writer = self.writer(&lock, &self.view()?, needs)?;
        let result = work(&mut writer)?;
        writer.publish()?;
        Ok(result)
    }

    /// Fails as a write would fail now, so that slow work need not start.
    pub fn ensure_writable(&self) -> Result<()> {
        self.write(Needs::Head, |writer| {
            let seal = writer
                .pen
                .seal_for(crate::entry::act::VERDICT, &writer.verifier.state)?;
            writer
                .state()
                .breach(seal, None)
                .map_or(Ok(()), |why| Err(breach_error(&why)))
        })
    }

    /// A writer on the tip. Whatever this clone has not seen is verified first.
    pub(crate) fn writer<'l>(
        &'l self,
        lock: &'l Lock,
        view: &View,
        needs: Needs,
    ) -> Result<Writer<'l>> {
        let tip = match view.tip {
            Some(tip) => tip,
            None => self.existing_tip()?,
        };
        let known = match needs {
            Needs::Head if view.is_familiar() => self.head_only(tip)?,
            _ => None,
        };
        let state = known.map_or_else(|| self.verified_state(lock, view, tip), Ok)?;
        Ok(Writer::on(self, lock, view.local, Some((tip, state))))
    }

    fn head_only(&self, tip: CommitId) -> Result<Option<State>> {
        // Every entry after the first signer is signed, so this ledger has no policy.
        let sound = self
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

impl<'l> Writer<'l> {
    /// A writer on a verified commit, or on nothing for a new chain.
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
            objects: ObjectWriter::new(&ledger.store),
            pen: Pen::new(ledger),
            people: ledger.store.people(),
        }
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

    /// For entries that others wrote: no name and no key of this clone goes on them.
    pub(super) fn anonymous(mut self) -> Self {
        self.people = People::fallback();
        self.pen.sign_always(false);
        self
    }

    /// Why the entry in `commit` may not be said again here.
    pub(super) fn objection(
        &mut self,
        entry: &Entry,
        commit: CommitId,
        author: Option<&Identity>,
    ) -> Result<Option<String>> {
        let is_own = author == Some(&self.people.author);
        self.pen.objection(
            entry,
            self.ledger.seal_of(commit)?,
            is_own,
            &self.verifier.state,
        )
    }

    /// Adds the claim of an entry from another chain, under its author's name.
    pub(super) fn say_again(&mut self, entry: &Entry, author: Option<Identity>) -> Result<Record> {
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
        let bytes = commit::encode(&entry, self.tip, &self.people, self.ledger.store.dialect());
        let (bytes, seal) = self.pen.sign(bytes, &entry, &self.verifier.state)?;
        let commit = self.objects.add(bytes)?;
        self.verifier
            .feed(Step::of(&entry, Place::Commit(commit)).sealed(seal))?;
        if let Some(violation) = self.verifier.violations.first() {
            if violation.kind == super::ViolationKind::BadSignature {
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
    pub(super) fn publish_instead(
        self,
        backup: Option<CommitId>,
        common: Option<CommitId>,
    ) -> Result<Option<CommitId>> {
        let (ledger, lock, tip) = (self.ledger, self.lock, self.tip);
        if let Some(new) = self.finish() {
            new.publish(|| ledger.step_back(lock, backup, common))?;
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
        .with_hint("nothing was written; `git meta signer list` shows who may do what")
}
