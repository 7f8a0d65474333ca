//! From a commit's bytes to its step.

use super::step::{Place, Step};
use super::violation::ViolationKind;
use crate::entry::commit::{self, Dialect};
use crate::entry::seal::Seal;
use crate::entry::{CommitId, Entry};

/// A commit, and all that it shows by itself.
pub(crate) struct Inspected {
    pub commit: CommitId,
    pub entry: Option<Entry>,
    pub step: Step,
    pub has_signature: bool,
}

pub(crate) fn inspect(id: CommitId, bytes: &[u8], dialect: &Dialect) -> Inspected {
    let place = Place::Commit(id);
    let mut has_signature = false;
    let (entry, step) = match commit::decode(bytes, dialect) {
        Err(why) => (None, Step::unreadable(place, why)),
        Ok(decoded) => {
            let mut step = Step::of(&decoded.entry, place);
            has_signature = decoded.has_signature;
            for flaw in decoded.flaws {
                step.fault(ViolationKind::CommitShape, flaw);
            }
            (Some(decoded.entry), step)
        }
    };
    Inspected {
        commit: id,
        entry,
        step,
        has_signature,
    }
}

/// As [`inspect`], with the signature checked too, which takes far longer.
pub(crate) fn examine(id: CommitId, bytes: &[u8], dialect: &Dialect) -> Inspected {
    let found = inspect(id, bytes, dialect);
    let seal = if found.has_signature {
        Seal::of(bytes, dialect)
    } else {
        Seal::Unsigned
    };
    Inspected {
        step: found.step.sealed(seal),
        ..found
    }
}
