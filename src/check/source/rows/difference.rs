//! Which ids differ between tables, in bounded memory.
//!
//! The first reading left a sum for each bucket of ids. Only the rows of buckets
//! whose sums differ go into a temporary database, which spills to disk and sorts
//! them by id. They come from that reading's notes, or else from a second reading.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde::Serialize;
use serde_json::Value;

use super::changes::{Changed, Tally, describe};
use super::feed::Record;
use super::side::Pair;
use super::{Buckets, Cell, Change, Guesses, Side, disputed};
use super::{halves, hash, sha256};
use crate::check::source::{Evidence, MAX_LISTED, Probe, side_by_side};
use crate::process::Failure;

/// The records on which full sources differ. Never recorded in the ledger.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RowDifference {
    /// For each source, the first 100 ids that it has and another lacks.
    pub only_in: BTreeMap<String, Vec<Value>>,
    /// For each source, how many such ids there are.
    pub only_in_count: BTreeMap<String, u64>,
    /// The first 100 ids whose rows differ, in content or number, between
    /// sources that have them.
    pub changed: Vec<Value>,
    /// How many such ids there are.
    pub changed_count: u64,
    /// How the rows differ, for each id in `changed`.
    pub changes: Vec<Change>,
}

/// The ids that differ, and why their columns could not be named, if so.
///
/// A pair that disputes a spelling is read again with that text left as it is.
pub(crate) fn difference(
    first: &[Side],
    probe: &Probe,
) -> Result<(RowDifference, Option<Failure>), Failure> {
    let mut views: Vec<(usize, Vec<Guesses>)> = Vec::new();
    let mut pairs = Vec::new();
    for (b, theirs) in first.iter().enumerate() {
        for (a, ours) in first[..b].iter().enumerate() {
            let strict = match ours.columns.pairs_with(theirs.columns) {
                true => disputed(
                    (ours.columns, ours.spellings),
                    (theirs.columns, theirs.spellings),
                ),
                false => Vec::new(),
            };
            pairs.push([a, b].map(|side| {
                let view = (side, strict.clone());
                views.iter().position(|it| *it == view).unwrap_or_else(|| {
                    views.push(view);
                    views.len() - 1
                })
            }));
        }
    }
    let again = side_by_side(&views, |(side, strict)| {
        let read = || hash::read(first[*side].table, probe, strict);
        (!strict.is_empty()).then(read).transpose()
    });
    let again = again.into_iter().collect::<Result<Vec<_>, _>>()?;
    let sides = views.iter().zip(&again).map(|((side, strict), again)| {
        let mut side = first[*side];
        if let Some(Evidence::Rows {
            buckets: Some(buckets),
            ..
        }) = again.as_ref().map(|it| &it.evidence)
        {
            (side.buckets, side.strict) = (buckets, strict);
        }
        side
    });
    between(&Vec::from_iter(sides), &pairs, probe)
}

fn between(
    sides: &[Side],
    pairs: &[Pair],
    probe: &Probe,
) -> Result<(RowDifference, Option<Failure>), Failure> {
    let differs = |index: usize| {
        let sum = |side: usize| sides[side].buckets.sums[index];
        pairs.iter().any(|&[a, b]| sum(a) != sum(b))
    };
    let suspect: Vec<bool> = (0..Buckets::COUNT).map(differs).collect();
    let spill = Mutex::new(open_spill().map_err(spill_failure)?);
    if suspect.contains(&true) {
        let numbered: Vec<_> = (0..).zip(sides).collect();
        let gather = |&(number, side): &(u32, &Side)| gather(number, side, &suspect, &spill, probe);
        let results = side_by_side(&numbered, gather);
        results.into_iter().collect::<Result<(), _>>()?;
    }
    let spill = spill.into_inner().unwrap_or_else(PoisonError::into_inner);
    let (mut difference, changed) = classify(&spill, sides, pairs, probe).map_err(spill_failure)?;
    if probe.cancel.is_cancelled() {
        return Err(Failure::new("interrupted"));
    }
    let described = describe(&changed, sides, pairs, probe);
    let unnamed = described.map(|changes| difference.changes = changes).err();
    Ok((difference, unnamed))
}

fn open_spill() -> rusqlite::Result<Connection> {
    // An empty name is a private file that SQLite removes.
    let spill = Connection::open("")?;
    // `id` gives the order that people expect; `encoded` decides what is equal.
    spill.execute_batch("BEGIN; CREATE TABLE suspect (id, encoded, side, hash)")?;
    Ok(spill)
}

