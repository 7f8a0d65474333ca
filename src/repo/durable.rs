//! Files that survive a crash, with the permissions that the repository asks for.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

use tempfile::NamedTempFile;

use super::Repo;
use crate::Error;
use crate::platform::fs::{sync_file, sync_folder};

/// A wait for the disk that goes on beside other work.
#[must_use]
pub(super) struct Syncing(JoinHandle<io::Result<()>>);

impl Syncing {
    pub(super) fn start(
        sync: impl FnOnce() -> io::Result<()> + Send + 'static,
    ) -> io::Result<Self> {
        thread::Builder::new().spawn(sync).map(Self)
    }

    pub(super) fn wait(self) -> io::Result<()> {
        (self.0.join()).unwrap_or_else(|_| Err(io::Error::other("the wait for the disk failed")))
    }
}

impl Repo {
    /// Applies `core.sharedRepository`.
    pub(crate) fn share(&self, path: &Path) -> io::Result<()> {
        gix_fs::set_shared_repository_permissions(path, self.gix.refs.shared_repository_permissions)
    }

    /// Creates a folder and its parents, durably.
    pub(crate) fn create_folder(&self, folder: &Path) -> io::Result<()> {
        let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else {
            return Ok(());
        };
        self.create_folder(parent)?;
        match fs::create_dir(folder) {
            Err(_) if folder.is_dir() => Ok(()),
            // Someone made it, and `git gc` has removed it again.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && !folder.exists() => {
                Err(io::ErrorKind::NotFound.into())
            }
            Err(error) => Err(error),
            Ok(()) => self.share(folder).and_then(|()| sync_folder(parent)),
        }
    }

    /// A file that is removed unless it is persisted, with the permissions of
    /// an ordinary new file.
    pub(super) fn temporary_file(&self, folder: &Path, prefix: &str) -> io::Result<NamedTempFile> {
        let create = |path: &Path| {
            OpenOptions::new()
                .read(true)
                .write(true)
                .create_new(true)
                .open(path)
        };
        let file = self.inside(folder, || {
            tempfile::Builder::new()
                .prefix(prefix)
                .make_in(folder, create)
        })?;
        self.share(file.path())?;
        Ok(file)
    }

    /// Runs `action`, which needs `folder`. `git gc` removes empty folders at any time.
    pub(super) fn inside<T>(
        &self,
        folder: &Path,
        mut action: impl FnMut() -> io::Result<T>,
    ) -> io::Result<T> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.create_folder(folder).and_then(|()| action()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && tries < 10 => {}
                result => return result,
            }
        }
    }

    /// Options that make what `git fetch` brings as safe as what we write: by
    /// itself it syncs no loose object, and a running prune may take them.
    pub(super) fn durable_fetch_options(&self) -> Vec<&'static str> {
        let mut options = vec!["-c", "core.fsync=all"];
        if self.may_be_pruning() {
            options.extend(["-c", "fetch.unpackLimit=1"]);
        }
        options
    }

    /// Replaces a file whole. A crash may damage it, so it must be a cache.
    pub(crate) fn write_cache(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        let mut file = self.temporary_file(path.parent().unwrap_or(path), "tmp_")?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(())
    }
}

/// Gives a finished object file its name, once its content is on disk. The
/// caller syncs the folder.
pub(super) fn publish(file: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut permissions = file.as_file().metadata()?.permissions();
    permissions.set_readonly(true);
    file.as_file().set_permissions(permissions)?;
    sync_file(file.as_file())?;
    match file.persist(path) {
        // Windows does not replace a read-only file, and equal names mean equal content.
        Err(failure)
            if failure.error.kind() == io::ErrorKind::PermissionDenied && path.is_file() =>
        {
            Ok(())
        }
        result => result.map(drop).map_err(|failure| failure.error),
    }
}

pub(super) fn write_error(path: &Path, cause: io::Error) -> Error {
    Error::file("write to", path, cause)
        .with_hint("check the free space and the permissions there, then try again")
}
