//! From a file's bytes to its fields.

use std::io::{BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv_core::ReadFieldResult;
use encoding_rs::{DecoderResult, Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::process::Failure;
use crate::source::file::{DataFile, MAX_COLUMNS, MAX_RECORD, too_long, too_wide, unreadable};
use crate::text::to_utf8;

const BUFFER: usize = 64 << 10;

/// The likeliest older encoding, if the file is not Unicode.
pub(super) fn guess_encoding(file: &DataFile) -> Result<Option<&'static Encoding>, Failure> {
    /// How far past the first byte that is not UTF-8 the detector reads.
    const SAMPLE: u64 = 1 << 20;
    let Some(offset) = first_fault(to_utf8(file.bytes()?).map_err(unreadable)?)? else {
        return Ok(None);
    };
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut input = BufReader::with_capacity(BUFFER, file.bytes()?.take(offset + SAMPLE));
    if Encoding::for_bom(input.fill_buf().map_err(unreadable)?).is_some() {
        return Ok(None);
    }
    while let chunk @ [_, ..] = input.fill_buf().map_err(unreadable)? {
        let length = chunk.len();
        detector.feed(chunk, false);
        input.consume(length);
    }
    Ok(Some(detector.guess(None, Utf8Detection::Deny)))
}

fn first_fault(mut input: impl Read) -> Result<Option<u64>, Failure> {
    let mut decoder = UTF_8.new_decoder_without_bom_handling();
    let (mut chunk, mut out, mut offset) = (vec![0; BUFFER], vec![0; 2 * BUFFER], 0);
    let mut line = 0;
    loop {
        let length = input.read(&mut chunk).map_err(unreadable)?;
        let end = memchr::memrchr2(b'\n', b'\r', &chunk[..length]);
        line = end.map_or(line + length, |end| length - end);
        // The row is too long in any encoding, and reading it will say so.
        if line > 2 * MAX_RECORD {
            return Ok(None);
        }
        match decoder.decode_to_utf8_without_replacement(&chunk[..length], &mut out, length == 0) {
            (DecoderResult::Malformed(..), ..) => return Ok(Some(offset)),
            _ if length == 0 => return Ok(None),
            _ => offset += length as u64,
        }
    }
}

pub(super) fn decoded<'a>(
    file: &'a DataFile,
    encoding: Option<&'static Encoding>,
) -> Result<Box<dyn Read + 'a>, Failure> {
    match encoding.filter(|it| *it != UTF_8) {
        None => to_utf8(file.bytes()?).map_err(unreadable),
        given => Ok(Box::new(
            DecodeReaderBytesBuilder::new()
                .encoding(given)
                .strip_bom(true)
                .build(file.bytes()?),
        )),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) separator: u8,
    /// Whether one space follows each separator.
    pub(super) spaced: bool,
}

/// The rows that are not blank, one at a time.
pub(super) struct Records<R> {
    input: BufReader<std::io::Chain<R, &'static [u8]>>,
    parser: csv_core::Reader,
    spaced: bool,
    /// The older encoding in which U+FFFD can only stand for bytes that made no sense.
    lossy: Option<&'static Encoding>,
    bytes: Vec<u8>,
    text: String,
    ends: Vec<usize>,
    line: u64,
    rows: u64,
    /// Whether a row of nothing but separators was skipped.
    pub(super) skipped_empty: bool,
}

impl<R: Read> Records<R> {
    pub(super) fn new(text: R, Dialect { separator, spaced }: Dialect) -> Self {
        Self {
            // With a line end added, a field that is open at the end is an unclosed quote.
            input: BufReader::with_capacity(BUFFER, text.chain(&b"\n"[..])),
            parser: csv_core::ReaderBuilder::new().delimiter(separator).build(),
            spaced,
            lossy: None,
            bytes: vec![0; BUFFER],
            text: String::new(),
            ends: Vec::new(),
            line: 1,
            rows: 0,
            skipped_empty: false,
        }
    }

    pub(super) fn forbid_replacements(&mut self, encoding: Option<&'static Encoding>) {
        self.lossy = encoding.filter(|it| it.output_encoding() != UTF_8);
    }

    /// Moves to the next row, and gives its fields.
    pub(super) fn advance(&mut self) -> Result<Option<impl Iterator<Item = &str>>, Failure> {
        while self.read_row()? {
            if !self.text.trim_ascii().is_empty() {
                return Ok(Some((0..self.width()).map(|at| self.field(at))));
            }
            self.skipped_empty |= self.width() > 1;
        }
        Ok(None)
    }

    /// Where the row starts.
    pub(super) fn line(&self) -> u64 {
        // The parser counts only LF, and some files have none.
        self.line.max(self.rows)
    }

    pub(super) fn width(&self) -> usize {
        self.ends.len()
    }

    /// Empty past the row's end.
    pub(super) fn field(&self, at: usize) -> &str {
        let field = || {
            let start = at
                .checked_sub(1)
                .map_or(Some(&0), |before| self.ends.get(before))?;
            self.text.get(*start..*self.ends.get(at)?)
        };
        field().unwrap_or_default()
    }

    fn read_row(&mut self) -> Result<bool, Failure> {
        self.ends.clear();
        self.skip_line_ends()?;
        self.rows += 1;
        let (mut length, mut after_separator) = (0, false);
        loop {
            let chunk = self.input.fill_buf().map_err(unreadable)?;
            if chunk.is_empty() && length == 0 && self.ends.is_empty() {
                return Ok(false);
            } else if chunk.is_empty() {
                let line = self.line();
                return Err(Failure::new(format!(
                    "a quote at line {line} is never closed"
                )));
            }
            if std::mem::take(&mut after_separator) && self.spaced && chunk[0] == b' ' {
                self.input.consume(1);
                continue;
            }
            let (result, read, written) = self.parser.read_field(chunk, &mut self.bytes[length..]);
            self.input.consume(read);
            length += written;
            match result {
                ReadFieldResult::OutputFull if length >= MAX_RECORD => {
                    return Err(too_long(format_args!("the row at line {}", self.line())));
                }
                ReadFieldResult::OutputFull => self.bytes.resize(2 * length, 0),
                ReadFieldResult::Field { .. } if self.ends.len() == MAX_COLUMNS => {
                    return Err(too_wide());
                }
                ReadFieldResult::Field { record_end } => {
                    self.ends.push(length);
                    if record_end {
                        return self.keep_text(length).map(|()| true);
                    }
                    after_separator = true;
                }
                ReadFieldResult::InputEmpty | ReadFieldResult::End => {}
            }
        }
    }

    fn skip_line_ends(&mut self) -> Result<(), Failure> {
        while let [end @ (b'\r' | b'\n'), ..] = *self.input.fill_buf().map_err(unreadable)? {
            self.parser.read_field(&[end], &mut self.bytes);
            self.input.consume(1);
        }
        self.line = self.parser.line();
        Ok(())
    }

    fn keep_text(&mut self, length: usize) -> Result<(), Failure> {
        let text = str::from_utf8(&self.bytes[..length]).ok().filter(|text| {
            self.ends.iter().all(|&end| text.is_char_boundary(end))
                && !(self.lossy.is_some() && text.contains(char::REPLACEMENT_CHARACTER))
        });
        let Some(text) = text else {
            let (line, name) = (self.line(), self.lossy.unwrap_or(UTF_8).name());
            let cause = format!("line {line} is not valid {name}");
            return Err(Failure::new(cause).with_detail("set 'encoding' to that of the file"));
        };
        text.clone_into(&mut self.text);
        Ok(())
    }
}
