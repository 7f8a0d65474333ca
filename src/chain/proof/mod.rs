//! Proofs as files, and their check, which needs no repository.
//!
//! Both kinds are a format line, what is claimed, one hash a line, a blank
//! line and a signed checkpoint. An inclusion proof is a C2SP `tlog-proof`.

mod checkpoint;
mod key;
mod note;
mod policy;
mod quorum;
mod tree;
mod verifier;

use std::fmt;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Serialize;
use serde_json::Value;
use tlog_tiles::Hash;

pub use checkpoint::Checkpoint;
pub(crate) use checkpoint::decimal;
pub use key::CheckpointKey;
pub(crate) use note::SignatureLine;
pub use policy::Policy;
pub(crate) use policy::Witness;
pub(crate) use quorum::Shortfall;
pub use quorum::Witnessed;
pub(crate) use tree::Tree;
use verifier::Signature;
pub use verifier::VerifierKey;

use crate::entry::{Entry, Payload, json};
use crate::text::read_text;
use crate::{Error, Hint, Outcome, Result};

const INCLUSION: &str = "c2sp.org/tlog-proof@v1";
const CONSISTENCY: &str = "git-meta/consistency-proof@v1";
/// The largest entry in base64, with room to spare for the rest.
const MAX_BYTES: usize = 2 * Payload::MAX_BYTES;
/// More than any tree needs.
const MAX_HASHES: usize = 64;

/// Evidence that a ledger holds an entry, or that it extends an earlier checkpoint.
/// Its `Display` is the file.
#[derive(Clone, Debug)]
pub struct Proof {
    pub(crate) claim: Claim,
    pub(crate) hashes: Vec<Hash>,
    pub(crate) checkpoint: Checkpoint,
}

#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Includes { leaf: Vec<u8>, index: u64 },
    Extends(Checkpoint),
}

/// What checking a proof found. Unless it is `ok`, the rest is only what the proof claims.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProofReport {
    /// Whether everything was checked, and holds.
    pub ok: bool,
    /// The checkpoint that the proof leads to.
    pub checkpoint: Checkpoint,
    /// The entry, for an inclusion proof that does not fail.
    pub entry: Option<Value>,
    /// The earlier checkpoint, for a consistency proof.
    pub from: Option<Checkpoint>,
    /// Who cosigned the checkpoint, if a policy was given and is met.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witnessed: Option<Witnessed>,
    /// What does not hold.
    pub failures: Vec<String>,
    /// What could not be checked, and why.
    pub unverified: Vec<String>,
    /// What a reader should know beside the result.
    pub notes: Vec<String>,
}

impl ProofReport {
    /// How the check ended.
    pub fn outcome(&self) -> Outcome {
        if !self.failures.is_empty() {
            Outcome::Finding
        } else if !self.unverified.is_empty() {
            Outcome::Unverified
        } else {
            Outcome::Holds
        }
    }

    fn fail(&mut self, why: &str) {
        self.failures.push(why.to_owned());
    }
}

impl Proof {
    /// Reads a proof of either kind. It checks only the form.
    pub fn read(input: impl Read) -> Result<Self> {
        let text = checkpoint::as_written(&read_text(input, MAX_BYTES)?);
        let (head, checkpoint) = text.split_once("\n\n").unwrap_or((&text, ""));
        let mut lines = head.split('\n');
        let claim = Claim::parse(&mut lines)?;
        let hashes: Vec<_> = (lines.take(MAX_HASHES + 1).map(Hash::parse_hash))
            .collect::<Result<_, _>>()
            .map_err(|_| malformed("a line is not a SHA-256 hash in base64"))?;
        if hashes.len() > MAX_HASHES {
            return Err(malformed("it has too many hashes"));
        }
        let checkpoint = Checkpoint::parse(checkpoint)
            .map_err(|error| malformed(&format!("its end is {error}")))?;
        Ok(Self {
            claim,
            hashes,
            checkpoint,
        })
    }

