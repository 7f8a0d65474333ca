//! The rows of a reading, kept so that those of one id can be brought together.
//!
//! A row goes to one of 256 parts, by the hash of its id. The parts share a temporary
//! file that has no name, and are read back one at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Hash;
use super::batch::Row;
use crate::check::source::{cores, side_by_side};
use crate::process::{Cancel, Failure};

const PARTS: usize = 256;
/// Each part has 256 buckets, whose sums say where two tables differ.
pub(super) const BUCKETS: usize = PARTS << 8;
const CHUNK: usize = 16 << 10;
/// Five words: some of the id's hash, the row's keyed hash, and the lengths of the id and the row.
const HEAD: usize = 20;
/// How much stays in memory, and how much if there can be no file.
const HELD: [usize; 2] = [1 << 20, 32 << 20];
/// How much of a part is meant to be in memory at once, and how much may be.
const LOADED: [usize; 2] = [16 << 20, 192 << 20];

pub(crate) struct Spool {
    /// The only buckets whose rows are kept, if not all.
    only: Option<Vec<bool>>,
    store: Mutex<Store>,
}

struct Store {
    sums: Vec<u64>,
    parts: Vec<Vec<Chunk>>,
    file: Option<File>,
    written: u64,
    held: usize,
    /// Why some rows were not kept.
    lost: Option<String>,
}

enum Chunk {
    Held(Vec<u8>),
    Written(u64, usize),
}

impl Chunk {
    fn len(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::Written(_, length) => *length,
        }
    }
}

impl Store {
    fn put(&mut self, part: usize, bytes: &[u8]) {
        let written =
            (self.held + bytes.len() > HELD[0] && self.lost.is_none()).then(|| self.write(bytes));
        match written {
            _ if self.lost.is_some() => {}
            Some(Ok(chunk)) => self.parts[part].push(chunk),
            Some(Err(error)) if self.held + bytes.len() > HELD[1] => {
                (self.lost, self.file) = (Some(error.to_string()), None);
                self.parts.iter_mut().for_each(Vec::clear);
            }
            _ => {
                self.held += bytes.len();
                self.parts[part].push(Chunk::Held(bytes.to_vec()));
            }
        }
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<Chunk> {
        let file = match self.file.take() {
            Some(file) => file,
            None => tempfile::tempfile()?,
        };
        let (file, start) = (self.file.insert(file), self.written);
        file.seek(SeekFrom::Start(start))?;
        file.write_all(bytes)?;
        self.written += bytes.len() as u64;
        Ok(Chunk::Written(start, bytes.len()))
    }

    fn read(&self, chunk: &Chunk, into: &mut Vec<u8>) -> io::Result<()> {
        match (chunk, &self.file) {
            (Chunk::Held(bytes), _) => bytes.clone_into(into),
            (Chunk::Written(start, length), file) => {
                let mut file = file.as_ref().ok_or(io::ErrorKind::NotFound)?;
                into.resize(*length, 0);
                file.seek(SeekFrom::Start(*start))?;
                file.read_exact(into)?;
            }
        }
        Ok(())
    }
}

impl Spool {
    pub(super) fn new(only: Option<Vec<bool>>) -> Self {
        let store = Store {
            sums: vec![0; BUCKETS],
            parts: Vec::from_iter((0..PARTS).map(|_| Vec::new())),
            file: None,
            written: 0,
            held: 0,
            lost: None,
        };
        Self {
            only,
            store: Mutex::new(store),
        }
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn writer(&self) -> Writer<'_> {
        Writer {
            spool: self,
            sums: Vec::new(),
            parts: vec![Vec::new(); PARTS],
        }
    }

    /// The sum of each bucket's keyed hashes.
    pub(super) fn sums(&self) -> Vec<u64> {
        self.store().sums.clone()
    }

    pub(super) fn is_lost(&self) -> bool {
        self.store().lost.is_some()
    }
}

/// One thread's way into a spool.
pub(super) struct Writer<'s> {
    spool: &'s Spool,
    sums: Vec<u64>,
    parts: Vec<Vec<u8>>,
}

impl Writer<'_> {
    #[inline]
    pub(super) fn add(&mut self, row: Row, id_hash: &Hash, keyed: u64) {
        let (row, id_length) = (row.whole, row.id.len());
        if self.sums.is_empty() {
            self.sums = vec![0; BUCKETS];
        }
        let bucket = usize::from(u16::from_be_bytes([id_hash[0], id_hash[1]]));
        self.sums[bucket] = self.sums[bucket].wrapping_add(keyed);
        if self.spool.only.as_ref().is_some_and(|it| !it[bucket]) {
            return;
        }
        let part = &mut self.parts[bucket >> 8];
        if !part.is_empty() && part.len() + HEAD + row.len() > CHUNK {
            self.spool.store().put(bucket >> 8, part);
            part.clear();
        }
        let mut head = [0; HEAD];
        // The first byte is the part.
        head[..4].copy_from_slice(&id_hash[1..5]);
        head[4..12].copy_from_slice(&keyed.to_le_bytes());
        head[12..16].copy_from_slice(&(id_length as u32).to_le_bytes());
        head[16..].copy_from_slice(&(row.len() as u32).to_le_bytes());
        part.extend_from_slice(&head);
        part.extend_from_slice(row);
        if part.len() > CHUNK {
            self.spool.store().put(bucket >> 8, &std::mem::take(part));
        }
    }

    pub(super) fn finish(self) {
        let mut store = self.spool.store();
        for (part, bytes) in self.parts.iter().enumerate().filter(|it| !it.1.is_empty()) {
            store.put(part, bytes);
        }
        for (sum, more) in store.sums.iter_mut().zip(self.sums) {
            *sum = sum.wrapping_add(more);
        }
    }
}

