//! Makes Python run the code that the work tree holds now.
//!
//! Python trusts a file's bytecode while the file keeps its size and the second of its
//! last change. After a quick edit it would run the old code, and a receipt would be false.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use super::config::Suite;
use crate::platform::path::real;
use crate::platform::scratch::last_touched;
use crate::repo::Repo;
use crate::{Error, Result};

pub(super) const PREFIX: &str = "PYTHONPYCACHEPREFIX";
/// Some file systems count time in steps of two seconds.
const DOUBTFUL_WITHIN: Duration = Duration::from_secs(2);

/// Removes the bytecode that is not clearly newer than its source. If some must stay, it
/// gives the variable that leads Python to a folder of ours.
pub(super) fn distrust(repo: &Repo, suite: &Suite) -> Result<Vec<(String, String)>> {
    if !suite.may_run_python() {
        return Ok(Vec::new());
    }
    let root = repo.needed_work_tree()?;
    let root = real(root).unwrap_or(root.into());
    let tracked = repo.tracked_with_submodules(&["*.py", "*.pyc"])?;
    let all = repo.work_tree_files(&root)?;
    let sources = all.paths().chain(tracked.iter().map(String::as_str));
    let sources = sources.filter(|it| it.ends_with(".py"));
    let folders = BTreeSet::from_iter(sources.filter_map(|it| Path::new(it).parent()));
    let tracked = BTreeSet::from_iter(tracked.iter().map(|it| root.join(it)));
    let clean = |prefix: Option<&Path>| {
        folders.iter().try_for_each(|folder| {
            let folder = root.join(folder);
            remove_doubtful(&folder, &cache_of(&folder, prefix), &tracked)
        })
    };

    let given = suite.env.iter().rfind(|it| it.0 == PREFIX);
    let given = (given.map(|it| it.1.clone())).or_else(|| env::var(PREFIX).ok());
    let given = given.filter(|it| !it.is_empty());
    let given = given.map(|it| root.join(&suite.dir).join(it));
    // Both, as `python -E` ignores the variable.
    if clean(None).is_ok() && given.is_none_or(|it| clean(Some(&it)).is_ok()) {
        return Ok(Vec::new());
    }
    let ours = repo.private_dir().join("cache").join("bytecode");
    clean(Some(&ours)).map_err(|cause| Error::file("clean", &ours, cause))?;
    Ok(vec![(PREFIX.into(), ours.display().to_string())])
}

fn cache_of(folder: &Path, prefix: Option<&Path>) -> PathBuf {
    let names = folder.components();
    let names = names.filter(|it| matches!(it, Component::Normal(_)));
    match prefix {
        Some(prefix) => prefix.join(PathBuf::from_iter(names)),
        None => folder.join("__pycache__"),
    }
}

fn remove_doubtful(folder: &Path, cache: &Path, tracked: &BTreeSet<PathBuf>) -> io::Result<()> {
    for entry in cache.read_dir().into_iter().flatten().flatten() {
        // As in `shop.cpython-311-pytest-9.2.0.pyc`.
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        let is_doubtful = |(end, _)| {
            let source = folder.join(format!("{}.py", &name[..end])).metadata();
            let touched = source.ok().and_then(|it| last_touched(&it));
            let compiled = path.metadata().and_then(|it| it.modified()).ok();
            (touched.zip(compiled)).is_some_and(|(then, at)| at < then + DOUBTFUL_WITHIN)
        };
        if !name.ends_with(".pyc") || !name.match_indices('.').any(is_doubtful) {
            continue;
        }
        if tracked.contains(&path) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
    }
    Ok(())
}
