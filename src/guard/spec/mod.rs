//! Guard specs: the shape of a bug that was fixed once.

use serde_json::{Map, Value};

use crate::entry::Digest;
use crate::{Error, Result};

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
}

pub(super) fn is_spec_path(path: &str) -> bool {
    let extension = path.rsplit_once(".guard.").map(|(_, extension)| extension);
    matches!(extension, Some("yaml" | "yml" | "json" | "ts" | "js"))
}

/// The specs in one file. Errors name the line, and the caller adds the path.
pub(super) fn read(_path: &str, _text: &str) -> Result<Vec<Spec>> {
    Err(Error::input("specs cannot be read yet"))
}
