//! A checkpoint that a chain must extend. Unlike a remembered head, it reaches
//! a clone that has never seen the ledger.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::report::{ChainReport, CheckpointReport};
use super::{Depth, committed_file};
use crate::chain::proof::Tree;
use crate::chain::{Checkpoint, LeftOut, Violation, ViolationKind};
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::ledger::cache::Extended;
use crate::ledger::history::History;
use crate::{Hint, Outcome, Result};

const COMMITTED: &str = "config/ledger.checkpoint";

/// A checkpoint, or why it cannot be read, and where it comes from.
pub(crate) struct Expected {
    source: String,
    checkpoint: Result<Checkpoint>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Given,
    Committed,
    Base,
}

impl Expected {
    pub(crate) fn given(source: &str, checkpoint: &Checkpoint) -> Self {
        Self {
            source: source.to_owned(),
            checkpoint: Ok(checkpoint.clone()),
            origin: Origin::Given,
        }
    }

    /// The checkpoint in `rev`, else in the work tree, else in a bare repository's `HEAD`.
    pub(crate) fn committed(ledger: &Ledger, rev: Option<&str>) -> Option<Self> {
        let (source, bytes) = committed_file(ledger, rev, COMMITTED, Checkpoint::MAX_BYTES)?;
        Some(Self {
            source,
            checkpoint: bytes.and_then(|bytes| Checkpoint::read(&*bytes)),
            origin: Origin::Committed,
        })
    }

    /// The checkpoint of the branch that a change is meant for, which the change
    /// cannot shed by removing or replacing the file.
    pub(crate) fn of_base(ledger: &Ledger, base: &str) -> Option<Self> {
        Some(Self {
            origin: Origin::Base,
            ..Self::committed(ledger, Some(base))?
        })
    }

    /// How many entries the comparison needs.
    fn size(&self) -> u64 {
        self.checkpoint.as_ref().map_or(0, Checkpoint::size)
    }

    /// Reports on the worst of them, or else on the first that covers the most.
    /// `departure` says why the chain does not extend a checkpoint.
    pub(super) fn compare_all(
        all: &[Self],
        mut departure: impl FnMut(&Checkpoint) -> Result<Option<String>>,
        report: &mut ChainReport,
    ) -> Result<()> {
        let (mut compared, mut all) = (Vec::new(), Vec::from_iter(all.iter().rev()));
        all.sort_by_key(|it| std::cmp::Reverse(it.size()));
        for expected in all {
            let (outcome, why) = match &expected.checkpoint {
                Ok(checkpoint) => match departure(checkpoint)? {
                    None => (Outcome::Holds, None),
                    why => (Outcome::Finding, why),
                },
                Err(_) => (Outcome::Unverified, None),
            };
            compared.push(((outcome, expected.size()), expected, why));
        }
        if let Some((_, expected, why)) = compared.into_iter().max_by_key(|it| it.0) {
            expected.report(why, report);
        }
        Ok(())
    }

    fn report(&self, departure: Option<String>, report: &mut ChainReport) {
        let source = &self.source;
        let checkpoint = match &self.checkpoint {
            Ok(checkpoint) => checkpoint,
            Err(error) => {
                let hint = "restore it, or commit its removal and then make a new one";
                return report.cannot_check(&error.clone().at(source).with_hint(hint));
            }
        };
        report.checkpoint = Some(CheckpointReport {
            ok: departure.is_none(),
            source: source.clone(),
            checkpoint: checkpoint.clone(),
            witnessed: None,
        });
        let Some(why) = departure else {
            let size = checkpoint.size();
            if report.entries > size {
                (report.notes).push(format!("the checkpoint covers nothing from seq {size} on"));
            }
            return;
        };
        report.violations.push(Violation {
            kind: ViolationKind::HistoryRewritten,
            seq: Some(checkpoint.size() - 1),
            commit: None,
            line: None,
            detail: format!("the ledger does not extend the checkpoint in {source}: {why}"),
        });
        report.hints.push(Hint::BehindCheckpoint {
            committed: (self.origin != Origin::Given).then_some(COMMITTED),
            of_base: self.origin == Origin::Base,
        });
    }
}

/// The Merkle tree of the first `limit` entries of the chain that ends at `tip`.
pub(super) fn tree_of(
    history: History,
    tip: CommitId,
    left_out: &[LeftOut],
    limit: u64,
) -> Result<Tree> {
    let strays: HashSet<_> = left_out.iter().map(|stray| stray.commit).collect();
    let mut tree = Tree::default();
    history.forward(tip, None, |commit, entry, _| {
        if let Some(entry) = entry.filter(|_| !strays.contains(&commit)) {
            tree.push(&entry);
        }
        Ok(match tree.size() < limit {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        })
    })?;
    Ok(tree)
}

/// Holds checkpoints against one verified chain, and keeps its tree between them.
pub(crate) struct Extension<'a> {
    ledger: &'a Ledger,
    tip: CommitId,
    left_out: &'a [LeftOut],
    depth: Depth,
    tree: Option<Tree>,
}

impl<'a> Extension<'a> {
    pub(crate) fn of(
        ledger: &'a Ledger,
        (tip, left_out): (CommitId, &'a [LeftOut]),
        depth: Depth,
    ) -> Self {
        Self {
            ledger,
            tip,
            left_out,
            depth,
            tree: None,
        }
    }

    /// Why the chain does not extend `checkpoint`, if it does not. Ask for the longest first.
    /// A quick check believes an earlier one.
    pub(crate) fn departure(&mut self, checkpoint: &Checkpoint) -> Result<Option<String>> {
        let (history, mut extended) = (History::of(self.ledger), Extended::read(self.ledger));
        let is_known = match extended.tip_for(checkpoint) {
            Some(known) if self.depth == Depth::Quick => history.fork(self.tip, known)?.behind == 0,
            _ => false,
        };
        if !is_known {
            let tree = match self.tree.take().filter(|it| it.size() >= checkpoint.size()) {
                Some(tree) => tree,
                None => tree_of(history, self.tip, self.left_out, checkpoint.size())?,
            };
            if let Some(why) = self.tree.insert(tree).departure_from(checkpoint) {
                return Ok(Some(why));
            }
        }
        extended.note(checkpoint, self.tip);
        Ok(None)
    }
}
