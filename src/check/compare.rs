//! What the pairs of an object's sources add up to.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::pair::{Overlap, Pair};
use super::{Disagreement, Divergence, Reached};
use crate::check::source::{MAX_LISTED, bounded};

pub(super) struct Comparison<'a> {
    pub(super) divergence: Option<Divergence>,
    /// The largest group of sources that shared fields tie together.
    pub(super) compared: BTreeSet<&'a str>,
    /// The size of the largest group that more than counts tie together.
    pub(super) beyond_count: usize,
    /// The sources that agree with another on a count, and share nothing else.
    pub(super) count_only: BTreeSet<&'a str>,
}

pub(super) fn compare<'a>(reached: &[Reached<'a>], pairs: &[Pair<'a>]) -> Comparison<'a> {
    let counted = |it: &&Pair| it.overlap == Overlap::Count && !it.differs_in("record_count");
    let count_only = pairs.iter().filter(counted);
    Comparison {
        divergence: divergence(reached, pairs),
        compared: largest_group(pairs, Overlap::Count),
        beyond_count: largest_group(pairs, Overlap::Summary).len(),
        count_only: count_only.flat_map(|it| [it.a.name, it.b.name]).collect(),
    }
}

/// The most sources that pairs with at least the `least` overlap tie together.
fn largest_group<'a>(pairs: &[Pair<'a>], least: Overlap) -> BTreeSet<&'a str> {
    let mut groups: Vec<BTreeSet<&str>> = Vec::new();
    for Pair { a, b, .. } in pairs.iter().filter(|pair| pair.overlap >= least) {
        let tied = groups.extract_if(.., |group| group.contains(a.name) || group.contains(b.name));
        let joined = tied.flatten().chain([a.name, b.name]).collect();
        groups.push(joined);
    }
    let largest = groups.into_iter().rev().max_by_key(BTreeSet::len);
    largest.unwrap_or_default()
}

/// Each field that two or more sources gave, whether or not they agree on it.
pub(super) fn shared_fields(reached: &[Reached]) -> Vec<Disagreement> {
    let mut fields: Vec<Disagreement> = Vec::new();
    for source in reached {
        for (index, (name, value)) in source.fingerprint.comparable().into_iter().enumerate() {
            if index == fields.len() {
                let (field, values) = (name.to_owned(), BTreeMap::new());
                fields.push(Disagreement { field, values });
            }
            let named = value.map(|value| (source.name.to_owned(), value));
            fields[index].values.extend(named);
        }
    }
    fields.retain(|field| field.values.len() > 1);
    fields
}

fn divergence(reached: &[Reached], pairs: &[Pair]) -> Option<Divergence> {
    let mut fields = shared_fields(reached);
    fields.retain(|it| pairs.iter().any(|pair| pair.differs_in(&it.field)));
    if pairs.iter().any(|pair| pair.overlap == Overlap::Ids) {
        let full = reached
            .iter()
            .filter_map(|it| Some((it.name, it.columns()?)));
        let content = full.map(|(name, it)| (name, it.by_name().iter().map(String::as_str)));
        fields.push(column_lists("columns", content));
    }
    let mut spelled: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for pair in pairs {
        for (column, _) in pair.spelled_apart() {
            for source in [pair.a, pair.b] {
                spelled.entry(source.name).or_default().insert(column);
            }
        }
    }
    if !spelled.is_empty() {
        fields.push(column_lists("spelling", spelled));
    }
    let counts = reached.iter().filter_map(|it| it.fingerprint.record_count);
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    (!fields.is_empty()).then(|| Divergence {
        count_diff: match counts[..] {
            [least, .., most] => Some(most - least),
            _ => None,
        },
        disagreements: fields,
        columns: Vec::new(),
        odd_one_out: odd_one_out(reached, pairs),
        renames: BTreeMap::new(),
        rows: None,
    })
}

/// The one source without which the others, two or more, would agree.
fn odd_one_out(reached: &[Reached], pairs: &[Pair]) -> Option<String> {
    let differing = Vec::from_iter(pairs.iter().filter(|it| it.differs()));
    let is_in_all = |source: &&Reached| {
        differing
            .iter()
            .all(|it| [it.a.name, it.b.name].contains(&source.name))
    };
    match Vec::from_iter(reached.iter().filter(is_in_all))[..] {
        [only] => Some(only.name.to_owned()),
        _ => None,
    }
}

/// A disagreement in which each source's value is a list of its columns.
fn column_lists<'a>(
    field: &str,
    lists: impl IntoIterator<Item = (&'a str, impl IntoIterator<Item = &'a str>)>,
) -> Disagreement {
    let values = lists.into_iter().map(|(source, columns)| {
        let listed = columns.into_iter().take(MAX_LISTED).map(bounded);
        (source.to_owned(), Value::from_iter(listed))
    });
    Disagreement {
        field: field.to_owned(),
        values: values.collect(),
    }
}
