//! A table's fingerprint, from one reading.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use super::batch::Batch;
use super::feed::{self, Sink};
use super::spelling::keyed_hash;
use super::spool::{Spool, Writer};
use super::{Cell, Guesses, Hash, Table, halves};
use crate::check::source::{Evidence, Fingerprint, Probe, Reading};
use crate::entry::json::digest;
use crate::platform::sha256_each;
use crate::process::Failure;

/// Reads every row once, in constant memory.
pub(crate) fn fingerprint(table: &dyn Table, probe: &Probe) -> Result<Reading, Failure> {
    read(
        table,
        probe,
        &[],
        probe.keeps_rows.then(|| Spool::new(None)),
    )
}

/// As [`fingerprint`], without the guesses that are `strict` in each column.
pub(super) fn read(
    table: &dyn Table,
    probe: &Probe,
    strict: &[Guesses],
    spool: Option<Spool>,
) -> Result<Reading, Failure> {
    let all = Mutex::new(Sums::default());
    let sinks = || -> Box<dyn Sink> {
        Box::new(Hasher {
            hashes: Default::default(),
            own: Sums::default(),
            writer: spool.as_ref().map(Spool::writer),
            all: &all,
        })
    };
    let (columns, spellings) = feed::read(table, probe, strict, &sinks)?;
    let all = all.into_inner().unwrap_or_else(PoisonError::into_inner);
    let is_whole = probe.scope.condition.is_none();
    Ok(Reading {
        fingerprint: Fingerprint {
            record_count: Some(all.rows.count + probe.scope.unread),
            id_set_hash: Some(all.ids.finish("ids1")),
            content_hash: Some(all.rows.finish("rows1")),
            keyed_sum: all.keyed,
            categories_hash: (columns.category.as_ref()).and_then(|_| all.categories.finish()),
            latest_timestamp: Cell::decode(&all.latest).shown().filter(|_| is_whole),
            ..Fingerprint::default()
        },
        evidence: Evidence::Rows {
            columns: Box::new(columns),
            spool,
            spellings,
        },
        gaps: Vec::new(),
    })
}

#[derive(Default)]
struct Sums {
    ids: Multiset,
    rows: Multiset,
    keyed: u64,
    latest: Vec<u8>,
    categories: Categories,
}

impl Sums {
    fn note_update(&mut self, time: Cell) {
        if time.order(Cell::decode(&self.latest)).is_gt() {
            self.latest.clear();
            time.encode(&mut self.latest);
        }
    }
}

struct Hasher<'a> {
    /// Of a batch's ids, and of its rows.
    hashes: [Vec<Hash>; 2],
    own: Sums,
    writer: Option<Writer<'a>>,
    all: &'a Mutex<Sums>,
}

impl Sink for Hasher<'_> {
    fn add(&mut self, batch: &Batch) -> Result<(), Failure> {
        let (ids, rows): (Vec<_>, Vec<_>) = batch.rows().map(|it| (it.id, it.whole)).unzip();
        let sums = [&mut self.own.ids, &mut self.own.rows];
        for ((messages, hashes), sum) in [ids, rows].iter().zip(&mut self.hashes).zip(sums) {
            hashes.clear();
            sha256_each(messages, hashes);
            hashes.iter().for_each(|it| sum.add(1, halves(it)));
        }
        let [ids, rows] = &self.hashes;
        for ((row, id_hash), hash) in batch.rows().zip(ids).zip(rows) {
            let keyed = keyed_hash(&hash[..16]);
            self.own.keyed = self.own.keyed.wrapping_add(keyed);
            if let Some(writer) = &mut self.writer {
                writer.add(row, id_hash, keyed);
            }
        }
        batch.updates().for_each(|it| self.own.note_update(it));
        let mut names = (batch.category_cells()).map(|it| it.text().unwrap_or("null".into()));
        names.try_for_each(|name| self.own.categories.add(&name, 1))
    }

    fn finish(mut self: Box<Self>) -> Result<(), Failure> {
        self.writer.take().into_iter().for_each(Writer::finish);
        let (own, all) = (
            &self.own,
            &mut *self.all.lock().unwrap_or_else(PoisonError::into_inner),
        );
        for (sum, more) in [(&mut all.ids, &own.ids), (&mut all.rows, &own.rows)] {
            sum.add(more.count, (more.high, more.low));
        }
        all.keyed = all.keyed.wrapping_add(own.keyed);
        all.note_update(Cell::decode(&own.latest));
        (own.categories.counts.iter())
            .try_for_each(|(name, count)| all.categories.add(name, *count))
    }
}

/// How many rows each category has.
#[derive(Default)]
struct Categories {
    counts: BTreeMap<String, u64>,
    bytes: usize,
}

impl Categories {
    const MAX_BYTES: usize = 4 << 20;

    fn add(&mut self, name: &str, rows: u64) -> Result<(), Failure> {
        if let Some(count) = self.counts.get_mut(name) {
            *count += rows;
            return Ok(());
        }
        self.bytes += name.len() + size_of::<(String, u64)>();
        if self.bytes > Self::MAX_BYTES {
            return Err(
                Failure::new("'category_column' has too many different values")
                    .with_detail("their names may take 4 MiB; name a column with fewer"),
            );
        }
        self.counts.insert(name.to_owned(), rows);
        Ok(())
    }

    /// The digest that a summary source gives for the same counts.
    fn finish(self) -> Option<String> {
        digest(&serde_json::Value::from_iter(self.counts)).ok()
    }
}

#[derive(Default)]
struct Multiset {
    count: u64,
    high: u128,
    low: u128,
}

impl Multiset {
    fn add(&mut self, count: u64, (high, low): (u128, u128)) {
        let (low, carry) = self.low.overflowing_add(low);
        self.high = self.high.wrapping_add(high).wrapping_add(carry.into());
        self.low = low;
        self.count += count;
    }

    fn finish(&self, label: &str) -> String {
        let hasher = Sha256::new_with_prefix(label)
            .chain_update(self.count.to_be_bytes())
            .chain_update(self.high.to_be_bytes())
            .chain_update(self.low.to_be_bytes());
        faster_hex::hex_string(&hasher.finalize())
    }
}
