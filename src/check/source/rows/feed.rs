//! Where a store puts its cells, one after another.

use std::sync::{Mutex, PoisonError};

use jiff::tz::TimeZone;

use super::batch::Batch;
use super::document::MAX_DEPTH;
use super::form::{is_only_text, is_word};
use super::{Cell, Columns, Form, Guess, Guesses, Moment, Number, Rule, Spellings, Table, Types};
use crate::check::source::{Probe, cores, side_by_side};
use crate::process::Failure;
use crate::text::excerpt;

/// Takes the rows that one thread reads.
pub(super) trait Sink: Send {
    fn add(&mut self, batch: &Batch) -> Result<(), Failure>;

    /// Hands what it gathered to whoever made it.
    fn finish(self: Box<Self>) -> Result<(), Failure>;
}

type Sinks<'a> = dyn Fn() -> Box<dyn Sink + 'a> + Sync + 'a;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Key,
    Content,
    UpdatedAt,
    Category,
}

/// A column that is due in every row.
#[derive(Clone)]
struct Slot {
    role: Role,
    name: String,
    form: Form,
    /// None if its cells stay as they are.
    rule: Option<Rule>,
    /// Whether decimals count as the nearest float.
    floats: bool,
    /// Whether it holds labels, in which `12E3` is no number.
    is_id: bool,
    /// The guesses that are not made.
    strict: Guesses,
    /// Whether it is hashed, and nothing but its form has a say in that.
    is_plain: bool,
}

/// Turns a store's cells into rows, by the same rules for every store.
pub(crate) struct Feed<'a> {
    pub(crate) form: Form,
    spellings: Spellings,
    types: Types,
    strict: &'a [Guesses],
    zone: Option<TimeZone>,
    slots: Vec<Slot>,
    next: usize,
    batch: Batch,
    /// Where the id of the row that is being read ends.
    id_end: usize,
    /// Where a cell is spelled anew.
    room: Vec<u8>,
    /// None if only the columns are wanted.
    sinks: Option<&'a Sinks<'a>>,
    sink: Option<Box<dyn Sink + 'a>>,
    peeked: Option<Columns>,
}

/// Reads the table once. `strict` has, for each hashed column, the guesses not to make.
pub(super) fn read<'a>(
    table: &dyn Table,
    probe: &Probe,
    strict: &'a [Guesses],
    sinks: &'a Sinks<'a>,
) -> Result<(Columns, Spellings), Failure> {
    let mut feed = Feed::new(probe.form, table.types(), strict, Some(sinks));
    let columns = table.scan(probe, &mut feed)?;
    Ok((columns, feed.finish()?))
}

/// The table's columns, without its rows.
pub(crate) fn peek(table: &dyn Table, probe: &Probe) -> Result<Columns, Failure> {
    let mut feed = Feed::new(probe.form, table.types(), &[], None);
    let scanned = table.scan(probe, &mut feed);
    feed.peeked.map_or(scanned, Ok)
}

impl<'a> Feed<'a> {
    fn new(form: Form, types: Types, strict: &'a [Guesses], sinks: Option<&'a Sinks<'a>>) -> Self {
        Self {
            form,
            spellings: Spellings::new(types, 0),
            types,
            strict,
            zone: None,
            slots: Vec::new(),
            next: 0,
            batch: Batch::default(),
            id_end: 0,
            room: Vec::new(),
            sinks,
            sink: sinks.map(|make| make()),
            peeked: None,
        }
    }

    fn finish(mut self) -> Result<Spellings, Failure> {
        self.flush()?;
        self.sink.map_or(Ok(()), Sink::finish)?;
        Ok(self.spellings)
    }

