use std::fmt;

use serde::{Serialize, Serializer};

use crate::entry::{CommitId, Seq};
use crate::{Error, Hint, Result};

/// Which rule of the format is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViolationKind {
    /// The entry's content does not give its hash.
    HashMismatch,
    /// The entry does not name the hash of the one before it.
    PrevHashBroken,
    /// The entry's seq does not follow the one before it.
    SequenceGap,
    /// There is no readable entry here.
    ParseError,
    /// The commit is not the one that its entry calls for.
    CommitShape,
    /// There is no genesis at seq 0, or there is a second one.
    BadGenesis,
    /// One of the tool's own kinds has a malformed payload.
    BadEntry,
    /// The ledger has lost a head that was remembered.
    HistoryRewritten,
    /// The signer policy is not met.
    BadSignature,
    /// Another ref takes the ledger's name in git's own commands.
    Shadowed,
}

impl fmt::Display for ViolationKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::HashMismatch => "hash-mismatch",
            Self::PrevHashBroken => "prev-hash-broken",
            Self::SequenceGap => "sequence-gap",
            Self::ParseError => "parse-error",
            Self::CommitShape => "commit-shape",
            Self::BadGenesis => "bad-genesis",
            Self::BadSignature => "bad-signature",
            Self::Shadowed => "shadowed",
            Self::BadEntry => "bad-entry",
            Self::HistoryRewritten => "history-rewritten",
        })
    }
}

impl Serialize for ViolationKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One broken rule, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The rule.
    #[serde(rename = "type")]
    pub kind: ViolationKind,
    /// The entry's seq; for one that cannot be read, the seq due at its place.
    pub seq: Option<Seq>,
    /// The commit, for a ledger in a repository.
    pub commit: Option<CommitId>,
    /// The line, for a ledger in a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// What was found, and what was due.
    pub detail: String,
}

impl Violation {
    /// One that no single entry is to blame for.
    pub(crate) fn of_ledger(kind: ViolationKind, detail: String) -> Self {
        Self {
            kind,
            seq: None,
            commit: None,
            line: None,
            detail,
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        if let Some(seq) = self.seq {
            write!(f, " at seq {seq}")?;
        }
        if let Some(commit) = self.commit {
            write!(f, " (commit {})", commit.short())?;
        }
        if let Some(line) = self.line {
            write!(f, " (line {line})")?;
        }
        write!(f, ": {}", self.detail)
    }
}

/// Fails with the first violation, if there is one. `what` is the chain's name.
pub(crate) fn refuse_any(violations: &[Violation], what: &str) -> Result<(), Error> {
    let more = match violations.len() {
        0 => return Ok(()),
        1 => String::new(),
        count => format!(" (and {} more)", count - 1),
    };
    Err(
        Error::refused(format!("{what} does not verify: {}{more}", violations[0]))
            .with_hint(Hint::Verify),
    )
}
