//! How a database names a table and spells its cells, so that it can hash them itself.

use std::collections::HashMap;

/// What differs between engines' SQL.
pub(crate) struct Dialect {
    /// Joins texts. It is null if one of them is.
    pub join: fn(&[String]) -> String,
    /// Takes a column and its text, and gives `n` if the column is null.
    pub or_null: fn(&str, &str) -> String,
    /// The first 60 bits of the MD5 of a text's UTF-8, as an integer.
    pub hash: fn(&str) -> String,
    /// What counts in place of a hash that is null: so far below 0 that no sum makes up for it.
    pub no_hash: &'static str,
    /// Divides integers, and drops the rest.
    pub divide: &'static str,
}

/// How a database spells one column.
#[derive(Clone)]
pub(crate) struct Spelled {
    /// Two columns of one class have equal cells where they have equal text.
    pub class: &'static str,
    /// The expression for that text.
    pub text: String,
    /// The column itself.
    pub column: String,
    pub is_integer: bool,
}

impl Spelled {
    pub(crate) fn new(class: &'static str, text: String, column: &str, is_integer: bool) -> Self {
        Self {
            class,
            text,
            column: column.to_owned(),
            is_integer,
        }
    }
}

/// A table, as a query names it.
#[derive(Clone)]
pub(crate) struct Sql {
    pub dialect: &'static Dialect,
    pub from: String,
    /// By the store's names. A column that cannot be spelled is missing.
    pub columns: HashMap<String, Spelled>,
}
