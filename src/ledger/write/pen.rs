//! Signing what a writer adds.

use crate::Result;
use crate::chain::State;
use crate::entry::Entry;
use crate::entry::act::{self, Act};
use crate::entry::seal::{self, Seal};
use crate::ledger::Ledger;
use crate::repo::SigningKey;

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
            .map_or_else(|| self.ledger.repo.config_flag("meta.sign"), Ok)?;
        self.always = Some(always);
        if !(always || state.has_policy() || kind == act::SIGNER_ADDED) {
            return Ok(None);
        }
        if self.key.is_none() {
            self.key = Some(
                self.ledger
                    .repo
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
        let dialect = self.ledger.repo.dialect();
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
            if self.key.is_none() && self.ledger.repo.signing_key()?.is_none() {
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
