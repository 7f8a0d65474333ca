//! git's SSH commit signatures: a header whose value signs the rest of the commit.

use serde::{Deserialize, Serialize};
use ssh_key::public::KeyData;
use ssh_key::{HashAlg, PublicKey, SshSig};

use super::Digest;
use super::commit::Dialect;

/// The namespace in which git signs commits.
pub(crate) const NAMESPACE: &str = "git";

/// The most that a file with one key, public or private, may take.
pub(crate) const MAX_KEY_BYTES: usize = 64 << 10;

/// A public key's SHA-256 fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct KeyId(Digest);

impl KeyId {
    pub(crate) fn of(key: &KeyData) -> Option<Self> {
        key.fingerprint(HashAlg::Sha256)
            .sha256()
            .map(|bytes| Self(Digest(bytes)))
    }

    /// The fingerprint of a key in OpenSSH's format, if its signatures can be checked.
    pub(crate) fn of_text(key: &str) -> Option<Self> {
        use KeyData::{Ecdsa, Ed25519, Rsa, SkEcdsaSha2NistP256, SkEd25519};
        let key = PublicKey::from_openssh(key)
            .ok()
            .filter(|_| !key.contains(char::is_control))?;
        let data = key.key_data();
        Self::of(data).filter(|_| {
            matches!(
                data,
                Ed25519(_) | Ecdsa(_) | Rsa(_) | SkEd25519(_) | SkEcdsaSha2NistP256(_)
            )
        })
    }
}

/// As `ssh-keygen -l` prints it.
impl std::fmt::Display for KeyId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        ssh_key::Fingerprint::Sha256(self.0.0).fmt(f)
    }
}

/// What a commit's signature shows. The policy decides whether that key may sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seal {
    Unsigned,
    /// It is no SSH signature, or not one of this commit.
    Broken,
    By(KeyId),
}

impl Seal {
    pub(crate) fn of(commit: &[u8], dialect: &Dialect) -> Self {
        match split(commit, dialect) {
            None => Self::Unsigned,
            Some((signed, armour)) => signer(&signed, &armour).map_or(Self::Broken, Self::By),
        }
    }

    pub(crate) fn key(self) -> Option<KeyId> {
        match self {
            Self::By(key) => Some(key),
            _ => None,
        }
    }
}

fn signer(signed: &[u8], armour: &[u8]) -> Option<KeyId> {
    let signature = SshSig::from_pem(armour).ok()?;
    PublicKey::from(signature.public_key().clone())
        .verify(NAMESPACE, signed, &signature)
        .ok()?;
    KeyId::of(signature.public_key())
}

fn headers_end(commit: &[u8]) -> usize {
    memchr::memmem::find(commit, b"\n\n").map_or(commit.len(), |at| at + 1)
}

/// The commit without its signature header, and that header's value.
fn split(commit: &[u8], dialect: &Dialect) -> Option<(Vec<u8>, Vec<u8>)> {
    let (headers, message) = commit.split_at(headers_end(commit));
    let (mut signed, mut armour, mut is_inside) =
        (Vec::with_capacity(commit.len()), Vec::new(), false);
    for line in headers.split_inclusive(|&byte| byte == b'\n') {
        let named = line.strip_prefix(dialect.signature_header.as_bytes());
        let value = named
            .or(Some(line).filter(|_| is_inside))
            .and_then(|rest| rest.strip_prefix(b" "));
        is_inside = value.is_some();
        match value {
            Some(value) => armour.extend_from_slice(value),
            None => signed.extend_from_slice(line),
        }
    }
    signed.extend_from_slice(message);
    (!armour.is_empty()).then_some((signed, armour))
}

/// `commit`, with the armoured signature of it as its last header.
pub(crate) fn attach(commit: &[u8], armour: &str, dialect: &Dialect) -> Vec<u8> {
    let (headers, message) = commit.split_at(headers_end(commit));
    let value: String = armour
        .trim()
        .lines()
        .map(|line| format!(" {line}\n"))
        .collect();
    [
        headers,
        dialect.signature_header.as_bytes(),
        value.as_bytes(),
        message,
    ]
    .concat()
}
