//! Rows from any store, reduced to hashes that every store would give.
//!
//! Ledgers keep these hashes for ever, so the scheme must never change.
//!
//! A **cell** is a tag byte and its data. Numbers are big-endian.
//!
//! | Cell | Bytes |
//! |---|---|
//! | null | `00` |
//! | integer | `01`, 8 bytes of two's complement |
//! | float | `02`, its 8 IEEE 754 bytes; every NaN is `7ff8000000000000` |
//! | text | `03`, the length in 8 bytes, the UTF-8 |
//! | bytes | `04`, the length in 8 bytes, the bytes |
//! | decimal | `05`, the length in 8 bytes, the digits as [`Number`] spells them |
//! | JSON | `06`, the length in 8 bytes, the text as [`document`] spells it |
//!
//! An object's [`Form`] decides which text stands for a value of another type.
//! A float that equals a 64-bit integer is written as that integer. A **row** is
//! the cells of its id, then its content cells in the order of their columns' names, with
//! ASCII letters in lower case. The names themselves are not hashed.
//!
//! The **hash of a multiset** is the SHA-256 of a label, the number of members
//! in 8 bytes, and the sum of the members' SHA-256 modulo 2^256 in 32 bytes. A
//! sum ignores order and, unlike XOR, counts duplicates. `id_set_hash` has the
//! label `ids1` and the ids as members; `content_hash` has `rows1` and the rows.

mod batch;
mod by_column;
mod cell;
mod columns;
mod difference;
pub(super) mod document;
mod feed;
mod form;
mod guess;
mod hash;
mod in_database;
mod join;
mod number;
mod pairing;
mod rule;
mod rules;
mod spelling;
mod spool;
mod sql;
mod suggest;
mod time;
mod tolerance;

pub(crate) use by_column::column_sums;
pub(crate) use cell::Cell;
pub(crate) use columns::{Columns, Selection};
pub use difference::{Change, ColumnDifference, RowDifference};
pub(crate) use feed::{Feed, peek};
pub(crate) use form::Form;
pub(crate) use guess::Guess;
pub(super) use hash::fingerprint;
pub(crate) use in_database::narrow;
pub(crate) use join::{Ids, Joined, Side, join, repeated};
pub(super) use number::Number;
pub(super) use rule::texts;
pub(crate) use rule::{As, Rule};
pub(crate) use rules::Rules;
pub(crate) use spelling::{Guesses, Spellings, disputed};
pub(crate) use spool::Spool;
pub(crate) use sql::{Dialect, Spelled, Sql};
pub use suggest::Suggestion;
pub(super) use time::Moment;

use super::Probe;
use crate::process::Failure;

/// The rows of a short answer to a query, as text.
pub(crate) type Answer = Vec<Vec<Option<String>>>;

/// A source that can give all of its rows.
pub(crate) trait Table: Sync {
    /// Feeds every row of one snapshot, in any order, and says which columns it read.
    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure>;

    fn types(&self) -> Types {
        Types::All
    }

    /// As [`Source::place`](super::Source::place).
    fn place(&self, _: &Probe) -> Option<String> {
        None
    }

    /// Whether the registry lets the database hash its own rows.
    fn hashes_itself(&self) -> bool {
        false
    }

    /// Runs a query of ours, in a database.
    fn ask(&self, _: &Probe, _query: &str) -> Result<Answer, Failure> {
        Err(Failure::new("it is not a database"))
    }

    /// The query that names a database's tables.
    fn listing(&self) -> Option<&'static str> {
        None
    }
}

/// The types that a store keeps apart from text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Types {
    /// Everything is text, as in CSV.
    None,
    /// No times, no bytes and no NaN.
    Json,
    /// No times and no JSON.
    Sqlite,
    All,
}

/// A name as SQL quotes it.
pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

type Hash = [u8; 32];

/// The upper and lower halves of a hash, as a big-endian number.
fn halves(hash: &Hash) -> (u128, u128) {
    let (words, _) = hash.as_chunks();
    (u128::from_be_bytes(words[0]), u128::from_be_bytes(words[1]))
}
