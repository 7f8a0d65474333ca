//! Finds damage to packs that reading the entries would miss. Git refuses a
//! whole pack if its header or trailer is wrong, and trusts a damaged index.

use std::path::Path;

use gix::hash::Kind as HashKind;
use gix::objs::Kind;
use gix::odb::pack::{data, index};

use super::objects::system_error;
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
        let most_read = entries.saturating_mul(2).saturating_add(SMALL_INDEX);
        let mut found = Vec::new();
        for index in index_files(&objects.all_folders()) {
            let why = match flaw(&index, hash, most_read) {
                Ok(None) => continue,
                Ok(Some(why)) => format!("is damaged: {why}"),
                Err(cause) => match system_error(&cause) {
                    // `git gc` has just replaced it.
                    Some(cause) if cause.kind() == std::io::ErrorKind::NotFound => continue,
                    Some(cause) => format!("cannot be read: {cause}"),
                    None => format!("is damaged: {cause}"),
                },
            };
            let pack = index.with_extension("pack");
            found.push(format!("the pack {} {why}", pack.display()));
        }
        // Git knows the empty tree without storing it, so it may be missing.
        let tree = hash.empty_tree();
        if let Err(Unread::Damaged(why)) = objects.find(tree, Kind::Tree)? {
            found.push(format!("the entries' tree {tree} is damaged: {why}"));
        }
        let error =
            |message| Error::new(ErrorKind::Unverified, message).with_hint(Hint::DamagedDisk);
        Ok(found.into_iter().map(error).collect())
    }
}

fn flaw(path: &Path, hash: HashKind, most_read: u64) -> Result<Option<&'static str>, gix::Error> {
    let pack = data::File::at(path.with_extension("pack"), hash)?;
    let index = index::File::at(path, hash)?;
    if u64::from(index.num_objects()) <= most_read
        && (index.verify_checksum(&mut gix::progress::Discard, &false.into())).is_err()
    {
        return Ok(Some("its index does not match its own checksum"));
    }
    let fits =
        pack.num_objects() == index.num_objects() && pack.checksum() == index.pack_checksum();
    Ok((!fits).then_some("its start or its end does not match its index"))
}
