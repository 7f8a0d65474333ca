//! Whether git may be about to remove loose objects that were written a moment ago.
//!
//! `git prune` reads the refs once, and may be minutes older when it removes each
//! loose object that they did not reach. So an object that is there now, with a ref
//! that reaches it, is safe only if no prune is running.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::Repo;
use crate::platform::running::{self, RunningGit};

/// After this, git takes a `gc.pid` for that of a gc that was killed.
const LONGEST_GC: Duration = Duration::from_secs(12 * 60 * 60);

impl Repo {
    /// A gc leaves a file while it runs. A `git prune` by itself shows only as a process.
    pub(super) fn may_be_pruning(&self) -> bool {
        let started = fs::metadata(self.common_dir().join("gc.pid")).and_then(|it| it.modified());
        started.is_ok_and(|time| time.elapsed().unwrap_or_default() < LONGEST_GC)
            || self.has_prune_running()
    }

    pub(super) fn has_prune_running(&self) -> bool {
        running::gits().any(|git| may_prune(&git, &self.object_dirs[0]))
    }
}

/// A wrong yes costs one small pack, so only a clear no counts.
fn may_prune(git: &RunningGit, objects: &Path) -> bool {
    let has = |test: fn(&str) -> bool| git.args.iter().any(|arg| test(arg));
    if !has(|arg| arg == "prune" || arg.ends_with("git-prune")) {
        return false;
    }
    // Git moves to the top of its work tree, or stays in a bare repository.
    let theirs = git.folder.iter().flat_map(|folder| {
        [".git/objects", "objects"].map(|below| fs::canonicalize(folder.join(below)))
    });
    let has_work_tree_link = git.folder.iter().any(|it| it.join(".git").is_file());
    match (theirs.flatten().next(), fs::canonicalize(objects)) {
        _ if has_work_tree_link || has(|arg| arg.starts_with("--git-dir")) => true,
        (Some(theirs), Ok(ours)) => theirs == ours,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_prune_that_is_clearly_elsewhere_is_ignored() {
        let top = tempfile::tempdir().unwrap();
        let top = top.path();
        for folder in ["ours/.git", "other/.git", "bare", "linked"] {
            fs::create_dir_all(top.join(folder).join("objects")).unwrap();
        }
        fs::write(top.join("linked/.git"), "gitdir: ../ours/.git/worktrees/a").unwrap();
        for (line, folder, counts) in [
            ("git prune", Some("ours"), true),
            ("/usr/lib/git-core/git-prune -v", Some("ours/.git"), true),
            ("git prune", Some("linked"), true),
            ("git prune", Some("."), true),
            ("git prune", None, true),
            ("git --git-dir=../ours/.git prune", Some("other"), true),
            ("git prune", Some("other"), false),
            ("git prune", Some("bare"), false),
            ("git fetch --prune", Some("ours"), false),
        ] {
            let git = RunningGit {
                args: line.split(' ').map(str::to_owned).collect(),
                folder: folder.map(|folder| top.join(folder)),
            };
            let found = may_prune(&git, &top.join("ours/.git/objects"));
            assert_eq!(found, counts, "{line} in {folder:?}");
        }
    }
}
