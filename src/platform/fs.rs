//! File operations whose meaning differs between systems.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Together, the two seconds for which a file in use is waited for.
const MOST_TRIES: usize = 200;
const PAUSE: Duration = Duration::from_millis(10);

/// Makes a file durable. Windows needs it to be open for writing.
pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    let result = file.sync_all();
    // There it is `F_FULLFSYNC`, which network file systems such as SMB lack.
    #[cfg(target_vendor = "apple")]
    if let Err(error) = &result
        && let Some(libc::ENOTSUP | libc::ENOTTY | libc::EINVAL) = error.raw_os_error()
    {
        return Ok(rustix::fs::fsync(file)?);
    }
    result
}

/// Makes the names in a folder durable.
#[cfg(unix)]
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    match sync_file(&File::open(folder)?) {
        // Some network file systems have no such operation.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
        result => result,
    }
}

/// Makes the names in a folder durable, on NTFS. Other file systems refuse with
/// errors that cannot be told from real ones.
#[cfg(windows)]
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const BACKUP_SEMANTICS: u32 = 0x0200_0000;
    let mut options = File::options();
    let opened = (options.write(true).custom_flags(BACKUP_SEMANTICS)).open(folder);
    let _ = opened.and_then(|folder| folder.sync_all());
    Ok(())
}

/// Renames `from` over `to`. Windows refuses while a reader or a virus scanner
/// has either open, so there it keeps trying for two seconds.
pub(crate) fn replace(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows)
            && matches!(
                error.raw_os_error(),
                Some(ACCESS_DENIED | SHARING_VIOLATION)
            )
    };
    for _ in 0..MOST_TRIES {
        match std::fs::rename(from, to) {
            Err(error) if is_in_use(&error) => std::thread::sleep(PAUSE),
            result => return result,
        }
    }
    std::fs::rename(from, to)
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

/// Whether git would run this file as a hook. Windows has no such permission.
pub(crate) fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    #[cfg(not(unix))]
    return path.is_file();
}

/// Lets everyone run a file, whatever the umask: git skips a hook that the
/// pusher's account cannot run.
pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755));
    #[cfg(not(unix))]
    return path.metadata().map(drop);
}

/// Makes `link` a symbolic link. A relative `target` starts at the link's folder.
pub(crate) fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return if link.with_file_name("").join(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    };
}

/// Replaces a user's file, behind any link and with its permissions. It is never half written.
pub fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe must not be renamed over.
        return std::fs::write(path, content);
    }
    let path = &path.canonicalize().or_else(|_| std::path::absolute(path))?;
    // Writers take turns, so they can share one draft, and replace what a killed one left.
    // Some systems lock no folder, and a script around us may hold the lock for good.
    let folder = File::open(path.with_file_name("."));
    for _ in 0..MOST_TRIES {
        match folder.as_ref().map(File::try_lock) {
            Ok(Err(TryLockError::WouldBlock)) => std::thread::sleep(PAUSE),
            _ => break,
        }
    }
    let draft = path.with_added_extension("git-meta-new");
    let _ = std::fs::remove_file(&draft);
    let mut file = File::create_new(&draft)?;
    let written = (old.map_or(Ok(()), |old| file.set_permissions(old.permissions())))
        .and_then(|()| io::Write::write_all(&mut file, content))
        .and_then(|()| sync_file(&file))
        .and_then(|()| replace(&draft, path));
    written.inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

/// The same, with any folders that are missing.
pub(crate) fn write_with_folders(path: &Path, content: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    write_whole(path, content)
}
