//! A data file, read more than once within one time limit.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::SystemTime;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::rows::Columns;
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

/// Real data packs far less than this, and a bomb about twice as well.
const MAX_PACKING: u64 = 500;

/// Whether `unpacked` bytes out of `packed` are past the limit.
pub(super) fn is_bomb(packed: u64, unpacked: u64) -> bool {
    unpacked > (8 << 20).max(packed.saturating_mul(MAX_PACKING))
}

pub(super) fn bomb() -> Failure {
    Failure::new(format!(
        "the file unpacks to more than {MAX_PACKING} times its size"
    ))
}

/// What changes when a file is written to.
pub(super) type Stamp = (u64, Option<SystemTime>);

/// Holds one open file, so a new one renamed into its place changes nothing.
pub(super) struct DataFile<'d> {
    pub(super) file: File,
    pub(super) opened: Stamp,
    deadline: &'d Deadline,
}

impl<'d> DataFile<'d> {
    /// Gives the file at `path` to `work`, and fails if it was written to meanwhile.
    pub(super) fn read<T>(
        path: &Path,
        deadline: &'d Deadline,
        work: impl FnOnce(&Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        ensure_file(path, "data")?;
        let file = File::open(path).map_err(unreadable);
        (file.and_then(|it| Self::read_open(it, deadline, work)))
            .map_err(|it| it.with_detail(path.display()))
    }

    pub(super) fn read_open<T>(
        file: File,
        deadline: &'d Deadline,
        work: impl FnOnce(&Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let this = Self {
            opened: stamp(&file)?,
            file,
            deadline,
        };
        let result = work(&this);
        if result.is_err() {
            deadline.check()?;
        }
        this.ensure_still(stamp(&this.file)?).and(result)
    }

    pub(super) fn ensure_still(&self, stamp: Stamp) -> Result<(), Failure> {
        (stamp == self.opened)
            .then_some(())
            .ok_or_else(|| Failure::new("the file changed while it was read"))
    }

    /// The bytes from the start, unpacked if they are gzip. One reader at a time.
    fn bytes(&self) -> Result<impl Read + Send, Failure> {
        let (mut file, mut start) = (&self.file, Vec::new());
        let peek = file
            .rewind()
            .and_then(|()| file.take(2).read_to_end(&mut start));
        peek.and_then(|_| file.rewind()).map_err(unreadable)?;
        let is_packed = start == [0x1f, 0x8b];
        let bytes: Box<dyn Read + Send> = match is_packed {
            true => Box::new(MultiGzDecoder::new(file)),
            false => Box::new(file),
        };
        Ok(Limited {
            bytes,
            of: self,
            unpacked: is_packed.then_some(0),
        })
    }
}

fn stamp(file: &File) -> Result<Stamp, Failure> {
    let found = file.metadata().map_err(unreadable)?;
    Ok((found.len(), found.modified().ok()))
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
    pub(super) fn text<'f>(self, file: &'f DataFile) -> Result<impl Read + Send + 'f, Failure> {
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

    /// Where `text` stands for bytes that made no sense in this encoding.
    pub(super) fn lost_at(self, text: &str) -> Option<usize> {
        self.0.and_then(|_| text.find(char::REPLACEMENT_CHARACTER))
    }

    pub(super) fn refuse(self, place: impl Display) -> Failure {
        let name = self.0.unwrap_or(UTF_8).name();
        Failure::new(format!(
            "{place} is not valid {name}; set 'encoding:' to that of the file, such as windows-1252 or utf-16le"
        ))
    }
}

/// Stops at the deadline, and at a bomb.
struct Limited<'a> {
    bytes: Box<dyn Read + Send + 'a>,
    of: &'a DataFile<'a>,
    unpacked: Option<u64>,
}

impl Read for Limited<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let in_time = self.of.deadline.check();
        in_time.map_err(|failure| io::Error::other(failure.cause))?;
        let length = self.bytes.read(out)?;
        if let Some(unpacked) = &mut self.unpacked {
            *unpacked += length as u64;
            if is_bomb((&self.of.file).stream_position()?, *unpacked) {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
        }
        Ok(length)
    }
}

pub(super) fn unreadable(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::QuotaExceeded => bomb(),
        _ => Failure::new("the file cannot be read").with_detail(error),
    }
}

/// Runs a library's decoder, which a damaged file may bring down.
pub(super) fn decoding<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    crate::platform::contain(work).unwrap_or_else(|| Err(Failure::new("the file is damaged")))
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

/// The place among `names` of each cell that `columns` wants.
pub(super) fn places(columns: &Columns, names: &[String]) -> Result<Vec<usize>, Failure> {
    let place_of = |name: &str| {
        let mut places = (0..names.len()).filter(|&at| names[at] == name);
        let first = places.next().unwrap_or_default();
        places.next().map_or(Ok(first), |second| {
            let cause = format!(
                "columns {} and {} have the same name",
                first + 1,
                second + 1
            );
            Err(Failure::new(cause).with_detail(format_args!("it is '{name}'")))
        })
    };
    columns.wanted().into_iter().map(place_of).collect()
}