    /// From now on, each row must [`push`](Self::push) the cells that `columns` wants.
    pub(crate) fn open(&mut self, columns: &Columns) -> Result<(), Failure> {
        if self.sinks.is_none() {
            self.peeked = Some(columns.clone());
            return Err(Failure::new("only its columns were wanted"));
        }
        let wanted = (columns.key.iter().map(|name| (Role::Key, name)))
            .chain(columns.content.iter().map(|name| (Role::Content, name)))
            .chain(columns.updated_at.iter().map(|it| (Role::UpdatedAt, it)))
            .chain(columns.category.iter().map(|name| (Role::Category, name)));
        let slot = |(index, (role, name)): (usize, (Role, &String))| {
            let rule = columns.rule_of(name).cloned();
            let is_id = role == Role::Key && !columns.is_keyless;
            let form = self
                .form
                .max(rule.as_ref().map_or(Form::Stored, Rule::form));
            let rule = rule.or(columns.zone.as_ref().map(|_| Rule::default()));
            let strict = self.strict.get(index).copied().unwrap_or_default();
            Slot {
                role,
                name: name.clone(),
                form,
                is_plain: matches!(role, Role::Key | Role::Content)
                    && rule.is_none()
                    && strict == Guesses::default(),
                rule,
                floats: columns.floats && !is_id,
                is_id,
                strict,
            }
        };
        self.slots = wanted.enumerate().map(slot).collect();
        self.zone.clone_from(&columns.zone);
        self.spellings = Spellings::new(self.types, columns.hashed().count());
        Ok(())
    }

    /// Runs `work` on each core, with a feed of its own. The feed must be open.
    pub(crate) fn on_each_core<T: Send>(
        &mut self,
        work: impl Fn(&mut Feed) -> T + Sync,
    ) -> Result<Vec<T>, Failure> {
        let fork = |_| {
            let mut fork = Self::new(self.form, self.types, self.strict, self.sinks);
            (fork.slots, fork.zone) = (self.slots.clone(), self.zone.clone());
            fork.spellings = Spellings::new(self.types, self.spellings.columns.len());
            Mutex::new(Some(fork))
        };
        let forks = Vec::from_iter((0..cores()).map(fork));
        let done = side_by_side(&forks, |fork| {
            // On this thread's stack, it shares no cache line with another.
            let mut feed = fork.lock().unwrap_or_else(PoisonError::into_inner).take()?;
            Some((work(&mut feed), feed.finish()))
        });
        let merge = |(result, spellings): (T, Result<Spellings, Failure>)| {
            self.spellings.merge(spellings?);
            Ok(result)
        };
        done.into_iter().flatten().map(merge).collect()
    }

    /// Takes the next cell. The last of a row completes it.
    #[inline(always)]
    pub(crate) fn push(&mut self, cell: Cell) -> Result<(), Failure> {
        let slot = &self.slots[self.next];
        if slot.is_plain
            && slot.form == Form::Stored
            && !matches!(cell, Cell::Json(_) | Cell::Decimal(_))
        {
            cell.encode(&mut self.batch.bytes);
            return self.advance();
        }
        self.push_by_rule(cell)
    }

    /// As [`push`](Self::push), for a store that has only text. It may say that the text was a
    /// plain number.
    #[inline(always)]
    pub(crate) fn push_text(&mut self, text: &[u8]) -> Result<bool, Failure> {
        let slot = &self.slots[self.next];
        if !slot.is_plain || slot.form != Form::Text {
            return self.push_by_rule(Cell::Text(text)).map(|()| false);
        }
        let (seen, out) = (
            &mut self.spellings.columns[self.next],
            &mut self.batch.bytes,
        );
        let number = Number::parse_short(text);
        match number {
            Some((cell, guess)) => {
                let cell = cell.simplest();
                seen.words |= slot.is_id && matches!(cell, Cell::Float(_));
                cell.encode(out);
                self.spellings.note(self.next, guess, text);
            }
            None if is_only_text(text) => {
                seen.words = seen.words || is_word(text, None);
                Cell::Text(text).encode(out);
            }
            None => return self.push_by_rule(Cell::Text(text)).map(|()| false),
        }
        self.advance().map(|()| number.is_some())
    }

    fn push_by_rule(&mut self, cell: Cell) -> Result<(), Failure> {
        let slot = &self.slots[self.next];
        let Some(rule) = slot
            .rule
            .as_ref()
            .filter(|_| matches!(slot.role, Role::Key | Role::Content))
        else {
            return self.take(cell);
        };
        let mut room = std::mem::take(&mut self.room);
        let taken = self.take(rule.rewrite(cell, self.zone.as_ref(), &mut room));
        self.room = room;
        taken
    }

