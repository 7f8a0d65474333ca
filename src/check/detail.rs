//! Where divergent copies differ: in which columns, and on request in which rows.

use std::collections::{BTreeMap, HashMap};

use super::pair::Pair;
use super::{Reached, RowDifference};
use crate::check::source::rows::{self, Side};
use crate::check::source::{Evidence, MAX_LISTED, Probe, bounded, side_by_side};

/// The columns whose values are known to differ. Without `rows`, that takes a second
/// reading of each pair that has the same ids.
pub(super) fn differing_columns(
    pairs: &[Pair],
    rows: Option<&RowDifference>,
    probe: &Probe,
) -> Vec<String> {
    let spelled = pairs.iter().flat_map(Pair::spelled_apart);
    let mut names: Vec<_> = spelled.map(|(name, _)| bounded(name)).collect();
    match rows {
        Some(rows) => names.extend(rows.changes.iter().flat_map(|it| it.columns.clone())),
        None => names.extend(by_sums(pairs, probe)),
    }
    let once_each = names
        .into_iter()
        .rev()
        .map(|name| (name.to_ascii_lowercase(), name));
    BTreeMap::from_iter(once_each)
        .into_values()
        .take(MAX_LISTED)
        .collect()
}

fn by_sums(pairs: &[Pair], probe: &Probe) -> Vec<String> {
    let in_values = |it: &&Pair| it.differs_in("content_hash") && !it.differs_in("id_set_hash");
    let pairs: Vec<_> = pairs.iter().filter(in_values).collect();
    let sources = pairs.iter().flat_map(|it| [it.a, it.b]);
    let sources = BTreeMap::from_iter(sources.map(|it| (it.name, it.declared)));
    let read = side_by_side(&Vec::from_iter(sources), |(name, declared)| {
        Some((
            *name,
            rows::column_sums(declared.source.table()?, probe).ok()?,
        ))
    });
    let sums: HashMap<_, _> = read.into_iter().flatten().collect();
    let of_pair = |Pair { a, b, .. }: &Pair| {
        let both = sums.get(a.name)?.iter().zip(sums.get(b.name)?);
        let differing = a
            .columns()?
            .content
            .iter()
            .zip(both)
            .filter(|(_, (a, b))| a != b);
        Some(Vec::from_iter(differing.map(|(name, _)| bounded(name))))
    };
    pairs.into_iter().filter_map(of_pair).flatten().collect()
}

/// The rows that differ, and what is missing from that answer.
pub(super) fn differing_rows(
    reached: &[Reached],
    probe: &Probe,
) -> (Option<RowDifference>, Option<String>) {
    let sides: Vec<_> = reached.iter().filter_map(side).collect();
    let found = match sides.len() {
        0 | 1 => Err("that takes two sources that give their rows".to_owned()),
        _ => rows::difference(&sides, probe).map_err(|failure| failure.cause),
    };
    match found {
        Ok((rows, unnamed)) => {
            let why = unnamed.map(|it| format!("no columns are named: {}", it.cause));
            (Some(rows), why)
        }
        Err(why) => (None, Some(format!("no ids are listed: {why}"))),
    }
}

fn side<'a>(source: &Reached<'a>) -> Option<Side<'a>> {
    let Evidence::Rows {
        buckets,
        columns,
        spellings,
    } = source.evidence
    else {
        return None;
    };
    Some(Side {
        name: source.name,
        table: source.declared.source.table()?,
        buckets: buckets.as_ref()?,
        columns,
        spellings,
        strict: &[],
    })
}
