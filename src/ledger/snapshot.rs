//! The verifier's state at a verified commit, so that the next check can start
//! there. Only verification writes one, and a full `verify` reads none. One that
//! is missing or damaged only costs time.

use std::fs;
use std::path::PathBuf;

use super::state::State;
use super::{CommitId, Ledger};
use crate::entry::Digest;

/// Changes whenever the verifier's rules or its state do.
const RULES: &str = concat!("4 ", env!("CARGO_PKG_VERSION"));

/// Pushes that race on a server each leave one, and only one of them wins.
const KEPT: usize = 16;

impl Ledger {
    /// Everything in here can be rebuilt from the ledger.
    pub(super) fn cache_folder(&self) -> PathBuf {
        let name = Digest::of(&[self.key()]).short();
        self.store.private_dir().join("cache").join(name)
    }

    fn snapshot_folder(&self) -> PathBuf {
        self.cache_folder().join("snapshots")
    }

    pub(super) fn snapshot_commits(&self) -> Vec<CommitId> {
        let files = fs::read_dir(self.snapshot_folder())
            .into_iter()
            .flatten()
            .flatten();
        files
            .filter_map(|file| CommitId::from_hex(file.file_name().as_encoded_bytes()))
            .collect()
    }

    pub(super) fn snapshot(&self, commit: CommitId) -> Option<State> {
        let text = fs::read_to_string(self.snapshot_folder().join(commit.to_string())).ok()?;
        let (checksum, json) = text.split_once('\n')?;
        if Digest::from_hex(checksum)? != seal(commit, json) {
            return None;
        }
        // Nothing may be built on a commit that the disk has spoilt since.
        self.inspect(commit).ok()??;
        serde_json::from_str(json).ok()
    }

    pub(super) fn drop_snapshots(&self) {
        // In a read-only repository they stay, and a quick check says what it skipped.
        let _ = fs::remove_dir_all(self.snapshot_folder());
    }

    pub(crate) fn save_snapshot(&self, commit: CommitId, state: &State) -> Option<()> {
        let json = serde_json::to_string(state).ok()?;
        let content = format!("{}\n{json}", seal(commit, &json));
        let folder = self.snapshot_folder();
        let path = folder.join(commit.to_string());
        if fs::read(&path).is_ok_and(|old| old == content.as_bytes()) {
            return Some(());
        }
        self.store.write_cache(&path, content.as_bytes()).ok()?;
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
