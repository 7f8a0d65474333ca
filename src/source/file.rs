//! A data file, read more than once within one time limit.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use crate::process::{Deadline, Failure};

/// The longest record, in bytes of UTF-8.
pub(super) const MAX_RECORD: usize = 16 << 20;
pub(super) const MAX_COLUMNS: usize = 4096;

/// Opening a pipe would wait for ever, and a store's own message may not say what is wrong.
pub(super) fn ensure_file(path: &Path, noun: &str) -> Result<(), Failure> {
    let cause = match path.metadata() {
        Ok(found) if found.is_file() => return Ok(()),
        Ok(_) => format!("the {noun}'s path is not a file"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            format!("the {noun} file does not exist")
        }
        Err(error) => format!("the {noun} cannot be opened: {}", error.kind()),
    };
    Err(Failure::new(cause).with_detail(path.display()))
}

/// Holds one open file, so a new one renamed into its place changes nothing.
pub(super) struct DataFile {
    file: File,
    path: PathBuf,
    opened: Metadata,
    deadline: Deadline,
}

impl DataFile {
    /// Gives the file to `work`, and fails if it was written to meanwhile.
    pub(super) fn read<T>(
        path: PathBuf,
        deadline: Deadline,
        work: impl FnOnce(&Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        ensure_file(&path, "data")?;
        let opened = File::open(&path).and_then(|file| Ok((file.metadata()?, file)));
        let (opened, file) = opened.map_err(|it| unreadable(it).with_detail(path.display()))?;
        let this = Self {
            file,
            path,
            opened,
            deadline,
        };
        let result = work(&this);
        if result.is_err() {
            this.deadline.check()?;
        }
        let result = this.ensure_unchanged().and(result);
        result.map_err(|failure| failure.with_detail(this.path.display()))
    }

    /// The bytes from the start. One reader at a time.
    pub(super) fn bytes(&self) -> Result<impl Read, Failure> {
        (&self.file).rewind().map_err(unreadable)?;
        Ok(Timed(self))
    }

    fn ensure_unchanged(&self) -> Result<(), Failure> {
        let stamp = |found: &Metadata| (found.len(), found.modified().ok());
        if stamp(&self.file.metadata().map_err(unreadable)?) == stamp(&self.opened) {
            return Ok(());
        }
        Err(Failure::new("the file changed while it was read"))
    }
}

struct Timed<'a>(&'a DataFile);

impl Read for Timed<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let in_time = self.0.deadline.check();
        in_time.map_err(|failure| io::Error::other(failure.cause))?;
        (&self.0.file).read(out)
    }
}

pub(super) fn unreadable(error: io::Error) -> Failure {
    Failure::new("the file cannot be read").with_detail(error)
}

pub(super) fn too_long(what: impl std::fmt::Display) -> Failure {
    Failure::new(format!(
        "{what} is longer than the limit of {} MiB",
        MAX_RECORD >> 20
    ))
}

pub(super) fn too_wide() -> Failure {
    Failure::new(format!(
        "there are more columns than the limit of {MAX_COLUMNS}"
    ))
}
