use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use super::batch::Batch;
use super::feed::Record;
use super::halves;
use super::{Buckets, Cell, Feed, Guesses, Hash, Table};
use crate::check::source::{Evidence, Fingerprint, Probe, Reading};
use crate::entry::json::digest;
use crate::process::Failure;

/// Reads every row once, in constant memory.
pub(crate) fn fingerprint(table: &dyn Table, probe: &Probe) -> Result<Reading, Failure> {
    read(table, probe, &[])
}

/// As [`fingerprint`], without the guesses that are `strict` in each column.
pub(super) fn read(
    table: &dyn Table,
    probe: &Probe,
    strict: &[Guesses],
) -> Result<Reading, Failure> {
    let (mut ids, mut rows) = (Multiset::default(), Multiset::default());
    let mut buckets = probe.detail.then(Buckets::with_notes);
    let mut add = |id: &[u8], id_hash: &Hash, row_hash: &Hash| {
        ids.add(id_hash);
        rows.add(row_hash);
        if let Some(buckets) = &mut buckets {
            buckets.add_row(id, id_hash, row_hash);
        }
    };
    let (mut batch, mut latest) = (Batch::default(), Vec::new());
    let mut categories = Categories::default();
    let mut visit = |record: &Record| {
        batch.push(&record.row);
        if batch.is_full() {
            batch.drain(&mut add);
        }
        if record.updated_at().is_after(Cell::decode(&latest)) {
            latest.clear();
            record.updated_at().encode(&mut latest);
        }
        record
            .category()
            .map_or(Ok(()), |name| categories.add(name))
    };
    let mut feed = Feed::new(probe.form, table.types(), strict, &mut visit);
    let columns = table.scan(probe, &mut feed)?;
    let spellings = feed.spellings;
    batch.drain(add);
    Ok(Reading {
        fingerprint: Fingerprint {
            record_count: Some(rows.count),
            id_set_hash: Some(ids.finish("ids1")),
            content_hash: Some(rows.finish("rows1")),
            categories_hash: columns.category.as_ref().and_then(|_| categories.finish()),
            latest_timestamp: Cell::decode(&latest).shown(),
            ..Fingerprint::default()
        },
        evidence: Evidence::Rows {
            columns: Box::new(columns),
            buckets: buckets.map(Buckets::finish),
            spellings,
        },
        gaps: Vec::new(),
    })
}

/// How many rows each category has.
#[derive(Default)]
struct Categories {
    counts: BTreeMap<String, u64>,
    bytes: usize,
}

impl Categories {
    const MAX_BYTES: usize = 4 << 20;

    fn add(&mut self, category: Cell) -> Result<(), Failure> {
        let name = category.text().unwrap_or("null".into());
        if let Some(count) = self.counts.get_mut(&*name) {
            *count += 1;
            return Ok(());
        }
        self.bytes += name.len() + size_of::<(String, u64)>();
        if self.bytes > Self::MAX_BYTES {
            return Err(
                Failure::new("'category_column' has too many different values")
                    .with_detail("their names may take 4 MiB; name a column with fewer"),
            );
        }
        self.counts.insert(name.into_owned(), 1);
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
    fn add(&mut self, member: &Hash) {
        let (high, low) = halves(member);
        let (low, carry) = self.low.overflowing_add(low);
        self.high = self.high.wrapping_add(high).wrapping_add(carry.into());
        self.low = low;
        self.count += 1;
    }

    fn finish(&self, label: &str) -> String {
        let hasher = Sha256::new_with_prefix(label)
            .chain_update(self.count.to_be_bytes())
            .chain_update(self.high.to_be_bytes())
            .chain_update(self.low.to_be_bytes());
        faster_hex::hex_string(&hasher.finalize())
    }
}
