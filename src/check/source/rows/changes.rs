//! In which columns the rows of a few ids differ. This reads those rows again.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::side::Pair;
use super::{Cell, Row, Side};
use super::{halves, sha256};
use crate::check::source::{Probe, bounded, side_by_side};
use crate::process::Failure;

/// How the rows of one id differ between the sources that have it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The id.
    pub id: Value,
    /// The columns whose values differ. None, if a row is merely there more often.
    pub columns: Vec<String>,
    /// Those of them that differ only in white space, Unicode normalisation or
    /// type, and so look the same when printed.
    pub lookalike: Vec<String>,
    /// How many rows have this id, in each source that has one.
    pub rows: BTreeMap<String, u64>,
}

/// How many rows have some id, and the sum of their hashes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Tally {
    pub(super) count: u64,
    pub(super) sum: u128,
}

impl Tally {
    pub(super) fn add(&mut self, hash: u128) {
        self.count += 1;
        self.sum = self.sum.wrapping_add(hash);
    }
}

/// An encoded id, with what the first reading of each side found for it.
pub(super) struct Changed {
    pub(super) id: Vec<u8>,
    pub(super) tallies: Vec<Tally>,
}

/// The rows of one id in one source.
#[derive(Clone, Default)]
struct Held {
    tally: Tally,
    columns: Vec<Values>,
}

/// The hashes of one column's values, in constant space.
#[derive(Clone, Copy)]
struct Values {
    sum: u128,
    range: (u128, u128),
    looks: u128,
}

pub(super) fn describe(
    changed: &[Changed],
    sides: &[Side],
    pairs: &[Pair],
    probe: &Probe,
) -> Result<Vec<Change>, Failure> {
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let numbered: Vec<_> = sides.iter().enumerate().collect();
    let read = side_by_side(&numbered, |&(number, side)| {
        reread(changed, number, side, probe)
    });
    let held = read.into_iter().collect::<Result<Vec<_>, _>>()?;
    let change = |(index, Changed { id, .. }): (usize, &Changed)| {
        let all = sides
            .iter()
            .zip(&held)
            .map(|(side, held)| (side, &held[index]));
        let all: Vec<_> = all.collect();
        let holders = all.iter().filter(|(_, held)| held.tally.count > 0);
        let count = |(side, held): &(&Side, &Held)| (side.name.to_owned(), held.tally.count);
        let columns = differing_columns(&all, pairs);
        let lookalike = columns.values().filter(|(_, alike)| *alike);
        Change {
            id: Cell::decode(id).to_json(),
            lookalike: lookalike.map(|(name, _)| name.clone()).collect(),
            columns: columns.into_values().map(|(name, _)| name).collect(),
            rows: holders.map(count).collect(),
        }
    };
    Ok(changed.iter().enumerate().map(change).collect())
}

fn reread(
    changed: &[Changed],
    number: usize,
    side: &Side,
    probe: &Probe,
) -> Result<Vec<Held>, Failure> {
    let places: HashMap<_, _> = changed.iter().map(|it| &it.id[..]).zip(0..).collect();
    let ids: Vec<_> = changed.iter().map(|it| Cell::decode(&it.id)).collect();
    // A store may spell an id in its own way, so a lookup can miss what a scan finds.
    for only in [Some(&ids[..]), None] {
        let mut held = vec![Held::default(); changed.len()];
        let mut visit = |record: &super::feed::Record| {
            if let Some(&place) = places.get(record.row.id()) {
                Held::add(&mut held[place], &record.row);
            }
            Ok(())
        };
        side.scan(probe, only, &mut visit)?;
        let mut pairs = held.iter().zip(changed);
        if pairs.all(|(now, before)| now.tally == before.tallies[number]) {
            return Ok(held);
        }
    }
    Err(side.moved())
}

impl Held {
    fn add(&mut self, row: &Row) {
        self.tally.add(halves(&sha256(row.whole())).1);
        for (index, cell) in row.content().enumerate() {
            let hash = halves(&sha256(cell)).1;
            let look = halves(&sha256(look(Cell::decode(cell)).as_bytes())).1;
            match self.columns.get_mut(index) {
                Some(Values { sum, range, looks }) => {
                    *looks = looks.wrapping_add(look);
                    *sum = sum.wrapping_add(hash);
                    *range = (range.0.min(hash), range.1.max(hash));
                }
                None => self.columns.push(Values {
                    sum: hash,
                    range: (hash, hash),
                    looks: look,
                }),
            }
        }
    }
}

/// What a reader would see of a value.
fn look(cell: Cell) -> String {
    let text: String = cell.text().unwrap_or_default().nfkc().collect();
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// By lower-case name: each column's name, and whether its values look alike.
fn differing_columns(all: &[(&Side, &Held)], pairs: &[Pair]) -> BTreeMap<String, (String, bool)> {
    let mut names = BTreeMap::new();
    for [(side, ours), (other, theirs)] in pairs.iter().map(|pair| pair.map(|at| all[at])) {
        if !side.columns.pairs_with(other.columns) {
            continue;
        }
        let as_many = ours.tally.count == theirs.tally.count;
        let values = ours.columns.iter().zip(&theirs.columns);
        for (name, (a, b)) in side.columns.content.iter().zip(values) {
            if a.range != b.range || as_many && a.sum != b.sum {
                let entry = names.entry(name.to_ascii_lowercase());
                entry.or_insert_with(|| (bounded(name), true)).1 &= a.looks == b.looks;
            }
        }
    }
    names
}
