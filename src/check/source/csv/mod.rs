//! CSV, from files or from a command.

mod blocks;
mod dialect;
mod locale;
mod records;

use std::sync::{Mutex, PoisonError};

use self::blocks::Blocks;
use self::locale::Locale;
use self::records::{Block, Dialect, Records};
use super::doubts::Doubts;
use super::file::{Charset, DataFile};
use super::header::{self, Given, Header};
use super::input::Input;
use super::partition::Keys;
use super::rows::{self, Columns, Feed, Selection, Table};
use super::{Full, Kind, Probe, Rules, Source};
use crate::Result;
use crate::process::Failure;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "csv",
    configure: |config, rules| of(Input::of_path(config)?, config, rules),
};

/// It stays in a core's cache while it is read.
const BLOCK: usize = 128 << 10;
const EMPTY_ROWS: &str = "a record with no id and no value, in the empty rows";

struct Csv {
    input: Input,
    separator: Option<u8>,
    charset: Charset,
    header: Given,
    locale: Locale,
    selection: Selection,
}

pub(super) fn of(input: Input, config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    let separator = |text: &str| match text.as_bytes() {
        b"tab" | br"\t" => Some(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Some(byte),
        _ => None,
    };
    Ok(Box::new(Full(Csv {
        input,
        separator: config.read("separator", "one ASCII character, or tab", |node| {
            separator(node.as_text()?)
        })?,
        charset: Charset::read(config)?,
        header: Given::read(config)?,
        locale: Locale::read(config)?,
        selection: Selection::read(config, rules)?,
    })))
}

impl Table for Csv {
    fn types(&self) -> rows::Types {
        rows::Types::None
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        self.input.place(probe)
    }

    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let mut first: Option<(Columns, Doubts)> = None;
        self.input.open(probe)?.each(|file, keys| {
            let (dialect, header) = dialect::find(self, file)?;
            let keys = header.lacks(keys);
            let (own, places) = header.resolve(&self.selection, probe, &keys)?;
            let (columns, doubts) = match &mut first {
                Some(first) => first,
                None => {
                    feed.open(&own)?;
                    first.insert((own.clone(), Doubts::for_csv(&own.wanted())))
                }
            };
            columns.ensure_like(&own)?;
            let part = Part {
                csv: self,
                dialect,
                unnamed: header.unnamed(),
                header,
                places,
                keys,
                names: own.wanted(),
            };
            let has_empty = part.read(file, feed, doubts)?;
            let unseen = own
                .unseen
                .iter()
                .cloned()
                .chain(has_empty.then(|| EMPTY_ROWS.to_owned()));
            let new = Vec::from_iter(unseen.filter(|it| !columns.unseen.contains(it)));
            columns.unseen.extend(new);
            Ok(())
        })?;
        let with_doubts = |(mut columns, doubts): (Columns, Doubts)| {
            columns.doubts.extend(doubts.finish());
            columns
        };
        Ok(first.map(with_doubts).unwrap_or_default())
    }
}

/// One file whose header is known.
struct Part<'a> {
    csv: &'a Csv,
    dialect: Dialect,
    header: Header,
    unnamed: Vec<usize>,
    /// Of the cells that the feed wants.
    places: Vec<usize>,
    names: Vec<&'a str>,
    keys: Keys,
}

impl Part<'_> {
    /// Says whether it has rows of nothing but separators.
    fn read(&self, file: &DataFile, feed: &mut Feed, doubts: &mut Doubts) -> Result<bool, Failure> {
        let blocks = Mutex::new(Blocks::new(file, self.csv.charset, self.dialect, BLOCK)?);
        let blocks = || blocks.lock().unwrap_or_else(PoisonError::into_inner);
        let work = |feed: &mut Feed| {
            let (mut block, mut doubts) = (Block::default(), Doubts::for_csv(&self.names));
            let (mut index, mut has_empty) = (self.header.index_from, false);
            let mut read = || {
                while blocks().next(&mut block)? {
                    has_empty |= self.rows(&block, &mut index, feed, &mut doubts)?;
                }
                Ok(())
            };
            let result: Result<(), Failure> = read();
            blocks().stop();
            result
                .map(|()| (doubts, has_empty))
                .map_err(|it| (block.line, it))
        };
        // A column that counts the rows is followed in order.
        let (done, failed): (Vec<_>, Vec<_>) =
            match self.header.index_from.is_none() && file.opened.0 > BLOCK as u64 {
                true => feed.on_each_core(work)?,
                false => vec![work(feed)],
            }
            .into_iter()
            .partition(Result::is_ok);
        if let Some((_, failure)) = failed
            .into_iter()
            .filter_map(Result::err)
            .min_by_key(|it| it.0)
        {
            return Err(failure);
        }
        Ok(done
            .into_iter()
            .flatten()
            .fold(false, |any, (more, has_empty)| {
                doubts.merge(more);
                any | has_empty
            }))
    }

    fn rows(
        &self,
        block: &Block,
        index: &mut Option<u64>,
        feed: &mut Feed,
        doubts: &mut Doubts,
    ) -> Result<bool, Failure> {
        let mut row = Records::new(block, self.csv.charset, self.dialect);
        let (width, is_local) = (self.header.widths().0, self.csv.locale.is_set());
        while let Some(line) = row.next()? {
            if line <= self.header.line {
                continue;
            }
            if row.len() != width || !self.unnamed.is_empty() {
                self.ensure_fit(line, &row)?;
            }
            header::count(index, line, || row.field(0).trim().parse().ok())?;
            for (column, &place) in self.places.iter().enumerate() {
                let field = match place.checked_sub(width) {
                    None => row.field(place),
                    Some(key) => self.keys[key].1.as_deref().unwrap_or_default(),
                };
                if is_local {
                    self.csv
                        .locale
                        .push(field, feed, |text| doubts.see(line, column, text))?;
                } else if feed.push_text(field.as_bytes())? {
                    doubts.see_number(line, column, field);
                } else {
                    doubts.see(line, column, field);
                }
            }
        }
        Ok(row.skipped_empty)
    }

    /// Every named column has a field, and every value has a named column.
    fn ensure_fit(&self, line: u64, row: &Records) -> Result<(), Failure> {
        let (found, (wanted, needed)) = (row.len(), self.header.widths());
        let mut unnamed = self.unnamed.iter().copied().chain(wanted..found);
        Err(match unnamed.find(|&at| !row.field(at).trim().is_empty()) {
            None if found >= needed => return Ok(()),
            Some(at) if at < wanted => header::stray(line, at),
            _ if row.field(0).starts_with("```") => {
                Failure::new(format!("line {line} is a Markdown fence; remove it"))
            }
            _ => Failure::new(format!(
                "line {line} has {found} field(s), but the header has {wanted}"
            )),
        })
    }
}
