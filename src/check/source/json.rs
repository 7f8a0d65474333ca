//! JSON, from files or from a command: an array of records, or one record after another.

use std::cell::Cell as Shared;
use std::collections::HashMap;
use std::fmt;
use std::io::{self, BufReader, Read};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::doubts::{Doubts, is_code_like};
use super::file::{Charset, DataFile, MAX_COLUMNS, MAX_RECORD, too_long, too_wide, unreadable};
use super::input::Input;
use super::partition::{self, Keys};
use super::rows::document::{self, Members};
use super::rows::{self, Cell, Columns, Feed, Selection, Table};
use super::{Full, Kind, Probe, Rules, Source, read_pointer};
use crate::Result;
use crate::process::Failure;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "json",
    configure: |config, rules| of(Input::of_path(config)?, config, rules),
};

struct Json {
    input: Input,
    records: Option<String>,
    charset: Charset,
    selection: Selection,
}

pub(super) fn of(input: Input, config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Full(Json {
        input,
        records: read_pointer(config, "records")?,
        selection: Selection::read(config, rules)?,
        charset: Charset::read(config)?,
    })))
}

impl Table for Json {
    fn types(&self) -> rows::Types {
        rows::Types::Json
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        let records = self.records.as_deref().unwrap_or_default();
        Some(format!("{:?}", (self.input.place(probe)?, records)))
    }

    /// Any record may bring a new key, so the files are read once for the keys alone.
    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let (files, mut keys, mut seen) = (self.input.open(probe)?, Vec::new(), Vec::new());
        files.each(|file, of_folders| {
            let mut own = self.keys(file)?;
            let lacking = partition::beside(of_folders, &own);
            if !own.is_empty() {
                own.extend(lacking.iter().map(|it| it.0.clone()));
            }
            seen.push((file.opened, lacking));
            let new = Vec::from_iter(own.into_iter().filter(|it| !keys.contains(it)));
            keys.extend(new);
            (keys.len() <= MAX_COLUMNS)
                .then_some(())
                .ok_or_else(too_wide)
        })?;
        let (mut columns, mut seen) = (None, seen.into_iter());
        let mut doubts = Doubts::for_json(&[]);
        files.each(|file, _| {
            let (stamp, of_folders) = seen.next().unwrap_or_default();
            file.ensure_still(stamp)?;
            if columns.is_none()
                && (!keys.is_empty() || self.each_record(file, &mut |_, _| Ok(()))? > 0)
            {
                let found =
                    self.selection
                        .resolve(&keys, probe)
                        .map_err(|failure| match self.records {
                            None => failure.with_detail(INNER_ARRAY),
                            Some(_) => failure,
                        })?;
                feed.open(&found)?;
                doubts = Doubts::for_json(&columns.insert(found).wanted());
            }
            (columns.as_ref()).map_or(Ok(()), |it| {
                self.rows((file, &of_folders), &it.wanted(), feed, &mut doubts)
            })
        })?;
        let mut columns = columns.unwrap_or_default();
        columns.doubts.extend(doubts.finish());
        Ok(columns)
    }
}

const INNER_ARRAY: &str = "if an inner array has the records, set 'records'";

type Each<'a> = dyn FnMut(u64, Vec<(std::borrow::Cow<str>, &RawValue)>) -> Result<(), Failure> + 'a;

impl Json {
    fn rows(
        &self,
        (file, of_folders): (&DataFile, &Keys),
        wanted: &[&str],
        feed: &mut Feed,
        doubts: &mut Doubts,
    ) -> Result<(), Failure> {
        let read = self.each_record(file, &mut |number, mut members| {
            members.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            if let Some([(key, _), _]) = members.array_windows().find(|[a, b]| a.0 == b.0) {
                let twice = Failure::new(format!("record {number} has a key twice"));
                return Err(twice.with_detail(format_args!("it is '{key}'")));
            }
            wanted.iter().enumerate().try_for_each(|(column, name)| {
                if let Some(key) = of_folders.iter().find(|it| it.0 == *name) {
                    doubts.see(number, column, key.1.as_deref().unwrap_or_default());
                    return feed.push(partition::cell(key.1.as_deref()));
                }
                let found = members.binary_search_by(|(key, _)| (**key).cmp(name));
                let value = found.map_or("null", |index| members[index].1.get());
                let pushed = document::with_cell(value, |cell| {
                    let text = match cell {
                        Cell::Null => "",
                        Cell::Text(text) => str::from_utf8(text).unwrap_or_default(),
                        Cell::Json(_) => "{}",
                        _ => value,
                    };
                    doubts.see(number, column, text);
                    if matches!(cell, Cell::Text(_)) {
                        doubts.see_string(number, column, text);
                    }
                    feed.push(cell)
                });
                pushed.unwrap_or_else(|| Err(feed.refuse("text with half of a surrogate pair")))
            })
        });
        read.map(drop)
    }

