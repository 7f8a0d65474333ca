//! The private key that signs checkpoints and attestations.

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use ssh_key::public::{Ed25519PublicKey, KeyData};
use ssh_key::{HashAlg, PrivateKey};

use super::note::{SignatureLine, key_parts};
use super::verifier::KeyType;
use super::{Checkpoint, VerifierKey};
use crate::{Error, Result};

const PRIVATE_PREFIX: &str = "PRIVATE+KEY+";
/// The DER that stands before an Ed25519 key in a SubjectPublicKeyInfo (RFC 8410).
const SPKI_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";

/// A private Ed25519 key.
pub struct CheckpointKey {
    /// An OpenSSH key has no name, and takes the ledger's origin.
    name: Option<String>,
    pair: Ed25519KeyPair,
    public: [u8; 32],
}

impl CheckpointKey {
    /// Reads an unencrypted OpenSSH Ed25519 private key, or a note signer key.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        match text.trim().strip_prefix(PRIVATE_PREFIX) {
            Some(rest) => Self::from_note_key(rest).ok_or("the note signer key is malformed"),
            None => Self::from_openssh(text.trim()),
        }
        .map_err(Error::input)
    }

    fn from_seed(name: Option<&str>, seed: &[u8]) -> Option<Self> {
        let pair = Ed25519KeyPair::from_seed_unchecked(seed).ok()?;
        Some(Self {
            name: name.map(str::to_owned),
            public: pair.public_key().as_ref().try_into().ok()?,
            pair,
        })
    }

    fn from_note_key(text: &str) -> Option<Self> {
        let (name, id, tagged) = key_parts(text)?;
        let key = Self::from_seed(Some(name), tagged.strip_prefix(&[KeyType::Plain as u8])?)?;
        key.verifier_key(name).has_id(id).then_some(key)
    }

    fn from_openssh(text: &str) -> Result<Self, &'static str> {
        let key = PrivateKey::from_openssh(text)
            .map_err(|_| "not an OpenSSH private key, nor a note signer key")?;
        if key.is_encrypted() {
            return Err("the key has a passphrase");
        }
        (key.key_data().ed25519())
            .and_then(|pair| Self::from_seed(None, &pair.private.to_bytes()))
            .ok_or("the key is not Ed25519")
    }

    /// The same key under each ledger's own name, which is what a policy asks for.
    pub(crate) fn without_name(self) -> Self {
        Self { name: None, ..self }
    }

    /// What verifies this key's checkpoints of the ledger named `origin`.
    pub fn verifier_key(&self, origin: &str) -> VerifierKey {
        let name = self.name.as_deref().unwrap_or(origin);
        VerifierKey::new(name, KeyType::Plain, &self.public)
    }

    /// The public key as the one line between the markers of a PEM file.
    pub fn public_pem_line(&self) -> String {
        BASE64_STANDARD.encode([SPKI_PREFIX, &self.public].concat())
    }

    /// As `ssh-keygen -l` prints it.
    pub(crate) fn fingerprint(&self) -> String {
        let key = KeyData::Ed25519(Ed25519PublicKey(self.public));
        key.fingerprint(HashAlg::Sha256).to_string()
    }

    pub(crate) fn signature_of(&self, message: &str) -> Vec<u8> {
        self.pair.sign(message.as_bytes()).as_ref().to_owned()
    }

    pub(crate) fn sign(&self, checkpoint: Checkpoint) -> Checkpoint {
        let line = SignatureLine {
            key: self.verifier_key(checkpoint.origin()).name,
            bytes: self.signature_of(checkpoint.signed_text()),
        };
        checkpoint.with(line)
    }
}
