//! One pack and its index, mapped into memory.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use gix::ObjectId;
use gix::hash::Kind as HashKind;
use gix::odb::pack::index::File as IndexFile;
use memmap2::Mmap;

use crate::platform::prefetch;

const INDEX_HEADER: &[u8] = b"\xfftOc\0\0\0\x02";
/// How far a key is shifted to leave its first byte.
const FIRST_BYTE: u32 = u64::BITS - u8::BITS;
const MOST_PROBES: usize = 24;
/// How many places to either side of a guess are worth loading.
const NEAR: usize = 16;

pub(super) struct Pack {
    pub index: IndexFile,
    pub data: Mmap,
    /// For each first byte, how many ids start with it or with a lower one.
    fan: [[u8; 4]; 256],
}

/// The first bytes of an id.
fn key(id: &[u8]) -> u64 {
    id.first_chunk()
        .map_or(0, |first| u64::from_be_bytes(*first))
}

/// Where among `places` the key `wanted` should be, if their `keys` are spread evenly.
fn guess(wanted: u64, places: &Range<u32>, [low, high]: [u64; 2]) -> Option<u32> {
    let share = wanted.checked_sub(low)? as f64 / (high.checked_sub(low)? as f64 + 1.0);
    let place = places.start + (share * places.len() as f64) as u32;
    (!places.is_empty()).then(|| place.min(places.end - 1))
}

impl Pack {
    pub(super) fn open(index: &Path, hash: HashKind) -> Option<Self> {
        let file = File::open(index.with_extension("pack")).ok()?;
        // SAFETY: git never changes a pack once it has its name. A deleted one stays mapped.
        let data = unsafe { Mmap::map(&file) }.ok()?;
        let (mut version, mut fan) = ([0; INDEX_HEADER.len()], [[0; _]; _]);
        let mut start = File::open(index).ok()?;
        (start
            .read_exact(&mut version)
            .and(start.read_exact(fan.as_flattened_mut())))
        .ok()?;
        let index = IndexFile::at(index, hash).ok()?;
        let header = [
            *b"PACK",
            2u32.to_be_bytes(),
            index.num_objects().to_be_bytes(),
        ];
        let belong_together = version == INDEX_HEADER
            && fan
                .iter()
                .all(|it| u32::from_be_bytes(*it) <= index.num_objects())
            && data.starts_with(header.as_flattened())
            && data.ends_with(index.pack_checksum().as_slice());
        belong_together.then_some(Self { index, data, fan })
    }

    /// The places of the ids that start as `wanted` does, and the bounds of their keys.
    fn bucket(&self, wanted: u64) -> (Range<u32>, [u64; 2]) {
        let first = (wanted >> FIRST_BYTE) as usize;
        let end = |byte: usize| u32::from_be_bytes(self.fan[byte]);
        let low = wanted >> FIRST_BYTE << FIRST_BYTE;
        let places = first.checked_sub(1).map_or(0, end)..end(first);
        (places, [low, low | u64::MAX >> u8::BITS])
    }

    /// Ids are spread evenly, so interpolating needs about three probes where
    /// halving needs nine, each a likely cache miss.
    pub(super) fn offset_of(&self, id: &ObjectId) -> Option<u64> {
        let wanted = key(id.as_slice());
        let (mut places, mut keys) = self.bucket(wanted);
        for _ in 0..MOST_PROBES {
            let probe = guess(wanted, &places, keys)?;
            let found = self.index.oid_at_index(probe).as_bytes();
            match key(found).cmp(&wanted) {
                std::cmp::Ordering::Less => (places.start, keys[0]) = (probe + 1, key(found)),
                std::cmp::Ordering::Greater => (places.end, keys[1]) = (probe, key(found)),
                _ => {
                    return (found == id.as_slice())
                        .then(|| self.index.pack_offset_at_index(probe));
                }
            }
        }
        None
    }

    /// Starts to load what the look-up of the id `hex` will read.
    pub(super) fn expect_id(&self, hex: &[u8]) -> Option<()> {
        let start: [u8; size_of::<u64>()] =
            faster_hex::hex_decode_array(hex.get(..2 * size_of::<u64>())?).ok()?;
        let (places, keys) = self.bucket(key(&start));
        let place = (guess(key(&start), &places, keys)? as usize).saturating_sub(NEAR);
        // After the ids come their checksums, and then their offsets.
        let (ids, count) = (
            self.index.oid_at_index(0).as_bytes(),
            self.index.num_objects() as usize,
        );
        let offsets = count * (ids.len() + size_of::<u32>());
        for (table, width) in [(0, ids.len()), (offsets, size_of::<u32>())] {
            prefetch(
                ids.as_ptr().wrapping_add(table + place * width),
                2 * NEAR * width,
            );
        }
        Some(())
    }

    /// Starts to load the object that is as far from the `last` as that was from the one `before`.
    pub(super) fn expect_after(&self, [before, last]: [u64; 2], length: usize) {
        let next = last.wrapping_add(last.wrapping_sub(before)) as usize;
        prefetch(self.data.as_ptr().wrapping_add(next), length);
    }
}
