//! A CSV file.

mod header;
mod locale;
mod records;

use std::time::Duration;

use csv::StringRecord;

use self::header::{Given, Header};
use self::locale::Locale;
use self::records::Records;
use super::doubts::Doubts;
use super::file::{Charset, DataFile};
use super::rows::{self, Cell, Columns, Feed, Selection, Table};
use super::{Kind, Probe, Reading, Rules, Source, Template, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure};
use crate::yaml::{Fields, Node};

pub(super) const KIND: Kind = Kind {
    name: "csv",
    configure,
};

struct Csv {
    path: Template,
    separator: Option<u8>,
    charset: Charset,
    header: Given,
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
        charset: Charset::read(config)?,
        header: read_header(config)?,
        locale: Locale::read(config)?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    }))
}

fn read_header(config: &mut Fields) -> Result<Given> {
    let names = config.read("header", "a list of different column names", |node| {
        let name = |node: &Node| {
            node.as_text()
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
        };
        let names: Vec<_> = node.as_list()?.iter().map(name).collect::<Option<_>>()?;
        let distinct = std::collections::HashSet::<_>::from_iter(&names).len();
        (distinct == names.len() && distinct > 0).then_some((names, node))
    })?;
    let line = config.read("header_line", "a line number, from 1", |node| {
        node.as_text()?.parse().ok().filter(|line| *line > 0)
    })?;
    match (names, line) {
        (Some((_, node)), Some(_)) => Err(node
            .error("'header' and 'header_line' are both given")
            .with_hint("keep 'header' if the file has no header, and else 'header_line'")),
        (Some((names, _)), None) => Ok(Given::Names(names)),
        (None, line) => Ok(line.map_or(Given::Nothing, Given::Line)),
    }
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
            self.rows(file, &header::find(self, file)?, feed)
        })
    }
}

impl Csv {
    fn rows(&self, file: &DataFile, header: &Header, feed: &mut Feed) -> Result<Columns, Failure> {
        let names = &header.names;
        let named: Vec<_> = names.iter().filter(|it| !it.is_empty()).cloned().collect();
        let mut columns = self.selection.resolve(&named)?;
        let wanted = feed.open(&columns);
        let mut doubts = Doubts::for_csv(&wanted);
        let places = wanted.into_iter().map(|name| place_of(name, names));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let mut records = Records::new(file, self.charset, header.dialect)?;
        let mut index = header.index_from;
        while let Some((line, row)) = records.next()? {
            if line <= header.line {
                continue;
            }
            ensure_fit(line, row, header)?;
            if index.is_some() && row[0].trim().parse().ok() != index {
                let cause =
                    format!("column 1 has no name, and stops counting the rows at line {line}");
                return Err(Failure::new(cause).with_detail("give it a name, or remove it"));
            }
            index = index.map(|due| due + 1);
            for (column, &place) in places.iter().enumerate() {
                let field = row.get(place).unwrap_or_default();
                let text = self.locale.plain(field);
                doubts.see(line, column, &text);
                // What `date_format` has read is a time, however the file spells it.
                feed.push(match text.ends_with('Z') && text != field {
                    true => Cell::Time(text.as_bytes()),
                    false => Cell::Text(text.as_bytes()),
                })?;
            }
        }
        let unseen = [
            (
                records.skipped_empty,
                "a record with no id and no value, in the empty rows",
            ),
            (header.has_title, "a change above the header"),
        ];
        let unseen = unseen.into_iter().filter(|(applies, _)| *applies);
        columns
            .unseen
            .extend(unseen.map(|(_, what)| what.to_owned()));
        columns.doubts.extend(doubts.finish());
        Ok(columns)
    }
}

/// Every named column has a field, and every value has a named column.
fn ensure_fit(line: u64, row: &StringRecord, header: &Header) -> Result<(), Failure> {
    let names = &header.names;
    let (found, wanted) = (row.len(), names.len());
    let is_unnamed = |at: &usize| names.get(*at).is_none_or(String::is_empty);
    let mut unnamed = (header.index_from.is_some().into()..found).filter(is_unnamed);
    let stray = unnamed.find(|&at| !row[at].trim().is_empty());
    let cause = match stray {
        None if (found..wanted).all(|at| is_unnamed(&at)) => return Ok(()),
        Some(at) if at < wanted => {
            format!(
                "line {line} has a value in column {}, which has no name",
                at + 1
            )
        }
        _ if row[0].starts_with("```") => format!("line {line} is a Markdown fence; remove it"),
        _ => format!("line {line} has {found} field(s), but the header has {wanted}"),
    };
    Err(Failure::new(cause))
}

fn place_of(name: &str, header: &[String]) -> Result<usize, Failure> {
    let mut places = (0..header.len()).filter(|&at| header[at] == name);
    let first = places.next().unwrap_or_default();
    places.next().map_or(Ok(first), |second| {
        let cause = format!(
            "columns {} and {} have the same name",
            first + 1,
            second + 1
        );
        Err(Failure::new(cause).with_detail(format_args!("it is '{name}'")))
    })
}
