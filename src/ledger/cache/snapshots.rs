//! The verifier's state at a verified commit, so that the next check can start
//! there. Only verification writes one, and a full `verify` reads none. One that
//! is missing or damaged only costs time.

use std::fs;
use std::path::PathBuf;

use crate::chain::State;
use crate::entry::{CommitId, Digest};
use crate::ledger::Ledger;
use crate::ledger::history::History;

/// Changes whenever the verifier's rules or its state do.
const RULES: &str = concat!("8 ", env!("CARGO_PKG_VERSION"));

/// Pushes that race on a server each leave one, and only one of them wins.
const KEPT: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Snapshots<'l>(&'l Ledger);

impl<'l> Snapshots<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Self {
        Self(ledger)
    }

    fn folder(self) -> PathBuf {
        super::folder(self.0).join("snapshots")
    }

    pub(crate) fn commits(self) -> Vec<CommitId> {
        let files = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        files
            .filter_map(|file| CommitId::from_hex(file.file_name().as_encoded_bytes()))
            .collect()
    }

    pub(crate) fn load(self, commit: CommitId) -> Option<State> {
        let text = fs::read_to_string(self.folder().join(commit.to_string())).ok()?;
        let (checksum, json) = text.split_once('\n')?;
        if Digest::from_hex(checksum)? != seal(commit, json) {
            return None;
        }
        // Read the commit again: it may have been damaged since the snapshot.
        History::of(self.0).inspect(commit).ok()??;
        serde_json::from_str(json).ok()
    }

    pub(crate) fn clear(self) {
        // A read-only repository keeps its snapshots; a quick check says what it skipped.
        let _ = fs::remove_dir_all(self.folder());
    }

    pub(crate) fn save(self, commit: CommitId, state: &State) -> Option<()> {
        let json = serde_json::to_string(state).ok()?;
        let content = format!("{}\n{json}", seal(commit, &json));
        let folder = self.folder();
        let path = folder.join(commit.to_string());
        if fs::read(&path).is_ok_and(|old| old == content.as_bytes()) {
            return Some(());
        }
        self.0.repo.write_cache(&path, content.as_bytes()).ok()?;
        let mut others: Vec<_> = (fs::read_dir(folder).ok()?.flatten())
            .filter(|file| file.path() != path)
            .filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path())))
            .collect();
        others.sort();
        for (_, old) in others.iter().rev().skip(KEPT - 1) {
            fs::remove_file(old).ok()?;
        }
        Some(())
    }
}

fn seal(commit: CommitId, json: &str) -> Digest {
    Digest::of(&[RULES, &commit.to_string(), json])
}
