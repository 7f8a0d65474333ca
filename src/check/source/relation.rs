//! Which rows of a database are meant.

use super::{Probe, Template};
use crate::Result;
use crate::process::Failure;
use crate::yaml::Fields;

pub(super) struct Relation {
    /// A table's name, or a query.
    written: Template,
    is_query: bool,
    condition: Option<Template>,
}

/// The same, with its variables expanded.
pub(super) struct Rows {
    pub(super) table: Option<String>,
    query: String,
    conditions: Vec<String>,
    /// Whether the registry chooses some of the rows.
    pub(super) is_filtered: bool,
    /// Differs between two choices from one table.
    pub(super) choice: String,
}

impl Relation {
    /// `default` is the table if the registry names none.
    pub(super) fn read(config: &mut Fields, default: Option<&str>) -> Result<Self> {
        let (table, query) = (
            Template::read(config, "table")?,
            Template::read(config, "query")?,
        );
        if let Some(node) = config.get("query").filter(|_| table.is_some()) {
            return Err(node
                .error("'table' and 'query' are both given")
                .with_hint("keep one of the two"));
        }
        let is_query = query.is_some();
        let written = query.or(table).or(default.map(Template::new));
        Ok(Self {
            written: written.ok_or_else(|| config.missing("table"))?,
            is_query,
            condition: Template::read(config, "where")?,
        })
    }

    pub(super) fn rows(&self, probe: &Probe) -> Result<Rows, Failure> {
        let (written, own) = (
            self.written.expand()?,
            self.condition.as_ref().map(Template::expand).transpose()?,
        );
        let query = written.trim_end_matches(|it: char| it == ';' || it.is_whitespace());
        let query = if self.is_query {
            query.to_owned()
        } else {
            String::new()
        };
        Ok(Rows {
            choice: format!("{query:?} {own:?}"),
            is_filtered: !self.is_plain(),
            table: (!self.is_query).then_some(written),
            query,
            conditions: own
                .into_iter()
                .chain(probe.scope.condition.clone())
                .collect(),
        })
    }

    /// Whether it is a whole table.
    pub(super) fn is_plain(&self) -> bool {
        !self.is_query && self.condition.is_none()
    }

    pub(super) fn missing(&self) -> Failure {
        Failure::new(format!("the database has no table '{}'", self.written))
    }
}

impl Rows {
    /// What follows `FROM`. `table` is the table's name as SQL. A line end closes any comment.
    pub(super) fn from(&self, table: Option<&str>) -> String {
        let source = table.map_or_else(|| format!("(\n{}\n) AS chosen", self.query), str::to_owned);
        let conditions = Vec::from_iter(self.conditions.iter().map(|it| format!("({it}\n)")));
        match conditions.is_empty() {
            true => source,
            false => format!("{source} WHERE {}", conditions.join(" AND ")),
        }
    }
}

/// The names of a result's columns, which a query may give twice.
pub(super) fn distinct(names: impl Iterator<Item = String>) -> Result<Vec<String>, Failure> {
    let (names, mut seen) = (Vec::from_iter(names), std::collections::HashSet::new());
    match names.iter().find(|it| !seen.insert(*it)) {
        Some(name) => Err(Failure::new("the query gives two columns one name")
            .with_detail(format_args!("it is '{name}'"))),
        None => Ok(names),
    }
}
