//! What the hook knows from its last call in this work tree. Losing it costs a run.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::{Excuse, Finding};
use crate::entry::{CommitId, Digest};
use crate::ledger::Ledger;

const MAX_BYTES: u64 = 64 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The last commit that the hook had no reason to look behind.
    pub start: Option<CommitId>,
    /// The tree and the ledger's tip that gave `findings`.
    pub judged: Option<(String, CommitId)>,
    pub findings: Vec<Finding>,
    /// How many calls in a row have blocked.
    pub blocks: u32,
    /// The ledger's tip here and on the remote, which gave `excuses`.
    pub tips: Option<(CommitId, Option<CommitId>)>,
    pub excuses: Vec<Excuse>,
}

/// The memory's file, locked: an agent that reads two settings files calls twice at once.
pub(super) struct Store(File);

impl Store {
    pub(super) fn open(ledger: &Ledger) -> io::Result<Self> {
        let (repo, folder) = (&ledger.repo, ledger.repo.private_dir().join("agents"));
        let place = format!(
            "{:?} {}",
            repo.work_tree().map(std::fs::canonicalize),
            ledger.ref_name()
        );
        let path = folder.join(Digest::of(&[place]).to_string().replace(':', "-"));
        repo.create_folder(&folder)?;
        let mut options = File::options();
        let file = options
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        file.lock()?;
        Ok(Self(file))
    }

    pub(super) fn read(&self) -> Memory {
        let file = io::BufReader::new((&self.0).take(MAX_BYTES));
        serde_json::from_reader(file).unwrap_or_default()
    }

    pub(super) fn write(mut self, memory: &Memory) -> io::Result<()> {
        self.0.set_len(0)?;
        self.0.rewind()?;
        self.0.write_all(&serde_json::to_vec(memory)?)
    }
}
