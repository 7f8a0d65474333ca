//! Bringing a JSON Lines ledger into git.

use std::io::{self, Read};

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use super::{Draft, Needs, Writer};
use crate::chain::{Head, ViolationKind, refuse_any};
use crate::entry::{self, Digest, Kind, Payload, Timestamp, act};
use crate::ledger::heads::{Mark, View};
use crate::ledger::now;
use crate::ledger::read::{Reader, file};
use crate::repo::Lock;
use crate::text::Lines;
use crate::{Error, Hint, Result};

/// What an import did.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Imported {
    /// How many of the file's entries were added.
    pub imported: u64,
    /// How many of them the ledger had already.
    pub already_present: u64,
    /// Whether the file's own chain was verified. Rechaining does not.
    pub verified: bool,
}

impl Writer<'_> {
    /// Creates or extends the ledger from a file, keeping every hash. Nothing is
    /// written unless the whole file verifies. A ledger that is in use takes no
    /// measured verdict from a file, as anyone can write one there.
    pub fn import(&self, input: impl Read) -> Result<Imported> {
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        let mut draft = self.import_draft(&lock, &view)?;
        let mut ours = draft.state().head;
        let (mut imported, mut replaces, mut conflict) = (0, false, None);
        let is_in_use = ours.is_some_and(|head| !is_lone_genesis(head, &view));
        let mut unmeasured = None;
        let verified = file::read(input, |entry| {
            if entry.kind() == act::SIGNER_ADDED {
                return Err(file::unsigned_error());
            }
            if let Some(head) =
                ours.filter(|head| head.seq == entry.seq() && head.hash != entry.hash())
            {
                if is_lone_genesis(head, &view) {
                    (draft, ours, replaces) = (self.new_chain(&lock, &view), None, true);
                } else {
                    conflict = Some(head.seq);
                }
            }
            if conflict.is_none() && ours.is_none_or(|head| entry.seq() > head.seq) {
                if is_in_use && entry.is_measured() {
                    unmeasured.get_or_insert(entry.seq());
                }
                draft.write(entry)?;
                imported += 1;
            }
            Ok(())
        })?;
        refuse_any(&verified.violations, "the file").map_err(|error| {
            let is_unreadable = verified.violations[0].kind == ViolationKind::ParseError;
            error.with_hint(Hint::BadImport { is_unreadable })
        })?;
        verified.state.understood()?;
        if let (Some(ours), Some(theirs)) = (ours, verified.state.head)
            && theirs.seq < ours.seq
            && Reader::of(self.ledger)
                .find(&theirs.seq.to_string())?
                .entry
                .hash()
                != theirs.hash
        {
            conflict = Some(theirs.seq);
        }
        if let Some(seq) = conflict {
            let message =
                format!("the file does not extend this ledger: they differ at seq {seq} or before");
            return Err(Error::refused(message).with_hint(Hint::ImportElsewhere));
        }
        if let Some(seq) = unmeasured {
            let message = format!(
                "seq {seq} of the file is a verdict, and a file cannot show that a check produced it"
            );
            return Err(
                Error::refused(message).with_hints(vec![Hint::ImportElsewhere, Hint::Bundle])
            );
        }
        self.publish_import(&lock, draft, replaces)?;
        Ok(Imported {
            imported,
            already_present: verified.state.entries - imported,
            verified: true,
        })
    }

    /// Creates the ledger from a file whose writer hashed differently. It keeps
    /// timestamps, kinds and payloads, hashes them anew, and adds an entry that
    /// gives the file's SHA-256. The file's own chain is not verified.
    pub fn import_rechained(&self, input: impl Read) -> Result<Imported> {
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        let ours = self.import_draft(&lock, &view)?.state().head;
        if ours.is_some_and(|head| !is_lone_genesis(head, &view)) {
            return Err(Error::refused(
                "rechaining makes a new ledger, and this repository has one",
            )
            .with_hint(Hint::ImportElsewhere));
        }
        let mut draft = self.new_chain(&lock, &view);
        let mut hashing = Hashing(input, Sha256::new());
        let mut lines = Lines::new(&mut hashing, Payload::MAX_INPUT_BYTES)?;
        let mut imported = 0;
        while let Some((number, line)) = lines.next_line()? {
            rechain_line(&mut draft, line)
                .map_err(|error| error.at(format_args!("line {number}")))?;
            imported += 1;
        }
        drop(lines);
        if imported == 0 {
            return Err(
                Error::input("the file holds no entry").with_hint("give one JSON object a line")
            );
        }
        draft.state().understood()?;
        let provenance = Payload::from_value(&json!({
            "sha256": Digest(hashing.1.finalize().into()),
            "entries": imported,
            "summary": format!("rechained {imported} entries; the old chain was not verified"),
        }))?;
        draft.add(now()?, &"import".parse()?, &provenance)?;
        self.publish_import(&lock, draft, ours.is_some())?;
        Ok(Imported {
            imported,
            already_present: 0,
            verified: false,
        })
    }

    fn import_draft<'l>(&'l self, lock: &'l Lock, view: &View) -> Result<Draft<'l>> {
        if view.tip.is_none() && view.seen.is_none() {
            return Ok(self.new_chain(lock, view));
        }
        let draft = self.draft(lock, view, Needs::State)?;
        if draft.state().has_policy() {
            return Err(file::unsigned_error());
        }
        Ok(draft.anonymous())
    }

    /// The fallback identity makes the same file give the same commits everywhere.
    fn new_chain<'l>(&'l self, lock: &'l Lock, view: &View) -> Draft<'l> {
        Draft::on(self.ledger, lock, view.local, None).anonymous()
    }

    fn publish_import(&self, lock: &Lock, draft: Draft<'_>, replaces_genesis: bool) -> Result<()> {
        if replaces_genesis {
            // First, so that a crash cannot leave what looks like a rewrite.
            self.heads.marks.forget(lock, Mark::Seen)?;
        }
        draft.publish()
    }
}

