//! Holds the rows of tables against each other, id by id, in bounded memory.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::cell::{cells, id_json};
use super::difference::{Apart, Found, Lowest, Tally};
use super::pairing::each_unequal;
use super::spelling::of_labels;
use super::spool::{BUCKETS, Kept, each_id};
use super::{Cell, Columns, Guesses, RowDifference, Rule, Spellings, Spool, Table, disputed, hash};
use crate::check::source::{Evidence, Probe, Reading, side_by_side};
use crate::process::{Cancel, Failure};

/// Encoded ids.
pub(crate) type Ids = HashSet<Vec<u8>>;

/// A table, with what its first reading left.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub(crate) name: &'a str,
    pub(crate) table: &'a dyn Table,
    pub(crate) probe: Probe<'a>,
    pub(crate) spool: &'a Spool,
    pub(crate) columns: &'a Columns,
    pub(crate) spellings: &'a Spellings,
}

/// What the rows showed.
pub(crate) struct Joined<'a> {
    pub(crate) difference: RowDifference,
    /// The pairs of sources in which no row differs.
    pub(crate) agreeing: Vec<[&'a str; 2]>,
    /// The ids that differ, unless there are too many to keep.
    pub(crate) ids: Option<Ids>,
}

/// Two readings to hold against each other.
struct Pair<'a> {
    sides: [usize; 2],
    /// Each content column's rule. None if the columns do not pair.
    rules: Option<Vec<Option<&'a Rule>>>,
}

/// Judges the ids in `among`, or all. A pair that disputes a spelling is read again, with
/// that text left as it is.
pub(crate) fn join<'a>(first: &[Side<'a>], among: Option<&Ids>) -> Result<Joined<'a>, Failure> {
    let (mut views, mut pairs) = (Vec::<(usize, Vec<Guesses>)>::new(), Vec::new());
    for (b, theirs) in first.iter().enumerate() {
        for (a, ours) in first[..b].iter().enumerate() {
            let pairs_up = ours.columns.pairs_with(theirs.columns);
            let strict = match pairs_up {
                true => disputed(
                    (ours.columns, ours.spellings),
                    (theirs.columns, theirs.spellings),
                ),
                false => Vec::new(),
            };
            let sides = [a, b].map(|side| {
                let view = (side, strict.clone());
                views.iter().position(|it| *it == view).unwrap_or_else(|| {
                    views.push(view);
                    views.len() - 1
                })
            });
            let names = ours.columns.content.iter().zip(&theirs.columns.content);
            let rules = names.map(|(a, b)| ours.columns.rule_of(a).or(theirs.columns.rule_of(b)));
            pairs.push(Pair {
                sides,
                rules: pairs_up.then(|| rules.collect()),
            });
        }
    }
    let sides = Vec::from_iter(views.iter().map(|it| first[it.0]));
    let read_again = |wanted: &(dyn Fn(usize) -> Option<Spool> + Sync)| {
        let read = side_by_side(&Vec::from_iter(0..views.len()), |&at| {
            let read =
                |spool| hash::read(sides[at].table, &sides[at].probe, &views[at].1, Some(spool));
            Ok(wanted(at).map(read).transpose()?.and_then(spool_of))
        });
        read.into_iter().collect::<Result<Vec<_>, Failure>>()
    };
    let strict = read_again(&|at| (!views[at].1.is_empty()).then(|| Spool::new(None)))?;
    let mut spools = Vec::from_iter(
        sides
            .iter()
            .zip(&strict)
            .map(|(side, it)| it.as_ref().unwrap_or(side.spool)),
    );
    let sums = Vec::from_iter(spools.iter().map(|it| it.sums()));
    let differs = |at: usize| {
        pairs
            .iter()
            .any(|it| sums[it.sides[0]][at] != sums[it.sides[1]][at])
    };
    let suspect = Vec::from_iter((0..BUCKETS).map(differs));

    // Where there was no room for all rows, there may be for those that differ.
    let fewer = read_again(&|at| {
        spools[at]
            .is_lost()
            .then(|| Spool::new(Some(suspect.clone())))
    })?;
    for (at, spool) in fewer
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((at, it.as_ref()?)))
    {
        if spool.sums() != sums[at] {
            return Err(Failure::new(format!(
                "{} changed while it was read",
                sides[at].name
            )));
        }
        spools[at] = spool;
    }
    let copies = Vec::from_iter(sides.iter().map(|it| (it.name, it.columns)));
    let places = Vec::from_iter(pairs.iter().map(|it| it.sides));
    let tally = Mutex::new(Tally::new(&copies, &places, first[0].probe.shows_values));
    each_id(&spools, &suspect, first[0].probe.cancel, |rows| {
        if let Some(found) =
            compare(rows, &pairs).filter(|it| among.is_none_or(|ids| ids.contains(it.id)))
        {
            tally
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(&found);
        }
    })?;
    let (difference, differing, ids) = tally
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner)
        .finish();
    let agreeing = pairs
        .iter()
        .zip(differing)
        .filter(|(pair, differs)| !differs && pair.rules.is_some());
    let agreeing = agreeing
        .map(|(pair, _)| pair.sides.map(|it| sides[it].name))
        .collect();
    Ok(Joined {
        difference,
        agreeing,
        ids,
    })
}