    /// Every key that some record has.
    fn keys(&self, file: &DataFile) -> Result<Vec<String>, Failure> {
        let (id, mut keys) = (self.selection.id().unwrap_or("id"), HashMap::new());
        let (mut all_nested, mut all_have_id) = (true, true);
        let count = self.each_record(file, &mut |_, members| {
            all_have_id &= members.iter().any(|(key, _)| key.eq_ignore_ascii_case(id));
            for (key, value) in members {
                all_nested &= value.get().starts_with(['{', '[']);
                if !keys.contains_key(&*key) {
                    keys.insert(key.into_owned(), keys.len());
                }
            }
            (keys.len() <= MAX_COLUMNS)
                .then_some(())
                .ok_or_else(too_wide)
        })?;
        let mut keys = Vec::from_iter(keys);
        keys.sort_by_key(|(_, order)| *order);
        let keys: Vec<_> = keys.into_iter().map(|(key, _)| key).collect();
        // A map's keys are data. One of them may be "ID", and the rest must not become columns.
        if (count == 1 || !all_have_id) && keys.len() > 1 && (all_nested || are_codes(&keys, id)) {
            return Err(Failure::new("the file looks like a map, not a list of records")
                .with_detail(INNER_ARRAY)
                .with_detail("if it is keyed by id, `jq 'to_entries | map({id: .key} + .value)'` makes a list"));
        }
        Ok(keys)
    }

    fn each_record(&self, file: &DataFile, each: &mut Each) -> Result<u64, Failure> {
        let room = Shared::new(None);
        let is_array = self
            .charset
            .start(file)?
            .trim_ascii_start()
            .starts_with(b"[");
        let text = self.charset.text(file)?;
        let input = BufReader::with_capacity(BUFFER, Rationed { text, room: &room });
        let mut walk = Walk {
            each,
            charset: self.charset,
            room: &room,
            count: 0,
            found: false,
            failure: None,
        };
        let mut parser = serde_json::Deserializer::from_reader(input);
        let parsed = match self.records.as_deref() {
            None if !is_array => {
                room.set(Some(MAX_RECORD + BUFFER));
                let mut records = parser.into_iter::<Box<RawValue>>();
                records.try_for_each(|record| walk.record(&record?))
            }
            pointer => {
                let step = Step(&mut walk, pointer.unwrap_or_default());
                step.deserialize(&mut parser).and_then(|()| parser.end())
            }
        };
        match (walk.failure, parsed) {
            (Some(failure), _) => Err(failure),
            _ if room.get() == Some(0) => Err(too_long(format_args!("record {}", walk.count + 1))),
            (_, Err(error)) if error.is_io() => Err(unreadable(error.into())),
            // The parser has no code for this error, only its words.
            (_, Err(error)) if error.to_string().starts_with("invalid unicode code point") => {
                Err(self
                    .charset
                    .refuse(format_args!("record {}", walk.count + 1)))
            }
            (_, Err(error)) if !error.is_data() => {
                let (line, column) = (error.line(), error.column());
                let cause = format!("the file is not valid JSON at line {line}, column {column}");
                let usual = "JSON has no NaN or Infinity, no comments, no Markdown fence, and no comma after the last item";
                Err(Failure::new(cause).with_detail(error).with_detail(usual))
            }
            _ if walk.found => Ok(walk.count),
            _ if self.records.is_some() => Err(Failure::new("'records' leads to no array")),
            _ => Err(Failure::new("the file is empty")),
        }
    }
}

