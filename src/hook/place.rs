//! Where a hook has to be, for git or the host to run it.

use std::fs;
use std::path::{Path, PathBuf};

use super::Hook;
use super::script::Found;
use crate::Result;
use crate::platform::fs::is_executable;
use crate::repo::Repo;

const DROP_IN: &str = "pre-receive.d/git-meta";
const GITLAB_FOLDER: &str = "custom_hooks";

/// The path at which `hook` is in force.
pub(super) fn in_force(repo: &Repo, hook: Hook) -> Result<PathBuf> {
    let folder = git_folder(repo, hook)?;
    let direct = folder.join(hook.name());
    if hook == Hook::PrePush {
        return Ok(direct);
    }
    Ok(if is_gitlab(repo) || gitlab_folder(repo).is_dir() {
        gitlab_folder(repo).join(DROP_IN)
    } else if runs_drop_ins(&direct) && !matches!(Found::at(&direct)?, Found::Ours(_)) {
        folder.join(DROP_IN)
    } else {
        direct
    })
}

/// Every path where `hook` may have been installed, in force or not.
pub(super) fn all(repo: &Repo, hook: Hook) -> Result<Vec<PathBuf>> {
    let mut folders = vec![git_folder(repo, hook)?, repo.common_dir().join("hooks")];
    folders.dedup_by_key(|folder| resolved(folder));
    let mut paths: Vec<_> = folders
        .iter()
        .map(|folder| folder.join(hook.name()))
        .collect();
    if hook == Hook::PreReceive {
        folders.push(gitlab_folder(repo));
        paths.extend(folders.iter().map(|folder| folder.join(DROP_IN)));
    }
    Ok(paths)
}

/// Whether other repositories may use the hook at `path`. That includes a
/// folder in the work tree, which reaches other clones once it is committed.
pub(super) fn is_shared(repo: &Repo, path: &Path) -> bool {
    !resolved(path.parent().unwrap_or(path)).starts_with(resolved(repo.common_dir()))
}

/// Whether `path` is in GitLab's folder, with no other sign of GitLab.
pub(super) fn lacks_its_host(repo: &Repo, path: &Path) -> bool {
    path.starts_with(gitlab_folder(repo)) && !is_gitlab(repo)
}

fn git_folder(repo: &Repo, hook: Hook) -> Result<PathBuf> {
    match hook {
        Hook::PreReceive => repo.receiving_hooks(),
        Hook::PrePush => repo.sending_hooks(),
    }
}

fn gitlab_folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join(GITLAB_FOLDER)
}

/// GitLab overrides `core.hooksPath` for each push, which leaves no trace in
/// the repository. Its storage layout gives it away.
fn is_gitlab(repo: &Repo) -> bool {
    let folder = resolved(repo.common_dir());
    repo.config("gitlab.fullpath").is_some()
        || folder
            .iter()
            .any(|part| part == "@hashed" || part == "@cluster")
}

/// git itself ignores `pre-receive.d`: a script such as Gitea's has to run it.
fn runs_drop_ins(dispatcher: &Path) -> bool {
    let names_folder = |line: &str| {
        !line.trim_start().starts_with('#') && (line.contains(".d/*") || line.contains(".d\"/*"))
    };
    is_executable(dispatcher)
        && dispatcher.with_extension("d").is_dir()
        && fs::read_to_string(dispatcher).is_ok_and(|text| text.lines().any(names_folder))
}

/// `path` without links, as far as it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    crate::platform::path::real(path).unwrap_or_else(|_| {
        let Some(parent) = path.parent() else {
            return path.to_owned();
        };
        let mut known = resolved(parent);
        match path.file_name() {
            Some(name) => known.push(name),
            None => drop(known.pop()),
        }
        known
    })
}
