//! Ledger format 1. This module opens no file and reads no clock.
//!
//! An entry is a JSON object with exactly six members: `seq`, `timestamp`,
//! `kind`, `payload`, `prevHash` and `hash`. The hash is
//!
//! ```text
//! SHA-256(seq in decimal ‖ timestamp ‖ kind ‖ canonical payload ‖ prevHash)
//! ```
//!
//! in lowercase hex, where canonical means RFC 8785. Nothing separates the
//! parts, and they still read only one way: a timestamp and a hash have fixed
//! widths, and a kind that holds a digit never takes a bare number as payload.
//!
//! Seq 0 is the `genesis`, whose `prevHash` is all zeros. Every later entry
//! holds the hash of the one before it. The *claim id*,
//! `SHA-256(timestamp ‖ kind ‖ canonical payload)`, leaves the position out, so
//! it survives a replay on another tip.
//!
//! Each entry is one commit of the empty tree, dated as the entry, whose message
//! is a derived subject, a blank line, the canonical entry and a newline.

pub(crate) mod act;
pub(crate) mod commit;
mod commit_id;
mod digest;
pub mod json;
mod kind;
mod payload;
pub(crate) mod seal;
mod subject;
mod timestamp;

use serde_json::Value;

pub use act::Role;
pub use commit_id::CommitId;
pub use digest::Digest;
pub use kind::Kind;
pub use payload::Payload;
pub use timestamp::Timestamp;

use crate::text::excerpt;
use crate::{Error, Result};
use json::{MAX_SAFE_INTEGER, Scanner};
use subject::SummaryParts;

/// An entry's position in its ledger, from 0.
pub type Seq = u64;

/// Where the parts of fixed width lie in the canonical form.
const KIND_START: usize = r#"{"hash":"","kind":""#.len() + 64;
const BEFORE_PAYLOAD: &str = r#"","payload":"#;
const BEFORE_PREV_HASH: &str = r#","prevHash":""#;
const BEFORE_SEQ: &str = r#"","seq":"#;
const BEFORE_TIMESTAMP: &str = r#","timestamp":""#;

/// A well-formed entry. Its hash is as it was read, and may be wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    json: String,
    kind_end: usize,
    payload_end: usize,
    summary: SummaryParts,
    seq: Seq,
    timestamp: Timestamp,
    prev_hash: Digest,
    hash: Digest,
}