/// Whether the id's name is just one of `keys` that are all alike, as `ID` is beside `NY` and `TX`.
fn are_codes(keys: &[String], id: &str) -> bool {
    let name = keys.iter().find(|key| key.eq_ignore_ascii_case(id));
    name.is_some_and(|name| {
        let is_data = |key: &&String| {
            is_code_like(key, name)
                || key.contains('@') && key.contains('.')
                || !key.contains(char::is_alphabetic)
        };
        let others = keys.iter().filter(|key| *key != name);
        let least = if name == id { 2 } else { 1 };
        let alike = others.filter(is_data).count();
        alike >= least && 2 * alike >= keys.len()
    })
}

const BUFFER: usize = 64 << 10;

/// Stops the parser before it has gathered an endless record.
struct Rationed<'a, R> {
    text: R,
    /// How many more bytes the record or key may have. None in what is skipped.
    room: &'a Shared<Option<usize>>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.room.get() == Some(0) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.text.read(out)?;
        self.room
            .update(|room| room.map(|it| it.saturating_sub(length)));
        Ok(length)
    }
}

struct Walk<'a, 'e> {
    each: &'a mut Each<'e>,
    charset: Charset,
    room: &'a Shared<Option<usize>>,
    count: u64,
    /// Whether a record, or the array for them, was seen.
    found: bool,
    /// Why the parser was stopped, which its own error type cannot carry.
    failure: Option<Failure>,
}

impl Walk<'_, '_> {
    fn record<E: de::Error>(&mut self, record: &RawValue) -> Result<(), E> {
        self.room.set(Some(MAX_RECORD + BUFFER));
        self.count += 1;
        self.found = true;
        let result = match serde_json::from_str(record.get()) {
            _ if self.charset.lost_at(record.get()).is_some() => {
                Err(self.charset.refuse(format_args!("record {}", self.count)))
            }
            Ok(Members(members)) => (self.each)(self.count, members),
            Err(_) => Err(Failure::new(format!(
                "record {} is not an object",
                self.count
            ))),
        };
        result.map_err(|failure| self.stop(failure))
    }

    fn stop<E: de::Error>(&mut self, failure: Failure) -> E {
        self.failure = Some(failure);
        E::custom("stopped")
    }
}

/// Follows what is left of a JSON Pointer, and skips all beside it.
struct Step<'s, 'a, 'e>(&'s mut Walk<'a, 'e>, &'s str);

impl<'s> Step<'s, '_, '_> {
    fn split(&self) -> Option<(String, &'s str)> {
        let pointer = self.1.strip_prefix('/')?;
        let (token, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
        Some((token.replace("~1", "/").replace("~0", "~"), rest))
    }
}

impl<'de> DeserializeSeed<'de> for Step<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        self.0.room.set(Some(MAX_RECORD + BUFFER));
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Step<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (next, mut seen) = (self.split(), false);
        let room = self.0.room;
        let next_key = |map: &mut A| {
            room.set(Some(MAX_RECORD + BUFFER));
            map.next_key::<String>().inspect(|_| room.set(None))
        };
        while let Some(key) = next_key(&mut map)? {
            match &next {
                Some((token, _)) if *token == key && seen => {
                    let twice = Failure::new("a key on the way to 'records' is there twice");
                    return Err(self.0.stop(twice));
                }
                Some((token, rest)) if *token == key => {
                    seen = true;
                    map.next_value_seed(Step(self.0, rest))?;
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Some((token, rest)) = self.split() else {
            self.0.found = true;
            self.0.room.set(Some(MAX_RECORD + BUFFER));
            while let Some(record) = items.next_element::<Box<RawValue>>()? {
                self.0.record(&record)?;
            }
            self.0.room.set(None);
            return Ok(());
        };
        for index in 0_u64.. {
            self.0.room.set(None);
            let more = match token.parse() == Ok(index) {
                true => items.next_element_seed(Step(self.0, rest))?.is_some(),
                false => items.next_element::<IgnoredAny>()?.is_some(),
            };
            if !more {
                break;
            }
        }
        Ok(())
    }
}
