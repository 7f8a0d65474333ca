//! The checkpoints that a chain was found to extend, so that a quick check need not
//! hash their entries again.

use super::Shelf;
use crate::chain::Checkpoint;
use crate::entry::{CommitId, Digest};
use crate::ledger::Ledger;

const NAME: &str = "extended";
const KEPT: usize = 8;

pub(crate) struct Extended<'l> {
    shelf: Shelf<'l>,
    /// Each checkpoint's digest, with the chain's tip. The newest is first.
    known: Vec<(Digest, CommitId)>,
}

impl<'l> Extended<'l> {
    pub(crate) fn read(ledger: &'l Ledger) -> Self {
        let shelf = Shelf(ledger);
        let known = shelf
            .read(NAME)
            .and_then(|it| serde_json::from_slice(&it).ok());
        Self {
            shelf,
            known: known.unwrap_or_default(),
        }
    }

    pub(crate) fn tip_for(&self, checkpoint: &Checkpoint) -> Option<CommitId> {
        let wanted = digest(checkpoint);
        Some(self.known.iter().find(|it| it.0 == wanted)?.1)
    }

    pub(crate) fn note(&mut self, checkpoint: &Checkpoint, tip: CommitId) {
        if self.tip_for(checkpoint) != Some(tip) {
            let new = digest(checkpoint);
            self.known.retain(|it| it.0 != new);
            self.known.insert(0, (new, tip));
            self.known.truncate(KEPT);
            (self.shelf).write(NAME, serde_json::to_vec(&self.known).unwrap_or_default());
        }
    }
}

fn digest(checkpoint: &Checkpoint) -> Digest {
    Digest::of(&[serde_json::json!(checkpoint).to_string()])
}
