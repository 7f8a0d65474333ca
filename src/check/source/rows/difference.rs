//! What the rows that differ add up to. None of it is recorded in the ledger.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::cell::{cells, id_json, id_order};
use super::spool::Kept;
use super::suggest::{Explainer, Suggestion, for_keys};
use super::{Cell, Columns};
use crate::check::source::{MAX_LISTED, bounded};

/// How many bytes of differing ids are kept for the next round of `settle`.
const MAX_ID_BYTES: usize = 16 << 20;

/// A column's value in each source.
type Values = BTreeMap<String, Value>;

/// The records on which full sources differ.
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
    /// Each column that differs in any row, by name.
    pub by_column: Vec<ColumnDifference>,
    /// The rules that would explain a column's differences.
    pub suggestions: Vec<Suggestion>,
}

impl RowDifference {
    /// All the suggested rules, as the line to give the object.
    pub fn suggested_line(&self) -> Option<String> {
        let rules = self.suggestions.iter().filter(|it| !it.rule.is_null());
        let rules =
            serde_json::Map::from_iter(rules.map(|it| (it.column.clone(), it.rule.clone())));
        (!rules.is_empty()).then(|| format!("compare: {}", crate::yaml::inline(&rules.into())))
    }
}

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
    /// Of three or more sources, the one without which the others agree here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub odd_one_out: Option<String>,
    /// Each of those columns' values, if they were asked for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, Values>,
}

/// How often one column differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnDifference {
    /// Its name.
    pub column: String,
    /// For how many ids it differs.
    pub count: u64,
    /// The lowest of them.
    pub first_id: Value,
    /// Its values there, if they were asked for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub values: Values,
}

/// One column's cells in the two sides of a pair.
pub(super) struct Apart<'r> {
    pub pair: usize,
    pub column: usize,
    pub cells: [&'r [u8]; 2],
}

/// How the rows of one id differ.
pub(super) struct Found<'r> {
    pub id: &'r [u8],
    /// Sorted by side.
    pub rows: &'r [Kept<'r>],
    /// Each pair in which only one side has the id, and that side.
    pub alone: Vec<(usize, usize)>,
    /// The pairs in which both have it, differently.
    pub changed: Vec<usize>,
    pub cells: Vec<Apart<'r>>,
}

impl<'r> Found<'r> {
    pub(super) fn of_side(&self, side: usize) -> &'r [Kept<'r>] {
        let rest = &self.rows[self.rows.partition_point(|it| it.side < side)..];
        &rest[..rest.partition_point(|it| it.side == side)]
    }
}

/// Counts ids, and keeps something for each of the lowest.
pub(super) struct Lowest<T, const MOST: usize = MAX_LISTED> {
    pub count: u64,
    items: Vec<(Vec<u8>, T)>,
}

impl<T, const MOST: usize> Default for Lowest<T, MOST> {
    fn default() -> Self {
        Self {
            count: 0,
            items: Vec::new(),
        }
    }
}

impl<T, const MOST: usize> Lowest<T, MOST> {
    pub(super) fn offer(&mut self, id: &[u8], item: impl FnOnce() -> T) {
        self.count += 1;
        if self
            .items
            .get(MOST - 1)
            .is_none_or(|last| id_order(id, &last.0).is_lt())
        {
            let at = self.items.partition_point(|it| id_order(&it.0, id).is_lt());
            self.items.insert(at, (id.to_vec(), item()));
            self.items.truncate(MOST);
        }
    }
}

impl<T> Lowest<T> {
    pub(super) fn into_items(self) -> Vec<T> {
        self.items.into_iter().map(|it| it.1).collect()
    }
}

struct Column<'a> {
    name: &'a str,
    first: Lowest<Values, 1>,
    explainer: Explainer,
}

/// The sources, and how they are paired.
#[derive(Clone, Copy)]
struct Copies<'a> {
    /// One source may be there in several readings.
    sides: &'a [(&'a str, &'a Columns)],
    pairs: &'a [[usize; 2]],
    shows_values: bool,
}

pub(super) struct Tally<'a> {
    copies: Copies<'a>,
    only_in: BTreeMap<&'a str, Lowest<()>>,
    changes: Lowest<Change>,
    columns: Vec<Column<'a>>,
    /// For each pair, where each of its content columns is in `columns`.
    places: Vec<Vec<usize>>,
    differing: Vec<bool>,
    ids: Option<HashSet<Vec<u8>>>,
    id_bytes: usize,
}

