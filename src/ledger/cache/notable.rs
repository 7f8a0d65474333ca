//! Where a long ledger has the entries that `status` goes by, as of the last full
//! check. With that, `status` can pass over all the others.

use serde::{Deserialize, Serialize};

use super::Shelf;
use crate::Outcome;
use crate::entry::{CommitId, Seq};
use crate::ledger::Ledger;

const NAME: &str = "notable";

/// Fewer other entries than this take a few milliseconds to check and read.
const WORTH_PASSING_OVER: u64 = 5000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Notable {
    pub tip: CommitId,
    /// Newest first.
    pub entries: Vec<(Seq, CommitId)>,
}

impl Notable {
    pub(crate) fn new(tip: CommitId, mut entries: Vec<(Seq, CommitId)>) -> Self {
        entries.sort_unstable_by(|a, b| b.cmp(a));
        Self { tip, entries }
    }

    pub(crate) fn read(ledger: &Ledger) -> Option<Self> {
        serde_json::from_slice(&Shelf::outside_ci(ledger)?.read(NAME)?).ok()
    }

    /// Ends a full check of `total` entries. After any trouble, `status` reads them all again.
    pub(crate) fn keep(&self, ledger: &Ledger, total: u64, outcome: Outcome) {
        let others = total.saturating_sub(self.entries.len() as u64);
        if outcome == Outcome::Holds && others >= WORTH_PASSING_OVER {
            Shelf(ledger).write(NAME, serde_json::to_vec(self).unwrap_or_default());
        } else {
            Shelf(ledger).remove(NAME);
        }
    }
}
