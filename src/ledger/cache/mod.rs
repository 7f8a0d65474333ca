//! Files that save time. All can be made again, and one that is missing or damaged only
//! costs time. They lie in the git folder, where no commit can put a file.

mod extended;
mod index;
mod notable;
mod seal;
mod shelf;
mod snapshots;

pub(super) use extended::Extended;
pub(super) use index::{Index, Unusable};
pub(crate) use notable::Notable;
pub(crate) use shelf::Shelf;
pub(super) use snapshots::Snapshots;
