//! Which files differ between two versions. Finding out changes nothing in the repository.

use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::process::Command;

use super::checkout::{Filters, Scratch, raw_changes};
use super::git::{checked, run};
use super::{CommitId, Repo};
use crate::{Error, Result};

impl Repo {
    /// The paths that were changed, added or removed, in sorted order. Without `to`, that
    /// is the work tree, with the untracked files that git does not ignore.
    pub(crate) fn changed_paths(
        &self,
        from: CommitId,
        to: Option<CommitId>,
    ) -> Result<Vec<String>> {
        self.changed_paths_with(from, to, Filters::Run)
    }

    /// Without its filter, a file may be listed that has not changed.
    pub(crate) fn changed_paths_with(
        &self,
        from: CommitId,
        to: Option<CommitId>,
        filters: Filters,
    ) -> Result<Vec<String>> {
        if let Some(to) = to {
            let (from, to) = (from.to_string(), to.to_string());
            let all = "--ignore-submodules=none";
            let raw = self.git(&["diff-tree", "-r", "--raw", "-z", all, &from, &to, "--"])?;
            let paths = raw_changes(raw.as_bytes()).into_iter().map(|it| it.0);
            return Ok(Vec::from_iter(BTreeSet::from_iter(paths)));
        }
        let root = self.needed_work_tree()?;
        let index = Scratch::new(self, root, filters)?;
        let listing = index.git(&["ls-files", "-z", "-v", "-c", "-o", "--exclude-standard"])?;
        let listing = String::from_utf8_lossy(&listing);
        let tagged = |tags: &'static [&str]| {
            let lines = listing.split('\0').filter_map(|line| line.split_once(' '));
            lines.filter(move |it| tags.contains(&it.0)).map(|it| it.1)
        };
        // git does not look at a file that has one of these flags.
        for (tags, flag) in [
            (&["h", "s"], "--no-assume-unchanged"),
            (&["S", "s"], "--no-skip-worktree"),
        ] {
            let flagged = tagged(tags).filter(|it| tags[0] == "h" || root.join(it).exists());
            let flagged = String::from_iter(flagged.flat_map(|path| [path, "\0"]));
            if !flagged.is_empty() {
                let args = ["update-index", flag, "-z", "--stdin"];
                feed(index.command(&args), &args, &flagged)?;
            }
        }
        // A submodule with edits of its own still has the same commit.
        let args = [
            "diff-files",
            "-z",
            "--name-only",
            "--ignore-submodules=untracked",
        ];
        let unclean = root.join(".gitmodules").exists().then(|| index.git(&args));
        let unclean =
            String::from_utf8_lossy(&unclean.transpose()?.unwrap_or_default()).into_owned();
        let is_submodule = |path: &&str| !path.is_empty() && root.join(path).join(".git").exists();
        let submodules = unclean.split('\0').filter(is_submodule).map(str::to_owned);
        index.update("--diff-filter=D", "--force-remove")?;
        index.update("--diff-filter=d", "--remove")?;
        let tracked = index.changes_since(from)?.into_iter().map(|it| it.0);
        let untracked = tagged(&["?"]).map(|path| path.trim_end_matches('/').to_owned());
        Ok(Vec::from_iter(BTreeSet::from_iter(
            tracked.chain(untracked).chain(submodules),
        )))
    }

    pub(crate) fn needed_work_tree(&self) -> Result<&std::path::Path> {
        self.work_tree().ok_or_else(|| {
            Error::input("this repository has no work tree").with_hint("run this in a clone")
        })
    }
}

/// Runs a git command that must succeed, with `input` to read.
pub(super) fn feed(mut command: Command, args: &[&str], input: &str) -> Result<()> {
    let list = tempfile::tempfile().and_then(|mut list| {
        list.write_all(input.as_bytes())?;
        list.rewind().map(|()| list)
    });
    let list = list.map_err(|cause| Error::io("list files for git", cause))?;
    checked(args, run(command.stdin(list))?).map(drop)
}