impl Entry {
    /// Makes the entry for a position in a chain.
    pub(crate) fn new(
        seq: Seq,
        timestamp: Timestamp,
        kind: &Kind,
        payload: &Payload,
        prev_hash: Digest,
    ) -> Result<Self> {
        if !kind::can_take(kind.as_str(), payload.as_str()) {
            return Err(Error::input(format!(
                "the kind '{kind}' holds a digit, so its payload cannot be a bare number"
            ))
            .with_hint(format!(r#"wrap it: {{"value": {}}}"#, payload.as_str())));
        }
        let mut json = String::with_capacity(payload.as_str().len() + 288);
        json.extend([
            r#"{"hash":""#,
            &Digest::ZERO.hex(),
            r#"","kind":""#,
            kind.as_str(),
        ]);
        let kind_end = json.len();
        json.extend([BEFORE_PAYLOAD, payload.as_str()]);
        let payload_end = json.len();
        json.extend([
            BEFORE_PREV_HASH,
            &prev_hash.hex(),
            BEFORE_SEQ,
            &seq.to_string(),
        ]);
        json.push_str(BEFORE_TIMESTAMP);
        timestamp.write(&mut json);
        json.push_str(r#""}"#);
        let entry = Self {
            json,
            kind_end,
            payload_end,
            summary: SummaryParts::scan(&mut Scanner::new(payload.as_str())).unwrap_or_default(),
            seq,
            timestamp,
            prev_hash,
            hash: Digest::ZERO,
        };
        let hash = entry.computed_hash();
        Ok(entry.with_hash(hash))
    }

    fn with_hash(mut self, hash: Digest) -> Self {
        let start = r#"{"hash":""#.len();
        self.json.replace_range(start..start + 64, &hash.hex());
        self.hash = hash;
        self
    }

    /// Reads an entry from any spelling of its JSON.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        match Self::from_canonical(text) {
            Some(entry) => Ok(entry),
            None => Self::from_value(&json::parse_nested(text, 1)?),
        }
    }

    fn from_canonical(text: &str) -> Option<Self> {
        let mut scanner = Scanner::new(text);
        scanner.token(r#"{"hash":""#)?;
        let hash = Digest::from_hex(scanner.fixed(64)?)?;
        scanner.token(r#"","kind":"#)?;
        let kind = scanner.string().filter(|kind| kind::is_valid(kind))?;
        scanner.token(&BEFORE_PAYLOAD[1..])?;
        let start = scanner.position();
        let summary = SummaryParts::scan(&mut scanner)?;
        let payload = &text[start..scanner.position()];
        scanner.token(BEFORE_PREV_HASH)?;
        let prev_hash = Digest::from_hex(scanner.fixed(64)?)?;
        scanner.token(BEFORE_SEQ)?;
        let seq = scanner.value()?.parse().ok()?;
        scanner.token(BEFORE_TIMESTAMP)?;
        let timestamp = Timestamp::from_exact(scanner.fixed(Timestamp::WIDTH)?)?;
        scanner.token(r#""}"#)?;
        let within_limits = seq <= MAX_SAFE_INTEGER && payload.len() <= Payload::MAX_BYTES;
        (scanner.at_end() && within_limits && kind::can_take(kind, payload)).then(|| Self {
            json: text.to_owned(),
            summary,
            kind_end: KIND_START + kind.len(),
            payload_end: KIND_START + kind.len() + BEFORE_PAYLOAD.len() + payload.len(),
            seq,
            timestamp,
            prev_hash,
            hash,
        })
    }

    fn from_value(value: &Value) -> Result<Self> {
        let [seq, timestamp, kind, payload, prev_hash, hash] = members(
            value,
            ["seq", "timestamp", "kind", "payload", "prevHash", "hash"],
        )?;
        let wrong = |name: &str, what: &str| Error::input(format!("'{name}' is not {what}"));
        let digest = |name: &str, value: &Value| {
            (value.as_str().and_then(Digest::from_hex))
                .ok_or_else(|| wrong(name, "64 lowercase hex digits"))
        };
        let seq = (json::canonical(seq)?.parse().ok())
            .filter(|&seq| seq <= MAX_SAFE_INTEGER)
            .ok_or_else(|| wrong("seq", "a whole number from 0"))?;
        let timestamp = (timestamp.as_str().and_then(Timestamp::from_exact))
            .ok_or_else(|| wrong("timestamp", "a time like 2026-01-31T23:59:59.000Z"))?;
        let entry = Self::new(
            seq,
            timestamp,
            &Kind::from_value(kind)?,
            &Payload::from_value(payload)?,
            digest("prevHash", prev_hash)?,
        )?;
        Ok(entry.with_hash(digest("hash", hash)?))
    }

    /// The entry's position.
    pub fn seq(&self) -> Seq {
        self.seq
    }

    /// When its writer says that it was made.
    pub fn timestamp(&self) -> Timestamp {
        self.timestamp
    }

    /// What sort of entry it is.
    pub fn kind(&self) -> &str {
        &self.json[KIND_START..self.kind_end]
    }

    /// The payload's canonical JSON.
    pub(crate) fn payload_json(&self) -> &str {
        &self.json[self.kind_end + BEFORE_PAYLOAD.len()..self.payload_end]
    }

    /// The payload as a tree.
    pub fn payload(&self) -> Value {
        // Every constructor has checked that this text is JSON within the limits.
        json::parse(self.payload_json()).unwrap_or_default()
    }

    /// The hash that this entry gives for the one before it.
    pub fn prev_hash(&self) -> Digest {
        self.prev_hash
    }

    /// The hash that this entry gives for itself.
    pub fn hash(&self) -> Digest {
        self.hash
    }

    /// The id by which other entries refer to this one.
    pub fn claim_id(&self) -> Digest {
        Digest::of(&[self.timestamp_text(), self.kind(), self.payload_json()])
    }

    /// The whole entry as canonical JSON.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The hash that the entry's content gives.
    pub(crate) fn computed_hash(&self) -> Digest {
        let (prev_hash, seq) = self.link_texts();
        Digest::of(&[
            seq,
            self.timestamp_text(),
            self.kind(),
            self.payload_json(),
            prev_hash,
        ])
    }

    /// Its `prevHash` and its seq.
    fn link_texts(&self) -> (&str, &str) {
        let (prev_hash, rest) = self.json[self.payload_end + BEFORE_PREV_HASH.len()..].split_at(64);
        let after_seq = BEFORE_TIMESTAMP.len() + Timestamp::WIDTH + 2;
        (prev_hash, &rest[BEFORE_SEQ.len()..rest.len() - after_seq])
    }

    fn timestamp_text(&self) -> &str {
        let end = self.json.len() - 2;
        &self.json[end - Timestamp::WIDTH..end]
    }
}

/// The members of an object that must have exactly these.
pub(crate) fn members<'a, const N: usize>(
    value: &'a Value,
    names: [&str; N],
) -> Result<[&'a Value; N]> {
    let refuse = |what: String| {
        Error::input(what).with_hint(format!("give exactly these members: {}", names.join(", ")))
    };
    let object = (value.as_object()).ok_or_else(|| refuse("not a JSON object".to_owned()))?;
    if let Some(name) = names.iter().find(|name| !object.contains_key(**name)) {
        return Err(refuse(format!("the member '{name}' is missing")));
    }
    if let Some(key) = object.keys().find(|key| !names.contains(&key.as_str())) {
        return Err(refuse(format!("unknown member '{}'", excerpt(key, 60))));
    }
    Ok(names.map(|name| &value[name]))
}

#[cfg(test)]
mod tests;
