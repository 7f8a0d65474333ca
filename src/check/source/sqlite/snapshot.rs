//! Opens a database for reading, and creates no file beside it.
//!
//! In WAL mode even a read-only connection creates `-wal` and `-shm`. That fails in a
//! read-only folder, and another user's files lock the owner out. So SQLite's usual
//! way is taken only if both files are there. Otherwise nobody has the database
//! open, and it is read as plain files, which must then stay unchanged.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{ptr, thread};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, ffi};

use super::POLL;
use crate::platform::fs::path_from_bytes;
use crate::process::Cancel;

const READ_ONLY: OpenFlags = OpenFlags::SQLITE_OPEN_READ_ONLY
    .union(OpenFlags::SQLITE_OPEN_NO_MUTEX)
    .union(OpenFlags::SQLITE_OPEN_URI);
/// The place in the file's header of the byte that is 2 in WAL mode.
const READ_VERSION: usize = 19;
const LOCKLESS_VFS: &str = if cfg!(windows) {
    "win32-none"
} else {
    "unix-none"
};

/// One read transaction, so that the schema and the rows belong together.
pub(super) struct Snapshot {
    pub(super) database: Connection,
    /// The files that are read without SQLite's locks, as they were at the start.
    watched: Vec<(PathBuf, Option<Stamp>)>,
    _lock: Option<SharedLock>,
}

/// A file's length, and when it was last written.
type Stamp = (u64, SystemTime);

impl Snapshot {
    pub(super) fn open(path: &Path, wait: Duration, cancel: &Cancel) -> rusqlite::Result<Self> {
        let (give_up, cancel) = (Instant::now() + wait, cancel.clone());
        let try_again = move || {
            thread::sleep(POLL);
            Instant::now() < give_up && !cancel.is_cancelled()
        };
        let lock = SharedLock::take(path, &try_again)?;
        let name = lock.file_name();
        let file = |suffix: &str| path_from_bytes(&[&name, suffix.as_bytes()].concat());
        let uri = |query: &str| format!("file:{}?{query}", percent_encode(&name, NON_ALPHANUMERIC));
        let wal_length = stamp(&file("-wal")).map(|(length, _)| length);
        let wal_has_rows = wal_length.is_some_and(|length| length > 0);
        let lock = (wal_has_rows || lock.is_in_wal_mode()).then_some(lock);

        let (query, watched) = if lock.is_none() || wal_length.is_some() && file("-shm").exists() {
            (String::new(), Vec::new())
        } else if wal_has_rows {
            (format!("vfs={LOCKLESS_VFS}"), vec![file(""), file("-wal")])
        } else {
            ("immutable=1".to_owned(), vec![file("")])
        };
        let watched = Vec::from_iter(watched.into_iter().map(watch));
        let mut database = Connection::open_with_flags(uri(&query), READ_ONLY)?;
        database.busy_handler(Some(move |_| try_again()))?;
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        if !watched.is_empty() {
            // This keeps the WAL's index in memory, in place of `-shm`.
            database.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        }
        database.execute_batch("BEGIN")?;
        Ok(Self {
            database,
            watched,
            _lock: lock,
        })
    }

    /// Whether a writer came and changed the files, so that what was read may be a mix.
    pub(super) fn is_spoiled(&self) -> bool {
        self.watched.iter().any(|(file, then)| stamp(file) != *then)
    }
}

fn stamp(file: &Path) -> Option<Stamp> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn watch(file: PathBuf) -> (PathBuf, Option<Stamp>) {
    let then = stamp(&file);
    // A second write in the same tick of the clock would leave the same stamp.
    if then.is_some_and(|(_, written)| written.elapsed().is_ok_and(|age| age < POLL)) {
        thread::sleep(POLL);
    }
    (file, then)
}

/// A reader's lock on the main file. While it is held, a writer that closes neither
/// moves its WAL into that file nor deletes `-wal` and `-shm`.
///
/// It goes through SQLite's own file handle: on Unix, closing any other would
/// release the locks of every connection in this process.
struct SharedLock {
    /// Never queried, since that would create the files. Closing it ends the lock.
    connection: Connection,
    file: *mut ffi::sqlite3_file,
}

impl SharedLock {
    fn take(path: &Path, try_again: &impl Fn() -> bool) -> rusqlite::Result<Self> {
        let connection = Connection::open_with_flags(path, READ_ONLY)?;
        let mut file: *mut ffi::sqlite3_file = ptr::null_mut();
        // SAFETY: the connection is open, and this operation writes one pointer.
        succeeded(unsafe {
            let (operation, out) = (ffi::SQLITE_FCNTL_FILE_POINTER, (&raw mut file).cast());
            ffi::sqlite3_file_control(connection.handle(), c"main".as_ptr(), operation, out)
        })?;
        let this = Self { connection, file };
        loop {
            let code = match this.methods().and_then(|methods| methods.xLock) {
                // SAFETY: the method is this file's own.
                Some(lock) => unsafe { lock(file, ffi::SQLITE_LOCK_SHARED) },
                None => ffi::SQLITE_CANTOPEN,
            };
            if code != ffi::SQLITE_BUSY || !try_again() {
                return succeeded(code).map(|()| this);
            }
        }
    }

    fn methods(&self) -> Option<&ffi::sqlite3_io_methods> {
        // SAFETY: the file and its methods live as long as the connection.
        unsafe { self.file.as_ref()?.pMethods.as_ref() }
    }

    fn is_in_wal_mode(&self) -> bool {
        let mut version = 0_u8;
        if let Some(read) = self.methods().and_then(|methods| methods.xRead) {
            // SAFETY: the method is this file's own, and writes one byte.
            unsafe { read(self.file, (&raw mut version).cast(), 1, READ_VERSION as i64) };
        }
        version == 2
    }

    /// With links resolved, as SQLite does before it adds `-wal`.
    fn file_name(&self) -> Vec<u8> {
        // SAFETY: an open connection has a `main`, whose name lives as long as it does.
        unsafe {
            let name = ffi::sqlite3_db_filename(self.connection.handle(), c"main".as_ptr());
            CStr::from_ptr(name).to_bytes().to_vec()
        }
    }
}

fn succeeded(code: i32) -> rusqlite::Result<()> {
    match code {
        ffi::SQLITE_OK => Ok(()),
        _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_writer_spoils_an_idle_database_only_by_a_checkpoint() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.db");
        let write = |sql| Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        write("PRAGMA journal_mode = WAL; CREATE TABLE t (id); INSERT INTO t VALUES (1)");
        let snapshot = Snapshot::open(&path, Duration::ZERO, &Cancel::default()).unwrap();
        write("INSERT INTO t VALUES (2)");
        let count = (snapshot.database).query_row("SELECT count(*) FROM t", [], |row| row.get(0));
        assert_eq!((count.ok(), snapshot.is_spoiled()), (Some(1), false));
        write("PRAGMA wal_checkpoint");
        assert!(snapshot.is_spoiled());
    }
}
