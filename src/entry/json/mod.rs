//! JSON that has exactly one spelling: RFC 8785.

mod parse;
mod scan;
mod weight;
mod write;

pub(crate) use parse::parse;
pub use parse::parse_nested;
pub(crate) use scan::Scanner;
pub use weight::check_weight;
pub(crate) use write::canonical;

use sha2::{Digest, Sha256};

/// How many arrays and objects a payload may nest.
pub(crate) const MAX_DEPTH: usize = 64;

/// The largest integer up to which JSON numbers are all exact.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The SHA-256 of a value's canonical form, in hex.
pub(crate) fn digest(value: &serde_json::Value) -> crate::Result<String> {
    Ok(faster_hex::hex_string(&Sha256::digest(canonical(value)?)))
}
