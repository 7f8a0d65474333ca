//! Cuts a CSV file into blocks of whole rows, which any thread can read.

use std::io::Read;

use memchr::{memchr, memrchr2};

use super::records::{Block, Dialect, count_lines};
use crate::check::source::file::{Charset, DataFile, MAX_RECORD, too_long, unreadable};
use crate::process::Failure;

pub(super) struct Blocks<'a> {
    /// None once it has ended.
    text: Option<Box<dyn Read + Send + 'a>>,
    dialect: Dialect,
    size: usize,
    /// The start of the next block.
    rest: Vec<u8>,
    line: u64,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(
        file: &'a DataFile,
        charset: Charset,
        dialect: Dialect,
        size: usize,
    ) -> Result<Self, Failure> {
        let text: Box<dyn Read + Send> = Box::new(charset.text(file)?);
        Ok(Self {
            text: Some(text),
            dialect,
            size,
            rest: Vec::new(),
            line: 1,
        })
    }

    /// There will be no more blocks.
    pub(super) fn stop(&mut self) {
        self.text = None;
    }

    /// Fills `block`, unless the file has ended.
    pub(super) fn next(&mut self, block: &mut Block) -> Result<bool, Failure> {
        // After a failure, no other thread may read on from the middle of a row.
        let Some(mut text) = self.text.take() else {
            return Ok(false);
        };
        self.rest.clone_into(&mut block.bytes);
        block.line = self.line;
        let bytes = &mut block.bytes;
        let end = loop {
            let wanted = self.size.max(bytes.len().min(1 << 20));
            bytes.reserve(wanted + 1);
            if (&mut text)
                .take(wanted as u64)
                .read_to_end(bytes)
                .map_err(unreadable)?
                < wanted
            {
                bytes.push(b'\n');
                return Ok(true);
            }
            match self.dialect.end_of_rows(bytes) {
                Some(end) => break end,
                None if bytes.len() > MAX_RECORD => {
                    return Err(too_long(format_args!("the row at line {}", self.line)));
                }
                None => {}
            }
        };
        bytes[end..].clone_into(&mut self.rest);
        bytes.truncate(end);
        self.line += count_lines(bytes);
        self.text = Some(text);
        Ok(true)
    }
}

impl Dialect {
    /// Where the last whole row of `bytes` ends.
    fn end_of_rows(self, bytes: &[u8]) -> Option<usize> {
        // A line feed may yet follow.
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let is_mark = |it: u8| it == self.separator || it == b'\n' || it == b'\r';
        // The stretches outside quotes. A quote opens only at a field's start, or as the second of a pair.
        let (mut outside, mut from, mut at) = (Vec::new(), Some(0), 0);
        while let Some(quote) = memchr(b'"', &bytes[at..]).map(|it| at + it) {
            at = quote + 1;
            let Some(start) = from else {
                from = Some(at);
                continue;
            };
            let opens = match bytes[..quote] {
                [.., mark, b' '] if self.spaced => mark == self.separator,
                [.., before] => quote == start || is_mark(before),
                [] => true,
            };
            if opens {
                outside.push(start..quote);
                from = None;
            }
        }
        outside.extend(from.map(|it| it..bytes.len()));
        (outside.into_iter().rev())
            .find_map(|it| Some(it.start + memrchr2(b'\n', b'\r', &bytes[it])? + 1))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::time::Duration;

    use super::super::records::Records;
    use super::*;
    use crate::process::{Cancel, Deadline};
    use crate::yaml::Fields;

    /// Each row with its line, or None if a quote is never closed.
    fn ours(text: &[u8], size: usize) -> Option<Vec<(u64, Vec<String>)>> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text).unwrap();
        let deadline = Deadline::new(Duration::from_secs(60), &Cancel::default());
        let charset = Charset::read(&mut Fields::empty(1, "")).unwrap();
        let dialect = Dialect {
            separator: b',',
            spaced: false,
        };
        let read = DataFile::read_open(file, &deadline, |file| {
            let (mut blocks, mut block, mut rows) = (
                Blocks::new(file, charset, dialect, size)?,
                Block::default(),
                Vec::new(),
            );
            while blocks.next(&mut block)? {
                let mut records = Records::new(&block, charset, dialect);
                while let Some(line) = records.next()? {
                    rows.push((line, records.fields().map(str::to_owned).collect()));
                }
            }
            Ok(rows)
        });
        read.ok()
    }

    #[test]
    fn rows_are_those_of_the_csv_crate_wherever_a_block_ends() {
        let (mut random, mut compared) = (fastrand::Rng::with_seed(19), 0);
        let pieces = [
            "a",
            "é",
            ",",
            ",",
            "\"",
            "\"\"",
            "\n",
            "\r\n",
            "\r",
            " ",
            "a long stretch of plain words",
        ];
        for _ in 0..2000 {
            let length = random.usize(..40);
            let text = String::from_iter((0..length).map(|_| pieces[random.usize(..pieces.len())]));
            let whole = ours(text.as_bytes(), 1 << 16);
            assert_eq!(
                ours(text.as_bytes(), random.usize(1..20)),
                whole,
                "{text:?}"
            );
            let Some(rows) = whole else { continue };
            let reader = csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            let theirs = reader
                .into_records()
                .map(Result::unwrap)
                .filter(|it| !it.as_slice().trim().is_empty());
            let theirs =
                Vec::from_iter(theirs.map(|it| Vec::from_iter(it.iter().map(str::to_owned))));
            let widths = Vec::from_iter(rows.iter().map(|it| it.1.len()));
            assert_eq!(
                widths,
                Vec::from_iter(theirs.iter().map(Vec::len)),
                "{text:?}"
            );
            for (ours, theirs) in rows.iter().flat_map(|it| &it.1).zip(theirs.concat()) {
                // It drops the quotes of a word at a field's start, and we keep them.
                let is_kept = ours.starts_with('"')
                    && text.contains(ours)
                    && ours.replace('"', "") == theirs.replace('"', "");
                assert!(*ours == theirs || is_kept, "{text:?}");
            }
            compared += 1;
        }
        assert!(compared > 1000);
    }
}
