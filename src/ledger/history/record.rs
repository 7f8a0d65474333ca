use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::chain::{State, Violation};
use crate::entry::act::Act;
use crate::entry::seal::Seal;
use crate::entry::{CommitId, Digest, Entry, Seq};

/// An entry as it stands in a ledger.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// The entry.
    pub entry: Entry,
    /// The commit that holds it.
    pub commit: CommitId,
    /// The first retraction of its claim.
    pub retraction: Option<Retraction>,
    /// Who signed it: a signer's name, else the key's fingerprint.
    pub signer: Option<String>,
    /// What is wrong with this entry by itself. Only `verify` checks the chain.
    pub violations: Vec<Violation>,
}

/// An entry that withdraws a claim.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Retraction {
    /// The retraction's own seq.
    pub seq: Seq,
    /// Why the claim was withdrawn.
    pub reason: String,
}

impl Record {
    pub(crate) fn name_signer(&mut self, seal: Seal, state: &State) {
        let name = |key| {
            state
                .signer_at(key, self.entry.seq())
                .map_or_else(|| key.to_string(), |signer| signer.name.clone())
        };
        self.signer = seal.key().map(name);
    }

    /// The claim that this entry withdraws, if it is a sound retraction.
    pub(crate) fn retracts(&self) -> Option<(Digest, Retraction)> {
        if self.entry.kind() != "retraction" || !self.violations.is_empty() {
            return None;
        }
        let Act::Retraction { claim, reason } = Act::of(&self.entry).ok()?? else {
            return None;
        };
        Some((
            claim,
            Retraction {
                seq: self.entry.seq(),
                reason,
            },
        ))
    }

    pub(crate) fn new(entry: Entry, commit: CommitId) -> Self {
        Self {
            entry,
            commit,
            retraction: None,
            signer: None,
            violations: Vec::new(),
        }
    }
}

/// The entry's six members, then `claimId`, `commit` and `retracted`.
impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("seq", &self.entry.seq())?;
        map.serialize_entry("timestamp", &self.entry.timestamp())?;
        map.serialize_entry("kind", self.entry.kind())?;
        map.serialize_entry("payload", &self.entry.payload())?;
        map.serialize_entry("prevHash", &self.entry.prev_hash())?;
        map.serialize_entry("hash", &self.entry.hash())?;
        map.serialize_entry("claimId", &self.entry.claim_id())?;
        map.serialize_entry("commit", &self.commit)?;
        map.serialize_entry("retracted", &self.retraction.is_some())?;
        if let Some(retraction) = &self.retraction {
            map.serialize_entry("retraction", retraction)?;
        }
        if let Some(signer) = &self.signer {
            map.serialize_entry("signer", signer)?;
        }
        if !self.violations.is_empty() {
            map.serialize_entry("violations", &self.violations)?;
        }
        map.end()
    }
}
