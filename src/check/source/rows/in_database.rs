//! Lets databases hash their own rows, so that only ranges that differ are read.
//!
//! Each database spells a row as text, and sums a salted MD5 of it for each range of keys. Equal
//! text means equal cells, since the columns have one class everywhere. Unequal text means
//! nothing: those ranges are read, and judged like any rows. So the verdict is the same.

use std::collections::{BTreeMap, BTreeSet};

use super::{Columns, Spelled, Sql, Table, peek};
use crate::check::source::{Probe, side_by_side};
use crate::process::Failure;

const RANGES: i128 = 1 << 14;
/// A copy whose keys spread much further than the first one's has more ranges.
const MOST_RANGES: usize = 1 << 16;

struct Copy<'a> {
    table: &'a dyn Table,
    sql: &'a Sql,
    keys: usize,
    hashed: Vec<&'a Spelled>,
}

/// For each table, a condition that chooses the rows that may differ. With them comes how
/// many rows each has beside those.
pub(crate) fn narrow(
    tables: &[&dyn Table],
    is_unique: bool,
    probe: &Probe,
) -> Result<(Vec<String>, u64), Failure> {
    let peeked = side_by_side(tables, |it| peek(*it, probe));
    let peeked = peeked.into_iter().collect::<Result<Vec<_>, _>>()?;
    let copies = tables
        .iter()
        .zip(&peeked)
        .map(|(table, it)| Copy::of(*table, it, &peeked[0], is_unique));
    let copies = copies.collect::<Result<Vec<_>, _>>()?;
    let classes = |it: &Copy<'_>| Vec::from_iter(it.hashed.iter().map(|it| it.class));
    if copies.iter().any(|it| classes(it) != classes(&copies[0])) {
        return Err(Failure::new("a column has another type in one copy"));
    }
    let has_integers = copies
        .iter()
        .all(|it| it.keys == 1 && it.hashed[0].is_integer);
    let width = has_integers.then(|| copies[0].width(probe)).transpose()?;
    // With a salt that nobody knows beforehand, no row can be made to collide.
    let mut salt = [0; 8];
    getrandom::fill(&mut salt).map_err(|_| Failure::new("the system gave no random bytes"))?;
    let salt = faster_hex::hex_string(&salt);
    let sums = side_by_side(&copies, |it| it.sums(&salt, width, probe));
    let sums = sums.into_iter().collect::<Result<Vec<_>, _>>()?;
    let all = BTreeSet::from_iter(sums.iter().flat_map(BTreeMap::keys).copied());
    let (same, differing): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|range| sums.iter().all(|it| it.get(range) == sums[0].get(range)));
    if differing.len() > RANGES as usize / 4 {
        return Err(Failure::new("too many ranges differ"));
    }
    let conditions = copies
        .iter()
        .map(|it| it.condition(&differing, width))
        .collect();
    Ok((conditions, same.iter().map(|it| sums[0][it].0).sum()))
}

impl<'a> Copy<'a> {
    fn of(
        table: &'a dyn Table,
        columns: &'a Columns,
        first: &Columns,
        is_unique: bool,
    ) -> Result<Self, Failure> {
        let rules =
            |it: &Columns| Vec::from_iter(it.hashed().map(|name| it.rule_of(name).cloned()));
        let has_key = !columns.primary_key.is_empty()
            && columns
                .primary_key
                .iter()
                .all(|it| columns.key.contains(it) && columns.rule_of(it).is_none());
        let objections = [
            (!columns.pairs_with(first), "the columns differ"),
            (
                rules(columns) != rules(first)
                    || (columns.floats, &columns.zone) != (first.floats, &first.zone),
                "the copies are read by different rules",
            ),
            (
                columns.category.is_some(),
                "'category_column' needs every row",
            ),
            (
                is_unique && !has_key,
                "'unique' needs every row, unless the key is the primary key",
            ),
        ];
        if let Some((_, why)) = objections.into_iter().find(|it| it.0) {
            return Err(Failure::new(why));
        }
        let unspelled =
            || Failure::new("a column has a type that its database cannot hash exactly");
        let sql = columns.sql.as_ref().ok_or_else(unspelled)?;
        let hashed = columns
            .hashed()
            .map(|it| sql.columns.get(columns.stored(it)).ok_or_else(unspelled));
        Ok(Self {
            table,
            sql,
            keys: columns.key.len(),
            hashed: hashed.collect::<Result<_, _>>()?,
        })
    }

