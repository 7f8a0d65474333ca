//! Makes checkpoints and proofs, of a ledger that verifies and cannot move.

use super::checkpoints::tree_of;
use super::{ChainReport, Depth, Expected, Reader};
use crate::chain::proof::{Claim, Tree};
use crate::chain::{Checkpoint, CheckpointKey, Proof, State, refuse_any};
use crate::entry::{CommitId, Entry};
use crate::ledger::Ledger;
use crate::ledger::audit::Auditor;
use crate::ledger::heads::Heads;
use crate::ledger::history::History;
use crate::{Error, ErrorKind, Hint, Result};

/// A fully verified ledger, as it was at one moment.
pub struct Prover {
    pub(crate) tree: Tree,
    /// Of the whole tree.
    checkpoint: Checkpoint,
}

impl Prover {
    /// Verifies every entry. It refuses a ledger with entries that are not yet
    /// on its remote, and one that does not extend the checkpoint in `HEAD`.
    pub fn new(ledger: &Ledger) -> Result<Self> {
        let (tip, report) = verified(ledger)?;
        let history = History::of(ledger);
        for copy in pushed_tips(ledger, tip)? {
            if history.fork(tip, copy)?.ahead == 0 {
                return Self::of(tree_of(history, tip, &report.left_out, report.entries)?);
            }
        }
        // A push that loses a race gives its entries other positions, and a checkpoint
        // of the old ones would then accuse an honest ledger.
        let why = "the ledger has entries that this clone has not seen on its remote, \
                   and a replay could still move them";
        Err(Error::refused(why).with_hint(Hint::PushFirst))
    }

    /// The same, of what this clone last saw on its remote. Later entries do not count.
    pub(crate) fn pushed(ledger: &Ledger) -> Result<Self> {
        let (tip, _) = verified(ledger)?;
        let Some(&copy) = pushed_tips(ledger, tip)?.first() else {
            let why = "this clone has not seen the ledger on its remote";
            return Err(Error::new(ErrorKind::Unverified, why).with_hint(Hint::PushFirst));
        };
        let auditor = Auditor::of(ledger);
        let audit = auditor.catch_up_to(copy)?;
        auditor.require_whole(&audit)?;
        let State {
            left_out, entries, ..
        } = audit.state;
        Self::of(tree_of(History::of(ledger), copy, &left_out, entries)?)
    }

    /// The same, as of a signed checkpoint that the ledger extends. Proofs lead to that.
    pub fn at(ledger: &Ledger, checkpoint: Checkpoint) -> Result<Self> {
        if !checkpoint.is_signed() {
            let why = "the checkpoint is not signed, so no proof could hold against it";
            return Err(Error::input(why).with_hint(Hint::MadeBy("witness")));
        }
        let (tip, report) = verified(ledger)?;
        let tree = tree_of(
            History::of(ledger),
            tip,
            &report.left_out,
            checkpoint.size(),
        )?;
        require_extends(&tree, &checkpoint)?;
        Ok(Self { tree, checkpoint })
    }

    fn of(tree: Tree) -> Result<Self> {
        let checkpoint = tree.checkpoint()?;
        Ok(Self { tree, checkpoint })
    }

    /// Signs its checkpoint.
    pub fn signed(self, key: &CheckpointKey) -> Self {
        Self {
            checkpoint: key.sign(self.checkpoint),
            ..self
        }
    }

    /// The ledger's checkpoint.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// Proves that the ledger holds `entry`.
    pub fn inclusion(&self, entry: &Entry) -> Result<Proof> {
        let (index, size) = (entry.seq(), self.tree.size());
        if index >= size {
            let why = format!("the checkpoint ends before seq {index}");
            return Err(Error::input(why).with_hint("make a newer one"));
        }
        if !self.tree.holds(entry) {
            let why = format!("{} holds no such entry at seq {index}", self.tree.origin());
            return Err(Error::refused(why).with_hint("a push may have just moved it: try again"));
        }
        let leaf = entry.json().as_bytes().to_owned();
        Ok(Proof {
            claim: Claim::Includes { leaf, index },
            hashes: self.tree.inclusion(index)?,
            checkpoint: self.checkpoint.clone(),
        })
    }

    /// Proves that the ledger extends `old`.
    pub fn consistency(&self, old: &Checkpoint) -> Result<Proof> {
        require_extends(&self.tree, old)?;
        Ok(Proof {
            claim: Claim::Extends(old.clone()),
            hashes: self.tree.consistency(old.size())?,
            checkpoint: self.checkpoint.clone(),
        })
    }
}

fn require_extends(tree: &Tree, checkpoint: &Checkpoint) -> Result<()> {
    tree.departure_from(checkpoint).map_or(Ok(()), |why| {
        let message = format!("the ledger does not extend the checkpoint: {why}");
        Err(Error::refused(message).with_hint(Hint::FetchIfBehind))
    })
}

/// The tip of a ledger that may be vouched for.
pub(crate) fn verified(ledger: &Ledger) -> Result<(CommitId, ChainReport)> {
    // The work tree's copy is of no use: a shell empties it to take the new
    // one. And the committed file is about the configured ledger alone.
    let expected = Expected::committed(ledger, Some("HEAD")).filter(|_| ledger.is_configured_one());
    let report = Reader::of(ledger).verify_chain(Depth::Full, None, expected.as_slice(), None)?;
    refuse_any(&report.violations, "the ledger")
        .map_err(|error| error.with_hints(report.hints.clone()))?;
    match report.head_commit.filter(|_| report.ok) {
        Some(tip) => Ok((tip, report)),
        None => Err(
            Error::new(ErrorKind::Unverified, report.unverified.join("; "))
                .with_hints(report.hints),
        ),
    }
}

/// The tips that can no longer move. Without a remote, that is the ledger's own.
fn pushed_tips(ledger: &Ledger, own: CommitId) -> Result<Vec<CommitId>> {
    let configured = ledger.repo.remotes();
    if configured.is_empty() {
        return Ok(vec![own]);
    }
    // Where no remote is the usual one, any will do.
    let usual = ledger.usual_remote();
    let counts = |name: &String| *name == usual || !configured.contains(&usual);
    let remotes = Heads::of(ledger).view()?.remotes.into_iter();
    Ok(Vec::from_iter(
        remotes
            .filter(|it| counts(&it.name))
            .filter_map(|it| it.tracking),
    ))
}
