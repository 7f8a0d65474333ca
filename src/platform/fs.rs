//! File operations whose meaning differs between systems.

use std::io;
use std::path::{Path, PathBuf};

/// Makes the names in a folder durable. Windows cannot open a folder for this,
/// and journals them by itself.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(windows) {
        return Ok(());
    }
    match std::fs::File::open(folder)?.sync_all() {
        // Some network file systems have no such operation.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
        result => result,
    }
}

/// A path as git prints it.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// What separates the paths in one of git's lists.
pub(crate) const PATH_LIST_SEPARATOR: u8 = if cfg!(windows) { b';' } else { b':' };