impl<'a> Tally<'a> {
    pub(super) fn new(
        sides: &'a [(&'a str, &'a Columns)],
        pairs: &'a [[usize; 2]],
        shows_values: bool,
    ) -> Self {
        let (mut columns, mut by_name) = (Vec::new(), BTreeMap::new());
        let mut place = |name: &'a String, of: &Columns| {
            *by_name.entry(name.to_ascii_lowercase()).or_insert_with(|| {
                let explainer = Explainer::new(of.rule_of(name));
                columns.push(Column {
                    name,
                    first: Lowest::default(),
                    explainer,
                });
                columns.len() - 1
            })
        };
        let of_pair = |pair: &[usize; 2]| {
            let of = sides[pair[0]].1;
            Vec::from_iter(of.content.iter().map(|it| place(it, of)))
        };
        Self {
            copies: Copies {
                sides,
                pairs,
                shows_values,
            },
            only_in: sides.iter().map(|it| (it.0, Lowest::default())).collect(),
            changes: Lowest::default(),
            places: pairs.iter().map(of_pair).collect(),
            columns,
            differing: vec![false; pairs.len()],
            ids: Some(HashSet::new()),
            id_bytes: 0,
        }
    }

    pub(super) fn add(&mut self, found: &Found) {
        let copies = self.copies;
        self.id_bytes += found.id.len() + 64;
        match &mut self.ids {
            Some(ids) if self.id_bytes <= MAX_ID_BYTES => _ = ids.insert(found.id.to_vec()),
            ids => *ids = None,
        }
        for pair in found
            .alone
            .iter()
            .map(|it| it.0)
            .chain(found.changed.iter().copied())
        {
            self.differing[pair] = true;
        }
        for (name, only) in &mut self.only_in {
            if found.alone.iter().any(|it| copies.sides[it.1].0 == *name) {
                only.offer(found.id, || ());
            }
        }
        let mut apart = Vec::from_iter(
            found
                .cells
                .iter()
                .map(|it| (self.places[it.pair][it.column], it)),
        );
        apart.sort_by_key(|it| it.0);
        let by_column = || apart.chunk_by(|a, b| a.0 == b.0);
        for all in by_column() {
            let column = &mut self.columns[all[0].0];
            column.first.offer(found.id, || copies.values(all));
            column
                .explainer
                .see(all.iter().map(|it| it.1.cells.map(Cell::decode)));
        }
        if !found.changed.is_empty() {
            let named = by_column().map(|all| (self.columns[all[0].0].name, all));
            self.changes
                .offer(found.id, || copies.change(found, named.collect()));
        }
    }

    /// With it come whether each pair differs, and the ids that do.
    pub(super) fn finish(mut self) -> (RowDifference, Vec<bool>, Option<HashSet<Vec<u8>>>) {
        let ids = |name: &str| self.only_in[name].items.iter().map(|it| &it.0[..]);
        let mut suggestions = Vec::<Suggestion>::new();
        for [a, b] in self
            .copies
            .pairs
            .iter()
            .map(|pair| pair.map(|it| self.copies.sides[it]))
        {
            for (at, name) in
                a.1.key
                    .iter()
                    .enumerate()
                    .filter(|_| a.1.key.len() == b.1.key.len())
            {
                let samples = [a.0, b.0].map(|it| {
                    Vec::from_iter(ids(it).filter_map(|id| cells(id).nth(at)).map(Cell::decode))
                });
                let is_new =
                    |it: &Suggestion| suggestions.iter().all(|old| old.column != it.column);
                let found = for_keys(name, a.1.rule_of(name), &samples).filter(is_new);
                suggestions.extend(found);
            }
        }
        self.columns.sort_by_key(|it| it.name.to_ascii_lowercase());
        suggestions.extend(
            self.columns
                .iter()
                .filter_map(|it| it.explainer.suggestion(it.name)),
        );
        let column = |mut it: Column| {
            let (id, values) = it.first.items.pop()?;
            Some(ColumnDifference {
                column: bounded(it.name),
                count: it.first.count,
                first_id: id_json(&id),
                values,
            })
        };
        let names = || self.only_in.keys().map(|it| (*it).to_owned());
        let (changed_count, changes) = (self.changes.count, self.changes.into_items());
        let difference = RowDifference {
            only_in: names()
                .map(|name| (name.clone(), ids(&name).map(id_json).collect()))
                .collect(),
            only_in_count: names()
                .zip(self.only_in.values().map(|it| it.count))
                .collect(),
            changed: changes.iter().map(|it| it.id.clone()).collect(),
            changed_count,
            changes,
            by_column: self.columns.into_iter().filter_map(column).collect(),
            suggestions,
        };
        (difference, self.differing, self.ids)
    }
}

impl Copies<'_> {
    fn names(&self, pair: usize) -> [&str; 2] {
        self.pairs[pair].map(|it| self.sides[it].0)
    }

    fn values(&self, all: &[(usize, &Apart)]) -> Values {
        let named = all
            .iter()
            .rev()
            .flat_map(|(_, it)| self.names(it.pair).into_iter().zip(it.cells));
        let shown = named.filter(|_| self.shows_values);
        shown
            .map(|(name, cell)| (name.to_owned(), Cell::decode(cell).to_json()))
            .collect()
    }

    fn change(&self, found: &Found, mut columns: Vec<(&str, &[(usize, &Apart)])>) -> Change {
        columns.sort_by_key(|it| it.0.to_ascii_lowercase());
        let looks_alike = |all: &[(usize, &Apart)]| {
            all.iter()
                .all(|(_, it)| look(it.cells[0]) == look(it.cells[1]))
        };
        let counts = (self.sides.iter().enumerate())
            .map(|(side, it)| (it.0.to_owned(), found.of_side(side).len() as u64));
        let differing = found
            .changed
            .iter()
            .chain(found.alone.iter().map(|it| &it.0));
        let differing = Vec::from_iter(differing.map(|it| BTreeSet::from(self.names(*it))));
        let common = differing
            .iter()
            .cloned()
            .reduce(|a, b| &a & &b)
            .unwrap_or_default();
        let values = columns.iter().map(|it| (bounded(it.0), self.values(it.1)));
        Change {
            id: id_json(found.id),
            columns: columns.iter().map(|it| bounded(it.0)).collect(),
            lookalike: (columns.iter().filter(|it| looks_alike(it.1)))
                .map(|it| bounded(it.0))
                .collect(),
            rows: counts.filter(|it| it.1 > 0).collect(),
            odd_one_out: common
                .first()
                .filter(|_| common.len() == 1)
                .map(|it| (*it).to_owned()),
            values: values.filter(|it| !it.1.is_empty()).collect(),
        }
    }
}

/// What a reader would see of a value.
fn look(cell: &[u8]) -> String {
    let text: String = Cell::decode(cell)
        .text()
        .unwrap_or_default()
        .nfkc()
        .collect();
    Vec::from_iter(text.split_whitespace()).join(" ")
}