/// A kept row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kept<'a> {
    pub(super) id: &'a [u8],
    /// The place of its spool.
    pub(super) side: usize,
    pub(super) content: &'a [u8],
}

/// Where a row is in a loaded part.
#[derive(Clone, Copy)]
struct Place {
    hash: u32,
    keyed: [u32; 2],
    side: u32,
    start: u32,
    id_length: u32,
    length: u32,
}

/// Shows `visit` the rows of each id in the `wanted` buckets, sorted by side and content. It
/// may pass over an id that has one row, the same, in each spool.
pub(super) fn each_id(
    spools: &[&Spool],
    wanted: &[bool],
    cancel: &Cancel,
    visit: impl Fn(&[Kept]) + Sync,
) -> Result<(), Failure> {
    if let Some(error) = spools.iter().find_map(|it| it.store().lost.clone()) {
        return Err(unusable(error));
    }
    let next = AtomicUsize::new(0);
    let work = |_: &usize| {
        let (mut bytes, mut places) = (Vec::new(), Vec::new());
        while let part @ ..PARTS = next.fetch_add(1, Ordering::Relaxed) {
            let buckets = &wanted[part << 8..][..256];
            let size = |spool: &&Spool| {
                spool.store().parts[part]
                    .iter()
                    .map(Chunk::len)
                    .sum::<usize>()
            };
            let share = spools.iter().map(size).sum::<usize>() / 256
                * buckets.iter().filter(|it| **it).count();
            let rounds = (share / LOADED[0] + 1).min(256);
            for round in (0..rounds).filter(|_| buckets.contains(&true)) {
                if cancel.is_cancelled() {
                    return Err(Failure::new("interrupted"));
                }
                let is_wanted = |bucket: usize| buckets[bucket] && bucket % rounds == round;
                load(spools, part, is_wanted, &mut bytes, &mut places)?;
                places.sort_unstable_by_key(|it| (it.hash, it.side));
                let is_shared = |alike: &[Place]| {
                    let is_twin =
                        |(side, it): (u32, &Place)| it.side == side && it.keyed == alike[0].keyed;
                    alike.len() == spools.len() && (0..).zip(alike).all(is_twin)
                };
                let mut rows = Vec::new();
                let groups = places.chunk_by(|a, b| a.hash == b.hash);
                for alike in groups.filter(|it| !is_shared(it)) {
                    rows.clear();
                    rows.extend(alike.iter().map(|it| {
                        let (id, content) = bytes[it.start as usize..][..it.length as usize]
                            .split_at(it.id_length as usize);
                        Kept {
                            id,
                            side: it.side as usize,
                            content,
                        }
                    }));
                    rows.sort_unstable();
                    rows.chunk_by(|a, b| a.id == b.id).for_each(&visit);
                }
            }
        }
        Ok(())
    };
    side_by_side(&Vec::from_iter(0..cores().min(4)), work)
        .into_iter()
        .collect()
}

fn load(
    spools: &[&Spool],
    part: usize,
    is_wanted: impl Fn(usize) -> bool,
    bytes: &mut Vec<u8>,
    places: &mut Vec<Place>,
) -> Result<(), Failure> {
    let mut chunk = Vec::new();
    bytes.clear();
    places.clear();
    for (side, spool) in (0..).zip(spools) {
        let count = spool.store().parts[part].len();
        for index in 0..count {
            let store = spool.store();
            store
                .read(&store.parts[part][index], &mut chunk)
                .map_err(unusable)?;
            drop(store);
            let mut rest = &chunk[..];
            while let Some((head, after)) = rest.split_first_chunk::<HEAD>() {
                let [hash, low, high, id_length, length] =
                    std::array::from_fn(|at| u32::from_le_bytes(head.as_chunks().0[at]));
                let row;
                (row, rest) = after.split_at(length as usize);
                if is_wanted(head[0].into()) {
                    places.push(Place {
                        hash,
                        keyed: [low, high],
                        side,
                        start: bytes.len() as u32,
                        id_length,
                        length,
                    });
                    bytes.extend_from_slice(row);
                }
            }
            if bytes.len() + places.len() * (size_of::<Place>() + size_of::<Kept>()) > LOADED[1] {
                let limit = LOADED[1] >> 20;
                return Err(Failure::new(format!(
                    "over {limit} MiB of rows share one key; choose a key that tells them apart"
                )));
            }
        }
    }
    Ok(())
}

fn unusable(error: impl std::fmt::Display) -> Failure {
    Failure::new("a temporary file cannot be used").with_detail(error)
}
