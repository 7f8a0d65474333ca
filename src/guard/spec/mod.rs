//! Guard specs: files that describe a fixed bug, and the invariant that excludes it.
//!
//! Each file format is read into a [`Draft`], and one set of rules turns a draft
//! into a [`Spec`], so a spec has the same digest in every format.

mod data;
mod draft;
mod driver;
mod module;
mod rules;

pub(crate) use driver::NO_COMMAND;
use serde_json::{Map, Value};

use self::draft::Draft;
pub(super) use self::driver::Driver;
use crate::Result;
use crate::entry::Digest;

/// The fields that `specDigest` covers. Ledgers depend on this list.
const DIGESTED: [&str; 8] = [
    "name",
    "stepOrigin",
    "invariantKind",
    "invariantExpected",
    "sweepVariable",
    "sweepValues",
    "pathologyShape",
    "correctShape",
];

const UNDIGESTED: [&str; 4] = ["description", "run", "extract", "timeout_sec"];

#[derive(Clone, Debug)]
pub(super) struct Spec {
    pub name: String,
    /// Where the spec starts in its file, from 1.
    pub line: usize,
    /// The digested fields that it has.
    pub fields: Map<String, Value>,
    pub digest: Digest,
    /// Oddities that do not stop it from being read, each with its line.
    pub warnings: Vec<String>,
    /// How to run it, or why it cannot be run, in words fit for a ledger.
    pub driver: Result<Driver, String>,
}

pub(super) fn is_spec_path(path: &str) -> bool {
    let extension = path.rsplit_once(".guard.").map(|(_, extension)| extension);
    matches!(extension, Some("yaml" | "yml" | "json" | "ts" | "js"))
}

/// The specs in one file. Errors name the line, and the caller adds the path.
pub(super) fn read(path: &str, text: &str) -> Result<Vec<Spec>> {
    let drafts = match path.rsplit('.').next() {
        Some("json") => data::from_json(text),
        Some("ts") => module::read(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, text),
        Some("js") => module::read(tree_sitter_javascript::LANGUAGE, text),
        _ => data::from_yaml(text),
    };
    drafts?.into_iter().map(Draft::finish).collect()
}
