//! What a reading keeps, so that the rows that differ can be found afterwards.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use super::{Hash, halves};

const BUFFER: usize = 64 << 10;

/// Sums of row hashes, split by id, which narrow down where two tables differ.
pub(crate) struct Buckets {
    pub(super) sums: Vec<u128>,
    /// Each row's bucket, hash and id, in a temporary file. It only saves a second
    /// reading, so it is dropped if it cannot be written.
    notes: Option<BufWriter<File>>,
}

impl Buckets {
    pub(super) const COUNT: usize = 1 << 16;

    pub(super) fn new() -> Self {
        Self {
            sums: vec![0; Self::COUNT],
            notes: None,
        }
    }

    pub(super) fn with_notes() -> Self {
        let file = tempfile::tempfile().ok();
        Self {
            notes: file.map(|file| BufWriter::with_capacity(BUFFER, file)),
            ..Self::new()
        }
    }

    pub(super) fn index(id_hash: &Hash) -> usize {
        u16::from_be_bytes([id_hash[0], id_hash[1]]).into()
    }

    pub(super) fn add(&mut self, index: usize, hash: u128) {
        self.sums[index] = self.sums[index].wrapping_add(hash);
    }

    pub(super) fn add_row(&mut self, id: &[u8], id_hash: &Hash, row_hash: &Hash) {
        let (index, hash) = (Self::index(id_hash), halves(row_hash).1);
        self.add(index, hash);
        self.write(|notes| {
            let length = u32::try_from(id.len()).map_err(io::Error::other)?;
            notes.write_all(&(index as u16).to_le_bytes())?;
            notes.write_all(&length.to_le_bytes())?;
            notes.write_all(&hash.to_le_bytes())?;
            notes.write_all(id)
        });
    }

    pub(super) fn finish(mut self) -> Self {
        self.write(Write::flush);
        self
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if self.notes.as_mut().is_some_and(|it| write(it).is_err()) {
            self.notes = None;
        }
    }

    /// The noted rows from the start, if they were all written. One reader at a time.
    pub(super) fn notes(&self) -> Option<Notes<'_>> {
        let mut file = self.notes.as_ref()?.get_ref();
        file.rewind().ok()?;
        Some(Notes(BufReader::with_capacity(BUFFER, file)))
    }
}

pub(super) struct Notes<'a>(BufReader<&'a File>);

impl Notes<'_> {
    /// The bucket and hash of the next row in a `wanted` bucket, with its id in `id`.
    pub(super) fn next_in(
        &mut self,
        wanted: &[bool],
        id: &mut Vec<u8>,
    ) -> io::Result<Option<(usize, u128)>> {
        while !self.0.fill_buf()?.is_empty() {
            let mut head = [0; 22];
            self.0.read_exact(&mut head)?;
            let [i0, i1, l0, l1, l2, l3, hash @ ..] = head;
            let index = usize::from(u16::from_le_bytes([i0, i1]));
            let length = u32::from_le_bytes([l0, l1, l2, l3]);
            if wanted[index] {
                id.resize(length as usize, 0);
                self.0.read_exact(id)?;
                return Ok(Some((index, u128::from_le_bytes(hash))));
            }
            self.0.seek_relative(length.into())?;
        }
        Ok(None)
    }
}