    /// The checkpoint that it leads to.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// Checks the proof. Without a log's key, given or in `policy`, it cannot hold, as anyone
    /// can make a tree.
    ///
    /// It must be of the ledger `origin`, or else of the one that the key is named after.
    pub fn verify(
        &self,
        key: Option<&VerifierKey>,
        policy: Option<&Policy>,
        origin: Option<&str>,
    ) -> ProofReport {
        let mut report = ProofReport {
            ok: false,
            checkpoint: self.checkpoint.clone(),
            entry: None,
            from: None,
            witnessed: None,
            failures: Vec::new(),
            unverified: Vec::new(),
            notes: Vec::new(),
        };
        match key.map(|key| key.signature_on(&self.checkpoint)) {
            Some(Signature::Good(_)) => {}
            Some(Signature::Bad) => report.fail("the checkpoint does not match its signature"),
            Some(Signature::Absent) => report.fail("the checkpoint is not signed by this key"),
            None if policy.is_some_and(|it| !it.logs.is_empty()) => {}
            None => (report.unverified)
                .push("without a verifier key, anyone could have made this proof".to_owned()),
        }
        match policy.map(|it| it.judge(&self.checkpoint)) {
            Some(Ok(witnessed)) => report.witnessed = Some(witnessed),
            Some(Err(Shortfall::Wrong(why))) => report.fail(&why),
            Some(Err(Shortfall::Lacking(why))) => report.unverified.push(why),
            None => {}
        }
        // A signature does not cover its key's name, and one key may sign for many ledgers.
        let found = self.checkpoint.origin();
        match origin.or(key.and_then(VerifierKey::origin)) {
            Some(wanted) if wanted != found => {
                report.fail(&format!(
                    "the proof is of the ledger {found}, not of {wanted}"
                ));
            }
            None if key.is_some() => (report.notes).push(format!(
                "the key names no ledger, so any that it signs for would pass; this one is {found}"
            )),
            _ => {}
        }
        match &self.claim {
            Claim::Includes { leaf, index } => self.check_inclusion(leaf, *index, &mut report),
            Claim::Extends(old) => self.check_consistency(old, key, &mut report),
        }
        report.ok = report.outcome() == Outcome::Holds;
        report
    }

    fn check_inclusion(&self, leaf: &[u8], index: u64, report: &mut ProofReport) {
        let (size, root) = (self.checkpoint.size(), self.checkpoint.root);
        let hash = tlog_tiles::record_hash(leaf);
        if tlog_tiles::check_record(&self.hashes, size, root, index, hash).is_err() {
            return report.fail("the entry and the hashes do not give the checkpoint's root");
        }
        let is_sound = |entry: &Entry| {
            entry.json().as_bytes() == leaf
                && entry.seq() == index
                && entry.computed_hash() == entry.hash()
        };
        let entry = (str::from_utf8(leaf).ok()).and_then(|text| Entry::parse(text).ok());
        match entry.filter(is_sound) {
            None => report.fail("the leaf is not a sound entry for its position"),
            Some(entry) if report.failures.is_empty() => {
                report.entry = json::parse_nested(entry.json(), 1).ok();
                (report.notes)
                    .push("a proof cannot show whether a later entry retracts this one".to_owned());
            }
            Some(_) => {}
        }
    }

    fn check_consistency(
        &self,
        old: &Checkpoint,
        key: Option<&VerifierKey>,
        report: &mut ProofReport,
    ) {
        let new = &self.checkpoint;
        report.from = Some(old.clone());
        if old.origin() != new.origin() {
            report.fail("the two checkpoints are of different ledgers");
        }
        if tlog_tiles::check_tree(&self.hashes, new.size(), new.root, old.size(), old.root).is_err()
        {
            report.fail("the hashes do not lead from the earlier checkpoint to the later one");
        }
        // The hashes tie the earlier root to the signed one, whoever signed it.
        match key.map(|key| key.signature_on(old)) {
            Some(Signature::Bad) => {
                report.fail("the earlier checkpoint does not match its signature")
            }
            Some(Signature::Absent) => {
                (report.notes).push("the earlier checkpoint is not signed by this key".to_owned())
            }
            Some(Signature::Good(_)) | None => {}
        }
        (report.notes).push(
            "the proof brings its own earlier checkpoint: compare it with the one that you kept"
                .to_owned(),
        );
    }
}

impl Claim {
    fn parse<'a>(lines: &mut impl Iterator<Item = &'a str>) -> Result<Self> {
        let format = lines.next();
        let mut field = |name: &str| {
            let value = lines.next().and_then(|line| line.strip_prefix(name));
            (value.and_then(|value| value.strip_prefix(' ')))
                .ok_or_else(|| malformed(&format!("the line '{name}' is missing")))
        };
        let decode =
            |text| (BASE64_STANDARD.decode(text)).map_err(|_| malformed("line 2 is not in base64"));
        match format {
            Some(INCLUSION) => Ok(Self::Includes {
                leaf: decode(field("extra")?)?,
                index: decimal(field("index")?)
                    .ok_or_else(|| malformed("the index is not a seq"))?,
            }),
            Some(CONSISTENCY) => Checkpoint::read(&*decode(field("old")?)?)
                .map(Self::Extends)
                .map_err(|error| malformed(&format!("line 2: {error}"))),
            _ => Err(malformed(&format!(
                "line 1 is neither {INCLUSION} nor {CONSISTENCY}"
            ))),
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.claim {
            Claim::Includes { leaf, index } => {
                let leaf = BASE64_STANDARD.encode(leaf);
                writeln!(f, "{INCLUSION}\nextra {leaf}\nindex {index}")?;
            }
            Claim::Extends(old) => {
                let old = BASE64_STANDARD.encode(old.text());
                writeln!(f, "{CONSISTENCY}\nold {old}")?;
            }
        }
        for hash in &self.hashes {
            writeln!(f, "{hash}")?;
        }
        write!(f, "\n{}", self.checkpoint.text())
    }
}

fn malformed(why: &str) -> Error {
    Error::input(format!("not a proof: {why}")).with_hint(Hint::MadeBy("prove"))
}
