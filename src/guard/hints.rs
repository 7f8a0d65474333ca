//! What to do about guards that fail, or that could not be compared.

use super::{GuardReport, Scope, Status};
use crate::entry::CommitId;
use crate::ledger::Ledger;
use crate::{GitFetch, Hint};

/// A hint for each sort of failure, with the first such guard as its example.
pub(super) fn ways_out(guards: &[GuardReport], scope: &Scope) -> Vec<Hint> {
    let mut failing = guards.iter().filter(|guard| guard.fails);
    let changed = failing.clone().find(|guard| guard.live_digest.is_some());
    let missing = failing.find(|guard| guard.status == Status::Missing);
    let hint = |guard: &GuardReport| Hint::ChangedGuard {
        name: guard.name.clone(),
        is_missing: guard.status == Status::Missing,
        rev: scope.rev.clone(),
        has_base: scope.base.is_some(),
    };
    changed.into_iter().chain(missing).map(hint).collect()
}

/// How to get a merge base with `base`, which may or may not name a commit here.
pub(super) fn fetch_base(ledger: &Ledger, base: &str, is_here: bool) -> Hint {
    let is_shallow = !ledger.repo.shallow_commits().is_empty();
    if is_here && !is_shallow {
        return Hint::UnrelatedBase;
    }
    // Only the name in front of `~2` or `^` can be fetched.
    let base = base.split(['~', '^']).next().unwrap_or(base);
    let short = base.strip_prefix("refs/remotes/").unwrap_or(base);
    let tracked = ledger.repo.remotes().into_iter().find_map(|remote| {
        let branch = short.strip_prefix(remote.as_str())?.strip_prefix('/')?;
        Some((remote, branch))
    });
    let is_known = ledger.repo.resolve(base).is_ok_and(|found| found.is_some());
    let (remote, refspec) = match tracked {
        Some((remote, "HEAD")) => (remote, None),
        Some((remote, branch)) => (
            remote,
            Some(format!("+refs/heads/{branch}:refs/remotes/{short}")),
        ),
        None if is_known => (ledger.usual_remote(), None),
        None if CommitId::from_hex(base.as_bytes()).is_some() => {
            (ledger.usual_remote(), Some(base.to_owned()))
        }
        None => (ledger.usual_remote(), Some(format!("{base}:{base}"))),
    };
    let depth = is_shallow.then_some("--unshallow");
    Hint::FetchBase(GitFetch {
        remote,
        refspec,
        depth,
    })
}
