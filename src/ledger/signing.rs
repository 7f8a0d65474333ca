//! Signing what a writer adds, and naming who signed what is read.

use super::audit::Audit;
use super::state::State;
use super::{CommitId, Ledger, Record, ViolationKind};
use crate::Result;
use crate::entry::Entry;
use crate::entry::act::{self, Act};
use crate::entry::seal::{self, Seal};
use crate::store::{Objects, SigningKey};

/// A writer's key, which is read only once an entry needs it.
pub(super) struct Pen<'l> {
    ledger: &'l Ledger,
    key: Option<SigningKey>,
    /// `meta.sign`, once it has been read.
    always: Option<bool>,
}

impl<'l> Pen<'l> {
    pub(super) fn new(ledger: &'l Ledger) -> Self {
        Self {
            ledger,
            key: None,
            always: None,
        }
    }

    pub(super) fn sign_always(&mut self, always: bool) {
        self.always = Some(always);
    }

    /// The key for an entry of this kind, if it is to be signed.
    fn key_for(&mut self, kind: &str, state: &State) -> Result<Option<&mut SigningKey>> {
        let always = self
            .always
            .map_or_else(|| self.ledger.store.config_flag("meta.sign"), Ok)?;
        self.always = Some(always);
        if !(always || state.has_policy() || kind == act::SIGNER_ADDED) {
            return Ok(None);
        }
        if self.key.is_none() {
            self.key = Some(
                self.ledger
                    .store
                    .signing_key()?
                    .ok_or_else(SigningKey::missing_error)?,
            );
        }
        Ok(self.key.as_mut())
    }

    /// The seal that an entry of this kind would get.
    pub(super) fn seal_for(&mut self, kind: &str, state: &State) -> Result<Seal> {
        match self.key_for(kind, state)? {
            None => Ok(Seal::Unsigned),
            Some(key) => Ok(key.id()?.map_or(Seal::Broken, Seal::By)),
        }
    }

    /// The commit as it is to be stored, and its seal as any reader will find it.
    pub(super) fn sign(
        &mut self,
        commit: Vec<u8>,
        entry: &Entry,
        state: &State,
    ) -> Result<(Vec<u8>, Seal)> {
        let dialect = self.ledger.store.dialect();
        let Some(key) = self.key_for(entry.kind(), state)? else {
            return Ok((commit, Seal::Unsigned));
        };
        let signed = seal::attach(&commit, &key.sign(&commit)?, dialect);
        match Seal::of(&signed, dialect) {
            Seal::By(key) => Ok((signed, Seal::By(key))),
            _ => Err(crate::Error::input(
                "the signing key makes signatures that cannot be checked here",
            )
            .with_hint("use a plain Ed25519, ECDSA or RSA key; RSA needs at least 2048 bits")),
        }
    }

    /// Why `entry`, whose commit had the seal `was`, may not be said again here.
    pub(super) fn objection(
        &mut self,
        entry: &Entry,
        was: Seal,
        is_own: bool,
        state: &State,
    ) -> Result<Option<String>> {
        if was != Seal::Unsigned {
            if self.key.is_none() && self.ledger.store.signing_key()?.is_none() {
                return Err(SigningKey::missing_error());
            }
            self.sign_always(true);
        }
        let seal = self.seal_for(entry.kind(), state)?;
        let act = Act::of(entry).ok().flatten();
        // Anyone can write an author's name, so it must not earn an admin's signature.
        if was == Seal::Unsigned
            && state.has_policy()
            && let Some(what) = act.as_ref().and_then(|act| state.admins_business(act))
        {
            return Ok(Some(format!(
                "it is not signed, and only an admin may {what}"
            )));
        }
        Ok(match was {
            Seal::Unsigned if seal != was && !is_own => {
                Some("someone else wrote it, and this clone's key would sign it".to_owned())
            }
            Seal::By(_) | Seal::Broken if seal != was => Some("another key signed it".to_owned()),
            _ => state.breach(seal, act.as_ref()),
        })
    }
}

/// Puts the signer's name on records. The signers are read at the first signature.
pub(super) struct Attribution<'l> {
    ledger: &'l Ledger,
    tip: CommitId,
    objects: Objects,
    audit: Option<Audit>,
}

impl Ledger {
    pub(super) fn attribution(&self, tip: CommitId) -> Result<Attribution<'_>> {
        let audit = (self.seal_of(tip)? != Seal::Unsigned)
            .then(|| self.catch_up_to(tip))
            .transpose()?;
        Ok(Attribution {
            ledger: self,
            tip,
            objects: self.store.objects()?,
            audit,
        })
    }

    pub(super) fn seal_of(&self, commit: CommitId) -> Result<Seal> {
        seal_in(&mut self.store.objects()?, commit, self)
    }
}

fn seal_in(objects: &mut Objects, commit: CommitId, ledger: &Ledger) -> Result<Seal> {
    Ok(objects.commit(commit)?.map_or(Seal::Broken, |bytes| {
        Seal::of(bytes, ledger.store.dialect())
    }))
}

impl Attribution<'_> {
    pub(super) fn name(&mut self, record: &mut Record) -> Result<()> {
        let seal = seal_in(&mut self.objects, record.commit, self.ledger)?;
        if self.audit.is_none() && seal != Seal::Unsigned {
            self.audit = Some(self.ledger.catch_up_to(self.tip)?);
        }
        let Some(audit) = &self.audit else {
            return Ok(());
        };
        record.name_signer(seal, &audit.state);
        let breaches = audit
            .violations
            .iter()
            .filter(|found| found.kind == ViolationKind::BadSignature);
        record.violations.extend(
            breaches
                .filter(|found| found.commit == Some(record.commit))
                .cloned(),
        );
        Ok(())
    }
}

impl Record {
    pub(super) fn name_signer(&mut self, seal: Seal, state: &State) {
        let name = |key| {
            state
                .signer_at(key, self.entry.seq())
                .map_or_else(|| key.to_string(), |signer| signer.name.clone())
        };
        self.signer = seal.key().map(name);
    }
}
