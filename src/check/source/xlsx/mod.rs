//! A sheet of an Excel workbook.

mod sheet;

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read};
use std::time::Duration;

use calamine::{Reader, SheetType, SheetVisible};

use self::sheet::{Book, Value, damaged, each_row};
use super::doubts::Doubts;
use super::file::{DataFile, bomb, decoding, is_bomb, unreadable};
use super::header::{self, Given, HEAD, Head, Header, Row};
use super::rows::{self, Cell, Columns, Feed, Moment, Selection, Table};
use super::{Full, Kind, Probe, Rules, Source, Template, input, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure};
use crate::text::excerpt;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "xlsx",
    configure,
};

/// All but the sheets is held in memory.
const MAX_HELD_MIB: u64 = 512;

struct Xlsx {
    path: Template,
    sheet: Option<String>,
    header: Given,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Full(Xlsx {
        path: Template::require(config, "path")?,
        sheet: config.text("sheet")?.map(str::to_owned),
        header: Given::read(config)?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    })))
}

impl Table for Xlsx {
    /// A number may be stored as text, and empty text cannot be told from nothing.
    fn types(&self) -> rows::Types {
        rows::Types::None
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        input::place_of(&[self.path.path(probe.base).ok()?])
    }

    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let deadline = Deadline::new(self.timeout, probe.cancel);
        let path = self.path.path(probe.base)?;
        DataFile::read(&path, &deadline, |file| {
            decoding(|| {
                ensure_sane(file, &deadline)?;
                let mut book = Book::new(BufReader::new(&file.file)).map_err(damaged)?;
                let (sheet, header, has_others) = self.choose(&mut book, &deadline)?;
                let (mut columns, places) = header.resolve(&self.selection, probe, &Vec::new())?;
                columns
                    .unseen
                    .extend(has_others.then(|| "a change in the other sheets".to_owned()));
                columns.origin = self.place(probe).map(|it| format!("{it} {sheet}"));
                feed.open(&columns)?;
                let mut doubts = Doubts::for_json(&columns.wanted()).by_line();
                Sheet {
                    name: &sheet,
                    header,
                    places,
                    deadline: &deadline,
                }
                .read(&mut book, feed, &mut doubts)?;
                columns.doubts.extend(doubts.finish());
                Ok(columns)
            })
        })
    }
}

/// Unpacks everything once, as the sizes that an archive states may be false.
fn ensure_sane(file: &DataFile, deadline: &Deadline) -> Result<(), Failure> {
    let mut archive = zip::ZipArchive::new(BufReader::new(&file.file)).map_err(damaged)?;
    let (mut all, mut held) = (0, 0);
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(damaged)?;
        let is_held = !part.name_raw().starts_with(b"xl/worksheets/")
            && !part.name_raw().starts_with(b"xl/media/");
        while let length @ 1.. =
            io::copy(&mut (&mut part).take(1 << 20), &mut io::sink()).map_err(unreadable)?
        {
            deadline.check()?;
            (all, held) = (all + length, held + if is_held { length } else { 0 });
            if is_bomb(file.opened.0, all) {
                return Err(bomb());
            }
            if held > MAX_HELD_MIB << 20 {
                return Err(Failure::new(format!(
                    "its shared text is longer than the limit of {MAX_HELD_MIB} MiB"
                )));
            }
        }
    }
    Ok(())
}

impl Xlsx {
    /// The sheet that is named, or the only visible one with the table. Says whether others have rows.
    fn choose(
        &self,
        book: &mut Book,
        deadline: &Deadline,
    ) -> Result<(String, Header, bool), Failure> {
        let all = Vec::from_iter(
            book.sheets_metadata()
                .iter()
                .filter(|it| it.typ == SheetType::WorkSheet)
                .cloned(),
        );
        let names = Vec::from_iter(all.iter().map(|it| &it.name));
        let listed =
            |failure: Failure| failure.with_detail(format_args!("its sheets are {names:?}"));
        if let Some(wanted) = &self.sheet {
            let name = names
                .iter()
                .find(|it| it.to_lowercase() == wanted.to_lowercase());
            let name = name.ok_or_else(|| {
                listed(Failure::new(format!(
                    "the workbook has no sheet '{}'",
                    excerpt(wanted, 100)
                )))
            })?;
            return Ok((
                (*name).clone(),
                self.head(book, name, deadline).header(0)?,
                false,
            ));
        }
        let visible = all.iter().filter(|it| it.visible == SheetVisible::Visible);
        let mut heads =
            Vec::from_iter(visible.map(|it| (&it.name, self.head(book, &it.name, deadline))));
        heads.retain(|(_, head)| !head.rows.is_empty() || head.fault.is_some());
        let has_others = heads.len() > 1;
        if has_others && !matches!(self.header, Given::Names(_)) {
            heads.retain(|(_, head)| !head.naming().is_empty() || head.fault.is_some());
        }
        match (heads.pop(), heads.is_empty()) {
            (Some((name, head)), true) => Ok((name.clone(), head.header(0)?, has_others)),
            (None, _) if !has_others => Err(Failure::new("the file is empty")),
            _ => Err(listed(Failure::new(
                "it is unclear which sheet has the table; set 'sheet'",
            ))),
        }
    }

