//! The rows in a block of a CSV file, with their lines and within the limits.

use std::ops::Range;

use memchr::memchr;
use wide::u8x16;

use crate::check::source::file::{Charset, MAX_COLUMNS, MAX_RECORD, too_long, too_wide};
use crate::process::Failure;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    /// Whether one space follows each separator.
    pub(super) spaced: bool,
}

#[derive(Default)]
pub(super) struct Block {
    /// Whole rows, and a line end.
    pub(super) bytes: Vec<u8>,
    /// The line on which it starts.
    pub(super) line: u64,
}

/// How many lines end in `bytes`, with LF, CR or both.
pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    let lone = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', bytes).count() + lone.count()) as u64
}

/// The rows that are not blank, one at a time.
pub(super) struct Records<'a> {
    /// The block, up to its first byte that is not valid.
    text: &'a str,
    is_whole: bool,
    charset: Charset,
    dialect: Dialect,
    at: usize,
    line: u64,
    /// Where 64 bytes start, and a bit for each of them that ends a field.
    marks: (usize, u64),
    /// The row's fields. A range past the text's end is in `unquoted`.
    fields: Vec<Range<usize>>,
    unquoted: String,
    /// Whether a row of nothing but separators was skipped.
    pub(super) skipped_empty: bool,
}

impl<'a> Records<'a> {
    pub(super) fn new(block: &'a Block, charset: Charset, dialect: Dialect) -> Self {
        let text = str::from_utf8(&block.bytes)
            .unwrap_or_else(|_| block.bytes.utf8_chunks().next().map_or("", |it| it.valid()));
        let text = &text[..charset.lost_at(text).unwrap_or(text.len())];
        Self {
            text,
            is_whole: text.len() == block.bytes.len(),
            charset,
            dialect,
            at: 0,
            line: block.line,
            marks: (usize::MAX, 0),
            fields: Vec::new(),
            unquoted: String::new(),
            skipped_empty: false,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.fields.len()
    }

    /// Empty, if the row has no such field.
    #[inline(always)]
    pub(super) fn field(&self, place: usize) -> &str {
        let (Range { start, end }, offset) = (
            self.fields.get(place).cloned().unwrap_or(0..0),
            self.text.len(),
        );
        match start < offset {
            true => &self.text[start..end],
            false => &self.unquoted[start - offset..end - offset],
        }
    }

    pub(super) fn fields(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|it| self.field(it))
    }

    /// Moves to the next row, and gives the line where it starts.
    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<u64>, Failure> {
        while self.at < self.text.len() || !self.is_whole {
            let (start, line) = (self.at, self.line);
            if self.read().is_none() {
                return Err(match self.is_whole {
                    _ if self.len() > MAX_COLUMNS => too_wide(),
                    true if self.text.len() - start > MAX_RECORD => {
                        too_long(format_args!("the row at line {line}"))
                    }
                    true => Failure::new(format!("a quote at line {line} is never closed")),
                    false => self.charset.refuse(format_args!("line {line}")),
                });
            }
            if self.at - start > MAX_RECORD {
                return Err(too_long(format_args!("the row at line {line}")));
            }
            let has_value = |place: usize| !self.field(place).trim_ascii_start().is_empty();
            if has_value(0) || (1..self.len()).any(has_value) {
                return Ok(Some(line));
            }
            self.skipped_empty |= self.len() > 1;
        }
        Ok(None)
    }

    /// None if the text ends inside the row, or it is too wide.
    #[inline]
    fn read(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        self.fields.clear();
        self.unquoted.clear();
        while self.len() < MAX_COLUMNS {
            let (field, end) = match *bytes.get(self.at)? {
                b'"' => self.quoted()?,
                _ => self.mark(self.at).map(|end| (self.at..end, end))?,
            };
            self.fields.push(field);
            self.at = end + 1;
            if bytes[end] != self.dialect.separator {
                self.at += usize::from(bytes[end] == b'\r' && bytes.get(self.at) == Some(&b'\n'));
                self.line += 1;
                return Some(());
            }
            self.at += usize::from(self.dialect.spaced && bytes.get(self.at) == Some(&b' '));
        }
        self.fields.push(0..0);
        None
    }

    /// A field that starts with a quote, and where it ends. If words follow the closing
    /// quote, the quotes are part of the text.
    fn quoted(&mut self) -> Option<(Range<usize>, usize)> {
        let (text, own) = (self.text, self.unquoted.len());
        let mut from = self.at + 1;
        let close = loop {
            let quote = from + memchr(b'"', &text.as_bytes()[from..])?;
            if text.as_bytes().get(quote + 1) != Some(&b'"') {
                break quote;
            }
            self.unquoted.push_str(&text[from..=quote]);
            from = quote + 2;
        };
        if self.mark(self.at)? < close {
            self.line += count_lines(&text.as_bytes()[self.at..close]);
        }
        let end = self.mark(close)?;
        if from == self.at + 1 && end == close + 1 {
            return Some((from..close, end));
        }
        if !text[close + 1..end].trim().is_empty() {
            return Some((self.at..end, end));
        }
        self.unquoted
            .extend([&text[from..close], &text[close + 1..end]]);
        Some((text.len() + own..text.len() + self.unquoted.len(), end))
    }

    /// The first separator or line end from `from` on.
    #[inline]
    fn mark(&mut self, mut from: usize) -> Option<usize> {
        while from < self.text.len() {
            let start = from & !63;
            if self.marks.0 != start {
                self.marks = (
                    start,
                    marks(&self.text.as_bytes()[start..], self.dialect.separator),
                );
            }
            match self.marks.1 >> (from - start) {
                0 => from = start + 64,
                ahead => {
                    return Some(from + ahead.trailing_zeros() as usize)
                        .filter(|it| *it < self.text.len());
                }
            }
        }
        None
    }
}

#[inline]
fn marks(bytes: &[u8], separator: u8) -> u64 {
    let mut padded = [0; 64];
    let bytes = bytes.first_chunk().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    let of_lane = |(at, lane): (usize, &[u8; 16])| {
        let [a, b, c] =
            [separator, b'\n', b'\r'].map(|it| u8x16::from_array(*lane).simd_eq(u8x16::splat(it)));
        u64::from((a | b | c).to_bitmask()) << (16 * at)
    };
    bytes
        .as_chunks()
        .0
        .iter()
        .enumerate()
        .map(of_lane)
        .fold(0, |all, it| all | it)
}