fn spool_of(reading: Reading) -> Option<Spool> {
    match reading.evidence {
        Evidence::Rows { spool, .. } => spool,
        Evidence::Payload { .. } => None,
    }
}

/// How the rows of one id differ, if they do.
fn compare<'r>(rows: &'r [Kept<'r>], pairs: &[Pair]) -> Option<Found<'r>> {
    let mut found = Found {
        id: rows[0].id,
        rows,
        alone: Vec::new(),
        changed: Vec::new(),
        cells: Vec::new(),
    };
    for (index, pair) in pairs.iter().enumerate() {
        let [a, b] = pair.sides.map(|side| found.of_side(side));
        if a.is_empty() != b.is_empty() {
            found
                .alone
                .push((index, pair.sides[usize::from(a.is_empty())]));
            continue;
        }
        let before = found.cells.len();
        let is_same = a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.content == b.content);
        if let Some(rules) = pair.rules.as_ref().filter(|_| !is_same) {
            let has_tolerance = rules.iter().flatten().any(|it| it.has_tolerance());
            let is_near = |a: &[u8], b: &[u8]| apart(a, b, rules).next().is_none();
            each_unequal([a, b], has_tolerance.then_some(is_near), |a, b| {
                found
                    .cells
                    .extend(apart(a, b, rules).map(|(column, cells)| Apart {
                        pair: index,
                        column,
                        cells,
                    }));
            });
        }
        if a.len() != b.len() || found.cells.len() > before {
            found.changed.push(index);
        }
    }
    (found.alone.len() + found.changed.len() > 0).then_some(found)
}

/// The columns in which two rows differ by more than is tolerated, with their cells.
fn apart<'r>(
    a: &'r [u8],
    b: &'r [u8],
    rules: &[Option<&Rule>],
) -> impl Iterator<Item = (usize, [&'r [u8]; 2])> {
    let all = cells(a).zip(cells(b)).zip(rules).enumerate();
    all.filter_map(|(column, ((a, b), rule))| {
        let is_tolerated = |it: &Rule| it.tolerates(Cell::decode(a), Cell::decode(b));
        (a != b && !rule.is_some_and(is_tolerated)).then_some((column, [a, b]))
    })
}

/// How many ids have more than one row, and the lowest of them.
pub(crate) fn repeated(side: &Side) -> Result<(u64, Vec<Value>), Failure> {
    let found = repeated_in(side.spool, side.probe.cancel)?;
    let strict = of_labels(side.columns, side.spellings);
    if found.0 == 0 || strict.iter().all(|it| *it == Guesses::default()) {
        return Ok(found);
    }
    // The labels `1.1` and `1.10` were taken for one number.
    let again = hash::read(side.table, &side.probe, &strict, Some(Spool::new(None)))?;
    spool_of(again).map_or(Ok(found), |it| repeated_in(&it, side.probe.cancel))
}

fn repeated_in(spool: &Spool, cancel: &Cancel) -> Result<(u64, Vec<Value>), Failure> {
    let found = Mutex::new(Lowest::default());
    each_id(&[spool], &vec![true; BUCKETS], cancel, |rows| {
        if let [first, _, ..] = rows {
            (found.lock().unwrap_or_else(PoisonError::into_inner))
                .offer(first.id, || id_json(first.id));
        }
    })?;
    let found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((found.count, found.into_items()))
}
