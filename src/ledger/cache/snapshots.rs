//! The verifier's state at a verified commit, so that the next check can start
//! there. Only verification writes one, and a full `verify` reads none.

use super::Shelf;
use crate::chain::State;
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::ledger::history::History;

const FOLDER: &str = "snapshots";

#[derive(Clone, Copy)]
pub(crate) struct Snapshots<'l>(Shelf<'l>);

impl<'l> Snapshots<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Self {
        Self(Shelf(ledger))
    }

    pub(crate) fn commits(self) -> Vec<CommitId> {
        let ids = self
            .0
            .files(FOLDER)
            .map(|it| CommitId::from_hex(it.file_name().as_encoded_bytes()));
        ids.flatten().collect()
    }

    pub(crate) fn load(self, commit: CommitId) -> Option<State> {
        let name = format!("{FOLDER}/{commit}");
        let json = self.0.read(&name).or_else(|| {
            self.0.remove(&name);
            None
        })?;
        // Read the commit again: it may have been damaged since the snapshot.
        History::of(self.0.0).inspect(commit).ok()??;
        serde_json::from_slice(&json).ok()
    }

    /// A read-only repository keeps its snapshots; a quick check says what it skipped.
    pub(crate) fn clear(self) {
        self.0.remove(FOLDER);
    }

    pub(crate) fn save(self, commit: CommitId, state: &State) {
        // A commit has one state. A file that is damaged, or another version's, goes once it is read.
        if self.0.path(&format!("{FOLDER}/{commit}")).is_file() {
            return;
        }
        (self.0).write_among(
            FOLDER,
            commit,
            serde_json::to_vec(state).unwrap_or_default(),
        );
    }
}
