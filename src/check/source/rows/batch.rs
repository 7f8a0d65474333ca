//! SHA-256 of many short rows.
//!
//! Hashing bytes that were just written stalls the processor, and so does waiting
//! for one hash before starting the next. So rows are padded as they come, and
//! compressed later, back to back.

use sha2::block_api::compress256;

use super::Hash;
use super::Row;

const BLOCK: usize = 64;
/// Small enough to stay in the first-level cache.
const FULL: usize = 8 << 10;
/// FIPS 180-4, section 5.3.3.
const INITIAL: [u32; 8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];

#[derive(Default)]
pub(super) struct Batch {
    blocks: Vec<[u8; BLOCK]>,
    /// The length of each message: an id, its row, the next id, and so on.
    lengths: Vec<usize>,
    states: Vec<[u32; 8]>,
}

impl Batch {
    pub(super) fn push(&mut self, row: &Row) {
        for message in [row.id(), row.whole()] {
            let (start, length) = (self.blocks.len(), message.len());
            self.blocks.resize(start + blocks_for(length), [0; BLOCK]);
            let padded = self.blocks[start..].as_flattened_mut();
            padded[..length].copy_from_slice(message);
            padded[length] = 0x80;
            let end = padded.len() - 8;
            padded[end..].copy_from_slice(&(length as u64 * 8).to_be_bytes());
            self.lengths.push(length);
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.blocks.len() * BLOCK >= FULL
    }

    /// Gives each row with the length of its id, the id's hash and its own, and empties the batch.
    pub(super) fn drain(&mut self, mut each: impl FnMut((&[u8], usize), &Hash, &Hash)) {
        self.states.resize(self.lengths.len(), INITIAL);
        let mut rest = &self.blocks[..];
        for (state, &length) in self.states.iter_mut().zip(&self.lengths) {
            let message;
            (message, rest) = rest.split_at(blocks_for(length));
            compress256(state, message);
        }
        let mut rest = &self.blocks[..];
        let (states, lengths) = (self.states.as_chunks().0, self.lengths.as_chunks().0);
        for ([id_state, row_state], &[id, row]) in states.iter().zip(lengths) {
            let bytes = &rest[blocks_for(id)..].as_flattened()[..row];
            each((bytes, id), &digest(id_state), &digest(row_state));
            rest = &rest[blocks_for(id) + blocks_for(row)..];
        }
        self.blocks.clear();
        self.lengths.clear();
        self.states.clear();
    }
}

/// Padding takes a marker byte and 8 bytes of length.
fn blocks_for(length: usize) -> usize {
    (length + 9).div_ceil(BLOCK)
}

fn digest(state: &[u32; 8]) -> Hash {
    let mut hash = [0; 32];
    for (bytes, word) in hash.as_chunks_mut().0.iter_mut().zip(state) {
        *bytes = word.to_be_bytes();
    }
    hash
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::super::Cell;
    use super::*;

    fn sha256(bytes: &[u8]) -> Hash {
        Sha256::digest(bytes).into()
    }

    #[test]
    fn agrees_with_plain_sha256_at_every_length() {
        let (mut batch, mut row) = (Batch::default(), Row::default());
        let (mut expected, mut found) = (Vec::new(), Vec::new());
        for length in 0..300 {
            row.bytes.clear();
            Cell::Bytes(&vec![length as u8; length]).encode(&mut row.bytes);
            row.id_length = row.bytes.len();
            Cell::Int(7).encode(&mut row.bytes);
            expected.push((row.id().to_vec(), sha256(row.id()), sha256(row.whole())));
            batch.push(&row);
            if batch.is_full() || length == 299 {
                batch.drain(|(row, id), id_hash, hash| {
                    found.push((row[..id].to_vec(), *id_hash, *hash))
                });
            }
        }
        assert_eq!(found, expected);
    }
}