/// A genesis that has no entry after it and was never shared holds no claim.
fn is_lone_genesis(head: Head, view: &View) -> bool {
    head.seq == 0
        && view
            .remotes
            .iter()
            .all(|remote| remote.tracking.or(remote.remembered).is_none())
}

fn rechain_line(draft: &mut Draft<'_>, line: &str) -> Result<()> {
    let value = entry::json::parse_nested(line, 1)?;
    let member = |name: &str| {
        value.get(name).ok_or_else(|| {
            Error::input(format!("the member '{name}' is missing"))
                .with_hint("each line needs a timestamp, a kind and a payload")
        })
    };
    let timestamp = foreign_timestamp(member("timestamp")?)?;
    let (kind, payload) = (
        Kind::from_value(member("kind")?)?,
        Payload::from_value(member("payload")?)?,
    );
    if kind.as_str() == act::SIGNER_ADDED {
        return Err(file::unsigned_error());
    }
    if draft.state().head.is_none() && kind.as_str() != act::GENESIS {
        draft.start()?;
    }
    draft.add(timestamp, &kind, &payload).map(drop)
}

/// Any RFC 3339 time that the format holds without loss.
fn foreign_timestamp(value: &Value) -> Result<Timestamp> {
    let time = value
        .as_str()
        // The parser would read a leap second as the second before it.
        .filter(|text| !text.contains(":60"))
        .and_then(|text| text.parse::<jiff::Timestamp>().ok());
    let time = time.filter(|time| time.subsec_nanosecond() % 1_000_000 == 0);
    time.and_then(|time| Timestamp::from_unix_millis(time.as_millisecond()))
        .ok_or_else(|| {
            Error::input("'timestamp' is not an RFC 3339 time in whole milliseconds, from 1970 on")
                .with_hint("write it like 2026-01-31T23:59:59.000Z")
        })
}

/// Hashes what is read through it.
struct Hashing<R>(R, Sha256);

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.update(&buffer[..length]);
        Ok(length)
    }
}
