//! The rows of a CSV file, with their lines and within the limits.

use std::io::{self, BufReader, Read};

use csv::{ByteRecord, StringRecord};

use crate::check::source::file::{
    Charset, DataFile, MAX_COLUMNS, MAX_RECORD, too_long, too_wide, unreadable,
};
use crate::process::Failure;
use crate::text::read_line;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    /// Whether one space follows each separator.
    pub(super) spaced: bool,
}

/// The rows that are not blank, one at a time.
pub(super) struct Records<'a> {
    parser: csv::Reader<Input<'a>>,
    charset: Charset,
    /// The last row, whose buffers the next one reuses.
    row: Option<StringRecord>,
    /// Whether a row of nothing but separators was skipped.
    pub(super) skipped_empty: bool,
}

impl<'a> Records<'a> {
    pub(super) fn new(
        file: &'a DataFile,
        charset: Charset,
        dialect: Dialect,
    ) -> Result<Self, Failure> {
        // With a line end added, only an unclosed quote keeps a row open to the very end.
        let text = charset.text(file)?.chain(&b"\n"[..]);
        let input = Input {
            text: BufReader::with_capacity(64 << 10, Box::new(text)),
            dialect,
            place: Place::Start,
            line: Vec::new(),
            given: 0,
            number: 0,
            row_start: None,
            row_length: 0,
        };
        let parser = csv::ReaderBuilder::new()
            .delimiter(dialect.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(input);
        Ok(Self {
            parser,
            charset,
            row: None,
            skipped_empty: false,
        })
    }

    /// The next row, and the line where it starts.
    pub(super) fn next(&mut self) -> Result<Option<(u64, &StringRecord)>, Failure> {
        let mut row =
            (self.row.take()).map_or_else(ByteRecord::new, StringRecord::into_byte_record);
        while let Some(line) = self.read(&mut row)? {
            if row.as_slice().trim_ascii().is_empty() {
                self.skipped_empty |= row.len() > 1;
                continue;
            }
            let row = (StringRecord::from_byte_record(row).ok())
                .filter(|row| !self.charset.lost_some_of(row.as_slice()))
                .ok_or_else(|| self.charset.refuse(format_args!("line {line}")))?;
            return Ok(Some((line, self.row.insert(row))));
        }
        Ok(None)
    }

    fn read(&mut self, row: &mut ByteRecord) -> Result<Option<u64>, Failure> {
        let input = self.parser.get_mut();
        (input.row_start, input.row_length) = (None, 0);
        let found = self.parser.read_byte_record(row);
        let input = self.parser.get_ref();
        let line = input.row_start.unwrap_or(input.number);
        match found {
            Err(_) if input.row_length > MAX_RECORD => {
                Err(too_long(format_args!("the row at line {line}")))
            }
            Err(error) => Err(unreadable(error.into())),
            Ok(false) => Ok(None),
            Ok(true) if input.line.is_empty() => Err(Failure::new(format!(
                "a quote at line {line} is never closed"
            ))),
            Ok(true) if row.len() > MAX_COLUMNS => Err(too_wide()),
            Ok(true) => Ok(Some(line)),
        }
    }
}

/// Gives the parser one line at a time. The parser has no limit on a row, and its
/// own line numbers miss blank lines and CR.
struct Input<'a> {
    text: BufReader<Box<dyn Read + 'a>>,
    dialect: Dialect,
    place: Place,
    /// Empty at the end of the file.
    line: Vec<u8>,
    /// How much of `line` the parser has.
    given: usize,
    number: u64,
    row_start: Option<u64>,
    row_length: usize,
}

impl Read for Input<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.given == self.line.len() {
            self.line.clear();
            self.given = 0;
            self.number += 1;
            read_line(&mut self.text, &mut self.line, MAX_RECORD)?;
            if self.row_start.is_some() || !matches!(self.line[..], [b'\r' | b'\n', ..]) {
                self.row_start.get_or_insert(self.number);
                self.row_length += self.line.len();
            }
            if self.row_length > MAX_RECORD {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            if self.dialect.spaced {
                let separator = self.dialect.separator;
                self.line.retain(|&byte| self.place.keeps(byte, separator));
            }
        }
        let length = (&self.line[self.given..]).read(out)?;
        self.given += length;
        Ok(length)
    }
}

/// Finds the space after a separator. The parser can trim it, but then misses the
/// quotes in `1, "a, b"`.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Where a quote opens a field, or is the second of a pair.
    Start,
    AfterSeparator,
    Plain,
    Quoted,
}

impl Place {
    fn keeps(&mut self, byte: u8, separator: u8) -> bool {
        let skipped = *self == Self::AfterSeparator && byte == b' ';
        *self = match (*self, byte) {
            (Self::Quoted, b'"') => Self::Start,
            (Self::Quoted, _) | (Self::Start | Self::AfterSeparator, b'"') => Self::Quoted,
            _ if skipped || byte == b'\r' || byte == b'\n' => Self::Start,
            _ if byte == separator => Self::AfterSeparator,
            _ => Self::Plain,
        };
        !skipped
    }
}
