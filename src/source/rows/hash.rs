use sha2::{Digest, Sha256};

use super::batch::Batch;
use super::{Buckets, Cell, Row, Table};
use crate::process::Failure;
use crate::source::{Evidence, Fingerprint, Probe, Reading};

pub(super) type Hash = [u8; 32];

pub(super) fn sha256(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// The upper and lower halves of a hash, as a big-endian number.
pub(super) fn halves(hash: &Hash) -> (u128, u128) {
    let (words, _) = hash.as_chunks();
    (u128::from_be_bytes(words[0]), u128::from_be_bytes(words[1]))
}

/// Reads every row once, in constant memory.
pub(crate) fn fingerprint(table: &dyn Table, probe: &Probe) -> Result<Reading, Failure> {
    let (mut ids, mut rows) = (Multiset::default(), Multiset::default());
    let mut buckets = probe.detail.then(Buckets::with_notes);
    let mut add = |id: &[u8], id_hash: &Hash, row_hash: &Hash| {
        ids.add(id_hash);
        rows.add(row_hash);
        if let Some(buckets) = &mut buckets {
            buckets.add_row(id, id_hash, row_hash);
        }
    };
    let (mut batch, mut latest) = (Batch::default(), Row::default());
    let columns = table.scan(probe, &mut |row, updated_at| {
        batch.push(row);
        if batch.is_full() {
            batch.drain(&mut add);
        }
        if updated_at.is_after(Cell::decode(latest.id())) {
            latest.start(updated_at);
        }
        Ok(())
    })?;
    batch.drain(add);
    let buckets = buckets.map(Buckets::finish);
    Ok(Reading {
        fingerprint: Fingerprint {
            record_count: Some(rows.count),
            id_set_hash: Some(ids.finish("ids1")),
            content_hash: Some(rows.finish("rows1")),
            latest_timestamp: Cell::decode(latest.id()).shown(),
            ..Fingerprint::default()
        },
        evidence: Evidence::Rows { columns, buckets },
        gaps: Vec::new(),
    })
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
