use sha2::{Digest, Sha256};

use super::{Cell, Row, Table};
use crate::process::Failure;
use crate::source::{Evidence, Fingerprint, Probe, Reading};

type Hash = [u8; 32];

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
    let mut buckets = probe.detail.then(Buckets::new);
    let mut latest = Row::default();
    let columns = table.scan(probe, &mut |row, updated_at| {
        let (id_hash, row_hash) = (sha256(row.id()), sha256(row.whole()));
        ids.add(&id_hash);
        rows.add(&row_hash);
        if let Some(buckets) = &mut buckets {
            buckets.add(Buckets::index(&id_hash), &row_hash);
        }
        if updated_at.is_after(Cell::decode(latest.id())) {
            latest.start(updated_at);
        }
        Ok(())
    })?;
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

/// Sums of row hashes, split by id, which narrow down where two tables differ.
pub(crate) struct Buckets(pub(super) Vec<u128>);

impl Buckets {
    pub(super) const COUNT: usize = 1 << 16;

    pub(super) fn new() -> Self {
        Self(vec![0; Self::COUNT])
    }

    pub(super) fn index(id_hash: &Hash) -> usize {
        u16::from_be_bytes([id_hash[0], id_hash[1]]).into()
    }

    pub(super) fn add(&mut self, index: usize, row_hash: &Hash) {
        self.0[index] = self.0[index].wrapping_add(halves(row_hash).1);
    }
}
