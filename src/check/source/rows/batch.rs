//! Encoded rows, gathered so that they can be hashed side by side.

use super::Cell;
use super::cell::cells;

/// Both keep a batch in the first-level cache.
const MOST_ROWS: usize = 128;
const MOST_BYTES: usize = 24 << 10;

/// A scan reuses one, so that no row allocates.
#[derive(Default)]
pub(super) struct Batch {
    /// The rows, back to back, and then the one that is being read.
    pub(super) bytes: Vec<u8>,
    /// Where each row's id ends, and where the row does.
    ends: Vec<(usize, usize)>,
    /// The cells that are read but not hashed.
    pub(super) updated_at: Vec<u8>,
    pub(super) categories: Vec<u8>,
}

/// An encoded row: the id, then the content.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) id: &'a [u8],
    pub(super) whole: &'a [u8],
}

impl<'a> Row<'a> {
    pub(super) fn content(self) -> impl Iterator<Item = &'a [u8]> {
        cells(&self.whole[self.id.len()..])
    }
}

impl Batch {
    /// Completes the row that is being read, and gives it.
    #[inline(always)]
    pub(super) fn end_row(&mut self, id_end: usize) -> &[u8] {
        let start = self.ends.last().map_or(0, |it| it.1);
        self.ends.push((id_end, self.bytes.len()));
        &self.bytes[start..]
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.ends.len() == MOST_ROWS
            || self.bytes.len() + self.updated_at.len() + self.categories.len() > MOST_BYTES
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut next = 0;
        self.ends.iter().map(move |&(id_end, end)| {
            let start = std::mem::replace(&mut next, end);
            Row {
                id: &self.bytes[start..id_end],
                whole: &self.bytes[start..end],
            }
        })
    }

    pub(super) fn updates(&self) -> impl Iterator<Item = Cell<'_>> {
        cells(&self.updated_at).map(Cell::decode)
    }

    pub(super) fn category_cells(&self) -> impl Iterator<Item = Cell<'_>> {
        cells(&self.categories).map(Cell::decode)
    }

    pub(super) fn clear(&mut self) {
        self.ends.clear();
        for part in [&mut self.bytes, &mut self.updated_at, &mut self.categories] {
            part.clear();
        }
    }
}