    fn integer(&self) -> &str {
        &self.hashed[0].column
    }

    /// How many integers a range holds.
    fn width(&self, probe: &Probe) -> Result<i128, Failure> {
        let query = format!(
            "SELECT CONCAT(MIN({0})), CONCAT(MAX({0})) FROM {1}",
            self.integer(),
            self.sql.from
        );
        let ends = self.table.ask(probe, &query)?.concat();
        let end = |at: usize| ends.get(at)?.as_ref()?.parse::<i128>().ok();
        Ok(end(0)
            .zip(end(1))
            .map_or(1, |(least, most)| (most - least) / RANGES + 1))
    }

    /// One text for these columns, from which they could be read back.
    fn text(&self, salt: &str, columns: &[&Spelled]) -> String {
        let join = self.sql.dialect.join;
        let field = |it: &&Spelled| match matches!(it.class, "text" | "json") {
            true => join(&[
                format!("CHAR_LENGTH({})", it.text),
                "':'".to_owned(),
                it.text.clone(),
            ]),
            false => it.text.clone(),
        };
        let fields = columns
            .iter()
            .map(|it| (self.sql.dialect.or_null)(&it.column, &field(it)));
        let parts = fields.flat_map(|it| ["','".to_owned(), it]);
        join(&Vec::from_iter(
            [format!("'{salt}'")].into_iter().chain(parts),
        ))
    }

    /// The expression for a row's range. It does not depend on any collation.
    fn range(&self, width: Option<i128>) -> String {
        match width {
            Some(width) => format!("{} {} {width}", self.integer(), self.sql.dialect.divide),
            None => format!(
                "MOD({}, {RANGES})",
                (self.sql.dialect.hash)(&self.text("", &self.hashed[..self.keys]))
            ),
        }
    }

    /// Each range's number of rows, and the sum of their hashes.
    fn sums(
        &self,
        salt: &str,
        width: Option<i128>,
        probe: &Probe,
    ) -> Result<BTreeMap<Option<i128>, (u64, u128)>, Failure> {
        let (range, hash) = (
            self.range(width),
            (self.sql.dialect.hash)(&self.text(salt, &self.hashed)),
        );
        // A row without a hash makes its range's sum negative.
        let query = format!(
            "SELECT CONCAT(r), CONCAT(n), CONCAT(s) FROM (SELECT {range} AS r, COUNT(*) AS n,
             SUM(COALESCE({hash}, {})) AS s FROM {} GROUP BY 1 LIMIT {MOST_RANGES}) AS sums",
            self.sql.dialect.no_hash, self.sql.from
        );
        let rows = self.table.ask(probe, &query)?;
        let read = |row: &Vec<Option<String>>| {
            let field = |at: usize| row.get(at).and_then(Option::as_deref).unwrap_or_default();
            let range = Some(field(0))
                .filter(|it| !it.is_empty())
                .map(str::parse)
                .transpose();
            Some((
                range.ok()?,
                (field(1).parse().ok()?, field(2).parse().ok()?),
            ))
        };
        let sums = rows
            .iter()
            .map(read)
            .collect::<Option<_>>()
            .filter(|_| rows.len() < MOST_RANGES);
        sums.ok_or_else(|| Failure::new("a database could not hash all of its rows"))
    }

    fn condition(&self, ranges: &[Option<i128>], width: Option<i128>) -> String {
        let mut parts = vec!["1 = 0".to_owned()];
        let numbers = ranges.iter().flatten();
        match width {
            // As bounds, which an index can serve. Division drops the rest towards zero.
            Some(width) => parts.extend(numbers.map(|&range| {
                let least = range * width - if range <= 0 { width - 1 } else { 0 };
                let most = range * width + if range >= 0 { width - 1 } else { 0 };
                format!("{} BETWEEN {least} AND {most}", self.integer())
            })),
            None if ranges.is_empty() => {}
            None => parts.push(format!(
                "{} IN (-1{})",
                self.range(None),
                String::from_iter(numbers.map(|it| format!(", {it}")))
            )),
        }
        parts.extend(
            ranges
                .contains(&None)
                .then(|| format!("({}) IS NULL", self.range(width))),
        );
        parts.join(" OR ")
    }
}
