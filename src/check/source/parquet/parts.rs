//! The files of a Parquet table, and the columns that their folders' names hold.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::check::source::rows::Cell;
use crate::check::source::{Template, input};
use crate::process::Failure;

/// Columns and their values, from folders such as `year=2026`.
pub(super) type Keys = Vec<(String, Option<String>)>;

pub(super) fn list(path: &Template, base: &Path) -> Result<Vec<(PathBuf, Keys)>, Failure> {
    let whole = path.path(base)?;
    let is_fixed = |it: &&Path| it.is_dir() && !it.ends_with("**");
    let top = whole.ancestors().find(is_fixed).unwrap_or(base);
    let below = |path: &Path| {
        Vec::from_iter(
            path.strip_prefix(top)
                .unwrap_or(path)
                .iter()
                .map(|it| it.to_string_lossy().into_owned()),
        )
    };
    if whole.join("_delta_log").exists()
        || whole.join("metadata").is_dir() && whole.join("data").is_dir()
    {
        return Err(Failure::new(
            "the folder is a Delta or Iceberg table, which keeps files that it has dropped",
        )
        .with_detail("read it through its own client, with a command source and 'rows'"));
    }
    let files = match whole.is_dir() {
        // Writers put their marks and drafts under such names.
        true => input::files(
            &format!("{}/**/*", glob::Pattern::escape(&whole.to_string_lossy())),
            |it| {
                !below(it)
                    .iter()
                    .any(|name| name.starts_with('_') && !name.contains('='))
                    && it.extension().is_none_or(|it| it != "crc")
            },
        )?,
        false => input::matching(path, base)?,
    };
    let key = |folder: &String| {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (name, value) = folder.split_once('=')?;
        Some((
            decoded(name),
            (value != "__HIVE_DEFAULT_PARTITION__").then(|| decoded(value)),
        ))
    };
    let with_keys = |file: PathBuf| {
        let keys = below(file.parent().unwrap_or(top))
            .iter()
            .filter_map(key)
            .collect();
        (file, keys)
    };
    Ok(files.into_iter().map(with_keys).collect())
}

/// A folder's name has no type. A plain integer counts as one.
pub(super) fn cell(text: &str) -> Cell<'_> {
    let int = text.parse::<i64>().ok().filter(|it| it.to_string() == text);
    int.map_or(Cell::Text(text.as_bytes()), Cell::Int)
}
