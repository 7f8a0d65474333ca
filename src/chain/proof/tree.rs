//! The RFC 6962 tree whose leaves are a ledger's entries, as canonical JSON.

use tlog_tiles::{Hash, HashReader};

use super::Checkpoint;
use crate::entry::{Entry, Seq};
use crate::text::printable;
use crate::{Error, Result};

/// It keeps 32 bytes an entry. Inner nodes are computed when asked for, as a
/// command needs only one root and one proof.
#[derive(Default)]
pub(crate) struct Tree {
    origin: String,
    leaves: Vec<Hash>,
}

impl Tree {
    pub(crate) fn push(&mut self, entry: &Entry) {
        if self.leaves.is_empty() {
            self.origin = origin_of(entry);
        }
        self.leaves.push(leaf(entry));
    }

    pub(crate) fn origin(&self) -> &str {
        &self.origin
    }

    pub(crate) fn size(&self) -> u64 {
        self.leaves.len() as u64
    }

    pub(crate) fn holds(&self, entry: &Entry) -> bool {
        let index = usize::try_from(entry.seq()).ok();
        index.and_then(|index| self.leaves.get(index)) == Some(&leaf(entry))
    }

    pub(crate) fn checkpoint(&self) -> Result<Checkpoint> {
        let root = tlog_tiles::tree_hash(self.size(), self).map_err(failed)?;
        Ok(Checkpoint::new(&self.origin, self.size(), root))
    }

    /// Why these entries do not start with those of `checkpoint`, if they do not.
    pub(crate) fn departure_from(&self, checkpoint: &Checkpoint) -> Option<String> {
        let (origin, size) = (checkpoint.origin(), checkpoint.size());
        if !self.leaves.is_empty() && self.origin != origin {
            Some(format!("that is of {origin}, and this is {}", self.origin))
        } else if self.size() < size {
            Some(format!(
                "that covers {size} entries, and the ledger has only {}",
                self.size()
            ))
        } else if tlog_tiles::tree_hash(size, self).ok() != Some(checkpoint.root) {
            Some(format!("the entries up to seq {} differ", size - 1))
        } else {
            None
        }
    }

    pub(crate) fn inclusion(&self, seq: Seq) -> Result<Vec<Hash>> {
        tlog_tiles::prove_record(self.size(), seq, self).map_err(failed)
    }

    pub(crate) fn consistency(&self, old_size: u64) -> Result<Vec<Hash>> {
        tlog_tiles::prove_tree(self.size(), old_size, self).map_err(failed)
    }

    /// The root of the full subtree that the library numbers `index`.
    fn node(&self, index: u64) -> Option<Hash> {
        let (level, position) = tlog_tiles::split_stored_hash_index(index);
        let start = usize::try_from(position << level).ok()?;
        let end = usize::try_from((position + 1) << level).ok()?;
        self.leaves.get(start..end).map(subtree_root)
    }
}

impl HashReader for Tree {
    fn read_hashes(&self, indexes: &[u64]) -> Result<Vec<Hash>, tlog_tiles::Error> {
        let nodes: Option<_> = indexes.iter().map(|&index| self.node(index)).collect();
        nodes.ok_or(tlog_tiles::Error::IndexesNotInTree)
    }
}

/// The number of `leaves` is a power of two.
fn subtree_root(leaves: &[Hash]) -> Hash {
    if let [only] = leaves {
        return *only;
    }
    let (left, right) = leaves.split_at(leaves.len() / 2);
    tlog_tiles::node_hash(subtree_root(left), subtree_root(right))
}

fn leaf(entry: &Entry) -> Hash {
    tlog_tiles::record_hash(entry.json().as_bytes())
}

/// An imported ledger may have no id, or one that a note or a log cannot hold.
fn origin_of(genesis: &Entry) -> String {
    let fits = |id: &&str| {
        (1..=256).contains(&id.len())
            && id.chars().all(|c| c.is_ascii_graphic() && c != '+')
            && printable(id) == *id
    };
    match genesis.payload()["ledgerId"].as_str().filter(fits) {
        Some(id) => format!("git-meta/{id}"),
        None => format!("git-meta/{}", genesis.hash()),
    }
}

fn failed(cause: tlog_tiles::Error) -> Error {
    Error::io("compute the ledger's Merkle tree", cause)
}
