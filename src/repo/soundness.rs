//! Damage that reading the entries does not meet, but that git would: it can
//! refuse a whole pack for its first or last bytes, or be misled by its index.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use gix::hash::Kind as HashKind;
use gix::objs::Kind;

use super::pack::checksum_of;
use super::packed::index_files;
use super::{Repo, Unread};
use crate::{Error, ErrorKind, Hint, Result};

/// An index of this many objects is read in about a millisecond.
const SMALL_INDEX: u64 = 20_000;

impl Repo {
    /// Checks the empty tree, and that each pack fits its index. An index is read
    /// whole unless it lists far more objects than the ledger has `entries`, so
    /// that the cost does not grow with the code beside the ledger.
    pub(crate) fn damaged_files(&self, entries: u64) -> Result<Vec<Error>> {
        let (mut objects, hash) = (self.objects()?, self.gix.object_hash());
        let mut found = Vec::new();
        for index in index_files(&objects.all_folders()) {
            let why = match flaw(
                &index,
                hash,
                entries.saturating_mul(2).saturating_add(SMALL_INDEX),
            ) {
                Ok(None) => continue,
                // `git gc` has just replaced it.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Ok(Some(why)) => format!("is damaged: {why}"),
                Err(cause) => format!("cannot be read: {cause}"),
            };
            let pack = index.with_extension("pack");
            found.push(format!("the pack {} {why}", pack.display()));
        }
        // Git does not need this one stored.
        let tree = hash.empty_tree();
        if let Err(Unread::Damaged(why)) = objects.find(tree, Kind::Tree)? {
            found.push(format!("the entries' tree {tree} is damaged: {why}"));
        }
        let error =
            |message| Error::new(ErrorKind::Unverified, message).with_hint(Hint::DamagedDisk);
        Ok(found.into_iter().map(error).collect())
    }
}

fn flaw(index_path: &Path, hash: HashKind, most_read: u64) -> io::Result<Option<&'static str>> {
    let index = File::open(index_path)?;
    let pack = File::open(index_path.with_extension("pack"))?;
    let size = hash.len_in_bytes() as i64;
    // The count ends a table that starts the index, after a header from version 2 on.
    let table = if piece(&index, 0, 4)? == b"\xfftOc" {
        8
    } else {
        0
    };
    let count = piece(&index, table + 255 * 4, 4)?;
    let listed = count
        .iter()
        .fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    if listed <= most_read {
        (&index).rewind()?;
        let body = (&index).take(index.metadata()?.len().saturating_sub(size as u64));
        if checksum_of(body, hash)?.as_slice() != piece(&index, -size, size)? {
            return Ok(Some("its index does not match its own checksum"));
        }
    }
    let header = piece(&pack, 0, 12)?;
    let is_header = |start: &[u8; 8]| header.strip_prefix(start) == Some(&count);
    let fits = [b"PACK\0\0\0\x02", b"PACK\0\0\0\x03"]
        .into_iter()
        .any(is_header)
        && piece(&pack, -size, size)? == piece(&index, -2 * size, size)?;
    Ok((!fits).then_some("its start or its end does not match its index"))
}

/// At most `length` bytes from `start`, which counts from the end if it is negative.
fn piece(mut file: &File, start: i64, length: i64) -> io::Result<Vec<u8>> {
    let start = u64::try_from(start).unwrap_or(file.metadata()?.len().saturating_add_signed(start));
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
