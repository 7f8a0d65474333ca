//! The verifier's state at a verified commit, so that the next check can start
//! there. Only verification writes one, and a full `verify` reads none.

use super::Shelf;
use crate::chain::{Bindings, Packed, State};
use crate::entry::{CommitId, Digest};
use crate::ledger::Ledger;
use crate::ledger::history::History;

const FOLDER: &str = "snapshots";
/// By their digest, as most entries leave them as they are.
const BINDINGS: &str = "bindings";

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
        let Some(state) = self.read(&name) else {
            self.0.remove(&name);
            return None;
        };
        // Read the commit again: it may have been damaged since the snapshot.
        History::of(self.0.0).inspect(commit).ok()??;
        Some(state)
    }

    fn read(self, name: &str) -> Option<State> {
        let (digest, state): (Digest, State) = serde_json::from_slice(&self.0.read(name)?).ok()?;
        let json = self.0.read(&format!("{BINDINGS}/{digest}"))?;
        let bindings = Bindings::from_packed(Packed { digest, json });
        Some(State { bindings, ..state })
    }

    /// A read-only repository keeps its snapshots; a quick check says what it skipped.
    pub(crate) fn clear(self) {
        self.0.remove(FOLDER);
        self.0.remove(BINDINGS);
    }

    pub(crate) fn save(self, commit: CommitId, state: &State) {
        // A commit has one state.
        if self.0.path(&format!("{FOLDER}/{commit}")).is_file() {
            return;
        }
        let Packed { digest, json } = state.bindings.packed();
        self.0.write_among(BINDINGS, digest, json.clone());
        let json = serde_json::to_vec(&(digest, state)).unwrap_or_default();
        self.0.write_among(FOLDER, commit, json);
    }
}