fn spill_failure(error: impl std::fmt::Display) -> Failure {
    Failure::new("a temporary file cannot be used").with_detail(error)
}

fn gather(
    number: u32,
    side: &Side,
    suspect: &[bool],
    spill: &Mutex<Connection>,
    probe: &Probe,
) -> Result<(), Failure> {
    let mut again = Buckets::new();
    let mut keep = |encoded: &[u8], index: usize, hash: u128| {
        again.add(index, hash);
        let id = ValueRef::from(Cell::decode(encoded));
        let values = (id, encoded, number, hash.to_be_bytes());
        let spill = spill.lock().unwrap_or_else(PoisonError::into_inner);
        let insert = spill.prepare_cached("INSERT INTO suspect VALUES (?, ?, ?, ?)");
        let inserted = insert.and_then(|mut insert| insert.execute(values));
        inserted.map(drop).map_err(spill_failure)
    };
    if let Some(mut notes) = side.buckets.notes() {
        let mut id = Vec::new();
        while let Some((index, hash)) = notes.next_in(suspect, &mut id).map_err(spill_failure)? {
            if probe.cancel.is_cancelled() {
                return Err(Failure::new("interrupted"));
            }
            keep(&id, index, hash)?;
        }
    } else {
        let mut visit = |Record { row, .. }: &Record| {
            let index = Buckets::index(&sha256(row.id()));
            if !suspect[index] {
                return Ok(());
            }
            keep(row.id(), index, halves(&sha256(row.whole())).1)
        };
        side.scan(probe, None, &mut visit)?;
    }
    let moved = |index: usize| suspect[index] && again.sums[index] != side.buckets.sums[index];
    if (0..Buckets::COUNT).any(moved) {
        return Err(side.moved());
    }
    Ok(())
}

fn classify(
    spill: &Connection,
    sides: &[Side],
    pairs: &[Pair],
    probe: &Probe,
) -> rusqlite::Result<(RowDifference, Vec<Changed>)> {
    let names = || sides.iter().map(|side| side.name.to_owned());
    let mut difference = RowDifference {
        only_in: names().map(|name| (name, Vec::new())).collect(),
        only_in_count: names().map(|name| (name, 0)).collect(),
        ..RowDifference::default()
    };
    let query = "SELECT encoded, side, hash FROM suspect ORDER BY id, encoded";
    let mut statement = spill.prepare(query)?;
    let mut rows = statement.query([])?;
    let mut id = Vec::new();
    let mut tallies = vec![Tally::default(); sides.len()];
    let mut changed = Vec::new();
    while let Some(row) = rows.next()?.filter(|_| !probe.cancel.is_cancelled()) {
        let encoded = row.get_ref(0)?.as_blob()?;
        if encoded != id {
            changed.extend(difference.add(&id, sides, pairs, &tallies));
            encoded.clone_into(&mut id);
            tallies.fill(Tally::default());
        }
        tallies[row.get::<_, u32>(1)? as usize].add(u128::from_be_bytes(row.get(2)?));
    }
    changed.extend(difference.add(&id, sides, pairs, &tallies));
    Ok((difference, changed))
}

impl RowDifference {
    /// Counts `id` where it belongs, and gives it back if it was listed as changed.
    fn add(
        &mut self,
        id: &[u8],
        sides: &[Side],
        pairs: &[Pair],
        tallies: &[Tally],
    ) -> Option<Changed> {
        let list = |ids: &mut Vec<Value>, count: &mut u64| {
            *count += 1;
            (ids.len() < MAX_LISTED).then(|| ids.push(Cell::decode(id).to_json()))
        };
        let (mut alone, mut differs) = (BTreeSet::new(), false);
        for &[a, b] in pairs {
            match (tallies[a].count, tallies[b].count) {
                (0, 0) => {}
                (_, 0) => drop(alone.insert(sides[a].name)),
                (0, _) => drop(alone.insert(sides[b].name)),
                (ours, theirs) => {
                    let comparable = || sides[a].columns.pairs_with(sides[b].columns);
                    differs |= ours != theirs || tallies[a].sum != tallies[b].sum && comparable();
                }
            }
        }
        for name in alone {
            let ids = self.only_in.get_mut(name);
            if let Some((ids, count)) = ids.zip(self.only_in_count.get_mut(name)) {
                list(ids, count);
            }
        }
        differs.then(|| list(&mut self.changed, &mut self.changed_count))??;
        Some(Changed {
            id: id.to_vec(),
            tallies: tallies.to_vec(),
        })
    }
}
