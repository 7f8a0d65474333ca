//! Small files that a project commits about its ledger.

use std::path::Path;

use crate::ledger::Ledger;
use crate::repo::read_regular;
use crate::{Error, Result, text};

/// The file in `rev`, else in the work tree, else in a bare repository's `HEAD`, if it is
/// there: its name for a message, and at most `limit` bytes.
pub(crate) fn committed_file(
    ledger: &Ledger,
    rev: Option<&str>,
    path: &str,
    limit: usize,
) -> Option<(String, Result<Vec<u8>>)> {
    let named = |name, found: Result<Option<Vec<u8>>>| {
        let whole = |bytes: Vec<u8>| text::uncut(&bytes, limit).map(drop).map(|()| bytes);
        Some((name, found.transpose()?.and_then(whole)))
    };
    if let (None, Some(root)) = (rev, ledger.repo.work_tree()) {
        let found = named(path.to_owned(), in_folder(&root.join(path), limit + 1));
        // A sparse checkout may have left it out.
        if found.is_some() || !ledger.repo.is_sparse() {
            return found;
        }
    }
    let rev = rev.unwrap_or("HEAD");
    named(
        format!("{rev}:{path}"),
        in_commit(ledger, rev, path, limit + 1),
    )
}

fn in_folder(path: &Path, limit: usize) -> Result<Option<Vec<u8>>> {
    match read_regular(path, limit).map_err(|cause| Error::io("read it", cause))? {
        None if path.symlink_metadata().is_ok() => Err(Error::input("not a regular file")),
        found => Ok(found),
    }
}

/// A `rev` that names no commit has none. The check of the guards reports it.
fn in_commit(ledger: &Ledger, rev: &str, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
    let Some(commit) = ledger.repo.resolve(rev)? else {
        return Ok(None);
    };
    match ledger.repo.unlisted_files(commit).read(path, limit)? {
        // Only a listing tells a file that is not there from a blob that is missing.
        None => ledger.repo.commit_files(commit)?.read(path, limit),
        found => Ok(found),
    }
}
