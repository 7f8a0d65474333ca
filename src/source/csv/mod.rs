//! A CSV file. Its header is the first row that names the id column.

mod locale;
mod records;

use std::io::Read;
use std::time::Duration;

use encoding_rs::Encoding;

use self::locale::Locale;
use self::records::{Dialect, Records, guess_encoding};
use super::file::{DataFile, unreadable};
use super::rows::{self, Cell, Columns, Feed, Selection, Table};
use super::{Kind, Probe, Reading, Rules, Source, Template, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure};
use crate::text::excerpt;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "csv",
    configure,
};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header must be within this many rows, and this many bytes.
const HEAD: (usize, u64) = (100, 1 << 20);

struct Csv {
    path: Template,
    separator: Option<u8>,
    encoding: Option<&'static Encoding>,
    locale: Locale,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    let separator = |text: &str| match text.as_bytes() {
        b"tab" | br"\t" => Some(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Some(byte),
        _ => None,
    };
    Ok(Box::new(Csv {
        path: Template::require(config, "path")?,
        separator: config.read("separator", "one ASCII character, or tab", |node| {
            separator(node.as_text()?)
        })?,
        encoding: config.read("encoding", "an encoding such as windows-1252", |node| {
            Encoding::for_label_no_replacement(node.as_text()?.as_bytes())
        })?,
        locale: Locale::read(config)?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    }))
}

impl Source for Csv {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        rows::fingerprint(self, probe)
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        let file = self.path.path(probe.base).ok()?.canonicalize().ok()?;
        Some(format!("{file:?}"))
    }

    fn table(&self) -> Option<&dyn Table> {
        Some(self)
    }
}

impl Table for Csv {
    fn types(&self) -> rows::Types {
        rows::Types::None
    }

    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let deadline = Deadline::new(self.timeout, probe.cancel);
        DataFile::read(self.path.path(probe.base)?, deadline, |file| {
            let guessed = match self.encoding {
                Some(_) => None,
                None => guess_encoding(file)?,
            };
            let encoding = self.encoding.or(guessed);
            let header = self.header(file, encoding)?;
            let mut records = Records::new(records::decoded(file, encoding)?, header.dialect);
            records.forbid_replacements(encoding);
            // Above the header, quotes and encoding were read as they are here.
            for _ in 0..=header.rows_above {
                records.advance()?;
            }
            let mut columns = self.rows(&header.names, &mut records, feed)?;
            if header.rows_above > 0 {
                columns.unseen.push("a change above the header".to_owned());
            }
            columns.doubts.extend(guessed.map(|guess| {
                let name = guess.name();
                format!(
                    "the file is not UTF-8, and was read as {name}; if it is not, set 'encoding'"
                )
            }));
            Ok(columns)
        })
    }
}

struct Header {
    dialect: Dialect,
    rows_above: usize,
    names: Vec<String>,
}

impl Csv {
    /// The earliest row that names the id column, split by the separator that gives most columns.
    fn header(
        &self,
        file: &DataFile,
        encoding: Option<&'static Encoding>,
    ) -> Result<Header, Failure> {
        let mut head = Vec::new();
        let mut text = records::decoded(file, encoding)?.take(HEAD.1);
        text.read_to_end(&mut head).map_err(unreadable)?;
        if head.trim_ascii().is_empty() {
            return Err(Failure::new("the file is empty"));
        }
        let given = self.separator.as_ref().map(std::slice::from_ref);
        let candidates = given.unwrap_or(&SEPARATORS).iter();
        let found = candidates.filter_map(|&separator| self.header_with(&head, separator));
        let best = found.min_by_key(|header| {
            let width = header.names.len();
            (width == 1, header.rows_above, usize::MAX - width)
        });
        best.ok_or_else(|| {
            let id = excerpt(self.selection.id(), 100);
            let first = head
                .trim_ascii_start()
                .split(|b| b"\r\n".contains(b))
                .next();
            let first = String::from_utf8_lossy(first.unwrap_or_default());
            Failure::new(format!("no header names the column '{id}'"))
                .with_detail("set 'id_column' or 'separator', or add a header")
                .with_detail(format_args!("the first line is: {}", excerpt(&first, 200)))
        })
    }

    fn header_with(&self, head: &[u8], separator: u8) -> Option<Header> {
        let read = |spaced| {
            let dialect = Dialect { separator, spaced };
            let mut records = Records::new(head, dialect);
            for rows_above in 0..HEAD.0 {
                let fields: Vec<_> = records.advance().ok()??.collect();
                let padded = fields.len() > 1 && fields[1..].iter().all(|it| it.starts_with(' '));
                let names: Vec<_> = fields.iter().map(|name| name.trim().to_owned()).collect();
                if names
                    .iter()
                    .any(|name| name.eq_ignore_ascii_case(self.selection.id()))
                {
                    let header = Header {
                        dialect,
                        rows_above,
                        names,
                    };
                    return Some((header, padded));
                }
            }
            None
        };
        match read(false) {
            Some((header, false)) => Some(header),
            _ => Some(read(true)?.0),
        }
    }

    fn rows(
        &self,
        header: &[String],
        records: &mut Records<impl Read>,
        feed: &mut Feed,
    ) -> Result<Columns, Failure> {
        let named: Vec<_> = header.iter().filter(|it| !it.is_empty()).cloned().collect();
        let mut columns = self.selection.resolve(&named)?;
        let places = feed
            .open(&columns)
            .into_iter()
            .map(|name| place_of(name, header));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let unnamed: Vec<_> = (0..header.len())
            .filter(|&at| header[at].is_empty())
            .collect();
        let (mut unnamed_used, mut doubt) = (false, None);
        while records.advance()?.is_some() {
            let line = records.line();
            let surplus = (header.len()..records.width()).any(|at| !records.field(at).is_empty());
            if surplus || records.width() < header.len() - trailing_blanks(header) {
                let (found, wanted) = (records.width(), header.len());
                return Err(Failure::new(format!(
                    "line {line} has {found} field(s), but the header has {wanted}"
                )));
            }
            unnamed_used |= unnamed.iter().any(|&at| !records.field(at).is_empty());
            for &place in &places {
                let text = self.locale.plain(records.field(place));
                if doubt.is_none() {
                    doubt = locale::doubt(&text).map(|doubt| {
                        format!("'{}' at line {line} {doubt}", excerpt(&header[place], 100))
                    });
                }
                feed.push(Cell::Text(text.as_bytes()))?;
            }
        }
        if records.skipped_empty {
            columns
                .unseen
                .push("a record with no id and no value, in the empty rows".to_owned());
        }
        if unnamed_used {
            columns
                .unseen
                .push("a change in a column with no name".to_owned());
        }
        columns.doubts.extend(doubt);
        Ok(columns)
    }
}

fn trailing_blanks(header: &[String]) -> usize {
    header
        .iter()
        .rev()
        .take_while(|name| name.is_empty())
        .count()
}

fn place_of(name: &str, header: &[String]) -> Result<usize, Failure> {
    let mut places = (0..header.len()).filter(|&at| header[at] == name);
    places
        .next()
        .filter(|_| places.next().is_none())
        .ok_or_else(|| {
            let name = excerpt(name, 100);
            Failure::new(format!("the header names the column '{name}' twice"))
        })
}
