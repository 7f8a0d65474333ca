//! Folders for temporary files. Each run removes those that a killed one has left.
//!
//! They are outside the work tree, since runners look for settings in the folders above them.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::fs::path_from_bytes;
use super::path::real;
use super::scratch::{own_folder, remove};

/// A kept copy is removed when it has not been used for this long.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

/// In a place that is kept, this file names the work tree.
const KEPT: &str = "kept";

/// A folder that no other process uses. The lock ends with the process, however that ends.
pub(crate) struct Place {
    folder: PathBuf,
    lock: File,
}

pub(crate) fn number(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

impl Place {
    /// For a copy of the work tree. Places of one `kind` have the same path each time,
    /// since build caches go by paths.
    pub(crate) fn for_copy(work_tree: &Path, kind: impl Hash) -> io::Result<Self> {
        Self::take("git-meta-replay", work_tree, number((work_tree, kind)))
    }

    /// At a new path, since a killed run's children may still write to theirs.
    pub(crate) fn new(work_tree: &Path) -> io::Result<Self> {
        let key = getrandom::u64().map_err(io::Error::other)?;
        Self::take("git-meta-run", work_tree, key)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.folder
    }

    fn take(name: &str, work_tree: &Path, key: u64) -> io::Result<Self> {
        let choices = [std::env::temp_dir(), PathBuf::from("/tmp")];
        let temporary = (choices.iter().filter_map(|it| real(it).ok()))
            .find(|it| !it.starts_with(work_tree))
            .ok_or_else(|| {
                io::Error::other("no folder for temporary files is outside the work tree")
            })?;
        let all = own_folder(&temporary, name)?;
        // Whoever holds this may make and remove places and their locks.
        let turn = File::create(all.join("turn"))?;
        turn.lock()?;
        for entry in all.read_dir()?.flatten() {
            let folder = entry.path();
            if folder.is_dir() && !is_wanted(&folder) && matches!(Self::lock(&folder), Ok(Some(_)))
            {
                let _ = remove(&folder);
            }
        }
        let mut count = 0;
        loop {
            let folder = all.join(format!("{key:016x}-{count}"));
            if let Some(lock) = Self::lock(&folder)? {
                return Ok(Self { folder, lock });
            }
            count += 1;
        }
    }

    fn lock(folder: &Path) -> io::Result<Option<File>> {
        fs::create_dir_all(folder)?;
        let lock = File::create(folder.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Lets the place outlive this run.
    pub(crate) fn keep(&self, work_tree: &Path) -> io::Result<()> {
        fs::write(
            self.folder.join(KEPT),
            work_tree.as_os_str().as_encoded_bytes(),
        )
    }
}

fn is_wanted(folder: &Path) -> bool {
    let mark = folder.join(KEPT);
    let used = mark.metadata().and_then(|it| it.modified());
    used.is_ok_and(|it| it.elapsed().unwrap_or_default() < KEPT_FOR)
        && fs::read(mark).is_ok_and(|it| path_from_bytes(&it).is_dir())
}

impl Drop for Place {
    fn drop(&mut self) {
        if is_wanted(&self.folder) {
            // A child that another thread is just starting would hold it a little longer.
            let _ = self.lock.unlock();
            return;
        }
        // What cannot be removed now is tried again by the next run.
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name() != "lock") {
            let _ = remove(&entry.path());
        }
        let turn = File::create(self.folder.with_file_name("turn"));
        if turn.as_ref().is_ok_and(|it| it.lock().is_ok()) {
            let _ = remove(&self.folder);
        }
    }
}
