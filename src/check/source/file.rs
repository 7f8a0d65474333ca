//! A data file, read more than once within one time limit.

use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use crate::process::{Deadline, Failure};
use crate::text::{starts_with_nul, to_utf8};
use crate::yaml::Fields;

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
    fn bytes(&self) -> Result<impl Read, Failure> {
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

/// A source's `encoding`. None is UTF-8. A byte order mark overrides it.
#[derive(Clone, Copy)]
pub(super) struct Charset(Option<&'static Encoding>);

impl Charset {
    pub(super) fn read(config: &mut Fields) -> crate::Result<Self> {
        let given = config.read("encoding", "an encoding such as windows-1252", |node| {
            Encoding::for_label_no_replacement(node.as_text()?.as_bytes())
        })?;
        Ok(Self(given.filter(|it| *it != UTF_8)))
    }

    /// The file from its start, as UTF-8 that is yet to be checked.
    pub(super) fn text(self, file: &DataFile) -> Result<impl Read, Failure> {
        Ok(to_utf8(file.bytes()?, self.0))
    }

    /// The first few bytes of the text. Fails if they are no text.
    pub(super) fn start(self, file: &DataFile) -> Result<Vec<u8>, Failure> {
        let mut start = Vec::new();
        (self.text(file)?.take(1024).read_to_end(&mut start)).map_err(unreadable)?;
        match starts_with_nul(&start) {
            true => Err(self.refuse("line 1")),
            false => Ok(start),
        }
    }

    /// Whether `text` stands for bytes that made no sense in this encoding.
    pub(super) fn lost_some_of(self, text: &str) -> bool {
        self.0.is_some() && text.contains(char::REPLACEMENT_CHARACTER)
    }

    pub(super) fn refuse(self, place: impl Display) -> Failure {
        let name = self.0.unwrap_or(UTF_8).name();
        Failure::new(format!(
            "{place} is not valid {name}; set 'encoding:' to that of the file, such as windows-1252 or utf-16le"
        ))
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

pub(super) fn too_long(what: impl Display) -> Failure {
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
