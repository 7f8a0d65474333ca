//! A checksum beside the index. SQLite has none, and one flipped bit could hide
//! an entry from a search, or a retraction from its claim.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use crate::repo::Repo;

/// Reading a long index costs more than a query. So for this long after one
/// reading, it counts as intact while its size and modification time stay the same.
const TRUSTED_FOR: Duration = Duration::from_secs(60);

/// The right to check and change an index. Its file holds `CHECKSUM STAMP`.
pub(super) struct Seal {
    file: File,
    index: PathBuf,
}

impl Seal {
    /// Fails after two seconds' wait for another process; the caller then walks the ledger.
    pub(super) fn lock(repo: &Repo, index: &Path) -> io::Result<Self> {
        let path = index.with_extension("seal");
        let mut options = OpenOptions::new();
        let file = match options.read(true).write(true).create(true).open(&path) {
            Ok(file) => repo.share(&path).map(|()| file)?,
            // A read-only repository can still use an index that is up to date.
            Err(_) => File::open(&path)?,
        };
        for _ in 0..200 {
            match file.try_lock() {
                Err(fs::TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                result => {
                    result?;
                    let index = index.to_owned();
                    return Ok(Self { file, index });
                }
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    pub(super) fn discard_unless_intact(&mut self) -> io::Result<()> {
        if self.is_intact().unwrap_or(false) {
            return Ok(());
        }
        for path in [&self.index.with_extension("sqlite-journal"), &self.index] {
            match fs::remove_file(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                result => result?,
            }
        }
        Ok(())
    }

    /// Records the checksum of the index as it is now.
    pub(super) fn renew(&mut self) -> io::Result<()> {
        self.write(&self.checksum()?)
    }

    fn is_intact(&mut self) -> io::Result<bool> {
        let mut text = String::new();
        self.file.read_to_string(&mut text)?;
        let (checksum, stamp) = text.split_once(' ').unwrap_or_default();
        let age = self.file.metadata()?.modified()?.elapsed();
        if stamp == self.stamp()? && age.is_ok_and(|age| age < TRUSTED_FOR) {
            return Ok(true);
        }
        let is_intact = checksum == self.checksum()?;
        if is_intact {
            // Where this cannot be noted, the next query reads it all again.
            let _ = self.write(checksum);
        }
        Ok(is_intact)
    }

    fn write(&mut self, checksum: &str) -> io::Result<()> {
        let text = format!("{checksum} {}", self.stamp()?);
        self.file.rewind()?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(text.len() as u64)
    }

    fn stamp(&self) -> io::Result<String> {
        let facts = fs::metadata(&self.index)?;
        let time = facts.modified()?.duration_since(UNIX_EPOCH);
        Ok(format!(
            "{} {}",
            facts.len(),
            time.unwrap_or_default().as_nanos()
        ))
    }

    fn checksum(&self) -> io::Result<String> {
        let mut reader = BufReader::with_capacity(1 << 18, File::open(&self.index)?);
        let mut crc = libdeflater::Crc::new();
        while let chunk @ [_, ..] = reader.fill_buf()? {
            crc.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(format!("{:08x}", crc.sum()))
    }
}
