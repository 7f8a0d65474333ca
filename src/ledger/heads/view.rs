//! Which commit is the ledger's tip, among the local ref and the remotes' copies.

use super::marks::{Mark, Marks};
use crate::Result;
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::ledger::history::History;

/// The refs that bear on a ledger, at one moment.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub seen: Option<CommitId>,
    pub verified: Option<CommitId>,
    pub local: Option<CommitId>,
    /// The usual remote comes first.
    pub remotes: Vec<RemoteView>,
    /// The tip that counts.
    pub tip: Option<CommitId>,
}

#[derive(Clone, Debug)]
pub(crate) struct RemoteView {
    pub name: String,
    pub remembered: Option<CommitId>,
    pub tracking: Option<CommitId>,
}

impl View {
    /// Whether this clone has met every head here before.
    pub(crate) fn is_familiar(&self) -> bool {
        let watched =
            |&(index, remote): &(usize, &RemoteView)| index == 0 || remote.remembered.is_some();
        let mut remotes = self.remotes.iter().enumerate().filter(watched);
        self.seen == self.tip && remotes.all(|(_, remote)| remote.tracking == remote.remembered)
    }

    /// The remote copy that competes with the local ref. Beside a local ledger
    /// only the usual remote does, so that fetching a fork changes nothing.
    pub(crate) fn upstream(&self) -> Option<(&str, CommitId)> {
        let candidates = if self.local.is_some() { 1 } else { usize::MAX };
        let mut remotes = self.remotes.iter().take(candidates);
        remotes.find_map(|remote| Some((remote.name.as_str(), remote.tracking?)))
    }

    pub(super) fn read(ledger: &Ledger, marks: Marks) -> Result<View> {
        // Marks are read before the refs that they follow, or a concurrent
        // append would look like a truncation.
        let (verified, seen) = (marks.get(Mark::Verified)?, marks.get(Mark::Seen)?);
        let usual = ledger.usual_remote();
        let mut names = ledger.repo.remotes();
        names.retain(|name| *name != usual);
        let mut remotes = Vec::new();
        for name in [usual].into_iter().chain(names) {
            if crate::repo::is_valid_ref_name(&ledger.tracking_ref(&name)) {
                let remembered = marks.get(Mark::Remote(&name))?;
                let tracking = ledger.repo.read_ref(&ledger.tracking_ref(&name))?;
                remotes.push(RemoteView {
                    name,
                    remembered,
                    tracking,
                });
            }
        }
        let local = ledger.repo.read_ref(&ledger.name)?;
        // A replay moves the mark back before it moves the ledger sideways.
        if seen.is_some() && seen != local && marks.get(Mark::Seen)? != seen {
            return Self::read(ledger, marks);
        }
        let mut view = View {
            seen,
            verified,
            local,
            remotes,
            tip: None,
        };
        view.tip = match (local, view.upstream()) {
            (Some(local), Some((_, theirs)))
                if Self::extends(History::of(ledger), theirs, local)? =>
            {
                Some(theirs)
            }
            (local, upstream) => local.or(upstream.map(|(_, theirs)| theirs)),
        };
        Ok(view)
    }

    /// Whether `theirs` holds `ours` and more. The seqs spare a walk over all
    /// that is unpushed; `verify` does not take their word.
    fn extends(history: History, theirs: CommitId, ours: CommitId) -> Result<bool> {
        if theirs == ours {
            return Ok(false);
        }
        match (history.entry_at(theirs)?, history.entry_at(ours)?) {
            (Some(theirs), Some(ours)) if theirs.seq() <= ours.seq() => Ok(false),
            _ => Ok(history.fork(ours, theirs)?.ahead == 0),
        }
    }
}