    fn head(&self, book: &mut Book, sheet: &str, deadline: &Deadline) -> Head<'_> {
        let (mut rows, mut bytes) = (Vec::new(), 0);
        let read = each_row(book, sheet, deadline, |line, values| {
            let cells = Vec::from_iter(values.iter().map(|it| it.text().trim().to_owned()));
            bytes += cells.iter().map(|it| it.len() + 1).sum::<usize>();
            rows.push(Row { line, cells });
            Ok(rows.len() < HEAD.0 && bytes < HEAD.1)
        });
        // A header is as wide as the table, so that a column without a name is seen.
        let width = rows.iter().map(|it| it.cells.len()).max().unwrap_or(0);
        rows.iter_mut()
            .for_each(|it| it.cells.resize(width, String::new()));
        Head {
            given: &self.header,
            id: self.selection.id(),
            rows,
            fault: read.err(),
        }
    }
}

struct Sheet<'a> {
    name: &'a str,
    header: Header,
    /// Of the cells that the feed wants.
    places: Vec<usize>,
    deadline: &'a Deadline,
}

impl Sheet<'_> {
    /// A day and its midnight are one value in a sheet. So a column holds days if it has no other time.
    fn columns_of_days(&self, book: &mut Book) -> Result<BTreeMap<usize, bool>, Failure> {
        let mut days = BTreeMap::new();
        each_row(book, self.name, self.deadline, |line, values| {
            for (place, value) in values
                .iter()
                .enumerate()
                .filter(|_| line > self.header.line)
            {
                if let Value::Time(time) = value {
                    *days.entry(place).or_insert(true) &=
                        time.time() == jiff::civil::Time::midnight();
                }
            }
            Ok(true)
        })?;
        Ok(days)
    }

    fn read(&self, book: &mut Book, feed: &mut Feed, doubts: &mut Doubts) -> Result<(), Failure> {
        let (days, unnamed, mut index) = (
            self.columns_of_days(book)?,
            self.header.unnamed(),
            self.header.index_from,
        );
        each_row(book, self.name, self.deadline, |line, values| {
            if line <= self.header.line {
                return Ok(true);
            }
            let at = |place: usize| values.get(place).unwrap_or(&Value::Empty);
            let mut others = unnamed
                .iter()
                .copied()
                .chain(self.header.widths().0..values.len());
            if let Some(place) = others.find(|&it| !at(it).is_blank()) {
                return Err(header::stray(line, place));
            }
            header::count(&mut index, line, || at(0).text().parse().ok())?;
            for (column, &place) in self.places.iter().enumerate() {
                doubts.see(line, column, &at(place).text());
                match at(place) {
                    Value::Empty => feed.push(Cell::Null),
                    Value::Number(it) => feed.push(Cell::Float(*it)),
                    Value::Boolean(it) => feed.push(Cell::Int((*it).into())),
                    Value::Text(it) => feed.push(Cell::Text(it.as_bytes())),
                    Value::Time(it) if days.get(&place) == Some(&true) => {
                        feed.push_moment(Moment::Day(it.date()))
                    }
                    Value::Time(it) => feed.push_moment(Moment::Local(*it)),
                    Value::Unsaved => Err(Failure::new(format!(
                        "a formula at line {line} has no saved value"
                    ))
                    .with_detail("open the workbook in a spreadsheet program, and save it")),
                }?;
            }
            Ok(true)
        })
    }
}
