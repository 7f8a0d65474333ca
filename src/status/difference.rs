//! Which copy differs, and in which columns, as far as a verdict tells.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::entry::Entry;

/// How the copies differed in one verdict. A column's name may be a `sha256:` digest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Difference {
    /// The one copy without which the others, two or more, would agree.
    pub odd_copy: Option<String>,
    /// The copies that took part, but for the odd one.
    pub copies: BTreeSet<String>,
    /// Whether the copies have different sets of ids.
    pub ids_differ: bool,
    /// The columns whose values differ. Older verdicts name none.
    pub columns: BTreeSet<String>,
    /// The columns that only some of the copies have.
    pub unshared: BTreeSet<String>,
    /// The columns whose values are spelled in different ways.
    pub spelled: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Divergence {
    disagreements: Vec<Disagreement>,
    columns: Option<BTreeSet<String>>,
}

#[derive(Deserialize)]
struct Disagreement {
    field: String,
    values: BTreeMap<String, Value>,
}

impl Difference {
    /// `None` unless `entry` is a verdict in which copies disagree.
    pub(super) fn read(entry: &Entry) -> Option<Self> {
        let [divergence] = entry.members(["divergence"]);
        let Divergence {
            disagreements,
            columns,
        } = serde_json::from_str(divergence?).ok()?;
        let copies = disagreements.iter().flat_map(|it| it.values.keys());
        let mut copies: BTreeSet<_> = copies.cloned().collect();
        if !(2..=crate::check::registry::MAX_SOURCES).contains(&copies.len()) {
            return None;
        }
        let odd_copy = odd_copy(&copies, &disagreements);
        copies.retain(|copy| Some(copy) != odd_copy.as_ref());
        let lists = |field| {
            let found = disagreements.iter().filter(|it| it.field == field);
            let values = found.flat_map(|it| it.values.values());
            Vec::from_iter(values.filter_map(|it| BTreeSet::<String>::deserialize(it).ok()))
        };
        let held = lists("columns");
        let is_unshared = |name: &&String| held.iter().any(|list| !list.contains(*name));
        Some(Self {
            odd_copy,
            copies,
            ids_differ: disagreements.iter().any(|it| it.field == "id_set_hash"),
            columns: columns.unwrap_or_default(),
            unshared: held.iter().flatten().filter(is_unshared).cloned().collect(),
            spelled: lists("spelling").into_iter().flatten().collect(),
        })
    }
}

fn odd_copy(copies: &BTreeSet<String>, disagreements: &[Disagreement]) -> Option<String> {
    let others_agree = |copy: &&String| {
        // `spelling` lists the same columns for both sides, so it singles out neither.
        let mut fields = disagreements.iter().filter(|it| it.field != "spelling");
        fields.all(|field| {
            let others = field.values.iter().filter(|(name, _)| name != copy);
            let others: Vec<_> = others.map(|(_, value)| value).collect();
            others.windows(2).all(|pair| pair[0] == pair[1])
        })
    };
    // Of two copies, either could be the wrong one.
    match Vec::from_iter(copies.iter().filter(others_agree))[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}
