//! Adding and revoking signers. Their rules are in the chain's policy.

use std::path::Path;

use ssh_key::PublicKey;

use super::{Needs, Writer, required_reason};
use crate::entry::act::{self, Act, Role};
use crate::entry::seal::{KeyId, MAX_KEY_BYTES};
use crate::ledger::history::Record;
use crate::{Error, Result, text};

impl Writer<'_> {
    /// Adds the public key in `key_file`. Without a `role`, the first signer is an
    /// admin, and later ones are writers. With `ci`, it is a writer who may also record
    /// the changes that a run of the tests has cleared.
    pub fn add_signer(
        &self,
        name: &str,
        key_file: &Path,
        role: Option<Role>,
        ci: bool,
    ) -> Result<Record> {
        if !act::is_signer_name(name) {
            return Err(Error::input(format!(
                "'{}' cannot name a signer",
                text::excerpt(name, 70)
            ))
            .with_hint("use up to 64 ASCII letters, digits and ._@+-"));
        }
        let key = public_key(&text::read_file(key_file, MAX_KEY_BYTES)?).ok_or_else(|| {
            Error::input(format!(
                "{} does not hold one SSH public key",
                key_file.display()
            ))
            .with_hint("give the .pub file of an Ed25519, ECDSA or RSA key, never the private one")
        })?;
        self.write(Needs::State, |draft| {
            let usual = if draft.state().has_policy() {
                Role::Writer
            } else {
                Role::Admin
            };
            draft.act(&Act::SignerAdded {
                name: name.to_owned(),
                key,
                role: if ci {
                    Role::Admin
                } else {
                    role.unwrap_or(usual)
                },
                ci,
            })
        })
    }

    /// Ends a signer. What the key signed before stays valid.
    pub fn revoke_signer(&self, name: &str, reason: &str) -> Result<Record> {
        let act = Act::SignerRevoked {
            name: name.to_owned(),
            reason: required_reason(reason)?,
        };
        self.write(Needs::State, |draft| draft.act(&act))
    }
}

/// Without its comment, which often names a machine.
fn public_key(text: &str) -> Option<String> {
    KeyId::of_text(text.trim())?;
    PublicKey::from(
        PublicKey::from_openssh(text.trim())
            .ok()?
            .key_data()
            .clone(),
    )
    .to_openssh()
    .ok()
}
