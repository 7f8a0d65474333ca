//! Reads commits straight from mapped packs, for long walks.
//!
//! This is only a faster way to read: it never reports damage. It checks what git
//! checks (index, zlib stream and sizes), and the caller re-hashes the result.
//! At anything unusual it gives `None`, and gix reads that object and says why.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use gix::ObjectId;
use gix::hash::Kind as HashKind;
use gix::odb::pack::data::Entry as PackEntry;
use gix::odb::pack::data::entry::Header;

use super::mapped::Pack;
use crate::entry::commit::first_parent;

/// Larger objects are rare, and not worth a shortcut.
const LARGEST: usize = 60_000;
/// How much of the next commit is loaded before it is needed.
const MOST_AHEAD: usize = 1024;
/// The longest that git writes. Its default is 50.
const LONGEST_DELTA_CHAIN: usize = 4095;
/// For each of the two generations of delta bases that a reader keeps.
const CACHE_BYTES: usize = 6 << 20;

/// The packs of some object folders, as they were when this was opened.
pub(super) struct Packs {
    packs: Vec<Pack>,
    hash: HashKind,
}

impl Packs {
    pub(super) fn open(object_dirs: &[PathBuf], hash: HashKind) -> Self {
        let indexes = index_files(object_dirs).into_iter();
        Self {
            packs: indexes.filter_map(|path| Pack::open(&path, hash)).collect(),
            hash,
        }
    }

    /// About `count` ids, spread evenly. An index is sorted by hash, so they lie
    /// at random places in history.
    pub(super) fn sample(&self, count: usize, least_stride: usize) -> Vec<ObjectId> {
        let total: usize = self
            .packs
            .iter()
            .map(|pack| pack.index.num_objects() as usize)
            .sum();
        let stride = (total / count.max(1)).max(least_stride);
        let ids = |pack: &Pack| {
            let places = (0..pack.index.num_objects()).step_by(stride);
            places
                .map(|place| pack.index.oid_at_index(place).to_owned())
                .collect::<Vec<_>>()
        };
        self.packs.iter().flat_map(ids).collect()
    }
}

/// The index of every pack in these folders, sorted.
pub(super) fn index_files(object_dirs: &[PathBuf]) -> Vec<PathBuf> {
    let mut indexes: Vec<_> = (object_dirs.iter())
        .flat_map(|folder| fs::read_dir(folder.join("pack")))
        .flatten()
        .flatten()
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|it| it == "idx"))
        .collect();
    indexes.sort();
    indexes
}

/// Reads commits from [`Packs`]. Each thread has its own.
pub(super) struct PackReader {
    packs: Arc<Packs>,
    /// The pack that held the last commit, and so probably holds its parent.
    last: usize,
    last_offset: u64,
    inflater: libdeflater::Decompressor,
    bases: Bases,
}

impl PackReader {
    pub(super) fn new(packs: Arc<Packs>) -> Self {
        Self {
            packs,
            last: 0,
            last_offset: 0,
            inflater: libdeflater::Decompressor::new(),
            bases: Bases::default(),
        }
    }

    /// Puts the bytes of a commit in `out`.
    pub(super) fn commit(&mut self, id: &ObjectId, out: &mut Vec<u8>) -> Option<()> {
        let Self {
            packs,
            last,
            last_offset,
            inflater,
            bases,
        } = self;
        let count = packs.packs.len();
        let mut in_turn = (0..count).map(|turn| (*last + turn) % count);
        let (number, mut offset) =
            in_turn.find_map(|number| Some((number, packs.packs[number].offset_of(id)?)))?;
        *last = number;
        let pack = &packs.packs[number];

        let step = [std::mem::replace(last_offset, offset), offset];
        let mut deltas = Vec::new();
        loop {
            if let Some(known) = bases.get((number, offset)) {
                out.clone_from(known);
                break;
            }
            let entry = PackEntry::from_bytes(
                pack.data.get(usize::try_from(offset).ok()?..)?,
                offset,
                packs.hash,
            )
            .ok()?;
            let base = match entry.header {
                Header::Commit => {
                    inflate(inflater, pack, &entry, out)?;
                    if !deltas.is_empty() {
                        bases.put((number, offset), out);
                    }
                    break;
                }
                _ if deltas.len() == LONGEST_DELTA_CHAIN => return None,
                Header::OfsDelta { base_distance } => offset.checked_sub(base_distance)?,
                Header::RefDelta { base_id } => pack.offset_of(&base_id)?,
                _ => return None,
            };
            deltas.push((std::mem::replace(&mut offset, base), entry));
        }
        let mut delta = Vec::new();
        for (offset, entry) in deltas.iter().rev() {
            inflate(inflater, pack, entry, &mut delta)?;
            *out = apply_delta(out, &delta)?;
            bases.put((number, *offset), out);
        }
        // Waiting for memory would take longer than all the hashing that comes next.
        first_parent(out).and_then(|parent| pack.expect_id(parent));
        pack.expect_after(step, out.len().min(MOST_AHEAD));
        Some(())
    }
}

fn inflate(
    inflater: &mut libdeflater::Decompressor,
    pack: &Pack,
    entry: &PackEntry,
    out: &mut Vec<u8>,
) -> Option<()> {
    let size = usize::try_from(entry.decompressed_size)
        .ok()
        .filter(|&size| size <= LARGEST)?;
    let stream = pack.data.get(usize::try_from(entry.data_offset).ok()?..)?;
    out.resize(size, 0);
    (inflater.zlib_decompress(stream, out).ok()? == size).then_some(())
}

/// A delta is two sizes, then orders to copy from the base or to insert.
fn apply_delta(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let size = |delta: &mut &[u8]| {
        let length = delta.iter().take(3).position(|byte| byte & 0x80 == 0)? + 1;
        Some(
            delta
                .split_off(..length)?
                .iter()
                .rfold(0, |size, byte| size << 7 | usize::from(byte & 0x7f)),
        )
    };
    let (base_size, result_size) = (size(&mut delta)?, size(&mut delta)?);
    if base_size != base.len() || result_size > LARGEST {
        return None;
    }
    let mut result = Vec::with_capacity(result_size);
    while let Some(&order) = delta.split_off_first() {
        let piece = if order & 0x80 == 0 {
            delta.split_off(..usize::from(order))?
        } else {
            // Each low bit says whether one byte of the start or the length follows.
            let mut fields = 0u64;
            for bit in (0..7).filter(|bit| order >> bit & 1 == 1) {
                fields |= u64::from(*delta.split_off_first()?) << (8 * bit);
            }
            base.get(fields as u32 as usize..)?
                .get(..(fields >> 32) as usize)?
        };
        if piece.is_empty() || result.len() + piece.len() > result_size {
            return None;
        }
        result.extend_from_slice(piece);
    }
    (result.len() == result_size).then_some(result)
}

/// Decoded commits by pack and offset. The older half goes when the newer is full.
#[derive(Default)]
struct Bases {
    newer: foldhash::HashMap<(usize, u64), Vec<u8>>,
    older: foldhash::HashMap<(usize, u64), Vec<u8>>,
    bytes: usize,
}

impl Bases {
    fn get(&self, place: (usize, u64)) -> Option<&Vec<u8>> {
        self.newer.get(&place).or_else(|| self.older.get(&place))
    }

    fn put(&mut self, place: (usize, u64), commit: &[u8]) {
        if self.bytes > CACHE_BYTES {
            (self.older, self.bytes) = (std::mem::take(&mut self.newer), 0);
        }
        self.bytes += commit.len() + 64;
        self.newer.insert(place, commit.to_vec());
    }
}
