//! What an object asks of all its full sources.

use std::time::Duration;

use super::rule::{Rule, texts};
use crate::Result;
use crate::yaml::{Fields, Node};

const MAX_SETTLE: Duration = Duration::from_secs(3600);

/// The keys of an object that bear on how rows are read and judged.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    /// The columns that identify a row. With none, all of it does.
    pub(crate) key: Vec<String>,
    pub(crate) exclude: Vec<String>,
    /// Column names with their rules. The name `*` stands for all others.
    pub(crate) columns: Vec<(String, Rule)>,
    /// Whether only the columns that every copy has count.
    pub(crate) is_shared: bool,
    pub(crate) is_unique: bool,
    pub(crate) min_rows: Option<u64>,
    pub(crate) settle: Option<Duration>,
}

impl Rules {
    /// Reads an object's keys, and adds a warning for each key of a rule that is unknown.
    pub(crate) fn read(object: &mut Fields, warnings: &mut Vec<String>) -> Result<Self> {
        let key = read_key(object, "identity_key")?.unwrap_or_else(|| vec!["id".to_owned()]);
        let mut columns = Vec::new();
        for column in object.map("compare")?.unwrap_or_default() {
            let mut rule = Fields::of(&column.value, format!("the rule for '{}'", column.key))?;
            columns.push((column.key.clone(), Rule::read(&column.value, &mut rule)?));
            warnings.extend(rule.unknown_keys());
        }
        Ok(Self {
            exclude: read_exclude(object, &key)?,
            is_shared: object.choice("columns", [("all", false), ("shared", true)])? == Some(true),
            is_unique: object.flag("unique")?,
            min_rows: object.read("min_rows", "a whole number", |it| {
                it.as_text()?.parse().ok()
            })?,
            settle: object.read("settle", "a time such as 30s or 5m, up to 1h", duration)?,
            key,
            columns,
        })
    }

    /// The rule for a column that goes by one of `names`.
    pub(super) fn rule_of(&self, names: &[&str]) -> Option<&Rule> {
        let find = |name: &&str| (self.columns.iter()).find(|it| it.0.eq_ignore_ascii_case(name));
        names.iter().chain(&["*"]).find_map(find).map(|it| &it.1)
    }

    /// Whether rows must be held against each other, as their hashes cannot decide.
    pub(crate) fn needs_join(&self) -> bool {
        self.settle.is_some() || self.columns.iter().any(|it| it.1.has_tolerance())
    }
}

fn duration(node: &Node) -> Option<Duration> {
    let text = node.as_text()?;
    let span = text
        .parse()
        .or_else(|_| format!("{text}s").parse::<jiff::SignedDuration>());
    Duration::try_from(span.ok()?)
        .ok()
        .filter(|it| *it <= MAX_SETTLE)
}

pub(super) fn read_key(fields: &mut Fields, key: &'static str) -> Result<Option<Vec<String>>> {
    fields.read(
        key,
        "a column's name, or a list of different ones",
        |node| {
            let names = texts(node)?;
            let distinct = std::collections::HashSet::<_>::from_iter(
                names.iter().map(|it| it.to_ascii_lowercase()),
            );
            (distinct.len() == names.len()).then_some(names)
        },
    )
}

pub(super) fn read_exclude(fields: &mut Fields, key: &[String]) -> Result<Vec<String>> {
    let wanted = "a list of column names";
    let Some((listed, node)) = fields.read("exclude", wanted, |it| Some((texts(it)?, it)))? else {
        return Ok(Vec::new());
    };
    if let Some(id) = key
        .iter()
        .find(|id| listed.iter().any(|it| it.eq_ignore_ascii_case(id)))
    {
        let problem = format!("'exclude' names '{id}', which identifies the rows");
        return Err(node
            .error(problem)
            .with_hint("choose another 'identity_key'"));
    }
    Ok(listed)
}
