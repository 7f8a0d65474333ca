//! Makes checkpoints and proofs, of a ledger that verifies and cannot move.

use super::checkpoints::tree_of;
use super::{Depth, Expected, Reader};
use crate::chain::proof::{Claim, Tree};
use crate::chain::{Checkpoint, CheckpointKey, Proof, refuse_any};
use crate::entry::{CommitId, Entry};
use crate::ledger::Ledger;
use crate::ledger::heads::Heads;
use crate::ledger::history::History;
use crate::{Error, ErrorKind, Hint, Result};

/// A fully verified ledger, as it was at one moment.
pub struct Prover {
    tree: Tree,
}

impl Prover {
    /// Verifies every entry. It refuses a ledger with entries that are not yet
    /// on its remote, and one that does not extend the checkpoint in `HEAD`.
    pub fn new(ledger: &Ledger) -> Result<Self> {
        // The work tree's copy is of no use: a shell empties it to take the new
        // one. And the committed file is about the configured ledger alone.
        let expected =
            Expected::committed(ledger, Some("HEAD")).filter(|_| ledger.is_configured_one());
        let report =
            Reader::of(ledger).verify_chain(Depth::Full, None, expected.as_slice(), None)?;
        let hints = report.hints;
        refuse_any(&report.violations, "the ledger")
            .map_err(|error| error.with_hints(hints.clone()))?;
        let Some(tip) = report.head_commit.filter(|_| report.ok) else {
            let why = report.unverified.join("; ");
            return Err(Error::new(ErrorKind::Unverified, why).with_hints(hints));
        };
        require_pushed(ledger, tip)?;
        let tree = tree_of(History::of(ledger), tip, &report.left_out, report.entries)?;
        Ok(Self { tree })
    }

    /// The ledger's checkpoint, signed if there is a key.
    pub fn checkpoint(&self, key: Option<&CheckpointKey>) -> Result<Checkpoint> {
        let unsigned = self.tree.checkpoint()?;
        match key {
            Some(key) => key.sign(&unsigned),
            None => Ok(unsigned),
        }
    }

    /// Proves that the ledger holds `entry`.
    pub fn inclusion(&self, entry: &Entry, key: &CheckpointKey) -> Result<Proof> {
        let index = entry.seq();
        if !self.tree.holds(entry) {
            let why = format!("{} holds no such entry at seq {index}", self.tree.origin());
            return Err(Error::refused(why).with_hint("a push may have just moved it: try again"));
        }
        let leaf = entry.json().as_bytes().to_owned();
        Ok(Proof {
            claim: Claim::Includes { leaf, index },
            hashes: self.tree.inclusion(index)?,
            checkpoint: self.checkpoint(Some(key))?,
        })
    }

    /// Proves that the ledger extends `old`.
    pub fn consistency(&self, old: &Checkpoint, key: &CheckpointKey) -> Result<Proof> {
        if let Some(why) = self.tree.departure_from(old) {
            let message = format!("the ledger does not extend the checkpoint: {why}");
            return Err(Error::refused(message).with_hint(Hint::FetchIfBehind));
        }
        Ok(Proof {
            claim: Claim::Extends(old.clone()),
            hashes: self.tree.consistency(old.size())?,
            checkpoint: self.checkpoint(Some(key))?,
        })
    }
}

/// A push that loses a race gives its entries other positions, and a checkpoint
/// of the old ones would then accuse an honest ledger.
fn require_pushed(ledger: &Ledger, tip: CommitId) -> Result<()> {
    let configured = ledger.repo.remotes();
    if configured.is_empty() {
        return Ok(());
    }
    // Where no remote is the usual one, any will do.
    let usual = ledger.usual_remote();
    let counts = |name: &String| *name == usual || !configured.contains(&usual);
    let remotes = Heads::of(ledger).view()?.remotes;
    for remote in remotes.iter().filter(|remote| counts(&remote.name)) {
        if let Some(theirs) = remote.tracking
            && History::of(ledger).fork(tip, theirs)?.ahead == 0
        {
            return Ok(());
        }
    }
    let why = "the ledger has entries that this clone has not seen on its remote, \
               and a replay could still move them";
    Err(Error::refused(why).with_hint(Hint::PushFirst))
}
