//! The files through which a ref gets a new value.
//!
//! An update follows git's protocol (create `REF.lock`, compare, rename), so it
//! is safe beside any git command. A killed process would leave `REF.lock`
//! behind and block every later update. So the lock is made as a second name of
//! a file in our own folder, beside a note of where it went: the next writer can
//! then tell our abandoned lock from a live one of git's, and removes it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::durable::{Syncing, write_error};
use super::{CommitId, Lock, Repo, is_valid_ref_name};
use crate::platform::fs::{replace, sync_file};
use crate::{Error, Result};

/// How long another git command may hold a ref's lock.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// The file in which a ref's next value is staged. Refs are hard links to these, so
/// each has its own: else overwriting a ledger's ref in place would move its mark too.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Tip,
    Mark,
    Other,
}

/// A ref's next value, on its way to the disk. Dropping it removes its file.
pub(crate) struct RefValue {
    pub(super) commit: CommitId,
    path: PathBuf,
    syncing: Option<Syncing>,
}

impl Drop for RefValue {
    fn drop(&mut self) {
        let _ = self.syncing.take().map(Syncing::wait);
        let _ = fs::remove_file(&self.path);
    }
}

impl Repo {
    /// Starts to make a value durable. No ref has it yet.
    pub(crate) fn stage_ref(&self, _: &Lock, slot: Slot, commit: CommitId) -> Result<RefValue> {
        let failed = |cause| write_error(&self.private_dir(), cause);
        let mut value = RefValue {
            commit,
            path: self.slot_path(slot),
            syncing: None,
        };
        if self.has_ref_files() {
            let file = self.create_value(&value.path, commit).map_err(failed)?;
            value.syncing = Some(Syncing::start(move || sync_file(&file)).map_err(failed)?);
        }
        Ok(value)
    }

    fn slot_path(&self, slot: Slot) -> PathBuf {
        self.private_dir().join(match slot {
            Slot::Tip => "tip-value",
            Slot::Mark => "mark-value",
            Slot::Other => "ref-value",
        })
    }

    fn note_path(&self) -> PathBuf {
        self.private_dir().join("ref-name")
    }

    fn ref_lock_paths(&self, name: &str) -> RefLock {
        RefLock {
            note: self.note_path(),
            lock: self.common_dir().join(format!("{name}.lock")),
            held: false,
        }
    }

    /// Takes git's lock on a ref, once `value` is durable.
    pub(super) fn lock_ref(&self, name: &str, value: &mut RefValue) -> Result<RefLock> {
        let mut ref_lock = self.ref_lock_paths(name);
        (fs::write(&ref_lock.note, name))
            .and_then(|()| value.syncing.take().map_or(Ok(()), Syncing::wait))
            .map_err(|cause| write_error(&self.private_dir(), cause))?;
        let path = ref_lock.lock.clone();
        let link = || match fs::hard_link(&value.path, &path) {
            Err(error)
                if !matches!(
                    error.kind(),
                    io::ErrorKind::AlreadyExists | io::ErrorKind::NotFound
                ) =>
            {
                // FAT and some shared folders have no hard links.
                sync_file(&self.create_value(&path, value.commit)?)
                    .inspect_err(|_| drop(fs::remove_file(&path)))
            }
            result => result,
        };
        let started = Instant::now();
        while let Err(cause) = self.inside(path.parent().unwrap_or(&path), link) {
            if let Some(other) = path.ancestors().skip(1).find(|folder| folder.is_file()) {
                return Err(Error::input(format!(
                    "cannot create {name}: the ref {} is in its way",
                    other.display()
                ))
                .with_hint("choose another name"));
            }
            if cause.kind() != io::ErrorKind::AlreadyExists {
                return Err(write_error(&path, cause));
            }
            if started.elapsed() > LOCK_PATIENCE {
                return Err(
                    Error::io(format_args!("lock {name}"), "another git command holds it")
                        .with_hint(format!(
                            "if no git command is running, remove {}",
                            path.display()
                        )),
                );
            }
            let jitter = u64::from(started.elapsed().subsec_nanos() % 4000);
            std::thread::sleep(Duration::from_micros(1000 + jitter));
        }
        ref_lock.held = true;
        Ok(ref_lock)
    }

    fn create_value(&self, path: &Path, commit: CommitId) -> io::Result<File> {
        let mut file = File::create_new(path)?;
        (file.write_all(format!("{commit}\n").as_bytes()))
            .and_then(|()| self.share(path))
            .inspect_err(|_| drop(fs::remove_file(path)))?;
        Ok(file)
    }

    /// Removes what a writer that was killed left behind.
    pub(super) fn clear_abandoned_ref_lock(&self, _: &Lock) {
        let slots = [Slot::Tip, Slot::Mark, Slot::Other].map(|slot| self.slot_path(slot));
        if let Ok(name) = fs::read(self.note_path()) {
            let name = String::from_utf8_lossy(&name);
            let mut abandoned = self.ref_lock_paths(&name);
            let is_ours = |found| slots.iter().flat_map(fs::read).any(|ours| ours == found);
            abandoned.held =
                is_valid_ref_name(&name) && fs::read(&abandoned.lock).is_ok_and(is_ours);
        }
        for slot in slots {
            let _ = fs::remove_file(slot);
        }
    }
}

/// Git's lock on a ref, and our note of it. Dropping it removes both.
pub(super) struct RefLock {
    note: PathBuf,
    lock: PathBuf,
    held: bool,
}

impl RefLock {
    pub(super) fn commit(mut self, path: &Path) -> io::Result<()> {
        // Deleting the refs below a name leaves its empty folder in the way.
        if path.is_dir() {
            fs::remove_dir(path)?;
        }
        replace(&self.lock, path)?;
        self.held = false;
        Ok(())
    }
}

impl Drop for RefLock {
    fn drop(&mut self) {
        // What cannot be removed now is found again by the next writer.
        if self.held {
            let _ = fs::remove_file(&self.lock);
        }
        let _ = fs::remove_file(&self.note);
    }
}
