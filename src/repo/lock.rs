//! The locks that keep writers, and transfers, from running side by side.

use std::cell::Cell;
use std::fs::{File, OpenOptions, TryLockError};
use std::process::Command;
use std::{io, thread};

use super::Repo;
use super::durable::write_error;
use crate::Result;
use crate::platform::process::detach;

/// The right to write to this repository's ledgers. The operating system holds
/// it, so it ends with the process however that ends.
pub(crate) struct Lock {
    _file: File,
    /// Runs when dropped. Fields drop in order, so the lock is released first.
    pub(super) maintenance: Cell<Option<Maintenance>>,
}

/// A run of `git maintenance` that starts when this is dropped.
pub(super) struct Maintenance {
    pub(super) command: Command,
    pub(super) detached: bool,
}

impl Drop for Maintenance {
    fn drop(&mut self) {
        if self.detached {
            detach(&mut self.command);
        }
        // The write has succeeded, so a failure of maintenance is ignored.
        let Ok(mut child) = self.command.spawn() else {
            return;
        };
        if self.detached {
            // Reap the child, or a long-running server would collect zombies.
            let _ = thread::Builder::new().spawn(move || child.wait());
        } else {
            let _ = child.wait();
        }
    }
}

impl Repo {
    /// Waits until no other writer is at work.
    pub(crate) fn lock(&self) -> Result<Lock> {
        let locked = self
            .lock_file("lock")
            .and_then(|file| file.lock().map(|()| file));
        let file = locked.map_err(|cause| write_error(&self.private_dir(), cause))?;
        Ok(self.locked(file))
    }

    /// Waits until no other fetch or push is at work. Writers are not held up.
    pub(crate) fn lock_transfers(&self) -> Result<File> {
        let locked = self
            .lock_file("transfer-lock")
            .and_then(|file| file.lock().map(|()| file));
        locked.map_err(|cause| write_error(&self.private_dir(), cause))
    }

    /// For housekeeping that can be left out: `None` if the repository is
    /// read-only, or stays busy.
    pub(crate) fn try_lock(&self) -> Option<Lock> {
        let file = self.lock_file("lock").ok()?;
        for _ in 0..50 {
            match file.try_lock() {
                Ok(()) => return Some(self.locked(file)),
                Err(TryLockError::WouldBlock) => {
                    thread::sleep(std::time::Duration::from_millis(10))
                }
                Err(TryLockError::Error(_)) => break,
            }
        }
        None
    }

    fn locked(&self, file: File) -> Lock {
        let lock = Lock {
            _file: file,
            maintenance: Cell::new(None),
        };
        self.clear_abandoned_ref_lock(&lock);
        self.clear_abandoned_pack_files(&lock);
        lock
    }

    fn lock_file(&self, name: &str) -> io::Result<File> {
        let path = self.private_dir().join(name);
        self.create_folder(&self.private_dir())?;
        // Windows does not lock a file that is open only for appending.
        let file = (OpenOptions::new().read(true).append(true).create(true)).open(&path)?;
        self.share(&path)?;
        Ok(file)
    }
}
