//! The verifier's state at a verified commit, so that the next check can start
//! there. Only verification writes one, and a full `verify` reads none.

use std::fs;

use super::Shelf;
use crate::chain::State;
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::ledger::history::History;

const FOLDER: &str = "snapshots";

/// Pushes that race on a server each leave one, and only one of them wins.
const KEPT: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Snapshots<'l>(Shelf<'l>);

impl<'l> Snapshots<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Self {
        Self(Shelf(ledger))
    }

    fn files(self) -> impl Iterator<Item = fs::DirEntry> {
        fs::read_dir(self.0.path(FOLDER))
            .into_iter()
            .flatten()
            .flatten()
    }

    pub(crate) fn commits(self) -> Vec<CommitId> {
        let ids = self
            .files()
            .map(|it| CommitId::from_hex(it.file_name().as_encoded_bytes()));
        ids.flatten().collect()
    }

    pub(crate) fn load(self, commit: CommitId) -> Option<State> {
        let json = self.0.read(&format!("{FOLDER}/{commit}"))?;
        // Read the commit again: it may have been damaged since the snapshot.
        History::of(self.0.0).inspect(commit).ok()??;
        serde_json::from_slice(&json).ok()
    }

    /// A read-only repository keeps its snapshots; a quick check says what it skipped.
    pub(crate) fn clear(self) {
        self.0.remove(FOLDER);
    }

    pub(crate) fn save(self, commit: CommitId, state: &State) -> Option<()> {
        let name = format!("{FOLDER}/{commit}");
        if self.0.write(&name, serde_json::to_vec(state).ok()?) {
            let path = self.0.path(&name);
            let mut others: Vec<_> = (self.files().filter(|file| file.path() != path))
                .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path())))
                .collect();
            others.sort();
            for (_, old) in others.iter().rev().skip(KEPT - 1) {
                fs::remove_file(old).ok()?;
            }
        }
        Some(())
    }
}