    /// As [`push`](Self::push), for what the store knows to be a time or a day.
    #[inline(always)]
    pub(crate) fn push_moment(&mut self, moment: Moment) -> Result<(), Failure> {
        match moment.day_text().filter(|_| self.slots[self.next].is_plain) {
            Some(text) => self.push(Cell::Text(&text)),
            None => self.push_moment_by_rule(moment),
        }
    }

    fn push_moment_by_rule(&mut self, moment: Moment) -> Result<(), Failure> {
        let (rule, zone) = (self.slots[self.next].rule.as_ref(), self.zone.as_ref());
        let moment = rule.map_or(moment, |it| it.typed(moment, zone));
        let mut room = std::mem::take(&mut self.room);
        let taken = self.take(moment.cell(zone, &mut room));
        self.room = room;
        taken
    }

    fn take(&mut self, cell: Cell) -> Result<(), Failure> {
        match self.slots[self.next].role {
            Role::Key | Role::Content => self.hashed(cell)?,
            Role::UpdatedAt => keep(cell, self.form, &mut self.batch.updated_at),
            Role::Category => keep(cell, self.form, &mut self.batch.categories),
        }
        self.advance()
    }

    #[inline(always)]
    fn advance(&mut self) -> Result<(), Failure> {
        if self.slots[self.next].role == Role::Key {
            self.id_end = self.batch.bytes.len();
        }
        self.next += 1;
        if self.next < self.slots.len() {
            return Ok(());
        }
        self.next = 0;
        self.spellings.end_row(self.batch.end_row(self.id_end));
        match self.batch.is_full() {
            true => self.flush(),
            false => Ok(()),
        }
    }

    #[cold]
    fn flush(&mut self) -> Result<(), Failure> {
        let added = self.sink.as_mut().map_or(Ok(()), |it| it.add(&self.batch));
        self.batch.clear();
        added
    }

    /// The failure for the cell that is due, which holds `what`.
    pub(crate) fn refuse(&self, what: &str) -> Failure {
        let name = excerpt(&self.slots[self.next].name, 100);
        Failure::new(format!("a column holds {what}")).with_detail(format_args!("it is '{name}'"))
    }

    #[inline]
    fn hashed(&mut self, cell: Cell) -> Result<(), Failure> {
        let (slot, out) = (&self.slots[self.next], &mut self.batch.bytes);
        let start = out.len();
        let encoded = match slot.is_id {
            true => slot.form.encode_id(cell, out),
            false => slot.form.encode(cell, out),
        };
        let Ok(guess) = encoded else {
            return Err(self.refuse(&format!(
                "JSON with half of a surrogate pair, or more than {MAX_DEPTH} levels"
            )));
        };
        if slot.form != Form::Stored {
            let seen = &mut self.spellings.columns[self.next];
            match cell {
                Cell::Null => {}
                Cell::Int(_) | Cell::Float(_) | Cell::Decimal(_) => seen.native.add(Guess::Number),
                Cell::Bytes(_) => seen.native.add(Guess::Bytes),
                Cell::Time(_) => seen.native.add(Guess::Time),
                Cell::Json(_) => seen.native.add(Guess::Json),
                Cell::Text(text) => seen.words = seen.words || is_word(text, guess),
            }
            if let Some(guess) = guess {
                // An id such as `1.10` is a label, and not a quantity.
                seen.words |= slot.is_id && matches!(Cell::decode(&out[start..]), Cell::Float(_));
                // A JSON scalar has no spelling of its own: only that it is JSON counts.
                let text = match cell {
                    Cell::Text(text) => text,
                    _ => &[],
                };
                self.spellings.note(self.next, guess, text);
                if slot.strict.has(guess) {
                    out.truncate(start);
                    Form::Stored.encode(cell, out).ok();
                }
            }
        }
        if slot.floats
            && let decimal @ Cell::Decimal(_) = Cell::decode(&out[start..])
            && let Some(float) = decimal.float()
        {
            out.truncate(start);
            Cell::Float(float).encode(out);
        }
        Ok(())
    }
}

#[inline]
fn keep(cell: Cell, form: Form, slot: &mut Vec<u8>) {
    match cell {
        Cell::Text([]) if form == Form::Text => Cell::Null.encode(slot),
        cell => cell.encode(slot),
    }
}
