//! File operations for a copy of the work tree.

use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};

/// A folder in `above` that only this user can enter. Programs are run from it.
#[cfg(unix)]
pub(crate) fn own_folder(above: &Path, name: &str) -> io::Result<PathBuf> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    let user = rustix::process::geteuid().as_raw();
    let folder = above.join(format!("{name}-{user}"));
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)?;
    let about = folder.symlink_metadata()?;
    if !about.is_dir() || about.uid() != user || about.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!(
            "{} is not this user's alone",
            folder.display()
        )));
    }
    Ok(folder)
}

/// A folder in `above`, which on Windows is the user's own.
#[cfg(not(unix))]
pub(crate) fn own_folder(above: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(above.join(name)).map(|()| above.join(name))
}

/// What changes whenever a file does.
pub(crate) fn stamp(about: &Metadata) -> impl Hash + use<> {
    #[cfg(unix)]
    let more = {
        use std::os::unix::fs::MetadataExt;
        (about.ino(), about.mode(), about.ctime(), about.ctime_nsec())
    };
    #[cfg(not(unix))]
    let more = about.created().ok();
    (about.len(), about.modified().ok(), more)
}

/// When a file was last written, or on Unix also renamed or given another date.
pub(crate) fn last_touched(about: &Metadata) -> Option<std::time::SystemTime> {
    #[cfg(unix)]
    {
        let seconds = std::os::unix::fs::MetadataExt::ctime(about)
            .try_into()
            .ok()?;
        std::time::UNIX_EPOCH.checked_add(std::time::Duration::from_secs(seconds))
    }
    #[cfg(not(unix))]
    about.modified().ok()
}

/// A new file with the permissions of another.
pub(crate) fn create_like(path: &Path, other: &Metadata) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
        options.mode(other.mode() & 0o777);
    }
    #[cfg(not(unix))]
    let _ = other;
    options.write(true).create_new(true).open(path)
}

/// Removes a file, a link or a folder, if it is there. A test may have made folders read-only.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(about) if about.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            open_up(path);
            fs::remove_dir_all(path)
        }),
        // On Windows, a link to a folder is removed as a folder.
        Ok(_) => fs::remove_file(path).or_else(|cause| fs::remove_dir(path).map_err(|_| cause)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(cause) => Err(cause),
    }
}

fn open_up(folder: &Path) {
    #[cfg(unix)]
    let _ = fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|it| it.is_dir()) {
            open_up(&entry.path());
        }
    }
}
