//! The files of a Parquet table.

use std::path::{Path, PathBuf};

use crate::check::source::partition::{self, Keys};
use crate::check::source::{Template, input};
use crate::process::Failure;

pub(super) fn list(path: &Template, base: &Path) -> Result<Vec<(PathBuf, Keys)>, Failure> {
    let whole = path.path(base)?;
    let top = partition::top(&whole);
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
                !partition::below(top, it)
                    .iter()
                    .any(|name| name.starts_with('_') && !name.contains('='))
                    && it.extension().is_none_or(|it| it != "crc")
            },
        )?,
        false => input::matching(path, base)?,
    };
    Ok(partition::with_keys(top, files))
}
