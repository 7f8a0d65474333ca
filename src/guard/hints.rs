//! What to do about guards that fail, or that could not be compared.

use super::{GuardReport, Scope, Status};
use crate::ledger::{CommitId, Ledger};
use crate::text::shell_word;

/// The ways out, with the first failing guard of each sort as the example.
pub(super) fn ways_out(ledger: &Ledger, guards: &[GuardReport], scope: &Scope) -> Vec<String> {
    let mut failing = guards.iter().filter(|guard| guard.fails);
    let changed = failing.clone().find(|guard| guard.live_digest.is_some());
    let missing = failing.find(|guard| guard.status == Status::Missing);
    let hint = |guard: &GuardReport, undo: &str, verb: &str| {
        let name = shell_word(&guard.name);
        let command = |verb: &str| ledger.command(&format!("guard {verb} {name} --reason '…'"));
        // Rebinding reads the work tree, and from a pull request it would turn main red.
        let meant = match (&scope.rev, &scope.base) {
            (Some(rev), _) => command(&format!("approve --rev {}", shell_word(rev))),
            (None, Some(_)) => command("approve"),
            (None, None) => format!(
                "{}\nor, in a pull request: {}",
                command(verb),
                command("approve")
            ),
        };
        format!("{undo}; if it is meant: {meant}")
    };
    let hints = [
        changed.map(|guard| hint(guard, "undo the change", "bind --rebind")),
        missing.map(|guard| hint(guard, "undo the removal", "retire")),
    ];
    hints.into_iter().flatten().collect()
}

/// How to get a merge base with `base`, which may or may not name a commit here.
pub(super) fn fetch_base(ledger: &Ledger, base: &str, is_here: bool) -> String {
    let is_shallow = !ledger.store.shallow_commits().is_empty();
    if is_here && !is_shallow {
        return "the two histories are unrelated: give --base the branch that this one started from".to_owned();
    }
    // Only the name in front of `~2` or `^` can be fetched.
    let base = base.split(['~', '^']).next().unwrap_or(base);
    let short = base.strip_prefix("refs/remotes/").unwrap_or(base);
    let tracked = ledger.store.remotes().into_iter().find_map(|remote| {
        let branch = short.strip_prefix(remote.as_str())?.strip_prefix('/')?;
        Some((remote, branch))
    });
    let is_known = ledger
        .store
        .resolve(base)
        .is_ok_and(|found| found.is_some());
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
    let deepen = if is_shallow { "--unshallow " } else { "" };
    let refspec = refspec.map(|refspec| format!(" {}", shell_word(&refspec)));
    format!(
        "fetch it: git fetch {deepen}{}{}",
        shell_word(&remote),
        refspec.unwrap_or_default()
    )
}
