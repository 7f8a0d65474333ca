//! The columns that folders such as `year=2026` give to the files below them.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::rows::Cell;

/// Columns and their values.
pub(super) type Keys = Vec<(String, Option<String>)>;

/// The part of `pattern` that is a plain folder.
pub(super) fn top(pattern: &Path) -> &Path {
    let is_fixed = |it: &&Path| it.is_dir() && !it.ends_with("**");
    pattern.ancestors().find(is_fixed).unwrap_or(Path::new(""))
}

/// The names that lead from `top` to `path`.
pub(super) fn below(top: &Path, path: &Path) -> Vec<String> {
    let rest = path.strip_prefix(top).unwrap_or(path);
    Vec::from_iter(rest.iter().map(|it| it.to_string_lossy().into_owned()))
}

pub(super) fn with_keys(top: &Path, files: Vec<PathBuf>) -> Vec<(PathBuf, Keys)> {
    let key = |folder: &String| {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (name, value) = folder.split_once('=')?;
        let value = (value != "__HIVE_DEFAULT_PARTITION__").then(|| decoded(value));
        Some((decoded(name), value))
    };
    let of_file = |file: PathBuf| {
        let mut folders = below(top, &file);
        folders.pop();
        (file, folders.iter().filter_map(key).collect())
    };
    files.into_iter().map(of_file).collect()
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
