//! The lines of a stream, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::UTF_8;

use super::decode::{not_valid, starts_with_nul, to_utf8, too_long};
use crate::{Error, Result};

/// The lines that are not blank.
pub(crate) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    line: Vec<u8>,
    number: u64,
    limit: usize,
}

impl<'a> Lines<'a> {
    /// `limit` is the longest line, in bytes.
    pub(crate) fn new(input: impl Read + 'a, limit: usize) -> Result<Self> {
        let text: Box<dyn Read> = Box::new(to_utf8(input, None));
        let mut input = BufReader::with_capacity(1 << 16, text);
        if starts_with_nul(input.fill_buf().map_err(unreadable)?) {
            return Err(not_valid(1, UTF_8));
        }
        Ok(Self {
            input,
            line: Vec::new(),
            number: 0,
            limit,
        })
    }

    /// The next line's number and bytes, without surrounding white space.
    pub(crate) fn next_bytes(&mut self) -> Result<Option<(u64, &[u8])>> {
        const MARK: &[u8] = "\u{feff}".as_bytes();
        loop {
            self.line.clear();
            self.number += 1;
            read_line(&mut self.input, &mut self.line, self.limit).map_err(unreadable)?;
            if self.line.is_empty() {
                return Ok(None);
            }
            if self.line.len() > self.limit {
                return Err(too_long(&format!("line {}", self.number), self.limit));
            }
            // Joining files that each start with a mark leaves marks in the middle.
            if self.line.starts_with(MARK) {
                self.line.drain(..MARK.len());
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some((self.number, self.line.trim_ascii())));
            }
        }
    }

    /// As [`next_bytes`](Self::next_bytes), for a line that must be text.
    pub(crate) fn next_line(&mut self) -> Result<Option<(u64, &str)>> {
        let Some((number, bytes)) = self.next_bytes()? else {
            return Ok(None);
        };
        let line = str::from_utf8(bytes).map_err(|_| not_valid(number, UTF_8))?;
        Ok(Some((number, line)))
    }
}

/// Fills an empty `line` up to and with LF, CRLF or CR, or to a little past `limit`.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    while line.len() <= limit && !line.ends_with(b"\n") {
        let chunk = input.fill_buf()?;
        if chunk.is_empty() || line.ends_with(b"\r") && chunk[0] != b'\n' {
            break;
        }
        let length = memchr::memchr2(b'\n', b'\r', chunk).map_or(chunk.len(), |end| end + 1);
        line.extend_from_slice(&chunk[..length]);
        input.consume(length);
    }
    Ok(())
}

fn unreadable(cause: io::Error) -> Error {
    Error::io("read it", cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once() {
        let mut lines = Lines::new(&b"a\r\nb\rc\n\r\nd"[..], 9).unwrap();
        for expected in [(1, "a"), (2, "b"), (3, "c"), (5, "d")] {
            assert_eq!(lines.next_line().unwrap(), Some(expected));
        }
        assert_eq!(lines.next_line().unwrap(), None);
    }
}
