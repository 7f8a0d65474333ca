//! Files that save time. All can be rebuilt from the ledger, and none can make a check pass.

mod index;
mod seal;
mod snapshots;

use std::path::PathBuf;

pub(super) use index::{Index, Unusable};
pub(super) use snapshots::Snapshots;

use super::Ledger;
use crate::entry::Digest;

fn folder(ledger: &Ledger) -> PathBuf {
    let name = Digest::of(&[ledger.key()]).short();
    ledger.repo.private_dir().join("cache").join(name)
}
