//! Where a store puts its cells, one after another.

use super::document::MAX_DEPTH;
use super::form::Unreadable;
use super::{Cell, Columns, Form, Row};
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

pub(super) type Visit<'a> = dyn FnMut(&Record) -> Result<(), Failure> + 'a;

/// Turns a store's cells into rows, by the same rules for every store.
pub(crate) struct Feed<'a> {
    pub(crate) form: Form,
    floats: bool,
    /// If given, rows with other ids may be left out.
    pub(crate) only: Option<&'a [Cell<'a>]>,
    /// Whether some text was taken for a value of another type.
    pub(super) retyped: bool,
    columns: Vec<(Role, String)>,
    next: usize,
    record: Record,
    visit: &'a mut Visit<'a>,
}

impl<'a> Feed<'a> {
    pub(super) fn new(form: Form, visit: &'a mut Visit<'a>) -> Self {
        Self {
            form,
            floats: false,
            only: None,
            retyped: false,
            columns: Vec::new(),
            next: 0,
            record: Record::default(),
            visit,
        }
    }

    /// Names the columns to [`push`](Self::push) for each row, in order. One may come twice.
    pub(crate) fn open<'c>(&mut self, columns: &'c Columns) -> Vec<&'c str> {
        let wanted: Vec<_> = std::iter::once((Role::Id, &columns.id))
            .chain(columns.content.iter().map(|name| (Role::Content, name)))
            .chain(
                columns
                    .updated_at
                    .iter()
                    .map(|name| (Role::UpdatedAt, name)),
            )
            .chain(columns.category.iter().map(|name| (Role::Category, name)))
            .collect();
        self.floats = columns.floats;
        self.columns = wanted
            .iter()
            .map(|&(role, name)| (role, name.clone()))
            .collect();
        wanted.into_iter().map(|(_, name)| name.as_str()).collect()
    }

    /// Takes the next cell. The last of a row completes it.
    #[inline]
    pub(crate) fn push(&mut self, cell: Cell) -> Result<(), Failure> {
        let record = &mut self.record;
        match self.columns[self.next].0 {
            Role::Id => {
                record.row.bytes.clear();
                self.hashed(cell, Form::encode_id)?;
                self.record.row.id_length = self.record.row.bytes.len();
            }
            Role::Content if self.floats => self.rounded(cell)?,
            Role::Content => self.hashed(cell, Form::encode)?,
            Role::UpdatedAt => keep(cell, self.form, &mut record.updated_at),
            Role::Category => keep(cell, self.form, &mut record.category),
        }
        self.next += 1;
        if self.next < self.columns.len() {
            return Ok(());
        }
        self.next = 0;
        (self.visit)(&self.record)
    }

    /// The failure for the cell that is due, which holds `what`.
    pub(crate) fn refuse(&self, what: &str) -> Failure {
        let name = excerpt(&self.columns[self.next].1, 100);
        Failure::new(format!("the column '{name}' holds {what}"))
    }

    #[inline]
    fn hashed(
        &mut self,
        cell: Cell,
        encode: impl Fn(Form, Cell, &mut Vec<u8>) -> Result<bool, Unreadable>,
    ) -> Result<(), Failure> {
        let Ok(retyped) = encode(self.form, cell, &mut self.record.row.bytes) else {
            return Err(self.refuse(&format!(
                "JSON with half of a surrogate pair, or more than {MAX_DEPTH} levels"
            )));
        };
        self.retyped |= retyped;
        Ok(())
    }

    fn rounded(&mut self, cell: Cell) -> Result<(), Failure> {
        let start = self.record.row.bytes.len();
        self.hashed(cell, Form::encode)?;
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
