//! The Ed25519 keys that sign and verify checkpoints, as C2SP signed notes.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use signed_note::{Note, NoteError, StandardSigner, StandardVerifier, VerifierList};
use ssh_key::PrivateKey;
use ssh_key::private::Ed25519Keypair;

use super::Checkpoint;
use crate::{Error, Hint, Result};

const PRIVATE_PREFIX: &str = "PRIVATE+KEY+";
/// The byte that stands before an Ed25519 key in a note key.
const ED25519: u8 = 1;

/// A private key that signs checkpoints.
pub struct CheckpointKey {
    /// An OpenSSH key has no name, and takes the ledger's origin.
    name: Option<String>,
    pair: Ed25519Keypair,
}

impl CheckpointKey {
    /// Reads an unencrypted OpenSSH Ed25519 private key, or a note signer key.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        match text.trim() {
            text if text.starts_with(PRIVATE_PREFIX) => {
                Self::from_note_key(text).ok_or("the note signer key is malformed")
            }
            text => Self::from_openssh(text),
        }
        .map_err(Error::input)
    }

    fn from_note_key(text: &str) -> Option<Self> {
        StandardSigner::new(text).ok()?;
        let mut parts = text.strip_prefix(PRIVATE_PREFIX)?.splitn(3, '+');
        let name = parts.next().filter(|name| !name.contains(char::is_control));
        let bytes = BASE64_STANDARD.decode(parts.nth(1)?).ok()?;
        Some(Self {
            name: Some(name?.to_owned()),
            pair: Ed25519Keypair::from_seed(bytes.get(1..)?.try_into().ok()?),
        })
    }

    fn from_openssh(text: &str) -> Result<Self, &'static str> {
        let key = PrivateKey::from_openssh(text)
            .map_err(|_| "not an OpenSSH private key, nor a note signer key")?;
        if key.is_encrypted() {
            return Err("the key has a passphrase");
        }
        let pair = key.key_data().ed25519().ok_or("the key is not Ed25519")?;
        Ok(Self {
            name: None,
            pair: pair.clone(),
        })
    }

    /// The name, the id of the public key, and `key`, as both kinds of note key have them.
    fn spell(&self, origin: &str, key: &[u8]) -> String {
        let name = self.name.as_deref().unwrap_or(origin);
        let tagged = |key: &[u8]| [&[ED25519], key].concat();
        let id = signed_note::key_id(name, &tagged(&self.pair.public.0));
        format!("{name}+{id:08x}+{}", BASE64_STANDARD.encode(tagged(key)))
    }

    /// What verifies this key's checkpoints of the ledger named `origin`.
    pub fn verifier_key(&self, origin: &str) -> Result<VerifierKey> {
        VerifierKey::parse(&self.spell(origin, &self.pair.public.0))
    }

    pub(crate) fn sign(&self, unsigned: &Checkpoint) -> Result<Checkpoint> {
        fn failed(cause: impl fmt::Display) -> Error {
            Error::io("sign the checkpoint", cause)
        }
        let private = self.spell(unsigned.origin(), &self.pair.private.to_bytes());
        let signer = StandardSigner::new(&format!("{PRIVATE_PREFIX}{private}")).map_err(failed)?;
        let mut note = Note::new(unsigned.text().as_bytes(), &[]).map_err(failed)?;
        note.add_sigs(&[&signer]).map_err(failed)?;
        Checkpoint::parse(&String::from_utf8_lossy(&note.to_bytes()))
    }
}

/// A public key that verifies checkpoints: `NAME+HASH+KEY`.
#[derive(Clone)]
pub struct VerifierKey {
    text: String,
    verifier: StandardVerifier,
}

/// What a checkpoint bears of one key.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signature {
    Good,
    Bad,
    Absent,
}

impl VerifierKey {
    /// Reads the key from its text. An error never quotes it, as it may be a private key.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let verifier = StandardVerifier::new(text)
            .map_err(|_| Error::input("not a verifier key").with_hint(Hint::VerifierKey))?;
        Ok(Self {
            text: text.to_owned(),
            verifier,
        })
    }

    /// The ledger that the key is named after, if it is.
    pub(super) fn origin(&self) -> Option<&str> {
        let name = self.text.split('+').next();
        name.filter(|name| name.starts_with("git-meta/"))
    }

    pub(crate) fn signature_on(&self, checkpoint: &Checkpoint) -> Signature {
        let known = VerifierList::new(vec![Box::new(self.verifier.clone())]);
        match checkpoint.note().map(|note| note.verify(&known)) {
            Some(Ok(_)) => Signature::Good,
            None | Some(Err(NoteError::UnverifiedNote)) => Signature::Absent,
            Some(Err(_)) => Signature::Bad,
        }
    }
}

impl fmt::Display for VerifierKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
