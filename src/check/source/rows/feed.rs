//! Where a store puts its cells, one after another.

use super::document::MAX_DEPTH;
use super::form::is_word;
use super::{Cell, Columns, Form, Guess, Guesses, Row, Spellings, Types};
use crate::check::source::As;
use crate::process::Failure;
use crate::text::excerpt;

/// A row, with the cells beside it that are read but not hashed.
#[derive(Default)]
pub(super) struct Record {
    pub(super) row: Row,
    updated_at: Vec<u8>,
    category: Vec<u8>,
}

impl Record {
    /// Null if the table has no such column.
    pub(super) fn updated_at(&self) -> Cell<'_> {
        Cell::decode(&self.updated_at)
    }

    pub(super) fn category(&self) -> Option<Cell<'_>> {
        (!self.category.is_empty()).then(|| Cell::decode(&self.category))
    }
}

#[derive(Clone, Copy)]
enum Role {
    Id,
    Content,
    UpdatedAt,
    Category,
}

/// A column that is due in every row.
struct Slot {
    role: Role,
    name: String,
    form: Form,
    /// The guesses that are not made.
    strict: Guesses,
}

pub(super) type Visit<'a> = dyn FnMut(&Record) -> Result<(), Failure> + 'a;

/// Turns a store's cells into rows, by the same rules for every store.
pub(crate) struct Feed<'a> {
    pub(crate) form: Form,
    /// If given, rows with other ids may be left out.
    pub(crate) only: Option<&'a [Cell<'a>]>,
    pub(super) spellings: Spellings,
    types: Types,
    strict: &'a [Guesses],
    floats: bool,
    slots: Vec<Slot>,
    next: usize,
    record: Record,
    visit: &'a mut Visit<'a>,
}

impl<'a> Feed<'a> {
    /// `strict` has, for the id and then each content column, the guesses not to make.
    pub(super) fn new(
        form: Form,
        types: Types,
        strict: &'a [Guesses],
        visit: &'a mut Visit<'a>,
    ) -> Self {
        Self {
            form,
            only: None,
            spellings: Spellings::new(types, 0),
            types,
            strict,
            floats: false,
            slots: Vec::new(),
            next: 0,
            record: Record::default(),
            visit,
        }
    }

    /// Names the columns to [`push`](Self::push) for each row, in order. One may come twice.
    pub(crate) fn open<'c>(&mut self, columns: &'c Columns) -> Vec<&'c str> {
        let wanted: Vec<_> = std::iter::once((Role::Id, &columns.id))
            .chain(columns.content.iter().map(|name| (Role::Content, name)))
            .chain(columns.updated_at.iter().map(|it| (Role::UpdatedAt, it)))
            .chain(columns.category.iter().map(|name| (Role::Category, name)))
            .collect();
        let slot = |(index, &(role, name)): (usize, &(Role, &String))| Slot {
            role,
            name: name.clone(),
            form: self.form.max(match columns.type_of(name) {
                Some(As::Number) => Form::Text,
                Some(As::Timestamp | As::Json) => Form::Mixed,
                Some(As::Text) | None => Form::Stored,
            }),
            strict: self.strict.get(index).copied().unwrap_or_default(),
        };
        self.slots = wanted.iter().enumerate().map(slot).collect();
        self.floats = columns.floats;
        self.spellings = Spellings::new(self.types, columns.hashed().count());
        wanted.into_iter().map(|(_, name)| name.as_str()).collect()
    }

    /// Takes the next cell. The last of a row completes it.
    #[inline]
    pub(crate) fn push(&mut self, cell: Cell) -> Result<(), Failure> {
        let record = &mut self.record;
        match self.slots[self.next].role {
            Role::Id => {
                record.row.bytes.clear();
                self.hashed(cell)?;
                self.record.row.id_length = self.record.row.bytes.len();
            }
            Role::Content if self.floats => self.rounded(cell)?,
            Role::Content => self.hashed(cell)?,
            Role::UpdatedAt => keep(cell, self.form, &mut record.updated_at),
            Role::Category => keep(cell, self.form, &mut record.category),
        }
        self.next += 1;
        if self.next < self.slots.len() {
            return Ok(());
        }
        self.next = 0;
        self.spellings.end_row(self.record.row.whole());
        (self.visit)(&self.record)
    }

    /// The failure for the cell that is due, which holds `what`.
    pub(crate) fn refuse(&self, what: &str) -> Failure {
        let name = excerpt(&self.slots[self.next].name, 100);
        Failure::new(format!("a column holds {what}")).with_detail(format_args!("it is '{name}'"))
    }

    #[inline]
    fn hashed(&mut self, cell: Cell) -> Result<(), Failure> {
        let (slot, out) = (&self.slots[self.next], &mut self.record.row.bytes);
        let start = out.len();
        let encoded = match slot.role {
            Role::Id => slot.form.encode_id(cell, out),
            _ => slot.form.encode(cell, out),
        };
        let Ok(guess) = encoded else {
            return Err(self.refuse(&format!(
                "JSON with half of a surrogate pair, or more than {MAX_DEPTH} levels"
            )));
        };
        if slot.form == Form::Stored {
            return Ok(());
        }
        let seen = &mut self.spellings.columns[self.next];
        match cell {
            Cell::Null => {}
            Cell::Int(_) | Cell::Float(_) | Cell::Decimal(_) => seen.native.add(Guess::Number),
            Cell::Bytes(_) => seen.native.add(Guess::Bytes),
            Cell::Time(_) => seen.native.add(Guess::Time),
            Cell::Json(_) => seen.native.add(Guess::Json),
            Cell::Text(text) => seen.words = seen.words || is_word(text, guess),
        }
        let Some(guess) = guess else {
            return Ok(());
        };
        // An id such as `1.10` is a label, and not a quantity.
        seen.words |= self.next == 0 && matches!(Cell::decode(&out[start..]), Cell::Float(_));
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
        Ok(())
    }

    fn rounded(&mut self, cell: Cell) -> Result<(), Failure> {
        let start = self.record.row.bytes.len();
        self.hashed(cell)?;
        let bytes = &mut self.record.row.bytes;
        if let decimal @ Cell::Decimal(_) = Cell::decode(&bytes[start..])
            && let Some(float) = decimal.text().and_then(|digits| digits.parse().ok())
        {
            bytes.truncate(start);
            Cell::Float(float).encode(bytes);
        }
        Ok(())
    }
}

#[inline]
fn keep(cell: Cell, form: Form, slot: &mut Vec<u8>) {
    slot.clear();
    match cell {
        Cell::Text([]) if form == Form::Text => Cell::Null.encode(slot),
        cell => cell.encode(slot),
    }
}
