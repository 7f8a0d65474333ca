//! The signers of a ledger. The rules that they live by are in the ledger's policy.

use std::path::Path;

use serde::Serialize;
use ssh_key::PublicKey;

use super::Role;
use crate::entry::Seq;
use crate::entry::act::{self, Act};
use crate::entry::seal::{KeyId, MAX_KEY_BYTES};
use crate::ledger::{Ledger, Needs, Record, required_reason};
use crate::{Error, Result, text};

/// A key that may sign entries, or once could.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Signer {
    /// Whose it is.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// The public key, as OpenSSH writes it.
    pub key: String,
    /// Its fingerprint, as `ssh-keygen -l` prints it.
    pub fingerprint: String,
    /// The seq of the entry that added it.
    pub added_at_seq: Seq,
    /// The seq of the entry that revoked it.
    pub revoked_at_seq: Option<Seq>,
}

/// Every signer that the ledger ever had, oldest first.
pub fn signers(ledger: &Ledger) -> Result<Vec<Signer>> {
    let signers = ledger.state()?.signers.into_iter().map(|signer| Signer {
        fingerprint: signer.id.to_string(),
        name: signer.name,
        role: signer.role,
        key: signer.key,
        added_at_seq: signer.added_at,
        revoked_at_seq: signer.revoked_at,
    });
    Ok(signers.collect())
}

/// Adds the public key in `key_file`. Without a `role`, the first signer is an
/// admin, and later ones are writers.
pub fn add_signer(
    ledger: &Ledger,
    name: &str,
    key_file: &Path,
    role: Option<Role>,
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
    ledger.write(Needs::State, |writer| {
        let usual = if writer.state().has_policy() {
            Role::Writer
        } else {
            Role::Admin
        };
        writer.act(&Act::SignerAdded {
            name: name.to_owned(),
            key,
            role: role.unwrap_or(usual),
        })
    })
}

/// Ends a signer. What the key signed before stays valid.
pub fn revoke_signer(ledger: &Ledger, name: &str, reason: &str) -> Result<Record> {
    let act = Act::SignerRevoked {
        name: name.to_owned(),
        reason: required_reason(reason)?,
    };
    ledger.write(Needs::State, |writer| writer.act(&act))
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
