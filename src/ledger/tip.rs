//! Which commit is the ledger's tip, among the local ref and the remotes' copies.

use super::marks::Mark;
use super::{CommitId, Ledger};
use crate::text::shell_word;
use crate::{Error, ErrorKind, Result};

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
    pub(super) fn is_familiar(&self) -> bool {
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
}

impl Ledger {
    /// The remote that `push` and `fetch` use unless they are told another.
    pub(crate) fn usual_remote(&self) -> String {
        let of_branch = || {
            self.store
                .config(&format!("branch.{}.remote", self.branch()?))
        };
        let the_only_one = || {
            <[String; 1]>::try_from(self.store.remotes())
                .ok()
                .map(|[name]| name)
        };
        let configured = self.store.config("meta.remote").or_else(of_branch);
        configured
            .or_else(the_only_one)
            .unwrap_or_else(|| "origin".to_owned())
    }

    pub(crate) fn tracking_ref(&self, remote: &str) -> String {
        match self.branch() {
            Some(branch) => format!("refs/remotes/{remote}/{branch}"),
            None => self.mark_ref(Mark::Tracking(remote)),
        }
    }

    pub(crate) fn view(&self) -> Result<View> {
        // Marks are read before the refs that they follow, or a concurrent
        // append would look like a truncation.
        let (verified, seen) = (self.mark(Mark::Verified)?, self.mark(Mark::Seen)?);
        let usual = self.usual_remote();
        let mut names = self.store.remotes();
        names.retain(|name| *name != usual);
        let mut remotes = Vec::new();
        for name in [usual].into_iter().chain(names) {
            if crate::store::is_valid_ref_name(&self.tracking_ref(&name)) {
                let remembered = self.mark(Mark::Remote(&name))?;
                let tracking = self.store.read_ref(&self.tracking_ref(&name))?;
                remotes.push(RemoteView {
                    name,
                    remembered,
                    tracking,
                });
            }
        }
        let local = self.store.read_ref(&self.name)?;
        // A replay moves the mark back before it moves the ledger sideways.
        if seen.is_some() && seen != local && self.mark(Mark::Seen)? != seen {
            return self.view();
        }
        let mut view = View {
            seen,
            verified,
            local,
            remotes,
            tip: None,
        };
        view.tip = match (local, view.upstream()) {
            (Some(local), Some((_, theirs))) if self.extends(theirs, local)? => Some(theirs),
            (local, upstream) => local.or(upstream.map(|(_, theirs)| theirs)),
        };
        Ok(view)
    }

    /// Whether `theirs` holds `ours` and more. The seqs spare a walk over all
    /// that is unpushed; `verify` does not take their word.
    fn extends(&self, theirs: CommitId, ours: CommitId) -> Result<bool> {
        if theirs == ours {
            return Ok(false);
        }
        match (self.entry_at(theirs)?, self.entry_at(ours)?) {
            (Some(theirs), Some(ours)) if theirs.seq() <= ours.seq() => Ok(false),
            _ => Ok(self.fork(ours, theirs)?.ahead == 0),
        }
    }

    /// The tip, for a command that only reads.
    pub(crate) fn existing_tip(&self) -> Result<CommitId> {
        let view = self.view()?;
        match (view.tip, view.seen) {
            (Some(tip), _) => Ok(tip),
            (None, Some(seen)) => Err(self.lost_head_error(seen, None)?),
            (None, None) => Err(self.no_ledger_error()),
        }
    }

    pub(crate) fn no_ledger_error(&self) -> Error {
        Error::new(
            ErrorKind::NoLedger,
            format!("there is no ledger at {}", self.name),
        )
        .with_hint(format!(
            "if a remote has one, fetch it: {}\nwith plain git: {}\nto start one: {}",
            self.command("fetch"),
            self.fetch_command(""),
            self.command("init")
        ))
    }

    pub(crate) fn shallow_error(&self) -> Error {
        Error::new(
            ErrorKind::Unverified,
            "the ledger is shallow: its older entries were not fetched",
        )
        .with_hint(format!(
            "fetch them: {}\nwith plain git: {}",
            self.command("fetch"),
            self.fetch_command(&format!("{} ", crate::store::WHOLE_DEPTH))
        ))
    }

    fn fetch_command(&self, options: &str) -> String {
        let remote = self.usual_remote();
        let refspec = format!("{}:{}", self.name, self.tracking_ref(&remote));
        format!(
            "git fetch {options}{} {}",
            shell_word(&remote),
            shell_word(&refspec)
        )
    }
}
