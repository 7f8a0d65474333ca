//! Fingerprints against each other, on the fields that each pair shares.

use std::collections::{BTreeMap, BTreeSet};

use super::{Basis, Disagreement, Divergence, Reached, name_list};
use crate::source::rows::Form;
use crate::source::{Evidence, MAX_LISTED, bounded};

pub(super) struct Comparison<'a> {
    pub(super) divergence: Option<Divergence>,
    pub(super) basis: Basis,
    /// The largest group of sources that shared fields tie together.
    pub(super) compared: BTreeSet<&'a str>,
    /// The sources that agree with another on a count, and share nothing else.
    pub(super) count_only: BTreeSet<&'a str>,
}

/// How well a pair of sources can be compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Overlap {
    Nothing,
    Count,
    Summary,
    Ids,
    Rows,
}

pub(super) fn compare<'a>(reached: &[Reached<'a>], form: Form) -> Comparison<'a> {
    let shared = shared_fields(reached);
    let compared = shared.iter().map(|field| field.field.clone()).collect();
    let mut comparison = Comparison {
        divergence: divergence(shared, reached),
        basis: Basis {
            compared,
            cannot_detect: Vec::new(),
        },
        compared: BTreeSet::new(),
        count_only: BTreeSet::new(),
    };
    let mut groups: Vec<BTreeSet<&str>> = Vec::new();
    let mut overlaps: BTreeMap<Overlap, Vec<String>> = BTreeMap::new();
    for (index, a) in reached.iter().enumerate() {
        for b in &reached[index + 1..] {
            let overlap = overlap(a, b);
            if overlap > Overlap::Nothing {
                let tied =
                    groups.extract_if(.., |group| group.contains(a.name) || group.contains(b.name));
                let joined = tied.flatten().chain([a.name, b.name]).collect();
                groups.push(joined);
            }
            if overlap == Overlap::Count && a.fingerprint.record_count == b.fingerprint.record_count
            {
                comparison.count_only.extend([a.name, b.name]);
            }
            let pair = format!("{} and {}", a.name, b.name);
            overlaps.entry(overlap).or_default().push(pair);
        }
    }
    comparison.compared = groups
        .into_iter()
        .rev()
        .max_by_key(BTreeSet::len)
        .unwrap_or_default();
    let blind = &mut comparison.basis.cannot_detect;
    blind.extend(overlaps.iter().filter_map(blind_spot));
    match overlaps.keys().max() {
        Some(Overlap::Rows) => {
            blind.extend(hidden_by(form, reached).map(str::to_owned));
            blind.extend(reached.iter().flat_map(unread));
        }
        Some(_) => {}
        None => blind.push("any difference between copies: none were compared".to_owned()),
    }
    comparison
}

/// Each field that two or more sources gave, whether or not they agree on it.
fn shared_fields(reached: &[Reached]) -> Vec<Disagreement> {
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

fn divergence(mut fields: Vec<Disagreement>, reached: &[Reached]) -> Option<Divergence> {
    let pairs = || {
        reached
            .iter()
            .flat_map(|a| reached.iter().map(move |b| (a, b)))
    };
    // Hashes over other columns must differ, which says nothing of the rows.
    let rows_differ = pairs().any(|(a, b)| {
        overlap(a, b) == Overlap::Rows && a.fingerprint.content_hash != b.fingerprint.content_hash
    });
    let categories_differ = pairs().any(|(a, b)| categories_differ(a, b));
    fields.retain(|it| match it.field.as_str() {
        "content_hash" => rows_differ,
        "categories_hash" => categories_differ,
        "latest_id" => varies(
            reached
                .iter()
                .filter_map(|it| it.fingerprint.latest_id_digest),
        ),
        _ => varies(it.values.values()),
    });
    if pairs().any(|(a, b)| a.has_other_columns_than(b)) {
        fields.push(column_sets(reached));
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
        rows: None,
    })
}

fn varies<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values
        .next()
        .is_some_and(|first| values.any(|other| other != first))
}

/// Stores spell a category in their own ways (`t`, `True`, 1), so equal rows outrank its name.
fn categories_differ(a: &Reached, b: &Reached) -> bool {
    let [ours, theirs] = [a, b].map(|it| it.fingerprint);
    let [place, other] = [a, b].map(|it| it.columns()?.category_place());
    let same_rows = place.is_some() && place == other && ours.content_hash == theirs.content_hash;
    let both = ours
        .categories_hash
        .as_ref()
        .zip(theirs.categories_hash.as_ref());
    !same_rows && both.is_some_and(|(ours, theirs)| ours != theirs)
}

fn column_sets(reached: &[Reached]) -> Disagreement {
    let names = |source: &Reached| {
        let listed = source.columns()?.content.iter().take(MAX_LISTED);
        Some((
            source.name.to_owned(),
            listed.map(|name| bounded(name)).collect(),
        ))
    };
    Disagreement {
        field: "columns".to_owned(),
        values: reached.iter().filter_map(names).collect(),
    }
}

fn overlap(a: &Reached, b: &Reached) -> Overlap {
    let fields = a.fingerprint.comparable().into_iter();
    fields
        .zip(b.fingerprint.comparable())
        .filter(|((_, ours), (_, theirs))| ours.is_some() && theirs.is_some())
        .map(|((name, _), _)| match name {
            "record_count" => Overlap::Count,
            "content_hash" if a.has_other_columns_than(b) => Overlap::Ids,
            "content_hash" => Overlap::Rows,
            _ => Overlap::Summary,
        })
        .max()
        .unwrap_or(Overlap::Nothing)
}

fn blind_spot((overlap, pairs): (&Overlap, &Vec<String>)) -> Option<String> {
    const NAMED: usize = 6;
    let what = match overlap {
        Overlap::Nothing => "any difference",
        Overlap::Count => "a changed or replaced record",
        Overlap::Summary => "a change that leaves the summary the same",
        Overlap::Ids => "a changed value, while the columns differ",
        Overlap::Rows => return None,
    };
    let mut named = pairs[..pairs.len().min(NAMED)].join(", ");
    if pairs.len() > NAMED {
        named += &format!(", and {} more pairs", pairs.len() - NAMED);
    }
    Some(format!("{what}, between {named}"))
}

fn hidden_by(form: Form, reached: &[Reached]) -> Option<&'static str> {
    let retyped = |it: &Reached| matches!(it.evidence, Evidence::Rows { retyped: true, .. });
    match form {
        Form::Text => Some(
            "NULL against empty text, or how a number, boolean, time or JSON value is spelled \
             (1.10 against 1.1, in an id too): CSV has no types, so all sources are compared by text form",
        ),
        Form::Mixed if reached.iter().any(retyped) => Some(
            "how a time, a JSON value or bytes are spelled as text: \
             stores of different kinds are compared by value",
        ),
        Form::Mixed | Form::Stored => None,
    }
}

/// What a full source holds beside what was hashed.
fn unread(source: &Reached) -> Vec<String> {
    let Some(columns) = source.columns() else {
        return Vec::new();
    };
    let ignored = (!columns.ignored.is_empty())
        .then(|| format!("a change in the columns {}", name_list(&columns.ignored)));
    let digits = columns
        .floats
        .then(|| "a change past a float's precision in the numbers".into());
    let all = ignored
        .into_iter()
        .chain(digits)
        .chain(columns.unseen.clone());
    all.map(|what| format!("{what} of {}", source.name))
        .collect()
}
