//! The tests that files held when they were last parsed.
//!
//! A record counts only for the same path and bytes, the same answer to each question
//! that its parse asked about other files, and the same build of this program.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Questions;
use crate::entry::Digest;
use crate::ledger::Shelf;
use crate::syntax::Test;

const NAME: &str = "tests";

/// Fewer tests than this are parsed in a few hundredths of a second.
pub(in crate::guard) const MANY_TESTS: usize = 200;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub asked: Questions,
    /// Of all the answers.
    pub answers: Digest,
    pub tests: Vec<Test>,
}

/// The file is a line for each record: its key, then its JSON.
pub(super) struct Memory {
    build: Digest,
    bytes: Vec<u8>,
    lines: HashMap<Digest, Line>,
    has_news: bool,
}

struct Line {
    place: Range<usize>,
    is_used: bool,
}

/// Two builds of one version may parse differently.
pub(in crate::guard) fn this_build() -> Option<Digest> {
    let about = std::env::current_exe().ok()?.metadata().ok()?;
    let stamp = format!("{} {:?}", about.len(), about.modified().ok()?);
    Some(Digest::of(&[stamp]))
}

impl Memory {
    pub(super) fn open(shelf: Shelf<'_>) -> Option<Self> {
        let mut memory = Self {
            build: this_build()?,
            bytes: shelf.read(NAME).unwrap_or_default(),
            lines: HashMap::new(),
            has_news: false,
        };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &memory.bytes) {
            let place = std::mem::replace(&mut start, end + 1)..end + 1;
            let key = memory.bytes[place.clone()].first_chunk::<{ Digest::HEX_DIGITS }>()?;
            let key = Digest::from_hex(str::from_utf8(key).ok()?)?;
            memory.lines.insert(
                key,
                Line {
                    place,
                    is_used: false,
                },
            );
        }
        Some(memory)
    }

    pub(super) fn key(&self, path: &str, bytes: &[u8]) -> Digest {
        Digest::of(&[&self.build.0, path.as_bytes(), b"\0", bytes])
    }

    pub(super) fn recall(&mut self, key: Digest) -> Option<Record> {
        let line = self.lines.get_mut(&key)?;
        line.is_used = true;
        let json = &self.bytes[line.place.clone()][Digest::HEX_DIGITS..];
        serde_json::from_str(str::from_utf8(json).ok()?).ok()
    }

    pub(super) fn learn(&mut self, key: Digest, record: &Record) {
        let start = self.bytes.len();
        self.bytes.extend(key.hex().as_bytes());
        if serde_json::to_writer(&mut self.bytes, record).is_ok() {
            self.bytes.push(b'\n');
            let place = start..self.bytes.len();
            self.lines.insert(
                key,
                Line {
                    place,
                    is_used: true,
                },
            );
            self.has_news = true;
        }
    }

    /// Keeps the records that were used, and as many of the newest others: those of other branches.
    pub(super) fn save(self, shelf: Shelf<'_>) {
        if !self.has_news {
            return;
        }
        let mut lines = Vec::from_iter(self.lines.into_values());
        lines.sort_by_key(|line| (line.is_used, line.place.start));
        let used = lines.iter().filter(|line| line.is_used).count();
        let kept = &lines[lines.len().saturating_sub(2 * used)..];
        let kept = Vec::from_iter(kept.iter().map(|line| &self.bytes[line.place.clone()]));
        shelf.write(NAME, kept.concat());
    }
}
