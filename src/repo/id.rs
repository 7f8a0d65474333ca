//! The hash function that names a repository's objects.

use gix::ObjectId;
use gix::hash::Kind as HashKind;
use sha2::Digest;

use crate::entry::commit::Dialect;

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
