//! The public keys of logs and witnesses, and what each kind of key signs.

use std::fmt;

use aws_lc_rs::signature::{ED25519, ML_DSA_44, UnparsedPublicKey};
use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::Checkpoint;
use super::note::{KeyName, SignatureLine, key_parts};
use crate::{Error, Hint, Result};

/// The byte that stands before a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum KeyType {
    /// Ed25519 over the text alone: a log's, or that of a witness which gives no time.
    Plain = 1,
    /// Ed25519, as C2SP tlog-cosignature has it.
    Cosigning = 4,
    /// ML-DSA-44, likewise.
    PostQuantum = 6,
}

/// Each type, with the length of its keys.
const KEY_TYPES: [(KeyType, usize); 3] = [
    (KeyType::Plain, 32),
    (KeyType::Cosigning, 32),
    (KeyType::PostQuantum, 1312),
];

/// A public key that verifies checkpoints: `NAME+HASH+KEY`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifierKey {
    pub(super) name: KeyName,
    pub(super) kind: KeyType,
    pub(super) public: Vec<u8>,
}

/// What a checkpoint bears of one key.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signature {
    /// With its Unix time, which is 0 if it gives none.
    Good(i64),
    Bad,
    Absent,
}

impl VerifierKey {
    pub(super) fn new(name: &str, kind: KeyType, public: &[u8]) -> Self {
        Self {
            name: KeyName::of(name, &[&[kind as u8], public].concat()),
            kind,
            public: public.to_owned(),
        }
    }

    /// Reads a log's key from its text. An error never quotes it, as it may be a private key.
    pub fn parse(text: &str) -> Result<Self> {
        (Self::of_any_type(text.trim()).filter(|key| key.kind == KeyType::Plain))
            .ok_or_else(|| Error::input("not a verifier key").with_hint(Hint::VerifierKey))
    }

    pub(super) fn of_any_type(text: &str) -> Option<Self> {
        let (name, id, tagged) = key_parts(text)?;
        let (&tag, public) = tagged.split_first()?;
        let fits = |&(kind, length): &(KeyType, usize)| kind as u8 == tag && length == public.len();
        let (kind, _) = KEY_TYPES.into_iter().find(fits)?;
        Some(Self::new(name, kind, public)).filter(|key| key.has_id(id))
    }

    pub(super) fn has_id(&self, hex: &str) -> bool {
        faster_hex::hex_string(&self.name.id).eq_ignore_ascii_case(hex)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name.name
    }

    /// The ledger that the key is named after, if it is.
    pub(crate) fn origin(&self) -> Option<&str> {
        Some(self.name()).filter(|name| name.starts_with("git-meta/"))
    }

    /// Several lines of one key count as one, and all must be good.
    pub(crate) fn signature_on(&self, checkpoint: &Checkpoint) -> Signature {
        let own = (checkpoint.signatures.iter()).filter(|line| line.key == self.name);
        let times: Option<Vec<_>> = own.map(|line| self.check(line, checkpoint)).collect();
        match times.map(|times| times.into_iter().max()) {
            Some(Some(time)) => Signature::Good(time),
            Some(None) => Signature::Absent,
            None => Signature::Bad,
        }
    }

    /// The time of `line`, if it is this key's signature on `checkpoint`.
    pub(crate) fn check(&self, line: &SignatureLine, checkpoint: &Checkpoint) -> Option<i64> {
        let (time, signature) = match self.kind {
            _ if line.key != self.name => return None,
            KeyType::Plain => (0, &line.bytes[..]),
            _ => (line.bytes.split_first_chunk())
                .map(|(time, rest)| (i64::from_be_bytes(*time), rest))
                .filter(|(time, _)| *time >= 0)?,
        };
        let text = checkpoint.signed_text();
        let ed25519 = UnparsedPublicKey::new(&ED25519, &self.public);
        let result = match self.kind {
            KeyType::Plain => ed25519.verify(text.as_bytes(), signature),
            KeyType::Cosigning => {
                let message = format!("cosignature/v1\ntime {time}\n{text}");
                ed25519.verify(message.as_bytes(), signature)
            }
            KeyType::PostQuantum => UnparsedPublicKey::new(&ML_DSA_44, &self.public)
                .verify(&self.subtree_message(time, checkpoint)?, signature),
        };
        result.ok().map(|()| time)
    }

    /// The `cosigned_message` for a whole tree.
    fn subtree_message(&self, time: i64, checkpoint: &Checkpoint) -> Option<Vec<u8>> {
        let counted =
            |text: &str| Some([&[u8::try_from(text.len()).ok()?], text.as_bytes()].concat());
        let parts: [&[u8]; _] = [
            b"subtree/v1\n\0",
            &counted(self.name())?,
            &time.to_be_bytes(),
            &counted(checkpoint.origin())?,
            &0u64.to_be_bytes(),
            &checkpoint.size().to_be_bytes(),
            &checkpoint.root.0,
        ];
        Some(parts.concat())
    }
}

impl fmt::Display for VerifierKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = BASE64_STANDARD.encode([&[self.kind as u8], &self.public[..]].concat());
        let id = faster_hex::hex_string(&self.name.id);
        write!(f, "{}+{id}+{key}", self.name())
    }
}
