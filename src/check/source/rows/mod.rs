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
//! its id, then its content cells in the order of their columns' names, with
//! ASCII letters in lower case. The names themselves are not hashed.
//!
//! The **hash of a multiset** is the SHA-256 of a label, the number of members
//! in 8 bytes, and the sum of the members' SHA-256 modulo 2^256 in 32 bytes. A
//! sum ignores order and, unlike XOR, counts duplicates. `id_set_hash` has the
//! label `ids1` and the ids as members; `content_hash` has `rows1` and the rows.

mod batch;
mod buckets;
mod by_column;
mod cell;
mod changes;
mod columns;
mod difference;
pub(super) mod document;
mod feed;
mod form;
mod hash;
mod number;
mod side;
mod spelling;

pub(crate) use buckets::Buckets;
pub(crate) use by_column::column_sums;
pub(crate) use cell::Cell;
use cell::Row;
pub use changes::Change;
pub(crate) use columns::{Columns, Selection};
pub use difference::RowDifference;
pub(crate) use difference::difference;
pub(crate) use feed::Feed;
pub(crate) use form::{Form, spell_time};
pub(super) use hash::fingerprint;
pub(super) use number::Number;
pub(crate) use side::Side;
pub(crate) use spelling::{Guess, Guesses, Spellings, disputed};

use sha2::{Digest, Sha256};

use super::Probe;
use crate::process::Failure;

/// A source that can give all of its rows.
pub(crate) trait Table: Sync {
    /// Feeds every row of one snapshot, in any order, and says which columns it read.
    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure>;

    fn types(&self) -> Types {
        Types::All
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

fn sha256(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// The upper and lower halves of a hash, as a big-endian number.
fn halves(hash: &Hash) -> (u128, u128) {
    let (words, _) = hash.as_chunks();
    (u128::from_be_bytes(words[0]), u128::from_be_bytes(words[1]))
}
