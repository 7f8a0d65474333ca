use std::fmt;

use gix::ObjectId;
use gix::hash::Kind as HashKind;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::Digest;

use crate::entry::commit::Dialect;

/// The id of a git commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId(pub(super) ObjectId);

impl CommitId {
    pub(crate) fn from_hex(hex: &[u8]) -> Option<Self> {
        ObjectId::from_hex(hex).ok().map(Self)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        ObjectId::try_from(bytes).ok().map(Self)
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.0.as_slice()
    }

    /// Enough digits to tell commits apart in a message.
    pub fn short(&self) -> String {
        self.0.to_hex_with_len(12).to_string()
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for CommitId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for CommitId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_hex(String::deserialize(deserializer)?.as_bytes())
            .ok_or_else(|| de::Error::custom("not a commit id"))
    }
}

/// For sets of ids, which are hashes already.
pub(crate) type IdHashing = gix::hashtable::hash::Builder;

pub(super) fn dialect(kind: HashKind) -> &'static Dialect {
    match kind {
        HashKind::Sha256 => &Dialect::SHA256,
        _ => &Dialect::SHA1,
    }
}

/// The repository's hash function. gix's SHA-1 also detects collisions, at
/// several times the cost; entries have their own SHA-256 chain for that.
pub(super) enum Hasher {
    Sha1(sha1::Sha1),
    Sha256(sha2::Sha256),
}

impl Hasher {
    pub(super) fn new(kind: HashKind) -> Self {
        match kind {
            HashKind::Sha256 => Self::Sha256(Digest::new()),
            _ => Self::Sha1(Digest::new()),
        }
    }

    pub(super) fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Sha1(hasher) => hasher.update(bytes),
            Self::Sha256(hasher) => hasher.update(bytes),
        }
    }

    pub(super) fn finish(self) -> ObjectId {
        match self {
            Self::Sha1(hasher) => ObjectId::Sha1(hasher.finalize().into()),
            Self::Sha256(hasher) => ObjectId::Sha256(hasher.finalize().into()),
        }
    }
}

/// The id that git gives an object with this type and content.
pub(super) fn object_id(hash: HashKind, kind: gix::objs::Kind, content: &[u8]) -> ObjectId {
    let mut hasher = Hasher::new(hash);
    hasher.update(&gix::objs::encode::loose_header(kind, content.len() as u64));
    hasher.update(content);
    hasher.finish()
}
