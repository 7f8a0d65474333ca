//! The columns that folders such as `year=2026` give to the files below them.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::rows::Cell;

/// Columns and their values.
pub(super) type Keys = Vec<(String, Option<String>)>;

/// The names that lead to `path` from the part of `pattern` that is a plain folder.
pub(super) fn below(pattern: &Path, path: &Path) -> Vec<String> {
    let is_fixed = |it: &&Path| it.is_dir() && !it.ends_with("**");
    let top = pattern.ancestors().find(is_fixed);
    let rest = top
        .and_then(|it| path.strip_prefix(it).ok())
        .unwrap_or(path);
    Vec::from_iter(rest.iter().map(|it| it.to_string_lossy().into_owned()))
}

pub(super) fn keys(pattern: &Path, file: &Path) -> Keys {
    let key = |folder: &String| {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (name, value) = folder.split_once('=')?;
        let value = (value != "__HIVE_DEFAULT_PARTITION__").then(|| decoded(value));
        Some((decoded(name), value))
    };
    let mut folders = below(pattern, file);
    folders.pop();
    folders.iter().filter_map(key).collect()
}

/// Those that a file with these columns does not hold itself.
pub(super) fn beside(keys: &Keys, names: &[String]) -> Keys {
    let is_held = |key: &str| names.iter().any(|it| it.eq_ignore_ascii_case(key));
    keys.iter().filter(|it| !is_held(&it.0)).cloned().collect()
}

/// A folder's name has no type. A plain integer counts as one.
pub(super) fn cell(value: Option<&str>) -> Cell<'_> {
    let Some(text) = value else {
        return Cell::Null;
    };
    let int = text.parse::<i64>().ok().filter(|it| it.to_string() == text);
    int.map_or(Cell::Text(text.as_bytes()), Cell::Int)
}
