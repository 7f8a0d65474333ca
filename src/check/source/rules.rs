//! What an object asks of all its full sources.

use crate::Result;
use crate::yaml::{Fields, Node};

/// The keys of an object that bear on how rows are read.
#[derive(Clone)]
pub(crate) struct Rules {
    pub(crate) identity_key: String,
    pub(crate) exclude: Vec<String>,
    /// Column names with their `as`. The name `*` stands for all others.
    pub(crate) types: Vec<(String, As)>,
}

/// The type that the registry gives a column, whatever the stores say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum As {
    Text,
    Number,
    Timestamp,
    Json,
}

impl As {
    const ALL: [Self; 4] = [Self::Text, Self::Number, Self::Timestamp, Self::Json];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Timestamp => "timestamp",
            Self::Json => "json",
        }
    }
}

impl Rules {
    /// Reads an object's keys, and adds a warning for each key of a rule that is unknown.
    pub(crate) fn read(object: &mut Fields, warnings: &mut Vec<String>) -> Result<Self> {
        let identity_key = object.text("identity_key")?.unwrap_or("id").to_owned();
        let exclude = read_exclude(object, &identity_key)?;
        let mut types = Vec::new();
        for column in object.map("compare")?.unwrap_or_default() {
            let mut rule = Fields::of(&column.value, format!("the rule for '{}'", column.key))?;
            let given = rule.choice("as", As::ALL.map(|it| (it.name(), it)))?;
            types.extend(given.map(|it| (column.key.clone(), it)));
            warnings.extend(rule.unknown_keys());
        }
        Ok(Self {
            identity_key,
            exclude,
            types,
        })
    }

    pub(crate) fn type_of(&self, column: &str) -> Option<As> {
        let find = |name: &str| (self.types.iter()).find(|it| it.0.eq_ignore_ascii_case(name));
        find(column).or_else(|| find("*")).map(|it| it.1)
    }
}

/// A list of column names, or one name alone.
pub(super) fn names(node: &Node) -> Option<Vec<String>> {
    let items = node.as_list().unwrap_or(std::slice::from_ref(node));
    let name = |item: &Node| item.as_text().map(str::to_owned);
    items.iter().map(name).collect()
}

pub(super) fn read_exclude(fields: &mut Fields, id: &str) -> Result<Vec<String>> {
    let wanted = "a list of column names";
    let Some((listed, node)) = fields.read("exclude", wanted, |it| Some((names(it)?, it)))? else {
        return Ok(Vec::new());
    };
    if listed.iter().any(|name| name.eq_ignore_ascii_case(id)) {
        let problem = format!("'exclude' names '{id}', which identifies the rows");
        return Err(node
            .error(problem)
            .with_hint("choose another 'identity_key'"));
    }
    Ok(listed)
}
