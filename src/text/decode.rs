//! The one place where files become text. It reads UTF-8 and UTF-16, with or
//! without a byte order mark, and refuses anything else: a guessed encoding
//! would be hashed into the ledger for ever.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use crate::{Error, Result};

/// Reads a whole file of at most `limit` bytes. Errors name the file.
pub(crate) fn read_file(path: &Path, limit: usize) -> Result<String> {
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    read_text(file, limit).map_err(|error| error.at(path.display()))
}

/// Reads all of `input`, which may hold at most `limit` bytes.
pub(crate) fn read_text(input: impl Read, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    to_utf8(input)
        .and_then(|utf8| utf8.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    if bytes.len() > limit {
        return Err(too_long("the text", limit));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        not_utf8(memchr::memchr_iter(b'\n', valid).count() as u64 + 1)
    })
}

/// Refuses the start of a longer file. Without its byte order mark, or as UTF-8,
/// it might pass for a whole one.
pub(crate) fn uncut(bytes: &[u8], limit: usize) -> Result<&[u8]> {
    if bytes.len() > limit {
        return Err(too_long("the text", limit));
    }
    Ok(bytes)
}

/// The lines of a stream that are not blank, in bounded memory.
pub(crate) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    number: u64,
    limit: usize,
}

impl<'a> Lines<'a> {
    /// `limit` is the longest line, in bytes.
    pub(crate) fn new(input: impl Read + 'a, limit: usize) -> Result<Self> {
        Ok(Self {
            input: BufReader::with_capacity(1 << 16, to_utf8(input).map_err(unreadable)?),
            line: Vec::new(),
            number: 0,
            limit,
        })
    }

    /// The next line's number and bytes, without surrounding white space.
    pub(crate) fn next_bytes(&mut self) -> Result<Option<(u64, &[u8])>> {
        loop {
            self.line.clear();
            self.number += 1;
            self.read_line().map_err(unreadable)?;
            if self.line.is_empty() {
                return Ok(None);
            }
            if self.line.len() > self.limit {
                return Err(too_long(&format!("line {}", self.number), self.limit));
            }
            // Joining files that each start with a mark leaves marks in the middle.
            if self.line.starts_with(UTF8_MARK) {
                self.line.drain(..UTF8_MARK.len());
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some((self.number, self.line.trim_ascii())));
            }
        }
    }

    /// Reads up to LF, CRLF or CR, or a little past the limit.
    fn read_line(&mut self) -> io::Result<()> {
        while self.line.len() <= self.limit && !self.line.ends_with(b"\n") {
            let chunk = self.input.fill_buf()?;
            if chunk.is_empty() || self.line.ends_with(b"\r") && chunk[0] != b'\n' {
                break;
            }
            let length = memchr::memchr2(b'\n', b'\r', chunk).map_or(chunk.len(), |end| end + 1);
            self.line.extend_from_slice(&chunk[..length]);
            self.input.consume(length);
        }
        Ok(())
    }

    /// As [`next_bytes`](Self::next_bytes), for a line that must be text.
    pub(crate) fn next_line(&mut self) -> Result<Option<(u64, &str)>> {
        let Some((number, bytes)) = self.next_bytes()? else {
            return Ok(None);
        };
        let line = str::from_utf8(bytes).map_err(|_| not_utf8(number))?;
        Ok(Some((number, line)))
    }
}

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

fn unreadable(cause: io::Error) -> Error {
    Error::io("read it", cause)
}

fn not_utf8(line: u64) -> Error {
    Error::input(format!("line {line} is not valid UTF-8")).with_hint("save the file as UTF-8")
}

fn too_long(what: &str, limit: usize) -> Error {
    Error::input(format!("{what} is longer than the limit of {limit} bytes"))
        .with_hint("make it smaller, or split it")
}

/// Drops a byte order mark and transcodes UTF-16. UTF-8 passes unchecked.
pub(crate) fn to_utf8<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut head = Vec::new();
    input.by_ref().take(3).read_to_end(&mut head)?;
    let (mark, unit): (usize, Option<ReadUnit>) = match head[..] {
        [0xef, 0xbb, 0xbf] => (3, None),
        [0xff, 0xfe, ..] => (2, Some(u16::from_le_bytes)),
        [0xfe, 0xff, ..] => (2, Some(u16::from_be_bytes)),
        // No format read here allows NUL, so beside ASCII it means UTF-16.
        [1..=0x7f, 0, ..] => (0, Some(u16::from_le_bytes)),
        [0, 1..=0x7f, ..] => (0, Some(u16::from_be_bytes)),
        _ => (0, None),
    };
    let rest = Cursor::new(head.split_off(mark)).chain(input);
    Ok(match unit {
        None => Box::new(rest),
        Some(unit) => Box::new(Utf16 {
            input: rest,
            unit,
            held: Vec::new(),
            decoded: Cursor::default(),
        }),
    })
}

type ReadUnit = fn([u8; 2]) -> u16;

/// Unlike the usual transcoders, this fails on a broken pair instead of
/// putting U+FFFD in its place.
struct Utf16<R> {
    input: R,
    unit: ReadUnit,
    /// The first half of a pair whose second half is in the next chunk.
    held: Vec<u16>,
    decoded: Cursor<Vec<u8>>,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        const CHUNK: usize = 1 << 15;
        if self.decoded.fill_buf()?.is_empty() {
            let mut bytes = Vec::with_capacity(CHUNK);
            let mut chunk = self.input.by_ref().take(CHUNK as u64);
            chunk.read_to_end(&mut bytes)?;
            let (pairs, odd) = bytes.as_chunks();
            let mut units = std::mem::take(&mut self.held);
            units.extend(pairs.iter().copied().map(self.unit));
            if bytes.len() == CHUNK {
                self.held
                    .extend(units.pop_if(|unit| (0xd800..0xdc00).contains(unit)));
            }
            let text = String::from_utf16(&units).ok().filter(|_| odd.is_empty());
            let text = text.ok_or_else(|| io::Error::other("it is not valid UTF-16"))?;
            self.decoded = Cursor::new(text.into_bytes());
        }
        self.decoded.read(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_pairs_survive_chunk_borders() {
        let text = format!("a{}", "😀".repeat(40_000));
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_text(&bytes[..], 1 << 20).unwrap(), text);
    }

    #[test]
    fn every_line_end_counts_once() {
        let mut lines = Lines::new(&b"a\r\nb\rc\n\r\nd"[..], 9).unwrap();
        for expected in [(1, "a"), (2, "b"), (3, "c"), (5, "d")] {
            assert_eq!(lines.next_line().unwrap(), Some(expected));
        }
        assert_eq!(lines.next_line().unwrap(), None);
    }

    #[test]
    fn broken_encodings_are_refused_not_repaired() {
        assert!(read_text(&b"\xff\xfe\x00\xd8a\x00"[..], 99).is_err());
        let error = read_text(&b"a\ncaf\xe9"[..], 99).unwrap_err();
        assert_eq!(error.to_string(), "line 2 is not valid UTF-8");
    }
}
