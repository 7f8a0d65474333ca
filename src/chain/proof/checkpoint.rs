//! A C2SP checkpoint: a ledger's name, its size and its Merkle root.

use std::io::Read;

use serde::ser::{Serialize, SerializeMap, Serializer};
use tlog_tiles::Hash;

use super::note::{self, SignatureLine};
use crate::entry::json::MAX_SAFE_INTEGER;
use crate::text::read_text;
use crate::{Error, Hint, Result};

/// No ledger is longer, and the tree's arithmetic is safe up to here.
const MAX_SIZE: u64 = MAX_SAFE_INTEGER + 1;

/// What a ledger held at one time, with or without signatures.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    text: String,
    origin: String,
    size: u64,
    pub(crate) root: Hash,
    /// How much of `text` the signatures cover.
    signed_length: usize,
    pub(super) signatures: Vec<SignatureLine>,
}

impl Checkpoint {
    /// Room for a post-quantum cosignature from each witness of the largest policy.
    pub(crate) const MAX_BYTES: usize = 1 << 18;

    pub(crate) fn new(origin: &str, size: u64, root: Hash) -> Self {
        let text = format!("{origin}\n{size}\n{root}\n");
        Self {
            signed_length: text.len(),
            signatures: Vec::new(),
            text,
            origin: origin.to_owned(),
            size,
            root,
        }
    }

    /// Reads a checkpoint. It checks no signature.
    pub fn read(input: impl Read) -> Result<Self> {
        Self::parse(&as_written(&read_text(input, Self::MAX_BYTES)?))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let wrong = |why: &str| {
            Error::input(format!("not a checkpoint: {why}")).with_hint(Hint::MadeBy("checkpoint"))
        };
        let mut lines = text.split('\n');
        let origin = (lines.next().filter(|line| !line.is_empty()))
            .ok_or_else(|| wrong("line 1 names no ledger"))?;
        let size = (lines.next().and_then(decimal).filter(|&size| size > 0))
            .ok_or_else(|| wrong("line 2 is not a number of entries"))?;
        let root = (lines.next().and_then(|line| Hash::parse_hash(line).ok()))
            .ok_or_else(|| wrong("line 3 is not a SHA-256 hash in base64"))?;
        let parts = match lines.any(|line| !line.is_empty()) {
            true => note::split(text),
            false => (!origin.contains(char::is_control)).then(|| (text, Vec::new())),
        };
        let (signed, signatures) =
            parts.ok_or_else(|| wrong("it is neither three plain lines nor a signed note"))?;
        Ok(Self {
            text: text.to_owned(),
            origin: origin.to_owned(),
            size,
            root,
            signed_length: signed.len(),
            signatures,
        })
    }

    /// The whole of it, as a file holds it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The ledger's name: `git-meta/` and its id.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// How many entries it covers, from the genesis on.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The RFC 6962 root of those entries, in base64.
    pub fn root(&self) -> String {
        self.root.to_string()
    }

    pub(crate) fn is_signed(&self) -> bool {
        !self.signatures.is_empty()
    }

    /// What its signatures cover.
    pub(super) fn signed_text(&self) -> &str {
        &self.text[..self.signed_length]
    }

    /// The same, with one more signature.
    pub(crate) fn with(mut self, line: SignatureLine) -> Self {
        if !self.is_signed() {
            self.text.push('\n');
        }
        self.text += &format!("{line}\n");
        self.signatures.push(line);
        self
    }
}

impl Serialize for Checkpoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(3))?;
        map.serialize_entry("origin", &self.origin)?;
        map.serialize_entry("size", &self.size)?;
        map.serialize_entry("root", &self.root())?;
        map.end()
    }
}

/// Git converts line ends, and pasting adds or drops the last.
pub(super) fn as_written(text: &str) -> String {
    text.trim_end_matches(['\r', '\n']).replace("\r\n", "\n") + "\n"
}

/// A size or an index, in its only spelling.
pub(crate) fn decimal(text: &str) -> Option<u64> {
    (text.parse().ok()).filter(|number: &u64| *number <= MAX_SIZE && number.to_string() == text)
}
